//! RED footage through the user's own REDline, which can write only files.
//!
//! It takes every core whatever it is told, so it makes one movie at a time. Stills take turns of
//! their own, as a movie may be paused for hours.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rushes_media::Video;
use rushes_runtime::{Child, HEARTBEAT, Priority, spawn_decode_at, spawn_local_io};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::mpsc;
use tokio::time::{Instant, interval, timeout};

use super::decoder::{Playback, RawDecoder, Supply, divisor_for};
use crate::control::JobControl;
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::Tool;
use crate::picture::{Size, Still};
use crate::storage::{ScratchFile, Take};
use crate::worker::Worker;

pub(crate) const INSTALL_REDLINE: &str =
    "Install REDCINE-X PRO or REDline, which are free from RED, or set RUSHES_REDLINE to it";
/// The look that was recorded, uncropped, in Rec.709, on the processor.
const COLOUR_OPTIONS: &str = "--useMeta --metaIgnoreFrameGuide --colorSciVersion 3 --colorSpace 13 --gammaCurve 32 \
                    --outputToneMap 1 --rollOff 3 --gpuPlatform 0 --numGraphs 1";
const PROGRESS: &str = "Export Job frame complete.";
const SPARE_BYTES: u64 = 64 << 20;
/// For a clip whose length is not known: two hours at 24 a second.
const ASSUMED_FRAMES: u64 = 172_800;
/// Of a proxy's time, about this much is REDline's.
const SHARE_OF_PROXY: f64 = 0.9;

pub(crate) async fn find_redline(worker: &Worker) -> Option<PathBuf> {
    let named = worker.config.redline.clone();
    spawn_local_io(|| named.or_else(rushes_vendor::find_redline).filter(|it| it.is_file())).await
}

pub(super) struct Redline {
    worker: Worker,
    program: PathBuf,
    clip: PathBuf,
    video: Video,
}

struct Render<'a> {
    options: String,
    size: Size,
    /// Of output, for each of its pixels in one frame, with room to spare.
    bytes_a_pixel: u64,
    threads: usize,
    priority: Priority,
    control: Option<&'a JobControl>,
}

impl Redline {
    pub(super) fn new(worker: &Worker, program: PathBuf, take: &Take, video: &Video) -> Self {
        Self { worker: worker.clone(), program, clip: take.lead(), video: video.clone() }
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        let (program, remedy) =
            (self.program.display(), "Try the clip in REDCINE-X PRO, or install a newer one");
        Error::new(ErrorKind::Unsupported, format!("REDline ({program}) failed: {cause}"), remedy)
    }

    /// Gives the one file that it wrote.
    async fn render(&self, render: Render<'_>) -> Result<ScratchFile> {
        let (folder, divisor) = (
            self.worker.storage.scratch().await?.folder().await?,
            divisor_for(&self.video, render.size),
        );
        // Its 2 is a slower kind of half.
        let (resolution, threads) = (if divisor == 2 { 3 } else { divisor }, render.threads);
        let options = format!(
            "--o out {} --res {resolution} {COLOUR_OPTIONS} --decodeThreads {threads}",
            render.options
        );
        let mut command = Command::new(&self.program);
        command
            .arg("--i")
            .arg(&self.clip)
            .arg("--outDir")
            .arg(folder.path())
            .args(options.split_whitespace());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            Child::spawn(command, render.priority).await.map_err(|error| self.failure(error))?;

        let pixels = u64::from(self.video.width / divisor) * u64::from(self.video.height / divisor);
        let limit_bytes = SPARE_BYTES.saturating_add(pixels.saturating_mul(render.bytes_a_pixel));
        let last_line = self.follow(&mut child, folder.path(), limit_bytes, render.control).await?;
        let status = timeout(self.worker.ffmpeg.patience(Tool::Ffmpeg), child.wait()).await;
        let status = status
            .map_err(|_| self.failure("it did not end"))?
            .map_err(|error| self.failure(error))?;
        match &files_in(folder.path()).await[..] {
            [(path, 1..)] if status.success() => Ok(folder.narrowed_to(path)),
            _ => {
                Err(self
                    .failure(format_args!("it left no whole output ({status}) {last_line:.200}")))
            }
        }
    }

