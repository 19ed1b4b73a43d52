//! What has been sent to the farm for each job, and what it has reported.
//!
//! A job on the farm is held by no process. It waits again, to be finished here, when nothing that was
//! sent for it lacks a report. Tickets, purposes and reports mean nothing to the catalog.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Params};

use super::codes::{CANCELLED, SENT, TAKEN, WAITING};
use super::job::JobId;
use crate::columns::json_column;
use crate::connection::Catalog;
use crate::connection::Durability::Redoable;
use crate::error::Result;
use crate::paths;

/// One piece of a job's work, sent once.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FarmJob {
    /// What the farm knows it by.
    pub ticket: String,
    /// Which piece it is.
    pub purpose: String,
    /// The file that it writes.
    pub output: Option<PathBuf>,
    /// The workers that have declined the same piece.
    pub avoids: BTreeSet<String>,
    /// Where the farm's server has it, once that is known, or 0 if it was never sent.
    pub sequence: Option<u64>,
    /// Whether its job has been made urgent, and it has yet to be seen in an urgent queue.
    pub is_to_hurry: bool,
    /// How it ended.
    pub report: Option<String>,
}

const AWAITS_REPORT: &str =
    "EXISTS (SELECT 1 FROM farm_jobs WHERE job_id = jobs.id AND report IS NULL)";

/// Lets go of a running job that is to go on elsewhere, or on this machine.
pub(super) fn hand_on(sql: &Connection, id: JobId, is_local: bool, is_kept: bool) -> Result<()> {
    let update = format!(
        "UPDATE jobs SET is_local = ?2, crashes = crashes * ?2,
             owner = iif(?3 AND NOT cancel_asked, owner, NULL),
             state = CASE WHEN cancel_asked THEN {CANCELLED}
                          WHEN NOT ?2 AND {AWAITS_REPORT} THEN {SENT} ELSE {WAITING} END
         WHERE id = ?1"
    );
    Ok(sql.prepare_cached(&update)?.execute((id, is_local, is_kept)).map(drop)?)
}

fn bring_back(sql: &Connection, id: Option<JobId>, condition: &str) -> Result<()> {
    let update = format!(
        "UPDATE jobs SET state = {WAITING} WHERE id = ? AND state IN ({SENT}, {TAKEN}) AND {condition}"
    );
    Ok(sql.prepare_cached(&update)?.execute([id]).map(drop)?)
}

