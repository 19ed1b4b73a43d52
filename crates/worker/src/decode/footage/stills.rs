//! Single frames.

use std::path::Path;

use rushes_runtime::{Demand, Priority, spawn_decode_at};

use super::Footage;
use super::frames::Decoding;
use crate::decode::index::Cue;
use crate::decode::raw::Extent;
use crate::error::{Result, catch_panic};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, StillRequest};
use crate::inspect::open_file;
use crate::picture::{Lut, Size, Still, StillFormat};
use crate::storage::Destination;
use crate::worker::Worker;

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
    /// One frame as a picture file, upright, and which frame that is.
    pub async fn picture(
        &self,
        worker: &Worker,
        wanted: FrameRequest,
        lut: Option<&Lut>,
    ) -> Result<(u64, Vec<u8>)> {
        let FrameRequest { index: frame, format, width, may_be_near } = wanted;
        let how =
            Decoding::new(Size::shown(&self.video, width)?, lut.cloned(), Priority::Interactive);
        let frame = self.find(worker, frame, may_be_near, how.priority).await?;
        let _claim = worker.budget.admit(self.demand_of_still(&how), how.priority).await;
        let still = catch_panic(self.still(worker, frame, &how)).await?;
        Ok((frame, spawn_decode_at(how.priority, move || still.encode(format)).await?))
    }

    /// One frame as an analysis would sample it: upright, with no LUT, and squashed to a square of RGB.
    pub async fn square(&self, worker: &Worker, frame: u64, side_px: u32) -> Result<Vec<u8>> {
        let how =
            Decoding::new(Size { width: side_px, height: side_px }, None, Priority::Interactive);
        let frame = self.find(worker, frame, false, how.priority).await?;
        let _claim = worker.budget.admit(self.demand_of_still(&how), how.priority).await;
        Ok(catch_panic(self.still(worker, frame, &how)).await?.rgb().into())
    }

    fn demand_of_still(&self, how: &Decoding) -> Demand {
        let decoder_bytes = StillRequest::memory_bytes(&self.video, how.size, how.threads);
        Demand { cores: 1, bytes: FFMPEG_BASE_BYTES + decoder_bytes }
    }

    /// Checks that it has a frame, and gives that or, if one may be near, the cheapest close by.
    /// It can wait for a long file to be indexed, so the caller holds no claim.
    pub(crate) async fn find(
        &self,
        worker: &Worker,
        frame: u64,
        may_be_near: bool,
        priority: Priority,
    ) -> Result<u64> {
        if frame == 0 || self.is_raw() {
            return self.check_frame(frame).map(|()| frame);
        }
        let index = self.index_with(worker, frame, priority).await?;
        Ok(if may_be_near { index.keyframe_near(frame) } else { frame })
    }

    /// One frame, upright. The caller holds a claim on the budget.
    pub(crate) async fn still(&self, worker: &Worker, frame: u64, how: &Decoding) -> Result<Still> {
        let Some(decoder) = &self.raw else {
            let (pixels, _) = self.decode_from(worker, frame, how).await?;
            let finish = self.request(&Cue::default(), how).finisher();
            return Ok(spawn_decode_at(how.priority, move || finish(pixels)).await?);
        };
        let (video, lut) = (self.video.clone(), how.lut.clone());
        let size = how.size.turned_if(video.is_turned());
        let still = decoder.still(frame, size, how.priority).await?;
        let finish = move || still.resized(size).through(lut.as_ref()).upright(&video);
        Ok(spawn_decode_at(how.priority, finish).await?)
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
        let (_, bytes) = footage.picture(worker, wanted, lut).await?;
        destination.save(bytes).await
    };
    catch_panic(save).await.map_err(|error| error.at(input))
}
