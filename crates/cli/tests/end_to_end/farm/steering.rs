//! The farm's jobs in the app and in `rushes queue`.

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::processes::*;
use crate::support::tools::PROXY;
use crate::support::*;

fn job_named(app: &App, name: &str) -> Value {
    app.jobs().into_iter().find(|job| job["name"] == name).unwrap()
}

#[test]
fn the_app_shows_a_workers_progress_and_pause_cancel_and_retry_reach_it() {
    let bench = Bench::new();
    bench.film("nas/day/long.mp4", "-f lavfi -i color=s=64x36:r=25:d=600");
    bench.ok("scan nas --no-thumbnails");
    let nats = bench.nats();
    let worker = nats.worker("edit-2", bench.ffmpeg_that(&[(PROXY, "exec ffmpeg -re \"$@\"")]));
    let app = App::start(&mut nats.command("serve"));
    app.queue_all(json!({"out": bench.path("nas/out")}));
    let encoder = worker.wait_for_encoder();
    wait_until("it has a speed", || job_named(&app, "long.mp4")["speed"].as_f64() > Some(0.0));
    let job = job_named(&app, "long.mp4");
    assert_has(
        &job,
        json!({"state": "running", "on_farm": true, "worker": "edit-2", "unit": "frames"}),
    );
    let queue = app.wait_for("queue", json!({"running": 1, "running_on_farm": 1, "waiting": 0}));
    assert_has(
        &queue["farm"],
        json!({"connected": true, "workers": [{"name": "edit-2", "jobs": 1}]}),
    );
    bench.ok("queue").says("has edit-2 (1 job)").prints("long.mp4 (on edit-2, ");

    app.set_paused(true);
    wait_until("its FFmpeg stands still", || is_stopped(encoder));
    app.set_paused(false);
    wait_until("it goes on", || !is_stopped(encoder));
    app.ask("POST", &format!("jobs/{}/cancel", job["id"]), &json!({}));
    worker.wait_to_say("Dropped the proxy");
    wait_until("nothing is left", || !is_alive(encoder) && bench.files_in("nas/out").is_empty());
    app.ask("POST", &format!("jobs/{}/retry", job["id"]), &json!({}));
    let encoder = worker.wait_for_encoder();

    // With the app closed, the commands reach it by themselves.
    app.stop();
    Run::of(&mut nats.command("queue pause")).exits(0).says("has edit-2 (1 job)");
    wait_until("its FFmpeg stands still", || is_stopped(encoder));
    Run::of(&mut nats.command("queue cancel")).exits(0);
    wait_until("nothing is left", || !is_alive(encoder) && bench.files_in("nas/out").is_empty());
    nats.assert_has_no_work();
}

#[test]
fn urgent_batches_go_first_and_a_worker_takes_one_job_for_each_place() {
    let bench = Bench::with_shared_clips(3);
    bench.small_clip("nas/promoted/p.mp4", 10);
    bench.small_clip("nas/rush/r.mp4", 11);
    bench.ok("scan nas --no-thumbnails");
    let (nats, gate) = (bench.nats(), bench.closed_gate("gate"));
    let worker = nats.worker("a", bench.ffmpeg_that(&[(PROXY, &gate.wait)]));
    let app = App::start(&mut nats.command("serve"));
    for query in ["day", "promoted"] {
        let clips = app.get(&format!("clip-ids?q=in:{query}"));
        app.ask("POST", "proxies", &json!({"clips": clips, "out": bench.path("nas/out")}));
        worker.wait_for_encoder();
    }
    app.wait_for("queue", json!({"running_on_farm": 1, "waiting_on_farm": 3}));
    bench.ok(&format!("queue urgent {}", job_named(&app, "p.mp4")["id"]));
    let mut rush = bench.logged("rush", &mut nats.command("proxy nas/rush --out nas/out --urgent"));
    app.wait_for("queue", json!({"running_on_farm": 1, "waiting_on_farm": 4}));
    wait_until("it has been moved", || bench.rows("1", "farm_jobs WHERE is_to_hurry") == json!([]));
    wait_until("its first place is empty", || nats.count("jobs") == 5);

    drop(gate);
    rush.exits(0);
    app.wait_for("queue", json!({"done": 4, "running": 0, "waiting": 0}));
    let done = worker.printed();
    let mut next = Vec::from_iter(done.lines().skip(1).take(2));
    next.sort_unstable();
    assert_eq!(next, ["proxy of nas/promoted/p.mp4", "proxy of nas/rush/r.mp4"], "{done}");
}

