//! Rushes measured beside its peers, on Linux. `scripts/bench` builds and runs it.

#![forbid(unsafe_code)]
// It prints a report, and must watch children from outside the runtime that it measures.
#![allow(clippy::print_stdout, clippy::disallowed_methods)]

mod app;
mod bounds;
mod codecs;
mod hardware;
mod hostile;
mod measure;
mod plot;
mod pool;
mod speed;
mod stock;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::stock::Stock;

/// Prints a Markdown table of figures, each beside its peer or its limit.
#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// FFmpeg 9, the peer for ProRes RAW
    #[arg(long, default_value = "ffmpeg")]
    ffmpeg9: PathBuf,
    /// A ProRes RAW clip to measure besides the synthetic one
    #[arg(long)]
    clip: Option<PathBuf>,
    /// A folder of real footage for the scan and thumbnails [default: the demo]
    #[arg(long)]
    footage: Option<PathBuf>,
    /// Where to save the pool's plot, as SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    #[arg(long, hide = true)]
    side: Option<pool::Side>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Scan,
    Decode,
    Frame,
    Proxy,
    Braw,
    Thumbnails,
    Scale,
    Memory,
    Stop,
    Hostile,
    App,
    Pool,
    Cores,
    Gpu,
}

fn main() -> Result<()> {
    let Arguments { parts, ffmpeg9, clip, footage, plot, side } = Arguments::parse();
    if let Some(side) = side {
        return pool::run_side(side);
    }
    let stock = Stock::new(ffmpeg9, clip, footage)?;
    println!("| Work | Rushes | Peer | Result | Target |\n|---|---|---|---|---|");
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        match part {
            Part::Scan => speed::scan(&stock),
            Part::Decode => speed::decode(&stock),
            Part::Frame => speed::frame(&stock),
            Part::Proxy => speed::proxy(&stock),
            Part::Braw => codecs::braw(&stock),
            Part::Thumbnails => speed::thumbnails(&stock),
            Part::Scale => bounds::scale(&stock),
            Part::Memory => bounds::memory(&stock),
            Part::Stop => bounds::stop(&stock),
            Part::Hostile => hostile::hostile(&stock),
            Part::App => app::app(&stock),
            Part::Pool => pool::pool(&stock, plot.as_deref()),
            Part::Cores => hardware::cores(&stock),
            Part::Gpu => hardware::gpu(&stock),
        }?;
    }
    Ok(())
}

fn row(work: &str, ours: &str, peer: &str, result: &str, target: &str) {
    println!("| {work} | {ours} | {peer} | {result} | {target} |");
}
