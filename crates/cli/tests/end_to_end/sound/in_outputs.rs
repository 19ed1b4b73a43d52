//! Dailies, renders and trims carry synced sound: PCM sample for sample, and AAC beep for beep.
//!
//! `RUSHES_FIRST_SEED` chooses other offsets and cuts, and `RUSHES_EVERY_FFMPEG` tries every case.

#![cfg(target_os = "linux")]

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rushes_synth::Scene;
use serde_json::json;

use crate::support::app::App;
use crate::support::numbered::*;
use crate::support::*;

const FRAMES: usize = 30;
const HANDLES: usize = 2;
const SILENT: &str = "the recorder was not running";
/// Each frame lasts a little longer than the one before.
const SLOWING: &str =
    "-vf settb=1/600,setpts=20*N+N*N/5 -enc_time_base:v 1/600 -fps_mode passthrough -bf 0";

/// What a recorder wrote. Each channel has faint noise and beeps of its own.
#[derive(Clone, Copy)]
struct Take {
    rate_hz: u32,
    /// 16, 24 or 32, or 0 for floating point.
    bits: u16,
    names: &'static [&'static str],
    has_mono_files: bool,
    length_s: f64,
}

const POLY: Take = Take {
    rate_hz: 48_000,
    bits: 24,
    names: &["MixL", "MixR", "Bob's; [a]=\\1"],
    has_mono_files: false,
    length_s: 3.0,
};

impl Take {
    fn beeps_s(&self, channel: usize) -> impl Iterator<Item = f64> {
        let at = move |beep: u32| 0.02 * channel as f64 + f64::from(beep * (beep + 50)) / 400.0;
        (0..).map(at).take_while(|&s| s < self.length_s - 0.03)
    }

    fn channel(&self, channel: usize) -> Vec<f64> {
        let rate_hz = f64::from(self.rate_hz);
        let noise = |at: u32| f64::from(at.wrapping_mul(0x9E37_79B1).rotate_left(channel as u32));
        let count = (self.length_s * rate_hz) as u32;
        let mut samples = Vec::from_iter((0..count).map(|at| (noise(at) / 4.3e9 - 0.5) / 50.0));
        // Only floating point can go over full scale.
        let level = if self.bits == 0 { 1.25 } else { 0.6 };
        for start_s in self.beeps_s(channel) {
            let beep = &mut samples[(start_s * rate_hz) as usize..][..self.rate_hz as usize / 50];
            for (at, sample) in beep.iter_mut().enumerate() {
                *sample += level * (at as f64 / rate_hz * std::f64::consts::TAU * 1e3).cos();
            }
        }
        let steps = 2f64.powi(i32::from(self.bits) - 1);
        let stored = |it: f64| match self.bits {
            0 => f64::from(it as f32),
            _ => (it * steps).round() / steps,
        };
        samples.into_iter().map(stored).collect()
    }

    fn wav(&self, channels: Range<usize>) -> Vec<u8> {
        let chunk = |kind: &str, data: &[u8]| {
            [kind.as_bytes(), &(data.len() as u32).to_le_bytes(), data].concat()
        };
        let names = channels.clone().map(|at| format!("sTRK{}={}\r\n", at + 1, self.names[at]));
        let mut bext = String::from_iter(names).into_bytes();
        bext.resize(602, 0);
        bext[338..342].copy_from_slice(&(3600 * self.rate_hz).to_le_bytes());
        let (tag, bits) = if self.bits == 0 { (3, 32) } else { (1, u32::from(self.bits)) };
        let (count, bytes) = (channels.len() as u32, channels.len() as u32 * bits / 8);
        let format = [tag | count << 16, self.rate_hz, self.rate_hz * bytes, bytes | bits << 16];
        let (samples, mut data) = (Vec::from_iter(channels.map(|at| self.channel(at))), vec![]);
        for sample in (0..samples[0].len()).flat_map(|at| samples.iter().map(move |it| it[at])) {
            let word = match self.bits {
                0 => (sample as f32).to_le_bytes(),
                _ => ((sample * 2f64.powi(31)) as i32).to_le_bytes(),
            };
            data.extend_from_slice(&word[4 - bits as usize / 8..]);
        }
        let format = chunk("fmt ", format.map(u32::to_le_bytes).as_flattened());
        chunk(
            "RIFF",
            &[b"WAVE".into(), chunk("bext", &bext), format, chunk("data", &data)].concat(),
        )
    }

