//! Rushes measured beside its peers, on Linux. `scripts/bench` builds and runs it.

#![forbid(unsafe_code)]
// It prints a report, and must watch children from outside the runtime that it measures.
#![allow(clippy::print_stdout, clippy::disallowed_methods)]

mod app;
mod archive;
mod bounds;
mod codecs;
mod content;
mod farm;
mod growth;
mod hardware;
mod hostile;
mod measure;
mod million;
mod moments;
mod offload;
mod plot;
mod pool;
mod rescan;
mod selects;
mod server;
mod soak;
mod speed;
mod stock;
mod sync;
mod viewer;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::stock::Stock;

/// Prints a Markdown table of figures, each beside its peer or its limit.
#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything but the soak and the farm's simulation]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// FFmpeg 9, the peer for ProRes RAW
    #[arg(long, default_value = "ffmpeg")]
    ffmpeg9: PathBuf,
    /// The reference tool of ASC MHL, the peer for `offload`
    #[arg(long, default_value = "ascmhl")]
    ascmhl: PathBuf,
    /// A ProRes RAW clip to measure besides the synthetic one
    #[arg(long)]
    clip: Option<PathBuf>,
    /// A folder of real footage for the scan and thumbnails [default: the demo]
    #[arg(long)]
    footage: Option<PathBuf>,
    /// A folder of labelled pictures and speech, for `content` and `sync`
    #[arg(long)]
    samples: Option<PathBuf>,
    /// Where to save the pool's plot, as SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    /// How long the soak lasts
    #[arg(long, default_value_t = 20)]
    soak_minutes: u32,
    /// How many jobs the farm's simulation has, after a run with a tenth as many
    #[arg(long, default_value_t = 100_000)]
    simulated_jobs: u32,
    #[arg(long, hide = true)]
    side: Option<pool::Side>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Scan,
    Rescan,
    Decode,
    Frame,
    Proxy,
    Selects,
    Offload,
    Braw,
    Thumbnails,
    Steps,
    Filmstrips,
    Content,
    Sync,
    Scale,
    Growth,
    Memory,
    Stop,
    Hostile,
    App,
    Million,
    Moments,
    Pool,
    Farm,
    Cores,
    Gpu,
    Soak,
    FarmSimulation,
}

fn main() -> Result<()> {
    let Arguments {
        mut parts,
        ffmpeg9,
        ascmhl,
        clip,
        footage,
        samples,
        plot,
        soak_minutes,
        simulated_jobs,
        side,
    } = Arguments::parse();
    if let Some(side) = side {
        return pool::run_side(side);
    }
    if parts.is_empty() {
        parts.extend(
            Part::value_variants()
                .iter()
                .filter(|it| !matches!(it, Part::Soak | Part::FarmSimulation)),
        );
    }
    let stock = Stock::new(ffmpeg9, clip, footage)?;
    println!("| Work | Rushes | Peer | Result | Target |\n|---|---|---|---|---|");
    for part in parts {
        match part {
            Part::Scan => speed::scan(&stock),
            Part::Rescan => rescan::rescan(&stock),
            Part::Decode => speed::decode(&stock),
            Part::Frame => speed::frame(&stock),
            Part::Proxy => speed::proxy(&stock),
            Part::Selects => selects::selects(&stock),
            Part::Offload => offload::offload(&stock, &ascmhl),
            Part::Braw => codecs::braw(&stock),
            Part::Thumbnails => speed::thumbnails(&stock),
            Part::Steps => viewer::steps(&stock),
            Part::Filmstrips => viewer::filmstrips(&stock),
            Part::Content => content::content(&stock, samples.as_deref()),
            Part::Sync => sync::sync(&stock, samples.as_deref()),
            Part::Scale => bounds::scale(&stock),
            Part::Growth => growth::growth(&stock),
            Part::Memory => bounds::memory(&stock),
            Part::Stop => bounds::stop(&stock),
            Part::Hostile => hostile::hostile(&stock),
            Part::App => app::app(&stock),
            Part::Million => million::million(&stock),
            Part::Moments => moments::moments(&stock),
            Part::Pool => pool::pool(&stock, plot.as_deref()),
            Part::Farm => farm::beside_local(&stock),
            Part::FarmSimulation => farm::simulation(&stock, simulated_jobs),
            Part::Cores => hardware::cores(&stock),
            Part::Gpu => hardware::gpu(&stock),
            Part::Soak => soak::soak(&stock, Duration::from_secs(60) * soak_minutes),
        }?;
    }
    Ok(())
}

fn row(work: &str, ours: &str, peer: &str, result: &str, target: &str) {
    println!("| {work} | {ours} | {peer} | {result} | {target} |");
}
