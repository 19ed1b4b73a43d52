//! MXF headers, which are read with no ffprobe, beside what ffprobe makes of them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rushes_media::{StreamId, read_header};
use rushes_synth::shared;
use serde_json::{Value, json};

use crate::support::*;

const ATOM: &str = "-an -f mxf_opatom";
const DNXHR: &str = "-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p";
/// The start of a set's key. One more byte says which set it is.
const SET: &[u8] = b"\x02\x53\x01\x01\x0D\x01\x01\x01\x01\x01";

/// The FFmpeg on the path, and FFmpeg 9 if there is one.
fn ffmpegs() -> Vec<PathBuf> {
    let newest = Some(ffmpeg9()).filter(|it| is_installed(it));
    if newest.is_none() {
        eprintln!("SKIPPED a comparison with FFmpeg 9: set FFMPEG9 to it");
    }
    ["ffmpeg".into()].into_iter().chain(newest).collect()
}

fn report(ffmpeg: &Path, options: &str, path: &Path) -> Value {
    let mut ffprobe = Command::new(ffmpeg.with_file_name("ffprobe"));
    ffprobe.args(["-v", "quiet", "-of", "json"]).args(options.split(' ')).arg(path);
    Run::of(&mut ffprobe).exits(0).json().remove(0)
}

fn probe(bench: &Bench, path: impl AsRef<Path>) -> Value {
    let mut command = bench.command("probe --json");
    Run::of(command.env("RUSHES_FFPROBE", "not-installed").arg(path.as_ref())).json().remove(0)
}

#[track_caller]
fn assert_streams_equal_ffprobe(path: &Path, what: &str) {
    let ours = read_header(File::open(path).unwrap(), path).unwrap().metadata;
    let sound = ours.audio.iter().map(|it| (it.stream, json!(it.channels)));
    let ours =
        Vec::from_iter(ours.video.map(|it| (it.stream, Value::Null)).into_iter().chain(sound));
    for ffmpeg in ffmpegs() {
        let streams = report(&ffmpeg, "-show_streams", path)["streams"].take();
        let streams = (0..).zip(streams.as_array().unwrap());
        let theirs = streams.filter(|(_, it)| it["codec_type"] != "data");
        let theirs = theirs.map(|(index, it)| (StreamId::Index(index), it["channels"].clone()));
        assert_eq!(ours, Vec::from_iter(theirs), "{what}, by {ffmpeg:?}");
    }
}

/// Compares all that both give, and returns ours.
#[track_caller]
fn assert_equals_ffprobe(bench: &Bench, path: &Path, what: &str) -> Value {
    let (ours, theirs) = (probe(bench, path), ffprobe(path));
    let same = |key: &str, value: Value| assert_eq!(ours[key], value, "{key} of {what}");
    let tracks = theirs.streams("audio").into_iter().map(|it| {
        let sample_rate_hz = number(&it["sample_rate"]) as u32;
        json!({"codec": it["codec_name"], "channels": it["channels"], "sample_rate_hz": sample_rate_hz})
    });
    same("audio_tracks", tracks.collect());
    same("reel", theirs.tag("reel_name").into());
    theirs.tag("timecode").into_iter().for_each(|timecode| same("timecode", timecode.into()));
    let Some(video) = theirs.streams("video").pop() else { return ours };

    same("codec", video["codec_name"].clone());
    same("width", video["width"].clone());
    same("height", video["height"].clone());
    same("frame_rate", video["r_frame_rate"].clone());
    let frames = number(&video["duration"]) * number(&video["r_frame_rate"]);
    same("frames", json!(frames.round() as u64));
    same("pixel_aspect", video["sample_aspect_ratio"].as_str().unwrap().replace(':', "/").into());
    if video["codec_name"] != "jpeg2000" {
        same("profile", video["profile"].clone());
    }
    let depth = video["bits_per_raw_sample"].as_str().map_or(8, |bits| bits.parse().unwrap());
    same("bit_depth", depth.into());
    same("full_range", (video["color_range"] == "pc").into());
    same("colour_primaries", video["color_primaries"].clone());
    same("colour_transfer", video["color_transfer"].clone());
    same("colour_matrix", video["color_space"].as_str().filter(|&it| it != "gbr").into());

    // Of the order, ffprobe repeats what the descriptor says, which FFmpeg itself writes wrong.
    let order = if video["field_order"] == "progressive" {
        "progressive"
    } else {
        let frames = report("ffmpeg".as_ref(), "-select_streams v -show_frames", path);
        if frames["frames"][0]["top_field_first"] == 1 { "top_first" } else { "bottom_first" }
    };
    same("field_order", order.into());
    ours
}

