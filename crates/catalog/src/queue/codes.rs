//! Kinds and stages of job, and the numbers that stand for them in SQL. Those never change.

use std::sync::LazyLock;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum JobKind {
    Scan = 0,
    Proxy = 1,
    Render = 2,
    Trim = 3,
    Analysis = 4,
    Offload = 5,
    Verify = 6,
    Sync = 7,
}

/// How far a job has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Stage {
    Running = 0,
    Waiting = 1,
    /// Waiting for a drive.
    Held = 2,
    Failed = 3,
    Cancelled = 4,
    Done = 5,
}

/// Why a running job is to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// A person has cancelled it.
    Cancel = 1,
    /// What it works on has been removed, so it leaves no trace.
    Discard = 2,
}

/// Gives an enum its list of variants, and lets it be a parameter or a column.
macro_rules! stored_as_number {
    ($name:ident: $($variant:ident),*) => {
        impl $name {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl ToSql for $name {
            fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
                // The match fails to compile if a variant is left out of the list.
                parameter.assign_int(match *self { $(Self::$variant => Self::$variant as i64),* })
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                let code = value.as_i64()?;
                let known = Self::ALL.iter().find(|&&it| it as i64 == code);
                known.copied().ok_or(FromSqlError::OutOfRange(code))
            }
        }
    };
}

stored_as_number!(JobKind: Scan, Proxy, Render, Trim, Analysis, Offload, Verify, Sync);
stored_as_number!(Stage: Running, Waiting, Held, Failed, Cancelled, Done);
stored_as_number!(Stop: Cancel, Discard);

impl Stage {
    /// Whether the job will not run again unless it is retried.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Failed | Self::Cancelled | Self::Done)
    }

    /// The states that count as it, in the order in which they are listed.
    pub(super) fn states(self) -> impl Iterator<Item = u8> {
        let (first, second) = match self {
            Self::Running => (RUNNING, Some(TAKEN)),
            Self::Waiting => (SENT, Some(WAITING)),
            _ => (self as u8, None),
        };
        [first].into_iter().chain(second)
    }

    pub(super) fn of_state(state: u8) -> rusqlite::Result<Self> {
        let stage = Self::ALL.iter().find(|stage| stage.states().any(|it| it == state));
        stage.copied().ok_or(rusqlite::Error::IntegralValueOutOfRange(0, state.into()))
    }
}

// For the text of statements, where a literal lets SQLite plan once.
pub(super) const RUNNING: u8 = Stage::Running as u8;
pub(super) const WAITING: u8 = Stage::Waiting as u8;
pub(super) const HELD: u8 = Stage::Held as u8;
pub(super) const FAILED: u8 = Stage::Failed as u8;
pub(super) const CANCELLED: u8 = Stage::Cancelled as u8;
pub(super) const DONE: u8 = Stage::Done as u8;
/// On the farm, where no worker was last seen to have it.
pub(super) const SENT: u8 = 6;
/// On the farm, in a worker's hands.
pub(super) const TAKEN: u8 = 7;
pub(super) const DISCARD: u8 = Stop::Discard as u8;

/// Matches the jobs of the kinds that this build knows.
pub(super) fn is_known() -> &'static str {
    static CONDITION: LazyLock<String> = LazyLock::new(|| {
        let codes = Vec::from_iter(JobKind::ALL.iter().map(|&kind| (kind as u8).to_string()));
        format!("kind IN ({})", codes.join(", "))
    });
    &CONDITION
}
