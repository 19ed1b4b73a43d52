//! Cancelling, retrying and clearing jobs.

use std::path::Path;

use rusqlite::{Connection, Params};

use super::codes::{
    CANCELLED, DISCARD, DONE, FAILED, HELD, JobKind, RUNNING, SENT, Stop, TAKEN, WAITING, is_known,
};
use super::job::{BatchId, JobId, QueuedJob, SELECT};
use crate::connection::Catalog;
use crate::connection::Durability::Flushed;
use crate::error::Result;
use crate::ids::ClipId;

/// Forgets the jobs with this number in a column. One that is running is stopped by its owner first.
pub(super) fn discard(sql: &Connection, column: &str, number: i64) -> Result<()> {
    let these = format!("{column} = ? AND {}", is_known());
    let delete = format!("DELETE FROM jobs WHERE {these} AND +state != {RUNNING}");
    sql.prepare_cached(&delete)?.execute([number])?;
    let stop = format!("UPDATE jobs SET cancel_asked = {DISCARD} WHERE {these}");
    Ok(sql.prepare_cached(&stop)?.execute([number]).map(drop)?)
}

/// A statement that makes some jobs urgent.
pub(super) fn making_urgent(these: &str) -> String {
    format!(
        "UPDATE jobs SET is_routine = 0
         WHERE {these} AND is_routine AND +state NOT IN ({FAILED}, {CANCELLED}, {DONE})"
    )
}

pub(crate) fn discard_jobs_of_clip(sql: &Connection, clip: ClipId) -> Result<()> {
    discard(sql, "clip_id", clip)
}

/// Forgets the scans that read nothing but unwanted paths.
pub(crate) fn discard_scans(sql: &Connection, is_unwanted: impl Fn(&Path) -> bool) -> Result<()> {
    let mut select = sql.prepare(&format!("{SELECT} WHERE kind = ? AND paths != x''"))?;
    let scans = select.query_map([JobKind::Scan], QueuedJob::from_row)?;
    for scan in scans.collect::<Result<Vec<_>, _>>()? {
        if scan.request.inputs.iter().all(|path| is_unwanted(path)) {
            discard(sql, "id", scan.id)?;
        }
    }
    Ok(())
}

impl Catalog {
    /// Cancels a job, or all of them. One that is running is stopped by its owner.
    pub fn cancel_jobs(&self, id: Option<JobId>) -> Result<()> {
        let cancel = format!(
            "UPDATE jobs SET cancel_asked = iif(state = {RUNNING}, max(cancel_asked, ?), 0),
                 owner = iif(state = {RUNNING}, owner, NULL), messages = '[]',
                 state = iif(state = {RUNNING}, state, {CANCELLED})
             WHERE state IN ({RUNNING}, {WAITING}, {HELD}, {SENT}, {TAKEN}) AND coalesce(id = ?, 1)"
        );
        self.change_known_jobs(&cancel, (Stop::Cancel, id))
    }

    /// Queues again a job that failed or was cancelled, or every job that failed.
    pub fn retry_jobs(&self, id: Option<JobId>) -> Result<()> {
        let these =
            format!("state IN ({FAILED}, {CANCELLED}) AND coalesce(id = ?, state = {FAILED})");
        self.retry(&these, [id])
    }

    /// Queues again every job that was cancelled.
    pub fn retry_cancelled_jobs(&self) -> Result<()> {
        self.retry(&format!("state = {CANCELLED}"), ())
    }

    /// Queues again the jobs that failed by a fault in some other build than this.
    pub fn retry_faults_of_other_builds(&self, build: &str) -> Result<()> {
        self.retry(&format!("state = {FAILED} AND failed_in_build != ?"), [build])
    }

    /// Puts the unfinished jobs of a job's batch before those that are not urgent.
    pub fn make_batch_urgent(&self, id: JobId) -> Result<()> {
        let these = "batch_id = (SELECT batch_id FROM jobs WHERE id = ?) AND clip_id NOT NULL";
        self.change_known_jobs(&making_urgent(these), [id])
    }

    /// Forgets the jobs that have ended, of one batch or of all.
    pub fn clear_jobs(&self, batch: Option<BatchId>) -> Result<()> {
        let delete = format!(
            "DELETE FROM jobs WHERE state IN ({FAILED}, {CANCELLED}, {DONE}) AND coalesce(batch_id = ?, 1)"
        );
        self.change_known_jobs(&delete, [batch])
    }

    /// Whether any job of a batch is still to end.
    pub fn has_unfinished_jobs(&self, batch: BatchId) -> Result<bool> {
        let select = format!(
            "SELECT 1 FROM jobs WHERE batch_id = ?
                 AND (state IN ({WAITING}, {HELD}, {SENT}, {TAKEN})
                     OR (state = {RUNNING} AND NOT cancel_asked))"
        );
        self.read(|sql| Ok(sql.prepare_cached(&select)?.exists([batch])?))
    }

    fn retry(&self, condition: &str, parameters: impl Params) -> Result<()> {
        let retry = format!(
            "UPDATE jobs SET state = {WAITING}, crashes = 0, messages = '[]', failed_in_build = NULL,
                 is_local = 0
             WHERE {condition}"
        );
        self.change_known_jobs(&retry, parameters)
    }

    /// Runs a statement that ends in a condition.
    fn change_known_jobs(&self, statement: &str, parameters: impl Params) -> Result<()> {
        let statement = format!("{statement} AND {}", is_known());
        self.transact(Flushed, |sql| Ok(sql.execute(&statement, parameters).map(drop)?))
    }
}
