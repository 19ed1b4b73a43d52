//! A mounted card.

use serde::Serialize;

/// A volume that looks like a camera card.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Card {
    /// What to call it.
    pub name: String,
    /// Where it is mounted.
    pub path: String,
    /// When it was noticed, from 1970, which tells apart cards that take turns at one path.
    pub noticed_ms: i64,
}
