//! Chosen cuts, chapters and timecodes, as each timeline format has them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node, ParsingOptions};
use rushes_media::{Editor, Rate, TakePart, Timecode, TimecodeOrigin};
use serde_json::Value;

use super::{assert_holds, clip, pal, rate, select, text, video};
use crate::{Clip, Cut, ExportOptions, Exported, Format, Mark, export, export_with};

pub(super) const TIMELINES: [Format; 4] =
    [Format::Edl, Format::Fcpxml, Format::Xmeml, Format::Otio];

/// A file's name, and the first frame and the end of what is taken, counted from midnight.
type Edit = (String, u64, u64);

fn chapter_name(take: usize, chapter: usize) -> String {
    format!("GX{:02}{take:04}.MP4", chapter + 1)
}

/// Each chapter has a length and a timecode.
pub(super) fn take(number: usize, fps: &str, chapters: &[(u64, Option<Timecode>)]) -> Clip {
    let mut take = clip("take", fps, "");
    take.path = format!("/card/{}", chapter_name(number, 0)).into();
    let metadata = &mut take.metadata;
    metadata.set_frames(chapters.iter().map(|it| it.0).sum());
    metadata.timecode = chapters[0].1;
    if chapters.len() > 1 {
        let parts = (1..).zip(chapters).map(|(number, it)| TakePart::file(number, None, it.0));
        (metadata.parts, metadata.part_list) = (chapters.len(), parts.collect());
        metadata.part_timecodes = chapters.iter().map(|it| it.1).collect();
    }
    take
}

fn with_cuts(format: Format, clips: &[Clip], cuts: &[(usize, u64, Option<u64>)]) -> Exported {
    let cuts = cuts.iter().map(|&(clip, first, last)| Cut::new(clip, first, last, String::new()));
    let options = ExportOptions { cuts: Some(cuts.collect()), ..ExportOptions::default() };
    export_with(format, "", clips, &options).unwrap()
}

/// The timeline, for clips of one rate.
pub(super) fn edits(format: Format, exported: &Exported, rate: Rate) -> Vec<Edit> {
    let text = std::str::from_utf8(&exported.bytes).unwrap();
    let edit = |path: &str, first: u64, frames: u64| {
        (path.rsplit('/').next().unwrap().to_owned(), first, first + frames)
    };
    let xml = || {
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        Document::parse_with_options(text, options).unwrap()
    };
    match format {
        Format::Edl => Vec::from_iter(text.split("\r\n\r\n").skip(1).map(|event| {
            let labels = event.split_whitespace().filter_map(|it| Timecode::parse(it, rate));
            let labels = Vec::from_iter(labels.map(|label| u64::from(label.frame())));
            let path = event.lines().find_map(|line| line.strip_prefix("* SOURCE FILE: "));
            edit(path.unwrap(), labels[0], labels[1] - labels[0])
        })),
        Format::Otio => {
            let timeline: Value = serde_json::from_str(text).unwrap();
            let clips = timeline["tracks"]["children"][0]["children"].as_array().unwrap();
            Vec::from_iter(clips.iter().map(|clip| {
                let value = |name| clip["source_range"][name]["value"].as_f64().unwrap() as u64;
                let url = &clip["media_references"]["DEFAULT_MEDIA"]["target_url"];
                edit(url.as_str().unwrap(), value("start_time"), value("duration"))
            }))
        }
        Format::Fcpxml => {
            let xml = xml();
            Vec::from_iter(inside(first(xml.root(), "spine"), "asset-clip").map(|clip| {
                let frames = |name| {
                    let (above, below) = clip.attribute(name).unwrap().split_once('/').unwrap();
                    assert_eq!(below, format!("{}s", rate.0.numerator()));
                    above.parse::<u64>().unwrap() / u64::from(rate.0.denominator())
                };
                let asset = with_id(&xml, clip.attribute("ref"));
                let url = first(asset, "media-rep").attribute("src").unwrap();
                edit(url, frames("start"), frames("duration"))
            }))
        }
        _ => {
            let xml = xml();
            let number = |node, tag| first(node, tag).text().unwrap().parse::<u64>().unwrap();
            let track = first(first(xml.root(), "sequence"), "track");
            Vec::from_iter(inside(track, "clipitem").map(|item| {
                let file = with_id(&xml, first(item, "file").attribute("id"));
                let [start, end] = ["in", "out"].map(|tag| number(item, tag));
                assert!(end <= number(file, "duration"));
                let url = first(file, "pathurl").text().unwrap();
                edit(url, number(file, "frame") + start, end - start)
            }))
        }
    }
}

