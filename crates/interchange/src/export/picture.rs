//! A clip's picture on an editor's clock, which ticks evenly even where its frames do not.

use std::ops::Range;

use rushes_media::{Rate, Video};

use crate::{Clip, Mark};

pub(super) const MAX_DURATION_S: f64 = 23.0 * 3600.0;
/// Matroska and FLV round each time to a millisecond.
const ROUNDING_S: f64 = 0.0011;

pub(super) struct Picture<'a> {
    pub video: &'a Video,
    /// The clock's.
    pub rate: Rate,
    /// Its length in pictures.
    own_frames: u64,
    /// Its length on the clock.
    pub frames: u64,
}

/// The picture's frames, counted or else estimated.
pub(super) fn picture_frames(clip: &Clip) -> Option<u64> {
    let video = clip.metadata.video.as_ref()?;
    let estimate = || Some(video.duration_s.or(clip.metadata.duration_s)? * video.rate?.fps());
    video.frames.or_else(|| Some(estimate()?.round() as u64)).filter(|&frames| frames > 0)
}

impl<'a> Picture<'a> {
    /// Or why the clip has none that an editor could use.
    pub(super) fn of(clip: &'a Clip) -> Result<Self, String> {
        let video = match (&clip.metadata.video, &clip.error) {
            (Some(video), None) => video,
            // Whichever chapter is at fault, the others' places in the take are in doubt.
            (Some(video), Some(_)) if !clip.metadata.is_chaptered() => video,
            (_, Some(error)) => return Err(format!("it could not be read ({error})")),
            (None, None) => return Err("it has no picture".into()),
        };
        let own_rate = video.rate.ok_or("its frame rate is unknown")?;
        let own_frames = picture_frames(clip).ok_or("its length is unknown")?;
        let duration_s = own_frames as f64 / own_rate.fps();
        if duration_s > MAX_DURATION_S {
            return Err("it lasts over 23 hours".into());
        }
        let rate = timecodes_clock(clip, video).or(video.steady_rate()).unwrap_or(own_rate);
        let frames = match video.variable_rate {
            // A tick that the picture only half fills is outside its media.
            true => {
                let end_s = video.timeline.as_ref().map_or(duration_s, |it| it.time_s(own_frames));
                ((end_s + ROUNDING_S) * rate.fps()) as u64
            }
            false => video.clock_frame(own_frames, rate),
        };
        Ok(Self { video, rate, own_frames, frames: frames.max(1) })
    }

    /// The tick on which a picture starts. Any past the last starts at the end.
    pub(super) fn tick(&self, frame: u64) -> u64 {
        self.video.clock_frame(frame, self.rate).min(self.frames)
    }

    /// The ticks of some pictures, as far as the clip has them: at least one, or else `None`.
    pub(super) fn ticks(&self, first: u64, last: u64) -> Option<Range<u64>> {
        let start = self.tick(first).min(self.frames - 1);
        let end = if self.has(last.saturating_add(1)) { self.tick(last + 1) } else { self.frames };
        (self.has(first) && first <= last).then(|| start..end.max(start + 1))
    }

    pub(super) fn has(&self, frame: u64) -> bool {
        frame < self.own_frames
    }

    /// Those that are inside it, in ticks and in order.
    pub(super) fn place(&self, marks: &[Mark]) -> Vec<Mark> {
        let place = |mark: &Mark| {
            let ticks = self.ticks(mark.frame, mark.last_frame.unwrap_or(mark.frame))?;
            let last_frame = mark.last_frame.map(|_| ticks.end - 1);
            Some(Mark { frame: ticks.start, last_frame, text: mark.text.clone() })
        };
        let mut marks = Vec::from_iter(marks.iter().filter_map(place));
        marks.sort_by_key(|mark| (mark.frame, mark.last_frame));
        marks
    }
}

/// A variable rate's average cannot tell 29.97 from 30, but a timecode says which clock the camera
/// kept. It may count pairs of frames.
fn timecodes_clock(clip: &Clip, video: &Video) -> Option<Rate> {
    let timecode = clip.metadata.timecode.filter(|_| video.variable_rate)?;
    let Rate(counted) = timecode.rate().nearest_standard(0.0)?;
    let frames_a_label = (video.rate?.fps() / counted.to_f64()).round().max(1.0) as u64;
    let frames = frames_a_label.checked_mul(counted.numerator().into())?;
    Rate::new(frames, counted.denominator().into())
}
