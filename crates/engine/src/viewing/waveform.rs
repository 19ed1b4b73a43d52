//! A clip's waveform, which is measured when it is first looked at and then kept.

use rushes_catalog::Clip;
use rushes_worker::decode::{self, Chunks, MOST_CHANNELS, Sounding};

use crate::error::Result;
use crate::library::{Derived, Library};

/// A clip's peaks as they are measured. Dropping it stops that.
///
/// From the first frame on, each 25th of a second has a byte for each channel: 255 is full scale,
/// each step below is half a decibel, and 0 is silence.
pub struct Waveform {
    /// How many channels it has, which is at most 32.
    pub channels: usize,
    library: Library,
    clip: Clip,
    /// Those that were stored, or else all that have been given so far.
    peaks: Vec<u8>,
    measuring: Option<Chunks>,
    /// A proxy may lack a track.
    has_every_track: bool,
}

impl Waveform {
    /// `open` is awaited only if none is stored.
    pub(super) async fn of(
        library: &Library,
        clip: &Clip,
        open: impl Future<Output = Result<Sounding>>,
    ) -> Result<Self> {
        let channels = (clip.metadata.audio_channels() as usize).min(MOST_CHANNELS);
        let (peaks, measuring, has_every_track) = match library
            .load_derived(clip, Derived::Waveform)
            .await
        {
            Some(peaks) => (peaks, None, true),
            None => {
                let sounding = open.await?;
                let is_short = matches!(&sounding, Sounding::Footage(it) if it.sound_tracks() < clip.metadata.audio.len());
                (
                    Vec::new(),
                    Some(decode::waveform(library.worker(), sounding, channels).await?),
                    !is_short,
                )
            }
        };
        let (library, clip) = (library.clone(), clip.clone());
        Ok(Self { channels, library, clip, peaks, measuring, has_every_track })
    }

    /// The next peaks, or `None` at their end.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>>> {
        let Some(measuring) = &mut self.measuring else {
            return Some(std::mem::take(&mut self.peaks)).filter(|it| !it.is_empty()).map(Ok);
        };
        let next = measuring.next().await;
        if let Some(Ok(peaks)) = &next {
            self.peaks.extend(peaks);
        } else if let (Some(_), peaks) = (self.measuring.take(), std::mem::take(&mut self.peaks))
            && next.is_none()
            && !peaks.is_empty()
            && self.has_every_track
        {
            // A library that is full or read-only measures it again next time.
            let _ = self.library.save_derived(&self.clip, Derived::Waveform, peaks).await;
        }
        Some(next?.map_err(Into::into))
    }
}
