//! Taking jobs and ending them, in any number of processes.

use rusqlite::Connection;

use super::{BatchId, Job, JobId, Kind, SELECT, Stage, job_from};
use crate::connection::Catalog;
use crate::connection::Durability::Redoable;
use crate::error::Result;

/// A clip that has been in hand at this many deaths of a process is not tried again unasked.
pub const MOST_CRASHES: u32 = 3;

/// Who takes jobs, and which.
#[derive(Clone, Debug)]
pub struct Taker {
    /// The process.
    pub owner: String,
    /// The kind of job.
    pub kind: Kind,
    /// A batch that is kept for it. Without one, it takes jobs that are kept for nobody.
    pub batch: Option<BatchId>,
}

/// What becomes of a job that was running.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// It goes to a stage, with these messages.
    At(Stage, Vec<String>),
    /// It leaves no trace.
    Forgotten,
}

impl Job {
    /// Whether the two would do each other's work.
    fn overlaps(&self, other: &Self) -> bool {
        let covers = |outer: &Self, inner: &Self| {
            let (outer, inner) = (&outer.order.paths, &inner.order.paths);
            outer.is_empty() || inner.iter().any(|path| outer.iter().any(|it| path.starts_with(it)))
        };
        match self.kind {
            Kind::Proxy => self.clip == other.clip,
            Kind::Scan => covers(self, other) || covers(other, self),
        }
    }
}

/// Matches the jobs that a taker may take, given its kind, its owner and its batch.
const ITS_OWN: &str = "state = 1 AND kind = ?1 AND owner IS iif(?3 IS NULL, NULL, ?2)
                       AND coalesce(batch_id = ?3, 1)";

/// A job that was running at a crash goes last and runs alone, so that a second one is its own.
fn next(sql: &Connection, taker: &Taker) -> Result<Option<Job>> {
    let kind = taker.kind as u8;
    let mut select = sql.prepare_cached(&format!("{SELECT} WHERE state = 0 AND kind = ?"))?;
    let running: Vec<Job> = select.query_map([kind], job_from)?.collect::<Result<_, _>>()?;
    let mut select = sql.prepare_cached(
        "SELECT max(crashes) FROM jobs WHERE state = 0 AND kind = ? AND owner = ?",
    )?;
    let own_crashes: Option<u32> = select.query_row((kind, &taker.owner), |row| row.get(0))?;

    let mut select =
        sql.prepare_cached(&format!("{SELECT} WHERE {ITS_OWN} ORDER BY crashes, jobs.id"))?;
    for job in select.query_map((kind, &taker.owner, taker.batch), job_from)? {
        let job = job?;
        if taker.kind == Kind::Proxy && own_crashes.is_some_and(|own| own + job.crashes > 0) {
            break;
        }
        if !running.iter().any(|other| other.overlaps(&job)) {
            return Ok(Some(job));
        }
    }
    Ok(None)
}

pub(crate) fn release_held(sql: &Connection) -> Result<()> {
    Ok(sql.execute("UPDATE jobs SET state = 1, messages = '[]' WHERE state = 2", ()).map(drop)?)
}

impl Catalog {
    /// Takes the next job that overlaps none that any process is running.
    pub fn claim_job(&self, taker: &Taker) -> Result<Option<Job>> {
        // An idle queue is only read.
        if self.read(|sql| next(sql, taker))?.is_none() {
            return Ok(None);
        }
        self.transact(Redoable, |sql| {
            let job = next(sql, taker)?;
            let claim = "UPDATE jobs SET state = 0, owner = ?, cancel_asked = 0 WHERE id = ?";
            sql.prepare_cached(claim)?.execute((&taker.owner, job.as_ref().map(|job| job.id)))?;
            Ok(job)
        })
    }

    /// How many jobs are waiting that a taker may take, counted no further than `most`.
    pub fn jobs_waiting(&self, taker: &Taker, most: u32) -> Result<usize> {
        self.read(|sql| {
            let count =
                format!("SELECT count(*) FROM (SELECT 1 FROM jobs WHERE {ITS_OWN} LIMIT ?4)");
            let parameters = (taker.kind as u8, &taker.owner, taker.batch, most);
            Ok(sql.prepare_cached(&count)?.query_row(parameters, |row| row.get::<_, u32>(0))?
                as usize)
        })
    }

    /// The running jobs that someone wants stopped.
    pub fn jobs_to_stop(&self) -> Result<Vec<JobId>> {
        self.read(|sql| {
            let mut select =
                sql.prepare_cached("SELECT id FROM jobs WHERE state = 0 AND cancel_asked")?;
            Ok(select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Lets go of a running job.
    pub fn end_job(&self, id: JobId, ending: &Ending) -> Result<()> {
        self.transact(Redoable, |sql| {
            let Ending::At(stage, messages) = ending else {
                return Ok(sql.execute("DELETE FROM jobs WHERE id = ?", [id]).map(drop)?);
            };
            sql.prepare_cached(
                "UPDATE jobs SET state = iif(cancel_asked AND ?1 < 3, 4, ?1), messages = ?2, owner = NULL
                 WHERE id = ?3",
            )?
            .execute((*stage as u8, serde_json::json!(messages).to_string(), id))?;
            sql.prepare_cached(
                "UPDATE batches SET has_news = webhook IS NOT NULL
                 WHERE ?1 > 2 AND id = (SELECT batch_id FROM jobs WHERE id = ?2)",
            )?
            .execute((*stage as u8, id))?;
            Ok(())
        })
    }

    /// Puts back, for any process to take, all that a taker is running or has kept.
    pub fn release_jobs(&self, taker: &Taker) -> Result<()> {
        const RELEASE: &str = "UPDATE jobs SET state = iif(cancel_asked AND state = 0, 4, 1), owner = NULL
                               WHERE state IN (0, 1) AND kind = ? AND owner = ? AND coalesce(batch_id = ?, 1)";
        let parameters = (taker.kind as u8, &taker.owner, taker.batch);
        self.transact(Redoable, |sql| Ok(sql.execute(RELEASE, parameters).map(drop)?))
    }

    /// Lets the jobs that wait for a drive try again.
    pub fn release_held_jobs(&self) -> Result<()> {
        self.transact(Redoable, release_held)
    }

    /// The processes that have jobs.
    pub fn job_owners(&self) -> Result<Vec<String>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(
                "SELECT DISTINCT owner FROM jobs WHERE state IN (0, 1) AND kind IN (0, 1) AND owner > ''",
            )?;
            Ok(select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Puts back the jobs of a process that died. One that has now seen [`MOST_CRASHES`] fails,
    /// for this reason.
    pub fn recover_jobs(&self, owner: &str, reason: &str) -> Result<()> {
        const RECOVER: &str = "UPDATE jobs SET owner = NULL, crashes = crashes + (state = 0),
                state = CASE WHEN state = 1 THEN 1 WHEN cancel_asked THEN 4 WHEN crashes + 1 >= ?2 THEN 3 ELSE 1 END,
                messages = iif(state = 0 AND crashes + 1 >= ?2, json_array(?3), '[]')
            WHERE state IN (0, 1) AND kind IN (0, 1) AND owner = ?1";
        self.transact(Redoable, |sql| {
            Ok(sql.execute(RECOVER, (owner, MOST_CRASHES, reason)).map(drop)?)
        })
    }
}
