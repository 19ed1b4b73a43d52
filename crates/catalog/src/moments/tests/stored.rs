//! What becomes of results when files are written again, twins are joined, or the catalog is upgraded.

use rushes_media::{Checksum, TakePart};
use rusqlite::Connection;

use super::shelf::*;
use crate::formats::MIGRATIONS;
use crate::*;

/// A file whose fingerprint is no proof of its content.
fn master(shelf: &Shelf, path: &str, modified_ns: i64) -> Finding {
    let mut finding = shelf.finding(path, 1, metadata(100));
    (finding.metadata.camera, finding.stamp.modified_ns) = (None, modified_ns);
    finding.metadata.audio[0].codec = "pcm_s16le".into();
    finding
}

#[test]
fn a_file_that_is_written_again_loses_its_results_and_takes_no_late_ones() {
    let shelf = Shelf::new();
    let old = shelf.scan(master(&shelf, "a.mov", 1));
    shelf.hear(old, Stretch::default(), &words(0, "first mix"));
    assert_eq!(shelf.frames_of("mix"), [1]);
    assert_eq!(shelf.scan(master(&shelf, "a.mov", 7_777_777_777)).0, old.0);
    assert!(
        !shelf
            .catalog
            .store_speech(old.0, old.1, "m", Stretch::default(), &words(0, "mix"), None)
            .unwrap()
    );
    assert_eq!(
        (shelf.frames_of("mix"), shelf.list("has:transcript"), shelf.rows("stretches")),
        (vec![], vec![], 0)
    );
}

#[test]
fn twins_that_prove_to_be_copies_keep_the_better_results_of_each_kind() {
    for has_older_any in [false, true] {
        let shelf = Shelf::new();
        let [older, newer] = [("a.mov", 1), ("b.mov", 7_777_777_777)]
            .map(|it| shelf.scan(master(&shelf, it.0, it.1)));
        shelf.hear(newer, Stretch::default(), &words(0, "all of it"));
        shelf.catalog.store_subtitles(newer.0, newer.1, "b.srt", "1", &words(0, "tout")).unwrap();
        assert_eq!(shelf.list("says:all"), [newer.0]);
        if has_older_any {
            shelf.hear(older, stretch(0..1), &words(0, "some"));
            shelf.see(older, Stretch::default(), &[seen(0, &[1.0])]);
        }
        shelf.catalog.join_twins(&shelf.clip(older.0), &shelf.clip(newer.0)).unwrap();
        assert_eq!(
            (shelf.list("says:all says:tout"), shelf.rows("analysed_parts")),
            (vec![older.0], 1)
        );
        assert_eq!(shelf.shown("m", &[1.0], 0.5).len(), usize::from(has_older_any));

        // Now nobody knows which of the two was analysed.
        let joined = shelf.clip(older.0);
        shelf.catalog.split_off(&joined, &joined.locations[1], Checksum([1; 32]), None).unwrap();
        assert_eq!((shelf.said("all"), shelf.rows("stretches")), (vec![], 0));
    }
}

#[test]
fn a_missing_clip_that_becomes_its_twin_has_only_the_twin_s_results() {
    let shelf = Shelf::new();
    let [missing, twin] =
        [("a.mov", 1), ("b.mov", 7_777_777_777)].map(|it| shelf.scan(master(&shelf, it.0, it.1)));
    shelf.hear(missing, Stretch::default(), &words(0, "before"));
    shelf.hear(twin, Stretch::default(), &words(0, "after"));
    shelf.catalog.replace_with_twin(&shelf.clip(missing.0), &shelf.clip(twin.0)).unwrap();
    assert_eq!(
        (shelf.list("says:after -says:before"), shelf.rows("analysed_parts")),
        (vec![missing.0], 1)
    );
}

#[test]
fn a_file_that_had_a_version_keeps_its_results_as_a_chapter() {
    let shelf = Shelf::new();
    let alone = || master(&shelf, "x/GH020001.MP4", 1);
    shelf.hear(shelf.scan(alone()), Stretch::default(), &words(5, "here"));
    shelf.scan(shelf.take("x", 1, &[(1, 9, 10), (2, 1, 100)]));
    assert_eq!(shelf.frames_of("here"), [15]);
    shelf.scan(alone());
    assert_eq!(shelf.frames_of("here"), [5]);
}

