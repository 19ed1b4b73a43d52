//! Whether a sound is speech, and in which language, by the first steps of Whisper (arXiv 2212.04356).
//!
//! Parakeet cannot tell: it writes any speech as the nearest words that it knows.

use std::io;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Softmax};

use super::convolution::Kernel;
use super::spectrum::{HOP_SAMPLES, MelSpectrum, WINDOW_SAMPLES};
use super::transducer::best;
use crate::network::{Attention, Layer, LayerNames, LayerNorm, Linear, Rows, Scope};
use crate::tensors::Tensors;

/// In the order of Whisper's tokens. Those that Parakeet has end with a star.
const LANGUAGES: &str = "English*, Chinese, German*, Spanish*, Russian*, Korean, French*, Japanese, \
    Portuguese*, Turkish, Polish*, Catalan, Dutch*, Arabic, Swedish*, Italian*, Indonesian, Hindi, \
    Finnish*, Vietnamese, Hebrew, Ukrainian*, Greek*, Malay, Czech*, Romanian*, Danish*, Hungarian*, \
    Tamil, Norwegian, Thai, Urdu, Croatian*, Bulgarian*, Lithuanian*, Latin, Māori, Malayalam, Welsh, \
    Slovak*, Telugu, Persian, Latvian*, Bengali, Serbian, Azerbaijani, Slovenian*, Kannada, Estonian*, \
    Macedonian, Breton, Basque, Icelandic, Armenian, Nepali, Mongolian, Bosnian, Kazakh, Albanian, \
    Swahili, Galician, Marathi, Punjabi, Sinhala, Khmer, Shona, Yoruba, Somali, Afrikaans, Occitan, \
    Georgian, Belarusian, Tajik, Sindhi, Gujarati, Amharic, Yiddish, Lao, Uzbek, Faroese, \
    Haitian Creole, Pashto, Turkmen, Norwegian, Maltese*, Sanskrit, Luxembourgish, Burmese, Tibetan, \
    Tagalog, Malagasy, Assamese, Tatar, Hawaiian, Lingala, Hausa, Bashkir, Javanese, Sundanese";
const START_TOKEN: usize = 50_258;
const FIRST_LANGUAGE_TOKEN: usize = 50_259;
const TRANSCRIBE_TOKEN: usize = 50_359;
const NO_SPEECH_TOKEN: usize = 50_362;
const NO_TIMES_TOKEN: usize = 50_363;
/// Brackets, stars, musical notes and the end. It learnt from subtitles, which start so when nobody speaks.
const CAPTION_TOKENS: [usize; 13] =
    [7, 9, 58, 522, 542, 873, 931, 1853, 3846, 3961, 9061, 22_520, 50_257];
const EPSILON: f32 = 1e-5;
const NAMES: LayerNames = LayerNames {
    attention_norm: "self_attn_layer_norm",
    feed_forward: ["final_layer_norm", "fc1", "fc2"],
    epsilon: EPSILON,
    activation: |row| Gelu {}.map_mut(row),
};

/// What some sound seems to be.
pub(super) struct Guess {
    /// The chance that it is not speech at all.
    pub(super) no_speech: f32,
    /// If it is, the chance that Parakeet has its language.
    pub(super) known: f32,
    /// The likeliest of those that it lacks.
    pub(super) foreign: &'static str,
}

pub(super) struct LanguageGuesser {
    spectrum: MelSpectrum,
    convolutions: [Linear; 2],
    positions: Rows,
    encoder: Vec<Layer>,
    encoder_norm: LayerNorm,
    token_positions: Rows,
    /// Each layer, and its attention to the sound.
    decoder: Vec<(Layer, LayerNorm, Attention)>,
    decoder_norm: LayerNorm,
    token_scores: Linear,
}

