//! Codecs that FFmpeg must not be given, as it would blame the file or make noise of it.
//!
//! Of any other that it lacks, it says so itself: see [`Ffmpeg::diagnose`].

use rushes_media::Video;
use rushes_runtime::Priority;

use super::call::{Call, Tool};
use super::process::Ffmpeg;
use crate::error::{Error, ErrorKind, Result};

/// A lossless HTJ2K codestream of 4 by 4 grey pixels, which rise from 64 in steps of 8.
const HTJ2K_RAMP: &str = "/0//UQApQAAAAAAEAAAABAAAAAAAAAAAAAAABAAAAAQAAAAAAAAAAAABBwEB/1AACAACAAAAAf9S\
                          AAwAAgABAAEEBEAB/1wAByBISEhI/5AACgAAAAAAJQAB/5PAJ7+zyQBAtADAJYBK9gBCdAC+AANU\
                          AP/Z";

impl Ffmpeg {
    /// Refuses a picture that this FFmpeg would get wrong. Most are passed without starting it.
    pub(crate) async fn check_codec(&self, video: &Video) -> Result<()> {
        let (cause, remedy) = match (&*video.codec, video.profile.as_deref()) {
            ("aces", _) => (
                "its codec, ACES in MXF, is unsupported, as FFmpeg cannot read it",
                "Render it to ProRes or DNxHR in a mastering program",
            ),
            ("jpeg2000", Some(Video::HIGH_THROUGHPUT)) if !self.decodes_htj2k().await? => (
                "its codec, High-Throughput JPEG 2000, is unsupported by this FFmpeg",
                "Install FFmpeg 7.1 or later, or set RUSHES_FFMPEG to one",
            ),
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Unsupported, cause, remedy))
    }

    /// One that does not takes it for plain JPEG 2000, and still reports success.
    async fn decodes_htj2k(&self) -> Result<bool> {
        let trial = async {
            self.check_tool(Tool::Ffmpeg).await?;
            let mut call = Call::new(Tool::Ffmpeg);
            call.options(format!("-f j2k_pipe -i data:image/j2c;base64,{HTJ2K_RAMP}"));
            call.options("-f rawvideo -pix_fmt gray pipe:1");
            let (levels, _) = self.capture(&call, 4096, Priority::Background).await?;
            Ok(levels.into_iter().eq((64..192).step_by(8)))
        };
        self.capabilities.decodes_htj2k.get_or_try_init(|| trial).await.copied()
    }
}
