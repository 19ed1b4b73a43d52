//! Storing what is seen, and the small pictures that stand in for a clip that is away.

use rushes_media::Content;
use serde::{Deserialize, Serialize};

use super::parts::Part;
use super::seen::{StoredMoment, jpegs_of};
use super::spans::{Kind, Stretch, TakeTime};
use super::storing::Delivery;
use super::stretches::{self, Item, StretchRow, cut_out, insert};
use super::vectors::{MAX_DIMENSIONS, Quantised};
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

/// A run of a take's frames that look alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeenMoment {
    /// Its first.
    pub first_frame: u64,
    /// The sample that the vector and the JPEG are of.
    pub frame: u64,
    /// Its last.
    pub last_frame: u64,
    /// When that sample is shown.
    pub time_s: f64,
    /// What a model makes of it. Its length is 1.
    pub vector: Vec<f32>,
    /// A small picture, for when no copy of the clip is at hand.
    pub jpeg: Option<Vec<u8>>,
}

fn in_part(part: &Part, moment: &SeenMoment) -> StoredMoment {
    let at = |frame| TakeTime { frame, time_us: (moment.time_s * 1e6).round() as i64 };
    let last_frame = part.end.map_or(moment.last_frame, |end| moment.last_frame.min(end.frame - 1));
    StoredMoment {
        first_frame: at(moment.first_frame).since(part.start).frame,
        at: at(moment.frame).since(part.start),
        last_frame: at(last_frame).since(part.start).frame,
        vector: Quantised::of(&moment.vector),
        jpeg: moment.jpeg.clone(),
    }
}

impl Catalog {
    /// Stores what a model saw in a stretch of a clip, in the place of whatever any model saw there
    /// before. A moment is left out unless its vector has as many values as the first, and from 1 to
    /// 4,096.
    ///
    /// Returns false, and stores nothing, if the clip has gone or is no longer that content.
    pub fn store_pictures(
        &self,
        clip: ClipId,
        content: Content,
        model: &str,
        covered: Stretch,
        moments: &[SeenMoment],
    ) -> Result<bool> {
        let track = Kind::Pictures.into();
        let delivery = Delivery { clip, content, track, made_by: model, covered, foreign: None };
        let dimensions = moments.first().map_or(1, |it| it.vector.len().clamp(1, MAX_DIMENSIONS));
        self.write(|write| {
            delivery.store(write, |part, heading| {
                cut_out::<StoredMoment>(write.sql, heading.part, &heading.track, heading.bounds)?;
                let own =
                    moments.iter().filter(|it| part.has(it.frame) && it.vector.len() == dimensions);
                let mut own = Vec::from_iter(own.map(|it| in_part(part, it)));
                own.retain(|it| {
                    Kind::Pictures.range(heading.bounds).contains(&it.at.frame.cast_signed())
                });
                own.sort_by_key(|it| it.at.frame);
                own.dedup_by_key(|it| it.at.frame);
                insert(write.sql, heading, own)
            })
        })
    }

    /// Whether a model, or with `None` any model, has ever stored a vector here. It costs nothing.
    pub fn has_seen_with(&self, model: Option<&str>) -> Result<bool> {
        const SELECT: &str = "SELECT 1 FROM centres WHERE model = coalesce(?, model)";
        self.read(|sql| Ok(sql.prepare_cached(SELECT)?.exists([model])?))
    }

    /// A model's vector for the moment that has a frame of a clip, and the frame that it was made of.
    pub fn vector_at(
        &self,
        clip: ClipId,
        frame: u64,
        model: &str,
    ) -> Result<Option<(u64, Vec<f32>)>> {
        self.read(|sql| {
            for (start, StretchRow { id, heading, .. }) in stretches::of_clip(sql, clip)? {
                let Some(frame) = frame.checked_sub(start.frame) else { continue };
                if (heading.track.kind, &*heading.made_by) == (Kind::Pictures, model)
                    && (heading.bounds.start.frame..heading.bounds.end.frame).contains(&frame)
                    && let mut moments = StoredMoment::load(sql, id)?.into_iter()
                    && let Some(it) =
                        moments.find(|it| (it.first_frame..=it.last_frame).contains(&frame))
                {
                    return Ok(Some((it.at.after(start).frame, it.vector.values())));
                }
            }
            Ok(None)
        })
    }

    /// The stored JPEG that is nearest to a frame of a clip, and the frame that it shows.
    pub fn picture_near(&self, clip: ClipId, frame: u64) -> Result<Option<(u64, Vec<u8>)>> {
        let distance = |(start, row): &(TakeTime, StretchRow)| {
            let bounds = row.heading.bounds;
            let [first, end] = [bounds.start, bounds.end].map(|it| it.after(*start).frame);
            first.saturating_sub(frame).max(frame.saturating_sub(end - 1))
        };
        self.read(|sql| {
            let mut rows = stretches::of_clip(sql, clip)?;
            rows.retain(|(_, row)| row.heading.track.kind == Kind::Pictures);
            rows.sort_by_key(distance);
            let mut best: Option<(u64, Vec<u8>)> = None;
            for row in &rows {
                if best.as_ref().is_some_and(|it| it.0.abs_diff(frame) <= distance(row)) {
                    break;
                }
                let own = jpegs_of(sql, row.1.id)?.into_iter();
                let own = own.map(|(at, jpeg)| (at + row.0.frame, jpeg));
                best = best.into_iter().chain(own).min_by_key(|it| it.0.abs_diff(frame));
            }
            Ok(best)
        })
    }
}
