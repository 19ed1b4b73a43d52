//! Proxies for each editor, and their size, burn-in, hardware encoders and estimate.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

const GREY: &str = "-f lavfi -i color=gray:s=640x360";

fn estimate(bench: &Bench, options: &str) -> Value {
    bench.ok(&format!("proxy --estimate --json {options}")).json().remove(0)
}

#[test]
fn each_editor_gets_its_own_name_and_place_in_the_mirror() {
    let bench = Bench::new();
    bench.small_clip("root/day/C0001.MP4", 1);
    let paths = ["day/C0001.mov", "day/Proxies/C0001_Proxy.mov", "day/Proxy/C0001.mov"];
    for (out, base) in [("--out out", "out"), ("", "library/proxies/h264")] {
        for editor in ["resolve", "premiere", "fcp"] {
            bench.ok(&format!("proxy root --for {editor} {out}")).says("1 proxy made");
        }
        assert_eq!(bench.files_in(base), paths.map(|path| format!("{base}/root/{path}")));
    }
    assert_eq!(bench.files_in("root"), ["root/day/C0001.MP4"]);
}

#[test]
fn proxies_beside_originals_replace_nothing_and_are_not_clips() {
    let bench = Bench::new();
    for (number, name) in (0..).zip(["a.mov", "a.mp4", "b.mp4", "Proxy/b.mov"]) {
        bench.small_clip(format!("root/{name}"), number);
    }
    let cameras_own = fs::read(bench.path("root/Proxy/b.mov")).unwrap();
    for editor in ["resolve", "premiere"] {
        let line = format!("--threads 1 proxy root --beside --for {editor}");
        bench.ok(&line).says("3 proxies made");
        bench.ok(&line).says("0 proxies to make").says("3 there already");
    }
    let expected = "Proxies/MP4/a_Proxy.mov Proxies/a_Proxy.mov Proxies/b_Proxy.mov Proxy/MP4/a.mov \
                    Proxy/MP4/b.mov Proxy/a.mov Proxy/b.mov a.mov a.mp4 b.mp4";
    assert_eq!(bench.files_in("root").join(" ").replace("root/", ""), expected);
    assert_eq!(fs::read(bench.path("root/Proxy/b.mov")).unwrap(), cameras_own);
    assert_eq!(bench.found(""), ["root/a.mov", "root/a.mp4", "root/b.mp4"]);

    // A scan that read the originals again would find them damaged.
    for name in ["a.mov", "a.mp4", "b.mp4"] {
        let file = fs::File::options().write(true).open(bench.path("root").join(name)).unwrap();
        let before = file.metadata().unwrap();
        file.set_len(0).and_then(|()| file.set_len(before.len())).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
    }
    bench.ok("scan --no-thumbnails");
    assert_eq!(bench.found("status:online has:proxy").len(), 3);
}

#[test]
fn a_camera_card_is_written_in_only_when_that_is_allowed() {
    let bench = Bench::new();
    let in_cards = [
        "a/dcim/100",
        "b/Private/x",
        "c/M4ROOT/CLIP",
        "d/XDROOT/Clip",
        "e/BPAV/CLPR",
        "f/AVCHD/BDMV",
        "g/CONTENTS/VIDEO",
        "h/A001.rdm/x",
        "i/A001_C001.RDC",
    ];
    for (number, folder) in (0..).zip(in_cards.iter().chain(&["j/Contents/talks"])) {
        bench.small_clip(format!("root/{folder}/clip.mp4"), number);
    }
    assert_has(&estimate(&bench, "root --beside"), json!({"in_cards": 9, "to_make": 1}));
    let run = bench.run("proxy root --beside").exits(1).says("1 proxy made").says("9 failed");
    run.says("root/a/dcim, which is a camera card").says("--into-cards");
    assert_eq!(bench.files_in("root").len(), 11);

    bench.small_clip("card/loose/clip.mp4", 20);
    bench.write("card/DCIM/100/photo.jpg", b"");
    // The last is a mirror that falls on the card itself.
    for place in ["--beside", "--out card/proxies", "--out ."] {
        bench.run(&format!("proxy card {place}")).exits(1).says("card, which is a camera card");
    }
    assert_eq!(bench.files_in("card").len(), 2);
    bench.ok("proxy card root/a --out elsewhere").says("2 proxies made");
    bench.ok("proxy card --beside --into-cards");
    assert!(bench.path("card/loose/Proxy/clip.mov").is_file());
}

