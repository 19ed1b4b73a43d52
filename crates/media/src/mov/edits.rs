//! The edit list: which parts of a track are shown.

use std::ops::Range;

use super::atom::Table;
use super::timing::Run;
use super::track::{Clock, Track};
use crate::Result;
use crate::bytes::{u32_at, u64_at};
use crate::error::within;
use crate::limits::{MAX_CUTS, MAX_EDITS};
use crate::window::Window;

/// Later than any track lasts, and far enough from overflow to add to.
const FOREVER: i64 = 1 << 60;

/// The spans of media time that are shown, in order. Without an edit list that is all of it.
pub(super) fn shown_spans(
    file: &mut Window<'_>,
    track: &Track,
    movie: Clock,
) -> Result<Vec<Range<i64>>> {
    let mut spans = Vec::new();
    if let Some(atom) = track.edit_list {
        let wide = atom.head(file, 1)? == [1];
        let mut table = Table::new(file, atom, 8, if wide { 20 } else { 12 })?;
        within(table.rows, MAX_EDITS, "edits")?;
        for index in 0..table.rows {
            let Some((duration, start)) = table.row(file, index)?.and_then(|r| edit(r, wide))
            else {
                break;
            };
            let (from, to) = (u128::from(movie.timescale), u128::from(track.clock.timescale));
            let ticks = ((u128::from(duration) * to + from / 2) / from).min(FOREVER as u128) as i64;
            // A negative start is a pause, and no duration means "to the end".
            if (0..FOREVER).contains(&start) {
                spans.push(start..start + if duration == 0 { FOREVER } else { ticks });
            }
        }
    }
    if spans.is_empty() {
        spans.push(-FOREVER..FOREVER);
    }
    Ok(spans)
}

/// The ticks of the track's clock for which nothing is shown at first; `None` without an edit list.
pub(super) fn leading_pause(
    file: &mut Window<'_>,
    track: &Track,
    movie: Clock,
) -> Result<Option<u64>> {
    let Some(atom) = track.edit_list else { return Ok(None) };
    let wide = atom.head(file, 1)? == [1];
    let mut table = Table::new(file, atom, 8, if wide { 20 } else { 12 })?;
    let first = table.row(file, 0)?.and_then(|row| edit(row, wide));
    let pause_s =
        |(duration, start): (u64, i64)| if start < 0 { movie.seconds(duration) } else { 0.0 };
    Ok(first.map(|first| (pause_s(first) * f64::from(track.clock.timescale)).round() as u64))
}

fn edit(row: &[u8], wide: bool) -> Option<(u64, i64)> {
    if wide {
        Some((u64_at(row, 0)?, u64_at(row, 8)?.cast_signed()))
    } else {
        Some((u32_at(row, 0)?.into(), u32_at(row, 4)?.cast_signed().into()))
    }
}

/// Counts the frames that start inside the shown spans, without visiting each frame.
pub(super) struct ShownFrames<'a> {
    spans: &'a [Range<i64>],
    /// Every start and end of a span, in order.
    boundaries: Vec<i64>,
    /// For each boundary: frames before it in runs that straddle it.
    straddling: Vec<u64>,
    /// For each boundary: frames in runs that end between it and the one before.
    completed: Vec<u64>,
    /// Boundaries met inside runs. Unchecked, it could be their number times that of the runs.
    cuts: u64,
}

impl<'a> ShownFrames<'a> {
    pub(super) fn new(spans: &'a [Range<i64>]) -> Self {
        let mut boundaries: Vec<i64> = spans.iter().flat_map(|s| [s.start, s.end]).collect();
        boundaries.sort_unstable();
        let counts = vec![0; boundaries.len() + 1];
        Self { spans, boundaries, straddling: counts.clone(), completed: counts, cuts: 0 }
    }

    pub(super) fn add(&mut self, run: Run) {
        let first_after = |time| self.boundaries.partition_point(|&boundary| boundary <= time);
        let inside = first_after(run.shown_at)..first_after(run.last_shown_at());
        self.cuts += inside.len() as u64;
        if self.cuts > MAX_CUTS {
            return;
        }
        self.completed[inside.end] += run.count;
        for index in inside {
            let ticks_before = self.boundaries[index].abs_diff(run.shown_at);
            self.straddling[index] += ticks_before.div_ceil(run.ticks.into());
        }
    }

    pub(super) fn total(mut self) -> Result<u64> {
        within(self.cuts, MAX_CUTS, "cuts in runs of frames")?;
        for index in 1..self.completed.len() {
            self.completed[index] += self.completed[index - 1];
        }
        let frames_before = |time| {
            let index = self.boundaries.partition_point(|&boundary| boundary < time);
            self.completed[index] + self.straddling[index]
        };
        Ok(self.spans.iter().map(|span| frames_before(span.end) - frames_before(span.start)).sum())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn counting_by_runs_equals_counting_each_frame(
            runs in vec((1..20u64, 0..9u32, -50..200i64), 0..12),
            spans in vec((0..200i64, 0..120i64), 1..5),
        ) {
            let spans: Vec<_> = spans.iter().map(|&(start, length)| start..start + length).collect();
            let (mut shown, mut expected) = (ShownFrames::new(&spans), 0);
            for (count, ticks, shown_at) in runs {
                shown.add(Run { count, ticks, shown_at });
                for time in (0..count as i64).map(|frame| shown_at + frame * i64::from(ticks)) {
                    expected += spans.iter().filter(|span| span.contains(&time)).count() as u64;
                }
            }
            prop_assert_eq!(shown.total().unwrap(), expected);
        }
    }
}
