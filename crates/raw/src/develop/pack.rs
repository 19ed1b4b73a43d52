//! Finished pixels, in the format that their next user takes.

use super::Row;
use crate::Buffer;

/// A layout of pixels. The YUV ones are planar Rec.709 at video levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Red, green and blue bytes side by side.
    Rgb24,
    /// 8 bits, with chroma halved both ways.
    Yuv420p,
    /// 8 bits, with chroma halved across.
    Yuv422p,
    /// 10 bits in little-endian words, with chroma halved across.
    Yuv422p10,
}

impl PixelFormat {
    /// The size at which a picture comes out: YUV drops an odd last row or column.
    pub fn fit(self, (width, height): (usize, usize)) -> (usize, usize) {
        let even = |side: usize| (side & !1).max(2);
        if self == Self::Rgb24 { (width, height) } else { (even(width), even(height)) }
    }

    /// The bytes that a picture of this size takes.
    pub fn bytes_for(self, width: usize, rows: usize) -> usize {
        self.plane_bytes(width * rows).iter().sum()
    }

    fn plane_bytes(self, pixels: usize) -> [usize; 3] {
        match self {
            Self::Rgb24 => [3 * pixels, 0, 0],
            Self::Yuv420p => [pixels, pixels / 4, pixels / 4],
            Self::Yuv422p => [pixels, pixels / 2, pixels / 2],
            Self::Yuv422p10 => [2 * pixels, pixels, pixels],
        }
    }
}

/// Consecutive rows of a [`Picture`].
#[derive(Debug)]
pub struct Strip {
    pub(crate) format: PixelFormat,
    pub(crate) width: usize,
    pub(crate) rows: usize,
    pub(crate) bytes: Buffer<u8>,
}

/// A developed frame, in the strips that different threads filled.
#[derive(Debug)]
pub struct Picture(Vec<Strip>);

impl FromIterator<Strip> for Picture {
    fn from_iter<I: IntoIterator<Item = Strip>>(strips: I) -> Self {
        Self(strips.into_iter().collect())
    }
}

impl Picture {
    /// A picture that some other decoder made, as [`PixelFormat::Rgb24`].
    pub fn from_rgb(width: usize, bytes: Vec<u8>) -> Self {
        let rows = bytes.len() / (3 * width);
        Self(vec![Strip { format: PixelFormat::Rgb24, width, rows, bytes: bytes.into() }])
    }

    /// A black picture, at a size that the format [fits](PixelFormat::fit).
    pub fn black(format: PixelFormat, (width, rows): (usize, usize)) -> Self {
        let mut strip =
            Strip { format, width, rows, bytes: vec![0; format.bytes_for(width, rows)].into() };
        let pair = [(); 2].map(|()| super::new_row(width));
        (0..rows).for_each(|y| strip.pack(y, &pair));
        Self(vec![strip])
    }

    /// Width and height.
    pub fn size(&self) -> (usize, usize) {
        (self.0.first().map_or(0, |strip| strip.width), self.0.iter().map(|s| s.rows).sum())
    }

    /// Its bytes in order, plane after plane. Writing the pieces out in turn needs no copy.
    pub fn pieces(&self) -> Vec<&[u8]> {
        let plane = |index: usize| {
            self.0.iter().map(move |strip| {
                let sizes = strip.format.plane_bytes(strip.width * strip.rows);
                &strip.bytes[sizes[..index].iter().sum()..][..sizes[index]]
            })
        };
        (0..3).flat_map(plane).filter(|piece| !piece.is_empty()).collect()
    }
}

const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];
const BLUE_DIFFERENCE: [f32; 3] = [-0.114_572, -0.385_428, 0.5];
const RED_DIFFERENCE: [f32; 3] = [0.5, -0.454_153, -0.045_847];

