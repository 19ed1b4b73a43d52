//! What it costs to refuse a file that claims huge sizes, counts or nesting.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rushes_raw::Pattern;
use rushes_synth::hostile::{self, Hostile};
use rushes_synth::{RawMovie, encoding, red_one, shoot};

use crate::measure::percentile;
use crate::row;
use crate::stock::Stock;

const ROUNDS: usize = 5;

struct Cost {
    name: &'static str,
    ms: f64,
    mb: f64,
}

pub(crate) fn hostile(stock: &Stock) -> Result<()> {
    let mut costs = Vec::new();
    for file in hostile::headers() {
        fs::write(stock.folder().join(file.name), &file.bytes)?;
        costs.push(refuse(stock, &file, &format!("probe {}", file.name))?);
    }
    for frame in hostile::frames()? {
        let clip = write_clip(stock, &frame)?;
        costs.push(refuse(stock, &frame, &format!("frame {clip} -o still.png"))?);
    }
    let whole = shoot(&encoding(16, 16, Pattern::Rggb), |_, _| [0.2; 3])?;
    RawMovie::new(vec![whole], 1).write(&stock.folder().join("whole.mov"))?;
    for lut in hostile::luts() {
        fs::write(stock.folder().join(lut.name), &lut.bytes)?;
        let line = format!("frame whole.mov --lut {} -o still.png", lut.name);
        costs.push(refuse(stock, &lut, &line)?);
    }

    let worst = |measure: fn(&Cost) -> f64| {
        costs.iter().max_by(|a, b| measure(a).total_cmp(&measure(b))).context("no files")
    };
    let (slowest, largest) = (worst(|cost| cost.ms)?, worst(|cost| cost.mb)?);
    row(
        &format!("Refusing {} hostile files, the worst", costs.len()),
        &format!(
            "{:.0} ms ({}), {:.0} MB ({})",
            slowest.ms, slowest.name, largest.mb, largest.name
        ),
        "",
        if slowest.ms < 100.0 && largest.mb < 50.0 { "met" } else { "missed" },
        "under 100 ms and 50 MB",
    );
    Ok(())
}

/// Puts a frame in its codec's container, and gives the file's name.
fn write_clip(stock: &Stock, frame: &Hostile) -> Result<&'static str> {
    const REDV_HEADING_BYTES: usize = 20;
    let write = |name, bytes: &[u8]| fs::write(stock.folder().join(name), bytes).map(|()| name);
    if frame.name.ends_with("redcode") {
        Ok(write("clip.r3d", &red_one((5600, 5600), &[&frame.bytes[REDV_HEADING_BYTES..]], 0))?)
    } else if frame.name.ends_with("cinemadng") {
        Ok(write("clip.dng", &frame.bytes)?)
    } else {
        RawMovie::new(vec![frame.bytes.clone()], 1).write(&stock.folder().join("clip.mov"))?;
        Ok("clip.mov")
    }
}

/// The median time and the most memory. GNU time gives that of a process too brief to be watched.
fn refuse(stock: &Stock, file: &Hostile, line: &str) -> Result<Cost> {
    let (mut times_ms, mut mb) = (Vec::new(), 0.0);
    for _ in 0..ROUNDS {
        let mut command = stock.command("time", "--format %M");
        command.arg(stock.program()).args(line.split(' ')).stderr(Stdio::piped());
        command.env("RUSHES_LIBRARY", stock.fresh("library"));
        let started = Instant::now();
        let output = command.output().context("cannot run GNU time. Install it")?;
        times_ms.push(started.elapsed().as_secs_f64() * 1e3);
        let report = String::from_utf8_lossy(&output.stderr);
        let is_refused = !output.status.success() && report.contains(file.reason);
        ensure!(is_refused, "{} was not refused for \"{}\": {report}", file.name, file.reason);
        let peak_kib: f64 = report.lines().last().unwrap_or_default().parse()?;
        mb = f64::max(mb, peak_kib * 1024.0 / 1e6);
    }
    Ok(Cost { name: file.name, ms: percentile(times_ms, 0.5), mb })
}
