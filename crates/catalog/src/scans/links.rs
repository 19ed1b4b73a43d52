//! Copies that are reached through links, and so lie on other drives than their sources.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rushes_media::Volume;
use rusqlite::Connection;

use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, LocationId, SourceId};
use crate::paths;
use crate::presence::store_volume;
use crate::states::DISPLACED;

/// Each location at or under a path that passes a condition, with the identity of its linked volume.
fn under(
    sql: &Connection,
    (source, path): (SourceId, &Path),
    condition: &str,
) -> Result<Vec<(LocationId, ClipId, Option<String>)>> {
    let mut select = sql.prepare_cached(&format!(
        "SELECT id, clip_id, (SELECT identity FROM volumes WHERE volumes.id = linked_volume_id)
         FROM locations WHERE source_id = ?1 AND {} AND {condition}",
        paths::AT_OR_UNDER
    ))?;
    let inside = paths::descendants(path);
    let key = (source, paths::to_bytes(path), inside.start, inside.end);
    Ok(select.query_map(key, |row| row.try_into())?.collect::<Result<_, _>>()?)
}

impl Catalog {
    /// Records the links that a scan has met in a source, each with the volume that it leads to. If
    /// it has seen all that is under a path, there are no others there.
    pub fn record_links(
        &self,
        source: SourceId,
        links: &[(PathBuf, Volume)],
        all_under: Option<&Path>,
    ) -> Result<()> {
        // Nearly always nothing has changed, and a write would wake everyone who watches.
        let changes = self.read(|sql| {
            let mut wanted = HashMap::new();
            if let Some(path) = all_under {
                let linked = under(sql, (source, path), "linked_volume_id NOT NULL")?;
                wanted.extend(linked.into_iter().map(|(id, clip, old)| (id, (clip, old, None))));
            }
            // In order, so that a link inside a linked folder has the last word.
            let mut links = Vec::from_iter(links);
            links.sort_by_key(|(path, _)| path);
            for (path, volume) in links {
                let found = under(sql, (source, path), &format!("state != {DISPLACED}"))?;
                wanted.extend(
                    found.into_iter().map(|(id, clip, old)| (id, (clip, old, Some(volume)))),
                );
            }
            wanted.retain(|_, (_, old, new)| old.as_ref() != new.map(|it: &Volume| &it.identity));
            Ok(wanted)
        })?;
        if changes.is_empty() {
            return Ok(());
        }
        self.write(|write| {
            let mut update = write
                .sql
                .prepare_cached("UPDATE locations SET linked_volume_id = ? WHERE id = ?")?;
            for (id, (clip, _, volume)) in &changes {
                update.execute((volume.map(|it| store_volume(write, it)).transpose()?, id))?;
                write.touch(*clip)?;
            }
            Ok(())
        })
    }
}
