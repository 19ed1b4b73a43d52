//! Messages for webhooks, kept until they have been delivered.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension};

use super::codes::{FAILED, JobKind, RUNNING, SENT, Stage, TAKEN, WAITING, is_known};
use super::job::BatchId;
use crate::connection::Catalog;
use crate::connection::Durability::{Flushed, Redoable};
use crate::error::Result;
use crate::paths;

const FAILURES_NAMED: u32 = 10;

/// Where a batch stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchResult {
    /// Its number.
    pub id: BatchId,
    /// What its jobs do, if any is left.
    pub kind: Option<JobKind>,
    /// How many of its jobs are at each stage.
    pub jobs: BTreeMap<Stage, usize>,
    /// The first few that failed: each clip's path in its source, and the reason.
    pub failures: Vec<(String, String)>,
    /// Its latest [report](Catalog::add_report): the number, and the summary.
    pub report: Option<(i64, String)>,
}

/// A message that is due.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// Its number.
    pub id: i64,
    /// Where it goes.
    pub url: String,
    /// JSON.
    pub body: String,
    /// The tries so far, this one included.
    pub attempts: u32,
}

fn result_of(sql: &Connection, id: BatchId) -> Result<BatchResult> {
    let mut count =
        sql.prepare_cached("SELECT state, count(*) FROM jobs WHERE batch_id = ? GROUP BY state")?;
    let (mut jobs, mut rows) = (BTreeMap::new(), count.query([id])?);
    while let Some(row) = rows.next()? {
        *jobs.entry(Stage::of_state(row.get(0)?)?).or_default() += row.get::<_, u32>(1)? as usize;
    }
    let mut select = sql.prepare_cached(&format!(
        "SELECT coalesce((SELECT path FROM locations WHERE clip_id = jobs.clip_id AND +source_id = jobs.source_id),
                 (SELECT path FROM locations WHERE clip_id = jobs.clip_id ORDER BY state), x''),
             coalesce(messages ->> 0, '')
         FROM jobs WHERE batch_id = ? AND state = {FAILED} LIMIT ?"
    ))?;
    let failures = select.query_map((id, FAILURES_NAMED), |row| {
        Ok((paths::from_bytes(row.get(0)?).display().to_string(), row.get(1)?))
    })?;
    let kind =
        sql.query_row("SELECT min(kind) FROM jobs WHERE batch_id = ?", [id], |row| row.get(0))?;
    let latest = "SELECT id, summary FROM reports WHERE batch_id = ? ORDER BY id DESC";
    let report = sql.query_row(latest, [id], |row| row.try_into()).optional()?;
    Ok(BatchResult { id, kind, jobs, report, failures: failures.collect::<Result<_, _>>()? })
}

impl Catalog {
    /// Where a batch stands.
    pub fn batch_result(&self, id: BatchId) -> Result<BatchResult> {
        self.read(|sql| result_of(sql, id))
    }

    /// Puts in the outbox a message for each batch with news that has nothing left to run, or if
    /// the queue `is_stuck`, for each batch with news. Returns whether there was any.
    pub fn report_batches(
        &self,
        is_stuck: bool,
        compose: impl Fn(&BatchResult) -> String,
    ) -> Result<bool> {
        let due = |sql: &Connection| -> Result<Vec<BatchId>> {
            let mut select = sql.prepare_cached(&format!(
                "SELECT id FROM batches WHERE has_news
                     AND (SELECT {} FROM jobs WHERE batch_id = batches.id LIMIT 1)
                     AND (? OR NOT EXISTS (SELECT 1 FROM jobs
                          WHERE batch_id = batches.id AND state IN ({RUNNING}, {WAITING}, {SENT}, {TAKEN})))",
                is_known()
            ))?;
            Ok(select.query_map([is_stuck], |row| row.get(0))?.collect::<Result<_, _>>()?)
        };
        if self.read(due)?.is_empty() {
            return Ok(false);
        }
        self.transact(Flushed, |sql| {
            for id in due(sql)? {
                let post =
                    "INSERT INTO outbox (url, body) SELECT webhook, ? FROM batches WHERE id = ?";
                sql.execute(post, (compose(&result_of(sql, id)?), id))?;
                sql.execute("UPDATE batches SET has_news = 0 WHERE id = ?", [id])?;
            }
            Ok(true)
        })
    }

    /// Puts a message in the outbox.
    pub fn add_message(&self, url: &str, body: &str) -> Result<()> {
        const INSERT: &str = "INSERT INTO outbox (url, body) VALUES (?, ?)";
        self.transact(Flushed, |sql| Ok(sql.execute(INSERT, (url, body)).map(drop)?))
    }

    /// When the next message is due, if there is any. Times are from 1970.
    pub fn next_message_due_ms(&self) -> Result<Option<i64>> {
        const NEXT: &str =
            "SELECT min(due_ms) FROM outbox WHERE id IN (SELECT min(id) FROM outbox GROUP BY url)";
        self.read(|sql| Ok(sql.prepare_cached(NEXT)?.query_row((), |row| row.get(0))?))
    }

    /// Takes a message that is due, and keeps other processes off it until `lease_end_ms`. Those
    /// for one address go in order, so one that must wait holds back the rest.
    pub fn claim_message(&self, now_ms: i64, lease_end_ms: i64) -> Result<Option<Message>> {
        const CLAIM: &str = "UPDATE outbox SET attempts = attempts + 1, due_ms = ?2 WHERE id =
                (SELECT id FROM outbox WHERE due_ms <= ?1 AND id IN (SELECT min(id) FROM outbox GROUP BY url))
            RETURNING id, url, body, attempts";
        self.transact(Redoable, |sql| {
            let row =
                sql.query_row(CLAIM, (now_ms, lease_end_ms), |row| row.try_into()).optional()?;
            Ok(row.map(|(id, url, body, attempts)| Message { id, url, body, attempts }))
        })
    }

    /// Sets when a message is next tried or, with no time, forgets it.
    pub fn settle_message(&self, id: i64, due_ms: Option<i64>) -> Result<()> {
        self.transact(Flushed, |sql| {
            match due_ms {
                Some(due_ms) => {
                    sql.execute("UPDATE outbox SET due_ms = ? WHERE id = ?", (due_ms, id))
                }
                None => sql.execute("DELETE FROM outbox WHERE id = ?", [id]),
            }?;
            Ok(())
        })
    }
}
