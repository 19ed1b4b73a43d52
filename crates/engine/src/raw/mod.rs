//! Camera RAW, behind one trait: our own decoders on the pool, and makers' software as children.

mod blackmagic;
mod feed;
mod frames;
mod gpu;
mod own;
mod redline;

use futures_util::future::BoxFuture;
use rushes_media::Video;
use rushes_runtime::Priority;

pub(crate) use self::blackmagic::{BrawLibrary, INSTALL_BRAW};
pub(crate) use self::feed::Feed;
pub(crate) use self::frames::walk;
pub use self::gpu::Backend;
pub(crate) use self::gpu::Extent;
pub(crate) use self::own::{RawClip, memory_bytes};
pub(crate) use self::redline::INSTALL_REDLINE;
use crate::error::Result;
use crate::footage::Playback;
use crate::picture::{Size, Still};
use crate::scratch::ScratchFile;
use crate::take::Take;
use crate::{Engine, ErrorKind};

/// The caller holds a claim on the budget. Sizes are as stored, before any rotation.
pub(crate) trait RawDecoder: Send + Sync {
    /// One frame in Rec.709, no larger than it must be to give this size.
    fn still(&self, index: u64, size: Size, priority: Priority) -> BoxFuture<'_, Result<Still>>;

    /// The frames from one on, for FFmpeg to encode.
    fn supply<'a>(&'a self, size: Size, wanted: Playback<'a>) -> BoxFuture<'a, Result<Supply<'a>>>;
}

pub(crate) enum Supply<'a> {
    Pictures(Feed<'a>),
    /// With the clip's sound, from a program that can write only files.
    Movie(ScratchFile),
}

pub(crate) fn is_raw(video: &Video) -> bool {
    rushes_raw::parser_for(&video.codec).is_some()
}

/// The largest of 1, 2, 4 and 8 that leaves a picture at least this size.
fn divisor_for(video: &Video, size: Size) -> u32 {
    let fits = (video.width / size.width).min(video.height / size.height);
    1 << fits.clamp(1, 8).ilog2()
}

impl Engine {
    /// The best decoder that this machine has for a RAW clip.
    pub(crate) async fn raw_decoder(
        &self,
        take: &Take,
        video: &Video,
        extent: Extent,
    ) -> Result<Box<dyn RawDecoder>> {
        if video.codec == "braw"
            && let Some(Ok(library)) = self.braw_library().await
        {
            return Ok(Box::new(library.decoder(take, video)));
        }
        match RawClip::open(self, take, video, extent).await {
            Ok(clip) => Ok(Box::new(clip)),
            Err(error) if error.kind() == ErrorKind::Unsupported => match &*video.codec {
                "braw" => Err(error.with_remedy(INSTALL_BRAW)),
                "redcode" => match self.redline().await {
                    Some(program) => {
                        Ok(Box::new(redline::Redline::new(self, program, take, video)))
                    }
                    None => Err(error.with_remedy(INSTALL_REDLINE)),
                },
                _ => Err(error),
            },
            Err(error) => Err(error),
        }
    }
}