impl Catalog {
    fn farm_jobs(&self, rest: &str, parameters: impl Params) -> Result<Vec<FarmJob>> {
        let select = format!(
            "SELECT ticket, purpose, output, avoids, report, sequence, is_to_hurry FROM farm_jobs {rest}"
        );
        let of_row = |row: &rusqlite::Row<'_>| {
            Ok(FarmJob {
                ticket: row.get(0)?,
                purpose: row.get(1)?,
                output: row.get::<_, Option<_>>(2)?.map(paths::from_bytes),
                avoids: json_column(row, 3)?,
                sequence: row.get::<_, Option<i64>>(5)?.map(i64::cast_unsigned),
                is_to_hurry: row.get(6)?,
                report: row.get(4)?,
            })
        };
        self.read(|sql| {
            Ok(sql
                .prepare_cached(&select)?
                .query_map(parameters, of_row)?
                .collect::<Result<_, _>>()?)
        })
    }

    /// What has been sent for a job.
    pub fn farm_jobs_of(&self, job: JobId) -> Result<Vec<FarmJob>> {
        self.farm_jobs("WHERE job_id = ?", [job])
    }

    /// The one with a ticket, if a job wants it.
    pub fn wanted_farm_job(&self, ticket: &str) -> Result<Option<FarmJob>> {
        Ok(self.farm_jobs("WHERE ticket = ? AND job_id NOT NULL", [ticket])?.pop())
    }

    /// Where the server has those that jobs want.
    pub fn wanted_farm_sequences(&self) -> Result<HashSet<u64>> {
        const SELECT: &str =
            "SELECT sequence FROM farm_jobs WHERE job_id NOT NULL AND sequence NOT NULL";
        let sequence = |row: &rusqlite::Row<'_>| row.get(0).map(i64::cast_unsigned);
        self.read(|sql| {
            Ok(sql.prepare(SELECT)?.query_map((), sequence)?.collect::<Result<_, _>>()?)
        })
    }

    /// At most `most` that jobs are waiting for, in order of their tickets and after this one.
    pub fn awaited_farm_jobs(&self, after: &str, most: u32) -> Result<Vec<FarmJob>> {
        let rest = format!(
            "WHERE ticket > ? AND report IS NULL
                 AND (SELECT state FROM jobs WHERE id = job_id) IN ({SENT}, {TAKEN})
             ORDER BY ticket LIMIT ?"
        );
        self.farm_jobs(&rest, (after, most))
    }

    /// At most `most` that no job wants any more, and that are still to be withdrawn.
    pub fn unwanted_farm_jobs(&self, most: u32) -> Result<Vec<FarmJob>> {
        self.farm_jobs("WHERE job_id IS NULL LIMIT ?", [most])
    }

    /// At most `most` on the server whose jobs have been made urgent since, but for some tickets.
    pub fn farm_jobs_to_hurry(&self, but_for: &[String], most: u32) -> Result<Vec<FarmJob>> {
        const REST: &str = "INDEXED BY farm_jobs_to_hurry
            WHERE is_to_hurry AND job_id NOT NULL AND sequence > 0
                AND ticket NOT IN (SELECT value FROM json_each(?)) LIMIT ?";
        self.farm_jobs(REST, (serde_json::json!(but_for).to_string(), most))
    }

    /// Records where the server has one, unless another process has moved it `from` there meanwhile.
    /// Returns whether it did. One that stays where it was is no longer to be hurried.
    pub fn place_farm_job(&self, ticket: &str, from: Option<u64>, to: u64) -> Result<bool> {
        const UPDATE: &str = "UPDATE farm_jobs
            SET sequence = ?3, is_to_hurry = is_to_hurry AND sequence IS NOT ?3
            WHERE ticket = ?1 AND sequence IS ?2";
        let places = (ticket, from.map(u64::cast_signed), to.cast_signed());
        self.transact(Redoable, |sql| Ok(sql.prepare_cached(UPDATE)?.execute(places)? == 1))
    }

    /// Records what is about to be sent for a running job, in place of any with its purpose.
    pub fn add_farm_job(&self, job: JobId, sent: &FarmJob) -> Result<()> {
        let FarmJob { ticket, purpose, output, avoids, sequence, .. } = sent;
        let (output, key) =
            output.as_deref().map(|it| (paths::to_bytes(it), paths::key_of(it))).unzip();
        self.transact(Redoable, |sql| {
            sql.prepare_cached(
                "UPDATE farm_jobs SET job_id = NULL WHERE job_id = ? AND purpose = ?",
            )?
            .execute((job, purpose))?;
            sql.prepare_cached(
                "INSERT INTO farm_jobs (ticket, job_id, purpose, output, output_key, avoids, sequence)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
            )?
            .execute((
                ticket,
                job,
                purpose,
                output,
                key,
                serde_json::json!(avoids).to_string(),
                sequence.map(u64::cast_signed),
            ))?;
            Ok(())
        })
    }

    /// Stores a report, unless its ticket has one or is unknown.
    pub fn report_farm_job(&self, ticket: &str, report: &str) -> Result<()> {
        const UPDATE: &str = "UPDATE farm_jobs SET report = ?2 WHERE ticket = ?1 AND report IS NULL RETURNING job_id";
        self.transact(Redoable, |sql| {
            let job = sql.prepare_cached(UPDATE)?.query_row((ticket, report), |row| row.get(0));
            bring_back(sql, job.optional()?.flatten(), &format!("NOT {AWAITS_REPORT}"))
        })
    }

    /// Gives up on some, unless they have been moved or reported meanwhile. Their jobs wait again.
    pub fn give_up_farm_jobs(&self, sent: &[FarmJob]) -> Result<()> {
        const THESE: &str = "WHERE ticket = ? AND sequence IS ? AND report IS NULL";
        self.transact(Redoable, |sql| {
            let mut select =
                sql.prepare_cached(&format!("SELECT job_id FROM farm_jobs {THESE}"))?;
            let mut update =
                sql.prepare_cached(&format!("UPDATE farm_jobs SET job_id = NULL {THESE}"))?;
            for FarmJob { ticket, sequence, .. } in sent {
                let which = (ticket, sequence.map(u64::cast_signed));
                let job = select.query_row(which, |row| row.get(0)).optional()?;
                update.execute(which)?;
                bring_back(sql, job.flatten(), "1")?;
            }
            Ok(())
        })
    }

    /// Forgets some that have been withdrawn.
    pub fn forget_farm_jobs(&self, tickets: &[String]) -> Result<()> {
        const DELETE: &str =
            "DELETE FROM farm_jobs WHERE ticket IN (SELECT value FROM json_each(?))";
        let tickets = serde_json::json!(tickets).to_string();
        self.transact(Redoable, |sql| Ok(sql.execute(DELETE, [tickets]).map(drop)?))
    }

    /// Records that workers have these tickets and no others. Gives the job of each, if it has one.
    pub fn note_taken_farm_jobs(&self, tickets: &[String]) -> Result<Vec<Option<JobId>>> {
        const JOB: &str = "SELECT (SELECT job_id FROM farm_jobs WHERE ticket = ?)";
        let jobs: Vec<Option<JobId>> = self.read(|sql| {
            let mut select = sql.prepare_cached(JOB)?;
            let jobs = tickets.iter().map(|ticket| select.query_row([ticket], |row| row.get(0)));
            Ok(jobs.collect::<Result<_, _>>()?)
        })?;
        let taken = serde_json::json!(Vec::from_iter(jobs.iter().flatten())).to_string();
        let changed = format!(
            "SELECT id FROM jobs WHERE state = {TAKEN} AND id NOT IN (SELECT value FROM json_each(?1))
             UNION ALL
             SELECT jobs.id FROM json_each(?1) CROSS JOIN jobs ON jobs.id = value WHERE state = {SENT}"
        );
        // An idle farm is only read.
        if self.read(|sql| Ok(sql.prepare_cached(&changed)?.exists([&taken])?))? {
            let swap = format!(
                "UPDATE jobs SET state = iif(state = {SENT}, {TAKEN}, {SENT}) WHERE id IN ({changed})"
            );
            self.transact(Redoable, |sql| Ok(sql.prepare_cached(&swap)?.execute([&taken])?))?;
        }
        Ok(jobs)
    }

    /// Whether anything that was sent, and has not been withdrawn, lacks a report.
    pub fn has_unreported_farm_jobs(&self) -> Result<bool> {
        Ok(!self.farm_jobs("WHERE report IS NULL LIMIT 1", ())?.is_empty())
    }
}