    /// Watches it until it closes its output, and gives the last that it said.
    async fn follow(
        &self,
        child: &mut Child,
        folder: &Path,
        limit_bytes: u64,
        control: Option<&JobControl>,
    ) -> Result<String> {
        let ((_, stdout, stderr), (sender, mut lines)) = (child.take_pipes(), mpsc::channel(16));
        let relay =
            async move { tokio::join!(relay(stdout, sender.clone()), relay(stderr, sender)) };
        let watch = async {
            let (mut advanced_at, mut written, mut last_line) = (Instant::now(), 0, String::new());
            let (mut beat, patience) =
                (interval(HEARTBEAT), self.worker.ffmpeg.patience(Tool::Ffmpeg));
            loop {
                tokio::select! {
                    line = lines.recv() => match line {
                        None => {
                            child.set_paused(false);
                            return Ok(last_line);
                        }
                        Some(line) => match progress_in(&line) {
                            Some((frame, share)) => {
                                advanced_at = Instant::now();
                                control.inspect(|it| it.report_frames(frame, share * SHARE_OF_PROXY));
                            }
                            None => last_line = line,
                        },
                    },
                    _ = beat.tick() => {
                        let is_suspended = control.is_some_and(|it| *it.suspended().borrow());
                        child.set_paused(is_suspended);
                        let bytes = files_in(folder).await.iter().map(|(_, bytes)| bytes).sum();
                        if bytes > limit_bytes {
                            return Err(self.failure(format_args!("it wrote more than {limit_bytes} bytes")));
                        } else if std::mem::replace(&mut written, bytes) != bytes || is_suspended {
                            advanced_at = Instant::now();
                        } else if advanced_at.elapsed() > patience {
                            return Err(self.failure(format_args!("it made no progress for {} s", patience.as_secs())));
                        }
                    }
                }
            }
        };
        Ok(tokio::try_join!(relay.map(Ok), watch)?.1)
    }
}

async fn relay(pipe: Option<impl AsyncRead + Unpin>, lines: mpsc::Sender<String>) -> Option<()> {
    let mut pipe = BufReader::new(pipe?);
    loop {
        let mut line = Vec::new();
        (&mut pipe)
            .take(4096)
            .read_until(b'\n', &mut line)
            .await
            .ok()
            .filter(|&bytes| bytes > 0)?;
        if let text @ [_, ..] = line.trim_ascii() {
            lines.send(String::from_utf8_lossy(text).into()).await.ok()?;
        }
    }
}

fn progress_in(line: &str) -> Option<(u64, f64)> {
    let mut words = line.rsplit_once(PROGRESS)?.1.split_whitespace();
    Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?))
}

async fn files_in(folder: &Path) -> Vec<(PathBuf, u64)> {
    let folder = folder.to_owned();
    let sized = |entry: fs::DirEntry| Some((entry.path(), entry.metadata().ok()?.len()));
    spawn_local_io(move || {
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(sized).collect()
    })
    .await
}

impl RawDecoder for Redline {
    fn still(&self, index: u64, size: Size, priority: Priority) -> BoxFuture<'_, Result<Still>> {
        let take = async move {
            let options = format!("--format 1 --start {index} --frameCount 1 --noAudio");
            let _alone = self.worker.decoders.redline_still.lock().await;
            let tiff = self
                .render(Render {
                    options,
                    size,
                    bytes_a_pixel: 16,
                    threads: 1,
                    priority,
                    control: None,
                })
                .await?;
            let bytes =
                spawn_local_io(move || fs::read(tiff.path())).await.map_err(Error::reading)?;
            spawn_decode_at(priority, move || Still::decode(&bytes))
                .await?
                .map_err(|error| self.failure(error))
        };
        take.boxed()
    }

    fn supply<'a>(&'a self, size: Size, wanted: Playback<'a>) -> BoxFuture<'a, Result<Supply<'a>>> {
        let Playback { first, frames, threads, priority, control, .. } = wanted;
        let render = async move {
            if priority == Priority::Interactive {
                return Err(Error::request(
                    "REDline cannot play it as it decodes",
                    "Make a proxy, and that will play",
                ));
            }
            // ProRes Proxy takes a tenth of a byte a pixel, and sound adds a little.
            let bytes_a_pixel = self.video.frames.unwrap_or(ASSUMED_FRAMES).div_ceil(2);
            let some = frames.map(|count| format!("--start {first} --frameCount {count}"));
            let options = format!("--format 201 --PRcodec 3 {}", some.unwrap_or_default());
            let _alone = self.worker.decoders.redline_movie.lock().await;
            self.render(Render { options, size, bytes_a_pixel, threads, priority, control })
                .await
                .map(Supply::Movie)
        };
        render.boxed()
    }
}