impl LanguageGuesser {
    pub(super) fn load(tensors: &Tensors) -> io::Result<Self> {
        let (encoder, decoder) =
            (Scope::of(tensors, "model.encoder"), Scope::of(tensors, "model.decoder"));
        let norm = |scope: &Scope<'_>, name| LayerNorm::load(&scope.at(name), EPSILON);
        Ok(Self {
            spectrum: MelSpectrum::new(WINDOW_SAMPLES, WINDOW_SAMPLES, 80),
            convolutions: [
                Linear::load(&encoder.at("conv1"))?,
                Linear::load(&encoder.at("conv2"))?,
            ],
            positions: encoder.rows("embed_positions.weight")?,
            encoder: encoder.layers(|layer| Layer::load(layer, &NAMES))?,
            encoder_norm: norm(&encoder, "layer_norm")?,
            token_positions: decoder.rows("embed_positions.weight")?,
            decoder: decoder.layers(|layer| {
                let to_sound = Attention::load(&layer.at("encoder_attn"), "out_proj")?;
                Ok((Layer::load(layer, &NAMES)?, norm(layer, "encoder_attn_layer_norm")?, to_sound))
            })?,
            decoder_norm: norm(&decoder, "layer_norm")?,
            token_scores: Linear::load(&decoder.at("embed_tokens"))?,
        })
    }

    pub(super) fn guess(&self, tensors: &Tensors, samples: &[f32]) -> io::Result<Guess> {
        let sound = self.encode(samples);
        let memory = |(_, _, to_sound): &(_, _, Attention)| {
            (Rows::zeros(0, sound.width), to_sound.source(&sound))
        };
        let (mut memories, mut positions) =
            (Vec::from_iter(self.decoder.iter().map(memory)), self.token_positions.iter());
        let mut chances_after = |token: usize| {
            let row = Scope::of(tensors, "model.decoder.embed_tokens")
                .some_rows("weight", token..token + 1)?;
            let mut row = row.plus(1.0, &Rows::one(positions.next().unwrap_or_default().into()));
            for ((layer, norm, to_sound), (earlier, sound)) in
                self.decoder.iter().zip(&mut memories)
            {
                row = layer.attend(row, earlier);
                let heard = to_sound.apply(&norm.apply(&row), sound);
                row = layer.feed_forward.add_to(row.plus(1.0, &heard), 1.0);
            }
            let softmax = |scores: &mut [f32]| _ = Softmax::new_mut(scores).dispatch();
            io::Result::Ok(
                self.token_scores.apply_then(&self.decoder_norm.apply(&row), softmax).values,
            )
        };
        let first = chances_after(START_TOKEN)?;
        let languages = &first[FIRST_LANGUAGE_TOKEN..][..LANGUAGES.split(", ").count()];
        chances_after(FIRST_LANGUAGE_TOKEN + best(languages))?;
        chances_after(TRANSCRIBE_TOKEN)?;
        let text = chances_after(NO_TIMES_TOKEN)?;

        let (known, lacking): (Vec<(f32, &str)>, Vec<_>) = languages
            .iter()
            .copied()
            .zip(LANGUAGES.split(", "))
            .partition(|(_, name)| name.ends_with('*'));
        Ok(Guess {
            no_speech: first[NO_SPEECH_TOKEN]
                .max(CAPTION_TOKENS.iter().map(|&token| text[token]).sum()),
            known: known.iter().map(|(chance, _)| chance).sum::<f32>()
                / languages.iter().sum::<f32>(),
            foreign: lacking.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, name)| name),
        })
    }

    fn encode(&self, samples: &[f32]) -> Rows {
        let mut padded = samples.to_vec();
        padded.resize(self.positions.count() * 2 * HOP_SAMPLES, 0.0);
        let powers = self.spectrum.powers(&padded);
        // The 80 dB below the peak, scaled to about -1 to 1.
        let floor = powers.values.iter().fold(1e-10, |floor, it| (it * 1e-8).max(floor));
        let mut rows = powers
            .map(|_, row| row.iter_mut().for_each(|it| *it = it.max(floor).log10() / 4.0 + 1.0));
        for (step, convolution) in (1..).zip(&self.convolutions) {
            rows = convolution
                .apply_then(&Kernel { size: [3, 1], step }.patches(&rows, 1), NAMES.activation);
        }
        let placed = rows.plus(1.0, &self.positions);
        self.encoder_norm.apply(&self.encoder.iter().fold(placed, |rows, layer| layer.apply(rows)))
    }
}
