//! Pairing, slipping and unpairing as a person says.

use rushes_catalog::{Change, Clip, ClipId, Pairing, SoundPair, SyncMethod};
use serde::Deserialize;

use super::overlaps::{Timetable, length_ns};
use super::request::MOST_CLIPS;
use crate::error::{Error, Result};
use crate::library::Library;

/// What to do to the sound of some pictures.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "action", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum PairRequest {
    /// Syncs them to a sound.
    Pair {
        /// A clip with sound alone.
        sound: ClipId,
        /// The time in it at a picture's first frame. Without one, what their timecodes say, or else 0.
        offset_s: Option<f64>,
    },
    /// Moves their sound.
    Slip {
        /// Of the picture. The sound is heard later by so many, or earlier if it is negative.
        frames: i32,
    },
    /// Parts them from their sound, to which a sync will not pair them again.
    Unpair,
}

impl Library {
    /// Changes the sound of pictures, all or none, as one change that can be undone.
    pub async fn pair(&self, pictures: &[ClipId], request: PairRequest) -> Result<Change> {
        let mut ids = pictures.to_vec();
        ids.sort_unstable();
        ids.dedup();
        if ids.len() > MOST_CLIPS {
            return Err(Error::request(
                format!("one change holds {MOST_CLIPS} clips"),
                "Choose fewer",
            ));
        }
        let mut pictures = self.clips(&ids).await?;
        pictures.retain(|it| it.metadata.video.is_some());
        if pictures.is_empty() {
            return Err(Error::request("only a picture can be synced to sound", "Choose one"));
        }
        let (description, pairings): (_, Vec<_>) = match request {
            PairRequest::Pair { sound, offset_s } => {
                let sound = self.clip(sound).await?;
                let pair =
                    |it| pair_of(it, &sound, offset_s).map(|pair| (it.id, Pairing::Set(pair)));
                ("pairing with sound".into(), pictures.iter().map(pair).collect::<Result<_>>()?)
            }
            PairRequest::Slip { frames } => {
                // A day has silent shots, which must not stop the rest.
                if pictures.iter().any(|it| it.sound.is_some()) {
                    pictures.retain(|it| it.sound.is_some());
                }
                let slip =
                    |it| slip_of(it, frames).map(|later_ns| (it.id, Pairing::Slip(later_ns)));
                let way = if frames < 0 { "earlier" } else { "later" };
                let unit = if frames.unsigned_abs() == 1 { "frame" } else { "frames" };
                let pairings = pictures.iter().map(slip).collect::<Result<_>>()?;
                (format!("sound {} {unit} {way}", frames.unsigned_abs()), pairings)
            }
            PairRequest::Unpair => (
                "unpairing sound".to_owned(),
                pictures.iter().map(|it| (it.id, Pairing::Part)).collect(),
            ),
        };
        self.with_catalog(move |catalog| catalog.change_sound(&description, &pairings)).await
    }
}

fn pair_of(picture: &Clip, sound: &Clip, offset_s: Option<f64>) -> Result<SoundPair> {
    if !sound.metadata.is_sound() {
        let error = Error::request("it is not a clip with sound alone", "Choose a sound file");
        return Err(error.at(&sound.location().path()));
    }
    let by_timecode =
        || Some(Timetable::new([&sound.metadata]).overlaps(&picture.metadata).first()?.offset_ns);
    let offset_ns = match offset_s {
        Some(offset_s) if offset_s.is_finite() => (offset_s * 1e9).round() as i64,
        Some(_) => i64::MAX,
        None => by_timecode().unwrap_or(0),
    };
    check_overlap(picture, sound, offset_ns)
        .map(|()| SoundPair::new(sound.id, offset_ns, SyncMethod::Hand))
}

/// What it adds to the offset.
fn slip_of(picture: &Clip, frames: i32) -> Result<i64> {
    let Some(sound) = &picture.sound else {
        return Err(Error::request("it has no synced sound", "Pair it first")
            .at(&picture.location().path()));
    };
    let fps = picture.metadata.clock_rate().map_or(25.0, |it| it.fps());
    let later_ns = (f64::from(frames) * -1e9 / fps).round() as i64;
    check_overlap(picture, &sound.clip, sound.pair.offset_ns.saturating_add(later_ns))
        .map(|()| later_ns)
}

fn check_overlap(picture: &Clip, sound: &Clip, offset_ns: i64) -> Result<()> {
    let (earliest_ns, latest_ns) =
        (-length_ns(&picture.metadata).max(1), length_ns(&sound.metadata));
    if earliest_ns < offset_ns && offset_ns < latest_ns {
        return Ok(());
    }
    let [earliest_s, latest_s] = [earliest_ns, latest_ns].map(|it| it as f64 / 1e9);
    let remedy = format!("Give an offset between {earliest_s:.2} and {latest_s:.2} s");
    Err(Error::request("none of the sound would be under it", remedy)
        .at(&picture.location().path()))
}
