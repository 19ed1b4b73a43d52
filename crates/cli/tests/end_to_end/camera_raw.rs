//! Blackmagic RAW, RED and CinemaDNG, through our own decoders.

use std::fs;

use rushes_raw::Pattern;
use rushes_synth::{Dng, RawMovie, red_one, red_picture, red_two};
use serde_json::json;

use crate::support::*;

const SIZE: (usize, usize) = (320, 176);
const CINEMA: Dng =
    Dng { size: SIZE, pattern: Pattern::Rggb, bits: 12, lossless: None, is_cinema: true };

fn red_quadrants() -> Vec<u8> {
    let light = quadrant_light(SIZE);
    red_picture(SIZE, |x, y| light(x, y).map(|it| 400 + (it.sqrt() * 3600.0) as i32)).unwrap()
}

#[test]
fn braw_is_described_shown_at_every_size_and_given_a_proxy() {
    let bench = Bench::new();
    let mut frame = braw_frame(SIZE);
    frame[8..32].copy_from_slice(b"\0\0\0\x0Cisoe\0\0\x03\x20\0\0\0\x0Cwkel\0\0\x15\xE0");
    let tags =
        vec![("camera_type", "Pocket 4K"), ("scene", "12A"), ("take", "3"), ("lens_type", "Prime")];
    let timecode = Some(("01:00:00:00", "A001"));
    let movie =
        RawMovie { tags, timecode, audio_channels: vec![2], ..RawMovie::new(vec![frame], 6) };
    movie.write(&bench.path("card/A.BRAW")).unwrap();
    for width in [320, 160, 80, 40, 20] {
        assert_eq!(bench.look_at(&format!("card/A.BRAW --index 5 --width {width}")), "RGBW");
    }
    bench.ok("scan card");
    bench.ok("proxy");
    let clip = bench.list("codec:braw 12A").remove(0);
    let details = json!({"ISO": "800", "White balance": "5600K", "Scene": "12A", "Take": "3", "Lens": "Prime"});
    assert_has(
        &clip,
        json!({"camera": "Pocket 4K", "reel": "A001", "details": details, "approximate_colour": true}),
    );
    let proxy = ffprobe(path_of(&clip["proxy"]));
    assert_eq!((proxy.tag("timecode"), proxy.channels()), (Some("01:00:00:00"), vec![2]));
    for made in ["thumbnail", "proxy"] {
        assert_eq!(quadrants(&picture(path_of(&clip[made]))), "RGBW", "{made}");
    }
}

#[test]
fn an_estimated_colour_is_the_same_in_every_frame() {
    let bench = Bench::new();
    let flat = |light: f32| rushes_raw::braw::encode((64, 64), 4, |_, _| [light; 3]);
    RawMovie::new(vec![flat(0.02), flat(0.1), flat(0.1)], 3).write(&bench.path("a.braw")).unwrap();
    let [dark, bright] = [0, 2].map(|index| {
        bench.ok(&format!("frame a.braw --index {index} -o a.png"));
        picture(&bench.path("a.png")).get_pixel(9, 9)[1]
    });
    assert!(dark < bright / 3 * 2, "{dark} and {bright}");
}

#[test]
fn a_clip_that_cannot_be_decoded_is_listed_with_what_to_install() {
    let bench = Bench::new();
    let mut frame = braw_frame(SIZE);
    frame[256 + 8] = 5;
    RawMovie::new(vec![frame], 2).write(&bench.path("card/a.braw")).unwrap();
    bench.write("card/b_001.R3D", &red_one(SIZE, &[&[0x55; 900]], 0));
    bench.write("card/c_001.R3D", &red_two(SIZE, 3));
    bench.write("card/c_002.R3D", &red_two(SIZE, 2));
    bench.ok("scan card");
    let expected = [(2, "DaVinci Resolve"), (1, "REDline"), (5, "REDline")];
    assert_eq!(bench.list("").len(), expected.len());
    for (clip, (frames, software)) in bench.list("").iter().zip(expected) {
        assert_has(clip, json!({"status": "online", "frames": frames, "thumbnail": null}));
        assert!(clip["no_picture"].as_str().unwrap().contains(software), "{clip}");
        let path = bench.relative(&clip["path"]);
        bench.run(&format!("frame {path} -o a.png")).exits(1).says(software);
        bench.run(&format!("proxy {path}")).exits(1).says(software);
    }
}

#[test]
fn a_damaged_frame_fails_its_own_still_and_proxy_and_nothing_else() {
    let bench = Bench::new();
    let (mut frames, picture) = (vec![braw_frame(SIZE); 5], red_quadrants());
    frames[4][5000..5100].fill(0xFF);
    RawMovie::new(frames, 5).write(&bench.path("card/a.braw")).unwrap();
    let mut pictures = [&picture[..]; 5];
    pictures[4] = &picture[..picture.len() / 2];
    bench.write("card/b.r3d", &red_one(SIZE, &pictures, 0));
    bench.small_clip("card/c.mp4", 0);
    for file in ["card/a.braw", "card/b.r3d"] {
        assert_eq!(bench.look_at(file), "RGBW");
        bench.run(&format!("frame {file} --index 4 -o a.png")).exits(1).says("is damaged");
    }
    bench.run("proxy card --out out").exits(1);
    assert_eq!(bench.files_in("out"), ["out/card/c.mov"]);
}

