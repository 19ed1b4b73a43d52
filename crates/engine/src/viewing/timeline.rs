//! When each frame of a clip is shown, for the player and for marks.

use std::sync::Arc;

use rushes_catalog::Clip;
use rushes_runtime::Priority;
use rushes_worker::decode::FrameIndex;
use serde::Serialize;

use super::footage;
use crate::error::Result;
use crate::library::{Library, first_reachable};

/// What a clip's index says of its frames.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TimelineInfo {
    /// How many are known.
    pub frames: u64,
    /// Whether that is all of them.
    pub is_whole: bool,
    /// When each starts and then when the last ends, unless the clip's rate gives those times.
    pub times_us: Option<Vec<u64>>,
    /// The time that a player of the original gives the first. Without one, players may disagree.
    pub start_s: Option<f64>,
}

/// As far as a frame at least. `None` if nothing at hand can tell.
pub(super) async fn describe(
    library: &Library,
    clip: &Clip,
    frame: u64,
) -> Result<Option<TimelineInfo>> {
    let footage = match first_reachable(clip) {
        Ok(copy) => Some(footage::of_original(library, clip, copy).await?),
        Err(_) => match library.index_file(clip).load().await {
            Some(index) => return Ok(info(clip, &index)),
            None => footage::of_proxy(library, clip, false).await?,
        },
    };
    let Some((footage, _)) = footage else { return Ok(None) };
    Ok(info(clip, &*footage.index(library.worker(), frame, Priority::Interactive).await?))
}

fn info(clip: &Clip, index: &FrameIndex) -> Option<TimelineInfo> {
    let (video, timeline) = (clip.metadata.video.as_ref()?, index.timeline());
    let is_steady =
        !video.variable_rate && video.rate.is_some_and(|rate| timeline.is_steady_at(rate));
    (index.frames() > 0).then(|| TimelineInfo {
        frames: index.frames(),
        is_whole: index.is_whole(),
        times_us: (!is_steady).then(|| timeline.times_us().into()),
        start_s: index.start_s(),
    })
}

/// Gives a clip's picture its true count of frames, and their times if those are uneven. A clip
/// whose index cannot be had keeps what its header says.
pub(crate) async fn consult_index(library: &Library, clip: &mut Clip) {
    let is_always_even = matches!(&*clip.metadata.container, "mxf" | "dv" | "r3d" | "dng");
    if clip.metadata.video.is_none() || is_always_even {
        return;
    }
    let read = async {
        if let Some(index) = library.index_file(clip).load().await {
            return Ok(Arc::new(index));
        }
        let footage = footage::open_copy(library, clip, first_reachable(clip)?).await?;
        Result::<_>::Ok(footage.index(library.worker(), u64::MAX, Priority::Interactive).await?)
    };
    let Some(index) = Box::pin(read).await.ok().filter(|index| index.frames() > 0) else { return };
    let (Some(video), timeline) = (&mut clip.metadata.video, index.timeline()) else { return };
    video.frames = Some(index.frames());
    if video.variable_rate || video.rate.is_none_or(|rate| !timeline.is_steady_at(rate)) {
        video.timeline = Some(timeline);
    }
}
