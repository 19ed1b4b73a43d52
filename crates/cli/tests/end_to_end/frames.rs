//! `frame` and `decode`.

use std::fs;

use rushes_raw::Pattern;
use rushes_synth::RawMovie;

use crate::support::*;

#[test]
fn every_bayer_pattern_develops_at_every_size_into_every_format() {
    let bench = Bench::new();
    let outputs = [
        ("", "a.png", 640),
        ("--width 320", "b.JPG", 320),
        ("--width 100", "c.tiff", 100),
        ("--width 32", "d.png", 32),
    ];
    for (pattern, (option, output, width)) in Pattern::ALL.into_iter().zip(outputs) {
        RawMovie::new(vec![raw_frame(640, 320, pattern)], 2).write(&bench.path("a.mov")).unwrap();
        bench.ok(&format!("frame a.mov --index 1 {option} --backend cpu -o {output}"));
        let picture = picture(&bench.path(output));
        assert_eq!(
            (quadrants(&picture), picture.dimensions()),
            ("RGBW".into(), (width, width / 2))
        );
    }
    bench.run("frame a.mov --index 2 -o e.png").exits(1).says("there is no frame 2");
    assert!(!bench.path("e.png").exists());
}

#[test]
fn the_mosaic_is_the_same_from_either_kernel_and_to_any_output() {
    let bench = Bench::new();
    raw_movie(3).write(&bench.path("a.mov")).unwrap();
    let piped = bench.ok("decode a.mov --mosaic -o -").stdout;
    assert_eq!(piped.len(), 3 * 320 * 180 * 2);
    // Red light of 0.6 on a red photosite: black, plus the range over gain and white balance.
    assert!(u16::from_le_bytes([piped[0], piped[1]]).abs_diff(256 + 2250) < 10);
    Run::of(bench.command("decode a.mov --mosaic -o a.u16").env("RUSHES_KERNEL", "plain")).exits(0);
    assert_eq!(fs::read(bench.path("a.u16")).unwrap(), piped);
    assert!(bench.ok("decode a.mov --mosaic -o null").stdout.is_empty());
    assert_eq!(bench.files_in("."), ["./a.mov", "./a.u16"]);
}

#[test]
fn an_output_never_replaces_footage_and_a_damaged_frame_leaves_none() {
    let bench = Bench::new();
    let good = raw_frame(64, 32, Pattern::Rggb);
    RawMovie::new(vec![good.clone(), good[..100].to_vec()], 2).write(&bench.path("a.mov")).unwrap();
    let before = fs::read(bench.path("a.mov")).unwrap();
    std::os::unix::fs::symlink("a.mov", bench.path("alias.png")).unwrap();
    bench.run("decode a.mov --mosaic -o ./a.mov").exits(1).says("overwrite footage");
    bench.run("frame a.mov -o alias.png").exits(1).says("overwrite footage");
    bench.run("decode a.mov --mosaic -o a.u16").exits(1).says("a.mov: the RAW frame is damaged");
    assert_eq!(bench.files_in("."), ["./a.mov"]);
    assert_eq!(fs::read(bench.path("a.mov")).unwrap(), before);
}

#[test]
fn vulkan_gives_the_same_mosaic_picture_and_proxy_or_says_that_it_is_missing() {
    let bench = Bench::new();
    RawMovie::new(vec![raw_frame(4356, 66, Pattern::Bggr)], 3).write(&bench.path("a.mov")).unwrap();
    let mosaic =
        |backend| bench.ok(&format!("decode a.mov --mosaic --backend {backend} -o -")).stdout;
    assert!(mosaic("vulkan") == mosaic("cpu"));
    bench.ok("frame a.mov --backend vulkan -o a.png");
    assert_eq!(quadrants(&picture(&bench.path("a.png"))), "RGBW");

    // A third of the width is not a size that decoding alone can give.
    let made = bench.ok("proxy a.mov --backend vulkan --json").json().remove(0);
    bench.ok(&format!("frame {} --index 2 -o b.png", bench.relative(&made["proxy"])));
    let proxy = picture(&bench.path("b.png"));
    assert_eq!((quadrants(&proxy), proxy.dimensions()), ("RGBW".into(), (1452, 22)));

    let mut without_a_driver = bench.command("frame a.mov --backend vulkan -o c.png");
    Run::of(without_a_driver.env("VK_ICD_FILENAMES", "none")).exits(1).says("--backend cpu");
}
