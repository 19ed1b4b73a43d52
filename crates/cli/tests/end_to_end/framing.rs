//! Pictures that are cropped, change their size or are transparent look alike in a thumbnail, a
//! still, a preview and a proxy, under each FFmpeg.

#![cfg(target_os = "linux")]

use std::fs;

use image::RgbImage;
use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::numbered::*;
use crate::support::*;

/// Where a picture is bright, as hundredths of its width and height: left, top, right and bottom.
fn bright_box(picture: &RgbImage) -> [u32; 4] {
    let bright = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[1] > 128);
    let (across, down) = (|| bright().map(|it| it.0), || bright().map(|it| it.1));
    let share =
        |at: Option<u32>, whole: u32| (100 * at.expect("something bright") + whole / 2) / whole;
    let (width, height) = picture.dimensions();
    [
        share(across().min(), width),
        share(down().min(), height),
        share(across().max().map(|it| it + 1), width),
        share(down().max().map(|it| it + 1), height),
    ]
}

/// Checks the last frame of each clip in `clips`, which is given with its number and its bright box.
fn check(bench: &Bench, expected: impl Fn(&Value) -> (usize, [u32; 4])) {
    for ffmpeg in &each_ffmpeg() {
        let _ = fs::remove_dir_all(bench.path("library"));
        bench.run_with(ffmpeg, "scan clips").exits(0);
        let app = App::start(&mut bench.command_with(ffmpeg, "serve"));
        let last_of = |movie: &std::path::Path| {
            image::load_from_memory(&decode(
                movie,
                "-vf reverse -frames:v 1 -c:v png -f image2pipe",
            ))
            .unwrap()
            .into()
        };
        for clip in bench.list("") {
            let ((frame, bright), id, path) =
                (expected(&clip), &clip["id"], bench.relative(&clip["path"]));
            bench.run_with(ffmpeg, &format!("frame {path} --index {frame} -o still.png")).exits(0);
            let mut pictures = vec![
                ("still", picture(&bench.path("still.png"))),
                (
                    "preview",
                    last_of(
                        &bench.write("preview.mp4", &app.bytes(&format!("clips/{id}/preview"))),
                    ),
                ),
            ];
            let made = bench.run_with(ffmpeg, &format!("proxy {path} --size full --json")).exits(0);
            assert_eq!(made.stderr.contains("transparent"), clip["has_alpha"] == true, "{path}");
            pictures.push(("proxy", last_of(path_of(&made.json()[0]["proxy"]))));
            pictures
                .extend((frame < 25).then(|| ("thumbnail", picture(path_of(&clip["thumbnail"])))));
            for (kind, picture) in pictures {
                let found = bright_box(&picture);
                let is_near = found.iter().zip(bright).all(|(a, b)| a.abs_diff(b) <= 1);
                assert!(is_near, "{ffmpeg:?}: the {kind} of {path} has {found:?}, not {bright:?}");
            }
        }
    }
}

#[test]
fn a_clean_aperture_is_not_applied_and_an_encoders_padding_is_cut_off() {
    let bench = Bench::new();
    let square =
        |size| format!("-f lavfi -i color=black:s={size}:d=0.12,drawbox=32:18:96:90:white:fill");
    bench.film("clips/aperture.mov", &format!("{} -c:v v210", square("320x180")));
    bench.patch(
        "clips/aperture.mov",
        b"clap",
        4,
        [320, 1, 134, 1].map(u32::to_be_bytes).as_flattened(),
    );
    for (name, codec) in [("h264", "libx264"), ("hevc", "libx265"), ("turned", "libx265")] {
        let name = format!("clips/{name}.mp4");
        bench.film(
            &name,
            &format!("{} -c:v {codec} -x265-params log-level=none", square("320x192")),
        );
        bench.patch(&name, b"stsd", 46, &180u16.to_be_bytes());
        bench.patch(&name, b"tkhd", 84, &180u16.to_be_bytes());
    }
    bench.orient("clips/turned.mp4", [0, 1, -1, 0]);
    check(&bench, |clip| {
        assert_has(clip, json!({"width": 320, "height": 180, "pixel_aspect": "1/1"}));
        (2, if clip["rotation"] == 90 { [40, 10, 90, 40] } else { [10, 10, 40, 60] })
    });
}

