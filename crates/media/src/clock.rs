//! A clip's frames on an editor's clock, which ticks evenly even where they do not.

use crate::{Metadata, Rate, Video};

/// How far a variable rate's average may be from the standard rate that stands in for it.
const VARIABLE_RATE_TOLERANCE: f64 = 0.1;

impl Metadata {
    /// The rate of the clock by which its frames get their timecodes.
    pub fn clock_rate(&self) -> Option<Rate> {
        let video = self.video.as_ref()?;
        self.timecode.filter(|_| video.variable_rate).map(|it| it.rate()).or(video.steady_rate())
    }
}

impl Video {
    /// Its rate or, if that is variable, the one at which an editor would play it.
    pub fn steady_rate(&self) -> Option<Rate> {
        let own = self.rate?;
        let whole = || Rate::new(own.fps().round() as u64, 1);
        Some(match self.variable_rate {
            true => own.nearest_standard(VARIABLE_RATE_TOLERANCE).or_else(whole).unwrap_or(own),
            false => own.tidied(),
        })
    }

    /// The tick of a clock on which a frame starts, to the nearest. Without a
    /// [`timeline`](Self::timeline), frames are taken to be evenly spaced.
    pub fn clock_frame(&self, frame: u64, clock: Rate) -> u64 {
        match &self.timeline {
            Some(timeline) => timeline.clock_frame(frame, clock),
            None => (frame as f64 * self.ticks_a_frame(clock)).round() as u64,
        }
    }

    /// The reverse: the first frame to start on a tick, or else the one that is showing then. `None`
    /// past its end, if that is known.
    pub fn frame_at(&self, clock_frame: u64, clock: Rate) -> Option<u64> {
        let Some(timeline) = &self.timeline else {
            let frame = (clock_frame as f64 / self.ticks_a_frame(clock)).round() as u64;
            return Some(frame).filter(|&frame| self.frames.is_none_or(|frames| frame < frames));
        };
        timeline.frame_at(clock_frame, clock)
    }

    fn ticks_a_frame(&self, clock: Rate) -> f64 {
        self.rate.filter(|_| self.variable_rate).map_or(1.0, |own| clock.fps() / own.fps())
    }
}
