//! Smaller pictures by averaging, for codecs that have no cheaper way.

use crate::{Detail, Pattern};

/// Averages squares of `factor` pixels. Both sides hold rows of red, then green, then blue.
pub(crate) fn shrink(from: &[u16], width: usize, factor: usize, out: &mut [u16]) {
    for (rows, out) in
        from.chunks_exact(3 * width * factor).zip(out.chunks_exact_mut(3 * width / factor))
    {
        for (at, out) in out.iter_mut().enumerate() {
            let square = rows.chunks_exact(3 * width).flat_map(|row| &row[at * factor..][..factor]);
            *out = (square.map(|&sample| u32::from(sample)).sum::<u32>() / (factor * factor) as u32)
                as u16;
        }
    }
}

/// Gives rows of a mosaic the form that [`Frame::decode_bands`](crate::Frame::decode_bands) has.
pub(crate) fn from_mosaic(
    mosaic: &[u16],
    width: usize,
    pattern: Pattern,
    detail: Detail,
    out: &mut [u16],
) {
    if detail == Detail::Full {
        return out.copy_from_slice(mosaic);
    }
    let (side, mut sums) = (detail.divisor(), vec![0; 3 * width / detail.divisor()]);
    let cells_log2 = 2 * (side / 2).ilog2();
    for (rows, out) in mosaic.chunks_exact(width * side).zip(out.chunks_exact_mut(sums.len())) {
        sums.fill(0);
        for (y, row) in rows.chunks_exact(width).enumerate() {
            for phase in 0..2 {
                let sums = &mut sums[pattern.channel_at(y, phase) * width / side..];
                for (sum, run) in sums.iter_mut().zip(row.chunks_exact(side)) {
                    *sum += run
                        .as_chunks::<2>()
                        .0
                        .iter()
                        .map(|pair| u32::from(pair[phase]))
                        .sum::<u32>();
                }
            }
        }
        let rows = out.chunks_exact_mut(width / side).zip(sums.chunks_exact(width / side));
        for ((out, sums), greens_log2) in rows.zip([0, 1, 0]) {
            out.iter_mut()
                .zip(sums)
                .for_each(|(out, sum)| *out = (sum >> (cells_log2 + greens_log2)) as u16);
        }
    }
}