/// Each case is a size, a rate and options.
fn compare_all(cases: &[&str]) {
    let bench = Bench::new();
    let path = bench.path("a.mxf");
    for ffmpeg in ffmpegs() {
        for case in cases {
            let [size, rate, options] = Vec::from_iter(case.splitn(3, ' '))[..] else { panic!() };
            let line = format!(
                "-v error -y -f lavfi -i color=s={size}:r={rate} -f lavfi -i sine=r=48000 -t 0.12 {options}"
            );
            Run::of(Command::new(&ffmpeg).args(line.split_whitespace()).arg(&path)).exits(0);
            let ours = assert_equals_ffprobe(&bench, &path, &format!("{case}, by {ffmpeg:?}"));
            assert_has(&ours, json!({"status": "online", "container": "mxf", "camera": null}));
        }
    }
}

#[test]
fn mpeg_2_and_d_10_equal_ffprobe() {
    compare_all(&[
        "320x180 25 -c:v mpeg2video -ac 2",
        "720x576 25 -flags +ildct+ilme -vf setfield=tff,setdar=16/9 -bf 2",
        "720x480 30000/1001 -flags +ildct+ilme -vf setfield=bff,setdar=4/3 -timecode 01:00:00;00",
        "1440x1080 24000/1001 -pix_fmt yuv422p -vf setdar=16/9 -map 0 -map 1 -map 1 -c:a pcm_s24le",
        &format!("352x240 25 -c:v mpeg2video -vf setsar=10/7 {ATOM}"),
        "720x608 25 -pix_fmt yuv422p -g 1 -b:v 30M -minrate 30M -maxrate 30M -bufsize 1200000 \
         -rc_init_occupancy 1200000 -flags +ildct+low_delay -intra_vlc 1 -non_linear_quant 1 \
         -qmax 12 -vf setfield=tff,setdar=4/3 -ac 4 -f mxf_d10",
    ]);
}

#[test]
fn h264_equals_ffprobe() {
    compare_all(&[
        "320x180 60000/1001 -c:v libx264 -timecode 10:00:59;47",
        "320x180 25 -c:v libx264 -preset ultrafast -color_range pc -vf setsar=4/3",
        "320x180 50 -c:v libx264 -pix_fmt yuv422p10le",
        "320x180 25 -c:v libx264 -pix_fmt yuv422p10le -g 1",
        "320x180 25 -c:v libx264 -pix_fmt yuv444p",
        "320x180 25 -c:v libx264 -pix_fmt yuv444p10le -g 1",
        "320x240 25 -c:v libx264 -flags +ildct+ilme -vf setfield=tff",
        &format!("1440x1080 25 -c:v libx264 -pix_fmt yuv420p10le -avcintra-class 50 {ATOM}"),
    ]);
}

