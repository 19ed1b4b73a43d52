//! A daily's sound: the recorder's, for as long as the picture lasts.

use rushes_runtime::Priority;

use super::plan::Plan;
use crate::decode::{Footage, Inputs};
use crate::error::Result;
use crate::jobs::encoding::{OpenSound, pcm_format};
use crate::worker::Worker;

pub(super) struct DailySound<'a> {
    pub(super) sound: OpenSound<'a>,
    length_us: i64,
}

impl<'a> DailySound<'a> {
    /// `None` for a proxy that has its source's sound.
    pub(super) async fn open(
        worker: &Worker,
        plan: &Plan<'a>,
        footage: &Footage,
    ) -> Result<Option<Self>> {
        let Some(carried) = &plan.spec.sound else { return Ok(None) };
        let (sound, video) = (carried.open(worker).await?, plan.video);
        let length_s = match (video.frames, video.duration_s) {
            (Some(frames), _) if !video.variable_rate => frames as f64 / plan.rate.fps(),
            (_, Some(duration_s)) if plan.is_indexed() || footage.is_raw() => duration_s,
            // Its header can only estimate.
            _ => {
                let index = footage.index(worker, u64::MAX, Priority::Background).await?;
                match index.timeline() {
                    // Its timestamps may be rounded.
                    it if it.is_steady_at(plan.rate) => it.frames() as f64 / plan.rate.fps(),
                    it => it.time_s(it.frames()),
                }
            }
        };
        Ok(Some(Self { sound, length_us: (length_s * 1e6).round() as i64 }))
    }

    /// Adds its files to a call, and gives the label of each track.
    pub(super) fn add_inputs(&self, inputs: &mut Inputs<'_>) -> Result<Vec<String>> {
        self.sound.add_to(inputs, 0..self.length_us)
    }

    pub(super) fn add_output(&self, inputs: &mut Inputs<'_>, labels: &[String]) {
        for (at, (label, track)) in labels.iter().zip(&self.sound.tracks).enumerate() {
            inputs.call.options(format!("-map {label} -c:a:{at} {}", pcm_format(&track.format).0));
            inputs.call.name_sound_track(at, &track.name);
        }
    }

    pub(super) fn warning(&self) -> Option<&'static str> {
        self.sound.warning_for(0..self.length_us)
    }
}
