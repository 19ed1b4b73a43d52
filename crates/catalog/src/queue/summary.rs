//! The queue as a whole: its counts, a few of its jobs, and whether it is paused.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::codes::{JobKind, SENT, Stage, TAKEN, is_known};
use super::job::QueuedJob;
use super::listing::first_at;
use crate::connection::Catalog;
use crate::connection::Durability::Flushed;
use crate::error::Result;

/// The queue at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueueSummary {
    /// Whether a person has paused it.
    pub is_paused: bool,
    /// The next to run and the last to end.
    pub jobs: Vec<QueuedJob>,
    pub(crate) counts: BTreeMap<(JobKind, Stage), usize>,
    farm_counts: BTreeMap<(JobKind, Stage), usize>,
}

impl QueueSummary {
    /// How many jobs of a kind are at a stage.
    pub fn count(&self, kind: JobKind, stage: Stage) -> usize {
        self.counts.get(&(kind, stage)).copied().unwrap_or(0)
    }

    /// How many of those are on the farm.
    pub fn count_on_farm(&self, kind: JobKind, stage: Stage) -> usize {
        self.farm_counts.get(&(kind, stage)).copied().unwrap_or(0)
    }
}

pub(super) fn is_paused(sql: &Connection) -> Result<bool> {
    Ok(sql.prepare_cached("SELECT is_queue_paused FROM state")?.query_row((), |row| row.get(0))?)
}

impl Catalog {
    /// The counts, and at most `most` jobs of each kind at each stage.
    pub fn queue_summary(&self, most: u32) -> Result<QueueSummary> {
        self.read(|sql| {
            let mut jobs = Vec::new();
            for &stage in Stage::ALL {
                for &kind in JobKind::ALL {
                    jobs.extend(first_at(sql, (stage, kind), most)?);
                }
            }
            let select = format!("SELECT kind, state, count FROM job_counts WHERE {}", is_known());
            let mut select = sql.prepare_cached(&select)?;
            let (mut counts, mut farm_counts) = (BTreeMap::new(), BTreeMap::new());
            for row in select.query_map((), |row| row.try_into())? {
                let (kind, state, count): (JobKind, u8, u32) = row?;
                let group = (kind, Stage::of_state(state)?);
                *counts.entry(group).or_default() += count as usize;
                farm_counts
                    .extend(matches!(state, SENT | TAKEN).then_some((group, count as usize)));
            }
            Ok(QueueSummary { is_paused: is_paused(sql)?, jobs, counts, farm_counts })
        })
    }

    /// Whether a person has paused the queue.
    pub fn is_queue_paused(&self) -> Result<bool> {
        self.read(is_paused)
    }

    /// How often a person has resumed it, paused or not.
    pub fn queue_resumes(&self) -> Result<i64> {
        const SELECT: &str = "SELECT queue_resumes FROM state";
        self.read(|sql| Ok(sql.prepare_cached(SELECT)?.query_row((), |row| row.get(0))?))
    }

    /// Records a pause, which lasts until it is changed, or a resume.
    pub fn set_queue_paused(&self, is_paused: bool) -> Result<()> {
        const UPDATE: &str =
            "UPDATE state SET is_queue_paused = ?1, queue_resumes = queue_resumes + (NOT ?1)";
        self.transact(Flushed, |sql| Ok(sql.execute(UPDATE, [is_paused]).map(drop)?))
    }
}
