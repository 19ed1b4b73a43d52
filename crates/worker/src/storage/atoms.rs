//! Joining the files that each hold a track of one recording: OP-Atom, and a recorder's mono WAVs.
//!
//! Only their headers tell. Avid keeps thousands in one folder, so a header is read once for as long as its file is unchanged.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use futures_util::{StreamExt, TryStreamExt, stream};
use rushes_media::FileStamp;
use rushes_media::cards::has_extension;
use rushes_media::{mxf, wav};
use rushes_runtime::{Drive, lock};

use super::fingerprint::stamp_of;
use super::folders::{Entries, SURVEY_LIFE};
use crate::error::Result;

const FOLDERS_KEPT: usize = 16;
const FILES_PER_READ: usize = 16;
const READS_AT_ONCE: usize = 8;
/// A listing serves for this many times as long as it took, or a slow drive would do little else.
const LIFE_FACTOR: u32 = 10;
const LONGEST_LIFE: Duration = Duration::from_secs(60);

const EXTENSIONS: [&str; 4] = ["mxf", "wav", "bwf", "rf64"];

/// The names of the files that lead recordings, each with those of its sound in order of channel.
pub(super) type Recordings = BTreeMap<PathBuf, Vec<PathBuf>>;

/// Which recording a file is a track of.
#[derive(Clone, Copy, PartialEq)]
enum Atom {
    Mxf(mxf::Atom),
    Wav(wav::Member),
}

impl Atom {
    fn read(file: File, name: &Path) -> Result<Option<Self>, rushes_media::Error> {
        Ok(match has_extension(name, &["mxf"]) {
            true => mxf::read_atom(file)?.map(Self::Mxf),
            false => wav::read_member(file)?.map(Self::Wav),
        })
    }

    fn recordings(atoms: impl Iterator<Item = (PathBuf, Self)>) -> Recordings {
        let (mut of_mxf, mut of_wav) = (Vec::new(), Vec::new());
        for (name, atom) in atoms {
            match atom {
                Self::Mxf(atom) => of_mxf.push((name, atom)),
                Self::Wav(member) => of_wav.push((name, member)),
            }
        }
        mxf::Atom::recordings(of_mxf).into_iter().chain(wav::Member::takes(of_wav)).collect()
    }
}

/// What a file's header said, when it had this stamp.
#[derive(Clone, Copy, PartialEq)]
struct Seen {
    stamp: FileStamp,
    atom: Option<Atom>,
}

impl Seen {
    /// Blocks. `None` if it cannot be read now, which a scan reports when it comes to that file.
    fn look(path: &Path, known: Option<Self>) -> Option<Self> {
        let stamp = stamp_of(path).ok()?;
        let read = || match Atom::read(File::open(path).ok()?, path) {
            Err(rushes_media::Error::Io(_)) => None,
            atom => Some(Self { stamp, atom: atom.unwrap_or_default() }),
        };
        known.filter(|it| it.stamp == stamp).or_else(|| catch_unwind(read).ok()?)
    }
}

#[derive(Default)]
struct Folder {
    modified: Option<SystemTime>,
    /// Not every file system changes a folder's time when its files come and go.
    expires: Option<Instant>,
    files: HashMap<PathBuf, Seen>,
    recordings: Recordings,
    /// For each file in those, the files that lead its recordings.
    leads_of: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Folder {
    async fn refresh(&mut self, drive: &Drive, path: &Path) -> Result<()> {
        let started = Instant::now();
        // In a folder that cannot be listed, every file stands alone.
        let mut names = Entries::of(drive, path).await.unwrap_or_default().files;
        names.retain(|name| has_extension(name, &EXTENSIONS));
        let with_known = |name: &PathBuf| (name.clone(), self.files.get(name).copied());
        let groups =
            names.chunks(FILES_PER_READ).map(|it| Vec::from_iter(it.iter().map(with_known)));
        let reads = stream::iter(Vec::from_iter(groups)).map(|group| {
            let path = path.to_owned();
            let look =
                move |(name, known)| Seen::look(&path.join(&name), known).map(|it| (name, it));
            drive.run(move || Vec::<(PathBuf, _)>::from_iter(group.into_iter().filter_map(look)))
        });
        self.files =
            reads.buffer_unordered(READS_AT_ONCE).try_concat().await?.into_iter().collect();
        let atoms = self.files.iter().filter_map(|(name, seen)| Some((name.clone(), seen.atom?)));
        self.recordings = Atom::recordings(atoms);
        self.leads_of.clear();
        for (lead, sound) in &self.recordings {
            for name in sound.iter().chain([lead]) {
                self.leads_of.entry(name.clone()).or_default().push(lead.clone());
            }
        }
        let life = (started.elapsed() * LIFE_FACTOR).clamp(SURVEY_LIFE, LONGEST_LIFE);
        self.expires = Some(Instant::now() + life);
        Ok(())
    }
}

/// Its lock is held while it is read, so that the files of one folder wait for one reading.
type SharedFolder = Arc<tokio::sync::Mutex<Folder>>;

/// The folders in which atoms were met last, the latest at the end.
#[derive(Default)]
pub(super) struct AtomFolders(Mutex<Vec<(PathBuf, SharedFolder)>>);

impl AtomFolders {
    /// Only a file that is itself an atom has its neighbours read.
    pub(super) async fn recordings_of(&self, drive: &Drive, path: &Path) -> Result<Recordings> {
        let place =
            path.parent().zip(path.file_name()).filter(|_| has_extension(path, &EXTENSIONS));
        let Some((parent, name)) = place.map(|(parent, name)| (parent, Path::new(name))) else {
            return Ok(Recordings::new());
        };
        let kept = lock(&self.0).iter().find(|it| it.0 == parent).map(|it| it.1.clone());
        let known = match kept {
            Some(folder) => folder.lock().await.files.get(name).copied(),
            None => None,
        };
        let (file, its_folder) = (path.to_owned(), parent.to_owned());
        let look = move || {
            let seen = Seen::look(&file, known).filter(|it| it.atom.is_some())?;
            Some((seen, its_folder.metadata().and_then(|it| it.modified()).ok()))
        };
        let Some((seen, modified)) = drive.run(look).await? else { return Ok(Recordings::new()) };

        let folder = self.keep(parent);
        let mut folder = folder.lock().await;
        if folder.files.get(name) != Some(&seen)
            || folder.modified != modified
            || folder.expires <= Some(Instant::now())
        {
            folder.refresh(drive, parent).await?;
            folder.modified = modified;
        }
        let leads = folder.leads_of.get(name).into_iter().flatten();
        Ok(leads.map(|it| (it.clone(), folder.recordings[it].clone())).collect())
    }

    fn keep(&self, path: &Path) -> SharedFolder {
        let mut kept = lock(&self.0);
        let known = kept.iter().position(|it| it.0 == path).map(|at| kept.remove(at));
        if kept.len() == FOLDERS_KEPT {
            kept.remove(0);
        }
        kept.push_mut(known.unwrap_or_else(|| (path.into(), Arc::default()))).1.clone()
    }
}
