//! Strings out selects, one after another.

use std::collections::HashMap;

use rushes_media::{Rate, Timecode};

use super::source::{Source, warning};
use crate::Mark;

/// One select, or a whole clip that has none.
pub(super) struct Event<'a> {
    /// The source's position in the export.
    pub index: usize,
    pub source: &'a Source<'a>,
    pub first: u64,
    pub frames: u64,
    /// The select's own text.
    pub text: &'a str,
    /// Where it starts and how long it lasts, in the timeline's frames.
    pub record_first: u64,
    pub record_frames: u64,
}

impl Event<'_> {
    pub(super) fn markers(&self) -> impl Iterator<Item = &Mark> {
        let inside = self.first..self.first + self.frames;
        let marks = self.source.marks.iter();
        marks.filter(move |mark| mark.last_frame.is_none() && inside.contains(&mark.frame))
    }
}

pub(super) struct Timeline<'a> {
    /// The first clip of the commonest rate, whose rate and size the timeline takes.
    pub model: &'a Source<'a>,
    /// One o'clock, as is the custom.
    pub start: Timecode,
    pub events: Vec<Event<'a>>,
    pub frames: u64,
}

impl<'a> Timeline<'a> {
    /// `sources` must not be empty.
    pub(super) fn new(sources: &'a [Source<'a>]) -> Self {
        let mut counts = HashMap::<_, usize>::new();
        sources.iter().for_each(|source| *counts.entry(source.rate).or_default() += 1);
        let model = sources.iter().rev().max_by_key(|source| counts[&source.rate]);
        let model = model.unwrap_or(&sources[0]);
        let start = Timecode::from_label([1, 0, 0, 0], model.rate, model.start.is_drop_frame());
        let mut timeline =
            Self { model, start: start.unwrap_or(model.start), events: Vec::new(), frames: 0 };
        for (index, source) in sources.iter().enumerate() {
            let mut cuts: Vec<_> = (source.marks.iter())
                .filter(|mark| mark.last_frame.is_some())
                .map(|mark| (mark.frame, length(mark), mark.text.as_str()))
                .collect();
            if cuts.is_empty() {
                cuts.push((0, source.frames, ""));
            }
            for (first, frames, text) in cuts {
                // Rounded down, so that no event runs past its media.
                let record_frames = convert(frames, source.rate, model.rate).0.max(1);
                let record_first = timeline.frames;
                timeline.frames += record_frames;
                let event =
                    Event { index, source, first, frames, text, record_first, record_frames };
                timeline.events.push(event);
            }
        }
        timeline
    }

    /// For formats whose cuts must fall on the timeline's frames.
    pub(super) fn warn_of_rounding(&self, warnings: &mut Vec<String>) {
        let is_exact =
            |event: &Event, frames| convert(frames, event.source.rate, self.model.rate).1;
        for events in self.events.chunk_by(|a, b| a.index == b.index) {
            if events
                .iter()
                .any(|event| !is_exact(event, event.first) || !is_exact(event, event.frames))
            {
                let fps = self.model.rate.label();
                let what = format!("is cut to whole frames in the {fps} fps timeline");
                warnings.push(warning(events[0].source.clip, &what));
            }
        }
    }
}

/// The frames that a mark covers.
pub(super) fn length(mark: &Mark) -> u64 {
    mark.last_frame.map_or(1, |last| last.saturating_sub(mark.frame).saturating_add(1))
}

/// Frames of one rate as frames of another, rounded down, and whether that is exact.
pub(super) fn convert(frames: u64, Rate(from): Rate, Rate(to): Rate) -> (u64, bool) {
    let above = u128::from(frames) * u128::from(to.numerator()) * u128::from(from.denominator());
    let below = u128::from(to.denominator()) * u128::from(from.numerator());
    ((above / below) as u64, above.is_multiple_of(below))
}
