//! A take's chapters as an editor needs them: each with a proxy, and a place in exports, of its own.

#![cfg(target_os = "linux")]

use std::fs;

use rushes_engine::{Cut, Engine, ExportFormat, ExportRequest, Library, Settings};
use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::numbered::{numbered, numbers_in};
use crate::support::*;

/// The second is in another letter case, and repeats the first's timecode.
const CHAPTERS: [(&str, &str); 3] =
    [("GX010007", "10:00:00:00"), ("gx020007", "10:00:00:00"), ("GX030007", "12:00:00:05")];
const FRAMES: usize = 10;
const FOR_RESOLVE: &str = "proxy card --for resolve --out out";

/// A take whose frames are numbered right through, and whose sound is louder in each chapter.
fn with_take() -> Bench {
    let bench = Bench::new();
    for (at, (name, timecode)) in CHAPTERS.into_iter().enumerate() {
        let picture = numbered("25", (at + 1) * FRAMES, "160:96");
        let own = format!("trim=start_frame={},setpts=PTS-STARTPTS", at * FRAMES);
        let sound = format!("-f lavfi -i aevalsrc={}/8:s=48000:d=0.4 -c:a pcm_s16le", at + 1);
        let options = format!("{picture},{own} {sound} -timecode {timecode} -f mov");
        bench.film(&format!("card/{name}.MP4"), &options);
    }
    bench
}

fn proxy_paths(folder: &str) -> [String; 3] {
    CHAPTERS.map(|(name, _)| format!("{folder}/{name}.mov"))
}

fn estimate(bench: &Bench, line: &str) -> Value {
    bench.ok(&format!("{line} --estimate --json")).json().remove(0)
}

fn exported(bench: &Bench, options: &str) -> String {
    bench.ok(&format!("export {options} -o exported"));
    fs::read_to_string(bench.path("exported")).unwrap()
}

