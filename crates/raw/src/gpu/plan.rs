//! Cutting a frame into slabs that fit any driver's buffers, and telling the shaders of each.

use std::ops::Range;

use super::device::Stage;
use super::{GpuOutput, STATUS_BYTES};
use crate::develop::{Grade, Scale};
use crate::prores::{CELL_PX, ProResFrame};
use crate::{Detail, Frame, Geometry, PixelFormat, Result};

/// All of a 4K frame, yet even its worst-case strings stay under Vulkan's least limit, 128 MiB.
pub(super) const SLAB_PHOTOSITES: usize = 9 << 20;
/// The rows on each side that demosaicing looks at.
const DEMOSAIC_REACH: usize = 3;

pub(super) struct Plan {
    pub(super) geometry: Geometry,
    pub(super) detail: Detail,
    /// `None` for a mosaic.
    pub(super) format: Option<PixelFormat>,
    pub(super) scale: Scale,
    pub(super) slabs: Vec<Slab>,
}

/// Some rows of the output, with the developed rows and the bands that they are made from.
pub(super) struct Slab {
    pub(super) rows: Range<usize>,
    source_rows: Range<usize>,
    pub(super) bands: Range<usize>,
}

impl Plan {
    pub(super) fn new(geometry: Geometry, output: GpuOutput, slab_photosites: usize) -> Self {
        let [width, height] =
            [geometry.width, geometry.height].map(|it| it.next_multiple_of(CELL_PX));
        let (detail, format, scale) = match output {
            GpuOutput::Mosaic => (Detail::Full, None, Scale::new((width, height), (width, height))),
            GpuOutput::Picture(detail, format, size) => {
                (detail, Some(format), Scale::new(geometry.picture_size(detail), format.fit(size)))
            }
        };
        let slab = |rows: Range<usize>| {
            let (source_rows, divisor) = (scale.source_rows(rows.clone()), detail.divisor());
            let (top, reach) =
                format.map_or((0, 0), |_| (geometry.crop[2] / divisor, DEMOSAIC_REACH));
            let first = ((top + source_rows.start) * divisor).saturating_sub(reach);
            let end = ((top + source_rows.end) * divisor + reach).min(height);
            Slab { rows, source_rows, bands: first / CELL_PX..end.div_ceil(CELL_PX) }
        };
        let cut = |parts: usize| {
            let (all, grain) = (scale.size.1, format.map_or(CELL_PX, |_| 2));
            let each = all.div_ceil(parts).next_multiple_of(grain);
            Vec::from_iter((0..all).step_by(each).map(|first| slab(first..all.min(first + each))))
        };
        let fits = |slab: &Slab| slab.bands.len() * CELL_PX * width <= slab_photosites;
        let slabs = (1..scale.size.1).map(cut).find(|slabs| slabs.iter().all(fits));
        Self { geometry, detail, format, scale, slabs: slabs.unwrap_or_else(|| cut(scale.size.1)) }
    }

    /// Samples on each side of a block.
    fn side(&self) -> usize {
        (CELL_PX / self.detail.divisor()).min(8)
    }

    fn planes(&self) -> usize {
        if self.detail == Detail::Full { 4 } else { 3 }
    }

    pub(super) fn samples(&self, slab: &Slab) -> usize {
        let blocks = slab.bands.len() * self.geometry.width.div_ceil(CELL_PX);
        blocks * self.planes() * self.side().pow(2)
    }

    pub(super) fn output_bytes(&self, slab: &Slab) -> usize {
        let (width, rows) = (self.scale.size.0, slab.rows.len());
        self.format.map_or(2 * width * rows, |format| format.bytes_for(width, rows))
    }

    pub(super) fn download_bytes(&self, slab: &Slab) -> usize {
        STATUS_BYTES + self.output_bytes(slab).next_multiple_of(4)
    }

    /// Developed pixels, and the same after scaling.
    fn pixels(&self, slab: &Slab) -> [usize; 2] {
        let counts =
            [self.scale.source.0 * slab.source_rows.len(), self.scale.size.0 * slab.rows.len()];
        self.format.map_or([0; 2], |_| counts)
    }

    /// For `front`, `back` and `output`. A sample takes a word and a pixel two.
    pub(super) fn buffer_bytes(&self) -> [usize; 3] {
        let needs = self.slabs.iter().map(|slab| {
            let [back, front] = self.pixels(slab).map(|it| 4 * self.samples(slab).max(2 * it));
            [front, back, self.download_bytes(slab)]
        });
        needs.fold([0; 3], |most, needs| std::array::from_fn(|at| most[at].max(needs[at])))
    }

    /// What to run, each with its number of threads.
    pub(super) fn stages(
        &self,
        slab: &Slab,
        strings: usize,
    ) -> impl Iterator<Item = (Stage, usize)> {
        let (samples, [developed, scaled]) = (self.samples(slab), self.pixels(slab));
        let last = if self.format.is_some() { Stage::Pack } else { Stage::Weave };
        let stages = [
            (Stage::Strings, strings),
            (Stage::Rows, samples),
            (Stage::Columns, samples),
            (Stage::Develop, developed),
            (Stage::Scale, if self.scale.is_needed() { scaled } else { 0 }),
            (last, self.output_bytes(slab).div_ceil(4)),
        ];
        stages.into_iter().filter(|&(_, threads)| threads > 0)
    }

    /// The start of the shaders' `Job`, up to what the codec adds.
    pub(super) fn describe(&self, frame: &ProResFrame, slab: &Slab) -> Result<Vec<u32>> {
        let Self { geometry, scale, .. } = self;
        let [left, _, top, _] = geometry.crop.map(|px| px / self.detail.divisor());
        let (red_row, red_column) = geometry.pattern.red_site();
        let pairs = [
            [geometry.width, geometry.height],
            [red_column, red_row],
            [left, top],
            scale.source.into(),
            scale.size.into(),
            [slab.source_rows.start, slab.source_rows.len()],
            [slab.rows.start, slab.rows.len()],
            [slab.bands.start, slab.bands.len()],
            [geometry.width.div_ceil(CELL_PX), self.side()],
            [self.planes(), self.format.map_or(0, |format| format as usize)],
        ];
        let grade = match self.format {
            Some(_) => Grade::new(&frame.colour()?).numbers(),
            None => Default::default(),
        };
        let words = pairs.into_iter().flatten().map(|number| number as u32);
        Ok(words.chain(grade.map(f32::to_bits)).collect())
    }
}
