//! Searching among some clips, at a cost that does not grow with the library.

use super::hold::HeldClips;
use super::index::Index;
use super::list::Listed;
use super::matching::is_decided_by;
use super::query::Query;
use super::refresh::most_read_singly;
use super::sort::Sort;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

impl Index {
    /// Those of some clips that match now, each once, in the order that a search of all would give.
    /// If they are few, it reads only them, and the index is left as it was.
    pub fn search_among(
        &mut self,
        catalog: &Catalog,
        clips: &[ClipId],
        query: &Query,
        sort: Sort,
    ) -> Result<Vec<ClipId>> {
        let mut ids = clips.to_vec();
        ids.sort_unstable();
        ids.dedup();
        if let Some(small) = of_few(catalog, &ids)?.filter(|small| is_decided_by(small, query)) {
            return Ok(small.search(query, sort, 0, usize::MAX).ids);
        }
        self.refresh(catalog)?;
        let named = self.entries.iter().filter(|entry| ids.binary_search(&entry.id).is_ok());
        Ok(Listed::new(self, query, sort, &HeldClips::default()).page(named, 0, usize::MAX).ids)
    }
}

/// An index of only these clips, which are in order, unless one of all would load sooner.
fn of_few(catalog: &Catalog, ids: &[ClipId]) -> Result<Option<Index>> {
    catalog.read(|sql| {
        let last: Option<i64> = sql.query_row("SELECT max(id) FROM clips", (), |row| row.get(0))?;
        if ids.len() > most_read_singly(last.unwrap_or(0) as usize) {
            return Ok(None);
        }
        let mut small = Index::default();
        small.extend(sql, |index, sources| {
            ids.iter().try_for_each(|&id| index.read_range(sql, sources, id..=id))
        })?;
        Ok(Some(small))
    })
}
