//! From an order to what a worker is given.

use std::collections::HashMap;

use rushes_catalog::Clip;
use rushes_worker::ErrorKind;
use rushes_worker::jobs::{Excerpt, Excerpts, Source};

use super::order::{Order, OrderedClip};
use super::request::MediaRequest;
use crate::error::{Error, Result};
use crate::library::{Library, awaits_drive, check_readable, first_reachable, job_input, luts};
use crate::proxies::{LutChoice, name_of};

/// It leaves room in a file's name for frame numbers and a fingerprint.
const MOST_NAME_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Gathered {
    pub(super) excerpts: Excerpts,
    /// For each of its sources.
    pub(super) clips: Vec<Clip>,
    /// For each cut of the order, its excerpt, unless its clip cannot be had.
    pub(super) places: Vec<Option<usize>>,
    /// Why clips are left out.
    pub(super) failures: Vec<Error>,
    /// The same for those that will do when their drives are back.
    pub(super) absences: Vec<Error>,
}

pub(super) async fn gather(library: &Library, order: &Order) -> Result<Gathered> {
    let (mut gathered, mut sources) = (Gathered::default(), Vec::new());
    for ordered in &order.clips {
        sources.push(gathered.add_source(library, ordered, &order.request).await?);
    }
    // A select that comes twice is trimmed once.
    let (mut known, list) = (HashMap::new(), &mut gathered.excerpts.list);
    for cut in &order.cuts {
        let (first, last) = (cut.first_frame, cut.last_frame.unwrap_or(u64::MAX));
        gathered.places.push(sources[cut.clip].map(|source| {
            let mut add = |first_frame, last_frame| {
                list.push(Excerpt { source, first_frame, last_frame });
                list.len() - 1
            };
            let MediaRequest::Trim(request) = &order.request else { return add(first, last) };
            let handles = u64::from(request.handles);
            let (first, last) = (first.saturating_sub(handles), last.saturating_add(handles));
            *known.entry((source, first, last)).or_insert_with(|| add(first, last))
        }));
    }
    Ok(gathered)
}

impl Gathered {
    /// Its place among the sources, unless it is left out.
    async fn add_source(
        &mut self,
        library: &Library,
        ordered: &OrderedClip,
        request: &MediaRequest,
    ) -> Result<Option<usize>> {
        let (found, sound) = (ordered.clip.found(), request.sound());
        let Some(clip) = library.clips(&[found.id]).await?.pop() else {
            let cause = format!("clip {} is no longer in the library", found.id);
            self.failures.push(Error::request(cause, "Choose the selects again"));
            return Ok(None);
        };
        let clip = clip.seen_as(&found.copy);
        let source = source_of(&clip, ordered).map_err(|error| (error, awaits_drive(&clip)));
        let sound_is_there = sound.check(&clip).map_err(|error| (error, sound.awaits_drive(&clip)));
        let mut source = match (source, sound_is_there) {
            (Ok(source), Ok(())) => source,
            (Err((error, is_on_shelf)), _) | (_, Err((error, is_on_shelf))) => {
                let is_away = error.kind() == ErrorKind::Unavailable && is_on_shelf;
                let list = if is_away { &mut self.absences } else { &mut self.failures };
                list.push(error.at(&clip.location().path()));
                return Ok(None);
            }
        };
        (source.index_file, source.sound) = (Some(library.index_file(&clip)), sound.carried(&clip));
        if let MediaRequest::Render(request) = request {
            let lut = match request.lut {
                LutChoice::Own => clip.lut.clone(),
                LutChoice::None => None,
                LutChoice::This(id) => luts::label(library, Some(id)).await?,
            };
            source.lut = luts::table(library, lut.as_ref()).await?.map(|table| table.cube);
            source.burn_in = request.burn_in.as_ref().map(|it| it.text_for(&clip, &source.name));
        }
        self.excerpts.sources.push(source);
        self.clips.push(clip);
        Ok(Some(self.clips.len() - 1))
    }
}

fn source_of(clip: &Clip, ordered: &OrderedClip) -> Result<Source> {
    check_readable(clip)?;
    if clip.content().fingerprint.to_string() != ordered.fingerprint {
        return Err(Error::request(
            "it has changed since this was queued",
            "Choose the selects again",
        ));
    }
    let (first, others) = (first_reachable(clip)?, clip.reachable_copies().skip(1));
    let mut name = name_of(&clip.location().path()).to_string_lossy().into_owned();
    name.truncate(name.floor_char_boundary(MOST_NAME_BYTES));
    Ok(Source::new(job_input(clip, first), others.map(|copy| job_input(clip, copy)), name)?)
}
