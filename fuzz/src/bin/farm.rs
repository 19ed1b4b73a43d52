//! A farm's address and its key file.

#![cfg_attr(feature = "libfuzzer", no_main)]

use rushes_farm::{Address, Key};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let _ = Key::parse("farm.key".into(), bytes);
    if let Ok(address) = String::from_utf8_lossy(bytes).parse::<Address>() {
        let shown = address.to_string();
        let again = shown.parse::<Address>().expect("what is shown is an address");
        assert!(!again.has_secret() && again.to_string() == shown);
    }
}
