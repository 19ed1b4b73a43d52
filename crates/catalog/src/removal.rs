//! Forgetting sources and missing clips, which only the user asks for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};

use crate::analyses::stretches::OF_CLIP_PARTS;
use crate::annotations::string_outs::{self, StringOut};
use crate::columns::json_column;
use crate::connection::Catalog;
use crate::connection::Durability::Redoable;
use crate::error::Result;
use crate::ids::{ClipId, SourceId};
use crate::states::PRESENT;
use crate::status::Status;
use crate::{luts, presence, proxies, queue, sources};

/// A confirmation that comes later than this is taken to be a request of its own.
const ANNOUNCEMENT_LIFE_S: u32 = 12 * 3600;

/// What to forget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unwanted {
    /// A source, and the clips that lie nowhere else. One that lies in another gives its clips to that.
    Source(SourceId),
    /// The clips that are missing from every place where they lay. One whose source is away may be there.
    Missing,
}

impl Unwanted {
    /// As announcements store it.
    fn key(self) -> SourceId {
        if let Self::Source(source) = self { source } else { 0 }
    }
}

/// What goes when something is forgotten.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// The clips.
    pub clips: Vec<ClipId>,
    /// How many of them a person has logged, or corrected the transcript of.
    pub logged: usize,
    /// The string-outs that they are in, by name, each with the number of `entries` that it loses.
    pub string_outs: Vec<StringOut>,
    /// Their proxies.
    pub proxies: Vec<PathBuf>,
    /// The paths of their proxies that are outdated or not there.
    pub unfinished_proxies: Vec<PathBuf>,
    /// How many more clips would go, but were not among those allowed to.
    pub spared: usize,
}

/// Among the clips `only`, if that is given.
fn losses(sql: &Connection, unwanted: Unwanted, only: Option<&[ClipId]>) -> Result<Losses> {
    let (among, keeps_it) = match unwanted {
        Unwanted::Source(id) if presence::nesting_of(sql, id)?.is_some() => {
            return Ok(Losses::default());
        }
        Unwanted::Source(_) => {
            ("id IN (SELECT clip_id FROM locations WHERE source_id = ?1)", "source_id != ?1".into())
        }
        Unwanted::Missing => (
            "1",
            format!(
                "(state = {PRESENT} OR +source_id IN (SELECT id FROM sources WHERE online = ?1))"
            ),
        ),
    };
    let mut select = sql.prepare(&format!(
        "SELECT id, log IS NOT NULL OR EXISTS (SELECT 1 FROM clip_parts {OF_CLIP_PARTS}
             WHERE clip_id = clips.id AND corrections > 0)
         FROM clips
         WHERE {among} AND NOT EXISTS (SELECT 1 FROM locations WHERE clip_id = clips.id AND {keeps_it})"
    ))?;
    let (only, mut losses) = (only.map(HashSet::<_>::from_iter), Losses::default());
    for row in select.query_map([unwanted.key()], |row| row.try_into())? {
        let (clip, is_logged): (ClipId, bool) = row?;
        if only.as_ref().is_some_and(|only| !only.contains(&clip)) {
            losses.spared += 1;
            continue;
        }
        losses.clips.push(clip);
        losses.logged += usize::from(is_logged);
        for proxy in proxies::of_clip(sql, clip)? {
            let serves = proxy.is_current && proxy.status == Status::Online;
            if serves { &mut losses.proxies } else { &mut losses.unfinished_proxies }
                .push(proxy.path);
        }
    }
    losses.string_outs = string_outs::having(sql, &losses.clips)?;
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
        self.losses_among(unwanted, None)
    }

    /// What [`forget_only`](Self::forget_only) would take.
    pub fn losses_among(&self, unwanted: Unwanted, only: Option<&[ClipId]>) -> Result<Losses> {
        self.read(|sql| losses(sql, unwanted, only))
    }

    /// Records which clips a person has been told would go.
    pub fn announce(&self, unwanted: Unwanted, clips: &[ClipId]) -> Result<()> {
        const REPLACE: &str = "REPLACE INTO announcements VALUES (?, ?, unixepoch())";
        let values = (unwanted.key(), serde_json::json!(clips).to_string());
        self.transact(Redoable, |sql| Ok(sql.execute(REPLACE, values).map(drop)?))
    }

    /// The clips that were last announced, unless that was long ago, or has been acted on in full.
    pub fn announced(&self, unwanted: Unwanted) -> Result<Option<Vec<ClipId>>> {
        const SELECT: &str =
            "SELECT clips FROM announcements WHERE source_id = ? AND made_at_s > unixepoch() - ?";
        let key = (unwanted.key(), ANNOUNCEMENT_LIFE_S);
        self.read(|sql| Ok(sql.query_row(SELECT, key, |row| json_column(row, 0)).optional()?))
    }

    /// Forgets, and says what went. The jobs of what went are dropped, or asked to stop.
    pub fn forget(&self, unwanted: Unwanted) -> Result<Losses> {
        self.forget_only(unwanted, None)
    }

    /// The same, but no clip goes that is not among `only`. A source goes whole or not at all, so
    /// if any of its clips is spared, nothing has gone.
    pub fn forget_only(&self, unwanted: Unwanted, only: Option<&[ClipId]>) -> Result<Losses> {
        self.save(|write| {
            let losses = losses(write.sql, unwanted, only)?;
            // While it spares a clip it stands, or confirming twice would take that clip.
            if losses.spared == 0 {
                write
                    .sql
                    .execute("DELETE FROM announcements WHERE source_id = ?", [unwanted.key()])?;
            } else if unwanted != Unwanted::Missing {
                return Ok(Losses { spared: losses.spared, ..Losses::default() });
            }
            for &clip in &losses.clips {
                delete_clip(write.sql, clip)?;
                queue::discard_jobs_of_clip(write.sql, clip)?;
            }
            if let Unwanted::Source(source) = unwanted {
                if let Some([outer, inner]) = presence::nesting_of(write.sql, source)? {
                    return presence::take_over(write, &outer, &inner).map(|()| losses);
                }
                discard_scans_of(write.sql, source)?;
                // Some may be waiting for its drive.
                queue::release_held(write.sql)?;
                let kept = luts::clips_of_source(write.sql, source)?;
                write.sql.execute("DELETE FROM locations WHERE source_id = ?", [source])?;
                write.sql.execute("DELETE FROM sources WHERE id = ?", [source])?;
                kept.into_iter().try_for_each(|clip| luts::check_look(write, clip))?;
            }
            write.reshape().map(|()| losses)
        })
    }
}