#[test]
fn sizes_divide_the_original_and_do_not_pass_for_each_other() {
    let bench = Bench::new();
    bench.film("a.mp4", "-f lavfi -i testsrc2=s=960x540:d=0.2");
    for (options, width, height, kind) in [
        ("", 960, 540, "h264"),
        ("--size half", 480, 270, "h264 1/2"),
        // A quarter would be 135 high.
        ("--size 250", 192, 108, "h264 1/5"),
        ("--size quarter", 240, 134, "h264 1/4"),
        ("--size full --burn-in", 960, 540, "h264 burnt-in"),
        ("--size full", 960, 540, "h264"),
    ] {
        if options.contains("--burn-in") && !has_drawtext() {
            continue;
        }
        let line = format!("proxy a.mp4 --out out {options}");
        bench.ok(&line).says("1 proxy to make").says("1 proxy made");
        bench.ok(&line).says("0 proxies to make").says("1 there already");
        let proxy = ffprobe(&bench.path("out/a.mov"));
        assert_has(proxy.video(), json!({"width": width, "height": height}));
        assert!(proxy.tag("comment").unwrap().starts_with(&format!("Rushes {kind} proxy of ")));
    }
    bench.run("proxy a.mp4 --size 10").exits(2).says("at least 64");
}

/// Whether a frame of a grey clip shows some text at a place, which FFmpeg is here given word for word.
fn shows(bench: &Bench, movie: &Path, frame: u32, (x, y): Place, text: &str) -> bool {
    bench.write("text.txt", text.as_bytes());
    let style = "font=monospace:fontsize=10:fontcolor=white:box=1:boxcolor=black@0.6:boxborderw=2";
    let draw = format!("drawtext={style}:x={x}:y={y}:expansion=none:textfile=text.txt");
    let model = bench.film("model.mov", &format!("{GREY} -frames:v 1 -vf {draw} -qp 0"));
    let corner = |path: &Path, frame| {
        let (left, top) = (if x == "5" { 0 } else { 320 }, if y == "5" { 0 } else { 340 });
        let crop = format!("trim=start_frame={frame},crop=320:20:{left}:{top}");
        decode(path, &format!("-vf {crop} -frames:v 1 -pix_fmt gray -f rawvideo"))
    };
    let (found, wanted) = (corner(movie, frame), corner(&model, 0));
    found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) < 60)
}

type Place = (&'static str, &'static str);
const NAME: Place = ("5", "5");
const DATE: Place = ("w-tw-5", "5");
const SLATE: Place = ("5", "h-th-5");
const TIMECODE: Place = ("w-tw-5", "h-12");

