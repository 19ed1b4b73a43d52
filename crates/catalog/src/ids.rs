//! The numbers by which rows are known.

/// A clip's number, which is never used again.
pub type ClipId = i64;

/// A location's number. Later locations have higher ones.
pub type LocationId = i64;

/// A LUT's number.
pub type LutId = i64;

/// A source's number.
pub type SourceId = i64;
