//! What the batches that have a job for each clip have in common.

use std::time::Instant;

use rushes_engine::{Error, STEPS_PER_PROXY};
use rushes_runtime::{Progress, heartbeat};
use serde_json::json;

use super::Context;
use crate::console::with_flag;

/// What to say when one is over.
pub(super) struct Summary {
    pub(super) line: String,
    /// How many of its clips came to an end, good or bad.
    pub(super) clips: u64,
}

impl Context<'_> {
    /// Runs one under a progress bar. Gives its output unless it was stopped, and how long it took in
    /// words that say so too.
    pub(super) async fn run_clips<T>(
        &self,
        title: &'static str,
        progress: &Progress,
        ended: impl Fn() -> u64,
        batch: impl Future<Output = Result<T, Error>>,
    ) -> (Option<T>, String) {
        let show = || {
            let now = progress.snapshot();
            let clips = format!("{}/{} clips", ended(), now.found / STEPS_PER_PROXY);
            self.console.show_share(title, now, clips);
        };
        let started = Instant::now();
        let outcome = self.tasks.token().run_until_cancelled(heartbeat(batch, show)).await;
        self.console.hide_progress();
        let output = outcome.and_then(|it| it.map_err(|it| self.console.fail(with_flag(&it))).ok());
        let ending = if output.is_some() { "" } else { ", then stopped" };
        (output, format!("{:.1} s{ending}", started.elapsed().as_secs_f32()))
    }

    pub(super) fn report_failed_clip(&self, path: &str, error: &Error, as_json: bool) {
        self.console.fail_once(error);
        if as_json {
            self.console.print(&json!({"path": path, "error": with_flag(error)}).to_string());
        }
    }
}
