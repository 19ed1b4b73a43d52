//! The files of one recording, as its folder has them now.

use std::io;
use std::path::{Path, PathBuf};

use rushes_media::FileStamp;
use rushes_media::cards::{self, Spanning, Survey, has_extension};
use rushes_media::{has_sound_extension, has_video_extension};

use super::fingerprint::stamp_of;

/// A long sequence is known by this many of its frames.
const STAMPED_PARTS: usize = 256;

/// One recording: a file, or several, with their companions.
#[derive(Clone, Debug)]
pub struct Take {
    pub(crate) folder: PathBuf,
    /// Their names.
    pub files: cards::Take,
}

/// A companion's path, which may lead into the folder next to its take's.
pub fn beside(folder: &Path, companion: &Path) -> PathBuf {
    match (companion.strip_prefix(".."), folder.parent()) {
        (Ok(rest), Some(parent)) => parent.join(rest),
        _ => folder.join(companion),
    }
}

impl Take {
    /// A file by itself.
    pub fn alone(path: &Path) -> Self {
        let files = cards::Take::alone(path.file_name().unwrap_or_default());
        Self { folder: path.parent().unwrap_or(path).into(), files }
    }

    /// Movies that play one after another, wherever each is. There must be one at least.
    pub fn of_chapters(paths: &[PathBuf]) -> Self {
        let mut take = Self::alone(&paths[0]);
        take.files.spanning = Some(Spanning::Chapters);
        // A name that is an absolute path takes the folder's place.
        take.files.parts = (1..).zip(paths.iter().map(Into::into)).collect();
        take
    }

    /// The take that a file leads. Any other file stands alone.
    pub(crate) fn led_by(path: &Path, survey: &Survey) -> Self {
        let (alone, name) = (Self::alone(path), Path::new(path.file_name().unwrap_or_default()));
        match survey.take_of(name).filter(|_| survey.is_lead(name)) {
            Some(files) => Self { files: files.clone(), ..alone },
            None => alone,
        }
    }

    /// The file that stands for it.
    pub fn lead(&self) -> PathBuf {
        self.folder.join(&self.files.parts[0].1)
    }

    /// The files of its picture, in order.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = PathBuf> {
        self.files.parts.iter().map(|(_, name)| self.folder.join(name))
    }

    pub(crate) fn part(&self, number: u64) -> Option<PathBuf> {
        self.files.parts.iter().find(|it| it.0 == number).map(|(_, name)| self.folder.join(name))
    }

    /// How far each part's number is from the first's.
    pub(crate) fn places_of_parts(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.files.parts.iter().map(|(number, _)| number - self.files.parts[0].0)
    }

    /// At most `most` parts, evenly spread, with the first and the last.
    pub(crate) fn some_parts(&self, most: usize) -> impl ExactSizeIterator<Item = PathBuf> {
        let (parts, count) = (&self.files.parts, self.files.parts.len().min(most));
        (0..count)
            .map(move |at| self.folder.join(&parts[at * (parts.len() - 1) / (count - 1).max(1)].1))
    }

    /// The other files that go with it.
    pub fn companions(&self) -> impl Iterator<Item = PathBuf> {
        self.files.companions.iter().map(|companion| beside(&self.folder, companion))
    }

    pub(crate) fn sidecar(&self, extension: &str) -> Option<PathBuf> {
        let is_it =
            |it: &&PathBuf| has_extension(it, &[extension]) && !self.files.sound.contains(it);
        self.files.companions.iter().find(is_it).map(|it| beside(&self.folder, it))
    }

    /// Movies that go with it, such as the camera's own proxy.
    pub(crate) fn movies(&self) -> impl Iterator<Item = PathBuf> {
        let is_movie = |it: &&PathBuf| has_video_extension(it) && !self.files.sound.contains(it);
        self.files.companions.iter().filter(is_movie).map(|it| beside(&self.folder, it))
    }

    /// The files of sound tracks that lie beside its first, in order.
    ///
    /// A copy of a clip may lack atoms that another has. Only if there are
    /// [`Metadata::sound_atoms`](rushes_media::Metadata::sound_atoms) of them are these its tracks.
    pub fn sound_atoms(&self) -> impl ExactSizeIterator<Item = PathBuf> {
        self.files.sound.iter().map(|atom| beside(&self.folder, atom))
    }

    /// Whether it is a sound file, with those of any other tracks.
    pub(crate) fn is_sound(&self) -> bool {
        has_sound_extension(self.files.parts[0].1.as_ref())
    }

    /// The files by which its clip is known.
    pub(crate) fn own_files(&self) -> Vec<PathBuf> {
        self.parts().chain(self.sound_atoms().filter(|_| self.is_sound())).collect()
    }

    /// Whether each frame is a file.
    pub fn is_sequence(&self) -> bool {
        self.files.spanning == Some(Spanning::Frames)
    }

    /// Blocks. Its parts' size, and a time that changes with any part or any companion that is read.
    pub fn stamp(&self) -> io::Result<FileStamp> {
        let stamps: Vec<_> =
            self.some_parts(STAMPED_PARTS).map(|it| stamp_of(&it)).collect::<Result<_, _>>()?;
        let sampled_bytes: u128 = stamps.iter().map(|stamp| u128::from(stamp.size_bytes)).sum();
        let size_bytes =
            (sampled_bytes * self.files.parts.len() as u128 / stamps.len() as u128) as u64;
        let sidecars = ["xml", "wav"].into_iter().filter_map(|it| self.sidecar(it));
        let sidecars =
            Vec::from_iter(sidecars.chain(self.sound_atoms()).filter_map(|it| stamp_of(&it).ok()));
        let tracks = sidecars.iter().filter(|_| self.is_sound());
        let size_bytes = tracks.fold(size_bytes, |sum, it| sum.saturating_add(it.size_bytes));
        let mix = |sum: i64, next: FileStamp| {
            (sum.rotate_left(7) ^ next.modified_ns).wrapping_add_unsigned(next.size_bytes)
        };
        let modified_ns =
            stamps[1..].iter().copied().chain(sidecars).fold(stamps[0].modified_ns, mix);
        Ok(FileStamp { size_bytes, modified_ns })
    }
}
