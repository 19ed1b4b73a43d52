//! What ten times the size costs. Work in step with its size costs ten times as much, or less.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use rushes_synth::distinct_copy;

use crate::measure::{percentile, run};
use crate::row;
use crate::stock::Stock;

const ROUNDS: usize = 3;
const CLIPS_A_SOURCE: u32 = 3;

pub(crate) fn growth(stock: &Stock) -> Result<()> {
    import(stock)?;
    otio_export(stock)?;
    sources(stock)
}

/// Runs Rushes on the library as it stands, and gives its seconds and its peak memory in MB.
fn cost(stock: &Stock, line: &str) -> Result<(f64, f64)> {
    let mut command = stock.command("/usr/bin/time", "-o peak -f %M");
    command.arg(stock.program()).args(["--library", "library"]).args(line.split_whitespace());
    let seconds = run(&mut command)?;
    let peak = fs::read_to_string(stock.folder().join("peak"))?;
    Ok((seconds, peak.trim().parse::<f64>().context("GNU time gave no size")? * 1024.0 / 1e6))
}

fn median_ms(seconds: impl Fn() -> Result<f64>) -> Result<f64> {
    Ok(percentile((0..ROUNDS).map(|_| seconds()).collect::<Result<_>>()?, 0.5) * 1e3)
}

fn report(work: &str, smaller: &str, [small, large]: [f64; 2], unit: &str) {
    let (ours, peer) = (format!("{large:.0} {unit}"), format!("{smaller}: {small:.0} {unit}"));
    row(work, &ours, &peer, &format!("{:.1}x", large / small), "at most 12x");
}

fn import(stock: &Stock) -> Result<()> {
    let film = "-y -f lavfi -i color=s=16x16:r=1:d=10002 -preset ultrafast -timecode 00:00:00:00";
    run(stock.command("ffmpeg", film).arg("interview.mov"))?;
    let timecode = |s: u32| format!("{:02}:{:02}:{:02}:00", s / 3600, s / 60 % 60, s % 60);
    let import_ms = |rows: u32| {
        let mut sheet = String::from("Filename,Start,End,Notes\n");
        for number in 0..rows {
            let (start, end) = (timecode(2 * number), timecode(2 * number + 2));
            writeln!(sheet, "interview.mov,{start},{end},line {number}")?;
        }
        fs::write(stock.folder().join("sheet.csv"), sheet)?;
        median_ms(|| {
            run(&mut stock.rushes("scan interview.mov --no-thumbnails"))?;
            Ok(cost(stock, "import sheet.csv")?.0)
        })
    };
    let costs = [import_ms(500)?, import_ms(5000)?];
    report("Importing 5,000 timed rows for one clip", "500 rows", costs, "ms");
    Ok(())
}

/// Memory that is too high can still be in step with the clips, so it has a peer as well.
fn otio_export(stock: &Stock) -> Result<()> {
    let movies = [stock.tiny_movie()?];
    let export_mb = |format| cost(stock, &format!("export --format {format} -o exported"));
    let scan_and_export_mb = |clips| {
        stock.many_clips("clips", &movies, clips)?;
        run(&mut stock.rushes("scan clips --no-thumbnails"))?;
        export_mb("otio").map(|(_, peak_mb)| peak_mb)
    };
    let costs @ [_, otio_mb] = [scan_and_export_mb(10_000)?, scan_and_export_mb(100_000)?];
    let (_, xmeml_mb) = export_mb("xmeml")?;
    stock.fresh("clips");
    let work = "Memory, exporting 100,000 clips as OTIO";
    report(work, "10,000 clips", costs, "MB");
    let (ours, peer) = (format!("{otio_mb:.0} MB"), format!("as `xmeml`: {xmeml_mb:.0} MB"));
    row(work, &ours, &peer, &format!("{:.1}x", otio_mb / xmeml_mb), "at most 1.5x");
    Ok(())
}

fn sources(stock: &Stock) -> Result<()> {
    let movie = stock.tiny_movie()?;
    let scan_ms = |sources: u32| {
        let top = stock.fresh("cards");
        let folders = Vec::from_iter((0..sources).map(|number| top.join(format!("A{number:03}"))));
        for number in 0..sources * CLIPS_A_SOURCE {
            let folder = &folders[(number / CLIPS_A_SOURCE) as usize];
            fs::create_dir_all(folder)?;
            fs::write(folder.join(format!("C{number}.mov")), distinct_copy(&movie, number))?;
        }
        median_ms(|| run(stock.rushes("scan --no-thumbnails").args(&folders)))
    };
    let costs = [scan_ms(50)?, scan_ms(500)?];
    stock.fresh("cards");
    report("Adding 500 sources of 3 clips in one scan", "50 sources", costs, "ms");
    Ok(())
}
