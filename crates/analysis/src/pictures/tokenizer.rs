//! Text to tokens by byte-pair merges, with bytes for the characters that have no token.
//!
//! The published file is 34 MB of JSON, too slow to read for each search. A prepared model has it as
//! three sorted tables.

use std::collections::HashMap;
use std::io::{self, Seek, Write};

use serde::Deserialize;

use crate::tensors::{TensorWriter, Tensors, invalid};

/// Stands for a space.
pub(crate) const WORD_START: char = '▁';
/// Far more than the model reads. It bounds the merging, whose time goes with the square.
const MOST_CHARACTERS: usize = 500;

/// The part of a `tokenizer.json` that we need.
#[derive(Deserialize)]
pub(crate) struct Published {
    pub(crate) vocab: HashMap<String, u32>,
    /// The most urgent first.
    merges: Vec<(String, String)>,
}

impl Published {
    pub(crate) fn parse(json: &[u8]) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct File {
            model: Published,
        }
        Ok(serde_json::from_slice::<File>(json)?.model)
    }
}

pub(crate) struct Tokenizer {
    /// A code point and its token.
    characters: Vec<[u32; 2]>,
    /// The token of each byte. One that always has a character's token may have 0.
    bytes: Vec<u32>,
    /// Two tokens, the rank of their merge, and the token that they make.
    merges: Vec<[u32; 4]>,
}

impl Tokenizer {
    pub(crate) fn of(Published { vocab, merges }: &Published) -> io::Result<Self> {
        let token = |piece: &str| {
            vocab.get(piece).copied().ok_or_else(|| invalid("its tokenizer merges unknown tokens"))
        };
        let character =
            |(piece, &token): (&String, _)| Some([piece.parse::<char>().ok()?.into(), token]);
        let merge = |(rank, (left, right)): (u32, &(String, String))| {
            Ok([token(left)?, token(right)?, rank, token(&format!("{left}{right}"))?])
        };
        let mut tokenizer = Self {
            characters: vocab.iter().filter_map(character).collect(),
            bytes: (0..=u8::MAX)
                .map(|byte| token(&format!("<0x{byte:02X}>")).unwrap_or(0))
                .collect(),
            merges: (0..).zip(merges).map(merge).collect::<io::Result<_>>()?,
        };
        tokenizer.characters.sort_unstable();
        tokenizer.merges.sort_unstable();
        Ok(tokenizer)
    }

    pub(crate) fn write(&self, out: &mut TensorWriter<impl Write + Seek>) -> io::Result<()> {
        out.append("tokenizer.characters", &[2], self.characters.as_flattened())?;
        out.append("tokenizer.bytes", &[], &self.bytes)?;
        out.append("tokenizer.merges", &[4], self.merges.as_flattened())
    }

    pub(super) fn load(tensors: &Tensors) -> io::Result<Self> {
        Ok(Self {
            characters: tensors.read("tokenizer.characters")?.as_chunks().0.into(),
            bytes: tensors.read("tokenizer.bytes")?,
            merges: tensors.read("tokenizer.merges")?.as_chunks().0.into(),
        })
    }

    pub(super) fn tokens(&self, text: &str) -> Vec<u32> {
        let spaced = Vec::from_iter(text.split_whitespace()).join(&WORD_START.to_string());
        let mut tokens = Vec::new();
        for character in spaced.chars().take(MOST_CHARACTERS) {
            match self.characters.binary_search_by_key(&character.into(), |[it, _]| *it) {
                Ok(at) => tokens.push(self.characters[at][1]),
                Err(_) => tokens
                    .extend(character.to_string().bytes().map(|it| self.bytes[usize::from(it)])),
            }
        }
        let merge_at = |(at, pair): (usize, &[u32])| {
            let found = self.merges.binary_search_by(|merge| merge[..2].cmp(pair)).ok()?;
            let [_, _, rank, merged] = self.merges[found];
            Some((rank, at, merged))
        };
        while let Some((_, at, merged)) = tokens.windows(2).enumerate().filter_map(merge_at).min() {
            tokens.splice(at..at + 2, [merged]);
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_urgent_merge_goes_first_and_unknown_characters_are_bytes() {
        let json = r#"{"model": {"merges": [["b", "c"], ["a", "b"], ["▁", "a"]], "vocab":
            {"a": 2, "b": 3, "c": 4, "▁": 5, "bc": 6, "ab": 7, "▁a": 8, "<0xC3>": 9, "<0xA9>": 10}}}"#;
        let tokenizer = Tokenizer::of(&Published::parse(json.as_bytes()).unwrap()).unwrap();
        assert_eq!(tokenizer.tokens(" abc \n ab a é"), [2, 6, 5, 7, 8, 5, 9, 10]);
    }
}
