//! Adding, cancelling, retrying and clearing jobs.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension};

use super::{BatchId, JobId, Kind, MOST_CRASHES, Order};
use crate::connection::Catalog;
use crate::connection::Durability::{Flushed, Redoable};
use crate::error::Result;
use crate::ids::ClipId;
use crate::paths;
use crate::sources::Source;

/// A new batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Added {
    /// Its number.
    pub batch: BatchId,
    /// How many jobs it has.
    pub jobs: usize,
}

/// Matches the jobs whose order is `?1` and `?2`.
const SAME_ORDER: &str =
    "EXISTS (SELECT 1 FROM batches WHERE id = batch_id AND request = ?1 AND paths = ?2)";

fn add_batch(sql: &Connection, order: &Order, webhook: Option<&str>) -> Result<BatchId> {
    sql.prepare_cached(
        "INSERT INTO batches (request, paths, webhook, has_news) VALUES (?1, ?2, ?3, ?3 IS NOT NULL)",
    )?
    .execute((&order.request, paths::list_to_bytes(&order.paths), webhook))?;
    Ok(sql.last_insert_rowid())
}

fn add_proxy_jobs<'a>(
    sql: &Connection,
    order: &Order,
    webhook: Option<&str>,
    owner: Option<&str>,
    clips: impl IntoIterator<Item = (ClipId, Option<&'a Path>)>,
) -> Result<Added> {
    let (batch, paths) = (add_batch(sql, order, webhook)?, paths::list_to_bytes(&order.paths));
    // A process that runs its own batch also takes over the jobs that nobody is running.
    let mut supersede = sql.prepare_cached(&format!(
        "DELETE FROM jobs WHERE clip_id = ?3 AND owner IS NULL AND (?4 OR state > 2) AND {SAME_ORDER}"
    ))?;
    let mut insert = sql.prepare_cached(&format!(
        "INSERT INTO jobs (batch_id, kind, clip_id, under, state, owner) SELECT ?4, 1, ?3, ?5, 1, ?6
         WHERE ?6 IS NOT NULL OR NOT EXISTS (SELECT 1 FROM jobs WHERE clip_id = ?3 AND {SAME_ORDER})"
    ))?;
    let mut jobs = 0;
    for (clip, under) in clips {
        supersede.execute((&order.request, &paths, clip, owner.is_some()))?;
        let under = under.map(paths::to_bytes);
        jobs += insert.execute((&order.request, &paths, clip, batch, under, owner))?;
    }
    if jobs == 0 {
        sql.execute("DELETE FROM batches WHERE id = ?", [batch])?;
    }
    Ok(Added { batch, jobs })
}

impl Catalog {
    /// Adds a proxy job for each clip, which may come with the path that it was named under.
    ///
    /// With an owner, they are kept for that process. Without, a clip that has such a job
    /// unfinished is passed over.
    pub fn add_proxy_jobs<'a>(
        &self,
        order: &Order,
        webhook: Option<&str>,
        owner: Option<&str>,
        clips: impl IntoIterator<Item = (ClipId, Option<&'a Path>)>,
    ) -> Result<Added> {
        self.transact(Flushed, |sql| add_proxy_jobs(sql, order, webhook, owner, clips))
    }

    /// Adds a proxy job for each whole clip of a source that has no proxy and never had such a job.
    pub fn add_due_proxy_jobs(
        &self,
        source: &Source,
        order: &Order,
        webhook: Option<&str>,
    ) -> Result<Added> {
        self.transact(Redoable, |sql| {
            let mut mark = sql.prepare_cached(
                "UPDATE clips SET was_queued = 1
                 WHERE id IN (SELECT clip_id FROM locations WHERE source_id = ? AND state != 2 AND state = 0)
                     AND NOT was_queued AND error IS NULL AND codec IS NOT NULL
                     AND NOT EXISTS (SELECT 1 FROM proxies WHERE clip_id = clips.id AND finished_at)
                 RETURNING id",
            )?;
            let clips: Vec<ClipId> =
                mark.query_map([source.id], |row| row.get(0))?.collect::<Result<_, _>>()?;
            add_proxy_jobs(sql, order, webhook, None, clips.into_iter().map(|clip| (clip, Some(&*source.root))))
        })
    }

    /// Adds a scan in place of any like it that has ended, unless one is waiting. One that
    /// nobody asked for is not added where the same scan was given up for crashing.
    pub fn add_scan_job(&self, order: &Order, is_asked_for: bool) -> Result<JobId> {
        self.transact(if is_asked_for { Flushed } else { Redoable }, |sql| {
            let paths = paths::list_to_bytes(&order.paths);
            let same = format!("kind = {} AND {SAME_ORDER}", Kind::Scan as u8);
            let known = sql.query_row(
                &format!(
                    "SELECT id FROM jobs
                     WHERE state IN (1, 3) AND (state = 1 OR (crashes >= ?3 AND NOT ?4)) AND {same}"
                ),
                (&order.request, &paths, MOST_CRASHES, is_asked_for),
                |row| row.get(0),
            );
            if let Some(id) = known.optional()? {
                return Ok(id);
            }
            let supersede = format!("DELETE FROM jobs WHERE state IN (3, 4, 5) AND {same}");
            sql.execute(&supersede, (&order.request, &paths))?;
            let insert = "INSERT INTO jobs (batch_id, kind, state) VALUES (?, 0, 1)";
            sql.execute(insert, [add_batch(sql, order, None)?])?;
            Ok(sql.last_insert_rowid())
        })
    }

    /// Cancels a job, or all of them. One that is running is stopped by its owner.
    pub fn cancel_jobs(&self, id: Option<JobId>) -> Result<()> {
        self.steer(
            "UPDATE jobs SET cancel_asked = state = 0, owner = iif(state = 0, owner, NULL),
                 messages = '[]', state = iif(state = 0, 0, 4)
             WHERE state < 3 AND coalesce(id = ?, 1)",
            id,
        )
    }

    /// Queues again a job that failed or was cancelled, or every job that failed.
    pub fn retry_jobs(&self, id: Option<JobId>) -> Result<()> {
        self.steer(
            "UPDATE jobs SET state = 1, crashes = 0, messages = '[]'
             WHERE state IN (3, 4) AND coalesce(id = ?, state = 3)",
            id,
        )
    }

    /// Forgets the jobs that have ended, of one batch or of all.
    pub fn clear_jobs(&self, batch: Option<BatchId>) -> Result<()> {
        self.steer("DELETE FROM jobs WHERE state > 2 AND coalesce(batch_id = ?, 1)", batch)
    }

    fn steer(&self, statement: &str, number: Option<i64>) -> Result<()> {
        self.transact(Flushed, |sql| Ok(sql.execute(statement, [number]).map(drop)?))
    }
}
