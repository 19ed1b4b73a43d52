//! Finding moments that look like a frame.

use rushes_catalog::{ClipId, MomentSearch, Probe, Query};
use rushes_worker::models::{LEAST_LIKENESS, SIDE_PX};

use super::finding::outdated_notice;
use super::found::{FoundMoments, run};
use crate::annotations::check_frame;
use crate::error::{Error, Result};
use crate::library::Library;

/// A frame that was sampled has its vector already. So has the moment of any other, which serves if
/// the frame itself cannot be had.
async fn vector_of(library: &Library, id: ClipId, frame: u64, model: &str) -> Result<Vec<f32>> {
    let own = model.to_owned();
    let stored = library.with_catalog(move |catalog| catalog.vector_at(id, frame, &own)).await?;
    let stored = match stored {
        Some((sampled, vector)) if sampled == frame => return Ok(vector),
        other => other.map(|(_, vector)| vector),
    };
    let (view, worker) = (library.view(id, None).await?, library.worker());
    let square = view.with_footage(false, |(footage, _), _| async move {
        Ok(footage.square(worker, frame, SIDE_PX as u32).await?)
    });
    match Box::pin(square).await {
        Ok(rgb) => Ok(worker.warm_models().encode_frame(&rgb).await?),
        Err(error) => stored.ok_or(error),
    }
}

impl Library {
    /// The moments that look like a frame of a clip, which need not have been analysed, among the clips
    /// that match `filter`. The frame's own moment is left out.
    pub async fn moments_like(
        &self,
        (id, frame): (ClipId, u64),
        filter: Query,
        offset: usize,
        limit: usize,
    ) -> Result<FoundMoments> {
        let mut clip = self.clip(id).await?;
        if clip.metadata.video.is_none() {
            let error = Error::request("it has no picture", "Start from a frame of another clip");
            return Err(error.at(&clip.location().path()));
        }
        check_frame(self, &mut clip, frame).await?;
        let model = self.picture_model().await?;
        let vector = Box::pin(vector_of(self, id, frame, &model));
        let (vector, counts) = tokio::try_join!(vector, self.count_pictures(&model))?;
        let mut search = MomentSearch::default();
        search.probes.push(Probe { model, vector, least_score: LEAST_LIKENESS });
        search.except = Some((id, frame));
        let notice = outdated_notice(counts.outdated_clips);
        Ok(FoundMoments { notice, ..run(self, search, filter, (offset, limit)).await? })
    }
}
