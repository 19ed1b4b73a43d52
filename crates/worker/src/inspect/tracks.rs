//! Making one description of a recorder's take that has a file for each track.

use rushes_media::Metadata;
use rushes_runtime::Drive;

use super::file::inspect_file;
use super::inspection::Inspection;
use crate::error::Result;
use crate::storage::{Take, fingerprint};
use crate::worker::Worker;

/// It is known by all its files, so a copy that lacks a track, or has one cut short, is another clip.
pub(super) async fn join_tracks(
    worker: &Worker,
    drive: &Drive,
    take: &Take,
    found: &mut Inspection,
) -> Result<()> {
    let (whole, mut fingerprints, mut fault) = (&mut found.metadata, vec![found.lead], None);
    for path in take.sound_atoms() {
        let track = inspect_file(worker, drive, &path).await;
        fingerprints.push(track.fingerprint);
        fault = fault.or(track.error.map(|error| error.in_part(&path)));
        add_track(whole, track.metadata);
    }
    let files = fingerprints.len();
    found.fingerprint = fingerprint::of_parts(&fingerprints, files);
    let expected = whole.recording.as_ref().and_then(|it| it.take_files).unwrap_or(0) as usize;
    // A file of several channels may count others that are clips of their own.
    if files < expected && whole.audio.iter().any(|track| track.channels == 1) {
        whole
            .warnings
            .push(format!("its take has {expected} files, and this folder has {files} of them"));
    }
    fault.map_or(Ok(()), Err)
}

fn add_track(whole: &mut Metadata, track: Metadata) {
    let earlier_channels = whole.audio_channels() as usize;
    let (names, channels) = (track.track_names().to_vec(), track.audio_channels() as usize);
    if let Some(own) = whole.recording.as_mut().map(|it| &mut it.track_names)
        && own.len() + names.len() > 0
    {
        own.resize(earlier_channels, String::new());
        own.extend(names);
        own.resize(earlier_channels + channels, String::new());
    }
    whole.audio.extend(track.audio);
    whole.sound_atoms += 1;
}
