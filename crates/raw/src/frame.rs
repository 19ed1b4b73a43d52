//! What every RAW codec provides.

use std::any::Any;
use std::ops::Range;

use crate::{Colour, Kernel, Result};

/// The most photosites a frame may have. A 17K sensor has 141 million.
pub const MAX_PIXELS: usize = 1 << 28;
/// The most bytes a compressed frame may have.
pub const MAX_FRAME_BYTES: u64 = 512 << 20;

/// One compressed frame, parsed far enough for its bands to be decoded independently.
pub trait Frame: Any + Send + Sync {
    /// Its size and layout.
    fn geometry(&self) -> Geometry;

    /// How its samples become light.
    fn colour(&self) -> Result<Colour>;

    /// Whether that is the camera's own account. If not, see [`Colour::estimated`].
    fn is_calibrated(&self) -> bool {
        true
    }

    /// The rows and row length of one band, in photosites. Both are multiples of 16, and the last
    /// band and the end of each row may reach past the picture.
    fn band_size(&self) -> (usize, usize);

    /// Decodes a run of bands into `out`, as linear samples.
    ///
    /// At [`Detail::Full`] each row is a row of the mosaic. Otherwise both sides are divided by
    /// [`Detail::divisor`], and each row is all its red, then its green, then its blue.
    fn decode_bands(
        &self,
        bands: Range<usize>,
        detail: Detail,
        kernel: Kernel,
        out: &mut [u16],
    ) -> Result<()>;
}

/// The fewest rows that make a band of whole slices or tiles.
pub(crate) fn band_rows_for(slice_rows: usize) -> usize {
    slice_rows << 4u32.saturating_sub(slice_rows.trailing_zeros())
}

/// The colours of the top left 2x2 photosites, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Pattern {
    Rggb,
    Grbg,
    Gbrg,
    Bggr,
}

impl Pattern {
    /// All four, in the order that Core Video numbers them.
    pub const ALL: [Self; 4] = [Self::Rggb, Self::Grbg, Self::Gbrg, Self::Bggr];

    /// The row and column of red within a cell.
    pub fn red_site(self) -> (usize, usize) {
        (self as usize / 2, self as usize % 2)
    }

    /// 0 for red, 1 for green and 2 for blue.
    pub fn channel_at(self, row: usize, column: usize) -> usize {
        let (red_row, red_column) = self.red_site();
        (row + red_row) % 2 + (column + red_column) % 2
    }
}

/// A frame's mosaic, and the part of it that is picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Photosites across.
    pub width: usize,
    /// Photosites down.
    pub height: usize,
    /// Margins to drop: left, right, top, bottom. They leave at least one pixel.
    pub crop: [usize; 4],
    /// The colour filter layout.
    pub pattern: Pattern,
}

impl Geometry {
    /// The picture's width and height at some detail.
    pub fn picture_size(self, detail: Detail) -> (usize, usize) {
        let [left, right, top, bottom] = self.crop;
        let reduce = |side: usize| (side / detail.divisor()).max(1);
        (reduce(self.width - left - right), reduce(self.height - top - bottom))
    }

    /// The cheapest detail that gives at least this many pixels each way.
    pub fn detail_for(self, width: usize, height: usize) -> Detail {
        let is_enough = |&detail: &Detail| {
            let size = self.picture_size(detail);
            size.0 >= width && size.1 >= height
        };
        Detail::ALL.into_iter().rfind(is_enough).unwrap_or(Detail::Full)
    }
}

/// How much of a frame to decode. Each step down skips most of the remaining work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Detail {
    Full,
    Half,
    Quarter,
    Eighth,
    Sixteenth,
}

impl Detail {
    /// From most to least.
    pub const ALL: [Self; 5] =
        [Self::Full, Self::Half, Self::Quarter, Self::Eighth, Self::Sixteenth];

    /// What each side is divided by.
    pub fn divisor(self) -> usize {
        1 << self as usize
    }

    /// Values for each decoded pixel: one of a mosaic, or red, green and blue.
    pub fn channels(self) -> usize {
        if self == Self::Full { 1 } else { 3 }
    }
}
