//! The checksums that a manifest can be written with.

use std::str::FromStr;

use rushes_mhl::Algorithm;
use serde::{Deserialize, Serialize};

/// A checksum of ASC MHL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ChecksumKind {
    #[default]
    Xxh64,
    Xxh128,
    Xxh3,
    Md5,
    Sha1,
    C4,
}

impl ChecksumKind {
    const ALL: [Self; 6] = [Self::Xxh64, Self::Xxh128, Self::Xxh3, Self::Md5, Self::Sha1, Self::C4];

    pub(crate) fn algorithm(self) -> Algorithm {
        match self {
            Self::Xxh64 => Algorithm::Xxh64,
            Self::Xxh128 => Algorithm::Xxh128,
            Self::Xxh3 => Algorithm::Xxh3,
            Self::Md5 => Algorithm::Md5,
            Self::Sha1 => Algorithm::Sha1,
            Self::C4 => Algorithm::C4,
        }
    }
}

impl FromStr for ChecksumKind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let algorithm = name.parse()?;
        Ok(Self::ALL.into_iter().find(|it| it.algorithm() == algorithm).unwrap_or_default())
    }
}
