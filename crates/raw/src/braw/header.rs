//! A frame's header, with every check that keeps an unknown layout from being shown as a picture.

use std::ops::Range;

use crate::{Error, MAX_PIXELS, Result};

pub(super) const STRIP_WIDTHS_AT: usize = 0x40;
pub(super) const SLICE_OFFSETS_AT: usize = 0x80;
pub(super) const LUMA_MATRIX_AT: usize = 0x1080;
pub(super) const CHROMA_MATRIX_AT: usize = 0x1100;
pub(super) const FIRST_SLICE_AT: usize = 0x1200;
const MOST_STRIPS: usize = 32;
const MOST_SLICES: usize = 1024;
/// Four empty blocks and the edge strengths.
const LEAST_MACROBLOCK_BYTES: usize = 4;

pub(super) struct Header {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) slice_rows: usize,
    /// Strip by strip, each from the top.
    pub(super) slices: Vec<Slice>,
    pub(super) steps: Steps,
}

pub(super) struct Slice {
    pub(super) columns: Range<usize>,
    pub(super) rows: Range<usize>,
    pub(super) bytes: Range<usize>,
}

/// What each level is multiplied by, row by row.
pub(super) struct Steps {
    pub(super) luma: [[f32; 8]; 8],
    pub(super) chroma: [[f32; 8]; 8],
}

fn number<const BYTES: usize>(bytes: &[u8], at: usize) -> usize {
    bytes[at..at + BYTES].iter().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

fn check(holds: bool, fault: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Error::Malformed(fault))
}

impl Header {
    pub(super) fn parse(sample: &[u8]) -> Result<Self> {
        check(sample.get(4..8) == Some(b"bmdf"), "it does not start with frame metadata")?;
        let start = number::<4>(sample, 0);
        let payload = sample.get(start..).unwrap_or_default();
        check(payload.len() > 8 && payload.starts_with(b"braw"), "it has no picture header")?;
        if let version @ (0 | 3..) = payload[8] {
            return Err(Error::Unsupported(format!("Blackmagic RAW frame version {version}")));
        }
        let size = number::<4>(payload, 4);
        check((FIRST_SLICE_AT..=payload.len()).contains(&size), "it is cut short")?;

        let [width, height, slice_rows] = [0x0C, 0x0E, 0x10].map(|at| number::<2>(payload, at));
        let are_whole_blocks =
            [width, 2 * height, 2 * slice_rows].iter().all(|&side| side > 0 && side % 16 == 0);
        check(are_whole_blocks, "its size is not in whole blocks")?;
        if width * height > MAX_PIXELS {
            return Err(Error::OverLimit);
        }
        let (slice_rows, steps) = (slice_rows.min(height), Steps::read(payload));
        let mut header = Self { width, height, slice_rows, slices: Vec::new(), steps };
        header.read_slices(&payload[..size], start)?;
        Ok(header)
    }

    fn read_slices(&mut self, payload: &[u8], start: usize) -> Result<()> {
        let [strips, bands] = [payload[0x0A], payload[0x0B]].map(usize::from);
        let count = strips * bands;
        check(strips <= MOST_STRIPS && count <= MOST_SLICES, "it has too many slices")?;
        check(bands == self.height.div_ceil(self.slice_rows), "its slices do not fill its height")?;
        let offset = |index: usize| number::<4>(payload, SLICE_OFFSETS_AT + 4 * index);
        check(offset(0) == FIRST_SLICE_AT, "its first slice is out of place")?;
        check(count == MOST_SLICES || offset(count) == 0, "it lists more slices than it has")?;

        let mut left = 0;
        for strip in 0..strips {
            let width = number::<2>(payload, STRIP_WIDTHS_AT + 2 * strip);
            check(width > 0 && width.is_multiple_of(16), "a strip is not in whole blocks")?;
            for (index, top) in (strip * bands..).zip((0..self.height).step_by(self.slice_rows)) {
                let rows = top..self.height.min(top + self.slice_rows);
                let end = if index + 1 < count { offset(index + 1) } else { payload.len() };
                let least_end =
                    offset(index) + width / 16 * rows.len() / 8 * LEAST_MACROBLOCK_BYTES;
                check((least_end..=payload.len()).contains(&end), "a slice is out of place")?;
                let bytes = start + offset(index)..start + end;
                self.slices.push(Slice { columns: left..left + width, rows, bytes });
            }
            left += width;
        }
        check(left == self.width, "its strips do not fill its width")
    }
}

impl Steps {
    pub(super) fn read(payload: &[u8]) -> Self {
        let matrix = |at: usize, rows: usize, factor: usize, ceiling_at: usize| {
            let mut steps = [[0.0; 8]; 8];
            for (index, step) in steps[..rows].as_flattened_mut().iter_mut().enumerate() {
                *step = (number::<2>(payload, at + 2 * index) * factor) as f32 / 32.0;
            }
            if let ceiling @ 1.. = number::<2>(payload, ceiling_at) {
                steps[0][0] = steps[0][0].min(ceiling as f32 / 32.0);
            }
            steps
        };
        let quantiser = usize::from(payload[9]);
        Self {
            luma: matrix(LUMA_MATRIX_AT, 8, quantiser + 4, 0x20),
            chroma: matrix(CHROMA_MATRIX_AT, 4, ((quantiser + 5) / 2).max(4), 0x22),
        }
    }
}
