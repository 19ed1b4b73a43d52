//! Clips whose frames show their own numbers, and a full decode to read them back.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use super::Run;

const BITS: usize = 10;

/// Options for H.264 with three B-frames in a row, in closed groups of pictures and in open ones.
pub(crate) const CLOSED_GROUPS: &str =
    "-c:v libx264 -x264-params keyint=25:bframes=3:b-adapt=0:scenecut=0";
pub(crate) const OPEN_GROUPS: &str =
    "-c:v libx264 -x264-params keyint=26:bframes=3:b-adapt=0:scenecut=0:open-gop=1";

/// An input for [`Bench::film`](super::Bench::film). A frame's number is in bars, lowest bit first.
pub(crate) fn numbered(rate: &str, frames: usize, size: &str) -> String {
    format!(
        "-f lavfi -i color=s={}x2:r={rate},trim=end_frame={frames},format=gray,\
         geq=lum='255*mod(floor(N/pow(2,floor(X/2))),2)',scale={size}:flags=neighbor,setsar=1,format=yuv420p",
        2 * BITS
    )
}

/// Every picture of a full decode of each file, in grey, at a size such as `10:1`. A file of several
/// JPEGs will do. They share one FFmpeg, as starting it takes longer than decoding them.
pub(crate) fn grey_frames(
    ffmpeg: &Path,
    files: &[&Path],
    stream: &str,
    size: &str,
) -> Vec<Vec<u8>> {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), Command::new(ffmpeg));
    let output = |at: usize| folder.path().join(at.to_string());
    command.args(["-v", "fatal"]);
    for file in files {
        command.args(["-threads", "1", "-i"]).arg(file);
    }
    for at in 0..files.len() {
        // FFmpeg 9 refuses to scale ProRes whose colour is unknown, unless it is told that in other words.
        let options = format!(
            "-map {at}:{stream} -fps_mode passthrough -vf setparams=color_primaries=2:color_trc=2,\
             scale={size}:flags=area,format=gray -f rawvideo"
        );
        command.args(options.split(' ')).arg(output(at));
    }
    Run::of(&mut command);
    (0..files.len()).map(|at| std::fs::read(output(at)).unwrap_or_default()).collect()
}

/// The number on each of them.
pub(crate) fn numbers_in_each(ffmpeg: &Path, files: &[&Path]) -> Vec<Vec<usize>> {
    let number = |bars: &[u8]| (0..BITS).map(|bit| usize::from(bars[bit] > 128) << bit).sum();
    let decoded = grey_frames(ffmpeg, files, "V:0", &format!("{BITS}:1"));
    decoded.iter().map(|frames| frames.chunks(BITS).map(number).collect()).collect()
}

pub(crate) fn numbers_in(ffmpeg: &Path, file: &Path) -> Vec<usize> {
    numbers_in_each(ffmpeg, &[file]).remove(0)
}

/// When each picture of a movie with no B-frames is shown.
pub(crate) fn times_in(movie: &Path) -> Vec<f64> {
    super::packets(movie, "pts_time").iter().map(super::number).collect()
}
