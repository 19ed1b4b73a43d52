//! Working out what a batch would do, from the catalog and a look for each proxy. No footage is read.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, ClipId, LutLabel, SourceId, Status};
use rushes_media::{Content, ProxyFile, ProxyMark};
use rushes_runtime::Drive;
use rushes_worker::jobs::proxy::estimated_bytes;
use rushes_worker::storage::{Storage, card, drives};

use super::drive::absence_of;
use super::estimate::{ClipGroup, DiskEstimate, ProxyEstimate};
use super::layout::{self, Layout};
use super::place::{Placement, Spot, every_name_is_taken};
use super::queued::{HAS_RIVAL, QueuedClips};
use super::request::{LutChoice, ProxyRequest};
use crate::error::{Error, Result};
use crate::library::{FoundClip, Library, first_reachable, luts, reachable};

const CLIPS_AT_ONCE: usize = 256;

/// An estimate, with the clips that it counts.
#[derive(Clone, Debug)]
pub struct ProxyPlan {
    /// What it would do.
    pub estimate: ProxyEstimate,
    request: ProxyRequest,
    needed: Vec<FoundClip>,
    /// Proxies that are there, and that the catalog does not have as such.
    unrecorded: Vec<((ClipId, Content), PathBuf, ProxyFile)>,
}

impl ProxyPlan {
    /// Records the proxies that are there, and gives the clips that need jobs.
    pub(crate) async fn record_existing(
        self,
        library: &Library,
    ) -> Result<(Vec<FoundClip>, ProxyRequest)> {
        for (clip, path, file) in self.unrecorded {
            library
                .with_catalog(move |it| {
                    it.record_proxy(clip, &path, &file, &drives::mount_point(&path))
                })
                .await?;
        }
        Ok((self.needed, self.request))
    }
}

impl Library {
    /// Sizes up what [`make_proxies`](Self::make_proxies) would write, and writes nothing.
    pub async fn estimate_proxies(
        &self,
        clips: &[FoundClip],
        request: &ProxyRequest,
    ) -> Result<ProxyEstimate> {
        Ok(plan_proxies(self, clips, request, &QueuedClips::default()).await?.estimate)
    }
}

pub(crate) async fn plan_proxies(
    library: &Library,
    clips: &[FoundClip],
    request: &ProxyRequest,
    queued: &QueuedClips,
) -> Result<ProxyPlan> {
    let request = request.clone().checked()?;
    let chosen_lut = if let LutChoice::This(id) = request.lut { Some(id) } else { None };
    let mut planner = Planner {
        library,
        queued,
        chosen_lut: luts::label(library, chosen_lut).await?,
        output_absence: absence_of(
            library,
            request.clone().into_batch(library).await?.output.as_ref(),
            "proxy",
        )
        .await?,
        targets: HashMap::new(),
        claimed: HashSet::new(),
        plan: ProxyPlan {
            estimate: ProxyEstimate::default(),
            request,
            needed: Vec::new(),
            unrecorded: Vec::new(),
        },
    };
    let mut seen = HashSet::new();
    for some in clips.chunks(CLIPS_AT_ONCE) {
        let some = Vec::from_iter(some.iter().filter(|it| seen.insert(it.id)).cloned());
        let (mut found, mut wanted) = (some.iter(), Vec::new());
        for clip in library.found_clips(&some).await? {
            let Some(found) = found.find(|it| it.id == clip.id) else { break };
            match queued.has(&clip, &found.copy) {
                true => planner.leave_out(&clip, "it is in the queue already"),
                false => wanted.extend(planner.prepare(found.clone(), clip).await),
            }
        }
        for run in wanted.chunk_by(|a, b| a.source() == b.source()) {
            planner.place_all(run).await;
        }
    }
    let Planner { mut plan, targets, .. } = planner;
    let estimate = &mut plan.estimate;
    estimate.jobs = plan.needed.len() as u64;
    estimate.disks = disks_of(library.storage(), targets.into_values().collect()).await;
    estimate.bytes = estimate.disks.iter().map(|it| it.bytes).fold(0, u64::saturating_add);
    Ok(plan)
}

