//! Adding batches of jobs.

use std::collections::HashSet;

use rusqlite::{Connection, OptionalExtension};

use super::codes::{CANCELLED, DONE, FAILED, HELD, RUNNING, SENT, TAKEN, WAITING};
use super::job::{BatchId, BatchRequest, JobId, QueuedJob, SELECT};
use super::running::MOST_CRASHES;
use super::steering::{discard, making_urgent};
use crate::connection::Catalog;
use crate::connection::Durability::{Flushed, Redoable};
use crate::error::Result;
use crate::ids::{ClipId, SourceId};
use crate::named_copy::NamedCopy;
use crate::proxies;
use crate::sources::Source;
use crate::states::{DISPLACED, PRESENT};
use crate::{moves, paths};

/// A new batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Added {
    /// Its number.
    pub batch: BatchId,
    /// How many jobs it has.
    pub jobs: usize,
}

/// Matches the jobs of kind `?1` whose batches ask for the same as batch `?2`.
const IS_ALIKE: &str = "kind = ?1 AND EXISTS (SELECT 1 FROM batches AS own, batches AS new
    WHERE own.id = batch_id AND new.id = ?2
        AND (own.request, own.paths, own.output_folder, own.output_mount_point)
            IS (new.request, new.paths, new.output_folder, new.output_mount_point))";

fn add_batch(sql: &Connection, request: &BatchRequest, webhook: Option<&str>) -> Result<BatchId> {
    let output = request.output.as_ref();
    output.map_or(Ok(()), |it| moves::note_mount_point(sql, &it.mount_point))?;
    sql.prepare_cached(
        "INSERT INTO batches (request, paths, output_folder, output_mount_point, webhook, has_news)
         VALUES (?1, ?2, ?3, ?4, ?5, ?5 IS NOT NULL)",
    )?
    .execute((
        &request.options,
        paths::list_to_bytes(&request.inputs),
        output.map(|it| paths::to_bytes(&it.path)),
        output.map(|it| paths::to_bytes(&it.mount_point)),
        webhook,
    ))?;
    Ok(sql.last_insert_rowid())
}

fn remove_batch(sql: &Connection, batch: BatchId) -> Result<()> {
    Ok(sql.execute("DELETE FROM batches WHERE id = ?", [batch]).map(drop)?)
}

pub(super) fn add_clip_jobs(
    sql: &Connection,
    request: &BatchRequest,
    webhook: Option<&str>,
    owner: Option<&str>,
    clips: impl IntoIterator<Item = (ClipId, NamedCopy)>,
) -> Result<Added> {
    let (kind, batch) = (request.kind, add_batch(sql, request, webhook)?);
    let alike = format!("clip_id = ?3 AND {IS_ALIKE} AND coalesce(source_id = ?5, 1)");
    let mut insert = sql.prepare_cached(&format!(
        "INSERT INTO jobs (kind, batch_id, clip_id, under, source_id, owner, is_routine, state)
         SELECT ?1, ?2, ?3, ?4, ?5, ?6, NOT ?7, {WAITING}
         WHERE ?6 IS NOT NULL OR NOT EXISTS (SELECT 1 FROM jobs INDEXED BY jobs_by_clip
             WHERE {alike} AND state NOT IN ({FAILED}, {CANCELLED}, {DONE}))"
    ))?;
    // A process that runs its own batch also takes over the jobs that nobody is running, with what
    // the farm is doing for them.
    let superseded = format!(
        "FROM jobs INDEXED BY jobs_by_clip
         WHERE {alike} AND owner IS NULL AND (?4 OR state IN ({FAILED}, {CANCELLED}, {DONE}))"
    );
    let mut adopt = sql.prepare_cached(&format!(
        "UPDATE farm_jobs SET job_id = last_insert_rowid(), is_to_hurry = is_to_hurry OR ?6
         WHERE job_id IN (SELECT id {superseded})"
    ))?;
    let mut supersede = sql.prepare_cached(&format!("DELETE {superseded}"))?;
    let mut hurry = sql.prepare_cached(&making_urgent(&format!(
        "id IN (SELECT id FROM jobs INDEXED BY jobs_by_clip WHERE {alike})"
    )))?;
    let mut jobs = 0;
    for (clip, NamedCopy { source, under }) in clips {
        let under = under.as_deref().map(paths::to_bytes);
        jobs += insert.execute((kind, batch, clip, under, source, owner, request.is_urgent))?;
        let these = (kind, batch, clip, owner.is_some(), source);
        if owner.is_some() {
            adopt.execute((kind, batch, clip, true, source, request.is_urgent))?;
        }
        supersede.execute(these)?;
        if request.is_urgent {
            hurry.execute(these)?;
        }
    }
    if jobs == 0 {
        remove_batch(sql, batch)?;
    }
    Ok(Added { batch, jobs })
}

impl Catalog {
    /// Adds a job for each clip, with the copy that it is about.
    ///
    /// With an owner, they are kept for that process. Without, a clip that has such a job
    /// unfinished is passed over.
    pub fn queue_clip_jobs(
        &self,
        request: &BatchRequest,
        webhook: Option<&str>,
        owner: Option<&str>,
        clips: impl IntoIterator<Item = (ClipId, NamedCopy)>,
    ) -> Result<Added> {
        self.transact(Flushed, |sql| add_clip_jobs(sql, request, webhook, owner, clips))
    }

