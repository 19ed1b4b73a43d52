//! The folders that the user has added, and whether and where each is now.

mod moves;
mod presence;
mod proxy_presence;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use futures_util::future::{join_all, try_join_all};
use rushes_catalog::{Catalog, ClipId, LutId, Source, SourceId};
use rushes_worker::storage::{QUICK_TIMEOUT, drives};
use tokio::time::timeout;

pub(crate) use self::moves::{KnownSources, follow_copies};
pub(crate) use self::presence::{Absence, check_source, recheck_source};
pub(crate) use self::proxy_presence::check_proxies;
use crate::error::{Error, Result};
use crate::library::{Library, luts};

impl Library {
    /// The numbers of the sources whose folder a path is: several, if drives have taken turns there.
    pub async fn sources_at(&self, root: &Path) -> Result<Vec<SourceId>> {
        let real = real_path(self, root).await?;
        let mut all = presence::sources_at(self, &real).await?;
        all.sort_by_key(|source| !source.online);
        Ok(all.into_iter().map(|source| source.id).collect())
    }

    /// Looks whether each source is there, without scanning it. A slow one is left as it was, for
    /// work that can wait for a disk to spin up.
    pub async fn check_sources(&self) -> Result<()> {
        check_quickly(self, self.with_catalog(Catalog::sources).await?).await.map(drop)
    }

    /// The same, but one that does not answer within two seconds is offline.
    pub async fn check_sources_promptly(&self) -> Result<()> {
        check_promptly(self, self.with_catalog(Catalog::sources).await?).await
    }

    /// The same for only those that lie above, at or inside these paths.
    pub async fn check_sources_near(&self, paths: &[PathBuf]) -> Result<()> {
        let paths = try_join_all(paths.iter().map(|path| real_path(self, path))).await?;
        let near = move |catalog: &Catalog| {
            let mut near = BTreeMap::new();
            for path in paths {
                near.extend(catalog.sources_near(&path)?.into_iter().map(|it| (it.id, it)));
            }
            Ok(near.into_values().collect())
        };
        check_promptly(self, self.with_catalog(near).await?).await
    }

    /// The same for only those that have a copy of any of these clips.
    pub async fn check_sources_of(&self, clips: &[ClipId]) -> Result<()> {
        let clips = clips.to_vec();
        check_promptly(self, self.with_catalog(move |it| it.sources_of(&clips)).await?).await
    }

    /// Sets or clears the LUT of the source at a path, which serves those of its clips that have
    /// none. Returns whether there is such a source.
    pub async fn set_source_lut(&self, root: &Path, lut: Option<LutId>) -> Result<bool> {
        luts::label(self, lut).await?;
        let Some(source) = self.sources_at(root).await?.into_iter().next() else {
            return Ok(false);
        };
        self.set_lut_of_source(source, lut).await.map(|()| true)
    }

    /// The same by its number, which tells apart drives that have taken turns at a path.
    pub async fn set_lut_of_source(&self, source: SourceId, lut: Option<LutId>) -> Result<()> {
        luts::label(self, lut).await?;
        by_id(self, source).await?;
        self.with_catalog(move |catalog| catalog.set_source_lut(source, lut)).await
    }

    /// Looks whether the proxies of these clips, or with `None` of all, are there. Those on a drive
    /// that does not answer within two seconds are offline.
    pub async fn check_proxies(&self, clips: Option<&[ClipId]>) -> Result<()> {
        check_proxies(self, clips, QUICK_TIMEOUT).await
    }
}

/// Looks on every mounted volume for the sources and the proxies that have left their paths.
pub(crate) async fn follow_volumes(library: &Library) -> Result<()> {
    follow_volumes_of(library, |_| true).await
}

async fn follow_volumes_of(library: &Library, is_wanted: impl Fn(&Source) -> bool) -> Result<()> {
    let mut lost = library.with_catalog(Catalog::sources).await?;
    lost.retain(|source| !source.online && is_wanted(source));
    tokio::try_join!(moves::follow_volumes(library, &lost), proxy_presence::follow_volumes(library))
        .map(drop)
}

/// A path as the catalog would have it, as far as its drive answers at once.
pub(crate) async fn real_path(library: &Library, path: &Path) -> Result<PathBuf> {
    let named = std::path::absolute(path).map_err(Error::reading)?;
    let (drive, path) = (library.storage().drive_of(&named), named.clone());
    Ok(drive.run_within(QUICK_TIMEOUT, move || drives::future_path(&path)).await.unwrap_or(named))
}

/// The watched sources whose clips get some work by themselves after a scan of these paths, or with
/// none, of every source. Each comes with the source whose setting says so.
pub(crate) fn with_automatic_work<'a>(
    all: &'a [Source],
    scanned: &[PathBuf],
    has_setting: impl Fn(&Source) -> bool,
) -> Vec<(&'a Source, &'a Source)> {
    let with_settings = Vec::from_iter(all.iter().filter(|it| it.online && has_setting(it)));
    let is_scanned = |source: &Source| {
        let is_near =
            |path: &PathBuf| path.starts_with(&source.root) || source.root.starts_with(path);
        scanned.is_empty() || scanned.iter().any(is_near)
    };
    // A card that is mounted inside a source is a source too, and takes after that one.
    let with_setting = |source: &'a Source| {
        let outer = with_settings.iter().rfind(|it| it.covers(&source.root, true))?;
        outer.watched.then_some((source, *outer))
    };
    all.iter()
        .filter(|it| it.online && it.watched && is_scanned(it))
        .filter_map(with_setting)
        .collect()
}

pub(crate) async fn by_id(library: &Library, id: SourceId) -> Result<Source> {
    let source = library.with_catalog(move |catalog| catalog.source(id)).await?;
    source.ok_or_else(|| Error::unknown("source", id))
}

async fn check_promptly(library: &Library, sources: Vec<Source>) -> Result<()> {
    for source in check_quickly(library, sources).await? {
        library.with_catalog(move |catalog| catalog.set_offline(source)).await?;
    }
    Ok(())
}

/// Returns those that were online and gave no answer.
async fn check_quickly(library: &Library, sources: Vec<Source>) -> Result<Vec<SourceId>> {
    let checks = sources.iter().map(|it| timeout(QUICK_TIMEOUT, check_source(library, it)));
    let mut slow = Vec::new();
    for (source, outcome) in sources.iter().zip(join_all(checks).await) {
        match outcome {
            Ok(checked) => drop(checked?),
            Err(_) => slow.extend(source.online.then_some(source.id)),
        }
    }
    let checked = HashSet::<_>::from_iter(sources.iter().map(|source| source.id));
    let follow = follow_volumes_of(library, |source| checked.contains(&source.id));
    timeout(QUICK_TIMEOUT, follow).await.unwrap_or(Ok(())).map(|()| slow)
}
