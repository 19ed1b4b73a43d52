//! Real files from phones, cameras and editors, where a checkout has them beside it.

use std::fs;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use serde_json::Value;

use crate::support::*;

fn shared(name: &str) -> Option<PathBuf> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name).canonicalize();
    path.inspect_err(|_| eprintln!("SKIPPED: there is no ../shared/{name}")).ok()
}

#[test]
fn every_agreed_value_is_read_and_every_whole_clip_gets_a_thumbnail_and_a_proxy() {
    let (Some(footage), Some(expected)) = (shared("footage"), shared("footage-expected.jsonl"))
    else {
        return;
    };
    let bench = Bench::new();
    Run::of(bench.command("scan").arg(&footage)).exits(0);
    bench.run("proxy").exits(1);
    let clips = bench.list("");
    for line in fs::read_to_string(expected).unwrap().lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let name = expected["file"].as_str().unwrap();
        let clip = clips.iter().find(|clip| path_of(&clip["path"]).ends_with(name)).unwrap();
        check_metadata(name, clip, &expected);
        let is_decodable = expected["decodable"] == true;
        assert_eq!(clip["thumbnail"].is_string(), is_decodable, "{name}");
        assert_eq!(
            clip["proxy"].is_string(),
            is_decodable && !name.contains("halfcopied"),
            "{name}"
        );
        if clip["proxy"].is_string() {
            check_proxy(name, clip);
        }
    }
}

fn check_metadata(name: &str, clip: &Value, expected: &Value) {
    for key in ["codec", "width", "height", "rotation", "frames", "audio_channels", "timecode"] {
        assert!(
            expected[key].is_null() || clip[key] == expected[key],
            "{name}: {key} is {}",
            clip[key]
        );
    }
    if let Some(fps) = expected["fps"].as_f64() {
        assert!((number(&clip["frame_rate"]) / fps - 1.0).abs() <= 0.01, "{name}: rate");
    }
    if let Some(seconds) = expected["duration"].as_f64() {
        let error = clip["duration_s"].as_f64().unwrap() - seconds;
        assert!(error.abs() <= (seconds * 0.01).max(0.1), "{name}: duration");
    }
    if let Some(created) = expected["created_local"].as_str().or(expected["created"].as_str()) {
        assert_eq!(clip["created"], created, "{name}");
    }
}

fn check_proxy(name: &str, clip: &Value) {
    let made = ffprobe(path_of(&clip["proxy"]));
    assert_eq!(made.tag("timecode"), clip["timecode"].as_str(), "{name}");
    if let Some(frames) = clip["frames"].as_f64() {
        assert_eq!(number(&made.video()["nb_read_packets"]), frames, "{name}");
    }
    let tracks =
        clip["audio_tracks"].as_array().unwrap().iter().filter(|it| it["codec"] != "apple_apac");
    assert_eq!(
        made.channels(),
        Vec::from_iter(tracks.map(|it| it["channels"].as_u64().unwrap())),
        "{name}"
    );
}

#[test]
fn the_colour_chart_decodes_to_the_reference_mosaic() {
    let (Some(clip), Some(sums)) =
        (shared("raw/chart-216x136.mov"), shared("raw/prores-raw-md5.txt"))
    else {
        return;
    };
    let mosaics = Run::of(Bench::new().command("decode --mosaic -o -").arg(clip)).exits(0).stdout;
    let sum: String =
        Md5::digest(&mosaics[..216 * 136 * 2]).iter().map(|byte| format!("{byte:02x}")).collect();
    assert!(fs::read_to_string(sums).unwrap().contains(&sum));
}
