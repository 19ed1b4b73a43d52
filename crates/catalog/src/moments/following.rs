//! Keeping something of each analysed clip in memory, up to date with every process's writes.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row};

use crate::analyses::stretches::OF_CLIP_PARTS;
use crate::error::Result;
use crate::ids::ClipId;

/// Something of each clip that has any. It starts empty.
#[derive(Debug, Default)]
pub(super) struct ByClip<T> {
    /// The catalog's, when it last caught up.
    revision: i64,
    pub(super) clips: BTreeMap<ClipId, T>,
}

/// What is read of a clip's stretches, besides its number, which is column 0.
pub(super) struct Reading {
    pub(super) columns: &'static str,
    /// Joins and a condition.
    pub(super) rest: &'static str,
}

impl<T: Default> ByClip<T> {
    /// Reads again the clips whose results have changed, and drops those that have gone. `add` gets a
    /// clip's stretches part by part, those of each kind in order of time. Returns whether any has.
    pub(super) fn catch_up(
        &mut self,
        sql: &Connection,
        Reading { columns, rest }: Reading,
        mut add: impl FnMut(&mut T, &Row<'_>) -> Result<()>,
        finish: impl Fn(&mut T),
    ) -> Result<bool> {
        let mut select = sql.prepare_cached("SELECT revision, reshaped_at FROM state")?;
        let (revision, reshaped_at): (i64, i64) = select.query_row((), |row| row.try_into())?;
        if revision == self.revision {
            return Ok(false);
        }
        let count = self.clips.len();
        if reshaped_at > self.revision && count > 0 {
            let all = clips_where(sql, "1")?;
            self.clips.retain(|clip, _| all.binary_search(clip).is_ok());
        }
        let mut select =
            sql.prepare_cached("SELECT clip_id FROM analysed_clips WHERE revision > ?")?;
        let changed = select.query_map([self.revision], |row| row.get(0))?;
        let changed: Vec<ClipId> = changed.collect::<Result<_, _>>()?;
        let has_changed = self.clips.len() < count || !changed.is_empty();
        changed.iter().for_each(|clip| drop(self.clips.remove(clip)));
        let mut select = sql.prepare_cached(&format!(
            "SELECT clip_id, {columns} FROM analysed_clips INDEXED BY analysed_clips_by_revision
                 CROSS JOIN clip_parts USING (clip_id) {OF_CLIP_PARTS} {rest} AND revision > ?"
        ))?;
        let (mut rows, mut current) = (select.query([self.revision])?, None);
        let mut keep = |done: Option<(ClipId, T)>| {
            self.clips.extend(done.map(|(clip, mut it)| (finish(&mut it), (clip, it)).1));
        };
        while let Some(row) = rows.next()? {
            let clip: ClipId = row.get(0)?;
            keep(current.take_if(|(last, _)| *last != clip));
            add(&mut current.get_or_insert_with(|| (clip, T::default())).1, row)?;
        }
        keep(current);
        self.revision = revision;
        Ok(has_changed)
    }

    /// In order. `only` is in order too.
    pub(super) fn among<'a>(
        &'a self,
        only: Option<&'a [ClipId]>,
    ) -> impl Iterator<Item = (ClipId, &'a T)> {
        let all = self.clips.iter().map(|(&clip, it)| (clip, it));
        all.filter(move |(clip, _)| only.is_none_or(|only| only.binary_search(clip).is_ok()))
    }
}

/// The analysed clips that meet a condition, in order.
pub(super) fn clips_where(sql: &Connection, condition: &'static str) -> Result<Vec<ClipId>> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT clip_id FROM analysed_clips WHERE {condition} ORDER BY clip_id"
    ))?;
    Ok(select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
}
