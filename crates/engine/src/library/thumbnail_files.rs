//! Where thumbnails lie in a library.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rushes_catalog::{ClipId, LutId};

use super::{Derived, Library, THUMBNAILS};

const OTHER_LOOK: &str = "lut-";

/// A file that a power cut has left empty was never written.
fn written(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|it| it.len() > 0)?.modified().ok()
}

impl Library {
    /// A thousand to a folder, and named by number, so that no file name can be misread.
    pub(crate) fn thumbnail_path(&self, clip: ClipId) -> PathBuf {
        self.folder.join(THUMBNAILS).join((clip / 1000).to_string()).join(format!("{clip}.jpg"))
    }

    /// For a copy whose source gives it another LUT than the clip's own thumbnail has.
    pub(crate) fn other_thumbnail_path(&self, clip: ClipId, lut: Option<LutId>) -> PathBuf {
        let folder = format!("{OTHER_LOOK}{}", lut.map_or("none".into(), |id| id.to_string()));
        self.folder.join(THUMBNAILS).join(folder).join(format!("{clip}.jpg"))
    }

    /// Blocks. Whether that is there. One that is older than the clip's own may show old content.
    pub(crate) fn has_other_thumbnail(&self, clip: ClipId, lut: Option<LutId>) -> bool {
        let other = written(&self.other_thumbnail_path(clip, lut));
        other.is_some() && other >= written(&self.thumbnail_path(clip))
    }

    /// Blocks. A filmstrip follows its thumbnail, which is made again whenever its look changes.
    /// `None` while it has no thumbnail.
    pub(crate) fn is_filmstrip_due(&self, clip: ClipId) -> Option<bool> {
        let thumbnail = written(&self.thumbnail_path(clip))?;
        Some(written(&self.derived_path(clip, Derived::Filmstrip)) < Some(thumbnail))
    }

    /// Blocks.
    pub(crate) fn remove_thumbnails(&self, clips: &[ClipId]) {
        let folders = fs::read_dir(self.folder.join(THUMBNAILS)).into_iter().flatten().flatten();
        let is_look = |it: &fs::DirEntry| it.file_name().to_string_lossy().starts_with(OTHER_LOOK);
        let looks = Vec::from_iter(folders.filter(is_look).map(|it| it.path()));
        for &clip in clips {
            let others = looks.iter().map(|folder| folder.join(format!("{clip}.jpg")));
            let derived = Derived::ALL.map(|kind| self.derived_path(clip, kind));
            others
                .chain(derived)
                .chain([self.thumbnail_path(clip)])
                .for_each(|file| drop(fs::remove_file(file)));
        }
    }
}
