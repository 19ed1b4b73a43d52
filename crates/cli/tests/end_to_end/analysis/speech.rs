//! That words lie where the voice is, whatever carries it.

use std::ops::Range;

use rushes_catalog::Word;
use rushes_raw::Pattern;
use rushes_synth::{Dng, Scene};

use super::colours;
use crate::support::*;

/// The detector starts a little before a voice, and ends a little after.
const SLACK_S: f64 = 0.45;

/// Each word starts in a time with a voice, and each such time has words from its start to its end.
#[track_caller]
fn assert_heard(words: &[Word], voiced_s: &[Range<f64>], clip: &str) {
    let mut starts_s = &Vec::from_iter(words.iter().map(|it| it.start_us as f64 / 1e6))[..];
    let story = format!("{clip}: a voice at {voiced_s:?}, and words at {starts_s:?}");
    for Range { start, end } in voiced_s {
        let own = starts_s.split_off(..starts_s.partition_point(|it| *it < end + SLACK_S)).unwrap();
        let [first, .., last] = own else { panic!("{story}") };
        assert!((first - start).abs() < SLACK_S && (last - end).abs() < SLACK_S + 0.32, "{story}");
    }
    assert!(starts_s.is_empty(), "{story}");
}

/// By the times that ffprobe gives its frames.
#[track_caller]
fn assert_on_their_frames(words: &[Word], times_s: &[f64], clip: &str) {
    for word in words {
        let showing =
            |us: i64| times_s.partition_point(|it| (it - times_s[0]) * 1e6 <= us as f64) as u64 - 1;
        let is_near =
            |frame, us: i64| (showing((us - 2).max(0))..=showing(us + 1)).contains(&frame);
        assert!(
            is_near(word.frame, word.start_us) && is_near(word.last_frame, word.end_us),
            "{clip}: {word:?}"
        );
    }
}

fn frame_times_s(file: &std::path::Path) -> Vec<f64> {
    let mut times_s = Vec::from_iter(packets(file, "pts_time").iter().map(number));
    times_s.sort_by(f64::total_cmp);
    times_s
}

#[test]
fn a_voice_is_heard_in_step_on_any_track_and_channel() {
    const KINDS: [(&str, &str, usize); 6] = [
        ("mov", "pcm_s24le", 8),
        ("mp4", "aac", 2),
        ("mkv", "flac", 6),
        ("mxf", "pcm_s16le -c:v mpeg2video", 1),
        ("ts", "ac3", 2),
        ("mov", "pcm_f32le -vf setpts=PTS*(1+T/40) -fps_mode vfr", 3),
    ];
    let seeds = std::env::var("RUSHES_SEEDS").map_or(6, |it| it.parse().unwrap());
    let (bench, ffmpegs) = (Bench::analysing(), each_ffmpeg());
    for seed in 0..seeds {
        let chance = |throw: u32| f64::from(Scene(seed).chance(throw, 0));
        let below = |sides: usize, throw| (chance(throw) * sides as f64) as usize;
        let (extension, codec, most_channels) = KINDS[seed as usize % KINDS.len()];
        let tracks =
            Vec::from_iter((0..1 + below(4, 0) as u32).map(|at| 1 + below(most_channels, 10 + at)));
        let track = below(tracks.len(), 1);
        let channel = below(tracks[track], 2);
        let voiced_s = [1.5 + chance(3)..3.3, 5.6 + chance(4)..7.4];
        // The sound starts before or after the picture, where the container can say so.
        let late_s = if extension == "mxf" { 0.0 } else { [-1.0, 1.0][below(2, 5)] };
        let outputs = tracks.iter().enumerate().map(|(at, &channels)| {
            let gain = u8::from(at == track);
            format!(
                " -map 1 -filter:a:{at} aresample=48000,pan={channels}c|c{}={gain}*c0",
                channel.min(channels - 1)
            )
        });
        let options = format!(
            "-itsoffset {} {} -itsoffset {} {} -map 0{} -fps_mode passthrough -g 30 -c:a {codec}",
            f64::max(-late_s, 0.0),
            colours(25, 9),
            f64::max(late_s, 0.0),
            bench.voice_at(&voiced_s, 8.0),
            String::from_iter(outputs),
        );
        let name = format!("{seed}.{extension}");
        let file = bench.film(&name, &options);
        let ffmpeg = &ffmpegs[(seed as usize + seed as usize / KINDS.len()) % ffmpegs.len()];
        bench.run_with(ffmpeg, &format!("analyze {name} --only speech")).exits(0);
        let words = bench.words_of(&name);
        assert_heard(&words, &voiced_s.map(|it| it.start + late_s..it.end + late_s), &options);
        assert_on_their_frames(&words, &frame_times_s(&file), &options);
    }
}

