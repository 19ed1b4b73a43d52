//! A request with its paths resolved and checked, as the queue keeps it.

use std::path::{Path, PathBuf};

use rushes_catalog::Catalog;
use rushes_catalog::jobs::{Added, BatchRequest, JobKind};
use rushes_worker::ErrorKind;
use rushes_worker::manifests::{Met, Tour};
use rushes_worker::offload::MOST_DESTINATIONS;
use rushes_worker::storage::card::{has_footage_outside, has_structure, is_likely_card};
use rushes_worker::storage::check_folder_name;
use rushes_worker::storage::drives::{self, FolderIdentity};
use rushes_worker::storage::listing::Kind;
use serde::{Deserialize, Serialize};

use super::request::OffloadRequest;
use crate::analysis::AnalysisRequest;
use crate::error::{Error, Result};
use crate::jobs::options_of;
use crate::library::Library;
use crate::proxies::{ProxyRequest, mount_point_for};
use crate::sources::real_path;

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    /// Without its paths, which JSON cannot always hold.
    pub(super) request: OffloadRequest,
    pub(super) required_drives: usize,
    /// Whether formatting its volume would take other footage too.
    pub(super) is_part_of_card: bool,
    pub(super) source: Spot,
    pub(super) copies: Vec<Spot>,
}

/// A folder, and the drive that it was on when it was named.
#[derive(Serialize, Deserialize)]
pub(super) struct Spot {
    #[serde(skip)]
    pub(super) folder: PathBuf,
    /// How much of its path leads to the mount point.
    mount_depth: usize,
    volume: Option<String>,
    /// A large file of a source, and its size, as not every card has an identity of its own.
    landmark: Option<(String, u64)>,
}

impl Spot {
    async fn of(library: &Library, folder: PathBuf, mount_point: PathBuf) -> Self {
        let mut spot = Self {
            folder,
            mount_depth: mount_point.components().count(),
            volume: None,
            landmark: None,
        };
        spot.volume = spot.identity(library).await.map(|it| it.volume.identity);
        spot
    }

    pub(super) fn mount_point(&self) -> PathBuf {
        self.folder.components().take(self.mount_depth).collect()
    }

    async fn identity(&self, library: &Library) -> Option<FolderIdentity> {
        let top = Some(self.mount_point()).filter(|it| drives::is_mounted(it))?;
        library
            .storage()
            .drive_of(&self.folder)
            .run(move || FolderIdentity::of(&top))
            .await
            .ok()?
            .ok()
    }

    async fn has_its_landmark(&self, library: &Library) -> bool {
        let Some((path, size_bytes)) = &self.landmark else { return true };
        let (path, size_bytes) = (self.folder.join(path), *size_bytes);
        let look = move || path.metadata().is_ok_and(|it| it.len() == size_bytes);
        library.storage().drive_of(&self.folder).run(look).await == Ok(true)
    }

    /// Why it must not be touched now. The next card is often mounted where the last one was.
    pub(super) async fn absence(&self, library: &Library) -> Option<Error> {
        let cause = match (self.identity(library).await, &self.volume) {
            (None, _) => "its drive is away",
            (Some(now), Some(then)) if drives::are_other_disks([&now.volume.identity, then]) => {
                "another drive is there now"
            }
            _ if self.has_its_landmark(library).await => return None,
            _ => "it no longer has the files that were to be copied, so another card may be there",
        };
        let remedy = format!("Connect {}", self.mount_point().display());
        Some(Error::new(ErrorKind::Unavailable, cause, remedy).at(&self.folder))
    }
}

impl Order {
    pub(super) fn of_batch(batch: &BatchRequest) -> Result<Self> {
        let mut order: Self = options_of(batch)?;
        for (spot, path) in
            [&mut order.source].into_iter().chain(&mut order.copies).zip(&batch.inputs)
        {
            spot.folder.clone_from(path);
        }
        Ok(order)
    }

    /// It may have no destination yet.
    pub(super) async fn new(library: &Library, mut request: OffloadRequest) -> Result<Self> {
        let (named, destinations) =
            (std::mem::take(&mut request.source), std::mem::take(&mut request.destinations));
        let folder = real_path(library, &named).await?;
        let source = Spot::of(library, folder.clone(), drives::mount_point(&folder)).await;
        let top = source.mount_point();
        // No card holds a library.
        let may_be_card = top != drives::mount_point(&library.folder) && top.parent().is_some();
        let look = move || {
            let is_on_card = may_be_card && is_likely_card(&top);
            let is_part = top != folder
                && may_be_card
                && (has_structure(&top) || has_footage_outside(&top, &folder));
            folder.metadata().map(|it| (it.is_dir(), is_on_card, is_part))
        };
        let found = async {
            library.storage().drive_of(&source.folder).run(look).await?.map_err(Error::reading)
        };
        let (is_folder, is_on_card, is_part_of_card) = found.await.map_err(|it| it.at(&named))?;
        if !is_folder {
            return Err(
                Error::request("it is not a folder", "Name the card, or a folder").at(&named)
            );
        }
        let name = match request.name.take() {
            Some(name) => check_folder_name(&name).map(|()| name.into())?,
            None => match named.file_name().or(source.folder.file_name()) {
                Some(name) => name.to_owned(),
                // The top of a drive on Windows has only its label.
                None => source
                    .identity(library)
                    .await
                    .map(|it| it.volume.label)
                    .unwrap_or_default()
                    .replace([':', '/', '\\'], "")
                    .into(),
            },
        };
        let mut copies = Vec::new();
        for destination in destinations {
            let folder =
                real_path(library, &real_path(library, &destination).await?.join(&name)).await?;
            let mount_point = mount_point_for(library, &folder).await?;
            copies.push(Spot::of(library, folder, mount_point).await);
        }
        request.proxies = request.proxies.map(ProxyRequest::checked).transpose()?;
        request.name = Some(name.to_string_lossy().into());
        let required_drives =
            request.drives.map_or(library.settings().safe_drives, |it| it.get().into());
        let top = source.mount_point();
        let order = Self { request, required_drives, is_part_of_card, source, copies };
        order.check(library, if is_on_card { &top } else { &order.source.folder }).map(|()| order)
    }

