//! The query language.

#![cfg_attr(feature = "libfuzzer", no_main)]

use rushes_catalog::{Query, Sort};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (text.parse::<Query>().map_err(|error| error.to_string()), text.parse::<Sort>());
}
