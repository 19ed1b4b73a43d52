//! Taking jobs and ending them, in any number of processes.

use std::path::Path;

use rusqlite::Connection;

use super::codes::{
    CANCELLED, DISCARD, FAILED, HELD, JobKind, RUNNING, SENT, Stage, Stop, TAKEN, WAITING, is_known,
};
use super::farm::hand_on;
use super::job::{BatchId, JobId, QueuedJob, SELECT};
use super::summary;
use crate::connection::Catalog;
use crate::connection::Durability::Redoable;
use crate::error::Result;
use crate::ids::ClipId;
use crate::paths;

/// After this many crashes during work on a clip, it is tried again only on request.
pub const MOST_CRASHES: u32 = 3;

/// Who takes jobs, and which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claimant {
    /// The process.
    pub owner: String,
    /// The kind of job.
    pub kind: JobKind,
    /// A batch that is kept for it. Without one, it takes jobs that are kept for nobody.
    pub batch: Option<BatchId>,
    /// Whether it takes none while the queue is paused.
    pub obeys_pause: bool,
    /// Whether it takes only jobs that are [for this machine](Ending::Local), or only the others.
    pub is_local: Option<bool>,
}

impl Claimant {
    /// One that takes any job of a kind that is kept for nobody.
    pub fn new(owner: String, kind: JobKind) -> Self {
        Self { owner, kind, batch: None, obeys_pause: false, is_local: None }
    }
}

/// What becomes of a job that was running.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// It goes to a stage, with these messages.
    At(Stage, Vec<String>),
    /// It leaves no trace.
    Forgotten,
    /// It waits until the farm has reported on all that was [sent](Catalog::add_farm_job) for it.
    Sent {
        /// Whether it is still kept for its process.
        is_kept: bool,
    },
    /// It waits for this machine, as the farm cannot do it.
    Local {
        /// Whether it is still kept for its process.
        is_kept: bool,
    },
    /// It fails by a fault in Rushes, until [another build](Catalog::retry_faults_of_other_builds).
    Fault {
        /// What tells this build from others.
        build: String,
        /// Why it failed.
        messages: Vec<String>,
    },
}

/// Matches a claimant's jobs in any state but running, given its kind, its owner and its batch.
const IS_FOR_CLAIMANT: &str =
    "kind = ?1 AND owner IS iif(?3 IS NULL, NULL, ?2) AND coalesce(batch_id = ?3, 1)";

/// Matches those that it may take.
fn is_claimable(claimant: &Claimant) -> String {
    let place = claimant.is_local.map(|it| format!("AND is_local = {}", u8::from(it)));
    format!("state = {WAITING} AND {IS_FOR_CLAIMANT} {}", place.unwrap_or_default())
}

/// A clip's job that was running at a crash goes last and runs alone, so that a second is its own.
fn next(sql: &Connection, claimant: &Claimant) -> Result<Option<QueuedJob>> {
    let Claimant { owner, kind, batch, obeys_pause, .. } = claimant;
    if *obeys_pause && summary::is_paused(sql)? {
        return Ok(None);
    }
    let mut select =
        sql.prepare_cached(&format!("{SELECT} WHERE state = {RUNNING} AND kind = ?"))?;
    let running: Vec<_> =
        select.query_map([kind], QueuedJob::from_row)?.collect::<Result<_, _>>()?;
    let mut select = sql.prepare_cached(&format!(
        "SELECT max(crashes) FROM jobs WHERE state = {RUNNING} AND kind = ? AND owner = ?"
    ))?;
    let own_crashes: Option<u32> = select.query_row((kind, owner), |row| row.get(0))?;

    let select = format!(
        "{SELECT} WHERE {} ORDER BY is_local, crashes, is_routine, jobs.id",
        is_claimable(claimant)
    );
    for job in sql.prepare_cached(&select)?.query_map((kind, owner, batch), QueuedJob::from_row)? {
        let job = job?;
        if job.clip.is_some() && own_crashes.is_some_and(|own| own + job.crashes > 0) {
            break;
        }
        if !running.iter().any(|other| other.overlaps(&job)) {
            return Ok(Some(job));
        }
    }
    Ok(None)
}

pub(crate) fn release_held(sql: &Connection) -> Result<()> {
    let update = format!(
        "UPDATE jobs SET state = {WAITING}, messages = '[]' WHERE state = {HELD} AND {}",
        is_known()
    );
    Ok(sql.execute(&update, ()).map(drop)?)
}

