mod cuts;
mod sound;
mod synced;

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_media::{AudioTrack, FieldOrder, Rate, Ratio, StreamId, Timecode, Video};

use super::text::file_url;
use crate::{Candidate, Clip, Format, Mark, Match, Matcher, Row, export, read_sheet};

const EDITORS: [Format; 5] =
    [Format::Ale, Format::Edl, Format::Fcpxml, Format::Xmeml, Format::Otio];

fn rate(text: &str) -> Rate {
    Rate(Ratio::parse(text).unwrap())
}

/// 100 frames.
fn clip(name: &str, fps: &str, timecode: &str) -> Clip {
    let mut clip =
        Clip { name: name.into(), path: format!("/card/{name}.mov").into(), ..Clip::default() };
    let video = clip.metadata.video.insert(Video::default());
    (video.width, video.height, video.rate) = (1920, 1080, Some(rate(fps)));
    clip.metadata.set_frames(100);
    clip.metadata.timecode = Timecode::parse(timecode, rate(fps));
    clip
}

fn pal(name: &str) -> Clip {
    clip(name, "25/1", "10:00:00:00")
}

fn video(clip: &mut Clip) -> &mut Video {
    clip.metadata.video.as_mut().unwrap()
}

fn select(frame: u64, last: u64) -> Mark {
    Mark { frame, last_frame: Some(last), text: String::new() }
}

fn text(format: Format, clips: &[Clip]) -> String {
    String::from_utf8(export(format, "Day 1", clips).unwrap().bytes).unwrap()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text}");
}

fn round_trip(format: Format, clip: &Clip) -> (Row, Result<Match, String>) {
    let rows = read_sheet(text(format, std::slice::from_ref(clip)).as_bytes()).unwrap();
    let [row] = <[Row; 1]>::try_from(rows).unwrap();
    let video = clip.metadata.video.as_ref().unwrap();
    let (path, timecode) = (clip.path.clone(), clip.metadata.timecode);
    let candidate =
        Candidate { id: 7, path, reel: None, timecode, rate: video.rate, frames: video.frames };
    let found = Matcher::new(vec![candidate]).find(&row);
    (row, found)
}

#[test]
fn an_edl_counts_drop_frame_across_midnight_and_says_when_the_counting_changes() {
    let mut night = clip("night", "30000/1001", "23:59:59;00");
    night.marks = vec![
        select(40, 49),
        select(20, 39),
        Mark { frame: 45, last_frame: None, text: "hit".into() },
    ];
    let edl = text(Format::Edl, &[night, clip("day", "30000/1001", "10:00:00:00")]);
    let lines: Vec<_> = edl
        .lines()
        .filter(|line| !line.is_empty() && !line.contains("* FROM") && !line.contains("* SOURCE"))
        .collect();
    assert_eq!(
        lines,
        [
            "TITLE: Day 1",
            "FCM: DROP FRAME",
            "001  AX       V     C        23:59:59;20 00:00:00;10 01:00:00;00 01:00:00;20",
            "002  AX       V     C        00:00:00;10 00:00:00;20 01:00:00;20 01:00:01;00",
            "* LOC: 01:00:00;25 RED     hit",
            "FCM: NON-DROP FRAME",
            "003  AX       V     C        10:00:00:00 10:00:03:10 01:00:01;00 01:00:04;10",
        ]
    );
}

