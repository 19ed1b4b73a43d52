//! Telling a drone's or a dashboard camera's readings, which they write as subtitles, from speech.

use super::cues::{Cue, cues_in};
use super::markup::words_in;
use crate::sheet::Encoding;

const CUES_JUDGED: usize = 16;
const LEAST_NUMBERS: usize = 4;
/// What DJI, Autel and flying goggles call their readings.
const LABELS: [&str; 10] = [
    "barometer",
    "bitrate",
    "difftime",
    "ev",
    "fnum",
    "gps",
    "iso",
    "latitude",
    "shutter",
    "uavbat",
];

/// Whether subtitles are a machine's readings. The first few kilobytes of a file will do.
pub fn is_telemetry(start: &[u8]) -> bool {
    are_readings(&cues_in(&Encoding::default().decode(start).0))
}

/// Most have several numbers, and either known labels or the very words of the cue before.
pub(super) fn are_readings(cues: &[Cue]) -> bool {
    let forms = Vec::from_iter(cues.iter().take(CUES_JUDGED).map(form_of));
    let is_reading = |&at: &usize| {
        let (labels, numbers) = &forms[at];
        let known = LABELS.iter().filter(|&known| labels.iter().any(|it| it == known)).count();
        let is_repeated = at > 0 && forms[at - 1] == forms[at];
        *numbers >= LEAST_NUMBERS && ((known >= 2 && 2 * numbers >= labels.len()) || is_repeated)
    };
    2 * (0..forms.len()).filter(is_reading).count() > forms.len()
}

/// A cue's runs of letters, and how many runs of digits it has.
fn form_of(cue: &Cue) -> (Vec<String>, usize) {
    let words = Vec::from_iter(words_in(&cue.text).into_iter().map(|it| it.text.to_lowercase()));
    let text = words.join(" ");
    let runs = |of: fn(char) -> bool| text.split(move |it| !of(it)).filter(|it| !it.is_empty());
    (runs(char::is_alphabetic).map(Into::into).collect(), runs(char::is_numeric).count())
}
