//! Where a DNG's mosaic is, how it is stored, and what its numbers mean.

use std::io::{Read, Seek};
use std::ops::Range;

use super::tiff::{Directory, malformed};
use crate::Result;
use crate::error::within;
use crate::limits::MAX_SIDE_PX;
use crate::window::Window;

const SUBFILE_TYPE: u16 = 254;
const WIDTH: u16 = 256;
const HEIGHT: u16 = 257;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const STRIPS: [u16; 2] = [273, 279];
const ROWS_PER_STRIP: u16 = 278;
const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const TILES: [u16; 2] = [324, 325];
const SUB_DIRECTORIES: u16 = 330;
const SAMPLE_FORMAT: u16 = 339;
const CFA_PATTERN: u16 = 33_422;
const LINEARISATION: u16 = 50_712;
const BLACK: u16 = 50_714;
const WHITE: u16 = 50_717;
const CROP_ORIGIN: u16 = 50_719;
const CROP_SIZE: u16 = 50_720;
const COLOUR_MATRICES: [u16; 2] = [50_721, 50_722];
const AS_SHOT_NEUTRAL: u16 = 50_728;
const BASELINE_EXPOSURE: u16 = 50_730;
const FIRST_ILLUMINANT: u16 = 50_778;
const ACTIVE_AREA: u16 = 50_829;

const COLOUR_FILTER_ARRAY: usize = 32_803;
const D65: usize = 21;
const MOST_SUB_DIRECTORIES: usize = 16;

/// How a frame's mosaic is stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// Photosites across and down.
    pub size: [usize; 2],
    /// The columns and the rows that are picture. Neither is empty.
    pub picture: [Range<usize>; 2],
    /// For each place in the top left cell, row by row: 0 for red, 1 for green and 2 for blue.
    /// `None` unless it is a mosaic of whole numbers with a 2x2 pattern.
    pub cell: Option<[u8; 4]>,
    /// Bits in a stored sample.
    pub bits: usize,
    /// Whether 16-bit samples are big-endian. Other widths always are.
    pub is_big_endian: bool,
    /// TIFF's code: 1 is none and 7 is JPEG.
    pub compression: usize,
    /// The width and height of each tile or strip.
    pub tile_size: [usize; 2],
    /// Each one's bytes in the file, row by row.
    pub tiles: Vec<Range<usize>>,
    /// What the samples mean.
    pub calibration: Calibration,
}

/// From stored samples to colour.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// The linear value of each stored one. Empty if they are linear already.
    pub linear: Vec<u16>,
    /// The linear values of black and of white.
    pub levels: [f64; 2],
    /// CIE XYZ to the camera's colours, in the light nearest to daylight, row by row.
    pub from_xyz: Option<[f64; 9]>,
    /// What the camera recorded for grey, if that can be believed.
    pub neutral: Option<[f64; 3]>,
    /// Stops to add.
    pub exposure_stops: f64,
}

/// The main picture's directory, if it is not the first.
fn main_picture(file: &mut Window<'_>, first: &Directory) -> Result<Option<Directory>> {
    if first.count(file, SUBFILE_TYPE)?.unwrap_or(0) != 0 {
        for offset in first.numbers(file, SUB_DIRECTORIES)?.into_iter().take(MOST_SUB_DIRECTORIES) {
            let directory = first.other(file, (offset as u32).into())?;
            if directory.count(file, SUBFILE_TYPE)?.unwrap_or(0) == 0 {
                return Ok(Some(directory));
            }
        }
    }
    Ok(None)
}

impl Layout {
    /// Reads it from a DNG file.
    pub fn read(mut input: impl Read + Seek) -> Result<Self> {
        let file = &mut Window::new(&mut input)?;
        let first = Directory::first(file)?.ok_or(malformed("it is not a DNG file"))?;
        Self::within(file, &first)
    }

