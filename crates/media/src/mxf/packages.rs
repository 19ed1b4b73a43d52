//! Packages, their tracks, and the clips by which one track plays another (ST 377-1, section 9.4).
//!
//! The material package is what plays. Its clips lead to file packages, which describe essence,
//! and theirs may lead on to the tape or the file that it came from.

use std::collections::HashMap;

use super::klv::malformed;
use super::sets::{Set, Sets};
use crate::error::within;
use crate::limits::{MAX_MXF_COMPONENTS, MAX_TRACKS};
use crate::{Rate, Result};

const ESSENCE_GROUP: u8 = 0x05;
const SEQUENCE: u8 = 0x0F;
const SOURCE_CLIP: u8 = 0x11;
const CONTENT_STORAGE: u8 = 0x18;
const MATERIAL_PACKAGE: u8 = 0x36;
const SOURCE_PACKAGE: u8 = 0x37;
const STATIC_TRACK: u8 = 0x3A;
const TIMELINE_TRACK: u8 = 0x3B;

pub(super) const DURATION: u16 = 0x0202;
const CHOICES: u16 = 0x0501;
const COMPONENTS: u16 = 0x1001;
const SOURCE_PACKAGE_ID: u16 = 0x1101;
const SOURCE_TRACK_ID: u16 = 0x1102;
const PACKAGES: u16 = 0x1901;
const PACKAGE_ID: u16 = 0x4401;
const PACKAGE_NAME: u16 = 0x4402;
const TRACKS: u16 = 0x4403;
const DESCRIPTOR: u16 = 0x4701;
const TRACK_ID: u16 = 0x4801;
const SEGMENT: u16 = 0x4803;
const TRACK_NUMBER: u16 = 0x4804;
const EDIT_RATE: u16 = 0x4B01;

/// A package's id (SMPTE ST 330).
pub(super) type Umid = [u8; 32];

pub(super) struct Package<'a> {
    pub(super) set: &'a Set,
    pub(super) id: Option<Umid>,
    pub(super) descriptor: Option<&'a Set>,
    pub(super) tracks: Vec<Track<'a>>,
}

impl Package<'_> {
    pub(super) fn name(&self) -> Option<String> {
        self.set.text(PACKAGE_NAME)
    }
}

pub(super) struct Track<'a> {
    set: &'a Set,
    pub(super) id: Option<u32>,
    /// What it holds: a sequence or, in Avid's files, at times one component by itself.
    pub(super) segment: &'a Set,
    pub(super) components: Vec<&'a Set>,
    /// Its source clips, with the choices that an essence group offers in the group's place.
    pub(super) clips: Vec<&'a Set>,
}

impl Track<'_> {
    /// In a file package, the end of its elements' keys. Elsewhere, its channel.
    pub(super) fn number(&self) -> Option<u32> {
        self.set.u32(TRACK_NUMBER)
    }

    pub(super) fn rate(&self) -> Option<Rate> {
        self.set.ratio(EDIT_RATE).map(Rate)
    }

    /// Whether it has a clip outside any essence group.
    pub(super) fn has_plain_clip(&self) -> bool {
        self.components.iter().any(|it| it.class() == SOURCE_CLIP)
    }

    pub(super) fn is_sequence(&self) -> bool {
        self.segment.class() == SEQUENCE
    }
}

pub(super) struct Packages<'a> {
    pub(super) sets: &'a Sets,
    pub(super) material: Package<'a>,
    sources: HashMap<Umid, Package<'a>>,
}

impl<'a> Packages<'a> {
    pub(super) fn new(sets: &'a Sets) -> Result<Self> {
        let storage = sets.of_class(CONTENT_STORAGE).next();
        let storage = storage.ok_or(malformed("no list of packages", sets.offset))?;
        let (mut material, mut sources) = (None, HashMap::new());
        let mut reader = Reader { sets, followed: 0 };
        for set in reader.children(storage, PACKAGES)? {
            if set.class() == MATERIAL_PACKAGE && material.is_none() {
                material = Some(reader.package(set)?);
            } else if set.class() == SOURCE_PACKAGE {
                let package = reader.package(set)?;
                sources.extend(package.id.map(|id| (id, package)));
            }
        }
        let material = material.ok_or(malformed("no material package", sets.offset))?;
        Ok(Self { sets, material, sources })
    }

    /// The track that a clip plays, and its package, if this file describes them.
    pub(super) fn source_of(&self, clip: &Set) -> Option<(&Package<'a>, &Track<'a>)> {
        let package = self.sources.get(&clip.array(SOURCE_PACKAGE_ID)?)?;
        let id = clip.u32(SOURCE_TRACK_ID)?;
        Some((package, package.tracks.iter().find(|track| track.id == Some(id))?))
    }
}

/// Counts the references that it follows, as a small file can name one long list many times over.
struct Reader<'a> {
    sets: &'a Sets,
    followed: u64,
}

impl<'a> Reader<'a> {
    fn children(&mut self, parent: &'a Set, tag: u16) -> Result<Vec<&'a Set>> {
        self.followed += parent.get(tag).map_or(0, |list| list.len() as u64 / 16);
        within(self.followed, MAX_MXF_COMPONENTS, "packages, tracks and clips")?;
        Ok(self.sets.children(parent, tag).collect())
    }

    fn package(&mut self, set: &'a Set) -> Result<Package<'a>> {
        let mut tracks = Vec::new();
        for track in self.children(set, TRACKS)? {
            if matches!(track.class(), STATIC_TRACK | TIMELINE_TRACK)
                && let Some(segment) = self.sets.child(track, SEGMENT)
            {
                tracks.push(self.track(track, segment)?);
                within(tracks.len() as u64, MAX_TRACKS as u64, "tracks")?;
            }
        }
        let descriptor = self.sets.child(set, DESCRIPTOR);
        Ok(Package { set, id: set.array(PACKAGE_ID), descriptor, tracks })
    }

    fn track(&mut self, set: &'a Set, segment: &'a Set) -> Result<Track<'a>> {
        let components = match segment.class() {
            SEQUENCE => self.children(segment, COMPONENTS)?,
            _ => vec![segment],
        };
        let mut clips = Vec::new();
        for &component in &components {
            match component.class() {
                ESSENCE_GROUP => clips.extend(self.children(component, CHOICES)?),
                _ => clips.push(component),
            }
        }
        clips.retain(|it| it.class() == SOURCE_CLIP);
        Ok(Track { set, id: set.u32(TRACK_ID), segment, components, clips })
    }
}
