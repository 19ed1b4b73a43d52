//! Random cuts of random takes on one sound, against a model in plain seconds.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node, ParsingOptions};
use rushes_media::Timecode;
use serde_json::Value;

use super::cuts::{first, inside, take, with_id};
use super::rate;
use super::sound::{recording, track};
use crate::{Cut, ExportOptions, Format, SoundPair, export_with};

const SLACK_S: f64 = 1e-8;

/// One channel of synced sound under an edit.
#[derive(Debug)]
struct Heard {
    file: String,
    channel: usize,
    /// From the start of the edit.
    from_s: f64,
    to_s: f64,
    /// The time in the file at the start of the edit.
    sound_s: f64,
}

#[derive(Debug, Default)]
struct Edit {
    heard: Vec<Heard>,
    is_camera_muted: bool,
}

fn parse(text: &str) -> Document<'_> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..Default::default() })
        .unwrap()
}

fn file_of(url: &str) -> String {
    url.rsplit('/').next().unwrap().into()
}

fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |it| it.has_tag_name(tag))
}

fn read_fcpxml(text: &str) -> Vec<Edit> {
    let xml = parse(text);
    let seconds = |node: Node, name| {
        let fraction = node.attribute(name).unwrap().trim_end_matches('s').split_once('/').unwrap();
        fraction.0.parse::<f64>().unwrap() / fraction.1.parse::<f64>().unwrap()
    };
    Vec::from_iter(first(xml.root(), "spine").children().filter(Node::is_element).map(|edit| {
        let mut heard = Vec::new();
        for clip in inside(edit, "asset-clip").filter(|it| it.has_attribute("lane")) {
            let asset = with_id(&xml, clip.attribute("ref"));
            let from_s = seconds(clip, "offset") - seconds(edit, "start");
            let in_s = seconds(clip, "start") - seconds(asset, "start");
            let length_s = seconds(clip, "duration");
            assert!(in_s >= 0.0 && in_s + length_s <= seconds(asset, "duration") + SLACK_S);
            heard.extend(children(clip, "audio-channel-source").map(|source| Heard {
                file: file_of(first(asset, "media-rep").attribute("src").unwrap()),
                channel: source.attribute("srcCh").unwrap().parse().unwrap(),
                from_s: from_s.max(0.0),
                to_s: (from_s + length_s).min(seconds(edit, "duration")),
                sound_s: in_s - from_s,
            }));
        }
        Edit { heard, is_camera_muted: inside(edit, "sync-source").next().is_some() }
    }))
}

fn read_xmeml(text: &str, fps: f64) -> Vec<Edit> {
    let xml = parse(text);
    let number = |node, tag| first(node, tag).text().unwrap().parse::<f64>().unwrap();
    Vec::from_iter(inside(first(xml.root(), "track"), "clipitem").map(|picture| {
        let mut edit = Edit::default();
        for item in inside(picture, "linkclipref").map(|link| with_id(&xml, link.text())) {
            edit.is_camera_muted |= children(item, "enabled").next().is_some();
            let file = with_id(&xml, first(item, "file").attribute("id"));
            let name = file_of(first(file, "pathurl").text().unwrap());
            let [start, end, from, to] = ["start", "end", "in", "out"].map(|it| number(item, it));
            assert!(from >= 0.0 && to <= number(file, "duration") && to - from == end - start);
            let [from_s, to_s] = [start, end].map(|it| (it - number(picture, "start")) / fps);
            edit.heard.extend(name.ends_with("WAV").then(|| {
                let (channel, sound_s) = (number(item, "trackindex") as usize, from / fps - from_s);
                Heard { file: name.clone(), channel, from_s, to_s, sound_s }
            }));
        }
        edit
    }))
}

