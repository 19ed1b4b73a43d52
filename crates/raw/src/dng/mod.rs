//! DNG frames whose mosaic is packed, or compressed as lossless JPEG.

mod colour;
mod lossless;

use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use rushes_media::dng::Layout;

use crate::bits::Bits;
use crate::frame::band_rows_for;
use crate::reduce::from_mosaic;
use crate::{Buffer, Colour, Detail, Error, Frame, Geometry, Kernel, MAX_PIXELS, Pattern, Result};

const PACKED: usize = 1;
const JPEG: usize = 7;

/// Reads the layout of a whole DNG file.
pub(crate) fn parse(bytes: Buffer<u8>) -> Result<Arc<dyn Frame>> {
    let layout = Layout::read(Cursor::new(&*bytes))
        .map_err(|_| Error::Malformed("its DNG header cannot be read"))?;
    let is_its_own = |pattern: &Pattern| {
        layout.cell == Some([0, 1, 2, 3].map(|at| pattern.channel_at(at / 2, at % 2) as u8))
    };
    let pattern = Pattern::ALL.into_iter().find(is_its_own);
    let pattern =
        pattern.ok_or_else(|| Error::Unsupported("DNG that is not a Bayer mosaic".into()))?;
    if ![PACKED, JPEG].contains(&layout.compression) || !(8..=16).contains(&layout.bits) {
        let Layout { bits, compression, .. } = layout;
        return Err(Error::Unsupported(format!("{bits}-bit DNG with compression {compression}")));
    }
    let ([width, height], [tile_width, tile_height]) = (layout.size, layout.tile_size);
    if width * height > MAX_PIXELS || tile_width.saturating_mul(tile_height) > MAX_PIXELS {
        return Err(Error::OverLimit);
    }
    if tile_width.min(tile_height) == 0
        || layout.tiles.len() != width.div_ceil(tile_width) * height.div_ceil(tile_height)
    {
        return Err(Error::Malformed("its tiles do not cover it"));
    }
    // No sample takes less than a bit, which keeps the work in proportion to the file.
    let coded_samples = layout.tiles.len().saturating_mul(tile_width * tile_height.min(height));
    if layout.tiles.iter().any(|tile| bytes.get(tile.clone()).is_none())
        || coded_samples / 16 > bytes.len()
    {
        return Err(Error::Malformed("it is cut short"));
    }
    // Each is gone through whole, so tiles that share their bytes would multiply the work.
    if layout.tiles.iter().map(|tile| tile.len()).sum::<usize>() / 2 > bytes.len() {
        return Err(Error::Malformed("its tiles overlap"));
    }
    Ok(Arc::new(DngFrame { layout, pattern, bytes }))
}

struct DngFrame {
    layout: Layout,
    pattern: Pattern,
    bytes: Buffer<u8>,
}

impl Frame for DngFrame {
    fn geometry(&self) -> Geometry {
        let ([width, height], [columns, rows]) =
            (self.layout.size.map(|side| side & !1), &self.layout.picture);
        let crop = [columns.start, width - columns.end, rows.start, height - rows.end];
        Geometry { width, height, crop, pattern: self.pattern }
    }

    fn colour(&self) -> Result<Colour> {
        colour::of(&self.layout.calibration).checked()
    }

    fn is_calibrated(&self) -> bool {
        self.layout.calibration.neutral.is_some()
    }

    fn band_size(&self) -> (usize, usize) {
        let Layout { size: [width, height], tile_size, compression, .. } = self.layout;
        let rows = if compression == JPEG { band_rows_for(tile_size[1]) } else { 16 };
        (rows.min(height.next_multiple_of(16)), width.next_multiple_of(16))
    }

    fn decode_bands(
        &self,
        bands: Range<usize>,
        detail: Detail,
        _: Kernel,
        out: &mut [u16],
    ) -> Result<()> {
        let ((band_rows, stride), layout) = (self.band_size(), &self.layout);
        let ([width, height], [tile_width, tile_height]) = (layout.size, layout.tile_size);
        let wanted = bands.start * band_rows..height.min(bands.end * band_rows);
        let (mut mosaic, across) =
            (vec![0; bands.len() * band_rows * stride], width.div_ceil(tile_width));
        for index in wanted.start / tile_height * across..wanted.end.div_ceil(tile_height) * across
        {
            let (left, top) = (index % across * tile_width, index / across * tile_height);
            let rows = wanted.start.max(top)..wanted.end.min(top + tile_height);
            let tile = self.tile(index, rows.start - top..rows.end - top)?;
            let len = tile_width.min(width - left);
            for (y, row) in rows.zip(tile.chunks_exact(tile_width)) {
                mosaic[(y - wanted.start) * stride + left..][..len].copy_from_slice(&row[..len]);
            }
        }
        if let table @ [.., last] = &layout.calibration.linear[..] {
            mosaic
                .iter_mut()
                .for_each(|sample| *sample = *table.get(usize::from(*sample)).unwrap_or(last));
        }
        from_mosaic(&mosaic, stride, self.pattern, detail, out);
        Ok(())
    }
}

impl DngFrame {
    /// Some rows of a tile. Those of a compressed one start at its first.
    fn tile(&self, index: usize, rows: Range<usize>) -> Result<Vec<u16>> {
        let Layout { tile_size: [width, _], bits, is_big_endian, .. } = self.layout;
        let (bytes, mut samples) =
            (&self.bytes[self.layout.tiles[index].clone()], vec![0; width * rows.len()]);
        if self.layout.compression == JPEG {
            return lossless::decode(bytes, &mut samples).map(|()| samples);
        }
        let row_bytes = (width * bits).div_ceil(8);
        let stored = bytes.get(rows.start * row_bytes..rows.end * row_bytes);
        let stored = stored.ok_or(Error::Malformed("a strip is cut short"))?;
        for (out, row) in samples.chunks_exact_mut(width).zip(stored.chunks_exact(row_bytes)) {
            if bits == 16 && !is_big_endian {
                out.iter_mut()
                    .zip(row.as_chunks().0)
                    .for_each(|(out, &pair)| *out = u16::from_le_bytes(pair));
                continue;
            }
            let mut packed = Bits::new(row);
            for out in out {
                *out = (packed.peek() >> (64 - bits)) as u16;
                packed.skip(bits as u32);
            }
        }
        Ok(samples)
    }
}
