//! Verifying names just the files that a plain comparison would, and a damaged copy is not used.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;

use rushes_synth::Scene;
use serde_json::json;

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::trees::*;
use crate::support::*;

/// Each as its state and its path.
fn findings(bench: &Bench, run: &Run) -> BTreeSet<(String, String)> {
    let lines = run.json().into_iter().filter(|it| it["state"].is_string());
    lines.map(|it| (it["state"].as_str().unwrap().into(), bench.relative(&it["path"]))).collect()
}

#[track_caller]
fn assert_finds(bench: &Bench, line: &str, code: i32, expected: &[(&str, &str)]) {
    let found = findings(bench, &bench.run(&format!("verify --json {line}")).exits(code));
    assert_eq!(found, expected.iter().map(|it| (it.0.into(), it.1.into())).collect());
}

#[test]
fn whatever_happens_to_a_folder_is_named_until_it_is_restored_or_accepted() {
    for seed in 0..6 {
        let bench = Bench::new();
        bench.random_tree("top", seed, 16);
        let (files, before) = (bench.files_in("top"), contents(&bench.path("top")));
        // By the library alone, by a manifest alone, and by both.
        bench.ok([
            "verify top",
            "--library other verify top --manifest --checksum sha1",
            "verify top --manifest",
        ][seed as usize % 3]);
        assert!(seed % 3 > 0 || contents(&bench.path("top")) == before, "it wrote in the folder");
        let mut expected = BTreeSet::from([("new".to_owned(), "top/late".to_owned())]);
        bench.write("top/late", b"unlike any other");
        for (number, file) in (0..).zip(&files) {
            let (path, size) = (bench.path(file), bench.path(file).metadata().unwrap().len());
            let state = match (Scene(seed).chance(number, 9) * 8.0) as u32 {
                0 if size > 0 => (rot(&path, size - 1), "changed").1,
                1 => {
                    (
                        fs::File::options().write(true).open(path).unwrap().set_len(size + 1),
                        "changed",
                    )
                        .1
                }
                2 => (fs::remove_file(path), "missing").1,
                3 => {
                    bench.write(file, &fs::read(path).unwrap());
                    continue;
                }
                _ => continue,
            };
            expected.insert((state.into(), file.clone()));
        }
        assert_eq!(
            findings(&bench, &bench.run("verify top --json").exits(1)),
            expected,
            "seed {seed}"
        );
        let is_fault = |it: &(String, String)| it.0 != "new";
        expected.retain(is_fault);
        let faults =
            |run: Run| BTreeSet::from_iter(findings(&bench, &run).into_iter().filter(is_fault));
        bench.ok("scan top");
        assert_eq!(faults(bench.run("verify top --json").exits(1)), expected, "seed {seed}, again");
        if seed < 3 {
            for (path, (_, bytes)) in &before {
                bytes
                    .iter()
                    .for_each(|bytes| drop(bench.write(bench.path("top").join(path), bytes)));
            }
        } else {
            assert_eq!(faults(bench.ok("verify top --accept --json")).len(), expected.len());
        }
        assert_eq!(faults(bench.ok("verify top --json")), [].into(), "seed {seed}, at the end");
    }
}

#[test]
fn a_part_a_file_or_a_manifest_can_be_named_and_a_move_is_no_loss() {
    let bench = Bench::new();
    for name in ["a/1", "a/2", "b/3"] {
        bench.write(format!("top/{name}"), name.as_bytes());
    }
    bench.ok("verify top/a/1").prints("had no checksums");
    bench.ok("verify top/a").prints("1 as recorded");
    bench.ok("verify top").prints("2 as recorded");
    bench.rename("top/a/1", "top/b/renamed");
    assert_finds(&bench, "top", 0, &[("moved", "top/a/1"), ("new", "top/b/renamed")]);
    assert_finds(&bench, "top --manifest", 0, &[]);
    rot(&bench.path("top/b/3"), 0);
    fs::remove_file(bench.path("top/a/2")).unwrap();
    assert_finds(&bench, "--library other top/b", 1, &[("changed", "top/b/3")]);
    assert_finds(&bench, "top/a/2 top/b/renamed", 1, &[("missing", "top/a/2")]);
    let both = [("changed", "top/b/3"), ("missing", "top/a/2")];
    assert_finds(&bench, "top/ascmhl/ascmhl_chain.xml", 1, &both);
    assert_finds(&bench, "", 1, &both);
    bench.run("verify top/never").exits(1).says("top/never: there is no such file");
    bench.run("verify nowhere").exits(1).says("nowhere: there is no such file");
}