#[test]
fn a_voice_is_heard_in_step_whenever_each_track_starts_and_ends() {
    let (bench, voiced_s) = (Bench::analysing(), [0.7..1.5, 10.0..11.5]);
    let (voice, short) = (bench.voice_at(&voiced_s, 12.0), "-f lavfi -i anullsrc=d=1");
    bench.film(
        "root/short.mov",
        &format!("{} {voice} {short} -map 0 -map 1 -map 2 -c:a pcm_s16le", colours(1, 12)),
    );
    let picture = colours(1, 290);
    bench.film("root/late.mkv", &format!("{picture} -itsoffset 270 {voice} -c:a flac"));
    bench.film(
        "root/gap.mkv",
        &format!("{picture} {voice} -af asetpts=PTS+170*gt(T\\,5)/TB -c:a flac"),
    );
    for ffmpeg in each_ffmpeg() {
        bench
            .run_with(&ffmpeg, "analyse root --only speech --force")
            .exits(0)
            .says("3 clips analysed");
        for (name, voiced_s) in [
            ("short.mov", &voiced_s),
            ("late.mkv", &[270.7..271.5, 280.0..281.5]),
            ("gap.mkv", &[0.7..1.5, 180.0..181.5]),
        ] {
            assert_heard(&bench.words_of(name), voiced_s, name);
        }
    }
}

#[test]
fn a_voice_is_heard_across_stretches_chapters_and_gaps_and_without_a_picture() {
    let bench = Bench::analysing();
    let long_s = [1.0..3.0, 118.5..121.5, 128.0..130.0];
    let long = bench.voice_at(&long_s, 131.0);
    bench.film("root/long.mp4", &format!("{} {long} -g 7", colours(1, 125)));
    bench.film("root/alone.mov", &format!("{long} -c:a pcm_s16le"));

    let (short_s, picture) = ([0.7..1.5, 4.0..5.0], colours(25, 6));
    let short = bench.voice_at(&short_s, 5.5);
    bench.film("root/GX010007.MP4", &format!("{picture} {short}"));
    bench.film("root/GX020007.MP4", &format!("{picture} {short} -b:a 30k"));
    bench.film(
        "root/gap.mkv",
        &format!("{picture} {short} -af asetpts=PTS+gt(T\\,2.7)/TB -c:a flac"),
    );
    bench.film("root/edited.mov", "-ss 0.5 -i root/GX010007.MP4 -c copy");

    let frame =
        Dng { size: (32, 16), pattern: Pattern::Rggb, bits: 12, lossless: None, is_cinema: true };
    for number in 0..130 {
        bench.write(format!("root/A001/A001_{number:04}.dng"), &frame.encode(|_, _| [0.5; 3]));
    }
    bench.film("root/A001/A001.wav", &short);
    bench.film("root/raw.mov", &format!("{picture} {short} -c:v prores -c:a pcm_s16le"));
    bench.patch("root/raw.mov", b"stsd", 16, b"brhq");
    let atom = "-t 5.2 -f mxf_opatom";
    bench.film("root/CONTENTS/VIDEO/0001AB.MXF", &format!("{picture} -c:v prores {atom}"));
    for (channel, volume) in [(0, 0), (1, 1)] {
        let sound = format!("{short} -af volume={volume} -ar 48000 {atom}");
        bench.film(&format!("root/CONTENTS/AUDIO/0001AB0{channel}.MXF"), &sound);
    }

    bench.ok("analyse root --only speech");
    for (name, voiced_s) in [
        ("long.mp4", &long_s[..]),
        ("alone.mov", &long_s),
        ("GX010007.MP4", &[0.7..1.5, 4.0..5.0, 6.7..7.5, 10.0..11.0]),
        ("gap.mkv", &[0.7..1.5, 5.0..6.0]),
        ("edited.mov", &[0.2..1.0, 3.5..4.5]),
        ("A001_0000.dng", &short_s),
        ("raw.mov", &short_s),
        ("0001AB.MXF", &short_s),
    ] {
        assert_heard(&bench.words_of(name), voiced_s, name);
    }
    let even = |frames: u32, fps: f64| Vec::from_iter((0..frames).map(|it| f64::from(it) / fps));
    assert_on_their_frames(&bench.words_of("long.mp4"), &even(125, 1.0), "long.mp4");
    assert_on_their_frames(&bench.words_of("GX010007.MP4"), &even(300, 25.0), "chapters");
    // The pictures of that RAW are beyond any decoder, which costs it nothing else.
    bench.run("analyse root/raw.mov").exits(1).says("raw.mov");
    assert_heard(&bench.words_of("raw.mov"), &short_s, "raw.mov");
}

#[test]
fn synced_sound_is_heard_while_it_runs_and_the_cameras_before_and_after() {
    let bench = Bench::analysing();
    let own_s = [0.5..2.0, 5.0..6.5, 10.5..12.0];
    bench.film("day/a.mov", &format!("{} {}", colours(25, 13), bench.voice_at(&own_s, 13.0)));
    bench.film("day/mute.mov", &colours(25, 12));
    bench.film("sound/t.wav", &bench.voice_at(std::slice::from_ref(&(4.5..6.0)), 6.5));
    let assert_all_heard = |own_s: &[Range<f64>], mute_s: &[Range<f64>]| {
        bench.ok("analyse day --only speech");
        assert_heard(&bench.words_of("a.mov"), own_s, "a.mov");
        assert_heard(&bench.words_of("mute.mov"), mute_s, "mute.mov");
        bench.ok("analyse day --only speech").says("2 had been already");
    };
    assert_all_heard(&own_s, &[]);
    bench.ok("pair day --sound sound/t.wav --offset -3");
    assert_all_heard(&[0.5..2.0, 7.5..9.0, 10.5..12.0], std::slice::from_ref(&(7.5..9.0)));
    bench.ok("undo");
    assert_all_heard(&own_s, &[]);
}
