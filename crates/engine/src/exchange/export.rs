//! Exporting clips for editors, spreadsheets and print.

use std::collections::HashSet;
use std::path::Path;

use rushes_catalog::ClipId;
use rushes_interchange::{Exported, Format};
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use rushes_worker::storage::Destination;

use super::handover::{Handover, MOST_REPORTED_CLIPS};
use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::library::{CATALOG, FoundClip, Library};
use crate::proxies::Editor;
use crate::sources::check_proxies;
use crate::thumbnails::make_due_thumbnails;
use crate::viewing::consult_index;

const CLIPS_AT_ONCE: usize = 1024;
const MOST_CLIPS: usize = 100_000;

/// What to export.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportRequest {
    /// The format.
    pub format: Format,
    /// The name of the bin, the sequence or the report.
    pub title: String,
    /// The editor that will read it.
    pub editor: Option<Editor>,
}

impl ExportRequest {
    /// It is for no editor in particular.
    pub fn new(format: Format, title: String) -> Self {
        Self { format, title, editor: None }
    }
}

impl Library {
    /// Writes clips with their selects, in the order given.
    pub async fn export_clips(
        &self,
        request: &ExportRequest,
        found: &[FoundClip],
    ) -> Result<Exported> {
        export(self, request, found, None).await
    }

    /// Writes a timeline of cuts, in the order given, and a bin of their clips in order of first use.
    pub async fn export_cuts(&self, request: &ExportRequest, cuts: &[Cut]) -> Result<Exported> {
        export(self, request, &Cut::clips_of(cuts), Some(cuts)).await
    }

    /// Writes clips, in the order given, with their logs and proxies.
    pub async fn export(&self, format: Format, title: &str, ids: &[ClipId]) -> Result<Exported> {
        self.export_found(format, title, &Vec::from_iter(ids.iter().copied().map(Into::into))).await
    }

    /// The same, each by the name and the path of the copy that was found.
    pub async fn export_found(
        &self,
        format: Format,
        title: &str,
        found: &[FoundClip],
    ) -> Result<Exported> {
        self.export_clips(&ExportRequest::new(format, title.into()), found).await
    }

    /// Saves an export, whole or not at all, and never over footage or the catalog.
    pub async fn save_export(&self, bytes: Vec<u8>, output: &Path) -> Result<()> {
        let destination =
            Destination::check(self.storage(), &self.folder.join(CATALOG), output).await?;
        Ok(destination.save(bytes).await?)
    }
}

/// Without `cuts`, the timeline has each clip's selects.
async fn export(
    library: &Library,
    request: &ExportRequest,
    found: &[FoundClip],
    cuts: Option<&[Cut]>,
) -> Result<Exported> {
    let (format, ids) = (request.format, Vec::from_iter(found.iter().map(|clip| clip.id)));
    let most = if format == Format::Html { MOST_REPORTED_CLIPS } else { MOST_CLIPS };
    let pictures =
        if ids.len() > most { library.without_sound_files(found).await?.len() } else { ids.len() };
    if pictures > most {
        let cause = format!("{pictures} clips match, and {} holds {most}", format.description());
        return Err(Error::request(cause, "Narrow the search"));
    }
    check_proxies(library, Some(&ids), library.settings().stall_timeout).await?;
    let is_part = |cut: &&Cut| cut.first_frame > 0 || cut.last_frame.is_some();
    let in_part =
        HashSet::<_>::from_iter(cuts.into_iter().flatten().filter(is_part).map(|it| it.clip.id));
    let mut handover = Handover::new(format, request.editor);
    for some in found.chunks(CLIPS_AT_ONCE) {
        let some = library.found_clips(some).await?;
        if format == Format::Html {
            // After a change of LUT, the app remakes first only those that are on screen.
            let old = some.iter().filter(|it| it.has_old_thumbnail);
            let old = old.map(|it| (it.id, it.thumbnail)).collect();
            make_due_thumbnails(library, old, true, &Default::default(), &drop).await?;
        }
        for mut clip in some {
            if !clip.log.marks.is_empty() || in_part.contains(&clip.id) {
                consult_index(library, &mut clip).await;
            }
            handover.add(library, clip).await?;
        }
    }
    handover.add_synced_sound(library).await?;
    if let Some(cuts) = cuts {
        handover.set_cuts(cuts);
    }
    let title = request.title.clone();
    let write = move || handover.write(&title);
    let written = spawn_decode_at(Priority::Interactive, write).await?;
    written.map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal))
}
