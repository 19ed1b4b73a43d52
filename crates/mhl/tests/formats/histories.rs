//! What generations, taken together, say of each file.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::subsequence;
use rushes_mhl::Action::{Failed, Original, Verified};
use rushes_mhl::{Algorithm, FileEntry, Ignore, Record, path_text};

use crate::support::*;

const COMPOSED: &str = "\u{e9}";
const DECOMPOSED: &str = "e\u{301}";

fn referring_to(path: &str) -> String {
    start(&Ignore::default()).finish(&[(path.into(), digest(Algorithm::C4, path))])
}

#[test]
fn a_failed_check_is_never_what_a_file_should_be() {
    let first = generation(&[("a", None, "good", Original), ("b", None, "bad", Failed)]);
    let second = generation(&[("a", None, "bad", Failed)]);
    let expected = BTreeMap::from([("a".into(), record("good"))]);
    assert_eq!(all(read([&first, &second])), expected);
    assert_eq!(all(read([first.replace("failed", "Failed")])), expected);
}

#[test]
fn files_may_swap_names_in_one_generation() {
    let first = generation(&[("a", None, "1", Original), ("b", None, "2", Original)]);
    let second = generation(&[("a", Some("b"), "2", Verified), ("b", Some("a"), "1", Verified)]);
    assert_eq!(
        all(read([first, second])),
        [("a".into(), record("2")), ("b".into(), record("1"))].into()
    );
}

#[test]
fn a_new_file_may_take_the_name_that_another_gives_up() {
    let first = generation(&[("a", None, "1", Original)]);
    let second = generation(&[("a", None, "2", Original), ("b", Some("a"), "1", Verified)]);
    assert_eq!(
        all(read([first, second])),
        [("a".into(), record("2")), ("b".into(), record("1"))].into()
    );
}

/// An empty folder has the checksum of an empty file, so a tool may take one for the other.
#[test]
fn a_folder_is_never_renamed_to_a_file() {
    let first = asc("<directoryhash><path>a</path></directoryhash>");
    let mut records = read([first, generation(&[("b", Some("a"), "", Original)])]);
    assert_eq!(records.take_if("b", |_| true), Some(record("")));
}

#[test]
fn a_name_is_found_however_its_accents_and_separators_are_stored() {
    for (listed, found) in [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED), ("a\\b", "a/b")] {
        if cfg!(windows) && listed.contains('\\') {
            continue;
        }
        let mut records = read([generation(&[(listed, None, "1", Original)])]);
        assert_eq!(records.take_if(found, |_| true), None);
        assert_eq!(records.take_alike("e", |_| true), None);
        assert_eq!(records.take_alike(found, |it| it.is_folder), None);
        assert_eq!(records.take_alike(found, |_| true), Some((listed.into(), record("1"))));
        assert_eq!(records.count(), 0);
    }
}

#[test]
fn a_reference_is_found_however_its_accents_are_stored() {
    let [composed, decomposed] = [COMPOSED, DECOMPOSED].map(|it| format!("{it}/ascmhl/0001.mhl"));
    let c4 = |path| Some(digest(Algorithm::C4, path));
    let mut records = read([referring_to(&composed)]);
    assert_eq!(records.take_reference("e/ascmhl/0001.mhl"), None);
    assert_eq!(records.take_reference(&decomposed), c4(&composed));

    let mut records = read([referring_to(&composed), referring_to(&decomposed)]);
    assert_eq!(records.take_reference(&composed), c4(&composed));
    assert_eq!(records.take_reference(&decomposed), c4(&decomposed));
}

#[test]
fn a_nested_history_is_missed_unless_its_folder_is_renamed_or_ignored() {
    let first = [referring_to("A/ascmhl/0001.mhl"), referring_to("AB/ascmhl/0001.mhl")];
    let missed = |last: String| Vec::from_iter(all(read(first.iter().chain([&last]))).into_keys());
    assert_eq!(missed(asc("")), ["A/ascmhl/0001.mhl", "AB/ascmhl/0001.mhl"]);

    let renamed =
        asc("<directoryhash><path>C</path><previousPath>A</previousPath></directoryhash>");
    assert_eq!(missed(renamed), ["AB/ascmhl/0001.mhl", "C"]);

    let mut ignore = Ignore::default();
    ignore.add("A/").unwrap();
    assert_eq!(missed(start(&ignore).finish(&[])), ["AB/ascmhl/0001.mhl"]);
}

