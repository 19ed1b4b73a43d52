//! The memory and the room that analysis takes, at two lengths of the worst clip: a new picture every
//! 2 s, and speech throughout.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::rushes_again;
use super::samples::Samples;
use super::speech::{JOINED, join};
use crate::measure::{run, watch};
use crate::row;
use crate::stock::Stock;

const SHORTER_S: u32 = 120;

fn bytes_in(folder: &Path) -> Result<u64> {
    let bytes = |entry: std::io::Result<fs::DirEntry>| {
        let (path, facts) = entry.and_then(|it| Ok((it.path(), it.metadata()?)))?;
        if facts.is_dir() { bytes_in(&path) } else { Ok(facts.len()) }
    };
    fs::read_dir(folder)?.map(bytes).sum()
}

pub(super) fn bounds(stock: &Stock, samples: &Samples) -> Result<()> {
    join(stock, samples)?;
    fs::create_dir(stock.fresh("slides"))?;
    for (number, subject) in samples.subjects.iter().enumerate() {
        let slide = format!("-frames:v 1 -s 640x360 -pix_fmt rgb24 slides/{number}.png");
        run(stock.command("ffmpeg", "-i").arg(&subject.file).args(slide.split(' ')))?;
    }
    for length_s in [SHORTER_S, 10 * SHORTER_S] {
        let film = format!(
            "-y -loop 1 -framerate 0.5 -i slides/%d.png -stream_loop -1 {JOINED} -t {length_s} -r 5 -g 10 \
             -pix_fmt yuv420p -preset ultrafast -ar 48000 -ac 2 long.mp4"
        );
        run(&mut stock.command("ffmpeg", &film))?;
        run(&mut stock.rushes("scan long.mp4"))?;
        let (library, minutes) = (stock.folder().join("library"), length_s / 60);
        let before = bytes_in(&library)?;
        let peaks = watch(rushes_again(stock, "analyse long.mp4").spawn()?)?;
        let (child, all) = (
            format!("{:.0} MB", peaks.child_mb),
            format!("{:.0} MB with all else", peaks.total_mb),
        );
        row(
            &format!("The largest child's memory, analysing {minutes} minutes"),
            &child,
            "",
            &all,
            "under 1,500 MB",
        );
        let hour_mb = (bytes_in(&library)? - before) as f64 / 1e6 * 3600.0 / f64::from(length_s);
        row(
            "What those add to the library, for an hour",
            &format!("{hour_mb:.2} MB"),
            "",
            "",
            "under 3 MB",
        );
    }
    Ok(())
}
