//! Learning what a take is.

mod file;
mod parts;

use std::path::Path;

use rushes_catalog::Fingerprint;
use rushes_media::Metadata;
use rushes_runtime::Drive;

pub(crate) use self::parts::{count_frames, needs_counting};
use crate::error::Result;
use crate::take::Take;
use crate::{ClipInfo, Engine, Error, fingerprint};

/// Rises when the readers learn something new, so that the next scan reads every file again.
pub(crate) const READERS_VERSION: u32 = 1;

/// All that the headers gave, even if there is also an error.
pub(crate) struct Inspection {
    pub(crate) fingerprint: Fingerprint,
    /// That of the first file alone, which stays the same as more parts arrive.
    pub(crate) lead: Fingerprint,
    pub(crate) metadata: Metadata,
    pub(crate) error: Option<Error>,
}

impl Inspection {
    pub(crate) fn into_result(self) -> Result<Metadata> {
        self.error.map_or(Ok(self.metadata), Err)
    }

    fn blank(path: &Path) -> Self {
        let fingerprint = fingerprint::of_path(path);
        Self { fingerprint, lead: fingerprint, metadata: Metadata::default(), error: None }
    }
}

impl Engine {
    /// Describes a file, or the take that it is the first of, without touching a library.
    pub async fn probe(&self, path: &Path) -> ClipInfo {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let (take, Inspection { metadata, error, .. }) = self.inspect_at(&path).await;
        let mut info =
            ClipInfo::of_take(&take.lead(), &take.files.companions, &metadata, error.as_ref());
        self.note_approximate_colour(std::slice::from_mut(&mut info)).await;
        info
    }

    /// The take at a path, and its description. A damaged one will do if it has a picture.
    pub(crate) async fn open_file(&self, input: &Path) -> Result<(Take, Metadata)> {
        match self.inspect_at(&std::path::absolute(input).map_err(Error::reading)?).await {
            (_, Inspection { metadata: Metadata { video: None, .. }, error: Some(error), .. }) => {
                Err(error)
            }
            (take, found) => Ok((take, found.metadata)),
        }
    }

    async fn inspect_at(&self, path: &Path) -> (Take, Inspection) {
        let drive = self.drive_of(path);
        let take = match self.take_at(&drive, path).await {
            Ok(take) => take,
            Err(error) => {
                return (
                    Take::alone(path),
                    Inspection { error: Some(error), ..Inspection::blank(path) },
                );
            }
        };
        let mut found = self.inspect(&drive, &take).await;
        if found.error.is_none() && needs_counting(&found.metadata) {
            found.error = count_frames(&drive, &take, &mut found.metadata).await.err();
        }
        (take, found)
    }

    /// Reads headers only, so a RED clip may be left without its length.
    pub(crate) async fn inspect(&self, drive: &Drive, take: &Take) -> Inspection {
        let mut found = self.inspect_file(drive, &take.lead()).await;
        let joined = self.join_parts(drive, take, &mut found).await;
        found.error = found.error.or(joined.err());
        found
    }
}
