//! What would be lost with each drive.

use std::path::Path;

use rushes_catalog::{Catalog, DriveId, SourceId};
use serde::Serialize;

use crate::error::Result;
use crate::library::Library;
use crate::sources::real_path;

/// What one drive holds. Sizes are of clips' own files, without their companions.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DriveInfo {
    /// Its number, as the `only:` filter takes it.
    pub id: DriveId,
    /// Its label.
    pub name: String,
    /// Whether any of its sources is there. `None` if only links lead to it.
    pub online: Option<bool>,
    /// The numbers and folders of its sources.
    pub sources: Vec<(SourceId, String)>,
    /// The clips that have a sound copy on it.
    pub clips: usize,
    /// Their size, each counted once.
    pub size_bytes: u64,
    /// Those of them that have none on any other drive.
    pub only_here: usize,
    /// Their size.
    pub only_here_bytes: u64,
    /// Those of its clips of which no copy on it is verified.
    pub unverified: usize,
    /// The copies on it that have failed a check.
    pub damaged: usize,
    /// The copies that have vanished from it, of clips that lie elsewhere too.
    pub lost: usize,
    /// The copies on it of clips that it has another copy of.
    pub duplicates: usize,
    /// What removing those would free.
    pub duplicate_bytes: u64,
}

impl Library {
    /// Every drive that has a source or a copy, with the most to lose first.
    pub async fn drives(&self) -> Result<Vec<DriveInfo>> {
        let (drives, lost) =
            self.with_catalog(|it| Ok((it.drives()?, it.lost_copies_by_source()?))).await?;
        let mut held = self.with_index(|index| index.safety_by_drive()).await?;
        let mut all = Vec::new();
        for drive in drives {
            let Some(it) =
                held.remove(&drive.id).or(drive.sources.first().map(|_| Default::default()))
            else {
                continue;
            };
            all.push(DriveInfo {
                id: drive.id,
                name: drive.label,
                online: drive.sources.iter().map(|it| it.online).max(),
                sources: drive
                    .sources
                    .iter()
                    .map(|it| (it.id, it.root.to_string_lossy().into()))
                    .collect(),
                clips: it.clips,
                size_bytes: it.size_bytes,
                only_here: it.only_here,
                only_here_bytes: it.only_here_bytes,
                unverified: it.unverified,
                damaged: it.damaged,
                lost: drive.sources.iter().filter_map(|it| lost.get(&it.id)).sum(),
                duplicates: it.duplicates,
                duplicate_bytes: it.duplicate_bytes,
            });
        }
        all.sort_by_key(|it| std::cmp::Reverse(it.only_here_bytes));
        Ok(all)
    }

    /// Stops reporting the copies that have been lost from at or under a path. Returns how many that was.
    pub async fn dismiss_lost_copies(&self, path: &Path) -> Result<usize> {
        let path = real_path(self, path).await?;
        let dismiss = move |catalog: &Catalog| {
            let inside = |root: &Path| {
                path.strip_prefix(root).ok().or(root.starts_with(&path).then_some(Path::new("")))
            };
            let near = catalog.sources_near(&path)?;
            near.iter()
                .filter_map(|it| Some(catalog.dismiss_lost_copies(it.id, inside(&it.root)?)))
                .sum()
        };
        self.with_catalog(dismiss).await
    }
}
