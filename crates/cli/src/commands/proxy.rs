//! `proxy`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use bytesize::ByteSize;
use rushes_engine::{
    ClipGroup, Error, ErrorKind, FoundClip, Library, LutChoice, Notice, ProxyEstimate,
    ProxyOutcome, Query, ScanProgress, ScanRequest, Sort,
};
use rushes_runtime::Progress;
use serde_json::json;

use super::Context;
use super::batch::Summary;
use super::list::{search, search_among};
use crate::arguments::Proxy;
use crate::console::{count, printable};

pub(super) type Report<'a> = &'a (dyn Fn(ProxyOutcome) + Sync);

#[derive(Default)]
struct Tally {
    made: AtomicU64,
    existed: AtomicU64,
    failed: AtomicU64,
    by_farm: AtomicU64,
}

/// A line for the whole, and one for each thing to know before it starts.
fn in_words(estimate: &ProxyEstimate) -> Vec<String> {
    let size = |bytes| ByteSize(bytes).display().si();
    let mut words = format!("{} to make", count(estimate.to_make, "proxy", "proxies"));
    for (at, disk) in estimate.disks.iter().enumerate() {
        let free = disk.free_bytes.map(|bytes| format!(" ({} free)", size(bytes)));
        let (joint, free) = (if at == 0 { ':' } else { ',' }, free.unwrap_or_default());
        words += &format!("{joint} about {} in {}{free}", size(disk.bytes), disk.folder);
    }
    if estimate.in_cards > 0 {
        words += &format!("; {} would be in a camera card", estimate.in_cards);
    }
    let ProxyEstimate { waiting, left_out, warnings, .. } = estimate;
    let groups = [("waiting", waiting), ("left out", left_out), ("warning", warnings)];
    let lines = groups.into_iter().flat_map(|(lead, groups)| {
        groups.iter().map(move |ClipGroup { reason, clips, example, .. }| {
            let others =
                if *clips > 1 { format!(" and {} more", clips - 1) } else { String::new() };
            format!("{lead}: {example}{others}: {reason}.")
        })
    });
    [words + "."].into_iter().chain(lines).collect()
}

impl Context<'_> {
    pub(super) async fn proxy(&self, arguments: Proxy) -> Result<()> {
        if !arguments.estimate {
            self.check_farm_for_batch().await?;
        }
        let library = self.open_library().await?;
        let mut request = arguments.options.request(arguments.preset);
        request.urgent = arguments.urgent;
        if let Some(cube) = &arguments.lut {
            request.lut =
                self.add_lut(&library, cube).await?.map_or(LutChoice::None, LutChoice::This);
        }
        let clips = self.choose_clips(&library, arguments.paths, arguments.query).await?;
        let (cancel, estimate) = (self.tasks.token(), library.estimate_proxies(&clips, &request));
        let estimate = cancel.run_until_cancelled(estimate).await.transpose()?;
        let Some(estimate) = estimate.filter(|_| !cancel.is_cancelled()) else { return Ok(()) };
        match (arguments.estimate, arguments.format.json) {
            (true, true) => drop(self.console.print(&json!(estimate).to_string())),
            (true, false) => {
                in_words(&estimate)
                    .iter()
                    .for_each(|line| _ = self.console.print(&printable(line)));
            }
            (false, _) => in_words(&estimate).iter().for_each(|line| self.console.say(line)),
        }
        if !arguments.force {
            estimate.check_room()?;
        }
        if arguments.estimate {
            return Ok(());
        }
        let make = async |progress: &_, report: Report<'_>| {
            self.with_farm_notices(
                &library,
                Box::pin(library.make_proxies(&clips, &request, progress, report)),
            )
            .await
        };
        self.console.say(self.run_proxies(arguments.format.json, make).await.line);
        self.end_batch(&library).await
    }

    /// Runs a batch under a progress bar, and prints its results.
    pub(super) async fn run_proxies(
        &self,
        as_json: bool,
        batch: impl AsyncFnOnce(&Progress, Report<'_>) -> Result<(), Error>,
    ) -> Summary {
        let (progress, tally) = (Progress::default(), Tally::default());
        let report = |outcome| self.report(outcome, &tally, as_json);
        let totals =
            || [&tally.made, &tally.existed, &tally.failed].map(|count| count.load(Relaxed));
        let (ended, run) = (|| totals().iter().sum(), Box::pin(batch(&progress, &report)));
        let (_, time) = self.run_clips("Proxies", &progress, ended, run).await;
        let [made, existed, failed] = totals();
        let made = count(made, "proxy", "proxies");
        let by_farm = self.share_of_farm(tally.by_farm.load(Relaxed));
        let line =
            format!("{made} made{by_farm} in {time}; {existed} there already, {failed} failed.");
        Summary { line, clips: ended() }
    }

    pub(super) async fn choose_clips(
        &self,
        library: &Library,
        paths: Vec<PathBuf>,
        query: Option<Query>,
    ) -> Result<Vec<FoundClip>> {
        if paths.is_empty() {
            library.check_sources().await?;
            let query = query.map_or_else(|| "-status:missing".parse(), Ok)?;
            let ids = search(library, &query, Sort::default()).await?.ids;
            return Ok(library.found_by(&query, &ids).await?);
        }
        let mut request = ScanRequest::default();
        (request.paths, request.skip_thumbnails) = (paths, true);
        let notify = |notice| match notice {
            // Its job is about to fail with the same words.
            Notice::Warning(error) if error.kind() == ErrorKind::Damaged => {}
            notice => self.console.notify(notice),
        };
        let mut clips =
            self.scan_with_bar(library, &request, &ScanProgress::default(), &notify).await?;
        if let Some(query) = query {
            let ids = Vec::from_iter(clips.iter().map(|clip| clip.id));
            let wanted: HashSet<_> =
                search_among(library, ids, &query, Sort::default()).await?.into_iter().collect();
            clips.retain(|clip| wanted.contains(&clip.id));
            library.narrow_copies(&mut clips, &query).await?;
        }
        Ok(clips)
    }

    fn report(&self, outcome: ProxyOutcome, tally: &Tally, as_json: bool) {
        let path = outcome.source.to_string_lossy();
        match outcome.result {
            Ok(made) => {
                (if made.existed { &tally.existed } else { &tally.made }).fetch_add(1, Relaxed);
                tally.by_farm.fetch_add(made.worker.is_some().into(), Relaxed);
                for warning in &made.warnings {
                    self.console.say(format_args!("warning: {path}: {warning}"));
                }
                let all = [&made.path].into_iter().chain(&made.later_chapters);
                let all = Vec::from_iter(all.map(|proxy| proxy.to_string_lossy()));
                if as_json {
                    let json = json!({
                        "path": path, "proxy": all[0], "proxies": all, "skipped": made.existed,
                        "warnings": made.warnings, "worker": made.worker,
                    });
                    self.console.print(&json.to_string());
                } else {
                    all.into_iter().for_each(|proxy| _ = self.console.print(&printable(proxy)));
                }
            }
            Err(error) => {
                tally.failed.fetch_add(1, Relaxed);
                self.report_failed_clip(&path, &error, as_json);
            }
        }
    }
}
