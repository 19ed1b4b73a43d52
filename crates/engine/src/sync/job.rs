//! A sync as a job in the queue. All its pairs are one change.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rushes_catalog::jobs::{Ending, JobKind, Stage};
use rushes_catalog::{Catalog, Certainty, Clip, ClipId, Pairing, Status, SyncMethod};
use rushes_worker::ErrorKind;
use rushes_worker::jobs::sync::{Guess, Hearing, SyncOutput, SyncPicture, SyncSpec};
use rushes_worker::jobs::{JobOutput, Work};
use tokio::sync::mpsc;

use super::choice::{Choice, Evidence};
use super::overlaps::{Day, Overlap, Timetable};
use super::request::{Order, SyncBy, SyncRequest};
use super::scope::Scope;
use crate::error::{Error, Notice, Result, reworded};
use crate::files::SoundInfo;
use crate::jobs::{ActiveJob, JobHandler, Verdict, failure, options_of, wrong_output};
use crate::library::{Library, StoredClip, first_reachable, job_input};

const MOST_GUESSES: usize = 8;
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

pub(crate) struct PreparedSync {
    request: SyncRequest,
    scope: Scope,
    /// For each picture, the takes that have its timecode. `None` if it is left as it is.
    overlaps: Vec<Option<Vec<Overlap>>>,
}

/// What listening gave.
pub(crate) struct Heard {
    /// One for each picture, unless it was not tried.
    pictures: Vec<Option<Result<Hearing>>>,
    /// For each sound, whether it could be listened to.
    sounds: Vec<bool>,
    notices: Vec<Notice>,
}

impl SyncRequest {
    fn leaves_alone(self, picture: &Clip) -> bool {
        let Some(sound) = picture.sound.as_ref().filter(|_| !self.force) else { return false };
        let is_there = matches!(sound.clip.location().status, Status::Online | Status::Offline);
        let is_settled =
            sound.pair.certainty == Certainty::Confirmed && self.by.is_none() && is_there;
        is_settled || sound.pair.by == SyncMethod::Hand
    }

    fn refuses(self, picture: &Clip, sound: &Clip) -> bool {
        !self.force && picture.log.refuses_sound(sound.id)
    }
}

fn unreadable(clip: &Clip) -> Option<Error> {
    let error = Error::without_remedy(ErrorKind::Damaged, reworded(clip.error.as_ref()?));
    Some(error.at(&clip.location().path()))
}

impl PreparedSync {
    /// Has the worker listen to all that is at hand. `None` if the job was stopped.
    async fn listen(&self, job: &ActiveJob) -> Result<Option<Heard>> {
        let Scope { pictures, sounds, unreadable_sounds } = &self.scope;
        let mut heard = Heard {
            pictures: pictures.iter().map(|it| unreadable(it).map(Err)).collect(),
            sounds: vec![false; sounds.len()],
            notices: unreadable_sounds.iter().filter_map(unreadable).map(Notice::Warning).collect(),
        };
        if self.request.by == Some(SyncBy::Timecode) || sounds.is_empty() {
            return Ok(Some(heard));
        }
        let mut spec = SyncSpec { pictures: Vec::new(), sounds: Vec::new() };
        let (mut sound_places, mut picture_places) = (Vec::new(), Vec::new());
        for (at, sound) in sounds.iter().enumerate() {
            match first_reachable(sound) {
                Ok(copy) => {
                    spec.sounds.push(job_input(sound, copy));
                    sound_places.push(at);
                    heard.sounds[at] = true;
                }
                Err(error) => {
                    heard.notices.push(Notice::Warning(error.at(&sound.location().path())))
                }
            }
        }
        for (at, (picture, overlaps)) in pictures.iter().zip(&self.overlaps).enumerate() {
            let Some(overlaps) = overlaps.as_ref().filter(|_| picture.error.is_none()) else {
                continue;
            };
            let guess = |it: &Overlap| {
                let sound =
                    sound_places.binary_search(&it.sound).ok().filter(|_| it.day != Day::Other)?;
                Some(Guess { sound, offset_s: it.offset_ns as f64 / 1e9 })
            };
            match first_reachable(picture) {
                Ok(copy) => {
                    let (input, index_file) =
                        (job_input(picture, copy), Some(job.library.index_file(picture)));
                    let guesses = overlaps.iter().filter_map(guess).take(MOST_GUESSES).collect();
                    spec.pictures.push(SyncPicture { input, index_file, guesses });
                    picture_places.push(at);
                }
                Err(error) => heard.pictures[at] = Some(Err(error.at(&picture.location().path()))),
            }
        }
        let output = match job.run_spec(&Work::Sync(Box::new(spec)).into()).await? {
            Some(JobOutput::Sync(output)) => output,
            Some(_) => return Err(wrong_output()),
            None => return Ok(None),
        };
        heard.add(output, [&picture_places, &sound_places]);
        Ok(Some(heard))
    }

    /// `None` if it is left as it is.
    fn choose(&self, at: usize, heard: &Heard) -> Option<Choice> {
        let (picture, sounds, overlaps) =
            (&self.scope.pictures[at], &self.scope.sounds, self.overlaps[at].as_ref()?);
        let (mut hearing, fault) = match heard.pictures[at].clone().transpose() {
            Ok(hearing) => (hearing, None),
            Err(error) => (None, Some(error.reason().to_owned())),
        };
        let is_refused = |sound: usize| self.request.refuses(picture, &sounds[sound]);
        let mut parted_from = overlaps
            .iter()
            .map(|it| it.sound)
            .chain(hearing.iter().flat_map(|it| &it.matches).map(|it| it.sound));
        let was_parted = parted_from.any(is_refused);
        hearing.iter_mut().for_each(|it| it.matches.retain(|it| !is_refused(it.sound)));
        let overlaps = Vec::from_iter(
            overlaps.iter().filter(|it| !is_refused(it.sound) && picture.error.is_none()).copied(),
        );
        let evidence = Evidence {
            picture,
            sounds,
            overlaps: &overlaps,
            hearing: hearing.as_ref(),
            is_heard: &heard.sounds,
            uses_timecode: self.request.by != Some(SyncBy::Waveform),
        };
        Some(evidence.choose().map_err(|reason| match fault {
            _ if was_parted => "it was unpaired by hand. Pair it by hand, or sync it afresh".into(),
            Some(fault) if overlaps.is_empty() => fault,
            _ => reason,
        }))
    }
}

