//! A picture is paired with the take that was running, on its own day, at exactly the offset between them.

use rushes_synth::{BroadcastWav, Scene};
use serde_json::{Value, json};

use super::take_from;
use crate::support::*;

/// Frames in so many seconds, and whether labels are dropped.
const RATES: [(i64, i64, bool); 5] = [
    (24_000, 1001, false),
    (25, 1, false),
    (30_000, 1001, true),
    (30_000, 1001, false),
    (60_000, 1001, true),
];

/// By counting, as a clock does.
fn label(frame: i64, fps: i64, drops: bool) -> String {
    let (mut minute, mut frame) = (0, frame);
    let dropped = |minute: i64| if drops && minute % 10 != 0 { fps / 15 } else { 0 };
    while frame >= 60 * fps - dropped(minute) {
        (frame, minute) = (frame - (60 * fps - dropped(minute)), minute + 1);
    }
    let (frame, sign) = (frame + dropped(minute), if drops { ';' } else { ':' });
    format!("{:02}:{:02}:{:02}{sign}{:02}", minute / 60 % 24, minute % 60, frame / fps, frame % fps)
}

fn date_and_time(day: i64, time_s: i64, joint: &str) -> String {
    let (day, time_s) = (day + time_s.div_euclid(86_400), time_s.rem_euclid(86_400));
    format!(
        "2024-03-{day:02}{joint}{:02}:{:02}:{:02}",
        time_s / 3600,
        time_s / 60 % 60,
        time_s % 60
    )
}

#[test]
fn seeded_days_pair_to_the_nanosecond() {
    for seed in 0..std::env::var("RUSHES_SEEDS").map_or(5, |it| it.parse().unwrap()) {
        let (bench, mut throws) = (Bench::new(), 0);
        let mut below = |limit: i64| {
            throws += 1;
            (f64::from(Scene(seed).chance(throws, 0)) * limit as f64) as i64
        };
        let (frames, seconds, drops) = RATES[seed as usize % RATES.len()];
        let fps = (frames + seconds / 2) / seconds;
        let frames_a_day = 86_400 * fps - if drops { 1296 * fps / 15 } else { 0 };
        let speed = format!(
            "<SPEED><TIMECODE_RATE>{frames}/{seconds}</TIMECODE_RATE><TIMECODE_FLAG>{}</TIMECODE_FLAG></SPEED>",
            if drops { "DF" } else { "NDF" }
        );
        let mut line = format!("-v error -f lavfi -i color=s=32x18:r={frames}/{seconds}:d=2");
        let mut expected = Vec::new();
        // One starts just before midnight, and one just after.
        for (take, first_frame) in
            [(0, fps * (600 + below(80_000))), (1, frames_a_day - 3 * fps), (2, frames_a_day + 3)]
        {
            let (day, late_samples) = (9 + 3 * take, below(100));
            let start_samples =
                (first_frame % frames_a_day) * seconds * 8000 / frames + late_samples;
            // The day before and the day after have takes with the very same timecodes.
            for other in -1..=1 {
                let date_and_time = date_and_time(day + other, first_frame / fps, "");
                let wav = BroadcastWav {
                    start_samples: start_samples as u64,
                    date_and_time,
                    ..take_from(0.0, &speed)
                };
                bench.write(format!("day/{take}.{other}.wav"), &wav.bytes());
            }
            // Several cameras: one rolls early, one late, and one after the recorder has stopped.
            for (camera, later) in
                [-fps / 2 - below(fps), 3 * fps + below(6 * fps), 11 * fps].into_iter().enumerate()
            {
                let (frame, zone_s) = (first_frame + later, 3600 * (below(19) - 9));
                let (name, created) = (
                    format!("day/{take}{camera}.mov"),
                    date_and_time(day, frame / fps + zone_s, "T"),
                );
                line += &format!(
                    " -timecode {} -metadata creation_time={created}Z {name}",
                    label(frame, fps, drops)
                );
                let picture_s =
                    ((first_frame % frames_a_day + later) * seconds) as f64 / frames as f64;
                expected.push((
                    name,
                    (camera < 2).then(|| {
                        (format!("day/{take}.0.wav"), picture_s - start_samples as f64 / 8000.0)
                    }),
                ));
            }
        }
        Run::of(&mut bench.command_of("ffmpeg".as_ref(), &line)).exits(0);

        let found = bench.ok("sync day --by timecode --json").json();
        assert_eq!(found.len(), expected.len());
        for (name, expected) in expected {
            let line = found.iter().find(|it| bench.relative(&it["path"]) == name).unwrap();
            let Some((sound, offset_s)) = expected else {
                assert_has(line, json!({"sound": null, "offset_s": null}));
                continue;
            };
            assert!(
                line["sound"].is_string() && bench.relative(&line["sound"]) == sound,
                "seed {seed}: {line}"
            );
            assert!(
                (line["offset_s"].as_f64().unwrap() - offset_s).abs() < 2e-9,
                "seed {seed}: {offset_s} in {line}"
            );
        }
    }
}

