//! The material package's tracks whose essence is in this file, numbered as FFmpeg numbers them.

use super::packages::{DURATION, Package, Packages, Track};
use super::sets::Set;
use crate::limits::MAX_TRACKS;

const ESSENCE_CONTAINER_DATA: u8 = 0x23;
const MULTIPLE_DESCRIPTOR: u8 = 0x44;

const DATA_DEFINITION: u16 = 0x0201;
const LINKED_PACKAGE_ID: u16 = 0x2701;
const CONTAINER_DURATION: u16 = 0x3002;
const LINKED_TRACK_ID: u16 = 0x3006;
pub(super) const STORED_WIDTH: u16 = 0x3203;
const SUB_DESCRIPTORS: u16 = 0x3F01;
pub(super) const INDEX_STREAM_ID: u16 = 0x3F06;

/// A track of picture, sound or data.
pub(super) struct Stream<'a> {
    /// The material package's clip.
    pub(super) clip: &'a Set,
    pub(super) descriptor: &'a Set,
    /// The set that ties its package to its essence and its index.
    pub(super) container: Option<&'a Set>,
}

impl Stream<'_> {
    pub(super) fn is_picture(&self) -> bool {
        self.descriptor.get(STORED_WIDTH).is_some()
    }

    /// How many edit units are stored, which may be more than are played.
    pub(super) fn stored_units(&self) -> Option<u64> {
        self.descriptor.length(CONTAINER_DURATION).filter(|&units| units > 0)
    }

    /// How many edit units the material package plays.
    pub(super) fn played_units(&self) -> Option<u64> {
        self.clip.length(DURATION).filter(|&units| units > 0)
    }
}

pub(super) fn streams<'a>(packages: &'a Packages<'a>) -> Vec<Stream<'a>> {
    let containers =
        Vec::from_iter(packages.sets.of_class(ESSENCE_CONTAINER_DATA).take(MAX_TRACKS));
    let mut found = Vec::new();
    for track in packages.material.tracks.iter().filter(|it| it.is_sequence()) {
        let mut sources = track.clips.iter().filter_map(|&it| Some((it, packages.source_of(it)?)));
        let Some((clip, (package, source))) = sources.find(|it| it.1.0.descriptor.is_some()) else {
            continue;
        };
        if track.segment.get(DATA_DEFINITION) != source.segment.get(DATA_DEFINITION) {
            continue;
        }
        let container =
            containers.iter().copied().find(|it| it.array(LINKED_PACKAGE_ID) == package.id);
        // An atom may describe the other atoms of its recording too.
        if (container.is_some() || containers.is_empty())
            && let Some(descriptor) = descriptor_of(packages, package, source)
        {
            found.push(Stream { clip, descriptor, container });
        }
    }
    found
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
