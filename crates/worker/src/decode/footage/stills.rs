//! Single frames.

use std::path::Path;

use rushes_runtime::{Demand, Priority, spawn_decode_at};

use super::{Footage, Frames, chapters_from};
use crate::decode::raw::Extent;
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, Seek, StillRequest};
use crate::inspect::open_file;
use crate::picture::{Lut, Size, Still, StillFormat};
use crate::storage::Destination;
use crate::worker::Worker;

/// Without an index, counting frames is the only exact way, and this far in it is also quick.
const COUNTED_FRAMES: u64 = 100;

/// Which frame to take, and in what form.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameRequest {
    /// Counted from 0.
    pub index: u64,
    /// The file format.
    pub format: StillFormat,
    /// The width of the upright picture. Without one, the clip's own.
    pub width: Option<u32>,
    /// Whether a keyframe close by will do, which is quicker.
    pub may_be_near: bool,
}

impl FrameRequest {
    /// Exactly this frame, at full size.
    pub fn new(index: u64, format: StillFormat) -> Self {
        Self { index, format, width: None, may_be_near: false }
    }
}

impl Footage {
    /// One frame as a picture file, upright.
    pub async fn picture(
        &self,
        worker: &Worker,
        wanted: FrameRequest,
        lut: Option<&Lut>,
    ) -> Result<Vec<u8>> {
        const PRIORITY: Priority = Priority::Interactive;
        let FrameRequest { index, format, width, may_be_near } = wanted;
        self.check_index(index)?;
        let size = Size::shown(&self.video, width)?;
        let bytes = FFMPEG_BASE_BYTES + StillRequest::memory_bytes(&self.video, size);
        let _claim = worker.budget.admit(Demand { cores: 1, bytes }, PRIORITY).await;
        let still = catch_panic(self.still(worker, index, may_be_near, size, lut, PRIORITY)).await;
        let may_be_past_the_end = self.video.frames.is_none() && index > 0;
        let still = still.map_err(|error| match error.kind {
            ErrorKind::Damaged if may_be_past_the_end => Error::request(
                format!("it seems to end before frame {index}"),
                "Ask for an earlier one",
            ),
            _ => error,
        })?;
        Ok(spawn_decode_at(PRIORITY, move || still.encode(format)).await?)
    }

    /// One frame, upright, at this size. The caller holds a claim on the budget.
    pub(crate) async fn still(
        &self,
        worker: &Worker,
        index: u64,
        may_be_near: bool,
        size: Size,
        lut: Option<&Lut>,
        priority: Priority,
    ) -> Result<Still> {
        let (chapters, index) = match &self.frames {
            Frames::Ordinary(chapters) => chapters_from(chapters, index),
            Frames::Raw(decoder) => {
                let (video, lut, size) =
                    (self.video.clone(), lut.cloned(), size.turned_if(self.video.is_turned()));
                let still = decoder.still(index, size, priority).await?;
                let finish = move || still.resized(size).through(lut.as_ref()).upright(&video);
                return Ok(spawn_decode_at(priority, finish).await?);
            }
        };
        let chapter = &chapters[0];
        let counted = if chapter.times.is_empty() { COUNTED_FRAMES } else { 0 };
        let seek = match chapter.time_of(index) {
            seconds if index > 0 && may_be_near => Seek::Near { seconds },
            seconds if index > counted => Seek::Exactly { seconds },
            _ => Seek::Frames(index),
        };
        worker
            .ffmpeg
            .still(
                StillRequest { path: &chapter.path, video: &chapter.video, seek, size, lut },
                priority,
            )
            .await
    }
}

/// Saves one frame of a file, through a LUT if there is one.
pub async fn save_frame(
    worker: &Worker,
    input: &Path,
    wanted: FrameRequest,
    lut: Option<&Lut>,
    output: &Path,
) -> Result<()> {
    let save = async {
        let (take, metadata) = open_file(worker, input).await?;
        let destination = Destination::check(&worker.storage, &take.lead(), output).await?;
        let footage = Footage::open(worker, &take, &metadata, Extent::SomeFrames).await?;
        let bytes = footage.picture(worker, wanted, lut).await?;
        destination.save(bytes).await
    };
    catch_panic(save).await.map_err(|error| error.at(input))
}
