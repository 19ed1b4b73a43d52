//! Keeping a time on its picture while the parts of a take come and go.

use rushes_media::TakePart;
use serde::{Deserialize, Serialize};

/// A value that was given for what was then a clip's first frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pinned<T> {
    pub(super) value: T,
    /// How many frames after that one the clip starts now. It is negative if a start was added.
    #[serde(default)]
    pub(super) start_frame: i64,
    /// Each part that has been seen, with its [`origins`] counted from that frame. They place a
    /// take that has lost every part that it had before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    origins: Vec<(TakePart, i64)>,
}

/// Each part, with the frame of the take at which the part's own frame 0 would be.
fn origins(parts: &[TakePart]) -> Vec<(TakePart, i64)> {
    let mut next = 0i64;
    let place = |&part: &TakePart| {
        let end = next.saturating_add_unsigned(part.frames);
        (part, std::mem::replace(&mut next, end).saturating_sub_unsigned(part.first_frame))
    };
    parts.iter().map(place).collect()
}

/// The stretches of a take with no chapter missing or cut short, in which distances are true.
fn unbroken(origins: &[(TakePart, i64)]) -> impl Iterator<Item = &[(TakePart, i64)]> {
    origins.chunk_by(|(part, _), (next, _)| {
        part.fingerprint.is_some() && part.number.checked_add(1) == Some(next.number)
    })
}

impl<T> Pinned<T> {
    pub(super) fn new(value: T) -> Self {
        Self { value, start_frame: 0, origins: Vec::new() }
    }

    /// `None` if nothing says how far the new parts are from its picture.
    pub(super) fn follow_parts(mut self, before: &[TakePart], after: &[TakePart]) -> Option<Self> {
        let (before, after) = (origins(before), origins(after));
        if self.start_of(&before).is_none() {
            self.origins.clear();
            self.learn(unbroken(&before).next()?, self.start_frame);
        }
        for stretch in unbroken(&after) {
            if let Some(start) = self.start_of(stretch) {
                self.learn(stretch, start);
            }
        }
        Some(Self { start_frame: self.start_of(&after)?, ..self })
    }

    fn origin_of(&self, part: &TakePart) -> Option<i64> {
        self.origins.iter().find(|(known, _)| known.is_same(part)).map(|&(_, origin)| origin)
    }

    /// Where a take starts, by the first of these parts of it that is known.
    fn start_of(&self, parts: &[(TakePart, i64)]) -> Option<i64> {
        parts.iter().find_map(|(part, origin)| Some(self.origin_of(part)?.saturating_sub(*origin)))
    }

    fn learn(&mut self, stretch: &[(TakePart, i64)], start: i64) {
        for &(part, origin) in stretch {
            if self.origin_of(&part).is_none() {
                self.origins.push((part, origin.saturating_add(start)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rushes_media::Fingerprint;

    use super::*;

    const LENGTHS: [u64; 4] = [7, 5, 1, 6];

    /// The chapters whose bits are set, and the frame of the whole take at which they start.
    fn take(bits: u8) -> (Vec<TakePart>, i64) {
        let chapter = |at: usize| {
            TakePart::file(at as u64 + 1, Some(Fingerprint([at as u8; 16])), LENGTHS[at])
        };
        let start = LENGTHS[..bits.trailing_zeros() as usize].iter().sum::<u64>();
        ((0..4).filter(|at| bits >> at & 1 == 1).map(chapter).collect(), start as i64)
    }

    #[test]
    fn a_sequence_is_followed_by_its_frame_numbers() {
        let [first, later, longer] = [(100, 10), (105, 5), (90, 30)]
            .map(|(from, frames)| [TakePart::sequence(from, frames)]);
        let pinned = Pinned::new(()).follow_parts(&first, &later).unwrap();
        assert_eq!(pinned.start_frame, 5);
        assert_eq!(pinned.follow_parts(&later, &longer).unwrap().start_frame, -10);
    }

    #[test]
    fn it_is_not_guessed_for_a_chapter_that_was_never_seen_with_it() {
        assert_eq!(Pinned::new(()).follow_parts(&take(0b0001).0, &take(0b0100).0), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn once_the_whole_take_has_been_seen_every_start_is_exact(
            first in 1..16u8,
            // They have its first chapter, and may have gaps.
            partial in prop::collection::vec(0..16u8, 0..3),
            later in prop::collection::vec(1..16u8, 0..8),
        ) {
            let (mut parts, pinned_frame) = take(first);
            let (mut pinned, mut was_whole) = (Pinned::new(()), false);
            let partial = partial.into_iter().map(|bits| bits | 1 << first.trailing_zeros());
            for bits in partial.chain([15]).chain(later) {
                let (next, start) = take(bits);
                pinned = pinned.follow_parts(&std::mem::replace(&mut parts, next.clone()), &next).unwrap();
                was_whole |= bits == 15;
                prop_assert!(!was_whole || pinned.start_frame == start - pinned_frame);
            }
        }
    }
}
