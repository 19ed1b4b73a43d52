//! How much room a batch needs, from the catalog and one look for each proxy. No footage is read.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use rushes_catalog::{Clip, LutLabel, SourceId, Status};
use rushes_runtime::Drive;
use rushes_worker::ErrorKind;
use rushes_worker::jobs::proxy::{Marker, Occupant, estimated_bytes, occupant_at};
use rushes_worker::storage::{Storage, card, drives};
use serde::Serialize;

use super::place::{self, Layout};
use super::request::{LutChoice, ProxyRequest};
use crate::error::{Error, Result};
use crate::library::{FoundClip, Library, chosen_location, luts};

const CLIPS_AT_ONCE: usize = 512;

/// What a batch would write. Clips that are offline or can have no proxy are not counted.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ProxyEstimate {
    /// How many proxies are still to be made.
    pub to_make: u64,
    /// How many are there already.
    pub existing: u64,
    /// How many are refused, as they would be written in a camera card.
    pub in_cards: u64,
    /// The size of those to be made.
    pub bytes: u64,
    /// The disks that they go on.
    pub disks: Vec<DiskEstimate>,
}

/// One disk's share of a batch.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct DiskEstimate {
    /// A folder on it under which proxies go.
    pub folder: String,
    /// Their size.
    pub bytes: u64,
    /// The room that it has, if it says.
    pub free_bytes: Option<u64>,
}

impl ProxyEstimate {
    /// Fails, with both figures, if some disk has too little room.
    pub fn check_room(&self) -> Result<()> {
        for DiskEstimate { folder, bytes, free_bytes } in &self.disks {
            if let Some(free_bytes) = free_bytes.filter(|free| free < bytes) {
                let [needed, free] = [*bytes, free_bytes].map(|it| ByteSize(it).display().si());
                let cause =
                    format!("the proxies need about {needed}, and its disk has {free} free");
                let remedy = "Free some space, choose another folder or a smaller size, or try anyway with --force";
                return Err(Error::new(ErrorKind::Unavailable, cause, remedy).at(Path::new(folder)));
            }
        }
        Ok(())
    }
}

/// Where one source's proxies go. A volume inside a source is a source too, so it is one disk.
struct Target {
    base: PathBuf,
    drive: Drive,
    mount_point: PathBuf,
    card_at_top: Option<PathBuf>,
    bytes: u64,
}

/// A proxy that may be there already.
struct PlannedProxy {
    path: PathBuf,
    /// What its comment must be, unless the catalog vouches for it.
    marker: Option<Marker>,
    bytes: u64,
}

impl Library {
    /// Sizes up what [`make_proxies`](Self::make_proxies) would write, and writes nothing.
    pub async fn estimate_proxies(
        &self,
        clips: &[FoundClip],
        request: &ProxyRequest,
    ) -> Result<ProxyEstimate> {
        let request = &request.clone().checked()?;
        let chosen_lut = match request.lut {
            LutChoice::This(id) => luts::label(self, Some(id)).await?,
            _ => None,
        };
        let mut estimate = ProxyEstimate::default();
        let mut targets = HashMap::<SourceId, Target>::new();
        let mut seen = HashSet::new();
        for some in clips.chunks(CLIPS_AT_ONCE) {
            let asked: HashMap<_, _> =
                some.iter().filter(|it| seen.insert(it.id)).map(|it| (it.id, it)).collect();
            let ids = Vec::from_iter(asked.keys().copied());
            let mut wanted = HashMap::<SourceId, Vec<PlannedProxy>>::new();
            for clip in self.with_catalog(move |catalog| catalog.clips(&ids)).await? {
                let location = chosen_location(&clip, asked[&clip.id].under.as_deref());
                let source = &location.source;
                if location.status != Status::Online {
                    continue;
                }
                let target = match targets.entry(source.id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(target(self, &source.root, request).await),
                };
                let layout = Layout { request, base: &target.base, clip: &clip, location };
                let lut = if request.lut == LutChoice::Own { &clip.lut } else { &chosen_lut };
                let Some(proxy) = planned_proxy(&layout, &clip, lut.as_ref()) else { continue };
                let (original, top) = (location.path(), target.card_at_top.as_deref());
                if proxy.marker.is_some() && layout.forbidden_card(&original, top).is_some() {
                    estimate.in_cards += 1;
                } else {
                    wanted.entry(source.id).or_default().push(proxy);
                }
            }
            for (source, wanted) in wanted {
                let Some(target) = targets.get_mut(&source) else { continue };
                let count = wanted.len() as u64;
                let (to_make, bytes) = still_to_make(&target.drive, wanted).await;
                estimate.to_make += to_make;
                estimate.existing += count - to_make;
                target.bytes = target.bytes.saturating_add(bytes);
            }
        }
        estimate.disks = disks_of(self.storage(), targets.into_values().collect()).await;
        estimate.bytes = estimate.disks.iter().map(|it| it.bytes).fold(0, u64::saturating_add);
        Ok(estimate)
    }
}

