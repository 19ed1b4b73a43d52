//! Camera cards, whose several files make one take.

use std::fs;

use serde_json::json;

use crate::support::*;

/// A second of one colour, with sound that is one steady level.
fn chapter(bench: &Bench, name: &str, colour: &str) {
    let inputs =
        format!("-f lavfi -i color={colour}:320x180:r=30000/1001 -f lavfi -i aevalsrc=0.5:s=48000");
    bench.film(&format!("it's GOPRO/{name}"), &format!("{inputs} -t 1.001 -g 7 -f mp4"));
}

#[test]
fn gopro_chapters_are_one_clip_whose_proxy_has_every_frame_and_no_gap_in_its_sound() {
    let bench = Bench::new();
    for (name, colour) in [
        ("GX010007.MP4", "red"),
        ("gx020007.mp4", "lime"),
        ("GX030007.MP4", "blue"),
        ("GL010007.LRV", "red"),
        ("GX010008.MP4", "white"),
    ] {
        chapter(&bench, name, colour);
    }
    bench.write("it's GOPRO/GX010007.THM", b"a thumbnail");
    bench.ok("scan .");
    bench.ok("proxy");
    assert_eq!(bench.found(""), ["it's GOPRO/GX010007.MP4", "it's GOPRO/GX010008.MP4"]);
    let clip = bench.list("").remove(0);
    assert_has(&clip, json!({"frames": 90, "parts": 3, "duration_s": 3.003}));
    assert_eq!(clip["companions"].as_array().unwrap().len(), 2);

    let proxy = path_of(&clip["proxy"]);
    let pixels = decode(proxy, "-map 0:v -fps_mode passthrough -s 2x2 -pix_fmt rgb24 -f rawvideo");
    let brightest = |pixel: &[u8]| (0..3).max_by_key(|&at| pixel[at]).unwrap();
    assert!(pixels.chunks(12).map(brightest).eq((0..90).map(|frame| frame / 30)));
    let sound = samples(proxy);
    assert!(sound.len().abs_diff(3 * 48_048) < 100, "{}", sound.len());
    // AAC rings for a few samples where a chapter starts and ends.
    let is_quiet = |run: &[i32]| run.iter().all(|&sample| sample < 1 << 20);
    assert!(!sound.windows(24).any(is_quiet));

    fs::rename(bench.path("it's GOPRO"), bench.path("card")).unwrap();
    let frames =
        [29, 30, 89].map(|index| bench.look_at(&format!("card/GX010007.MP4 --index {index}")));
    assert_eq!(frames, ["RRRR", "GGGG", "BBBB"]);
}

#[test]
fn a_missing_chapter_is_reported_and_one_that_arrives_joins_its_take() {
    let bench = Bench::new();
    chapter(&bench, "GOPR0003.MP4", "red");
    chapter(&bench, "GP020003.MP4", "blue");
    bench.run("proxy .").exits(1).says("chapter 2 of the take is missing");
    let id = bench.list("")[0]["id"].clone();
    chapter(&bench, "GP010003.MP4", "lime");
    bench.ok("proxy .");
    let [clip] = &bench.list("")[..] else { panic!("one clip") };
    assert_has(clip, json!({"id": id, "status": "online", "frames": 90}));
}

#[test]
fn a_sony_card_takes_its_facts_from_the_clip_xml_and_its_proxies_are_not_clips() {
    let bench = Bench::new();
    let xml = r#"<?xml version="1.0" encoding="UTF-8"?><NonRealTimeMeta xmlns="urn:a">
        <LtcChangeTable tcFps="25"><LtcChange frameCount="0" value="19044716"/></LtcChangeTable>
        <CreationDate value="2024-03-09T14:02:11+01:00"/><Lens modelName="FE 24-70mm "/>
        <Device manufacturer="Sony" modelName="ILME-FX3"/>
        <Item name="CaptureGammaEquation" value="s-log3-cine"/></NonRealTimeMeta>"#;
    bench.small_clip("card/M4ROOT/Clip/C0001.MP4", 1);
    bench.small_clip("card/M4ROOT/SUB/C0001S03.MP4", 2);
    bench.ok("scan card");
    bench.write("card/M4ROOT/Clip/c0001m01.xml", format!("\u{FEFF}{xml}").as_bytes());
    bench.ok("scan card");
    let [clip] = &bench.list("")[..] else { panic!("one clip") };
    assert_has(
        clip,
        json!({"camera": "Sony ILME-FX3", "timecode": "16:47:04:19", "created": "2024-03-09T14:02:11+01:00"}),
    );
    assert_eq!(clip["details"], json!({"Lens": "FE 24-70mm", "Gamma": "s-log3-cine"}));
}

#[test]
fn a_proxy_folder_hides_only_the_files_that_have_an_original() {
    let bench = Bench::new();
    bench.small_clip("card/PROXY/a.mp4", 1);
    bench.small_clip("card/PROXY/alone.mp4", 2);
    bench.ok("scan card");
    assert_eq!(bench.found("").len(), 2);
    bench.small_clip("card/A.mov", 3);
    bench.ok("scan card");
    assert_eq!(bench.found(""), ["card/A.mov", "card/PROXY/alone.mp4"]);
    assert_eq!(bench.relative(&bench.list("")[0]["companions"][0]), "card/PROXY/a.mp4");
}
