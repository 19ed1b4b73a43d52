//! Where a clip's copies lie.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) folder: u32,
    pub(super) is_present: bool,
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
            places.push(Place { folder, is_present: true });
            assert!(places.iter().map(|place| place.folder).eq(0..=folder));
        }
    }
}
