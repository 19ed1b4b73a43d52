//! SIGKILL for a worker, the server or the library, at seeded moments. `RUSHES_FARM_KILLS` says how many land.

use std::fs;
use std::thread::sleep;
use std::time::Instant;

use rushes_synth::Scene;

use super::PROXIES;
use crate::support::processes::wait_until;
use crate::support::*;

const DEFAULT_KILLS: u32 = 4;
/// A job is rightly given up on at its third crash.
const KILLS_PER_BATCH: u32 = 2;
const DICE: Scene = Scene(19);

#[test]
fn a_batch_ends_as_a_local_one_whoever_is_killed_and_whenever() {
    let kills = std::env::var("RUSHES_FARM_KILLS").map_or(DEFAULT_KILLS, |it| it.parse().unwrap());
    let bench = Bench::with_shared_clips(6);
    bench.run_locally(PROXIES).exits(0);
    let (mut nats, names) = (bench.nats(), ["a", "b"]);
    let mut workers = names.map(|name| nats.worker(name, "ffmpeg"));
    let started = Instant::now();
    nats.start_proxies(&bench).exits(0);
    let (length, mut landed, mut tries) = (started.elapsed(), [0; 3], 0);

    while landed.iter().sum::<u32>() < kills {
        ["library", "nas/out"].iter().for_each(|it| fs::remove_dir_all(bench.path(it)).unwrap());
        let mut batch = nats.start_proxies(&bench);
        for _ in 0..KILLS_PER_BATCH.min(kills - landed.iter().sum::<u32>()) {
            tries += 1;
            assert!(tries <= 20 * kills, "batches keep ending before their kills");
            sleep(length.mul_f32(DICE.chance(tries, 0) * 0.6));
            if batch.process.has_ended() {
                break;
            }
            let victim = (DICE.chance(tries, 1) * 4.0) as usize;
            landed[victim.saturating_sub(1)] += 1;
            match victim {
                0 | 1 => {
                    workers[victim].process.signal("KILL");
                    workers[victim] = nats.worker(names[victim], "ffmpeg");
                }
                2 => {
                    nats.kill();
                    nats.start();
                }
                _ => {
                    drop(batch);
                    batch = nats.start_proxies(&bench);
                }
            }
        }
        // One that found no server at its start has said so.
        if batch.process.exit_code() != Some(0) && batch.said().contains("--no-farm") {
            batch = nats.start_proxies(&bench);
        }
        assert_eq!(batch.exits(0).len(), 6);
        // What a server that was just back could not be told is told by the next command.
        wait_until("the server is tidy", || {
            bench.rows("ticket", "farm_jobs")[0].is_null()
                || Run::of(&mut nats.command("queue")).code.is_none()
        });
        wait_until("each loser has tidied up", || bench.files_in("nas/out").len() == 6);
        bench.assert_same_files();
        assert_eq!(bench.list("has:proxy").len(), 6);
        assert_eq!(bench.rows("integrity_check", "pragma_integrity_check")[0][0], "ok");
        nats.assert_has_no_work();
    }
    eprintln!("Killed {} workers, {} servers and {} libraries.", landed[0], landed[1], landed[2]);
    drop(workers);
    bench.assert_no_orphans();
}
