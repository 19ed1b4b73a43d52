//! `sync` and `pair`.

use std::sync::Mutex;

use anyhow::Result;
use rushes_engine::{
    Certainty, Error, PairRequest, Query, Sort, SoundInfo, SyncMethod, SyncOutcome, SyncRequest,
    SyncedPicture,
};
use rushes_runtime::lock;
use serde_json::json;

use super::Context;
use super::checks::Show;
use crate::arguments::{Pair, SyncSound};
use crate::console::{count, printable, with_flag};

pub(super) type Report<'a> = &'a (dyn Fn(SyncOutcome) + Sync);

/// Less than this is within what a short clip's waveform can tell.
const LEAST_DRIFT_PPM: u32 = 20;

#[derive(Default)]
struct Tally {
    by_timecode: u64,
    by_waveform: u64,
    kept: u64,
    unpaired: u64,
}

impl Context<'_> {
    pub(super) async fn sync(&self, arguments: SyncSound) -> Result<()> {
        let (library, mut request) = (self.open_library().await?, SyncRequest::default());
        (request.by, request.force) = (arguments.by, arguments.force);
        let clips = self.choose_clips(&library, arguments.paths, arguments.query).await?;
        if self.tasks.token().is_cancelled() {
            return Ok(());
        }
        let sync = async |show: Show<'_>, report: Report<'_>| {
            library.sync(&clips, request, show, report).await
        };
        self.run_syncs(arguments.format.json, sync).await;
        self.end_batch(&library).await
    }

    /// Runs syncs under a progress bar, and prints their results. Returns whether there were any.
    pub(super) async fn run_syncs(
        &self,
        as_json: bool,
        run: impl AsyncFnOnce(Show<'_>, Report<'_>) -> Result<(), Error>,
    ) -> bool {
        let tally = Mutex::new(Tally::default());
        let report = |outcome| match outcome {
            SyncOutcome::Picture(picture) => {
                self.report_picture(&picture, &mut lock(&tally), as_json)
            }
            SyncOutcome::Notice(notice) => self.console.notify(notice),
            _ => {}
        };
        let show = |job| self.show_job(&job);
        let outcome = self.tasks.token().run_until_cancelled(Box::pin(run(&show, &report))).await;
        self.console.hide_progress();
        if let Some(Err(error)) = outcome {
            self.console.fail(with_flag(&error));
        }
        let Tally { by_timecode, by_waveform, kept, unpaired } = *lock(&tally);
        let pictures = by_timecode + by_waveform + kept + unpaired;
        if pictures > 0 {
            self.console.say(format_args!(
                "{}: {by_timecode} paired by timecode, {by_waveform} by waveform, {kept} as before, {unpaired} not paired.",
                count(pictures, "picture", "pictures"),
            ));
        }
        pictures > 0
    }

    fn report_picture(&self, picture: &SyncedPicture, tally: &mut Tally, as_json: bool) {
        let (path, sound) = (picture.path.to_string_lossy(), picture.sound.as_ref().ok());
        *match sound.map(|it| it.by) {
            None => &mut tally.unpaired,
            _ if picture.is_kept => &mut tally.kept,
            Some(SyncMethod::Timecode) => &mut tally.by_timecode,
            Some(_) => &mut tally.by_waveform,
        } += 1;
        let json = json!({
            "path": path,
            "sound": sound.map(|it| &it.path),
            "offset_s": sound.map(|it| it.offset_s),
            "by": sound.map(|it| it.by),
            "certainty": sound.map(|it| it.certainty),
            "strength": sound.and_then(|it| it.strength),
            "drift_ppm": sound.and_then(|it| it.drift_ppm),
            "timecode_error_s": sound.and_then(|it| it.timecode_error_s),
            "kept": picture.is_kept,
            "reason": picture.sound.as_ref().err(),
        });
        self.console.print(&match &picture.sound {
            _ if as_json => json.to_string(),
            Ok(sound) => printable(format_args!("{path}: {}", in_words(sound))),
            Err(reason) => printable(format_args!("{path}: not paired: {reason}")),
        });
    }

    pub(super) async fn pair(&self, Pair { paths, sound, offset, slip, .. }: Pair) -> Result<()> {
        let library = self.open_library().await?;
        let request = match (sound, slip) {
            (Some(file), _) => PairRequest::Pair {
                sound: self.find_one_clip(&library, &file).await?.id,
                offset_s: offset,
            },
            (_, Some(frames)) => PairRequest::Slip { frames },
            _ => PairRequest::Unpair,
        };
        let pictures = self.find_clips(&library, paths, Query::default(), Sort::default()).await?;
        let ids = Vec::from_iter(pictures.iter().map(|it| it.id));
        let change = library.pair(&ids, request).await?;
        for picture in library.describe(&ids).await? {
            if let Some(sound) = &picture.synced_sound {
                self.console.print(&printable(format_args!(
                    "{}: {}",
                    picture.path,
                    in_words(sound)
                )));
            }
        }
        self.console.say(match change.clips {
            0 => "Nothing was changed.".into(),
            clips => format!(
                "{}: {}. `rushes undo` takes it back.",
                count(clips as u64, "clip", "clips"),
                change.description
            ),
        });
        Ok(())
    }
}

fn in_words(sound: &SoundInfo) -> String {
    let how = match (sound.by, sound.certainty) {
        (SyncMethod::Timecode, Certainty::Confirmed) => "by timecode, and the waveforms agree",
        (SyncMethod::Timecode, Certainty::Doubtful) => "by timecode, though no match was heard",
        (SyncMethod::Timecode, _) => "by timecode, unchecked",
        (SyncMethod::Waveform, _) => "by waveform",
        _ => "by hand",
    };
    let error = sound.timecode_error_s.filter(|_| sound.by == SyncMethod::Waveform);
    let error = error.map(|it| format!("; the timecodes are out by {:.3} s", it.abs()));
    let drift = sound.drift_ppm.filter(|it| it.unsigned_abs() >= LEAST_DRIFT_PPM);
    let drift = drift
        .map(|ppm| format!("; it drifts {:.1} ms a minute", f64::from(ppm.unsigned_abs()) * 0.06));
    format!(
        "{} at {:.3} s, {how}{}{}",
        sound.path,
        sound.offset_s,
        error.unwrap_or_default(),
        drift.unwrap_or_default()
    )
}
