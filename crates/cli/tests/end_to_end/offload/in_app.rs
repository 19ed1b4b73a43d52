//! An offload as one of the app's jobs.

use std::fs;

use serde_json::json;

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::trees::*;
use crate::support::*;

#[test]
fn it_shows_each_destination_and_can_be_paused_cancelled_and_retried() {
    let bench = Bench::new();
    bench.small_clip("card/a.mp4", 1);
    bench.write("card/b", &noise(0, 70_001));
    (0..3).for_each(|it| drop(bench.write(format!("card/c{it}"), &noise(it, 4 << 20))));
    bench.write("blocked", b"");
    let mut serve = bench.command("--stall-timeout 600 serve");
    serve.env("LD_PRELOAD", bench.faulty_copy()).env("FAULT_UNDER", bench.path("card"));
    let wait = "touch reached; until [ -e go ]; do sleep 0.01; done";
    let app = App::start(serve.envs([
        ("FAULT", "run"),
        ("FAULT_BYTES", "70001"),
        ("FAULT_COMMAND", wait),
    ]));
    let order = json!({"source": bench.path("card"), "destinations": [bench.path("one"), bench.path("blocked")], "proxies": {}});
    assert_has(
        &app.ask("POST", "offloads/preview", &order),
        json!({"files": 5, "drives": 0, "required_drives": 2}),
    );
    assert_eq!(
        app.status_of("POST", "offloads", &json!({"source": "card", "destinations": ["one"]})),
        400
    );
    app.ask("POST", "offloads", &order);
    wait_until("it is reading", || bench.path("reached").exists());
    app.set_paused(true);
    bench.write("go", b"");
    let mut job = json!(null);
    wait_until("a block is written", || {
        job = app.jobs().remove(0);
        job["destinations"][0]["checked_bytes"].as_u64() > Some(0)
    });
    assert_has(
        &job,
        json!({"kind": "offload", "name": "card", "state": "running", "unit": "bytes"}),
    );
    assert!(job["destinations"][1]["failure"].is_string(), "{job}");
    assert!(job["destinations"][0]["copied_bytes"].as_u64() <= Some(4 << 20), "{job}");

    app.ask("POST", &format!("jobs/{}/cancel", job["id"]), &json!({}));
    app.wait_for_job(&job["id"], "cancelled");
    let count = || {
        fs::read_dir(bench.path("one/card"))
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().is_dir())
            .count()
    };
    wait_until("its hidden folder has gone", || count() == 0);
    assert_eq!(app.get("reports"), json!([]));

    fs::remove_file(bench.path("blocked")).unwrap();
    app.set_paused(false);
    app.ask("POST", &format!("jobs/{}/retry", job["id"]), &json!({}));
    app.wait_for("queue", json!({"done": 2, "failed": 0}));
    ["one/card", "blocked/card"]
        .into_iter()
        .for_each(|it| assert_is_copy(&bench.path("card"), &bench.path(it)));
    assert_has(
        &app.get("reports")[0],
        json!({"id": app.pulse()["last_report"], "complete": true, "safe": false}),
    );
    assert_eq!(bench.list("has:proxy copies:2").len(), 1);
    app.wait_until_idle();
}

#[test]
fn a_card_is_noticed_and_an_archive_is_not_taken_for_one() {
    let bench = Bench::new();
    for path in [
        "stills/DCIM/100/a.jpg",
        "cinema/A001_0101.braw",
        "reel/A001R1AB/a.mxf",
        "archive/Day 1/a.mov",
    ] {
        bench.write(path, b"");
    }
    let script =
        "for it in stills cinema reel archive; do mount --bind $it $it; done; exec $0 serve";
    let Some(mut command) = bench.with_own_mounts(script) else { return };
    let app = App::start(&mut command);
    wait_until("the cards are noticed", || {
        let cards = app.pulse()["cards"].take();
        let own = cards
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| path_of(&it["path"]).starts_with(bench.path("")));
        own.map(|it| it["name"].as_str().unwrap()).eq(["cinema", "reel", "stills"])
    });
}
