//! One run: it picks a step by its seed, takes it, scans and checks.

mod in_library;
mod on_drives;

use std::path::PathBuf;
use std::sync::Mutex;

use rushes_engine::{ClipInfo, Library, Notice, Query, ScanRequest, Sort};
use rushes_synth::Scene;

use super::checks::{files_are_untouched, library_agrees};
use super::footage::Content;
use super::world::{Drive, File, Place, World};
use crate::support::Bench;

const DRIVES: usize = 3;
/// More than there are drives, and few enough that drives take turns at them.
const MOUNT_POINTS: [&str; 4] = ["A", "B", "C", "D"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Shoot,
    AddChapter,
    Copy,
    PartCopy,
    FinishCopy,
    Move,
    RenameFolder,
    Rewrite,
    KeepOldAndRewrite,
    Delete,
    Restore,
    Unplug,
    Return,
    Tag,
    Mark,
    Proxy,
    SpoilProxy,
    Remove,
    Purge,
}
use Step::*;

#[rustfmt::skip]
const WEIGHTS: [(Step, usize); 19] = [
    (Shoot, 4), (AddChapter, 3), (Copy, 5), (PartCopy, 2), (FinishCopy, 3), (Move, 3), (RenameFolder, 1),
    (Rewrite, 3), (KeepOldAndRewrite, 1), (Delete, 3), (Restore, 2), (Unplug, 2), (Return, 4), (Tag, 4),
    (Mark, 4), (Proxy, 6), (SpoilProxy, 2), (Remove, 1), (Purge, 1),
];

pub(super) struct Run<'a> {
    bench: &'a Bench,
    library: Library,
    world: World,
    history: Vec<String>,
    seed: u32,
    throws: u32,
    /// How many cameras' clips, masters and streams there have been.
    made: [u8; 3],
    bin: Vec<(Place, File)>,
    clips: Vec<ClipInfo>,
    proxies_on_drives: Vec<PathBuf>,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "That was RUSHES_FIRST_SEED={}, after:\n{}",
                self.seed,
                self.history.join("\n")
            );
        }
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(bench: &'a Bench, library: Library, seed: u32) -> Self {
        let mut world = World::default();
        for name in &MOUNT_POINTS[..DRIVES] {
            let path = bench.path(format!("{name}/.keep")).parent().unwrap().into();
            world.drives.push(Drive { path, shelf: None, is_known: false });
        }
        let (history, throws, made, bin, clips, proxies_on_drives) = Default::default();
        Self { bench, library, world, history, seed, throws, made, bin, clips, proxies_on_drives }
    }

    fn throw(&mut self, sides: usize) -> usize {
        self.throws += 1;
        (Scene(self.seed).chance(self.throws, 0) * sides as f32) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let at = self.throw(choices.len());
        choices.get(at).cloned()
    }

    fn note(&mut self, what: impl std::fmt::Debug) {
        self.history.last_mut().unwrap().push_str(&format!(" {what:?}"));
    }

    fn drive(&mut self, is_online: bool) -> Option<usize> {
        let drives =
            Vec::from_iter((0..DRIVES).filter(|&it| self.world.is_online(it) == is_online));
        self.pick(&drives).inspect(|drive| self.note(drive))
    }

    fn file(&mut self, is_wanted: fn(Content) -> bool) -> Option<(Place, File)> {
        let online = self
            .world
            .files
            .iter()
            .filter(|(at, it)| self.world.is_online(at.0) && is_wanted(it.content));
        let files = Vec::from_iter(online.map(|(place, file)| (place.clone(), file.clone())));
        self.pick(&files).inspect(|(place, file)| self.note((place, file.content)))
    }

    /// Takes one step that can be taken, scans, and checks.
    pub(super) async fn step(&mut self) {
        let steps = Vec::from_iter(WEIGHTS.iter().flat_map(|&(step, weight)| vec![step; weight]));
        let step = loop {
            let step = self.pick(&steps).unwrap();
            self.history.push(format!("{step:?}"));
            if self.take(step).await.is_some() {
                break step;
            }
            self.history.pop();
        };
        let missing = |clips: &[ClipInfo]| clips.iter().filter(|it| it.status == "missing").count();
        let missing_before = missing(&self.clips);
        self.scan().await;
        self.proxies_on_drives = files_are_untouched(&self.world);
        library_agrees(&self.world, &self.clips, &self.proxies_on_drives);
        if matches!(
            step,
            Copy | FinishCopy | RenameFolder | KeepOldAndRewrite | Unplug | Tag | Mark
        ) {
            assert!(missing(&self.clips) <= missing_before, "a ghost is left: {:#?}", self.clips);
        }
    }

    async fn scan(&mut self) {
        let mut request = ScanRequest::default();
        request.skip_thumbnails = true;
        let online = self.world.drives.iter().filter(|it| it.shelf.is_none());
        request.paths = online.map(|drive| drive.path.clone()).collect();
        let failures = Mutex::new(Vec::new());
        let notify = |notice| {
            if let Notice::Failure(error) = notice {
                failures.lock().unwrap().push(error.to_string());
            }
        };
        // As `rushes scan` and then `rushes list` do.
        self.library
            .scan(&request, &Default::default(), &notify, &Default::default())
            .await
            .unwrap();
        let mut failures = failures.into_inner().unwrap();
        for drive in self.world.drives.iter_mut().filter(|it| it.shelf.is_none() && !it.is_known) {
            // A new, empty drive where a source was cannot be told from that source's mount point.
            let refusal = format!("{}: the folder is empty", drive.path.display());
            drive.is_known = failures.extract_if(.., |it| it.starts_with(&refusal)).count() == 0;
        }
        assert_eq!(failures, [""; 0]);
        self.library.check_sources().await.unwrap();
        self.library.check_proxies(None).await.unwrap();
        let all = self.library.search(Query::default(), Sort::default(), 0, usize::MAX).await;
        self.clips = self.library.describe(&all.unwrap().ids).await.unwrap();
    }

    /// `None` if there is nothing to do it with.
    async fn take(&mut self, step: Step) -> Option<()> {
        match step {
            Shoot | AddChapter | Copy | PartCopy | FinishCopy => self.add_file(step),
            Move | RenameFolder | Rewrite | KeepOldAndRewrite | Delete | Restore => {
                self.change_file(step)
            }
            Unplug | Return => self.plug(step == Return),
            Tag | Mark => self.log(step == Mark).await,
            Proxy => self.make_proxy().await,
            SpoilProxy => self.spoil_proxy(),
            Remove => self.remove().await,
            Purge => self.purge().await,
        }
    }
}
