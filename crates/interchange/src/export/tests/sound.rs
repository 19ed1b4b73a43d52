//! Sound as clips of its own, and in the formats that only list it.

use rushes_media::{
    AudioTrack, Editor, Recording, SampleStamp, StreamId, Timecode, TimecodeOrigin,
};

use super::cuts::{TIMELINES, edits};
use super::{EDITORS, assert_holds, clip, pal, rate, select, text};
use crate::{Clip, Cut, ExportOptions, Format, Mark, SoundPair, export, export_with, read_sheet};

pub(super) fn track(channels: u32, sample_rate_hz: u32) -> AudioTrack {
    let (stream, codec) = (StreamId::Index(0), "pcm_s24le".into());
    AudioTrack { stream, codec, channels, sample_rate_hz, misstated_size: None }
}

/// Two tracks in one file, which starts so many samples after midnight.
pub(super) fn recording(name: &str, rate_hz: u32, fps: &str, start: u64, samples: u64) -> Clip {
    let mut sound =
        Clip { name: name.into(), path: format!("/sound/{name}.WAV").into(), ..Clip::default() };
    let (metadata, stamp) = (&mut sound.metadata, SampleStamp { samples: start, rate_hz });
    metadata.audio = vec![track(2, rate_hz)];
    metadata.duration_s = Some(samples as f64 / f64::from(rate_hz));
    metadata.reel = Some("SR01".into());
    metadata.set_timecode(stamp.timecode(rate(fps), false), TimecodeOrigin::SoundStamp);
    let own = metadata.recording.insert(Recording::default());
    (own.samples, own.start, own.has_timecode_rate) = (samples, Some(stamp), true);
    own.track_names = vec!["Boom".into(), "Lav".into()];
    sound
}

/// Ten seconds from 10:00:00:00, at 25.
fn boom() -> Clip {
    recording("boom", 48_000, "25/1", 36_000 * 48_000, 480_000)
}

fn own(sound: &mut Clip) -> &mut Recording {
    sound.metadata.recording.as_mut().unwrap()
}

/// The first clip is synced to the second.
fn synced(offset_ns: i64) -> ExportOptions {
    ExportOptions { synced: [(0, SoundPair::new(1, offset_ns))].into(), ..Default::default() }
}

fn written(format: Format, clips: &[Clip], options: &ExportOptions) -> String {
    String::from_utf8(export_with(format, "", clips, options).unwrap().bytes).unwrap()
}

#[test]
fn sound_files_change_no_timeline_and_bring_one_warning() {
    let pictures = [pal("a"), pal("b")];
    let broken =
        Clip { path: "/sound/broken.wav".into(), error: Some("no data".into()), ..Clip::default() };
    let mut other_rate = recording("other", 96_000, "30000/1001", 0, 96_000);
    other_rate.marks = vec![select(0, 0); 1000];
    let sounds = [broken.clone(), broken, other_rate.clone(), other_rate.clone(), other_rate];
    let all = [&sounds[..], &pictures[..]].concat();
    for format in EDITORS {
        let [before, after] = [&pictures[..], &all].map(|it| export(format, "", it).unwrap());
        assert_eq!(after.warnings.len(), 1, "{:?}", after.warnings);
        assert_eq!(after.clips, if format == Format::Edl { 2 } else { 5 });
        if TIMELINES.contains(&format) {
            assert_eq!(edits(format, &after, rate("25/1")), edits(format, &before, rate("25/1")));
        }
    }
    assert_eq!(text(Format::Edl, &all), text(Format::Edl, &pictures));
    assert_holds(&text(Format::Ale, &all), "FPS\t25\r\n");
}

#[test]
fn a_cut_of_sound_alone_stays_out_of_the_timeline() {
    let cuts = [1, 0].map(|clip| Cut::new(clip, 5, Some(9), String::new()));
    let options = ExportOptions { cuts: Some(cuts.into()), ..Default::default() };
    let exported = export_with(Format::Fcpxml, "", &[pal("a"), boom()], &options).unwrap();
    assert_eq!(edits(Format::Fcpxml, &exported, rate("25/1")).len(), 1);
    assert_eq!(exported.warnings, ["the timeline leaves out 1 cut of sound alone"]);
}

