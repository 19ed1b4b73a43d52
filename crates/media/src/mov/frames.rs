//! The place and time of each frame.

use std::io::{Read, Seek};
use std::ops::Range;

use super::Movie;
use super::edits::{leading_pause, shown_spans};
use super::samples::Samples;
use super::timing::for_each_run;
use crate::error::within;
use crate::limits::MAX_FRAMES;
use crate::window::Window;
use crate::{Error, Result};

/// No real clip averages less, which keeps the list in proportion to the file.
const LEAST_FRAME_BYTES: u64 = 16;

/// One frame as it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FramePlace {
    /// Its bytes in the file. In a file that is cut short they may lie past the end.
    pub bytes: Range<u64>,
    /// When it is shown, in the track's timescale, from the start of the movie.
    pub shown_at: u64,
}

/// The frames of the main picture track, as its edit list shows them. Fragments are not read.
pub fn frame_places(mut input: impl Read + Seek) -> Result<Vec<FramePlace>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let no_picture = Error::Malformed { what: "there is no picture track", offset: 0 };
    let track = movie.main_picture(file)?.ok_or(no_picture)?;
    let most_frames = MAX_FRAMES.min(file.file_bytes / LEAST_FRAME_BYTES);
    let mut samples = Samples::of(file, track)?;
    within(samples.count, most_frames, "frames")?;

    let mut stored: Vec<_> = samples.all(file)?.into_iter().map(|bytes| (0, bytes)).collect();
    let count = stored.len() as u64;
    let mut times = stored.iter_mut().map(|(time, _)| time);
    for_each_run(file, track, count, |run| {
        for (index, time) in (0..run.count as i64).zip(&mut times) {
            *time = run.shown_at + index * i64::from(run.ticks);
        }
    })?;
    stored.sort_by_key(|&(time, _)| time);

    let first_time = stored.first().map_or(0, |&(time, _)| time.max(0).unsigned_abs());
    let mut span_shown_at = leading_pause(file, track, movie.clock)?.unwrap_or(first_time);
    let mut frames = Vec::new();
    for span in shown_spans(file, track, movie.clock)? {
        let [first, end] =
            [span.start, span.end].map(|edge| stored.partition_point(|s| s.0 < edge));
        within((frames.len() + end.saturating_sub(first)) as u64, most_frames, "frames")?;
        frames.extend(stored[first..end.max(first)].iter().map(|(time, bytes)| FramePlace {
            bytes: bytes.clone(),
            shown_at: span_shown_at.saturating_add(time.abs_diff(stored[first].0)),
        }));
        span_shown_at = span_shown_at.saturating_add(span.end.abs_diff(span.start));
    }
    Ok(frames)
}
