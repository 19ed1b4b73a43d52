//! Handing developed RAW frames to FFmpeg on its standard input, with no spare copy.

use std::io::{self, IoSlice};

use futures_util::future::BoxFuture;
use rushes_media::Rate;
use rushes_raw::{Picture, PixelFormat};
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::mpsc;

use crate::error::Result;
use crate::ffmpeg::Call;

/// Finished frames that may wait for their consumer.
pub(super) const FRAMES_WAITING: usize = 4;

pub(crate) struct Feed<'a> {
    size: (usize, usize),
    format: PixelFormat,
    /// When each picture is shown, if that is known.
    pub(super) times: &'a [u64],
    /// Set if pictures go in IVF, the simplest container that carries their times.
    timescale: Option<u32>,
    produce: BoxFuture<'a, Result<()>>,
    pictures: mpsc::Receiver<Picture>,
}

/// FFmpeg's name for a format, and its code in an IVF header.
fn names_of(format: PixelFormat) -> (&'static str, &'static [u8; 4]) {
    match format {
        PixelFormat::Yuv420p => ("yuv420p", b"I420"),
        PixelFormat::Yuv422p => ("yuv422p", b"Y42B"),
        PixelFormat::Yuv422p10 => ("yuv422p10le", b"Y3\x0a\x0a"),
        _ => ("rgb24", b"RGB\x18"),
    }
}

impl<'a> Feed<'a> {
    /// `produce` sends pictures in order, until they end or nobody receives.
    pub(super) fn new(
        size: (usize, usize),
        format: PixelFormat,
        produce: impl FnOnce(mpsc::Sender<Picture>) -> BoxFuture<'a, Result<()>>,
    ) -> Self {
        let (sender, pictures) = mpsc::channel(FRAMES_WAITING);
        Self { size, format, times: &[], timescale: None, produce: produce(sender), pictures }
    }

    /// With a timescale, frames keep their own times.
    pub(crate) fn add_input(&mut self, call: &mut Call, rate: Rate, timescale: Option<u32>) {
        self.timescale = timescale.filter(|_| !self.times.is_empty());
        let ((width, height), name) = (self.size, names_of(self.format).0);
        call.options(match self.timescale {
            Some(_) => "-f ivf -c:v rawvideo".into(),
            None => format!(
                "-f rawvideo -pixel_format {name} -video_size {width}x{height} -framerate {rate}"
            ),
        });
        call.options("-probesize 32 -i pipe:0");
    }

    /// Ends early, without an error, if FFmpeg stops reading: its exit will say why.
    pub(crate) async fn write_frames(self, mut stdin: ChildStdin) -> Result<()> {
        let Self { size: (width, height), format, times, timescale, produce, mut pictures } = self;
        rushes_runtime::widen_pipe(&stdin);
        let write = async move {
            if let Some(timescale) = timescale {
                let size = [width as u16, height as u16].map(u16::to_le_bytes).concat();
                let clock = [timescale, 1, 0, 0].map(u32::to_le_bytes).concat();
                stdin
                    .write_all(
                        &[b"DKIF\0\0\x20\0", &names_of(format).1[..], &size, &clock].concat(),
                    )
                    .await?;
            }
            let mut times = times.iter().filter(|_| timescale.is_some());
            while let Some(picture) = pictures.recv().await {
                if let Some(time) = times.next() {
                    let bytes = format.bytes_for(width, height) as u32;
                    stdin
                        .write_all(&[&bytes.to_le_bytes()[..], &time.to_le_bytes()].concat())
                        .await?;
                }
                let mut pieces: Vec<_> = picture.pieces().into_iter().map(IoSlice::new).collect();
                let mut rest = &mut pieces[..];
                while !rest.is_empty() {
                    let written = stdin.write_vectored(rest).await?;
                    IoSlice::advance_slices(&mut rest, written);
                }
            }
            io::Result::Ok(())
        };
        tokio::try_join!(produce, async { Ok(write.await.is_ok()) }).map(drop)
    }
}
