//! Reading, correcting and exporting what is said in a clip.

use rushes_catalog::{ClipId, MAX_CORRECTION_BYTES, TranscriptSource, Word};
use rushes_interchange::{TimedWord, TranscriptFormat};
use rushes_worker::ErrorKind;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::library::Library;

/// What is said in a clip.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Transcript {
    /// As they are read. Of two people who talk at once, one's sentence comes whole after the other's.
    pub words: Vec<TranscriptWord>,
    /// There is none if the clip has not been listened to, and has no subtitles.
    pub source: Option<TranscriptSource>,
    /// Whether it covers all of the clip, or the clip has no sound.
    pub is_whole: bool,
    /// A language that was heard, and that the model lacks. None of that is among the words.
    pub foreign: Option<String>,
    /// Whether any of the clip's pictures have been analysed.
    pub has_pictures: bool,
    #[serde(skip)]
    duration_s: Option<f64>,
}

/// One word of a transcript.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TranscriptWord {
    /// With its capitals and punctuation.
    pub word: String,
    /// From the clip's first frame.
    pub start_s: f64,
    /// Likewise.
    pub end_s: f64,
    /// The frame that is shown as it starts.
    pub frame: u64,
    /// The last that is shown while it lasts.
    pub last_frame: u64,
    /// Whether a person has put it there.
    pub is_corrected: bool,
}

/// A change to one word of a transcript.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WordCorrection {
    /// When the word starts.
    pub start_s: f64,
    /// What it is now.
    pub was: String,
    /// What it should be. Nothing deletes it, and several words share its time.
    pub word: String,
}

fn seconds(us: i64) -> f64 {
    us as f64 / 1e6
}

fn microseconds(seconds: f64) -> i64 {
    (seconds * 1e6).round() as i64
}

impl Transcript {
    /// Its words as a file.
    pub fn write(&self, format: TranscriptFormat) -> String {
        let words = Vec::from_iter(self.words.iter().map(|it| TimedWord {
            text: &it.word,
            start_us: microseconds(it.start_s),
            end_us: microseconds(it.end_s),
        }));
        format.write(&words, self.duration_s.map(microseconds))
    }
}

impl Library {
    /// What is said in a clip, as far as that is known. It needs no drive.
    pub async fn transcript(&self, id: ClipId) -> Result<Transcript> {
        let duration_s = self.clip(id).await?.metadata.duration_s;
        let rushes_catalog::Transcript { words, source, is_whole, foreign, has_pictures, .. } =
            self.with_catalog(move |catalog| catalog.transcript(id)).await?;
        let words = words.into_iter().map(|(word, is_corrected)| {
            let Word { text, start_us, end_us, frame, last_frame } = word;
            let [start_s, end_s] = [start_us, end_us].map(seconds);
            TranscriptWord { word: text, start_s, end_s, frame, last_frame, is_corrected }
        });
        Ok(Transcript {
            words: words.collect(),
            source,
            is_whole,
            foreign,
            has_pictures,
            duration_s,
        })
    }

    /// Corrects a word. That outlasts a later analysis, and is no part of what undo takes back. It
    /// fails with [`ErrorKind::Taken`] if the word is no longer what it was.
    pub async fn correct_word(&self, id: ClipId, correction: WordCorrection) -> Result<()> {
        let WordCorrection { start_s, was, word } = correction;
        if word.len() > MAX_CORRECTION_BYTES
            || word.contains(|it: char| it.is_control() && !it.is_whitespace())
        {
            let cause =
                format!("a correction is plain text of at most {MAX_CORRECTION_BYTES} bytes");
            return Err(Error::request(cause, "Correct a word or two at a time"));
        }
        self.clip(id).await?;
        let correct = move |it: &rushes_catalog::Catalog| {
            it.correct_word(id, microseconds(start_s), &was, &word)
        };
        self.with_catalog(correct).await?.then_some(()).ok_or_else(|| {
            let remedy = "Look at it again, as it may have been changed elsewhere";
            Error::new(ErrorKind::Taken, "the transcript no longer has that word there", remedy)
        })
    }
}
