//! Takes that a recorder writes as a file for each track.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use super::chunks::Chunks;
use super::slate::Slate;
use crate::limits::MAX_TRACKS;

/// What says which take a WAV file has some tracks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// A hash of all that the files of a take share. It is never stored.
    take: u64,
    /// Whether that includes the recorder's own name for the take. If not, file names must agree too.
    has_family: bool,
    /// The recorder's number for its first track.
    track: Option<u32>,
    /// A hash of its tracks' names.
    names: u64,
    is_mono: bool,
}

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Member {
    pub(super) fn of(chunks: &Chunks, slate: &Slate) -> Option<Self> {
        let (has_family, is_mono) = (slate.family.is_some(), chunks.track.channels == 1);
        // A file with all the tracks has the family of those that were split from it, and counts only
        // itself. A recorder's stereo mix counts them all.
        let is_member = match is_mono {
            true => has_family || slate.start_samples > Some(0),
            false => has_family && chunks.track.channels == 2 && slate.family_files > Some(1),
        };
        let day = slate.created.as_ref().and_then(|it| it.clock.get(..10));
        let labels =
            (!has_family).then_some((day, &slate.recorder, &slate.roll, &slate.scene, &slate.take));
        let extent = (slate.start_samples, chunks.samples, chunks.track.sample_rate_hz);
        let (take, names) = (hash_of((&slate.family, extent, labels)), hash_of(&slate.track_names));
        is_member.then_some(Self { take, has_family, track: slate.first_track, names, is_mono })
    }

    /// The first file of each take that has several, with the others in order of track. A second
    /// copy of a track is left out.
    pub fn takes(
        members: impl IntoIterator<Item = (PathBuf, Self)>,
    ) -> BTreeMap<PathBuf, Vec<PathBuf>> {
        let mut takes = BTreeMap::<_, Vec<_>>::new();
        for (name, member) in members {
            let Some(stem) = member.shared_name(&name) else { continue };
            takes.entry((member.take, stem)).or_default().push((name, member));
        }
        takes.into_values().filter_map(Self::lead_and_others).collect()
    }

    fn lead_and_others(mut files: Vec<(PathBuf, Self)>) -> Option<(PathBuf, Vec<PathBuf>)> {
        // The shorter name first puts 2 before 10, and a file before its copy.
        files.sort_by_key(|(name, it)| {
            (it.track, !it.is_mono, name.as_os_str().len(), name.clone())
        });
        let mut seen = HashSet::new();
        files.retain(|(_, it)| {
            !it.has_family || it.track.is_none() || seen.insert((it.track, it.names))
        });
        let mut names = files.into_iter().take(MAX_TRACKS).map(|(name, _)| name);
        Some((names.next()?, Vec::from_iter(names))).filter(|(_, others)| !others.is_empty())
    }

    /// Without a family, what comes before the name of the track, as in `12A-T03_2.WAV`.
    fn shared_name(&self, name: &Path) -> Option<String> {
        if self.has_family {
            return Some(String::new());
        }
        let stem = name.file_stem()?.to_string_lossy().to_lowercase();
        Some(stem.rsplit_once(['_', '-', '.'])?.0.into())
    }
}
