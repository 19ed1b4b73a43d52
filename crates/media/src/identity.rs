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
        match u128::from_str_radix(&digits, 16) {
            // `from_str_radix` also takes a sign, and any number of digits.
            Ok(value) if digits.len() == 32 && !digits.starts_with('+') => {
                Ok(Self(value.to_be_bytes()))
            }
            _ => Err(D::Error::invalid_value(Unexpected::Str(&digits), &"32 hex digits")),
        }
    }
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
