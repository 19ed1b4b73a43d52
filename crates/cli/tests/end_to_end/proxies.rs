//! What a proxy keeps of its source, as ffprobe reads it.

use std::path::PathBuf;

use rushes_raw::Pattern;
use rushes_synth::RawMovie;
use serde_json::json;

use crate::support::*;

fn proxy(bench: &Bench, arguments: &str) -> PathBuf {
    path_of(&bench.ok(&format!("proxy --json {arguments}")).json()[0]["proxy"]).into()
}

#[test]
fn every_preset_keeps_rate_frames_timecode_reel_and_all_audio() {
    let bench = Bench::new();
    let audio = "-map 0 -map 1 -map 1 -map 1 -map 1 -ac:a:1 2 -ac:a:3 6 -c:a pcm_s24le";
    bench.film(
        "a.mov",
        &format!("{PICTURE} {TONE} {audio} -timecode 01:00:59;28 -metadata:s:v reel_name=A'0,1;=é"),
    );
    let raw = RawMovie {
        timecode: Some(("01:00:59;28", "A'0,1;=é")),
        audio_channels: vec![1, 2, 1, 6],
        ..raw_movie(60)
    };
    RawMovie { timescale: 30_000, ..raw }.write(&bench.path("raw.mov")).unwrap();
    for source in ["a.mov", "raw.mov"] {
        for (preset, codec) in [("h264", "h264"), ("prores", "prores"), ("dnxhr", "dnxhd")] {
            let path = proxy(&bench, &format!("{source} --preset {preset}"));
            assert_eq!(path, bench.path(format!("library/proxies/{preset}/{source}")));
            let made = ffprobe(&path);
            let expected = json!({"codec_name": codec, "width": 320, "height": 180, "nb_read_packets": "60",
                                  "r_frame_rate": "30000/1001", "avg_frame_rate": "30000/1001"});
            assert_has(made.video(), expected);
            assert_eq!(made.channels(), [1, 2, 1, 6]);
            assert_eq!(
                (made.tag("timecode"), made.tag("reel_name")),
                (Some("01:00:59;28"), Some("A'0,1;=é"))
            );
            assert!(source == "a.mov" || quadrants(&picture(&path)) == "RGBW");
        }
    }
}

#[test]
fn h264_scrubs_and_a_silent_clip_stays_silent() {
    let bench = Bench::new();
    bench.film("a.mkv", PICTURE);
    let path = proxy(&bench, "a.mkv");
    let flags = packets(&path, "flags");
    let keyframes: Vec<_> =
        (0..60).filter(|&at| flags[at].as_str().unwrap().starts_with('K')).collect();
    assert_eq!(keyframes, [0, 12, 24, 36, 48]);
    let made = ffprobe(&path);
    // Matroska's milliseconds are put back on the frame grid.
    assert_has(
        made.video(),
        json!({"has_b_frames": 0, "avg_frame_rate": "30000/1001", "pix_fmt": "yuv420p"}),
    );
    assert_eq!((made.channels().len(), made.tag("timecode")), (0, None));
}

#[test]
fn the_size_is_a_whole_fraction_with_even_sides_and_the_same_shape() {
    let bench = Bench::new();
    for (width, height, expected) in
        [(321, 181, (320, 180)), (2050, 200, (1024, 100)), (90, 6144, (30, 2048))]
    {
        let name = format!("{width}.mkv");
        bench.film(&name, &format!("-f lavfi -i testsrc=s={width}x{height}:d=0.1 -c:v ffv1"));
        let made = ffprobe(&proxy(&bench, &name));
        assert_has(made.video(), json!({"width": expected.0, "height": expected.1}));
        let aspect = number(&made.video()["display_aspect_ratio"]);
        assert!((aspect * f64::from(height) / f64::from(width) - 1.0).abs() < 1e-3, "{aspect}");
    }
    let frames = vec![raw_frame(6144, 96, Pattern::Gbrg)];
    RawMovie { is_turned: true, ..RawMovie::new(frames, 2) }.write(&bench.path("raw.mov")).unwrap();
    let shown = picture(&proxy(&bench, "raw.mov"));
    assert_eq!((quadrants(&shown), shown.dimensions()), ("BRWG".into(), (32, 2048)));
}

