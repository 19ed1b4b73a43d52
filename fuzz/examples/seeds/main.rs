//! Writes each target's seeds into a folder of its name, inside the folder given.

mod frames;
mod manifests;
mod movies;
mod sounds;
mod texts;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

type Seeds = Vec<Vec<u8>>;

fn main() -> Result<()> {
    let root = PathBuf::from(std::env::args_os().nth(1).context("name a folder")?);
    for (target, seeds) in [
        ("braw", frames::braw()),
        ("cards", texts::cards()),
        ("cinemadng", frames::cinemadng()),
        ("cube", texts::cube()),
        ("farm", texts::farm()),
        ("headers", movies::headers()?),
        ("manifests", manifests::all()),
        ("mov", movies::mov()?),
        ("mxf", movies::mxf()?),
        ("prores_raw", frames::prores_raw()?),
        ("query", texts::query()),
        ("redcode", frames::redcode()?),
        ("sheet", texts::sheet()),
        ("subtitles", texts::subtitles()),
        ("tags", texts::tags()),
        ("wav", sounds::wav()),
    ] {
        let folder = root.join(target);
        fs::create_dir_all(&folder)?;
        for (number, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(number.to_string()), seed)?;
        }
    }
    Ok(())
}