    pub(super) fn within(file: &mut Window<'_>, first: &Directory) -> Result<Self> {
        let main = main_picture(file, first)?;
        let tags = main.as_ref().unwrap_or(first);
        let size =
            [tags.count(file, WIDTH)?, tags.count(file, HEIGHT)?].map(Option::unwrap_or_default);
        within(size[0].max(size[1]) as u64, MAX_SIDE_PX.into(), "pixels on a side")?;

        // The crop and the colour pattern both count from the active area's corner.
        let area =
            tags.array(file, ACTIVE_AREA)?.unwrap_or([0.0, 0.0, size[1] as f64, size[0] as f64]);
        let [top, left, bottom, right] = area.map(|edge| edge as u16 as usize);
        let (origin, crop) =
            (tags.array::<2>(file, CROP_ORIGIN)?, tags.array::<2>(file, CROP_SIZE)?);
        let picture = [(0, left, right), (1, top, bottom)].map(|(axis, start, end)| {
            let start = start + origin.map_or(0, |origin| origin[axis] as u16 as usize);
            let end = crop.map_or(end, |crop| end.min(start + crop[axis] as u16 as usize));
            start..end.min(size[axis] & !1)
        });
        if picture.iter().any(Range::is_empty) {
            return Err(malformed("its picture has no size"));
        }
        let is_mosaic = tags.count(file, PHOTOMETRIC)? == Some(COLOUR_FILTER_ARRAY)
            && tags.count(file, SAMPLE_FORMAT)?.unwrap_or(1) == 1;
        let pattern =
            <[f64; 4]>::try_from(tags.numbers(file, CFA_PATTERN)?).ok().filter(|_| is_mosaic);
        let cell =
            pattern.map(|it| [0, 1, 2, 3].map(|at| it[at ^ (2 * (top % 2)) ^ (left % 2)] as u8));

        let tile = tags.count(file, TILE_WIDTH)?.zip(tags.count(file, TILE_HEIGHT)?);
        let strip =
            [size[0], tags.count(file, ROWS_PER_STRIP)?.map_or(size[1], |rows| rows.min(size[1]))];
        let [offsets, lengths] = if tile.is_some() { TILES } else { STRIPS };
        let tiles = tags.numbers(file, offsets)?.into_iter().zip(tags.numbers(file, lengths)?);
        let bits = tags.count(file, BITS)?.unwrap_or(1);
        Ok(Self {
            size,
            picture,
            cell,
            bits,
            is_big_endian: first.is_big_endian,
            compression: tags.count(file, COMPRESSION)?.unwrap_or(1),
            tile_size: tile.map_or(strip, Into::into),
            tiles: tiles.map(|(offset, len)| offset as usize..(offset + len) as usize).collect(),
            calibration: Calibration::read(file, first, tags, bits)?,
        })
    }
}

/// Cameras scale it so that green, or the largest, is 1. Anything else is a converter's placeholder.
fn is_measured(neutral: &[f64; 3]) -> bool {
    let scales = [neutral[1], neutral.iter().copied().fold(0.0, f64::max)];
    scales.iter().any(|scale| (scale - 1.0).abs() < 0.02)
        && neutral.iter().all(|level| (0.1..4.0).contains(level))
}

impl Calibration {
    fn read(
        file: &mut Window<'_>,
        first: &Directory,
        tags: &Directory,
        bits: usize,
    ) -> Result<Self> {
        let blacks = tags.numbers(file, BLACK)?;
        let black = blacks.iter().sum::<f64>() / blacks.len().max(1) as f64;
        let white =
            tags.array(file, WHITE)?.map_or(((1 << bits.min(16)) - 1).into(), |[white]| white);
        let mut matrices =
            [first.array(file, COLOUR_MATRICES[1])?, first.array(file, COLOUR_MATRICES[0])?];
        if first.count(file, FIRST_ILLUMINANT)? == Some(D65) {
            matrices.reverse();
        }
        Ok(Self {
            linear: tags.numbers(file, LINEARISATION)?.into_iter().map(|it| it as u16).collect(),
            levels: [black, white],
            from_xyz: matrices[0].or(matrices[1]),
            neutral: first.array(file, AS_SHOT_NEUTRAL)?.filter(is_measured),
            exposure_stops: first.array(file, BASELINE_EXPOSURE)?.map_or(0.0, |[stops]| stops),
        })
    }
}
