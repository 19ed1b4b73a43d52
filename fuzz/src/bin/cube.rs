//! Look-up tables in `.cube` files.

#![cfg_attr(feature = "libfuzzer", no_main)]

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    if let Ok(lut) = rushes_raw::Lut::parse(&String::from_utf8_lossy(bytes)) {
        for colour in [[0.0; 3], [0.2, 0.9, 0.5], [1.0; 3]] {
            assert!(lut.look_up(colour).iter().all(|level| level.is_finite()));
        }
    }
}
