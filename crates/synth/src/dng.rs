//! DNG frames from a pretend camera whose colours are Rec.709's, unbalanced.

use rushes_raw::Pattern;

const NEUTRAL: [f32; 3] = [0.5, 1.0, 0.75];
const XYZ_TO_REC709: [f32; 9] = [3.241, -1.537, -0.499, -0.969, 1.876, 0.042, 0.056, -0.204, 1.057];
const BLACK: u32 = 16;

/// How a frame is to be stored.
#[derive(Clone, Copy, Debug)]
pub struct Dng {
    /// Photosites across and down.
    pub size: (usize, usize),
    /// The order of its colours.
    pub pattern: Pattern,
    /// Bits in a sample.
    pub bits: u32,
    /// The size of tiles and JPEG's predictor, 1 or 6. Without them, samples are packed in one strip.
    pub lossless: Option<((usize, usize), u8)>,
    /// Whether it says that it is from a clip at 25 frames a second, at 10:20:30:04.
    pub is_cinema: bool,
}

/// A tag, its TIFF type, its count and its values.
pub(crate) type Entry = (u16, u16, usize, Vec<u8>);

pub(crate) fn longs(tag: u16, values: &[u32]) -> Entry {
    (tag, 4, values.len(), values.iter().flat_map(|it| it.to_le_bytes()).collect())
}

pub(crate) fn short(tag: u16, value: u16) -> Entry {
    (tag, 3, 1, value.to_le_bytes().into())
}

pub(crate) fn bytes(tag: u16, values: &[u8]) -> Entry {
    (tag, 1, values.len(), values.into())
}

fn fractions(tag: u16, values: &[f32]) -> Entry {
    let terms = values.iter().flat_map(|it| [(it * 10_000.0).round() as i32, 10_000]);
    (tag, 10, values.len(), terms.flat_map(i32::to_le_bytes).collect())
}

impl Dng {
    /// What is stored for linear Rec.709 light at a column and a row.
    pub fn sample(&self, x: usize, y: usize, light: [f32; 3]) -> u32 {
        let (channel, range) = (self.pattern.channel_at(y, x), (1 << self.bits) - 1 - BLACK);
        BLACK + (light[channel] * NEUTRAL[channel] * range as f32) as u32
    }

    /// A whole file of this light, given by column and row.
    pub fn encode(&self, light: impl Fn(usize, usize) -> [f32; 3]) -> Vec<u8> {
        let (width, height) = self.size;
        let sample =
            |x: usize, y: usize| self.sample(x, y, light(x.min(width - 1), y.min(height - 1)));
        let (mut file, mut offsets, mut lengths) =
            (b"II*\0\0\0\0\0".to_vec(), Vec::new(), Vec::new());
        let tile = self.lossless.map_or(self.size, |(tile, _)| tile);
        for top in (0..height).step_by(tile.1) {
            for left in (0..width).step_by(tile.0) {
                let samples = Vec::from_iter(
                    (0..tile.0 * tile.1).map(|at| sample(left + at % tile.0, top + at / tile.0)),
                );
                let stored = match self.lossless {
                    Some((_, predictor)) => lossless_jpeg(&samples, tile.0, self.bits, predictor),
                    None if self.bits == 16 => {
                        samples.iter().flat_map(|&it| (it as u16).to_le_bytes()).collect()
                    }
                    None => samples
                        .chunks(width)
                        .flat_map(|row| pack(row.iter().map(|&it| (it, self.bits))))
                        .collect(),
                };
                offsets.push(file.len() as u32);
                lengths.push(stored.len() as u32);
                file.extend(stored);
            }
        }
        let [across, down] = [tile.0, tile.1].map(|side| [side as u32]);
        let mut entries = self.description();
        entries.extend(match self.lossless {
            Some(_) => [
                short(259, 7),
                longs(322, &across),
                longs(323, &down),
                longs(324, &offsets),
                longs(325, &lengths),
            ],
            None => [
                short(259, 1),
                short(284, 1),
                longs(278, &down),
                longs(273, &offsets),
                longs(279, &lengths),
            ],
        });
        with_directory(file, entries)
    }

