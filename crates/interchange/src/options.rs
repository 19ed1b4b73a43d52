//! What an export can be told beyond its clips.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rushes_media::Editor;

/// How to export some clips. The default is what [`export`](crate::export) does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The editor that will read it.
    pub editor: Option<Editor>,
    /// The timeline, in order. Without one, it is each clip's selects, or the whole of one that has none.
    pub cuts: Option<Vec<Cut>>,
    /// The files of each chaptered take, in order, by its place among the clips. For one that is not
    /// here, they are named after its first and have no proxies.
    pub chapters: HashMap<usize, Vec<ChapterFile>>,
    /// The sound that each picture is synced to, by the picture's place among the clips.
    pub synced: HashMap<usize, SoundPair>,
    /// The files after the first of each sound take that has one for each track, in order, by its
    /// place among the clips. One that is not here has only its first.
    pub sound_files: HashMap<usize, Vec<PathBuf>>,
    /// The places of sound that is among the clips only because a picture is synced to it. A CSV has
    /// no row for it.
    pub unlisted: HashSet<usize>,
}

/// Where a picture lies in a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SoundPair {
    /// The sound's place among the clips.
    pub sound: usize,
    /// The time in it at the picture's first frame, which is negative if it starts later.
    pub offset_ns: i64,
}

impl SoundPair {
    /// A pair with these fields.
    pub fn new(sound: usize, offset_ns: i64) -> Self {
        Self { sound, offset_ns }
    }
}

/// Some frames of a clip, as one edit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cut {
    /// The clip's place among those that are exported.
    pub clip: usize,
    /// In picture frames from 0.
    pub first_frame: u64,
    /// It is part of the cut. Without one, the cut runs to the clip's end.
    pub last_frame: Option<u64>,
    /// What was said about it.
    pub text: String,
}

impl Cut {
    /// A cut with these fields.
    pub fn new(clip: usize, first_frame: u64, last_frame: Option<u64>, text: String) -> Self {
        Self { clip, first_frame, last_frame, text }
    }
}

/// Where one chapter of a take is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChapterFile {
    /// Its own file.
    pub path: PathBuf,
    /// A proxy of it alone.
    pub proxy: Option<PathBuf>,
}

impl ChapterFile {
    /// A chapter with these fields.
    pub fn new(path: PathBuf, proxy: Option<PathBuf>) -> Self {
        Self { path, proxy }
    }
}
