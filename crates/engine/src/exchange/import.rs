//! Importing a logging sheet.

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use rushes_catalog::{Catalog, ClipId, Edit, Mark, Query, Sort};
use rushes_interchange::{self as interchange, Candidate, Match, Matcher, Row};
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use serde::Serialize;

use crate::annotations::frames_of;
use crate::error::{Error, Result};
use crate::library::Library;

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
fn edit_for(row: Row, found: &Match) -> Edit {
    let mut edit = Edit::default();
    (edit.rating, edit.add_keywords, edit.fields) = (row.rating, row.keywords, row.fields);
    match found.span {
        Some((frame, last)) => edit.add_marks.push(Mark {
            frame,
            last_frame: Some(last),
            text: row.note.unwrap_or_default(),
        }),
        None => edit.add_note = row.note,
    }
    edit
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
            candidates.extend(self.clips(ids).await?.into_iter().map(|clip| Candidate {
                id: clip.id,
                path: clip.location().path(),
                frames: frames_of(&clip),
                timecode: clip.metadata.timecode,
                rate: clip.metadata.video.and_then(|video| video.rate),
                reel: clip.metadata.reel,
            }));
        }
        let find = move || {
            let matcher = Matcher::new(candidates);
            Vec::from_iter(rows.into_iter().map(|row| (matcher.find(&row), row)))
        };
        let (mut report, mut edits) = (Vec::new(), Vec::new());
        // Loading a clip reads its whole log, so it is not done for each row.
        let mut paths = HashMap::new();
        for (found, row) in spawn_decode_at(Priority::Interactive, find).await? {
            let (line, label) = (row.line, row.label.clone());
            let edit = found.map(|found| (found.clip, edit_for(row, &found)));
            report.push(match edit.and_then(|it| it.1.fault().map_or(Ok(it), Err)) {
                Ok((clip, edit)) => {
                    edits.push((clip, edit));
                    let path = match paths.entry(clip) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(self.clip(clip).await?.location().path()),
                    };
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