#[test]
fn dnxhd_and_prores_equal_ffprobe() {
    compare_all(&[
        &format!("320x180 24 {DNXHR} -metadata reel_name=A001 {ATOM}"),
        "320x180 24 -c:v dnxhd -profile:v dnxhr_hqx -pix_fmt yuv422p10le",
        "320x180 24 -c:v dnxhd -profile:v dnxhr_444 -pix_fmt gbrp10le",
        "1440x1080 25 -c:v dnxhd -b:v 120M -pix_fmt yuv422p -flags +ildct -vf setfield=tff,setdar=16/9",
        &format!("320x180 25 -c:v prores -profile:v 0 -vf setsar=2 {ATOM}"),
        "320x256 25 -c:v prores -profile:v 3 -flags +ildct -vf setfield=bff -field_order bb",
        "320x180 25 -c:v prores -profile:v 4 -pix_fmt yuva444p10le",
    ]);
}

#[test]
fn dv_and_jpeg_2000_equal_ffprobe() {
    compare_all(&[
        "720x576 25 -c:v dvvideo -pix_fmt yuv420p -vf setdar=16/9",
        "720x576 25 -c:v dvvideo -pix_fmt yuv422p -vf setfield=tff",
        &format!("720x480 30000/1001 -c:v dvvideo -pix_fmt yuv411p -vf setfield=bff {ATOM}"),
        "1440x1080 25 -c:v dvvideo -pix_fmt yuv422p -vf setdar=16/9,setfield=tff",
        "960x720 50 -c:v dvvideo -pix_fmt yuv422p -vf setdar=16/9",
        "320x180 24 -c:v jpeg2000 -pix_fmt rgb48le",
        &format!("322x182 24 -c:v jpeg2000 -pix_fmt yuv422p -format j2k {ATOM}"),
    ]);
}

/// DNxHR has no tags of its own to fall back on, but for its matrix.
#[test]
fn colour_labels_equal_ffprobe() {
    let cases = [
        ("smpte170m", "bt470m", "bt470bg"),
        ("bt470bg", "smpte240m", "smpte240m"),
        ("bt709", "bt709", "bt709"),
        ("bt2020", "smpte2084", "bt2020nc"),
        ("bt2020", "arib-std-b67", "bt2020nc"),
        ("bt2020", "bt2020-10", "bt2020nc"),
        ("smpte428", "smpte428", "bt709"),
        ("smpte432", "linear", "bt709"),
        ("bt709", "iec61966-2-4", "bt709"),
    ];
    let cases = cases.map(|(primaries, transfer, matrix)| {
        let tags = format!("color_primaries={primaries}:color_trc={transfer}:colorspace={matrix}");
        format!("256x144 25 {DNXHR} -vf setparams={tags}")
    });
    compare_all(&cases.each_ref().map(String::as_str));
}

#[test]
fn real_files_equal_ffprobe_and_have_their_published_timecodes() {
    let (Some(footage), Some(samples)) = (shared("footage"), shared("samples/mxf")) else { return };
    let bench = Bench::new();
    let files = [&footage, &samples].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut files = Vec::from_iter(files.map(|entry| entry.unwrap().path()));
    // FFmpeg cannot open the file of ACES.
    files
        .retain(|it| it.extension() == Some("mxf".as_ref()) && !it.ends_with("imf_aces_reel1.mxf"));
    assert!(files.len() >= 9);
    for path in files {
        let ours = assert_equals_ffprobe(&bench, &path, &path.display().to_string());
        assert_eq!(ours["camera"], Value::Null, "{path:?}");
        assert_streams_equal_ffprobe(&path, &path.display().to_string());
    }
    assert_has(
        &probe(&bench, samples.join("avid_opatom_onemore_truncated.mxf")),
        json!({"timecode": "01:02:31:06", "reel": "LTD16832", "frames": 909, "status": "unreadable"}),
    );
    assert_has(
        &probe(&bench, footage.join("avid_opatom_dnxhd_a_truncated.mxf")),
        json!({"timecode": "02:00:00:00", "created": "2017-05-26T23:08:11Z"}),
    );
    assert_has(
        &probe(&bench, samples.join("avid_title.mxf")),
        json!({"timecode_rate": "24000/1001", "created": "2013-07-01T22:44:58Z"}),
    );
}

