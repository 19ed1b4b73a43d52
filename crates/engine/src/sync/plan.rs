//! What one sync has to decide, and the deciding.

use rushes_catalog::{Certainty, Clip, Status, SyncMethod, SyncedSound};

use super::choice::{Choice, Evidence, is_same_take};
use super::listening::Heard;
use super::overlaps::{Overlap, Timetable};
use super::request::{SyncBy, SyncRequest};
use super::scope::Scope;

pub(crate) struct Plan {
    pub(super) request: SyncRequest,
    pub(super) scope: Scope,
    /// For each picture, the takes that have its timecode. `None` if it is left as it is.
    pub(super) overlaps: Vec<Option<Vec<Overlap>>>,
}

/// Syncing a day again after another card then costs only what is new.
fn is_left_alone(picture: &Clip, request: SyncRequest) -> bool {
    let Some(SyncedSound { pair, clip, .. }) = picture.sound.as_deref() else { return false };
    let (is_confirmed, status) = (pair.certainty == Certainty::Confirmed, clip.location().status);
    if request.force {
        // What was heard is not given up for a timecode only because a drive is away.
        let is_away = status == Status::Offline || picture.location().status == Status::Offline;
        return is_confirmed && is_away && request.by != Some(SyncBy::Timecode);
    }
    pair.by == SyncMethod::Hand
        || (is_confirmed && matches!(status, Status::Online | Status::Offline))
}

impl Plan {
    pub(super) fn new(request: SyncRequest, scope: Scope) -> Self {
        let timed = scope.sounds.iter().filter(|_| request.by != Some(SyncBy::Waveform));
        let timetable = Timetable::new(timed.map(|it| &it.metadata));
        let overlaps_of =
            |it: &Clip| (!is_left_alone(it, request)).then(|| timetable.overlaps(&it.metadata));
        Self { overlaps: scope.pictures.iter().map(overlaps_of).collect(), request, scope }
    }

    /// For the picture at a place. `None` if it is left as it is.
    pub(super) fn choose(&self, at: usize, heard: &Heard) -> Option<Choice> {
        let (picture, sounds) = (&self.scope.pictures[at], &self.scope.sounds);
        let mut overlaps = self.overlaps[at].clone()?;
        let (mut hearing, fault) = match heard.pictures[at].clone().transpose() {
            Ok(hearing) => (hearing, None),
            Err(error) => (None, Some(error.reason().to_owned())),
        };
        let refused = picture.log.refused_sounds().iter().filter(|_| !self.request.force);
        let refused =
            Vec::from_iter(refused.filter_map(|&id| sounds.iter().find(|it| it.id == id)));
        let mut was_unpaired = false;
        let mut is_allowed = |sound: usize| {
            let is_refused = refused.iter().any(|it| is_same_take(it, &sounds[sound]));
            was_unpaired |= is_refused;
            !is_refused
        };
        overlaps.retain(|it| picture.error.is_none() && is_allowed(it.sound));
        hearing.iter_mut().for_each(|it| it.matches.retain(|it| is_allowed(it.sound)));
        let evidence = Evidence {
            picture,
            sounds,
            overlaps: &overlaps,
            hearing: hearing.as_ref(),
            is_heard: &heard.sounds,
            uses_timecode: self.request.by != Some(SyncBy::Waveform),
        };
        Some(evidence.choose().map_err(|reason| match fault {
            _ if was_unpaired => {
                "it was unpaired by hand. Pair it by hand, or sync it afresh".into()
            }
            Some(fault) if overlaps.is_empty() => fault,
            _ => reason,
        }))
    }
}