#[test]
fn the_burnt_in_timecode_is_right_at_drop_frame_midnight_and_half_rate() {
    if !has_drawtext() {
        return;
    }
    let bench = Bench::new();
    bench.film("root/drop.mov", &format!("{GREY}:r=30000/1001:d=0.2 -timecode 01:00:59;28"));
    bench.film("root/tenth.mov", &format!("{GREY}:r=60000/1001:d=0.1 -timecode 00:09:59;59"));
    bench.film("root/late.mov", &format!("{GREY}:r=25:d=0.2 -timecode 23:59:59:24"));
    bench.film(
        "root/gappy.mov",
        &format!(
            "{GREY}:r=25:d=1 -vf select=lt(n\\,9)+gt(n\\,14) -fps_mode vfr -timecode 02:00:00:00"
        ),
    );
    let half = fs::File::options()
        .read(true)
        .write(true)
        .open(bench.film("root/half.mov", &format!("{GREY}:r=50:d=0.2")));
    let start =
        rushes_media::Timecode::parse("10:00:00:24", rushes_media::Rate::new(25, 1).unwrap());
    rushes_media::mov::add_timecode_track(&half.unwrap(), start.unwrap(), None).unwrap();
    bench.ok("proxy root --burn-in --preset dnxhr --out out");
    let reads = |name, frame, label| {
        shows(&bench, &bench.path(format!("out/root/{name}.mov")), frame, TIMECODE, label)
    };
    for (name, frame, label) in [
        ("drop", 1, "01:00:59;29"),
        ("drop", 2, "01:01:00;02"),
        ("tenth", 1, "00:10:00;00"),
        ("late", 1, "00:00:00:00"),
        ("gappy", 9, "02:00:00:15"),
        ("half", 1, "10:00:00:24"),
        ("half", 2, "10:00:01:00"),
    ] {
        assert!(reads(name, frame, label), "frame {frame} of {name} is not {label}");
    }
    assert!(!reads("drop", 2, "01:01:00;00"));
}

#[test]
fn a_template_is_drawn_on_proxies_and_renders_and_a_change_to_it_remakes_a_proxy() {
    if !has_drawtext() {
        return;
    }
    let bench = Bench::new();
    let tags = "-timecode 10:00:00:00 -metadata creation_time=2024-03-09T10:00:00Z";
    bench.film("a.mov", &format!("{GREY}:d=0.4 {tags} -metadata:s:v reel_name=A001"));
    bench.ok("tag a.mov --field scene=4A --field Take=2");
    let template = "--burn-in=date,REEL,scene,take,timecode";
    let proxy = format!("proxy a.mov --preset dnxhr --out out {template}");
    bench.ok(&proxy).says("1 proxy made");
    bench.ok(&proxy).says("1 there already");
    bench.ok("tag a.mov --field Take=3");
    bench.ok(&proxy).says("1 proxy made");
    bench.ok("mark a.mov --at 4 --to 7");
    bench.ok(&format!("render a.mov -o cut.mp4 {template} --watermark %{{n}}:NOT_FOR_AIR"));
    for (movie, timecode) in [("out/a.mov", "10:00:00:01"), ("cut.mp4", "10:00:00:05")] {
        let texts = [(DATE, "2024-03-09"), (SLATE, "A001  Scene 4A  Take 3"), (TIMECODE, timecode)];
        for (place, text) in texts {
            assert!(shows(&bench, &bench.path(movie), 1, place, text), "{movie} lacks {text}");
        }
        let drawn = picture(&bench.path(movie));
        let is_plain = |x, y| drawn[(x, y)][1].abs_diff(drawn[(320, 180)][1]) < 9;
        assert!((0..100).all(|x| is_plain(x, 8)), "{movie} has a name");
        assert_eq!((270..370).all(|x| is_plain(x, 334)), movie == "out/a.mov", "the watermark");
    }
    bench.run("proxy a.mov --burn-in=lens").exits(2).says("name, timecode, reel");
}

#[test]
fn any_name_is_burnt_in_as_text_and_raw_gets_it_too() {
    if !has_drawtext() {
        return;
    }
    let bench = Bench::new();
    let name = r"50% 'é' a:b,c;[d] \ %{n}";
    fs::rename(
        bench.film("a.mov", &format!("{GREY}:d=0.1")),
        bench.path(format!("root/{name}.mov")),
    )
    .unwrap();
    raw_movie(2).write(&bench.path("root/raw.mov")).unwrap();
    bench.ok("proxy root --burn-in --preset dnxhr --out out");
    assert!(shows(&bench, &bench.path(format!("out/root/{name}.mov")), 0, NAME, name));

    bench.ok("proxy root/raw.mov --preset dnxhr --out clean");
    let [burnt, clean] = ["out", "clean"].map(|it| picture(&bench.path(it).join("root/raw.mov")));
    assert_eq!(quadrants(&burnt), "RGBW");
    let differs = |y| (0..320).any(|x| burnt[(x, y)][1].abs_diff(clean[(x, y)][1]) > 90);
    assert_eq!([7, 90, 173].map(differs), [true, false, true]);
}

