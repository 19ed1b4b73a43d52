//! A clip can have speech and subtitles that say the same. A phrase that is in both is one moment.

use rusqlite::Connection;

use super::passages::Text;
use super::phrase::Match;
use crate::error::Result;

/// A subtitle's words are spread over its time, so each may be this far from when it is said.
const SAME_WORDS_MS: u32 = 5000;

/// Takes a clip's matches, each with the number of its text, in order of text and then of place.
/// Leaves them in order of time, without those that repeat one in an earlier text.
pub(super) fn remove_echoes(
    sql: &Connection,
    texts: &[Text],
    matches: &mut Vec<(usize, Match)>,
) -> Result<()> {
    if matches.first().map(|it| it.0) == matches.last().map(|it| it.0) {
        return Ok(());
    }
    let mut kept: Vec<(u32, (usize, Match))> = Vec::new();
    for own in matches.chunk_by(|a, b| a.0 == b.0) {
        let (earlier, mut next) = (kept.len(), 0);
        for found in own {
            let time_ms = texts[found.0].time_ms(sql, found.1.bytes.start)?;
            while next < earlier && kept[next].0.saturating_add(SAME_WORDS_MS) < time_ms {
                next += 1;
            }
            // Each has at most one echo in a text.
            if next < earlier && kept[next].0.abs_diff(time_ms) <= SAME_WORDS_MS {
                next += 1;
            } else {
                kept.push((time_ms, found.clone()));
            }
        }
        kept.sort_by_key(|it| it.0);
    }
    *matches = kept.into_iter().map(|(_, found)| found).collect();
    Ok(())
}
