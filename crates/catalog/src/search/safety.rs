//! How safe clips are: on how many drives each lies, and what each drive alone holds.

use std::collections::BTreeMap;
use std::ops::Range;

use super::entry::Entry;
use super::index::Index;
use super::places::Place;
use crate::ids::DriveId;

/// A test of a clip's copies.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Safety {
    /// How many drives have a sound copy.
    Drives(Range<f64>),
    /// How many have one that is verified.
    VerifiedDrives(Range<f64>),
    /// It has a sound copy on this drive, and on no other.
    OnlyOn(DriveId),
    Damaged,
    Lost,
    /// A drive has more than one copy.
    Duplicates,
}

/// What one drive holds. Sizes are of clips' own files, without their companions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriveSafety {
    /// The clips that have a sound copy on it.
    pub clips: usize,
    /// Their size, each counted once.
    pub size_bytes: u64,
    /// Those of them that have none on any other drive.
    pub only_here: usize,
    /// Their size.
    pub only_here_bytes: u64,
    /// Those of its clips of which no copy on it is verified.
    pub unverified: usize,
    /// The copies on it that have failed a check.
    pub damaged: usize,
    /// The copies on it of clips that it has another copy of.
    pub duplicates: usize,
    /// What removing those would free.
    pub duplicate_bytes: u64,
}

impl Index {
    fn drive_of(&self, place: &Place) -> DriveId {
        let linked = place.linked_volume.and_then(|volume| self.drives.get(&volume.get()));
        linked.copied().unwrap_or(self.folders[place.folder as usize].drive)
    }

    /// The drives of those of a clip's copies that count, each once, with how many it has.
    fn drives_of<'a>(
        &'a self,
        entry: &'a Entry,
        counts: fn(&Place) -> bool,
    ) -> impl Iterator<Item = (DriveId, usize)> + Clone + 'a {
        let drives = entry.places.iter().filter(move |it| counts(it)).map(|it| self.drive_of(it));
        drives.clone().enumerate().filter_map(move |(at, drive)| {
            let is_first = !drives.clone().take(at).any(|it| it == drive);
            is_first.then(|| (drive, drives.clone().filter(|&it| it == drive).count()))
        })
    }

    pub(super) fn has(&self, entry: &Entry, test: &Safety) -> bool {
        let drives = |counts| self.drives_of(entry, counts);
        match test {
            Safety::Drives(range) => range.contains(&(drives(Place::is_sound).count() as f64)),
            Safety::VerifiedDrives(range) => {
                range.contains(&(drives(Place::is_verified).count() as f64))
            }
            Safety::OnlyOn(drive) => drives(Place::is_sound).map(|it| it.0).eq([*drive]),
            Safety::Damaged => entry.places.iter().any(Place::is_damaged),
            Safety::Lost => entry.has_lost_copy,
            Safety::Duplicates => drives(takes_room).any(|(_, copies)| copies > 1),
        }
    }

    /// For each drive that has any copy.
    pub fn safety_by_drive(&self) -> BTreeMap<DriveId, DriveSafety> {
        let mut all = BTreeMap::<_, DriveSafety>::new();
        for entry in &self.entries {
            let (size_bytes, drives) =
                (entry.size_bytes as u64, self.drives_of(entry, Place::is_sound));
            let is_alone = drives.clone().count() == 1;
            for (drive, _) in drives {
                let it = all.entry(drive).or_default();
                it.clips += 1;
                it.size_bytes += size_bytes;
                it.only_here += usize::from(is_alone);
                it.only_here_bytes += if is_alone { size_bytes } else { 0 };
                let mut verified = self.drives_of(entry, Place::is_verified);
                it.unverified += usize::from(!verified.any(|(other, _)| other == drive));
            }
            for (drive, copies) in self.drives_of(entry, Place::is_damaged) {
                all.entry(drive).or_default().damaged += copies;
            }
            for (drive, copies) in self.drives_of(entry, takes_room) {
                let it = all.entry(drive).or_default();
                it.duplicates += copies - 1;
                it.duplicate_bytes += (copies as u64 - 1) * size_bytes;
            }
        }
        all
    }
}

fn takes_room(place: &Place) -> bool {
    place.is_sound() && place.linked_volume.is_none()
}
