//! A clip that has a file for each frame.

use std::path::{Path, PathBuf};

use rushes_media::cards::split_at_frame_number;

pub(super) struct FrameSequence<'a> {
    pub folder: &'a Path,
    /// What each name has before its number, and after it.
    pub prefix: String,
    pub suffix: String,
    pub first_number: u64,
    last_number: u64,
    pub digits: usize,
}

impl<'a> FrameSequence<'a> {
    /// `None` if the file is not a numbered frame.
    pub(super) fn starting_with(path: &'a Path, frames: u64) -> Option<Self> {
        let [prefix, number, suffix] = split_at_frame_number(path)?;
        let first_number: u64 = number.parse().ok()?;
        let last_number = first_number.checked_add(frames - 1)?;
        let folder = path.parent()?;
        Some(Self { folder, prefix, suffix, first_number, last_number, digits: number.len() })
    }

    /// As Resolve names one: `A001_[0001-0048].dng`.
    pub(super) fn path_with_range(&self) -> PathBuf {
        let Self { folder, prefix, suffix, first_number, last_number, digits } = self;
        folder.join(format!("{prefix}[{first_number:0digits$}-{last_number:0digits$}]{suffix}"))
    }
}
