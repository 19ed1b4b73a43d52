//! Sheets in, and edits and reports out.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rushes_catalog::{Catalog, Clip, ClipId, Edit, Mark, Query, Sort};
use rushes_interchange::{
    self as interchange, Candidate, Exported, Format, MAX_SHEET_BYTES, Match, Matcher, Row,
};
use rushes_runtime::{Priority, spawn_decode_at};
use serde::Serialize;

use crate::error::Result;
use crate::logging::frames_of;
use crate::output::{Destination, Part};
use crate::{Engine, Error, Library};

const CLIPS_AT_ONCE: usize = 1024;
const MOST_CLIPS: usize = 100_000;
/// A report holds every thumbnail, at some 40 kB each.
const MOST_REPORTED_CLIPS: usize = 5000;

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

fn refusal(refusal: interchange::Refusal) -> Error {
    Error::request(refusal.to_string())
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

impl Engine {
    /// Reads a file that is to be [imported](Library::import_sheet).
    pub async fn read_sheet(&self, path: &Path) -> Result<Vec<u8>> {
        let (owned, mut bytes) = (path.to_owned(), Vec::new());
        let read = move || {
            File::open(owned)?
                .take(MAX_SHEET_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
                .map(|_| bytes)
        };
        self.drive_of(path).run(read).await?.map_err(|error| Error::reading(error).at(path))
    }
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
        let rows = rows.map_err(|error| refusal(error).at(name))?;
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
        for (found, row) in spawn_decode_at(Priority::Interactive, find).await? {
            let (line, label) = (row.line, row.label.clone());
            let edit = found.map(|found| (found.clip, edit_for(row, &found)));
            report.push(match edit.and_then(|it| it.1.fault().map_or(Ok(it), Err)) {
                Ok((clip, edit)) => {
                    edits.push((clip, edit));
                    let path = self.clip(clip).await?.location().path().to_string_lossy().into();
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

    /// Writes clips, in the order given, with their logs and proxies.
    pub async fn export(&self, format: Format, title: &str, ids: &[ClipId]) -> Result<Exported> {
        let most = if format == Format::Html { MOST_REPORTED_CLIPS } else { MOST_CLIPS };
        if ids.len() > most {
            let (count, name) = (ids.len(), format.name());
            return Err(Error::request(format!(
                "{count} clips match, and one {name} export holds {most}. Narrow the search"
            )));
        }
        let (mut clips, title) = (Vec::new(), title.to_owned());
        for ids in ids.chunks(CLIPS_AT_ONCE) {
            for clip in self.clips(ids).await? {
                let thumbnail =
                    if format == Format::Html { self.thumbnail(clip.id).await } else { None };
                clips.push(outgoing(clip, thumbnail));
            }
        }
        spawn_decode_at(Priority::Interactive, move || interchange::export(format, &title, &clips))
            .await?
            .map_err(refusal)
    }

    /// Saves an export, whole or not at all, and never over footage or the catalog.
    pub async fn save_export(&self, bytes: Vec<u8>, output: &Path) -> Result<()> {
        let catalog = self.folder.join(crate::library::CATALOG);
        let Destination { path, drive, is_device } =
            Destination::check(&self.engine, &catalog, output).await?;
        let save = move || match is_device {
            true => std::fs::write(&path, bytes).map_err(|error| Error::writing(&path, error)),
            false => Part::save(&path, &bytes),
        };
        drive.run(save).await?
    }
}

fn outgoing(clip: Clip, thumbnail_jpeg: Option<Vec<u8>>) -> interchange::Clip {
    let (location, path) = (clip.location().clone(), clip.location().path());
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into();
    let mark = |Mark { frame, last_frame, text }| interchange::Mark { frame, last_frame, text };
    interchange::Clip {
        name: rushes_media::cards::sequence_name(&path)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(stem),
        status: location.status.name(),
        size_bytes: location.stamp.size_bytes,
        metadata: clip.metadata,
        error: clip.error,
        proxy: clip.proxies.into_iter().next().map(|proxy| proxy.path),
        thumbnail_jpeg,
        rating: clip.log.rating,
        keywords: clip.log.keywords,
        note: clip.log.note,
        fields: clip.log.fields,
        marks: clip.log.marks.into_iter().map(mark).collect(),
        path,
    }
}
