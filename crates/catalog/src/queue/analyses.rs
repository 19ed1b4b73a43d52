//! The analyses that a source's clips get by themselves.

use super::adding::{Added, add_clip_jobs};
use super::job::BatchRequest;
use crate::analyses::{self, AnalysisKind};
use crate::connection::Catalog;
use crate::connection::Durability::Redoable;
use crate::error::Result;
use crate::ids::ClipId;
use crate::named_copy::NamedCopy;
use crate::sources::Source;
use crate::states::{DISPLACED, PRESENT};

impl Catalog {
    /// Adds a job for each whole clip of a source that these models have yet to analyse, unless it has
    /// been seen to before. `round` is a number that changes with the models.
    pub fn queue_due_analyses(
        &self,
        source: &Source,
        (models, round): (&[(AnalysisKind, String)], i64),
        request: &BatchRequest,
        webhook: Option<&str>,
    ) -> Result<Added> {
        self.transact(Redoable, |sql| {
            let mut mark = sql.prepare_cached(&format!(
                "UPDATE clips SET analysis_round = ?2
                 WHERE id IN (SELECT clip_id FROM locations
                         WHERE source_id = ?1 AND state != {DISPLACED} AND state = {PRESENT})
                     AND analysis_round IS NOT ?2 AND error IS NULL
                 RETURNING id"
            ))?;
            let marked = mark.query_map((source.id, round), |row| row.get(0))?;
            let (copy, mut due) =
                (NamedCopy::new(Some(source.id), Some(source.root.as_path().into())), Vec::new());
            for clip in marked.collect::<Result<Vec<ClipId>, _>>()? {
                due.extend(analyses::is_due(sql, clip, models)?.then(|| (clip, copy.clone())));
            }
            add_clip_jobs(sql, request, webhook, None, due)
        })
    }
}
