//! Sound files as footage.

use std::fs;

use rushes_raw::Pattern;
use rushes_synth::{BroadcastWav, Dng, shared};
use serde_json::json;

use super::{take_from, track_of};
use crate::support::*;

#[test]
fn real_recorders_files_read_as_their_reports_say() {
    let Some(samples) = shared("samples/sound") else { return };
    let bench = Bench::new();
    Run::of(bench.command("scan").arg(samples))
        .exits(0)
        .says("5 clips")
        .says("1 file of another kind");
    let two = json!(["MKH516 A", "Boom"]);
    for (name, expected) in [
        (
            "A101_1.WAV",
            json!({"timecode": "12:39:59:00", "timecode_rate": "24000/1001", "scene": "A101", "take": "1", "track_names": two, "reel": "18Y12M31"}),
        ),
        (
            "A101_1_1.WAV",
            json!({"timecode": "12:39:59:00", "audio_channels": 2, "track_names": two, "error": null}),
        ),
        ("A101_3.WAV", json!({"timecode": "12:40:14:00", "take": "3"})),
        (
            "Scene_1_2AG-T001_Tr1.WAV",
            json!({"timecode": "22:40:10:00", "timecode_rate": "25/1", "track_names": ["BOOM", "MID"]}),
        ),
        (
            "STE-000.wav",
            json!({"start_samples": 3_094_800_000u64, "details": {"Timecode rate": "not stated"}}),
        ),
    ] {
        assert_has(&bench.clip_named(name), expected);
    }
}

#[test]
fn each_common_kind_is_listed_with_its_waveform() {
    const KINDS: [&str; 9] = [
        "-c:a pcm_f32le float.wav",
        "-c:a pcm_s24le -rf64 always large.WAV",
        "-c:a adpcm_ms adpcm.wav",
        "a.aiff",
        "a.caf",
        "a.flac",
        "a.mp3",
        "a.m4a",
        "a.ogg",
    ];
    let bench = Bench::new();
    // Loud in its second half only.
    let tone = "-v error -f lavfi -i aevalsrc=0.3*sin(2000*t)*gte(t\\,1):s=16000:d=2";
    let line = format!("{tone} {}", KINDS.join(" "));
    let folder = bench.write("card/notes.txt", b"").with_file_name("");
    Run::of(bench.command_of("ffmpeg".as_ref(), &line).current_dir(folder)).exits(0);
    bench.ok("scan card").says("9 clips").says("1 file of another kind was passed over");
    for clip in bench.list("is:sound-only") {
        assert_has(&clip, json!({"status": "online", "audio_channels": 1, "width": null}));
        assert!((clip["duration_s"].as_f64().unwrap() - 2.0).abs() < 0.2, "{clip}");
        let thumbnail = picture(path_of(&clip["thumbnail"]));
        let [quiet, loud] = [101, 381].map(|x| thumbnail.get_pixel(x, 80).0[1]);
        assert!(quiet < 50 && loud > 120, "{quiet} and {loud} in {clip}");
    }
}

#[test]
fn the_mono_files_of_a_take_are_one_clip_in_whatever_order_they_come() {
    let bench = Bench::new();
    bench.picture_at("day/a.mov", "10:00:01:00");
    bench.write("day/lav.wav", &track_of("F", 2, "Lav").bytes());
    bench.ok("tag day/lav.wav --rating 4");
    bench.ok("sync day --by timecode");
    bench.write("day/plant.wav", &track_of("F", 3, "Plant").bytes());
    bench.write("day/zoom.wav", &track_of("F", 1, "Boom").bytes());
    bench.ok("scan day").says("2 clips");
    bench.ok("scan day").says("0 files new or changed");
    let take = bench.clip_named("zoom.wav");
    let size_bytes: u64 = ["zoom", "lav", "plant"]
        .map(|it| bench.path(format!("day/{it}.wav")).metadata().unwrap().len())
        .iter()
        .sum();
    assert_has(
        &take,
        json!({"rating": 4, "size_bytes": size_bytes, "track_names": ["Boom", "Lav", "Plant"]}),
    );
    assert_eq!(bench.sound_of("a.mov"), Some(("day/zoom.wav".into(), 1.0)));

    fs::remove_file(bench.path("day/lav.wav")).unwrap();
    bench.ok("scan day").says("its take has 3 files, and this folder has 2 of them");
    assert_has(
        &bench.clip_named("zoom.wav"),
        json!({"id": take["id"], "track_names": ["Boom", "Plant"]}),
    );
}