#[test]
fn sound_alone_is_exported_with_its_timecode_log_and_marks() {
    // As a recorder's own report has it.
    let mut take = recording("take", 48_000, "24000/1001", 2_190_940_753, 480_480);
    own(&mut take).is_circled = true;
    take.metadata.details.insert("Comment".into(), "plane".into());
    take.note = Some("use".into());
    let marker = |frame| Mark { frame, last_frame: None, text: "hit".into() };
    take.marks = vec![select(25, 49), marker(50), marker(251), select(240, u64::MAX)];
    let clips = [take];
    let ale = text(Format::Ale, &clips);
    assert_holds(&ale, "take\tA1A2\t12:39:59:00\t12:40:09:00\t23.976\tSR01\ttake.WAV\t");
    assert_holds(&ale, "\tcircled\tplane↵use\t12:39:59:23 - 12:40:01:00↵");
    assert_holds(&ale, "\t12:40:00:23 hit\tSR01\t12:39:59:00\t12:39:59:00\ttake.WAV\tBoom\tLav\r");
    assert_holds(&text(Format::Csv, &clips), r#""12:39:59:00","12:40:09:00""#);
    let fcpxml = text(Format::Fcpxml, &clips);
    assert_holds(&fcpxml, r#"<rating start="2190988753/48000s" duration="48000/48000s""#);
    assert_eq!((fcpxml.matches("<marker").count(), fcpxml.contains("<project")), (1, false));
    let xmeml = text(Format::Xmeml, &clips);
    for part in ["<string>12:39:59:00<", "<good>TRUE<", "<in>47<", "<out>240<"] {
        assert_holds(&xmeml, part);
    }
    assert_holds(&text(Format::Otio, &clips), r#""name": "take Lav""#);
    let html = text(Format::Html, &clips);
    for part in ["Sound takes", "Roll SR01", "2\u{a0}Lav", "<li>circled<", "plane&#10;use"] {
        assert_holds(&html, part);
    }
    assert_holds(&export(Format::Edl, "", &clips).unwrap_err().to_string(), "holds no sound");
}

#[test]
fn lists_give_the_sounds_timecode_at_the_pictures_first_frame() {
    let mut night = recording("night", 44_100, "30000/1001", 0, 441_000);
    night.metadata.timecode = Timecode::new(0, rate("30000/1001"), true);
    let clips = [clip("a", "60000/1001", "01:00:00:00"), night];
    // One second before the sound, which starts at midnight and drops labels.
    let options = ExportOptions { unlisted: [1].into(), ..synced(-1_001_000_000) };
    let of = |format| written(format, &clips, &options);
    assert_holds(&of(Format::Ale), "\tSR01\t23:59:59;00\t23:59:59;00\tnight.WAV\tBoom\tLav\r");
    assert_holds(&of(Format::Edl), "ROLL: SR01\r\n* SOUND FILE: night.WAV\r\n");
    assert_holds(&of(Format::Edl), "* SOUND TC: 23:59:59;00 00:00:00;40\r");
    assert_holds(&of(Format::Html), "Synced to night · Roll SR01 · Sound TC 23:59:59;00");
    assert_holds(&of(Format::Html), "Sound of a<");
    let csv = of(Format::Csv);
    assert_holds(&csv, r#""/sound/night.WAV","SR01","23:59:59;00","-1.001000","Boom, Lav""#);
    let rows = read_sheet(csv.as_bytes()).unwrap();
    assert_eq!((rows.len(), rows[0].fields.len()), (1, 0));
}

#[test]
fn a_corrected_sound_keeps_its_place_inside_the_frame() {
    let mut sound = recording("boom", 48_000, "25/1", 100, 480_000);
    sound.metadata.timecode = Timecode::parse("00:00:10:00", rate("25/1"));
    let options = ExportOptions { editor: Some(Editor::Resolve), ..synced(1_000_000_000) };
    let fcpxml = written(Format::Fcpxml, &[pal("a"), sound], &options);
    assert_holds(&fcpxml, r#"name="boom" start="480100/48000s" duration="480000/48000s""#);
    assert_holds(&fcpxml, r#"name="boom" start="528100/48000s" duration="192000/48000s""#);
}

#[test]
fn odd_sound_never_costs_the_pictures() {
    let (mut wide, mut split, mut endless, mut rateless) = (boom(), boom(), boom(), boom());
    wide.metadata.audio = vec![track(65_535, 48_000)];
    (split.metadata.audio, split.metadata.sound_atoms) = (vec![track(1, 48_000); 2], 1);
    own(&mut endless).samples = u64::MAX;
    rateless.metadata.audio = vec![track(2, 0)];
    for (sound, warning) in
        [(wide, "64th"), (split, "only its first"), (endless, "left out"), (rateless, "left out")]
    {
        let clips = [pal("a"), sound];
        for (format, offset_ns) in Format::ALL.into_iter().zip([i64::MIN, i64::MAX].repeat(4)) {
            export_with(format, "", &clips, &synced(offset_ns)).unwrap();
        }
        let exported = export_with(Format::Fcpxml, "", &clips, &synced(0)).unwrap();
        assert_holds(&exported.warnings.concat(), warning);
    }
}

#[test]
fn a_recorders_text_stays_text() {
    let write = |format, words: &str| {
        let mut sound = boom();
        (sound.name, sound.metadata.reel) = (words.into(), Some(words.into()));
        own(&mut sound).track_names = vec![words.into(), String::new()];
        sound.metadata.details.insert("Comment".into(), words.into());
        written(format, &[pal("a"), sound], &synced(0))
    };
    for format in [Format::Ale, Format::Edl, Format::Fcpxml, Format::Xmeml, Format::Html] {
        let signs = if matches!(format, Format::Ale | Format::Edl) { "\t\n" } else { "<\"" };
        let structure = |words| write(format, words).matches(|it| signs.contains(it)).count();
        assert_eq!(structure("=<b>\"\t\n"), structure("a"), "{format:?}");
    }
    assert!(!write(Format::Csv, "=A1").contains("\"="));
}
