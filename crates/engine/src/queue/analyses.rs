//! Running analyses to their end, as a command does.

use rushes_runtime::Progress;

use super::batch::{check_not_removed, run_batch};
use super::supervisor::recover;
use crate::analysis::{AnalysisHandler, AnalysisOutcome, AnalysisRequest, queue_analyses};
use crate::error::Result;
use crate::library::{FoundClip, Library};

impl Library {
    /// Analyses what is left to do of each clip, and reports each such clip as it ends. Returns how
    /// many had nothing left. Progress counts each as [`STEPS_PER_PROXY`](crate::STEPS_PER_PROXY).
    ///
    /// The jobs are in the queue, where those that are not done stay: if their drive is away, if
    /// the future is dropped, or if the disk fills, which is an error.
    pub async fn analyse(
        &self,
        clips: &[FoundClip],
        request: AnalysisRequest,
        progress: &Progress,
        report: &(dyn Fn(AnalysisOutcome) + Sync),
    ) -> Result<usize> {
        let owner = self.storage().scratch().await?.name();
        recover(self).await?;
        let (added, counts) = queue_analyses(self, clips, request, Some(owner)).await?;
        if !run_batch(self, added, AnalysisHandler::reporting_to, progress, report).await? {
            let ids = Vec::from_iter(clips.iter().map(|clip| clip.id));
            check_not_removed(self, &ids, "they were analysed").await?;
        }
        Ok(counts.existing)
    }
}
