//! What content, files and disks are recognised by.

use std::fmt;

use serde::de::{Error as _, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What a clip's content is known by. It is shown and serialised as 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub [u8; 16]);

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(deserializer)?;
        Self::parse(&digits)
            .ok_or_else(|| D::Error::invalid_value(Unexpected::Str(&digits), &"32 hex digits"))
    }
}

impl Fingerprint {
    pub(crate) fn parse(digits: &str) -> Option<Self> {
        // `from_str_radix` also takes a sign, and any number of digits.
        let value = u128::from_str_radix(digits, 16).ok()?;
        (digits.len() == 32 && !digits.starts_with('+')).then(|| Self(value.to_be_bytes()))
    }
}

/// What tells one clip's content from every other's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// Its sampled fingerprint.
    pub fingerprint: Fingerprint,
    /// Where that is no proof, when its first known copy was written, in nanoseconds from 1970.
    pub version: Option<i64>,
}

/// A hash of every byte of a take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checksum(pub [u8; 32]);

/// Whether two modification times are one, as far as two file systems can both keep it.
pub fn is_same_time(a_ns: i64, b_ns: i64) -> bool {
    // NTFS and SMB, some NAS, exFAT, and HFS+ or FAT, which keeps even seconds.
    const STEPS_NS: [i64; 4] = [100, 1_000, 10_000_000, 1_000_000_000];
    let is_rounded_to = |step: &i64| {
        (a_ns % step == 0) != (b_ns % step == 0) && a_ns.abs_diff(b_ns) < 2 * step.unsigned_abs()
    };
    a_ns == b_ns || STEPS_NS.iter().any(is_rounded_to)
}

/// What tells, without opening it, that a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    /// Its length.
    pub size_bytes: u64,
    /// When it was last written, from 1970.
    pub modified_ns: i64,
}

/// A disk or share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Volume {
    /// What tells it from every other, wherever it is mounted.
    pub identity: String,
    /// What a person calls it.
    pub label: String,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_time_is_the_same_only_as_a_coarser_file_system_would_round_it() {
        let exact = 1_700_000_001_234_567_891;
        for copy in [exact - 91, exact - 4_567_891, exact - 234_567_891, exact + 765_432_109] {
            assert!(is_same_time(exact, copy) && is_same_time(copy, exact), "{copy}");
        }
        assert!(!is_same_time(exact, exact + 1));
        assert!(!is_same_time(exact, exact + 4_000_000));
        assert!(!is_same_time(1_000_000_000, 2_000_000_000));
    }

    #[test]
    fn a_fingerprint_is_serialised_as_exactly_32_hex_digits() {
        let fingerprint = Fingerprint(std::array::from_fn(|at| at as u8));
        let digits = "000102030405060708090a0b0c0d0e0f";
        assert_eq!(json!(fingerprint), digits);
        assert_eq!(from_value(json!(digits)).ok(), Some(fingerprint));
        for start in ["", "00", "+", "g"] {
            let wrong = format!("{start}{}", &digits[1..]);
            assert!(from_value::<Fingerprint>(json!(wrong)).is_err(), "{wrong}");
        }
    }
}
