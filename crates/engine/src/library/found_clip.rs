//! A clip, and which of its copies is meant.

use std::collections::HashSet;
use std::path::Path;

use rushes_catalog::{
    Clip, ClipId, Location, NamedCopy, Query, SourceId, Status, SyncedSound, Thumbnail,
};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::{Input, SoundInput};
use serde::{Deserialize, Serialize};

use super::Library;
use crate::error::{Error, Result, reworded};

const CLIPS_AT_ONCE: usize = 1024;

/// A clip, and the copy of it that a scan or a search came across. Work on it is placed by that copy.
#[derive(Clone, Debug)]
pub struct FoundClip {
    /// Its number.
    pub id: ClipId,
    pub(crate) copy: NamedCopy,
    pub(crate) thumbnail: Thumbnail,
}

/// It names no copy.
impl From<ClipId> for FoundClip {
    fn from(id: ClipId) -> Self {
        Self { id, copy: NamedCopy::default(), thumbnail: Thumbnail::Pending }
    }
}

/// A [`FoundClip`] as a queued request keeps it.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredClip {
    pub(crate) id: ClipId,
    source: Option<SourceId>,
    /// JSON cannot hold every path, and without this one the source still names a copy.
    under: Option<String>,
}

impl From<&FoundClip> for StoredClip {
    fn from(FoundClip { id, copy, .. }: &FoundClip) -> Self {
        let under = copy.under.as_ref().and_then(|path| path.to_str().map(Into::into));
        Self { id: *id, source: copy.source, under }
    }
}

impl StoredClip {
    pub(crate) fn found(&self) -> FoundClip {
        let copy = NamedCopy::new(self.source, self.under.as_ref().map(|it| Path::new(it).into()));
        FoundClip { copy, ..self.id.into() }
    }
}

impl Library {
    /// Those that are not sound files, for work that needs a picture.
    pub(crate) async fn without_sound_files(&self, found: &[FoundClip]) -> Result<Vec<FoundClip>> {
        let mut sounds = HashSet::new();
        for some in found.chunks(CLIPS_AT_ONCE) {
            let clips = self.found_clips(some).await?;
            sounds.extend(clips.iter().filter(|it| it.is_sound_file()).map(|it| it.id));
        }
        Ok(found.iter().filter(|it| !sounds.contains(&it.id)).cloned().collect())
    }

    /// Clips, each with the copy that a query's `in:` and `source:` name.
    pub async fn found_by(&self, query: &Query, ids: &[ClipId]) -> Result<Vec<FoundClip>> {
        let mut found = Vec::from_iter(ids.iter().copied().map(FoundClip::from));
        self.narrow_copies(&mut found, query).await.map(|()| found)
    }

    /// Chooses the copy of each that a query names, among those under any path that it was found by.
    pub async fn narrow_copies(&self, found: &mut [FoundClip], query: &Query) -> Result<()> {
        for some in found.chunks_mut(CLIPS_AT_ONCE).filter(|_| query.names_copies()) {
            let clips = self.clips(&Vec::from_iter(some.iter().map(|it| it.id))).await?;
            let mut some = some.iter_mut();
            for mut clip in clips {
                let Some(found) = some.find(|it| it.id == clip.id) else { break };
                let under = found.copy.under.as_deref();
                clip.locations.retain(|it| under.is_none_or(|under| it.path().starts_with(under)));
                let copy = query.named_copy(&clip);
                if copy != NamedCopy::default() {
                    found.copy = copy;
                }
            }
        }
        Ok(())
    }

    /// Each with its named copy first. Unknown numbers are passed over.
    pub(crate) async fn found_clips(&self, found: &[FoundClip]) -> Result<Vec<Clip>> {
        let clips = self.clips(&Vec::from_iter(found.iter().map(|it| it.id))).await?;
        let mut found = found.iter();
        let seen = |clip: Clip| found.find(|it| it.id == clip.id).map(|it| clip.seen_as(&it.copy));
        Ok(clips.into_iter().filter_map(seen).collect())
    }
}

pub(crate) fn reachable(location: &Location) -> Result<()> {
    let (cause, remedy) = match location.status {
        Status::Unreadable if location.is_damaged() => return Err(Error::damaged_copy()),
        Status::Online | Status::Unreadable => return Ok(()),
        Status::Offline => ("it is offline", format!("Connect {}", location.source.drive())),
        Status::Missing => ("it is no longer there", "Scan the folder that it was moved to".into()),
    };
    Err(Error::new(ErrorKind::Unavailable, cause, remedy))
}

/// The first that can be read, or else the one whose state says why none can.
fn copy_to_read(clip: &Clip) -> &Location {
    // A sound copy on a shelf is worth naming, and waiting for.
    let on_shelf = || clip.locations.iter().find(|it| is_on_shelf(it));
    let instead = || on_shelf().filter(|_| clip.location().is_damaged());
    clip.reachable_copies().next().or_else(instead).unwrap_or(clip.location())
}

fn is_on_shelf(copy: &Location) -> bool {
    copy.status == Status::Offline && !copy.is_damaged()
}

/// The first copy to read.
pub(crate) fn first_reachable(clip: &Clip) -> Result<&Location> {
    let location = copy_to_read(clip);
    reachable(location).map(|()| location)
}

/// Whether none of its copies can be read, and one could if its drive were here.
pub(crate) fn awaits_drive(clip: &Clip) -> bool {
    is_on_shelf(copy_to_read(clip))
}

/// Whether another copy may not fail as one has.
pub(crate) fn is_fault_of_copy(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Unavailable)
}

/// A copy as a job names it.
pub(crate) fn job_input(clip: &Clip, location: &Location) -> Input {
    let (root, path) = (location.source.root.clone(), location.relative_path.clone());
    Input::new(root, path, clip.content(), location.stamp, clip.metadata.clone())
}

/// An error, which names it, if a scan found it damaged.
pub(crate) fn check_readable(clip: &Clip) -> Result<()> {
    let Some(reason) = &clip.error else { return Ok(()) };
    Err(Error::without_remedy(ErrorKind::Damaged, reworded(reason)).at(&clip.location().path()))
}

/// The first copy to read as a job names it, or an error that names the clip.
pub(crate) fn readable_input(clip: &Clip) -> Result<Input> {
    check_readable(clip)?;
    let copy = first_reachable(clip).map_err(|error| error.at(&clip.location().path()))?;
    Ok(job_input(clip, copy))
}

/// The same for the sound that a clip is synced to.
pub(crate) fn sound_input(sound: &SyncedSound) -> Result<SoundInput> {
    Ok(SoundInput { input: readable_input(&sound.clip)?, offset_us: sound.pair.offset_us() })
}
