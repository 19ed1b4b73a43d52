//! Analysis as a job: stopped, resumed, waiting, and never done twice.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{LATER_SOUND, PICTURES, SOUND, colours};
use crate::support::app::App;
use crate::support::processes::*;
use crate::support::*;

fn is_model(id: u32) -> bool {
    has_argument(id, "--model-helper")
}

impl Bench {
    fn serve_with(&self, ffmpeg: &Path) -> App {
        App::start(
            self.command("--threads 1 --stall-timeout 3600 serve").env("RUSHES_FFMPEG", ffmpeg),
        )
    }
}

impl App {
    fn analyse_all(&self) -> Value {
        self.ask("POST", "analyses", &json!({"clips": self.get("clip-ids")}))
    }
}

#[test]
fn a_clip_that_is_interrupted_and_then_killed_comes_out_as_one_that_never_was() {
    let bench = Bench::analysing();
    bench.long_clip("root/long.mov");
    bench.ok("analyse root").says("1 clip analysed");
    let unbroken = bench.results();
    assert!(unbroken.iter().all(|it| it.as_array().unwrap().len() > 1));
    fs::remove_dir_all(bench.path("library")).unwrap();

    let gate = bench.closed_gate("gate");
    let ffmpeg = bench.noting_ffmpeg(&[(LATER_SOUND, &gate.wait)]);
    let command = |line: &str| {
        let mut command = bench.command(&format!("--stall-timeout 3600 {line}"));
        command.env("RUSHES_FFMPEG", &ffmpeg);
        command
    };
    for (round, signal, code) in [(1, "INT", Some(130)), (2, "KILL", None)] {
        let mut rushes = Running::start(&mut command("analyse root"));
        wait_until("the second stretch starts", || bench.calls_with("s16le") == 1 + round);
        let children = rushes.children();
        assert!(round > 1 || children.iter().any(|&id| is_model(id)));
        rushes.signal(signal);
        assert_eq!(rushes.exit_code(), code);
        wait_until("no child is left", || !children.iter().any(|&id| is_alive(id)));
        assert!(bench.words_of("long.mov").iter().map(|it| it.frame).max() < Some(5));
    }
    drop(gate);
    let said = Run::of(&mut command("queue run")).exits(0).says("1 clip analysed").stderr;
    assert!(!said.contains("proxies"), "{said}");
    assert_eq!((bench.calls_with("s16le"), bench.results()), (4, unbroken));
}

#[test]
fn a_pause_stops_every_child_and_a_cancel_ends_them() {
    let bench = Bench::analysing();
    bench.long_clip("root/long.mov");
    bench.ok("scan root --no-thumbnails");
    let gate = bench.closed_gate("gate");
    let app = bench.serve_with(&bench.ffmpeg_that(&[(LATER_SOUND, &gate.wait)]));
    app.set_paused(true);
    assert_eq!(app.analyse_all(), json!({"jobs": 1, "existing": 0}));
    assert_eq!(app.analyse_all(), json!({"jobs": 0, "existing": 1}));
    app.set_paused(false);

    let is_gated = |id| has_argument(id, "flock");
    wait_until("the second stretch starts", || app.process.children().into_iter().any(is_gated));
    let job = app.jobs().into_iter().find(|job| job["kind"] == "analysis").unwrap();
    assert_has(&job, json!({"state": "running", "clip": 1, "name": "long.mov", "unit": "seconds"}));
    assert!((0.3..0.5).contains(&job["share"].as_f64().unwrap()), "{job}");
    let own = Vec::from_iter(
        app.process.children().into_iter().filter(|&id| is_gated(id) || is_model(id)),
    );
    assert_eq!(Vec::from_iter(own.iter().map(|&id| stat(id, 19).unwrap())), ["19", "19"]);

    app.set_paused(true);
    wait_until("they stop", || own.iter().all(|&id| is_stopped(id)));
    app.set_paused(false);
    wait_until("FFmpeg goes on", || own.iter().any(|&id| !is_stopped(id)));
    app.ask("POST", &format!("jobs/{}/cancel", job["id"]), &Value::Null);
    app.wait_for("queue", json!({"cancelled": 1}));
    wait_until("they end", || !own.iter().any(|&id| is_alive(id)));

    drop(gate);
    app.ask("POST", "queue/retry?state=cancelled", &Value::Null);
    app.wait_for("queue", json!({"done": 1}));
    assert_eq!(app.analyse_all(), json!({"jobs": 0, "existing": 1}));
    // The model that was kept for the next clip does not hold up the end.
    let left = app.process.children();
    app.stop();
    assert!(!left.into_iter().any(is_alive));
}

#[test]
fn one_model_serves_every_clip_where_there_is_room_for_only_one() {
    let bench = Bench::analysing();
    (2..5).for_each(|seconds| bench.short_clip(&format!("root/{seconds}.mp4"), seconds));
    let note = format!(
        "grep -lsa -e --model-[h]elper $(sed 's|[0-9]\\+|/proc/&/cmdline|g' /proc/$PPID/task/*/children) >> '{}'",
        bench.path("models-seen").display()
    );
    let ffmpeg = bench.noting_ffmpeg(&[(PICTURES, &note)]);
    let mut analyse = bench.command("--threads 3 --memory 1M analyse root --only pictures");
    Run::of(analyse.env("RUSHES_FFMPEG", ffmpeg)).exits(0);
    let seen = fs::read_to_string(bench.path("models-seen")).unwrap();
    let [second, third] = Vec::from_iter(seen.lines())[..] else { panic!("{seen}") };
    assert_eq!((second, bench.calls_with("-threads 3")), (third, 3));
}

