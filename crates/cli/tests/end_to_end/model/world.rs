//! The plain model: which files lie on which drives, and what has been said of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::footage::{CHAPTER_FRAMES, Content};

/// A drive's number, and a path on it.
pub(super) type Place = (usize, PathBuf);

pub(super) struct Drive {
    /// Where the library last saw it, and where it is unless it is on the shelf.
    pub(super) path: PathBuf,
    pub(super) shelf: Option<PathBuf>,
    /// False once it has been removed from the library, until it is scanned again.
    pub(super) is_known: bool,
}

/// A keyword, or the text of a marker at a frame of one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) text: String,
    pub(super) frame: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct File {
    pub(super) content: Content,
    /// Shared by all that may rightly share a log: copies, versions, parts and unfinished copies.
    pub(super) family: u32,
    pub(super) written: SystemTime,
    /// What its clip must show.
    pub(super) log: BTreeSet<Entry>,
}

/// The files of one clip in one folder, in order.
pub(super) struct Take<'a>(pub(super) Vec<(&'a Place, &'a File)>);

impl Take<'_> {
    pub(super) fn lead(&self) -> &Place {
        self.0[0].0
    }

    pub(super) fn parts(&self) -> Vec<Content> {
        self.0.iter().map(|(_, file)| file.content).collect()
    }

    /// Each file, with the frame of the clip at which it starts.
    pub(super) fn starts(&self) -> impl Iterator<Item = (u64, &File)> {
        (0..).map(|at| at * CHAPTER_FRAMES).zip(self.0.iter().map(|(_, file)| *file))
    }
}

#[derive(Default)]
pub(super) struct World {
    pub(super) drives: Vec<Drive>,
    pub(super) files: BTreeMap<Place, File>,
    /// Files that are not footage, some of them where proxies would go.
    pub(super) documents: BTreeMap<Place, Vec<u8>>,
    /// What each entry was said of: the family, and for a marker the file and the frame.
    pub(super) said: BTreeMap<String, (u32, Content, Option<u64>)>,
    clock_ms: u64,
}

impl World {
    pub(super) fn is_online(&self, drive: usize) -> bool {
        self.drives[drive].shelf.is_none()
    }

    /// As the library should have it.
    pub(super) fn path(&self, (drive, path): &Place) -> PathBuf {
        self.drives[*drive].path.join(path)
    }

    pub(super) fn top_on_disk(&self, drive: usize) -> &PathBuf {
        self.drives[drive].shelf.as_ref().unwrap_or(&self.drives[drive].path)
    }

    /// Long before any proxy is made, and never the same twice.
    pub(super) fn now(&mut self) -> SystemTime {
        self.clock_ms += 60_001;
        SystemTime::UNIX_EPOCH
            + Duration::new(1_700_000_000, 1)
            + Duration::from_millis(self.clock_ms)
    }

    pub(super) fn write(&mut self, place: Place, file: File) {
        let path = self.path(&place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, file.content.bytes()).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(file.written).unwrap();
        self.documents.remove(&place);
        self.files.insert(place, file);
    }

    pub(super) fn delete(&mut self, place: &Place) -> File {
        fs::remove_file(self.path(place)).unwrap();
        self.files.remove(place).unwrap()
    }

    /// Those on the drives that the library knows.
    pub(super) fn takes(&self) -> Vec<Take<'_>> {
        let mut takes = BTreeMap::<_, Vec<_>>::new();
        for (place, file) in self.files.iter().filter(|(place, _)| self.drives[place.0].is_known) {
            let is_chapter = matches!(file.content, Content::Chapter(_));
            let path = if is_chapter { place.1.parent().unwrap() } else { &place.1 };
            takes.entry((place.0, path)).or_default().push((place, file));
        }
        takes.into_values().map(Take).collect()
    }
}
