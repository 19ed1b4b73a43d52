//! Blackmagic RAW, decoded by Blackmagic's own library.

use std::path::PathBuf;
use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use image::{RgbImage, imageops};
use rushes_media::Video;
use rushes_raw::{Picture, PixelFormat};
use rushes_runtime::{Priority, lock, spawn_decode_at};
use tokio::sync::mpsc;

use super::decoder::{Playback, RawDecoder, Supply, divisor_for};
use super::feed::Feed;
use crate::blackmagic::{BrawLibrary, Helper};
use crate::error::Result;
use crate::picture::{Size, Still};
use crate::storage::Take;

const STILL_THREADS: usize = 2;

pub(super) struct BrawClip {
    library: BrawLibrary,
    path: PathBuf,
    video: Video,
    /// Kept between stills, as starting the library costs more than a frame. One that fails, or
    /// whose answer is not waited for, is not put back.
    idle: Mutex<Option<Helper>>,
}

impl BrawClip {
    pub(super) fn new(library: &BrawLibrary, take: &Take, video: &Video) -> Self {
        Self {
            library: library.clone(),
            path: take.lead(),
            video: video.clone(),
            idle: Mutex::default(),
        }
    }

    /// A frame as it is stored. Whether the library heeds a clip's rotation is not known, so a
    /// picture whose shape shows that it has is turned back, as our callers will turn it.
    async fn picture(
        &self,
        helper: &mut Helper,
        index: u64,
        divisor: u32,
        priority: Priority,
    ) -> Result<Picture> {
        let (picture, video) = (self.library.picture(helper, index, divisor).await?, &self.video);
        let (width, height) = picture.size();
        let shape = video.width.cmp(&video.height);
        if !video.is_turned() || shape.is_eq() || width.cmp(&height) != shape.reverse() {
            return Ok(picture);
        }
        let turn_back = if video.rotation == 90 { imageops::rotate270 } else { imageops::rotate90 };
        let restore = move || {
            let turned = RgbImage::from_raw(width as u32, height as u32, picture.pieces().concat());
            Picture::from_rgb(height, turn_back(&turned.expect("three bytes a pixel")).into_raw())
        };
        Ok(spawn_decode_at(priority, restore).await?)
    }
}

impl RawDecoder for BrawClip {
    fn still(&self, index: u64, size: Size, priority: Priority) -> BoxFuture<'_, Result<Still>> {
        let take = async move {
            let idle = lock(&self.idle).take();
            let threads = if priority == Priority::Interactive { STILL_THREADS } else { 1 };
            let mut helper = match idle {
                Some(helper) => helper,
                None => self.library.start(Some(&self.path), threads, priority).await?.0,
            };
            let picture =
                self.picture(&mut helper, index, divisor_for(&self.video, size), priority).await?;
            *lock(&self.idle) = Some(helper);
            Ok(Still::of(&picture))
        };
        take.boxed()
    }

    fn supply<'a>(&'a self, size: Size, wanted: Playback<'a>) -> BoxFuture<'a, Result<Supply<'a>>> {
        let (library, divisor) = (&self.library, divisor_for(&self.video, size));
        let start = async move {
            let mut helper =
                library.start(Some(&self.path), wanted.threads, wanted.priority).await?.0;
            // Only a picture says what size the library gives.
            let mut picture =
                self.picture(&mut helper, wanted.first, divisor, wanted.priority).await?;
            let size = picture.size();
            let produce = move |pictures: mpsc::Sender<Picture>| async move {
                let mut rest = wanted.range(self.video.frames.unwrap_or(0)).skip(1);
                while pictures.send(picture).await.is_ok()
                    && let Some(index) = rest.next()
                {
                    picture = self.picture(&mut helper, index, divisor, wanted.priority).await?;
                    if picture.size() != size {
                        return Err(library.failure(format_args!(
                            "frame {index} differs in size from the first"
                        )));
                    }
                }
                Ok(())
            };
            Ok(Supply::Pictures(Feed::new(size, PixelFormat::Rgb24, |pictures| {
                produce(pictures).boxed()
            })))
        };
        start.boxed()
    }
}
