//! Lossless JPEG (ITU-T T.81, annex H), as far as DNG uses it.
//!
//! The JPEG's own shape need not be its tile's: only the order of the samples counts.

use crate::bits::{Bits, signed};
use crate::{Error, Result};

const DAMAGED: Error = Error::Malformed("its lossless JPEG data is invalid");
const LOSSLESS_FRAME: u8 = 0xC3;
const HUFFMAN_TABLES: u8 = 0xC4;
const SCAN: u8 = 0xDA;
const RESTART_INTERVAL: u8 = 0xDD;

/// For the next bits, a code's length and its difference's size. Its length is a power of two.
type Table = Vec<[u8; 2]>;

/// Fills `out` with the first samples.
pub(super) fn decode(jpeg: &[u8], out: &mut [u16]) -> Result<()> {
    let mut rest = jpeg.strip_prefix(b"\xFF\xD8").ok_or(DAMAGED)?;
    let (mut frame, mut tables) = (&[][..], <[Table; 4]>::default());
    loop {
        let &[0xFF, marker, high, low, ..] = rest else { return Err(DAMAGED) };
        let end = 2 + usize::from(u16::from_be_bytes([high, low]));
        let segment = rest.get(4..end).ok_or(DAMAGED)?;
        rest = &rest[end..];
        match marker {
            LOSSLESS_FRAME => frame = segment,
            HUFFMAN_TABLES => read_tables(segment, &mut tables).ok_or(DAMAGED)?,
            0xC0..=0xCF => return Err(Error::Unsupported("DNG with lossy JPEG data".into())),
            RESTART_INTERVAL if segment != [0, 0] => {
                return Err(Error::Unsupported("lossless JPEG with restart markers".into()));
            }
            SCAN => {
                return Scan::new(frame, segment, &tables)
                    .and_then(|it| it.decode(rest, out))
                    .ok_or(DAMAGED);
            }
            _ => {}
        }
    }
}

fn read_tables(mut segment: &[u8], tables: &mut [Table; 4]) -> Option<()> {
    while let [slot, rest @ ..] = segment {
        let (counts, mut sizes) = rest.split_at_checked(16)?;
        let table = tables.get_mut(usize::from(*slot)).filter(|table| table.is_empty())?;
        let longest = counts.iter().rposition(|&count| count > 0)? + 1;
        for (len, &count) in (1..=longest).zip(counts) {
            for &size in sizes.split_off(..usize::from(count))? {
                let end = table.len() + (1 << (longest - len));
                (size <= 16 && end <= 1 << longest)
                    .then(|| table.resize(end, [len as u8, size]))?;
            }
        }
        table.resize(1 << longest, [0; 2]);
        segment = sizes;
    }
    Some(())
}

struct Scan<'a> {
    /// One for each component.
    tables: Vec<&'a Table>,
    /// In samples, of all components.
    row_len: usize,
    rows: usize,
    predictor: u8,
    precision: u8,
    dropped_bits: u8,
}

impl<'a> Scan<'a> {
    fn new(frame: &[u8], header: &[u8], tables: &'a [Table; 4]) -> Option<Self> {
        let (&[precision @ 2..=16, y1, y0, x1, x0, count @ 1..=4], components) =
            frame.split_first_chunk()?
        else {
            return None;
        };
        let &[_, ref selectors @ .., predictor @ 1..=7, _, dropped_bits] = header else {
            return None;
        };
        let table =
            |&[_, slot]: &[u8; 2]| tables.get(usize::from(slot >> 4)).filter(|it| !it.is_empty());
        let tables: Vec<_> = selectors.as_chunks().0.iter().map(table).collect::<Option<_>>()?;
        let [rows, columns] =
            [[y1, y0], [x1, x0]].map(|side| usize::from(u16::from_be_bytes(side)));
        let is_plain = components.as_chunks().0.iter().all(|&[_, sampling, _]| sampling == 0x11);
        let row_len = columns * tables.len();
        (is_plain && tables.len() == usize::from(count) && dropped_bits < precision)
            .then_some(Self { tables, row_len, rows, predictor, precision, dropped_bits })
    }

    fn decode(&self, data: &[u8], out: &mut [u16]) -> Option<()> {
        let (data, step) = (unstuffed(data), self.tables.len());
        let mut bits = Bits::new(&data);
        (self.row_len * self.rows >= out.len()).then_some(())?;
        for start in (0..out.len()).step_by(self.row_len) {
            for (at, table) in
                (start..out.len().min(start + self.row_len)).zip(self.tables.iter().cycle())
            {
                let before = |distance: usize| i32::from(out[at - distance]);
                let predicted = match (start, at - start < step) {
                    (0, true) => 1 << (self.precision - self.dropped_bits - 1),
                    (0, false) => before(step),
                    (_, true) => before(self.row_len),
                    _ => self.predict(
                        before(step),
                        before(self.row_len),
                        before(self.row_len + step),
                    ),
                };
                out[at] = (predicted + difference(&mut bits, table)?) as u16;
            }
        }
        out.iter_mut().for_each(|sample| *sample <<= self.dropped_bits);
        bits.left().map(drop)
    }

    fn predict(&self, left: i32, above: i32, corner: i32) -> i32 {
        match self.predictor {
            1 => left,
            2 => above,
            3 => corner,
            4 => left + above - corner,
            5 => left + ((above - corner) >> 1),
            6 => above + ((left - corner) >> 1),
            _ => (left + above) >> 1,
        }
    }
}

#[inline]
fn difference(bits: &mut Bits<'_>, table: &Table) -> Option<i32> {
    let next = bits.peek();
    let [len, size] = table[(next >> (64 - table.len().trailing_zeros())) as usize].map(u32::from);
    // Size 16 has one value, and so no bits.
    let all = len + size % 16;
    bits.skip(all);
    (len > 0).then(|| if size == 16 { 32_768 } else { signed(next.rotate_left(all) as u32, size) })
}

/// The data up to the next marker, without the 0 that follows each 0xFF.
fn unstuffed(data: &[u8]) -> Vec<u8> {
    let mut pieces = data.split(|&byte| byte == 0xFF);
    let mut bytes = Vec::with_capacity(data.len());
    bytes.extend(pieces.next().unwrap_or_default());
    for piece in pieces.map_while(|piece| piece.strip_prefix(&[0])) {
        bytes.push(0xFF);
        bytes.extend(piece);
    }
    bytes
}