#[test]
fn a_damaged_copy_is_shown_as_such_and_not_used_until_it_is_restored() {
    let bench = Bench::new();
    bench.master("card/a.mov", "red");
    bench.ok("offload card one two");
    // The title, which no fingerprint samples.
    let title = bench.path("card/a.mov").metadata().unwrap().len() * 12 / 100;
    (0..2000).for_each(|at| rot(&bench.path("one/card/a.mov"), title + at));
    let run = bench.run("verify --query a.mov --json").exits(1);
    assert_has(
        &run.json()[0]["good_copy"],
        json!({"path": bench.path("two/card/a.mov"), "online": true, "verified": true}),
    );
    bench.ok("scan --reread");
    let clip = bench.list("is:damaged copies:1").remove(0);
    assert_eq!(bench.relative(&clip["path"]), "two/card/a.mov");
    assert_eq!([0, 1].map(|at| clip["locations"][at]["verdict"].clone()), ["verified", "damaged"]);

    let mut proxy = bench.command("proxy one/card --out proxies");
    Run::of(
        proxy
            .env("RUSHES_FFMPEG", bench.ffmpeg_that(&[("*one/card/a.mov*", "touch used; exit 1")])),
    )
    .exits(0);
    assert!(!bench.path("used").exists());
    bench.rename("two", "shelf");
    bench.run("verify one").exits(1).prints("which is offline");
    bench.run("proxy one --preset dnxhr").exits(1).says("it is offline");
    bench.ok("queue cancel");
    bench.ok("remove two/card --yes");
    bench.run("proxy one --preset dnxhr").exits(1).says("it is damaged");

    bench.copy("card/a.mov", "one/card/a.mov", false);
    bench.ok("verify one");
    assert_eq!(
        (bench.list("is:damaged").len(), bench.list("verified:yes status:online").len()),
        (0, 1)
    );
}

#[test]
fn copies_with_no_manifest_are_weighed_against_each_other() {
    let bench = Bench::new();
    let size = bench.master("a/x.mov", "red").metadata().unwrap().len();
    ["b/x.mov", "c/x.mov"].into_iter().for_each(|it| bench.copy("a/x.mov", it, true));
    rot(&bench.path("b/x.mov"), size * 12 / 100);
    assert_finds(&bench, "a b", 1, &[("disputed", "a/x.mov"), ("disputed", "b/x.mov")]);
    assert_eq!(bench.list("copies:2 verified:no -is:damaged").len(), 1);
    assert_finds(&bench, "c", 1, &[("changed", "b/x.mov")]);
    assert_finds(&bench, "b", 1, &[("changed", "b/x.mov")]);
    bench.copy("a/x.mov", "b/x.mov", true);
    assert_finds(&bench, "b", 0, &[]);
    assert_eq!(bench.list("copies:3 verified:yes").len(), 1);
}

#[test]
fn any_part_of_a_take_damages_its_copy() {
    let bench = Bench::new();
    bench.small_clip("card/GH010001.MP4", 1);
    let size = bench.small_clip("card/GH020001.MP4", 2).metadata().unwrap().len();
    bench.ok("offload card one");
    assert_eq!(bench.list("verified:yes")[0]["parts"], 2);
    rot(&bench.path("one/card/GH020001.MP4"), size / 2);
    assert_finds(&bench, "one/card/GH010001.MP4", 1, &[("changed", "one/card/GH020001.MP4")]);
    assert!(bench.list("is:damaged")[0]["error"].as_str().unwrap().contains("it is damaged"));
}

fn with_fault(bench: &Bench, fault: &str, command: &str) -> Run {
    let mut verify = bench.command("verify top --json");
    verify.env("LD_PRELOAD", bench.faulty_copy()).env("FAULT_UNDER", bench.path("top"));
    Run::of(verify.envs([("FAULT", fault), ("FAULT_BYTES", "70001"), ("FAULT_COMMAND", command)]))
}

#[test]
fn a_killed_verification_goes_on_where_it_was_and_a_pulled_drive_damages_nothing() {
    let bench = Bench::new();
    // More than are read at a time, which are then saved.
    (0..4200).for_each(|it| drop(bench.write(format!("top/a/{it:04}"), b"a")));
    bench.write("top/a/4150", &noise(0, 70_001));
    assert_eq!(with_fault(&bench, "run", "kill -9 $PPID").code, None);
    bench.write("top/a/0000", b"b");
    let run = bench.run("verify top --json").exits(1);
    assert_eq!(findings(&bench, &run), [("changed".into(), "top/a/0000".into())].into());
    assert!(
        run.report()["resumed"].as_u64() >= Some(4095) && run.report()["files"] == 4200,
        "{}",
        run.report()
    );

    (0..4100).for_each(|it| fs::remove_file(bench.path(format!("top/a/{it:04}"))).unwrap());
    assert_eq!(bench.ok("verify top --accept --json").report()["resumed"], 0);
    let run =
        with_fault(&bench, "run", "mv top pulled").exits(1).says("the verification is incomplete");
    assert_eq!(findings(&bench, &run), [].into());
    bench.rename("pulled", "top");
    assert_has(&bench.ok("queue run --json").report(), json!({"whole": true, "files": 100}));
    let run = with_fault(&bench, "fail-read", "").exits(1);
    assert_eq!(findings(&bench, &run), [("unreadable".into(), "top/a/4150".into())].into());
    assert_finds(&bench, "top", 0, &[]);
}

