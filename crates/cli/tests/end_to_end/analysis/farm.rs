//! Analyses on a farm come out as they do here.

use std::fs;

use super::{LATER_SOUND, SOUND};
use crate::support::processes::wait_until;
use crate::support::*;

#[test]
fn a_long_clip_that_changes_hands_while_the_library_is_dead_comes_out_as_a_local_one() {
    let bench = Bench::analysing();
    bench.long_clip("nas/long.mov");
    let local = (bench.ok("analyse nas --json").json().remove(0), bench.results());
    fs::remove_dir_all(bench.path("library")).unwrap();

    let (nats, gate) = (bench.nats(), bench.closed_gate("gate"));
    let mut command = nats.worker_command("without-models", "");
    let idle = nats.started("without-models", command.env("RUSHES_MODELS", "none"));
    let batch = bench.logged("first", &mut nats.command("analyse nas"));
    batch.wait_to_say("wait for a worker that has the speech model");
    nats.wait_until_sent(2);
    drop(batch);

    let ffmpeg = bench.noting_ffmpeg(&[(LATER_SOUND, &gate.wait)]);
    let doomed = nats.worker("doomed", &ffmpeg);
    wait_until("it is at the second stretch", || bench.calls_with("s16le") == 2);
    drop((doomed, gate));
    let _heir = nats.worker("heir", bench.noting_ffmpeg(&[(SOUND, ":")]));
    wait_until("both are done", || nats.count("reports") == 2 && nats.count("jobs") == 0);
    assert_eq!(bench.calls_with("s16le"), 1, "only the second stretch is heard again");

    let found =
        Run::of(&mut nats.command("analyse nas --json")).exits(0).says("1 by the farm").json();
    let fields =
        |it: &serde_json::Value| ["words", "moments", "warnings"].map(|name| it[name].clone());
    assert_eq!((found.len(), fields(&found[0]), bench.results()), (1, fields(&local.0), local.1));
    assert_eq!(idle.printed(), "");
    nats.assert_has_no_work();
    Run::of(&mut nats.command("analyse nas")).exits(0).says("1 had been already");
}

#[test]
fn results_that_the_server_has_lost_are_made_here() {
    let bench = Bench::analysing();
    bench.short_clip("nas/short.mov", 4);
    let nats = bench.nats();
    let batch = bench.logged("first", &mut nats.command("analyse nas"));
    nats.wait_until_sent(2);
    drop(batch);
    let _worker = nats.worker("a", "ffmpeg");
    wait_until("both are done", || nats.count("reports") == 2);
    assert_eq!(nats.request("$JS.API.STREAM.PURGE.RUSHES_STORE", "")["success"], true);
    Run::of(&mut nats.command("queue run")).exits(0).says("1 clip analysed, 0 by the farm");
    let collected = bench.results();
    fs::remove_dir_all(bench.path("library")).unwrap();
    bench.ok("analyse nas");
    assert_eq!(collected, bench.results());
}
