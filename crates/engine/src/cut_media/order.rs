//! A request and its cuts, as the queue keeps them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rushes_catalog::Catalog;
use rushes_catalog::jobs::{Added, BatchRequest, OutputFolder};
use rushes_worker::jobs::is_sealed;
use rushes_worker::jobs::render::check_output;
use rushes_worker::storage::card::card_around;
use serde::{Deserialize, Serialize};

use super::request::{MediaRequest, RenderRequest};
use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::jobs::options_of;
use crate::library::{Library, StoredClip, luts};
use crate::proxies::{LutChoice, mount_point_for};
use crate::sources::real_path;

/// All of a job's cuts are in memory at once, and in one row of the catalog.
const MOST_CUTS: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) request: MediaRequest,
    pub(super) clips: Vec<OrderedClip>,
    pub(super) cuts: Vec<OrderedCut>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OrderedClip {
    #[serde(flatten)]
    pub(super) clip: StoredClip,
    /// What the frames were counted in.
    pub(super) fingerprint: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OrderedCut {
    /// Its place among the clips.
    pub(super) clip: usize,
    pub(super) first_frame: u64,
    pub(super) last_frame: Option<u64>,
    pub(super) text: String,
}

impl Order {
    pub(super) fn of_batch(batch: &BatchRequest) -> Result<Self> {
        let mut order: Self = options_of(batch)?;
        *order.request.output_mut() = batch.inputs.first().cloned().unwrap_or_default();
        Ok(order)
    }

    /// `output` is the request's, with its links resolved.
    async fn new(
        library: &Library,
        request: MediaRequest,
        output: &Path,
        cuts: &[Cut],
    ) -> Result<Self> {
        let (mut order, mut places) =
            (Self { request, clips: vec![], cuts: vec![] }, HashMap::new());
        let card = card_around(output, None);
        for Cut { clip: found, first_frame, last_frame, text } in cuts.iter().cloned() {
            let clip = *places.entry(found.id).or_insert(order.clips.len());
            if clip == order.clips.len() {
                let loaded = library.clip(found.id).await?.seen_as(&found.copy);
                let path = loaded.location().path();
                if let Some(card) = card.filter(|card| path.starts_with(card)) {
                    let cause = format!("that is in the camera card {}", card.display());
                    return Err(Error::request(cause, "Choose another folder").at(output));
                }
                if cuts.len() > 1
                    && last_frame.is_none()
                    && is_earlier_output(library, path, output).await
                {
                    places.remove(&found.id);
                    continue;
                }
                let fingerprint = loaded.content().fingerprint.to_string();
                order.clips.push(OrderedClip { clip: (&found).into(), fingerprint });
            }
            order.cuts.push(OrderedCut { clip, first_frame, last_frame, text });
        }
        Ok(order)
    }
}

/// What an earlier run wrote among the footage has been listed as footage since.
async fn is_earlier_output(library: &Library, clip: PathBuf, output: &Path) -> bool {
    (clip == output || clip.parent() == Some(output))
        && library.storage().drive_of(output).run(move || is_sealed(&clip)).await == Ok(true)
}

/// A folder or a query lists sound files with the pictures, though nobody meant to choose them.
async fn without_whole_sound_files(library: &Library, cuts: &[Cut]) -> Result<Vec<Cut>> {
    let pictures = library.without_sound_files(&Cut::clips_of(cuts)).await?;
    let pictures: HashSet<_> = pictures.iter().map(|it| it.id).collect();
    let is_kept = |cut: &&Cut| cut.last_frame.is_some() || pictures.contains(&cut.clip.id);
    let kept = Vec::from_iter(cuts.iter().filter(is_kept).cloned());
    if kept.is_empty() && !cuts.is_empty() {
        let cause = "only sound files are chosen, and they have no picture";
        return Err(Error::request(cause, "Choose the pictures that go with them"));
    }
    Ok(kept)
}

/// Adds one job, unless it is plain that it would fail. With an owner, it is kept for that process.
pub(crate) async fn queue_media(
    library: &Library,
    cuts: &[Cut],
    mut request: MediaRequest,
    owner: Option<String>,
) -> Result<Added> {
    let cuts = &without_whole_sound_files(library, cuts).await?;
    if !(1..=MOST_CUTS).contains(&cuts.len()) {
        let cause = format!("there are {} selects and clips to take", cuts.len());
        return Err(Error::request(cause, format!("Choose from 1 to {MOST_CUTS}")));
    }
    let output = std::path::absolute(request.output());
    *request.output_mut() = output.map_err(|error| Error::writing(request.output(), error))?;
    request.check()?;
    if let MediaRequest::Render(RenderRequest { output, lut, .. }) = &request {
        check_output(library.worker(), output).await?;
        if let &LutChoice::This(id) = lut {
            luts::label(library, Some(id)).await?;
        }
    }
    let folder = request.folder().to_owned();
    let mount_point = mount_point_for(library, &folder).await?;
    // JSON cannot hold every path.
    let (kind, output) = (request.kind(), std::mem::take(request.output_mut()));
    let order = Order::new(library, request, &real_path(library, &output).await?, cuts).await?;
    if order.cuts.is_empty() {
        let cause = "all of those clips were made there by an earlier run";
        return Err(Error::request(cause, "Choose another place").at(&output));
    }
    let mut batch = BatchRequest::new(kind, serde_json::json!(order).to_string());
    (batch.inputs, batch.output) = (vec![output], Some(OutputFolder::new(folder, mount_point)));
    let webhook = library.settings().webhook_url();
    let add = move |it: &Catalog| it.queue_media_job(&batch, webhook.as_deref(), owner.as_deref());
    library.change_jobs(add).await
}