#[test]
fn a_closed_library_can_make_a_batch_urgent_or_remove_its_source_and_nothing_starts_over() {
    let bench = Bench::with_shared_clips(2);
    bench.small_clip("nas/rush/r.mp4", 10);
    bench.small_clip("nas/mistake/m.mp4", 11);
    let (nats, gate) = (bench.nats(), bench.closed_gate("gate"));
    let worker = nats.worker("a", bench.ffmpeg_that(&[(PROXY, &gate.wait)]));
    for (folder, sent) in [("day", 2), ("mistake", 3), ("rush", 4)] {
        let _batch =
            bench.logged("batch", &mut nats.command(&format!("proxy nas/{folder} --out nas/out")));
        nats.wait_until_sent(sent);
    }
    let encoder = worker.wait_for_encoder();
    let jobs = bench.ok("queue --json").json();
    let urgent = |name: &str| {
        let id = &jobs.iter().find(|job| job["name"] == name).unwrap()["id"];
        Run::of(&mut nats.command(&format!("queue urgent {id}"))).exits(0)
    };
    urgent("r.mp4");
    bench.ok("queue").prints("r.mp4 (urgent, on the farm)");
    urgent("0.mp4");
    Run::of(bench.command("remove nas/mistake --yes").env("RUSHES_FARM", nats.address())).exits(0);
    assert!(is_alive(encoder));

    drop(gate);
    Run::of(&mut nats.command("queue run")).exits(0).says("3 by the farm");
    wait_until("it has said so", || worker.printed().lines().count() == 3);
    assert_eq!(worker.printed().lines().nth(1), Some("proxy of nas/rush/r.mp4"));
    assert!(!worker.said().contains("Dropped"));
    nats.assert_has_no_work();
}

#[test]
fn a_job_whose_worker_has_died_is_made_urgent_too_and_leaves_no_twin() {
    let bench = Bench::with_shared_clips(1);
    bench.small_clip("nas/rush/r.mp4", 10);
    let (nats, gate) = (bench.nats(), bench.closed_gate("gate"));
    let mut command = nats.worker_command("doomed", "--lease 3600");
    command.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[(PROXY, &gate.wait)]));
    let doomed = nats.started("doomed", &mut command);
    for (folder, sent) in [("rush", 1), ("day", 2)] {
        let _batch =
            bench.logged("batch", &mut nats.command(&format!("proxy nas/{folder} --out nas/out")));
        nats.wait_until_sent(sent);
        doomed.wait_for_encoder();
    }
    drop(doomed);
    // A copy, as a process leaves it that is stopped while it moves the job.
    let ticket = bench.rows("ticket", "farm_jobs WHERE sequence = 1");
    let (subject, job) = nats.first("RUSHES_JOBS");
    nats.request_with_ticket(&subject, ticket[0][0].as_str().unwrap(), &job);
    assert_eq!(nats.count("jobs"), 3);

    Run::of(&mut nats.command("queue urgent 1")).exits(0);
    assert_eq!(nats.count("jobs"), 2);
    let heir = nats.worker("heir", "ffmpeg");
    Run::of(&mut nats.command("queue run")).exits(0).says("2 by the farm");
    assert_eq!(heir.printed().lines().next(), Some("proxy of nas/rush/r.mp4"));
    nats.assert_has_no_work();
}

/// The consumer of NATS 2.9.10 goes past it.
#[test]
fn a_job_is_done_although_those_around_it_were_cancelled() {
    let bench = Bench::with_shared_clips(3);
    let nats = bench.nats();
    nats.send_proxies_and_die(&bench, 3);
    nats.request("rushes.jobs.another-library", "{}");
    for sequence in [3, 1] {
        let id = &bench.rows("job_id", &format!("farm_jobs WHERE sequence = {sequence}"))[0][0];
        Run::of(&mut nats.command(&format!("queue cancel {id}"))).exits(0);
    }

    let _worker = nats.worker("a", "ffmpeg");
    let mut rest = bench.logged("rest", &mut nats.command("queue run"));
    rest.exits(0);
    assert!(rest.said().contains("1 by the farm"), "{}", rest.said());
    wait_until("only the other library's is left", || nats.count("jobs") == 1);
}

#[test]
fn an_urgent_batch_goes_first_with_no_farm_too() {
    let bench = Bench::with_clips(3);
    let app = App::start(&mut bench.command("serve"));
    app.set_paused(true);
    for clip in app.get("clip-ids").as_array().unwrap() {
        app.ask("POST", "proxies", &json!({"clips": [clip]}));
    }
    app.ask("POST", &format!("jobs/{}/urgent", job_named(&app, "2.mp4")["id"]), &json!({}));
    app.stop();
    let made = bench.ok("--threads 1 queue run --json").json();
    let order = Vec::from_iter(made.iter().map(|it| bench.relative(&it["path"])));
    assert_eq!(order, ["root/2.mp4", "root/0.mp4", "root/1.mp4"]);
}

#[test]
fn an_app_whose_farm_is_away_does_local_work_and_sends_the_rest_when_it_is_back() {
    let bench = Bench::with_shared_clips(1);
    bench.small_clip("desk/own.mp4", 5);
    bench.ok("scan nas desk --no-thumbnails");
    let mut nats = bench.nats();
    nats.kill();
    let settings = format!("Farm = '{}'\n[Shares]\nNAS = 'nas'", nats.address());
    let settings = bench.write("settings.toml", settings.as_bytes());
    let app = App::start(bench.command("serve").env("RUSHES_SETTINGS", settings));
    app.queue_all(json!({"out": bench.path("nas/out")}));
    app.wait_for("queue", json!({"done": 1, "waiting_on_farm": 1}));
    wait_until("it says why", || {
        app.get("queue")["farm"]["notices"].to_string().contains("cannot be reached")
    });
    nats.start();
    let worker = nats.worker("a", "ffmpeg");
    app.wait_for("queue", json!({"done": 2}));
    assert_eq!(worker.printed(), "proxy of nas/day/0.mp4\n");
}
