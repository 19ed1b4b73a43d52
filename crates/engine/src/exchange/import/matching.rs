//! Finds the clip, and the frames of it, that each row of a sheet means.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};

use rushes_catalog::{Clip, ClipId, Sort};
use rushes_interchange::{Candidate, Match, Matcher, Row};
use rushes_media::{Chapter, Recording, Timecode};
use rushes_runtime::{Priority, spawn_decode_at};

use super::request::ImportRequest;
use crate::annotations::frames_of;
use crate::error::Result;
use crate::exchange::sound_files::{self, is_sound};
use crate::library::Library;
use crate::viewing::consult_index;

const CLIPS_AT_ONCE: usize = 1024;

/// What a row is about.
pub(super) struct Target {
    pub(super) clip: ClipId,
    pub(super) path: String,
    /// The first and last frame, if it is about only a part.
    pub(super) select: Option<(u64, u64)>,
}

/// Each row with its target, or why it has none.
pub(super) async fn match_rows(
    library: &Library,
    request: &ImportRequest,
    rows: Vec<Row>,
) -> Result<Vec<(Row, Result<Target, String>)>> {
    let found = library.search(request.within.clone(), Sort::default(), 0, usize::MAX).await?;
    let (mut candidates, mut takes, mut sounds) = (Vec::new(), Vec::new(), Vec::new());
    for ids in found.ids.chunks(CLIPS_AT_ONCE) {
        for clip in library.clips(ids).await? {
            if is_sound(&clip) {
                sounds.push(sound_candidates(&clip));
                continue;
            }
            takes.extend(Some(chapters(&clip)).filter(|chapters| !chapters.is_empty()));
            candidates.push(candidate(clip));
        }
    }
    let find = move || {
        let matcher = Matcher::with_chapters(candidates, takes).with_sounds(sounds);
        Vec::from_iter(rows.into_iter().map(|row| (matcher.find(&row), row)))
    };
    // Loading a clip reads its whole log, so it is not done for each row.
    let (mut clips, mut indexed, mut matched) = (HashMap::new(), HashSet::new(), Vec::new());
    for (found, row) in spawn_decode_at(Priority::Interactive, find).await? {
        let target = match found {
            Ok(Match { clip: id, span }) => {
                let clip = match clips.entry(id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(library.clip(id).await?),
                };
                let span = span.filter(|_| !request.no_selects);
                if span.is_some() && indexed.insert(id) {
                    consult_index(library, clip).await;
                }
                let select = match is_sound(clip) {
                    true => span.and_then(|labels| sound_between(clip, labels)),
                    false => span.map(|ticks| frames_between(clip, ticks).unwrap_or(ticks)),
                };
                Ok(Target {
                    clip: id,
                    path: clip.location().path().to_string_lossy().into(),
                    select,
                })
            }
            Err(reason) => Err(reason),
        };
        matched.push((row, target));
    }
    Ok(matched)
}

/// A sheet's times are matched in ticks of the clip's clock.
fn candidate(clip: Clip) -> Candidate {
    let rate = clip.metadata.clock_rate();
    let ticks = |frames| match clip.metadata.video.as_ref().zip(rate) {
        Some((video, rate)) => video.clock_frame(frames, rate),
        None => frames,
    };
    Candidate {
        id: clip.id,
        path: clip.location().path(),
        frames: frames_of(&clip).map(ticks),
        timecode: clip.metadata.timecode,
        rate,
        reel: clip.metadata.reel,
    }
}

/// An ALE has a row for each.
fn chapters(clip: &Clip) -> Vec<Candidate> {
    let candidate = |Chapter { path, frames, metadata, .. }| Candidate {
        id: clip.id,
        path,
        frames: Some(frames),
        timecode: metadata.timecode,
        rate: metadata.clock_rate(),
        reel: metadata.reel,
    };
    clip.metadata.chapters(&clip.location().path()).into_iter().map(candidate).collect()
}

/// The frames that show from one such tick to another.
fn frames_between(clip: &Clip, (first, last): (u64, u64)) -> Option<(u64, u64)> {
    let (video, rate) = clip.metadata.video.as_ref().zip(clip.metadata.clock_rate())?;
    let first = video.frame_at(first, rate)?;
    let end = match video.frame_at(last + 1, rate) {
        Some(next) => next + u64::from(video.clock_frame(next, rate) <= last),
        None => frames_of(clip)?,
    };
    Some((first, end.max(first + 1) - 1))
}

/// A sound's timecode and its length in frames of that. At a rate that was only assumed, a sheet's
/// labels would not be these.
fn sound_clock(clip: &Clip) -> Option<(Timecode, u64)> {
    let is_stated = clip.metadata.recording.as_ref().is_none_or(|it| it.has_timecode_rate);
    let timecode = clip.metadata.timecode.filter(|_| is_stated)?;
    Some((timecode, (clip.metadata.duration_s? * timecode.rate().fps()) as u64))
}

/// One for each of a take's files.
fn sound_candidates(clip: &Clip) -> Vec<Candidate> {
    let (timecode, frames) = sound_clock(clip).unzip();
    let (reel, rate) = (&clip.metadata.reel, timecode.map(Timecode::rate));
    let paths = [clip.location().path()].into_iter().chain(sound_files::later_files(clip));
    paths
        .map(|path| Candidate { id: clip.id, path, reel: reel.clone(), timecode, rate, frames })
        .collect()
}

/// The frames of a sound's marks from one label to another, or `None` for all of it: it starts and
/// ends inside frames, which a report may round either way.
fn sound_between(clip: &Clip, (first, last): (u64, u64)) -> Option<(u64, u64)> {
    let (timecode, labels) = sound_clock(clip)?;
    let scale = Recording::USUAL_RATE.fps() / timecode.rate().fps();
    let [from, end] = [first, last + 1].map(|label| (label as f64 * scale).round() as u64);
    (first > 1 || last + 2 < labels).then(|| (from, end.max(from + 1) - 1))
}
