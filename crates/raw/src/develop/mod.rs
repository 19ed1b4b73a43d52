//! From linear samples to a Rec.709 picture, the same for every codec.
//!
//! Each step is a simple loop over planar rows of floats, which the compiler vectorises for
//! whichever instruction set the [`Kernel`] has.

mod demosaic;
mod grade;
mod pack;

pub(crate) use grade::Grade;
pub use pack::{Picture, PixelFormat, Strip};

use self::demosaic::Demosaic;
use crate::simd::{Lanes, Task};
use crate::{Detail, Kernel, Sensor};

/// One row's red, green and blue.
type Row = [Vec<f32>; 3];

/// Fills a strip with the picture's rows from `first_row` on.
pub(crate) fn develop_strip(
    sensor: &Sensor,
    grade: &Grade,
    first_row: usize,
    kernel: Kernel,
    strip: &mut Strip,
) {
    kernel.run(Developing { sensor, grade, first_row, strip });
}

struct Developing<'a> {
    sensor: &'a Sensor,
    grade: &'a Grade,
    first_row: usize,
    strip: &'a mut Strip,
}

impl Task for Developing<'_> {
    type Output = ();

    fn plain(self) {
        self.develop::<true>();
    }

    #[inline(always)]
    fn fast<L: Lanes>(self) {
        self.develop::<false>();
    }
}

impl Developing<'_> {
    #[inline(always)]
    fn develop<const EXACT: bool>(self) {
        let Self { sensor, grade, first_row, strip } = self;
        let [left, _, top, _] = sensor.geometry.crop.map(|px| px / sensor.detail.divisor());
        // A format that needs even sides may ask for one more pixel than a tiny picture has.
        let (width, height) = sensor.geometry.picture_size(sensor.detail);
        let width = width.min(strip.width);
        let mut demosaic = (sensor.detail == Detail::Full).then(|| Demosaic::new(sensor, grade));
        let mut pair: [Row; 2] = [(); 2].map(|()| [(); 3].map(|()| vec![0.0; strip.width]));

        for y in 0..strip.rows {
            let (row, sensor_row) = (&mut pair[y % 2], top + (first_row + y).min(height - 1));
            if let Some(demosaic) = &mut demosaic {
                demosaic.row(sensor_row, left..left + width, row);
            } else {
                for (channel, out) in row.iter_mut().enumerate() {
                    let samples = &sensor.row(sensor_row, channel)[left..left + width];
                    for (out, &sample) in out.iter_mut().zip(samples) {
                        *out = grade.balance(sample, grade.scales[channel]);
                    }
                }
            }
            grade.to_display::<EXACT>(row);
            strip.pack(y, &pair);
        }
    }
}

/// `f32::min` and `max` spend instructions on NaN, which cannot occur here.
#[inline(always)]
fn at_most(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}

#[inline(always)]
fn at_least(value: f32, limit: f32) -> f32 {
    if value > limit { value } else { limit }
}
