//! OP-Atom (SMPTE ST 390), which keeps each track of a recording in a file of its own.

use std::collections::{BTreeMap, HashSet};

use super::packages::{Packages, Umid};
use super::streams::Stream;
use crate::limits::MAX_TRACKS;

/// What says which recording an OP-Atom file is a track of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    /// The id of its material package.
    recording: Umid,
    is_picture: bool,
    /// Its channel, from 1, or 0 if the writer numbers none.
    number: u32,
    track_id: u32,
}

impl Atom {
    pub(super) fn of(packages: &Packages<'_>, streams: &[Stream<'_>]) -> Option<Self> {
        let stream = streams.iter().find(|it| it.is_picture() || it.is_sound())?;
        Some(Self {
            recording: packages.material.id.filter(is_unique)?,
            is_picture: stream.is_picture(),
            number: stream.played_by.number().unwrap_or(0),
            track_id: stream.played_by.id.unwrap_or(0),
        })
    }

    /// Each picture that has sound among these files, with that sound in order of channel.
    ///
    /// Pictures of one recording, such as two resolutions of it, share its sound. A second copy of
    /// a channel is left out.
    pub fn recordings<File: Clone + Ord>(
        atoms: impl IntoIterator<Item = (File, Self)>,
    ) -> BTreeMap<File, Vec<File>> {
        let mut recordings = BTreeMap::<Umid, (Vec<_>, Vec<_>)>::new();
        for (file, atom) in atoms {
            let (pictures, sounds) = recordings.entry(atom.recording).or_default();
            match atom.is_picture {
                true => pictures.push(file),
                false => sounds.push((atom.number, atom.track_id, file)),
            }
        }
        let mut joined = BTreeMap::new();
        for (pictures, mut sounds) in recordings.into_values().filter(|it| !it.1.is_empty()) {
            let mut seen = HashSet::new();
            sounds.sort();
            sounds.retain(|&(number, track_id, _)| number == 0 || seen.insert((number, track_id)));
            let sounds = Vec::from_iter(sounds.into_iter().take(MAX_TRACKS).map(|it| it.2));
            joined.extend(pictures.into_iter().map(|picture| (picture, sounds.clone())));
        }
        joined
    }
}

/// Its second half is what tells one recording from another. Asked for output that is the same
/// every time, FFmpeg leaves that at zero.
fn is_unique(id: &Umid) -> bool {
    id[16..] != [0; 16]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn atom(recording: u8, is_picture: bool, number: u32) -> Atom {
        Atom { recording: [recording; 32], is_picture, number, track_id: number + 1 }
    }

    #[test]
    fn sound_goes_to_its_pictures_in_order_of_channel() {
        let atoms = [
            ("a", atom(1, false, 2)),
            ("a copy", atom(1, false, 2)),
            ("b", atom(1, false, 1)),
            ("c", atom(1, true, 1)),
            ("silent", atom(2, true, 1)),
            ("wild", atom(3, false, 1)),
            ("twin 1", atom(4, true, 1)),
            ("twin 2", atom(4, true, 1)),
            ("of both", atom(4, false, 1)),
        ];
        let expected =
            [("c", vec!["b", "a"]), ("twin 1", vec!["of both"]), ("twin 2", vec!["of both"])];
        assert_eq!(Atom::recordings(atoms), expected.into());
    }
}
