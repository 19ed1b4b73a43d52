//! A clip, and which of its copies is meant.

use std::path::Path;
use std::sync::Arc;

use rushes_catalog::{Clip, ClipId, Location, Status, Thumbnail};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::Input;

use crate::error::{Error, Result};

/// A clip that a scan came across, and the path that it was found under.
#[derive(Clone, Debug)]
pub struct FoundClip {
    /// Its number.
    pub id: ClipId,
    pub(crate) under: Option<Arc<Path>>,
    pub(crate) thumbnail: Thumbnail,
}

impl From<ClipId> for FoundClip {
    fn from(id: ClipId) -> Self {
        Self { id, under: None, thumbnail: Thumbnail::Pending }
    }
}

/// The copy that lies under the path by which a clip was named, or else its best.
pub(crate) fn chosen_location<'a>(clip: &'a Clip, under: Option<&Path>) -> &'a Location {
    let is_the_one_named = |location: &&Location| {
        location.status == clip.location().status
            && under.is_some_and(|under| location.path().starts_with(under))
    };
    // The lowest path, so that every run chooses the same of several copies.
    let location = clip.locations.iter().filter(is_the_one_named).min_by_key(|it| it.path());
    location.unwrap_or(clip.location())
}

pub(crate) fn reachable(location: &Location) -> Result<()> {
    let (cause, remedy) = match location.status {
        Status::Online | Status::Unreadable => return Ok(()),
        Status::Offline => ("it is offline", format!("Connect {}", location.source.drive())),
        Status::Missing => ("it is no longer there", "Scan the folder that it was moved to".into()),
    };
    Err(Error::new(ErrorKind::Unavailable, cause, remedy))
}

/// A copy as a job names it.
pub(crate) fn job_input(clip: &Clip, location: &Location) -> Input {
    let (root, path) = (location.source.root.clone(), location.relative_path.clone());
    Input::new(root, path, clip.fingerprint, location.stamp, clip.metadata.clone())
}
