//! What offloads and verifications came to.

use crate::connection::Catalog;
use crate::connection::Durability::Flushed;
use crate::error::Result;

/// A report's number. Later ones have higher numbers.
pub type ReportId = i64;

impl Catalog {
    /// Keeps a batch's summary, which is JSON that means nothing to the catalog.
    pub fn add_report(&self, batch: i64, summary: &str) -> Result<ReportId> {
        const INSERT: &str = "INSERT INTO reports (batch_id, summary) VALUES (?, ?) RETURNING id";
        self.transact(Flushed, |sql| Ok(sql.query_row(INSERT, (batch, summary), |row| row.get(0))?))
    }

    /// The number of the newest.
    pub fn last_report(&self) -> Result<Option<ReportId>> {
        self.read(|sql| {
            Ok(sql
                .prepare_cached("SELECT max(id) FROM reports")?
                .query_row((), |row| row.get(0))?)
        })
    }

    /// At most `limit` summaries, the newest first, from one on.
    pub fn reports(&self, from: ReportId, limit: u32) -> Result<Vec<(ReportId, String)>> {
        const SELECT: &str =
            "SELECT id, summary FROM reports WHERE id <= ? ORDER BY id DESC LIMIT ?";
        self.read(|sql| {
            let mut select = sql.prepare_cached(SELECT)?;
            Ok(select.query_map((from, limit), |row| row.try_into())?.collect::<Result<_, _>>()?)
        })
    }
}
