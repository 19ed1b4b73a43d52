//! From the paths of a request to folders and files that the library has sources for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rushes_catalog::Catalog;
use rushes_media::cards::has_extension;
use rushes_media::has_video_extension;
use rushes_mhl::HISTORY_FOLDER;
use rushes_runtime::lock;
use rushes_worker::ErrorKind;
use rushes_worker::manifests::is_legacy_manifest;
use rushes_worker::storage::drives::{self, FolderIdentity};

use super::tally::Tally;
use crate::checks::SourceMap;
use crate::error::{Error, Notice, Result};
use crate::ingest::{ScanRequest, scan_as_job};
use crate::jobs::ActiveJob;
use crate::library::Library;
use crate::proxies::mount_point_for;
use crate::sources::check_source;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetKind {
    Folder,
    File,
    Gone,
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

async fn every_source(library: &Library, tally: &mut Tally) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for source in library.with_catalog(Catalog::sources).await? {
        if let Some(absence) = check_source(library, &source).await? {
            tally.warn(&absence.into_error());
        } else if source.whole {
            paths.push(source.root);
        } else {
            let names = library.with_catalog(move |catalog| catalog.files_of(source.id)).await?;
            paths.extend(names.iter().map(|name| source.root.join(name)));
        }
    }
    match paths.is_empty() {
        true => Err(Error::request(
            "the library has no source that is here",
            "Name a folder, or connect a drive",
        )),
        false => Ok(paths),
    }
}

async fn kind_of(library: &Library, path: &Path) -> Result<TargetKind> {
    let owned = path.to_owned();
    match library.storage().drive_of(path).run(move || owned.metadata()).await? {
        Ok(metadata) => Ok(if metadata.is_dir() { TargetKind::Folder } else { TargetKind::File }),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(TargetKind::Gone),
        Err(error) => Err(Error::reading(error)),
    }
}

fn is_footage(path: &Path) -> bool {
    has_video_extension(path) || has_extension(path, &["dng"])
}

/// Any file of a take stands for all of it.
async fn with_takes(library: &Library, targets: Targets) -> Targets {
    let (storage, mut all) = (library.storage(), Targets::new());
    for (path, kind) in targets {
        if kind == TargetKind::File && is_footage(&path) && !all.contains_key(&path) {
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
    all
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
    let paths = match &job.queued.request.inputs[..] {
        [] => every_source(library, tally).await?,
        paths => paths.to_vec(),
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
    let (mut targets, mut sources) =
        (with_takes(library, targets).await, SourceMap::of(library).await?);
    for (path, _) in targets.iter().filter(|it| *it.1 == TargetKind::File && !is_footage(it.0)) {
        if sources.locate(path).is_none() && add_source_for(library, path).await.is_ok() {
            sources = SourceMap::of(library).await?;
        }
    }
    let refusals = refusals.into_inner().unwrap_or_default();
    for (path, _) in targets.extract_if(.., |path, _| sources.locate(path).is_none()) {
        let is_about_it =
            |it: &&Error| it.details.path().is_some_and(|named| path.starts_with(named));
        let remedy = "Check the name, and that its drive is connected";
        let unknown = Error::new(ErrorKind::Unavailable, "it cannot be read", remedy).at(&path);
        tally.fail(refusals.iter().find(is_about_it).unwrap_or(&unknown));
        tally.awaits_drive |= !drives::is_mounted(&mount_point_for(library, &path).await?);
    }
    Ok((targets, sources))
}