pub(super) fn inside<'a>(
    node: Node<'a, 'a>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |it| it.has_tag_name(tag))
}

pub(super) fn first<'a>(node: Node<'a, 'a>, tag: &'static str) -> Node<'a, 'a> {
    inside(node, tag).next().unwrap()
}

pub(super) fn with_id<'a>(xml: &'a Document<'a>, id: Option<&str>) -> Node<'a, 'a> {
    xml.descendants().find(|it| it.attribute("id") == id).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 96, ..Default::default() })]

    #[test]
    fn cuts_of_takes_give_just_their_frames_in_order_and_inside_their_files(
        (fps, is_drop) in prop::sample::select(vec![("24000/1001", false), ("25/1", false), ("30000/1001", true)]),
        takes in prop::collection::vec(prop::collection::vec((1..20u64, prop::option::of(0..2_000_000i64)), 1..4), 1..4),
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..40u64, prop::option::of(0..40u64)), 0..6),
    ) {
        let timecode = |frame| Timecode::new(frame, rate(fps), is_drop).unwrap();
        let takes = Vec::from_iter(takes.iter().map(|chapters| {
            Vec::from_iter(chapters.iter().map(|&(frames, start)| (frames, start.map(timecode))))
        }));
        let mut clips = Vec::from_iter(takes.iter().enumerate().map(|(at, it)| take(at, fps, it)));
        // They must play no part.
        clips.iter_mut().for_each(|clip| clip.marks = vec![select(0, 0)]);
        let cuts = cuts.iter().map(|(at, first, more)| (at.index(clips.len()), *first, more.map(|it| first + it)));
        let cuts = Vec::from_iter(cuts.chain([(0, 0, None)]));

        // Every frame of a take is listed with its file, and each cut takes a run of that list.
        let mut expected = Vec::<Edit>::new();
        for &(at, first, last) in &cuts {
            let frames = takes[at].iter().enumerate().flat_map(|(chapter, &(frames, start))| {
                let start = start.map_or(0, |it| u64::from(it.frame()));
                (start..start + frames).map(move |frame| (chapter, frame))
            });
            let taken = frames.take(last.map_or(usize::MAX, |it| it as usize + 1)).skip(first as usize);
            for run in Vec::from_iter(taken).chunk_by(|a, b| a.0 == b.0) {
                expected.push((chapter_name(at, run[0].0), run[0].1, run[run.len() - 1].1 + 1));
            }
        }
        for format in TIMELINES {
            prop_assert_eq!(&edits(format, &with_cuts(format, &clips, &cuts), rate(fps)), &expected, "{:?}", format);
        }
    }
}

#[test]
fn a_clip_that_is_cut_often_is_in_the_bin_once_and_a_cut_beyond_it_is_named() {
    let clips = [pal("a"), pal("b")];
    let cuts = [(0, 5, Some(9)), (1, 90, Some(120)), (0, 100, None), (0, 0, None), (0, 9, Some(5))];
    for (format, tag) in [(Format::Fcpxml, "<asset "), (Format::Xmeml, "<pathurl>")] {
        let exported = with_cuts(format, &clips, &cuts);
        assert_eq!(String::from_utf8_lossy(&exported.bytes).matches(tag).count(), 2);
        assert_eq!(
            exported.warnings,
            [
                "/card/a.mov has none of the frames of cut 3, which is left out",
                "/card/a.mov has none of the frames of cut 5, which is left out",
                "/card/b.mov ends before cut 2 does, which is shortened",
            ]
        );
    }
    let options = ExportOptions { cuts: Some(Vec::new()), ..ExportOptions::default() };
    assert!(export_with(Format::Otio, "", &clips, &options).is_err());
}

