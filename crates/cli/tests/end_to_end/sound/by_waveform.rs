//! The camera's own sound finds its take, checks a timecode, and overrules a wrong one.

use rushes_synth::BroadcastWav;
use rushes_synth::day::{Chance, DAY_RATE_HZ, Speech, add_noise, with_echo};
use serde_json::json;

use super::track_of;
use crate::support::*;

fn talk(seed: u64) -> Vec<f32> {
    Speech::Synthetic.talk(14.0, &mut Chance(seed))
}

fn take_of(sound: Vec<f32>, start_s: u64, wav: BroadcastWav) -> Vec<u8> {
    let (rate_hz, start_samples) = (DAY_RATE_HZ as u32, start_s * DAY_RATE_HZ as u64);
    BroadcastWav { rate_hz, channels: vec![sound], start_samples, ..wav }.bytes()
}

#[test]
fn each_picture_gets_what_its_sound_and_its_timecode_together_say() {
    let (bench, mut chance) = (Bench::new(), Chance(7));
    let (morning, evening) = (talk(1), talk(2));
    bench.write("day/morning.wav", &take_of(morning.clone(), 36_000, BroadcastWav::default()));
    // The first of its files is a track that nobody used.
    bench.write(
        "day/evening_1.wav",
        &take_of(vec![0.0; evening.len()], 72_000, track_of("E", 1, "Lav")),
    );
    bench.write("day/evening_2.wav", &take_of(evening.clone(), 72_000, track_of("E", 2, "Boom")));

    let mut heard_from = |sound: &[f32], start_s: usize| {
        let mut heard = with_echo(&sound[start_s * DAY_RATE_HZ..][..9 * DAY_RATE_HZ], &mut chance);
        add_noise(&mut heard, 20.0, &mut chance);
        heard
    };
    let traffic =
        Vec::from_iter((0..9 * DAY_RATE_HZ).scan(Chance(3), |it, _| Some(0.05 * it.noise())));
    let paired = |by, certainty| json!({"by": by, "certainty": certainty});
    let cases = [
        (
            "jammed.mov",
            heard_from(&morning, 2),
            "-timecode 10:00:02:00",
            Some(("morning", 2.0)),
            paired("timecode", "confirmed"),
        ),
        (
            "late.mxf",
            heard_from(&morning, 3),
            "-timecode 10:00:03:05 -ar 48000",
            Some(("morning", 3.0)),
            paired("waveform", "confirmed"),
        ),
        (
            "unjammed.mov",
            heard_from(&evening, 1),
            "-timecode 10:00:01:00 -c:a pcm_f32le",
            Some(("evening_1", 1.0)),
            paired("waveform", "confirmed"),
        ),
        (
            "phone.mts",
            heard_from(&evening, 4),
            "-c:a ac3 -ar 48000",
            Some(("evening_1", 4.0)),
            paired("waveform", "confirmed"),
        ),
        (
            "distant.mov",
            traffic,
            "-timecode 20:00:01:00",
            Some(("evening_1", 1.0)),
            paired("timecode", "doubtful"),
        ),
        (
            "second-unit.mov",
            heard_from(&talk(3), 0),
            "-timecode 10:00:01:00",
            None,
            json!({"sound": null}),
        ),
    ];
    let (mut inputs, mut outputs) =
        ("-v error -f lavfi -i color=s=32x18:r=25:d=9".to_owned(), String::new());
    for (input, (name, sound, options, ..)) in (1..).zip(&cases) {
        bench.write(
            input.to_string(),
            &Vec::from_iter(sound.iter().flat_map(|it| it.to_le_bytes())),
        );
        inputs += &format!(" -f f32le -ar {DAY_RATE_HZ} -i {input}");
        outputs += &format!(" -map 0 -map {input} {options} day/{name}");
    }
    Run::of(&mut bench.command_of("ffmpeg".as_ref(), &(inputs + &outputs))).exits(0);

    let lines = bench.ok("sync day --json").json();
    let line_of =
        |name: &str| lines.iter().find(|it| path_of(&it["path"]).ends_with(name)).unwrap();
    for (name, _, _, expected, facts) in cases {
        assert_has(line_of(name), facts);
        let Some((take, offset_s)) = expected else { continue };
        assert_eq!(bench.relative(&line_of(name)["sound"]), format!("day/{take}.wav"));
        assert!(
            (line_of(name)["offset_s"].as_f64().unwrap() - offset_s).abs() < 0.008,
            "{}",
            line_of(name)
        );
    }
    assert!((line_of("late.mxf")["timecode_error_s"].as_f64().unwrap() + 0.2).abs() < 0.002);
    assert!(
        line_of("second-unit.mov")["reason"].as_str().unwrap().contains("heard something else")
    );

    bench.ok("sync day --by timecode").says("2 paired by timecode, 0 by waveform, 4 as before");
    assert_eq!(bench.found("synced:doubtful"), ["day/distant.mov"]);
    bench.ok("sync day/second-unit.mov");
    assert_eq!(bench.found("synced:doubtful"), ["day/distant.mov", "day/second-unit.mov"]);

    // The same playback, an hour later.
    bench.write("day/noon.wav", &take_of(morning, 39_600, BroadcastWav::default()));
    bench.ok("pair day/late.mxf --unpair");
    let lines = bench
        .ok("sync day/late.mxf day/noon.wav day/morning.wav --by waveform --force --json")
        .json();
    assert!(lines[0]["reason"].as_str().unwrap().contains("matches both"), "{}", lines[0]);
}
