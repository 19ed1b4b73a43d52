//! What a run does to the files, behind the library's back.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Step::{self, *};
use super::{DRIVES, MOUNT_POINTS, Run};
use crate::model::footage::{Content, MOST_OF_A_KIND};
use crate::model::world::{File, Place, World};

const FOLDERS: [&str; 3] = ["", "day 1", "day 2"];
const CHAPTERS_FAMILY: u32 = 0;

impl Run<'_> {
    pub(super) fn add_file(&mut self, step: Step) -> Option<()> {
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
                let (from, mut file) = self.file(Content::is_finished)?;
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
                let (place, file) = self.file(|it| !it.is_finished())?;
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

    pub(super) fn change_file(&mut self, step: Step) -> Option<()> {
        match step {
            Move => {
                let (from, file) = self.file(Content::is_finished)?;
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
        inside.all(|(_, file)| file.content.is_finished()).then_some(())?;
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

    pub(super) fn plug(&mut self, is_in: bool) -> Option<()> {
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

    /// Deletes a proxy, and may save something else in its place.
    pub(super) fn spoil_proxy(&mut self) -> Option<()> {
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
}

/// A chapter that goes elsewhere by itself may join a take there that has a log of its own.
fn moved(mut file: File) -> File {
    if let Content::Chapter(_) = file.content {
        file.log.clear();
    }
    file
}
