//! Stepping, playing and listening, through the API.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::Read;
use std::path::Path;

use serde_json::json;

use crate::support::app::{App, count};
use crate::support::numbered::*;
use crate::support::processes::wait_until;
use crate::support::*;

fn serve_without_filmstrips(bench: &Bench, ffmpeg: &Path, options: &str) -> App {
    let settings = bench.write("settings.toml", b"filmstrips = false");
    let mut serve = bench.command(&format!("{options} serve"));
    App::start(serve.env("RUSHES_SETTINGS", settings).env("RUSHES_FFMPEG", ffmpeg))
}

fn numbers_at(bench: &Bench, app: &App, id: u32, frames: &[usize]) -> Vec<usize> {
    let take = |frame| app.bytes(&format!("clips/{id}/frame?index={frame}&width=80"));
    let jpegs = Vec::from_iter(frames.iter().flat_map(take));
    numbers_in("ffmpeg".as_ref(), &bench.write(format!("{id}.mjpeg"), &jpegs))
}

#[test]
fn any_walk_in_two_windows_shows_the_frames_asked_for_whatever_the_memory() {
    let bench = Bench::new();
    let picture = numbered("25", 400, "160:96");
    for (name, codec) in [("a.mp4", "-c:v libx264 -g 120"), ("b.mxf", OPEN_GROUPS)] {
        bench.film(name, &format!("{picture} {codec}"));
        bench.ok(&format!("scan {name}"));
    }
    // With 1 MB, only a few dozen frames can be kept.
    for (seed, memory) in [(1u32, "1G"), (2, "1MB")] {
        let app =
            serve_without_filmstrips(&bench, "ffmpeg".as_ref(), &format!("--memory {memory}"));
        let walk = |id: u32| {
            let (mut random, mut frames) = (seed * 10 + id, vec![0usize]);
            let mut below = |limit: u32| {
                random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                (random >> 16) % limit
            };
            for _ in 0..12 {
                let step = [-10, -1, -1, 0, 1, 1, 10, 137][below(8) as usize];
                for _ in 0..=below(if step == 137 { 2 } else { 25 }) {
                    frames
                        .push((frames[frames.len() - 1] as isize + step).rem_euclid(400) as usize);
                }
            }
            assert_eq!(numbers_at(&bench, &app, id, &frames), frames, "seed {seed}");
        };
        std::thread::scope(|scope| {
            [1, 2].map(|id| scope.spawn(move || walk(id))).map(|it| it.join().unwrap())
        });
    }
}

#[test]
fn stepping_starts_few_decoders_and_the_last_lets_go_of_its_file() {
    let bench = Bench::new();
    bench.film("a.mkv", &format!("{} {CLOSED_GROUPS}", numbered("25", 400, "160:96")));
    bench.ok("scan a.mkv");
    let log = bench.path("starts");
    let ffmpeg = bench.ffmpeg_that(&[("*rawvideo*", &format!("echo >> '{}'", log.display()))]);
    let app = serve_without_filmstrips(&bench, &ffmpeg, "");
    let starts_for = |frames: Vec<usize>| {
        fs::write(&log, "").unwrap();
        assert_eq!(numbers_at(&bench, &app, 1, &frames), frames);
        fs::read(&log).unwrap().len()
    };
    assert_eq!(starts_for((0..150).collect()), 1);
    assert!(starts_for((200..400).rev().collect()) <= 6);
    assert!(count(&app.pulse()["activity"], "memory_claimed_bytes") > 0);
    app.wait_until_idle();
    assert_eq!(starts_for(vec![200, 201]), 0);
}

