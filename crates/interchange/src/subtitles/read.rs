//! Reading SRT and WebVTT as words, each with its time in a clip.

use std::ops::Range;

use rushes_media::Timecode;

use super::cues::{Cue, cues_in, is_vtt};
use super::markup::{CueWord, words_in};
use super::telemetry::are_readings;
use crate::Refusal;
use crate::sheet::Encoding;

/// The most that is read. A feature film's subtitles take a hundredth of this.
pub const MAX_SUBTITLE_BYTES: usize = 16 << 20;
/// Times are counted among them. A day of speech has a quarter as many.
const MAX_WORDS: usize = 1_000_000;
const SECOND_US: i64 = 1_000_000;
const HOUR_US: i64 = 3600 * SECOND_US;
/// A rolling caption follows the one before within this time.
const MOST_ROLL_GAP_US: i64 = SECOND_US / 4;
/// Captions roll if one cue in so many carries on the one before, and more than one repeats anything.
const CUES_PER_ROLL: usize = 4;
/// Nobody speaks faster.
const SHORTEST_WORD_US: i64 = SECOND_US / 8;

/// One word of a clip's subtitles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubtitleWord {
    /// With its capitals and punctuation. In a script without spaces, it is a whole line.
    pub text: String,
    /// From the clip's first frame. Unless the cue says, its words share its time by their lengths.
    pub start_us: i64,
    /// No later than the next word starts, unless that is another speaker's.
    pub end_us: i64,
}

/// What the times in subtitles may count from.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SubtitleClock {
    /// The time of the clip's first frame. That is 0, but for a track, which has its file's times.
    pub start_us: i64,
    /// How long the clip lasts. What comes after is left out.
    pub duration_us: Option<i64>,
    /// That of its first frame, from which an editor's export counts.
    pub timecode: Option<Timecode>,
}

struct Caption {
    start_us: i64,
    end_us: i64,
    words: Vec<CueWord>,
}

/// The words of SRT or WebVTT, cue by cue in order of time. A machine's [readings](super::is_telemetry) have none.
pub fn read_subtitles(bytes: &[u8], clock: SubtitleClock) -> Result<Vec<SubtitleWord>, Refusal> {
    let (text, _) = Encoding::default().decode(bytes);
    if bytes.len() > MAX_SUBTITLE_BYTES || text.split_whitespace().nth(MAX_WORDS).is_some() {
        return Err(Refusal(format!(
            "it is over {} MiB or {MAX_WORDS} words. Check that it is the subtitles of one clip",
            MAX_SUBTITLE_BYTES >> 20
        )));
    }
    let mut cues = cues_in(&text);
    if cues.is_empty() && !text.trim().is_empty() && !is_vtt(&text) {
        return Err(Refusal(
            "it has no line of times, such as 00:00:01,000 --> 00:00:02,000. \
             Save it again as SRT or WebVTT, in UTF-8"
                .into(),
        ));
    }
    if are_readings(&cues) {
        return Ok(Vec::new());
    }
    cues.sort_by_key(|cue| cue.start_us);
    let mut captions = Vec::from_iter(cues.into_iter().map(Caption::of));
    captions.retain(|caption| !caption.words.is_empty());
    drop_repeated_words(&mut captions);
    let (start_us, had_any) = (clock.zero_us(&captions), !captions.is_empty());
    let end_us = clock.duration_us.map_or(i64::MAX, |us| start_us.saturating_add(us));
    captions.retain(|it| it.is_shown_in(start_us..end_us));
    if had_any && captions.is_empty() {
        return Err(Refusal(
            "its times lie outside the clip. Export it with times from zero, or from the clip's timecode"
                .into(),
        ));
    }
    Ok(timed_words(captions, start_us, end_us))
}

impl Caption {
    fn of(Cue { start_us, end_us, text }: Cue) -> Self {
        Self { start_us, end_us: end_us.max(start_us), words: words_in(&text) }
    }

    fn is_shown_in(&self, us: Range<i64>) -> bool {
        self.start_us < us.end && (self.end_us > us.start || self.start_us >= us.start)
    }

    /// How many of its words are the last lines of the one before, which are still on screen.
    fn carried_over(&self, before: &Self) -> usize {
        let is_its_start = |&from: &usize| {
            let (old, mut new) = (&before.words[from..], self.words.iter());
            old[0].starts_line
                && old.iter().all(|old| new.next().is_some_and(|it| it.text == old.text))
        };
        let follows = self.start_us <= before.end_us + MOST_ROLL_GAP_US;
        let from = (0..before.words.len()).filter(|_| follows).find(is_its_start);
        from.map_or(0, |from| before.words.len() - from)
    }
}

