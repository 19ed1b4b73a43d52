//! No damage makes a reader panic, pass for the whole, or give a path that leads outside.

use std::path::{Component, Path};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use rushes_mhl::Action::{Original, Verified};
use rushes_mhl::{Algorithm, Ignore, Link, Records, read_chain, write_chain};

use crate::support::*;

const PIECES: [&str; 14] =
    ["/", "/", "..", "..", ".", "a", "\\", "C:", " ", "\n", "&#47;", "&#46;", "&#0;", "\0"];

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.contains('\0')
        && Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
}

fn chain(name: &str) -> String {
    write_chain(&[Link { name: name.into(), c4: digest(Algorithm::C4, "") }])
}

/// Each place where a path may stand has a `%`.
fn samples() -> [String; 6] {
    [
        generation(&[("%", None, "1", Original)]),
        generation(&[("a", None, "1", Original), ("b", Some("%"), "1", Verified)]),
        start(&Ignore::default()).finish(&[("%".into(), digest(Algorithm::C4, ""))]),
        asc("<directoryhash><path>%</path></directoryhash>"),
        legacy("<file>%</file><size>1</size>"),
        chain("%"),
    ]
}

/// Whether either reader takes it, and the paths that they give, even of what they refuse.
fn paths_in(bytes: &[u8]) -> (bool, Vec<String>) {
    let (mut records, links) = (Records::default(), read_chain(bytes));
    let is_taken = records.read(bytes).is_ok() || links.is_ok();
    let names = links.unwrap_or_default().into_iter().map(|it| it.name);
    (is_taken, all(records).into_keys().chain(names).collect())
}

#[test]
fn a_path_that_leads_outside_is_refused_wherever_it_stands() {
    for sample in samples() {
        assert!(paths_in(sample.replace('%', "a").as_bytes()).0);
        for path in ["..", "../a", "a/../../b", "/a", "//host/a", "&#46;./a", "<![CDATA[..]]>/a"] {
            assert!(!paths_in(sample.replace('%', path).as_bytes()).0, "{path} in {sample}");
        }
    }
    assert_eq!(refusal(legacy("<file>..\\a</file>")), "its path \"../a\" leads outside its folder");
}

#[test]
fn one_that_is_cut_short_anywhere_is_refused() {
    for sample in samples() {
        for end in 0..sample.trim_end().len() {
            assert!(!paths_in(&sample.as_bytes()[..end]).0, "{}", &sample[..end]);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..seeded() })]

    #[test]
    fn no_path_leads_outside(sample in select(samples().to_vec()), pieces in vec(select(&PIECES), 0..6)) {
        let (_, paths) = paths_in(sample.replace('%', &pieces.concat()).as_bytes());
        prop_assert!(paths.iter().all(|it| stays_inside(it)), "{paths:?}");
    }

    #[test]
    fn damage_gives_no_such_path_either(
        sample in select(samples().to_vec()),
        edits in vec((any::<Index>(), 0..8usize, vec(select(&b"<>/&#;.\"=a0\0\xff\xfe"[..]), 0..3)), 1..4),
    ) {
        let mut bytes = sample.replace('%', "a../.b").into_bytes();
        for (at, count, new) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + count), new);
        }
        let (_, paths) = paths_in(&bytes);
        prop_assert!(paths.iter().all(|it| stays_inside(it)), "{paths:?}");
    }
}
