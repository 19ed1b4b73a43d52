//! Having the worker listen to the pictures and sounds that are at hand.

use rushes_catalog::Clip;
use rushes_worker::ErrorKind;
use rushes_worker::jobs::sync::{Guess, Hearing, SyncOutput, SyncPicture, SyncSpec};
use rushes_worker::jobs::{Input, JobOutput, Work};

use super::overlaps::{Day, Overlap};
use super::scope::Scope;
use crate::error::{Error, Notice, Result};
use crate::jobs::{ActiveJob, wrong_output};
use crate::library::{check_readable, readable_input};

const MOST_GUESSES: usize = 8;

/// What listening gave.
pub(crate) struct Heard {
    /// One for each picture, unless it was not tried.
    pub(super) pictures: Vec<Option<Result<Hearing>>>,
    /// For each sound, whether it could be listened to.
    pub(super) sounds: Vec<bool>,
    pub(super) notices: Vec<Notice>,
}

impl Heard {
    /// What is known with no listening.
    pub(super) fn nothing(scope: &Scope) -> Self {
        let fault = |clip: &Clip| check_readable(clip).err();
        Self {
            pictures: scope.pictures.iter().map(|it| fault(it).map(Err)).collect(),
            sounds: vec![false; scope.sounds.len()],
            notices: scope
                .unreadable_sounds
                .iter()
                .filter_map(fault)
                .map(Notice::Warning)
                .collect(),
        }
    }

    /// For the pictures that have a list of `overlaps`. `None` if the job was stopped.
    pub(super) async fn by_listening(
        job: &ActiveJob,
        scope: &Scope,
        overlaps: &[Option<Vec<Overlap>>],
    ) -> Result<Option<Self>> {
        let mut heard = Self::nothing(scope);
        let (sound_places, sounds): (Vec<_>, _) = heard.sounds_at_hand(scope).into_iter().unzip();
        let guess = |it: &Overlap| {
            let sound =
                sound_places.binary_search(&it.sound).ok().filter(|_| it.day != Day::Other)?;
            Some(Guess { sound, offset_s: it.offset_ns as f64 / 1e9 })
        };
        let (mut picture_places, mut pictures) = (Vec::new(), Vec::new());
        for (at, (picture, overlaps)) in scope.pictures.iter().zip(overlaps).enumerate() {
            match (overlaps, readable_input(picture)) {
                (None, _) => {}
                (_, Err(error)) => heard.pictures[at] = Some(Err(error)),
                (Some(overlaps), Ok(input)) => {
                    let guesses = overlaps.iter().filter_map(guess).take(MOST_GUESSES).collect();
                    let index_file = Some(job.library.index_file(picture));
                    pictures.push(SyncPicture { input, index_file, guesses });
                    picture_places.push(at);
                }
            }
        }
        if pictures.is_empty() || sound_places.is_empty() {
            return Ok(Some(heard));
        }
        match job.run_spec(&Work::Sync(Box::new(SyncSpec { pictures, sounds })).into()).await? {
            Some(JobOutput::Sync(output)) => heard.add(output, [&picture_places, &sound_places]),
            Some(_) => return Err(wrong_output()),
            None => return Ok(None),
        }
        Ok(Some(heard))
    }

    /// Each with its place.
    fn sounds_at_hand(&mut self, scope: &Scope) -> Vec<(usize, Input)> {
        let inputs = scope.sounds.iter().map(readable_input).enumerate();
        let at_hand = Vec::from_iter(inputs.filter_map(|(at, input)| Some((at, input.ok()?))));
        at_hand.iter().for_each(|&(at, _)| self.sounds[at] = true);
        if let away @ 1.. = scope.sounds.len() - at_hand.len() {
            let cause = format!("{away} of the sound files are not here, and were not listened to");
            let error =
                Error::new(ErrorKind::Unavailable, cause, "Connect their drives, and sync again");
            self.notices.push(Notice::Warning(error));
        }
        at_hand
    }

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
