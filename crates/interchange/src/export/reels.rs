//! Fits reel names into an EDL's eight letters and digits.

use std::collections::{HashMap, HashSet};

const MAX_CHARS: usize = 8;
/// These mean an auxiliary source, black and colour bars.
const RESERVED: [&str; 5] = ["AX", "AUX", "BL", "BLACK", "BARS"];

/// A distinct short name for each reel. One that already fits keeps its name.
pub(super) fn shorten<'a>(reels: &[&'a str]) -> HashMap<&'a str, String> {
    let mut taken: HashSet<String> = RESERVED.map(String::from).into();
    let mut short = HashMap::new();
    let (fitting, long): (Vec<_>, Vec<_>) =
        reels.iter().copied().partition(|&reel| squeeze(reel) == reel);
    for reel in fitting.into_iter().chain(long) {
        short.entry(reel).or_insert_with(|| {
            let (stem, mut count) = (squeeze(reel), 0);
            let mut name = stem.clone();
            while name.is_empty() || !taken.insert(name.clone()) {
                count += 1;
                name = format!("{stem:.5}{count:03}");
            }
            name
        });
    }
    short
}

fn squeeze(reel: &str) -> String {
    reel.chars()
        .filter(char::is_ascii_alphanumeric)
        .take(MAX_CHARS)
        .collect::<String>()
        .to_uppercase()
}
