//! Forgetting sources and missing clips, which only the user asks for.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, SourceId};
use crate::states::PRESENT;
use crate::{paths, queue, sources};

/// What to forget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unwanted {
    /// A source, and the clips that lie nowhere else.
    Source(SourceId),
    /// The clips that are missing from every place where they lay. One whose source is away may be there.
    Missing,
}

/// What goes when something is forgotten.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// The clips.
    pub clips: Vec<ClipId>,
    /// How many of them a person has logged.
    pub logged: usize,
    /// Their proxies.
    pub proxies: Vec<PathBuf>,
    /// The paths kept for proxies that are being made, or that were once.
    pub unfinished_proxies: Vec<PathBuf>,
}

fn losses(sql: &Connection, unwanted: Unwanted) -> Result<Losses> {
    let (source, keeps_it) = match unwanted {
        Unwanted::Source(source) => (source, "source_id != ?1".into()),
        Unwanted::Missing => (
            0,
            format!(
                "(state = {PRESENT} OR source_id IN (SELECT id FROM sources WHERE online = ?1))"
            ),
        ),
    };
    let mut select = sql.prepare(&format!(
        "SELECT id, log IS NOT NULL FROM clips
         WHERE NOT EXISTS (SELECT 1 FROM locations WHERE clip_id = clips.id AND {keeps_it})"
    ))?;
    let mut proxies =
        sql.prepare("SELECT path, finished_at IS NOT NULL FROM proxies WHERE clip_id = ?")?;
    let mut losses = Losses::default();
    for row in select.query_map([source], |row| row.try_into())? {
        let (clip, is_logged): (ClipId, bool) = row?;
        losses.clips.push(clip);
        losses.logged += usize::from(is_logged);
        for row in proxies.query_map([clip], |row| row.try_into())? {
            let (path, is_finished) = row?;
            let list =
                if is_finished { &mut losses.proxies } else { &mut losses.unfinished_proxies };
            list.push(paths::from_bytes(path));
        }
    }
    Ok(losses)
}

/// They would add the source again.
fn discard_scans_of(sql: &Connection, id: SourceId) -> Result<()> {
    let all = sources::all(sql)?;
    // They are in order of path, so of a card and the folder that it is mounted in, the card is last.
    let holder = |path: &Path| all.iter().rfind(|it| it.online && path.starts_with(&it.root));
    queue::discard_scans(sql, |path| holder(path).is_some_and(|source| source.id == id))
}

pub(crate) fn delete_clip(sql: &Connection, clip: ClipId) -> Result<()> {
    for table in ["locations WHERE clip_id", "proxies WHERE clip_id", "clips WHERE id"] {
        sql.prepare_cached(&format!("DELETE FROM {table} = ?"))?.execute([clip])?;
    }
    Ok(())
}

impl Catalog {
    /// What [`forget`](Self::forget) would take.
    pub fn losses(&self, unwanted: Unwanted) -> Result<Losses> {
        self.read(|sql| losses(sql, unwanted))
    }

    /// Forgets, and says what went. The jobs of what went are dropped, or asked to stop.
    pub fn forget(&self, unwanted: Unwanted) -> Result<Losses> {
        self.save(|write| {
            let losses = losses(write.sql, unwanted)?;
            for &clip in &losses.clips {
                delete_clip(write.sql, clip)?;
                queue::discard_jobs_of_clip(write.sql, clip)?;
            }
            if let Unwanted::Source(source) = unwanted {
                discard_scans_of(write.sql, source)?;
                write.sql.execute("DELETE FROM locations WHERE source_id = ?", [source])?;
                write.sql.execute("DELETE FROM sources WHERE id = ?", [source])?;
            }
            write.reshape().map(|()| losses)
        })
    }
}
