//! SigLIP's tower for descriptions.

use std::io::{self, Seek, Write};

use super::siglip::{Tower, unit};
use super::tokenizer::Tokenizer;
use crate::network::{Linear, Rows, Scope};
use crate::tensors::{TensorWriter, Tensors};

const END_TOKEN: u32 = 1;
const PADDING_TOKEN: u32 = 0;

/// A blurred or empty picture fits every description a little, and would be the chance match for all
/// that is absent. So this much of an average description is taken from each.
const AVERAGE_SHARE: f32 = 0.4;
const AVERAGE: &str = "text_model.average";
const AVERAGED: &str = "goat, ladder, airport, soup, teacher, trumpet, rugby, glacier, lorry, hat, \
    garden, bakery, clock, parade, cave, farmer, lamp, rabbit, canal, bread, museum, climbing, \
    laughing, fog, workshop, key, bus stop, judge, a woman opening a parcel, a boy flying a kite, \
    workers on a roof, a close-up of a hand";

/// Makes vectors of descriptions.
pub struct TextEncoder {
    /// The table of tokens is most of the model, so it stays on the disk.
    tensors: Tensors,
    tokenizer: Tokenizer,
    tower: Tower,
    head: Linear,
}

impl TextEncoder {
    /// From a prepared model.
    pub fn load(tensors: Tensors) -> io::Result<Self> {
        let scope = Scope::of(&tensors, "text_model");
        let (tower, head) =
            (Tower::load(&scope, "final_layer_norm")?, Linear::load(&scope.at("head"))?);
        Ok(Self { tokenizer: Tokenizer::load(&tensors)?, tower, head, tensors })
    }

    /// The last step in preparing a model.
    pub(crate) fn write_average(
        &self,
        out: &mut TensorWriter<impl Write + Seek>,
    ) -> io::Result<()> {
        let (texts, mut average) =
            (AVERAGED.split(", "), Rows::zeros(1, self.tower.positions.width));
        let share = (texts.clone().count() as f32).recip();
        for text in texts {
            average = average.plus(share, &self.as_trained(text)?);
        }
        out.append(AVERAGE, &[], &average.values)
    }

    /// Only the first 63 tokens count, which are about 45 words.
    pub fn encode(&self, text: &str) -> io::Result<Vec<f32>> {
        let average = Rows::one(self.tensors.read(AVERAGE)?);
        Ok(unit(self.as_trained(text)?.plus(-AVERAGE_SHARE, &average)).values)
    }

    fn as_trained(&self, text: &str) -> io::Result<Rows> {
        // It was trained on lower case that is padded to one length, and fails on anything else.
        let (length, mut tokens) =
            (self.tower.positions.count(), self.tokenizer.tokens(&text.to_lowercase()));
        tokens.truncate(length - 1);
        tokens.push(END_TOKEN);
        tokens.resize(length, PADDING_TOKEN);

        let table = Scope::of(&self.tensors, "text_model.embeddings.token_embedding");
        let mut embedded = Rows::zeros(0, self.tower.positions.width);
        for token in tokens.into_iter().map(|it| it as usize) {
            embedded.values.extend(table.some_rows("weight", token..token + 1)?.values);
        }
        let last = Rows::one(self.tower.apply(embedded).row(length - 1).into());
        Ok(unit(self.head.apply(&last)))
    }
}
