//! Handing FFmpeg a clip's one keyframe in place of the clip. It then reads no index, and decodes no
//! more frames to get the first out.

use std::fs::File;

use rushes_media::StreamId;
use rushes_media::mov::{self, LoneKeyframe};

use super::subject::Subject;
use crate::error::{Error, Result};
use crate::storage::ScratchFile;
use crate::worker::Worker;

/// `None` if FFmpeg has to find the picture itself.
pub(super) async fn extract(worker: &Worker, subject: &Subject<'_>) -> Result<Option<ScratchFile>> {
    let video = subject.video;
    if subject.spec.input.metadata.container != "mov" || subject.needs_own_ffmpeg() {
        return Ok(None);
    }
    // An interlaced keyframe may be one field.
    let is_suited = matches!(video.stream, StreamId::Track(_)) && !video.is_interlaced();
    let (path, share) = (subject.path.clone(), subject.share());
    let read = move || mov::lone_keyframe(File::open(path)?, share);
    match worker.storage.drive_of(&subject.path).run(read).await? {
        Ok(LoneKeyframe::Stream(stream)) if is_suited => {
            let write = async { worker.storage.scratch().await?.file(&video.codec, stream).await };
            Ok(write.await.ok())
        }
        // It would cost the clips that shared its FFmpeg another try.
        Ok(LoneKeyframe::Blank) => {
            Err(Error::damaged("no picture could be decoded, as its frames are blank or missing"))
        }
        _ => Ok(None),
    }
}