#[test]
fn each_codec_gets_its_thumbnail_and_proxy() {
    let bench = Bench::new();
    let codecs = ["-c:v libx264", DNXHR, "-c:v prores", "-s 720x576 -c:v dvvideo"];
    for (number, codec) in codecs.iter().enumerate() {
        bench.film(&format!("root/{number}.mxf"), &format!("{QUADRANTS} -t 0.2 {codec} {ATOM}"));
    }
    bench.ok("scan root");
    bench.ok("proxy");
    let pictures = bench.list("").into_iter().flat_map(|clip| {
        ["thumbnail", "proxy"].map(|kind| quadrants(&picture(path_of(&clip[kind]))))
    });
    assert_eq!(Vec::from_iter(pictures), ["RGBW"; 8]);
    if let Some(title) = shared("samples/mxf/avid_title.mxf") {
        Run::of(bench.command("proxy --out out").arg(title)).exits(0);
    }
}

#[test]
fn the_camera_and_date_are_read_and_sound_alone_has_its_timecode() {
    let bench = Bench::new();
    let tags = "-metadata company_name=Sony -metadata product_name=PXW-FS7 \
                -metadata creation_time=2024-03-09T14:02:11Z";
    bench.film("camera.mxf", &format!("{PICTURE} -t 0.2 {tags}"));
    let expected = json!({"camera": "Sony PXW-FS7", "created": "2024-03-09T14:02:11Z"});
    assert_has(&probe(&bench, "camera.mxf"), expected);

    let sound = bench.film("sound.mxf", &format!("{TONE} -timecode 10:00:00:00 -f mxf_opatom"));
    let expected = json!({"timecode": "10:00:00:00", "duration_s": 2.0, "created": null});
    assert_has(&assert_equals_ffprobe(&bench, &sound, "sound"), expected);
}

/// As Avid's files are, whose material package has no timecode.
#[test]
fn the_timecode_is_the_tapes_at_the_place_that_the_file_starts() {
    let bench = Bench::new();
    let options = "-t 0.2 -c:v mpeg2video -timecode 00:59:59;00 -metadata reel_name=A001";
    let mut bytes = fs::read(bench.film("a.mxf", &format!("{PICTURE} {options} {ATOM}"))).unwrap();
    let ends = |bytes: &[u8], wanted: &[u8]| {
        let places = bytes.windows(wanted.len()).enumerate().filter(|it| it.1 == wanted);
        Vec::from_iter(places.map(|(at, _)| at + wanted.len()))
    };
    // The material package's timecode becomes filler, and the file package's clip starts later.
    let (timecode, start) =
        (ends(&bytes, &[SET, &[0x14]].concat())[0], ends(&bytes, b"\x12\x01\0\x08")[1]);
    bytes[timecode - 1] = 0x09;
    bytes[start..start + 8].copy_from_slice(&1900u64.to_be_bytes());
    let path = bench.write("a.mxf", &bytes);
    let expected = json!({"timecode": "01:01:02;12", "reel": "A001"});
    assert_has(&assert_equals_ffprobe(&bench, &path, "a clip of a tape"), expected);
}

#[test]
fn a_file_that_was_streamed_cut_or_given_a_run_in_is_read() {
    let bench = Bench::new();
    let whole = fs::read(bench.film("a.mxf", PICTURE)).unwrap();
    bench.write("streamed.mxf", &decode(&bench.path("a.mxf"), "-c copy -f mxf"));
    bench.write("run-in.mxf", &[&[7; 999], &whole[..]].concat());
    bench.write("renamed.mov", &whole);
    for name in ["streamed.mxf", "run-in.mxf", "renamed.mov"] {
        assert_has(&probe(&bench, name), json!({"status": "online", "frames": 60}));
    }
    for end in [3000, whole.len() / 2] {
        bench.write("cut.mxf", &whole[..end]);
        let clip = bench.run("probe --json cut.mxf").json().remove(0);
        assert!(clip["error"].as_str().unwrap().contains("cut short"), "{clip}");
    }
}

