//! Keeping clips where they are in a list while a person logs them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::fast::RandomState;
use rushes_runtime::lock;

use super::entry::Entry;
use super::sort::Sort;
use crate::ids::ClipId;

/// Clips that stay in a list though they no longer match, and in their places though their ratings
/// change. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Hold(Arc<Mutex<HeldClips>>);

#[derive(Debug, Default)]
pub(super) struct HeldClips {
    /// Each with the rating that it is sorted by, unless that is its own.
    ratings: HashMap<ClipId, Option<f32>, RandomState>,
    sort: Sort,
}

impl Hold {
    /// Whoever sorts again wants the order of the ratings as they are now.
    pub(super) fn sorted_by(&self, sort: Sort) -> MutexGuard<'_, HeldClips> {
        let mut held = lock(&self.0);
        if std::mem::replace(&mut held.sort, sort) != sort {
            held.ratings.values_mut().for_each(|rating| *rating = None);
        }
        held
    }
}

impl HeldClips {
    pub(super) fn add(&mut self, entry: &Entry) {
        self.ratings.entry(entry.id).or_default().get_or_insert(entry.rating);
    }

    pub(super) fn has(&self, entry: &Entry) -> bool {
        self.ratings.contains_key(&entry.id)
    }

    pub(super) fn rating_of(&self, entry: &Entry) -> f32 {
        self.ratings.get(&entry.id).copied().flatten().unwrap_or(entry.rating)
    }
}
