//! The material package's tracks whose essence is in this file, numbered as FFmpeg numbers them.

use super::packages::{DURATION, Package, Packages, Track};
use super::sets::Set;
use crate::Rate;
use crate::limits::MAX_TRACKS;

const ESSENCE_CONTAINER_DATA: u8 = 0x23;
const MULTIPLE_DESCRIPTOR: u8 = 0x44;

const DATA_DEFINITION: u16 = 0x0201;
const LINKED_PACKAGE_ID: u16 = 0x2701;
const SAMPLE_RATE: u16 = 0x3001;
const CONTAINER_DURATION: u16 = 0x3002;
const LINKED_TRACK_ID: u16 = 0x3006;
pub(super) const STORED_WIDTH: u16 = 0x3203;
pub(super) const SAMPLING_RATE: u16 = 0x3D03;
const SUB_DESCRIPTORS: u16 = 0x3F01;
pub(super) const INDEX_STREAM_ID: u16 = 0x3F06;

/// A track of picture, sound or data.
pub(super) struct Stream<'a> {
    /// FFmpeg's number for it.
    pub(super) index: u32,
    /// Edit units a second.
    pub(super) rate: Option<Rate>,
    /// The material package's track, and its clip.
    pub(super) played_by: &'a Track<'a>,
    clip: &'a Set,
    /// The file package, and its track.
    pub(super) package: &'a Package<'a>,
    pub(super) track: &'a Track<'a>,
    pub(super) descriptor: &'a Set,
    /// The set that ties the package to its essence and its index.
    pub(super) container: Option<&'a Set>,
}

impl Stream<'_> {
    pub(super) fn is_picture(&self) -> bool {
        self.descriptor.get(STORED_WIDTH).is_some()
    }

    pub(super) fn is_sound(&self) -> bool {
        !self.is_picture() && self.descriptor.get(SAMPLING_RATE).is_some()
    }

    /// How many edit units are stored, which may be more than are played.
    pub(super) fn stored_units(&self) -> Option<u64> {
        let units = self.descriptor.length(CONTAINER_DURATION).filter(|&units| units > 0)?;
        // A sound descriptor may count in samples.
        Some(match self.descriptor.ratio(SAMPLE_RATE).zip(self.rate) {
            Some((own, rate)) if self.is_sound() => {
                (units as f64 * rate.fps() / own.to_f64()).round() as u64
            }
            _ => units,
        })
    }

    /// How many edit units the material package plays.
    pub(super) fn played_units(&self) -> Option<u64> {
        self.clip.length(DURATION).filter(|&units| units > 0)
    }

    /// Its length. An Avid title plays its one stored frame for minutes, which FFmpeg does not.
    pub(super) fn units(&self) -> Option<u64> {
        self.played_units().into_iter().chain(self.stored_units()).min()
    }
}

/// FFmpeg makes a stream of each sequence that has a clip, even if its essence is in another file,
/// unless the clip plays a track of another kind. An essence group counts only if one of its
/// choices is described here as a file.
pub(super) fn streams<'a>(packages: &'a Packages<'a>) -> Vec<Stream<'a>> {
    let containers =
        Vec::from_iter(packages.sets.of_class(ESSENCE_CONTAINER_DATA).take(MAX_TRACKS));
    let (mut found, mut indexes) = (Vec::new(), 0..);
    for played_by in &packages.material.tracks {
        let mut sources =
            played_by.clips.iter().filter_map(|&clip| Some((clip, packages.source_of(clip)?)));
        let source = sources.find(|(_, (package, _))| package.descriptor.is_some_and(is_of_file));
        let kind = |track: &'a Track<'a>| track.segment.get(DATA_DEFINITION);
        if !played_by.is_sequence()
            || (source.is_none() && !played_by.has_plain_clip())
            || source.is_some_and(|(_, (_, track))| kind(track) != kind(played_by))
        {
            continue;
        }
        let Some((index, (clip, (package, track)))) = indexes.next().zip(source) else { continue };
        let container =
            containers.iter().copied().find(|it| it.array(LINKED_PACKAGE_ID) == package.id);
        // An atom may describe the other atoms of its recording too.
        if (container.is_some() || containers.is_empty())
            && let Some(descriptor) = descriptor_of(packages, package, track)
        {
            let rate = played_by.rate().or(track.rate());
            found.push(Stream {
                index,
                rate,
                played_by,
                clip,
                package,
                track,
                descriptor,
                container,
            });
        }
    }
    found
}

/// The others describe a tape, a film, or what was imported.
fn is_of_file(descriptor: &Set) -> bool {
    [SAMPLE_RATE, SUB_DESCRIPTORS, STORED_WIDTH, SAMPLING_RATE]
        .iter()
        .any(|&tag| descriptor.get(tag).is_some())
}

fn descriptor_of<'a>(
    packages: &Packages<'a>,
    package: &Package<'a>,
    track: &Track<'a>,
) -> Option<&'a Set> {
    match package.descriptor? {
        multiple if multiple.class() == MULTIPLE_DESCRIPTOR => {
            let mut each = packages.sets.children(multiple, SUB_DESCRIPTORS).take(MAX_TRACKS);
            each.find(|it| it.u32(LINKED_TRACK_ID) == track.id)
        }
        only => Some(only),
    }
}
