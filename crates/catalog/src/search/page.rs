//! Answering a query, a page at a time.

use serde::Serialize;

use super::entry::Entry;
use crate::ids::ClipId;

/// Part of a search's results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// How many clips there are in all.
    pub total: usize,
    /// The clips of this page, in order.
    pub ids: Vec<ClipId>,
    /// Of all the clips.
    pub totals: Totals,
    /// Those of all the clips that are listed only because they are held, by number.
    pub lapsed: Vec<ClipId>,
}

/// What some clips add up to. Each counts once, however many copies it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Totals {
    /// Of those whose length is known.
    pub duration_ms: u64,
    /// Of their files.
    pub size_bytes: u64,
}

impl Totals {
    pub(super) fn add(&mut self, entry: &Entry) {
        // An unknown length is NaN, which is cast to 0.
        let duration_ms = (f64::from(entry.duration_s) * 1000.0 + 0.5) as i64;
        self.duration_ms = self.duration_ms.saturating_add_signed(duration_ms);
        self.size_bytes = self.size_bytes.saturating_add_signed(entry.size_bytes as i64);
    }
}
