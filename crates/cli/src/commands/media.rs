//! `render` and `trim`.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use rushes_engine::{
    Cut, Error, Library, LutChoice, MediaOutcome, MediaRequest, RenderRequest, TrimRequest,
};
use rushes_runtime::{Progress, heartbeat};
use serde_json::{Value, json};

use super::Context;
use crate::arguments::{Render, Trim};
use crate::console::{count, printable};

pub(super) type Report<'a> = &'a (dyn Fn(MediaOutcome) + Sync);

#[derive(Default)]
struct Tally {
    movies: AtomicU64,
    copied: AtomicU64,
    encoded: AtomicU64,
    existed: AtomicU64,
}

impl Context<'_> {
    pub(super) async fn render(&self, arguments: Render) -> Result<()> {
        let (library, mut request) = (self.open_library().await?, RenderRequest::default());
        (request.output, request.burn_in) = (arguments.output, arguments.burn_in.template());
        (request.size_px, request.fps) = (arguments.size, arguments.fps);
        request.sound = arguments.sound;
        if let Some(cube) = &arguments.lut {
            request.lut =
                self.add_lut(&library, cube).await?.map_or(LutChoice::None, LutChoice::This);
        }
        let cuts = self.cuts(&library, arguments.choice).await?;
        self.make_media(&library, &cuts, MediaRequest::Render(request), arguments.format.json).await
    }

    pub(super) async fn trim(&self, arguments: Trim) -> Result<()> {
        let (library, mut request) = (self.open_library().await?, TrimRequest::default());
        (request.out, request.handles) = (arguments.out, arguments.handles);
        (request.timeline, request.editor) = (arguments.timeline, arguments.editor);
        request.sound = arguments.sound;
        request.title = arguments.title.or(arguments.choice.title()).unwrap_or_default();
        let cuts = self.cuts(&library, arguments.choice).await?;
        self.make_media(&library, &cuts, MediaRequest::Trim(request), arguments.format.json).await
    }

    async fn make_media(
        &self,
        library: &Library,
        cuts: &[Cut],
        request: MediaRequest,
        as_json: bool,
    ) -> Result<()> {
        let make = async |progress: &_, report: Report<'_>| {
            library.make_media(cuts, request, progress, report).await
        };
        self.run_media(as_json, make).await?;
        self.end_batch(library).await
    }

    /// Runs jobs under a progress bar, prints their results and sums them up.
    pub(super) async fn run_media(
        &self,
        as_json: bool,
        jobs: impl AsyncFnOnce(&Progress, Report<'_>) -> Result<(), Error>,
    ) -> Result<()> {
        let (progress, tally, started) = (Progress::default(), Tally::default(), Instant::now());
        let report = |outcome| self.report_media(outcome, &tally, as_json);
        let show = || self.console.show_share("Selects", progress.snapshot(), String::new());
        let run = heartbeat(Box::pin(jobs(&progress, &report)), show);
        let outcome = self.tasks.token().run_until_cancelled(run).await;
        self.console.hide_progress();
        let seconds = started.elapsed().as_secs_f32();
        if let movies @ 1.. = tally.movies.into_inner() {
            let movies = count(movies, "movie", "movies");
            self.console.say(format_args!("{movies} rendered in {seconds:.1} s."));
        }
        let files = [tally.copied, tally.encoded, tally.existed].map(AtomicU64::into_inner);
        if let [copied, encoded, existed] = files
            && files != [0; 3]
        {
            self.console.say(format_args!(
                "{} trimmed in {seconds:.1} s: {copied} copied, {encoded} encoded; {existed} there already.",
                count(copied + encoded, "file", "files")
            ));
        }
        Ok(outcome.transpose().map(drop)?)
    }

    fn report_media(&self, outcome: MediaOutcome, tally: &Tally, as_json: bool) {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (path, json): (_, Value) = match outcome {
            MediaOutcome::Rendered { path, frames, duration_s, .. } => {
                tally.movies.fetch_add(1, Relaxed);
                (
                    text(&path),
                    json!({"render": text(&path), "frames": frames, "duration_s": duration_s}),
                )
            }
            MediaOutcome::Trimmed { source, path, frames, is_copy, existed, .. } => {
                let made = if is_copy { &tally.copied } else { &tally.encoded };
                (if existed { &tally.existed } else { made }).fetch_add(1, Relaxed);
                let json = json!({
                    "path": text(&source), "trim": text(&path), "frame": frames.start(),
                    "last_frame": frames.end(), "copied": is_copy, "skipped": existed,
                });
                (text(&path), json)
            }
            MediaOutcome::Timeline(path) => (text(&path), json!({"timeline": text(&path)})),
            MediaOutcome::Notice(notice) => return self.console.notify(notice),
            _ => return,
        };
        self.console.print(&if as_json { json.to_string() } else { printable(path) });
    }
}
