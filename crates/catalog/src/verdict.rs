//! What reading all of a file or a copy has shown.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Serialize};

/// The numbers are stored, so they never change. Worse ones sort later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verdict {
    /// It matches a manifest, its source, an earlier reading or another copy.
    Verified = 0,
    /// Its checksum is kept, but there was nothing to compare that with.
    Recorded = 1,
    /// A person has taken it as it is, whatever manifests and other copies say.
    Accepted = 2,
    /// It differs from another copy, and nothing says which is right.
    Disputed = 3,
    /// It differs from copies that have more in their favour.
    Differs = 4,
    /// It is not as it was recorded, or cannot be read to its end.
    Changed = 5,
    /// It was recorded, and is not there.
    Missing = 6,
}

/// For SQL: this number and all above it are [damaged](Verdict::is_damaged).
pub(crate) const FIRST_DAMAGED: u8 = Verdict::Differs as u8;

impl Verdict {
    const ALL: [Self; 7] = [
        Self::Verified,
        Self::Recorded,
        Self::Accepted,
        Self::Disputed,
        Self::Differs,
        Self::Changed,
        Self::Missing,
    ];

    /// Whether all of it has been read, and nothing speaks against it.
    pub fn is_good(self) -> bool {
        self <= Self::Accepted
    }

    /// Whether it must not be used.
    pub fn is_damaged(self) -> bool {
        self >= Self::Differs
    }

    /// The word for it, as in JSON.
    pub fn name(self) -> &'static str {
        ["verified", "recorded", "accepted", "disputed", "damaged", "damaged", "damaged"]
            [self as usize]
    }
}

impl ToSql for Verdict {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        parameter.assign_int(*self as i64)
    }
}

impl FromSql for Verdict {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let code = value.as_i64()?;
        Self::ALL.into_iter().find(|&it| it as i64 == code).ok_or(FromSqlError::OutOfRange(code))
    }
}

/// The last check of one copy of a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CopyCheck {
    /// What it showed.
    pub verdict: Verdict,
    /// When, from 1970.
    pub checked_at_s: i64,
    /// That of its file when it was last sound. A take of several has one that is made of theirs.
    pub xxh64: Option<u64>,
}

impl CopyCheck {
    /// From three columns, in the order of its fields.
    pub(crate) fn from_row(
        row: &rusqlite::Row<'_>,
        first: usize,
    ) -> rusqlite::Result<Option<Self>> {
        let Some(verdict) = row.get(first)? else { return Ok(None) };
        let xxh64 = row.get::<_, Option<_>>(first + 2)?.map(i64::cast_unsigned);
        Ok(Some(Self { verdict, checked_at_s: row.get(first + 1)?, xxh64 }))
    }
}
