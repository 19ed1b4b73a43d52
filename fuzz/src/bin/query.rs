//! The query language, and corrections as they are typed.

#![cfg_attr(feature = "libfuzzer", no_main)]

use rushes_catalog::{Correction, Query, Sort};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (text.parse::<Query>().map_err(|error| error.to_string()), text.parse::<Sort>());
    let typed = Some(&*text);
    let _ = (Correction::parse(typed, typed, None), Correction::parse(None, None, typed));
}
