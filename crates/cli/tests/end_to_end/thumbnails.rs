//! Thumbnails: the right frame of the right stream, in the right shape and colours.

use std::fs;

use image::RgbImage;
use rushes_synth::RawMovie;
use serde_json::json;

use crate::support::*;

fn thumbnail(bench: &Bench, name: &str) -> RgbImage {
    picture(path_of(&bench.list(&format!("name:{name}"))[0]["thumbnail"]))
}

#[test]
fn rotation_mirroring_and_pixel_aspect_apply_once_in_thumbnails_and_proxies() {
    let bench = Bench::new();
    let cases = [
        ("upright", [1, 0, 0, 1], "RGBW", (427, 180)),
        ("right", [0, 1, -1, 0], "BRWG", (180, 427)),
        ("over", [-1, 0, 0, -1], "WBGR", (427, 180)),
        ("left", [0, -1, 1, 0], "GWRB", (180, 427)),
        ("mirrored", [-1, 0, 0, 1], "GRWB", (427, 180)),
        ("transposed", [0, 1, 1, 0], "RBGW", (180, 427)),
    ];
    let plain = fs::read(bench.film("plain.mov", &format!("{QUADRANTS} -vf setsar=4/3"))).unwrap();
    for (name, matrix, ..) in cases {
        bench.write(format!("root/={name}.mov"), &plain);
        bench.orient(&format!("root/={name}.mov"), matrix);
    }
    bench.ok("scan root");
    bench.ok("proxy root --out out");
    for (name, _, colours, (width, height)) in cases {
        let thumbnail = thumbnail(&bench, &format!("=={name}.mov"));
        assert_eq!(
            (quadrants(&thumbnail), thumbnail.dimensions()),
            (colours.into(), (width, height)),
            "{name}"
        );
        let proxy = bench.path(format!("out/root/={name}.mov"));
        assert_eq!(quadrants(&picture(&proxy)), colours, "{name}");
        let aspect = number(&ffprobe(&proxy).video()["display_aspect_ratio"]);
        assert!(
            (aspect * f64::from(height) / f64::from(width) - 1.0).abs() < 0.01,
            "{name}: {aspect}"
        );
    }
}

#[test]
fn raw_is_developed_and_turned() {
    let bench = Bench::new();
    let frames = vec![raw_frame(1920, 1080, rushes_raw::Pattern::Bggr)];
    RawMovie { is_turned: true, ..RawMovie::new(frames, 3) }
        .write(&bench.path("root/a.mov"))
        .unwrap();
    Run::of(bench.command("scan root").env("PATH", "")).exits(0);
    let thumbnail = thumbnail(&bench, "a.mov");
    assert_eq!((quadrants(&thumbnail), thumbnail.dimensions()), ("BRWG".into(), (270, 480)));
}

#[test]
fn clips_that_defeat_seeking_still_get_a_picture() {
    let bench = Bench::new();
    bench.film("root/one-frame.mp4", &format!("{QUADRANTS} -frames:v 1 -pix_fmt yuv422p10le"));
    bench.film(
        "root/one-keyframe.mts",
        &format!("{QUADRANTS} -vf loop=6:25 -c:v libx264 -g 999 -f mpegts"),
    );
    bench.film(
        "root/old-codec.3gp",
        &format!("{QUADRANTS} -vf loop=2:25,scale=176:144 -c:v h263 -g 20"),
    );
    // With no table of keyframes, every frame passes for one.
    bench.patch("root/old-codec.3gp", b"stss", 0, b"free");
    bench.film(
        "root/reserved-tags.mp4",
        &format!("{QUADRANTS} -bsf:v h264_metadata=colour_primaries=3:transfer_characteristics=3"),
    );
    bench.ok("scan root");
    for name in ["one-frame", "one-keyframe", "old-codec", "reserved-tags"] {
        assert_eq!(quadrants(&thumbnail(&bench, name)), "RGBW", "{name}");
    }
}

#[test]
fn hdr_is_tone_mapped_and_its_proxy_keeps_depth_and_tags() {
    let bench = Bench::new();
    // 58% of the PQ range is diffuse white. Merely cut to 8 bits, it would be a grey of 148.
    let tags = "-vf setparams=color_primaries=9:color_trc=16:colorspace=9 -color_primaries 9 -color_trc 16 -colorspace 9";
    bench.film(
        "root/pq.mp4",
        &format!("-f lavfi -i color=0x949494:64x36:d=0.2 -pix_fmt yuv420p10le {tags}"),
    );
    bench.ok("scan root");
    let white = thumbnail(&bench, "pq").get_pixel(9, 9).0;
    assert!(white.iter().all(|level| (215..240).contains(level)), "{white:?}");
    bench.ok("proxy root --out out");
    let expected = json!({"pix_fmt": "yuv420p10le", "color_transfer": "smpte2084", "color_primaries": "bt2020"});
    assert_has(ffprobe(&bench.path("out/root/pq.mov")).video(), expected);
}

#[test]
fn fields_do_not_comb() {
    let bench = Bench::new();
    let fields = "-f lavfi -i color=s=320x240:d=0.2,format=yuv422p,geq=16+219*mod(Y\\,2):128:128 -vf setfield=tff";
    bench.film("root/a.mov", &format!("{fields} -c:v prores_ks -flags +ildct"));
    bench.ok("scan root");
    bench.ok("proxy --preset prores");
    let thumbnail = thumbnail(&bench, "a.mov");
    assert!(thumbnail.get_pixel(99, 100)[0].abs_diff(thumbnail.get_pixel(99, 101)[0]) < 20);
}

#[test]
fn cover_art_is_not_the_picture() {
    let bench = Bench::new();
    bench.film("cover.png", "-f lavfi -i color=black:600x600 -frames:v 1");
    bench.film(
        "root/a.mp4",
        &format!(
            "-i cover.png {QUADRANTS} -map 0 -map 1 -c:v:0 copy -disposition:v:0 attached_pic"
        ),
    );
    bench.film(
        "root/song.mp4",
        &format!("-i cover.png {TONE} -map 0 -map 1 -c:v copy -disposition:v attached_pic"),
    );
    bench.ok("scan root");
    assert_has(
        &bench.list("song")[0],
        json!({"status": "online", "codec": null, "thumbnail": null}),
    );
    assert_has(&bench.list("a.mp4")[0], json!({"codec": "h264", "width": 320}));
    assert_eq!(quadrants(&thumbnail(&bench, "a.mp4")), "RGBW");
    bench.ok("proxy root/a.mp4 --out out");
    assert_eq!(quadrants(&picture(&bench.path("out/root/a.mov"))), "RGBW");
}

#[test]
fn one_bad_clip_does_not_cost_those_that_share_its_ffmpeg() {
    let bench = Bench::new();
    (0..8).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.patch("root/2.mp4", b"mdat", 4, &[0xFF; 1500]);
    bench.ok("--threads 1 scan root").says("2.mp4: no picture could be decoded");
    assert_eq!(bench.found("status:unreadable"), ["root/2.mp4"]);
    assert_eq!(bench.files_in("library/thumbnails").len(), 7);

    fs::remove_dir_all(bench.path("library/thumbnails")).unwrap();
    assert!(!bench.ok("scan").stderr.contains("2.mp4"));
    assert_eq!(bench.files_in("library/thumbnails").len(), 7);
    bench.ok("scan --reread").says("2.mp4: no picture could be decoded");
}
