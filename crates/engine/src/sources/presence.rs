//! Whether a source is there: that a folder has its path does not make it the same folder.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rushes_catalog::{Landmark, Source, SourceId};
use rushes_runtime::{Stalled, lock};
use rushes_worker::ErrorKind;
use rushes_worker::storage::drives::{self, FolderIdentity};
use rushes_worker::storage::{fingerprint, is_bare};
use tokio::time::timeout;

use crate::error::{Error, Result};
use crate::library::Library;

/// Why a source is away.
pub(crate) enum Absence {
    /// Some other drive or folder has its path.
    Replaced(Error),
    /// Its path leads nowhere, or to an empty mount point, or gives no answer.
    Gone(Error),
}

impl Absence {
    pub(crate) fn into_error(self) -> Error {
        let (Self::Replaced(error) | Self::Gone(error)) = self;
        error
    }
}

/// What a folder's and a volume's identities say, before any file is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Similarity {
    Same,
    /// They say nothing against it.
    Possible,
    /// It is another folder, but may be this one restored from a backup.
    Doubtful,
    Other,
}

pub(super) fn similarity(source: &Source, found: &FolderIdentity) -> Similarity {
    if drives::are_other_disks([&source.volume_identity, &found.volume.identity]) {
        return Similarity::Other;
    }
    match source.folder_id.as_ref().zip(found.folder_id.as_ref()) {
        Some((known, now)) if known != now => Similarity::Doubtful,
        Some((known, _)) if drives::is_conclusive(known) => Similarity::Same,
        _ => Similarity::Possible,
    }
}

fn is_its_disk(source: &Source, found: &FolderIdentity) -> bool {
    found.names_its_volume(&source.root) && source.volume_identity == found.volume.identity
}

/// Whether an empty folder is the source itself, as an ingest folder is between cards.
fn has_been_emptied(source: &Source, found: &FolderIdentity) -> bool {
    // A server may offer an empty share while its own disk is away.
    let is_top_of_share = found.is_remote && drives::mount_point(&source.root) == source.root;
    match similarity(source, found) {
        Similarity::Possible => is_its_disk(source, found) && !is_top_of_share,
        similarity => similarity == Similarity::Same,
    }
}

/// Whether an empty folder is the top of another disk, and so no mount point that waits for this one.
fn is_blank_disk(source: &Source, found: &FolderIdentity) -> bool {
    similarity(source, found) == Similarity::Other
        && drives::mount_point(&source.root) == source.root
}

pub(super) async fn sources_at(library: &Library, root: &Path) -> Result<Vec<Source>> {
    let path = root.to_owned();
    let mut near = library.with_catalog(move |catalog| catalog.sources_near(&path)).await?;
    near.retain(|source| source.root == root);
    Ok(near)
}

/// Blocks.
pub(super) fn holds_most(folder: &Path, landmarks: &[Landmark]) -> bool {
    landmarks.iter().filter(|it| holds(folder, it)).nth(landmarks.len() / 2).is_some()
}

fn holds(folder: &Path, landmark: &Landmark) -> bool {
    let path = folder.join(&landmark.path);
    fingerprint::stamp_of(&path).is_ok_and(|stamp| {
        stamp == landmark.stamp
            || fingerprint::of_file(&path).is_ok_and(|found| found == landmark.fingerprint)
    })
}

/// [`check_source`], by what the catalog says of it now.
pub(crate) async fn recheck_source(library: &Library, id: SourceId) -> Result<Option<Absence>> {
    match library.with_catalog(move |catalog| catalog.source(id)).await? {
        Some(source) => check_source(library, &source).await,
        None => Ok(None),
    }
}

/// Records whether a source is there, and says why not.
pub(crate) async fn check_source(library: &Library, source: &Source) -> Result<Option<Absence>> {
    let (outcome, id) = (find(library, source).await?, source.id);
    match outcome {
        Ok(found) => mark_online(library, source, &source.root, found).await.map(|()| None),
        Err(absence) if !source.online => Ok(Some(absence)),
        Err(absence) => {
            let (Absence::Replaced(error) | Absence::Gone(error)) = &absence;
            library.log(|| tracing::warn!("offline: {error}"));
            library.with_catalog(move |catalog| catalog.set_offline(id)).await?;
            Ok(Some(absence))
        }
    }
}

