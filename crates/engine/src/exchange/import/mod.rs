//! Importing a logging sheet.

mod entries;
mod matching;
mod request;

use std::collections::HashSet;

use rushes_catalog::{ClipId, Effect};
use rushes_interchange::Sheet;
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use serde::Serialize;

pub use self::request::ImportRequest;
use crate::error::{Error, Result};
use crate::library::Library;

/// What an import did, or would do.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ImportReport {
    /// In the sheet's order.
    pub rows: Vec<ImportedRow>,
    /// How many clips it makes different. With none, there is nothing to undo.
    pub changed_clips: usize,
    /// If the sheet does not say its encoding, some of its text to check the request's by.
    pub encoding_sample: Option<String>,
}

/// What became of one row of a sheet, or would.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ImportedRow {
    /// Its line, from 1.
    pub line: usize,
    /// Its name, or its reel with its number or timecode.
    pub label: String,
    /// The clip that it matches.
    pub clip: Option<ClipId>,
    /// That clip's path.
    pub path: Option<String>,
    /// Why it is refused. It then has no clip.
    pub error: Option<String>,
    /// What it changes in that clip's log.
    pub effects: Vec<Effect>,
}

impl Library {
    /// Matches the rows of a CSV or an ALE to clips and, unless it is a dry run, logs them as one
    /// change.
    ///
    /// The logs change by the rows' effects and by nothing else. While the library stays as it is,
    /// a dry run gives the report that the import will.
    pub async fn import(&self, request: &ImportRequest, bytes: Vec<u8>) -> Result<ImportReport> {
        let ImportRequest { ref name, encoding, is_dry_run, .. } = *request;
        let sheet = spawn_decode_at(Priority::Interactive, move || Sheet::read(&bytes, encoding))
            .await?
            .map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal).at(name))?;

        let (mut rows, mut matched) = (Vec::new(), Vec::new());
        for (row, target) in matching::match_rows(self, request, sheet.rows).await? {
            rows.push(ImportedRow {
                line: row.line,
                label: row.label.clone(),
                clip: target.as_ref().ok().map(|it| it.clip),
                path: target.as_ref().ok().map(|it| it.path.clone()),
                error: target.as_ref().err().cloned(),
                effects: Vec::new(),
            });
            matched.extend(target.map(|target| (row, target)));
        }

        let entries = spawn_decode_at(Priority::Interactive, || entries::entries(matched)).await?;
        let description = format!("importing {}", name.file_name().unwrap_or_default().display());
        let outcomes = self.with_catalog(move |it| it.merge(&description, &entries, is_dry_run));
        for (row, outcome) in rows.iter_mut().filter(|row| row.clip.is_some()).zip(outcomes.await?)
        {
            match outcome {
                Ok(effects) => row.effects = effects,
                Err(reason) => (row.clip, row.path, row.error) = (None, None, Some(reason)),
            }
        }
        let changing = rows.iter().filter(|row| !row.effects.is_empty());
        let changed_clips = changing.map(|row| row.clip).collect::<HashSet<_>>().len();
        Ok(ImportReport { rows, changed_clips, encoding_sample: sheet.encoding_sample })
    }
}
