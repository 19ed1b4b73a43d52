//! Sound files as the inputs of an FFmpeg call, by themselves or under a picture.

use std::ops::Range;

use rushes_media::AudioTrack;

use super::inputs::Inputs;
use crate::decode::sound_files::{SoundFiles, SyncedSound};
use crate::error::Result;
use crate::ffmpeg::seconds;

/// Compressed sound is wrong until its decoder has had a packet or two.
const SYNCED_LEAD_IN_US: i64 = 500_000;

impl Inputs<'_> {
    /// A clip that has sound alone, from a time on.
    pub(crate) fn of_sound(
        files: &SoundFiles,
        audio: &[AudioTrack],
        start_us: i64,
    ) -> Result<Self> {
        // Its own clock may start anywhere, so FFmpeg is left to count from its beginning.
        let mut inputs = Self::none();
        inputs.add_sound_files(files, audio, start_us).map(|()| inputs)
    }

    /// Gives inputs exactly a span of their picture's synced sound, in place of any other, timed from
    /// zero, with silence wherever the recorder was not running.
    pub(crate) fn add_synced_sound(
        &mut self,
        sound: &SyncedSound,
        audio: &[AudioTrack],
        span_us: Range<i64>,
    ) -> Result<()> {
        let (own_us, length_us) = (sound.span_us(), span_us.end - span_us.start);
        // FFmpeg may fail on an input that gives it nothing, so one that has ended is put off instead.
        let (start_us, delay_us) = match span_us.start < own_us.end {
            true => (span_us.start - own_us.start, own_us.start - span_us.start),
            false => (0, length_us),
        };
        // A whole second is a whole number of samples.
        let jump_us = (start_us - SYNCED_LEAD_IN_US).max(0) / 1_000_000 * 1_000_000;
        // A movie from a maker's software brings its sound unasked.
        self.sound.clear();
        self.add_sound_files(&sound.files, audio, jump_us)?;
        for (at, (track, source)) in self.sound.iter_mut().enumerate() {
            let samples = |us: i64| (us as f64 * f64::from(track.sample_rate_hz) / 1e6).round();
            let (delay, length) =
                (samples(delay_us.clamp(0, length_us)), samples(length_us).max(1.0));
            let lead_in = samples(start_us.max(0) - jump_us);
            self.sound_graph.push(format!(
                "[{source}]atrim=start_sample={lead_in},asetpts=N,adelay={delay}S:all=1,apad,\
                 atrim=end_sample={length},asetpts=N/SR/TB[synced{at}]"
            ));
            *source = format!("synced{at}");
        }
        self.sound_start_us = 0;
        Ok(())
    }

    /// The same with no picture.
    pub(crate) fn of_synced_sound(
        sound: &SyncedSound,
        audio: &[AudioTrack],
        span_us: Range<i64>,
    ) -> Result<Self> {
        let mut inputs = Self::none();
        inputs.add_synced_sound(sound, audio, span_us).map(|()| inputs)
    }

    fn add_sound_files(
        &mut self,
        files: &SoundFiles,
        audio: &[AudioTrack],
        start_us: i64,
    ) -> Result<()> {
        let jump = if start_us > 0 { format!("-ss {}", seconds(start_us)) } else { String::new() };
        for (path, tracks) in files.with_tracks(audio) {
            self.call.options(&jump).sound_input(path, tracks)?;
            self.take_sound(tracks);
        }
        Ok(())
    }
}
