//! The same decodes through Tokio's blocking pool and through ours, each in a process of its own.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use rushes_raw::{Decoder, Detail, Kernel, prores};
use rushes_runtime::{Budget, Demand, Priority, decode_all, pool_threads};
use tokio::task::JoinSet;

use crate::measure::{megabytes, percentile, status};
use crate::plot::{Panel, plot};
use crate::row;
use crate::stock::Stock;

const DECODES: usize = 200;
const URGENT_FRAMES: usize = 50;
const URGENT_EVERY: Duration = Duration::from_millis(100);
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Side {
    Pool,
    Blocking,
}

/// Seconds for the whole, and the milliseconds of each tick's lateness and each urgent frame.
type Report = (f64, Vec<f64>, Vec<f64>);

#[derive(Clone)]
struct Workload {
    side: Side,
    frame: Arc<Vec<u8>>,
    decoder: Decoder,
    budget: Budget,
}

impl Workload {
    /// Copying the frame stands for reading it.
    async fn decode(self, detail: Detail, priority: Priority) -> Result<()> {
        let Self { side, frame, decoder, budget } = self;
        let read = move || prores::parse(frame.to_vec().into());
        if side == Side::Blocking {
            tokio::task::spawn_blocking(move || decoder.decode(&read()?, detail).map(drop))
                .await??;
            return Ok(());
        }
        let _claim = budget.admit(Demand { cores: 1, bytes: 0 }, priority).await;
        let frame = rushes_runtime::spawn_decode_at(priority, read).await??;
        let bands = decode_all(priority, decoder.decode_units(&frame, detail)).await?;
        Ok(bands.into_iter().try_for_each(|band| band.map(drop))?)
    }

    async fn run(self) -> Result<Report> {
        let (started, mut jobs) = (Instant::now(), JoinSet::new());
        for _ in 0..DECODES {
            jobs.spawn(self.clone().decode(Detail::Full, Priority::Background));
        }
        let urgent = tokio::spawn(async move {
            let (mut clock, mut frames) = (tokio::time::interval(URGENT_EVERY), JoinSet::new());
            for _ in 0..URGENT_FRAMES {
                clock.tick().await;
                let (asked, frame) =
                    (Instant::now(), self.clone().decode(Detail::Quarter, Priority::Interactive));
                frames.spawn(
                    async move { frame.await.map(|()| asked.elapsed().as_secs_f64() * 1e3) },
                );
            }
            frames.join_all().await.into_iter().collect::<Result<Vec<_>>>()
        });
        let mut lateness = Vec::new();
        while !jobs.is_empty() {
            let due = Instant::now() + TICK;
            tokio::time::sleep(TICK).await;
            lateness.push(due.elapsed().as_secs_f64() * 1e3);
            while let Some(outcome) = jobs.try_join_next() {
                outcome??;
            }
        }
        Ok((started.elapsed().as_secs_f64(), lateness, urgent.await??))
    }
}

/// Runs one side, and prints its [`Report`].
pub(crate) fn run_side(side: Side) -> Result<()> {
    let workload = Workload {
        side,
        frame: Arc::new(std::fs::read("frame")?),
        decoder: Decoder::new(Kernel::fastest()),
        budget: Budget::new(Demand { cores: pool_threads(), bytes: u64::MAX }),
    };
    let report = match side {
        Side::Pool => rushes_runtime::block_on(0, workload.run())?,
        Side::Blocking => tokio::runtime::Runtime::new()?.block_on(workload.run()),
    };
    println!("{}", serde_json::to_string(&report?)?);
    Ok(())
}

/// A side's report, and its seconds, threads and megabytes as seen from outside.
fn watch_side(stock: &Stock, name: &str) -> Result<(Report, Vec<[f64; 3]>)> {
    let (path, mut command) =
        (stock.fresh("report"), stock.command(std::env::current_exe()?, "--side"));
    command.arg(name).stdout(std::fs::File::create(&path)?).stderr(Stdio::inherit());
    let (mut process, started, mut samples) = (command.spawn()?, Instant::now(), Vec::new());
    while process.try_wait()?.is_none() {
        let (threads, mb) =
            (status(process.id(), "Threads:").unwrap_or(0), megabytes(process.id(), "VmRSS:"));
        samples.push([started.elapsed().as_secs_f64(), threads as f64, mb]);
        std::thread::sleep(Duration::from_millis(50));
    }
    ensure!(process.wait()?.success(), "the {name} side failed");
    Ok((serde_json::from_slice(&std::fs::read(path)?)?, samples))
}

pub(crate) fn pool(stock: &Stock, plot_to: Option<&Path>) -> Result<()> {
    std::fs::write(stock.fresh("frame"), &stock.raw_frames()?[0].frames[0])?;
    let sides = [watch_side(stock, "pool")?, watch_side(stock, "blocking")?];
    let compare = |work: &str, unit: &str, target, figure: &dyn Fn(&Report, &[[f64; 3]]) -> f64| {
        let [ours, peer] = sides.each_ref().map(|(report, samples)| figure(report, samples));
        let text = |value: f64| {
            format!("{value:.*}{unit}", usize::from(value < 100.0 && !unit.is_empty()))
        };
        let (work, ratio) =
            (format!("{DECODES} decodes: {work}"), format!("{:.3} of it", ours / peer));
        row(&work, &text(ours), &format!("`spawn_blocking`: {}", text(peer)), &ratio, target);
    };
    let peak =
        |samples: &[[f64; 3]], at: usize| samples.iter().map(|it| it[at]).fold(0.0, f64::max);
    compare("peak threads", "", "", &|_, samples| peak(samples, 1));
    compare("peak memory", " MB", "at most 0.1", &|_, samples| peak(samples, 2));
    compare("throughput", " frames/s", "at least 1", &|report, _| DECODES as f64 / report.0);
    for (name, share) in [("median", 0.5), ("99th percentile", 0.99)] {
        let (tick, urgent) =
            (format!("lateness of a 10 ms tick, {name}"), format!("an urgent frame, {name}"));
        compare(&tick, " ms", "", &|report, _| percentile(report.1.clone(), share));
        compare(&urgent, " ms", "at most 0.1", &|report, _| percentile(report.2.clone(), share));
    }

    let panel = |title, at: usize| Panel {
        title,
        lines: [("the decode pool", &sides[0].1), ("spawn_blocking", &sides[1].1)]
            .map(|(name, samples)| (name, samples.iter().map(|it| (it[0], it[at])).collect())),
    };
    let svg = plot([panel("Threads", 1), panel("Memory, MB", 2)]);
    Ok(plot_to.map_or(Ok(()), |path| std::fs::write(path, svg))?)
}