    pub(crate) fn description(&self) -> Vec<Entry> {
        let to_camera: [f32; 9] = std::array::from_fn(|at| XYZ_TO_REC709[at] * NEUTRAL[at / 3]);
        let mut entries = vec![
            longs(256, &[self.size.0 as u32]),
            longs(257, &[self.size.1 as u32]),
            short(258, self.bits as u16),
            short(262, 32_803),
            short(277, 1),
            (33_421, 3, 2, vec![2, 0, 2, 0]),
            bytes(33_422, &[0, 1, 2, 3].map(|at| self.pattern.channel_at(at / 2, at % 2) as u8)),
            bytes(50_706, &[1, 4, 0, 0]),
            (50_708, 2, 12, b"Demo Cinema\0".into()),
            longs(50_714, &[BLACK]),
            fractions(50_721, &to_camera),
            fractions(50_728, &NEUTRAL),
        ];
        if self.is_cinema {
            entries.extend([
                bytes(51_043, &[0x04, 0x30, 0x20, 0x10, 0, 0, 0, 0]),
                fractions(51_044, &[25.0]),
            ]);
        }
        entries
    }
}

pub(crate) fn with_directory(mut file: Vec<u8>, mut entries: Vec<Entry>) -> Vec<u8> {
    entries.sort();
    let mut directory = (entries.len() as u16).to_le_bytes().to_vec();
    for (tag, kind, count, mut value) in entries {
        if value.len() > 4 {
            let offset = (file.len() as u32).to_le_bytes().into();
            file.extend(std::mem::replace(&mut value, offset));
        }
        value.resize(4, 0);
        directory.extend(
            [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &value]
                .concat(),
        );
    }
    let offset = (file.len() as u32).to_le_bytes();
    file[4..8].copy_from_slice(&offset);
    [file, directory, vec![0; 4]].concat()
}

/// Values, each with its count of bits, most significant first.
fn pack(values: impl Iterator<Item = (u32, u32)>) -> Vec<u8> {
    let bits = Vec::from_iter(
        values.flat_map(|(value, count)| (0..count).rev().map(move |at| value >> at & 1)),
    );
    let byte =
        |bits: &[u32]| (0..8).fold(0, |sum, at| sum << 1 | *bits.get(at).unwrap_or(&1) as u8);
    bits.chunks(8).map(byte).collect()
}

/// As cameras do it: two components side by side. Each size of difference has a 5-bit code.
fn lossless_jpeg(samples: &[u32], width: usize, bits: u32, predictor: u8) -> Vec<u8> {
    let coded = (0..samples.len()).flat_map(|at| {
        let before = |distance: usize| samples[at - distance].cast_signed();
        let predicted = match (at < width, at % width < 2) {
            (true, true) => 1 << (bits - 1),
            (false, true) => before(width),
            (false, false) if predictor == 6 => {
                before(width) + ((before(2) - before(width + 2)) >> 1)
            }
            _ => before(2),
        };
        let difference = i32::from((before(0) - predicted) as i16);
        let size = u32::BITS - difference.unsigned_abs().leading_zeros();
        [(size, 5), ((difference - i32::from(difference < 0)).cast_unsigned(), size % 16)]
    });
    let segment = |marker: u8, content: &[u8]| {
        [&[0xFF, marker, 0, 2 + content.len() as u8], content].concat()
    };
    let [rows, columns] =
        [samples.len() / width, width / 2].map(|side| (side as u16).to_be_bytes());
    let table = [&[0, 0, 0, 0, 0, 17][..], &[0; 11], &Vec::from_iter(0..17)].concat();
    let stuffed = pack(coded)
        .into_iter()
        .flat_map(|byte| [byte, 0].into_iter().take(1 + usize::from(byte == 0xFF)));
    [
        vec![0xFF, 0xD8],
        segment(0xC4, &table),
        segment(0xC3, &[&[bits as u8][..], &rows, &columns, &[2, 0, 0x11, 0, 1, 0x11, 0]].concat()),
        segment(0xDA, &[2, 0, 0, 1, 0, predictor, 0, 0]),
        stuffed.collect(),
        vec![0xFF, 0xD9],
    ]
    .concat()
}
