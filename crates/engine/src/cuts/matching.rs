//! The cuts of only those marks that a search matches.

use rushes_catalog::{Mark, Query};

use super::{CLIPS_AT_ONCE, Cut};
use crate::annotations::{frames_of, rate_of};
use crate::error::{Error, Result};
use crate::library::{FoundClip, Library};
use crate::viewing::consult_index;

/// A marker has no length, so its cut takes this much on each side of it.
const AROUND_MARKER_S: f64 = 2.0;

impl Library {
    /// The marks of each clip that a query matches, in order: a select as it is, and a marker with
    /// two seconds on each side. It fails if there are none.
    pub async fn matching_marks_of(&self, found: &[FoundClip], query: &Query) -> Result<Vec<Cut>> {
        let mut cuts = Vec::new();
        for some in found.chunks(CLIPS_AT_ONCE) {
            let mut named = some.iter();
            for mut clip in self.found_clips(some).await? {
                let Some(found) = named.find(|it| it.id == clip.id) else { break };
                let marks =
                    Vec::from_iter(query.matching_marks(&clip.log.marks).into_iter().cloned());
                if marks.iter().any(|mark| mark.last_frame.is_none()) {
                    consult_index(self, &mut clip).await;
                }
                let around =
                    rate_of(&clip).map_or(0, |it| (AROUND_MARKER_S * it.fps()).round() as u64);
                let end = frames_of(&clip).map_or(u64::MAX, |frames| frames.saturating_sub(1));
                cuts.extend(marks.into_iter().map(|Mark { frame, last_frame, text }| {
                    let (first, last) = match last_frame {
                        Some(last) => (frame, last),
                        None => {
                            (frame.saturating_sub(around), (frame + around).min(end).max(frame))
                        }
                    };
                    Cut { clip: found.clone(), first_frame: first, last_frame: Some(last), text }
                }));
            }
        }
        if cuts.is_empty() {
            let remedy = "Search for words that a marker or a select has, as in marker:lighthouse";
            return Err(Error::request("the search matches no marks", remedy));
        }
        Ok(cuts)
    }
}
