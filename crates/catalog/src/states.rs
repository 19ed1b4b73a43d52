//! The numbers that stand for the states of locations, thumbnails and proxies in SQL. They never change.

pub(crate) const PRESENT: u8 = 0;
pub(crate) const MISSING: u8 = 1;
/// Another clip has its path now. A query must say `state != DISPLACED` to use the index of paths.
pub(crate) const DISPLACED: u8 = 2;

pub(crate) const THUMBNAIL_PENDING: u8 = 0;
pub(crate) const THUMBNAIL_MADE: u8 = 1;
pub(crate) const THUMBNAIL_IMPOSSIBLE: u8 = 2;
/// It has been made, but not with the LUT that its clip has now.
pub(crate) const THUMBNAIL_OLD: u8 = 4;

/// With `PRESENT` and `MISSING`, for a proxy.
pub(crate) const OFFLINE: u8 = 2;
/// A proxy of an unfinished copy, which is to be deleted.
pub(crate) const SHORT: u8 = 3;

/// A location's `movement`: it is a new place of a known clip, which a scan has yet to account for.
pub(crate) const ARRIVED: u8 = 1;
/// Its file had gone when such a place was found, so it will have moved and not been lost.
pub(crate) const DEPARTED: u8 = 2;