pub(crate) fn release_held_of_clip(sql: &Connection, clip: ClipId) -> Result<()> {
    // The `+` has SQLite go by the clip, and not through all that are held.
    let update = format!(
        "UPDATE jobs SET state = {WAITING}, messages = '[]'
         WHERE clip_id = ? AND +state = {HELD} AND {}",
        is_known()
    );
    Ok(sql.prepare_cached(&update)?.execute([clip]).map(drop)?)
}

/// A clip has become part of another, which takes over the jobs that have not started.
pub(crate) fn hand_over_jobs(sql: &Connection, clip: ClipId, heir: ClipId) -> Result<()> {
    let update = format!("UPDATE jobs SET clip_id = ? WHERE clip_id = ? AND +state != {RUNNING}");
    sql.prepare_cached(&update)?.execute((heir, clip))?;
    release_held_of_clip(sql, heir)
}

/// Puts back a dead process's scans, without counting the crash against them.
pub(crate) fn release_scans_of(sql: &Connection, owner: &str) -> Result<()> {
    let update = format!(
        "UPDATE jobs SET state = {WAITING}, owner = NULL
         WHERE state = {RUNNING} AND kind = ? AND owner = ? AND NOT cancel_asked"
    );
    Ok(sql.execute(&update, (JobKind::Scan, owner)).map(drop)?)
}

/// For a process that has stopped without ending them.
fn delete_discarded(sql: &Connection, owner: &str) -> Result<()> {
    let delete = format!(
        "DELETE FROM jobs WHERE state = {RUNNING} AND cancel_asked = {DISCARD} AND owner = ?"
    );
    Ok(sql.execute(&delete, [owner]).map(drop)?)
}

impl Catalog {
    /// Takes the next job that overlaps none that any process is running.
    pub fn claim_next_job(&self, claimant: &Claimant) -> Result<Option<QueuedJob>> {
        // An idle queue is only read.
        if self.read(|sql| next(sql, claimant))?.is_none() {
            return Ok(None);
        }
        self.transact(Redoable, |sql| {
            let job = next(sql, claimant)?;
            let claim = format!(
                "UPDATE jobs SET state = {RUNNING}, owner = ?, cancel_asked = 0, messages = '[]',
                     output_key = NULL
                 WHERE id = ?"
            );
            sql.prepare_cached(&claim)?.execute((&claimant.owner, job.as_ref().map(|it| it.id)))?;
            Ok(job)
        })
    }

    /// Keeps a path for a running job, unless another has it, in any letter case, or the farm is
    /// writing there for another clip.
    pub fn reserve_output(&self, id: JobId, path: &Path) -> Result<bool> {
        let reserve = format!(
            "UPDATE jobs SET output_key = ?2 WHERE id = ?1 AND NOT EXISTS
                 (SELECT 1 FROM jobs WHERE state = {RUNNING} AND output_key = ?2 AND id != ?1)
                 AND NOT EXISTS (SELECT 1 FROM farm_jobs CROSS JOIN jobs AS other ON other.id = job_id
                     WHERE farm_jobs.output_key = ?2 AND other.clip_id != jobs.clip_id)"
        );
        self.transact(Redoable, |sql| {
            Ok(sql.prepare_cached(&reserve)?.execute((id, paths::key_of(path)))? == 1)
        })
    }

    /// How many jobs are waiting that a claimant may take, counted no further than `most`.
    pub fn count_claimable_jobs(&self, claimant: &Claimant, most: u32) -> Result<usize> {
        let count = format!(
            "SELECT count(*) FROM (SELECT 1 FROM jobs WHERE {} LIMIT ?4)",
            is_claimable(claimant)
        );
        let parameters = (claimant.kind, &claimant.owner, claimant.batch, most);
        self.read(|sql| {
            let count: u32 = sql.prepare_cached(&count)?.query_row(parameters, |row| row.get(0))?;
            Ok(count as usize)
        })
    }

    /// Whether any job that a claimant would finish is on the farm.
    pub fn has_jobs_on_farm(&self, claimant: &Claimant) -> Result<bool> {
        let select =
            format!("SELECT 1 FROM jobs WHERE state IN ({SENT}, {TAKEN}) AND {IS_FOR_CLAIMANT}");
        let parameters = (claimant.kind, &claimant.owner, claimant.batch);
        self.read(|sql| Ok(sql.prepare_cached(&select)?.exists(parameters)?))
    }

    /// The running jobs that are to stop.
    pub fn stop_requests(&self) -> Result<Vec<(JobId, Stop)>> {
        let select = format!(
            "SELECT id, cancel_asked FROM jobs WHERE state = {RUNNING} AND {} AND cancel_asked",
            is_known()
        );
        self.read(|sql| {
            let mut select = sql.prepare_cached(&select)?;
            Ok(select.query_map((), |row| row.try_into())?.collect::<Result<_, _>>()?)
        })
    }

