//! A render or a trim holds exactly the chosen frames, each at its time, with the sound that a full
//! decode of its source has there.
//!
//! `RUSHES_SEEDS` says how many seeds run, and `RUSHES_FIRST_SEED` where they start.

#![cfg(target_os = "linux")]

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rushes_synth::Scene;
use serde_json::{Value, json};

use crate::support::beeps::*;
use crate::support::numbered::*;
use crate::support::*;

const FRAMES: usize = 100;
/// A quarter of a frame.
const SYNC_S: f64 = 0.008;
const PCM: &str = "-c:a pcm_s24le";
/// Each frame lasts a little longer than the one before.
const SLOWING: &str =
    "-vf settb=1/600,setpts=20*N+N*N/20 -enc_time_base:v 1/600 -fps_mode passthrough";

/// A clip as a full decode gives it.
struct Source {
    name: String,
    /// The number on each frame.
    numbers: Vec<usize>,
    /// When each starts, and then when the last ends.
    times_s: Vec<f64>,
    beeps_s: Vec<f64>,
}

fn film(bench: &Bench, name: &str, rate: &str, size: &str, options: &str) -> Source {
    let (picture, fps) = (numbered(rate, FRAMES, size), number(&json!(rate)));
    let seconds = if options.contains(SLOWING) { 4.2 } else { FRAMES as f64 / fps };
    let file =
        bench.film(&format!("clips/{name}"), &format!("{picture} {} {options}", beeps(seconds)));
    let mut times_s = Vec::from_iter((0..=FRAMES).map(|frame| frame as f64 / fps));
    if options.contains(SLOWING) {
        times_s = sorted_times(&file);
        times_s.push(times_s[FRAMES - 1] + 1.0 / fps);
    }
    let beeps_s = beeps_in(&bench.film("beeps.wav", &beeps(seconds)), 0).0;
    Source { name: name.into(), numbers: (0..FRAMES).collect(), times_s, beeps_s }
}

/// A GoPro take of two chapters, which join at frame 50.
fn film_chapters(bench: &Bench) -> Source {
    let whole = film(bench, "whole.nut", "25", "160:96", "-c:v rawvideo -c:a pcm_s16le");
    for (chapter, start_s) in [(1, 0), (2, 2)] {
        let options = format!("-ss {start_s} -i clips/whole.nut -t 2 {CLOSED_GROUPS}");
        bench.film(
            &format!("clips/GX0{chapter}0001.MP4"),
            &format!("{options} -timecode 09:0{start_s}:00:00"),
        );
    }
    fs::remove_file(bench.path("clips/whole.nut")).unwrap();
    Source { name: "GX010001.MP4".into(), ..whole }
}

fn sorted_times(movie: &Path) -> Vec<f64> {
    let mut times_s = times_in(movie);
    times_s.sort_by(f64::total_cmp);
    times_s
}

fn select(bench: &Bench, name: &str, frames: &Range<usize>) {
    bench.ok(&format!("mark clips/{name} --at {} --to {}", frames.start, frames.end - 1));
}

#[track_caller]
fn assert_holds(movie: &Path, cuts: &[(&Source, Range<usize>)]) {
    let (mut numbers, mut times_s, mut beeps_s, mut joins_s) =
        (Vec::<usize>::new(), vec![], vec![], vec![0.0]);
    for (source, frames) in cuts {
        let (from_s, to_s) = (source.times_s[frames.start], source.times_s[frames.end]);
        let shift_s = joins_s[joins_s.len() - 1] - from_s;
        numbers.extend(&source.numbers[frames.clone()]);
        times_s.extend(source.times_s[frames.clone()].iter().map(|s| s + shift_s));
        let heard = source.beeps_s.iter().filter(|s| (from_s..to_s).contains(s));
        beeps_s.extend(heard.map(|s| s + shift_s));
        joins_s.push(to_s + shift_s);
    }
    let what =
        format!("{movie:?} of {:?}", Vec::from_iter(cuts.iter().map(|it| (&it.0.name, &it.1))));
    assert_eq!(numbers_in("ffmpeg".as_ref(), movie), numbers, "{what}");
    // The last frame of a clip with a variable rate has no sure length.
    let (shown_s, (found_s, length_s)) = (sorted_times(movie), beeps_in(movie, 0));
    assert!(shown_s.iter().zip(&times_s).all(|(a, b)| (a - b).abs() < 1e-3), "{what}: {shown_s:?}");
    assert!((length_s - joins_s[cuts.len()]).abs() < 0.03, "{what} has {length_s} s of sound");
    // A beep that is cut at a join starts there, or is too short to hear.
    let is_clear = |s: &&f64| joins_s.iter().all(|join_s| (*s - join_s).abs() > 2.0 * SYNC_S);
    for (these, those) in [(&beeps_s, &found_s), (&found_s, &beeps_s)] {
        let is_matched = |s: &f64| those.iter().any(|other| (s - other).abs() < SYNC_S);
        assert!(
            these.iter().filter(is_clear).all(is_matched),
            "{what}: {found_s:?}, not {beeps_s:?}"
        );
    }
}