/// Rolling captions show each line twice. In others, what is written twice was said twice.
fn drop_repeated_words(captions: &mut Vec<Caption>) {
    let carried = Vec::from_iter(captions.windows(2).map(|pair| pair[1].carried_over(&pair[0])));
    let pairs = captions.iter().skip(1).zip(&carried);
    let rolls = pairs.filter(|&(it, carried)| (1..it.words.len()).contains(carried)).count();
    let repeats = carried.iter().filter(|&&words| words > 0).count();
    if repeats > 1 && rolls * CUES_PER_ROLL >= captions.len() {
        for (caption, carried) in captions.iter_mut().skip(1).zip(carried) {
            caption.words.drain(..carried);
        }
        captions.retain(|caption| !caption.words.is_empty());
    }
}

impl SubtitleClock {
    /// The time that subtitles give the first frame. If they run past the clip's end, that may be
    /// its timecode, or the whole hour at which a timeline starts.
    fn zero_us(self, captions: &[Caption]) -> i64 {
        let (Some(first), Some(last), Some(duration_us)) =
            (captions.first(), captions.last(), self.duration_us)
        else {
            return self.start_us;
        };
        let fits_from = |zero_us: i64, caption: &Caption| {
            (0..duration_us).contains(&caption.start_us.saturating_sub(zero_us))
        };
        if fits_from(self.start_us, last) {
            return self.start_us;
        }
        // A cue's time is cut to the millisecond, and a frame's is not.
        let timecode = self.timecode.map(|it| label_us(it) / 1000 * 1000);
        // A timeline's subtitles may start before a clip that is cut from it.
        let is_cut_at = |us: i64| {
            !fits_from(self.start_us, first)
                && captions.iter().any(|it| it.is_shown_in(us..us.saturating_add(duration_us)))
        };
        let timecode = timecode.filter(|&us| us > 0 && (fits_from(us, first) || is_cut_at(us)));
        let hour =
            Some(first.start_us / HOUR_US * HOUR_US).filter(|&us| us > 0 && fits_from(us, first));
        timecode.or(hour).unwrap_or(self.start_us)
    }
}

/// A timecode as if it were the time of day.
fn label_us(timecode: Timecode) -> i64 {
    let label = timecode.to_string();
    let fields = Vec::from_iter(label.split([':', ';']).flat_map(str::parse::<i64>));
    let [hours, minutes, seconds, frames] = fields[..] else { return 0 };
    (3600 * hours + 60 * minutes + seconds) * SECOND_US
        + frames * SECOND_US / i64::from(timecode.label_fps())
}

/// A caption often stays on screen after it is spoken, so it ends when the next starts. If that leaves no
/// time to say it, two people are talking at once.
fn timed_words(captions: Vec<Caption>, zero_us: i64, clip_end_us: i64) -> Vec<SubtitleWord> {
    let (mut timed, mut captions) = (Vec::new(), captions.into_iter().peekable());
    while let Some(Caption { start_us, mut end_us, mut words }) = captions.next() {
        let mut start_us = start_us.max(zero_us);
        while let Some(mut other) = captions.next_if(|it| it.start_us <= start_us) {
            end_us = end_us.max(other.end_us);
            words.append(&mut other.words);
        }
        let said_us = start_us.saturating_add(words.len() as i64 * SHORTEST_WORD_US);
        let next_us = captions.peek().map(|it| it.start_us).filter(|&us| us >= said_us);
        let end_us = end_us.min(next_us.unwrap_or(clip_end_us));
        let mut runs = words.chunk_by(|_, word| word.start_us.is_none()).peekable();
        while let Some(run) = runs.next() {
            let inside = |us: Option<i64>, least_us| us.map(|us| us.min(end_us).max(least_us));
            let from_us = inside(run[0].start_us, start_us).unwrap_or(start_us);
            start_us = inside(runs.peek().and_then(|it| it[0].start_us), from_us).unwrap_or(end_us);
            timed.extend(spread(run, from_us - zero_us, start_us - zero_us));
        }
    }
    timed
}

fn spread(words: &[CueWord], start_us: i64, end_us: i64) -> impl Iterator<Item = SubtitleWord> {
    let length = |word: &CueWord| word.text.chars().count() as i128 + 1;
    let whole: i128 = words.iter().map(length).sum();
    let time_us = move |at: i128| start_us + (i128::from(end_us - start_us) * at / whole) as i64;
    words.iter().scan(0, move |at, word| {
        let start_us = time_us(std::mem::replace(at, *at + length(word)));
        Some(SubtitleWord { text: word.text.clone(), start_us, end_us: time_us(*at) })
    })
}
