//! What is to be drawn on proxies and renders.

use std::collections::BTreeSet;
use std::str::FromStr;

use rushes_catalog::Clip;
use rushes_worker::jobs::BurnInText;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const MOST_WATERMARK_CHARS: usize = 100;

/// A burn-in's template. Each item has its own place at the picture's edge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BurnIn {
    /// What is said of each clip, where it has that.
    pub items: BTreeSet<BurnInItem>,
    /// The same words on every clip.
    pub watermark: String,
}

/// Something that can be drawn of a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BurnInItem {
    Name,
    Timecode,
    Reel,
    Scene,
    Take,
    Date,
}

/// The name and the timecode.
impl Default for BurnIn {
    fn default() -> Self {
        Self { items: [BurnInItem::Name, BurnInItem::Timecode].into(), watermark: String::new() }
    }
}

impl FromStr for BurnInItem {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.trim().to_ascii_lowercase().into())
            .map_err(|_| "the items are name, timecode, reel, scene, take and date")
    }
}

impl BurnIn {
    pub(crate) fn check(&self) -> Result<()> {
        if self.watermark.chars().count() > MOST_WATERMARK_CHARS {
            let cause = format!("a watermark has at most {MOST_WATERMARK_CHARS} characters");
            return Err(Error::request(cause, "Shorten it"));
        }
        Ok(())
    }

    /// What it says of a clip that has this name.
    pub(crate) fn text_for(&self, clip: &Clip, name: &str) -> BurnInText {
        let (metadata, has) = (&clip.metadata, |item| self.items.contains(&item));
        let field = |name: &str| {
            let logged = clip.log.fields.iter().find(|(it, _)| it.eq_ignore_ascii_case(name));
            let value = logged.map(|(_, value)| value).or(metadata.details.get(name))?;
            Some(format!("{name} {value}"))
        };
        let slate = [
            metadata.reel.clone().filter(|_| has(BurnInItem::Reel)),
            field("Scene").filter(|_| has(BurnInItem::Scene)),
            field("Take").filter(|_| has(BurnInItem::Take)),
        ];
        let day = metadata.created.as_ref().and_then(|it| it.clock.split('T').next());
        let mut text = BurnInText::default();
        text.name = if has(BurnInItem::Name) { name.into() } else { String::new() };
        text.date = day.filter(|_| has(BurnInItem::Date)).unwrap_or_default().into();
        text.slate = Vec::from_iter(slate.into_iter().flatten()).join("  ");
        (text.has_timecode, text.watermark) = (has(BurnInItem::Timecode), self.watermark.clone());
        text
    }
}
