//! What a run asks of the library.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use rushes_engine::*;

use super::{Run, Step};
use crate::model::checks::clip_of;
use crate::model::footage::{Content, pictures_of, shows};
use crate::model::world::{Entry, File, Place};

impl Run<'_> {
    /// Some file that is online, the parts of its take, the frame at which it starts, and its clip.
    fn clip(&mut self) -> Option<(Place, Vec<Content>, u64, ClipInfo)> {
        let (place, file) = self.file(|_| true)?;
        let takes = self.world.takes();
        let take = takes.iter().find(|take| take.0.iter().any(|(at, _)| **at == place))?;
        let (start, _) = take.starts().find(|(_, it)| it.content == file.content)?;
        Some((place, take.parts(), start, clip_of(&self.world, take, &self.clips).clone()))
    }

    pub(super) async fn log(&mut self, is_marker: bool) -> Option<()> {
        let ((place, parts, start, clip), mut edit) = (self.clip()?, Edit::default());
        let entry = Entry {
            text: format!("said{}", self.throws),
            frame: is_marker.then(|| self.throw(5) as u64),
        };
        self.note(&entry);
        match entry.frame.map(|frame| start + frame) {
            // It would take the place of the one that is there.
            Some(frame) if clip.marks.iter().any(|mark| mark.frame == frame) => return None,
            Some(frame) => {
                edit.add_marks.push(Mark { frame, last_frame: None, text: entry.text.clone() })
            }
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

    pub(super) async fn make_proxy(&mut self) -> Option<()> {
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
                // These drives are folders, so a blank one may pass for an offline source's mount point.
                let drive = self.drive(true).filter(|&it| self.world.drives[it].is_known)?;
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
                assert!(!parts[0].is_finished() || estimate.left_out.len() == 1, "{error}");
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

    pub(super) async fn remove(&mut self) -> Option<()> {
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
    pub(super) async fn purge(&mut self) -> Option<()> {
        let announced = self.library.preview_forgetting(Unwanted::Missing).await.unwrap().clips;
        let is_missing =
            |id: &ClipId| self.clips.iter().any(|it| it.id == Some(*id) && it.status == "missing");
        assert!(announced.iter().all(is_missing));
        announced.first()?;
        self.bin.iter_mut().for_each(|(_, file)| file.log.clear());
        self.change_file(Step::Delete);
        let removed = self.library.forget(Unwanted::Missing).await.unwrap().clips;
        assert!(removed.iter().all(|id| announced.contains(id)), "{removed:?} of {announced:?}");
        Some(())
    }
}