#[test]
fn only_a_copy_with_every_track_whole_is_a_copy_of_a_take() {
    let bench = Bench::new();
    bench.picture_at("camera/a.mov", "10:00:01:00");
    let [boom, lav] =
        [(1, "Boom"), (2, "Lav")].map(|(number, name)| track_of("F", number, name).bytes());
    for (folder, second) in [
        ("1-lacking", None),
        ("2-short", Some(&lav[..9000])),
        ("3-card", Some(&lav)),
        ("4-backup", Some(&lav)),
    ] {
        bench.write(format!("{folder}/t_1.wav"), &boom);
        second.inspect(|bytes| drop(bench.write(format!("{folder}/t_2.wav"), bytes)));
        bench.ok(&format!("scan {folder}"));
    }
    assert_eq!(bench.found("copies:2"), ["3-card/t_1.wav"]);
    let [short] = bench.list("status:unreadable").try_into().unwrap();
    assert!(short["error"].as_str().unwrap().contains("t_2.wav"), "{short}");
    bench.ok("sync camera");
    assert_eq!(bench.sound_of("a.mov"), Some(("3-card/t_1.wav".into(), 1.0)));
}

#[test]
fn a_take_whose_notes_are_edited_keeps_its_log_and_its_pictures() {
    let bench = Bench::new();
    bench.picture_at("day/a.mov", "10:00:01:00");
    let take =
        |ixml| BroadcastWav { originator: "Recorder".into(), ..take_from(36_000.0, ixml) }.bytes();
    bench.write("day/t.wav", &take("<SCENE>1</SCENE>"));
    bench.ok("sync day --by timecode");
    bench.ok("tag day/t.wav --keyword wind");
    bench.write("day/t.wav", &take("<SCENE>12</SCENE><CIRCLED>TRUE</CIRCLED><NOTE>plane</NOTE>"));
    bench.ok("scan day");
    assert_eq!(bench.found("keyword:wind note:plane"), ["day/t.wav"]);
    assert_eq!(bench.found("scene:12 is:circled"), ["day/a.mov", "day/t.wav"]);
}

#[test]
fn the_wav_of_a_cinemadng_clip_stays_its_companion() {
    let bench = Bench::new();
    let dng =
        Dng { size: (64, 36), pattern: Pattern::Rggb, bits: 12, lossless: None, is_cinema: true };
    bench.write("card/A/A_0001.dng", &dng.encode(quadrant_light(dng.size)));
    bench.write("card/A/A.wav", &take_from(1.0, "").bytes());
    bench.write("card/A/B.wav", &take_from(2.0, "").bytes());
    bench.ok("scan card --no-thumbnails");
    assert_eq!(bench.found("has:audio"), ["card/A/A_0001.dng", "card/A/B.wav"]);
}

#[test]
fn sound_files_fail_no_batch_of_proxies_or_corrections() {
    let bench = Bench::new();
    bench.small_clip("day/a.mp4", 1);
    let whole = take_from(1.0, "").bytes();
    bench.write("day/a.wav", &whole);
    bench.write("day/half.wav", &whole[..1000]);
    bench.write("day/empty.mp3", b"");
    let made = bench.ok("proxy day --json").says("a sound file needs no proxy").json();
    assert_eq!(Vec::from_iter(made.iter().map(|it| bench.relative(&it["path"]))), ["day/a.mp4"]);
    bench.ok("correct day --reel A001").says("1 of 1 clip");
    bench.run("export --format csv -o day/a.wav").exits(1).says("would overwrite footage");
}

#[test]
fn a_recorders_card_is_offloaded_and_each_track_is_verified() {
    let bench = Bench::new();
    for (number, name) in [(1, "Boom"), (2, "Lav")] {
        bench.write(format!("SD/T1_{number}.WAV"), &track_of("F", number, name).bytes());
    }
    bench.ok("offload SD shuttle");
    assert_eq!(bench.found("is:verified lav").len(), 1);
    let lav = bench.path("shuttle/SD/T1_2.WAV");
    let written = lav.metadata().unwrap().modified().unwrap();
    bench.patch("shuttle/SD/T1_2.WAV", b"data", 5000, b"!");
    fs::File::options().write(true).open(lav).unwrap().set_modified(written).unwrap();
    bench.run("verify shuttle/SD").exits(1);
    assert_eq!(bench.found("is:damaged").len(), 1);
}
