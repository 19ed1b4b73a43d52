//! A day as files: Broadcast WAVs, and tiny movies with AAC sound.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{fs, io};

use futures_util::{StreamExt, TryStreamExt, stream};
use rushes_runtime::{Child, Priority, pool_threads, spawn_decode};

use super::Day;
use super::talk::{DAY_RATE_HZ, value_at};
use crate::broadcast_wav::BroadcastWav;

/// The frame rate of a day's clips.
pub const DAY_FPS: u32 = 25;
/// Starting FFmpeg costs about as much as encoding a clip.
const CLIPS_A_CALL: usize = 10;

/// Decodes recordings for [`Speech`](super::Speech).
pub async fn read_speech(files: &[PathBuf], ffmpeg: &Path) -> io::Result<Vec<Arc<[f32]>>> {
    let (folder, mut command) = (tempfile::tempdir()?, Command::new(ffmpeg));
    let output = |at: usize| folder.path().join(at.to_string());
    command.args(["-v", "error"]);
    for (at, file) in files.iter().enumerate() {
        let options = format!("-map {at}:a:0 -ac 1 -ar {DAY_RATE_HZ} -f f32le");
        command.arg("-i").arg(file).args(options.split(' ')).arg(output(at));
    }
    run(command).await?;
    let samples =
        |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
    (0..files.len()).map(|at| fs::read(output(at)).map(samples)).collect()
}

async fn run(mut command: Command) -> io::Result<()> {
    command.stdin(Stdio::null());
    match Child::spawn(command, Priority::Background).await?.wait().await? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("FFmpeg ended with {status}"))),
    }
}

/// Writes channels of a day's sound as a 24-bit Broadcast WAV that starts at a time of day.
pub fn write_wav(path: &Path, channels: &[Vec<f32>], rate_hz: u32, start_s: u64) -> io::Result<()> {
    let step = DAY_RATE_HZ as f64 / f64::from(rate_hz);
    let resampled = |channel: &Vec<f32>| {
        let samples = (channel.len() as f64 / step) as usize;
        (0..samples).map(|at| value_at(channel, at as f64 * step)).collect()
    };
    let (channels, start_samples) =
        (channels.iter().map(resampled).collect(), start_s * u64::from(rate_hz));
    fs::write(
        path,
        BroadcastWav { rate_hz, channels, start_samples, ..BroadcastWav::default() }.bytes(),
    )
}

impl Day {
    /// Where a take is written, inside the day's folder.
    pub fn take_path(take: usize) -> PathBuf {
        format!("Sound/T{take:04}.wav").into()
    }

    /// Where a clip is. It has no timecode.
    pub fn clip_path(clip: usize) -> PathBuf {
        format!("Camera/C{clip:04}.mov").into()
    }

    /// Writes every take and clip. Most are at 48 kHz, and some at 44.1 or 96.
    pub async fn write(&self, folder: &Path, ffmpeg: &Path) -> io::Result<()> {
        ["Sound", "Camera"].iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
        let take = async |take: usize| {
            let (day, path) = (self.clone(), folder.join(Self::take_path(take)));
            let rate_hz = [44_100, 96_000].get(take % 10).copied().unwrap_or(48_000);
            let start_s = 8 * 3600 + take as u64 * (self.take_s.end as u64 + 10);
            let write = move || write_wav(&path, &[day.take_sound(take)], rate_hz, start_s);
            spawn_decode(write).await.map_err(io::Error::other)?
        };
        stream::iter(0..self.takes).map(Ok).try_for_each_concurrent(pool_threads(), take).await?;
        let calls = stream::iter(0..self.clips).chunks(CLIPS_A_CALL).map(Ok);
        calls
            .try_for_each_concurrent(pool_threads(), |clips| self.film(clips, folder, ffmpeg))
            .await
    }

    async fn film(&self, clips: Vec<usize>, folder: &Path, ffmpeg: &Path) -> io::Result<()> {
        let (scratch, mut command) = (tempfile::tempdir()?, Command::new(ffmpeg));
        command.args(["-v", "error", "-y"]);
        for (at, clip) in clips.into_iter().enumerate() {
            let (day, path) = (self.clone(), scratch.path().join(at.to_string()));
            let sound =
                spawn_decode(move || day.clip_sound(clip)).await.map_err(io::Error::other)?;
            fs::write(
                &path,
                Vec::from_iter(sound.iter().map(|it| it.to_le_bytes())).as_flattened(),
            )?;
            let (seconds, rate_hz) = (
                sound.len() as f64 / DAY_RATE_HZ as f64,
                if clip % 5 == 0 { 44_100 } else { 48_000 },
            );
            let inputs = format!(
                "-f lavfi -i color=0x{:06x}:s=32x18:r={DAY_FPS}:d={seconds} -f f32le -ar {DAY_RATE_HZ} -i",
                clip * 0x01_0305 % (1 << 24)
            );
            let output = format!(
                "-map {}:v -map {}:a -c:v mpeg4 -threads 1 -c:a aac -aac_coder fast -b:a 64k -ar {rate_hz}",
                2 * at,
                2 * at + 1
            );
            command.args(inputs.split(' ')).arg(path);
            command.args(output.split(' ')).arg(folder.join(Self::clip_path(clip)));
        }
        run(command).await
    }
}