/// The source's timecode so many frames on, as FFmpeg counts it.
fn label_after(bench: &Bench, start: &str, rate: &str, frames: usize) -> String {
    let (start, separator) = (start.replace([':', ';'], " "), &start[8..9]);
    let [hours, minutes, seconds, frame] =
        Vec::from_iter(start.split(' ').map(|it| it.parse::<usize>().unwrap())).try_into().unwrap();
    // FFmpeg carries a frame number that is too large into the seconds, and skips labels as it goes.
    let label = format!("{hours}:{minutes}:{seconds}{separator}{}", frame + frames);
    let options = format!("-f lavfi -i color=s=16x16:r={rate} -frames:v 1 -timecode {label}");
    ffprobe(&bench.film("label.mov", &options)).tag("timecode").unwrap().into()
}

#[test]
fn both_hold_exactly_the_chosen_frames_with_their_sound_in_sync() {
    const HANDLES: usize = 3;
    let bench = Bench::new();
    let clips = [
        ("a.mp4", "24000/1001", "160:96", OPEN_GROUPS, "01:00:00:00"),
        ("b.mov", "30000/1001", "320:192", "-c:v prores -c:a pcm_s24le", "10:00:58;20"),
        ("c.mxf", "25", "160:96", &format!("-c:v mpeg2video -g 12 -bf 2 {PCM}"), "23:59:58:00"),
        ("d.mp4", "30", "160:96", &format!("{CLOSED_GROUPS} {SLOWING}"), ""),
        ("e.mts", "50", "160:96", &format!("{CLOSED_GROUPS} -c:a ac3"), ""),
    ];
    let mut sources = Vec::from_iter(clips.iter().map(|(name, rate, size, codec, timecode)| {
        let timecode =
            if timecode.is_empty() { String::new() } else { format!("-timecode {timecode}") };
        film(&bench, name, rate, size, &format!("{codec} {timecode}"))
    }));
    sources.push(film_chapters(&bench));

    let (setting, ffmpegs) = (
        |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap()),
        each_ffmpeg(),
    );
    let first = setting("RUSHES_FIRST_SEED", 0);
    for seed in first..first + setting("RUSHES_SEEDS", 2) {
        let ffmpeg = &ffmpegs[seed as usize % ffmpegs.len()];
        let below = |most: f32, clip, end| (Scene(seed).chance(clip, end) * most) as usize;
        let _ = fs::remove_dir_all(bench.path("library"));
        let cuts = Vec::from_iter((0..).zip(&sources).map(|(clip, source)| {
            // It crosses the join of the chapters, and the minute or the midnight of a timecode.
            let frames = below(50.0, clip, 0)..51 + below(45.0, clip, 1);
            select(&bench, &source.name, &frames);
            (source, frames)
        }));
        let said = bench.run_with(ffmpeg, "render clips -o cut.mp4").exits(0).stderr;
        assert!(!said.contains("warning"), "{said}");
        assert_holds(&bench.path("cut.mp4"), &cuts);

        let line = format!("trim clips --handles {HANDLES} --out {seed} --json");
        let trims = bench.run_with(ffmpeg, &line).exits(0).json();
        assert_eq!(trims.len(), cuts.len());
        for (at, ((source, frames), trim)) in cuts.iter().zip(&trims).enumerate() {
            let (held, file) = (
                frames.start.saturating_sub(HANDLES)..frames.end + HANDLES,
                path_of(&trim["trim"]),
            );
            assert_has(trim, json!({"frame": held.start, "last_frame": held.end - 1}));
            assert_holds(file, &[(source, held.clone())]);
            let timecode = match clips.get(at) {
                None => label_after(&bench, "09:00:00:00", "25", held.start),
                Some((.., "")) if source.name == "d.mp4" => continue,
                Some((_, rate, .., "")) => label_after(&bench, "00:00:00:00", rate, held.start),
                Some((_, rate, .., start)) => label_after(&bench, start, rate, held.start),
            };
            assert_eq!(ffprobe(file).tag("timecode"), Some(&*timecode), "{file:?}");
        }
    }
}

