//! What the GPU's shaders need of a frame: the format's tables, and the strings that they read.

use std::ops::Range;

use super::codes::{self, Code, SCAN};
use super::entropy::MAX_BYTES_PER_COEFFICIENT;
use super::{CELL_PX, ProResFrame, plain};
use crate::{Detail, Result};

const WORDS_PER_RECORD: usize = 5;

impl ProResFrame {
    /// Adds the codec's part of the shaders' `Job`, and gives the number of strings.
    pub(crate) fn upload(
        &self,
        bands: Range<usize>,
        detail: Detail,
        words: &mut Vec<u32>,
    ) -> Result<usize> {
        let (side, planes) = ((CELL_PX / detail.divisor()).min(8), self.strings_for(detail));
        let strings = bands.len() * self.tiles_per_band * planes.len();
        words.push(strings as u32);
        self.upload_tables(side, words);

        let [start, end] =
            [bands.start, bands.end].map(|it| self.tile_starts[it * self.tiles_per_band]);
        let (base, mut record) = (words.len(), words.len());
        words.reserve((WORDS_PER_RECORD + 1) * strings + (end - start) / 4);
        words.resize(base + WORDS_PER_RECORD * strings, 0);
        let plane_len = side * side * self.header.geometry.width.div_ceil(CELL_PX);
        for (row, band) in bands.enumerate() {
            // Strings of one colour have much the same length, so they go to neighbouring threads.
            for (plane, &string) in planes.iter().enumerate() {
                for tile in self.tiles(band) {
                    let (tile, at) = (tile?, words.len());
                    let most_bytes = MAX_BYTES_PER_COEFFICIENT * side * side * tile.blocks;
                    let bytes = &tile.strings[string][..tile.strings[string].len().min(most_bytes)];
                    words.resize(at + bytes.len().div_ceil(4), 0);
                    bytemuck::cast_slice_mut(&mut words[at..])[..bytes.len()]
                        .copy_from_slice(bytes);

                    let first = (row * planes.len() + plane) * plane_len + tile.first_block;
                    let fields =
                        [at - base, words.len() - at, first, tile.blocks, tile.quantiser.into()];
                    words[record..][..WORDS_PER_RECORD]
                        .copy_from_slice(&fields.map(|it| it as u32));
                    record += WORDS_PER_RECORD;
                }
            }
        }
        Ok(strings)
    }

    fn upload_tables(&self, side: usize, words: &mut Vec<u32>) {
        use codes::{FIRST_COUNT, FIRST_DC, FIRST_GAP, FIRST_LEVEL, SECOND_DC};
        let codes = [FIRST_DC, SECOND_DC, FIRST_LEVEL, FIRST_GAP, FIRST_COUNT]
            .into_iter()
            .chain((0..13).map(codes::dc_after))
            .chain((0..95).map(codes::level_after))
            .chain((0..28).map(codes::gap_after))
            .chain((0..15).map(codes::count_after));
        words.extend(codes.map(|Code(digits)| u32::from(digits)));

        let (mut weights, mut places, mut basis) = ([0; 64], [0; 64], [0; 64]);
        for (y, x) in (0..side * side).map(|at| (at / side, at % side)) {
            weights[SCAN[y][x]] = self.header.weights[8 * y + x].into();
            places[SCAN[y][x]] = (y * side + x) as i32;
            basis[8 * y + x] = plain::basis(side, y, x);
        }
        let curve = &self.header.curve;
        let numbers = [&weights[..], &places, &basis, &curve.starts, &curve.rises];
        words.extend(numbers.into_iter().flatten().map(|number| number.cast_unsigned()));
    }
}
