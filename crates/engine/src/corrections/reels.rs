//! Taking a clip's reel from its path.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use rushes_interchange::{reel_in_file_name, reel_in_folder_name};
use rushes_media::cards::{has_extension, sequence_name};
use rushes_worker::storage::card::card_around;
use serde::Deserialize;

/// The part of a clip's path that names its reel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReelSource {
    /// The roll that a camera put in its name, as in `A001C002_240309_R1AB`.
    Name,
    /// The folder that its card was copied to.
    Folder,
}

impl ReelSource {
    pub(super) fn reel_of(self, path: &Path) -> Result<String, &'static str> {
        match self {
            Self::Name => reel_in_file_name(path).ok_or(
                "its name does not start with a roll and a clip's number, as A001C002 does. \
                 Give the reel, or take it from the folder",
            ),
            Self::Folder => {
                let name =
                    card_folder(path).and_then(Path::file_name).map(|it| it.to_string_lossy());
                let name = name.filter(|name| !name.trim().is_empty());
                let name = name.ok_or("it is in no folder that has a name. Give the reel")?;
                Ok(reel_in_folder_name(&name).unwrap_or(&name).into())
            }
        }
    }
}

/// The nearest folder that a person named. Those that a camera makes are the same on every card.
fn card_folder(path: &Path) -> Option<&Path> {
    let folder = path.parent()?;
    let is_clips_own = sequence_name(path).is_some();
    match card_around(folder, None) {
        // RED names its own after the roll.
        Some(structure) if has_extension(structure, &["rdm", "rdc"]) => Some(structure),
        Some(structure) => structure.parent(),
        None if is_clips_own => folder.parent(),
        None => Some(folder),
    }
}

impl FromStr for ReelSource {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "name" => Ok(Self::Name),
            "folder" => Ok(Self::Folder),
            _ => Err("use name or folder"),
        }
    }
}

impl fmt::Display for ReelSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Name { "name" } else { "folder" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reels_are_taken_from_cameras_names_and_from_the_folders_of_cards() {
        for (path, from_name, from_folder) in [
            ("/Day 1/A001R1AB/A001C002_240309_R1AB.mxf", Some("A001"), Some("A001")),
            ("/x/Mag/A_0001C002X240309_101500AB_CANON.MXF", Some("A_0001"), Some("Mag")),
            (
                "/x/B002_0309AB.RDM/B002_C001_0309XY.RDC/B002_C001_0309XY_001.R3D",
                Some("B002"),
                Some("B002"),
            ),
            (
                "/x/Card 3/A003_03091015_C002/A003_03091015_C002_000001.dng",
                Some("A003"),
                Some("Card 3"),
            ),
            ("/c300/A004 copy/PRIVATE/M4ROOT/CLIP/C0001.MP4", None, Some("A004")),
            ("/x/EP101 drone/DCIM/100GOPRO/GX010007.MP4", None, Some("EP101 drone")),
            ("/DCIM/100CANON/MVI_0002.MOV", None, None),
        ] {
            let found =
                [ReelSource::Name, ReelSource::Folder].map(|it| it.reel_of(path.as_ref()).ok());
            assert_eq!(found.each_ref().map(Option::as_deref), [from_name, from_folder], "{path}");
        }
    }
}
