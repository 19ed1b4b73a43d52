//! Timing whole processes, and watching their threads, children and memory.

use std::fs;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Runs a command to its end, and gives the seconds that it took.
pub(crate) fn run(command: &mut Command) -> Result<f64> {
    let started = Instant::now();
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(started.elapsed().as_secs_f64())
}

pub(crate) fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// The median seconds of two commands, run in turn after one round to warm the caches.
pub(crate) fn race(
    rounds: usize,
    ours: impl Fn() -> Command,
    peer: impl Fn() -> Command,
) -> Result<[f64; 2]> {
    let round = |_| Ok((run(&mut ours())?, run(&mut peer())?));
    let times: Vec<_> = (0..=rounds).map(round).collect::<Result<_>>()?;
    Ok(<[Vec<f64>; 2]>::from(times[1..].iter().copied().unzip())
        .map(|times| percentile(times, 0.5)))
}

/// The most of each that a process was seen to have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peaks {
    pub(crate) threads: u64,
    pub(crate) children: usize,
    pub(crate) own_mb: f64,
    /// Of the largest child.
    pub(crate) child_mb: f64,
    /// With its children's.
    pub(crate) total_mb: f64,
}

/// A number from `/proc/PID/status`.
pub(crate) fn status(id: u32, name: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

pub(crate) fn megabytes(id: u32, name: &str) -> f64 {
    status(id, name).unwrap_or(0) as f64 * 1024.0 / 1e6
}

pub(crate) fn children_of(parent: u32) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(|&id| status(id, "PPid:") == Some(parent.into()) && status(id, "VmRSS:").is_some())
        .filter(|&id| !is_guard(id))
        .collect()
}

fn is_guard(id: u32) -> bool {
    fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| line.ends_with(b"rushes-guard\0"))
}

pub(crate) fn watch(process: Child) -> Result<Peaks> {
    watch_every(Duration::from_millis(5), process)
}

pub(crate) fn watch_every(interval: Duration, mut process: Child) -> Result<Peaks> {
    let (id, mut peaks) = (process.id(), Peaks::default());
    loop {
        let children = children_of(id);
        let total_mb: f64 = children.iter().chain([&id]).map(|&id| megabytes(id, "VmRSS:")).sum();
        peaks = Peaks {
            threads: peaks.threads.max(status(id, "Threads:").unwrap_or(0)),
            children: peaks.children.max(children.len()),
            own_mb: peaks.own_mb.max(megabytes(id, "VmHWM:")),
            child_mb: children
                .iter()
                .fold(peaks.child_mb, |most, &id| most.max(megabytes(id, "VmHWM:"))),
            total_mb: peaks.total_mb.max(total_mb),
        };
        if let Some(status) = process.try_wait()? {
            ensure!(status.success(), "Rushes ended with {status}");
            return Ok(peaks);
        }
        std::thread::sleep(interval);
    }
}
