//! The queue's jobs, a page at a time.

use rusqlite::Connection;

use super::codes::{JobKind, Stage};
use super::job::{QueuedJob, SELECT};
use crate::connection::Catalog;
use crate::error::Result;

/// The first jobs of one kind at one stage.
pub(super) fn first_at(
    sql: &Connection,
    (stage, kind): (Stage, JobKind),
    most: u32,
) -> Result<Vec<QueuedJob>> {
    let mut jobs = Vec::new();
    for state in stage.states() {
        jobs.extend(in_order(sql, (state, kind), 0, most - jobs.len() as u32)?);
    }
    Ok(jobs)
}

/// Jobs of one kind in one state: the next to run, or the last to end, first.
fn in_order(
    sql: &Connection,
    (state, kind): (u8, JobKind),
    offset: u32,
    limit: u32,
) -> Result<Vec<QueuedJob>> {
    let way = if Stage::of_state(state)?.has_ended() { "DESC" } else { "" };
    let mut select = sql.prepare_cached(&format!(
        "{SELECT} WHERE state = ? AND kind = ?
         ORDER BY owner {way}, is_local {way}, crashes {way}, is_routine {way}, jobs.id {way}
         LIMIT ? OFFSET ?"
    ))?;
    let jobs = select.query_map((state, kind, limit, offset), QueuedJob::from_row)?;
    Ok(jobs.collect::<Result<_, _>>()?)
}

impl Catalog {
    /// The jobs of a kind that have not ended.
    pub fn unfinished_jobs(&self, kind: JobKind) -> Result<Vec<QueuedJob>> {
        self.read(|sql| {
            let stages = Stage::ALL.iter().filter(|stage| !stage.has_ended());
            let lists = stages.map(|&stage| first_at(sql, (stage, kind), u32::MAX));
            Ok(lists.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    /// How many jobs are at the wanted stages, and at most `limit` of them from `offset` on, in the
    /// order of [`queue_summary`](Self::queue_summary).
    pub fn queued_jobs(
        &self,
        is_wanted: impl Fn(Stage) -> bool,
        offset: usize,
        limit: usize,
    ) -> Result<(usize, Vec<QueuedJob>)> {
        const COUNT: &str =
            "SELECT coalesce(sum(count), 0) FROM job_counts WHERE state = ? AND kind = ?";
        let at_most = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let stages = Stage::ALL.iter().filter(|&&stage| is_wanted(stage));
        let groups = stages.flat_map(|&stage| {
            JobKind::ALL.iter().flat_map(move |&kind| stage.states().map(move |it| (it, kind)))
        });
        self.read(|sql| {
            let (mut total, mut jobs) = (0, Vec::new());
            for group in groups {
                let count: u32 = sql.prepare_cached(COUNT)?.query_row(group, |row| row.get(0))?;
                let skipped = at_most(offset.saturating_sub(total));
                if skipped < count {
                    jobs.extend(in_order(sql, group, skipped, at_most(limit - jobs.len()))?);
                }
                total += count as usize;
            }
            Ok((total, jobs))
        })
    }
}