#[test]
fn timecode_at_half_the_pictures_rate_is_recounted_and_reads_back() {
    let mut fast = clip("fast", "60000/1001", "");
    fast.metadata.timecode = Timecode::parse("01:00:00;10", rate("30000/1001"));
    fast.metadata.set_frames(101);
    assert_holds(&text(Format::Ale, &[fast.clone()]), "01:00:00;20\t01:00:02;01\t59.94");
    assert_holds(&text(Format::Csv, &[fast.clone()]), r#""01:00:00;10","01:00:02;01""#);
    assert_holds(&text(Format::Xmeml, &[fast.clone()]), "<frame>215804</frame>");
    for format in [Format::Ale, Format::Csv] {
        assert_eq!(round_trip(format, &fast).1, Ok(Match { clip: 7, span: None }));
    }
}

#[test]
fn a_frame_sequence_is_named_by_its_range_and_reads_back() {
    let frames = Clip { path: "/card/A1_0099_v2.DNG".into(), ..pal("other") };
    assert_holds(&text(Format::Ale, std::slice::from_ref(&frames)), "\tA1_[0099-0198]_v2.DNG\t");
    assert_eq!(round_trip(Format::Ale, &frames).1, Ok(Match { clip: 7, span: None }));
    assert_holds(&export(Format::Fcpxml, "", &[frames]).unwrap().warnings[0], "does not open");
}

#[test]
fn otio_that_is_written_item_by_item_is_laid_out_as_one_value() {
    let mut loud = pal("loud");
    loud.metadata.audio.push(AudioTrack {
        stream: StreamId::Index(1),
        codec: "aac".into(),
        channels: 2,
        sample_rate_hz: 48_000,
        misstated_size: None,
    });
    loud.marks = vec![select(0, 9), select(20, 29)];
    let otio = text(Format::Otio, &[loud, pal("silent")]);
    let whole: serde_json::Value = serde_json::from_str(&otio).unwrap();
    assert_eq!(otio, format!("{whole:#}\n"));
    assert_eq!(whole["tracks"]["children"][1]["children"][2]["OTIO_SCHEMA"], "Gap.1");
}

#[test]
fn reels_are_shortened_distinctly_and_those_that_fit_are_kept() {
    let reels = ["A001_C001_x", "A001_C001_y", "A001C001", "A001C002", "bl", "雪", "A001_C001_x"];
    let short = super::reels::shorten(&reels);
    assert_eq!(
        reels.map(|reel| short[reel].as_str()),
        ["A001C003", "A001C004", "A001C001", "A001C002", "BL001", "001", "A001C003"]
    );
}

#[test]
fn an_edl_holds_999_events_and_23_hours() {
    let mut many = pal("many");
    many.marks = vec![select(0, 0); 999];
    assert_holds(&text(Format::Edl, &[many.clone()]), "\n999  ");
    let refusal = export(Format::Edl, "", &[many, pal("more")]).unwrap_err();
    assert_holds(&refusal.to_string(), "would have 1000");
    let mut long = pal("long");
    long.metadata.set_frames(25 * 3600 * 12);
    let refusal = export(Format::Edl, "", &[long.clone(), long]).unwrap_err();
    assert_holds(&refusal.to_string(), "23 hours");
}

#[test]
fn mixed_rates_are_refused_with_the_searches_that_part_them_or_else_conformed() {
    let mut phone = clip("phone", "251/10", "");
    video(&mut phone).variable_rate = true;
    let clips = [clip("film", "24000/1001", ""), pal("a"), phone];
    for format in [Format::Edl, Format::Ale] {
        assert_holds(
            &export(format, "", &clips).unwrap_err().to_string(),
            "`fps:23.976`, `fps:25,25.1`",
        );
    }
    // 100 frames at 23.976 are 104.27 at 25.
    assert_holds(&text(Format::Fcpxml, &clips), r#"start="0/24000s" duration="104/25s""#);
    let warnings = export(Format::Xmeml, "", &clips).unwrap().warnings.join("\n");
    assert_holds(&warnings, "film.mov is cut to whole frames");
    assert_holds(&warnings, "phone.mov has a variable rate");
}

#[test]
fn an_odd_clip_is_named_and_never_costs_the_rest() {
    let broken =
        Clip { path: "/card/broken.mov".into(), error: Some("no index".into()), ..Clip::default() };
    let (mut endless, mut uncounted) = (pal("endless"), pal("uncounted"));
    endless.metadata.set_frames(u64::MAX);
    video(&mut uncounted).frames = None;
    uncounted.marks = vec![select(90, u64::MAX), select(100, 120), select(9, 2)];
    let clips = [broken, endless, uncounted];
    for format in Format::ALL {
        let exported = export(format, "", &clips).unwrap();
        assert_eq!(exported.clips, if EDITORS.contains(&format) { 1 } else { 3 });
    }
    for format in EDITORS {
        let warnings = export(format, "", &clips).unwrap().warnings.join("\n");
        assert_holds(&warnings, "broken.mov is left out: it could not be read (no index)");
        assert_holds(&warnings, "endless.mov is left out");
        assert_holds(&warnings, "uncounted.mov has marks outside");
        assert_holds(&export(format, "", &clips[..1]).unwrap_err().to_string(), "no index");
        assert!(export(format, "", &[]).is_err());
    }
    assert_holds(&text(Format::Edl, &clips), "10:00:03:15 10:00:04:00");
    assert_eq!(export(Format::Edl, "", &[pal("a"), clip("slow", "120/1", "")]).unwrap().clips, 1);
}

#[test]
fn the_pictures_shape_and_the_sound_are_described() {
    let (mut vertical, mut hdv) = (pal("vertical"), pal("hdv"));
    video(&mut vertical).rotation = 90;
    let picture = video(&mut hdv);
    (picture.width, picture.field_order) = (1440, FieldOrder::TopFirst);
    picture.pixel_aspect = Ratio::new(4, 3).unwrap();
    let (stream, codec) = (StreamId::Index(1), "aac".into());
    hdv.metadata.audio = vec![AudioTrack {
        stream,
        codec,
        channels: 2,
        sample_rate_hz: 48_000,
        misstated_size: None,
    }];
    let clips = [vertical, hdv];
    let fcpxml = text(Format::Fcpxml, &clips);
    assert_holds(&fcpxml, r#"width="1080" height="1920"/>"#);
    assert_holds(&fcpxml, r#"fieldOrder="upper first" paspH="4" paspV="3""#);
    assert_holds(&fcpxml, r#"audioSources="1" audioChannels="2" audioRate="48000""#);
    let xmeml = text(Format::Xmeml, &clips);
    assert_holds(&xmeml, "<pixelaspectratio>HD-(1440x1080)<");
    assert_holds(&xmeml, "<trackindex>2<");
}

#[test]
fn paths_of_every_system_become_urls() {
    for (path, url) in [
        (r"/card 1/é#\.mov", "file:///card%201/%C3%A9%23%5C.mov"),
        (r"D:\Day 1\a.mov", "file:///D:/Day%201/a.mov"),
        (r"\\?\D:\a.mov", "file:///D:/a.mov"),
        (r"\\nas\media\a.mov", "file://nas/media/a.mov"),
        (r"\\?\UNC\nas\media\a.mov", "file://nas/media/a.mov"),
    ] {
        assert_eq!(file_url(Path::new(path), ""), url);
    }
    #[cfg(unix)]
    {
        let path: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"/\xE9.mov");
        assert_eq!(file_url(Path::new(path), "localhost"), "file://localhost/%E9.mov");
    }
}

#[test]
fn only_the_log_comes_back_as_fields_and_a_sheet_beats_the_camera() {
    let mut logged = pal("a");
    let pairs = |pairs: &[(&str, &str)]| pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect();
    logged.metadata.details = pairs(&[("Scene", "1"), ("Take", "2"), ("ISO", "800")]);
    logged.fields = pairs(&[("Scene", "12A")]);
    (logged.status, logged.proxy, logged.error) =
        ("online", Some("/p.mov".into()), Some("x".into()));
    (logged.metadata.camera, logged.metadata.reel) = (Some("FX3".into()), Some("A1".into()));
    logged.marks = vec![select(1, 2), Mark::default()];
    for format in [Format::Csv, Format::Ale] {
        assert_eq!(round_trip(format, &logged).0.fields, pairs(&[("Scene", "12A"), ("Take", "2")]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn our_own_sheets_import_to_the_same_log(
        rating in prop::option::of(1..=5u8),
        keywords in prop::collection::btree_set(r#"[-=+@'",;aé]([ ,"a]{0,3}[b",])?"#, 0..4),
        note in prop::option::of(r#"[-=+@'"a][-='",;\t\n <é]{0,8}[a"']"#),
    ) {
        let logged = Clip { rating, keywords: Vec::from_iter(keywords), note, ..pal("=a") };
        for format in [Format::Csv, Format::Ale] {
            let (row, found) = round_trip(format, &logged);
            prop_assert_eq!((row.rating, &row.keywords, &row.note), (rating, &logged.keywords, &logged.note));
            prop_assert_eq!(found, Ok(Match { clip: 7, span: None }));
        }
    }

    #[test]
    fn text_never_changes_the_structure(hostile in "[-=<>&\"';,a\\]\\x00-\\x1f\\x7f\u{85}\u{2028}\u{ffff}]{1,12}") {
        let write = |format, words: &str| {
            let mut clip = pal(words);
            (clip.note, clip.metadata.reel) = (Some(words.into()), Some(format!("{words} reel")));
            clip.keywords = vec![words.into()];
            clip.fields.insert(words.into(), words.into());
            clip.marks = [None, Some(5)].map(|last_frame| Mark { frame: 1, last_frame, text: words.into() }).into();
            String::from_utf8(export(format, words, &[clip]).unwrap().bytes).unwrap()
        };
        let is_structure = |letter: char| letter.is_control() || letter == '\u{2028}';
        for format in [Format::Edl, Format::Ale] {
            let [found, plain] = [&hostile, "a"].map(|words| write(format, words).matches(is_structure).collect::<String>());
            prop_assert_eq!(found, plain);
        }
        for format in [Format::Fcpxml, Format::Xmeml, Format::Html] {
            let [found, plain] = [&hostile, "a"].map(|words| write(format, words));
            prop_assert_eq!(found.matches(['<', '"']).count(), plain.matches(['<', '"']).count());
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            prop_assert!(format == Format::Html || roxmltree::Document::parse_with_options(&found, options).is_ok());
        }
        let table = write(Format::Csv, &hostile);
        for record in csv::ReaderBuilder::new().has_headers(false).from_reader(table.as_bytes()).records() {
            prop_assert!(!record.unwrap().iter().any(|cell| cell.starts_with(['=', '-', '\t', '\r'])));
        }
    }
}
