//! What people say of a clip. Catalogs store it as JSON, so a field may be added but never renamed.

use std::collections::BTreeMap;

use rushes_media::TakePart;
use serde::{Deserialize, Serialize};

use super::corrections::Corrections;
use super::pair::SoundPair;
use super::pinned::Pinned;
use crate::ids::ClipId;

/// A marker on one frame, or a select from one frame to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Mark {
    /// Counted from 0.
    pub frame: u64,
    /// A select's last frame, which is part of it.
    #[serde(default)]
    pub last_frame: Option<u64>,
    /// What it says.
    #[serde(default)]
    pub text: String,
}

impl Mark {
    /// No two marks of a clip have the same.
    pub(super) fn place(&self) -> (u64, Option<u64>) {
        (self.frame, self.last_frame)
    }

    /// In order, with those at one place made one that says what each said.
    pub(super) fn joined(marks: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut by_place = BTreeMap::new();
        for mark in marks {
            let Self { text, .. } = by_place.entry(mark.place()).or_insert_with(|| mark.clone());
            if !format!("\n{text}\n").contains(&format!("\n{}\n", mark.text)) {
                *text = format!("{text}\n{}", mark.text).trim().into();
            }
        }
        by_place.into_values().collect()
    }
}

/// A frame of a take, by its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PartFrame {
    pub(super) part: TakePart,
    /// As the part counts it.
    pub(super) frame: u64,
}

/// A mark that stays on its pictures, whichever parts their take has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PartMark {
    pub(super) first: PartFrame,
    pub(super) last: Option<PartFrame>,
    pub(super) text: String,
}

/// One clip's log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Log {
    /// From 1 to 5.
    pub rating: Option<u8>,
    /// In the order in which they were added.
    pub keywords: Vec<String>,
    /// Free text.
    pub note: Option<String>,
    /// Scene, take and the like.
    pub fields: BTreeMap<String, String>,
    /// In order of frame.
    pub marks: Vec<Mark>,
    /// The collections that it is in. One exists for as long as any clip is in it.
    pub collections: Vec<String>,
    /// Its reel, timecode and date, where they are not the header's.
    #[serde(skip_serializing_if = "Corrections::is_empty")]
    pub(crate) corrections: Corrections,
    /// The sound that it is synced to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sound: Option<Pinned<SoundPair>>,
    /// The sounds that a person has parted it from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) refused_sounds: Vec<ClipId>,
    /// The marks that lie, wholly or partly, on parts that the take now lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) waiting_marks: Vec<PartMark>,
}

impl Log {
    /// A field, by its name in any letter case.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| &**it.1)
    }

    /// How many marks wait for parts of the take that are not there.
    pub fn marks_waiting(&self) -> usize {
        self.waiting_marks.len()
    }
}
