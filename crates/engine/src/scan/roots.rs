//! From the paths that a user gives to places in sources, and whether those sources are there.

use std::io;
use std::path::{Path, PathBuf};

use futures_util::future::{join_all, try_join_all};
use rushes_catalog::{Catalog, Source, SourceId};
use rushes_media::cards::has_extension;
use rushes_media::has_video_extension;

use super::Scan;
use crate::error::Result;
use crate::library::GLANCE;
use crate::mounts::Mount;
use crate::{Error, ErrorKind, Library};

/// A folder or file to scan.
pub(super) struct Root {
    pub(super) source: Source,
    pub(super) relative: PathBuf,
    pub(super) kind: RootKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RootKind {
    Folder,
    File,
    Gone,
}

impl Root {
    pub(super) fn path(&self) -> PathBuf {
        // Joining an empty path would add a slash.
        self.source.root.iter().chain(&self.relative).collect()
    }
}

/// A path with its folders' links resolved. A file keeps its own name even if it is a link.
fn resolve(path: &Path) -> io::Result<(PathBuf, RootKind)> {
    let kind = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => return Ok((path.canonicalize()?, RootKind::Folder)),
        Ok(_) => RootKind::File,
        Err(error) if error.kind() == io::ErrorKind::NotFound => RootKind::Gone,
        Err(error) => return Err(error),
    };
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::NotFound)?;
    Ok((resolve(folder)?.0.join(name), kind))
}

impl Scan<'_> {
    /// The roots that can be read. None lies inside another.
    pub(super) async fn roots(&self, paths: &[PathBuf]) -> Result<Vec<Root>> {
        let mut roots = if paths.is_empty() {
            self.known_roots().await?
        } else {
            self.given_roots(paths).await?
        };
        let mut sources: Vec<&Source> = roots.iter().map(|root| &root.source).collect();
        sources.sort_by_key(|source| source.id);
        sources.dedup_by_key(|source| source.id);
        let checks =
            try_join_all(sources.into_iter().map(|it| self.library.check_source(it.clone())));
        for (away, error) in checks.await?.into_iter().flatten() {
            roots.retain(|root| root.source.id != away);
            self.fail(error);
        }
        for root in roots.iter().filter(|root| root.kind == RootKind::Gone) {
            self.fail(not_found(&root.path()));
        }
        Ok(roots)
    }

    async fn known_roots(&self) -> Result<Vec<Root>> {
        let list = |catalog: &Catalog| {
            let mut roots = Vec::new();
            for source in catalog.sources()? {
                let root = |relative, kind| Root { source: source.clone(), relative, kind };
                if source.whole {
                    roots.push(root(PathBuf::new(), RootKind::Folder));
                } else {
                    roots.extend(
                        catalog
                            .files_of(source.id)?
                            .into_iter()
                            .map(|name| root(name, RootKind::File)),
                    );
                }
            }
            Ok(roots)
        };
        self.library.with_catalog(list).await
    }

    async fn resolve(&self, given: &Path) -> Result<(PathBuf, RootKind)> {
        let path = std::path::absolute(given).map_err(Error::reading)?;
        let drive = self.library.engine.drive_of(&path);
        match drive.run(move || resolve(&path)).await?.map_err(Error::reading)? {
            (path, RootKind::File)
                if !has_video_extension(&path) && !has_extension(&path, &["dng"]) =>
            {
                Err(Error::request(
                    "its extension is not one that video uses. Name a clip or a folder",
                ))
            }
            (path, _) if self.library.owns(&path) => {
                Err(Error::request("it is part of the library. Name a folder of footage"))
            }
            // Any file of a take stands for all of it.
            (path, RootKind::File) => {
                let (folder, name) =
                    path.parent().zip(path.file_name()).ok_or_else(|| not_found(&path))?;
                let survey = self.library.engine.survey(&drive, folder).await?;
                let lead = survey.take_of(name.as_ref()).map_or(name, |take| &take.parts[0].1);
                Ok((folder.join(lead), RootKind::File))
            }
            resolved => Ok(resolved),
        }
    }

    async fn given_roots(&self, paths: &[PathBuf]) -> Result<Vec<Root>> {
        let (outcomes, mut resolved) =
            (join_all(paths.iter().map(|path| self.resolve(path))).await, Vec::new());
        for (given, outcome) in paths.iter().zip(outcomes) {
            resolved.extend(outcome.map_err(|error| self.fail(error.at(given))));
        }
        // In this order, whatever lies inside a folder comes straight after it.
        resolved.sort_by(|a, b| a.0.cmp(&b.0));
        resolved.dedup_by(|later, earlier| later.0.starts_with(&earlier.0));

        let mut roots = Vec::new();
        for (path, kind) in resolved {
            let owned = path.clone();
            match self.library.with_catalog(move |catalog| root_at(catalog, &owned, kind)).await? {
                Some(root) => roots.push(root),
                None => self.fail(not_found(&path)),
            }
        }
        Ok(roots)
    }
}

