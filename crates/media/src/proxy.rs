//! What tells one proxy of a clip from another.

use std::fmt;

/// The way in which a proxy was made. It is shown as in `h264 1/4 burnt-in`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProxyVariant {
    /// The name of its preset.
    pub preset: String,
    /// What its clip's sides are divided by, if that is not the default.
    pub divisor: Option<u32>,
    /// Whether text is drawn on its picture.
    pub has_burn_in: bool,
}

impl ProxyVariant {
    /// A variant with these fields.
    pub fn new(preset: &str, divisor: Option<u32>, has_burn_in: bool) -> Self {
        Self { preset: preset.into(), divisor, has_burn_in }
    }
}

/// Proxies carry this in their comments, so it never changes.
impl fmt::Display for ProxyVariant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.preset)?;
        if let Some(divisor) = self.divisor {
            write!(out, " 1/{divisor}")?;
        }
        out.write_str(if self.has_burn_in { " burnt-in" } else { "" })
    }
}
