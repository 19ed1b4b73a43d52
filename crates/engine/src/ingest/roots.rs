//! From the paths that a user gives to places in sources that are there.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use rushes_catalog::{Catalog, Source};
use rushes_media::cards::has_extension;
use rushes_media::cards::is_clip_name;
use rushes_worker::ErrorKind;
use rushes_worker::storage::drives::{self, FolderIdentity};
use rushes_worker::storage::{QUICK_TIMEOUT, is_bare};
use tokio::time::timeout;

use super::context::Scan;
use crate::error::{Error, Result};
use crate::sources::{Absence, check_source, follow_volumes, recheck_source};

/// A folder or file to scan.
#[derive(Clone)]
pub(super) struct Root {
    pub(super) source: Source,
    pub(super) relative: PathBuf,
    pub(super) kind: RootKind,
    /// Those that lie inside it and have settings of their own. Its walk passes over them.
    pub(super) inner_sources: Vec<Source>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RootKind {
    Folder,
    File,
    Gone,
}

impl Root {
    fn new(source: &Source, relative: PathBuf, kind: RootKind) -> Self {
        Self { source: source.clone(), relative, kind, inner_sources: Vec::new() }
    }

    pub(super) fn path(&self) -> PathBuf {
        // Joining an empty path would add a slash.
        self.source.root.iter().chain(&self.relative).collect()
    }
}

/// Part of a scan that lies in one source. Each goes at its own pace, so a dead drive delays no other.
pub(super) enum ScanTarget {
    Source(Source),
    /// A folder, or files in one.
    Paths(Vec<(PathBuf, RootKind)>),
    /// A path whose drive has not answered yet.
    Slow(PathBuf),
    /// A volume that is mounted inside a folder that is being scanned. It is a source of its own,
    /// so that unplugging it makes it offline.
    Mounted(PathBuf),
}

/// A path with its folders' links resolved. A file keeps its own name even if it is a link.
fn resolve(path: &Path) -> io::Result<(PathBuf, RootKind)> {
    let kind = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            return Ok((drives::real_path(path)?, RootKind::Folder));
        }
        Ok(_) => RootKind::File,
        Err(error) if error.kind() == io::ErrorKind::NotFound => RootKind::Gone,
        Err(error) => return Err(error),
    };
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok((resolve(folder)?.0.join(name), kind)),
        None => Ok((path.into(), kind)),
    }
}

/// Whether a scan takes a file that is named to it.
pub(crate) fn is_footage(path: &Path) -> bool {
    is_clip_name(path) || has_extension(path, &["dng"])
}

fn not_found(path: &Path) -> Error {
    let remedy = "Check the name, and that its drive is connected";
    Error::new(ErrorKind::Unavailable, "there is no such file or folder", remedy).at(path)
}