impl Heard {
    /// The spec had only the clips at these places.
    fn add(&mut self, output: SyncOutput, [pictures, sounds]: [&[usize]; 2]) {
        for (sound, error) in output.sound_errors {
            self.sounds[sounds[sound]] = false;
            self.notices.push(Notice::Failure(error.into()));
        }
        for (&at, mut hearing) in pictures.iter().zip(output.pictures) {
            if let Ok(Hearing { matches, refuted, .. }) = &mut hearing {
                let places = matches.iter_mut().map(|it| &mut it.sound).chain(refuted);
                places.for_each(|place| *place = sounds[*place]);
            }
            let hearing = hearing.map_err(Error::from);
            self.notices.extend(hearing.as_ref().err().cloned().map(Notice::Failure));
            self.pictures[at] = Some(hearing);
        }
    }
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
        let (mut paired, sounds) = (
            0,
            std::collections::HashMap::<_, _>::from_iter(scope.sounds.iter().map(|it| (it.id, it))),
        );
        for (picture, choice) in scope.pictures.iter().zip(choices) {
            let Some(now) = library.clips(&[picture.id]).await?.pop() else { continue };
            let mut sound = now
                .sound
                .as_deref()
                .map(SoundInfo::from)
                .ok_or_else(|| now.unsynced_reason.unwrap_or_default());
            if let Ok(info) = &mut sound {
                paired += 1;
                // By the copy that was named.
                if let Some(named) = sounds.get(&info.id) {
                    info.path = named.location().path().to_string_lossy().into();
                }
            }
            let is_kept = sound.is_ok() && !matches!(choice, Some(Ok(_)));
            let picture =
                SyncedPicture { id: picture.id, path: picture.location().path(), sound, is_kept };
            self.report(SyncOutcome::Picture(picture.into())).await;
        }
        Ok(paired)
    }
}

impl JobHandler for SyncHandler {
    const KIND: JobKind = JobKind::Sync;
    const OBEYS_PAUSE: bool = true;

    type Prepared = PreparedSync;
    type Output = Heard;

    /// One job listens to as many files at once as there are cores.
    fn most_at_once(_: &Library) -> usize {
        1
    }

    async fn prepare(&self, job: &ActiveJob) -> Result<ControlFlow<Ending, PreparedSync>> {
        let Order { request, clips } = options_of(&job.queued.request)?;
        let scope =
            Scope::of(&job.library, &Vec::from_iter(clips.iter().map(StoredClip::found))).await?;
        let timed = scope.sounds.iter().filter(|_| request.by != Some(SyncBy::Waveform));
        let timetable = Timetable::new(timed.map(|it| &it.metadata));
        let overlaps_of =
            |it: &Clip| (!request.leaves_alone(it)).then(|| timetable.overlaps(&it.metadata));
        let overlaps = scope.pictures.iter().map(overlaps_of).collect();
        Ok(ControlFlow::Continue(PreparedSync { request, scope, overlaps }))
    }

    async fn run(&self, job: &ActiveJob, prepared: &PreparedSync) -> Result<Option<Heard>> {
        prepared.listen(job).await
    }

    async fn commit(
        &self,
        job: &ActiveJob,
        prepared: &PreparedSync,
        heard: Heard,
    ) -> Result<Ending> {
        let (library, PreparedSync { request, scope, .. }) = (&job.library, prepared);
        let choices =
            Vec::from_iter((0..scope.pictures.len()).map(|at| prepared.choose(at, &heard)));
        let (mut pairings, mut reasons) = (Vec::new(), Vec::new());
        for (picture, choice) in scope.pictures.iter().zip(choices.clone()) {
            match choice {
                Some(Ok(pair)) if request.force => pairings.push((picture.id, Pairing::Set(pair))),
                Some(Ok(pair)) => pairings.push((picture.id, Pairing::Found(pair))),
                Some(Err(reason)) => reasons.push((picture.id, reason)),
                None => {}
            }
        }
        let store = move |it: &Catalog| {
            it.change_sound("sync", &pairings).and_then(|_| it.note_unsynced(&reasons))
        };
        library.with_catalog(store).await?;

        let (mut stage, mut messages) = (Stage::Done, Vec::new());
        for notice in heard.notices {
            library.log_notice(&notice);
            let (Notice::Warning(error) | Notice::Failure(error)) = &notice;
            messages.push(error.to_string());
            stage = if matches!(notice, Notice::Failure(_)) { Stage::Failed } else { stage };
            self.report(SyncOutcome::Notice(notice)).await;
        }
        let paired = self.report_pictures(library, scope, &choices).await?;
        messages.insert(0, format!("{paired} of {} pictures have sound", scope.pictures.len()));
        messages.truncate(MOST_MESSAGES);
        Ok(Ending::At(stage, messages))
    }

    async fn on_error(&self, _: &ActiveJob, _: Option<&PreparedSync>, error: Error) -> Verdict {
        self.report(SyncOutcome::Notice(Notice::Failure(error.clone()))).await;
        Verdict::End(failure(&error, error.to_string()))
    }
}
