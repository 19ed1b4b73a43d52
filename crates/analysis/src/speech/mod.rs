//! Sound to words with their times, by Parakeet.

mod conformer;
mod convolution;
mod language;
mod spectrum;
mod transducer;
mod voices;
pub(crate) mod words;

use std::io;

use serde::{Deserialize, Serialize};

use self::conformer::Conformer;
use self::language::LanguageGuesser;
pub use self::spectrum::SAMPLE_RATE_HZ;
use self::transducer::{Token, Transducer};
use self::voices::{Channel, STEP_SAMPLES, Utterance};
pub use self::words::HeardWord;
use self::words::Vocabulary;
use crate::tensors::Tensors;

/// The most sound that is taken at once, in seconds.
pub const WINDOW_S: usize = 30;
/// The most channels that it may have.
pub const MOST_CHANNELS: usize = 64;

/// Above this mean probability of its tokens, an utterance needs no second opinion.
const SURE: f32 = 0.9;

/// What was said in a window of sound.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Heard {
    /// In order, but an utterance comes whole before one that overlaps it.
    pub words: Vec<HeardWord>,
    /// How much of each channel has been dealt with. The rest is to be given again, with what follows.
    pub used_samples: usize,
    /// A language that was spoken and that the model lacks. There are no words for that speech.
    pub foreign: Option<String>,
}

/// Turns sound into words.
pub struct Transcriber {
    encoder: Conformer,
    decoder: Transducer,
    vocabulary: Vocabulary,
    tensors: Tensors,
    /// Clear speech never needs it.
    guesser: Option<LanguageGuesser>,
}

impl Transcriber {
    /// From a prepared model.
    pub fn load(tensors: Tensors) -> io::Result<Self> {
        Ok(Self {
            encoder: Conformer::load(&tensors, WINDOW_S * SAMPLE_RATE_HZ)?,
            decoder: Transducer::load(&tensors)?,
            vocabulary: Vocabulary::load(&tensors)?,
            tensors,
            guesser: None,
        })
    }

    /// Transcribes interleaved sound up to a pause in the second half of its window or, if nothing
    /// follows, all of it. It keeps nothing from one window to the next.
    pub fn transcribe(&mut self, pcm: &[i16], channels: usize, is_end: bool) -> io::Result<Heard> {
        let used_samples = (pcm.len() / channels).min(WINDOW_S * SAMPLE_RATE_HZ);
        let is_whole = is_end && used_samples == pcm.len() / channels;
        let channels = Channel::all_of(&pcm[..used_samples * channels], channels);
        let used_samples =
            if is_whole { used_samples } else { voices::best_pause(&channels) * STEP_SAMPLES };
        let mut heard = Heard { used_samples, ..Heard::default() };
        for Utterance { channel, steps } in
            voices::utterances(&channels, used_samples / STEP_SAMPLES)
        {
            let samples = steps.start * STEP_SAMPLES..steps.end * STEP_SAMPLES;
            let sound = &channels[channel].samples[samples.clone()];
            let tokens = self.decoder.decode(&self.encoder.apply(sound));
            let words = self.vocabulary.words(&tokens, samples);
            match self.judge(&tokens, sound)? {
                Verdict::Speech => heard.words.extend(words),
                Verdict::Foreign(language) => heard.foreign = Some(language.into()),
                Verdict::Noise => {}
            }
        }
        Ok(heard)
    }

    fn judge(&mut self, tokens: &[Token], sound: &[f32]) -> io::Result<Verdict> {
        let confidence = tokens.iter().map(|it| it.probability).sum::<f32>() / tokens.len() as f32;
        if confidence >= SURE {
            return Ok(Verdict::Speech);
        }
        let guesser = match &mut self.guesser {
            Some(guesser) => guesser,
            none => none.insert(LanguageGuesser::load(&self.tensors)?),
        };
        let guess = guesser.guess(sound);
        Ok(if guess.no_speech > 0.5 {
            Verdict::Noise
        } else if guess.known < 0.2 {
            Verdict::Foreign(guess.language)
        } else {
            Verdict::Speech
        })
    }
}

enum Verdict {
    Speech,
    Foreign(&'static str),
    Noise,
}
