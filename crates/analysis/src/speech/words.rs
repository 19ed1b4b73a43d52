//! Tokens to words with their times.

use std::io::{self, Seek, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::conformer::ROW_SAMPLES;
use super::spectrum::SAMPLE_RATE_HZ;
use super::transducer::Token;
use crate::pictures::tokenizer::{Published, WORD_START};
use crate::tensors::{TensorWriter, Tensors};

const TENSOR: &str = "tokenizer.pieces";
const PAUSE_ROWS: usize = SAMPLE_RATE_HZ / 4 / ROW_SAMPLES;

/// One word, with its capitals and punctuation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeardWord {
    /// It has no space in it.
    pub text: String,
    /// From the start of the window.
    pub start_s: f64,
    /// Always after its start.
    pub end_s: f64,
}

/// The text of each token.
pub(crate) struct Vocabulary(Vec<String>);

impl Vocabulary {
    pub(crate) fn write(
        published: &Published,
        out: &mut TensorWriter<impl Write + Seek>,
    ) -> io::Result<()> {
        let mut pieces = Vec::from_iter(&published.vocab);
        pieces.sort_by_key(|(_, token)| **token);
        // Those such as `<unk>` are not text.
        let text = pieces.iter().map(|(piece, _)| if piece.starts_with('<') { "" } else { piece });
        out.append(TENSOR, &[], Vec::from_iter(text).join("\n").as_bytes())
    }

    pub(super) fn load(tensors: &Tensors) -> io::Result<Self> {
        Ok(Self(
            String::from_utf8_lossy(&tensors.read(TENSOR)?).split('\n').map(Into::into).collect(),
        ))
    }

    /// The runs of tokens between full stops and pauses, at which a speaker or a language may change.
    pub(super) fn phrases<'a>(&self, tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> {
        tokens.chunk_by(|last, next| {
            let is_after_stop = self.0[last.id].ends_with(['.', '?', '!']);
            let is_after_pause = next.rows.start >= last.rows.end + PAUSE_ROWS;
            !(self.0[next.id].starts_with(WORD_START) && (is_after_stop || is_after_pause))
        })
    }

    /// The tokens are those of some `samples` of the window.
    pub(super) fn words(&self, tokens: &[Token], samples: Range<usize>) -> Vec<HeardWord> {
        let time_s = |row: usize| {
            (samples.start + row * ROW_SAMPLES).min(samples.end) as f64 / SAMPLE_RATE_HZ as f64
        };
        let has_letters = |text: &str| text.contains(char::is_alphanumeric);
        let mut words = Vec::new();
        for tokens in tokens.chunk_by(|_, next| !self.0[next.id].starts_with(WORD_START)) {
            let text = String::from_iter(
                tokens.iter().map(|it| self.0[it.id].trim_start_matches(WORD_START)),
            );
            // A full stop can come long after its word.
            let Some(last) = tokens.iter().rfind(|it| has_letters(&self.0[it.id])) else {
                continue;
            };
            let (start, end) = (tokens[0].rows.start, last.rows.end.max(last.rows.start + 1));
            words.push(HeardWord { text, start_s: time_s(start), end_s: time_s(end) });
        }
        words
    }
}

/// Leaves out of an utterance the span in which it repeats one that another microphone heard better.
pub(super) fn without_echo(mut words: Vec<HeardWord>, clearer: &[HeardWord]) -> Vec<HeardWord> {
    const SAME_TIME_S: f64 = 0.3;
    let bare =
        |word: &HeardWord| word.text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let is_same = |a: &HeardWord, b: &HeardWord| {
        (a.start_s - b.start_s).abs() < SAME_TIME_S && bare(a) == bare(b)
    };
    let span = clearer[0].start_s - SAME_TIME_S..clearer[clearer.len() - 1].end_s;
    let during = Vec::from_iter(words.iter().filter(|word| span.contains(&word.start_s)));
    let repeats = during.iter().filter(|word| clearer.iter().any(|it| is_same(word, it))).count();
    if 3 * repeats > during.len() {
        words.retain(|word| !span.contains(&word.start_s));
    }
    words
}
