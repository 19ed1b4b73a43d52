//! Media hash lists in both formats, chains and ignore patterns.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::path::{Component, Path};

use rushes_mhl::{Ignore, Records, generation_number, read_chain, write_chain};

rushes_fuzz::target!(check);

/// No XML has it, so it can part the generations of a history.
const SEPARATOR: u8 = 0x1c;

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.contains('\0')
        && Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
}

fn check(bytes: &[u8]) {
    let mut records = Records::default();
    // What a damaged manifest has said so far is used too.
    bytes.split(|&it| it == SEPARATOR).for_each(|manifest| drop(records.read(manifest)));
    assert!(records.into_untaken().iter().all(|(path, _)| stays_inside(path)));

    if let Ok(links) = read_chain(bytes) {
        assert!(links.iter().all(|it| stays_inside(&it.name) && !it.name.contains('/')));
        assert!(links.iter().all(|it| generation_number(&it.name) < Some(u32::MAX)));
        assert_eq!(read_chain(write_chain(&links).as_bytes()).ok(), Some(links));
    }

    // A path, and then a pattern on each line.
    let (text, mut ignore) = (String::from_utf8_lossy(bytes), Ignore::default());
    let Some((path, patterns)) = text.split_once('\n').filter(|it| it.0.len() < 256) else {
        return;
    };
    patterns.lines().take(20).for_each(|pattern| drop(ignore.add(pattern)));
    assert!(!ignore.matches(path, true) || ignore.matches(&format!("{path}/a"), false));
}
