//! Running a job's FFmpeg to its end.

use std::time::Duration;

use rushes_runtime::{Child, Priority};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio::time::{Instant, sleep_until, timeout};

use crate::control::JobControl;
use crate::decode::Inputs;
use crate::error::Result;
use crate::ffmpeg::{Exit, Tool};
use crate::worker::Worker;

/// What FFmpeg says of a call that has succeeded.
pub(crate) struct Finished {
    pub(crate) frames: u64,
    /// Of the first pictures that a seek let through, if it has one.
    pub(crate) stamps_us: Vec<i64>,
    pub(crate) exit: Exit,
}

/// It is stopped while the job is suspended. `report` is told of each new count of frames.
pub(crate) async fn run_ffmpeg(
    worker: &Worker,
    control: &JobControl,
    inputs: &mut Inputs<'_>,
    report: impl Fn(u64),
) -> Result<Finished> {
    let ffmpeg = &worker.ffmpeg;
    let (mut process, stdin, stdout) =
        ffmpeg.start(inputs.call.reporting_progress(), Priority::Background).await?;
    let watch = watch(worker, control, &process.child, stdout, report);
    let ((), frames) = tokio::try_join!(inputs.write_frames(stdin), watch)?;
    let finish = async {
        let mut stamps_us = Vec::new();
        while let Some(stamp_us) = process.next_stamp_us().await {
            stamps_us.push(stamp_us);
        }
        process.finish().await.map(|exit| Finished { frames, stamps_us, exit })
    };
    let finished = timeout(ffmpeg.patience(Tool::Ffmpeg), finish).await;
    let finished = finished.map_err(|_| ffmpeg.stuck(Tool::Ffmpeg))??;
    // FFmpeg 5.1 can exit with success after failing to write the end of the file.
    match finished.exit.status.success() && !finished.exit.ran_out_of_room() {
        true => Ok(finished),
        false => Err(ffmpeg.diagnose(&finished.exit, "FFmpeg could not convert it").await),
    }
}

/// Follows FFmpeg's reports until it closes them, and returns its count of frames.
async fn watch(
    worker: &Worker,
    control: &JobControl,
    child: &Child,
    stdout: ChildStdout,
    report: impl Fn(u64),
) -> Result<u64> {
    let (mut lines, mut suspended) = (BufReader::new(stdout).lines(), control.suspended());
    let (mut advanced_at, mut suspended_at) = (Instant::now(), None);
    let (mut frames, mut written, patience) =
        (0, String::new(), worker.ffmpeg.patience(Tool::Ffmpeg));
    suspended.mark_changed();
    loop {
        tokio::select! {
            line = lines.next_line() => {
                let Ok(Some(line)) = line else { break };
                if let Some(Ok(count)) = line.strip_prefix("frame=").map(|it| it.trim().parse())
                    && count != frames
                {
                    (advanced_at, frames) = (Instant::now(), count);
                    report(frames);
                } else if line.starts_with("total_size=") && line != written {
                    (advanced_at, written) = (Instant::now(), line);
                }
            }
            Ok(()) = suspended.changed() => {
                let is_suspended = *suspended.borrow_and_update();
                child.set_paused(is_suspended);
                // Time spent stopped is no stall, and does not excuse one.
                advanced_at += suspended_at.map_or(Duration::ZERO, |at: Instant| at.elapsed());
                suspended_at = is_suspended.then(Instant::now);
            }
            () = sleep_until(advanced_at + patience), if suspended_at.is_none() => {
                return Err(worker.ffmpeg.stuck(Tool::Ffmpeg));
            }
        }
    }
    // It may have been stopped between closing its reports and exiting.
    child.set_paused(false);
    Ok(frames)
}
