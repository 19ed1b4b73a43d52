//! A made-up language: short words are common, as they are in real ones.

use rushes_catalog::Word;

use crate::archive::Dice;

const VOCABULARY: usize = 50_000;
/// About as common as they are in English.
const VOWELS: &[u8] = b"eeeaaooiiu";
const CONSONANTS: &[u8] = b"tttnnsshhrrddllcmwfgypbvk";
/// 150 a minute.
const WORD_US: i64 = 400_000;

pub(super) struct Language {
    /// The commonest first.
    words: Vec<String>,
    /// By Zipf's law, how often each or an earlier one is said.
    shares: Vec<f64>,
}

impl Language {
    pub(super) fn new(dice: &mut Dice) -> Self {
        let words = (1..=VOCABULARY).map(|rank| {
            let (length, first) = (2 + rank.ilog(6) as u64 + dice.below(2), dice.below(2));
            let length = if [5, 9].contains(&rank) { 1 } else { length };
            let letter = |at| char::from(dice.pick([VOWELS, CONSONANTS][(at % 2) as usize]));
            String::from_iter((first..first + length).map(letter))
        });
        let words = words.collect();
        let sums = (1..=VOCABULARY).scan(0.0, |sum, rank| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        });
        Self { words, shares: sums.collect() }
    }

    pub(super) fn commonest(&self, count: usize) -> &[String] {
        &self.words[..count]
    }

    /// Talk without a pause, in a clip at 25 frames a second.
    pub(super) fn speak(&self, time_us: std::ops::Range<i64>, dice: &mut Dice) -> Vec<Word> {
        Vec::from_iter(time_us.step_by(WORD_US as usize).map(|start_us| {
            let share =
                dice.below(1 << 40) as f64 / (1u64 << 40) as f64 * self.shares[VOCABULARY - 1];
            let text = self.words[self.shares.partition_point(|&it| it < share)].clone();
            let text = text + dice.pick(&["", "", "", "", "", "", "", "", ",", "."]);
            let end_us = start_us + WORD_US - 80_000;
            let [frame, last_frame] = [start_us, end_us].map(|us| us as u64 / 40_000);
            Word { text, start_us, end_us, frame, last_frame }
        }))
    }
}
