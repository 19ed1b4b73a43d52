//! Apple ProRes RAW.
//!
//! A frame is cut into tiles 16 photosites high. A tile holds four *plane strings*, one for each
//! place in the Bayer cell, and a string codes a row of up to 16 DCT blocks.
//! `docs/developers/prores-raw-decoder.md` has the layout and says what has been checked against
//! what.
//!
//! The inverse DCT is the 16-bit one, so samples are close to FFmpeg 9.0's and not equal to them.

mod band;
mod codes;
mod encode;
mod entropy;
mod header;
mod machine;
mod plain;
#[cfg(test)]
pub(crate) mod tests;
mod transform;
#[cfg(feature = "gpu")]
mod upload;

use std::ops::Range;
use std::sync::Arc;

pub use encode::{Encoding, encode};

use self::header::Header;
use crate::{Buffer, Colour, Detail, Error, Frame, Geometry, Kernel, Result};

/// Photosites on each side of the square that one block of each plane covers.
pub(crate) const CELL_PX: usize = 16;
const MAX_BLOCKS: usize = 16;
/// The header, before strings that may be empty.
const LEAST_TILE_BYTES: usize = 8;

pub(crate) const OVERLONG: Error = Error::Malformed("a codeword is longer than 32 bits");

/// Reads a frame's header and tile table.
pub fn parse(bytes: Buffer<u8>) -> Result<Arc<dyn Frame>> {
    let header = Header::parse(&bytes)?;
    let tiles_per_band = header.tile_blocks().count();
    let tile_count = tiles_per_band * header.geometry.height.div_ceil(CELL_PX);
    let table = header.tile_table_at..header.tile_table_at + 2 * tile_count;
    let sizes = bytes.get(table.clone()).ok_or(Error::Malformed("the tile table is cut short"))?;
    if table.end + LEAST_TILE_BYTES * tile_count > header.frame_bytes {
        return Err(Error::Malformed("it is too short for its size"));
    }
    let mut tile_starts = Vec::with_capacity(tile_count + 1);
    let mut end = table.end;
    tile_starts.push(end);
    for &size in sizes.as_chunks().0 {
        end += usize::from(u16::from_be_bytes(size));
        tile_starts.push(end);
    }
    if end > header.frame_bytes {
        return Err(Error::Malformed("a tile runs past the end of the frame"));
    }
    Ok(Arc::new(ProResFrame { header, bytes, tile_starts, tiles_per_band }))
}

/// A frame's geometry from its first [`HEADER_BYTES`] alone.
pub fn geometry(head: &[u8]) -> Result<Geometry> {
    header::geometry(head)
}

/// The bytes that [`geometry`] needs.
pub const HEADER_BYTES: usize = header::FIXED_BYTES;

pub(crate) struct ProResFrame {
    header: Header,
    bytes: Buffer<u8>,
    /// Where each tile starts, and where the last ends.
    tile_starts: Vec<usize>,
    tiles_per_band: usize,
}

struct Tile<'a> {
    /// Blocks to its left in the band.
    first_block: usize,
    blocks: usize,
    quantiser: u8,
    strings: [&'a [u8]; 4],
}

impl ProResFrame {
    /// The strings to read: those of the Bayer cell, row by row, or those of red, green and blue.
    /// Below full detail the other green is never read.
    fn strings_for(&self, detail: Detail) -> Vec<usize> {
        let (mut strings, sites) = (vec![0, 1, 2, 3], string_sites(self.header.geometry.pattern));
        strings.sort_by_key(|&string| sites[string]);
        if detail == Detail::Full { strings } else { vec![3, 1, 2] }
    }

    fn tiles(&self, band: usize) -> impl Iterator<Item = Result<Tile<'_>>> {
        let bounds = self.tile_starts[band * self.tiles_per_band..].windows(2);
        self.header.tile_blocks().zip(bounds).scan(0, |next_block, (blocks, bounds)| {
            let first_block = std::mem::replace(next_block, *next_block + blocks);
            let tile = split_tile(&self.bytes[bounds[0]..bounds[1]])
                .map(|(quantiser, strings)| Tile { first_block, blocks, quantiser, strings });
            Some(tile.ok_or(Error::Malformed("a tile's strings do not fit in it")))
        })
    }
}

fn split_tile(tile: &[u8]) -> Option<(u8, [&[u8]; 4])> {
    let (header, mut rest) = tile.split_at_checked(usize::from(tile.first()? >> 3))?;
    let mut strings = [&[][..]; 4];
    for (string, &size) in strings.iter_mut().zip(header.get(2..8)?.as_chunks().0) {
        (*string, rest) = rest.split_at_checked(u16::from_be_bytes(size).into())?;
    }
    strings[3] = rest;
    Some((header[1], strings))
}

impl Frame for ProResFrame {
    fn geometry(&self) -> Geometry {
        self.header.geometry
    }

    fn colour(&self) -> Result<Colour> {
        self.header.colour.checked()
    }

    fn band_size(&self) -> (usize, usize) {
        (CELL_PX, self.header.geometry.width.next_multiple_of(CELL_PX))
    }

    fn decode_bands(
        &self,
        bands: Range<usize>,
        detail: Detail,
        kernel: Kernel,
        out: &mut [u16],
    ) -> Result<()> {
        kernel.run(band::Bands { frame: self, bands, detail, out })
    }
}

/// The row and column in the Bayer cell of each string: blue's green, red's green, blue, red.
fn string_sites(pattern: crate::Pattern) -> [(usize, usize); 4] {
    let (row, column) = pattern.red_site();
    [(1 - row, column), (row, 1 - column), (1 - row, 1 - column), (row, column)]
}
