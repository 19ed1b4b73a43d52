//! The timecode track.

use super::atom::box_in;
use super::edits::shown_spans;
use super::samples::Samples;
use super::track::{Clock, Track};
use crate::bytes::{text, u16_at, u32_at};
use crate::window::Window;
use crate::{Rate, Result, Timecode};

// Offsets in the sample description.
const FLAGS: usize = 12;
const TIMESCALE: usize = 16;
const FRAME_TICKS: usize = 20;
const LABEL_FPS: usize = 24;
const BOXES: usize = 26;

pub(super) const DROP_FRAME: u32 = 1;

pub(super) fn reel(track: &Track) -> Option<String> {
    let name = box_in(track.description.get(BOXES..)?, b"name")?;
    text(name.get(4..4 + usize::from(u16_at(name, 0)?))?)
}

/// The timecode of the first frame shown.
pub(super) fn read(file: &mut Window<'_>, track: &Track, movie: Clock) -> Result<Option<Timecode>> {
    let Some(sample) = Samples::of(file, track)?.first(file)? else { return Ok(None) };
    let count = u32_at(file.up_to(sample.start, 4)?, 0);
    let trimmed_ticks = shown_spans(file, track, movie)?[0].start.max(0).unsigned_abs();
    let entry = &track.description;
    let parse = || {
        let rate = Rate::new(u32_at(entry, TIMESCALE)?.into(), u32_at(entry, FRAME_TICKS)?.into())?;
        let fps = rate.fps().round() as i64;
        // High-rate clips may count pairs of frames. GoPro's "29" is only 29.97 rounded down.
        let counted_fps = i64::from(*entry.get(LABEL_FPS)?);
        let step = if counted_fps > 0 && fps % counted_fps == 0 { fps / counted_fps } else { 1 };
        let trimmed = (track.clock.seconds(trimmed_ticks) * rate.fps() + 1e-6) as i64;
        let drop_frame = u32_at(entry, FLAGS)? & DROP_FRAME != 0;
        let start =
            Timecode::new(i64::from(count?.cast_signed()) * step, rate.tidied(), drop_frame);
        Some(start?.plus(trimmed))
    };
    Ok(parse())
}
