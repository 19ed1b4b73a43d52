//! Exporting clips for editors, spreadsheets and print.

use std::path::Path;

use rushes_catalog::{Clip, ClipId, Mark};
use rushes_interchange::{self as interchange, Exported, Format};
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use rushes_worker::storage::Destination;

use crate::error::{Error, Result};
use crate::library::{CATALOG, Library};

const CLIPS_AT_ONCE: usize = 1024;
const MOST_CLIPS: usize = 100_000;
/// A report holds every thumbnail, at some 40 kB each.
const MOST_REPORTED_CLIPS: usize = 5000;

impl Library {
    /// Writes clips, in the order given, with their logs and proxies.
    pub async fn export(&self, format: Format, title: &str, ids: &[ClipId]) -> Result<Exported> {
        let most = if format == Format::Html { MOST_REPORTED_CLIPS } else { MOST_CLIPS };
        if ids.len() > most {
            let (count, name) = (ids.len(), format.name());
            return Err(Error::request(
                format!("{count} clips match, and one {name} export holds {most}"),
                "Narrow the search",
            ));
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
            .map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal))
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
