//! Where proxies go, and when they are made again.

use std::fs;

use crate::support::*;

#[test]
fn clips_of_one_name_keep_it_and_do_not_collide() {
    let bench = Bench::new();
    for (number, name) in (0..).zip(["cardA/C0001.MP4", "cardA/C0001.MOV", "cardB/C0001.MP4"]) {
        bench.small_clip(format!("root/{name}"), number);
    }
    bench.ok("--threads 1 proxy root --out out");
    let expected =
        ["out/root/cardA/C0001.mov", "out/root/cardA/MP4/C0001.mov", "out/root/cardB/C0001.mov"];
    assert_eq!(bench.files_in("out"), expected);
    assert_eq!(
        Vec::from_iter(bench.list("").iter().map(|clip| bench.relative(&clip["proxy"]))),
        expected
    );
}

#[test]
fn finished_proxies_are_skipped_and_broken_or_deleted_ones_made_again() {
    let bench = Bench::new();
    (0..3).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.ok("proxy root --out out").says("3 proxies made");
    for library in ["library", "another"] {
        let mut command = bench.command(&format!("--library {library} proxy root --out out"));
        Run::of(command.env("PATH", "")).exits(0).says("3 there already");
    }
    fs::remove_file(bench.path("out/root/0.mov")).unwrap();
    bench.write("out/root/1.mov", &fs::read(bench.path("out/root/1.mov")).unwrap()[..500]);
    bench.ok("proxy --out out").says("2 proxies made");
    bench.ok("proxy --query 2.mp4 --preset prores --out out").says("1 proxy made");
    assert_eq!(bench.files_in("out").len(), 3);
    assert_eq!(ffprobe(&bench.path("out/root/2.mov")).video()["codec_name"], "prores");
}

#[test]
fn no_original_is_ever_replaced() {
    let bench = Bench::new();
    let originals = [
        bench.small_clip("root/a.mov", 1),
        bench.small_clip("root/b.mp4", 2),
        bench.write("root/b.mov", b"mine"),
    ];
    let before = originals.each_ref().map(|path| fs::read(path).unwrap());
    bench.ok("proxy root/a.mov root/b.mp4 --out root");
    assert_eq!(originals.map(|path| fs::read(path).unwrap()), before);
    assert_eq!(
        bench.files_in("root"),
        ["root/MOV/a.mov", "root/MP4/b.mov", "root/a.mov", "root/b.mov", "root/b.mp4"]
    );
}

#[test]
fn a_source_that_changed_since_its_scan_is_refused() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.ok("scan root --no-thumbnails");
    bench.film("root/a.mp4", PICTURE);
    bench.run("proxy").exits(1).says("changed since it was scanned");
    assert_eq!(bench.found("has:proxy"), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_saved_at_a_proxy_s_path_meanwhile_is_kept() {
    for (has_old_proxy, lacks_exclusive_rename) in [(false, false), (true, false), (false, true)] {
        let bench = Bench::with_clips(1);
        if has_old_proxy {
            bench.ok("proxy --preset prores --out out");
        }
        let save = "grep -qs mine out/root/0.mov || echo mine > out/root/0.mov";
        let mut proxy = bench.faulty("proxy --out out");
        proxy.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[(tools::PROXY, save)]));
        proxy.envs(lacks_exclusive_rename.then_some(("NO_LINKS", "1")));
        Run::of(&mut proxy).exits(0).says("must be linked by hand").says("1 proxy made");
        assert_eq!(fs::read(bench.path("out/root/0.mov")).unwrap(), b"mine\n");
        assert_eq!(bench.files_in("out"), ["out/root/0.mov", "out/root/MP4/0.mov"]);
    }
}

#[test]
fn the_estimate_accounts_for_every_clip_and_says_what_would_be_replaced_or_moved() {
    let bench = Bench::new();
    for (number, name) in (0..).zip(["done.mp4", "other.mp4", "twin.mov", "twin.mp4", "gone.mp4"]) {
        bench.small_clip(format!("root/{name}"), number);
    }
    bench.small_clip(format!("root/{}.mp4", "x".repeat(251)), 5);
    bench.small_clip("away/a.mp4", 6);
    bench.write("root/broken.mp4", b"no movie");
    bench.ok("scan root away");
    bench.ok("proxy root/done.mp4 --for premiere --out out");
    bench.ok("proxy root/other.mp4 --for premiere --preset prores --out out");
    fs::remove_file(bench.path("root/gone.mp4")).unwrap();
    bench.ok("scan root");
    fs::rename(bench.path("away"), bench.path("shelf")).unwrap();

    let line = "proxy --query copies:<9 --for premiere --out out";
    let estimate = bench.ok(&format!("{line} --estimate --json")).json().remove(0);
    let example = bench.path("out/root/Proxies/other_Proxy.mov");
    assert_has(&estimate, serde_json::json!({"jobs": 4, "to_make": 3, "existing": 1}));
    let groups = |name: &str| {
        let all =
            estimate[name].as_array().unwrap().iter().inspect(|it| assert_eq!(it["clips"], 1));
        Vec::from_iter(
            all.map(|it| it["reason"].as_str().unwrap().split([',', '.']).next().unwrap()),
        )
    };
    assert_eq!(groups("waiting"), ["it is offline"]);
    let too_long = "its proxy's name would be over the 255 bytes that drives allow";
    assert_eq!(groups("left_out"), ["it is unreadable", too_long, "it is missing"]);
    let replaces = "its proxy replaces one that was made before";
    assert_eq!(groups("warnings"), [replaces, "another file has its proxy's name"]);
    assert_eq!(path_of(&estimate["warnings"][0]["example"]), example);
    bench.run(line).exits(1).says("Shorten the clip's name").says("3 proxies made");
}

#[cfg(target_os = "linux")]
#[test]
fn the_estimate_also_warns_of_jobs_that_will_wait_and_of_those_in_the_queue() {
    let bench = Bench::new();
    for (number, name) in (0..).zip(["a.mov", "a.mp4", "b.mp4"]) {
        bench.small_clip(format!("root/{name}"), number);
    }
    bench.ok("scan root");
    bench.ok("proxy --query b.mp4 --beside");
    bench.rename("root", "away");
    bench.ok("list");
    let estimate = bench.ok("proxy --beside --preset prores --estimate").stdout;
    let estimate = String::from_utf8(estimate).unwrap();
    assert!(estimate.contains("Proxy/b.mov: its proxy replaces"), "{estimate}");
    assert!(estimate.contains("Proxy/MP4/a.mov: another file has"), "{estimate}");

    bench.run("proxy --query a.mov --beside").exits(1);
    let app = app::App::start(&mut bench.command("serve"));
    let warnings = |preset: &str, editor: &str| {
        let clips = app.get("clip-ids?q=a.mov");
        let order =
            serde_json::json!({"clips": clips, "beside": true, "preset": preset, "editor": editor});
        app.ask("POST", "proxies/estimate", &order)["warnings"].to_string()
    };
    assert!(warnings("prores", "resolve").contains("the queue has another"));
    assert_eq!(warnings("prores", "premiere"), "[]");
}
