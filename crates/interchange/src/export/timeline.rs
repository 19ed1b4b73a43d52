//! Lays the pieces of the cuts one after another.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use rushes_media::Timecode;

use super::bin::{Bin, Piece};
use super::source::{Source, warning};
use crate::Mark;
use crate::clock::{convert, convert_up};

/// A cut, or as much of it as one file has.
pub(super) struct Event<'a> {
    /// The source's position in the export.
    pub index: usize,
    pub source: &'a Source<'a>,
    pub first: u64,
    pub frames: u64,
    /// The cut's own text.
    pub text: &'a str,
    /// Where it starts and how long it lasts, in the timeline's frames.
    pub record_first: u64,
    pub record_frames: u64,
}

impl Event<'_> {
    /// The frames of its source that it takes.
    pub(super) fn taken(&self) -> Range<u64> {
        self.first..self.first + self.frames
    }

    pub(super) fn markers(&self) -> impl Iterator<Item = &Mark> {
        let inside = self.taken();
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
    /// The bin must have a picture.
    pub(super) fn new(bin: &'a Bin<'a>) -> Self {
        let (mut counts, sources) = (HashMap::<_, usize>::new(), &bin.sources);
        for source in sources.iter().filter(|source| source.is_first_of_clip()) {
            *counts.entry(source.rate).or_default() += 1;
        }
        let model = sources.iter().rev().max_by_key(|source| counts.get(&source.rate));
        let model = model.unwrap_or(&sources[0]);
        let start = Timecode::from_label([1, 0, 0, 0], model.rate, model.start.is_drop_frame());
        let mut timeline =
            Self { model, start: start.unwrap_or(model.start), events: Vec::new(), frames: 0 };
        for Piece { source: index, frames, text, .. } in &bin.pieces {
            let (index, first, frames) = (*index, frames.start, frames.end - frames.start);
            let (source, record_first) = (&sources[index], timeline.frames);
            // An in point is rounded up and a length down, and no event may run past its media.
            let room = (convert(source.frames, source.rate, model.rate).0)
                .saturating_sub(convert_up(first, source.rate, model.rate));
            let record_frames = convert(frames, source.rate, model.rate).0.max(1).min(room);
            timeline.frames += record_frames;
            let event = Event { index, source, first, frames, text, record_first, record_frames };
            timeline.events.push(event);
        }
        timeline
    }

    /// For formats whose cuts must fall on the timeline's frames. What fills none is left out.
    pub(super) fn on_whole_frames(bin: &'a Bin<'a>, warnings: &mut Vec<String>) -> Self {
        let mut timeline = Self::new(bin);
        let rate = timeline.model.rate;
        let is_rounded = |event: &&Event| {
            [event.first, event.frames].iter().any(|&it| !convert(it, event.source.rate, rate).1)
        };
        let rounded = timeline.events.iter().filter(is_rounded).map(|event| event.index);
        let what = format!("is cut to whole frames in the {} fps timeline", rate.label());
        let rounded = BTreeSet::from_iter(rounded).into_iter();
        warnings.extend(rounded.map(|index| warning(&bin.sources[index].path, &what)));
        timeline.events.retain(|event| event.record_frames > 0);
        timeline
    }
}

/// The frames that a mark covers.
pub(super) fn length(mark: &Mark) -> u64 {
    mark.last_frame.map_or(1, |last| last.saturating_sub(mark.frame).saturating_add(1))
}
