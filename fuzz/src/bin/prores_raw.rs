//! ProRes RAW frames.

#![cfg_attr(feature = "libfuzzer", no_main)]

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    rushes_fuzz::check_frame("prores_raw", bytes, true);
}
