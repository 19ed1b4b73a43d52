//! Blackmagic RAW, frame versions 1 and 2.
//!
//! A frame is a grid of independent slices. A slice is a run of macroblocks of 16x8 pixels, coded
//! much as JPEG's are. `docs/camera-raw.md` says what has been checked against what.

mod codes;
mod encode;
mod entropy;
mod header;
mod slices;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use encode::encode;

use self::header::Header;
use crate::reduce::shrink;
use crate::{Buffer, Colour, Detail, Frame, Geometry, Kernel, Pattern, Result};

/// The curve, as measured for one camera: code = `TOE` + `SLOPE` * sqrt(light + `FLARE`).
const TOE: f32 = 64.527;
const SLOPE: f32 = 65.29;
const FLARE: f32 = 0.233;
const BLACK_CODE: f32 = 96.0;
/// The light at the highest code.
const CLIP: f32 = 3811.0;
/// Light becomes a sample by this factor and offset, which leave room for noise below black.
const SAMPLES_PER_LIGHT: f32 = 16.0;
const BLACK_SAMPLE: f32 = 256.0;

/// Reads a frame's header and slice table.
pub fn parse(bytes: Buffer<u8>) -> Result<Arc<dyn Frame>> {
    Ok(Arc::new(BrawFrame { header: Header::parse(&bytes)?, bytes }))
}

struct BrawFrame {
    header: Header,
    bytes: Buffer<u8>,
}

impl Frame for BrawFrame {
    fn geometry(&self) -> Geometry {
        let Header { width, height, .. } = self.header;
        Geometry { width, height, crop: [0; 4], pattern: Pattern::Rggb }
    }

    fn colour(&self) -> Result<Colour> {
        Ok(Colour::uncalibrated(BLACK_SAMPLE, CLIP * SAMPLES_PER_LIGHT))
    }

    fn is_calibrated(&self) -> bool {
        false
    }

    fn band_size(&self) -> (usize, usize) {
        (crate::frame::band_rows_for(self.header.slice_rows), self.header.width)
    }

    fn decode_bands(
        &self,
        bands: Range<usize>,
        detail: Detail,
        kernel: Kernel,
        out: &mut [u16],
    ) -> Result<()> {
        let (band_rows, width) = self.band_size();
        if detail == Detail::Sixteenth {
            // A macroblock is only half a row of this size.
            let mut eighth = vec![0; 4 * out.len()];
            self.decode_bands(bands, Detail::Eighth, kernel, &mut eighth)?;
            shrink(&eighth, width / 8, 2, out);
            return Ok(());
        }
        let rows = bands.start * band_rows..self.header.height.min(bands.end * band_rows);
        kernel.run(slices::Slices { frame: self, rows, detail, out })
    }
}