fn read_otio(text: &str) -> Vec<Edit> {
    let timeline: Value = serde_json::from_str(text).unwrap();
    let seconds = |it: &Value| it["value"].as_f64().unwrap() / it["rate"].as_f64().unwrap();
    let length_s = |item: &Value| seconds(&item["source_range"]["duration"]);
    let tracks = timeline["tracks"]["children"].as_array().unwrap();
    let items = |track: usize| tracks[track]["children"].as_array().unwrap();
    let (mut edits, mut starts_s, mut end_s) = (Vec::new(), Vec::new(), 0.0);
    for camera in items(1) {
        edits.push(Edit { is_camera_muted: camera["enabled"] == false, heard: Vec::new() });
        starts_s.push(end_s);
        end_s += length_s(camera);
    }
    for track in 2..tracks.len() {
        let mut now_s = 0.0;
        for item in items(track) {
            let media = &item["media_references"]["DEFAULT_MEDIA"];
            if let Some(url) = media["target_url"].as_str() {
                let at = starts_s.iter().rposition(|&start_s| start_s < now_s + SLACK_S).unwrap();
                let (from_s, range) = (now_s - starts_s[at], &media["available_range"]);
                let in_s =
                    seconds(&item["source_range"]["start_time"]) - seconds(&range["start_time"]);
                assert!(
                    in_s >= 0.0 && in_s + length_s(item) <= seconds(&range["duration"]) + SLACK_S
                );
                let channel = item["metadata"]["rushes"]["channel"].as_u64().unwrap() as usize;
                let (to_s, sound_s) = (from_s + length_s(item), in_s - from_s);
                edits[at].heard.push(Heard { file: file_of(url), channel, from_s, to_s, sound_s });
            }
            now_s += length_s(item);
        }
        assert!((now_s - end_s).abs() < SLACK_S);
    }
    edits
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn synced_sound_lies_under_each_edit_to_the_sample_or_the_frame(
        fps in prop::sample::select(vec!["24000/1001", "25/1", "30000/1001", "60000/1001"]),
        rate_hz in prop::sample::select(vec![44_100u32, 48_000, 96_000]),
        start_s in prop::sample::select(vec![0u64, 36_000, 86_399]),
        samples in 20_000..300_000u64,
        is_split: bool,
        pictures in prop::collection::vec(
            (prop::collection::vec(20..60u64, 1..3), -2_000_000_000..3_000_000_000i64), 1..3),
        cuts in prop::collection::vec((0..2usize, 0..120u64, 1..60u64), 1..4),
    ) {
        let (mut clips, mut options) = (Vec::new(), ExportOptions::default());
        for (at, (chapters, offset_ns)) in pictures.iter().enumerate() {
            let timecode = Timecode::parse("23:59:59;00", rate(fps));
            clips.push(take(at, fps, &Vec::from_iter(chapters.iter().map(|&it| (it, timecode)))));
            clips[at].metadata.audio = vec![track(1, 48_000)];
            options.synced.insert(at, SoundPair::new(pictures.len(), *offset_ns));
        }
        let mut sound = recording("one", rate_hz, fps, start_s * u64::from(rate_hz) + 7, samples);
        let mut channels = [("one.WAV", 1), ("one.WAV", 2)];
        if is_split {
            (sound.metadata.audio, sound.metadata.sound_atoms) = (vec![track(1, rate_hz); 2], 1);
            options.sound_files.insert(clips.len(), vec!["/sound/two.WAV".into()]);
            channels[1] = ("two.WAV", 1);
        }
        clips.push(sound);

        // For each edit, the time in the sound at its start, and its length.
        let (frame_s, sample_s) = (1.0 / rate(fps).fps(), 1.0 / f64::from(rate_hz));
        let mut model = Vec::new();
        for (clip, first, frames) in cuts {
            let (chapters, offset_ns) = &pictures[clip % pictures.len()];
            let first = first % chapters.iter().sum::<u64>();
            let cut = Cut::new(clip % pictures.len(), first, Some(first + frames - 1), String::new());
            options.cuts.get_or_insert_default().push(cut);
            let mut join = 0;
            for length in chapters {
                let taken = first.max(join)..(first + frames).min(join + length);
                let sound_s = *offset_ns as f64 / 1e9 + taken.start as f64 * frame_s;
                model.extend((!taken.is_empty()).then(|| (sound_s, taken.count() as f64 * frame_s)));
                join += length;
            }
        }

        // How finely each format places sound, and how much of its ends each may lose.
        for (format, step_s, loss_s) in [
            (Format::Fcpxml, sample_s, frame_s + sample_s),
            (Format::Otio, sample_s, sample_s),
            (Format::Xmeml, frame_s, 1.5 * frame_s),
        ] {
            let text = String::from_utf8(export_with(format, "", &clips, &options).unwrap().bytes).unwrap();
            prop_assert!(format == Format::Otio || text.matches("/one.WAV").count() == 1);
            let edits = match format {
                Format::Fcpxml => read_fcpxml(&text),
                Format::Otio => read_otio(&text),
                _ => read_xmeml(&text, rate(fps).fps()),
            };
            prop_assert_eq!(edits.len(), model.len());
            for (edit, &(sound_s, length_s)) in edits.iter().zip(&model) {
                let (from_s, to_s) = ((-sound_s).max(0.0), length_s.min(samples as f64 * sample_s - sound_s));
                let context = format!("{format:?} {edit:?} from {from_s} to {to_s} at {sound_s}");
                prop_assert_eq!(edit.is_camera_muted, !edit.heard.is_empty(), "{}", context);
                if edit.heard.is_empty() {
                    prop_assert!(to_s - from_s < loss_s, "{}", context);
                    continue;
                }
                prop_assert_eq!(Vec::from_iter(edit.heard.iter().map(|it| (&*it.file, it.channel))), channels);
                for heard in &edit.heard {
                    prop_assert!((heard.sound_s - sound_s).abs() < step_s / 2.0 + SLACK_S, "{}", context);
                    prop_assert!(heard.from_s < heard.to_s, "{}", context);
                    prop_assert!((heard.from_s - from_s).abs().max((heard.to_s - to_s).abs()) < loss_s, "{}", context);
                }
            }
        }
    }
}