#[test]
fn a_file_is_passed_over_once_and_again_if_it_or_its_index_changes() {
    let bench = Bench::new();
    let film =
        |frames| bench.film("a.ts", &format!("{} {OPEN_GROUPS}", numbered("25", frames, "160:96")));
    let log = bench.path("passes");
    let ffprobe = bench.script(
        "probe",
        &format!(
            "case \"$*\" in *packet=*) echo >> '{}';; esac; exec ffprobe \"$@\"",
            log.display()
        ),
    );
    let passes_for = |frames: u64| {
        bench.ok("scan a.ts");
        fs::write(&log, "").unwrap();
        let app = App::start(
            bench
                .command("serve")
                .env("RUSHES_FFPROBE", &ffprobe)
                .env("RUSHES_SETTINGS", bench.write("s.toml", b"Filmstrips = 'off'")),
        );
        let id = &app.get("clips?q=status:online")["clips"][0]["id"];
        assert_has(
            &app.get(&format!("clips/{id}/timeline?index=9999")),
            json!({"frames": frames, "is_whole": true, "times_us": null}),
        );
        let refusal = app.try_ask("GET", &format!("clips/{id}/frame?index={frames}"), &json!(null));
        assert!(
            refusal.0 == 400
                && refusal.1["error"].as_str().unwrap().contains(&format!("below {frames}"))
        );
        fs::read(&log).unwrap().len()
    };
    film(60);
    assert_eq!([passes_for(60), passes_for(60)], [1, 0]);
    bench.patch("library/thumbnails/0/1.index", b"\"keyframes\":[0,", 15, b"99");
    assert_eq!(passes_for(60), 1);
    film(300);
    assert_eq!([passes_for(300), passes_for(300)], [1, 0]);
}

#[test]
fn a_damaged_frame_is_named_and_costs_no_other() {
    let bench = Bench::new();
    let path = bench.film("a.mov", &format!("{} -c:v prores", numbered("25", 40, "160:96")));
    let at = number(&packets(&path, "pos")[20]) as usize;
    let mut bytes = fs::read(&path).unwrap();
    bytes[at..at + 32].fill(0);
    fs::write(&path, bytes).unwrap();
    bench.ok("scan a.mov");
    let app = serve_without_filmstrips(&bench, "ffmpeg".as_ref(), "");
    for frames in [vec![18, 19, 21, 22], vec![39, 30, 22, 21, 19, 18]] {
        assert_eq!(numbers_at(&bench, &app, 1, &frames), frames);
        let (status, answer) = app.try_ask("GET", "clips/1/frame?index=20&width=80", &json!(null));
        assert!(
            status == 422 && answer["error"].as_str().unwrap().contains("frame 20"),
            "{answer}"
        );
    }
    bench.run("frame a.mov --index 20 -o a.png").exits(1).says("frame 20 could not be decoded");
}

#[test]
fn two_windows_play_at_once_and_one_that_is_ousted_is_told() {
    let bench = Bench::new();
    bench.film("second.mp4", "-f lavfi -i testsrc2=s=320x180:d=1,noise=alls=40:allf=t");
    bench.film("a.mp4", "-stream_loop 59 -i second.mp4 -c copy");
    bench.ok("scan a.mp4");
    // Too little memory for a third.
    let app = serve_without_filmstrips(&bench, "ffmpeg".as_ref(), "--memory 100M");
    let mut streams = [0, 0, 25].map(|first| app.stream(&format!("clips/1/preview?index={first}")));
    assert!(streams[0].read_to_end(&mut Vec::new()).is_err());
    for (stream, frames) in streams[1..].iter_mut().zip([1500, 1475]) {
        let mut movie = Vec::new();
        stream.read_to_end(&mut movie).unwrap();
        assert_eq!(packets(&bench.write("preview.mp4", &movie), "pts").len(), frames);
    }
}

/// The quarters of a second in which a preview's left and right channels are loud.
fn heard(bench: &Bench, app: &App, route: &str) -> [Vec<usize>; 2] {
    let pcm = decode(&bench.write("preview.mp4", &app.bytes(route)), "-map 0:a -f s16le");
    let samples = Vec::from_iter(pcm.as_chunks().0.iter().map(|&it| i16::from_le_bytes(it)));
    [0, 1].map(|side| {
        // The middle of each, so that being 3 frames out of sync would show.
        let is_loud = |quarter: &[i16]| {
            quarter
                .iter()
                .skip(2 * 5000 + side)
                .step_by(2)
                .take(2000)
                .any(|it| it.unsigned_abs() > 2000)
        };
        samples.chunks(2 * 12_000).enumerate().filter(|it| is_loud(it.1)).map(|it| it.0).collect()
    })
}

