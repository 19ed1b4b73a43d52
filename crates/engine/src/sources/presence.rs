//! Whether a source is there: that a folder has its path does not make it the same folder.

use std::io;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::join_all;
use rushes_catalog::{Catalog, Landmark, Source, SourceId};
use rushes_media::is_housekeeping;
use rushes_runtime::{Stalled, lock};
use tokio::time::timeout;

use crate::drives::{self, Site};
use crate::error::Result;
use crate::library::GLANCE;
use crate::{Error, ErrorKind, Library, fingerprint};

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
pub(super) enum Likeness {
    Same,
    /// They say nothing against it.
    Possible,
    /// It is another folder, but may be this one restored from a backup.
    Doubtful,
    Other,
}

pub(super) fn likeness(source: &Source, site: &Site) -> Likeness {
    if drives::are_other_disks([&source.volume_identity, &site.volume.identity]) {
        return Likeness::Other;
    }
    match source.folder_id.as_ref().zip(site.folder_id.as_ref()) {
        Some((known, found)) if known != found => Likeness::Doubtful,
        Some((known, _)) if drives::is_conclusive(known) => Likeness::Same,
        _ => Likeness::Possible,
    }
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

/// An unmounted share leaves a folder with nothing in it, or with a file manager's litter.
pub(crate) fn is_bare(folder: &Path) -> io::Result<bool> {
    for entry in std::fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !is_housekeeping(&name) && name != ".DS_Store" {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Library {
    /// Looks whether each source is there, without scanning it. A slow one is left as it was, for
    /// work that can wait for a disk to spin up.
    pub async fn check_sources(&self) -> Result<()> {
        self.glance_at_sources().await.map(drop)
    }

    /// The same, but one that does not answer within two seconds is offline.
    pub async fn check_sources_promptly(&self) -> Result<()> {
        for source in self.glance_at_sources().await? {
            self.with_catalog(move |catalog| catalog.set_offline(source)).await?;
        }
        Ok(())
    }

    /// Returns those that were online and gave no answer.
    async fn glance_at_sources(&self) -> Result<Vec<SourceId>> {
        let (all, mut slow) = (self.with_catalog(Catalog::sources).await?, Vec::new());
        let checks = join_all(all.iter().map(|it| timeout(GLANCE, self.check_source(it, &all))));
        for (source, outcome) in all.iter().zip(checks.await) {
            match outcome {
                Ok(checked) => drop(checked?),
                Err(_) => slow.extend(source.online.then_some(source.id)),
            }
        }
        timeout(GLANCE, self.follow_volumes()).await.unwrap_or(Ok(())).map(|()| slow)
    }

    /// [`check_source`](Self::check_source), by what the catalog says of it now.
    pub(crate) async fn recheck_source(&self, id: SourceId) -> Result<Option<Absence>> {
        let all = self.with_catalog(Catalog::sources).await?;
        match all.iter().find(|source| source.id == id) {
            Some(source) => self.check_source(source, &all).await,
            None => Ok(None),
        }
    }

    /// Records whether a source is there, and says why not.
    pub(crate) async fn check_source(
        &self,
        source: &Source,
        all: &[Source],
    ) -> Result<Option<Absence>> {
        let (found, id) = (self.find(source, all).await?, source.id);
        match found {
            Ok(site) => self.arrive(source, &source.root, site).await.map(|()| None),
            Err(absence) if !source.online => Ok(Some(absence)),
            Err(absence) => {
                let (Absence::Replaced(error) | Absence::Gone(error)) = &absence;
                self.journal(format_args!("offline: {error}"));
                self.with_catalog(move |catalog| catalog.set_offline(id)).await?;
                Ok(Some(absence))
            }
        }
    }

    pub(super) async fn arrive(&self, source: &Source, root: &Path, site: Site) -> Result<()> {
        let Site { volume, folder_id, .. } = site;
        let is_as_known = (&source.volume_identity, &source.volume, &source.folder_id)
            == (&volume.identity, &volume.label, &folder_id);
        if source.online && source.root == root && is_as_known {
            return Ok(());
        }
        self.journal(format_args!("online: {}", root.display()));
        let (source, root) = (source.clone(), root.to_owned());
        self.with_catalog(move |it| it.set_online(&source, &root, &volume, folder_id.as_deref()))
            .await
    }

    async fn find(&self, source: &Source, all: &[Source]) -> Result<Result<Site, Absence>> {
        let (id, root) = (source.id, source.root.clone());
        let away = |cause: &str| {
            let reason =
                format!("{cause}, so its clips are kept as offline. Connect {}", source.drive());
            Error::new(ErrorKind::Unavailable, reason).at(&source.root)
        };
        let look = move || Ok::<_, io::Error>((is_bare(&root)?, Site::of(&root)?));
        let (is_bare, site) = match self.ask(source, look).await {
            Ok(Ok(found)) => found,
            Ok(Err(error)) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Err(Absence::Gone(away("the folder is not there"))));
            }
            Ok(Err(error)) => {
                return Ok(Err(Absence::Gone(Error::reading(error).at(&source.root))));
            }
            Err(stalled) => return Ok(Err(Absence::Gone(away(&stalled.to_string())))),
        };
        // The very folder has been emptied. What lies elsewhere now has moved, and is no second copy.
        if is_bare && likeness(source, &site) == Likeness::Same {
            self.with_catalog(move |catalog| catalog.mark_moved_out(id)).await?;
        }
        if is_bare && self.with_catalog(move |catalog| catalog.has_files(id)).await? {
            return Ok(Err(Absence::Gone(away("the folder is empty"))));
        }
        Ok(match self.is_source(source, &site, all).await? {
            Ok(true) => Ok(site),
            Ok(false) => Err(Absence::Replaced(away("another drive or folder is there now"))),
            Err(stalled) => Err(Absence::Gone(away(&stalled.to_string()))),
        })
    }

    async fn is_source(
        &self,
        source: &Source,
        site: &Site,
        all: &[Source],
    ) -> Result<Result<bool, Stalled>> {
        let mut rivals = all.iter().filter(|it| it.id != source.id && it.root == source.root);
        let (id, root, stands_alone) =
            (source.id, source.root.clone(), rivals.clone().count() == 0);
        let is_its_disk =
            site.names_its_volume(&root) && source.volume_identity == site.volume.identity;
        let must_hold_all = match likeness(source, site) {
            Likeness::Same => return Ok(Ok(true)),
            Likeness::Other => return Ok(Ok(false)),
            _ if rivals.any(|it| likeness(it, site) == Likeness::Same) => return Ok(Ok(false)),
            Likeness::Possible if is_its_disk => return Ok(Ok(true)),
            likeness => likeness == Likeness::Doubtful,
        };
        let landmarks = self.with_catalog(move |catalog| catalog.landmarks(id)).await?;
        let compare = move || match (landmarks.is_empty(), must_hold_all) {
            (true, _) => stands_alone,
            (_, true) => landmarks.iter().all(|landmark| holds(&root, landmark)),
            (_, false) => holds_most(&root, &landmarks),
        };
        Ok(self.ask(source, compare).await)
    }

    /// One question at a time, so that asking a dead share again and again costs one thread.
    async fn ask<T: Send + 'static>(
        &self,
        source: &Source,
        question: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Stalled> {
        let gate = {
            let mut gates = lock(&self.source_gates);
            gates.retain(|_, gate| Arc::strong_count(gate) > 1);
            gates.entry(source.id).or_default().clone()
        };
        let turn = timeout(self.engine.settings.stall_timeout, gate.lock_owned()).await;
        let turn = turn.map_err(|_| Stalled::Drive)?;
        self.engine.drive_of(&source.root).run(move || (question(), turn).0).await
    }
}
