//! What a JPEG 2000 codestream claims (ITU-T T.800, annex A), checked before the library sees it.
//!
//! The library allocates for every tile, code block and layer that is claimed. It also reads some
//! segments by their content and not their length, so the two must agree or one could hide another.

use super::DAMAGED;
use crate::{Error, Result};

const SIZE: u8 = 0x51;
const CODING_STYLE: u8 = 0x52;
const COMPONENT_CODING_STYLE: u8 = 0x53;
const QUANTISATION: u8 = 0x5C;
const COMPONENT_QUANTISATION: u8 = 0x5D;
/// Tile-part lengths, packet lengths, component registration and comments.
const PASSED_OVER: [u8; 4] = [0x55, 0x58, 0x63, 0x64];
const TILE_PART: u8 = 0x90;
const DATA: u8 = 0x93;
const END: u8 = 0xD9;

/// The RED ONE's sensor has 12 million, and the library holds a whole frame as floats.
const MOST_PHOTOSITES: usize = 1 << 25;
/// Far more than a picture with any noise in it can have.
const MOST_PHOTOSITES_A_BYTE: usize = 1024;
const MOST_TILES: usize = 1024;
const MOST_LEVELS: u8 = 10;
/// Code blocks, counted once for each layer and four times for themselves: about 24 bytes each.
const MOST_BLOCK_RECORDS: usize = 1 << 20;

/// The width and height of each of the four components.
pub(super) fn checked_size(codestream: &[u8]) -> Result<(usize, usize)> {
    let mut rest = codestream.get(2..).ok_or(DAMAGED)?;
    let (cells, tiles) = match segment(&mut rest) {
        Some((SIZE, content)) => grid(content).ok_or(DAMAGED)?,
        _ => return Err(DAMAGED),
    };
    let photosites = cells.0.saturating_mul(cells.1).saturating_mul(4);
    if photosites > MOST_PHOTOSITES {
        return Err(Error::Malformed("it is larger than any RED ONE frame"));
    }
    if photosites / MOST_PHOTOSITES_A_BYTE > codestream.len() {
        return Err(Error::Malformed("it is too short for its size"));
    }
    let mut claims = Claims { cells, tiles, blocks: 0, layers: 1 };
    claims.read(rest)?;
    if tiles > MOST_TILES || claims.blocks * (4 + claims.layers) > MOST_BLOCK_RECORDS {
        return Err(Error::Malformed("it is cut into more pieces than any RED ONE frame"));
    }
    Ok(cells)
}

/// Takes a marker and its content from the front.
fn segment<'a>(rest: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let &[0xFF, marker, high, low] = rest.first_chunk()? else { return None };
    let whole = rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?;
    Some((marker, whole.get(4..)?))
}

fn long(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The size and the count of tiles, if there are four whole components that start at the origin.
fn grid(content: &[u8]) -> Option<((usize, usize), usize)> {
    let pair = |at| long(content, at).zip(long(content, at + 4));
    let (size, origin, tile, tile_origin) = (pair(2)?, pair(10)?, pair(18)?, pair(26)?);
    let is_plain = matches!(content[34..], [0, 4, _, 1, 1, _, 1, 1, _, 1, 1, _, 1, 1])
        && [origin, tile_origin] == [(0, 0); 2];
    (is_plain && size.0.min(size.1) >= 8 && tile.0.min(tile.1) > 0)
        .then(|| (size, size.0.div_ceil(tile.0).saturating_mul(size.1.div_ceil(tile.1))))
}

/// The most code blocks and the most layers that any header asks for.
struct Claims {
    cells: (usize, usize),
    tiles: usize,
    blocks: usize,
    layers: usize,
}

impl Claims {
    fn read(&mut self, mut rest: &[u8]) -> Result<()> {
        let mut after_tile_part = None;
        while !rest.starts_with(&[0xFF, END]) || after_tile_part.is_some() {
            if rest.starts_with(&[0xFF, DATA]) {
                let after = after_tile_part.take().filter(|after: &&[u8]| after.len() < rest.len());
                rest = after.ok_or(DAMAGED)?;
                continue;
            }
            let start = rest;
            let checked = match segment(&mut rest).ok_or(DAMAGED)? {
                (TILE_PART, content @ &[_, _, _, _, _, _, _, _]) if after_tile_part.is_none() => {
                    after_tile_part = long(content, 2).and_then(|len| match len {
                        // It is the last, and runs to the end.
                        0 => Some(&[0xFF, END][..]),
                        _ => start.get(len..),
                    });
                    after_tile_part.map(drop)
                }
                (CODING_STYLE, &[style, _, high, low, _, ref blocks @ ..]) => {
                    self.layers = self.layers.max(u16::from_be_bytes([high, low]).into());
                    self.add_blocks(style, blocks)
                }
                (COMPONENT_CODING_STYLE, &[_, style, ref blocks @ ..]) => {
                    self.add_blocks(style, blocks)
                }
                (QUANTISATION, [style, steps @ ..])
                | (COMPONENT_QUANTISATION, [_, style, steps @ ..]) => check_steps(*style, steps),
                (marker, _) if PASSED_OVER.contains(&marker) => Some(()),
                // Regions of interest, changes of order and packed packet headers.
                (0x5E..=0x61, _) => {
                    return Err(Error::Unsupported("this kind of JPEG 2000".into()));
                }
                _ => None,
            };
            checked.ok_or(DAMAGED)?;
        }
        Ok(())
    }

    /// Table A.15. A code block is no larger than its band's half of a precinct.
    fn add_blocks(&mut self, style: u8, parameters: &[u8]) -> Option<()> {
        let &[levels @ ..=MOST_LEVELS, across @ ..=8, down @ ..=8, _, _, ref precincts @ ..] =
            parameters
        else {
            return None;
        };
        let mut blocks = 4 * self.tiles * (3 * usize::from(levels) + 1);
        for (resolution, level) in (0..=levels).rev().enumerate() {
            let sides = precincts.get(resolution).unwrap_or(&0xFF);
            let count = |side: usize, block_log2: u8, precinct_log2: u8| {
                Some(side.div_ceil(1 << (level + block_log2.min(precinct_log2.checked_sub(1)?))))
            };
            blocks += 4
                * count(self.cells.0, across + 2, sides & 15)?
                * count(self.cells.1, down + 2, sides >> 4)?;
        }
        self.blocks = self.blocks.max(blocks);
        (precincts.len() == usize::from((style & 1) * (levels + 1))).then_some(())
    }
}

/// Table A.28: a byte for each band, one word for all, or a word for each. Every tile gets a copy.
fn check_steps(style: u8, steps: &[u8]) -> Option<()> {
    const MOST_BANDS: usize = 3 * 32 + 1;
    let is_whole = match style & 0x1F {
        0 => true,
        1 => steps.len() == 2,
        _ => steps.len().is_multiple_of(2),
    };
    (is_whole && steps.len() <= 2 * MOST_BANDS).then_some(())
}
