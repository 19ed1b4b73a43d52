//! The names in a folder, one a line. Those with a slash are in its proxy folders.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rushes_media::cards::{Survey, is_of_interest, sequence_name};

rushes_fuzz::target!(check);

fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (proxies, names): (BTreeSet<_>, _) = text.lines().partition(|name| name.contains('/'));
    let names = names.iter().map(Path::new).filter(|name| is_of_interest(name));
    let survey = Survey::new(names.clone(), &Vec::from_iter(proxies.iter().map(PathBuf::from)));
    for take in survey.takes() {
        assert!(take.parts.is_sorted_by(|a, b| a.0 < b.0));
        assert!(take.sound.iter().all(|atom| take.companions.contains(atom)));
        assert!(take.gaps().count() < take.parts.len());
    }
    for name in names {
        let _ = (survey.is_lead(name), sequence_name(name));
    }
}
