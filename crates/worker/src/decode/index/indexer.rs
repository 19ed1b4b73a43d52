//! A take's index while it is being read. A pass over a long file takes minutes, so whoever wants
//! a frame waits only until the pass has got that far.

use std::sync::{Arc, Mutex};

use rushes_runtime::{Priority, TaskSet, lock};
use tokio::sync::watch;

use super::part::Part;
use super::read::Reader;
use super::stretch::Stretch;
use super::{FrameIndex, IndexFile};
use crate::error::{Error, Result, catch_panic};
use crate::worker::Worker;

type Progress = Result<Arc<FrameIndex>>;

/// It starts when it is first asked, and again after a failure. Dropping it stops it.
pub(crate) struct Indexer {
    parts: Arc<[Part]>,
    file: Option<IndexFile>,
    /// Cloned by each who waits.
    waiters: Arc<()>,
    reading: Mutex<Option<(TaskSet<()>, watch::Receiver<Progress>)>>,
}

impl Indexer {
    pub(crate) fn new(parts: Arc<[Part]>, file: Option<IndexFile>) -> Self {
        Self { parts, file, waiters: Arc::default(), reading: Mutex::default() }
    }

    /// An index that has a frame, or else the whole one.
    pub(crate) async fn through(
        &self,
        worker: &Worker,
        frame: u64,
        priority: Priority,
    ) -> Progress {
        let _waiting = self.waiters.clone();
        let mut progress = {
            let mut reading = lock(&self.reading);
            reading.take_if(|(_, progress)| progress.borrow().is_err());
            reading.get_or_insert_with(|| self.start(worker, priority)).1.clone()
        };
        let will_do =
            |it: &Progress| !it.as_ref().is_ok_and(|it| !it.is_whole && it.frames() <= frame);
        progress.wait_for(will_do).await.map_err(Error::internal)?.clone()
    }

    pub(crate) fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.waiters) > 1
    }

    /// As much as is known without waiting.
    pub(crate) fn so_far(&self) -> Arc<FrameIndex> {
        let reading = lock(&self.reading);
        reading
            .as_ref()
            .and_then(|(_, progress)| progress.borrow().clone().ok())
            .unwrap_or_default()
    }

    fn start(
        &self,
        worker: &Worker,
        priority: Priority,
    ) -> (TaskSet<()>, watch::Receiver<Progress>) {
        let (mut task, (publish, progress)) =
            (TaskSet::default(), watch::channel(Ok(Arc::default())));
        let (worker, parts, file) = (worker.clone(), self.parts.clone(), self.file.clone());
        task.spawn(async move {
            let report = |stretches| {
                let index = FrameIndex { stretches, is_whole: false };
                if publish
                    .borrow()
                    .as_ref()
                    .is_ok_and(|it: &Arc<FrameIndex>| it.frames() < index.frames())
                {
                    publish.send_modify(|it| *it = Ok(Arc::new(index)));
                }
            };
            let whole = catch_panic(load_or_read(&worker, &parts, file, priority, report)).await;
            publish.send_modify(|it| *it = whole);
        });
        (task, progress)
    }
}

async fn load_or_read(
    worker: &Worker,
    parts: &[Part],
    file: Option<IndexFile>,
    priority: Priority,
    report: impl Fn(Vec<Stretch>) + Sync,
) -> Progress {
    if let Some(file) = &file
        && let Some(index) = file.load().await
        && index.stretches.iter().all(|it| it.part < parts.len())
    {
        return Ok(Arc::new(index));
    }
    let (mut stretches, mut took_a_pass) = (Vec::new(), false);
    for part in parts {
        let report = |more| report([stretches.clone(), more].concat());
        let (mut more, by_pass) = Reader { worker, part, priority }.read(&report).await?;
        stretches.append(&mut more);
        took_a_pass |= by_pass;
    }
    let index = Arc::new(FrameIndex { stretches, is_whole: true });
    // Tables are quick to read again, but not while their drive is on a shelf.
    let is_steady = || parts[0].video.rate.is_some_and(|it| index.timeline().is_steady_at(it));
    if let Some(file) = file.filter(|_| index.frames() > 0 && (took_a_pass || !is_steady())) {
        file.save(worker, index.clone()).await;
    }
    Ok(index)
}
