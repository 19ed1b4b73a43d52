//! Parakeet's decoder, a token-and-duration transducer (arXiv 2304.06795), run greedily.

use std::io;
use std::ops::Range;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Sigmoid, Softmax, Tanh};

use super::conformer::relu;
use crate::network::{Linear, Rows, Scope};
use crate::tensors::Tensors;

/// After each token or blank it moves on by 0 to 4 rows.
const DURATIONS: usize = 5;
const MOST_TOKENS_A_ROW: usize = 10;

#[derive(Clone)]
pub(super) struct Token {
    pub(super) id: usize,
    /// Of the encoder's output.
    pub(super) rows: Range<usize>,
    pub(super) probability: f32,
}

pub(super) struct Transducer {
    sound: Linear,
    /// A row for each token, and a last one for the blank.
    embeddings: Rows,
    /// The weights of each LSTM layer, on its input and on its last output.
    layers: Vec<[Linear; 2]>,
    text: Linear,
    joint: Linear,
}

/// One LSTM layer's memory of the tokens so far.
#[derive(Clone)]
struct Memory {
    output: Rows,
    cell: Vec<f32>,
}

impl Transducer {
    pub(super) fn load(tensors: &Tensors) -> io::Result<Self> {
        let (scope, lstm) = (Scope::of(tensors, "decoder"), Scope::of(tensors, "decoder.lstm"));
        let weights = |name: String| {
            Linear::load_named(&lstm, &format!("weight_{name}"), &format!("bias_{name}"))
        };
        let layer =
            |number| Ok([weights(format!("ih_l{number}"))?, weights(format!("hh_l{number}"))?]);
        let numbers = (0..).take_while(|number| lstm.has(&format!("weight_ih_l{number}")));
        Ok(Self {
            sound: Linear::load(&Scope::of(tensors, "encoder_projector"))?,
            embeddings: scope.rows("embedding.weight")?,
            layers: numbers.map(layer).collect::<io::Result<_>>()?,
            text: Linear::load(&scope.at("decoder_projector"))?,
            joint: Linear::load(&Scope::of(tensors, "joint.head"))?,
        })
    }

    pub(super) fn decode(&self, encoded: &Rows) -> Vec<Token> {
        let (sound, blank, width) =
            (self.sound.apply(encoded), self.embeddings.count() - 1, self.embeddings.width);
        let mut memories = vec![
            Memory { output: Rows::zeros(1, width), cell: vec![0.0; width] };
            self.layers.len()
        ];
        let (mut text, mut tokens, mut row) =
            (self.remember(blank, &mut memories), Vec::<Token>::new(), 0);
        while row < sound.count() {
            let both = Rows::one(sound.row(row).into()).plus(1.0, &text).map(|_, it| relu(it));
            let mut scores = self.joint.apply(&both).values;
            let duration = best(&scores.split_off(scores.len() - DURATIONS));
            let id = best(&scores);
            if id != blank {
                let probability = Softmax::new_mut(&mut scores).dispatch()[id];
                tokens.push(Token { id, rows: row..row + duration, probability });
                text = self.remember(id, &mut memories);
            }
            let here = tokens.iter().rev().take_while(|token| token.rows.start == row).count();
            row += duration.max(usize::from(id == blank || here >= MOST_TOKENS_A_ROW));
        }
        tokens
    }

    /// Gives what the text so far says of the next token.
    fn remember(&self, token: usize, memories: &mut [Memory]) -> Rows {
        let mut input = Rows::one(self.embeddings.row(token).into());
        for ([on_input, on_output], Memory { output, cell }) in self.layers.iter().zip(memories) {
            let mut gates = on_input.apply(&input).plus(1.0, &on_output.apply(output)).values;
            let mut quarters = gates.chunks_exact_mut(cell.len());
            let [admit, keep, news, show] = [(); 4].map(|()| quarters.next().unwrap_or_default());
            [&mut *admit, keep, show].into_iter().for_each(|gate| Sigmoid {}.map_mut(gate));
            Tanh {}.map_mut(news);
            for (at, value) in cell.iter_mut().enumerate() {
                *value = keep[at] * *value + admit[at] * news[at];
                output.values[at] = show[at] * value.tanh();
            }
            input = output.clone();
        }
        self.text.apply(&input)
    }
}

/// The index of the highest.
pub(super) fn best(scores: &[f32]) -> usize {
    (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
}
