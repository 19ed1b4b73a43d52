//! The order of results.

use std::str::FromStr;

/// What to sort by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SortKey {
    #[default]
    Path,
    Name,
    Date,
    Duration,
    Size,
    Resolution,
    Fps,
    Codec,
    Camera,
    Reel,
    Timecode,
    Channels,
    Bits,
    Rating,
}

/// An order. Clips that lack the value come last either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sort {
    /// What to sort by.
    pub key: SortKey,
    /// Whether the largest comes first.
    pub descending: bool,
}

/// A key's name, after a `-` for descending order.
impl FromStr for Sort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let key = match &*text.trim_start_matches('-').to_ascii_lowercase() {
            "path" => SortKey::Path,
            "name" => SortKey::Name,
            "date" => SortKey::Date,
            "duration" => SortKey::Duration,
            "size" => SortKey::Size,
            "res" => SortKey::Resolution,
            "fps" => SortKey::Fps,
            "codec" => SortKey::Codec,
            "camera" => SortKey::Camera,
            "reel" => SortKey::Reel,
            "timecode" => SortKey::Timecode,
            "channels" => SortKey::Channels,
            "rating" => SortKey::Rating,
            "bits" => SortKey::Bits,
            _ => {
                return Err("sort by path, name, date, duration, size, res, fps, codec, camera, \
                            reel, timecode, channels, bits or rating, with - in front to reverse");
            }
        };
        Ok(Self { key, descending: text.starts_with('-') })
    }
}