    /// The clips that have an unfinished job of this request, each with the source that it names.
    pub fn queued_clips(
        &self,
        request: &BatchRequest,
    ) -> Result<HashSet<(ClipId, Option<SourceId>)>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT clip_id, source_id FROM jobs CROSS JOIN batches ON batches.id = batch_id
                 WHERE state IN ({RUNNING}, {WAITING}, {HELD}, {SENT}, {TAKEN})
                     AND kind = ? AND clip_id NOT NULL
                     AND request = ? AND output_folder IS ?"
            ))?;
            let folder = request.output.as_ref().map(|it| paths::to_bytes(&it.path));
            let rows =
                select.query_map((request.kind, &request.options, folder), |row| row.try_into())?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// The options of the other requests of this kind and output folder that have unfinished jobs.
    pub fn other_queued_options(&self, request: &BatchRequest) -> Result<Vec<String>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT DISTINCT request FROM jobs CROSS JOIN batches ON batches.id = batch_id
                 WHERE state IN ({RUNNING}, {WAITING}, {HELD}, {SENT}, {TAKEN})
                     AND kind = ? AND request != ?
                     AND output_folder IS ?"
            ))?;
            let folder = request.output.as_ref().map(|it| paths::to_bytes(&it.path));
            let rows =
                select.query_map((request.kind, &request.options, folder), |row| row.get(0))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// Adds a proxy job for each whole clip of a source that has no proxy, unless it has been
    /// seen to before.
    pub fn queue_due_proxies(
        &self,
        source: &Source,
        request: &BatchRequest,
        webhook: Option<&str>,
    ) -> Result<Added> {
        self.transact(Redoable, |sql| {
            let mut mark = sql.prepare_cached(
                &format!("UPDATE clips SET was_queued = 1
                 WHERE id IN (SELECT clip_id FROM locations WHERE source_id = ? AND state != {DISPLACED} AND state = {PRESENT})
                     AND NOT was_queued AND error IS NULL AND codec IS NOT NULL
                 RETURNING id, {}", proxies::covers_clip()),
            )?;
            let clips: Vec<(ClipId, bool)> =
                mark.query_map([source.id], |row| row.try_into())?.collect::<Result<_, _>>()?;
            let copy = NamedCopy::new(Some(source.id), Some(source.root.as_path().into()));
            let clips = clips.into_iter().filter(|(_, has_proxy)| !has_proxy).map(|(clip, _)| (clip, copy.clone()));
            add_clip_jobs(sql, request, webhook, None, clips)
        })
    }

    /// Adds a render, a trim, an offload, a verification or a sync, in place of any that does the same
    /// work, or that would write over it. With an owner, it is kept for that process.
    pub fn queue_media_job(
        &self,
        request: &BatchRequest,
        webhook: Option<&str>,
        owner: Option<&str>,
    ) -> Result<Added> {
        self.transact(Flushed, |sql| {
            let (kind, batch) = (request.kind, add_batch(sql, request, webhook)?);
            let insert = format!(
                "INSERT INTO jobs (kind, batch_id, owner, state) VALUES (?, ?, ?, {WAITING})"
            );
            sql.execute(&insert, (kind, batch, owner))?;
            let mut select = sql
                .prepare(&format!("{SELECT} WHERE kind = ? AND paths = ? ORDER BY jobs.id DESC"))?;
            let found = (kind, paths::list_to_bytes(&request.inputs));
            let jobs: Vec<_> =
                select.query_map(found, QueuedJob::from_row)?.collect::<Result<_, _>>()?;
            for earlier in jobs.iter().skip(1).filter(|it| it.overlaps(&jobs[0])) {
                discard(sql, "id", earlier.id)?;
            }
            Ok(Added { batch, jobs: 1 })
        })
    }

    /// Adds a job with no clip, in place of any like it that has ended, unless one is waiting. One
    /// that nobody asked for is not added where the same job was given up for crashing.
    pub fn queue_job(&self, request: &BatchRequest, is_asked_for: bool) -> Result<JobId> {
        self.transact(if is_asked_for { Flushed } else { Redoable }, |sql| {
            let (kind, batch) = (request.kind, add_batch(sql, request, None)?);
            let select = format!(
                "SELECT id FROM jobs WHERE state IN ({WAITING}, {FAILED}) AND {IS_ALIKE}
                     AND (state = {WAITING} OR (crashes >= {MOST_CRASHES} AND NOT ?3))"
            );
            let known = sql.query_row(&select, (kind, batch, is_asked_for), |row| row.get(0));
            if let Some(id) = known.optional()? {
                return remove_batch(sql, batch).map(|()| id);
            }
            let delete = format!(
                "DELETE FROM jobs WHERE state IN ({FAILED}, {CANCELLED}, {DONE}) AND {IS_ALIKE}"
            );
            sql.execute(&delete, (kind, batch))?;
            let insert =
                format!("INSERT INTO jobs (kind, batch_id, state) VALUES (?, ?, {WAITING})");
            sql.execute(&insert, (kind, batch))?;
            Ok(sql.last_insert_rowid())
        })
    }
}
