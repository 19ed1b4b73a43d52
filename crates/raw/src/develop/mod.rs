//! From linear samples to a Rec.709 picture, the same for every codec.
//!
//! Each step is a simple loop over planar rows of floats, which the compiler vectorises for
//! whichever instruction set the [`Kernel`](crate::Kernel) has.

mod demosaic;
mod estimate;
mod grade;
mod lut;
mod pack;
mod scale;

pub(crate) use grade::Grade;
pub use lut::{Lut, LutError};
pub use pack::{Picture, PixelFormat, Strip};
pub(crate) use scale::Scale;

use self::demosaic::Demosaic;
use self::scale::Scaler;
use crate::simd::{Lanes, Task};
use crate::{Detail, Sensor};

/// One row's red, green and blue.
type Row = [Vec<f32>; 3];

fn new_row(width: usize) -> Row {
    [(); 3].map(|()| vec![0.0; width])
}

/// Fills a strip with the picture's rows from `first_row` on.
pub(crate) struct Developing<'a> {
    pub(crate) sensor: &'a Sensor,
    pub(crate) grade: &'a Grade,
    pub(crate) scale: Scale,
    pub(crate) first_row: usize,
    pub(crate) strip: &'a mut Strip,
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
        let Self { sensor, grade, scale, first_row, strip } = self;
        let demosaic = (sensor.detail == Detail::Full).then(|| Demosaic::new(sensor, grade));
        let mut rows = Rows { sensor, grade, demosaic };
        let mut scaler = scale.is_needed().then(|| Scaler::new(scale, first_row));
        let mut pair = [(); 2].map(|()| new_row(strip.width));
        for y in 0..strip.rows {
            let out = &mut pair[y % 2];
            match &mut scaler {
                Some(scaler) => scaler.row(first_row + y, out, |y, out| rows.fill::<EXACT>(y, out)),
                None => rows.fill::<EXACT>(first_row + y, out),
            }
            strip.pack(y, &pair);
        }
    }
}

/// The picture's rows at its own size.
struct Rows<'a> {
    sensor: &'a Sensor,
    grade: &'a Grade,
    demosaic: Option<Demosaic<'a>>,
}

impl Rows<'_> {
    #[inline(always)]
    fn fill<const EXACT: bool>(&mut self, y: usize, row: &mut Row) {
        let Self { sensor, grade, .. } = *self;
        let [left, _, top, _] = sensor.geometry.crop.map(|px| px / sensor.detail.divisor());
        let columns = left..left + row[0].len();
        if let Some(demosaic) = &mut self.demosaic {
            demosaic.row(top + y, columns, row);
        } else {
            for (channel, out) in row.iter_mut().enumerate() {
                let samples = &sensor.row(top + y, channel)[columns.clone()];
                for (out, &sample) in out.iter_mut().zip(samples) {
                    *out = grade.balance(sample, grade.scales[channel]);
                }
            }
        }
        grade.to_display::<EXACT>(row);
    }
}

/// `f32::min` and `max` spend instructions on NaN, which cannot occur here.
#[inline(always)]
pub(crate) fn at_most(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}

#[inline(always)]
pub(crate) fn at_least(value: f32, limit: f32) -> f32 {
    if value > limit { value } else { limit }
}