#[test]
fn for_an_editor_each_chapter_has_a_proxy_and_only_all_of_them_stand_for_the_take() {
    let (bench, paths) = (with_take(), proxy_paths("out/card/Proxy"));
    let whole_bytes = estimate(&bench, FOR_RESOLVE)["bytes"].as_u64().unwrap();
    let made = bench.ok(&format!("{FOR_RESOLVE} --json")).says("choose the dnxhr preset").json();
    let all = paths.each_ref().map(|path| bench.path(path));
    assert_eq!(made.len(), 1);
    assert_has(&made[0], json!({"proxy": all[0], "proxies": all, "skipped": false}));
    for (at, (proxy, (_, timecode))) in all.iter().zip(CHAPTERS).enumerate() {
        let frames = Vec::from_iter(at * FRAMES..(at + 1) * FRAMES);
        assert_eq!(numbers_in("ffmpeg".as_ref(), proxy), frames);
        assert_eq!(ffprobe(proxy).tag("timecode"), Some(timecode));
        assert_eq!(samples(proxy), [(at as i32 + 1) << 20; 19_200]);
    }
    bench.ok(FOR_RESOLVE).says("0 proxies to make").says("1 there already");

    fs::remove_file(&all[1]).unwrap();
    assert!(bench.list("has:proxy").is_empty());
    assert_eq!(bench.list("")[0]["proxy"], Value::Null);
    assert_has(&estimate(&bench, FOR_RESOLVE), json!({"to_make": 1, "bytes": whole_bytes / 3}));
    let written = || [0, 2].map(|at| all[at].metadata().unwrap().modified().unwrap());
    let before = written();
    bench.ok(FOR_RESOLVE).says("1 proxy made");
    assert_eq!(written(), before);
    assert_eq!(path_of(&bench.list("has:proxy")[0]["proxy"]), all[0]);

    // Another library lists them until it meets their take, and this one follows them.
    bench.rename("out", "moved");
    bench.ok("--library other scan moved --no-thumbnails");
    bench.ok("--library other scan card --no-thumbnails");
    bench.ok("scan moved --no-thumbnails");
    for library in ["other", "library"] {
        let clips = bench.ok(&format!("--library {library} list --json")).json();
        assert_eq!(clips.len(), 1);
        assert_eq!(bench.relative(&clips[0]["proxy"]), "moved/card/Proxy/GX010007.mov");
    }

    bench.rename("card", "shelf");
    let fcpxml = exported(&bench, "--format fcpxml --for resolve");
    assert!(proxy_paths("moved/card/Proxy").iter().all(|path| fcpxml.contains(path)), "{fcpxml}");
    assert!(fcpxml.contains(r#"name="GX030007" start="1080005/25s" duration="10/25s""#));
    let app = App::start(&mut bench.command("serve"));
    let frames = [9, 10, 29];
    let jpegs = frames.map(|it| app.bytes(&format!("clips/1/frame?index={it}&width=80"))).concat();
    assert_eq!(numbers_in("ffmpeg".as_ref(), &bench.write("seen.mjpeg", &jpegs)), frames);
}

#[test]
fn a_joined_proxy_is_never_a_chapters_and_gives_way_to_theirs() {
    let (bench, paths) = (with_take(), proxy_paths("library/proxies/h264/card"));
    bench.ok("proxy card");
    assert_eq!(numbers_in("ffmpeg".as_ref(), &bench.path(&paths[0])).len(), 3 * FRAMES);
    bench.ok("export --format otio -o a.otio").says("join several chapters");
    assert!(!fs::read_to_string(bench.path("a.otio")).unwrap().contains(".mov"));

    bench.ok("proxy card --for fcp").says("replaces one that was made before");
    assert_eq!(numbers_in("ffmpeg".as_ref(), &bench.path(&paths[0])).len(), FRAMES);
    assert_eq!(bench.files_in("library/proxies").len(), 3);
    bench.ok("remove card --yes").says("3 proxies");
    assert!(bench.files_in("library/proxies").is_empty());
}

#[test]
fn a_take_that_an_earlier_release_scanned_is_read_again_and_keeps_its_thumbnail() {
    let bench = with_take();
    bench.ok("scan card");
    let forget = "UPDATE clips SET metadata = json_remove(metadata, '$.timecode_origin', '$.part_timecodes');
                  UPDATE locations SET reader = 2";
    bench.catalog().execute_batch(forget).unwrap();
    assert!(exported(&bench, "--format edl").contains("12:00:00:05 12:00:00:15"));
    bench.rename("card", "shelf");
    bench.ok("export --format edl -o a.edl").says("assumed to run on");

    bench.rename("shelf", "card");
    let thumbnail = bench.rows("thumbnail", "clips");
    bench.ok("scan card --no-thumbnails");
    assert_eq!(bench.rows("thumbnail", "clips"), thumbnail);
    assert_eq!(bench.rows("metadata ->> 'timecode_origin'", "clips"), json!([["tmcd"]]));
}

#[test]
fn a_sheets_rows_may_name_any_chapter_and_our_own_add_no_select() {
    let bench = with_take();
    bench.ok("tag card --rating 4");
    exported(&bench, "--format ale");
    bench.ok("tag card --rating 1");
    bench.ok("import exported");
    assert_has(&bench.list("")[0], json!({"rating": 4, "marks": []}));
    bench.write("log.csv", b"Name,Start,End\nGX030007,12:00:00:07,12:00:00:10\n");
    bench.ok("import log.csv");
    assert_has(&bench.list("")[0]["marks"][0], json!({"frame": 22, "last_frame": 24}));
}

#[test]
fn chosen_cuts_are_exported_in_their_order_and_their_clips_listed_once() {
    let bench = with_take();
    bench.small_clip("card/a.mp4", 1);
    bench.ok("mark card/a.mp4 --at 1 --to 2");
    bench.ok("scan card --no-thumbnails");
    let [plain, take] = ["a.mp4", "GX01"].map(|name| bench.list(name)[0]["id"].as_i64().unwrap());
    let cut = |clip: i64, first_frame, last_frame| {
        let mut cut = Cut::whole(clip.into());
        (cut.first_frame, cut.last_frame) = (first_frame, last_frame);
        cut
    };
    let cuts =
        [cut(take, 18, Some(21)), cut(plain, 0, None), cut(99, 0, None), cut(take, 0, Some(0))];
    let export = async {
        let library = Library::open(&bench.path("library"), Engine::new(Settings::default())).await;
        let (library, mut texts) = (library.unwrap(), Vec::new());
        for format in [ExportFormat::Edl, ExportFormat::Csv] {
            let made = library.export_cuts(&ExportRequest::new(format, "A".into()), &cuts).await;
            let made = made.unwrap();
            assert!(made.warnings.iter().any(|it| it.contains("1 of the cuts")));
            texts.push(String::from_utf8(made.bytes).unwrap());
        }
        texts
    };
    let texts = rushes_runtime::block_on(0, Box::pin(export)).unwrap();
    let events = texts[0].lines().filter(|line| line.starts_with("00")).map(|line| &line[29..52]);
    assert_eq!(
        Vec::from_iter(events),
        [
            "10:00:00:08 10:00:00:10",
            "12:00:00:05 12:00:00:07",
            "00:00:00:00 00:00:00:10",
            "10:00:00:00 10:00:00:01"
        ]
    );
    let names = texts[1].lines().skip(1).map(|row| row.split(',').next().unwrap());
    assert_eq!(Vec::from_iter(names), ["\"GX010007\"", "\"a\""]);
}
