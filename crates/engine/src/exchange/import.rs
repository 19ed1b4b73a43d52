//! Importing a logging sheet.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use rushes_catalog::{Catalog, Clip, ClipId, Edit, Mark, Query, Sort};
use rushes_interchange::{self as interchange, Candidate, Match, Matcher, Row};
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use serde::Serialize;

use crate::annotations::frames_of;
use crate::error::{Error, Result};
use crate::library::Library;
use crate::viewing::consult_index;

const CLIPS_AT_ONCE: usize = 1024;

/// What became of one row of a sheet, or would.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ImportedRow {
    /// Its line, from 1.
    pub line: usize,
    /// Its name, or its reel and timecode.
    pub label: String,
    /// The clip that it matches.
    pub clip: Option<ClipId>,
    /// That clip's path.
    pub path: Option<String>,
    /// Why it matches none.
    pub error: Option<String>,
}

/// A row that names part of a clip is a select, and its note is about that part.
fn edit_for(row: Row, span: Option<(u64, u64)>) -> Edit {
    let mut edit = Edit::default();
    (edit.rating, edit.add_keywords, edit.fields) = (row.rating, row.keywords, row.fields);
    match span {
        Some((frame, last)) => edit.add_marks.push(Mark {
            frame,
            last_frame: Some(last),
            text: row.note.unwrap_or_default(),
        }),
        None => edit.add_note = row.note,
    }
    edit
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

impl Library {
    /// Matches the rows of a CSV or an ALE to the clips that a query finds and, unless it is a dry
    /// run, logs them as one change.
    pub async fn import_sheet(
        &self,
        name: &Path,
        bytes: Vec<u8>,
        within: Query,
        is_dry_run: bool,
    ) -> Result<Vec<ImportedRow>> {
        let rows =
            spawn_decode_at(Priority::Interactive, move || interchange::read_sheet(&bytes)).await?;
        let rows =
            rows.map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal).at(name))?;
        let mut candidates = Vec::new();
        for ids in
            self.search(within, Sort::default(), 0, usize::MAX).await?.ids.chunks(CLIPS_AT_ONCE)
        {
            candidates.extend(self.clips(ids).await?.into_iter().map(candidate));
        }
        let find = move || {
            let matcher = Matcher::new(candidates);
            Vec::from_iter(rows.into_iter().map(|row| (matcher.find(&row), row)))
        };
        let (mut report, mut edits) = (Vec::new(), Vec::new());
        // Loading a clip reads its whole log, so it is not done for each row.
        let (mut clips, mut indexed) = (HashMap::new(), HashSet::new());
        for (found, row) in spawn_decode_at(Priority::Interactive, find).await? {
            let (line, label) = (row.line, row.label.clone());
            let edit = match found {
                Ok(Match { clip: id, span, .. }) => {
                    let clip = match clips.entry(id) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(self.clip(id).await?),
                    };
                    if span.is_some() && indexed.insert(id) {
                        consult_index(self, clip).await;
                    }
                    let edit = edit_for(row, span.map(|it| frames_between(clip, it).unwrap_or(it)));
                    edit.fault().map_or(Ok((id, clip.location().path(), edit)), Err)
                }
                Err(reason) => Err(reason),
            };
            report.push(match edit {
                Ok((clip, path, edit)) => {
                    edits.push((clip, edit));
                    let path = path.to_string_lossy().into();
                    ImportedRow { line, label, clip: Some(clip), path: Some(path), error: None }
                }
                Err(reason) => {
                    ImportedRow { line, label, clip: None, path: None, error: Some(reason) }
                }
            });
        }
        if !is_dry_run {
            let description =
                format!("importing {}", name.file_name().unwrap_or_default().display());
            self.with_catalog(move |it: &Catalog| {
                it.edit(&description, edits.iter().map(|(clip, edit)| (*clip, edit)))
            })
            .await?;
        }
        Ok(report)
    }
}
