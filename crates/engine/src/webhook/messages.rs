//! What the webhook is told.

use jiff::Timestamp;
use rushes_catalog::jobs::{BatchResult, JobKind, Stage};
use serde_json::{Value, json};

use crate::checks::Report;
use crate::error::Result;
use crate::library::Library;

/// Slack shows `text`, in which it would take `<` for the start of a link or a mention.
fn body(text: &str, mut facts: Value) -> String {
    facts["text"] = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").into();
    facts["at"] = Timestamp::now().to_string().into();
    facts.to_string()
}

pub(crate) fn batch_message(batch: &BatchResult, pause_reason: Option<&str>) -> String {
    let count = |stages: &[Stage]| stages.iter().filter_map(|it| batch.jobs.get(it)).sum::<usize>();
    let [done, failed, cancelled] =
        [Stage::Done, Stage::Failed, Stage::Cancelled].map(|it| count(&[it]));
    let waiting = count(&[Stage::Running, Stage::Waiting, Stage::Held]);
    let event = match batch.kind {
        Some(JobKind::Render) => "render",
        Some(JobKind::Trim) => "trim",
        Some(JobKind::Analysis) => "analysis",
        Some(JobKind::Offload) => "offload",
        Some(JobKind::Verify) => "verify",
        Some(JobKind::Sync) => "sync",
        _ => "proxies",
    };
    // One that was stopped may have a report from an earlier try.
    let has_verdict = count(&[Stage::Running, Stage::Waiting, Stage::Cancelled]) == 0;
    let report = batch.report.as_ref().filter(|_| has_verdict).and_then(Report::of_row);
    let mut text = format!("Rushes {event}: {done} done, {failed} failed");
    let still = if pause_reason.is_some() { "waiting" } else { "waiting for a drive" };
    for (count, what) in [(cancelled, "cancelled"), (waiting, still)] {
        text.extend((count > 0).then(|| format!(", {count} {what}")));
    }
    text.extend(pause_reason.map(|reason| format!(". The queue is paused: {reason}")));
    text.push('.');
    for (path, reason) in &batch.failures {
        // The reason for a job with no one clip names its own.
        text += &format!("\n{path}{}{reason}.", if path.is_empty() { "" } else { ": " });
    }
    let failures = batch.failures.iter().map(|(path, error)| json!({"path": path, "error": error}));
    let mut facts = json!({
        "event": event, "batch": batch.id, "done": done, "failed": failed, "cancelled": cancelled,
        "waiting": waiting, "paused": pause_reason, "failures": Vec::from_iter(failures),
    });
    if batch.kind == Some(JobKind::Offload) {
        facts["safe"] = matches!(&report, Some(Report::Offload(it)) if it.safe).into();
    }
    if let Some(report) = report.map(Report::abridged) {
        text = format!("Rushes {event}: {}", report.verdict());
        (facts["verdict"], facts["report"]) = (report.verdict().into(), json!(report));
    }
    body(&text, facts)
}

impl Library {
    /// Puts in the outbox a message about a scan, if there is a webhook.
    pub async fn report_scan(&self, clips: usize, changed: u64, failures: u64) -> Result<()> {
        let Some(url) = self.settings().webhook_url() else { return Ok(()) };
        let text = format!(
            "Rushes scan: {clips} clips, {changed} files new or changed, {failures} failures."
        );
        let facts =
            json!({"event": "scan", "clips": clips, "changed": changed, "failed": failures});
        self.with_catalog(move |catalog| catalog.add_message(&url, &body(&text, facts))).await
    }
}
