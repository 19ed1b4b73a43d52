//! A decoded frame before colour: linear samples, in bands that different threads filled.

use crate::{Buffer, Detail, Geometry};

/// Consecutive rows of a [`Sensor`].
#[derive(Debug)]
pub struct Band {
    pub(crate) samples: Buffer<u16>,
    /// Samples in one row of one channel, padding included.
    pub(crate) stride: usize,
}

/// Linear samples: a mosaic at full detail, and RGB below it.
#[derive(Debug)]
pub struct Sensor {
    pub(crate) geometry: Geometry,
    pub(crate) detail: Detail,
    bands: Vec<Band>,
    stride: usize,
    rows_per_band: usize,
}

impl Sensor {
    /// Joins the results of [`Decoder::decode_units`](crate::Decoder::decode_units), in order.
    pub fn new(geometry: Geometry, detail: Detail, bands: Vec<Band>) -> Self {
        let stride = bands[0].stride;
        let rows_per_band = bands[0].samples.len() / (stride * detail.channels());
        Self { geometry, detail, bands, stride, rows_per_band }
    }

    pub(crate) fn row(&self, row: usize, channel: usize) -> &[u16] {
        let within_band = row % self.rows_per_band * self.detail.channels() + channel;
        &self.bands[row / self.rows_per_band].samples[within_band * self.stride..][..self.stride]
    }

    /// The rows of the whole, uncropped mosaic. Empty unless it was decoded at full detail.
    pub fn mosaic_rows(&self) -> impl Iterator<Item = &[u16]> {
        let rows = if self.detail == Detail::Full { self.geometry.height } else { 0 };
        (0..rows).map(|row| &self.row(row, 0)[..self.geometry.width])
    }
}
