//! What people type finds their clips, in a new catalog and in one that has been upgraded.

use std::path::Path;

use super::archive::Archive;
use super::{copy_in_format, loaded};
use crate::formats::MIGRATIONS;
use crate::{Catalog, Sort};

/// The path, codec, title and location of clips 1 to 5.
const CLIPS: [[&str; 4]; 5] = [
    ["The “A” roll/Łódź.mov", "h264", "Tromsø", "+69.6496+018.9560/"],
    ["Zoë’s/ΚΟΣΜΟΣ.mov", "hevc", "Straße 1–2", "+69.6833+018.9189+009.000/"],
    ["北京/사관.mov", "prores_raw", "Москва", "+00.0000+000.0000/"],
    ["背景/사과.mov", "mpeg2video", "かぎ", "Studio 4"],
    ["two words/H.264 tests.mov", "prores", "かき", "-33.8568+151.2153/"],
];

const FOUND: &[(&str, &[i64])] = &[
    ("in:\"/a/The “A” roll\"", &[1]),
    ("“two words”", &[5]),
    ("“words two”", &[]),
    ("tromso lodz", &[1]),
    ("Tromsø", &[1]),
    ("κοσμος Zoë's strasse 1-2", &[2]),
    ("in:zoe's", &[2]),
    ("H.264", &[1, 5]),
    ("-H.264", &[2, 3, 4]),
    ("h.265", &[2]),
    ("MPEG-2", &[4]),
    ("\"ProRes RAW\"", &[3]),
    ("北京 МОСКВА", &[3]),
    ("moskva", &[]),
    ("背景", &[4]),
    ("사과", &[4]),
    ("かき", &[5]),
    ("has:location", &[1, 2, 5]),
    ("near:69.65,18.95", &[1]),
    ("near:69.65, 18.95, 5km", &[1, 2]),
    ("-near:69.65,18.95,5km has:gps", &[5]),
    ("near:33°51'24\"S 151°12'55\"E tests", &[5]),
    ("near:0,0", &[]),
];

fn archive() -> Archive {
    let mut archive = Archive::new(0, 0);
    let source =
        archive.catalog.sources().unwrap().into_iter().find(|it| it.root == Path::new("/a"));
    for [path, codec, title, location] in CLIPS {
        let mut finding = archive.finding(source.as_ref().unwrap().id);
        (finding.path, finding.metadata) = (path.into(), Default::default());
        finding.metadata.video.get_or_insert_default().codec = codec.into();
        let details = [("Title", title), ("Location", location)];
        finding.metadata.details = details.map(|(name, text)| (name.into(), text.into())).into();
        archive.record([finding]);
    }
    archive
}

#[track_caller]
fn assert_all_are_found(catalog: &Catalog, format: usize) {
    let index = loaded(catalog);
    for (typed, expected) in FOUND {
        let mut found = index.search(&typed.parse().unwrap(), Sort::default(), 0, 9).ids;
        found.sort_unstable();
        assert_eq!(found, *expected, "format {format}: {typed}");
    }
}

#[test]
fn names_codecs_and_places_are_found_with_no_rescan() {
    let new = archive();
    assert_all_are_found(&new.catalog, MIGRATIONS.len());
    for format in 1..MIGRATIONS.len() {
        let (path, old) = copy_in_format(&new, format);
        let words = "UPDATE clips SET words = 'h264\ntromsø' WHERE id = 1;
                     UPDATE clips SET words = 'hevc\nstraße 1–2' WHERE id = 2;
                     UPDATE clips SET words = 'mpeg2video\nかき\u{3099}' WHERE id = 4";
        old.execute_batch(words).unwrap();
        assert_all_are_found(&Catalog::open(&path).unwrap(), format);
    }
}

#[test]
fn saved_searches_whose_names_have_come_to_fold_alike_stay_two() {
    let new = archive();
    for format in 3..7 {
        let (path, old) = copy_in_format(&new, format);
        let rows = "('tromso', 'Tromso', 'a'), ('tromsø', 'Tromsø', 'b'), ('łodz', 'Łódź', 'c')";
        old.execute(&format!("INSERT INTO searches VALUES {rows}"), ()).unwrap();
        let catalog = Catalog::open(&path).unwrap();
        let all = || {
            let all = catalog.saved_searches().unwrap();
            Vec::from_iter(all.iter().map(|it| format!("{}={}", it.name, it.query)))
        };
        assert_eq!(all(), ["Łódź=c", "Tromso=a", "Tromsø=b"]);

        assert!(!catalog.add_search("lodz", "d").unwrap());
        assert!(!catalog.rename_search("Tromsø", "TROMSO").unwrap());
        assert!(catalog.rename_search("tromsø", "TROMSØ").unwrap());
        assert!(catalog.save_search("tromso", Some("e")).unwrap());
        assert_eq!(all(), ["Łódź=c", "TROMSØ=b", "tromso=e"]);
        assert!(catalog.save_search("Tromso", None).unwrap());
        assert_eq!(all(), ["Łódź=c", "TROMSØ=b"]);
    }
}
