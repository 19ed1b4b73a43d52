//! Exporting clips for editors, spreadsheets and print.

use std::path::Path;

use rushes_catalog::{Clip, ClipId, Mark, Proxy, Status};
use rushes_interchange::{self as interchange, Exported, Format};
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use rushes_worker::storage::Destination;

use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::library::{CATALOG, FoundClip, Library};
use crate::proxies::Editor;
use crate::sources::check_proxies;
use crate::thumbnails::make_due_thumbnails;
use crate::viewing::consult_index;

const CLIPS_AT_ONCE: usize = 1024;
const MOST_CLIPS: usize = 100_000;
/// A report holds every thumbnail, at some 40 kB each.
const MOST_REPORTED_CLIPS: usize = 5000;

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
        self.export_found(request.format, &request.title, found).await
    }

    /// Writes a timeline of cuts, in the order given, and a bin of their clips.
    pub async fn export_cuts(&self, request: &ExportRequest, cuts: &[Cut]) -> Result<Exported> {
        self.export_clips(request, &Vec::from_iter(cuts.iter().map(|it| it.clip.clone()))).await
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
        let ids = Vec::from_iter(found.iter().map(|clip| clip.id));
        let most = if format == Format::Html { MOST_REPORTED_CLIPS } else { MOST_CLIPS };
        if ids.len() > most {
            let (count, name) = (ids.len(), format.name());
            return Err(Error::request(
                format!("{count} clips match, and one {name} export holds {most}"),
                "Narrow the search",
            ));
        }
        check_proxies(self, Some(&ids), self.settings().stall_timeout).await?;
        let (mut clips, title, mut offline) = (Vec::new(), title.to_owned(), 0);
        for some in found.chunks(CLIPS_AT_ONCE) {
            let some = self.found_clips(some).await?;
            if format == Format::Html {
                // After a change of LUT, the app remakes first only those that are on screen.
                let old = some.iter().filter(|it| it.has_old_thumbnail);
                let old = old.map(|it| (it.id, it.thumbnail)).collect();
                make_due_thumbnails(self, old, true, &Default::default(), &drop).await?;
            }
            for mut clip in some {
                if !clip.log.marks.is_empty() {
                    consult_index(self, &mut clip).await;
                }
                let thumbnail = match format {
                    Format::Html => {
                        self.view(clip.id, Some(clip.location().id)).await?.thumbnail().await
                    }
                    _ => None,
                };
                let is_offline = |proxy: &Proxy| proxy.status == Status::Offline;
                offline += usize::from(
                    clip.proxies.is_empty() && clip.absent_proxies.iter().any(is_offline),
                );
                clips.push(outgoing(clip, thumbnail));
            }
        }
        let write = move || interchange::export(format, &title, &clips);
        let written = spawn_decode_at(Priority::Interactive, write).await?;
        let mut exported =
            written.map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal))?;
        if offline > 0 && !matches!(format, Format::Edl | Format::Html) {
            exported.warnings.push(format!("the proxies of {offline} of the clips are on a drive that is away, and are not named"));
        }
        Ok(exported)
    }

    /// Saves an export, whole or not at all, and never over footage or the catalog.
    pub async fn save_export(&self, bytes: Vec<u8>, output: &Path) -> Result<()> {
        let destination =
            Destination::check(self.storage(), &self.folder.join(CATALOG), output).await?;
        Ok(destination.save(bytes).await?)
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
