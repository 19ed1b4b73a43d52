//! The drives that a source's links lead to, as a copy behind one would be lost with that.

use std::collections::HashMap;
use std::path::PathBuf;

use rushes_catalog::{Catalog, SourceId, Volume};
use rushes_worker::storage::drives::{self, FolderIdentity};

use super::roots::{Root, RootKind};
use crate::library::Library;

/// Those of one root.
pub(super) struct Links {
    source: SourceId,
    volumes: Vec<(PathBuf, Volume)>,
    /// The root, if it has no others.
    all_under: Option<PathBuf>,
}

impl Links {
    /// Each of `followed` is a path in the source, and where it leads.
    pub(super) async fn of(
        library: &Library,
        root: &Root,
        mut followed: Vec<(PathBuf, PathBuf)>,
        mut is_all: bool,
    ) -> Self {
        if root.kind == RootKind::File {
            let (named, path) = (root.path(), root.path());
            let real =
                library.storage().drive_of(&named).run(move || drives::real_path(&path)).await;
            followed.extend(
                real.into_iter()
                    .flatten()
                    .filter(|it| *it != named)
                    .map(|it| (root.relative.clone(), it)),
            );
        }
        let (mut known, mut volumes) = (HashMap::<PathBuf, Option<Volume>>::new(), Vec::new());
        for (relative, real) in followed {
            let top = drives::mount_point(&real);
            if !known.contains_key(&top) {
                let found =
                    library.storage().drive_of(&real).run(move || FolderIdentity::of(&real)).await;
                known.insert(top.clone(), found.ok().and_then(Result::ok).map(|it| it.volume));
            }
            is_all &= known[&top].is_some();
            volumes.extend(known[&top].clone().map(|volume| (relative, volume)));
        }
        Self { source: root.source.id, volumes, all_under: is_all.then(|| root.relative.clone()) }
    }

    pub(super) fn record(&self, catalog: &Catalog) -> Result<(), rushes_catalog::Error> {
        catalog.record_links(self.source, &self.volumes, self.all_under.as_deref())
    }
}
