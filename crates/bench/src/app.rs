//! The app, measured from a browser by a script that lives with the interface's tests.

use std::process::Stdio;

use anyhow::Result;

use crate::measure::run;
use crate::stock::Stock;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/ui/tests/bench.js");

pub(crate) fn app(stock: &Stock) -> Result<()> {
    stock.many_clips("clips", &[stock.tiny_movie()?], 100_000)?;
    let raw = stock.raw_frames()?.remove(0);
    for number in 0..std::thread::available_parallelism()?.get() as u32 {
        stock.raw_clip(&format!("batch/{number}.mov"), &raw, 5000 + number)?;
    }
    stock.raw_clip("view/scrub_raw.mov", &raw, 48)?;
    let film = "-y -f lavfi -i testsrc2=s=1920x1080:d=2 -g 24 -pix_fmt yuv420p view/scrub_h264.mp4";
    run(&mut stock.command("ffmpeg", film))?;

    let mut node = stock.command("node", "");
    node.arg(SCRIPT).arg(stock.folder()).env("RUSHES", stock.program());
    run(node.stdout(Stdio::inherit()).stderr(Stdio::inherit()))?;
    stock.fresh("clips");
    Ok(())
}