#[test]
fn a_source_is_verified_when_its_months_have_passed() {
    let bench = Bench::with_clips(1);
    let age = |days: u32| {
        bench
            .catalog()
            .execute("UPDATE sources SET verified_at_s = unixepoch() - ? * 86400", [days])
            .unwrap()
    };
    let reports = || bench.ok("reports --json").json().len();
    bench.ok("verify root --every 6").says("every 6 months");
    for (days, expected) in [(None, 1), (None, 1), (Some(175), 1), (Some(190), 2)] {
        days.map(age);
        bench.ok("queue run");
        assert_eq!(reports(), expected, "{days:?}");
    }
    age(190);
    let app = App::start(&mut bench.command("serve"));
    wait_until("the app has verified it", || app.get("reports")[0]["id"] == 3);
    app.ask("PUT", "sources/1/verifying", &json!({"every_months": null}));
    app.stop();
    age(1000);
    bench.ok("queue run");
    assert_eq!(reports(), 3);
}

#[test]
fn a_take_that_has_lost_a_part_fails_by_any_of_its_files() {
    let bench = Bench::new();
    (1..=3).for_each(|it| drop(bench.small_clip(format!("top/GH0{it}0001.MP4"), it)));
    bench.ok("verify top");
    fs::remove_file(bench.path("top/GH030001.MP4")).unwrap();
    assert_finds(&bench, "--query GH01", 1, &[("missing", "top/GH030001.MP4")]);
    assert_eq!(bench.list("verified:yes").len(), 0);
    bench.ok("verify top --accept");
    bench.ok("verify top/GH010001.MP4");
    assert_eq!(bench.list("verified:yes").len(), 1);
}

#[test]
fn verdicts_go_with_copies_that_move() {
    let bench = Bench::new();
    let names = ["good.mp4", "bad.mp4", "GH010001.MP4", "GH020001.MP4"];
    let paths = Vec::from_iter(
        (0..).zip(names).map(|(at, name)| bench.small_clip(format!("top/a/{name}"), at)),
    );
    // Which no fingerprint samples.
    let padding = [&400_000_u32.to_be_bytes()[..], b"free", &noise(0, 399_992)].concat();
    paths
        .iter()
        .for_each(|it| drop(bench.write(it, &[fs::read(it).unwrap(), padding.clone()].concat())));
    bench.ok("verify top");
    [1, 3].into_iter().for_each(|at| rot(&paths[at], 70_000));
    bench.run("verify top").exits(1);
    bench.rename("top/a", "top/b");
    bench.ok("scan top");
    assert_eq!(bench.found("is:damaged"), ["top/b/bad.mp4", "top/b/GH010001.MP4"]);
    assert_eq!(bench.found("verified:yes"), ["top/b/good.mp4"]);
    assert_finds(
        &bench,
        "top",
        1,
        &[("changed", "top/b/bad.mp4"), ("changed", "top/b/GH020001.MP4")],
    );
}

#[test]
fn a_copy_that_was_deleted_whole_is_lost_and_no_longer_counts() {
    for line in ["two", ""] {
        let bench = Bench::new();
        bench.small_clip("card/a.mp4", 1);
        bench.write("card/notes", b"a");
        bench.ok("offload card one two");
        bench.write("two/other", b"b");
        fs::remove_dir_all(bench.path("two/card")).unwrap();
        assert_finds(
            &bench,
            line,
            1,
            &[("missing", "two/card/a.mp4"), ("missing", "two/card/notes")],
        );
        assert_eq!(bench.list("has:lost copies:1").len(), 1);
        bench.ok(&format!("verify {line} --accept"));
        assert_finds(&bench, line, 0, &[]);
    }
}

#[test]
fn a_manifest_cannot_hide_what_the_library_had_verified() {
    let bench = Bench::new();
    ["top/known.tmp", "top/a"].into_iter().for_each(|it| drop(bench.write(it, b"a")));
    bench.ok("verify top");
    let ignoring = "<hashlist><processinfo><ignore><pattern>*.tmp</pattern></ignore></processinfo>
        <hash><file>a</file><size>1</size></hash></hashlist>";
    bench.write("top/list.mhl", ignoring.as_bytes());
    bench.write("top/later.tmp", b"a");
    bench.ok("verify top");
    ["top/known.tmp", "top/later.tmp"].into_iter().for_each(|it| rot(&bench.path(it), 0));
    assert_finds(&bench, "top", 1, &[("changed", "top/known.tmp")]);
}
