//! `analyse`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use rushes_engine::{AnalysisOutcome, AnalysisRequest, Error};
use rushes_runtime::Progress;
use serde_json::json;

use super::Context;
use super::batch::Summary;
use crate::arguments::Analyse;
use crate::console::{count, printable};

pub(super) type Report<'a> = &'a (dyn Fn(AnalysisOutcome) + Sync);

#[derive(Default)]
struct Tally {
    analysed: AtomicU64,
    failed: AtomicU64,
    by_farm: AtomicU64,
    words: AtomicU64,
    moments: AtomicU64,
}

impl Context<'_> {
    pub(super) async fn analyse(&self, arguments: Analyse) -> Result<()> {
        self.check_farm_for_batch().await?;
        let (library, mut request) = (self.open_library().await?, AnalysisRequest::default());
        (request.only, request.force, request.urgent) =
            (arguments.only, arguments.force, arguments.urgent);
        library.check_models_for(request).await?;
        let clips = self.choose_clips(&library, arguments.paths, arguments.query).await?;
        if self.tasks.token().is_cancelled() {
            return Ok(());
        }
        let analyse = async |progress: &_, report: Report<'_>| {
            self.with_farm_notices(
                &library,
                Box::pin(library.analyse(&clips, request, progress, report)),
            )
            .await
        };
        self.console.say(self.run_analyses(arguments.format.json, analyse).await.line);
        self.end_batch(&library).await
    }

    /// Runs a batch under a progress bar, and prints its results. The batch gives how many clips it
    /// had no need to analyse.
    pub(super) async fn run_analyses(
        &self,
        as_json: bool,
        batch: impl AsyncFnOnce(&Progress, Report<'_>) -> Result<usize, Error>,
    ) -> Summary {
        let (progress, tally) = (Progress::default(), Tally::default());
        let report = |outcome| self.report_analysis(outcome, &tally, as_json);
        let ended = || tally.analysed.load(Relaxed) + tally.failed.load(Relaxed);
        let run = Box::pin(batch(&progress, &report));
        let (existed, time) = self.run_clips("Analysing", &progress, ended, run).await;
        let line = format!(
            "{} analysed{} in {time}: {} and {}; {} had been already, {} failed.",
            count(tally.analysed.load(Relaxed), "clip", "clips"),
            self.share_of_farm(tally.by_farm.load(Relaxed)),
            count(tally.words.load(Relaxed), "word", "words"),
            count(tally.moments.load(Relaxed), "moment", "moments"),
            existed.unwrap_or(0),
            tally.failed.load(Relaxed),
        );
        Summary { line, clips: ended() }
    }

    fn report_analysis(&self, outcome: AnalysisOutcome, tally: &Tally, as_json: bool) {
        let path = outcome.source.to_string_lossy();
        match outcome.result {
            Ok(found) => {
                tally.analysed.fetch_add(1, Relaxed);
                tally.by_farm.fetch_add(found.worker.is_some().into(), Relaxed);
                tally.words.fetch_add(found.words as u64, Relaxed);
                tally.moments.fetch_add(found.moments as u64, Relaxed);
                for warning in &found.warnings {
                    self.console.say(format_args!("warning: {path}: {warning}"));
                }
                let json = json!({
                    "path": path, "words": found.words, "moments": found.moments,
                    "warnings": found.warnings, "worker": found.worker,
                });
                self.console.print(&if as_json { json.to_string() } else { printable(path) });
            }
            Err(error) => {
                tally.failed.fetch_add(1, Relaxed);
                self.report_failed_clip(&path, &error, as_json);
            }
        }
    }
}