#[test]
fn a_copy_or_a_move_is_not_analysed_again_and_another_model_s_work_is() {
    let bench = Bench::analysing();
    bench.short_clip("card/a.mp4", 4);
    bench.ok("analyse card --only speech").says("and 0 moments");
    bench.ok("analyse card").says("0 words and 2 moments");
    let results = bench.results();
    bench.copy("card/a.mp4", "backup/a.mp4", false);
    bench.rename("card/a.mp4", "card/b.mp4");
    let ffmpeg = bench.noting_ffmpeg(&[]);
    let analyse = || Run::of(bench.command("analyse card backup").env("RUSHES_FFMPEG", &ffmpeg));
    analyse().exits(0).says("0 clips analysed").says("1 had been already");
    assert_eq!(bench.calls_with(""), 0);

    rushes_synth::tiny_models_named(&bench.path("models"), "later").unwrap();
    analyse().exits(0).says("1 clip analysed").says("and 2 moments");
    assert_eq!((bench.calls_with(""), bench.results()), (2, results));
}

#[test]
fn a_job_waits_for_its_drive_or_reads_another_copy() {
    let bench = Bench::analysing();
    bench.short_clip("card/a.mp4", 2);
    bench.short_clip("card/b.mp4", 3);
    bench.copy("card/b.mp4", "backup/b.mp4", true);
    bench.ok("scan card backup --no-thumbnails");
    bench.rename("card", "away");
    bench
        .run("analyse")
        .exits(1)
        .says("a.mp4: it is offline")
        .says("1 clip analysed")
        .says("1 job waits");
    bench.rename("away", "card");
    bench.ok("queue run").says("1 clip analysed");

    bench.short_clip("card/c.mp4", 4);
    bench.copy("card/c.mp4", "backup/c.mp4", true);
    bench.ok("scan --no-thumbnails");
    let ffmpeg = bench.noting_ffmpeg(&[("*card/*", "echo Input/output error >&2; exit 1")]);
    Run::of(bench.command("analyse card").env("RUSHES_FFMPEG", ffmpeg)).exits(0).says("2 moments");
    assert!(bench.calls_with("card/c.mp4") > 0 && !bench.words_of("c.mp4").is_empty());
}

#[test]
fn a_bad_file_costs_only_itself_and_a_lacking_model_stops_all_before_it_starts() {
    let bench = Bench::new();
    bench.film("root/mute.mp4", &colours(5, 1));
    bench.film("root/tone.mov", "-f lavfi -i anullsrc -t 1");
    bench.write("root/bad.mp4", b"not a movie");
    let said = bench.run("analyse root").exits(1).says("models install").stderr;
    assert_eq!((said.lines().count(), bench.list("").len()), (1, 0), "{said}");
    bench.run("analyse root --only sound").exits(2);
    let app = App::start(&mut bench.command("serve"));
    let (status, answer) = app.try_ask("POST", "analyses", &json!({"clips": [], "only": "speech"}));
    assert!(
        status == 409 && answer["error"].to_string().contains("Install the models"),
        "{answer}"
    );
    app.stop();

    rushes_synth::tiny_models(&bench.path("models")).unwrap();
    bench.ok("analyse root --query name:tone").says("1 clip analysed");
    let mut printed =
        bench.run("analyse root --json").exits(1).says("bad.mp4").says("1 failed").json();
    printed.sort_by_key(|it| it["path"].to_string());
    let [bad, mute] = &printed[..] else { panic!("{printed:?}") };
    assert!(bad["error"].is_string());
    assert_has(mute, json!({"words": 0, "moments": 1, "warnings": []}));

    // Sound that fails leaves the pictures to be done.
    bench.short_clip("root/both.mp4", 2);
    let ffmpeg = bench.ffmpeg_that(&[(SOUND, "exit 1")]);
    Run::of(bench.command("analyse root/both.mp4").env("RUSHES_FFMPEG", ffmpeg)).exits(1);
    bench.ok("analyse root/both.mp4").says("and 0 moments");
}

#[test]
fn a_source_that_is_set_to_has_each_clip_analysed_once() {
    let bench = Bench::analysing();
    bench.short_clip("root/a.mp4", 2);
    bench.ok("scan root --no-thumbnails");
    bench.ok("watch root --proxies h264");
    bench.ok("watch root --analyse").says("h264 proxies").says("are analysed");
    bench.ok("watch root").says("no proxies").says("are analysed");
    bench.ok("queue cancel").says("2 cancelled");

    let app = App::start(&mut bench.command("serve"));
    bench.short_clip("root/b.mp4", 3);
    app.scan(&bench.path("root"));
    app.wait_for("queue", json!({"done": 1, "cancelled": 2, "running": 0, "waiting": 0}));
    let set = |setting: Value| {
        app.ask("PUT", "sources/1/watching", &setting);
        app.get("sources")[0]["source"]["analyses"].clone()
    };
    assert_eq!(set(json!({"watched": true})), true);
    assert_eq!(set(json!({"watched": true, "analyses": false})), false);
    bench.short_clip("root/c.mp4", 4);
    app.scan(&bench.path("root"));
    assert_has(&app.get("queue"), json!({"done": 1, "running": 0, "waiting": 0}));
    assert_eq!(set(json!({"watched": true, "analyses": true})), true);
    app.wait_for("queue", json!({"done": 3, "cancelled": 1}));
    app.stop();
}
