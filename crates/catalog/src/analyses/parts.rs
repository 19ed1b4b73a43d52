//! The parts that a clip has now, and where each lies in it.

use rushes_media::{Content, Metadata, TakePart};
use rusqlite::{Connection, OptionalExtension};

use super::spans::{Bounds, Stretch, TakeTime};
use crate::annotations::{SoundPair, log_column};
use crate::columns::{content_bytes, content_column, json_column};
use crate::error::Result;
use crate::ids::ClipId;

pub(crate) type PartId = i64;

/// A clip, as far as its results depend on it.
pub(crate) struct Take {
    pub(crate) clip: ClipId,
    pub(crate) content: Content,
    pub(crate) metadata: Metadata,
    /// Speech is heard in the sound that it is synced to.
    pub(crate) pair: Option<SoundPair>,
    /// In order. There is always one.
    pub(crate) parts: Vec<Part>,
}

/// One of a take's parts.
pub(crate) struct Part {
    /// What it is known by in every clip that has it.
    pub(crate) key: Vec<u8>,
    pub(crate) start: TakeTime,
    /// Where the next starts.
    pub(crate) end: Option<TakeTime>,
    /// For a sequence, the number of its first frame and how many it has.
    pub(crate) numbers: Option<(i64, i64)>,
    has_picture: bool,
}

impl Take {
    pub(crate) fn load(sql: &Connection, clip: ClipId) -> Result<Option<Self>> {
        let mut select = sql.prepare_cached(
            "SELECT fingerprint, metadata, (SELECT own.log FROM clips WHERE id = own.sound_id)
             FROM clips AS own WHERE id = ?",
        )?;
        let row = select.query_row([clip], |it| {
            Ok((content_column(it, 0)?, json_column(it, 1)?, log_column(it, 2)?))
        });
        Ok(row.optional()?.map(|(content, metadata, log)| Self {
            clip,
            content,
            pair: log.and_then(|log| log.pair(&metadata)),
            parts: parts_of(content, &metadata),
            metadata,
        }))
    }

    pub(crate) fn has_chapters(&self) -> bool {
        self.parts.len() > 1
    }

    /// What a stretch covers of one of its parts.
    pub(crate) fn covered(&self, part: &Part, stretch: Stretch) -> Option<Bounds> {
        let Stretch { start, end } = stretch;
        let is_after_it = |at: &TakeTime| part.end.is_some_and(|end| at.frame >= end.frame);
        // Only frames say exactly where chapters meet.
        let is_from_start = self.has_chapters() && start.frame <= part.start.frame;
        let ends_before =
            part.start.frame > 0 && end.is_some_and(|it| it.frame <= part.start.frame);
        (!is_after_it(&start) && !ends_before).then(|| Bounds {
            start: if is_from_start { TakeTime::default() } else { start.since(part.start) },
            end: end.filter(|it| !is_after_it(it)).map_or(TakeTime::END, |it| it.since(part.start)),
        })
    }
}

impl Part {
    /// Sound alone is counted at 25 frames a second, as its marks are.
    pub(crate) fn with_frame(&self, at: TakeTime) -> TakeTime {
        let counted = TakeTime { frame: at.time_us.max(0).cast_unsigned() / 40_000, ..at };
        if self.has_picture { at } else { counted }
    }

    pub(crate) fn has(&self, frame: u64) -> bool {
        frame >= self.start.frame && self.end.is_none_or(|end| frame < end.frame)
    }
}

/// The catalog has no frame index, so a chapter's start time is reckoned from the rate. It is taken
/// off the times that are stored and put on again, so they come back as they were given.
fn parts_of(content: Content, metadata: &Metadata) -> Vec<Part> {
    let fps = metadata.video.as_ref().and_then(|video| video.rate).map(|rate| rate.fps());
    let listed = Vec::from_iter(metadata.part_list.iter().filter(|part| part.frames > 0));
    let (Some(fps), [_, _, ..]) = (fps, &listed[..]) else {
        let is_sequence = |it: &&&TakePart| it.fingerprint.is_none() && it.number == 0;
        let sequence = listed.first().filter(is_sequence);
        let numbers = sequence.map(|it| (it.first_frame.cast_signed(), it.frames.cast_signed()));
        return vec![Part {
            key: content_bytes(content),
            start: TakeTime::default(),
            end: None,
            numbers,
            has_picture: metadata.video.is_some(),
        }];
    };
    let at = |frame: u64| TakeTime { frame, time_us: (frame as f64 * 1e6 / fps).round() as i64 };
    let mut next = 0u64;
    let mut parts = Vec::from_iter(listed.into_iter().map(|part| {
        let start = at(next);
        next = next.saturating_add(part.frames);
        // A damaged one is known only within this state of its take.
        let unfinished =
            || [content_bytes(content), part.number.to_be_bytes().into(), vec![0]].concat();
        let key = part.fingerprint.map_or_else(unfinished, |it| it.0.into());
        Part { key, start, end: Some(at(next)), numbers: None, has_picture: true }
    }));
    parts.last_mut().into_iter().for_each(|last| last.end = None);
    parts
}

/// The stored part that a clip has at a place, if that has any results.
pub(crate) fn linked(sql: &Connection, clip: ClipId, part: &Part) -> Result<Option<PartId>> {
    let mut select =
        sql.prepare_cached("SELECT part_id FROM clip_parts WHERE clip_id = ? AND start_frame = ?")?;
    Ok(select.query_row((clip, part.start.frame.cast_signed()), |row| row.get(0)).optional()?)
}
