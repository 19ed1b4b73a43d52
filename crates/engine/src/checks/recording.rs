//! From files on drives to the sources and copies that the catalog keeps their checks for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rushes_catalog::{Catalog, Source, SourceId};
use rushes_mhl::HISTORY_FOLDER;
use rushes_worker::storage::listing::is_litter;

use crate::error::Result;
use crate::library::Library;

/// The sources that are there, by their folders.
pub(crate) struct SourceMap(HashMap<PathBuf, Source>);

impl SourceMap {
    pub(crate) async fn of(library: &Library) -> Result<Self> {
        let sources = library.with_catalog(Catalog::sources).await?.into_iter();
        Ok(Self(sources.filter(|it| it.online).map(|it| (it.root.clone(), it)).collect()))
    }

    /// For one that is not there.
    pub(crate) fn add(&mut self, source: Source) {
        self.0.insert(source.root.clone(), source);
    }

    /// The innermost source that has a path, and the rest of that.
    pub(crate) fn locate<'a>(&self, path: &'a Path) -> Option<(&Source, &'a Path)> {
        let covers = |(depth, folder)| self.0.get(folder).filter(|it| it.whole || depth == 1);
        let source = path.ancestors().enumerate().find_map(covers)?;
        Some((source, path.strip_prefix(&source.root).ok()?))
    }

    /// The same, as the catalog names a file.
    pub(crate) fn key(&self, path: &Path) -> Option<(SourceId, PathBuf)> {
        self.locate(path).map(|(source, rest)| (source.id, rest.into()))
    }

    /// Each source that has anything at or under a path, with where in it that is.
    pub(crate) fn parts_of<'a>(
        &'a self,
        path: &'a Path,
        is_folder: bool,
    ) -> Vec<(&'a Source, &'a Path)> {
        let all = self.0.values().filter(|_| is_folder);
        let inner = all.filter(|it| it.root.starts_with(path) && (it.root != path || !it.whole));
        self.locate(path).into_iter().chain(inner.map(|it| (it, Path::new("")))).collect()
    }
}

/// Whether the library keeps the checksum of a file at a relative path. The others change by themselves.
pub(crate) fn is_kept(path: &Path) -> bool {
    !is_litter(path) && !path.iter().any(|name| name == HISTORY_FOLDER)
}
