//! Where a row's timecodes fall in a clip.

use std::fmt;

use rushes_media::Timecode;

use super::{Candidate, Row};
use crate::clock;

pub(super) const MINUTES_A_DAY: usize = 24 * 60;

/// Hours, minutes, seconds and frames. Sheets rarely mark drop-frame, so the clip says if it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label([u32; 4]);

impl Label {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let parts = text.split([':', ';', '.']).map(|part| part.trim().parse().ok());
        let mut parts = parts.collect::<Option<Vec<u32>>>()?;
        // A log that is kept by eye has no frames.
        if parts.len() == 3 && !text.contains(['.', ';']) {
            parts.push(0);
        }
        let label @ [hours, minutes, seconds, frames] = parts.try_into().ok()?;
        (hours < 48 && minutes < 60 && seconds < 60 && frames < 1000).then_some(Self(label))
    }

    pub(super) fn minute_of_day(self) -> usize {
        (self.0[0] * 60 + self.0[1]) as usize % MINUTES_A_DAY
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [hours, minutes, seconds, frames] = self.0;
        write!(out, "{hours:02}:{minutes:02}:{seconds:02}:{frames:02}")
    }
}

/// A row's times in a clip's picture frames. They may lie outside it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    first: i64,
    /// One past the last.
    end: Option<i64>,
    frames: i64,
    frames_a_label: i64,
}

impl Place {
    /// `None` unless the clip has a timecode and the row a Start that exists at its rate.
    pub(super) fn of(row: &Row, clip: &Candidate) -> Option<Self> {
        let own = clip.timecode?;
        // 59.94 pictures with 29.97 timecode are logged at either rate.
        let mut clocks = [Some(own), clip.rate.and_then(|rate| clock::at_rate(own, rate))];
        if row.fps.is_some_and(|fps| fps != own.label_fps()) {
            clocks.reverse();
        }
        let places = clocks.map(|clock| Self::by_clock(row, clip, clock?));
        places.into_iter().flatten().min_by_key(|place| place.first != 0)
    }

    fn by_clock(row: &Row, clip: &Candidate, clock: Timecode) -> Option<Self> {
        let read =
            |label: Label| Timecode::from_label(label.0, clock.rate(), clock.is_drop_frame());
        let day = i64::from(clock.plus(-1 - i64::from(clock.frame())).frame()) + 1;
        // The nearer way round the clock, so that midnight is no edge.
        let between = |from: Timecode, to: Timecode| {
            (i64::from(to.frame()) - i64::from(from.frame()) + day / 2).rem_euclid(day) - day / 2
        };
        let step = clip.rate.map_or(1.0, |rate| clock::frames_a_label(clock, rate));
        let pictures = |labels: i64| (labels as f64 * step).round() as i64;
        let start = read(row.start?)?;
        let first = between(clock, start);
        let end = match row.end {
            Some(end) => Some(pictures(first + between(start, read(end)?))),
            None => None,
        };
        let frames = clip.frames.and_then(|frames| frames.try_into().ok()).unwrap_or(0);
        Some(Self { first: pictures(first), end, frames, frames_a_label: pictures(1).max(1) })
    }

    pub(super) fn starts_inside(self) -> bool {
        (0..self.frames.max(1)).contains(&self.first)
    }

    pub(super) fn is_backwards(self) -> bool {
        self.end.is_some_and(|end| end < self.first)
    }

    /// Whether Start and End both lie to one side of a clip of known length.
    pub(super) fn misses(self) -> bool {
        let is_before = |end| self.first < 0 && end <= 0;
        self.frames > 0 && self.end.is_some_and(|end| is_before(end) || self.first >= self.frames)
    }

    /// The first and last frame, if they are only a part of the clip.
    pub(super) fn span(self) -> Option<(u64, u64)> {
        let (first, end) = (self.first.max(0), self.end?.min(self.frames));
        // Some logs give the last frame as End, not the one after it.
        let is_whole = first == 0 && end >= self.frames - self.frames_a_label;
        (!is_whole && first < end).then(|| (first as u64, end as u64 - 1))
    }
}

/// The minutes of the day in which a clip may have a frame.
pub(super) fn minutes(clip: &Candidate) -> impl Iterator<Item = usize> {
    let range = clip.timecode.and_then(|timecode| {
        let first = Label::parse(&timecode.to_string())?.minute_of_day();
        let duration_s =
            clip.frames.unwrap_or(0) as f64 / clip.rate.unwrap_or(timecode.rate()).fps();
        Some(first..first + (duration_s / 60.0 + 3.0).min(MINUTES_A_DAY as f64) as usize)
    });
    range.into_iter().flatten().map(|minute| minute % MINUTES_A_DAY)
}
