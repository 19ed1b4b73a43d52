//! Sheets as people save them, and the clips that their rows mean.

#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_interchange::{Candidate, Encoding, MAX_SHEET_BYTES, Matcher, Row, Sheet, read_sheet};
use rushes_media::{Rate, Timecode};
use rushes_synth::shared;

const CLEAN: &str = "Clip Name,Scene,Stars,Tags,Notes,Circled,Lens\n\
                     A001,12A,4,wide,Café très animé,Y,35mm\n\
                     A002,12A,,,,,\n";

fn rows(text: impl AsRef<[u8]>) -> Vec<Row> {
    read_sheet(text.as_ref()).unwrap()
}

fn without_lines(mut rows: Vec<Row>) -> Vec<Row> {
    rows.iter_mut().for_each(|row| row.line = 0);
    rows
}

/// 250 frames at 25.
fn clip(id: i64, path: &str, reel: &str, start: &str) -> Candidate {
    let rate = Rate::new(25, 1);
    let timecode = Timecode::parse(start, rate.unwrap());
    Candidate { id, path: path.into(), reel: Some(reel.into()), timecode, rate, frames: Some(250) }
}

/// Each row's outcome: `id`, `id first-last`, or the reason.
fn outcomes(clips: &[Candidate], sheet: &str) -> Vec<String> {
    let matcher = Matcher::new(clips.to_vec());
    let outcome = |row| match matcher.find(row) {
        Ok(found) => {
            found.span.map_or(found.clip.to_string(), |(a, b)| format!("{} {a}-{b}", found.clip))
        }
        Err(reason) => reason,
    };
    rows(sheet).iter().map(outcome).collect()
}

#[test]
fn a_row_gives_its_log() {
    let row = &rows(CLEAN)[0];
    assert_eq!((row.line, row.label.as_str(), row.rating), (2, "A001", Some(4)));
    assert_eq!(row.keywords, ["wide", "circled"]);
    assert_eq!(row.note.as_deref(), Some("Café très animé"));
    assert_eq!(row.fields, [("Lens".into(), "35mm".into()), ("Scene".into(), "12A".into())].into());
}

#[test]
fn other_encodings_read_alike() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows_1252: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
    assert_eq!(rows(utf16), rows(CLEAN));
    assert_eq!(rows(windows_1252), rows(CLEAN));
}

#[test]
fn a_sheet_that_does_not_say_its_encoding_is_read_in_the_one_that_is_named() {
    let read = |note: &[u8], encoding| {
        let sheet = Sheet::read(&[b"Name,Notes\na,", note].concat(), encoding).unwrap();
        (sheet.rows[0].note.clone().unwrap(), sheet.encoding_sample)
    };
    let named = |label: &str| label.parse::<Encoding>().unwrap();
    let sampled = |text: &str| (text.to_owned(), Some(text.to_owned()));
    let mac_roman = b"Zo\x91\xD5s caf\x8E";
    assert_eq!(read(mac_roman, Encoding::default()), sampled("Zo‘Õs cafŽ"));
    for label in ["macintosh", "Mac Roman", "mac-roman"] {
        assert_eq!(read(mac_roman, named(label)), sampled("Zoë’s café"));
    }
    assert_eq!(read(b"\x95\x5C\x8E\xA6", named("Shift_JIS")), sampled("表示"));
    assert_eq!(read(b"\x1B$BI=<(\x1B(B", named("iso-2022-jp")), sampled("表示"));
    assert!("klingon".parse::<Encoding>().unwrap_err().to_string().contains("macintosh"));
}

#[test]
fn a_sheet_that_says_its_encoding_overrules_the_one_that_is_named() {
    let marked = format!("\u{feff}{CLEAN}");
    let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_be_bytes));
    for bytes in [CLEAN.as_bytes(), marked.as_bytes(), &utf16] {
        let sheet = Sheet::read(bytes, "macintosh".parse().unwrap()).unwrap();
        assert_eq!((sheet.rows, sheet.encoding_sample), (rows(CLEAN), None));
    }
}

