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
    let is_known = |found: &OsStr| VIDEO_EXTENSIONS.iter().any(|e| found.eq_ignore_ascii_case(e));
    path.extension().is_some_and(is_known)
}

/// Whether a file or folder of this name is passed over without a word.
pub fn is_housekeeping(name: &OsStr) -> bool {
    let bytes = name.as_encoded_bytes();
    bytes.starts_with(b"._")
        || bytes.starts_with(b".Trash-")
        || HOUSEKEEPING.iter().any(|known| name.eq_ignore_ascii_case(known))
}
