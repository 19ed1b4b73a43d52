//! Workers, servers and libraries that die or stand still.

use std::fs;

use serde_json::json;

use super::{PROXIES, makers};
use crate::support::processes::*;
use crate::support::tools::{LINGER, PROXY};
use crate::support::*;

fn has_partial_file(bench: &Bench) -> bool {
    bench.files_in("nas/out").iter().any(|it| it.ends_with(".part"))
}

#[test]
fn a_killed_workers_job_goes_to_another_and_its_partial_file_is_removed() {
    let bench = Bench::with_shared_clips(2);
    let nats = bench.nats();
    let doomed = nats.worker("doomed", bench.ffmpeg_that(&[(PROXY, LINGER)]));
    let mut batch = nats.start_proxies(&bench);
    wait_until("it is writing", || has_partial_file(&bench));
    doomed.process.signal("KILL");
    let heir = nats.worker("heir", "ffmpeg");
    assert_eq!(Vec::from_iter(makers(&batch.exits(0)).into_values()), ["heir"; 2]);
    bench.assert_equals_local_run();
    nats.assert_has_no_work();
    drop(heir);
    bench.assert_no_orphans();
}

#[test]
fn a_worker_that_wakes_after_its_lease_leaves_one_whole_file() {
    let bench = Bench::with_shared_clips(1);
    let (nats, gates) = (bench.nats(), ["first", "second"].map(|it| bench.closed_gate(it)));
    let held_at = |name: &str, gate: &tools::Gate| {
        bench.script(
            name,
            &format!("case \"$*\" in {PROXY}) {};; esac; exec ffmpeg \"$@\"", gate.wait),
        )
    };
    let sleeper = nats.worker("sleeper", held_at("first-ffmpeg", &gates[0]));
    let mut batch = nats.start_proxies(&bench);
    sleeper.wait_for_encoder();
    sleeper.process.signal("STOP");
    let heir = nats.worker("heir", held_at("second-ffmpeg", &gates[1]));
    heir.wait_for_encoder();

    // Both hold it now, and they race to the end.
    sleeper.process.signal("CONT");
    drop(gates);
    assert_eq!(batch.exits(0).len(), 1);
    for worker in [&sleeper, &heir] {
        wait_until("it is rid of it", || {
            !worker.printed().is_empty() || worker.said().contains("the proxy of")
        });
    }
    wait_until("the loser has tidied up", || !has_partial_file(&bench));
    bench.assert_equals_local_run();
    bench.assert_no_orphans_once_stopped([sleeper, heir]);
}

impl Bench {
    #[track_caller]
    fn assert_no_orphans_once_stopped(&self, workers: impl IntoIterator<Item = farm::Logged>) {
        for mut worker in workers {
            worker.process.signal("INT");
            worker.exits(130);
        }
        self.assert_no_orphans();
    }
}

#[test]
fn ctrl_c_hands_a_job_back_at_once_and_spends_none_of_its_attempts() {
    let bench = Bench::with_shared_clips(1);
    let (nats, lingering) = (bench.nats(), bench.ffmpeg_that(&[(PROXY, LINGER)]));
    let mut batch = nats.start_proxies(&bench);
    for _ in 0..4 {
        let mut command = nats.worker_command("leaver", "--lease 3600");
        let mut leaver = nats.started("leaver", command.env("RUSHES_FFMPEG", &lingering));
        wait_until("it is writing", || has_partial_file(&bench));
        leaver.process.signal("INT");
        leaver.exits(130);
        assert!(leaver.said().contains("Handed back the proxy of nas/day/0.mp4"));
        assert!(!has_partial_file(&bench));
    }
    let heir = nats.worker("heir", "ffmpeg");
    assert_eq!(makers(&batch.exits(0))["0.mp4"], "heir");
    bench.assert_equals_local_run();
    bench.assert_no_orphans_once_stopped([heir]);
}