#[test]
fn nothing_under_circled_costs_a_row() {
    let read = |cell: &str| {
        let sheet = format!("Name,Circled\na,{cell}");
        assert_eq!(outcomes(&[clip(1, "/a.mov", "", "")], &sheet), ["1"], "{cell}");
        let row = rows(sheet).remove(0);
        (row.keywords == ["circled"], row.fields.get("Circled").cloned())
    };
    for yes in ["Print", "PRINT!", "print it", "P", "O.K.", "Good", "✔️", "◯", "**", "WAHR", "1.0"]
    {
        assert_eq!(read(yes), (true, None), "{yes}");
    }
    for no in ["N.G.", "No print", "don’t print", "FALSE", "0", "-", "n/a"] {
        assert_eq!(read(no), (false, None), "{no}");
    }
    for other in ["Hold", "Print?", "false start", "10"] {
        assert_eq!(read(other), (false, Some(other.into())));
    }
}

#[test]
fn a_rating_of_0_clears_and_an_empty_one_says_nothing() {
    let found = rows("Name,Rating\na,0\na,☆☆☆☆☆\na,\na,-\na,3\n");
    assert_eq!(
        Vec::from_iter(found.iter().map(|row| (row.rating, row.clears_rating))),
        [(None, true), (None, true), (None, false), (None, false), (Some(3), false)]
    );
}

#[test]
fn empty_columns_do_not_count() {
    let headings = String::from_iter((0..500).map(|number| format!(",Column {number}")));
    let blanks = ",".repeat(16_000);
    let sheet = format!("Name{headings},Lens{blanks}\na{},35mm{blanks}", ", ".repeat(500));
    assert_eq!(rows(sheet)[0].fields, [("Lens".into(), "35mm".into())].into());
}

#[test]
fn lines_are_counted_past_titles_blanks_and_long_notes() {
    let found = rows("Day 1\r\n\r\nName,Notes\r\n\r\na,\"one\r\ntwo\"\r\n,\r\n\r\nb,\r\n");
    assert_eq!(found.iter().map(|row| row.line).collect::<Vec<_>>(), [5, 9]);
}