#[test]
fn frames_that_are_counted_keep_their_numbers_across_a_change_of_size() {
    let bench = Bench::new();
    let halves = [("160:96", "end_frame=60"), ("320:192", "start_frame=60")].map(|(size, trim)| {
        let picture = format!("{},trim={trim},setpts=PTS-STARTPTS", numbered("25", 120, size));
        fs::read(bench.film("half.m2v", &format!("{picture} -g 12 -bf 2 -sc_threshold 1000000000")))
            .unwrap()
    });
    bench.write("clips/bare.m2v", &halves.concat());
    bench.film("clips/program.mpg", "-fflags +genpts -i clips/bare.m2v -c copy");
    bench.ok("scan clips");
    for ffmpeg in &each_ffmpeg() {
        let app = serve_without_filmstrips(&bench, ffmpeg, "");
        for id in [1, 2] {
            let all = numbers_in(ffmpeg, path_of(&app.get(&format!("clips/{id}"))["path"]));
            let frames = Vec::from_iter((55..70).chain([100]).chain((50..70).rev()));
            assert_eq!(
                numbers_at(&bench, &app, id, &frames),
                Vec::from_iter(frames.iter().map(|&it| all[it]))
            );
            let (movie, end) =
                app.bytes_with(&format!("clips/{id}/preview?index=55"), "rushes-stops-before");
            let end: usize = end.unwrap().parse().unwrap();
            assert_eq!(numbers_in(ffmpeg, &bench.write("preview.mp4", &movie)), all[55..end]);
        }
    }
}

#[test]
fn a_frame_of_an_mxf_that_cannot_be_decoded_does_not_shift_later_ones() {
    let bench = Bench::new();
    for (id, codec, lost) in
        [(1, "prores", 62..63), (2, "mpeg2video -g 12 -bf 2 -sc_threshold 1000000000", 61..72)]
    {
        let path = bench
            .film(&format!("{id}.mxf"), &format!("{} -c:v {codec}", numbered("25", 100, "160:96")));
        let [start, size] = ["pos", "size"].map(|it| number(&packets(&path, it)[62]) as usize);
        let mut bytes = fs::read(&path).unwrap();
        // After the packet's key and length.
        bytes[start + 20..][..size].fill(0);
        bench.write(format!("{id}.mxf"), &bytes);
        bench.ok(&format!("scan {id}.mxf"));
        let app = serve_without_filmstrips(&bench, "ffmpeg".as_ref(), "");
        assert_eq!(
            numbers_at(&bench, &app, id, &Vec::from_iter(50..lost.start)),
            Vec::from_iter(50..lost.start)
        );
        let status = |frame| {
            app.status_of("GET", &format!("clips/{id}/frame?index={frame}&width=80"), &json!(null))
        };
        let statuses = Vec::from_iter(lost.clone().map(status));
        assert!(codec != "prores" || statuses == [422], "{statuses:?}");
        assert_eq!(
            numbers_at(&bench, &app, id, &Vec::from_iter(lost.end..100)),
            Vec::from_iter(lost.end..100)
        );
    }
}

#[test]
fn what_is_read_from_a_file_that_was_replaced_is_not_kept_for_its_old_clip() {
    let bench = Bench::new();
    bench.film("a/clip.mkv", &format!("{} {TONE} -t 2", numbered("25", 50, "160:96")));
    bench.copy("a/clip.mkv", "b/clip.mkv", true);
    for line in ["scan a b", "watch a --off", "watch b --off"] {
        bench.ok(line);
    }
    let replaced = path_of(&bench.list("")[0]["path"]).to_owned();
    let other =
        bench.film("other.mkv", &format!("{} -f lavfi -i sine -t 3", numbered("30", 90, "160:96")));
    fs::rename(other, replaced).unwrap();
    let lengths = || {
        let app = serve_without_filmstrips(&bench, "ffmpeg".as_ref(), "");
        let frames = count(&app.get("clips/1/timeline?index=1000"), "frames");
        let waveform_s = app.bytes("clips/1/waveform").len() / 25;
        app.stop();
        (frames, waveform_s)
    };
    assert_eq!(lengths(), (90, 3));
    bench.ok("scan");
    assert_eq!(lengths(), (50, 2));
}

#[test]
fn a_waveform_from_a_proxy_that_lacks_a_track_has_every_channel_and_is_not_kept() {
    let bench = Bench::new();
    let picture = numbered("25", 50, "160:96");
    bench.film(
        "drive/a.mov",
        &format!("{picture} {TONE} -map 0 -map 1 -map 1 -t 2 -c:a:0 pcm_s16le -c:a:1 alac"),
    );
    bench.patch("drive/a.mov", b"alac", 0, b"apac");
    bench.ok("proxy drive").says("left out");
    fs::rename(bench.path("drive"), bench.path("shelf")).unwrap();
    let app = serve_without_filmstrips(&bench, "ffmpeg".as_ref(), "");
    app.wait_for("clips/1", json!({"status": "offline"}));
    let peaks = app.bytes("clips/1/waveform");
    assert_eq!(Vec::from_iter(peaks.iter().map(|&peak| peak > 0)), [true, false].repeat(50));
    assert!(!bench.files_in("library/thumbnails").iter().any(|it| it.ends_with(".waveform")));
}

