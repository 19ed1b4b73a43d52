//! Analysis with the real models, at one thread: how well it finds and hears, and what it costs.

mod long_clip;
mod pictures;
mod samples;
mod speech;

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::Value;

use self::samples::Samples;
use crate::stock::Stock;

const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/run");

pub(crate) fn content(stock: &Stock, samples: Option<&std::path::Path>) -> Result<()> {
    let Some(samples) = samples.map(Samples::read).transpose()? else {
        println!("| Analysis | not measured: it needs `--samples` | | | |");
        return Ok(());
    };
    stock.install_models()?;
    pictures::finding(stock, &samples)?;
    pictures::speed(stock, &samples)?;
    speech::accuracy(stock, &samples)?;
    speech::speed(stock, &samples)?;
    long_clip::bounds(stock, &samples)
}

fn peer(stock: &Stock, line: &str) -> Command {
    let mut command = stock.command(PEERS, line);
    command.stderr(Stdio::inherit());
    command
}

/// Rushes, with the library that it last had.
fn rushes_again(stock: &Stock, line: &str) -> Command {
    stock.command(stock.program(), &format!("--library library {line}"))
}

fn json_lines(command: &mut Command) -> Result<Vec<Value>> {
    let output = command.stdout(Stdio::piped()).output()?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .collect::<Result<_, _>>()?)
}

fn share(count: usize, of: usize) -> String {
    format!("{count} of {of}, {:.1}%", 100.0 * count as f64 / of as f64)
}