fn not_found(path: &Path) -> Error {
    let reason = "there is no such file or folder. Check the name, and that its drive is connected";
    Error::new(ErrorKind::Unavailable, reason).at(path)
}

fn root_at(
    catalog: &Catalog,
    path: &Path,
    kind: RootKind,
) -> Result<Option<Root>, rushes_catalog::Error> {
    let add =
        |folder, whole| catalog.add_source(folder, whole, &Mount::of(folder).volume()).map(Some);
    let source = match kind {
        RootKind::Folder => add(path, true)?,
        RootKind::File => add(path.parent().unwrap_or(path), false)?,
        RootKind::Gone => {
            catalog.sources()?.into_iter().rfind(|source| path.starts_with(&source.root))
        }
    };
    Ok(source.map(|source| {
        let relative = path.strip_prefix(&source.root).unwrap_or(path).into();
        Root { source, relative, kind }
    }))
}

impl Library {
    /// The source whose folder a path is.
    pub(crate) async fn source_at(&self, root: &Path) -> Result<Option<Source>> {
        let path = std::path::absolute(root).map_err(Error::reading)?;
        let (drive, named) = (self.engine.drive_of(&path), path.clone());
        let real = tokio::time::timeout(GLANCE, drive.run(move || resolve(&path))).await;
        let real = real.ok().and_then(|it| it.ok()?.ok()).map_or(named, |(real, _)| real);
        Ok(self
            .with_catalog(Catalog::sources)
            .await?
            .into_iter()
            .find(|source| source.root == real))
    }

    /// Looks whether each source is there, without scanning it. A slow one is left as it was.
    pub async fn check_sources(&self) -> Result<()> {
        let sources = self.with_catalog(Catalog::sources).await?;
        let checks = join_all(
            sources
                .into_iter()
                .map(|source| tokio::time::timeout(GLANCE, self.check_source(source))),
        );
        checks.await.into_iter().flatten().try_for_each(|outcome| outcome.map(drop))
    }

    /// Records whether a source is there, and says why not.
    async fn check_source(&self, source: Source) -> Result<Option<(SourceId, Error)>> {
        let absence = self.absence_of(&source).await?;
        if source.online != absence.is_none() {
            self.with_catalog(move |catalog| catalog.set_online(source.id, !source.online)).await?;
        }
        Ok(absence.map(|error| (source.id, error)))
    }

    /// Why a source is away, if it is. An unmounted share leaves an empty folder behind.
    async fn absence_of(&self, source: &Source) -> Result<Option<Error>> {
        let (id, root) = (source.id, source.root.clone());
        let is_empty =
            move || Ok::<_, io::Error>(std::fs::read_dir(root)?.next().transpose()?.is_none());
        let error = match self.engine.drive_of(&source.root).run(is_empty).await {
            Ok(Ok(true)) if self.with_catalog(move |catalog| catalog.has_files(id)).await? => {
                let reason =
                    "the folder is empty, so its clips are kept as offline. Connect its drive";
                Error::new(ErrorKind::Unavailable, reason)
            }
            Ok(Ok(_)) => return Ok(None),
            Ok(Err(error)) => Error::reading(error),
            Err(stalled) => stalled.into(),
        };
        Ok(Some(error.at(&source.root)))
    }
}
