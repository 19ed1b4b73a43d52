//! Bad files cost only themselves; bad tools and full disks cost nothing.

use std::fs;

use crate::support::*;

#[test]
fn each_bad_file_is_unreadable_with_its_reason_and_the_rest_goes_on() {
    let bench = Bench::new();
    bench.small_clip("root/good.mp4", 0);
    let index_last = fs::read(bench.film("whole.mov", PICTURE)).unwrap();
    let matroska = fs::read(bench.film("whole.mkv", PICTURE)).unwrap();
    let still = fs::read(bench.film("still.png", &format!("{PICTURE} -frames:v 1"))).unwrap();
    bench.small_clip("root/huge.mp4", 1);
    bench.patch("root/huge.mp4", b"stsz", 8, &[0, 0, 0, 1, 0xFF, 0xFF, 0xFF, 0xFF]);
    let cases: [(&str, &[u8], &str); 7] = [
        ("empty.mov", b"", "is empty"),
        ("empty-too.mov", b"", "is empty"),
        ("no-index.mov", &index_last[..index_last.len() / 2], "ends before its index"),
        ("half.mkv", &matroska[..matroska.len() / 2], "cut short"),
        ("text.mxf", b"not a clip at all\n", "not a video file"),
        ("still.mp4", &still, "not a video file"),
        ("playlist.avi", b"ffconcat version 1.0\nfile good.mp4\n", "not a video file"),
    ];
    cases.iter().for_each(|(name, bytes, _)| drop(bench.write(format!("root/{name}"), bytes)));
    bench.ok("scan root");
    assert_eq!(bench.found("status:online"), ["root/good.mp4"]);
    for (name, _, reason) in cases.into_iter().chain([("huge.mp4", &[][..], "claims more than")]) {
        let error = bench.list(&format!("name:={name} status:unreadable"))[0]["error"].to_string();
        assert!(
            error.contains(name) && error.contains(reason) && error.contains("Copy it again"),
            "{error}"
        );
    }

    let outcomes = bench.run("proxy root --json").exits(1).json();
    let count = |key| outcomes.iter().filter(|outcome| outcome[key].is_string()).count();
    assert_eq!((count("path"), count("proxy"), count("error")), (9, 1, 8));
    bench.run("probe root/empty.mov").exits(1).says("is empty");
    bench.run("scan nowhere").exits(1).says("no such file or folder");
}

#[test]
fn a_tool_that_is_missing_broken_or_stuck_condemns_no_file() {
    // Only the stuck one has a short timeout, which on a busy machine the others would meet too.
    for (tool, timeout_s, words) in [
        ("", 3600, "Install a full build"),
        ("echo oops >&2; exit 1", 3600, "oops"),
        ("exec sleep 600", 1, "no progress"),
    ] {
        let bench = Bench::new();
        bench.small_clip("root/a.mp4", 1);
        bench.film("root/b.mkv", PICTURE);
        let tool = if tool.is_empty() { bench.path("absent") } else { bench.script("tool", tool) };
        let mut command = bench.command(&format!("--stall-timeout {timeout_s} scan root"));
        Run::of(command.env("RUSHES_FFMPEG", &tool).env("RUSHES_FFPROBE", &tool))
            .exits(1)
            .says(words);
        assert_eq!(bench.found("status:online"), ["root/a.mp4"]);
        let id = bench.list("b.mkv")[0]["id"].clone();

        bench.ok("scan");
        assert_eq!(bench.list("b.mkv status:online")[0]["id"], id);
        assert_eq!(bench.files_in("library/thumbnails").len(), 2);
    }
}

#[test]
fn a_missing_encoder_or_a_stuck_one_leaves_nothing() {
    let bench = Bench::new();
    bench.small_clip("a.mp4", 1);
    let rename_encoder = "for a; do shift; [ \"$a\" = libx264 ] && a=libx000; set -- \"$@\" \"$a\"; done; exec ffmpeg \"$@\"";
    for (script, timeout_s, words) in
        [(rename_encoder, 3600, "Install a full build"), ("exec sleep 600", 2, "no progress")]
    {
        let mut command =
            bench.command(&format!("--stall-timeout {timeout_s} proxy a.mp4 --out out"));
        Run::of(command.env("RUSHES_FFMPEG", bench.script("tool", script))).exits(1).says(words);
        assert_eq!(bench.files_in("out"), [""; 0]);
    }
}

#[test]
fn a_short_proxy_is_caught_although_ffmpeg_reports_success() {
    let bench = Bench::new();
    bench.film("a.mp4", PICTURE);
    let mut command = bench.command("proxy a.mp4 --out out");
    command.env("RUSHES_FFMPEG", bench.script("tool", "exec ffmpeg -t 1 \"$@\""));
    Run::of(&mut command).exits(1).says("frame count is 30 and should be 60");
    assert_eq!(bench.files_in("out"), [""; 0]);
}

#[test]
fn a_full_disk_or_a_read_only_folder_loses_nothing() {
    let bench = Bench::new();
    bench.film("a.mp4", "-f lavfi -i testsrc2=s=1280x720:d=2");
    bench.ok("scan a.mp4");
    bench
        .run_limited("-f 1024", "proxy a.mp4 --preset prores --out out")
        .exits(1)
        .says("Free some space");
    assert_eq!(bench.files_in("out"), [""; 0]);
    bench.set_mode("out", 0o555);
    bench.run_unprivileged("proxy a.mp4 --out out").exits(1).says("folder is writable");
    assert_eq!(bench.found("status:online -has:proxy"), ["a.mp4"]);
    bench.set_mode("out", 0o755);
    bench.ok("proxy a.mp4 --out out");
}
