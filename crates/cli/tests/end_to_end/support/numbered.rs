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

/// Every picture of a full decode in grey, at a size such as `10:1`. A file of several JPEGs will do.
pub(crate) fn grey_frames(ffmpeg: &Path, file: &Path, stream: &str, size: &str) -> Vec<u8> {
    // FFmpeg 9 refuses to scale ProRes whose colour is unknown, unless it is told that in other words.
    let options = format!(
        "-map 0:{stream} -fps_mode passthrough -vf setparams=color_primaries=2:color_trc=2,\
         scale={size}:flags=area,format=gray -f rawvideo -"
    );
    let mut command = Command::new(ffmpeg);
    Run::of(command.args(["-v", "fatal", "-i"]).arg(file).args(options.split(' '))).stdout
}

/// The number on each of them.
pub(crate) fn numbers_in(ffmpeg: &Path, file: &Path) -> Vec<usize> {
    let number = |bars: &[u8]| (0..BITS).map(|bit| usize::from(bars[bit] > 128) << bit).sum();
    grey_frames(ffmpeg, file, "V:0", &format!("{BITS}:1")).chunks(BITS).map(number).collect()
}

/// When each picture of a movie with no B-frames is shown.
pub(crate) fn times_in(movie: &Path) -> Vec<f64> {
    super::packets(movie, "pts_time").iter().map(super::number).collect()
}
