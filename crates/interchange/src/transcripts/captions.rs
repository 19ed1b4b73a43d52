//! Words into captions that can be read: two short lines, broken where the speaker breaks.

const LINE_CHARS: usize = 42;
const LONGEST_US: i64 = 7_000_000;
/// One stays this long if the next leaves it room.
const SHORTEST_US: i64 = 1_000_000;
const PAUSE_US: i64 = 800_000;
/// A shorter sentence shares its caption with the next.
const SHORT_SENTENCE_CHARS: usize = 16;

/// A word of a transcript.
#[derive(Clone, Copy, Debug)]
pub struct TimedWord<'a> {
    /// With its capitals and punctuation.
    pub text: &'a str,
    /// From the clip's first frame. If it is before that of the word before, it is another speaker's.
    pub start_us: i64,
    /// Likewise.
    pub end_us: i64,
}

/// Each ends after it starts. Only those of people who talk at once overlap.
pub(super) struct Caption<'a> {
    pub(super) start_ms: i64,
    pub(super) end_ms: i64,
    /// One or two.
    pub(super) lines: Vec<&'a [TimedWord<'a>]>,
}

impl TimedWord<'_> {
    /// Whether it comes after less than this pause, and is not another speaker's that overlaps.
    pub(super) fn follows(&self, last: &TimedWord<'_>, pause_us: i64) -> bool {
        (last.start_us..last.end_us.saturating_add(pause_us)).contains(&self.start_us)
    }

    pub(super) fn ends_sentence(&self) -> bool {
        let bare = self.text.trim_end_matches(['"', '\'', '”', '’', '»', ')', '」']);
        let is_title = ["Mr.", "Mrs.", "Ms.", "Dr.", "St."].contains(&bare);
        bare.ends_with(['.', '?', '!', '…', '。', '？', '！']) && !is_title
    }
}

fn width(words: &[TimedWord<'_>]) -> usize {
    words.iter().map(|word| word.text.chars().count() + 1).sum::<usize>().saturating_sub(1)
}

/// One line if that is short enough, and otherwise two that are as even as can be.
fn lines<'a>(words: &'a [TimedWord<'a>]) -> Vec<&'a [TimedWord<'a>]> {
    let halves =
        (1..words.len()).filter(|_| width(words) > LINE_CHARS).map(|at| words.split_at(at));
    let best = halves.min_by_key(|(first, second)| width(first).max(width(second)));
    best.map_or(vec![words], |(first, second)| vec![first, second])
}

/// Whether the last of some words belongs in the caption of the others.
fn fits(words: &[TimedWord<'_>]) -> bool {
    let [.., last, next] = words else { return true };
    next.follows(last, PAUSE_US)
        && next.end_us.saturating_sub(words[0].start_us) <= LONGEST_US
        && !(last.ends_sentence() && width(&words[..words.len() - 1]) >= SHORT_SENTENCE_CHARS)
        && lines(words).iter().all(|line| width(line) <= LINE_CHARS)
}

pub(super) fn captions<'a>(
    mut words: &'a [TimedWord<'a>],
    duration_us: Option<i64>,
) -> Vec<Caption<'a>> {
    let mut runs = Vec::new();
    while !words.is_empty() {
        let count = (1..words.len()).find(|&at| !fits(&words[..=at])).unwrap_or(words.len());
        runs.extend(words.split_off(..count));
    }
    runs.sort_by_key(|own| own[0].start_us);
    let mut earliest_ms = 0;
    Vec::from_iter(runs.iter().enumerate().map(|(at, own)| {
        let (first, last) = (own[0], own[own.len() - 1]);
        let held_us =
            first.start_us.saturating_add(SHORTEST_US).min(duration_us.unwrap_or(i64::MAX));
        let next_us = runs.get(at + 1).map_or(i64::MAX, |next| next[0].start_us);
        let is_interrupted = next_us < last.start_us;
        let end_us =
            if is_interrupted { last.end_us } else { last.end_us.max(held_us).min(next_us) };
        let start_ms = (first.start_us / 1000).max(earliest_ms);
        let end_ms = (end_us / 1000).max(start_ms + 1);
        earliest_ms = if is_interrupted { start_ms } else { end_ms };
        Caption { start_ms, end_ms, lines: lines(own) }
    }))
}
