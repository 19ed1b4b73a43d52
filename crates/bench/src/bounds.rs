//! Threads, memory and stopping, each beside its limit.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::measure::{children_of, run, status, watch};
use crate::row;
use crate::stock::Stock;

pub(crate) fn scale(stock: &Stock) -> Result<()> {
    let movies = [stock.tiny_movie()?];
    let scan = |count| {
        stock.many_clips("clips", &movies, count)?;
        watch(stock.rushes("scan clips --no-thumbnails").spawn()?)
    };
    let (small, large) = (scan(10_000)?, scan(100_000)?);
    stock.fresh("clips");
    row(
        "Memory, scanning 100,000 clips",
        &format!("{:.1} MB", large.own_mb),
        &format!("10,000 clips: {:.1} MB", small.own_mb),
        &format!("{:.2}x", large.own_mb / small.own_mb),
        "under 150 MB and 1.5x",
    );
    let most = std::thread::available_parallelism()?.get() + 32;
    let peer = format!("10,000 clips: {}", small.threads);
    row(
        "Threads, scanning 100,000 clips",
        &large.threads.to_string(),
        &peer,
        "",
        &format!("at most {most}"),
    );
    Ok(())
}

pub(crate) fn memory(stock: &Stock) -> Result<()> {
    let raw = stock.raw_frames()?.remove(0);
    (0..12).try_for_each(|number| {
        stock.raw_clip(&format!("twelve/{number}.mov"), &raw, 36 + number)
    })?;
    // With cores to spare, memory is the only thing that holds jobs back.
    for threads in ["", "--threads 16"] {
        let peaks = watch(stock.rushes(&format!("--memory 1G {threads} proxy twelve")).spawn()?)?;
        let work = format!(
            "Twelve 4K RAW proxies, `{}`, children included",
            format!("--memory 1G {threads}").trim()
        );
        let ours = format!(
            "{:.0} MB, {} FFmpeg at once, {} threads",
            peaks.total_mb, peaks.children, peaks.threads
        );
        row(&work, &ours, "", "", "under 1,000 MB");
    }
    Ok(())
}

pub(crate) fn stop(stock: &Stock) -> Result<()> {
    stock.raw_clip("long.mov", &stock.raw_frames()?.remove(0), 5000)?;
    for signal in ["INT", "TERM"] {
        let out = stock.fresh("out");
        let mut rushes = stock.rushes("proxy long.mov --out out").spawn()?;
        std::thread::sleep(Duration::from_secs(2));
        let (children, mut kill) = (children_of(rushes.id()), stock.command("sh", "-c"));
        let started = Instant::now();
        run(kill.arg(format!("kill -{signal} {}", rushes.id())))?;
        let (code, waited) = (rushes.wait()?.code(), started.elapsed());
        ensure!(code == Some(130) && !children.is_empty(), "Rushes was not stopped in mid-proxy");
        let alive = children.iter().filter(|&&id| status(id, "PPid:").is_some()).count();
        let left = format!("{alive} children and {} files left", fs::read_dir(out)?.count());
        row(
            &format!("SIG{signal} in mid-proxy"),
            &format!("{} ms", waited.as_millis()),
            "",
            &left,
            "under 1 s",
        );
    }
    Ok(())
}
