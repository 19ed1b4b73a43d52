//! Which frames of a stretch are sampled: keyframes where they are close enough, as they cost only
//! their own decoding, and others in the gaps.

use std::ops::Range;

use rushes_media::Timeline;

/// The frames between two samples last less than this, so no shot of this length is missed.
const SHORTEST_SHOT_US: u64 = 2_000_000;
/// The same for those after the last.
const SHORTEST_END_US: u64 = SHORTEST_SHOT_US / 2;
/// Timestamps are rounded, in some containers to a millisecond.
const ROUNDING_US: u64 = 1000;

/// The samples of some frames, in order, starting with the first. `keyframe_before` gives the
/// keyframe at or before a frame, and `keyframe_after` the next.
pub(super) fn samples(
    timeline: &Timeline,
    frames: Range<u64>,
    keyframe_before: impl Fn(u64) -> u64,
    keyframe_after: impl Fn(u64) -> Option<u64>,
) -> impl Iterator<Item = u64> {
    let times_us = timeline.times_us();
    let time_us = |frame: u64| times_us[frame as usize];
    let first_from = |us: u64| times_us.partition_point(|&it| it < us) as u64;
    // The latest sample that may follow one, and the earliest that may come before one.
    let reach = move |from: u64| first_from(time_us(from + 1) + SHORTEST_SHOT_US - ROUNDING_US) - 1;
    let reach_back = move |to: u64, within_us: u64| {
        first_from((time_us(to) + ROUNDING_US + 1).saturating_sub(within_us)).saturating_sub(1)
    };
    let earliest_last = reach_back(frames.end, SHORTEST_END_US);
    // The next keyframe that is to be sampled, with what fills the gap before it, the latest first.
    let mut due = Vec::new();
    std::iter::successors(Some(frames.start), move |&last| {
        if due.is_empty() && last < earliest_last {
            let near =
                Some(keyframe_before(reach(last).min(frames.end - 1))).filter(|&it| it > last);
            let next = near.or_else(|| keyframe_after(last).filter(|&it| it < frames.end));
            // Counted back from there, they leave the most of the gap undecoded.
            let earlier =
                |&to: &u64| Some(reach_back(to, SHORTEST_SHOT_US)).filter(|&it| it > last);
            due.extend(std::iter::successors(next.or(Some(earliest_last)), earlier));
        }
        due.pop()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn all(timeline: &Timeline, frames: Range<u64>, keyframes: &[u64]) -> Vec<u64> {
        let before = |frame| keyframes.iter().rfind(|&&it| it <= frame).copied().unwrap_or(0);
        let after = |frame| keyframes.iter().find(|&&it| it > frame).copied();
        samples(timeline, frames, before, after).collect()
    }

    #[test]
    fn keyframes_are_taken_where_they_will_do_and_gaps_are_filled_from_their_ends() {
        for (frame_us, frames, group, expected) in [
            (40_000, 1, 1, &[0][..]),
            (40_000, 150, 1, &[0, 50, 100, 149]),
            (40_000, 160, 12, &[0, 48, 96, 144]),
            (33_367, 200, 60, &[0, 60, 120, 180]),
            (40_000, 300, 120, &[0, 20, 70, 120, 140, 190, 240, 275]),
        ] {
            let keyframes = Vec::from_iter((0..frames).step_by(group));
            let timeline = Timeline::new((0..frames).map(|_| frame_us));
            assert_eq!(all(&timeline, 0..frames, &keyframes), expected, "{frames} in {group}s");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_shot_of_two_seconds_is_missed_at_any_rate(
            frames in prop::collection::vec(
                (prop_oneof![9 => 1..400_000u64, 1 => 1..5_000_000u64], prop::bool::weighted(0.1)),
                1..200,
            ),
            start in any::<prop::sample::Index>(),
        ) {
            let timeline = Timeline::new(frames.iter().map(|it| it.0));
            let keyframes = Vec::from_iter((0..).zip(&frames).filter(|it| it.1.1).map(|it| it.0));
            let (start, end) = (start.index(frames.len()) as u64, timeline.frames());
            let samples = all(&timeline, start..end, &keyframes);
            prop_assert!(samples[0] == start && samples.is_sorted_by(|a, b| a < b));
            let between_s = |a: u64, b: u64| timeline.time_s(b) - timeline.time_s(a + 1);
            prop_assert!(samples.windows(2).all(|pair| between_s(pair[0], pair[1]) < 2.0));
            let last = samples[samples.len() - 1];
            prop_assert!(last < end && between_s(last, end) < 1.0);
            // Nor is work wasted: any three gaps are more than one would have to be.
            let spans_s = |a: u64, b: u64| timeline.time_s(b) - timeline.time_s(a);
            prop_assert!(samples.windows(4).all(|four| spans_s(four[0], four[3]) > 1.99));
        }
    }
}
