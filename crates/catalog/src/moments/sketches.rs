//! Everything that is seen, as sketches in memory: 100 bytes a moment. A pass over them says which
//! vectors are worth reading.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use foldhash::fast::RandomState;
use rusqlite::{Connection, Row};

use super::following::{ByClip, Reading};
use super::found::Probe;
use crate::analyses::TakeTime;
use crate::analyses::centres::Centre;
use crate::analyses::seen::moment_id;
use crate::analyses::stretches::{StretchId, time_column};
use crate::error::Result;
use crate::ids::ClipId;

/// A moment is passed over if its estimate is this many standard errors short of the cut-off.
const ERRORS_ALLOWED: f32 = 4.0;
/// The standard error for each value, in sizes, if they are normally distributed: √((π/2 − 1) / (π/2)).
const ERROR_OF_SIGNS: f32 = 0.6;

/// The sketches of one model.
#[derive(Debug, Default)]
pub(super) struct Sketches {
    pub(super) model: String,
    clips: ByClip<Pictures>,
    centres: HashMap<i64, Centre, RandomState>,
}

#[derive(Debug, Default)]
struct Pictures {
    runs: Vec<Run>,
    moments: u64,
    /// Whether it has any by another model.
    is_outdated: bool,
}

/// The moments of a stretch.
#[derive(Debug)]
struct Run {
    stretch: StretchId,
    part_start: TakeTime,
    centre: i64,
    sketches: Box<[u8]>,
}

/// A moment that may match.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    estimate: f32,
    pub(super) clip: ClipId,
    /// Its row.
    pub(super) id: i64,
    pub(super) part_start: TakeTime,
}

impl Candidate {
    /// An order with no ties, so that pages agree.
    pub(super) fn likelier(a: &Self, b: &Self) -> Ordering {
        b.estimate.total_cmp(&a.estimate).then((a.clip, a.id).cmp(&(b.clip, b.id)))
    }
}

const READING: Reading = Reading {
    columns: "made_by, stretches.id, clip_parts.start_frame, clip_parts.start_us, items, centre_id,
        sketches",
    rest: "CROSS JOIN stretch_sketches ON stretch_id = stretches.id WHERE kind = 1",
};

/// A probe made ready for the sketches of one centre.
struct Estimator {
    /// For each byte of a sketch, the sum that each value of it stands for, in steps.
    sums: Vec<[i8; 256]>,
    step: f32,
    /// The probe's product with the centre's mean.
    base: f32,
    /// How far an estimate may be short, for a sketch whose size is 1.
    margin: f32,
}

impl Estimator {
    fn new(probe: &[f32], centre: &Centre) -> Self {
        let weights = Vec::from_iter(probe.iter().zip(&centre.spread).map(|(a, b)| a * b));
        let largest = weights.chunks(8).map(|eight| eight.iter().map(|it| it.abs()).sum::<f32>());
        let step = largest.fold(f32::MIN_POSITIVE, f32::max) / 127.0;
        let sums = weights.chunks(8).map(|eight| {
            std::array::from_fn(|bits| {
                let signed = |(at, &it): (usize, &f32)| if bits >> at & 1 == 1 { it } else { -it };
                (eight.iter().enumerate().map(signed).sum::<f32>() / step).round() as i8
            })
        });
        let length = weights.iter().map(|it| it * it).sum::<f32>().sqrt();
        Self {
            sums: sums.collect(),
            step,
            base: probe.iter().zip(&centre.mean).map(|(a, b)| a * b).sum(),
            margin: ERRORS_ALLOWED * ERROR_OF_SIGNS * length,
        }
    }

    /// A moment's likely score, and the most that it is at all likely to be.
    #[inline]
    fn estimate(&self, sketch: &[u8]) -> (f32, f32) {
        let Some((size, signs)) = sketch.split_first_chunk() else { return (self.base, self.base) };
        let add =
            |sum: i32, (sums, &bits): (&[i8; 256], &u8)| sum + i32::from(sums[usize::from(bits)]);
        // Whole blocks are unrolled.
        let (sums, signs) = (self.sums.as_chunks::<32>(), signs.as_chunks::<32>());
        let blocks =
            sums.0.iter().zip(signs.0).map(|(sums, signs)| sums.iter().zip(signs).fold(0, add));
        let steps = sums.1.iter().zip(signs.1).fold(blocks.sum(), add);
        let size = f32::from_le_bytes(*size);
        let estimate = self.base + size * self.step * steps as f32;
        (estimate, estimate + size * self.margin)
    }
}

