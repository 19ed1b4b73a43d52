//! Ignore patterns.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rushes_mhl::Ignore;

use crate::support::{name, read, seeded, start};

fn ignoring<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Ignore {
    let mut ignore = Ignore::default();
    patterns.into_iter().for_each(|it| ignore.add(it.as_ref()).unwrap());
    ignore
}

#[test]
fn patterns_work_as_in_gitignore() {
    // The patterns, what they leave out, and what they keep. A folder ends with a slash.
    let cases: &[(&[&str], &[&str], &[&str])] = &[
        (&["!ascmhl"], &[".DS_Store", "a/.DS_Store", "a/ascmhl/b"], &["a", "ascmhl2"]),
        (&["*.tmp"], &["a.tmp", ".tmp", "b/a.tmp", "a.tmp/b"], &["a.TMP", "a.tmp2"]),
        (&["a/"], &["a/", "b/a/c"], &["a", "b/a"]),
        (&["/a", "b/c"], &["a", "b/c/d"], &["x/a", "x/b/c"]),
        (&["a/**"], &["a/b", "a/b/c"], &["a/", "x/a/b"]),
        (&["a/**/b"], &["a/b", "a/x/y/b"], &["ab", "x/a/b"]),
        (&["a**b", "x/*"], &["ab", "a-b", "x/y"], &["a/b", "x/"]),
        (&["*.wav", "!keep.wav"], &["a.wav"], &["keep.wav", "b/keep.wav"]),
        (&["a", "!a/b"], &["a/b"], &["b"]),
        (&["#a", "\\#b", "\\!c", "\\*"], &["#b", "!c", "*"], &["#a", "d"]),
        (&["a  ", "b\\ ", "c\\\\ "], &["a", "b ", "c\\"], &["a ", "b", "c\\ "]),
        (&["[a-c]?", "x[!1]", "y[^1]"], &["bé", "x2", "y2"], &["d1", "a", "x1", "y1"]),
        (&["\\[^a]", "b[[^]"], &["[^a]", "b^"], &["b", "b!"]),
        (&["", "/", "!", "[", "a\\"], &[], &["a", "a/", "["]),
    ];
    for (patterns, ignored, kept) in cases {
        let ignore = ignoring(*patterns);
        let matches = |path: &str| ignore.matches(path.trim_end_matches('/'), path.ends_with('/'));
        ignored.iter().for_each(|path| assert!(matches(path), "{patterns:?} keeps {path:?}"));
        kept.iter().for_each(|path| assert!(!matches(path), "{patterns:?} leaves out {path:?}"));
    }
}

/// Trying every way to match either of these would never end.
#[test]
fn many_stars_do_not_hang() {
    let ignore = ignoring(["*a".repeat(100) + "b", "**/a/".repeat(100) + "b"]);
    assert!(!ignore.matches(&"a".repeat(255), false));
    assert!(!ignore.matches(&["a"; 255].join("/"), false));
    assert!(ignore.matches(&("a".repeat(254) + "b"), false));
}

/// The plain way, for the letters of a name and for the names of a path.
fn fits<T>(pattern: &[T], text: &[T], is_star: fn(&T) -> bool, same: fn(&T, &T) -> bool) -> bool {
    match pattern {
        [] => text.is_empty(),
        [first, rest @ ..] if is_star(first) => {
            (0..=text.len()).any(|at| fits(rest, &text[at..], is_star, same))
        }
        [first, rest @ ..] => {
            text.first().is_some_and(|it| same(first, it)) && fits(rest, &text[1..], is_star, same)
        }
    }
}

fn model_matches(pattern: &str, path: &[&str], is_folder: bool) -> bool {
    let body = pattern.trim_start_matches('!').trim_end_matches('/');
    let whole = if body.contains('/') { body.into() } else { format!("**/{body}") };
    let whole = if whole.ends_with("**") { whole + "/*" } else { whole };
    let same = |pattern: &&str, name: &&str| {
        fits(pattern.as_bytes(), name.as_bytes(), |it| *it == b'*', |a, b| a == b || *a == b'?')
    };
    let names = Vec::from_iter(whole.trim_start_matches('/').split('/'));
    (is_folder || !pattern.ends_with('/')) && fits(&names, path, |it| *it == "**", same)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..seeded() })]

    #[test]
    fn the_last_pattern_that_matches_a_path_or_a_folder_above_decides(
        patterns in vec(r"!?/?([ab?*]|[ab*][ab*])(/([ab*]|\*\*)){0,2}/?", 1..4),
        path in vec(select(&["a", "b", "ab"]), 1..5),
        is_folder: bool,
    ) {
        let ignore = ignoring(&patterns);
        let patterns = Vec::from_iter(ignore.patterns());
        let expected = (1..=path.len()).any(|depth| {
            let is_folder = is_folder || depth < path.len();
            let last = patterns.iter().rfind(|it| model_matches(it, &path[..depth], is_folder));
            last.is_some_and(|it| !it.starts_with('!'))
        });
        prop_assert_eq!(ignore.matches(&path.join("/"), is_folder), expected);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn patterns_accumulate_over_generations(first in vec(name(), 0..3), second in vec(name(), 0..3)) {
        let records = read([&first, &second].map(|it| start(&ignoring(it)).finish(&[])));
        let mut expected = vec![".DS_Store", "ascmhl", "ascmhl/"];
        for pattern in first.iter().chain(&second) {
            if !expected.contains(&pattern.as_str()) {
                expected.push(pattern);
            }
        }
        prop_assert_eq!(Vec::from_iter(records.ignore.patterns()), expected);
    }
}