fn checksums(movie: &Path) -> Vec<String> {
    let list = decode(movie, "-map 0:v:0 -fps_mode passthrough -f framemd5");
    let lines = str::from_utf8(&list).unwrap().lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.rsplit(' ').next().unwrap().into()).collect()
}

#[test]
fn a_trim_copies_the_frames_that_need_no_others() {
    let bench = Bench::new();
    let dnxhr = format!("-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p {PCM}");
    let cases = [
        ("groups.mp4", CLOSED_GROUPS, 25..75, true),
        ("groups.mkv", CLOSED_GROUPS, 50..75, true),
        ("groups.ts", CLOSED_GROUPS, 25..50, true),
        ("inside.mov", CLOSED_GROUPS, 26..75, false),
        // Its last frames are predicted from the keyframe after them.
        ("open.mp4", OPEN_GROUPS, 0..26, false),
        ("refresh.mp4", "-c:v libx264 -x264-params keyint=25:intra-refresh=1", 25..50, false),
        ("lone.mxf", &dnxhr, 37..41, true),
    ];
    let mut sources = Vec::from_iter(cases.iter().map(|(name, codec, frames, is_copy)| {
        (film(&bench, name, "25", "320:128", codec), frames.clone(), *is_copy)
    }));
    sources.push((film_chapters(&bench), 25..75, true));
    sources.iter().for_each(|(source, frames, _)| select(&bench, &source.name, frames));
    let (ffmpegs, mut out) = (each_ffmpeg(), 0);
    for ffmpeg in &ffmpegs {
        out += 1;
        let trims =
            bench.run_with(ffmpeg, &format!("trim clips --out {out} --json")).exits(0).json();
        for (source, frames, is_copy) in &sources {
            let path = bench.path("clips").join(&source.name);
            let trim = trims.iter().find(|it| path_of(&it["path"]) == path).unwrap();
            assert_eq!(trim["copied"], *is_copy, "{trim}");
            if *is_copy && ffmpeg == ffmpegs.last().unwrap() {
                assert_holds(path_of(&trim["trim"]), &[(source, frames.clone())]);
            } else if *is_copy && source.name != "GX010001.MP4" {
                assert_eq!(checksums(path_of(&trim["trim"])), checksums(&path)[frames.clone()]);
            }
        }
    }
}

#[test]
fn a_trim_keeps_every_sound_track_sample_for_sample_and_its_reel_and_date() {
    let bench = Bench::new();
    let inputs = "-f lavfi -i testsrc2=s=64x36:r=25:d=2 -f lavfi -i anoisesrc=d=2:r=96000 \
                  -f lavfi -i sine=d=2:r=48000 -map 0 -map 1 -map 2 -ac:a:1 6";
    let tags = "-timecode 01:00:00:00 -metadata:s:v reel_name=A001 -metadata creation_time=2024-03-09T10:00:00Z";
    let source = bench.film("a.mov", &format!("{inputs} {tags} {PCM}"));
    bench.ok("mark a.mov --at 10 --to 19");
    bench.ok("trim a.mov --out out");
    let trim = bench.path("out/a_00010-00019.mov");
    assert_eq!(samples(&trim), samples(&source)[38_400..76_800]);
    let probed = ffprobe(&trim);
    assert_eq!(probed.channels(), [1, 6]);
    assert_eq!(probed.streams("audio")[1]["channel_layout"], "5.1");
    assert_eq!(probed.tag("reel_name"), Some("A001"));
    assert_eq!(probed.tag("creation_time"), Some("2024-03-09T10:00:00.000000Z"));
}

