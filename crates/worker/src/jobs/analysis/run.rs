//! One stretch, between two checks that its clip and its model are the ones that were asked for.

use super::spec::{AnalysisOutput, AnalysisSpec};
use super::{pictures, speech};
use crate::control::JobControl;
use crate::error::{Error, Result};
use crate::models::ModelKind;
use crate::worker::Worker;

pub(crate) async fn run(
    worker: &Worker,
    spec: &AnalysisSpec,
    control: &JobControl,
) -> Result<AnalysisOutput> {
    if worker.models().id(spec.kind).await? != spec.model {
        return Err(Error::request("the model has changed meanwhile", "Analyse it again"));
    }
    let take = spec.input.unchanged_take(worker).await?;
    control.report_seconds(spec.start.time_us as f64 / 1e6, spec.input.metadata.duration_s);
    let output = match spec.kind {
        ModelKind::Speech => Box::pin(speech::run(worker, spec, &take, control)).await,
        ModelKind::Pictures => Box::pin(pictures::run(worker, spec, &take, control)).await,
    };
    // To FFmpeg, a drive that is pulled out looks like damage, or like the end of the clip.
    spec.input.unchanged_take(worker).await?;
    output
}
