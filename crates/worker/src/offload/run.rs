//! An offload from start to end.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::join_all;
use rushes_runtime::lock;
use tokio::sync::mpsc;

use super::checker::MOST_WAITING;
use super::destination::{Destination, Offload, Step};
use super::outcome::Offloaded;
use super::plan::Staging;
use super::source::Source;
use super::spec::OffloadSpec;
use crate::control::{DestinationProgress, JobControl};
use crate::error::{Error, Result};
use crate::manifests::Tree;
use crate::storage::Storage;
use crate::storage::listing::is_litter;
use crate::storage::whole_files::Block;

const BLOCKS_WAITING: usize = 4;

/// Copies and verifies. Doing it again copies only what is not there. It fails only if the source
/// cannot be listed or has no files; all else is in the outcome.
pub async fn run(storage: &Storage, spec: &OffloadSpec, control: &JobControl) -> Result<Offloaded> {
    let tree = Tree::read(storage, &spec.source).await?;
    // So is the folder of a card that is not mounted, which must never be called safe to format.
    if tree.files().all(|(_, file)| is_litter(&file.path)) {
        let error =
            Error::request("it holds no files", "Check the name, and that the card is mounted");
        return Err(tree.faults.first().map_or(error, |it| it.2.clone()).at(&spec.source));
    }
    let offload = Offload { storage, spec, control, tree: &tree };
    let progress = spec.destinations.iter().map(|it| DestinationProgress {
        folder: it.folder.clone(),
        total_bytes: tree.size_bytes(),
        ..DestinationProgress::default()
    });
    control.report_destinations(|all| *all = progress.collect());

    let (mut source, mut algorithms) = (Source::new(offload), vec![spec.algorithm]);
    let mut destinations =
        Vec::from_iter((0..spec.destinations.len()).map(|at| Destination::new(offload, at)));
    let mut claimed = HashMap::new();
    for destination in &mut destinations {
        let plan = async {
            destination.plan(&mut source.digests, &mut algorithms).await?;
            destination.check_room(&mut claimed).await
        };
        plan.await.unwrap_or_else(|error| destination.give_up(error));
    }
    let stagings = join_all(destinations.iter_mut().map(Destination::prepare)).await;

    let (mut senders, mut copying) = (Vec::new(), Vec::new());
    for (destination, staging) in destinations.iter().zip(stagings) {
        let (sender, blocks) = mpsc::channel(BLOCKS_WAITING);
        senders.extend(staging.is_some().then_some(sender));
        copying.extend(staging.map(|staging| destination.copy(staging, blocks)));
    }
    let is_needed = |&number: &usize| {
        destinations.iter().any(|it| it.steps[number] != Step::Nothing && !it.has_given_up())
    };
    let needed = Vec::from_iter(tree.files().map(|(number, _)| number).filter(is_needed));
    let (read, _) =
        tokio::join!(source.read(needed.into_iter(), &algorithms, senders), join_all(copying));
    source.problems.fatal = async {
        read?;
        source.check_at_end().await
    }
    .await
    .map_err(|it| it.at(&spec.source))
    .err();
    source.has_gaps |= source.problems.fatal.is_some();

    // One at a time, as each holds a listing of its own.
    for destination in destinations.iter().filter(|it| !it.has_given_up()) {
        destination.finish(&source).await.unwrap_or_else(|error| destination.give_up(error));
    }
    let copies = destinations.iter().map(|it| std::mem::take(&mut *lock(&it.outcome))).collect();
    let Source { digests, problems, .. } = source;
    drop(destinations);
    Ok(Offloaded { tree, digests, problems, copies })
}

impl Destination<'_> {
    /// `None` if it has failed.
    async fn prepare(&mut self) -> Option<Staging> {
        if self.has_given_up() {
            return None;
        }
        let staged = async {
            let staging = self.stage().await?;
            self.make_folders(staging.part.path()).await.map(|()| staging)
        };
        let staging = staged.await.map_err(|error| self.give_up(error)).ok()?;
        let settled =
            self.offload.tree.files().filter(|(number, _)| self.steps[*number] == Step::Nothing);
        let bytes = settled.map(|(_, file)| file.stamp.size_bytes).sum();
        self.report(|it| (it.copied_bytes, it.checked_bytes) = (bytes, bytes));
        Some(staging)
    }

    async fn copy(&self, staging: Staging, blocks: mpsc::Receiver<Arc<Block>>) {
        let (folder, (sender, arrivals)) =
            (Arc::<Path>::from(staging.part.path()), mpsc::channel(MOST_WAITING));
        let outcome =
            tokio::try_join!(self.write(&folder, blocks, sender), self.check(&folder, arrivals));
        outcome.map(drop).unwrap_or_else(|error| self.give_up(error));
    }
}
