//! RED ONE frames, and the JPEG 2000 library under them.

#![cfg_attr(feature = "libfuzzer", no_main)]

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    rushes_fuzz::check_frame("redcode", bytes, false);
}
