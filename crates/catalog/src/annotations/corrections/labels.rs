//! The values that can be corrected, as people read them.

use rushes_media::Metadata;
use serde::Serialize;

/// A clip's reel, timecode and date, as its JSON has them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ClipLabels {
    pub reel: Option<String>,
    pub timecode: Option<String>,
    pub created: Option<String>,
}

impl From<&Metadata> for ClipLabels {
    fn from(metadata: &Metadata) -> Self {
        Self {
            reel: metadata.reel.clone(),
            timecode: metadata.timecode.map(|timecode| timecode.to_string()),
            created: metadata.created.as_ref().map(ToString::to_string),
        }
    }
}
