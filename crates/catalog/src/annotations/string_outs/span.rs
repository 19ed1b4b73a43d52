//! The frames of an entry, which stay on their pictures while the parts of a take come and go.

use rushes_media::TakePart;
use serde::{Deserialize, Serialize};

use crate::annotations::log::{Mark, PartMark};
use crate::annotations::parts::length;

/// How much of an entry lies on parts that its take now lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    /// It shows what is left.
    Partial,
    /// It has nothing to show, and its frames mean nothing.
    Total,
}

/// Catalogs store it as JSON, so a field may be added but never renamed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Span {
    pub(super) first_frame: u64,
    /// Without one, it runs to the clip's end.
    pub(super) last_frame: Option<u64>,
    /// What it is meant to be, while the take lacks some of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wanted: Option<PartMark>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_empty: bool,
}

impl Span {
    /// `None` if it would end before it starts.
    pub(super) fn new(first_frame: u64, last_frame: Option<u64>) -> Option<Self> {
        let span = Self { first_frame, last_frame, ..Self::default() };
        last_frame.is_none_or(|last| last >= first_frame).then_some(span)
    }

    pub(super) fn gap(&self) -> Option<Gap> {
        self.wanted.as_ref().map(|_| if self.is_empty { Gap::Total } else { Gap::Partial })
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// The same pictures in a take with other parts. A whole clip does not grow with its take, or two
    /// chapters that were added apart and then joined would each play both.
    pub(super) fn following(&self, [before, after]: [&[TakePart]; 2]) -> Self {
        let as_mark = || {
            let last = self.last_frame.or(length(before).checked_sub(1))?;
            let select =
                Mark { frame: self.first_frame, last_frame: Some(last), ..Mark::default() };
            PartMark::of(&select, before)
        };
        // With no parts on either side, nothing is known that would move it.
        let is_known = !before.is_empty() && !after.is_empty() && before != after;
        let Some(wanted) = self.wanted.clone().or_else(as_mark).filter(|_| is_known) else {
            return self.clone();
        };
        let whole = wanted.whole_in(after);
        let shown = whole.clone().or_else(|| wanted.remainder_in(after));
        let (is_empty, Mark { frame, last_frame, .. }) =
            (shown.is_none(), shown.unwrap_or_default());
        let is_all = frame == 0 && last_frame == length(after).checked_sub(1);
        Self {
            first_frame: frame,
            last_frame: last_frame.filter(|_| !is_all),
            wanted: whole.is_none().then_some(wanted),
            is_empty,
        }
    }

    /// The same, if the other take has every one of its pictures.
    pub(super) fn whole_in(&self, parts: [&[TakePart]; 2]) -> Option<Self> {
        let [before, after] = parts;
        let frames = |span: &Self, parts| {
            span.last_frame.or(length(parts).checked_sub(1))?.checked_sub(span.first_frame)
        };
        let moved = self.following(parts);
        // It has both its ends even where a part between them is lacking.
        let has_all = moved.gap().is_none() && frames(&moved, after)? >= frames(self, before)?;
        has_all.then_some(moved)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::annotations::parts::tests::take;

    fn pictures<'a>(span: &Span, all: &'a [u64]) -> &'a [u64] {
        let end = span.last_frame.map_or(all.len(), |last| last as usize + 1);
        if span.is_empty { &[] } else { &all[span.first_frame as usize..end] }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_entry_covers_those_of_its_pictures_that_are_there(
            (first, length) in (0..19u64, prop::option::of(0..19u64)),
            states in prop::collection::vec(1..16u8, 1..8),
        ) {
            let (mut parts, all) = take(15);
            let original = Span::new(first, length.map(|it| (first + it).min(18))).unwrap();
            let (mut span, wanted) = (original.clone(), pictures(&original, &all));
            for bits in states.into_iter().chain([15]) {
                let (next, there) = take(bits);
                span = span.following([&std::mem::replace(&mut parts, next.clone()), &next]);
                let left = Vec::from_iter(there.iter().copied().filter(|it| wanted.contains(it)));
                prop_assert_eq!(pictures(&span, &there), &left);
                let rescued = original.whole_in([&take(15).0, &next]);
                prop_assert_eq!(rescued.is_some(), left == wanted);
            }
            prop_assert_eq!(span.gap(), None);
        }
    }
}
