//! The subtitles inside a clip, as SRT.

use std::fs::File;
use std::path::Path;

use encoding_rs::UTF_8;
use futures_util::future::try_join_all;
use rushes_media::StreamId;
use rushes_media::mov::{self, TextSample};
use rushes_runtime::{Demand, Priority};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{Instant, timeout_at};

use crate::error::Result;
use crate::ffmpeg::{Call, FFMPEG_BASE_BYTES, Tool, specifier};
use crate::inspect::with_file;
use crate::storage::OpenFile;
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Background;
/// No sample of timed text has more, but for its styles.
const MOST_SAMPLE_BYTES: u64 = 2 + u16::MAX as u64;

/// Each track, with the times that the clip's file has. One that would be over the limit stops just
/// after it.
pub async fn subtitle_tracks(
    worker: &Worker,
    path: &Path,
    container: &str,
    tracks: &[StreamId],
    limit_bytes: usize,
) -> Result<Vec<Vec<u8>>> {
    // Starting FFmpeg costs as much as scanning hundreds of movies.
    if container == "mov" {
        let ids = tracks.to_vec();
        let read = move |file: File| ids.iter().map(|&id| mov::text_samples(&file, id)).collect();
        let tables: Option<Vec<_>> = with_file(&worker.storage.drive_of(path), path, read).await?;
        if let Some(tables) = tables {
            let (file, mut texts) = (OpenFile::open(&worker.storage, path).await?, Vec::new());
            for samples in tables {
                texts.push(read_samples(&file, &samples, limit_bytes).await?);
            }
            return Ok(texts);
        }
    }
    convert(worker, path, tracks, limit_bytes).await
}

/// They lie far apart, so each read has a deadline of its own.
async fn read_samples(
    file: &OpenFile,
    samples: &[TextSample],
    limit_bytes: usize,
) -> Result<Vec<u8>> {
    let mut srt = Vec::new();
    for TextSample { bytes, shown_s } in samples.iter().filter(|it| it.bytes.end <= file.size_bytes)
    {
        let length = (bytes.end - bytes.start).min(MOST_SAMPLE_BYTES);
        let sample = file.read(bytes.start, length as usize).await?;
        srt.extend(format!("\n\n1\n{} --> {}\n", clock(shown_s.start), clock(shown_s.end)).bytes());
        match TextSample::text_in(&sample) {
            text @ ([0xFE, 0xFF, ..] | [0xFF, 0xFE, ..]) => {
                srt.extend(UTF_8.decode(text).0.bytes())
            }
            text => srt.extend(text),
        }
        if srt.len() > limit_bytes {
            break;
        }
    }
    Ok(srt)
}

fn clock(time_s: f64) -> String {
    let ms = (time_s * 1000.0).round() as u64;
    format!("{}:{}:{},{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}

/// The tracks share an FFmpeg, as some containers must be read through.
async fn convert(
    worker: &Worker,
    path: &Path,
    tracks: &[StreamId],
    limit_bytes: usize,
) -> Result<Vec<Vec<u8>>> {
    let (ffmpeg, scratch) = (&worker.ffmpeg, worker.storage.scratch().await?);
    let (mut call, mut files) = (Call::keeping_timestamps(), Vec::new());
    call.reporting_progress().options("-skip_frame:v all").input(path);
    for &track in tracks {
        let file = files.push_mut(scratch.clone().file("srt", Vec::new()).await?);
        call.options(format!("-map 0:{} -fs {} -f srt", specifier(track), limit_bytes + 1));
        call.file(file.path());
    }
    let _claim = worker.budget.admit(Demand { cores: 1, bytes: FFMPEG_BASE_BYTES }, PRIORITY).await;
    let (process, _, stdout) = ffmpeg.start(&call, PRIORITY).await?;
    let (mut lines, mut time) = (BufReader::new(stdout).lines(), String::new());
    let (patience, stuck) = (ffmpeg.patience(Tool::Ffmpeg), |_| ffmpeg.stuck(Tool::Ffmpeg));
    let mut deadline = Instant::now() + patience;
    while let Ok(Some(line)) = timeout_at(deadline, lines.next_line()).await.map_err(stuck)? {
        if line.starts_with("out_time_us=") && line != time {
            (deadline, time) = (Instant::now() + patience, line);
        }
    }
    let exit = ffmpeg.finish(process).await?;
    if !exit.status.success() || exit.lost_its_input() || exit.ran_out_of_room() {
        return Err(ffmpeg.diagnose(&exit, "its subtitles could not be read").await);
    }
    try_join_all(files.iter().map(|file| worker.storage.read(file.path(), limit_bytes))).await
}
