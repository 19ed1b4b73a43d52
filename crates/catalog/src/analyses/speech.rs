//! Storing recognised speech.

use rushes_media::Content;

use super::spans::{Kind, Stretch};
use super::storing::Delivery;
use super::stretches::{cut_out, insert};
use super::words::{StoredWord, Word};
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

impl Catalog {
    /// Stores what a model heard in a stretch of a clip, in the place of whatever any model heard
    /// there before. A word that a person has corrected stays. `foreign` is a language that was heard
    /// and that the model lacks.
    ///
    /// Returns false, and stores nothing, if the clip has gone or is no longer that content.
    pub fn store_speech(
        &self,
        clip: ClipId,
        content: Content,
        model: &str,
        covered: Stretch,
        words: &[Word],
        foreign: Option<&str>,
    ) -> Result<bool> {
        let track = Kind::Speech.into();
        let delivery = Delivery { clip, content, track, made_by: model, covered, foreign };
        self.write(|write| {
            delivery.store(write, |part, heading| {
                let mut corrected: Vec<StoredWord> =
                    cut_out(write.sql, heading.part, &heading.track, heading.bounds)?;
                corrected.retain(|it| it.original.is_some());
                let mut words = StoredWord::all_in(part, words);
                words.retain(|new| !corrected.iter().any(|it| it.word.is_at(&new.word)));
                words.extend(corrected);
                words.sort_by_key(|it| it.order_us);
                insert(write.sql, heading, words)
            })
        })
    }
}
