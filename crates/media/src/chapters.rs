//! A take's movies one by one, as an editor sees them.

use std::path::{Path, PathBuf};

use crate::cards::chapter_name;
use crate::{Metadata, TakePart, Timecode};

/// One of the movies that a take is made of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chapter {
    /// The number in its name.
    pub number: u64,
    /// Where it is, if its name has the letter case of the first's.
    pub path: PathBuf,
    /// The frame of the take that is its first.
    pub first_frame: u64,
    /// Its length.
    pub frames: u64,
    /// What it would be as a clip by itself.
    pub metadata: Metadata,
}

impl Metadata {
    /// Whether it is several movies. Editors join RED's segments and a sequence's frames themselves.
    pub fn is_chaptered(&self) -> bool {
        self.parts > 1 && !matches!(&*self.container, "r3d" | "dng")
    }

    /// The chapters of a take whose first file is at `lead`. There are none if it is not chaptered,
    /// or if their lengths are not known.
    pub fn chapters(&self, lead: &Path) -> Vec<Chapter> {
        if !self.is_chaptered() || self.part_list.len() != self.parts {
            return Vec::new();
        }
        let (parts, first_part_frames, part_list, part_timecodes) = Default::default();
        let alone = Self { parts, first_part_frames, part_list, part_timecodes, ..self.clone() };
        let mut end = 0u64;
        let chapter = |(at, &TakePart { number, frames, .. }): (usize, &TakePart)| {
            let (first_frame, mut metadata) = (end, alone.clone());
            end = end.saturating_add(frames);
            metadata.set_frames(frames);
            metadata.timecode = self.chapter_timecode(at, first_frame);
            let path = match at {
                0 => lead.into(),
                _ => lead.with_file_name(chapter_name(lead, number)?),
            };
            Some(Chapter { number, path, first_frame, frames, metadata })
        };
        self.part_list.iter().enumerate().map(chapter).collect::<Option<_>>().unwrap_or_default()
    }

    /// Its header's. If that was not recorded, or the take has since been given another timecode,
    /// it runs on from the take's.
    fn chapter_timecode(&self, at: usize, first_frame: u64) -> Option<Timecode> {
        if self.part_timecodes.first() == Some(&self.timecode) {
            return *self.part_timecodes.get(at)?;
        }
        let (start, rate) = (self.timecode?, self.video.as_ref()?.rate?);
        let labels = first_frame as f64 * f64::from(start.label_fps()) / rate.fps().round();
        Some(start.plus(labels as i64))
    }
}
