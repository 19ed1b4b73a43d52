//! The app, measured from a browser by a script that lives with the interface's tests.

use std::process::Stdio;

use anyhow::Result;

use crate::measure::run;
use crate::stock::Stock;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/ui/tests/bench.js");

pub(crate) fn app(stock: &Stock) -> Result<()> {
    stock.many_clips("clips", &[stock.tiny_movie()?], 100_000)?;
    stock.install_models()?;
    let film = "-y -f lavfi -i testsrc2=s=1920x1080:d=2 -g 24 -pix_fmt yuv420p short.mp4";
    run(&mut stock.command("ffmpeg", film))?;
    let voice = rushes_synth::voice(20.0).into_iter().flat_map(i16::to_le_bytes);
    std::fs::write(stock.folder().join("voice.pcm"), Vec::from_iter(voice))?;
    let raw = stock.raw_frames()?.remove(0);
    for number in 0..std::thread::available_parallelism()?.get() as u32 {
        stock.raw_clip(&format!("batch/raw_{number}.mov"), &raw, 5000 + number)?;
        let talk = format!(
            "-y -stream_loop -1 -i short.mp4 -stream_loop -1 -f s16le -ar 16000 -i voice.pcm -t {} -c copy \
             batch/talk_{number}.mov",
            1200 + number
        );
        run(&mut stock.command("ffmpeg", &talk))?;
    }
    // Each pass has its own clips, and the H.264 is long, or frames would come from the cache.
    // Their lengths differ, or they would be copies of one clip.
    for (pass, extra) in [("idle", 0), ("proxies", 1), ("analyses", 2)] {
        stock.raw_clip(&format!("view/scrub_raw_{pass}.mov"), &raw, 48 + extra)?;
        let repeat = format!(
            "-y -stream_loop {} -i short.mp4 -c copy view/scrub_h264_{pass}.mp4",
            120 + extra
        );
        run(&mut stock.command("ffmpeg", &repeat))?;
    }

    let mut node = stock.command("node", "");
    node.arg(SCRIPT).arg(stock.folder()).env("RUSHES", stock.program());
    run(node.stdout(Stdio::inherit()).stderr(Stdio::inherit()))?;
    stock.fresh("clips");
    Ok(())
}
