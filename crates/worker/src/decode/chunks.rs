//! An answer that is sent while it is being made.

use std::time::Duration;

use rushes_runtime::TaskSet;
use tokio::sync::mpsc;

use crate::error::{Error, ErrorKind, Result, catch_panic};

const CHUNKS_WAITING: usize = 4;
/// A reader that takes nothing for this long has gone.
const READER_PATIENCE: Duration = Duration::from_secs(60);

/// Bytes as they are made. Dropping it stops the work, and ends its FFmpeg.
pub struct Chunks {
    first: Option<Vec<u8>>,
    rest: mpsc::Receiver<Vec<u8>>,
    task: TaskSet<Result<()>>,
}

pub(super) struct ChunkSender(mpsc::Sender<Vec<u8>>);

impl ChunkSender {
    pub(super) async fn send(&self, chunk: Vec<u8>) -> Result<()> {
        let sent = self.0.send_timeout(chunk, READER_PATIENCE).await;
        sent.map_err(|_| Error::without_remedy(ErrorKind::Request, "nobody is reading it"))
    }
}

impl Chunks {
    /// Waits for the first, so that work which cannot begin is an error and not an empty answer.
    pub(super) async fn start<F>(make: impl FnOnce(ChunkSender) -> F) -> Result<Self>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let ((sender, rest), mut task) = (mpsc::channel(CHUNKS_WAITING), TaskSet::default());
        task.spawn(catch_panic(make(ChunkSender(sender))));
        let mut chunks = Self { first: None, rest, task };
        chunks.first = chunks.next().await.transpose()?;
        Ok(chunks)
    }

    /// The next piece. It is `None` only if all have been given: any other end is an error.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>>> {
        if let Some(first) = self.first.take() {
            return Some(Ok(first));
        }
        match self.rest.recv().await {
            Some(chunk) => Some(Ok(chunk)),
            None => self.task.join_next().await?.err().map(Err),
        }
    }
}