/// Leaves the best of some candidates, in any order, and returns the least estimate among them.
fn keep_best(candidates: &mut Vec<Candidate>, most: usize) -> f32 {
    if candidates.len() <= most {
        return f32::NEG_INFINITY;
    }
    let least = candidates.select_nth_unstable_by(most - 1, Candidate::likelier).1.estimate;
    candidates.truncate(most);
    least
}

impl Sketches {
    /// Returns whether anything has changed.
    pub(super) fn catch_up(&mut self, sql: &Connection, model: &str) -> Result<bool> {
        let is_other_model = self.model != model;
        if is_other_model {
            *self = Self { model: model.into(), ..Self::default() };
        }
        let add = |pictures: &mut Pictures, row: &Row<'_>| {
            if row.get_ref(1)? != model.into() {
                pictures.is_outdated = true;
                return Ok(());
            }
            let centre = row.get(6)?;
            if let Entry::Vacant(new) = self.centres.entry(centre) {
                new.insert(Centre::load(sql, centre)?);
            }
            let (part_start, sketches) = (time_column(row, 3)?, row.get::<_, Vec<u8>>(7)?.into());
            pictures.runs.push(Run { stretch: row.get(2)?, part_start, centre, sketches });
            pictures.moments += u64::from(row.get::<_, u32>(5)?);
            Ok(())
        };
        Ok(self.clips.catch_up(sql, READING, add, |it| it.runs.shrink_to_fit())? || is_other_model)
    }

    pub(super) fn moments(&self) -> u64 {
        self.clips.clips.values().map(|it| it.moments).sum()
    }

    pub(super) fn outdated_clips(&self) -> usize {
        self.clips.clips.values().filter(|it| it.is_outdated).count()
    }

    /// The `most` moments that are likeliest to match. Where a subject is so common that those do not
    /// reach every clip that seems to have it, the likeliest of each of `most_clips` such clips too.
    pub(super) fn candidates(
        &self,
        probe: &Probe,
        clips: Option<&[ClipId]>,
        [most, most_clips]: [usize; 2],
    ) -> Vec<Candidate> {
        let centres = self.centres.iter().filter(|(_, it)| it.mean.len() == probe.vector.len());
        let estimators =
            centres.map(|(&id, it)| (id, (Estimator::new(&probe.vector, it), it.sketch_bytes())));
        let estimators = HashMap::<_, _, RandomState>::from_iter(estimators);
        // With so few, all can be read, so none is left to an estimate.
        let is_few = self.clips.among(clips).map(|(_, it)| it.moments).sum::<u64>() <= most as u64;
        let (mut best, mut leaders, mut floor) = (Vec::new(), Vec::new(), f32::NEG_INFINITY);
        for (clip, pictures) in self.clips.among(clips) {
            let (mut leader, mut to_lead) = (None, probe.least_score);
            for &Run { stretch, part_start, centre, ref sketches } in &pictures.runs {
                let Some((estimator, sketch_bytes)) = estimators.get(&centre) else { continue };
                for (place, sketch) in sketches.chunks_exact(*sketch_bytes).enumerate() {
                    let (estimate, at_most) = estimator.estimate(sketch);
                    let candidate =
                        || Candidate { estimate, clip, id: moment_id(stretch, place), part_start };
                    if estimate > to_lead {
                        (leader, to_lead) = (Some(candidate()), estimate);
                    }
                    if estimate > floor && (is_few || at_most >= probe.least_score) {
                        best.push(candidate());
                    }
                }
                if best.len() >= 2 * most {
                    floor = keep_best(&mut best, most);
                }
            }
            leaders.extend(leader);
        }
        floor = keep_best(&mut best, most).max(floor);
        // One that ties with the floor may be there twice, which makes one hit all the same.
        leaders.retain(|it| it.estimate <= floor);
        keep_best(&mut leaders, most_clips);
        best.append(&mut leaders);
        best
    }
}
