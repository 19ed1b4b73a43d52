//! The numbers that stand for the states of locations and thumbnails in SQL. They never change.

pub(crate) const PRESENT: u8 = 0;
pub(crate) const MISSING: u8 = 1;
/// Another clip has its path now. A query must say `state != DISPLACED` to use the index of paths.
pub(crate) const DISPLACED: u8 = 2;

pub(crate) const THUMBNAIL_PENDING: u8 = 0;
pub(crate) const THUMBNAIL_MADE: u8 = 1;
pub(crate) const THUMBNAIL_IMPOSSIBLE: u8 = 2;