#[test]
fn the_pictures_of_a_sequence_follow_their_frame_numbers() {
    let shelf = Shelf::new();
    let sequence = |content, first: u64, frames| {
        let mut finding = shelf.finding(&format!("x/A_{first:06}.dng"), content, metadata(frames));
        finding.metadata.part_list = vec![TakePart::sequence(first, frames)];
        finding.members =
            (first + 1..first + frames).map(|it| format!("x/A_{it:06}.dng").into()).collect();
        shelf.scan(finding)
    };
    let clip @ (id, _) = sequence(1, 100, 10);
    shelf.see(clip, Stretch::default(), &[seen(2, &[1.0]), seen(8, &[1.0])]);
    let state = || {
        let hits = Vec::from_iter(shelf.shown("m", &[1.0], 0.5).iter().map(|it| it.frame));
        (hits, shelf.reader.unanalysed(id, AnalysisKind::Pictures, "m").unwrap())
    };
    assert_eq!((sequence(2, 105, 5).0, state()), (id, (vec![3], vec![])));
    sequence(3, 90, 30);
    assert_eq!(state(), (vec![18], vec![stretch(0..15), Stretch { start: at(20), end: None }]));
}

#[test]
fn a_catalog_of_format_8_keeps_its_clips_and_takes_results_that_are_in_its_copies() {
    let shelf = Shelf::new();
    let (id, content) = shelf.add(1);
    let [old_path, copy] = ["8", "copy"].map(|it| shelf.path.with_extension(it));
    let old = Connection::open(&old_path).unwrap();
    old.execute_batch(&MIGRATIONS[..8].concat()).unwrap();
    old.execute("ATTACH ? AS new", [shelf.path.to_str()]).unwrap();
    for table in ["volumes", "sources", "clips", "locations"] {
        let names = "SELECT group_concat(name) FROM pragma_table_info(?, 'main')";
        let names: String = old.query_row(names, [table], |row| row.get(0)).unwrap();
        old.execute(&format!("INSERT INTO {table} SELECT {names} FROM new.{table}"), ()).unwrap();
    }
    old.execute_batch("DETACH new; PRAGMA user_version = 8; PRAGMA application_id = 0x52555348")
        .unwrap();
    drop(old);

    let upgraded = Catalog::open(&old_path).unwrap();
    assert_eq!(upgraded.unanalysed(id, AnalysisKind::Speech, "m").unwrap(), [Stretch::default()]);
    assert!(
        upgraded
            .store_speech(id, content, "m", Stretch::default(), &words(0, "kept"), None)
            .unwrap()
    );
    upgraded.copy_to(&copy).unwrap();
    assert_eq!(
        Catalog::open(&copy).unwrap().transcript(id).unwrap().words,
        [(word(0, "kept"), false)]
    );
}

/// A change to any of these needs a new format.
#[test]
fn the_stored_bytes_are_those_of_format_9() {
    let shelf = Shelf::new();
    let clip = shelf.add(1);
    shelf.hear(clip, Stretch::default(), &words(1, "It's ё-1"));
    shelf.see(
        clip,
        Stretch::default(),
        &[SeenMoment { jpeg: Some(vec![7]), ..seen(1, &[0.6, -0.8]) }, seen(2, &[0.0, 1.0])],
    );
    let stored = |from: &str| -> String {
        let select = format!("SELECT hex({}", from.replace(' ', ") FROM "));
        shelf.reader.read(|sql| Ok(sql.query_row(&select, (), |row| row.get(0))?)).unwrap()
    };
    let blobs = [
        "words stretch_words",
        "letters stretch_letters",
        "vector seen_moments",
        "centre centres",
        "sketches stretch_sketches",
        "jpegs stretch_jpegs",
    ];
    assert_eq!(
        blobs.map(stored),
        [
            "02044974277380F1040200C0B802000004D1912D3180F1040200C0B8020000",
            "06697473D0B531029204",
            "A069CE3B5F81",
            "023143CC3ECDCC4CBE020E361C3F8854273F",
            "9C42433F019C42C33F02",
            "01010107"
        ]
    );
}
