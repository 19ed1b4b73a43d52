//! SMPTE timecode as a count of frames.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Rate;

/// A frame of the day, with the rate at which it counts, which need not be the picture's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timecode {
    frame: u32,
    rate: Rate,
    drop_frame: bool,
}

impl Timecode {
    /// The timecode `frame` frames after midnight, wrapping at 24 hours.
    ///
    /// Only multiples of 30 have a drop-frame form, so at other rates the flag is ignored.
    /// `None` unless the rate rounds to between 1 and 1000.
    pub fn new(frame: i64, rate: Rate, drop_frame: bool) -> Option<Self> {
        let fps = rate.fps().round();
        if !(1.0..=1000.0).contains(&fps) {
            return None;
        }
        let midnight = Self { frame: 0, rate, drop_frame: drop_frame && fps % 30.0 == 0.0 };
        Some(midnight.plus(frame))
    }

    /// From hours, minutes, seconds and frames; `None` if there is no such label.
    pub fn from_label(label: [u32; 4], rate: Rate, drop_frame: bool) -> Option<Self> {
        let [hours, minutes, seconds, frames] = label.map(i64::from);
        let midnight = Self::new(0, rate, drop_frame)?;
        let fps = i64::from(midnight.label_fps());
        if minutes >= 60 || seconds >= 60 || frames >= fps {
            return None;
        }
        let minutes = hours * 60 + minutes;
        let skipped = i64::from(midnight.skipped_per_minute()) * (minutes - minutes / 10);
        Some(midnight.plus((minutes * 60 + seconds) * fps + frames - skipped))
    }

    /// Reads `HH:MM:SS:FF`. A `;` or `.` marks drop-frame.
    pub fn parse(text: &str, rate: Rate) -> Option<Self> {
        let fields = text.trim().split([':', ';', '.']).map(|field| field.parse().ok());
        let label = fields.collect::<Option<Vec<u32>>>()?.try_into().ok()?;
        Self::from_label(label, rate, text.contains([';', '.']))
    }

    /// The timecode this many frames later, or earlier if negative.
    #[must_use]
    pub fn plus(self, frames: i64) -> Self {
        let day = i64::from(self.frames_per_ten_minutes()) * 144;
        Self { frame: ((i64::from(self.frame) + frames.rem_euclid(day)) % day) as u32, ..self }
    }

    /// Frames since midnight.
    pub fn frame(self) -> u32 {
        self.frame
    }

    /// The rate at which it counts.
    pub fn rate(self) -> Rate {
        self.rate
    }

    /// Whether labels are skipped to keep up with the clock.
    pub fn is_drop_frame(self) -> bool {
        self.drop_frame
    }

    /// Labels in a second: 30 at 29.97.
    pub fn label_fps(self) -> u32 {
        self.rate.fps().round() as u32
    }

    /// Labels skipped at the start of each minute but every tenth.
    fn skipped_per_minute(self) -> u32 {
        if self.drop_frame { self.label_fps() / 15 } else { 0 }
    }

    fn frames_per_ten_minutes(self) -> u32 {
        self.label_fps() * 600 - 9 * self.skipped_per_minute()
    }
}

impl fmt::Display for Timecode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fps, skipped) = (self.label_fps(), self.skipped_per_minute());
        let tens = self.frame / self.frames_per_ten_minutes();
        let rest = self.frame % self.frames_per_ten_minutes();
        let short_minutes = 9 * tens + rest.saturating_sub(skipped) / (fps * 60 - skipped);
        let label = self.frame + skipped * short_minutes;
        let (seconds, frames) = (label / fps, label % fps);
        let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let separator = if self.drop_frame { ';' } else { ':' };
        write!(out, "{hours:02}:{minutes:02}:{seconds:02}{separator}{frames:02}")
    }
}

/// Where a clip's timecode was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TimecodeOrigin {
    /// QuickTime's timecode track.
    Tmcd,
    /// Sony's real-time metadata track.
    Rtmd,
    /// Sony's clip XML, in the file or beside it.
    SonyXml {
        /// What the file's `tmcd` track or MXF package says, if it has one.
        overruled: Option<Timecode>,
    },
    /// A package of an MXF file.
    Mxf,
    /// The header of an R3D file or of a DNG frame.
    RawHeader,
    /// A tag, or a stream that only FFmpeg reads.
    Tag,
    /// A WAV file's count of samples since midnight.
    SoundStamp,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(frames: u64, seconds: u64) -> Rate {
        Rate::new(frames, seconds).unwrap()
    }

    #[test]
    fn one_hour_is_the_frame_that_editors_agree_on() {
        for (text, rate, frame) in [
            ("01:00:00:00", rate(24_000, 1001), 86_400),
            ("01:00:00:00", rate(25, 1), 90_000),
            ("01:00:00:00", rate(30_000, 1001), 108_000),
            ("01:00:00;00", rate(30_000, 1001), 107_892),
            ("01:00:00;00", rate(60_000, 1001), 215_784),
        ] {
            assert_eq!(Timecode::parse(text, rate).unwrap().frame(), frame, "{text} at {rate}");
        }
    }

    #[test]
    fn drop_frame_skips_labels_and_midnight_wraps() {
        let next = |text| Timecode::parse(text, rate(30_000, 1001)).unwrap().plus(1).to_string();
        assert_eq!(next("00:00:59;29"), "00:01:00;02");
        assert_eq!(next("00:09:59;29"), "00:10:00;00");
        assert_eq!(next("23:59:59;29"), "00:00:00;00");
    }

    #[test]
    fn a_drop_flag_at_24_is_ignored() {
        assert_eq!(Timecode::new(86_400, rate(24, 1), true).unwrap().to_string(), "01:00:00:00");
    }

    #[test]
    fn every_label_of_twenty_minutes_reads_back() {
        for rate in [rate(30_000, 1001), rate(60_000, 1001), rate(25, 1)] {
            for frame in 0..72_000 {
                let timecode = Timecode::new(frame, rate, true).unwrap();
                assert_eq!(Timecode::parse(&timecode.to_string(), rate), Some(timecode));
            }
        }
    }
}