    /// The running jobs whose clip a command in another process is waiting to work on.
    pub fn jobs_awaited_by_others(&self) -> Result<Vec<JobId>> {
        let select = format!(
            "SELECT id FROM jobs AS own WHERE state = {RUNNING} AND EXISTS
                 (SELECT 1 FROM jobs WHERE clip_id = own.clip_id AND +kind = own.kind
                      AND +state = {WAITING} AND owner != own.owner)"
        );
        self.read(|sql| {
            let mut select = sql.prepare_cached(&select)?;
            Ok(select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Lets go of a running job.
    pub fn end_job(&self, id: JobId, ending: &Ending) -> Result<()> {
        self.transact(Redoable, |sql| {
            let delete =
                format!("DELETE FROM jobs WHERE id = ? AND (? OR cancel_asked = {DISCARD})");
            sql.prepare_cached(&delete)?.execute((id, matches!(ending, Ending::Forgotten)))?;
            let (stage, messages, build) = match ending {
                Ending::At(stage, messages) => (*stage, messages, None),
                Ending::Fault { build, messages } => (Stage::Failed, messages, Some(build)),
                Ending::Forgotten => return Ok(()),
                Ending::Sent { is_kept } => return hand_on(sql, id, false, *is_kept),
                Ending::Local { is_kept } => return hand_on(sql, id, true, *is_kept),
            };
            sql.prepare_cached(&format!(
                "UPDATE jobs SET state = iif(cancel_asked AND NOT ?, {CANCELLED}, ?), messages = ?,
                     failed_in_build = ?, owner = NULL, is_local = 0
                 WHERE id = ?"
            ))?
            .execute((
                stage.has_ended(),
                stage,
                serde_json::json!(messages).to_string(),
                build,
                id,
            ))?;
            sql.prepare_cached(
                "UPDATE batches SET has_news = webhook IS NOT NULL
                 WHERE ? AND id = (SELECT batch_id FROM jobs WHERE id = ?)",
            )?
            .execute((stage.has_ended(), id))?;
            Ok(())
        })
    }

    /// Puts back, for any process to take, all that a claimant is running or has kept.
    pub fn release_claimed_jobs(&self, claimant: &Claimant) -> Result<()> {
        let release = format!(
            "UPDATE jobs SET owner = NULL,
                 state = iif(state != {RUNNING}, state, iif(cancel_asked, {CANCELLED}, {WAITING}))
             WHERE state IN ({RUNNING}, {WAITING}, {SENT}, {TAKEN}) AND kind = ? AND owner = ?
                 AND coalesce(batch_id = ?, 1)"
        );
        let parameters = (claimant.kind, &claimant.owner, claimant.batch);
        self.transact(Redoable, |sql| {
            delete_discarded(sql, &claimant.owner)?;
            Ok(sql.execute(&release, parameters).map(drop)?)
        })
    }

    /// Lets the jobs that wait for a drive try again.
    pub fn release_held_jobs(&self) -> Result<()> {
        self.transact(Redoable, release_held)
    }

    /// The processes that have jobs.
    pub fn job_owners(&self) -> Result<Vec<String>> {
        let select = format!(
            "SELECT DISTINCT owner FROM jobs
             WHERE state IN ({RUNNING}, {WAITING}, {SENT}, {TAKEN}) AND {} AND owner > ''",
            is_known()
        );
        self.read(|sql| {
            let mut select = sql.prepare_cached(&select)?;
            Ok(select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Puts back the jobs of a process that died. One that has now seen [`MOST_CRASHES`] fails,
    /// for this reason.
    pub fn recover_jobs(&self, owner: &str, reason: &str) -> Result<()> {
        let is_last_crash = format!("state = {RUNNING} AND crashes + 1 >= {MOST_CRASHES}");
        let recover = format!(
            "UPDATE jobs SET owner = NULL, crashes = crashes + (state = {RUNNING}),
                 state = CASE WHEN state = {RUNNING} AND cancel_asked THEN {CANCELLED}
                              WHEN {is_last_crash} THEN {FAILED}
                              WHEN state = {RUNNING} THEN {WAITING} ELSE state END,
                 messages = iif({is_last_crash}, json_array(?), '[]')
             WHERE state IN ({RUNNING}, {WAITING}, {SENT}, {TAKEN}) AND {} AND owner = ?",
            is_known()
        );
        self.transact(Redoable, |sql| {
            delete_discarded(sql, owner)?;
            Ok(sql.execute(&recover, (reason, owner)).map(drop)?)
        })
    }
}
