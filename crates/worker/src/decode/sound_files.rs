//! Sound that lies apart from any picture: a clip of its own, or a recorder's take under a picture.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rushes_media::{AudioTrack, Metadata};

use crate::error::{Error, ErrorKind, Result};
use crate::storage::Take;

/// The files of a clip that has sound alone.
#[derive(Clone, Debug)]
pub struct SoundFiles {
    /// One for all the tracks, or one for each.
    paths: Vec<PathBuf>,
    pub(crate) audio: Vec<AudioTrack>,
    pub(crate) track_names: Vec<String>,
    duration_us: Option<i64>,
}

/// A take under a picture.
#[derive(Clone, Debug)]
pub struct SyncedSound {
    /// The take.
    pub files: SoundFiles,
    /// The time in it at the picture's first frame, which is negative if it starts later.
    pub offset_us: i64,
}

impl SyncedSound {
    /// When it sounds, by the picture's clock.
    pub(crate) fn span_us(&self) -> Range<i64> {
        -self.offset_us
            ..self.files.duration_us.map_or(i64::MAX, |it| it.saturating_sub(self.offset_us))
    }
}

impl SoundFiles {
    /// An error if this copy lacks some of its clip's files.
    pub fn of(take: &Take, metadata: &Metadata) -> Result<Self> {
        if take.sound_atoms().len() != metadata.sound_atoms {
            let cause = "this copy does not have the files that were scanned";
            let remedy = "Copy the whole take, and scan it again";
            return Err(Error::new(ErrorKind::Unavailable, cause, remedy).at(&take.lead()));
        }
        let duration_us = metadata.duration_s.map(|it| (it * 1e6) as i64);
        let (audio, track_names) = (metadata.audio.clone(), metadata.track_names().into());
        Ok(Self { paths: take.own_files(), audio, track_names, duration_us })
    }

    /// Whether its channels are a recorder's tracks, and not the sides of something mixed.
    pub(super) fn has_microphones(&self) -> bool {
        !self.track_names.is_empty() || self.paths.len() > 1
    }

    pub(crate) fn channels(&self) -> usize {
        self.audio.iter().map(|track| track.channels as usize).sum()
    }

    pub(crate) fn lead(&self) -> &Path {
        &self.paths[0]
    }

    /// Each file with its share of `wanted`, which are its tracks in order. Only a clip of one file
    /// can have a track that cannot be decoded, and so is not among those.
    pub(crate) fn with_tracks<'a>(
        &'a self,
        wanted: &'a [AudioTrack],
    ) -> impl Iterator<Item = (&'a Path, &'a [AudioTrack])> {
        let tracks_a_file = if self.paths.len() == 1 { wanted.len().max(1) } else { 1 };
        self.paths.iter().map(PathBuf::as_path).zip(wanted.chunks(tracks_a_file))
    }
}
