//! A library: a catalog, with its thumbnails and proxies, in one folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_catalog::{Catalog, Clip, ClipId, Index, LutId, Page, Query, Sort, SourceId, Thumbnail};
use rushes_runtime::{CancellationToken, lock, spawn_local_io};

use crate::error::Result;
use crate::scratch::Workspace;
use crate::viewing::Recent;
use crate::{ClipInfo, Engine, Error, ErrorKind, Lut, drives};

pub(crate) const CATALOG: &str = "catalog.sqlite";
pub(crate) const THUMBNAILS: &str = "thumbnails";
pub(crate) const PROXIES: &str = "proxies";
pub(crate) const WORK: &str = "in-progress";

/// How long a drive may hold up work that is only tidying or looking.
pub(crate) const GLANCE: Duration = Duration::from_secs(2);

/// An open library. Clones share it, and so may other processes.
#[derive(Clone)]
pub struct Library {
    pub(crate) engine: Engine,
    pub(crate) folder: Arc<Path>,
    pub(crate) catalog: Arc<Catalog>,
    index: Arc<Mutex<Index>>,
    /// Those used last.
    pub(crate) luts: Arc<Mutex<Vec<(LutId, Lut)>>>,
    pub(crate) recent: Recent,
    pub(crate) last_preview: Arc<Mutex<CancellationToken>>,
    /// Held while a source is being asked whether it is there.
    pub(crate) source_gates: Arc<Mutex<HashMap<SourceId, Arc<tokio::sync::Mutex<()>>>>>,
}

impl Library {
    /// Where a library is kept if the user names no place.
    pub fn default_folder() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "Rushes")?.data_local_dir().into())
    }

    /// Opens the library in a folder, creating it if need be, and clears up after killed runs.
    pub async fn open(folder: &Path, mut engine: Engine) -> Result<Self> {
        let named = folder.to_owned();
        let open = move || {
            let folder = std::fs::create_dir_all(&named).and_then(|()| drives::real_path(&named));
            let folder = folder.map_err(|error| Error::writing(&named, error))?;
            let path = folder.join(CATALOG);
            let catalog = Catalog::open(&path).map_err(|error| Error::from(error).at(&path))?;
            Result::<_>::Ok((folder, catalog))
        };
        let (folder, catalog) = spawn_local_io(open).await?;
        engine.workspace = Arc::new(Workspace::new(folder.join(WORK)));
        let (index, luts, recent, last_preview, source_gates) = Default::default();
        let (folder, catalog) = (folder.into(), Arc::new(catalog));
        let library =
            Self { engine, folder, catalog, index, luts, recent, last_preview, source_gates };
        library.clear_abandoned_work().await?;
        Ok(library)
    }

    /// Removes what killed processes left, and notes whose thumbnails they were making.
    pub(crate) async fn clear_abandoned_work(&self) -> Result<()> {
        for (owner, clips) in self.engine.clear_abandoned_work().await {
            self.with_catalog(move |catalog| catalog.note_crash(&owner, &clips)).await?;
        }
        Ok(())
    }

    /// The engine that does its work.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The numbers of the clips that match, from `offset` on, and at most `limit` of them.
    pub async fn search(
        &self,
        query: Query,
        sort: Sort,
        offset: usize,
        limit: usize,
    ) -> Result<Page> {
        self.with_index(move |index| index.search(&query, sort, offset, limit)).await
    }

    /// Describes clips, in the order given. Unknown numbers are passed over.
    pub async fn describe(&self, ids: &[ClipId]) -> Result<Vec<ClipInfo>> {
        let describe = |clip: &Clip| {
            let thumbnail =
                (clip.thumbnail == Thumbnail::Made).then(|| self.thumbnail_path(clip.id));
            ClipInfo::of_clip(clip, thumbnail.as_deref())
        };
        let mut clips = Vec::from_iter(self.clips(ids).await?.iter().map(describe));
        self.engine.note_approximate_colour(&mut clips).await;
        Ok(clips)
    }

    /// The same, each with the frame of the mark that a query found it by.
    pub async fn describe_found(&self, ids: &[ClipId], query: &Query) -> Result<Vec<ClipInfo>> {
        let mut clips = self.describe(ids).await?;
        for clip in &mut clips {
            clip.found_at = query.best_mark(&clip.marks).map(|mark| mark.frame);
        }
        Ok(clips)
    }

    pub(crate) async fn clips(&self, ids: &[ClipId]) -> Result<Vec<Clip>> {
        let ids = ids.to_vec();
        self.with_catalog(move |catalog| catalog.clips(&ids)).await
    }

    pub(crate) async fn clip(&self, id: ClipId) -> Result<Clip> {
        self.clips(&[id])
            .await?
            .pop()
            .ok_or_else(|| Error::new(ErrorKind::Unknown, format!("there is no clip {id}")))
    }

    /// A thousand to a folder, and named by number, so that no file name can be misread.
    pub(crate) fn thumbnail_path(&self, clip: ClipId) -> PathBuf {
        self.folder.join(THUMBNAILS).join((clip / 1000).to_string()).join(format!("{clip}.jpg"))
    }

    pub(crate) async fn with_catalog<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Catalog) -> Result<T, rushes_catalog::Error> + Send + 'static,
    ) -> Result<T> {
        let catalog = self.catalog.clone();
        let outcome = spawn_local_io(move || work(&catalog)).await;
        outcome.map_err(|error| Error::from(error).at(&self.folder.join(CATALOG)))
    }

    /// Runs `work` on an index that has caught up with every process's writes.
    pub(crate) async fn with_index<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Index) -> T + Send + 'static,
    ) -> Result<T> {
        let index = self.index.clone();
        self.with_catalog(move |catalog| {
            let mut index = lock(&index);
            index.refresh(catalog).map(|()| work(&index))
        })
        .await
    }
}