#[test]
fn workers_that_are_stopped_while_the_server_is_off_have_not_died() {
    let bench = Bench::with_shared_clips(1);
    let (mut nats, lingering) = (bench.nats(), bench.ffmpeg_that(&[(PROXY, LINGER)]));
    let mut batch = nats.start_proxies(&bench);
    for _ in 0..3 {
        let mut leaver = nats.worker("leaver", &lingering);
        wait_until("it is writing", || has_partial_file(&bench));
        nats.stop();
        leaver.process.signal("INT");
        leaver.exits(130);
        nats.start();
    }
    let _heir = nats.worker("heir", "ffmpeg");
    assert_eq!(makers(&batch.exits(0))["0.mp4"], "heir");
}

#[test]
fn a_full_server_says_so_and_can_still_be_collected_from_and_emptied() {
    let bench = Bench::with_shared_clips(3);
    (3..6).for_each(|it| drop(bench.small_clip(format!("nas/later/{it}.mp4"), it)));
    let limit = |size: &str| {
        let text = format!("jetstream {{ store_dir: nats, max_file_store: {size} }}");
        bench.write("nats.conf", text.as_bytes());
    };
    limit("1G");
    let mut nats = bench.nats_with("--config nats.conf");
    nats.send_proxies_and_die(&bench, 3);
    let worker = nats.worker("a", "ffmpeg");
    wait_until("all are done", || nats.count("reports") == 3 && nats.count("jobs") == 0);
    drop(worker);
    let send_more = format!("--library other {}", PROXIES.replace("day", "later"));
    let batch = bench.logged("later", &mut nats.command(&send_more));
    wait_until("they are sent", || nats.count("jobs") == 3);
    drop(batch);
    nats.stop();
    limit("1");
    nats.start();

    let full = "that its disk has room";
    let doctor = Run::of(&mut nats.command("doctor"));
    doctor.prints(full);
    Run::of(&mut nats.command("queue run")).exits(0).says("3 by the farm");
    Run::of(&mut nats.command("--library other queue cancel")).exits(0).says(full);
    assert_eq!((nats.count("jobs"), nats.count("reports")), (0, 0));
}

/// The rows are put as a process leaves them that is stopped between a message and its record.
#[test]
fn a_job_whose_place_was_never_recorded_is_neither_done_twice_nor_after_a_cancel() {
    for is_cancelled in [true, false] {
        let bench = Bench::with_shared_clips(3);
        let nats = bench.nats();
        let batch = nats.start_proxies(&bench);
        nats.wait_until_sent(3);
        drop(batch);
        let forget = "UPDATE jobs SET state = 0 WHERE id = (SELECT job_id FROM farm_jobs WHERE sequence = 2);
                      UPDATE farm_jobs SET sequence = NULL WHERE sequence = 2";
        bench.catalog().execute_batch(forget).unwrap();
        if is_cancelled {
            Run::of(&mut nats.command("queue cancel")).exits(0);
            assert_eq!(nats.count("jobs"), 0);
            continue;
        }
        let mut batch = nats.start_proxies(&bench);
        wait_until("it is sent again, and the first is gone", || {
            bench.rows("1", "farm_jobs WHERE sequence = 4") != json!([]) && nats.count("jobs") == 3
        });
        let _worker = nats.worker("a", "ffmpeg");
        assert_eq!(batch.exits(0).len(), 3);
        nats.assert_has_no_work();
    }
}

#[test]
fn work_goes_on_through_a_restart_of_the_server_even_if_its_store_is_lost() {
    for loses_store in [false, true] {
        let bench = Bench::with_shared_clips(3);
        let (mut nats, gate) = (bench.nats(), bench.closed_gate("gate"));
        let worker = nats.worker("a", bench.ffmpeg_that(&[(PROXY, &gate.wait)]));
        let mut batch = nats.start_proxies(&bench);
        worker.wait_for_encoder();
        nats.wait_until_sent(3);
        nats.kill();
        drop(gate);
        batch.wait_to_say("farm: the farm's server");
        wait_until("one is made meanwhile", || {
            bench.files_in("nas/out").iter().any(|it| it.ends_with(".mov"))
        });
        if loses_store {
            fs::remove_dir_all(bench.path("nats")).unwrap();
        }
        nats.start();
        assert_eq!(batch.exits(0).len(), 3);
        assert_eq!(
            batch.printed().matches("\"skipped\":false,\"warnings\":[],\"worker\":null").count(),
            0
        );
        bench.assert_equals_local_run();
        nats.assert_has_no_work();
        bench.assert_no_orphans_once_stopped([worker]);
    }
}

