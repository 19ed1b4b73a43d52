//! Writing the source's blocks into one destination's hidden folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::mpsc;

use super::destination::{Destination, Step};
use crate::error::{Error, Result};
use crate::storage::uncached;
use crate::storage::whole_files::{Block, Piece, WholeFile};

/// A file that the source has given all of, and that is ready to be read back.
pub(super) struct Arrival {
    pub(super) number: usize,
    pub(super) source: WholeFile,
}

/// Where a file lies until it is verified.
pub(super) fn hidden_path(staging: &Path, number: usize) -> PathBuf {
    staging.join(number.to_string())
}

/// The file that the last block ended in the middle of, and its number.
type Unfinished = Option<(usize, File)>;

/// Blocks. Writes those pieces of a block that are wanted, and gives the files that failed.
fn write_pieces(
    block: &Block,
    is_wanted: &[bool],
    staging: &Path,
    unfinished: &mut Unfinished,
) -> Vec<(usize, io::Error)> {
    let mut failures = Vec::new();
    for (Piece { number, range, end }, _) in block.pieces.iter().zip(is_wanted).filter(|it| *it.1) {
        let (path, begun) =
            (hidden_path(staging, *number), unfinished.take_if(|it| it.0 == *number));
        // Small files are written far more quickly together, when they are flushed.
        let is_large = begun.is_some() || end.is_none();
        let write = || {
            let mut file = begun.map_or_else(|| uncached::create(&path), |(_, file)| Ok(file))?;
            file.write_all(&block.bytes[range.clone()])?;
            if is_large {
                uncached::release(&file, 0..0);
            }
            Ok(file)
        };
        match (write(), end) {
            (Ok(file), None) => *unfinished = Some((*number, file)),
            (Ok(_), Some(Ok(_))) => {}
            (outcome, _) => {
                failures.extend(outcome.err().map(|error| (*number, error)));
                let _ = fs::remove_file(&path);
            }
        }
    }
    failures
}

impl Destination<'_> {
    /// An error ends this destination.
    pub(super) async fn write(
        &self,
        staging: &Arc<Path>,
        mut blocks: mpsc::Receiver<Arc<Block>>,
        arrivals: mpsc::Sender<Arrival>,
    ) -> Result<()> {
        let (mut unfinished, mut failed) = (None, None);
        while let Some(block) = blocks.recv().await {
            let is_wanted =
                |it: &Piece| self.steps[it.number] == Step::Make && Some(it.number) != failed;
            let (is_wanted, shared, folder) = (
                Vec::from_iter(block.pieces.iter().map(is_wanted)),
                block.clone(),
                staging.clone(),
            );
            let write =
                move || (write_pieces(&shared, &is_wanted, &folder, &mut unfinished), unfinished);
            let failures;
            (failures, unfinished) =
                self.drive.run_within(self.offload.storage.flush_deadline(0), write).await?;

            let is_sound = |it: &Piece| {
                Some(it.number) != failed && failures.iter().all(|(at, _)| *at != it.number)
            };
            let (mut ended, mut copied_bytes) = (Vec::new(), 0);
            for piece in block.pieces.iter().filter(|it| self.steps[it.number] != Step::Nothing) {
                copied_bytes += piece.range.len() as u64;
                if let Some(Ok(source)) = piece.end.as_ref().filter(|_| is_sound(piece)) {
                    ended.push(Arrival { number: piece.number, source: source.clone() });
                }
            }
            drop(block);
            self.report(|progress| progress.copied_bytes += copied_bytes);
            failed = failures.last().map(|(number, _)| *number).or(failed);
            let name = |(number, error)| (number, Error::writing(&self.path_of(number), error));
            self.fail_all(staging, failures.into_iter().map(name).collect()).await?;
            for arrival in ended {
                let _ = arrivals.send(arrival).await;
            }
        }
        Ok(())
    }
}
