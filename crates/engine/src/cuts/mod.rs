//! Cuts: the frames of clips that a timeline, a render or a trim takes, in order.

mod matching;

use std::collections::HashSet;

use crate::error::Result;
use crate::library::{FoundClip, Library};

const CLIPS_AT_ONCE: usize = 1024;

/// A select, or a whole clip.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cut {
    /// Its clip, and the copy that is meant.
    pub clip: FoundClip,
    /// Counted from 0.
    pub first_frame: u64,
    /// It is part of the cut. Without one, the cut runs to the clip's end.
    pub last_frame: Option<u64>,
    /// What was said of it.
    pub text: String,
}

impl Cut {
    /// The whole of a clip.
    pub fn whole(clip: FoundClip) -> Self {
        Self { clip, first_frame: 0, last_frame: None, text: String::new() }
    }

    /// The clips of some cuts, each once, in order of first use.
    pub fn clips_of(cuts: &[Self]) -> Vec<FoundClip> {
        let mut seen = HashSet::new();
        cuts.iter().map(|cut| &cut.clip).filter(|clip| seen.insert(clip.id)).cloned().collect()
    }
}

impl Library {
    /// Each clip's selects in order, or the whole clip if it has none.
    pub async fn selects_of(&self, found: &[FoundClip]) -> Result<Vec<Cut>> {
        let mut cuts = Vec::new();
        for some in found.chunks(CLIPS_AT_ONCE) {
            let mut named = some.iter();
            for clip in self.found_clips(some).await? {
                let Some(found) = named.find(|it| it.id == clip.id) else { break };
                let selects = clip.log.marks.into_iter().filter(|it| it.last_frame.is_some());
                let before = cuts.len();
                cuts.extend(selects.map(|mark| Cut {
                    clip: found.clone(),
                    first_frame: mark.frame,
                    last_frame: mark.last_frame,
                    text: mark.text,
                }));
                if cuts.len() == before {
                    cuts.push(Cut::whole(found.clone()));
                }
            }
        }
        Ok(cuts)
    }
}
