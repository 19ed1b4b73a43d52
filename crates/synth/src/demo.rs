//! A small shoot to try Rushes on: several cards, codecs and rates.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use futures_util::{TryStreamExt, stream};
use rushes_raw::Pattern;
use rushes_runtime::{Child, Priority, pool_threads, spawn_decode};
use tokio::io::AsyncWriteExt;

use crate::{RawMovie, Scene, encoding, shoot};

struct Card {
    folder: &'static str,
    /// `#` stands for the clip's number.
    name: &'static str,
    clips: u32,
    size: (usize, usize),
    rate: &'static str,
    camera: &'static str,
    options: &'static str,
}

const H264: &str = "-c:v libx264 -preset ultrafast -crf 20 -g 25 -pix_fmt yuv420p -c:a aac";

#[rustfmt::skip]
const CARDS: [Card; 4] = [
    Card { folder: "Day 1/A001", name: "A001C00#.mov", clips: 7, size: (1920, 1080), rate: "24000/1001", camera: "A camera", options: H264 },
    Card { folder: "Day 1/B001", name: "B001C00#.mov", clips: 4, size: (1280, 720), rate: "25", camera: "B camera", options: "-c:v prores -profile:v 0 -c:a pcm_s24le" },
    Card { folder: "Day 2/Drone", name: "AIR_000#.MP4", clips: 6, size: (1280, 720), rate: "50", camera: "Drone", options: H264 },
    Card { folder: "Day 2/Phone", name: "IMG_204#.MOV", clips: 3, size: (720, 1280), rate: "30000/1001", camera: "Phone", options: H264 },
];
const RAW_TIMECODES: [&str; 4] = ["17:02:11:00", "17:09:40:12", "17:31:05:03", "18:04:52:20"];
/// The picture pans across a scene that is wider by this share.
const OVERSCAN: f32 = 0.2;

/// Fills `folder` with demonstration clips, leaving any file that is there already.
pub async fn write_demo(folder: &Path, ffmpeg: &Path) -> io::Result<()> {
    let ordinary =
        CARDS.iter().flat_map(|card| (1..=card.clips).map(move |clip| (Some(card), clip)));
    let clips = ordinary.chain((1..=RAW_TIMECODES.len() as u32).map(|clip| (None, clip)));
    let write = async |(seed, (card, clip)): (u32, (Option<&'static Card>, u32))| {
        let (subfolder, name) =
            card.map_or(("Day 2/R001", "R001C00#.mov"), |card| (card.folder, card.name));
        let path =
            std::path::absolute(folder.join(subfolder).join(name.replace('#', &clip.to_string())))?;
        if path.exists() {
            return Ok(());
        }
        let part = path.with_extension("part");
        fs::create_dir_all(folder.join(subfolder))?;
        match card {
            Some(card) => film(card, clip, Scene(seed), ffmpeg, &part).await?,
            None => film_raw(clip, Scene(seed)).await?.write(&part)?,
        }
        fs::rename(part, path)
    };
    stream::iter((0..).zip(clips).map(Ok)).try_for_each_concurrent(pool_threads(), write).await
}

async fn film(
    card: &Card,
    clip: u32,
    scene: Scene,
    ffmpeg: &Path,
    output: &Path,
) -> io::Result<()> {
    let ((width, height), rate) = (card.size, card.rate);
    let wide = width + (width as f32 * OVERSCAN) as usize / 2 * 2;
    let paint = move || {
        let columns = scene.render(wide, height);
        let coded = |light: f32| ((light / (1.0 + light * 0.25)).powf(1.0 / 2.2) * 255.0) as u8;
        Vec::from_iter((0..wide * height).flat_map(|at| columns[at % wide][at / wide].map(coded)))
    };
    let pixels = spawn_decode(paint).await.map_err(io::Error::other)?;

    let (seconds, hour) = (2 + scene.0 * 7 % 4, 8 + scene.0 / 2);
    let (day, minute) = (if card.folder.starts_with("Day 1") { 13 } else { 14 }, scene.0 * 23 % 60);
    let options = format!(
        "-v error -y -f rawvideo -pixel_format rgb24 -video_size {wide}x{height} -framerate {rate} -i pipe:0 \
         -f lavfi -i anoisesrc=color=brown:amplitude=0.1:seed={clip} -t {seconds} -ac 2 \
         -vf scale=out_color_matrix=bt709,format=yuv422p,loop=-1:1,crop={width}:{height}:(iw-ow)*t/{seconds}:0 \
         -colorspace 1 -color_primaries 1 -color_trc 1 {} -timecode {hour:02}:{minute:02}:00:00 \
         -metadata creation_time=2026-06-{day}T{hour:02}:{minute:02}:00Z -metadata make=Demo -f mov",
        card.options
    );
    let mut command = Command::new(ffmpeg);
    command.args(options.split_whitespace()).args(["-metadata", &format!("model={}", card.camera)]);
    command.args(["-metadata:s:v", &format!("reel_name={}", &card.folder[6..])]);
    command.arg(output).stdin(Stdio::piped());
    let mut child = Child::spawn(command, Priority::Background).await?;
    if let Some(mut stdin) = child.take_pipes().0 {
        stdin.write_all(&pixels).await?;
    }
    let status = child.wait().await?;
    status
        .success()
        .then_some(())
        .ok_or_else(|| io::Error::other(format!("FFmpeg ended with {status}")))
}

/// The camera drifts one way and back, so that a few frames make a smooth loop.
async fn film_raw(clip: u32, scene: Scene) -> io::Result<RawMovie> {
    const SIZE: (usize, usize) = (2048, 1080);
    const POSITIONS: usize = 6;
    let film = move || {
        let columns = scene.render(SIZE.0 + 4 * POSITIONS, SIZE.1);
        let encoding = encoding(SIZE.0, SIZE.1, Pattern::ALL[clip as usize % 4]);
        let frame = |position: usize| shoot(&encoding, |x, y| columns[x + 4 * position][y]);
        (0..POSITIONS).map(frame).collect::<Result<Vec<_>, _>>()
    };
    let mut frames =
        spawn_decode(film).await.map_err(io::Error::other)?.map_err(io::Error::other)?;
    frames.extend(frames.clone().into_iter().rev());
    let timecode = Some((RAW_TIMECODES[clip as usize - 1], "R001"));
    Ok(RawMovie { timecode, audio_channels: vec![2], ..RawMovie::new(frames, 48 + 24 * clip) })
}
