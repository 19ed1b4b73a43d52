//! Where thumbnails lie in a library.

use std::fs;
use std::path::PathBuf;

use rushes_catalog::{ClipId, LutId};

use super::{Library, THUMBNAILS};

const OTHER_LOOK: &str = "lut-";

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
        let written = |path: PathBuf| path.metadata().and_then(|it| it.modified()).ok();
        let other = written(self.other_thumbnail_path(clip, lut));
        other.is_some() && other >= written(self.thumbnail_path(clip))
    }

    /// Blocks.
    pub(crate) fn remove_thumbnails(&self, clips: &[ClipId]) {
        let folders = fs::read_dir(self.folder.join(THUMBNAILS)).into_iter().flatten().flatten();
        let is_look = |it: &fs::DirEntry| it.file_name().to_string_lossy().starts_with(OTHER_LOOK);
        let looks = Vec::from_iter(folders.filter(is_look).map(|it| it.path()));
        for &clip in clips {
            let others = looks.iter().map(|folder| folder.join(format!("{clip}.jpg")));
            others.chain([self.thumbnail_path(clip)]).for_each(|file| drop(fs::remove_file(file)));
        }
    }
}
