//! Cuts decoding and developing into units of a millisecond or two.

use std::sync::Arc;

use crate::develop::{Developing, Grade, Scale};
use crate::{
    Band, Colour, Detail, Frame, Kernel, Picture, PixelFormat, Recycler, Result, Sensor, Strip,
};

/// Short enough that urgent work never waits long, long enough that queueing costs nothing.
const PIXELS_PER_UNIT: usize = 1 << 18;

/// Decodes the frames of one clip, and keeps their buffers for the next.
#[derive(Clone, Debug)]
pub struct Decoder {
    kernel: Kernel,
    samples: Recycler<u16>,
    pixels: Recycler<u8>,
}

impl Decoder {
    /// A decoder that uses this kernel, normally [`Kernel::fastest`].
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, samples: Recycler::default(), pixels: Recycler::default() }
    }

    /// The units that decode a frame. Give their results to [`Sensor::new`].
    pub fn decode_units(
        &self,
        frame: &Arc<dyn Frame>,
        detail: Detail,
    ) -> Vec<impl FnOnce() -> Result<Band> + Send + use<>> {
        let (band_rows, band_width) = frame.band_size();
        let band_count = frame.geometry().height.div_ceil(band_rows);
        let pixels_per_unit = PIXELS_PER_UNIT * (detail.divisor() / 2).clamp(1, 4);
        let bands_per_unit = pixels_per_unit.div_ceil(band_rows * band_width);
        let stride = band_width / detail.divisor();
        let samples_per_band = band_rows / detail.divisor() * detail.channels() * stride;
        let unit = |first: usize| {
            let (decoder, frame) = (self.clone(), frame.clone());
            move || {
                let bands = first..band_count.min(first + bands_per_unit);
                let mut samples = decoder.samples.take(bands.len() * samples_per_band);
                frame.decode_bands(bands, detail, decoder.kernel, &mut samples)?;
                Ok(Band { samples, stride })
            }
        };
        (0..band_count).step_by(bands_per_unit).map(unit).collect()
    }

    /// The units that turn samples into Rec.709 pixels. Collect their results into a [`Picture`].
    ///
    /// Any size but the picture's own is slow: scaling is here to stand in for a GPU's.
    pub fn develop_units(
        &self,
        sensor: Sensor,
        colour: &Colour,
        format: PixelFormat,
        size: (usize, usize),
    ) -> Vec<impl FnOnce() -> Strip + Send + use<>> {
        let (width, height) = format.fit(size);
        let scale = Scale::new(sensor.geometry.picture_size(sensor.detail), (width, height));
        let rows_per_unit = (PIXELS_PER_UNIT / width).max(8).next_multiple_of(2);
        let (sensor, grade) = (Arc::new(sensor), Grade::new(colour));
        let unit = |first: usize| {
            let (decoder, sensor) = (self.clone(), sensor.clone());
            move || {
                let rows = first..height.min(first + rows_per_unit);
                let bytes = decoder.pixels.take(format.bytes_for(width, rows.len()));
                let mut strip = Strip { format, width, rows: rows.len(), bytes };
                let (sensor, grade, first_row) = (&*sensor, &grade, rows.start);
                decoder.kernel.run(Developing {
                    sensor,
                    grade,
                    scale,
                    first_row,
                    strip: &mut strip,
                });
                strip
            }
        };
        (0..height).step_by(rows_per_unit).map(unit).collect()
    }

    /// Decodes a frame on the calling thread.
    pub fn decode(&self, frame: &Arc<dyn Frame>, detail: Detail) -> Result<Sensor> {
        let bands = self.decode_units(frame, detail).into_iter().map(|unit| unit());
        Ok(Sensor::new(frame.geometry(), detail, bands.collect::<Result<_>>()?))
    }

    /// Decodes and develops a frame on the calling thread.
    pub fn render(
        &self,
        frame: &Arc<dyn Frame>,
        detail: Detail,
        format: PixelFormat,
    ) -> Result<Picture> {
        let size = frame.geometry().picture_size(detail);
        let units = self.develop_units(self.decode(frame, detail)?, &frame.colour()?, format, size);
        Ok(units.into_iter().map(|unit| unit()).collect())
    }
}
