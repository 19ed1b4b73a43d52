//! The timeline that goes with trimmed files, and points at them.

use std::collections::HashMap;
use std::path::PathBuf;

use rushes_catalog::{Clip, Status};
use rushes_interchange::{self as interchange, Cut, ExportOptions, Mark};
use rushes_media::Timeline;
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::trim::Trimmed;

use super::gather::Gathered;
use super::order::Order;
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
    let (mut clips, mut cuts, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for (cut, &place) in order.cuts.iter().zip(&gathered.places) {
        let Some((place, Ok(file))) = place.map(|place| (place, &made[place])) else { continue };
        let at = *places.entry(&file.path).or_insert_with(|| {
            clips.push(outgoing(&gathered.clips[gathered.excerpts.list[place].source], file));
            clips.len() - 1
        });
        let last = cut.last_frame.map(|last| last.min(file.last_frame) - file.first_frame);
        cuts.push(Cut::new(at, cut.first_frame - file.first_frame, last, cut.text.clone()));
    }
    let title = Some(request.title.trim()).filter(|it| !it.is_empty()).unwrap_or(USUAL_TITLE);
    let (mut options, owned) = (ExportOptions::default(), title.to_owned());
    (options.cuts, options.editor) = (Some(cuts), request.editor);
    let write = move || interchange::export_with(format, &owned, &clips, &options);
    let written = spawn_decode_at(Priority::Background, write).await?;
    let exported = written.map_err(|refusal| Error::without_remedy(ErrorKind::Request, refusal))?;
    let is_unsafe = |it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it);
    let stem = String::from_iter(title.replace(is_unsafe, "_").chars().take(MOST_TITLE_CHARS));
    let (storage, extension) = (library.storage(), format.extension());
    let path = storage.save_new(&request.out, &stem, extension, exported.bytes).await?;
    Ok(Some((path, exported.warnings)))
}

/// The trimmed file as a clip with its source's log, and the markers that it holds.
fn outgoing(clip: &Clip, file: &Trimmed) -> interchange::Clip {
    let (log, held) = (clip.log.clone(), file.first_frame..=file.last_frame);
    let markers =
        log.marks.into_iter().filter(|it| it.last_frame.is_none() && held.contains(&it.frame));
    let markers = markers.map(|it| Mark {
        frame: it.frame - file.first_frame,
        last_frame: None,
        text: it.text,
    });
    // An uneven clip is counted at one rate in all of its files, which is that of their timecode.
    let mut metadata = file.metadata.clone();
    if let (Some(video), Some(source), Some(durations_us)) =
        (&mut metadata.video, &clip.metadata.video, &file.durations_us)
    {
        (video.rate, video.variable_rate) = (source.rate, source.variable_rate);
        video.timeline = Some(Timeline::new(durations_us.iter().copied()));
    }
    interchange::Clip {
        name: file.path.file_stem().unwrap_or_default().to_string_lossy().into(),
        path: file.path.clone(),
        status: Status::Online.name(),
        metadata,
        rating: log.rating,
        keywords: log.keywords,
        note: log.note,
        fields: log.fields,
        marks: markers.collect(),
        ..Default::default()
    }
}
