//! A request and its cuts, as the queue keeps them.

use std::collections::HashMap;
use std::path::Path;

use rushes_catalog::jobs::{Added, BatchRequest, OutputFolder};
use rushes_catalog::{Catalog, ClipId, NamedCopy, SourceId};
use rushes_worker::jobs::render::check_output;
use serde::{Deserialize, Serialize};

use super::request::{MediaRequest, RenderRequest};
use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::jobs::options_of;
use crate::library::{Library, luts};
use crate::proxies::{LutChoice, mount_point_for};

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
    pub(super) id: ClipId,
    /// What the frames were counted in.
    pub(super) fingerprint: String,
    source: Option<SourceId>,
    under: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OrderedCut {
    /// Its place among the clips.
    pub(super) clip: usize,
    pub(super) first_frame: u64,
    pub(super) last_frame: Option<u64>,
    pub(super) text: String,
}

impl OrderedClip {
    pub(super) fn copy(&self) -> NamedCopy {
        NamedCopy::new(self.source, self.under.as_ref().map(|it| Path::new(it).into()))
    }
}

impl Order {
    pub(super) fn of_batch(batch: &BatchRequest) -> Result<Self> {
        let mut order: Self = options_of(batch)?;
        *order.request.output_mut() = batch.inputs.first().cloned().unwrap_or_default();
        Ok(order)
    }

    async fn new(library: &Library, request: MediaRequest, cuts: &[Cut]) -> Result<Self> {
        let (mut order, mut places) =
            (Self { request, clips: vec![], cuts: vec![] }, HashMap::new());
        for Cut { clip: found, first_frame, last_frame, text } in cuts.iter().cloned() {
            let clip = *places.entry(found.id).or_insert(order.clips.len());
            if clip == order.clips.len() {
                let NamedCopy { source, under, .. } = found.copy;
                let fingerprint = library.clip(found.id).await?.content().fingerprint.to_string();
                let under = under.and_then(|path| path.to_str().map(Into::into));
                order.clips.push(OrderedClip { id: found.id, fingerprint, source, under });
            }
            order.cuts.push(OrderedCut { clip, first_frame, last_frame, text });
        }
        Ok(order)
    }
}

/// Adds one job, unless it is plain that it would fail. With an owner, it is kept for that process.
pub(crate) async fn queue_media(
    library: &Library,
    cuts: &[Cut],
    mut request: MediaRequest,
    owner: Option<String>,
) -> Result<Added> {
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
    let order = Order::new(library, request, cuts).await?;
    let mut batch = BatchRequest::new(kind, serde_json::json!(order).to_string());
    (batch.inputs, batch.output) = (vec![output], Some(OutputFolder::new(folder, mount_point)));
    let webhook = library.settings().webhook_url();
    let add = move |it: &Catalog| it.queue_media_job(&batch, webhook.as_deref(), owner.as_deref());
    library.change_jobs(add).await
}
