//! The timeline that goes with trimmed files, and points at them.

use std::path::PathBuf;

use rushes_catalog::{Clip, Status};
use rushes_interchange::{self as interchange, Mark};
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::trim::Trimmed;

use super::gather::Gathered;
use super::order::{Order, OrderedCut};
use super::request::TrimRequest;
use crate::error::{Error, Result};
use crate::library::Library;

const USUAL_TITLE: &str = "Selects";
const MOST_TITLE_CHARS: usize = 50;

/// Where it is and what to know of it, if one was asked for. `made` has each excerpt's file.
pub(super) async fn write_timeline(
    library: &Library,
    request: &TrimRequest,
    order: &Order,
    gathered: &Gathered,
    made: &[Result<Trimmed, rushes_worker::Error>],
) -> Result<Option<(PathBuf, Vec<String>)>> {
    let Some(format) = request.timeline else { return Ok(None) };
    let clips = order.cuts.iter().zip(&gathered.places).filter_map(|(cut, &place)| {
        let clip = &gathered.clips[gathered.excerpts.list[place?].source];
        Some(outgoing(clip, cut, made[place?].as_ref().ok()?))
    });
    let title = Some(request.title.trim()).filter(|it| !it.is_empty()).unwrap_or(USUAL_TITLE);
    let (clips, owned) = (Vec::from_iter(clips), title.to_owned());
    let write = move || interchange::export(format, &owned, &clips);
    let written = spawn_decode_at(Priority::Background, write).await?;
    let exported = written.map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal))?;
    let is_unsafe = |it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it);
    let stem = String::from_iter(title.replace(is_unsafe, "_").chars().take(MOST_TITLE_CHARS));
    let (storage, extension) = (library.storage(), format.extension());
    let path = storage.save_new(&request.out, &stem, extension, exported.bytes).await?;
    Ok(Some((path, exported.warnings)))
}

/// The trimmed file as a clip with its source's log, and the cut as its one select.
fn outgoing(clip: &Clip, cut: &OrderedCut, file: &Trimmed) -> interchange::Clip {
    let (log, held) = (clip.log.clone(), file.first_frame..=file.last_frame);
    let markers =
        log.marks.into_iter().filter(|it| it.last_frame.is_none() && held.contains(&it.frame));
    let markers = markers.map(|it| Mark {
        frame: it.frame - file.first_frame,
        last_frame: None,
        text: it.text,
    });
    let select = Mark {
        frame: cut.first_frame - file.first_frame,
        last_frame: Some(
            cut.last_frame.unwrap_or(u64::MAX).min(file.last_frame) - file.first_frame,
        ),
        text: cut.text.clone(),
    };
    interchange::Clip {
        name: file.path.file_stem().unwrap_or_default().to_string_lossy().into(),
        path: file.path.clone(),
        status: Status::Online.name(),
        metadata: file.metadata.clone(),
        rating: log.rating,
        keywords: log.keywords,
        note: log.note,
        fields: log.fields,
        marks: markers.chain([select]).collect(),
        ..Default::default()
    }
}
