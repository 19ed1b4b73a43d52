//! Checksums as values and as text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const C4_DIGITS: &[u8; 58] = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const C4_PLACES: usize = 88;

/// A kind of checksum. Of several that a file has, the one that sorts first is checked.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Algorithm {
    #[default]
    Xxh64,
    Xxh128,
    Xxh3,
    Sha1,
    Md5,
    C4,
    /// Only legacy manifests have it.
    Xxh32,
}

impl Algorithm {
    /// Those of ASC MHL, in the order of its schema.
    pub const ASC: [Self; 6] =
        [Self::C4, Self::Md5, Self::Sha1, Self::Xxh128, Self::Xxh3, Self::Xxh64];

    /// As ASC MHL spells it.
    pub fn name(self) -> &'static str {
        ["xxh64", "xxh128", "xxh3", "sha1", "md5", "c4", "xxh32"][self as usize]
    }

    fn size_bytes(self) -> usize {
        [8, 16, 8, 20, 16, 64, 4][self as usize]
    }
}

impl FromStr for Algorithm {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ASC.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        found.ok_or("the checksums are xxh64, xxh128, xxh3, md5, sha1 and c4")
    }
}

/// One checksum. It is shown as ASC MHL writes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest {
    algorithm: Algorithm,
    /// Big-endian, where it is a number.
    bytes: Box<[u8]>,
}

impl Digest {
    pub(crate) fn new(algorithm: Algorithm, bytes: &[u8]) -> Self {
        Self { algorithm, bytes: bytes.into() }
    }

    /// The kind that Rushes always computes.
    pub fn xxh64(value: u64) -> Self {
        Self::new(Algorithm::Xxh64, &value.to_be_bytes())
    }

    /// Its value, if it is of that kind.
    pub fn as_xxh64(&self) -> Option<u64> {
        let bytes = (*self.bytes).try_into().ok().filter(|_| self.algorithm == Algorithm::Xxh64);
        bytes.map(u64::from_be_bytes)
    }

    /// Its kind.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Hexadecimal may be in either case, and may have lost its leading zeros.
    pub fn parse(algorithm: Algorithm, text: &str) -> Option<Self> {
        let bytes = match algorithm {
            _ if text.is_empty() => return None,
            Algorithm::C4 => from_c4(text)?.into(),
            _ => hex::decode(format!("{text:0>0$}", 2 * algorithm.size_bytes())).ok()?,
        };
        (bytes.len() == algorithm.size_bytes()).then(|| Self::new(algorithm, &bytes))
    }

    /// By the name of its element in a legacy manifest. `None` if that names no checksum, and
    /// `Some(None)` if the text is not one.
    pub(crate) fn parse_legacy(element: &str, text: &str) -> Option<Option<Self>> {
        Some(match element {
            "xxhash64be" => Self::parse(Algorithm::Xxh64, text),
            "xxhash64" => u64::from_str_radix(text, 16).ok().map(|it| Self::xxh64(it.swap_bytes())),
            "xxhash" => {
                text.parse().ok().map(|it: u32| Self::new(Algorithm::Xxh32, &it.to_be_bytes()))
            }
            _ => Self::parse(element.parse().ok()?, text),
        })
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.algorithm {
            Algorithm::C4 => write!(out, "c4{}", to_c4(&self.bytes)),
            _ => out.write_str(&hex::encode(&self.bytes)),
        }
    }
}

/// Multiplies a big-endian number of any base and adds to it. Returns what overflows.
fn multiply_add(places: &mut [u8], base: u32, factor: u32, mut carry: u32) -> u32 {
    for place in places.iter_mut().rev() {
        let value = u32::from(*place) * factor + carry;
        (*place, carry) = ((value % base) as u8, value / base);
    }
    carry
}

fn to_c4(bytes: &[u8]) -> String {
    let mut places = [0; C4_PLACES];
    for &byte in bytes {
        multiply_add(&mut places, 58, 256, byte.into());
    }
    places.iter().map(|&place| char::from(C4_DIGITS[usize::from(place)])).collect()
}

fn from_c4(text: &str) -> Option<[u8; 64]> {
    let mut bytes = [0; 64];
    for digit in text.strip_prefix("c4").filter(|it| it.len() == C4_PLACES)?.bytes() {
        let value = C4_DIGITS.iter().position(|&known| known == digit)?;
        (multiply_add(&mut bytes, 256, 58, value as u32) == 0).then_some(())?;
    }
    Some(bytes)
}
