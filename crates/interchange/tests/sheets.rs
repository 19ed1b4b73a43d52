//! Sheets as people save them, and the clips that their rows mean.

#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_interchange::{Candidate, MAX_SHEET_BYTES, Matcher, Row, read_sheet};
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
fn lines_are_counted_past_titles_blanks_and_long_notes() {
    let found = rows("Day 1\r\n\r\nName,Notes\r\n\r\na,\"one\r\ntwo\"\r\n,\r\n\r\nb,\r\n");
    assert_eq!(found.iter().map(|row| row.line).collect::<Vec<_>>(), [5, 9]);
}

#[test]
fn a_sheet_that_cannot_be_read_is_refused_with_the_cause() {
    let wide = (0..33).fold("Name".to_owned(), |line, number| format!("{line},c{number}"));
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
