//! Colour tags, as the code points of ITU-T H.273.

use serde::{Deserialize, Serialize};

type Names = &'static [(u8, &'static str)];

#[rustfmt::skip]
const PRIMARIES: Names = &[
    (1, "bt709"), (4, "bt470m"), (5, "bt470bg"), (6, "smpte170m"), (7, "smpte240m"), (8, "film"),
    (9, "bt2020"), (10, "smpte428"), (11, "smpte431"), (12, "smpte432"),
];
#[rustfmt::skip]
const TRANSFERS: Names = &[
    (1, "bt709"), (4, "bt470m"), (5, "bt470bg"), (6, "smpte170m"), (7, "smpte240m"), (8, "linear"),
    (11, "iec61966-2-4"), (13, "iec61966-2-1"), (14, "bt2020-10"), (15, "bt2020-12"),
    (16, "smpte2084"), (17, "smpte428"), (18, "arib-std-b67"),
];
#[rustfmt::skip]
const MATRICES: Names = &[
    (1, "bt709"), (4, "fcc"), (5, "bt470bg"), (6, "smpte170m"), (7, "smpte240m"), (9, "bt2020nc"),
];

/// How a picture's values are to be read. Missing, reserved and unspecified tags are all `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Colour {
    /// Colour primaries.
    pub primaries: Option<u8>,
    /// Transfer characteristics.
    pub transfer: Option<u8>,
    /// Matrix coefficients.
    pub matrix: Option<u8>,
    /// Whether values use the full range rather than video levels.
    pub full_range: bool,
}

/// A high-dynamic-range transfer function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hdr {
    /// Hybrid log-gamma.
    Hlg,
    /// The perceptual quantiser of HDR10.
    Pq,
}

impl Colour {
    /// Rec.709 at video levels.
    pub const REC709: Self =
        Self { primaries: Some(1), transfer: Some(1), matrix: Some(1), full_range: false };

    /// From the codes for primaries, transfer and matrix.
    pub fn from_codes(codes: [u32; 3], full_range: bool) -> Self {
        Self::pick(full_range, |tag, code, _| u32::from(code) == codes[tag])
    }

    /// From FFmpeg's names for primaries, transfer and matrix.
    pub fn from_names(names: [Option<&str>; 3], full_range: bool) -> Self {
        Self::pick(full_range, |tag, _, name| Some(name) == names[tag])
    }

    fn pick(full_range: bool, matches: impl Fn(usize, u8, &str) -> bool) -> Self {
        let find = |tag, known: Names| {
            known.iter().find(|(code, name)| matches(tag, *code, name)).map(|(code, _)| *code)
        };
        let (primaries, transfer) = (find(0, PRIMARIES), find(1, TRANSFERS));
        Self { primaries, transfer, matrix: find(2, MATRICES), full_range }
    }

    /// FFmpeg's names for primaries, transfer and matrix.
    pub fn names(self) -> [Option<&'static str>; 3] {
        [(self.primaries, PRIMARIES), (self.transfer, TRANSFERS), (self.matrix, MATRICES)]
            .map(|(code, known)| known.iter().find(|entry| Some(entry.0) == code).map(|e| e.1))
    }

    /// These tags, with gaps filled from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            primaries: self.primaries.or(other.primaries),
            transfer: self.transfer.or(other.transfer),
            matrix: self.matrix.or(other.matrix),
            full_range: self.full_range || other.full_range,
        }
    }

    /// The HDR transfer function, if it has one.
    pub fn hdr(self) -> Option<Hdr> {
        match self.transfer? {
            16 => Some(Hdr::Pq),
            18 => Some(Hdr::Hlg),
            _ => None,
        }
    }
}
