//! Reading the vectors of likely moments, and making one hit of neighbours that match.

use rusqlite::{Connection, OptionalExtension};

use super::found::{Moment, Probe};
use super::sketches::Candidate;
use crate::analyses::AnalysisKind;
use crate::analyses::vectors::dot;
use crate::error::Result;

/// Twice this many are read whatever they turn out to be. From a disk, each takes 0.1 ms.
const FIRST_BATCH: usize = 1024;

/// Those that match, each by itself. It reads the likeliest first, in batches that double, and stops
/// when one has no match.
pub(super) fn rescore(
    sql: &Connection,
    probe: &Probe,
    mut candidates: Vec<Candidate>,
) -> Result<Vec<Moment>> {
    candidates.sort_unstable_by(Candidate::likelier);
    let (mut moments, mut done) = (Vec::new(), 0);
    while done < candidates.len() {
        let end = candidates.len().min(FIRST_BATCH.max(2 * done));
        let found = matching(sql, probe, &mut candidates[done..end])?;
        if found.is_empty() && done > 0 {
            break;
        }
        moments.extend(found);
        done = end;
    }
    Ok(moments)
}

fn matching(sql: &Connection, probe: &Probe, candidates: &mut [Candidate]) -> Result<Vec<Moment>> {
    // In the order of the file.
    candidates.sort_unstable_by_key(|it| it.id);
    let mut select = sql.prepare_cached(
        "SELECT vector, first_frame, frame, last_frame, time_us FROM seen_moments WHERE id = ?",
    )?;
    let mut moments = Vec::new();
    for &mut Candidate { clip, id, part_start, .. } in candidates {
        let found = select.query_row([id], |row| {
            let score = dot(row.get_ref(0)?.as_blob()?, &probe.vector);
            if score < probe.least_score || score.is_nan() {
                return Ok(None);
            }
            let frame =
                |column| row.get(column).map(|it| part_start.frame.saturating_add_signed(it));
            Ok(Some(Moment {
                id: clip,
                kind: AnalysisKind::Pictures,
                frame: frame(2)?,
                first_frame: frame(1)?,
                last_frame: frame(3)?,
                time_s: part_start.time_us.saturating_add(row.get(4)?) as f64 / 1e6,
                score: score.min(1.0),
                text: None,
                before: String::new(),
                after: String::new(),
            }))
        });
        moments.extend(found.optional()?.flatten());
    }
    Ok(moments)
}

/// Each run of moments that touch becomes one, at its best frame. The best come first.
pub(super) fn join_neighbours(mut moments: Vec<Moment>) -> Vec<Moment> {
    moments.sort_unstable_by_key(|it| (it.id, it.first_frame));
    moments.dedup_by(|next, run| {
        let touches = next.id == run.id && next.first_frame <= run.last_frame.saturating_add(1);
        if touches {
            run.last_frame = run.last_frame.max(next.last_frame);
            if next.score > run.score {
                (run.frame, run.time_s, run.score) = (next.frame, next.time_s, next.score);
            }
        }
        touches
    });
    moments.sort_by(|a, b| b.score.total_cmp(&a.score));
    moments
}