#[test]
fn every_channel_is_heard_in_sync_and_metered_and_can_be_heard_alone() {
    let bench = Bench::new();
    // Channel N sounds from 1 + N/2 s for a quarter of a second, 6 dB below the one before.
    let beep = |channel: i32| {
        format!(
            "{}*between(t,{s},{s}+0.25)*sin(2*PI*500*t)",
            0.5f64.powi(channel),
            s = 1.0 + f64::from(channel) / 2.0
        )
    };
    let track = |channels: &[i32]| {
        format!(
            "-f lavfi -i aevalsrc='{}':s=48000:d=4",
            Vec::from_iter(channels.iter().map(|&it| beep(it))).join("|")
        )
    };
    let (picture, four) = (numbered("25", 100, "160:96"), track(&[0, 1, 2, 3]));
    bench.film("clips/unused.mov", &format!("{picture} {four} {OPEN_GROUPS} -c:a pcm_s24le"));
    labels::relabel(&bench.path("clips/unused.mov"), &labels::labelled(&[1, 2, 0, 0]));
    let pairs = format!(
        "{picture} {} {} -map 0 -map 1 -map 2 {OPEN_GROUPS}",
        track(&[0, 1]),
        track(&[2, 3])
    );
    bench.film("clips/pairs.ts", &format!("{pairs} -c:a ac3"));
    bench.film("clips/four.mxf", &format!("{picture} {four} {OPEN_GROUPS} -c:a pcm_s24le"));
    bench.film("clips/four.avi", &format!("{picture} {four} {OPEN_GROUPS} -c:a pcm_s16le"));
    let atom = "-timecode 10:00:00:00 -f mxf_opatom";
    bench.film("clips/CONTENTS/VIDEO/0001AB.MXF", &format!("{picture} -c:v mpeg2video {atom}"));
    for channel in 0..4 {
        let name = format!("clips/CONTENTS/AUDIO/0001AB0{channel}.MXF");
        bench.film(&name, &format!("{} -c:a pcm_s16le {atom}", track(&[channel])));
    }
    for ffmpeg in &each_ffmpeg() {
        let _ = fs::remove_dir_all(bench.path("library"));
        bench.run_with(ffmpeg, "scan clips").exits(0);
        let app = App::start(&mut bench.command_with(ffmpeg, "serve"));
        for clip in bench.list("") {
            let (id, name) = (&clip["id"], format!("{ffmpeg:?} {}", clip["path"]));
            let all = match clip["audio_tracks"].as_array().unwrap().len() {
                1 => [vec![4, 8, 10], vec![6, 8, 10]],
                2 => [vec![4, 8], vec![6, 10]],
                _ => [vec![4, 6, 8, 10], vec![4, 6, 8, 10]],
            };
            assert_eq!(heard(&bench, &app, &format!("clips/{id}/preview")), all, "{name}");
            let solo = heard(&bench, &app, &format!("clips/{id}/preview?index=50&solo=3"));
            assert_eq!(solo, [[2], [2]], "{name}");

            let (peaks, channels) =
                app.bytes_with(&format!("clips/{id}/waveform"), "rushes-channels");
            assert_eq!(channels.as_deref(), Some("4"));
            for channel in 0..4 {
                let own = Vec::from_iter(peaks.iter().copied().skip(channel).step_by(4));
                let start = own.iter().position(|&peak| peak > 190).unwrap();
                assert!(start.abs_diff(25 + 25 * channel / 2) <= 1, "{name}: {channel} at {start}");
                assert!(own[start + 3].abs_diff(255 - 12 * channel as u8) <= 1, "{name}: {own:?}");
            }
        }
    }
    let app = App::start(&mut bench.command("serve"));
    let before = app.bytes("clips/1/waveform");
    fs::rename(bench.path("clips"), bench.path("away")).unwrap();
    wait_until("it is offline", || app.get("clips/1")["status"] == "offline");
    assert_eq!(app.bytes("clips/1/waveform"), before);
}