#[test]
fn work_goes_on_after_a_power_cut_that_kept_the_consumers_and_lost_the_messages() {
    let bench = Bench::with_shared_clips(3);
    let mut nats = bench.nats();
    let _worker = nats.worker("a", "ffmpeg");
    nats.start_proxies(&bench).exits(0);
    nats.stop();
    for stream in ["JOBS", "REPORTS"] {
        let messages = format!("nats/jetstream/$G/streams/RUSHES_{stream}/msgs");
        fs::remove_dir_all(bench.path(messages)).unwrap();
    }
    nats.start();
    bench.small_clip("nas/day/3.mp4", 3);
    assert_eq!(makers(&nats.start_proxies(&bench).exits(0))["3.mp4"], "a");
    bench.assert_equals_local_run();
    nats.assert_has_no_work();
}

/// Each time, the consumer of NATS 2.9.10 steps back, and at last past zero.
#[test]
fn a_queue_goes_on_although_those_who_asked_for_a_job_had_gone_when_it_came() {
    let bench = Bench::with_shared_clips(2);
    let nats = bench.nats();
    nats.send_proxies_and_die(&bench, 2);
    let queue = nats.first("RUSHES_JOBS").0.replace("rushes.jobs.", "");
    let next = format!("PUB $JS.API.CONSUMER.MSG.NEXT.RUSHES_JOBS.{queue}");
    let taken = nats.say(&format!("{next} answer 1\r\n1")).find(|it| it.starts_with("HMSG"));
    let ack = taken.unwrap().split(' ').nth(3).unwrap().to_owned();
    for _ in 0..3 {
        nats.request(&ack, "-NAK");
        nats.say(&format!("{next} nobody 1\r\n1\r\nPING")).find(|it| it == "PONG").unwrap();
        nats.request(&format!("$JS.API.CONSUMER.INFO.RUSHES_JOBS.{queue}"), "");
    }
    let _worker = nats.worker("a", "ffmpeg");
    assert_eq!(
        Vec::from_iter(makers(&nats.start_proxies(&bench).exits(0)).into_values()),
        ["a"; 2]
    );
    nats.assert_has_no_work();
}

#[test]
fn a_server_that_sleeps_past_the_lease_neither_doubles_a_job_nor_counts_a_death() {
    let bench = Bench::with_shared_clips(1);
    let (nats, gate) = (bench.nats(), bench.closed_gate("gate"));
    let ffmpeg = bench.ffmpeg_that(&[(PROXY, &gate.wait)]);
    let holder = nats.worker("holder", &ffmpeg);
    let mut batch = nats.start_proxies(&bench);
    holder.wait_for_encoder();
    let other = nats.worker("other", &ffmpeg);
    let queue = || nats.request("$JS.API.CONSUMER.LIST.RUSHES_JOBS", "")["consumers"][0].clone();
    nats.signal("STOP");
    std::thread::sleep(std::time::Duration::from_secs(3));
    nats.signal("CONT");
    // Whether the lease lapses is a race within the server, so it is also made to, more often than a job may crash.
    let name = queue()["name"].as_str().unwrap().to_owned();
    for deliveries in 2..=5 {
        wait_until("it is delivered again", || {
            let so_far = queue()["delivered"]["consumer_seq"].as_u64().unwrap();
            if so_far < deliveries {
                nats.request(
                    &format!("$JS.ACK.RUSHES_JOBS.{name}.{so_far}.1.{so_far}.0.0"),
                    "-NAK",
                );
            }
            so_far >= deliveries
        });
    }
    assert!(other.process.encoders().is_empty());
    drop(gate);
    assert_eq!(makers(&batch.exits(0))["0.mp4"], "holder");
    assert!(other.printed().is_empty() && !other.said().contains("warning: left"));
}

