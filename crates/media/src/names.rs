//! Which files and folders hold footage.

use std::ffi::OsStr;
use std::path::Path;

const VIDEO_EXTENSIONS: &[&str] = &[
    "360", "3g2", "3gp", "3gpp", "ari", "arx", "asf", "avi", "braw", "cine", "crm", "dif", "divx",
    "dv", "f4v", "flv", "gxf", "hdv", "insv", "ivf", "lrf", "lrv", "m1v", "m2p", "m2t", "m2ts",
    "m2v", "m4v", "mj2", "mkv", "mod", "mov", "mp4", "mpe", "mpeg", "mpg", "mpv", "mqv", "mts",
    "mxf", "nev", "nut", "ogm", "ogv", "osv", "qt", "r3d", "rm", "rmvb", "tod", "ts", "vob", "vro",
    "webm", "wmv", "wtv", "y4m",
];

const SOUND_EXTENSIONS: &[&str] = &[
    "aac", "ac3", "aif", "aifc", "aiff", "bwf", "caf", "flac", "m4a", "mka", "mp2", "mp3", "oga",
    "ogg", "opus", "rf64", "w64", "wav", "wma",
];

/// Kept by operating systems and NAS boxes: bins, snapshots, previews and indexes.
const HOUSEKEEPING: &[&str] = &[
    "#recycle",
    "#snapshot",
    "$RECYCLE.BIN",
    ".@__thumb",
    ".AppleDouble",
    ".fseventsd",
    ".snapshot",
    ".snapshots",
    ".Spotlight-V100",
    ".TemporaryItems",
    ".Trash",
    ".Trashes",
    ".zfs",
    "@eaDir",
    "@Recently-Snapshot",
    "@Recycle",
    "lost+found",
    "RECYCLER",
    "System Volume Information",
];

/// Whether a file's extension, in any letter case, is one that video uses.
pub fn has_video_extension(path: &Path) -> bool {
    has_extension(path, VIDEO_EXTENSIONS)
}

/// Whether it is one that only sound uses.
pub fn has_sound_extension(path: &Path) -> bool {
    has_extension(path, SOUND_EXTENSIONS)
}

/// Whether a path ends in one of these extensions, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Whether a file or folder of this name is passed over without a word.
pub fn is_housekeeping(name: &OsStr) -> bool {
    let bytes = name.as_encoded_bytes();
    bytes.starts_with(b"._")
        || bytes.starts_with(b".Trash-")
        || HOUSEKEEPING.iter().any(|known| name.eq_ignore_ascii_case(known))
}
