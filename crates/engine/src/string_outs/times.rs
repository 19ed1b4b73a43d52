//! When each entry starts and how long it lasts.

use rushes_catalog::{Clip, Entry, Gap, StringOutId};
use rushes_media::Timecode;
use serde::Serialize;

use super::contents::{Loaded, load};
use crate::annotations::{frames_of, labels_a_frame, rate_of};
use crate::error::Result;
use crate::library::Library;
use crate::viewing::consult_index;

/// An entry as a list of cuts gives it. `None` is "not known".
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimedEntry {
    /// The entry itself.
    #[serde(flatten)]
    pub entry: Entry,
    /// That of the copy that is meant.
    pub path: String,
    /// Whether that copy can be had.
    pub status: &'static str,
    /// The source timecode of its first frame. That of a clip which has none starts at zero.
    pub source_in: Option<String>,
    /// The same of its last frame.
    pub source_out: Option<String>,
    /// How many frames it has.
    pub frames: Option<u64>,
    /// The running time at which it starts. An entry of unknown length adds nothing to it.
    pub start_s: f64,
    /// Its length.
    pub duration_s: Option<f64>,
}

impl Library {
    /// A string-out's entries in order, timed by their clips' indexes where those are at hand.
    pub async fn timed_entries(&self, id: StringOutId) -> Result<Vec<TimedEntry>> {
        let Loaded { entries, mut clips, .. } = load(self, id).await?;
        for clip in clips.values_mut() {
            consult_index(self, clip).await;
        }
        let mut next_s = 0.0;
        let timed = |entry: Entry| {
            let clip = &clips[&entry.clip];
            let copy = clip.clone().seen_as(&entry.named_copy(clip)).locations.swap_remove(0);
            let first = Some(entry.first_frame).filter(|_| entry.gap != Some(Gap::Total));
            let last = first.and(entry.last_frame.or_else(|| frames_of(clip)?.checked_sub(1)));
            let ends = first.zip(last);
            let duration_s =
                ends.and_then(|(first, last)| Some(time_s(clip, last + 1)? - time_s(clip, first)?));
            let start_s = next_s;
            next_s += duration_s.unwrap_or(0.0);
            TimedEntry {
                path: copy.path().to_string_lossy().into(),
                status: copy.status.name(),
                source_in: first.and_then(|frame| timecode(clip, frame)),
                source_out: last.and_then(|frame| timecode(clip, frame)),
                frames: ends.map(|(first, last)| (last + 1).saturating_sub(first)),
                start_s: whole_microseconds(start_s),
                duration_s: duration_s.map(whole_microseconds),
                entry,
            }
        };
        Ok(entries.into_iter().map(timed).collect())
    }
}

/// As the index has them, and without the noise of a subtraction.
fn whole_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

/// When a frame starts, from the clip's first.
fn time_s(clip: &Clip, frame: u64) -> Option<f64> {
    let video = clip.metadata.video.as_ref();
    match video.and_then(|video| video.timeline.as_ref()) {
        Some(timeline) => Some(timeline.time_s(frame)),
        None => Some(frame as f64 / video.map_or(rate_of(clip), |video| video.rate)?.fps()),
    }
}

/// The reverse of [`Library::frame_named`].
fn timecode(clip: &Clip, frame: u64) -> Option<String> {
    let rate = rate_of(clip)?;
    let start = clip.metadata.timecode.or_else(|| Timecode::new(0, rate, false))?;
    let tick = clip.metadata.video.as_ref().map_or(frame, |video| video.clock_frame(frame, rate));
    let labels = tick as f64 * labels_a_frame(start, rate) + 1e-6;
    Some(start.plus(labels as i64).to_string())
}