#[test]
fn a_folder_is_missed_only_if_nothing_in_it_is() {
    let folders =
        ["a", "a b", "."].map(|it| format!("<directoryhash><path>{it}</path></directoryhash>"));
    let files = generation(&[("a/1", None, "", Original), ("a/.DS_Store", None, "", Original)]);
    assert!(all(read([asc(&folders.concat()), files])).keys().eq(["a b", "a/1"]));
}

#[test]
fn a_name_that_xml_cannot_hold_has_no_text() {
    assert_eq!(path_text(Path::new("a/\t\n\u{7f}")).as_deref(), Some("a/\t\n\u{7f}"));
    for name in ["\u{1}", "a/\u{1b}", "\u{ffff}"] {
        assert_eq!(path_text(Path::new(name)), None);
    }
}

const NAMES: [&str; 6] = ["a", "b", "c", "d/a", "d/b", "e"];

/// The names that a generation has, and for each name where its file was and what is in it now.
fn day() -> impl Strategy<Value = (Vec<usize>, Vec<usize>, Vec<String>)> {
    let places = Vec::from_iter(0..NAMES.len());
    let origins = prop_oneof![Just(places.clone()), Just(places.clone()).prop_shuffle()];
    (subsequence(places, 0..=NAMES.len()).prop_shuffle(), origins, vec("[xy]", NAMES.len()))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_written_reads_back(
        files in btree_map(path(), (any::<(u64, i64)>(), subsequence(&Algorithm::ASC, 1..4)), 0..5),
        nested in path(),
        piece_bytes in 0..2000usize,
    ) {
        let (mut generation, mut text) = (start(&Ignore::default()), String::new());
        let mut expected = BTreeMap::new();
        for (path, &((size_bytes, modified_ns), ref algorithms)) in &files {
            let digests = &Vec::from_iter(algorithms.iter().map(|&it| digest(it, path)));
            let (previous_path, action) = (None, Original);
            generation.add_file(&FileEntry { path, previous_path, size_bytes, modified_ns, action, digests });
            text.extend(generation.take_text(piece_bytes));
            let digest = algorithms.iter().min().map(|&it| digest(it, path));
            expected.insert(path.clone(), Record { is_folder: false, size_bytes: Some(size_bytes), digest });
        }
        let (folder, c4) = (format!("x/{nested}"), digest(Algorithm::C4, ""));
        let reference = format!("{folder}/ascmhl/0001.mhl");
        generation.add_folder(&folder, None, 0, &folder_hash());
        expected.insert(folder, Record { is_folder: true, ..Record::default() });

        let mut records = read([text + &generation.finish(&[(reference.clone(), c4.clone())])]);
        prop_assert_eq!(records.take_reference(&reference), Some(c4));
        prop_assert_eq!(all(records), expected);
    }

    /// The model keeps each file's first content, under its last name.
    #[test]
    fn a_file_keeps_its_first_checksum_through_renames_and_failures(days in vec(day(), 1..6)) {
        let (mut model, mut generations) = (BTreeMap::<&str, &str>::new(), Vec::new());
        for (listed, origins, contents) in &days {
            let before = model.clone();
            let mut files = Vec::new();
            for &at in listed {
                let (path, content) = (NAMES[at], contents[at].as_str());
                let previous = Some(NAMES[origins[at]]).filter(|it| *it != path && before.contains_key(it));
                let is_vacated = listed.iter().any(|&other| other != at && origins[other] == at);
                let first = before.get(previous.unwrap_or(path)).filter(|_| previous.is_some() || !is_vacated);
                let action = first.map_or(Original, |it| if *it == content { Verified } else { Failed });
                files.push(((path, previous, content, action), first.copied().unwrap_or(content)));
            }
            model.retain(|path, _| files.iter().all(|(file, _)| file.1 != Some(path)));
            model.extend(files.iter().map(|(file, first)| (file.0, *first)));
            generations.push(generation(&Vec::from_iter(files.iter().map(|it| it.0))));
        }
        let expected = model.into_iter().map(|(path, content)| (path.into(), record(content)));
        prop_assert_eq!(all(read(generations)), BTreeMap::from_iter(expected));
    }
}