    pub(super) fn name(&self) -> &str {
        self.request.name.as_deref().unwrap_or_default()
    }

    /// What a person would format, which the copies need not be named after.
    pub(super) fn card_name(&self) -> String {
        self.source.folder.file_name().map_or(self.name().into(), |it| it.to_string_lossy().into())
    }

    /// Nothing may be written in `untouched`.
    fn check(&self, library: &Library, untouched: &Path) -> Result<()> {
        let (source, elsewhere) = (&self.source.folder, "Choose another folder");
        let is_on_source =
            |path: &Path| path.starts_with(source) || drives::mount_point(path) == untouched;
        if self.name().is_empty() {
            return Err(Error::request("it has no name for its copies", "Give them one")
                .with_flag("--name")
                .at(source));
        } else if self.copies.len() > MOST_DESTINATIONS {
            return Err(Error::request(
                "there are too many destinations",
                format!("Give at most {MOST_DESTINATIONS}"),
            ));
        } else if is_on_source(&library.folder) {
            let cause = "the library lies on what is to be copied, which must not be written to";
            return Err(Error::request(cause, "Use a library elsewhere")
                .with_flag("--library")
                .at(&library.folder));
        }
        let proxies = self.request.proxies.iter().flat_map(|it| &it.out);
        let mut outputs = self.copies.iter().map(|it| &it.folder).chain(proxies);
        if let Some(folder) = outputs.find(|it| is_on_source(it)) {
            return Err(Error::request("that would write on the source", elsewhere).at(folder));
        }
        for (at, Spot { folder, .. }) in self.copies.iter().enumerate() {
            let overlaps =
                |it: &Spot| it.folder.starts_with(folder) || folder.starts_with(&it.folder);
            if source.starts_with(folder) || library.folder.starts_with(folder) {
                return Err(Error::request(
                    "the source or the library lies inside that copy",
                    elsewhere,
                )
                .at(folder));
            } else if self.copies[..at].iter().any(overlaps) {
                return Err(Error::request(
                    "two of the copies would be in this one folder",
                    elsewhere,
                )
                .at(folder));
            }
        }
        Ok(())
    }
}

/// The largest of the first files that are met.
async fn landmark_in(library: &Library, folder: &Path) -> Option<(String, u64)> {
    const ENOUGH_FILES: usize = 1000;
    let tour = Tour::of_some(library.storage(), folder, [PathBuf::new()].into(), Vec::new());
    let (mut tour, mut largest, mut seen) = (tour.without_manifests(), None, 0);
    while seen < ENOUGH_FILES
        && let Some(met) = tour.next().await
    {
        let Met::Entries(entries) = met else { continue };
        let files = entries.iter().filter(|it| it.kind == Kind::File && it.stamp.size_bytes > 0);
        seen += files.clone().count();
        let here = files.filter_map(|it| Some((it.stamp.size_bytes, it.path.to_str()?))).max();
        largest = largest.max(here.map(|(size_bytes, path)| (size_bytes, path.to_owned())));
    }
    largest.map(|(size_bytes, path)| (path, size_bytes))
}

/// Adds one job, in place of any with the same folders. With an owner, it is kept for that process.
pub(crate) async fn queue_offload(
    library: &Library,
    request: OffloadRequest,
    owner: Option<String>,
) -> Result<Added> {
    if request.destinations.is_empty() {
        return Err(Error::request("there is nowhere to copy to", "Choose a destination"));
    } else if request.analyse {
        library.check_models_for(AnalysisRequest::default()).await?;
    }
    let mut order = Order::new(library, request).await?;
    order.source.landmark = landmark_in(library, &order.source.folder).await;
    let options = serde_json::to_string(&order)
        .map_err(|error| Error::request(error, "Choose another folder"))?;
    let mut batch = BatchRequest::new(JobKind::Offload, options);
    let mounts =
        Vec::from_iter(order.copies.iter().map(|it| (it.mount_point(), it.folder.clone())));
    // Or, once a drive is pulled out, the same request would fill the disk beneath it.
    let note = move |it: &Catalog| {
        mounts.iter().try_for_each(|(point, folder)| it.note_mount_point(point, folder))
    };
    library.with_catalog(note).await?;
    batch.inputs = [order.source].into_iter().chain(order.copies).map(|it| it.folder).collect();
    let webhook = library.settings().webhook_url();
    library
        .change_jobs(move |it| it.queue_media_job(&batch, webhook.as_deref(), owner.as_deref()))
        .await
}
