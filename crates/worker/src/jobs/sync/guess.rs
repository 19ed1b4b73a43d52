//! How little of a take must be heard to check a guess.

use std::ops::Range;

use rushes_analysis::sync::{BLOCK_SAMPLES, GUESS_REACH_S, MOST_DRIFT, Recording, SAMPLE_RATE_HZ};

use super::listen::sample_at;

const SPAN_SAMPLES: usize = 15 * SAMPLE_RATE_HZ;
/// Up to this length, one FFmpeg for all of an overlap costs less than one for each end.
const WHOLE_SAMPLES: usize = 3 * SPAN_SAMPLES;

/// The spans of a clip to compare: all its overlap with a take, or the liveliest near each end of that.
pub(super) fn spans(clip: &Recording, offset_s: f64, take_s: Option<f64>) -> Vec<Range<usize>> {
    let start = sample_at(-offset_s);
    let end = take_s.map_or(usize::MAX, |it| sample_at(it - offset_s)).min(clip.samples());
    match end.saturating_sub(start) {
        0 => Vec::new(),
        1..=WHOLE_SAMPLES => Vec::from_iter(Some(start..end)),
        samples => [start..start + samples / 3, end - samples / 3..end]
            .map(|third| clip.liveliest(third, SPAN_SAMPLES))
            .into(),
    }
}

/// The blocks of the take that may go with a span.
pub(super) fn excerpt(span: &Range<usize>, offset_s: f64) -> Range<usize> {
    let [start_s, end_s] = [span.start, span.end].map(|it| it as f64 / SAMPLE_RATE_HZ as f64);
    let margin_s = GUESS_REACH_S + MOST_DRIFT * end_s;
    let [start, end] = [start_s - margin_s, end_s + margin_s].map(|it| sample_at(it + offset_s));
    start / BLOCK_SAMPLES..end.div_ceil(BLOCK_SAMPLES)
}
