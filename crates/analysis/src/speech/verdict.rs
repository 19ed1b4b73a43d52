//! Whether to believe Parakeet, which finds words in a dog's bark and in languages that it lacks.
//!
//! The figures part real speech from sound effects, music and other languages in the recordings that
//! `docs/developers/models.md` lists.

use super::language::Guess;
use super::transducer::Token;

/// Fewer tokens than this can be certain by chance, and say too little of their language.
const FEW_TOKENS: usize = 5;
/// Nothing but speech that it knows reaches this confidence.
const SURE: f32 = 0.9;
/// Below this, the words are wrong even when it is speech.
const HOPELESS: f32 = 0.65;
/// A language that it lacks stays below this, which speech that it knows seldom does.
const DOUBTFUL: f32 = 0.75;
/// A second opinion costs as much as transcribing this does.
const LONG_S: f32 = 4.0;

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Sure,
    /// To be kept, unless a language that the model lacks is spoken close by.
    Likely,
    Foreign(&'static str),
    Noise,
}

/// The mean probability of the tokens.
fn confidence(tokens: &[Token]) -> f32 {
    tokens.iter().map(|it| it.probability).sum::<f32>() / tokens.len().max(1) as f32
}

pub(super) fn is_sure(tokens: &[Token]) -> bool {
    tokens.len() >= FEW_TOKENS && confidence(tokens) >= SURE
}

/// Whether some of an utterance may be in another language than the rest.
pub(super) fn stands_out(part: &[Token], whole: &[Token]) -> bool {
    let is_enough = part.len() >= FEW_TOKENS && whole.len() - part.len() >= FEW_TOKENS;
    is_enough && confidence(part) < DOUBTFUL
}

/// The verdict, if it needs no second opinion.
pub(super) fn at_once(tokens: &[Token], duration_s: f32) -> Option<Verdict> {
    match tokens.len() {
        FEW_TOKENS.. => is_sure(tokens).then_some(Verdict::Sure),
        _ => (confidence(tokens) < HOPELESS && duration_s < LONG_S).then_some(Verdict::Noise),
    }
}

pub(super) fn given(tokens: &[Token], duration_s: f32, guess: &Guess) -> Verdict {
    let (confidence, speech) = (confidence(tokens), 1.0 - guess.no_speech);
    if guess.known >= 0.3 {
        // Both models are less sure of a word that stands alone.
        let least = if tokens.len() < FEW_TOKENS { 0.45 } else { 0.5 };
        let is_believed = confidence >= HOPELESS && confidence * speech >= least;
        return if is_believed { Verdict::Likely } else { Verdict::Noise };
    }
    let is_enough = tokens.len() >= FEW_TOKENS || (duration_s >= LONG_S && guess.known < 0.1);
    if is_enough && speech >= 0.6 { Verdict::Foreign(guess.foreign) } else { Verdict::Noise }
}