#[test]
fn red_segments_are_one_clip_whose_proxy_has_every_frame_and_every_sample() {
    let (bench, picture) = (Bench::new(), red_quadrants());
    let segment = |name: &str, first_frame, count| {
        bench.write(
            format!("A001.RDC/{name}"),
            &red_one(SIZE, &vec![&picture[..]; count], first_frame),
        )
    };
    segment("A001_C001_001.R3D", 0, 3);
    segment("A001_C001_003.R3D", 5, 1);
    bench.ok("scan A001.RDC");
    let broken = bench.list("").remove(0);
    assert!(broken["error"].as_str().unwrap().contains("segment 2 of the take is missing"));
    bench.run("proxy").exits(1).says("segment 2");

    segment("a001_c001_002.r3d", 3, 2);
    bench.ok("scan");
    bench.ok("proxy --preset prores");
    let [clip] = &bench.list("")[..] else { panic!("one clip") };
    assert_has(
        clip,
        json!({"id": broken["id"], "codec": "redcode", "frames": 6, "parts": 3, "reel": "A001"}),
    );
    let proxy = path_of(&clip["proxy"]);
    assert_eq!(
        (packets(proxy, "pts").len(), ffprobe(proxy).tag("timecode")),
        (6, Some("12:34:56:07"))
    );
    assert!(samples(proxy).into_iter().eq(0..6 * 2002));
    assert_eq!(quadrants(&crate::support::picture(proxy)), "RGBW");
    for width in [320, 160, 80, 20] {
        assert_eq!(bench.look_at(&format!("A001.RDC --index 5 --width {width}")), "RGBW");
    }
}

#[test]
fn a_red_clip_that_cannot_be_decoded_is_shown_by_the_cameras_proxy() {
    let bench = Bench::new();
    bench.write("card/A_C001_001.R3D", &red_two((1280, 720), 24));
    bench.film(
        "card/a_c001_001.MOV",
        &format!("{QUADRANTS} -r 24000/1001 -frames:v 24 -c:v prores"),
    );
    bench.ok("scan card");
    bench.ok("proxy");
    let [clip] = &bench.list("")[..] else { panic!("one clip") };
    for made in ["thumbnail", "proxy"] {
        assert_eq!(quadrants(&picture(path_of(&clip[made]))), "RGBW", "{made}");
    }
    assert_eq!(ffprobe(path_of(&clip["proxy"])).tag("timecode"), Some("12:34:56:07"));
}

#[test]
fn every_way_of_storing_a_dng_gives_back_its_samples() {
    let bench = Bench::new();
    let noise = |x: usize, y: usize| [((x * 31 + y * 17) * (x + y * 5) % 97) as f32 / 97.0; 3];
    let tiles = [None, Some(((320, 176), 1)), Some(((96, 48), 6)), Some(((160, 22), 1))];
    for (bits, pattern) in [10, 12, 14, 16].into_iter().zip(Pattern::ALL) {
        for dng in tiles.map(|lossless| Dng { bits, pattern, lossless, ..CINEMA }) {
            bench.write("a_0000.dng", &dng.encode(noise));
            let mosaic = bench.ok("decode a_0000.dng --mosaic -o -").stdout;
            let places = (0..SIZE.1).flat_map(|y| (0..SIZE.0).map(move |x| (x, y)));
            let expected =
                places.flat_map(|(x, y)| (dng.sample(x, y, noise(x, y)) as u16).to_le_bytes());
            assert!(expected.eq(mosaic), "{dng:?}");
            bench.write("a_0000.dng", &dng.encode(quadrant_light(SIZE)));
            assert_eq!(
                bench.look_at(&format!("a_0000.dng --width {}", 1280 >> (bits / 2 - 3))),
                "RGBW"
            );
        }
    }
}

#[test]
fn a_folder_of_frames_is_a_clip_and_a_folder_of_stills_is_not() {
    let bench = Bench::new();
    let [frame, still] =
        [true, false].map(|is_cinema| Dng { is_cinema, ..CINEMA }.encode(quadrant_light(SIZE)));
    for number in 100..110 {
        bench.write(format!("card/A001/A001_{number:06}.{}", ["dng", "DNG"][number % 2]), &frame);
        bench.write(format!("card/Photos/IMG_{number:04}.dng"), &still);
    }
    bench.film("card/A001/a001.WAV", &format!("{TONE} -t 0.4 -ac 2 -c:a pcm_s24le"));
    bench.ok("scan card");
    let [whole] = &bench.list("")[..] else { panic!("one clip") };
    let timecode = "10:20:30:04";
    assert_has(
        whole,
        json!({"codec": "cinemadng", "frames": 10, "frame_rate": "25/1", "timecode": timecode, "audio_channels": 2}),
    );
    assert_eq!(quadrants(&picture(path_of(&whole["thumbnail"]))), "RGBW");

    fs::remove_file(bench.path("card/A001/A001_000104.dng")).unwrap();
    bench.ok("proxy card --out out").says("number 104");
    let proxy = bench.path("out/card/A001/A001.mov");
    assert_eq!(
        (ffprobe(&proxy).tag("timecode"), samples(&proxy).len()),
        (Some(timecode), 2 * 19_200)
    );
    let frames =
        [3, 4, 9].map(|index| bench.look_at(&format!("out/card/A001/A001.mov --index {index}")));
    assert_eq!(frames, ["RGBW", "????", "RGBW"]);
    assert_eq!(bench.list("").len(), 1);
}