pub(super) async fn mark_online(
    library: &Library,
    source: &Source,
    root: &Path,
    found: FolderIdentity,
) -> Result<()> {
    let FolderIdentity { volume, folder_id, .. } = found;
    let is_as_known = (&source.volume_identity, &source.volume, &source.folder_id)
        == (&volume.identity, &volume.label, &folder_id);
    if source.online && source.root == root && is_as_known {
        return Ok(());
    }
    library.log(|| tracing::info!("online: {}", root.display()));
    let (source, root) = (source.clone(), root.to_owned());
    library
        .with_catalog(move |it| it.set_online(&source, &root, &volume, folder_id.as_deref()))
        .await
}

async fn find(library: &Library, source: &Source) -> Result<Result<FolderIdentity, Absence>> {
    let (id, root) = (source.id, source.root.clone());
    let away = |cause: &str| {
        let cause = format!("{cause}, so its clips are kept as offline");
        Error::new(ErrorKind::Unavailable, cause, format!("Connect {}", source.drive()))
            .at(&source.root)
    };
    let look = move || Ok::<_, io::Error>((is_bare(&root)?, FolderIdentity::of(&root)?));
    let (is_bare, found) = match ask(library, source, look).await {
        Ok(Ok(found)) => found,
        Ok(Err(error)) if error.kind() == io::ErrorKind::NotFound => {
            return Ok(Err(Absence::Gone(away("the folder is not there"))));
        }
        Ok(Err(error)) => {
            return Ok(Err(Absence::Gone(Error::reading(error).at(&source.root))));
        }
        Err(stalled) => return Ok(Err(Absence::Gone(away(&stalled.to_string())))),
    };
    if is_bare && has_been_emptied(source, &found) {
        // What lies elsewhere now has moved, and is no second copy.
        library.with_catalog(move |catalog| catalog.mark_moved_out(id)).await?;
    } else if is_bare
        && !is_blank_disk(source, &found)
        && library.with_catalog(move |catalog| catalog.has_files(id)).await?
        && !sources_at(library, &source.root).await?.iter().any(|it| has_been_emptied(it, &found))
    {
        return Ok(Err(Absence::Gone(away("the folder is empty"))));
    }
    Ok(match is_source(library, source, &found).await? {
        Ok(true) => Ok(found),
        Ok(false) => Err(Absence::Replaced(away("another drive or folder is there now"))),
        Err(stalled) => Err(Absence::Gone(away(&stalled.to_string()))),
    })
}

async fn is_source(
    library: &Library,
    source: &Source,
    found: &FolderIdentity,
) -> Result<Result<bool, Stalled>> {
    let likeness = similarity(source, found);
    if matches!(likeness, Similarity::Same | Similarity::Other) {
        return Ok(Ok(likeness == Similarity::Same));
    }
    let (id, root, mut rivals) =
        (source.id, source.root.clone(), sources_at(library, &source.root).await?);
    rivals.retain(|it| it.id != id);
    if rivals.iter().any(|it| similarity(it, found) == Similarity::Same) {
        return Ok(Ok(false));
    } else if likeness == Similarity::Possible && is_its_disk(source, found) {
        return Ok(Ok(true));
    }
    let (stands_alone, must_hold_all) = (rivals.is_empty(), likeness == Similarity::Doubtful);
    let landmarks = library.with_catalog(move |catalog| catalog.landmarks(id)).await?;
    let compare = move || match (landmarks.is_empty(), must_hold_all) {
        (true, _) => stands_alone,
        (_, true) => landmarks.iter().all(|landmark| holds(&root, landmark)),
        (_, false) => holds_most(&root, &landmarks),
    };
    Ok(ask(library, source, compare).await)
}

/// One question at a time, so that asking a dead share again and again costs one thread.
async fn ask<T: Send + 'static>(
    library: &Library,
    source: &Source,
    question: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stalled> {
    let gate = {
        let mut gates = lock(&library.source_gates);
        if gates.len() == gates.capacity() {
            gates.retain(|_, gate| Arc::strong_count(gate) > 1);
        }
        gates.entry(source.id).or_default().clone()
    };
    let turn = timeout(library.settings().stall_timeout, gate.lock_owned()).await;
    let turn = turn.map_err(|_| Stalled::Drive)?;
    library.storage().drive_of(&source.root).run(move || (question(), turn).0).await
}