#[test]
fn a_sheet_that_cannot_be_read_is_refused_with_the_cause() {
    let wide = (0..33).fold("Name".to_owned(), |line, number| format!("{line},c{number}"));
    let wide = format!("{wide}\na{}", ",x".repeat(33));
    for (sheet, cause) in [
        ("", "no row of headings"),
        ("Scene,Take\n1,2", "no row of headings"),
        ("PK\x03\x04", "workbook"),
        ("Name,Notes\na,\"open\nb,hidden\n", "line 2 is never closed"),
        (&wide, "33 columns"),
        (&" ".repeat(MAX_SHEET_BYTES + 1), "32 MiB"),
    ] {
        let refusal = read_sheet(sheet.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_bad_value_costs_its_row_only() {
    let sheet = "Name,Rating,Start\na,great,\na,,noon\na,1,,stray\na,★★★,\n";
    assert_eq!(
        outcomes(&[clip(1, "/a.mov", "", "")], sheet),
        [
            "\"great\" is not a rating from 0 to 5",
            "\"noon\" is not a timecode like 01:02:03:04",
            "it has more cells than there are headings",
            "1"
        ]
    );
}

#[test]
fn names_match_in_any_spelling() {
    let clips = [
        clip(1, "/card/Cafe\u{301}.MOV", "", ""),
        clip(2, "/card/A1_C2.RDC/A1_C2_001.R3D", "", ""),
        clip(3, "/card/take.mov", "", ""),
    ];
    let sheet = "File\nCAFÉ\nD:\\x\\café.mxf\na1_c2\nA1_C2_002.R3D\nA1_C2_003\nA1_C2.RDC\ntake_002\ntake.2\n";
    let none = "no clip has this name";
    assert_eq!(outcomes(&clips, sheet), ["1", "1", "2", "2", "2", "2", none, none]);
}

#[test]
fn path_then_reel_then_timecode_decide_among_clips_of_one_name() {
    let clips = [
        clip(1, "/day1/C0001.MP4", "A", "10:00:00:00"),
        clip(2, "/day2/C0001.MP4", "B", "10:00:00:00"),
        clip(3, "/day3/C0001.MP4", "B", "11:00:00:00"),
    ];
    let sheet = "Name,Reel,Start\nE:\\day2\\C0001.MP4,A,\nC0001,a,\nC0001,B,10:00:01:00\n\
                 C0001,,11:00:00:00\nC0001,,10:00:00:00\nC0001,B,\n";
    let found = outcomes(&clips, sheet);
    assert_eq!(found[..4], ["2", "1", "2", "3"]);
    assert!(
        found[4].starts_with("3 clips have") && found[5].starts_with("3 clips have"),
        "{found:?}"
    );
}

#[test]
fn a_roll_and_a_number_find_a_clip_however_its_camera_names_it() {
    for (path, reel) in [
        ("/x/B007C0#_240309_R1AB.mov", "B007R1AB"),
        ("/x/B_0007C0#_240309_101500_a1ABC.mxf", ""),
        ("/x/B007_C0#_0309AB.RDC/B007_C0#_0309AB_001.R3D", "007"),
        ("/x/B007_L0#_0309AB_001.R3D", ""),
        ("/x/B007C0#_240309AG.MXF", ""),
        ("/x/B007C0#H240309XY_CANON.CRM", ""),
        ("/x/B_0007C0#X240309_101500AB_CANON_001.MXF", ""),
        ("/x/B007_03091015_C0#.braw", "7"),
        ("/x/B007C00#_20240309101500.mov", ""),
        ("/x/B007/PRIVATE/M4ROOT/CLIP/C00#.MP4", ""),
        ("/x/B007_day1/DCIM/100CANON/MVI_00#.MOV", ""),
        ("/x/XDROOT/Clip/Clip00#.MXF", "B007"),
    ] {
        let sibling = |id, roll, number| {
            let [path, reel] =
                [path, reel].map(|text| text.replace('B', roll).replace('#', number));
            clip(id, &path, &reel, "")
        };
        let clips = [sibling(1, "B", "12"), sibling(2, "B", "13"), sibling(3, "A", "12")];
        for (sheet, expected) in [
            ("Roll,Clip\nB007,12\nb7,013\nA 007,#12\n", ["1", "2", "3"]),
            ("Cam,Card,Clip No.\nB,7,12\nB cam,7.0,13.0\nA,7,12\n", ["1", "2", "3"]),
        ] {
            assert_eq!(outcomes(&clips, sheet), expected, "{path}: {sheet}");
        }
        let absent = outcomes(&clips, "Roll,Clip\nB007,1\nB008,12\nC007,12\nB007R9ZZ,12\n");
        assert_eq!(absent, ["no clip has this roll and number"; 4], "{path}");
        let found = outcomes(&clips, "Roll,Clip\n7,12\n,12\n");
        assert!(found[0].starts_with("2 clips have this roll and number"), "{path}: {found:?}");
        assert_eq!(found[1], "no clip has this name, and the row gives no roll");
    }
}

#[test]
fn the_start_of_a_name_is_enough_but_never_a_part_of_a_word() {
    let paths = ["A001C001_240309_R1AB.mov", "A001_03091015_C002.braw", "Interview Zoë_cam A.mov"];
    let clips = Vec::from_iter((1..).zip(paths).map(|(id, path)| clip(id, path, "", "")));
    let found = "Clip\nA001C001\na1 c1\nA001_C001.mov\nA001C001_240309\nA001C002\ninterview zoë\n";
    assert_eq!(outcomes(&clips, found), ["1", "1", "1", "1", "2", "3"]);
    let absent = "Clip\nA001C00\nA001C001_2403\nA001C001_240310_R1AB\nInter\nInterview.mov\n----\n";
    assert_eq!(outcomes(&clips, absent), ["no clip has this name"; 6]);
}

#[test]
fn clips_that_fit_a_row_equally_are_named_and_none_is_chosen() {
    let clips = [
        clip(1, "/x/A001C001_240309_R1AB.mov", "A001R1AB", "10:00:00:00"),
        clip(2, "/x/A001C001_240401_R2CD.mov", "A001R2CD", "11:00:00:00"),
        clip(3, "/x/A001C002_240309_R1AB.mov", "A001R1AB", "12:00:00:00"),
        clip(4, "/x/B001_L001_0309AB_001.R3D", "", ""),
        clip(5, "/x/B001_R001_0309AB_001.R3D", "", ""),
        clip(6, "/x/1.mov", "", ""),
    ];
    let told_apart =
        "Roll,Clip,TC\nA001R2CD,1,\nA001,1,10:00:01:00\nB001,R001,\nA001,,12:00:00:00\n,1,\n";
    assert_eq!(outcomes(&clips, told_apart), ["2", "1", "5", "3", "6"]);
    let both_days = "A001C001_240309_R1AB.mov, A001C001_240401_R2CD.mov";
    for (row, ending) in [
        ("A001,1,", both_days),
        (",A001C001,", both_days),
        ("B001,1,", "B001_L001_0309AB_001.R3D, B001_R001_0309AB_001.R3D"),
        ("A001,2,10:00:01:00", "another: A001C002_240309_R1AB.mov, A001C001_240309_R1AB.mov"),
    ] {
        let found = outcomes(&clips, &format!("Roll,Clip,TC\n{row}")).remove(0);
        assert!(found.ends_with(ending), "{row}: {found}");
    }
}

#[test]
fn a_cards_folder_tells_apart_clips_of_one_name() {
    let clips = [clip(1, "/A001/CLIP/C0001.MP4", "", ""), clip(2, "/A002/CLIP/C0001.MP4", "", "")];
    let found = outcomes(&clips, "Roll,Clip\nA002,C0001\n,C0001\n");
    assert_eq!(found[0], "2");
    assert!(found[1].ends_with("/A001/CLIP/C0001.MP4, /A002/CLIP/C0001.MP4"), "{found:?}");
    let with_one_card = outcomes(&clips[..1], "Roll,Clip\nA001,C0001\nA002,C0001\n,C0001\n");
    assert_eq!(with_one_card, ["1", "no clip has this roll and number", "1"]);
}

#[test]
fn a_row_that_says_anything_against_a_clip_is_not_given_it() {
    let clips = [
        clip(1, "/D005/B007/C0004.MP4", "", ""),
        clip(2, "/x/A001C002_240309_R1AB.mov", "", ""),
        clip(3, "/x/C001C003_240309_R1AB.mov", "", ""),
        clip(4, "/x/C002_03091015_C001.mov", "", ""),
        clip(5, "/EP101/C300/C0009.MP4", "", ""),
        clip(6, "/x/A014C003_240320_R1AB.mov", "", "10:00:00:00"),
    ];
    for (sheet, expected) in [
        ("File Name,Reel\nC0004.MP4,A001", None),
        ("Name,Roll\nC0004,A001", None),
        ("File Name,Reel\nC0004.MP4,B007", Some(1)),
        ("Roll,Clip\nD005,4", None),
        ("Camera,Roll,Clip\nAcam,7,4", None),
        ("Camera,Roll,Clip\nAlexa LF,7,4", Some(1)),
        ("File Name,Roll,Clip No\nA001C002_250101_R9ZZ.mov,A001,2", None),
        ("File Name,Roll,Clip No\nA001C002_240309,A001,2", Some(2)),
        ("Roll,Clip\nA001,C001-C003", None),
        ("Roll,Clip\n,C002", None),
        ("Clip,Reel\nC0009,A001", Some(5)),
        ("Name,Tape,Start\nA1-2,A014C003_240320_R1AB,10:00:00:00", Some(6)),
    ] {
        assert_eq!(outcomes(&clips, sheet)[0].parse().ok(), expected, "{sheet}");
    }
}

#[test]
fn reel_and_timecode_find_a_clip_and_a_part_of_it_across_midnight() {
    let clips = [clip(1, "/a.mov", "A1", "23:59:55:00"), clip(2, "/b.mov", "A1", "00:00:05:00")];
    let sheet = "Name,Roll,TC In,TC Out\n\
                 12A-1,A1,23:59:55:00,00:00:05:00\n,A1,23:59:55:00,00:00:04:24\n\
                 ,A1,23:59:59:00,00:00:01:00\n,A1,00:00:05:00,00:00:06:00\n,A1,00:00:15:00,\n\
                 b,,09:00:00:00,09:00:01:00\nb,,00:00:07:00,00:00:06:00\n";
    assert_eq!(
        outcomes(&clips, sheet),
        [
            "1",
            "1",
            "1 100-149",
            "2 0-24",
            "no clip on this reel holds 00:00:15:00",
            "its times are outside the clip of that name, which starts at 00:00:05:00",
            "its End is before its Start"
        ]
    );
}

#[test]
fn the_clip_says_whether_a_sheets_timecode_drops_frames() {
    let timecode = Timecode::parse("01:00:59;00", Rate::new(30_000, 1001).unwrap());
    let fast = Candidate { timecode, rate: Rate::new(60_000, 1001), ..clip(1, "/a.mov", "", "") };
    assert_eq!(outcomes(&[fast], "Name,Start,End\na,01:01:00:02,01:01:00:12"), ["1 60-79"]);
}

#[test]
fn a_real_dailies_ale_gives_its_log_and_none_of_its_technical_columns() {
    let Some(path) = shared("sidecars/dailies_arri_wide.ale") else { return };
    let row = &rows(std::fs::read(path).unwrap())[0];
    assert_eq!((row.label.as_str(), row.fields["Scene"].as_str()), ("469C-4-1", "469C-4"));
    assert!(row.fields.len() <= 9, "{:?}", row.fields);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_spreadsheets_habits_change_nothing(
        delimiter in "[,;\t]",
        line_end in "\n|\r|\r\n|\n\n|\n,,\n",
        top in "\u{feff}?(Day 1, Clip log\n|Clip,,,\n\n|sep=;\n)?",
        headings in "Clip Name,Scene,Stars,Tags,Notes|CLIP_NAME, SCENE ,RATING,keywords,Comments",
    ) {
        let body = CLEAN.replacen("Clip Name,Scene,Stars,Tags,Notes", &headings, 1);
        let sheet = (top + &body).replace('\n', &line_end).replace(',', &delimiter);
        prop_assert_eq!(without_lines(rows(sheet)), without_lines(rows(CLEAN)));
    }

    #[test]
    fn a_span_is_always_inside_its_clip(
        body in "((a|é|\"|),(A|),((23:59:5[0-9]|00:00:0[0-9]|99:0)[:;][0-3][0-9],){2}[0-9*]?\n){1,6}",
        frames in prop_oneof![0..400u64, Just(u64::MAX)],
    ) {
        let matcher = Matcher::new(vec![Candidate { frames: Some(frames), ..clip(1, "/a.mov", "A", "23:59:55:00") }]);
        for row in read_sheet(format!("Name,Reel,Start,End,Rating\n{body}").as_bytes()).unwrap_or_default() {
            if let Some((first, last)) = matcher.find(&row).ok().and_then(|found| found.span) {
                prop_assert!(first <= last && last < frames);
            }
        }
    }

    #[test]
    fn no_bytes_cause_a_panic(
        top in "Name,Notes,Tags\n|Heading\nColumn\nName\tStart\nData\n|",
        bytes in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\",\t\n\r"[..])], 0..80),
    ) {
        let matcher = Matcher::new(vec![clip(1, "/a.mov", "A", "01:00:00:00")]);
        for row in read_sheet(&[top.as_bytes(), &bytes].concat()).unwrap_or_default() {
            prop_assert!(!row.label.contains(char::is_control));
            let _ = matcher.find(&row);
        }
    }
}