/// A drive that does not answer is left for the jobs to report.
async fn target(library: &Library, source_root: &Path, request: &ProxyRequest) -> Target {
    let (named, root) = (place::proxy_base(library, request, source_root), source_root.to_owned());
    let (drive, path) = (library.storage().drive_of(&named), named.clone());
    let base = drive.run(move || drives::future_path(&path)).await.unwrap_or(named);
    let card_at_top = match place::must_avoid_cards(request) {
        true => library.storage().drive_of(&root).run(move || card::card_at_top(&root)).await.ok(),
        false => None,
    };
    let (mount_point, card_at_top) = (drives::mount_point(&base), card_at_top.flatten());
    Target { base, drive, mount_point, card_at_top, bytes: 0 }
}

fn planned_proxy(layout: &Layout<'_>, clip: &Clip, lut: Option<&LutLabel>) -> Option<PlannedProxy> {
    let mut spec = place::spec_for(clip, layout.location, layout.request);
    // Its table plays no part in the size or the marker.
    spec.lut = lut.map(|lut| (lut.digest.clone(), "".into()));
    let bytes = estimated_bytes(&spec).ok()?;
    let (path, variant, lut) =
        (layout.candidates().swap_remove(0), spec.variant(), lut.map(|it| it.id));
    let is_recorded =
        clip.proxies.iter().any(|it| it.path == path && it.variant == variant && it.lut == lut);
    Some(PlannedProxy { path, marker: (!is_recorded).then(|| spec.marker()), bytes })
}

/// How many are not there, and their bytes.
async fn still_to_make(drive: &Drive, wanted: Vec<PlannedProxy>) -> (u64, u64) {
    fn total<'a>(proxies: impl Iterator<Item = &'a PlannedProxy>) -> (u64, u64) {
        proxies.fold((0, 0), |(count, bytes), it| (count + 1, bytes.saturating_add(it.bytes)))
    }
    let is_lacking = |it: &&PlannedProxy| match &it.marker {
        Some(marker) => occupant_at(&it.path, marker) != Occupant::ThisProxy,
        None => !it.path.is_file(),
    };
    let all = total(wanted.iter());
    drive.run(move || total(wanted.iter().filter(is_lacking))).await.unwrap_or(all)
}

async fn disks_of(storage: &Storage, mut targets: Vec<Target>) -> Vec<DiskEstimate> {
    targets.retain(|target| target.bytes > 0);
    targets.sort_by(|a, b| (&a.mount_point, &a.base).cmp(&(&b.mount_point, &b.base)));
    let mut disks = Vec::new();
    for sharing in targets.chunk_by(|a, b| a.mount_point == b.mount_point) {
        let base = &sharing[0].base;
        let holds_all = |folder: &&Path| sharing.iter().all(|it| it.base.starts_with(folder));
        let folder = base.ancestors().find(holds_all).unwrap_or(base);
        disks.push(DiskEstimate {
            folder: folder.to_string_lossy().into(),
            bytes: sharing.iter().map(|it| it.bytes).fold(0, u64::saturating_add),
            free_bytes: storage.free_bytes(base).await,
        });
    }
    disks
}
