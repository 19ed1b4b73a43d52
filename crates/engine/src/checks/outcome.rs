//! What a command hears of an offload or a verification while it runs.

use std::path::PathBuf;

use tokio::sync::mpsc;

use super::reports::{Finding, Report};
use crate::error::Notice;

/// One result of an offload or a verification.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CheckOutcome {
    /// A verification gives every one, however many its report keeps.
    Finding(Finding),
    /// The verdict. An offload's comes before its copies join the library.
    Report(Box<Report>),
    /// That report has been saved as a page.
    Page(PathBuf),
    /// Something to know, or something that was not done, that is in no report.
    Notice(Notice),
}

/// Has a sender if a command is waiting to print each result.
#[derive(Default)]
pub(crate) struct Listener(pub(crate) Option<mpsc::Sender<CheckOutcome>>);

impl Listener {
    pub(crate) async fn tell(&self, outcome: CheckOutcome) {
        if let Some(sender) = &self.0 {
            let _ = sender.send(outcome).await;
        }
    }
}
