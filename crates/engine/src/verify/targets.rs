//! From the paths of a request to folders and files that the library has sources for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rushes_catalog::{Catalog, Source};
use rushes_mhl::HISTORY_FOLDER;
use rushes_runtime::lock;
use rushes_worker::ErrorKind;
use rushes_worker::manifests::is_legacy_manifest;
use rushes_worker::storage::QUICK_TIMEOUT;
use rushes_worker::storage::drives::{self, FolderIdentity};

use super::tally::Tally;
use crate::checks::{CheckedTakes, SourceMap};
use crate::error::{Error, Notice, Result};
use crate::ingest::{ScanRequest, is_footage, scan_as_job};
use crate::jobs::ActiveJob;
use crate::library::Library;
use crate::proxies::mount_point_for;
use crate::sources::check_source;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetKind {
    Folder,
    File,
    Gone,
    /// The folder of a source, on a drive that is here.
    Deleted,
}

/// None lies in another.
pub(super) type Targets = BTreeMap<PathBuf, TargetKind>;

/// A manifest stands for the folder that it is about.
fn subject_of(path: &Path) -> &Path {
    let history = path.ancestors().take(2).find(|it| it.ends_with(HISTORY_FOLDER));
    let manifest =
        history.or(Some(path).filter(|it| it.file_name().is_some_and(is_legacy_manifest)));
    manifest.and_then(Path::parent).unwrap_or(path)
}

async fn every_source(library: &Library, tally: &mut Tally) -> Result<(Vec<PathBuf>, Vec<Source>)> {
    let (mut paths, mut deleted) = (Vec::new(), Vec::new());
    for source in library.with_catalog(Catalog::sources).await? {
        match check_source(library, &source).await? {
            Some(_) if has_left_its_drive(library, &source).await => deleted.push(source),
            Some(absence) => tally.warn(&absence.into_error()),
            None if source.whole => paths.push(source.root),
            None => {
                let names =
                    library.with_catalog(move |catalog| catalog.files_of(source.id)).await?;
                paths.extend(names.iter().map(|name| source.root.join(name)));
            }
        }
    }
    match paths.is_empty() && deleted.is_empty() {
        true => Err(Error::request(
            "the library has no source that is here",
            "Name a folder, or connect a drive",
        )),
        false => Ok((paths, deleted)),
    }
}

/// Whether a source's folder is not there though its drive is. A scan only calls that offline.
async fn has_left_its_drive(library: &Library, source: &Source) -> bool {
    let (root, volume) = (source.root.clone(), source.volume_identity.clone());
    let look = move || {
        let nearest = root
            .ancestors()
            .find(|it| !matches!(it.try_exists(), Ok(false)))
            .filter(|it| *it != root);
        nearest
            .and_then(|it| FolderIdentity::of(it).ok())
            .is_some_and(|it| it.volume.identity == volume)
    };
    library.storage().drive_of(&source.root).run_within(QUICK_TIMEOUT, look).await == Ok(true)
}

/// Such sources, of those inside the folders and of those that were found `before`. Their clips' copies are then lost.
async fn deleted_sources(
    library: &Library,
    targets: &Targets,
    before: &[Source],
) -> Result<Vec<Source>> {
    let mut deleted = Vec::new();
    for mut source in library.with_catalog(Catalog::sources).await? {
        let is_inside =
            source.root.ancestors().skip(1).any(|it| targets.get(it) == Some(&TargetKind::Folder));
        if (is_inside || before.iter().any(|it| it.id == source.id))
            && has_left_its_drive(library, &source).await
        {
            let id = source.id;
            library
                .with_catalog(move |it| {
                    it.set_offline(id)
                        .and_then(|()| it.mark_missing(&it.present_under(id, Path::new(""))?))
                })
                .await?;
            source.online = false;
            deleted.push(source);
        }
    }
    Ok(deleted)
}

async fn kind_of(library: &Library, path: &Path) -> Result<TargetKind> {
    let owned = path.to_owned();
    match library.storage().drive_of(path).run(move || owned.metadata()).await? {
        Ok(metadata) => Ok(if metadata.is_dir() { TargetKind::Folder } else { TargetKind::File }),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(TargetKind::Gone),
        Err(error) => Err(Error::reading(error)),
    }
}

