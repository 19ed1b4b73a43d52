//! Making one clip of two, and clearing up after that.

use rushes_media::TakePart;

use crate::annotations::{hand_over_pictures, string_outs};
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::ClipId;
use crate::proxies::{self, Proxy};
use crate::states::SHORT;
use crate::{analyses, luts, queue, removal};

/// Files of ours that scans have left with no use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leftovers {
    /// Clips that have become part of others, and so need no thumbnails.
    pub clips: Vec<ClipId>,
    /// Proxies of copies that were not finished. An editor would take each for the whole.
    pub proxies: Vec<Proxy>,
}

/// Gives the heir a clip's LUT, unless it has its own.
pub(super) fn inherit_lut(write: &Write<'_>, old: ClipId, heir: ClipId) -> Result<()> {
    let mut update = write.sql.prepare_cached(
        "UPDATE clips SET (lut_id, is_exempt) = (SELECT lut_id, is_exempt FROM clips WHERE id = ?1)
         WHERE id = ?2 AND lut_id IS NULL AND NOT is_exempt",
    )?;
    update.execute((old, heir))?;
    luts::check_look(write, heir)
}

/// A clip lives on elsewhere, but its heir has the name that the proxies so far were made under.
pub(super) fn yield_proxies(write: &Write<'_>, old: ClipId, heir: ClipId) -> Result<()> {
    let mut update = write
        .sql
        .prepare_cached("UPDATE proxies SET heir_id = ?2 WHERE clip_id = ?1 OR heir_id = ?1")?;
    Ok(update.execute((old, heir)).map(drop)?)
}

/// Deletes a clip whose heir has its log already, and takes its LUT, its proxies, its jobs, its
/// analyses, its pictures and its entries in string-outs. `parts` are those of each, as for the log.
pub(super) fn merge(
    write: &Write<'_>,
    [old, heir]: [ClipId; 2],
    parts: [&[TakePart]; 2],
) -> Result<()> {
    string_outs::hand_over(write, [old, heir], parts)?;
    analyses::hand_over(write, [old, heir])?;
    inherit_lut(write, old, heir)?;
    hand_over_pictures(write, [old, heir])?;
    for table in ["proxies", "related_contents"] {
        let update = format!("UPDATE OR IGNORE {table} SET clip_id = ? WHERE clip_id = ?");
        write.sql.prepare_cached(&update)?.execute((heir, old))?;
    }
    write
        .sql
        .prepare_cached("UPDATE proxies SET heir_id = ? WHERE heir_id = ?")?
        .execute((heir, old))?;
    queue::hand_over_jobs(write.sql, old, heir)?;
    removal::delete_clip(write.sql, old)?;
    write.sql.prepare_cached("INSERT INTO merged_clips VALUES (?)")?.execute([old])?;
    write.reshape()
}

/// A clip has turned out to be the start of a longer file.
pub(super) fn condemn_proxies(write: &Write<'_>, clip: ClipId) -> Result<()> {
    let mut update = write.sql.prepare_cached(&format!(
        "UPDATE proxies SET state = {SHORT}
         WHERE clip_id = ?1 AND shows = (SELECT fingerprint FROM clips WHERE id = ?1)"
    ))?;
    Ok(update.execute([clip]).map(drop)?)
}

impl Catalog {
    /// What there is to delete.
    pub fn leftovers(&self) -> Result<Leftovers> {
        self.read(|sql| {
            let mut select = sql.prepare_cached("SELECT id FROM merged_clips")?;
            let clips = select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok(Leftovers { clips, proxies: proxies::select(sql, &format!("state = {SHORT}"), ())? })
        })
    }

    /// Records that it has been deleted.
    pub fn forget_leftovers(&self, Leftovers { clips, proxies }: &Leftovers) -> Result<()> {
        self.write(|write| {
            for clip in clips {
                write.sql.execute("DELETE FROM merged_clips WHERE id = ?", [clip])?;
            }
            for proxy in proxies {
                write.sql.execute("DELETE FROM proxies WHERE id = ?", [proxy.id])?;
            }
            Ok(())
        })
    }
}
