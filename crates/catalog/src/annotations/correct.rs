//! Correcting many clips as one change. A dry run takes the same path and stores nothing.

use rushes_media::Metadata;

use super::changes::{Change, read_log};
use super::corrections::{ClipLabels, Correction};
use super::draft::Draft;
use super::edit::Edit;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

/// A clip, what its header says, and what to correct.
type Subject = (ClipId, Metadata, Correction);
/// What a clip said before, and either what it says after or why it is left as it was.
type Outcome = (ClipId, ClipLabels, Result<ClipLabels, String>);

/// A shift starts from the log that is given, so two that are made at once both count.
fn correct_log((clip, header, correction): &Subject, log: &mut Draft) -> Outcome {
    let before = ClipLabels::from(&log.corrections.over(header));
    let after = correction.applied_to(&log.corrections, header).map(|corrections| {
        log.corrections = corrections;
        ClipLabels::from(&log.corrections.over(header))
    });
    (*clip, before, after)
}

impl Catalog {
    /// Corrects clips, each named once with its [header](crate::Clip::header), and makes an edit to
    /// each that takes its correction. Gives the one change, and each known clip's outcome in order.
    pub fn correct(
        &self,
        description: &str,
        subjects: &[Subject],
        edit: &Edit,
    ) -> Result<(Change, Vec<Outcome>)> {
        let (by_clip, mut outcomes) = (subjects.iter().map(|it| (it.0, it)), Vec::new());
        let change = self.change_logs(description, by_clip, |subject, log| {
            let (.., after) = outcomes.push_mut(correct_log(subject, log));
            after.is_err() || edit.apply(log)
        })?;
        Ok((change, outcomes))
    }

    /// The outcomes that [`correct`](Self::correct) would give.
    pub fn preview_corrections(&self, subjects: &[Subject]) -> Result<Vec<Outcome>> {
        self.read(|sql| {
            let mut outcomes = Vec::new();
            for subject in subjects {
                let log = read_log(sql, subject.0)?;
                outcomes.extend(log.map(|log| correct_log(subject, &mut log.into())));
            }
            Ok(outcomes)
        })
    }
}
