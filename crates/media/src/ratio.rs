//! Exact fractions: pixel aspects and frame rates.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A positive fraction in lowest terms, written `N/D`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Ratio {
    numerator: u32,
    denominator: u32,
}

impl Ratio {
    /// One: square pixels.
    pub const ONE: Self = Self { numerator: 1, denominator: 1 };

    pub(crate) const fn whole(number: u32) -> Self {
        Self { numerator: number, denominator: 1 }
    }

    /// `None` if either term is 0. Terms beyond 31 bits, which FFmpeg cannot take, are rounded.
    pub fn new(mut numerator: u64, mut denominator: u64) -> Option<Self> {
        while numerator != 0 && denominator != 0 {
            let (mut divisor, mut rest) = (numerator, denominator);
            while rest != 0 {
                (divisor, rest) = (rest, divisor % rest);
            }
            (numerator, denominator) = (numerator / divisor, denominator / divisor);
            if numerator.max(denominator) <= i32::MAX as u64 {
                return Some(Self { numerator: numerator as u32, denominator: denominator as u32 });
            }
            (numerator, denominator) = (numerator / 2, denominator / 2);
        }
        None
    }

    /// Reads `N/D` or `N:D`.
    pub fn parse(text: &str) -> Option<Self> {
        let (numerator, denominator) = text.split_once(['/', ':'])?;
        Self::new(numerator.parse().ok()?, denominator.parse().ok()?)
    }

    /// The upper term.
    pub fn numerator(self) -> u32 {
        self.numerator
    }

    /// The lower term.
    pub fn denominator(self) -> u32 {
        self.denominator
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        f64::from(self.numerator) / f64::from(self.denominator)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.numerator, self.denominator)
    }
}

impl From<Ratio> for String {
    fn from(ratio: Ratio) -> Self {
        ratio.to_string()
    }
}

impl TryFrom<String> for Ratio {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a positive fraction")
    }
}

/// Frames a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rate(pub Ratio);

impl Rate {
    /// `frames` in `seconds`; `None` if either is 0.
    pub fn new(frames: u64, seconds: u64) -> Option<Self> {
        Ratio::new(frames, seconds).map(Self)
    }

    /// The rate as a float.
    pub fn fps(self) -> f64 {
        self.0.to_f64()
    }

    /// The rate as people say it: `25`, `29.97`, `23.976`.
    pub fn label(self) -> String {
        let digits = format!("{:.3}", self.fps());
        digits.trim_end_matches('0').trim_end_matches('.').to_owned()
    }

    /// The standard rate nearest to this one, if it is within `tolerance` (0.01 is 1%).
    pub fn nearest_standard(self, tolerance: f64) -> Option<Self> {
        const WITH_NTSC_FORM: [u64; 7] = [15, 24, 30, 48, 60, 120, 240];
        let ntsc = WITH_NTSC_FORM.map(|fps| Self::new(fps * 1000, 1001));
        let whole = [12, 25, 50, 90, 100, 200].iter().chain(&WITH_NTSC_FORM);
        let error = |standard: &Self| (self.fps() / standard.fps() - 1.0).abs();
        (ntsc.into_iter().chain(whole.map(|&fps| Self::new(fps, 1))).flatten())
            .min_by(|a, b| error(a).total_cmp(&error(b)))
            .filter(|standard| error(standard) <= tolerance)
    }

    /// This rate, or the standard one that it is a rounding of (`2997/100`, `500000/20833`).
    pub fn tidied(self) -> Self {
        self.nearest_standard(0.0005).unwrap_or(self)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_exact_and_in_lowest_terms() {
        assert_eq!(Rate::new(90_000, 3003).unwrap().to_string(), "30000/1001");
        assert_eq!(Rate::new(12_800, 512).unwrap().to_string(), "25/1");
        assert_eq!(Rate::new(24_000, 1001).unwrap().label(), "23.976");
        assert_eq!(Rate::new(100, 1).unwrap().label(), "100");
        assert_eq!(Rate::new(0, 1), None);
    }

    #[test]
    fn only_roundings_of_standard_rates_are_tidied() {
        assert_eq!(Rate::new(2997, 100).unwrap().tidied().to_string(), "30000/1001");
        assert_eq!(Rate::new(29_671, 1000).unwrap().tidied().to_string(), "29671/1000");
    }
}