/// Rounds a value from 0 to 65,535. Adding 2^23 leaves it in the low bits, and unlike a cast
/// this vectorises.
#[inline(always)]
fn round<const BYTES: usize>(value: f32) -> [u8; BYTES] {
    let bytes = (value + 8_388_608.0).to_bits().to_le_bytes();
    std::array::from_fn(|at| bytes[at])
}

#[inline(always)]
fn mix(weights: [f32; 3], [red, green, blue]: [f32; 3]) -> f32 {
    weights[0] * red + weights[1] * green + weights[2] * blue
}

impl Strip {
    /// Writes row `y`, which is `pair[y % 2]`; the other is the row before it.
    #[inline(always)]
    pub(super) fn pack(&mut self, y: usize, pair: &[Row; 2]) {
        let row = &pair[y % 2];
        match self.format {
            PixelFormat::Rgb24 => {
                let out = self.bytes[3 * self.width * y..].as_chunks_mut().0.iter_mut();
                for (((out, red), green), blue) in out.zip(&row[0]).zip(&row[1]).zip(&row[2]) {
                    let byte = |value: &f32| round::<1>(255.0 * value)[0];
                    *out = [byte(red), byte(green), byte(blue)];
                }
            }
            PixelFormat::Yuv420p => {
                self.pack_luma::<1>(y, row);
                if y % 2 == 1 {
                    self.pack_chroma::<1>(y / 2, &pair[0], row);
                }
            }
            PixelFormat::Yuv422p => {
                self.pack_luma::<1>(y, row);
                self.pack_chroma::<1>(y, row, row);
            }
            PixelFormat::Yuv422p10 => {
                self.pack_luma::<2>(y, row);
                self.pack_chroma::<2>(y, row, row);
            }
        }
    }

    /// Two bytes hold 10 bits, which is four times the 8-bit value: hence `BYTES` squared.
    #[inline(always)]
    fn pack_luma<const BYTES: usize>(&mut self, y: usize, row: &Row) {
        let scale = (BYTES * BYTES) as f32;
        let weights = LUMA.map(|weight| weight * 219.0 * scale);
        let out = self.bytes[BYTES * self.width * y..].as_chunks_mut::<BYTES>().0.iter_mut();
        for (((out, &red), &green), &blue) in out.zip(&row[0]).zip(&row[1]).zip(&row[2]) {
            *out = round(mix(weights, [red, green, blue]) + 16.0 * scale);
        }
    }

    /// Writes chroma row `y` from the mean of each 2x2 pixels of two rows.
    #[inline(always)]
    fn pack_chroma<const BYTES: usize>(&mut self, y: usize, upper: &Row, lower: &Row) {
        let (scale, len) = ((BYTES * BYTES) as f32, self.width / 2);
        let [to_blue, to_red] =
            [BLUE_DIFFERENCE, RED_DIFFERENCE].map(|row| row.map(|w| w * 224.0 / 4.0 * scale));
        let [luma_bytes, chroma_bytes, _] = self.format.plane_bytes(self.width * self.rows);
        let (blue, red) = self.bytes[luma_bytes..].split_at_mut(chroma_bytes);
        let [blue, red] = [blue, red].map(|p| &mut p.as_chunks_mut::<BYTES>().0[len * y..][..len]);
        let (blue, red) = (&mut blue[..len], &mut red[..len]);
        let (upper, lower) = (pairs(upper, len), pairs(lower, len));
        for x in 0..len {
            let sum = |at: usize| {
                (upper[at][x][0] + lower[at][x][0]) + (upper[at][x][1] + lower[at][x][1])
            };
            let sums = [sum(0), sum(1), sum(2)];
            blue[x] = round(mix(to_blue, sums) + 128.0 * scale);
            red[x] = round(mix(to_red, sums) + 128.0 * scale);
        }
    }
}

#[inline(always)]
fn pairs(row: &Row, len: usize) -> [&[[f32; 2]]; 3] {
    [&row[0].as_chunks().0[..len], &row[1].as_chunks().0[..len], &row[2].as_chunks().0[..len]]
}
