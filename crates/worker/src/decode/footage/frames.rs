//! Consecutive frames of an ordinary codec, from one FFmpeg.

use std::sync::{Arc, OnceLock};

use rushes_runtime::Priority;

use super::Footage;
use crate::control::Suspension;
use crate::decode::index::{Cue, FrameIndex};
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::{Pictures, StillRequest};
use crate::picture::{Lut, Size};
use crate::worker::Worker;

/// How frames are to look, and what decoding them may take.
#[derive(Clone)]
pub(crate) struct Decoding {
    /// Upright.
    pub(crate) size: Size,
    pub(crate) lut: Option<Lut>,
    pub(crate) threads: usize,
    pub(crate) priority: Priority,
    pub(crate) suspension: Suspension,
}

impl Decoding {
    /// On one thread, and never suspended.
    pub(crate) fn new(size: Size, lut: Option<Lut>, priority: Priority) -> Self {
        Self { size, lut, threads: 1, priority, suspension: Suspension::default() }
    }
}

/// Dropping it ends its FFmpeg.
pub(crate) struct FrameRun {
    pictures: Pictures,
    index: Arc<FrameIndex>,
    first: u64,
    /// The frames that are still to come.
    rest: std::ops::Range<u64>,
    /// Set if its index counts frames that may not decode.
    usual_lag_frames: Option<Arc<OnceLock<i64>>>,
}

impl FrameRun {
    /// The next frame that can be decoded, with its number. A run that has lost count ends.
    pub(crate) async fn next(&mut self, worker: &Worker) -> Result<Option<(u64, Vec<u8>)>> {
        while !self.rest.is_empty()
            && let Some((stamp_us, pixels)) = self.pictures.next(&worker.ffmpeg).await?
        {
            if let Some(frame) = self.index.identify(self.rest.start, stamp_us) {
                if let Some(usual) = &self.usual_lag_frames
                    && let Some(lag) = self.index.lag_frames(self.first, frame, stamp_us)
                    && lag > *usual.get_or_init(|| lag)
                {
                    break;
                }
                self.rest.start = frame + 1;
                return Ok(Some((frame, pixels)));
            }
        }
        Ok(None)
    }
}

impl Footage {
    pub(crate) fn request<'a>(&'a self, cue: &Cue, how: &'a Decoding) -> StillRequest<'a> {
        let (part, seek) = (&self.parts[cue.part], cue.seek.clone());
        StillRequest {
            path: &part.path,
            video: &part.video,
            seek,
            size: how.size,
            lut: how.lut.as_ref(),
            is_lone_keyframe: false,
            suspension: how.suspension.clone(),
        }
    }

    /// The ways to get to a frame. The first frame needs no index, and so no wait for one.
    pub(crate) async fn cues(
        &self,
        worker: &Worker,
        frame: u64,
        priority: Priority,
    ) -> Result<Vec<Cue>> {
        Ok(match frame {
            0 => vec![Cue::default()],
            _ => self.index_with(worker, frame, priority).await?.cues(frame),
        })
    }

    /// FFmpeg's pixels for exactly this frame, and that FFmpeg, which goes on to the next. The
    /// caller holds a claim on the budget.
    pub(crate) async fn decode_from(
        &self,
        worker: &Worker,
        frame: u64,
        how: &Decoding,
    ) -> Result<(Vec<u8>, Pictures)> {
        let symptom = match frame {
            0 => "no picture could be decoded".into(),
            _ => format!("frame {frame} could not be decoded"),
        };
        let mut failure = Error::damaged(&symptom);
        for cue in self.cues(worker, frame, how.priority).await? {
            let (ffmpeg, request) = (&worker.ffmpeg, self.request(&cue, how));
            let mut pictures = ffmpeg.pictures(&request, how.threads, how.priority).await?;
            match pictures.next(ffmpeg).await? {
                Some((stamp_us, pixels)) if cue.is_met_by(stamp_us) => {
                    return Ok((pixels, pictures));
                }
                Some(_) => {}
                None => failure = pictures.failure(ffmpeg, &symptom).await,
            }
            if failure.kind != ErrorKind::Damaged {
                break;
            }
        }
        Err(failure)
    }

    /// The frames after the one that [`decode_from`](Self::decode_from) gave.
    pub(crate) async fn run_after(
        &self,
        worker: &Worker,
        frame: u64,
        pictures: Pictures,
        priority: Priority,
    ) -> Result<FrameRun> {
        let index = self.index(worker, frame + 1, priority).await?;
        let rest = frame + 1..index.span_of(frame).end;
        let usual_lag_frames = (self.container() == "mxf").then(|| self.lag_frames.clone());
        Ok(FrameRun { pictures, index, first: frame, rest, usual_lag_frames })
    }
}
