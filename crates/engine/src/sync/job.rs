//! A sync as a job in the queue. All its pairs are one change.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_catalog::{Catalog, Clip, ClipId, Pairing, SyncMethod};
use tokio::sync::mpsc;

use super::choice::Choice;
use super::listening::Heard;
use super::plan::Plan;
use super::request::{Order, SyncBy};
use super::scope::Scope;
use crate::error::{Error, Notice, Result};
use crate::files::SoundInfo;
use crate::jobs::{ActiveJob, JobHandler, Verdict, failure, options_of};
use crate::library::{Library, StoredClip};

const MOST_MESSAGES: usize = 20;

/// One result of a sync.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SyncOutcome {
    /// What a picture has now.
    Picture(Box<SyncedPicture>),
    /// A file could not be listened to.
    Notice(Notice),
}

/// A picture after a sync.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyncedPicture {
    /// Its number.
    pub id: ClipId,
    /// The copy that was named.
    pub path: PathBuf,
    /// Its sound, or why it has none.
    pub sound: Result<SoundInfo, String>,
    /// Whether that is an earlier pair, which this sync left alone.
    pub is_kept: bool,
}

#[derive(Default)]
pub(crate) struct SyncHandler {
    /// Set if a command is waiting to print each result.
    pub(crate) outcomes: Option<mpsc::Sender<SyncOutcome>>,
}

impl SyncHandler {
    async fn report(&self, outcome: SyncOutcome) {
        if let Some(outcomes) = &self.outcomes {
            let _ = outcomes.send(outcome).await;
        }
    }

    /// Reports each picture as the library now has it, and returns how many have sound.
    async fn report_pictures(
        &self,
        library: &Library,
        scope: &Scope,
        choices: &[Option<Choice>],
    ) -> Result<usize> {
        let named_paths =
            HashMap::<_, _>::from_iter(scope.sounds.iter().map(|it| (it.id, it.location().path())));
        let mut paired = 0;
        for (picture, choice) in scope.pictures.iter().zip(choices) {
            let Some(Clip { id, sound, unsynced_reason, .. }) =
                library.clips(&[picture.id]).await?.pop()
            else {
                continue;
            };
            let sound =
                sound.as_deref().map(SoundInfo::from).map(|info| match named_paths.get(&info.id) {
                    Some(path) => SoundInfo { path: path.to_string_lossy().into(), ..info },
                    None => info,
                });
            paired += usize::from(sound.is_some());
            let is_kept = sound
                .as_ref()
                .is_some_and(|it| it.by == SyncMethod::Hand || !matches!(choice, Some(Ok(_))));
            let (path, sound) =
                (picture.location().path(), sound.ok_or(unsynced_reason.unwrap_or_default()));
            self.report(SyncOutcome::Picture(SyncedPicture { id, path, sound, is_kept }.into()))
                .await;
        }
        Ok(paired)
    }
}

async fn store(library: &Library, plan: &Plan, choices: &[Option<Choice>]) -> Result<()> {
    let (mut pairings, mut reasons) = (Vec::new(), Vec::new());
    for (picture, choice) in plan.scope.pictures.iter().zip(choices) {
        match choice.clone() {
            Some(Ok(pair)) => {
                pairings.push((picture.id, Pairing::Found { pair, was: picture.log.stored_pair() }))
            }
            Some(Err(reason)) => reasons.push((picture.id, reason)),
            None => {}
        }
    }
    let store = move |it: &Catalog| {
        it.change_sound("sync", &pairings).and_then(|_| it.note_unsynced(&reasons))
    };
    library.with_catalog(store).await
}

impl JobHandler for SyncHandler {
    const KIND: JobKind = JobKind::Sync;
    const OBEYS_PAUSE: bool = true;

    type Prepared = Plan;
    type Output = Heard;

    /// One job listens to as many files at once as there are cores.
    fn most_at_once(_: &Library) -> usize {
        1
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, Plan>> {
        let Order { request, clips } = options_of(&job.queued.request)?;
        let scope =
            Scope::of(&job.library, &Vec::from_iter(clips.iter().map(StoredClip::found))).await?;
        Ok(ControlFlow::Continue(Plan::new(request, scope)))
    }

    async fn run(&self, job: &ActiveJob, plan: &Plan) -> Result<Option<Heard>> {
        match plan.request.by {
            Some(SyncBy::Timecode) => Ok(Some(Heard::nothing(&plan.scope))),
            _ => Heard::by_listening(job, &plan.scope, &plan.overlaps).await,
        }
    }

    async fn commit(&self, job: &ActiveJob, plan: &Plan, heard: Heard) -> Result<Ending> {
        let (library, pictures) = (&job.library, plan.scope.pictures.len());
        let choices = Vec::from_iter((0..pictures).map(|at| plan.choose(at, &heard)));
        store(library, plan, &choices).await?;
        let paired = self.report_pictures(library, &plan.scope, &choices).await?;

        let has_failed = heard.notices.iter().any(|it| matches!(it, Notice::Failure(_)));
        let have = if pictures == 1 { "picture has" } else { "pictures have" };
        let mut messages = vec![format!("{paired} of {pictures} {have} sound")];
        for notice in heard.notices {
            library.log_notice(&notice);
            let (Notice::Warning(error) | Notice::Failure(error)) = &notice;
            messages.push(error.to_string());
            self.report(SyncOutcome::Notice(notice)).await;
        }
        messages.truncate(MOST_MESSAGES);
        Ok(Ending::At(if has_failed { Stage::Failed } else { Stage::Done }, messages))
    }

    async fn on_error(&self, _: &ActiveJob, _: Option<&Plan>, error: Error) -> Verdict {
        self.report(SyncOutcome::Notice(Notice::Failure(error.clone()))).await;
        Verdict::End(failure(&error, error.to_string()))
    }
}
