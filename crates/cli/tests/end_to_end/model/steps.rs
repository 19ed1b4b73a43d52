//! What a run does: to the files behind the library's back, and to the library.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rushes_engine::*;
use rushes_synth::Scene;

use super::checks::{clip_of, files_are_untouched, library_agrees};
use super::footage::{Content, MOST_OF_A_KIND, pictures_of, shows};
use super::world::{Drive, Entry, File, Place, World};
use crate::support::Bench;

const DRIVES: usize = 3;
/// More than there are drives, and few enough that drives take turns at them.
const MOUNT_POINTS: [&str; 4] = ["A", "B", "C", "D"];
const FOLDERS: [&str; 3] = ["", "day 1", "day 2"];
const CHAPTERS_FAMILY: u32 = 0;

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

    fn free_place(&mut self, name: impl AsRef<Path>) -> Option<Place> {
        let place = (self.drive(true)?, Path::new(self.pick(&FOLDERS)?).join(name));
        self.note(&place.1);
        (!self.world.path(&place).exists()).then_some(place)
    }

    /// A camera's clip, a master or a stream that there has not been yet.
    fn new_content(&mut self, kind: usize) -> Option<Content> {
        let number = Some(self.made[kind]).filter(|&it| it < MOST_OF_A_KIND)?;
        self.made[kind] += 1;
        Some([Content::Camera, Content::Master, Content::Stream][kind](number))
            .inspect(|it| self.note(it))
    }

    fn new_file(&mut self, content: Content) -> File {
        File { content, family: self.throws, written: self.world.now(), log: BTreeSet::new() }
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
        for drive in self.world.drives.iter_mut().filter(|it| it.shelf.is_none()) {
            drive.is_known = true;
            request.paths.push(drive.path.clone());
        }
        let notify = |notice| assert!(matches!(notice, Notice::Warning(_)), "{notice:?}");
        // As `rushes scan` and then `rushes list` do.
        self.library
            .scan(&request, &Default::default(), &notify, &Default::default())
            .await
            .unwrap();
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

    fn add_file(&mut self, step: Step) -> Option<()> {
        let (place, file) = match step {
            Shoot => {
                // Cameras give the same few names, whose proxies clash.
                let (kind, number) = (self.throw(3), self.throw(2));
                let name = [
                    format!("C{number}.MP4"),
                    format!("master {}.mov", self.made[1]),
                    format!("C{number}.MTS"),
                ];
                let (place, content) = (self.free_place(&name[kind])?, self.new_content(kind)?);
                (place, self.new_file(content))
            }
            AddChapter => {
                let number = 1 + self.throw(3) as u8;
                let place = (self.drive(true)?, format!("day 1/GX0{number}0007.MP4").into());
                self.note(number);
                let file =
                    File { family: CHAPTERS_FAMILY, ..self.new_file(Content::Chapter(number)) };
                (Some(place).filter(|it| !self.world.files.contains_key(it))?, file)
            }
            Copy => {
                let (from, mut file) = self.file(is_finished)?;
                if self.throw(2) == 0 {
                    self.note("with a new time");
                    file.written = self.world.now();
                }
                (self.free_place(from.1.file_name()?)?, moved(file))
            }
            PartCopy => {
                let known = self.file(|it| matches!(it, Content::Stream(_))).map(|it| it.1);
                let (place, is_allocated) = (self.free_place("C0.MTS")?, self.throw(2) == 0);
                let whole = known.or_else(|| self.new_content(2).map(|it| self.new_file(it)))?;
                let Content::Stream(stream) = whole.content else { return None };
                let content = Content::Unfinished { stream, is_allocated };
                (place, File { family: whole.family, ..self.new_file(content) })
            }
            _ => {
                let (place, file) = self.file(|it| !is_finished(it))?;
                let Content::Unfinished { stream, .. } = file.content else { return None };
                (
                    place,
                    File { content: Content::Stream(stream), written: self.world.now(), ..file },
                )
            }
        };
        self.world.write(place, file);
        Some(())
    }

    fn change_file(&mut self, step: Step) -> Option<()> {
        match step {
            Move => {
                let (from, file) = self.file(is_finished)?;
                let keeps_name = matches!(file.content, Content::Chapter(_)) || self.throw(2) == 0;
                let name = from.1.file_name()?.to_str()?;
                let to =
                    self.free_place(if keeps_name { name.into() } else { format!("x{name}") })?;
                self.world.delete(&from);
                self.world.write(to, moved(file));
            }
            RenameFolder => self.rename_folder()?,
            Rewrite => {
                let (place, file) =
                    self.file(|it| matches!(it, Content::Master(_) | Content::Camera(_)))?;
                let is_master = matches!(file.content, Content::Master(_));
                let new = self.new_content(usize::from(is_master)).map(|it| self.new_file(it))?;
                // A master that is rendered again keeps its log. A camera's name is given again.
                let kept = File { family: file.family, log: file.log, ..new.clone() };
                self.world.write(place, if is_master { kept } else { new });
            }
            KeepOldAndRewrite => {
                let (place, file) = self.file(|it| matches!(it, Content::Master(_)))?;
                let (old_place, content) =
                    (self.free_place(format!("old {}.mov", self.throws))?, self.new_content(1)?);
                let new = File { content, written: self.world.now(), ..file.clone() };
                self.world.write(old_place, file);
                self.world.write(place, new);
            }
            Delete => {
                let (place, _) = self.file(|_| true)?;
                let file = self.world.delete(&place);
                self.bin.push((place, file));
            }
            _ => {
                let (place, mut file) = self.bin.last().cloned()?;
                self.note((&place, file.content));
                if !self.world.is_online(place.0) || self.world.path(&place).exists() {
                    return None;
                }
                // Another version of a master, or the whole of a stream, may have taken over its clip.
                if matches!(file.content, Content::Master(_) | Content::Unfinished { .. }) {
                    file.log.clear();
                }
                self.bin.pop();
                self.world.write(place, file);
            }
        }
        Some(())
    }

    fn rename_folder(&mut self) -> Option<()> {
        let (drive, new) = (self.drive(true)?, PathBuf::from(format!("kept {}", self.throws)));
        let old = Path::new(self.pick(&FOLDERS[1..])?);
        self.note((old, &new));
        let is_inside = |place: &Place| place.0 == drive && place.1.starts_with(old);
        let mut inside = self.world.files.iter().filter(|(place, _)| is_inside(place));
        inside.all(|(_, file)| is_finished(file.content)).then_some(())?;
        fs::rename(self.world.path(&(drive, old.into())), self.world.path(&(drive, new.clone())))
            .ok()?;
        let follow = |place: Place| match is_inside(&place) {
            true => (drive, new.join(place.1.strip_prefix(old).unwrap())),
            false => place,
        };
        let World { files, documents, .. } = &mut self.world;
        *files = std::mem::take(files).into_iter().map(|(at, it)| (follow(at), it)).collect();
        *documents =
            std::mem::take(documents).into_iter().map(|(at, it)| (follow(at), it)).collect();
        Some(())
    }

    fn plug(&mut self, is_in: bool) -> Option<()> {
        let at = self.drive(!is_in)?;
        let mut free = MOUNT_POINTS.map(|name| self.bench.path(name)).to_vec();
        free.retain(|path| !path.exists());
        let (path, shelf) = (self.pick(&free)?, self.bench.path(format!("shelf/{at}")));
        if is_in {
            self.note(path.file_name());
            fs::rename(shelf, &path).unwrap();
            (self.world.drives[at].path, self.world.drives[at].shelf) = (path, None);
        } else {
            // A scan with no paths would be one of every source.
            (free.len() + 1 < MOUNT_POINTS.len()).then_some(())?;
            fs::rename(&self.world.drives[at].path, &shelf).unwrap();
            self.world.drives[at].shelf = Some(shelf);
        }
        Some(())
    }

    /// Some file that is online, the parts of its take, the frame at which it starts, and its clip.
    fn clip(&mut self) -> Option<(Place, Vec<Content>, u64, ClipInfo)> {
        let (place, file) = self.file(|_| true)?;
        let takes = self.world.takes();
        let take = takes.iter().find(|take| take.0.iter().any(|(at, _)| **at == place))?;
        let (start, _) = take.starts().find(|(_, it)| it.content == file.content)?;
        Some((place, take.parts(), start, clip_of(&self.world, take, &self.clips).clone()))
    }

    async fn log(&mut self, is_marker: bool) -> Option<()> {
        let ((place, parts, start, clip), mut edit) = (self.clip()?, Edit::default());
        let entry = Entry {
            text: format!("said{}", self.throws),
            frame: is_marker.then(|| self.throw(5) as u64),
        };
        self.note(&entry);
        match entry.frame.map(|frame| start + frame) {
            // It would take the place of the one that is there.
            Some(frame) if clip.marks.iter().any(|mark| mark.frame == frame) => return None,
            Some(frame) => edit.add_marks.push(rushes_engine::Mark {
                frame,
                last_frame: None,
                text: entry.text.clone(),
            }),
            None => edit.add_keywords.push(entry.text.clone()),
        }
        self.library.edit(vec![clip.id?], edit).await.unwrap();
        let File { family, content, .. } = self.world.files[&place];
        self.world.said.insert(entry.text.clone(), (family, content, entry.frame));
        // Masters are known to be copies only once they have been online together.
        let takes = self.world.takes();
        let copies = takes.iter().filter(|it| {
            it.parts() == parts
                && (self.world.is_online(it.lead().0) || !matches!(content, Content::Master(_)))
        });
        let files = copies.flat_map(|take| &take.0).filter(|(_, file)| file.content == content);
        for place in Vec::from_iter(files.map(|(place, _)| (*place).clone())) {
            self.world.files.get_mut(&place)?.log.insert(entry.clone());
        }
        Some(())
    }

    async fn source_of(&self, drive: usize) -> SourceId {
        self.library.sources_at(&self.world.drives[drive].path).await.unwrap()[0]
    }

    async fn make_proxy(&mut self) -> Option<()> {
        let (place, parts, _, clip) = self.clip().filter(|it| it.3.status == "online")?;
        let (path, mut request) = (self.world.path(&place), ProxyRequest::default());
        let (top, folder) = (self.world.drives[place.0].path.clone(), path.parent()?);
        let mirror = Path::new(top.file_name()?).join(place.1.parent()?);
        let expected = match self.throw(3) {
            0 => self.bench.path("library/proxies"),
            1 => {
                request.beside = true;
                folder.join("Proxy")
            }
            _ => {
                let drive = self.drive(true)?;
                request.out.insert(self.world.path(&(drive, "out".into()))).join(mirror)
            }
        };
        request.preset = self.pick(&[Preset::H264, Preset::H264, Preset::Prores])?;
        self.note((&request.out, request.beside, request.preset));
        let query = format!("source:{} in:\"{}\"", self.source_of(place.0).await, folder.display());
        let found = self.library.found_by(&query.parse().unwrap(), &[clip.id?]).await.unwrap();
        let estimate = self.library.estimate_proxies(&found, &request).await.unwrap();
        let (outcomes, progress) = (Mutex::new(Vec::new()), Default::default());
        let report = |outcome: ProxyOutcome| outcomes.lock().unwrap().push(outcome.result);
        self.library.make_proxies(&found, &request, &progress, &report).await.unwrap();

        let made = match outcomes.into_inner().unwrap().pop().unwrap() {
            Ok(made) => made,
            Err(error) => {
                assert!(!is_finished(parts[0]) || estimate.left_out.len() == 1, "{error}");
                return Some(());
            }
        };
        self.note(made.path.strip_prefix(self.bench.path("")).unwrap());
        // The query names a folder, and the clip may also have a copy in one below it.
        let is_only_copy_there =
            clip.locations.iter().filter(|it| Path::new(&it.path).starts_with(folder)).count() == 1;
        assert!(
            !is_only_copy_there || made.path.starts_with(&expected),
            "{made:?} is not in {expected:?}"
        );
        assert_eq!(
            (estimate.jobs, estimate.existing),
            (u64::from(!made.existed), u64::from(made.existed))
        );
        assert_eq!(estimate.example.as_deref(), made.path.to_str());
        assert!(shows(&pictures_of(&fs::read(&made.path).unwrap()), &parts), "{made:?}");
        Some(())
    }

    /// Deletes a proxy, and may save something else in its place.
    fn spoil_proxy(&mut self) -> Option<()> {
        let path = self.pick(&self.proxies_on_drives.clone())?;
        let drive = (0..DRIVES).find(|&it| {
            self.world.is_online(it) && path.starts_with(&self.world.drives[it].path)
        })?;
        let place: Place = (drive, path.strip_prefix(&self.world.drives[drive].path).ok()?.into());
        let instead = self.throw(3);
        self.note((&place, instead));
        fs::remove_file(&path).unwrap();
        // In `Proxy` by its namesake, footage would be taken for another program's proxy.
        if instead == 1
            && place.1.starts_with("out")
            && let Some(content) = self.new_content(0)
        {
            let file = self.new_file(content);
            self.world.write(place, file);
        } else if instead == 2 {
            let text = format!("notes {}", self.throws).into_bytes();
            fs::write(path, &text).unwrap();
            self.world.documents.insert(place, text);
        }
        Some(())
    }

    async fn remove(&mut self) -> Option<()> {
        let drive = self.drive(true)?;
        self.world.drives[drive].is_known.then_some(())?;
        self.library.forget(Unwanted::Source(self.source_of(drive).await)).await.unwrap();
        self.world.drives[drive].is_known = false;
        // What also lies on another drive keeps what was said of that copy.
        let files = self.world.files.iter_mut().filter(|(place, _)| place.0 == drive);
        files
            .map(|it| it.1)
            .chain(self.bin.iter_mut().map(|it| &mut it.1))
            .for_each(|it| it.log.clear());
        Some(())
    }

    /// One more file goes between the announcement and the confirmation.
    async fn purge(&mut self) -> Option<()> {
        let announced = self.library.preview_forgetting(Unwanted::Missing).await.unwrap().clips;
        let is_missing =
            |id: &ClipId| self.clips.iter().any(|it| it.id == Some(*id) && it.status == "missing");
        assert!(announced.iter().all(is_missing));
        announced.first()?;
        self.bin.iter_mut().for_each(|(_, file)| file.log.clear());
        self.change_file(Delete);
        let removed = self.library.forget(Unwanted::Missing).await.unwrap().clips;
        assert!(removed.iter().all(|id| announced.contains(id)), "{removed:?} of {announced:?}");
        Some(())
    }
}

fn is_finished(content: Content) -> bool {
    !matches!(content, Content::Unfinished { .. })
}

/// A chapter that goes elsewhere by itself may join a take there that has a log of its own.
fn moved(mut file: File) -> File {
    if let Content::Chapter(_) = file.content {
        file.log.clear();
    }
    file
}
