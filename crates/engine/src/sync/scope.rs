//! The pictures and the sounds of one sync. If only one kind was named, the library supplies the other.

use std::collections::HashSet;

use rushes_catalog::{Clip, Sort};

use super::overlaps::clock_s;
use super::request::MOST_CLIPS;
use crate::error::{Error, Result};
use crate::library::{FoundClip, Library};

const CLIPS_AT_ONCE: usize = 1024;
/// Takes in every time zone, and a night's shoot.
const NEAR_S: u64 = 36 * 3600;

#[derive(Default)]
pub(super) struct Scope {
    pub(super) pictures: Vec<Clip>,
    /// Those that can be read, or could if their drive were here.
    pub(super) sounds: Vec<Clip>,
    /// Those that were named and cannot.
    pub(super) unreadable_sounds: Vec<Clip>,
}

impl Scope {
    pub(super) async fn of(library: &Library, named: &[FoundClip]) -> Result<Self> {
        let (mut scope, mut seen) = (Self::default(), HashSet::new());
        for some in named.chunks(CLIPS_AT_ONCE) {
            for clip in library.found_clips(some).await?.into_iter().filter(|it| seen.insert(it.id))
            {
                match (clip.metadata.is_sound() || clip.is_sound_file(), &clip.error) {
                    (true, None) => scope.sounds.push(clip),
                    (true, Some(_)) => scope.unreadable_sounds.push(clip),
                    (false, _) => scope.pictures.push(clip),
                }
            }
        }
        let is_recorders = |sound: &Clip| sound.metadata.recording.is_some();
        if scope.sounds.is_empty() {
            scope.sounds = others(library, "is:sound-only", &scope.pictures).await?;
        } else if scope.pictures.is_empty() {
            scope.pictures = others(library, "has:video", &scope.sounds).await?;
        } else if !scope.sounds.iter().any(is_recorders) {
            // Some music among the pictures is not the day's sound.
            let others = others(library, "is:sound-only", &scope.pictures).await?;
            scope.sounds.extend(others.into_iter().filter(is_recorders));
        }
        if scope.pictures.is_empty() {
            let cause = "there are no pictures to sync";
            return Err(Error::request(cause, "Choose the camera's clips as well as the sound"));
        }
        Ok(scope)
    }
}

/// The library's clips of a kind, without those that are dated far from all of `named`.
async fn others(library: &Library, kind: &str, named: &[Clip]) -> Result<Vec<Clip>> {
    let mut clocks_s: Option<Vec<_>> = named.iter().map(|it| clock_s(&it.metadata)).collect();
    clocks_s.iter_mut().for_each(|all| all.sort_unstable());
    let is_near = |clip: &Clip| {
        let Some((all, own)) = clocks_s.as_ref().zip(clock_s(&clip.metadata)) else { return true };
        let next = all.partition_point(|&it| it < own);
        all[next.saturating_sub(1)..].iter().take(2).any(|it| it.abs_diff(own) <= NEAR_S)
    };
    let query = format!("{kind} -status:missing,unreadable").parse().unwrap_or_default();
    let mut clips = Vec::new();
    for ids in
        library.search(query, Sort::default(), 0, usize::MAX).await?.ids.chunks(CLIPS_AT_ONCE)
    {
        clips.extend(
            library.clips(ids).await?.into_iter().filter(|it| it.error.is_none() && is_near(it)),
        );
        if clips.len() > MOST_CLIPS {
            let cause = format!("over {MOST_CLIPS} clips in the library could go with those");
            return Err(Error::request(cause, "Choose both the pictures and their sound"));
        }
    }
    Ok(clips)
}
