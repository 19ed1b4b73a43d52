//! Handing developed RAW frames to FFmpeg on its standard input, in its encoder's own format.

use std::io::{self, IoSlice};

use rushes_media::{Rate, Video};
use rushes_raw::{Detail, Picture, PixelFormat};
use rushes_runtime::Priority;
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::mpsc;

use crate::error::Result;
use crate::ffmpeg::Call;
use crate::picture::Size;
use crate::raw::{FRAMES_WAITING, RawClip};

pub(crate) struct RawFeed<'a> {
    pub(crate) clip: &'a RawClip,
    /// What the encoder wants, before it is turned upright.
    pub(crate) wanted: Size,
    pub(crate) format: PixelFormat,
    pub(crate) first: usize,
    /// For a variable-rate clip, its timescale and the format's code. Frames then go in IVF, the
    /// simplest container that carries timestamps.
    pub(crate) timestamps: Option<(u32, [u8; 4])>,
    pub(crate) priority: Priority,
}

/// Filters that turn a fed picture upright, each with a comma after it.
pub(crate) fn upright_filters(video: &Video) -> String {
    let turn = match video.rotation {
        90 => "transpose=clock,",
        180 => "hflip,vflip,",
        270 => "transpose=cclock,",
        _ => "",
    };
    format!("{}{turn}", if video.mirrored { "vflip," } else { "" })
}

impl RawFeed<'_> {
    fn detail(&self) -> Detail {
        self.clip.detail_for(self.wanted)
    }

    /// Without a GPU, what is left of the scaling is FFmpeg's.
    fn size(&self) -> (usize, usize) {
        self.format.fit(match self.clip.has_gpu() {
            true => (self.wanted.width as usize, self.wanted.height as usize),
            false => self.clip.geometry.picture_size(self.detail()),
        })
    }

    pub(crate) fn add_input(&self, call: &mut Call, format_name: &str, rate: Rate) {
        let (width, height) = self.size();
        call.options(match self.timestamps {
            Some(_) => "-f ivf -c:v rawvideo".into(),
            None => format!("-f rawvideo -pixel_format {format_name} -video_size {width}x{height} -framerate {rate}"),
        });
        call.options("-probesize 32 -i pipe:0");
    }

    /// Ends early, without an error, if FFmpeg stops reading: its exit will say why.
    pub(crate) async fn pour(&self, stdin: ChildStdin) -> Result<()> {
        rushes_runtime::widen_pipe(&stdin);
        let (developed, pictures) = mpsc::channel(FRAMES_WAITING);
        let develop = |frame| {
            self.clip.develop(frame, self.detail(), self.format, self.size(), self.priority)
        };
        let write = async {
            let _ = self.write(pictures, stdin).await;
            Ok(())
        };
        tokio::try_join!(self.clip.stream(self.first, develop, developed), write).map(|_| ())
    }

    async fn write(
        &self,
        mut pictures: mpsc::Receiver<Picture>,
        mut stdin: ChildStdin,
    ) -> io::Result<()> {
        let (width, height) = self.size();
        if let Some((timescale, code)) = self.timestamps {
            let size = [width as u16, height as u16].map(u16::to_le_bytes).concat();
            let clock = [timescale, 1, 0, 0].map(u32::to_le_bytes).concat();
            stdin.write_all(&[b"DKIF\0\0\x20\0", &code[..], &size, &clock].concat()).await?;
        }
        for place in &self.clip.places[self.first..] {
            let Some(picture) = pictures.recv().await else { break };
            if self.timestamps.is_some() {
                let bytes = self.format.bytes_for(width, height) as u32;
                stdin
                    .write_all(&[&bytes.to_le_bytes()[..], &place.shown_at.to_le_bytes()].concat())
                    .await?;
            }
            let mut pieces: Vec<_> = picture.pieces().into_iter().map(IoSlice::new).collect();
            let mut rest = &mut pieces[..];
            while !rest.is_empty() {
                let written = stdin.write_vectored(rest).await?;
                IoSlice::advance_slices(&mut rest, written);
            }
        }
        Ok(())
    }
}