/// Tracks are changed in place, to be as they are in Avid's and P2's atoms.
#[test]
fn streams_have_the_numbers_that_ffmpeg_gives_them() {
    let bench = Bench::new();
    let options =
        format!("{PICTURE} {TONE} -t 0.2 -map 0 -map 1 -map 1 -map 1 -ac:a:1 2 -ac:a:2 3");
    let whole = fs::read(bench.film("a.mxf", &options)).unwrap();
    let after = |from: usize, bytes: &[u8]| {
        from + whole[from..].windows(bytes.len()).position(|it| it == bytes).unwrap() + bytes.len()
    };
    let second_set = |class| {
        let key = [SET, &[class]].concat();
        after(after(0, &key), &key)
    };
    // The material package comes first, with its timecode, its picture, and then its sound.
    let clip = second_set(0x11);
    let sequence = after(second_set(0x0F), &[SET, &[0x0F]].concat());
    for (what, at, byte, channels) in [
        ("nothing", 0, 0x06, &[1, 2, 3][..]),
        ("a track in another file", after(clip, b"\x11\x01\0\x20") + 30, 0xEE, &[2, 3]),
        ("a track that its package lacks", after(clip, b"\x11\x02\0\x04") + 3, 0xEE, &[2, 3]),
        ("a track of filler", clip - 1, 0x09, &[2, 3]),
        ("a track of another kind", after(sequence, b"\x02\x01\0\x10") + 12, 0x03, &[2, 3]),
    ] {
        let mut bytes = whole.clone();
        bytes[at] = byte;
        let path = bench.write("b.mxf", &bytes);
        let ours = read_header(File::open(&path).unwrap(), &path).unwrap().metadata;
        assert!(ours.audio.iter().map(|it| &it.channels).eq(channels), "{what}: {ours:?}");
        assert_streams_equal_ffprobe(&path, what);
    }
}

#[test]
fn essence_that_is_not_known_here_is_left_to_ffprobe() {
    let bench = Bench::new();
    bench.film("a.mxf", &format!("{PICTURE} {TONE} -t 0.2 -timecode 10:00:00:00"));
    // The sound's mapping becomes that of MPEG audio, wherever it is named.
    let mut bytes = fs::read(bench.path("a.mxf")).unwrap();
    for at in 0..bytes.len() - 8 {
        if bytes[at..].starts_with(b"\x0D\x01\x03\x01\x02\x06\x03\x00") {
            bytes[at + 5..at + 8].copy_from_slice(b"\x04\x40\x01");
        }
    }
    let path = bench.write("a.mxf", &bytes);
    let clip = bench.ok("probe --json a.mxf").json().remove(0);
    assert_has(&clip, json!({"codec": "mpeg2video", "frames": 6, "timecode": "10:00:00:00"}));
    assert_eq!(clip["audio_tracks"][0]["codec"], "mp2");
    assert_eq!(ffprobe(&path).streams("audio")[0]["codec_name"], "mp2");
    assert!(probe(&bench, "a.mxf")["error"].as_str().unwrap().contains("ffprobe"));
}

#[test]
fn a_file_has_channel_labels_if_ffprobe_finds_a_layout() {
    for name in ["samples/mxf/imf_audio_51.mxf", "footage/op1a_d10_imx_tc_4ch.mxf"] {
        let Some(path) = rushes_synth::shared(name) else { return };
        let layout = ffprobe(&path).streams("audio")[0]["channel_layout"].clone();
        let found = rushes_media::mxf::has_channel_labels(std::fs::File::open(path).unwrap());
        assert_eq!(found.unwrap(), layout.as_str().is_some_and(|it| it != "unknown"), "{name}");
    }
}
