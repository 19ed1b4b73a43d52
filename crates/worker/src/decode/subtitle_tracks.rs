//! The subtitles inside a clip, as SRT.

use std::path::Path;

use rushes_media::StreamId;
use rushes_runtime::{Demand, Priority};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{Instant, timeout_at};

use crate::error::Result;
use crate::ffmpeg::{Call, FFMPEG_BASE_BYTES, Tool, specifier};
use crate::storage::ScratchFile;
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Background;

/// A working file for each track, with the times that the clip's file has. One that would be over
/// the limit stops just after it. They share an FFmpeg, as some containers must be read through.
pub async fn subtitle_tracks(
    worker: &Worker,
    path: &Path,
    tracks: &[StreamId],
    limit_bytes: usize,
) -> Result<Vec<ScratchFile>> {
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
    match ffmpeg.finish(process).await? {
        exit if exit.status.success() && !exit.lost_its_input() && !exit.ran_out_of_room() => {
            Ok(files)
        }
        exit => Err(ffmpeg.diagnose(&exit, "its subtitles could not be read").await),
    }
}
