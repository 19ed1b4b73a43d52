//! Real files from phones, cameras and editors, where a checkout has them beside it.

use std::fs;

use image::{GenericImageView, RgbImage};
use md5::{Digest, Md5};
use rushes_synth::shared;
use serde_json::{Value, json};

use crate::support::*;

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
fn the_colour_chart_decodes_to_the_checksums_of_the_16_bit_transform() {
    let Some(raw) = shared("raw") else { return };
    let name = "chart-216x136.mov";
    let mosaics =
        Run::of(Bench::new().command("decode --mosaic -o -").arg(raw.join(name))).exits(0).stdout;
    let hex = |frame| Md5::digest(frame).iter().map(|byte| format!("{byte:02x}")).collect();
    let found: Vec<String> = mosaics.chunks(216 * 136 * 2).map(hex).collect();
    // The column before the last is the 12-bit transform's.
    let sums = fs::read_to_string(raw.join("prores-raw-md5.txt")).unwrap();
    let lines = sums.lines().filter(|line| line.starts_with(name));
    assert_eq!(found, Vec::from_iter(lines.filter_map(|line| line.split_whitespace().last())));
    assert_eq!(found.len(), 3);
}

/// The least correlation of any channel, which exposure and white balance hardly change.
fn likeness(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let centred = |picture: &RgbImage, channel: usize| {
        let values = Vec::from_iter(picture.pixels().map(|pixel| f64::from(pixel[channel])));
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Vec::from_iter(values.into_iter().map(|value| value - mean))
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let channels = (0..3).map(|channel| (centred(a, channel), centred(b, channel)));
    channels.map(|(a, b)| dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).fold(1.0, f64::min)
}

#[test]
fn braw_and_r3d_from_another_encoder_give_its_picture_and_proxies_of_it() {
    let Some(raw) = shared("raw") else { return };
    let (bench, chart) = (Bench::new(), picture(&raw.join("chart-512x288.png")));
    for (name, margin, timecode) in
        [("chart-512x288.braw", 8, "01:00:00:00"), ("A001_C001_0101AB_001.R3D", 0, "12:34:56:07")]
    {
        let expected = chart.view(margin, margin, 512 - 2 * margin, 288 - 2 * margin).to_image();
        Run::of(bench.command("frame -o a.png").arg(raw.join(name))).exits(0);
        let made = Run::of(bench.command("proxy --json").arg(raw.join(name))).exits(0).json();
        let proxy = path_of(&made[0]["proxy"]);
        assert_eq!(
            (packets(proxy, "pts").len(), ffprobe(proxy).tag("timecode")),
            (3, Some(timecode))
        );
        for found in [picture(&bench.path("a.png")), picture(proxy)] {
            let errors = found.iter().zip(expected.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)));
            let (error, likeness) =
                (errors.sum::<f64>() / found.len() as f64, likeness(&found, &expected));

            assert!(likeness > 0.985 && error < 20.0, "{name}: {likeness}, {error}");
        }
    }
}

#[test]
fn a_real_sensors_dng_shows_the_charts_primaries() {
    let Some(dng) = shared("raw/chart-550d.dng") else { return };
    let bench = Bench::new();
    Run::of(bench.command("frame --width 512 -o a.png").arg(dng)).exits(0);
    let chart = picture(&bench.path("a.png"));
    let strongest = |x| (0..3).max_by_key(|&channel| chart.get_pixel(x, 242)[channel]);
    assert_eq!([277, 241, 206].map(strongest), [0, 1, 2].map(Some));
}

#[test]
fn a_real_red_header_is_read() {
    let Some(header) = shared("footage/red_weapon_headeronly.r3d") else { return };
    let clip = Run::of(Bench::new().command("probe --json").arg(header)).json().remove(0);
    let (timecode, created) = ("21:36:16:18", "2016-01-18T21:35:55");
    assert_has(
        &clip,
        json!({"width": 5120, "timecode": timecode, "created": created, "reel": "A106"}),
    );
}

#[test]
fn a_real_sony_clip_xml_is_read() {
    let clip = shared("footage/sony_fx3_xavc_4k_rtmd_tc_headeronly.mp4");
    let xml = shared("sidecars/sony_venice_D001C005_210716AGM01.xml");
    let (Some(clip), Some(xml)) = (clip, xml) else { return };
    let bench = Bench::new();
    fs::copy(clip, bench.path("C0001.MP4")).unwrap();
    fs::copy(xml, bench.path("C0001M01.XML")).unwrap();
    let details =
        json!({"Gamma": "scene-linear", "ISO": "500", "Lens": "S7i-32", "White balance": "4300K"});
    assert_has(
        &bench.ok("probe --json C0001.MP4").json()[0],
        json!({"camera": "Sony MPC-3610", "created": "2021-07-16T11:46:22-08:00", "details": details}),
    );
}

#[test]
fn real_hdr_is_recognised_and_its_proxy_keeps_the_curve() {
    let Some(footage) = shared("footage") else { return };
    let bench = Bench::new();
    for (name, hdr, transfer) in [
        ("android14_hevc10_hlg.mp4", "hlg", "arib-std-b67"),
        ("iphone14pro_dolbyvision_hlg_rot90.MOV", "hlg", "arib-std-b67"),
        ("av1_hdr10_portrait.mp4", "pq", "smpte2084"),
    ] {
        let run = |line| Run::of(bench.command(line).arg(footage.join(name))).exits(0).json();
        assert_has(&run("probe --json")[0], json!({"hdr": hdr, "bit_depth": 10}));
        let proxy = ffprobe(path_of(&run("proxy --size quarter --json")[0]["proxy"]));
        assert_has(proxy.video(), json!({"color_transfer": transfer, "pix_fmt": "yuv420p10le"}));
    }
}