#[test]
fn chapters_have_their_share_of_the_marks_and_never_the_takes_proxy() {
    let start = Timecode::parse("10:00:00:00", rate("25/1"));
    let mut take = take(7, "25/1", &[(50, start), (50, start)]);
    take.proxy = Some("/proxies/GX010007.mov".into());
    take.marks = vec![select(40, 59), Mark { frame: 50, last_frame: None, text: "hit".into() }];
    let clips = [take];
    let ale = text(Format::Ale, &clips);
    assert_holds(&ale, "GX010007.MP4\t\t\t\t10:00:01:15 - 10:00:02:00\t\r\nGX020007\t");
    assert_holds(&ale, "GX020007.MP4\t\t\t\t10:00:00:00 - 10:00:00:10\t10:00:00:00 hit\r\n");
    assert_holds(&export(Format::Ale, "", &clips).unwrap().warnings[0], "share timecodes");
    for format in [Format::Fcpxml, Format::Otio, Format::Csv] {
        assert_eq!(text(format, &clips).contains("/proxies/"), format == Format::Csv);
    }
}

#[test]
fn chapters_run_on_from_a_timecode_that_is_not_their_first_headers() {
    let [header, other] =
        ["10:00:00:00", "11:00:00:00"].map(|it| Timecode::parse(it, rate("25/1")));
    let mut corrected = take(7, "25/1", &[(50, header), (50, header)]);
    corrected.metadata.timecode = other;
    let mut scanned_earlier = corrected.clone();
    scanned_earlier.metadata.part_timecodes.clear();
    for (take, warnings) in [(corrected, 0), (scanned_earlier.clone(), 1)] {
        let exported = export(Format::Edl, "", &[take]).unwrap();
        assert_holds(&String::from_utf8_lossy(&exported.bytes), "11:00:02:00 11:00:04:00");
        assert_eq!(exported.warnings.len(), warnings);
    }
    scanned_earlier.metadata.part_list.clear();
    let refusal = export(Format::Edl, "", &[scanned_earlier]).unwrap_err();
    assert_holds(&refusal.to_string(), "Scan it again");
}

#[test]
fn the_segments_of_a_red_clip_stay_one_file() {
    let mut red = take(7, "25/1", &[(50, None), (50, None)]);
    (red.path, red.metadata.container) = ("/card/A001_C001_001.R3D".into(), "r3d".into());
    let exported = export(Format::Edl, "", &[red]).unwrap();
    assert_eq!(edits(Format::Edl, &exported, rate("25/1")), [("A001_C001_001.R3D".into(), 0, 100)]);
}

#[test]
fn a_start_in_seconds_goes_by_the_timecodes_own_rate() {
    let mut steady = clip("steady", "30000/1001", "");
    steady.metadata.timecode = Timecode::parse("16:37:10;02", rate("30/1"));
    steady.marks = vec![select(1, 9)];
    // Final Cut's own XML starts such a clip at 298851/5 s.
    let fcpxml = text(Format::Fcpxml, &[steady.clone()]);
    assert_holds(&fcpxml, r#"start="1793106000/30000s" duration="100100/30000s""#);
    assert_holds(&fcpxml, r#"start="1793107001/30000s" duration="9009/30000s""#);
    assert_holds(&text(Format::Edl, &[steady.clone()]), "16:37:10;03 16:37:10;12");

    let mut variable = steady;
    (video(&mut variable).rate, video(&mut variable).variable_rate) = (Some(rate("294/10")), true);
    assert_holds(&text(Format::Fcpxml, &[variable]), r#"start="1793106/30s" duration="102/30s""#);
}

#[test]
fn only_an_export_for_final_cut_starts_sonys_timecode_at_zero() {
    let mut sony = pal("sony");
    sony.metadata.timecode_origin = Some(TimecodeOrigin::Rtmd);
    let clips = [sony.clone(), pal("other"), sony];
    for (editor, start, warnings) in
        [(None, 900_000, 1), (Some(Editor::Resolve), 900_000, 0), (Some(Editor::Fcp), 0, 0)]
    {
        let options = ExportOptions { editor, ..ExportOptions::default() };
        let exported = export_with(Format::Fcpxml, "", &clips, &options).unwrap();
        let starts = edits(Format::Fcpxml, &exported, rate("25/1")).into_iter().map(|it| it.1);
        assert_eq!(Vec::from_iter(starts), [start, 900_000, start]);
        assert_eq!(exported.warnings.len(), warnings);
        exported.warnings.iter().for_each(|it| assert_holds(it, "sony.mov and 1 more have"));
    }
}