/// Any file of a take stands for all of it, and for the parts that it has lost.
async fn with_takes(library: &Library, sources: &SourceMap, targets: Targets) -> Result<Targets> {
    let (storage, mut all, mut checked) =
        (library.storage(), Targets::new(), CheckedTakes::default());
    for (path, kind) in targets {
        if kind == TargetKind::File && is_footage(&path) && !all.contains_key(&path) {
            if let Some((source, inside)) = sources.locate(&path) {
                let parts = checked.parts(library, source.id, inside).await?;
                all.extend(parts.iter().map(|it| (source.root.join(it), TargetKind::File)));
            }
            let take = async {
                storage.take_at(&storage.lead_of(&storage.drive_of(&path), &path).await?).await
            };
            if let Ok(take) = take.await {
                all.extend(take.parts().chain(take.companions()).map(|it| (it, TargetKind::File)));
            }
        }
        all.insert(path, kind);
    }
    let mut outer = None::<PathBuf>;
    all.retain(|path, _| {
        let is_inside = outer.as_ref().is_some_and(|it| path.starts_with(it));
        outer = outer.take().filter(|_| is_inside).or_else(|| Some(path.clone()));
        !is_inside
    });
    Ok(all)
}

/// Gives a file that no scan would take a source to be recorded in.
async fn add_source_for(library: &Library, file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file).to_owned();
    let look = move || FolderIdentity::of(&folder).map(|it| (folder, it));
    let (folder, identity) =
        library.storage().drive_of(file).run(look).await?.map_err(Error::reading)?;
    library
        .with_catalog(move |catalog| catalog.add_source(&folder, false, &identity.volume))
        .await
        .map(drop)
}

/// Scans them, so that verdicts go to the clips that are there now. Those that cannot be had are problems.
pub(super) async fn find_targets(
    job: &ActiveJob,
    tally: &mut Tally,
) -> Result<(Targets, SourceMap)> {
    let (library, mut targets) = (&job.library, Targets::new());
    let (paths, deleted) = match &job.queued.request.inputs[..] {
        [] => every_source(library, tally).await?,
        paths => (paths.to_vec(), Vec::new()),
    };
    for path in &paths {
        match async {
            Ok((kind_of(library, path).await?, kind_of(library, subject_of(path)).await?))
        }
        .await
        {
            Ok((TargetKind::Gone, _)) => drop(targets.insert(path.clone(), TargetKind::Gone)),
            Ok((_, kind)) => drop(targets.insert(subject_of(path).into(), kind)),
            Err(error) => tally.fail(&Error::at(error, path)),
        }
    }
    let to_scan =
        targets.iter().filter(|(path, kind)| **kind != TargetKind::File || is_footage(path));
    let request = ScanRequest {
        paths: to_scan.map(|it| it.0.clone()).collect(),
        skip_thumbnails: true,
        ..ScanRequest::default()
    };
    let refusals = Mutex::new(Vec::new());
    if !request.paths.is_empty() {
        let notify = |notice| {
            if let (Notice::Failure(error), refusals) = (notice, &mut *lock(&refusals)) {
                refusals.extend((refusals.len() < request.paths.len()).then_some(error));
            }
        };
        scan_as_job(job, &request, &notify).await?;
    }
    let (deleted, mut sources) =
        (deleted_sources(library, &targets, &deleted).await?, SourceMap::of(library).await?);
    targets.extend(deleted.iter().map(|it| (it.root.clone(), TargetKind::Deleted)));
    let mut targets = with_takes(library, &sources, targets).await?;
    for (path, _) in targets.iter().filter(|it| *it.1 == TargetKind::File && !is_footage(it.0)) {
        if sources.locate(path).is_none() && add_source_for(library, path).await.is_ok() {
            sources = SourceMap::of(library).await?;
        }
    }
    deleted.into_iter().for_each(|source| sources.add(source));
    let refusals = refusals.into_inner().unwrap_or_default();
    for (path, _) in targets
        .extract_if(.., |path, kind| *kind != TargetKind::Deleted && sources.locate(path).is_none())
    {
        let is_about_it =
            |it: &&Error| it.details.path().is_some_and(|named| path.starts_with(named));
        let remedy = "Check the name, and that its drive is connected";
        let unknown = Error::new(ErrorKind::Unavailable, "it cannot be read", remedy).at(&path);
        tally.fail(refusals.iter().find(is_about_it).unwrap_or(&unknown));
        tally.awaits_drive |= !drives::is_mounted(&mount_point_for(library, &path).await?);
    }
    Ok((targets, sources))
}
