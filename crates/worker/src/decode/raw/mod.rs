//! Camera RAW, behind one trait: our own decoders on the pool, and makers' software as children.

mod blackmagic;
mod decoder;
mod feed;
mod frames;
mod gpu;
mod own;
mod redline;

use rushes_media::Video;

use self::blackmagic::BrawClip;
pub(crate) use self::decoder::Playback;
pub(super) use self::decoder::{RawDecoder, Supply};
pub(super) use self::feed::Feed;
pub(crate) use self::gpu::{Extent, gpu_memory_bytes, open_gpu};
pub(super) use self::own::RawClip;
pub(crate) use self::own::raw_memory_bytes;
pub(crate) use self::redline::{INSTALL_REDLINE, find_redline};
use crate::blackmagic::INSTALL_BRAW;
use crate::error::{ErrorKind, Result};
use crate::storage::Take;
use crate::worker::Worker;

pub(crate) fn is_raw(video: &Video) -> bool {
    rushes_raw::parser_for(&video.codec).is_some()
}

/// The best decoder that this machine has for a RAW clip.
pub(super) async fn open_decoder(
    worker: &Worker,
    take: &Take,
    video: &Video,
    extent: Extent,
) -> Result<Box<dyn RawDecoder>> {
    if video.codec == "braw"
        && let Some(Ok(library)) = worker.braw_library().await
    {
        return Ok(Box::new(BrawClip::new(library, take, video)));
    }
    match RawClip::open(worker, take, video, extent).await {
        Ok(clip) => Ok(Box::new(clip)),
        Err(error) if error.kind == ErrorKind::Unsupported => match &*video.codec {
            "braw" => Err(error.with_remedy(INSTALL_BRAW)),
            "redcode" => match find_redline(worker).await {
                Some(program) => Ok(Box::new(redline::Redline::new(worker, program, take, video))),
                None => Err(error.with_remedy(INSTALL_REDLINE)),
            },
            _ => Err(error),
        },
        Err(error) => Err(error),
    }
}
