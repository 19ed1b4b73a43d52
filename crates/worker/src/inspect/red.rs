//! The length of a RED clip, which its header does not give.

use std::fs::File;
use std::path::Path;

use rushes_media::{Metadata, r3d};
use rushes_runtime::Drive;

use crate::error::{Error, Result, catch_panic};
use crate::storage::Take;

/// Opens a file on its drive, for one of the header readers.
pub(crate) async fn with_file<T: Send + 'static>(
    drive: &Drive,
    path: &Path,
    read: impl FnOnce(File) -> Result<T, rushes_media::Error> + Send + 'static,
) -> Result<T> {
    let path = path.to_owned();
    Ok(drive.run(move || read(File::open(path)?)).await??)
}

/// Goes through an R3D file block by block, in steps that each have a deadline.
pub(crate) async fn walk_r3d(drive: &Drive, path: &Path) -> Result<r3d::Walk> {
    let (mut walk, mut has_more) = (r3d::Walk::default(), true);
    while has_more {
        (has_more, walk) =
            with_file(drive, path, move |file| Ok((walk.advance(file)?, walk))).await?;
    }
    Ok(walk)
}

/// Whether only a walk through the whole take can give its length.
pub fn needs_counting(metadata: &Metadata) -> bool {
    metadata.video.as_ref().is_some_and(|video| video.codec == "redcode" && video.frames.is_none())
}

/// Walks through it, at a seek a frame, and sets its length.
pub async fn count_frames(drive: &Drive, take: &Take, metadata: &mut Metadata) -> Result<()> {
    let (mut frames, mut is_whole) = (0, true);
    for path in take.parts() {
        let walk = catch_panic(walk_r3d(drive, &path)).await?;
        (frames, is_whole) = (frames + walk.frames.len() as u64, is_whole && walk.is_whole);
    }
    let is_red_one =
        metadata.video.as_ref().is_some_and(|it| it.profile.as_deref() == Some("RED1"));
    if is_red_one || (is_whole && frames > 0) {
        metadata.set_frames(frames);
    } else {
        // The end of a RED2 file is undocumented, so this need not be damage.
        metadata.warnings.push("its frames could not be counted, and it may be cut short".into());
    }
    metadata.cut_short = is_red_one && !(is_whole && frames > 0);
    if metadata.cut_short { Err(Error::damaged("the file is cut short")) } else { Ok(()) }
}
