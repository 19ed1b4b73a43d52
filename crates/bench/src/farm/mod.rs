//! A farm on loopback: beside a local run, and at a size that only stand-ins can reach here.

mod programs;
mod stand_ins;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rushes_runtime::CancellationToken;

use self::programs::Nats;
use crate::measure::{megabytes, race, run, watch_every};
use crate::row;
use crate::stock::Stock;

const SIMULATED_WORKERS: u32 = 100;
const SIMULATED_JOB: Duration = Duration::from_secs(1);

/// The median seconds of a folder's proxies: by workers with one core each, and here on as many.
fn race_proxies(stock: &Stock, folder: &str, cores: usize, rounds: usize) -> Result<[f64; 2]> {
    let nats = Nats::start(stock)?;
    let workers = Vec::from_iter((0..cores).map(|core| nats.worker(stock, core)));
    let _workers = workers.into_iter().collect::<Result<Vec<_>>>()?;
    let proxies = |options: &str| {
        stock.fresh("nas/out");
        stock.rushes(&format!("--threads {cores} proxy {folder} --out nas/out {options}"))
    };
    let by_farm = || {
        let mut command = proxies(&nats.flags());
        // Then no job can be done here unnoticed.
        command.env("RUSHES_FFMPEG", "false");
        command
    };
    race(rounds, by_farm, || proxies(""))
}

pub(crate) fn beside_local(stock: &Stock) -> Result<()> {
    let source =
        "-f lavfi -i testsrc2=s=1920x1080:r=25:d=2,noise=alls=12:allf=t -f lavfi -i sine=d=2";
    run(&mut stock.command("ffmpeg", &format!("-y {source} -preset veryfast -b:v 16M one.mov")))?;
    stock.many_clips("nas/day", &[std::fs::read(stock.folder().join("one.mov"))?], 8)?;
    let [farm_s, local_s] = race_proxies(stock, "nas/day", 2, 3)?;
    row(
        "8 proxies of 2 s of 1080p, by two workers with one core each",
        &format!("{farm_s:.1} s"),
        &format!("Here on two cores: {local_s:.1} s"),
        &format!("{:.2}x as long", farm_s / local_s),
        "At most 1.15x",
    );
    for (jobs, rounds) in [(100, 3), (1, 15)] {
        stock.many_clips("nas/tiny", &[stock.tiny_movie()?], jobs)?;
        let [farm_ms, local_ms] = race_proxies(stock, "nas/tiny", 1, rounds)?
            .map(|seconds| seconds * 1e3 / f64::from(jobs));
        row(
            &format!("A proxy of one frame by one worker, in a batch of {jobs}"),
            &format!("{farm_ms:.0} ms"),
            &format!("Here: {local_ms:.0} ms"),
            &format!("{:.0} ms more", farm_ms - local_ms),
            "Under 50 ms",
        );
    }
    Ok(())
}

/// The library and the server are real. Each worker has a real connection, and sleeps through its jobs.
pub(crate) fn simulation(stock: &Stock, most_jobs: u32) -> Result<()> {
    let models = stock.fresh("tiny-models");
    rushes_synth::tiny_models(&models)?;
    for jobs in [most_jobs / 10, most_jobs] {
        let nats = Nats::start(stock)?;
        stock.many_clips("nas/clips", &[stock.tiny_movie()?], jobs)?;
        let mut analyse = stock.rushes(&format!("analyse --only pictures {}", nats.flags()));
        run(&mut stock.rushes("scan nas/clips --no-thumbnails"))?;
        analyse.env("RUSHES_MODELS", &models);

        let stop = CancellationToken::new();
        let (seconds, library, done) = std::thread::scope(|scope| {
            let workers = scope.spawn(|| stand_ins::work(&nats.address, &models, &stop));
            let _stop = stop.clone().drop_guard();
            let started = Instant::now();
            let library = watch_every(Duration::from_millis(200), analyse.spawn()?)?;
            let seconds = started.elapsed().as_secs_f64();
            stop.cancel();
            anyhow::Ok((seconds, library, workers.join().expect("a stand-in does not panic")?))
        })?;
        ensure!(done == jobs, "the stand-ins did {done} jobs of {jobs}");
        let ideal_s = (SIMULATED_JOB * jobs / SIMULATED_WORKERS).as_secs_f64();
        row(
            &format!(
                "{jobs} jobs that sleep for {SIMULATED_JOB:?}, on {SIMULATED_WORKERS} workers"
            ),
            &format!("{seconds:.1} s"),
            &format!("Ideal: {ideal_s:.0} s"),
            &format!("{:.1}% of its throughput", 100.0 * ideal_s / seconds),
            "90%",
        );
        let [workers_mb, server_mb] =
            [std::process::id(), nats.id()].map(|id| megabytes(id, "VmHWM:"));
        let all = format!("{:.0} MB; {workers_mb:.0} MB; {server_mb:.0} MB", library.own_mb);
        row("Peak memory: the library; all the workers; the server", &all, "", "", "Flat");
    }
    Ok(())
}
