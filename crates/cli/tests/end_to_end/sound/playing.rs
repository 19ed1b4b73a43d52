//! A preview has the synced sound, each beep of it at its picture.

use rushes_synth::BroadcastWav;

use super::track_of;
use crate::support::app::App;
use crate::support::beeps::beeps_in;
use crate::support::*;

/// Three seconds of a track, with a beep at each of these times.
fn beeping(number: u32, times_s: &[f32]) -> Vec<u8> {
    let sample = |at: u16| {
        let time_s = f32::from(at) / 8000.0;
        let is_on = times_s.iter().any(|start| (0.0..0.03).contains(&(time_s - start)));
        f32::from(is_on) * 0.6 * (std::f32::consts::TAU * 1000.0 * time_s).cos()
    };
    BroadcastWav {
        channels: vec![(0..24_000).map(sample).collect()],
        ..track_of("F", number, "Lav")
    }
    .bytes()
}

#[test]
fn the_viewer_plays_the_synced_sound_in_step() {
    let bench = Bench::new();
    let own = "-f lavfi -i aevalsrc=0.5*cos(2*PI*1000*t)*between(t\\,0.2\\,0.23):d=2";
    bench.film("camera/a.mov", &format!("-f lavfi -i color=s=32x18:r=25:d=2 {own}"));
    bench.write("sound/t_1.wav", &beeping(1, &[0.5, 2.9]));
    bench.write("sound/t_2.wav", &beeping(2, &[1.3]));
    bench.ok("pair camera --sound sound/t_2.wav --offset 0.25");
    let [picture, sound] = ["a.mov", "t_1.wav"].map(|name| bench.clip_named(name)["id"].clone());
    for ffmpeg in each_ffmpeg() {
        let app = App::start(&mut bench.command_with(&ffmpeg, "serve"));
        let assert_heard = |route: String, expected_s: &[f64], length_s: f64| {
            let file = bench.write("preview.mp4", &app.bytes(&format!("clips/{route}")));
            let (beeps_s, heard_s) = beeps_in(&file, 0);
            let is_right = |(found, expected): (&f64, &f64)| (found - expected).abs() < 0.003;
            assert!(
                beeps_s.len() == expected_s.len() && beeps_s.iter().zip(expected_s).all(is_right),
                "{route}: {beeps_s:?}"
            );
            assert!((heard_s - length_s).abs() < 0.06, "{route} lasts {heard_s}");
        };
        assert_heard(format!("{sound}/preview?index=25&solo=1"), &[0.3], 2.0);
        for (offset_s, query, expected_s, length_s) in [
            (0.25, "", &[0.25, 1.05][..], 2.0),
            (0.25, "index=10&solo=1", &[0.65], 1.6),
            (-1.0, "index=5", &[1.3], 1.8),
            (2.5, "", &[0.4], 2.0),
            (2.5, "index=25", &[], 1.0),
            (2.5, "camera_sound=true", &[0.2], 2.0),
        ] {
            let pairing =
                serde_json::json!({"action": "pair", "sound": sound, "offset_s": offset_s});
            app.ask("POST", "pairs", &serde_json::json!({"clips": [picture], "pairing": pairing}));
            assert_heard(format!("{picture}/preview?{query}"), expected_s, length_s);
        }
        bench.rename("sound", "away");
        assert_heard(format!("{picture}/preview"), &[0.2], 2.0);
        bench.rename("away", "sound");
        app.stop();
        bench.ok("scan sound");
    }
}
