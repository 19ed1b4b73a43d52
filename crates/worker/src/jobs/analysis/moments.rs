//! Joining samples into moments, and choosing those that keep a picture.

use std::cmp::Reverse;

use super::spec::{Moment, Place};
use crate::models::SAME_MOMENT;
use crate::picture::{Size, Still};

/// What the vectors and words leave of 3 MB an hour.
const JPEG_BYTES_A_SECOND: f64 = 0.9e6 / 3600.0;
const JPEG_QUALITY: u8 = 55;

/// The moments of a stretch so far.
pub(super) struct Moments {
    /// Each with its sample's picture, and how many samples it has.
    all: Vec<(Moment, Still, usize)>,
    /// The frame after those of the last sample.
    next_frame: u64,
}

impl Moments {
    pub(super) fn starting_at(next_frame: u64) -> Self {
        Self { all: Vec::new(), next_frame }
    }

    /// Passes over the frames up to `last_frame`, which show nothing.
    pub(super) fn skip(&mut self, last_frame: u64) {
        self.next_frame = last_frame + 1;
    }

    /// Adds the sample of the frames up to `last_frame`. It is compared with the first of the last
    /// moment, so that a slow pan does not become one long moment.
    pub(super) fn add(&mut self, sample: Place, last_frame: u64, vector: &[f32], still: &Still) {
        let first_frame = std::mem::replace(&mut self.next_frame, last_frame + 1);
        let cosine = |other: &[f32]| vector.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
        match self.all.last_mut() {
            Some((last, _, samples))
                if last.last_frame + 1 == first_frame && cosine(&last.vector) >= SAME_MOMENT =>
            {
                (last.last_frame, *samples) = (last_frame, *samples + 1);
            }
            _ => {
                let moment =
                    Moment { first_frame, sample, last_frame, vector: vector.into(), jpeg: None };
                self.all.push((moment, still.clone(), 1));
            }
        }
    }

    /// Gives a JPEG to as many as there is room for in a stretch that lasts so long: the longest
    /// first, and those of one length evenly spread. With `keeps_one`, the first is given its own
    /// whatever the room.
    pub(super) fn with_pictures(
        mut self,
        size: Size,
        seconds: f64,
        keeps_one: bool,
    ) -> Vec<Moment> {
        let mut order = Vec::from_iter(0..self.all.len());
        order.sort_by_key(|&at| (Reverse(self.all[at].2), at.reverse_bits()));
        let mut room_bytes = (seconds * JPEG_BYTES_A_SECOND) as usize;
        for (rank, at) in order.into_iter().enumerate() {
            let (moment, still, _) = &mut self.all[at];
            let jpeg = still.clone().resized(size).small_jpeg(JPEG_QUALITY);
            if jpeg.len() > room_bytes && !(keeps_one && rank == 0) {
                break;
            }
            room_bytes = room_bytes.saturating_sub(jpeg.len());
            moment.jpeg = Some(jpeg);
        }
        self.all.into_iter().map(|(moment, ..)| moment).collect()
    }
}
