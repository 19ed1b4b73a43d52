//! Pairing, slipping and parting pictures and sound, as changes that can be undone.

use rushes_media::Metadata;

use super::changes::Change;
use super::inheritance::rewrite;
use super::log::Log;
use super::pair::{SoundPair, SyncMethod};
use super::pinned::Pinned;
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::ClipId;

const MOST_REFUSED: usize = 64;

/// A change to one picture's sound.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pairing {
    /// What a sync has found. It gives way to what a person has done meanwhile.
    Found {
        /// The pair.
        pair: SoundPair,
        /// The [stored](Log::stored_pair) one when the sync began.
        was: Option<SoundPair>,
    },
    /// Pairs it, whatever it had.
    Set(SoundPair),
    /// Adds this many nanoseconds to the offset.
    Slip(i64),
    /// Parts it from its sound, to which a sync will not pair it again.
    Part,
}

impl Log {
    /// Its pair, given its clip's header. The sound may have left the library since.
    pub(crate) fn pair(&self, picture: &Metadata) -> Option<SoundPair> {
        Some(self.sound.as_ref()?.at_start_of(picture))
    }

    /// Its pair as it was made, though its take may have gained or lost a start since.
    pub fn stored_pair(&self) -> Option<SoundPair> {
        self.sound.as_ref().map(|it| it.value)
    }

    /// The sounds that a person has parted it from.
    pub fn refused_sounds(&self) -> &[ClipId] {
        &self.refused_sounds
    }

    fn change_sound(&mut self, pairing: Pairing) {
        match pairing {
            Pairing::Found { was, .. } if was != self.stored_pair() => {}
            Pairing::Found { pair, .. } | Pairing::Set(pair) => {
                self.refused_sounds.retain(|&sound| sound != pair.clip);
                self.sound = Some(Pinned::new(pair));
            }
            Pairing::Slip(later_ns) => {
                if let Some(Pinned { value, .. }) = &mut self.sound {
                    let offset_ns = value.offset_ns.saturating_add(later_ns);
                    let by_hand = SoundPair::new(value.clip, offset_ns, SyncMethod::Hand);
                    *value = SoundPair { drift_ppm: value.drift_ppm, ..by_hand };
                }
            }
            Pairing::Part => {
                self.refused_sounds.extend(self.sound.take().map(|it| it.value.clip));
                self.refused_sounds.drain(..self.refused_sounds.len().saturating_sub(MOST_REFUSED));
            }
        }
    }
}

impl Catalog {
    /// Changes the sound of pictures, each named once, as one change. Unknown clips are passed over.
    pub fn change_sound(
        &self,
        description: &str,
        pairings: &[(ClipId, Pairing)],
    ) -> Result<Change> {
        self.change_logs(description, pairings.iter().copied(), |pairing, log| {
            log.rest.change_sound(pairing);
            true
        })
    }

    /// Records why a sync found no sound for pictures.
    pub fn note_unsynced(&self, reasons: &[(ClipId, String)]) -> Result<()> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(
                "UPDATE clips SET unsynced_reason = ?2, revision = ?3 WHERE id = ?1 AND unsynced_reason IS NOT ?2",
            )?;
            for (clip, reason) in reasons {
                update.execute((clip, reason, write.revision))?;
            }
            Ok(())
        })
    }
}

/// A sound has become part of another clip, to which its pictures are now synced.
pub(crate) fn hand_over_pictures(write: &Write<'_>, [old, heir]: [ClipId; 2]) -> Result<()> {
    let mut select = write.sql.prepare_cached("SELECT id FROM clips WHERE sound_id = ?")?;
    let pictures: Vec<ClipId> =
        select.query_map([old], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let redirect = |log: &mut Log| {
        log.sound.iter_mut().filter(|it| it.value.clip == old).for_each(|it| it.value.clip = heir);
    };
    pictures.into_iter().try_for_each(|picture| rewrite(write, [picture; 2], redirect))
}