#[test]
fn raw_is_rendered_beside_other_shapes_through_a_lut_and_is_trimmed_as_raw() {
    let bench = Bench::new();
    raw_movie(12).write(&bench.path("clips/a.mov")).unwrap();
    bench.film("clips/b.mp4", &format!("{QUADRANTS} -frames:v 2"));
    bench.orient("clips/b.mp4", [0, 1, -1, 0]);
    select(&bench, "a.mov", &(3..8));
    bench.write(
        "swap.cube",
        b"LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n",
    );
    bench.ok("lut swap.cube clips/a.mov");
    bench.ok("render clips -o cut.mp4");
    let movie = ffprobe(&bench.path("cut.mp4"));
    assert_has(movie.video(), json!({"width": 320, "height": 180, "nb_read_packets": "7"}));
    assert!(movie.streams("audio").is_empty());
    assert_eq!(bench.look_at("cut.mp4 --index 4"), "BGRW");
    // The upright clip is between bars.
    assert_eq!(bench.look_at("cut.mp4 --index 5"), "????");
    bench.film("middle.mp4", "-i cut.mp4 -vf crop=100:180");
    assert_eq!(bench.look_at("middle.mp4 --index 5"), "BRWG");

    bench.ok("trim clips/a.mov --out out").says("1 copied");
    let probed = bench.ok("probe --json out/a_00003-00007.mov").json();
    assert_has(&probed[0], json!({"codec": "prores_raw", "frames": 5}));
    assert_eq!(bench.look_at("out/a_00003-00007.mov --index 4"), "RGBW");
}

#[test]
fn a_render_at_one_rate_shows_each_frame_when_it_is_due() {
    let bench = Bench::new();
    let sources = [("a.mp4", "50"), ("b.mp4", "25"), ("c.mp4", "25/2")]
        .map(|(name, rate)| film(&bench, name, rate, "160:96", CLOSED_GROUPS));
    sources.iter().for_each(|source| select(&bench, &source.name, &(10..14)));
    for ffmpeg in each_ffmpeg() {
        bench.run_with(&ffmpeg, "render clips --fps 25 --size 80x48 -o cut.mp4").exits(0);
        let expected = [&[10, 12][..], &[10, 11, 12, 13], &[10, 10, 11, 11, 12, 12, 13, 13]];
        assert_eq!(numbers_in(&ffmpeg, &bench.path("cut.mp4")), expected.concat());
        assert_has(
            ffprobe(&bench.path("cut.mp4")).video(),
            json!({"avg_frame_rate": "25/1", "width": 80}),
        );
    }
    bench.run("render clips --fps fast -o cut.mp4").exits(1).says("fast is not a frame rate");
}

#[test]
fn uneven_frames_keep_their_times_in_a_render_and_in_the_timeline_of_trims() {
    let bench = Bench::new();
    bench.small_clip("clips/a.mp4", 1);
    let pauses = "-vf setpts=(N+4*max(N-8\\,0))/25/TB -fps_mode passthrough -timecode 10:00:00:00";
    bench.film("clips/b.mov", &format!("{} {pauses}", numbered("25", 20, "64:36")));
    select(&bench, "b.mov", &(9..13));
    bench.ok("render clips -o cut.mp4");
    assert_eq!(ffprobe(&bench.path("cut.mp4")).video()["duration"], "1.200000");
    bench.ok("trim clips/b.mov --handles 4 --out out --timeline edl");
    let edl = fs::read_to_string(bench.path("out/Selects.edl")).unwrap();
    assert!(edl.contains("10:00:00:13 10:00:01:08"), "{edl}");
}

#[test]
fn a_later_chapter_keeps_its_own_timecode_and_no_output_is_taken_for_footage() {
    let bench = Bench::new();
    film_chapters(&bench);
    select(&bench, "GX010001.MP4", &(55..58));
    bench.small_clip("clips/DCIM/a.mp4", 1);
    for _ in 0..2 {
        bench.ok("render clips -o clips/cut.mp4");
    }
    assert_eq!(ffprobe(&bench.path("clips/cut.mp4")).video()["nb_read_packets"], "13");
    bench.ok("trim clips --out clips/out").says("3 files");
    bench.ok("trim clips --out clips/out").says("0 files");
    let trim = ffprobe(&bench.path("clips/out/GX010001_00055-00057.mov"));
    assert_eq!(trim.tag("timecode"), Some("09:02:00:05"));
    bench.run("trim clips --out clips/DCIM/out").exits(1).says("in the camera card");
}

