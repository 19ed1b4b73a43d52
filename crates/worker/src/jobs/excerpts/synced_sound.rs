//! A recorder's sound as files of bare samples, for pieces that were made without their own.

use super::lanes::Opened;
use super::own_sound::SPARE_SOUND_S;
use super::piece::{Piece, Workshop};
use crate::decode::{Inputs, Run};
use crate::error::Result;
use crate::jobs::encoding::{OpenSound, pcm_format};

/// Matroska rounds each frame's time to a millisecond.
const STAMP_SLACK_S: f64 = 0.0011;

impl Workshop<'_> {
    /// Gives each run's piece its sound, and returns any warning. It has calls of its own, as those
    /// for pictures keep their files' timestamps, which mean nothing to the recorder's.
    pub(crate) async fn add_synced_sound(
        &self,
        excerpt: &Opened<'_>,
        sound: &OpenSound<'_>,
        pieces: &mut [Piece],
    ) -> Result<Option<&'static str>> {
        let (start_s, mut done_s) = (exact_start_s(&excerpt.runs[0]), 0.0);
        for (run, piece) in excerpt.runs.iter().zip(pieces) {
            // At another rate a piece may last a little longer than its run.
            let length_us = ((piece.times_s[piece.times_s.len() - 1] + SPARE_SOUND_S) * 1e6) as i64;
            let (start_us, mut inputs) = (sound.time_of_sample_us(start_s, done_s), Inputs::none());
            let labels = sound.add_to(&mut inputs, start_us..start_us + length_us)?;
            for (label, track) in labels.iter().zip(&sound.tracks) {
                let (codec, _) = pcm_format(&track.format);
                let format = codec.trim_start_matches("pcm_");
                inputs.call.options(format!("-map {label} -c:a {codec} -f {format}"));
                inputs.call.file(piece.sound.push_mut(self.new_path()));
            }
            let outcome = self.run(&mut inputs, drop).await;
            sound.check_unchanged(self.worker).await?;
            outcome.map_err(|error| sound.blame(error))?;
            done_s += run.duration_s();
        }
        let [start_us, end_us] = [0.0, done_s].map(|it| sound.time_of_sample_us(start_s, it));
        Ok(sound.warning_for(start_us..end_us))
    }
}

fn exact_start_s(run: &Run) -> f64 {
    let counted_s = run.rate.map(|rate| run.frames.start as f64 / rate.fps());
    counted_s.filter(|it| (it - run.start_s).abs() < STAMP_SLACK_S).unwrap_or(run.start_s)
}
