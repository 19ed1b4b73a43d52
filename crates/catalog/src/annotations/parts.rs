//! Keeping marks on their pictures while the parts of a take come and go.

use rushes_media::TakePart;

use super::log::{Log, Mark, PartFrame, PartMark};

/// Each part that has frames, with the frame of the take at which it starts.
fn starts(parts: &[TakePart]) -> impl Iterator<Item = (u64, &TakePart)> {
    let mut next = 0u64;
    parts.iter().filter(|part| part.frames > 0).map(move |part| {
        let end = next.saturating_add(part.frames);
        (std::mem::replace(&mut next, end), part)
    })
}

impl PartFrame {
    /// A frame past the end counts as the last part's.
    fn of(frame: u64, parts: &[TakePart]) -> Option<Self> {
        let (start, &part) = starts(parts).take_while(|(start, _)| *start <= frame).last()?;
        Some(Self { part, frame: part.first_frame.saturating_add(frame - start) })
    }

    fn in_take(&self, parts: &[TakePart]) -> Option<u64> {
        let (start, part) = starts(parts).find(|(_, part)| part.is_same(&self.part))?;
        let offset = self.frame.checked_sub(part.first_frame)?;
        // An earlier release recorded all the parts after the first as one.
        let is_several = self.part.fingerprint.is_none() && self.part.frames > part.frames;
        let end = if is_several && part.fingerprint.is_some() {
            length(parts)
        } else {
            start.saturating_add(part.frames)
        };
        Some(start.saturating_add(offset)).filter(|&frame| frame < end)
    }

    fn order(&self) -> (u64, u64) {
        (self.part.number, self.frame)
    }
}

pub(super) fn length(parts: &[TakePart]) -> u64 {
    parts.iter().map(|part| part.frames).fold(0, u64::saturating_add)
}

impl PartMark {
    pub(super) fn of(mark: &Mark, parts: &[TakePart]) -> Option<Self> {
        let last = mark.last_frame.and_then(|frame| PartFrame::of(frame, parts));
        Some(Self { first: PartFrame::of(mark.frame, parts)?, last, text: mark.text.clone() })
    }

    pub(super) fn whole_in(&self, parts: &[TakePart]) -> Option<Mark> {
        let frame = self.first.in_take(parts)?;
        let last_frame = match self.last {
            Some(last) => Some(last.in_take(parts).filter(|&last| last >= frame)?),
            None => None,
        };
        Some(Mark { frame, last_frame, text: self.text.clone() })
    }

    /// What is left of a select that has one end in the take.
    pub(super) fn remainder_in(&self, parts: &[TakePart]) -> Option<Mark> {
        let (first, last) = (self.first, self.last?);
        let ends = starts(parts).flat_map(|(start, &part)| {
            [0, part.frames - 1].map(|at| {
                (
                    start.saturating_add(at),
                    PartFrame { part, frame: part.first_frame.saturating_add(at) },
                )
            })
        });
        let inside = ends.filter(|(_, end)| (first.order()..=last.order()).contains(&end.order()));
        let own = Vec::from_iter([first, last].iter().filter_map(|it| it.in_take(parts)));
        let frames = Vec::from_iter(inside.map(|(frame, _)| frame).chain(own));
        let (&frame, &last) = frames.iter().min().zip(frames.iter().max())?;
        Some(Mark { frame, last_frame: Some(last), text: self.text.clone() })
    }
}

impl Log {
    /// With no parts on either side, nothing is known that would move a mark.
    pub(super) fn follow_parts(&mut self, before: &[TakePart], after: &[TakePart]) {
        if before.is_empty() || after.is_empty() {
            return;
        }
        self.corrections.follow_parts(before, after);
        self.sound = self.sound.take().and_then(|it| it.follow_parts(before, after));
        let (mut shown, mut all) = (std::mem::take(&mut self.marks), Vec::new());
        for waiting in self.waiting_marks.drain(..) {
            // A select whose remainder has been changed or removed is no longer wanted as it was.
            let place = |remainder| shown.iter().position(|mark| *mark == remainder);
            match waiting.remainder_in(before).map(place) {
                Some(None) => continue,
                Some(Some(at)) => drop(shown.remove(at)),
                None => {}
            }
            all.push(waiting);
        }
        all.extend(
            shown.extract_if(.., |_| length(before) > 0).filter_map(|it| PartMark::of(&it, before)),
        );
        for mark in all {
            let whole = mark.whole_in(after);
            shown.extend(whole.clone().or_else(|| mark.remainder_in(after)));
            self.waiting_marks.extend(whole.is_none().then_some(mark));
        }
        self.marks = Mark::joined(shown);
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rushes_media::Fingerprint;

    use super::*;

    const LENGTHS: [u64; 4] = [7, 5, 1, 6];

    /// The chapters whose bits are set, and each of their pictures by its frame in the whole take.
    pub(in crate::annotations) fn take(bits: u8) -> (Vec<TakePart>, Vec<u64>) {
        let (mut parts, mut pictures) = (Vec::new(), Vec::new());
        for at in (0..4).filter(|at| bits >> at & 1 == 1) {
            let fingerprint = Some(Fingerprint([at as u8; 16]));
            parts.push(TakePart::file(at as u64 + 1, fingerprint, LENGTHS[at]));
            pictures.extend((0..LENGTHS[at]).map(|it| it + LENGTHS[..at].iter().sum::<u64>()));
        }
        (parts, pictures)
    }

    #[test]
    fn a_sequence_s_marks_follow_their_frame_numbers() {
        let marker = |frame| Mark { frame, ..Mark::default() };
        let mut log = Log { marks: vec![marker(2), marker(8)], ..Log::default() };
        let [first, later, longer] = [(100, 10), (105, 5), (90, 30)]
            .map(|(from, frames)| [TakePart::sequence(from, frames)]);
        log.follow_parts(&first, &later);
        assert_eq!((&log.marks[..], log.marks_waiting()), (&[marker(3)][..], 1));
        log.follow_parts(&later, &longer);
        assert_eq!((&log.marks[..], log.marks_waiting()), (&[marker(12), marker(18)][..], 0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_mark_covers_those_of_its_pictures_that_are_there(
            (frame, length) in (0..19u64, prop::option::of(0..19u64)),
            states in prop::collection::vec(1..16u8, 1..8),
        ) {
            let last_frame = length.map(|length| (frame + length).min(18));
            let marks = vec![Mark { frame, last_frame, text: "x".into() }];
            let (mut log, mut parts) = (Log { marks, ..Log::default() }, take(15).0);
            let original = log.clone();
            for bits in states.into_iter().chain([15]) {
                let (next, pictures) = take(bits);
                log.follow_parts(&std::mem::replace(&mut parts, next.clone()), &next);
                let covered = |it: &Mark| &pictures[it.frame as usize..=it.last_frame.unwrap_or(it.frame) as usize];
                let is_marked = |it: &&u64| (frame..=last_frame.unwrap_or(frame)).contains(it);
                prop_assert!(log.marks.iter().flat_map(covered).eq(pictures.iter().filter(is_marked)));
            }
            prop_assert_eq!(log, original);
        }
    }
}
