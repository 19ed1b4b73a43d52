//! The queue: batches of jobs that outlast the process that asked for them.
//!
//! A running job carries the name of its *owner*, a process. The catalog cannot tell whether that
//! is alive: whoever finds it dead calls [`Catalog::recover_jobs`].

mod outbox;
mod running;
mod steering;

use std::collections::BTreeMap;
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension};

pub use self::outbox::{BatchResult, Message};
pub(crate) use self::running::release_held;
pub use self::running::{Ending, MOST_CRASHES, Taker};
pub use self::steering::Added;
use crate::columns::json_column;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;
use crate::paths;

/// A job's number. Later jobs have higher ones.
pub type JobId = i64;

/// A batch's number.
pub type BatchId = i64;

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Kind {
    Scan,
    Proxy,
}

/// How far a job has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Stage {
    Running,
    Waiting,
    /// Waiting for a drive.
    Held,
    Failed,
    Cancelled,
    Done,
}

impl Stage {
    const ALL: [Self; 6] =
        [Self::Running, Self::Waiting, Self::Held, Self::Failed, Self::Cancelled, Self::Done];
}

/// What all the jobs of a batch are to do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order {
    /// JSON, which means nothing to the catalog.
    pub request: String,
    /// What a scan covers, or where proxies go.
    pub paths: Vec<PathBuf>,
}

/// One job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// Its number.
    pub id: JobId,
    /// What it does.
    pub kind: Kind,
    /// How far it has got.
    pub stage: Stage,
    /// Its batch's order.
    pub order: Order,
    /// A proxy's clip.
    pub clip: Option<ClipId>,
    /// The path under which that was named.
    pub under: Option<PathBuf>,
    /// How often a process has died while running it.
    pub crashes: u32,
    /// Why it failed or waits, or what to know of its result.
    pub messages: Vec<String>,
}

/// The queue at one moment.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overview {
    /// How many proxy jobs are at each stage.
    pub proxies: BTreeMap<Stage, usize>,
    /// The next to run and the last to end.
    pub jobs: Vec<Job>,
}

const SELECT: &str =
    "SELECT jobs.id, kind, state, request, paths, clip_id, under, crashes, messages
                      FROM jobs CROSS JOIN batches ON batches.id = batch_id";

fn job_from(row: &rusqlite::Row<'_>) -> rusqlite::Result<Job> {
    Ok(Job {
        id: row.get(0)?,
        kind: if row.get(1)? { Kind::Proxy } else { Kind::Scan },
        stage: stage_from(row.get(2)?),
        order: Order {
            request: row.get(3)?,
            paths: paths::list_from_bytes(row.get_ref(4)?.as_blob()?),
        },
        clip: row.get(5)?,
        under: row.get::<_, Option<_>>(6)?.map(paths::from_bytes),
        crashes: row.get(7)?,
        messages: json_column(row, 8)?,
    })
}

fn stage_from(code: u8) -> Stage {
    Stage::ALL.get(usize::from(code)).copied().unwrap_or(Stage::Failed)
}

fn counts(
    sql: &Connection,
    select: &str,
    parameters: impl rusqlite::Params,
) -> Result<BTreeMap<Stage, usize>> {
    let mut select = sql.prepare_cached(select)?;
    let rows = select.query_map(parameters, |row| {
        Ok((stage_from(row.get(0)?), row.get::<_, u32>(1)? as usize))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

impl Catalog {
    /// One job, unless it has been cleared.
    pub fn job(&self, id: JobId) -> Result<Option<Job>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!("{SELECT} WHERE jobs.id = ?"))?;
            Ok(select.query_row([id], job_from).optional()?)
        })
    }

    /// The counts, and at most `most` jobs of each kind at each stage.
    pub fn queue_overview(&self, most: u32) -> Result<Overview> {
        self.read(|sql| {
            let mut jobs = Vec::new();
            for stage in Stage::ALL {
                let way = if stage < Stage::Failed { "" } else { "DESC" };
                let mut select = sql.prepare_cached(&format!(
                    "{SELECT} WHERE state = ? AND kind = ?
                     ORDER BY owner {way}, crashes {way}, jobs.id {way} LIMIT ?"
                ))?;
                for kind in [Kind::Scan, Kind::Proxy] {
                    for job in select.query_map((stage as u8, kind as u8, most), job_from)? {
                        jobs.push(job?);
                    }
                }
            }
            let proxies = counts(sql, "SELECT state, count FROM job_counts WHERE kind = 1", ())?;
            Ok(Overview { proxies, jobs })
        })
    }
}
