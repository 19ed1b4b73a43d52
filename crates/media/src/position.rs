//! Where on Earth a clip was shot.

use std::fmt;

use serde::Serialize;

/// A point on Earth, in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// North of the equator.
    pub latitude: f64,
    /// East of Greenwich.
    pub longitude: f64,
}

impl Position {
    /// `None` if Earth has no such point.
    pub fn new(latitude: f64, longitude: f64) -> Option<Self> {
        (latitude.abs() <= 90.0 && longitude.abs() <= 180.0).then_some(Self { latitude, longitude })
    }

    /// Reads what cameras write, as in `+48.8577+002.2950+035.000/` (ISO 6709, annex H).
    pub fn from_iso_6709(text: &str) -> Option<Self> {
        let (latitude, rest) = angle(text)?;
        Self::new(latitude, angle(rest)?.0)
    }
}

/// In ISO 6709, to about a metre.
impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:+09.5}{:+010.5}/", self.latitude, self.longitude)
    }
}

/// The signed angle that a text starts with, and the rest of the text.
fn angle(text: &str) -> Option<(f64, &str)> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['+', '-'])?;
    let rest = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    let digits = &text[..text.len() - rest.len()];
    let number: f64 = digits.parse().ok()?;
    // Only the count of digits says whether the last of them are minutes or seconds.
    let (hundreds, last) = ((number / 100.0).floor(), number % 100.0);
    let degrees = match digits.find('.').unwrap_or(digits.len()) {
        ..4 => number,
        4 | 5 => hundreds + last / 60.0,
        _ => (hundreds / 100.0).floor() + hundreds % 100.0 / 60.0 + last / 3600.0,
    };
    Some((sign * degrees, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_iso_6709_is_read() {
        let read = |text| Position::from_iso_6709(text).map(|it| it.to_string());
        for text in [
            "-33.5125-070.2500/",
            "-33.5125-70.25",
            "-33.5125-070.2500+570.000CRSWGS_84/",
            "-3330.75-07015/",
            "-333045-0701500.0/",
        ] {
            assert_eq!(read(text).as_deref(), Some("-33.51250-070.25000/"), "{text}");
        }
        for text in ["", "Paris", "+48.8/", "48.8+002.3/", "+91.0+002.3/", "+48.8+181.0/", "+.+."] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