#[test]
fn an_ffmpeg_that_cannot_draw_text_is_named_as_the_cause() {
    let bench = Bench::new();
    bench.small_clip("a.mp4", 1);
    let lacking = r#"case "$*" in *drawtext*) echo "No such filter: 'drawtext'" >&2; exit 1;; esac
        exec ffmpeg "$@""#;
    let tool = bench.script("tool", lacking);
    let run = |line| Run::of(bench.command(line).env("RUSHES_FFMPEG", &tool));
    run("proxy a.mp4 --burn-in")
        .exits(1)
        .says("cannot draw text (No such filter")
        .says("ffmpeg-full");
    run("proxy a.mp4").exits(0);
    let checks = run("doctor --json").exits(0).json();
    let check = checks.iter().find(|it| it["name"] == "burn-in").unwrap();
    assert_has(check, json!({"ok": false, "required": false}));
    assert!(check["remedy"].as_str().unwrap().contains("brew install ffmpeg-full"));

    bench.script("tool", &lacking.replace("No such filter:", "Cannot find a valid font for"));
    run("proxy a.mp4 --burn-in").exits(1).says("Install a font");
}

/// Has x264 play the encoder in `$WORKS`, fails on `bad.mp4` with it, and logs each H.264 encoder.
/// NVENC claims success and writes nothing.
const GRAPHICS_CARD: &str = r#"all="$*"
    for word; do
        shift
        case $word in h264_*|libx264) echo $word >> "$0.log";; esac
        case $word in
            "$WORKS") case $all in *bad.mp4*) exit 1;; esac; word=libx264;;
            h264_nvenc) exit 0;;
            h264_*) exit 1;;
        esac
        set -- "$@" "$word"
    done
    exec ffmpeg "$@""#;

#[test]
fn hardware_is_used_only_after_a_trial_and_software_steps_in() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.small_clip("root/bad.mp4", 2);
    let tool = bench.script("tool", GRAPHICS_CARD);
    let run = |works: &str, line: &str| {
        let log = bench.write("tool.log", b"");
        let mut command = bench.command(&format!("--threads 1 {line}"));
        let run = Run::of(command.env("RUSHES_FFMPEG", &tool).env("WORKS", works)).exits(0);
        (run, fs::read_to_string(log).unwrap().replace("h264_", "").replace('\n', " "))
    };
    let (made, encoders) = run("h264_qsv", "proxy root --hardware --json --out one");
    assert_eq!(encoders, "videotoolbox nvenc qsv qsv qsv libx264 ");
    assert_eq!(made.json()[0]["warnings"], json!([]));
    made.says("bad.mp4: it was encoded in software, as h264_qsv failed on it");

    let (made, encoders) = run("none", "proxy root --hardware --out two");
    assert_eq!(encoders, "videotoolbox nvenc qsv vaapi amf libx264 libx264 ");
    made.says("no hardware encoder passed a trial").says("2 proxies made");
    assert_eq!(run("h264_qsv", "proxy root --out three").1, "libx264 libx264 ");

    let checks = run("h264_amf", "doctor --json").0.json();
    let check = checks.iter().find(|it| it["name"] == "hardware H.264").unwrap();
    assert_eq!(check["detail"], "h264_amf passed a trial");
}

