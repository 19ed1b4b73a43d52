//! Where a clip's copies lie.

use std::num::NonZero;
use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use crate::verdict::Verdict;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) folder: u32,
    pub(super) is_present: bool,
    pub(super) verdict: Option<Verdict>,
    /// The number of the volume that it really lies on, if it is reached through a link.
    pub(super) linked_volume: Option<NonZero<u32>>,
}

impl Place {
    pub(super) fn is_damaged(&self) -> bool {
        self.is_present && self.verdict.is_some_and(Verdict::is_damaged)
    }

    /// Whether it counts as a copy.
    pub(super) fn is_sound(&self) -> bool {
        self.is_present && !self.is_damaged()
    }

    pub(super) fn is_verified(&self) -> bool {
        self.is_present && self.verdict.is_some_and(Verdict::is_good)
    }
}

/// A list that keeps its first two within itself. Nearly every search reads them for every clip,
/// and few clips have more.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) enum Places {
    #[default]
    None,
    One([Place; 1]),
    Two([Place; 2]),
    Many(Box<[Place]>),
}

impl Places {
    pub(super) fn push(&mut self, place: Place) {
        *self = match **self {
            [] => Self::One([place]),
            [first] => Self::Two([first, place]),
            _ => Self::Many(self.iter().copied().chain([place]).collect()),
        };
    }
}

impl Deref for Places {
    type Target = [Place];

    fn deref(&self) -> &[Place] {
        match self {
            Self::None => &[],
            Self::One(places) => places,
            Self::Two(places) => places,
            Self::Many(places) => places,
        }
    }
}

impl DerefMut for Places {
    fn deref_mut(&mut self) -> &mut [Place] {
        match self {
            Self::None => &mut [],
            Self::One(places) => places,
            Self::Two(places) => places,
            Self::Many(places) => places,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_stay_in_order_as_they_outgrow_the_entry() {
        let mut places = Places::default();
        for folder in 0..5 {
            places.push(Place { folder, is_present: true, verdict: None, linked_volume: None });
            assert!(places.iter().map(|place| place.folder).eq(0..=folder));
        }
    }
}
