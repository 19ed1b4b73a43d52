//! Which subtitles a copy of a clip has, and the names under which their words are stored.
//!
//! A name has none of the clip's own, so that a rename keeps a person's corrections. The one that
//! sorts first is the transcript: `CLIP.srt`, then `CLIP.en.srt`, then the tracks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, Location};
use rushes_media::cards::is_subtitles;
use rushes_media::{FileStamp, StreamId};

/// The files of one origin, by the frame of the take that each starts at. A take may have one for
/// each chapter.
pub(super) type Files = BTreeMap<u64, PathBuf>;

pub(super) fn files_beside(clip: &Clip, copy: &Location) -> BTreeMap<String, Files> {
    let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
    let stem = |path: &Path| lower(path.file_stem().unwrap_or_default()) + ".";
    let (lead, mut origins) = (copy.path(), BTreeMap::<_, Files>::new());
    let chapters = clip.metadata.chapters(&lead).into_iter();
    let stems = Vec::from_iter(
        chapters.map(|it| (stem(&it.path), it.first_frame)).chain([(stem(&lead), 0)]),
    );
    for file in copy.companions.iter().filter(|it| is_subtitles(it)) {
        let name = lower(file.as_os_str());
        let own = stems.iter().find_map(|(stem, frame)| Some((name.strip_prefix(stem)?, *frame)));
        let (ending, first_frame) = own.unwrap_or((&name, 0));
        let origin = format!("file {} {ending}", ending.matches('.').count());
        origins.entry(origin).or_default().insert(first_frame, lead.with_file_name(file));
    }
    origins
}

pub(super) fn tracks_in(clip: &Clip) -> impl Iterator<Item = (String, StreamId)> {
    let tracks = (1..).zip(&clip.metadata.subtitle_tracks);
    tracks.map(|(number, &track)| (format!("track {number:03}"), track))
}

/// What tells that the tracks have changed.
pub(super) fn stamp_of_tracks(clip: &Clip) -> String {
    format!("{} {}", clip.fingerprint, clip.version.unwrap_or(0))
}

/// The same for files. It starts with when the newest was written.
pub(super) fn stamp_of_files(stamps: &[FileStamp]) -> String {
    let newest_ns = stamps.iter().map(|it| it.modified_ns).max().unwrap_or(0);
    let each = stamps.iter().map(|it| format!(" {}:{}", it.modified_ns, it.size_bytes));
    newest_ns.to_string() + &String::from_iter(each)
}

pub(super) fn written_ns(stamp_of_files: &str) -> Option<i64> {
    stamp_of_files.split(' ').next()?.parse().ok()
}