fn reason(run: &Run) -> String {
    let [line]: [Value; 1] = run.json().try_into().unwrap();
    line["reason"].as_str().unwrap_or_else(|| panic!("{line}")).into()
}

#[test]
fn a_day_is_never_guessed() {
    let bench = Bench::new();
    bench.picture_at("camera/a.mov", "10:00:01:00");
    for (folder, date) in [("monday", "2024-03-11"), ("tuesday", "2024-03-12")] {
        let wav =
            BroadcastWav { date_and_time: format!("{date}10:00:00"), ..take_from(36_000.0, "") };
        bench.write(format!("{folder}/{folder}.wav"), &wav.bytes());
    }
    assert!(
        reason(&bench.ok("sync camera monday tuesday --json"))
            .contains("in both monday.wav and tuesday.wav")
    );
    assert!(bench.clip_named("a.mov")["unsynced_reason"].is_string());

    bench.ok("correct camera --date 2024-03-12T10:00:01");
    assert!(reason(&bench.ok("sync camera monday --json")).contains("of another day"));
    // With no sound named, the library's serves.
    bench.ok("sync camera").says("1 paired by timecode");
    assert_eq!(bench.sound_of("a.mov"), Some(("tuesday/tuesday.wav".into(), 1.0)));
}

#[test]
fn corrected_timecodes_count_and_no_drive_need_be_there() {
    let bench = Bench::new();
    bench.picture_at("camera/a.mov", "11:00:01:00");
    bench.write("sound/t.wav", &take_from(36_000.01, "").bytes());
    assert_eq!(
        reason(&bench.ok("sync camera sound --by timecode --json")),
        "no take has its timecode"
    );
    bench.ok("correct sound --timecode 11:00:00:00");
    bench.rename("sound", "away");
    bench.ok("sync").says("were not listened to");
    assert_eq!(bench.sound_of("a.mov"), Some(("sound/t.wav".into(), 0.99)));
}

#[test]
fn music_among_the_pictures_is_not_the_days_sound_and_an_unpaired_take_has_no_stand_in() {
    let bench = Bench::new();
    bench.picture_at("camera/a.mov", "10:00:01:00");
    bench.film("camera/music.mp3", TONE);
    bench.write("sound/poly.wav", &take_from(36_000.0, "<TAKE>1</TAKE>").bytes());
    bench
        .write("sound/split.wav", &take_from(36_000.0, "<TAKE>1</TAKE><NOTE>split</NOTE>").bytes());
    bench.ok("scan sound");
    bench.ok("sync camera --by timecode").says("1 paired");
    bench.ok("pair camera --unpair");
    assert!(reason(&bench.ok("sync camera --by timecode --json")).contains("unpaired by hand"));
}
