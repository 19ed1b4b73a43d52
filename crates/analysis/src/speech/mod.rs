//! Sound to words with their times, by Parakeet.

mod activity;
mod conformer;
mod convolution;
mod language;
mod spectrum;
mod transducer;
mod utterances;
mod verdict;
pub(crate) mod words;

use std::io;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::activity::ActivityMeter;
use self::conformer::{Conformer, ROW_SAMPLES};
use self::language::LanguageGuesser;
use self::spectrum::HOP_SAMPLES;
pub use self::spectrum::SAMPLE_RATE_HZ;
use self::transducer::{Token, Transducer};
use self::utterances::{Utterance, best_pause, utterances};
use self::verdict::Verdict;
pub use self::words::HeardWord;
use self::words::{Vocabulary, without_echo};
use crate::tensors::Tensors;

/// The most sound that is taken at once, in seconds.
pub const WINDOW_S: usize = 30;
/// The most channels that it may have.
pub const MOST_CHANNELS: usize = 64;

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
    meter: ActivityMeter,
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
            meter: ActivityMeter::new(),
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
        let window = &pcm[..pcm.len().min(WINDOW_S * SAMPLE_RATE_HZ * channels)];
        let own = |channel| {
            window.iter().skip(channel).step_by(channels).map(|&it| f32::from(it) / 32_768.0)
        };
        let activities: Vec<_> = (0..channels)
            .into_par_iter()
            .map(|it| self.meter.measure(&Vec::from_iter(own(it))))
            .collect();
        let is_whole = is_end && window.len() == pcm.len();
        let used_samples =
            if is_whole { pcm.len() / channels } else { best_pause(&activities) * HOP_SAMPLES };

        let (mut spoken, mut foreign) = (Vec::<(Vec<_>, _)>::new(), None);
        for Utterance { channel, steps } in utterances(&activities, used_samples / HOP_SAMPLES) {
            let samples = steps.start * HOP_SAMPLES..steps.end * HOP_SAMPLES;
            let sound =
                at_full_scale(own(channel).skip(samples.start).take(samples.len()).collect());
            let mut tokens = self.decoder.decode(&self.encoder.apply(&sound));
            // An interpreter may follow with no pause.
            if let Some(language) = self.foreign_in_part(&tokens, &sound)? {
                foreign = foreign.or(Some(language.into()));
                let sure = self.vocabulary.phrases(&tokens).filter(|it| verdict::is_sure(it));
                tokens = sure.flatten().cloned().collect();
            }
            let words = spoken
                .iter()
                .fold(self.vocabulary.words(&tokens, samples), |words, (clearer, _)| {
                    without_echo(words, clearer)
                });
            match self.judge(&tokens, &sound)? {
                Verdict::Foreign(language) => foreign = foreign.or(Some(language.into())),
                Verdict::Noise => {}
                verdict => spoken.extend((!words.is_empty()).then_some((words, verdict))),
            }
        }
        spoken.retain(|(_, verdict)| foreign.is_none() || *verdict == Verdict::Sure);
        spoken.sort_by(|(a, _), (b, _)| a[0].start_s.total_cmp(&b[0].start_s));
        Ok(Heard {
            words: spoken.into_iter().flat_map(|(words, _)| words).collect(),
            used_samples,
            foreign,
        })
    }

    /// A language that the model lacks, if a phrase that stands out from the rest is in one.
    fn foreign_in_part(
        &mut self,
        tokens: &[Token],
        sound: &[f32],
    ) -> io::Result<Option<&'static str>> {
        let phrases = self.vocabulary.phrases(tokens).filter(|it| verdict::stands_out(it, tokens));
        for phrase in Vec::from_iter(phrases) {
            let [start, end] =
                [phrase[0].rows.start.saturating_sub(1), phrase[phrase.len() - 1].rows.end + 1]
                    .map(|row| sound.len().min(row * ROW_SAMPLES));
            if let Verdict::Foreign(language) = self.judge(phrase, &sound[start..end])? {
                return Ok(Some(language));
            }
        }
        Ok(None)
    }

    fn judge(&mut self, tokens: &[Token], sound: &[f32]) -> io::Result<Verdict> {
        let duration_s = sound.len() as f32 / SAMPLE_RATE_HZ as f32;
        if let Some(verdict) = verdict::at_once(tokens, duration_s) {
            return Ok(verdict);
        }
        let guesser = match &mut self.guesser {
            Some(guesser) => guesser,
            none => none.insert(LanguageGuesser::load(&self.tensors)?),
        };
        Ok(verdict::given(tokens, duration_s, &guesser.guess(&self.tensors, sound)?))
    }
}

/// The models take very quiet sound for silence.
fn at_full_scale(mut samples: Vec<f32>) -> Vec<f32> {
    let peak = samples.iter().fold(f32::MIN_POSITIVE, |peak, it| it.abs().max(peak));
    samples.iter_mut().for_each(|it| *it /= peak);
    samples
}
