//! The place and time of each frame, for codecs that we decode ourselves.

use std::io::{Read, Seek};
use std::ops::Range;

use super::Movie;
use super::edits::shown_spans;
use super::samples::Samples;
use super::timing::for_each_run;
use crate::error::within;
use crate::limits::MAX_FRAMES;
use crate::window::Window;
use crate::{Error, Result};

/// No frame of a RAW codec is smaller, which keeps the list in proportion to the file.
const LEAST_FRAME_BYTES: u64 = 64;

/// One frame as it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FramePlace {
    /// Its bytes in the file. In a file that is cut short they may lie past the end.
    pub bytes: Range<u64>,
    /// When it is shown, in the track's timescale, counting from the first frame shown.
    pub shown_at: u64,
}

/// The frames of the main picture track, after its edit list. The codec must not reorder frames.
pub fn frame_places(mut input: impl Read + Seek) -> Result<Vec<FramePlace>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let no_picture = Error::Malformed { what: "there is no picture track", offset: 0 };
    let track = movie.main_picture(file)?.ok_or(no_picture)?;
    let most_frames = MAX_FRAMES.min(file.file_bytes / LEAST_FRAME_BYTES);
    let mut samples = Samples::of(file, track)?;
    within(samples.count, most_frames, "frames")?;

    let stored = samples.all(file)?;
    let mut times = Vec::with_capacity(stored.len());
    for_each_run(file, track, stored.len() as u64, |run| {
        times
            .extend((0..run.count as i64).map(|index| run.shown_at + index * i64::from(run.ticks)));
    })?;

    let (mut frames, mut span_shown_at) = (Vec::new(), 0u64);
    for span in shown_spans(file, track, movie.clock)? {
        let [first, end] = [span.start, span.end].map(|edge| times.partition_point(|&t| t < edge));
        within((frames.len() + end.saturating_sub(first)) as u64, most_frames, "frames")?;
        frames.extend((first..end).map(|index| FramePlace {
            bytes: stored[index].clone(),
            shown_at: span_shown_at.saturating_add(times[index].abs_diff(times[first])),
        }));
        span_shown_at = span_shown_at.saturating_add(span.end.abs_diff(span.start));
    }
    Ok(frames)
}
