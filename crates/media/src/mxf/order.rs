//! The order in which stored pictures are shown, and which of them a decoder can start at.

use super::index::{Entry, Index};

const RANDOM_ACCESS: u8 = 0x80;
const SEQUENCE_HEADER: u8 = 0x40;
const PREDICTED_FORWARD: u8 = 0x20;
const PREDICTED_BACKWARD: u8 = 0x10;
const PREDICTED: u8 = PREDICTED_FORWARD | PREDICTED_BACKWARD;
/// The low bits that mark an H.264 picture which nothing is predicted across (SMPTE ST 381-3).
const PICTURE_TYPE: u8 = 0x07;
const IDR: u8 = 0x04;

/// One edit unit of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredFrame {
    /// Its place in display order, from 0.
    pub shown_as: u64,
    /// Whether a decoder can start at it.
    pub is_keyframe: bool,
}

/// `None` if the index contradicts itself, or counts pictures that no decoder can give.
pub(super) fn frames_of(index: &Index) -> Option<Vec<StoredFrame>> {
    let entries = match index {
        Index::Entries(entries) => entries,
        Index::Constant(units) => {
            let frame = |shown_as| StoredFrame { shown_as, is_keyframe: true };
            return Some((0..*units).map(frame).collect());
        }
    };
    let has_offsets = entries.iter().any(|it| it.temporal_offset != 0);
    let places = if has_offsets { by_offsets(entries)? } else { by_flags(entries) };
    // Writers of codecs that have only keyframes often set no flag at all.
    let is_intra = !has_offsets && entries.iter().all(|it| it.flags & PREDICTED == 0);
    let frame = |(entry, shown_as): (&Entry, u64)| {
        let can_start = is_intra || entry.flags & (RANDOM_ACCESS | SEQUENCE_HEADER) != 0;
        StoredFrame { shown_as, is_keyframe: can_start && entry.flags & PREDICTED == 0 }
    };
    let frames = Vec::from_iter(entries.iter().zip(places).map(frame));
    starts_whole(entries, &frames).then_some(frames)
}

fn by_offsets(entries: &[Entry]) -> Option<Vec<u64>> {
    let mut places = vec![None; entries.len()];
    for (shown, entry) in entries.iter().enumerate() {
        let stored = shown.checked_add_signed(entry.temporal_offset.into())?;
        *places.get_mut(stored)? = Some(shown as u64);
    }
    // A place that was named twice leaves another empty.
    places.into_iter().collect()
}

/// B-frames are shown before the I or P that is stored before them. That gives those two their
/// places exactly, but not the order among B-frames that are predicted from each other.
fn by_flags(entries: &[Entry]) -> Vec<u64> {
    let mut places = Vec::with_capacity(entries.len());
    for run in entries.chunk_by(|_, next| next.flags & PREDICTED_BACKWARD != 0) {
        let (first, last) = (places.len() as u64, (places.len() + run.len() - 1) as u64);
        places.push(last);
        places.extend(first..last);
    }
    places
}

/// A file that was cut at an open GOP starts with pictures that need an earlier one. A decoder
/// drops those, and so numbers all the rest differently.
fn starts_whole(entries: &[Entry], frames: &[StoredFrame]) -> bool {
    let Some(first) = frames.first().filter(|it| it.is_keyframe) else { return false };
    let needs_earlier = |(entry, frame): (&Entry, &StoredFrame)| {
        frame.shown_as < first.shown_as && entry.flags & PREDICTED_FORWARD != 0
    };
    entries[0].flags & PICTURE_TYPE == IDR || !entries.iter().zip(frames).any(needs_earlier)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each stored picture's place, with a star on a keyframe.
    fn order(entries: &[(i8, u8)]) -> Option<String> {
        let entries =
            entries.iter().map(|&(temporal_offset, flags)| Entry { temporal_offset, flags });
        let name =
            |it: StoredFrame| format!("{}{}", it.shown_as, if it.is_keyframe { "*" } else { "" });
        let frames = frames_of(&Index::Entries(entries.collect()))?;
        Some(Vec::from_iter(frames.into_iter().map(name)).join(" "))
    }

    #[test]
    fn a_closed_gop_may_start_with_b_frames_and_an_open_one_may_not() {
        assert_eq!(order(&[(1, 0xC0), (1, 0x13), (-2, 0x13), (0, 0x22)]).unwrap(), "2* 0 1 3");
        assert_eq!(order(&[(1, 0xC4), (1, 0x33), (-2, 0x33), (0, 0x26)]).unwrap(), "2* 0 1 3");
        assert_eq!(order(&[(1, 0x40), (1, 0x33), (-2, 0x33), (0, 0x22)]), None);
    }

    #[test]
    fn an_intra_picture_without_a_sequence_header_is_no_place_to_start() {
        assert_eq!(order(&[(0, 0xC4), (0, 0x26), (0, 0), (0, 0xE6)]).unwrap(), "0* 1 2 3");
        assert_eq!(order(&[(0, 0), (0, 0)]).unwrap(), "0* 1*");
    }

    #[test]
    fn offsets_that_collide_or_lead_outside_are_refused() {
        assert_eq!(order(&[(0, 0xC0), (1, 0x22), (0, 0x33)]), None);
        assert_eq!(order(&[(0, 0xC0), (1, 0x22)]), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_order_is_a_permutation(
            offsets in prop::collection::vec(prop_oneof![12 => Just(0i8), 1 => -2i8..=2], 12),
            flags in prop::collection::vec(any::<u8>(), 0..12),
        ) {
            let entries = offsets.into_iter().zip([0xC4].into_iter().chain(flags));
            let entries = entries.map(|(temporal_offset, flags)| Entry { temporal_offset, flags });
            let index = Index::Entries(entries.collect());
            if let Some(frames) = frames_of(&index) {
                let mut places = Vec::from_iter(frames.iter().map(|it| it.shown_as));
                places.sort_unstable();
                prop_assert!(places.into_iter().eq(0..index.units()));
            }
        }
    }
}
