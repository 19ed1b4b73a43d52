//! The schema, as the steps from each format version to the next.

/// Each brings a catalog from the format of its index to the next. Released ones never change.
pub(crate) const MIGRATIONS: &[&str] = &[
    include_str!("1.sql"),
    include_str!("2.sql"),
    include_str!("3.sql"),
    include_str!("4.sql"),
    include_str!("5.sql"),
    include_str!("6.sql"),
];

/// The format that this release writes, kept in `PRAGMA user_version`.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;