/// Where one source's proxies go. A volume inside a source is a source too, so it is one disk.
struct Target {
    base: PathBuf,
    drive: Drive,
    mount_point: PathBuf,
    card_at_top: Option<PathBuf>,
    bytes: u64,
}

/// A clip that can have a proxy, which may be there already.
struct Wanted {
    found: FoundClip,
    clip: Clip,
    mark: ProxyMark,
    bytes: u64,
    candidates: Vec<PathBuf>,
}

impl Wanted {
    fn source(&self) -> SourceId {
        self.clip.location().source.id
    }
}

struct Planner<'a> {
    library: &'a Library,
    queued: &'a QueuedClips,
    chosen_lut: Option<LutLabel>,
    /// Why nothing can be written yet.
    output_absence: Option<Error>,
    targets: HashMap<SourceId, Target>,
    /// The paths that earlier clips of the batch would take, in lower case.
    claimed: HashSet<String>,
    plan: ProxyPlan,
}

impl Planner<'_> {
    fn leave_out(&mut self, clip: &Clip, reason: &str) {
        ClipGroup::count(&mut self.plan.estimate.left_out, reason, &clip.location().path());
    }

    /// A job waits for a drive, but not for a file that is missing.
    fn wait(&mut self, wanted: &Wanted, absence: &Error, path: &Path, placement: &Placement) {
        let clip = &wanted.clip;
        if clip.location().status == Status::Missing {
            return self.leave_out(clip, "it is missing");
        }
        ClipGroup::count(
            &mut self.plan.estimate.waiting,
            absence.reason(),
            &clip.location().path(),
        );
        self.add_job(wanted, path, placement);
    }

    fn add_job(&mut self, wanted: &Wanted, path: &Path, placement: &Placement) {
        self.show_example(path);
        let base = &self.targets[&wanted.source()].base;
        let layout = Layout { request: &self.plan.request, base, clip: &wanted.clip };
        let is_rivalled = self.queued.rivals.contains(&wanted.clip.id);
        for warning in placement.warnings(&layout, path).chain(is_rivalled.then_some(HAS_RIVAL)) {
            ClipGroup::count(&mut self.plan.estimate.warnings, warning, path);
        }
        self.claimed.insert(claim_on(path));
        self.plan.needed.push(wanted.found.clone());
    }

    /// With its proxy's drive away, only the catalog and the batch itself can say what is there.
    fn wait_for_output(&mut self, wanted: &Wanted, absence: &Error) {
        let free = wanted.candidates.iter().find(|it| !self.claimed.contains(&claim_on(it)));
        let path = free.unwrap_or(&wanted.candidates[0]);
        let mut away = wanted.clip.absent_proxies.iter().filter(|it| it.status == Status::Offline);
        let earlier = away.find(|it| it.path == *path).and_then(|it| it.file.as_ref());
        let placement = match earlier.filter(|file| file.mark != wanted.mark) {
            Some(file) => Placement::Replaces(file.stamp),
            None => Placement::Free,
        };
        self.wait(wanted, absence, path, &placement);
    }

    /// Counts a clip unless that takes a look at its proxy's drive.
    async fn prepare(&mut self, found: FoundClip, clip: Clip) -> Option<Wanted> {
        let (request, source) = (&self.plan.request, &clip.location().source);
        let target = match self.targets.entry(source.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(target(self.library, &source.root, request).await),
        };
        let mut spec = layout::spec_for(&clip, request);
        let lut = if request.lut == LutChoice::Own { &clip.lut } else { &self.chosen_lut };
        // Its table plays no part in the size or the mark.
        spec.lut = lut.as_ref().map(|lut| (lut.digest.clone(), "".into()));
        let sized = match clip.error {
            Some(_) => Err("it is unreadable".to_owned()),
            None => estimated_bytes(&spec)
                .map_err(Error::from)
                .and_then(|bytes| {
                    Ok((bytes, Layout { request, base: &target.base, clip: &clip }.candidates()?))
                })
                .map_err(|error| error.reason().into()),
        };
        let own_absence = reachable(clip.location()).err().filter(|_| request.beside);
        let (bytes, candidates) = sized.map_err(|reason| self.leave_out(&clip, &reason)).ok()?;
        let wanted = Wanted { found, clip, mark: spec.mark(), bytes, candidates };
        let Some(absence) = own_absence.or(self.output_absence.clone()) else {
            return Some(wanted);
        };
        self.wait_for_output(&wanted, &absence);
        None
    }

    fn show_example(&mut self, path: &Path) {
        // One that is to be made says more than one that is there.
        if self.plan.needed.is_empty() {
            self.plan.estimate.example = Some(path.to_string_lossy().into());
        }
    }

    /// For clips of one source. A drive that does not answer is left for the jobs to report.
    async fn place_all(&mut self, run: &[Wanted]) {
        let drive = self.targets[&run[0].source()].drive.clone();
        let firsts = Vec::from_iter(run.iter().map(|it| it.candidates[0].clone()));
        let mut firsts =
            Spot::all(self.library, &drive, firsts).await.unwrap_or_default().into_iter();
        for wanted in run {
            let (mut spot, mut others) = (firsts.next(), wanted.candidates[1..].iter());
            let place = loop {
                let Some(at) = spot else {
                    break Some((wanted.candidates[0].clone(), Placement::Free));
                };
                let is_claimed = self.claimed.contains(&claim_on(&at.path));
                match (
                    at.placement(&wanted.clip, &wanted.mark).filter(|_| !is_claimed),
                    others.next(),
                ) {
                    (Some(placement), _) => break Some((at.path, placement)),
                    (None, Some(next)) => {
                        spot = Spot::at(self.library, &drive, next.clone()).await.ok()
                    }
                    (None, None) => break None,
                }
            };
            match place {
                Some((path, placement)) => self.count(wanted, path, placement),
                None => self.leave_out(&wanted.clip, every_name_is_taken().reason()),
            }
        }
    }

    fn count(&mut self, wanted: &Wanted, path: PathBuf, placement: Placement) {
        let Wanted { clip, bytes, .. } = wanted;
        let target = &self.targets[&wanted.source()];
        let layout = Layout { request: &self.plan.request, base: &target.base, clip };
        let is_in_card =
            layout.forbidden_card(&clip.location().path(), target.card_at_top.as_deref()).is_some();
        if let Placement::Exists(file) = placement {
            self.show_example(&path);
            self.claimed.insert(claim_on(&path));
            self.plan.estimate.existing += 1;
            if !clip.proxies.iter().any(|it| it.path == path) {
                self.plan.unrecorded.push(((clip.id, clip.content()), path, file));
            }
        } else if is_in_card {
            self.plan.estimate.in_cards += 1;
            self.leave_out(clip, "its proxy would be written in a camera card");
        } else if let Err(absence) = first_reachable(clip) {
            self.wait(wanted, &absence, &path, &placement);
        } else {
            self.plan.estimate.to_make += 1;
            self.targets
                .entry(wanted.source())
                .and_modify(|it| it.bytes = it.bytes.saturating_add(*bytes));
            self.add_job(wanted, &path, &placement);
        }
    }
}

fn claim_on(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// A drive that does not answer is left for the jobs to report.
async fn target(library: &Library, source_root: &Path, request: &ProxyRequest) -> Target {
    let (named, root) = (layout::proxy_base(library, request, source_root), source_root.to_owned());
    let (drive, path) = (library.storage().drive_of(&named), named.clone());
    let base = drive.run(move || drives::future_path(&path)).await.unwrap_or(named);
    let card_at_top = match layout::must_avoid_cards(request) {
        true => library.storage().drive_of(&root).run(move || card::card_at_top(&root)).await.ok(),
        false => None,
    };
    let (mount_point, card_at_top) = (drives::mount_point(&base), card_at_top.flatten());
    Target { base, drive, mount_point, card_at_top, bytes: 0 }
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