#[test]
fn what_is_transparent_is_black() {
    let bench = Bench::new();
    let title = "-f lavfi -i color=s=320x180:d=0.12,format=rgba,\
                 geq=r=255:g=255:b=255:a='255*between(X,32,127)*between(Y,18,107)'";
    for (name, codec) in [
        ("prores.mov", "prores_ks -profile:v 4444 -pix_fmt yuva444p10le"),
        ("animation.mov", "qtrle"),
        ("png.mov", "png"),
        ("ffv1.mkv", "ffv1 -pix_fmt yuva420p"),
        ("vp9.webm", "libvpx-vp9 -pix_fmt yuva420p"),
    ] {
        bench.film(&format!("clips/{name}"), &format!("{title} -c:v {codec}"));
    }
    check(&bench, |_| (2, [10, 10, 40, 60]));
}

#[test]
fn after_a_change_of_size_frames_keep_their_shape_and_their_numbers() {
    let bench = Bench::new();
    let half = |picture: &str, options: &str| {
        let path = bench.film(
            "half.ts",
            &format!("{picture} -f lavfi -i sine=d=2 -c:v libx264 -c:a ac3 {options}"),
        );
        fs::read(path).unwrap()
    };
    let (wide, tall) = (numbered("25", 50, "320:180"), "-f lavfi -i color=white:s=180x320:d=2");
    bench.write("clips/turns.ts", &[half(&wide, ""), half(tall, "-output_ts_offset 2.1")].concat());
    bench.film("clips/turns.mkv", "-i clips/turns.ts -c copy");
    check(&bench, |_| (59, [34, 0, 66, 100]));

    let larger =
        format!("{},trim=start_frame=50,setpts=PTS-STARTPTS", numbered("25", 100, "640:360"));
    for (name, options) in [("grows.ts", "-output_ts_offset 2.1"), ("restarts.ts", "")] {
        bench.write(name, &[half(&wide, ""), half(&larger, options)].concat());
        let proxy = bench.ok(&format!("proxy {name} --json")).json().remove(0);
        assert_eq!(numbers_in("ffmpeg".as_ref(), path_of(&proxy["proxy"])), Vec::from_iter(0..100));
        let (app, id) = (App::start(&mut bench.command("serve")), &bench.list(name)[0]["id"]);
        let frames = Vec::from_iter((45..55).chain([99]).chain((45..55).rev()));
        let jpegs =
            frames.iter().flat_map(|frame| app.bytes(&format!("clips/{id}/frame?index={frame}")));
        let jpegs = bench.write("frames.mjpeg", &Vec::from_iter(jpegs));
        assert_eq!(numbers_in("ffmpeg".as_ref(), &jpegs), frames, "{name}");
    }
}

#[test]
fn a_recording_that_crashed_gives_the_frames_that_it_has_and_keeps_its_log_if_the_rest_arrives() {
    let bench = Bench::new();
    let picture = format!("{} {TONE} {CLOSED_GROUPS}", numbered("25", 150, "160:96"));
    let whole = fs::read(
        bench
            .film("whole.mp4", &format!("{picture} -movflags frag_keyframe+empty_moov+delay_moov")),
    )
    .unwrap();
    let starts = packets(&bench.path("whole.mp4"), "pos");
    // In a frame, in the header of a fragment, just after one, and after a frame whose B-frames are lost.
    for (frame, past) in [(110, 5), (100, -20), (75, -8), (106, 0)] {
        let name = format!("{frame}.mp4");
        bench.write(&name, &whole[..(number(&starts[frame]) as isize + past) as usize]);
        for ffmpeg in &each_ffmpeg() {
            let proxy =
                bench.run_with(ffmpeg, &format!("proxy {name} --json")).exits(0).json().remove(0);
            let clip = bench.list(&name).remove(0);
            assert_has(&clip, json!({"status": "online", "frames": frame}));
            assert!(clip["warnings"][0].as_str().unwrap().contains("stops short"));
            let numbers = numbers_in(ffmpeg, path_of(&proxy["proxy"]));
            assert!(numbers.len() == frame && numbers[..frame - 2] == Vec::from_iter(0..frame - 2));
            bench
                .run_with(ffmpeg, &format!("frame {name} --index {} -o last.jpg", frame - 1))
                .exits(0);
            assert_eq!(numbers_in(ffmpeg, &bench.path("last.jpg")), numbers[frame - 1..]);
            fs::remove_file(path_of(&proxy["proxy"])).unwrap();
        }
    }
    bench.ok("tag 110.mp4 --rating 4");
    bench.write("110.mp4", &whole);
    bench.ok("scan 110.mp4");
    let [clip] = &bench.list("110.mp4")[..] else { panic!("it is not one clip") };
    assert_has(clip, json!({"frames": 150, "rating": 4, "warnings": []}));
}
