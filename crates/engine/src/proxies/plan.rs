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
use crate::library::{FoundClip, Library, MediaFile, first_reachable, luts, reachable};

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
                _ if clip.is_sound_file() => {
                    planner.leave_out(&clip, "a sound file needs no proxy")
                }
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
    /// One, or one for each chapter.
    proxies: Vec<WantedProxy>,
}

struct WantedProxy {
    file: MediaFile,
    mark: ProxyMark,
    bytes: u64,
    candidates: Vec<PathBuf>,
}

/// A proxy, the path that it would take, and what that would mean.
type Place<'a> = (&'a WantedProxy, PathBuf, Placement);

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
    fn wait(&mut self, wanted: &Wanted, absence: &Error, places: &[Place]) {
        let clip = &wanted.clip;
        if clip.location().status == Status::Missing {
            return self.leave_out(clip, "it is missing");
        }
        ClipGroup::count(
            &mut self.plan.estimate.waiting,
            absence.reason(),
            &clip.location().path(),
        );
        self.add_job(wanted, places);
    }

    fn add_job(&mut self, wanted: &Wanted, places: &[Place]) {
        self.show_example(&places[0].1);
        let (request, base) = (&self.plan.request, &self.targets[&wanted.source()].base);
        let rival = self.queued.rivals.contains(&wanted.clip.id).then_some(HAS_RIVAL);
        // A take counts once, however many of its chapters a warning is true of.
        let mut said = HashSet::new();
        for (proxy, path, placement) in places {
            let layout = Layout { request, base, clip: &wanted.clip, file: &proxy.file };
            let warnings = placement.warnings(&layout, path).chain(rival).chain(request.warning());
            for warning in warnings.filter(|&warning| said.insert(warning)) {
                ClipGroup::count(&mut self.plan.estimate.warnings, warning, path);
            }
            self.claimed.insert(claim_on(path));
        }
        self.plan.needed.push(wanted.found.clone());
    }

    /// With its proxy's drive away, only the catalog and the batch itself can say what is there.
    fn wait_for_output(&mut self, wanted: &Wanted, absence: &Error) {
        let known = wanted.clip.absent_proxies.iter().chain(&wanted.clip.dailies);
        let away = known.filter(|it| it.status == Status::Offline);
        let places = Vec::from_iter(wanted.proxies.iter().map(|proxy| {
            let free = proxy.candidates.iter().find(|it| !self.claimed.contains(&claim_on(it)));
            let path = free.unwrap_or(&proxy.candidates[0]);
            let earlier = away.clone().find(|it| it.path == *path).and_then(|it| it.file.as_ref());
            let placement = match earlier.filter(|file| file.mark != proxy.mark) {
                Some(file) => Placement::Replaces(file.stamp),
                None => Placement::Free,
            };
            (proxy, path.clone(), placement)
        }));
        self.wait(wanted, absence, &places);
    }

    /// Counts a clip unless that takes a look at its proxy's drive.
    async fn prepare(&mut self, found: FoundClip, mut clip: Clip) -> Option<Wanted> {
        let source = &clip.location().source;
        if let Entry::Vacant(new) = self.targets.entry(source.id) {
            new.insert(target(self.library, &source.root, &self.plan.request).await);
        }
        let proxies = match clip.error {
            Some(_) => Err("it is unreadable".to_owned()),
            None => self.proxies_for(&mut clip).await.map_err(|error| error.reason().into()),
        };
        let proxies = proxies.map_err(|reason| self.leave_out(&clip, &reason)).ok()?;
        let own_absence = reachable(clip.location()).err().filter(|_| self.plan.request.beside);
        let wanted = Wanted { found, clip, proxies };
        let Some(absence) = own_absence.or(self.output_absence.clone()) else {
            return Some(wanted);
        };
        self.wait_for_output(&wanted, &absence);
        None
    }

    async fn proxies_for(&self, clip: &mut Clip) -> Result<Vec<WantedProxy>> {
        let request = &self.plan.request;
        let files = layout::files_for(self.library, clip, request).await?;
        let base = &self.targets[&clip.location().source.id].base;
        let lut = if request.lut == LutChoice::Own { &clip.lut } else { &self.chosen_lut };
        let size_up = |file: MediaFile| {
            let mut spec = layout::spec_for(clip, &file, request);
            // Its table plays no part in the size or the mark.
            spec.lut = lut.as_ref().map(|lut| (lut.digest.clone(), "".into()));
            let bytes = estimated_bytes(&spec)?;
            let candidates = Layout { request, base, clip, file: &file }.candidates()?;
            Ok(WantedProxy { file, mark: spec.mark(), bytes, candidates })
        };
        files.into_iter().map(size_up).collect()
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
        let proxies = run.iter().flat_map(|wanted| &wanted.proxies);
        let firsts = Vec::from_iter(proxies.map(|it| it.candidates[0].clone()));
        let mut firsts =
            Spot::all(self.library, &drive, firsts).await.unwrap_or_default().into_iter();
        for wanted in run {
            let mut places = Vec::new();
            for proxy in &wanted.proxies {
                places.push(self.place(&drive, &wanted.clip, proxy, firsts.next()).await);
            }
            match places.into_iter().collect() {
                Some(places) => self.count(wanted, places),
                None => self.leave_out(&wanted.clip, every_name_is_taken().reason()),
            }
        }
    }

    /// The best of its paths that is not taken, given what is at the first.
    async fn place<'a>(
        &self,
        drive: &Drive,
        clip: &Clip,
        proxy: &'a WantedProxy,
        mut spot: Option<Spot>,
    ) -> Option<Place<'a>> {
        let mut others = proxy.candidates[1..].iter();
        while let Some(at) = spot {
            let is_claimed = self.claimed.contains(&claim_on(&at.path));
            if let Some(placement) = at.placement(clip, &proxy.mark).filter(|_| !is_claimed) {
                return Some((proxy, at.path, placement));
            }
            spot = Spot::at(self.library, drive, others.next()?.clone()).await.ok();
        }
        Some((proxy, proxy.candidates[0].clone(), Placement::Free))
    }

    fn count(&mut self, wanted: &Wanted, places: Vec<Place>) {
        let (clip, target) = (&wanted.clip, &self.targets[&wanted.source()]);
        let (request, file) = (&self.plan.request, &wanted.proxies[0].file);
        let layout = Layout { request, base: &target.base, clip, file };
        let is_in_card = layout.forbidden_card(&file.path, target.card_at_top.as_deref()).is_some();
        let (first_path, mut lacking) = (places[0].1.clone(), Vec::new());
        for (proxy, path, placement) in places {
            let Placement::Exists(file) = placement else {
                lacking.push((proxy, path, placement));
                continue;
            };
            self.claimed.insert(claim_on(&path));
            if !(Layout { file: &proxy.file, ..layout }).made().any(|it| it.path == path) {
                self.plan.unrecorded.push(((clip.id, clip.content()), path, *file));
            }
        }
        let sound = request.sound;
        if lacking.is_empty() {
            self.show_example(&first_path);
            self.plan.estimate.existing += 1;
        } else if is_in_card {
            self.plan.estimate.in_cards += 1;
            self.leave_out(clip, "its proxy would be written in a camera card");
        } else if let Some(fault) = sound.check(clip).err().filter(|_| !sound.awaits_drive(clip)) {
            self.leave_out(clip, fault.reason());
        } else if let Err(absence) = first_reachable(clip).and(sound.check(clip)) {
            self.wait(wanted, &absence, &lacking);
        } else {
            self.plan.estimate.to_make += 1;
            let bytes = lacking.iter().map(|(proxy, ..)| proxy.bytes);
            self.targets
                .entry(wanted.source())
                .and_modify(|it| it.bytes = bytes.fold(it.bytes, u64::saturating_add));
            self.add_job(wanted, &lacking);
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