#[test]
fn only_our_own_files_are_replaced() {
    let bench = Bench::new();
    let first = fs::read(bench.small_clip("clips/1/C0001.MP4", 1)).unwrap();
    bench.small_clip("clips/2/C0001.MP4", 2);
    bench.run("render clips -o clips/1/C0001.MP4").exits(1).says("not a render");
    assert_eq!(fs::read(bench.path("clips/1/C0001.MP4")).unwrap(), first);
    bench.ok("render clips -o cut.mp4");
    bench.run("render cut.mp4 -o cut.mp4").exits(1).says("among the clips");
    bench.ok("render clips/1 -o cut.mp4");
    assert_eq!(ffprobe(&bench.path("cut.mp4")).video()["nb_read_packets"], "10");

    bench.write("out/Selects.otio", b"mine");
    let names = |trims: Vec<Value>| -> Vec<PathBuf> {
        trims.iter().map(|it| path_of(it.get("trim").unwrap_or(&it["timeline"])).into()).collect()
    };
    let line = "trim clips --out out --timeline otio --json";
    let made = names(bench.ok(line).says("2 copied").json());
    assert_eq!(names(bench.ok(line).says("2 there already").json()), made);
    assert_eq!(bench.files_in("out").len(), 4);
    assert_eq!(made[2], bench.path("out/Selects 2.otio"));
    assert_eq!(fs::read(bench.path("out/Selects.otio")).unwrap(), b"mine");
}

#[test]
fn a_damaged_clip_costs_only_itself_and_an_absent_one_is_waited_for() {
    let bench = Bench::new();
    bench.small_clip("here/a.mp4", 1);
    let mut bytes = fs::read(bench.film("here/b.mov", &format!("{PICTURE} -c:v prores"))).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle..][..60_000].fill(0);
    bench.write("here/b.mov", &bytes);
    bench.run("render here -o out/cut.mp4").exits(1).says("b.mov: frame").says("without them");
    assert_eq!(ffprobe(&bench.path("out/cut.mp4")).video()["nb_read_packets"], "10");

    bench.small_clip("away/c.mp4", 2);
    bench.ok("scan away --no-thumbnails");
    bench.rename("away", "shelf");
    bench.run("render --query codec:h264 -o out/all.mp4").exits(1).says("c.mp4: it is offline");
    bench.run("trim --query codec:h264 --out out --timeline edl").exits(1).says("2 jobs wait");
    assert_eq!(bench.files_in("out"), ["out/a_00000-00009.mov", "out/cut.mp4"]);
    bench.rename("shelf", "away");
    bench.ok("queue run").says("1 movie rendered").says("1 copied, 0 encoded; 1 there already");
    assert_eq!(ffprobe(&bench.path("out/all.mp4")).video()["nb_read_packets"], "20");
    assert_eq!(bench.files_in("out").len(), 5);
}

#[test]
fn a_large_trim_is_flushed_as_it_is_written_and_fails_if_that_does() {
    let bench = Bench::new();
    let codec = "-c:v dnxhd -profile:v dnxhr_hq -pix_fmt yuv422p";
    let source = bench.film("a.mxf", &format!("-f lavfi -i testsrc2=s=1920x1080:d=0.48 {codec}"));
    bench.ok("scan a.mxf --no-thumbnails");
    let (log, mut command) = (bench.write("flushes", b""), bench.faulty("trim a.mxf --out out"));
    let failed = Run::of(command.env("FDATASYNC_ERRNO", "5").env("FLUSH_LOG", &log)).exits(1);
    failed.says("out/a_00000-00011.mov").says("Input/output");
    assert!(fs::read_to_string(log).unwrap().contains(".part/"), "no working file was flushed");
    assert_eq!(bench.files_in("out"), [""; 0]);

    bench.ok("trim a.mxf --out out").says("1 copied");
    assert_eq!(checksums(&bench.path("out/a_00000-00011.mov")), checksums(&source));
}
