//! One job, and performing it.

use std::sync::{Arc, Mutex};

use rushes_catalog::ClipId;
use rushes_runtime::{CancellationToken, lock};
use tokio::sync::watch;

use super::status::Meter;
use super::{JobKind, JobState};
use crate::proxy::Monitor;
use crate::{Library, Notice, ProxyRequest, ScanProgress, ScanRequest};

const MOST_MESSAGES: usize = 20;

#[derive(Clone)]
pub(super) enum Work {
    Scan(Arc<ScanRequest>),
    Proxy(ClipId, Arc<ProxyRequest>),
}

pub(super) struct Job {
    pub(super) work: Work,
    pub(super) state: JobState,
    /// Why it failed, or what to know of its result.
    pub(super) messages: Vec<String>,
    pub(super) run: Option<Arc<Run>>,
}

/// What a running job shares with the queue.
pub(super) struct Run {
    pub(super) cancel: CancellationToken,
    pub(super) scan: ScanProgress,
    pub(super) proxy: Monitor<'static>,
    pub(super) meter: Mutex<Meter>,
}

impl Job {
    pub(super) fn new(work: Work) -> Self {
        Self { work, state: JobState::Waiting, messages: Vec::new(), run: None }
    }
}

impl Run {
    pub(super) fn new(cancel: CancellationToken, paused: watch::Receiver<bool>) -> Self {
        Self {
            cancel,
            scan: ScanProgress::default(),
            proxy: Monitor::new(None, paused),
            meter: Mutex::default(),
        }
    }
}

impl Work {
    pub(super) fn kind(&self) -> JobKind {
        self.proxy().map_or(JobKind::Scan, |_| JobKind::Proxy)
    }

    pub(super) fn proxy(&self) -> Option<(ClipId, &ProxyRequest)> {
        match self {
            Self::Scan(_) => None,
            Self::Proxy(clip, request) => Some((*clip, request)),
        }
    }

    /// Two scans of the same files would only do each other's work.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let (Self::Scan(ours), Self::Scan(theirs)) = (self, other) else { return false };
        let covers = |outer: &ScanRequest, inner: &ScanRequest| {
            outer.paths.is_empty()
                || inner.paths.iter().any(|path| outer.paths.iter().any(|it| path.starts_with(it)))
        };
        covers(ours, theirs) || covers(theirs, ours)
    }

    pub(super) async fn perform(
        &self,
        library: &Library,
        run: &Run,
        jobs_left: usize,
    ) -> (JobState, Vec<String>) {
        match self {
            Self::Scan(request) => scan(library, request, run).await,
            Self::Proxy(clip, request) => {
                let clip = (*clip).into();
                let make = library.make_proxy(&clip, request, jobs_left, &run.proxy);
                match run.cancel.run_until_cancelled(make).await.map(|outcome| outcome.result) {
                    None => (JobState::Cancelled, Vec::new()),
                    Some(Ok(made)) => (JobState::Done, made.warnings),
                    Some(Err(error)) => (JobState::Failed, vec![error.reason().into()]),
                }
            }
        }
    }
}

/// Only failures are kept, as a damaged file shows as such in the library.
async fn scan(library: &Library, request: &ScanRequest, run: &Run) -> (JobState, Vec<String>) {
    let failures = Mutex::new(Vec::new());
    let notify = |notice| {
        if let (Notice::Failure(error), failures) = (notice, &mut *lock(&failures))
            && failures.len() < MOST_MESSAGES
        {
            failures.push(error.to_string());
        }
    };
    let outcome = library.scan(request, &run.scan, &notify, &run.cancel).await;
    let mut failures = std::mem::take(&mut *lock(&failures));
    failures.splice(..0, outcome.err().map(|error| error.to_string()));
    let state = match (run.cancel.is_cancelled(), failures.is_empty()) {
        (true, _) => JobState::Cancelled,
        (false, true) => JobState::Done,
        (false, false) => JobState::Failed,
    };
    (state, failures)
}
