//! The numbers by which rows are known.

/// A clip's number, which is never used again.
pub type ClipId = i64;

/// A location's number. Later locations have higher ones.
pub type LocationId = i64;

/// A LUT's number.
pub type LutId = i64;

/// A source's number.
pub type SourceId = i64;

/// A string-out's number, which it keeps when it is renamed. It is never used again.
pub type StringOutId = i64;

/// The number of an entry in a string-out, which it keeps when it is moved or trimmed. It is never
/// used again.
pub type EntryId = i64;

/// A drive's number. All the folders of one volume have the same, however they are mounted.
pub type DriveId = u32;