impl Scan<'_> {
    pub(super) async fn targets(&self) -> Result<Vec<ScanTarget>> {
        let mut targets = match &self.request.paths[..] {
            [] => {
                timeout(QUICK_TIMEOUT, follow_volumes(self.library)).await.unwrap_or(Ok(()))?;
                let sources = self.library.with_catalog(Catalog::sources).await?;
                sources.into_iter().map(ScanTarget::Source).collect()
            }
            paths => self.given_targets(paths).await,
        };
        let folders = targets.iter().filter_map(|target| match target {
            ScanTarget::Source(source) if source.whole => Some(&source.root),
            ScanTarget::Paths(paths) if paths[0].1 == RootKind::Folder => Some(&paths[0].0),
            _ => None,
        });
        let mut mounted = Vec::from_iter(folders.flat_map(|folder| drives::mounted_under(folder)));
        mounted.sort();
        mounted.dedup();
        targets.retain(
            |it| !matches!(it, ScanTarget::Source(source) if mounted.contains(&source.root)),
        );
        targets.extend(mounted.into_iter().map(ScanTarget::Mounted));
        Ok(targets)
    }

    async fn given_targets(&self, paths: &[PathBuf]) -> Vec<ScanTarget> {
        let outcomes =
            join_all(paths.iter().map(|path| timeout(QUICK_TIMEOUT, self.resolve(path)))).await;
        let (mut resolved, mut slow) = (Vec::new(), Vec::new());
        for (given, outcome) in paths.iter().zip(outcomes) {
            match outcome {
                Ok(Ok(path)) => resolved.push(path),
                Ok(Err(error)) => self.fail(error),
                Err(_) => slow.push(ScanTarget::Slow(given.clone())),
            }
        }
        // In this order, whatever lies inside a folder comes straight after it.
        resolved.sort_by(|a, b| a.0.cmp(&b.0));
        resolved.dedup_by(|later, earlier| later.0.starts_with(&earlier.0));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (path, kind) in resolved {
            groups.entry(folder_of(&path, kind).to_owned()).or_default().push((path, kind));
        }
        groups.into_values().map(ScanTarget::Paths).chain(slow).collect()
    }

    async fn resolve(&self, given: &Path) -> Result<(PathBuf, RootKind)> {
        let resolve = async {
            let path = std::path::absolute(given).map_err(Error::reading)?;
            let drive = self.library.storage().drive_of(&path);
            match drive.run(move || resolve(&path)).await?.map_err(Error::reading)? {
                (path, RootKind::File) if !is_footage(&path) => Err(Error::request(
                    "its extension is not one that video or sound uses",
                    "Name a clip or a folder",
                )),
                (path, _) if self.is_in_library(&path) => {
                    Err(Error::request("it is part of the library", "Name a folder of footage"))
                }
                // Any file of a take stands for all of it.
                (path, RootKind::File) => {
                    Ok((self.library.storage().lead_of(&drive, &path).await?, RootKind::File))
                }
                resolved => Ok(resolved),
            }
        };
        resolve.await.map_err(|error| error.at(given))
    }

    /// The target's roots, or none if its source is away, or is not watched and nobody has asked.
    pub(super) async fn roots(&self, target: ScanTarget) -> Result<Vec<Root>> {
        let is_asked_for = self.request.settle.is_none();
        // A scan of every source has a target for each inner one, and each has its own watch.
        let takes_inner = is_asked_for && !self.request.paths.is_empty();
        let (mut roots, mut next) = (self.own_roots(target).await?, 0);
        roots.retain(|root| is_asked_for || root.source.watched);
        while let Some(root) = roots.get_mut(next) {
            root.inner_sources = self.inner_sources(root).await?;
            let inner = root.inner_sources.iter().filter(|_| takes_inner);
            let inner =
                Vec::from_iter(inner.map(|it| Root::new(it, PathBuf::new(), RootKind::Folder)));
            roots.extend(inner);
            next += 1;
        }
        Ok(roots)
    }

    /// The outermost of those that are there. A volume inside it is a target by itself.
    async fn inner_sources(&self, root: &Root) -> Result<Vec<Source>> {
        let (folder, mut inner) = (root.path(), Vec::<Source>::new());
        if root.kind != RootKind::Folder {
            return Ok(inner);
        }
        let (path, top) = (folder.clone(), drives::mount_point(&folder));
        for source in self.library.with_catalog(move |it| it.sources_near(&path)).await? {
            let is_inside =
                source.whole && source.root != folder && source.root.starts_with(&folder);
            if is_inside
                && drives::mount_point(&source.root) == top
                && !inner.iter().any(|outer| source.root.starts_with(&outer.root))
                && check_source(self.library, &source).await?.is_none()
                // One with no settings is taken over as soon as it is back.
                && self.library.with_catalog(move |it| it.source(source.id)).await?.is_some()
            {
                inner.push(source);
            }
        }
        Ok(inner)
    }

    async fn own_roots(&self, target: ScanTarget) -> Result<Vec<Root>> {
        let is_mount = matches!(target, ScanTarget::Mounted(_));
        let may_add = self.request.settle.is_none() || is_mount;
        let paths = match target {
            ScanTarget::Source(source) => return self.roots_of(source).await,
            ScanTarget::Paths(paths) => paths,
            ScanTarget::Mounted(path) | ScanTarget::Slow(path) => match self.resolve(&path).await {
                Ok(resolved) => vec![resolved],
                // A single file can be mounted too.
                Err(error) if is_mount && error.kind() == ErrorKind::Request => {
                    return Ok(Vec::new());
                }
                Err(error) => {
                    self.fail(error);
                    return self.give_up_on(&path).await.map(|()| Vec::new());
                }
            },
        };
        let (folder, kind) = (folder_of(&paths[0].0, paths[0].1), paths[0].1);
        let Some(source) = self.source_for(folder, kind, may_add).await? else {
            return Ok(Vec::new());
        };
        if kind == RootKind::Gone && may_add {
            self.fail(not_found(folder));
        }
        let root = |(path, kind): &(PathBuf, _)| {
            Root::new(&source, path.strip_prefix(&source.root).unwrap_or(path).into(), *kind)
        };
        Ok(paths.iter().map(root).collect())
    }

    async fn give_up_on(&self, path: &Path) -> Result<()> {
        for source in self.library.sources_at(path).await? {
            self.library.with_catalog(move |catalog| catalog.set_offline(source)).await?;
        }
        Ok(())
    }

    async fn roots_of(&self, source: Source) -> Result<Vec<Root>> {
        if let Some(absence) = recheck_source(self.library, source.id).await? {
            self.fail(absence.into_error());
            return Ok(Vec::new());
        }
        let root = |relative, kind| Root::new(&source, relative, kind);
        if source.whole {
            return Ok(vec![root(PathBuf::new(), RootKind::Folder)]);
        }
        let id = source.id;
        let files = self.library.with_catalog(move |catalog| catalog.files_of(id)).await?;
        Ok(files.into_iter().map(|name| root(name, RootKind::File)).collect())
    }

    /// The source that covers a folder, once those that might have been seen to be there or not.
    async fn source_for(
        &self,
        folder: &Path,
        kind: RootKind,
        may_add: bool,
    ) -> Result<Option<Source>> {
        let (library, top) = (self.library, drives::mount_point(folder));
        if kind != RootKind::Gone && may_add {
            self.shared.known_sources.follow_into(library, folder).await?;
        }
        let (path, mut away, mut here) = (folder.to_owned(), None, None);
        let near = library.with_catalog(move |catalog| catalog.sources_near(&path)).await?;
        for source in &near {
            let is_above = folder.starts_with(&source.root);
            let is_inside = kind == RootKind::Folder && source.root.starts_with(folder);
            if !(is_above || is_inside) || drives::mount_point(&source.root) != top {
                continue;
            }
            let covers = source.covers(folder, kind == RootKind::Folder)
                || (kind == RootKind::Gone && is_above);
            match check_source(library, source).await? {
                None if covers => here = Some(source),
                Some(Absence::Gone(error)) if covers => away = Some(error),
                _ => {}
            }
        }
        let unknown = match (away, here) {
            (Some(error), _) => Some(error),
            (None, Some(source)) if kind == RootKind::Gone => return Ok(Some(source.clone())),
            (None, None) if kind == RootKind::Gone || !may_add => Some(not_found(folder)),
            _ => None,
        };
        let (drive, path) = (library.storage().drive_of(folder), folder.to_owned());
        let identity = match unknown {
            Some(error) => Err(error),
            None => {
                async {
                    let look =
                        move || Ok((FolderIdentity::of(&path)?, is_bare(&path).unwrap_or(true)));
                    drive.run(look).await?.map_err(Error::reading)
                }
                .await
            }
        };
        let Ok((identity, is_bare)) = identity.map_err(|error| self.fail(error.at(folder))) else {
            return Ok(None);
        };
        let path = folder.to_owned();
        let add = move |catalog: &Catalog| {
            let source = catalog.add_source(&path, kind == RootKind::Folder, &identity.volume)?;
            if source.root == path && source.folder_id != identity.folder_id {
                catalog.set_online(
                    &source,
                    &path,
                    &identity.volume,
                    identity.folder_id.as_deref(),
                )?;
            }
            if !is_bare {
                catalog.note_mount_point(&top, &path)?;
            }
            Ok(Some(source))
        };
        library.with_catalog(add).await
    }
}

fn folder_of(path: &Path, kind: RootKind) -> &Path {
    path.parent().filter(|_| kind == RootKind::File).unwrap_or(path)
}