#[test]
fn a_variable_rate_keeps_its_timestamps_and_an_edit_list_its_frames() {
    let bench = Bench::new();
    bench.film(
        "a.mp4",
        &format!("{PICTURE} -vf select=lt(n\\,20)+not(mod(n\\,7)) -fps_mode passthrough"),
    );
    let timing = vec![(10, 1000), (3, 2500), (1, 9000)];
    let raw = RawMovie { timing, timecode: Some(("10:00:00:00", "R")), ..raw_movie(0) };
    raw.write(&bench.path("raw.mov")).unwrap();
    for (source, preset) in
        [("a.mp4", "h264"), ("raw.mov", "h264"), ("raw.mov", "prores"), ("raw.mov", "dnxhr")]
    {
        let (made, source) =
            (proxy(&bench, &format!("{source} --preset {preset}")), bench.path(source));
        assert_eq!(packets(&made, "pts_time"), packets(&source, "pts_time"));
        let [made_s, source_s] =
            [made, source].map(|path| number(&ffprobe(&path).video()["duration"]));
        assert!((made_s - source_s).abs() < 0.002, "{made_s} for {source_s}");
    }

    bench.film("whole.mp4", "-f lavfi -i testsrc2=s=64x36:r=25:d=2");
    bench.film("trimmed.mp4", "-ss 0.4 -i whole.mp4 -c copy");
    assert_eq!(packets(&proxy(&bench, "trimmed.mp4"), "pts").len(), 40);
}

#[test]
fn timecode_is_kept_at_its_own_rate_and_from_any_container() {
    let bench = Bench::new();
    bench.film("df.mov", "-f lavfi -i testsrc2=s=64x36:r=60000/1001:d=0.2 -timecode 01:00:59;58");
    assert_eq!(ffprobe(&proxy(&bench, "df.mov")).tag("timecode"), Some("01:00:59;58"));
    bench.film("a.mxf", "-f lavfi -i testsrc2=s=64x36:r=25:d=0.2 -timecode 23:59:59:24");
    assert_eq!(ffprobe(&proxy(&bench, "a.mxf")).tag("timecode"), Some("23:59:59:24"));
}

#[test]
fn a_track_that_cannot_be_decoded_is_left_out_with_a_warning() {
    let bench = Bench::new();
    bench.film(
        "a.mov",
        &format!("{PICTURE} {TONE} -map 0 -map 1 -map 1 -c:a:0 pcm_s16le -c:a:1 aac -ac:a:1 2"),
    );
    bench.patch("a.mov", b"sowt", 0, b"zzzz");
    // A sample size of 0 keeps FFmpeg from guessing that it is PCM.
    bench.patch("a.mov", b"zzzz", 22, &[0, 0]);
    let run = bench.ok("proxy a.mov --json").says("audio track 1 (zzzz) cannot be decoded");
    assert_eq!(ffprobe(path_of(&run.json()[0]["proxy"])).channels(), [2]);
}

#[test]
fn iso_pcm_of_24_bits_does_not_turn_to_noise() {
    let bench = Bench::new();
    bench.film("a.mov", &format!("{PICTURE} {TONE} -c:a pcm_s24le"));
    let sound = |path: &PathBuf| decode(path, "-map 0:a -f s24le");
    let tone = sound(&bench.path("a.mov"));
    // FFmpeg 5.1 cannot write `ipcm`, so QuickTime's description is rewritten as ISO's.
    let entry = b"ipcm\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\x01\0\x10\0\0\0\0\xBB\x80\0\0\0\0\0\x0EpcmC\0\0\0\0\x01\x18\0\0\0\0free";
    bench.patch("a.mov", b"in24", 0, entry);
    assert!(sound(&proxy(&bench, "a.mov")) == tone);
}

#[test]
fn full_range_is_converted_and_fields_are_kept() {
    let bench = Bench::new();
    bench.film("full.mp4", "-f lavfi -i color=white:64x36:d=0.2 -vf scale=out_range=pc -color_range pc -pix_fmt yuv420p");
    let made = proxy(&bench, "full.mp4");
    assert_eq!(ffprobe(&made).video()["color_range"], "tv");
    assert_eq!(decode(&made, "-frames:v 1 -f rawvideo")[0], 235);

    bench.film("fields.mov", &format!("{PICTURE} -vf setfield=bff -c:v prores -flags +ildct"));
    for preset in ["h264", "prores"] {
        let made = ffprobe(&proxy(&bench, &format!("fields.mov --preset {preset}")));
        assert!(made.video()["field_order"].as_str().unwrap().starts_with('b'), "{preset}");
        assert_eq!(made.video()["avg_frame_rate"], "30000/1001");
    }
    bench.run("proxy fields.mov --preset dnxhr").exits(1).says("interlaced. Use the prores preset");
    bench.run("proxy full.mp4 --preset dnxhr").exits(1).says("256x120. Use the prores preset");
}
