//! The place and time of each frame.

use std::io::{Read, Seek};
use std::ops::Range;

use super::Movie;
use super::atom::Table;
use super::edits::{leading_pause, shown_spans};
use super::samples::Samples;
use super::timing::{Run, for_each_run};
use super::track::Track;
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

/// The frames of a track, in the order shown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameTimes {
    /// When each is shown, in the track's timescale. These are the timestamps that FFmpeg gives.
    pub shown_at: Vec<i64>,
    /// Those from which decoding can start, by their places in that list.
    pub keyframes: Vec<usize>,
    /// Whether the first is a keyframe, or follows a hidden one. If not, a decoder may lose some.
    pub starts_cleanly: bool,
    /// Whether the edit list joins several pieces.
    pub has_cuts: bool,
}

/// The frames of the main picture track, as its edit list shows them. Fragments are not read.
pub fn frame_places(mut input: impl Read + Seek) -> Result<Vec<FramePlace>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let track = picture_track(file, &movie)?;
    let places = Samples::of(file, track)?.all(file)?;
    let mut stored = Vec::from_iter(times_in_tables(file, track, places.len())?.zip(places));
    stored.sort_by_key(|&(time, _)| time);
    let shown = as_edited(file, &movie, track, &stored)?.into_iter();
    Ok(shown.map(|(shown_at, at)| FramePlace { bytes: stored[at].1.clone(), shown_at }).collect())
}

/// The frames of the main picture track, fragments included.
pub fn frame_times(mut input: impl Read + Seek) -> Result<FrameTimes> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let track = picture_track(file, &movie)?;
    let count = Samples::of(file, track)?.count as usize;
    let keyframes = keyframes_in_tables(file, track, count)?;
    let mut stored = Vec::from_iter(times_in_tables(file, track, count)?.zip(keyframes));
    let mut least_delay = 0;
    movie.for_each_fragment_run(file, track, |it| {
        least_delay = least_delay.min(it.delay);
        stored.extend(times_of(it.run).map(|time| (time, it.are_keyframes)));
    })?;
    let is_fragmented = movie.fragments.cadence_of(track.id).samples > 0;
    stored.sort_by_key(|&(time, _)| time);

    let spans = shown_spans(file, track, movie.clock)?;
    let shown = if is_fragmented {
        // FFmpeg hides no frame of a fragment, and delays them all so that none is shown before
        // it is decoded.
        let pause = leading_pause(file, track, movie.clock)?.unwrap_or(0).min(1 << 60) as i64;
        let shift = pause - spans[0].start.max(0) - least_delay;
        Vec::from_iter(stored.iter().map(|&(time, _)| time + shift).zip(0..))
    } else {
        let shown = as_edited(file, &movie, track, &stored)?.into_iter();
        shown.map(|(time, at)| (time.min(1 << 60) as i64, at)).collect()
    };
    let first_keyframe = stored.iter().position(|&(_, is_keyframe)| is_keyframe);
    Ok(FrameTimes {
        keyframes: (0..shown.len()).filter(|&frame| stored[shown[frame].1].1).collect(),
        starts_cleanly: first_keyframe.zip(shown.first()).is_some_and(|(key, it)| key <= it.1),
        has_cuts: spans.len() > 1,
        shown_at: shown.into_iter().map(|(time, _)| time).collect(),
    })
}

/// The keyframes that are shown, fragments apart: the share of the frames before each, and its bytes.
pub(super) fn shown_keyframes(
    file: &mut Window<'_>,
    movie: &Movie,
) -> Result<Vec<(f64, Range<u64>)>> {
    let track = picture_track(file, movie)?;
    let places = Samples::of(file, track)?.all(file)?;
    let mut stored =
        Vec::from_iter(times_in_tables(file, track, places.len())?.zip(0..places.len()));
    stored.sort_by_key(|&(time, _)| time);
    let (shown, are_keyframes) =
        (as_edited(file, movie, track, &stored)?, keyframes_in_tables(file, track, places.len())?);
    let samples = shown.iter().map(|&(_, at)| stored[at].1).enumerate();
    let keyframes = samples.filter(|&(_, sample)| are_keyframes[sample]);
    Ok(keyframes
        .map(|(frame, sample)| (frame as f64 / shown.len() as f64, places[sample].clone()))
        .collect())
}

fn most_frames(file: &Window<'_>) -> u64 {
    MAX_FRAMES.min(file.file_bytes / LEAST_FRAME_BYTES)
}

/// The main one, if its frames are few enough to list.
pub(super) fn picture_track<'a>(file: &mut Window<'_>, movie: &'a Movie) -> Result<&'a Track> {
    let no_picture = Error::Malformed { what: "there is no picture track", offset: 0 };
    let track = movie.main_picture(file)?.ok_or(no_picture)?;
    within(movie.sample_count(file, track)?, most_frames(file), "frames").map(|()| track)
}

pub(super) fn times_of(run: Run) -> impl Iterator<Item = i64> {
    (0..run.count as i64).map(move |index| run.shown_at + index * i64::from(run.ticks))
}

/// The media time of each of the first samples, in stored order.
pub(super) fn times_in_tables(
    file: &mut Window<'_>,
    track: &Track,
    count: usize,
) -> Result<impl Iterator<Item = i64> + use<>> {
    let mut times = Vec::with_capacity(count);
    for_each_run(file, track, count as u64, |run| times.extend(times_of(run)))?;
    Ok(times.into_iter())
}

/// Without a list of them, every sample is one.
pub(super) fn keyframes_in_tables(
    file: &mut Window<'_>,
    track: &Track,
    count: usize,
) -> Result<Vec<bool>> {
    let mut are_keyframes = vec![track.tables.find(b"stss").is_none(); count];
    // QuickTime lists those that start an open group of pictures apart.
    for list in [b"stss", b"stps"].into_iter().filter_map(|kind| track.tables.find(kind)) {
        let mut table = Table::new(file, list, 8, 4)?;
        for row in 0..table.rows {
            let number = table.number(file, row)?.unwrap_or(0) as usize;
            are_keyframes.get_mut(number.wrapping_sub(1)).into_iter().for_each(|it| *it = true);
        }
    }
    Ok(are_keyframes)
}

/// When the edit list shows which of the samples, which are in order of media time.
pub(super) fn as_edited<T>(
    file: &mut Window<'_>,
    movie: &Movie,
    track: &Track,
    stored: &[(i64, T)],
) -> Result<Vec<(u64, usize)>> {
    let first_time = stored.first().map_or(0, |&(time, _)| time.max(0).unsigned_abs());
    let mut span_shown_at = leading_pause(file, track, movie.clock)?.unwrap_or(first_time);
    let mut shown = Vec::new();
    for span in shown_spans(file, track, movie.clock)? {
        let [first, end] =
            [span.start, span.end].map(|edge| stored.partition_point(|s| s.0 < edge));
        within((shown.len() + end.saturating_sub(first)) as u64, most_frames(file), "frames")?;
        let time = |at: usize| span_shown_at.saturating_add(stored[at].0.abs_diff(stored[first].0));
        shown.extend((first..end).map(|at| (time(at), at)));
        span_shown_at = span_shown_at.saturating_add(span.end.abs_diff(span.start));
    }
    Ok(shown)
}
