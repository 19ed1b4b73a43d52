//! When a clip was shot.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

/// In seconds since 1904.
const UNIX_EPOCH: u64 = 2_082_844_800;

/// A wall-clock time exactly as the file gives it. It is never shifted to another zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Created {
    /// `YYYY-MM-DDTHH:MM:SS`.
    pub clock: String,
    /// Seconds east of UTC; `None` when the file does not say.
    pub offset_s: Option<i32>,
    /// The tag that it came from.
    pub tag: String,
}

impl Created {
    /// Reads an ISO 8601 date and time, with or without an offset. A date alone is not enough.
    pub fn parse(text: &str, tag: &str) -> Option<Self> {
        let pieces = Pieces::parse(text.trim()).ok()?;
        let clock = pieces.date().to_datetime(pieces.time()?);
        Some(Self::new(clock, pieces.to_numeric_offset().map(Offset::seconds), tag))
    }

    /// From a QuickTime time: seconds since 1904 in UTC, with 0 for "not set".
    pub(crate) fn from_quicktime(seconds: u64, tag: &str) -> Option<Self> {
        // Some writers count from 1970. No digital clip predates that, so the two cannot be confused.
        let unix = seconds.checked_sub(UNIX_EPOCH).unwrap_or(seconds);
        let instant =
            Timestamp::from_second(unix.try_into().ok().filter(|&unix| unix > 0)?).ok()?;
        Some(Self::new(Offset::UTC.to_datetime(instant), Some(0), tag))
    }

    /// The reverse, if its zone is known.
    pub(crate) fn to_quicktime(&self) -> Option<u64> {
        let instant: Timestamp = self.to_string().parse().ok()?;
        UNIX_EPOCH.checked_add_signed(instant.as_second())
    }

    fn new(clock: DateTime, offset_s: Option<i32>, tag: &str) -> Self {
        Self { clock: format!("{clock:.0}"), offset_s, tag: tag.to_owned() }
    }
}

impl fmt::Display for Created {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.clock)?;
        match self.offset_s {
            None => Ok(()),
            Some(0) => out.write_str("Z"),
            Some(offset_s) => {
                let (sign, minutes) = (if offset_s < 0 { '-' } else { '+' }, offset_s.abs() / 60);
                write!(out, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zone_is_kept_as_given_or_left_unknown() {
        let read = |text| Created::parse(text, "tag").map(|created| created.to_string());
        assert_eq!(read("2015-01-19T23:45:11-0330").unwrap(), "2015-01-19T23:45:11-03:30");
        assert_eq!(read("2022-01-07T22:05:01.250000Z").unwrap(), "2022-01-07T22:05:01Z");
        assert_eq!(read("2009-10-27 12:14:34").unwrap(), "2009-10-27T12:14:34");
        assert_eq!(read("2010"), None);
    }
}