#[test]
fn the_estimate_counts_what_is_still_to_make_and_writes_nothing() {
    let bench = Bench::new();
    bench.film("root/a.mov", &format!("-f lavfi -i testsrc2=s=1280x720:d=1 {TONE} -t 1"));
    bench.write("root/broken.mov", b"not a movie");
    let options = "root/a.mov --preset dnxhr --out out";
    let before = estimate(&bench, &options.replace("/a.mov", ""));
    assert_has(&before, json!({"to_make": 1, "existing": 0}));
    assert!(before["disks"][0]["free_bytes"].as_u64().unwrap() > 0 && !bench.path("out").exists());

    bench.ok(&format!("proxy {options}"));
    let proxy = bench.path("out/root/a.mov");
    let ratio = before["bytes"].as_f64().unwrap() / proxy.metadata().unwrap().len() as f64;
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
    let done = json!({"to_make": 0, "existing": 1, "bytes": 0});
    assert_has(&estimate(&bench, options), done.clone());
    assert_has(&estimate(&bench, "root --preset dnxhr --out out --library another"), done);
    fs::remove_file(proxy).unwrap();
    assert_eq!(estimate(&bench, options)["bytes"], before["bytes"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_batch_that_will_not_fit_is_refused_unless_forced() {
    let bench = Bench::new();
    // A flat picture takes far less than the estimate.
    bench.film("a.mp4", &format!("{GREY}:d=4"));
    let on_small_disk = |line: &str| {
        let mount = "mkdir -p out; mount -t tmpfs -o size=128k none out";
        bench.with_own_mounts(&format!("{mount}; exec $0 {line}"))
    };
    let Some(mut refused) = on_small_disk("proxy a.mp4 --out out") else { return };
    let run = Run::of(&mut refused).exits(1).says("out: the proxies need about");
    run.says("131.1 kB free").says("--force");
    bench.ok("queue").says("0 running, 0 waiting");

    let app = app::App::start(&mut on_small_disk("serve").unwrap());
    let mut order = json!({"clips": app.get("clip-ids"), "out": bench.path("out")});
    assert_eq!(app.ask("POST", "proxies/estimate", &order)["disks"][0]["free_bytes"], 131_072);
    let (status, refusal) = app.try_ask("POST", "proxies", &order);
    assert_eq!(status, 409);
    assert!(refusal["error"].as_str().unwrap().ends_with("or start anyway"), "{refusal}");
    order["force"] = true.into();
    app.ask("POST", "proxies", &order);
    app.wait_for("queue", json!({"done": 1}));
    app.stop();
    Run::of(&mut on_small_disk("proxy --out out --force").unwrap()).exits(0).says("1 proxy made");
}

#[test]
#[cfg(target_os = "linux")]
fn a_watched_source_takes_the_same_options() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.ok("scan root");
    for option in ["--beside", "--burn-in", "--watermark Draft"] {
        bench.run(&format!("watch root {option}")).exits(2).says("--proxies");
    }
    bench.ok("watch root --proxies h264 --for premiere --beside --size half");
    let _app = app::App::start(&mut bench.command("serve"));
    let proxy = bench.path("root").join("Proxies/a_Proxy.mov");
    processes::wait_until("the proxy is there", || proxy.exists());
    assert_eq!(ffprobe(&proxy).video()["width"], 32);
}

#[test]
#[cfg(target_os = "linux")]
fn the_api_names_the_option_that_is_wrong() {
    let bench = Bench::new();
    let app = crate::support::app::App::start(&mut bench.command("serve"));
    for (body, words) in [
        (json!({"clips": [], "hardware": 1}), "hardware: invalid type"),
        (json!({"clips": [], "force": 1}), "force: invalid type"),
        (json!({"clips": [], "presett": "h264"}), "`presett`, expected one of `preset`"),
    ] {
        let (status, answer) = app.try_ask("POST", "proxies", &body);
        assert!(status == 422 && answer["error"].as_str().unwrap().contains(words), "{answer}");
    }
}