    /// Gives the path of its first file.
    fn write(&self, bench: &Bench, stem: &str) -> String {
        let step = if self.has_mono_files { 1 } else { self.names.len() };
        for at in (0..self.names.len()).step_by(step) {
            bench.write(format!("{stem}_{}.WAV", at + 1), &self.wav(at..at + step));
        }
        format!("{stem}_1.WAV")
    }

    /// The recordist's two channels, or else each microphone in the middle.
    fn mix(&self) -> Vec<Vec<f64>> {
        if self.names[0] == "MixL" {
            return vec![self.channel(0), self.channel(1)];
        }
        let all = Vec::from_iter((0..self.names.len()).map(|at| self.channel(at)));
        let sum = |at: usize| all.iter().map(|it| it[at]).sum::<f64>() / (all.len() as f64).sqrt();
        vec![(0..all[0].len()).map(sum).collect(); 2]
    }
}

#[derive(Clone)]
struct Shot {
    name: &'static str,
    take: Take,
    offset_s: f64,
    /// When each frame starts, and then when the last ends.
    times_s: Vec<f64>,
    select: Range<usize>,
}

/// Clips of each kind that FFmpeg times differently, each paired and with a select.
fn shoot(bench: &Bench) -> Vec<Shot> {
    let seed = Scene(std::env::var("RUSHES_FIRST_SEED").map_or(0, |it| it.parse().unwrap()));
    let steady = |fps: f64| Vec::from_iter((0..=FRAMES).map(|frame| frame as f64 / fps));
    let picture = |rate, frames| numbered(rate, frames, "160:96");
    // Its sound starts before its picture, and its timestamps are rounded.
    let late = format!("{TONE} -itsoffset 0.25 {} {CLOSED_GROUPS}", picture("24000/1001", FRAMES));
    bench.film("day/a.mkv", &format!("{late} -fps_mode passthrough -c:a aac"));
    let uneven = bench.film("day/b.mov", &format!("{} {SLOWING}", picture("30", FRAMES)));
    let mut uneven_s = times_in(&uneven);
    uneven_s.push(number(&ffprobe(&uneven).video()["duration"]));
    for chapter in [1, 2] {
        let half = format!("{} {TONE} -t 0.5005", picture("30000/1001", FRAMES / 2));
        bench.film(&format!("day/GX0{chapter}0001.MP4"), &format!("{half} -crf 2{chapter}"));
    }

    let two = Take { names: &["Boom", "Lav"], ..POLY };
    let short = Take { rate_hz: 96_000, bits: 0, has_mono_files: true, length_s: 0.5, ..two };
    let mut clips = vec![
        ("a.mkv", POLY, 1.6, steady(24_000.0 / 1001.0)),
        ("b.mov", short, -0.4, uneven_s),
        (
            "GX010001.MP4",
            Take { rate_hz: 44_100, bits: 32, length_s: 1.5, ..two },
            0.2,
            steady(30_000.0 / 1001.0),
        ),
    ];
    if is_thorough() {
        raw_movie(FRAMES as u32).write(&bench.path("day/r.mov")).unwrap();
        let fps = number(&ffprobe(&bench.path("day/r.mov")).video()["r_frame_rate"]);
        clips.push(("r.mov", Take { bits: 16, names: &["Boom"], ..POLY }, 0.0, steady(fps)));
    }
    let shot = |(number, (name, take, least_s, times_s)): (u32, (&'static str, Take, f64, _))| {
        let below = |most: f32, what| (seed.chance(number, what) * most) as usize;
        let select = 3 + below(5.0, 0)..22 + below(5.0, 1);
        // On a sample, as timecode and waveforms put it.
        let sample = (least_s * f64::from(take.rate_hz)).round() + below(4000.0, 2) as f64;
        let offset_s = sample / f64::from(take.rate_hz);
        let sound = take.write(bench, &format!("day/sound/T{number}"));
        bench.ok(&format!("pair day/{name} --sound {sound} --offset {offset_s:.9}"));
        bench.ok(&format!("mark day/{name} --at {} --to {}", select.start, select.end - 1));
        Shot { name, take, offset_s, times_s, select }
    };
    (0..).zip(clips).map(shot).collect()
}

/// The channels of all of a movie's tracks, in order.
fn channels_in(movie: &Path, tracks: usize, channels: usize) -> Vec<Vec<f64>> {
    let merge = if tracks > 1 { format!("amerge=inputs={tracks}") } else { "anull".into() };
    let bytes = decode(movie, &format!("-vn -filter_complex {merge} -f f64le"));
    let samples = bytes.as_chunks().0;
    let channel = |at| samples.iter().skip(at).step_by(channels).map(|&it| f64::from_le_bytes(it));
    (0..channels).map(|at| channel(at).collect()).collect()
}

fn names_in(movie: &Path) -> Vec<String> {
    let name = |it: &&serde_json::Value| it["tags"]["handler_name"].as_str().unwrap_or("").into();
    ffprobe(movie).streams("audio").iter().map(name).collect()
}

#[track_caller]
fn assert_has_samples(movie: &Path, shot: &Shot, frames: Range<usize>, is_mixed: bool) {
    let Shot { take, offset_s, times_s, .. } = shot;
    let rate_hz = f64::from(take.rate_hz);
    let (wanted, tracks, slack) = match is_mixed {
        true => (take.mix(), 1, 1e-6),
        false => {
            assert_eq!(names_in(movie), take.names, "{movie:?}");
            ((0..take.names.len()).map(|at| take.channel(at)).collect(), take.names.len(), 0.0)
        }
    };
    let (from_s, to_s) = (times_s[frames.start], times_s[frames.end]);
    let exact = (offset_s + from_s) * rate_hz;
    for (found, wanted) in channels_in(movie, tracks, wanted.len()).iter().zip(&wanted) {
        assert!((found.len() as f64 - (to_s - from_s) * rate_hz).abs() <= 1.0, "{movie:?}");
        let starts_at = |first: f64| {
            let recorded = |at: i64| usize::try_from(at).ok().and_then(|at| wanted.get(at));
            let mut pairs = (first as i64..).zip(found);
            pairs.all(|(at, found)| (found - recorded(at).unwrap_or(&0.0)).abs() <= slack)
        };
        // A frame that starts midway between two samples may take either.
        let nearest = [exact - 0.1, exact + 0.1].map(f64::round);
        assert!(nearest.into_iter().any(starts_at), "{movie:?} from sample {exact}");
    }
}

/// `heard` gives the channels of a take that are in one of the movie's.
#[track_caller]
fn assert_has_beeps(
    found: &[f64],
    shots: &[Shot],
    fps: Option<f64>,
    heard: impl Fn(&Take) -> Vec<usize>,
) {
    let loud = (0..).zip(found).filter(|(_, level)| level.abs() > 0.25);
    let loud = Vec::from_iter(loud.map(|(at, _)| f64::from(at) / 48e3));
    let found_s = Vec::from_iter(loud.chunk_by(|a, b| b - a < 0.005).map(|beep| beep[0]));
    let mut start_s = 0.0;
    let runs = shots.iter().flat_map(|shot| {
        // Each chapter's share of a select becomes a whole number of frames at another rate.
        let Range { start, end } = shot.select;
        let join = if shot.name.starts_with("GX") { FRAMES / 2 } else { end };
        [start..join, join..end].map(|run| (shot, run))
    });
    for (Shot { name, take, offset_s, times_s, .. }, select) in runs {
        let length_s = times_s[select.end] - times_s[select.start];
        let length_s = fps.map_or(length_s, |fps| (length_s * fps).round() / fps);
        let shift_s = start_s - offset_s - times_s[select.start];
        let beeps_s = heard(take).into_iter().flat_map(|at| take.beeps_s(at)).map(|s| s + shift_s);
        let mut beeps_s = Vec::from_iter(beeps_s);
        beeps_s.sort_by(f64::total_cmp);
        // The beeps of two microphones run into one.
        beeps_s.dedup_by(|later, earlier| *later - *earlier < 0.025);
        let inside = start_s + 0.003..start_s + length_s - 0.003;
        let is_near = |all: &[f64], s: &f64| all.iter().any(|it| (it - s).abs() < 0.0005);
        for (some, others) in [(&beeps_s, &found_s), (&found_s, &beeps_s)] {
            let stray = some.iter().find(|s| inside.contains(s) && !is_near(others, s));
            assert_eq!(stray, None, "{name}: {found_s:?} should have {beeps_s:?}");
        }
        start_s += length_s;
    }
}

#[test]
fn each_output_has_the_recorders_sound_in_its_place() {
    let bench = Bench::new();
    let mut all = shoot(&bench);
    all.sort_by_key(|shot| shot.name.to_lowercase());
    bench.film("day/z.mov", &format!("{} {TONE} -t 0.4 -ac 4", numbered("25", 10, "160:96")));
    // With the first letters of their clips. A thorough run gives every clip to each, and has more.
    let cases = [
        ("proxy", "mix", "a"),
        ("trim", "tracks", "bG"),
        ("render", "tracks", "az"),
        ("proxy", "tracks", ""),
        ("render", "mix", ""),
    ];
    let cases = &cases[..if is_thorough() { cases.len() } else { 3 }];
    for (turn, (ffmpeg, cases)) in ffmpegs_in_turn(cases).into_iter().enumerate() {
        for &(command, sound, letters) in cases {
            let is_taken = |name: &str| is_thorough() || letters.contains(&name[..1]);
            let shots = Vec::from_iter(all.iter().filter(|it| is_taken(it.name)).cloned());
            let names =
                shots.iter().map(|it| it.name).chain(Some("z.mov").filter(|it| is_taken(it)));
            let clips = String::from_iter(names.map(|name| format!("day/{name} ")));
            let (out, is_mixed) = (format!("{command}-{sound}-{turn}"), sound == "mix");
            let options = match (command, is_mixed) {
                ("trim", _) => format!("--sound {sound} --handles {HANDLES} --out {out} --json"),
                ("proxy", _) => format!("--sound {sound} --out {out} --json"),
                (_, true) => format!("--size 64x36 -o {out}.mp4"),
                _ => format!("--size 64x36 -o {out}.mp4 --sound tracks --fps 25"),
            };
            let run = bench.run_with(&ffmpeg, &format!("{command} {clips} {options}")).exits(0);
            assert_eq!(
                run.stderr.matches(SILENT).count(),
                usize::from(is_taken("b")),
                "{}",
                run.stderr
            );
            if command == "render" {
                check_render(&bench.path(format!("{out}.mp4")), &shots, is_mixed);
                continue;
            }
            let made = |stem: &str| -> PathBuf {
                let paths = run.json().into_iter().map(|it| path_of(&it[command]).to_owned());
                let is_it =
                    |it: &PathBuf| it.file_name().unwrap().to_str().unwrap().starts_with(stem);
                paths.into_iter().find(is_it).unwrap()
            };
            for shot in &shots {
                let trimmed = shot.select.start - HANDLES..shot.select.end + HANDLES;
                let frames = if command == "trim" { trimmed } else { 0..FRAMES };
                // Whole numbers that are summed go through a limiter.
                if !(is_mixed && shot.take.bits == 32) {
                    assert_has_samples(&made(&shot.name[..1]), shot, frames, is_mixed);
                }
            }
            assert!(!is_taken("a") || times_in(&made("a"))[0] == 0.0);
            assert!(!is_taken("z") || ffprobe(&made("z")).channels() == [4]);
        }
    }
}

fn check_render(movie: &Path, shots: &[Shot], is_mixed: bool) {
    if is_mixed {
        let right = |it: &Take| if it.names[0] == "MixL" { 1..2 } else { 0..it.names.len() };
        let found = channels_in(movie, 1, 2);
        return assert_has_beeps(&found[1], shots, None, |take| right(take).collect());
    }
    // The clip with no synced sound has the most channels, and recorders differ on the second's name.
    let second = if shots.len() > 1 { "SoundHandler" } else { POLY.names[1] };
    assert_eq!(names_in(movie)[1..], [second, POLY.names[2], "SoundHandler"]);
    for (at, found) in channels_in(movie, 4, 4).iter().enumerate() {
        let heard = |take: &Take| Vec::from_iter((at < take.names.len()).then_some(at));
        assert_has_beeps(found, shots, Some(25.0), heard);
    }
}

/// A small clip in `day`, and its sound in `recorder`.
fn paired() -> Bench {
    let bench = Bench::new();
    bench.small_clip("day/a.mp4", 1);
    Take { length_s: 0.7, ..POLY }.write(&bench, "recorder/T1");
    bench.ok("scan day recorder --no-thumbnails");
    bench.ok("pair day/a.mp4 --sound recorder/T1_1.WAV --offset 0.25");
    bench
}

#[test]
fn a_daily_is_never_taken_for_a_proxy_and_follows_its_pair() {
    let bench = paired();
    let (daily, make) = ("out/day/Dailies/a.mov", "proxy day --sound mix --out out --json");
    let is_made = || bench.ok(make).json()[0]["skipped"] == false;
    let listed = || bench.list("codec:h264").remove(0);
    bench.run("proxy day --sound mix --for resolve").exits(1).says("cannot relink");
    assert!(is_made() && !is_made());
    assert_has(&listed()["proxies"][0], json!({"preset": "h264 daily", "is_outdated": false}));
    assert!(listed()["proxy"].is_null() && bench.found("has:proxy").is_empty());
    bench.ok("export day/a.mp4 --format fcpxml -o cut.fcpxml");
    assert!(!fs::read_to_string(bench.path("cut.fcpxml")).unwrap().contains("Dailies"));

    bench.rename("day", "shelf");
    let settings = bench.write("settings.toml", b"filmstrips = false");
    let app = App::start(bench.command("serve").env("RUSHES_SETTINGS", settings));
    let clip = format!("clips/{}", listed()["id"]);
    app.wait_for(&clip, json!({"status": "offline"}));
    let (status, answer) = app.try_ask("GET", &format!("{clip}/waveform"), &json!(null));
    assert!(status != 200 && answer.to_string().contains("offline"), "{answer}");
    app.stop();
    bench.rename("shelf", "day");

    bench.ok("proxy day --out out");
    assert_eq!(bench.files_in("out"), [daily, "out/day/a.mov"]);
    for change in ["--slip 1", "--unpair"] {
        bench.ok(&format!("pair day/a.mp4 {change}"));
        let proxies = &listed()["proxies"];
        assert_eq!([&proxies[0]["is_outdated"], &proxies[1]["is_outdated"]], [false, true]);
    }
    assert!(is_made());
    assert_eq!(bench.files_in("out").len(), 2);
}

#[test]
fn a_trim_is_made_again_when_its_sound_would_differ() {
    let bench = paired();
    let trim = |options: &str| bench.ok(&format!("trim day --out out {options}"));
    trim("--sound tracks --timeline fcpxml").says("0 there already");
    let timeline = fs::read_to_string(bench.path("out/Selects.fcpxml")).unwrap();
    assert!(timeline.contains(r#"audioSources="3""#), "{timeline}");
    trim("--sound tracks").says("1 there already");
    bench.ok("pair day/a.mp4 --slip -1");
    trim("--sound tracks").says("0 there already");
    assert_eq!(bench.files_in("out").len(), 2);
}

#[test]
fn sound_that_is_away_is_waited_for_and_sound_that_is_lost_is_named() {
    let bench = paired();
    let lines = ["proxy day --sound mix --out out", "trim day --sound mix --out out"];
    bench.rename("recorder", "shelf");
    for line in lines {
        bench.run(line).exits(1).says("T1_1.WAV cannot be used: it is offline").says("wait");
    }
    assert!(bench.files_in("out").is_empty());
    bench.rename("shelf", "recorder");
    bench.ok("queue run");
    assert_eq!(bench.files_in("out").len(), 2);

    fs::remove_dir_all(bench.path("out")).unwrap();
    bench.write("recorder/notes.txt", b"");
    fs::remove_file(bench.path("recorder/T1_1.WAV")).unwrap();
    for line in lines {
        let run = bench.run(line).exits(1).says("T1_1.WAV cannot be used");
        assert!(!run.stderr.contains("wait"), "{}", run.stderr);
    }
    assert!(bench.files_in("out").is_empty());
}

#[test]
fn whole_sound_files_are_passed_over() {
    let bench = Bench::new();
    bench.small_clip("day/a.mp4", 1);
    Take { length_s: 0.1, ..POLY }.write(&bench, "day/sound/T1");
    bench.write("day/sound/damaged.wav", b"RIFF\xff\xff\0\0WAVEfmt ");
    bench.ok("trim day --out out").says("1 file trimmed");
    bench.run("render day/sound -o out/a.mp4").exits(1).says("only sound files are chosen");
}
