//! The RED ONE's earliest frames, which are plain JPEG 2000. Every later kind is declined.
//!
//! The four components are the places of a GBRG cell: green, blue less green, red less green, green.

mod markers;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use hayro_jpeg2000::{ComponentData, DecodeSettings, DecoderContext, Image};

use crate::reduce::shrink;
use crate::{Buffer, Colour, Detail, Error, Frame, Geometry, Kernel, Pattern, Result};

const SIGNATURE: &[u8] = b"\0\0\0\x0CjP  \r\n\x87\n";
const CODESTREAM: &[u8] = b"jp2c\xFF\x4F\xFF\x51";
const DAMAGED: Error = Error::Malformed("its JPEG 2000 data cannot be decoded");
const BLACK: f32 = 704.0;
const DAYLIGHT_BALANCE: [f32; 3] = [1.1075, 1.0, 0.8676];
/// The camera exposes for the sRGB curve. This gives mid grey the same value under Rec.709's.
const GAIN: f32 = 1.25;
const TO_REC709: [[f32; 3]; 3] =
    [[1.3807, -0.2535, -0.1272], [-0.2507, 1.4747, -0.2240], [0.0652, -0.7315, 1.6663]];

/// The sRGB curve undone, from 12 bits to 16.
static LINEAR: LazyLock<[u16; 4096]> = LazyLock::new(|| {
    std::array::from_fn(|code| {
        let value = code as f32 / 4095.0;
        let light =
            if value < 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        (light * 65_535.0).round() as u16
    })
});

/// Reads the header of a `REDV` chunk's picture.
pub(crate) fn parse(bytes: Buffer<u8>) -> Result<Arc<dyn Frame>> {
    let (_, picture) =
        rushes_media::r3d::split_frame(&bytes).ok_or(Error::Malformed("it is not a frame"))?;
    if !picture.starts_with(SIGNATURE) {
        return Err(Error::Unsupported("this generation of REDCODE".into()));
    }
    // The bare codestream, as the boxes around it would have the library convert its colours.
    let at = picture.windows(CODESTREAM.len()).position(|it| it == CODESTREAM).ok_or(DAMAGED)?;
    let start = picture.as_ptr().addr() - bytes.as_ptr().addr();
    let codestream = start + at + 4..start + picture.len();
    let cells = markers::checked_size(&bytes[codestream.clone()])?;
    open(&bytes[codestream.clone()], None)?;
    Ok(Arc::new(RedFrame { bytes, codestream, cells }))
}

fn open(codestream: &[u8], target_resolution: Option<(u32, u32)>) -> Result<Image<'_>> {
    let settings = DecodeSettings { strict: true, target_resolution, ..DecodeSettings::default() };
    Image::new(codestream, &settings).map_err(|_| DAMAGED)
}

struct RedFrame {
    bytes: Buffer<u8>,
    codestream: Range<usize>,
    cells: (usize, usize),
}

impl Frame for RedFrame {
    fn geometry(&self) -> Geometry {
        Geometry {
            width: 2 * self.cells.0,
            height: 2 * self.cells.1,
            crop: [0; 4],
            pattern: Pattern::Gbrg,
        }
    }

    fn colour(&self) -> Result<Colour> {
        Ok(Colour {
            white_balance: DAYLIGHT_BALANCE,
            gain: GAIN,
            ..Colour::from_rec709(BLACK, 65_535.0 - BLACK, TO_REC709)
        })
    }

    /// One band, as the library decodes only whole frames.
    fn band_size(&self) -> (usize, usize) {
        ((2 * self.cells.1).next_multiple_of(16), (2 * self.cells.0).next_multiple_of(16))
    }

    fn decode_bands(
        &self,
        _: Range<usize>,
        detail: Detail,
        _: Kernel,
        out: &mut [u16],
    ) -> Result<()> {
        let wanted_step = (detail.divisor() / 2).max(1);
        let target = ((self.cells.0 / wanted_step) as u32, (self.cells.1 / wanted_step) as u32);
        let image = open(&self.bytes[self.codestream.clone()], Some(target))?;
        let (width, height) = (image.width() as usize, image.height() as usize);
        let mut context = DecoderContext::default();
        let decoded = image.decode(&mut context).map_err(|_| DAMAGED)?;
        let components: &[_; 4] = decoded.components().try_into().map_err(|_| DAMAGED)?;
        // A file with few resolution levels gives more than was asked for.
        let is_its_step = |&step: &usize| {
            (self.cells.0.div_ceil(step), self.cells.1.div_ceil(step)) == (width, height)
        };
        let step = [8, 4, 2, 1].into_iter().filter(|&step| step <= wanted_step).find(is_its_step);
        let are_whole = components.iter().all(|it| it.samples().len() == width * height);
        let step = step.filter(|_| are_whole).ok_or(DAMAGED)?;

        let (cells, (rows, stride)) = (Cells { components, width, height }, self.band_size());
        if detail == Detail::Full {
            cells.mosaic(stride, out);
        } else {
            let stride = stride / (2 * step);
            let mut colours = vec![0; 3 * stride * rows / (2 * step)];
            cells.colours(stride, &mut colours);
            shrink(&colours, stride, wanted_step / step, out);
        }
        Ok(())
    }
}

struct Cells<'a> {
    components: &'a [ComponentData; 4],
    width: usize,
    height: usize,
}

fn linear(code: f32) -> u16 {
    LINEAR[((code + 0.5) as usize).min(4095)]
}

impl Cells<'_> {
    /// In 12 bits. Past an edge it is the edge's.
    fn code(&self, component: usize, x: usize, y: usize) -> f32 {
        let (data, at) = (
            &self.components[component],
            y.min(self.height - 1) * self.width + x.min(self.width - 1),
        );
        data.samples()[at] * 4096.0 / (1u64 << data.bit_depth().min(32)) as f32
    }

    fn colour_at(&self, component: usize, x: usize, y: usize, green: f32) -> u16 {
        linear(green + 2.0 * (self.code(component, x, y) - 2048.0))
    }

    fn mosaic(&self, stride: usize, out: &mut [u16]) {
        for (y, rows) in out.chunks_exact_mut(2 * stride).take(self.height).enumerate() {
            for x in 0..self.width {
                let (upper, lower) = (self.code(0, x, y), self.code(3, x, y));
                let around_blue = self.code(0, x + 1, y) + self.code(3, x, y.saturating_sub(1));
                let around_red = self.code(0, x, y + 1) + self.code(3, x.saturating_sub(1), y);
                let blue = self.colour_at(1, x, y, (upper + lower + around_blue) / 4.0);
                let red = self.colour_at(2, x, y, (upper + lower + around_red) / 4.0);
                rows[2 * x..][..2].copy_from_slice(&[linear(upper), blue]);
                rows[stride + 2 * x..][..2].copy_from_slice(&[red, linear(lower)]);
            }
        }
    }

    fn colours(&self, stride: usize, out: &mut [u16]) {
        for (y, row) in out.chunks_exact_mut(3 * stride).take(self.height).enumerate() {
            for x in 0..self.width {
                let green = (self.code(0, x, y) + self.code(3, x, y)) / 2.0;
                row[x] = self.colour_at(2, x, y, green);
                row[stride + x] = linear(green);
                row[2 * stride + x] = self.colour_at(1, x, y, green);
            }
        }
    }
}
