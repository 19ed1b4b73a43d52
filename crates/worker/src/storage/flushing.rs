//! Getting large files on to their disks, which may rightly take longer than any read.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use rushes_runtime::{CancellationToken, Drive, flush_file};
use tokio::time::{Instant, sleep};

use super::access::Storage;
use crate::error::{Error, Result};

const MOST_UNFLUSHED_BYTES: u64 = 4 << 30;
const SLOWEST_BYTES_A_SECOND: u64 = 1 << 20;
/// Less than this is not worth a flush of its own.
const STEP_BYTES: u64 = 8 << 20;
const SHORTEST_REST: Duration = Duration::from_millis(4);
const LONGEST_REST: Duration = Duration::from_secs(1);

/// Blocks. Without this, a power cut could leave a short file under the final name.
pub(super) fn flush(path: &Path) -> io::Result<()> {
    if path.is_dir() { Ok(()) } else { flush_file(&File::options().write(true).open(path)?) }
}

/// Zero if it is not there yet.
pub(super) async fn size_bytes(drive: &Drive, path: &Path) -> Result<u64> {
    let path = path.to_owned();
    Ok(drive.run(move || path.metadata().map_or(0, |it| it.len())).await?)
}

impl Storage {
    /// How long a drive is given to flush so much.
    pub(crate) fn flush_deadline(&self, bytes: u64) -> Duration {
        let flushing_s = bytes.min(MOST_UNFLUSHED_BYTES) / SLOWEST_BYTES_A_SECOND;
        3 * self.stall_timeout + Duration::from_secs(flushing_s)
    }

    /// Flushes a file as `writing` fills it. The disk then works meanwhile, and no later step with
    /// an ordinary deadline waits for all of it, as a rename or a change of length can. Errors name
    /// the file as `name`.
    pub(crate) async fn flush_during<T>(
        &self,
        (path, name): (&Path, &Path),
        writing: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (drive, started, written) =
            (self.drive_of(path), Instant::now(), CancellationToken::new());
        let write = async { writing.await.inspect(|_| written.cancel()) };
        let follow = async {
            let mut flushed_bytes = 0;
            loop {
                let is_last = written.is_cancelled();
                let bytes = size_bytes(&drive, path).await?;
                let (new_bytes, owned) = (bytes.saturating_sub(flushed_bytes), path.to_owned());
                if new_bytes >= STEP_BYTES {
                    let flush =
                        drive.run_within(self.flush_deadline(new_bytes), move || flush(&owned));
                    // Linux tells of a failed write only once.
                    flush.await?.map_err(|error| Error::writing(name, error))?;
                    flushed_bytes = bytes;
                } else if is_last {
                    return Ok(());
                } else {
                    // A long job, or a paused one, need not be followed closely.
                    let rest = (started.elapsed() / 32).clamp(SHORTEST_REST, LONGEST_REST);
                    written.run_until_cancelled(sleep(rest)).await;
                }
            }
        };
        tokio::try_join!(write, follow).map(|(outcome, ())| outcome)
    }
}
