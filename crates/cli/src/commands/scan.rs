//! `scan`.

use std::time::Instant;

use anyhow::Result;
use rushes_engine::{FoundClip, Library, Notify, ScanProgress, ScanRequest};
use rushes_runtime::{Progress, heartbeat};

use super::Context;
use crate::arguments::Scan;
use crate::console::count;

impl Context<'_> {
    pub(super) async fn scan(&self, scan: Scan) -> Result<()> {
        let Scan { paths, no_thumbnails, filmstrips, reread } = scan;
        let mut request = ScanRequest::default();
        (request.paths, request.skip_thumbnails, request.reread) = (paths, no_thumbnails, reread);
        let (library, progress, started) =
            (self.open_library().await?, ScanProgress::default(), Instant::now());
        let notify = |notice| self.console.notify(notice);
        let clips = self.scan_with_bar(&library, &request, &progress, &notify).await?;
        if filmstrips {
            let progress = Progress::default();
            let show = || self.console.show_items("Filmstrips", progress.snapshot());
            let make = heartbeat(library.make_filmstrips(&clips, &progress, &notify), show);
            self.until_cancelled(async { Ok(make.await?) }).await?;
        }
        self.console.hide_progress();
        if self.tasks.token().is_cancelled() {
            self.console.say("Stopped. What was found so far has been kept.");
        } else {
            self.console.say(format_args!(
                "{} in {:.1} s: {} new or changed, {} gone.",
                count(clips.len() as u64, "clip", "clips"),
                started.elapsed().as_secs_f32(),
                count(progress.opened(), "file", "files"),
                progress.missing(),
            ));
            if let others @ 1.. = progress.passed_over() {
                let others = count(others, "file of another kind was", "files of other kinds were");
                self.console.say(format_args!("{others} passed over."));
            }
            if let lost @ 1.. = progress.lost() {
                self.console.say(format_args!(
                    "warning: {} vanished from here, of clips that lie elsewhere too. `rushes list has:lost` names those.",
                    count(lost, "copy has", "copies have"),
                ));
            }
            library.report_scan(clips.len(), progress.opened(), self.console.failures()).await?;
        }
        self.deliver_messages(&library).await
    }

    pub(super) async fn scan_with_bar(
        &self,
        library: &Library,
        request: &ScanRequest,
        progress: &ScanProgress,
        notify: Notify<'_>,
    ) -> Result<Vec<FoundClip>> {
        let show = || match (progress.comparisons.snapshot(), progress.thumbnails.snapshot()) {
            (clips, _) if clips.done < clips.found => self.console.show_items("Comparing", clips),
            (_, thumbnails) if thumbnails.found > 0 => {
                self.console.show_items("Thumbnails", thumbnails)
            }
            _ => self.console.show_items("Scanning", progress.files.snapshot()),
        };
        Ok(heartbeat(library.scan(request, progress, notify, &self.tasks.token()), show).await?)
    }
}
