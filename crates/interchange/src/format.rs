//! The formats that can be written.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A format to export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A table for spreadsheets.
    Csv,
    /// Avid Log Exchange.
    Ale,
    /// A CMX 3600 edit decision list.
    Edl,
    /// Final Cut Pro's XML.
    Fcpxml,
    /// Final Cut Pro 7's XML, which Premiere reads.
    Xmeml,
    /// OpenTimelineIO.
    Otio,
    /// A shoot report in one file.
    Html,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 7] =
        [Self::Csv, Self::Ale, Self::Edl, Self::Fcpxml, Self::Xmeml, Self::Otio, Self::Html];

    /// Its name as typed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Ale => "ale",
            Self::Edl => "edl",
            Self::Fcpxml => "fcpxml",
            Self::Xmeml => "xmeml",
            Self::Otio => "otio",
            Self::Html => "html",
        }
    }

    /// One file of it, in the words that an editor would choose it by: `a Premiere Pro export`.
    pub fn description(self) -> &'static str {
        match self {
            Self::Csv => "a spreadsheet",
            Self::Ale => "a Media Composer ALE",
            Self::Edl => "an EDL",
            Self::Fcpxml => "a Final Cut Pro export",
            Self::Xmeml => "a Premiere Pro export",
            Self::Otio => "an OpenTimelineIO export",
            Self::Html => "a shoot report",
        }
    }

    /// Its files' extension, without the dot.
    pub fn extension(self) -> &'static str {
        if self == Self::Xmeml { "xml" } else { self.name() }
    }

    /// Its `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Ale | Self::Edl => "text/plain; charset=utf-8",
            Self::Fcpxml | Self::Xmeml => "application/xml",
            Self::Otio => "application/json",
            Self::Html => "text/html; charset=utf-8",
        }
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        (Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(text)))
            .ok_or("the formats are csv, ale, edl, fcpxml, xmeml, otio and html")
    }
}
