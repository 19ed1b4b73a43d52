//! A scan that finds nothing changed, beside `find` reading the same sizes and times.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use rushes_catalog::{Catalog, Thumbnail};
use serde_json::Value;

use crate::measure::{race, run};
use crate::row;
use crate::stock::Stock;

const FILES: u32 = 100_000;

pub(crate) fn rescan(stock: &Stock) -> Result<()> {
    let library = stock.fresh("library");
    let rushes = |line: &str| {
        let mut command = stock.command(stock.program(), line);
        command.env("RUSHES_LIBRARY", &library);
        command
    };
    let find = || {
        let mut command = stock.command("find", "clips -type f -printf");
        command.arg("%s %T@\n");
        command
    };
    stock.many_clips("clips", &[stock.tiny_movie()?], FILES)?;
    run(&mut rushes("scan clips --no-thumbnails"))?;
    run(rushes("scan").arg("clips/Day 00/A000"))?;
    let listed = rushes("list --json name:c000000").stdout(Stdio::piped()).output()?.stdout;
    let first: Value = serde_json::from_slice(&listed)?;
    share_thumbnail(&library, Path::new(first["thumbnail"].as_str().context("no thumbnail")?))?;

    for line in ["scan clips --no-thumbnails", "scan clips"] {
        let said = rushes(line).stderr(Stdio::piped()).output()?.stderr;
        let said = String::from_utf8_lossy(&said);
        ensure!(said.contains(": 0 files new or changed, 0 gone"), "`{line}` said: {said}");
        let [ours_s, peer_s] = race(7, || rushes(line), find)?;
        row(
            &format!("Unchanged rescan of 100,000 files, `{}`", line.replace(" clips", "")),
            &format!("{:.0} ms", ours_s * 1e3),
            &format!("`find -printf`: {:.0} ms", peer_s * 1e3),
            &format!("{:.2}x as long", ours_s / peer_s),
            "at most 3x",
        );
    }
    stock.fresh("clips");
    Ok(())
}

/// The clips all have one picture, so copies of its thumbnail are what a long first scan would
/// leave: a file for each, and a record that it was made.
fn share_thumbnail(library: &Path, made: &Path) -> Result<()> {
    let place = |id: i64| -> PathBuf { library.join(format!("thumbnails/{}/{id}.jpg", id / 1000)) };
    let (jpeg, ids) = (fs::read(made)?, 1..=i64::from(FILES));
    let is_in_place = |id| place(id).canonicalize().is_ok_and(|path| path == made);
    ensure!(ids.clone().any(is_in_place), "thumbnails are no longer named as {}", made.display());
    for path in ids.clone().map(place) {
        fs::create_dir_all(path.parent().unwrap_or(library))?;
        fs::write(path, &jpeg)?;
    }
    let catalog = Catalog::open(&library.join("catalog.sqlite"))?;
    let clips = catalog.clips(&Vec::from_iter(ids))?;
    let outcomes = Vec::from_iter(clips.iter().map(|clip| (clip, Thumbnail::Made, None)));
    catalog.record_thumbnails(&outcomes, |_| Ok(()))?;
    Ok(())
}
