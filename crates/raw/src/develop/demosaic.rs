//! Edge-directed demosaicing.
//!
//! Green is estimated along rows and along columns, each corrected by the curvature of the colour
//! that was measured there (after Hamilton and Adams), and the smoother direction weighs more. Red
//! and blue are then interpolated as differences from green, which keeps colour off edges.

use std::ops::Range;

use super::{Grade, Row};
use crate::Sensor;

/// Mirrored samples on each side of a row: two for green's estimate, one for the differences.
const MARGIN: usize = 4;

/// Rows that were worked out lately, each in the place given by its number.
struct Ring<const N: usize> {
    numbers: [Option<isize>; N],
    rows: [Vec<f32>; N],
}

impl<const N: usize> Ring<N> {
    fn new(width: usize) -> Self {
        Self { numbers: [None; N], rows: [(); N].map(|()| vec![0.0; width + 2 * MARGIN]) }
    }

    #[inline(always)]
    fn row(&self, number: isize) -> &[f32] {
        &self.rows[number.rem_euclid(N as isize) as usize]
    }

    /// The row to fill, unless it is there already.
    #[inline(always)]
    fn vacancy(&mut self, number: isize) -> Option<&mut [f32]> {
        let place = number.rem_euclid(N as isize) as usize;
        (self.numbers[place].replace(number) != Some(number)).then(|| &mut self.rows[place][..])
    }
}

pub(super) struct Demosaic<'a> {
    sensor: &'a Sensor,
    grade: &'a Grade,
    balanced: Ring<8>,
    /// Red or blue less the green estimated there, and 0 at green photosites.
    differences: Ring<4>,
    /// 1 at even places and 0 at odd ones: multiplying by it vectorises where a branch would not.
    even: Vec<f32>,
}

/// Reflects about the edge photosite, which keeps the Bayer phase.
fn mirror(at: isize, len: usize) -> usize {
    let period = 2 * (len as isize - 1);
    let at = at.rem_euclid(period);
    at.min(period - at) as usize
}

impl<'a> Demosaic<'a> {
    pub(super) fn new(sensor: &'a Sensor, grade: &'a Grade) -> Self {
        let width = sensor.geometry.width;
        let even = (0..=width + 2 * MARGIN).map(|at| (1 - at % 2) as f32).collect();
        Self { sensor, grade, balanced: Ring::new(width), differences: Ring::new(width), even }
    }

    /// Whether row `y` has red or blue, and whether that is in the odd columns.
    fn layout(&self, y: isize) -> (bool, usize) {
        let (red_row, red_column) = self.sensor.geometry.pattern.red_site();
        let has_red = y.rem_euclid(2) as usize == red_row;
        (has_red, if has_red { red_column } else { 1 - red_column })
    }

    #[inline(always)]
    fn balance(&mut self, y: isize) {
        let geometry = self.sensor.geometry;
        let Some(out) = self.balanced.vacancy(y) else { return };
        let y = mirror(y, geometry.height);
        let scales = [0, 1].map(|x| self.grade.scales[geometry.pattern.channel_at(y, x)]);
        let samples = self.sensor.row(y, 0)[..geometry.width].as_chunks::<2>().0;
        for (out, pair) in out[MARGIN..].as_chunks_mut().0.iter_mut().zip(samples) {
            *out = [self.grade.balance(pair[0], scales[0]), self.grade.balance(pair[1], scales[1])];
        }
        for at in (0..MARGIN).chain(MARGIN + geometry.width..out.len()) {
            out[at] = out[MARGIN + mirror(at as isize - MARGIN as isize, geometry.width)];
        }
    }

    #[inline(always)]
    fn estimate_green(&mut self, y: isize) {
        for row in y - 2..=y + 2 {
            self.balance(row);
        }
        let is_coloured = &self.even[self.layout(y).1..];
        let Some(out) = self.differences.vacancy(y) else { return };
        let len = out.len() - 4;
        let near = |down: isize, across: usize| &self.balanced.row(y + down)[across..][..len];
        let row = [near(0, 0), near(0, 1), near(0, 2), near(0, 3), near(0, 4)];
        let column = [near(-2, 2), near(-1, 2), near(0, 2), near(1, 2), near(2, 2)];
        let (out, is_coloured) = (&mut out[2..][..len], &is_coloured[..len]);
        for x in 0..len {
            let ((across, rough_across), (down, rough_down)) = (along(&row, x), along(&column, x));
            let green = (across * rough_down + down * rough_across) / (rough_across + rough_down);
            out[x] = (row[2][x] - green) * is_coloured[x];
        }
    }

    /// Fills `out` with some columns of row `y`.
    #[inline(always)]
    pub(super) fn row(&mut self, y: usize, columns: Range<usize>, out: &mut Row) {
        let y = y as isize;
        for row in y - 1..=y + 1 {
            self.estimate_green(row);
        }
        let (len, start) = (columns.len(), MARGIN + columns.start);
        let near =
            |down: isize, at: usize| &self.differences.row(y + down)[start + at - 1..][..len];
        let [above, level, below] = [-1, 0, 1].map(|down| [0, 1, 2].map(|at| near(down, at)));
        let measured = &self.balanced.row(y)[start..][..len];
        let [red, green, blue] = out;
        let (own, other) = if self.layout(y).0 { (red, blue) } else { (blue, red) };
        let (own, green, other) = (&mut own[..len], &mut green[..len], &mut other[..len]);
        for x in 0..len {
            green[x] = measured[x] - level[1][x];
            own[x] = green[x] + level[1][x] + 0.5 * (level[0][x] + level[2][x]);
        }
        for x in 0..len {
            let diagonal = above[0][x] + above[2][x] + below[0][x] + below[2][x];
            other[x] = green[x] + 0.5 * (above[1][x] + below[1][x]) + 0.25 * diagonal;
        }
    }
}

/// Green at the middle of five samples in a line, and how much that estimate is to be doubted.
#[inline(always)]
fn along(line: &[&[f32]; 5], x: usize) -> (f32, f32) {
    let curvature = 2.0 * line[2][x] - line[0][x] - line[4][x];
    let roughness = (line[1][x] - line[3][x]).abs() + curvature.abs();
    (0.5 * (line[1][x] + line[3][x]) + 0.25 * curvature, roughness * roughness + 1e-10)
}