#[test]
fn the_farm_works_on_while_the_library_is_dead_and_each_result_counts_once() {
    let bench = Bench::with_shared_clips(12);
    let nats = bench.nats();
    nats.send_proxies_and_die(&bench, 12);
    let worker = nats.worker("a", "ffmpeg");
    wait_until("all are done", || nats.count("reports") == 12 && nats.count("jobs") == 0);
    assert!(bench.list("has:proxy").is_empty());
    let (subject, report) = nats.first("RUSHES_REPORTS");
    nats.request(&subject, &report.replace("\"name\":\"a\"", "\"name\":\"late\""));

    // Without the farm, its jobs are left to it.
    bench.ok("queue run").says("12 jobs are on the farm");
    bench.ok("queue").says("is not connected").prints("11.mp4 (on the farm)");
    Run::of(&mut nats.command("queue")).exits(0).says("some jobs are done");
    let collected = Run::of(&mut nats.command("queue run --json")).exits(0);
    let lines = collected.says("12 proxies made, 12 by the farm,").json();
    assert_eq!((lines.len(), Vec::from_iter(makers(&lines).into_values())), (12, vec!["a"; 12]));
    assert_eq!(worker.printed().lines().count(), 12);
    bench.assert_equals_local_run();
    nats.assert_has_no_work();
}

#[test]
fn reports_are_collected_from_before_and_behind_those_of_another_library() {
    let bench = Bench::with_shared_clips(3);
    let nats = bench.nats();
    nats.send_proxies_and_die(&bench, 3);
    nats.request("rushes.reports.another-library", "{}");
    let _worker = nats.worker("a", "ffmpeg");
    wait_until("all are done", || nats.count("reports") == 4 && nats.count("jobs") == 0);
    nats.request("rushes.reports.another-library", "{}");
    Run::of(&mut nats.command("queue")).exits(0).says("some jobs are done");
    Run::of(&mut nats.command("queue run")).exits(0).says("3 proxies made, 3 by the farm,");
}

#[test]
fn the_same_command_again_takes_over_what_was_sent() {
    let bench = Bench::with_shared_clips(2);
    let nats = bench.nats();
    let tickets =
        || bench.rows("ticket", "(SELECT ticket FROM farm_jobs WHERE job_id NOT NULL ORDER BY 1)");
    let mut first = nats.start_proxies(&bench);
    first.wait_to_say("jobs wait for a worker");
    nats.wait_until_sent(2);
    first.process.signal("INT");
    first.exits(130);
    let sent = tickets();
    let mut second = nats.start_proxies(&bench);
    second.wait_to_say("jobs wait for a worker");
    assert_eq!((tickets(), nats.count("jobs")), (sent, 2));
    let _worker = nats.worker("a", "ffmpeg");
    assert_eq!(second.exits(0).len(), 2);
    bench.assert_equals_local_run();
}

#[test]
fn a_clip_that_crashes_every_worker_costs_only_itself() {
    // With three workers, none is left to say so.
    for count in [3, 4] {
        let bench = Bench::with_shared_clips(2);
        bench.small_clip("nas/day/poison.mp4", 9);
        let (nats, fatal) = (
            bench.nats(),
            bench.ffmpeg_that(&[
                ("*poison*-progress?pipe*", "kill -9 $PPID"),
                ("*-progress?pipe*poison*", "kill -9 $PPID"),
            ]),
        );
        let mut workers =
            Vec::from_iter((0..count).map(|it| nats.worker(&format!("w{it}"), &fatal)));
        let mut batch = nats.start_proxies(&bench);
        assert_eq!(batch.exits(1).len(), 3);
        assert!(batch.said().contains("poison.mp4: 3 workers have died while working on this"));
        assert_eq!(
            workers.iter_mut().filter_map(|it| it.process.has_ended().then_some(())).count(),
            3
        );
        nats.assert_has_no_work();
        bench.run_locally(&format!("{PROXIES} --query -poison")).exits(0);
        bench.assert_same_files();
        assert_has(&bench.list("poison")[0], json!({"proxy": null, "error": null}));
        drop(workers);
        bench.assert_no_orphans();
    }
}
