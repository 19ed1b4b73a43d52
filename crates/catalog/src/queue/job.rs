//! One job, and what its batch was asked to do.

use std::path::{Path, PathBuf};

use rusqlite::OptionalExtension;

use super::codes::{JobKind, SENT, Stage, TAKEN, is_known};
use crate::columns::json_column;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;
use crate::named_copy::NamedCopy;
use crate::paths;

/// A job's number. Later jobs have higher ones.
pub type JobId = i64;

/// A batch's number.
pub type BatchId = i64;

/// What all the jobs of a batch are to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchRequest {
    /// Their kind.
    pub kind: JobKind,
    /// JSON, which means nothing to the catalog. Paths are kept apart, as JSON cannot hold them all.
    pub options: String,
    /// The folders and files that a scan reads, which with none is every source. A render or a trim
    /// has here the path that it writes, an offload its source and then its copies, and a
    /// verification what it reads.
    pub inputs: Vec<PathBuf>,
    /// Where they write, if a folder was named.
    pub output: Option<OutputFolder>,
    /// Whether a clip's job goes before those that are not.
    pub is_urgent: bool,
}

impl BatchRequest {
    /// It has no inputs and no output yet.
    pub fn new(kind: JobKind, options: String) -> Self {
        Self { kind, options, inputs: Vec::new(), output: None, is_urgent: false }
    }
}

/// A folder that jobs write in later, when its drive may be away.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputFolder {
    /// Its absolute path.
    pub path: PathBuf,
    /// Where its drive was mounted when it was named.
    pub mount_point: PathBuf,
}

impl OutputFolder {
    /// A folder on the drive that is at `mount_point`.
    pub fn new(path: PathBuf, mount_point: PathBuf) -> Self {
        Self { path, mount_point }
    }
}

/// One job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueuedJob {
    /// Its number.
    pub id: JobId,
    /// Its batch.
    pub batch: BatchId,
    /// How far it has got.
    pub stage: Stage,
    /// What its batch was asked to do.
    pub request: BatchRequest,
    /// Its clip, if it is for one.
    pub clip: Option<ClipId>,
    /// The copy of that which it is about.
    pub copy: NamedCopy,
    /// How often a process has died while running it.
    pub crashes: u32,
    /// Why it failed or waits, or what to know of its result.
    pub messages: Vec<String>,
    /// Whether it waits or runs on the farm.
    pub is_on_farm: bool,
    /// Whether it has been found to be for this machine, and not for the farm.
    pub is_local: bool,
}

/// The columns for [`QueuedJob::from_row`].
pub(super) const SELECT: &str =
    "SELECT jobs.id, batch_id, state, kind, request, paths, output_folder,
        output_mount_point, clip_id, under, crashes, messages, source_id, is_routine, is_local
    FROM jobs CROSS JOIN batches ON batches.id = batch_id";

impl QueuedJob {
    pub(super) fn from_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        let path = |index| row.get::<_, Option<_>>(index).map(|bytes| bytes.map(paths::from_bytes));
        let state = row.get(2)?;
        Ok(Self {
            id: row.get(0)?,
            batch: row.get(1)?,
            stage: Stage::of_state(state)?,
            request: BatchRequest {
                kind: row.get(3)?,
                options: row.get(4)?,
                inputs: paths::list_from_bytes(row.get_ref(5)?.as_blob()?),
                output: path(6)?.zip(path(7)?).map(|(path, top)| OutputFolder::new(path, top)),
                is_urgent: !row.get(13)?,
            },
            clip: row.get(8)?,
            copy: NamedCopy::new(row.get(12)?, path(9)?.map(Into::into)),
            crashes: row.get(10)?,
            messages: json_column(row, 11)?,
            is_on_farm: matches!(state, SENT | TAKEN),
            is_local: row.get(14)?,
        })
    }

    /// Whether two jobs of one kind would do each other's work.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let covers = |outer: &Self, inner: &Self| {
            let (outer, inner) = (&outer.request.inputs, &inner.request.inputs);
            let is_covered = |path: &Path| outer.iter().any(|it| path.starts_with(it));
            outer.is_empty() || inner.iter().any(|path| is_covered(path))
        };
        match self.request.kind {
            JobKind::Proxy | JobKind::Analysis => self.clip == other.clip,
            JobKind::Render | JobKind::Offload => self.request.inputs == other.request.inputs,
            JobKind::Trim | JobKind::Verify | JobKind::Sync => self.request == other.request,
            JobKind::Scan => covers(self, other) || covers(other, self),
        }
    }
}

impl Catalog {
    /// One job, unless it has been cleared.
    pub fn queued_job(&self, id: JobId) -> Result<Option<QueuedJob>> {
        let select = format!("{SELECT} WHERE jobs.id = ? AND {}", is_known());
        self.read(|sql| {
            Ok(sql.prepare_cached(&select)?.query_row([id], QueuedJob::from_row).optional()?)
        })
    }
}
