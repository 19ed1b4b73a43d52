//! A picture descriptor's colour labels and levels.

use super::klv::after;
use super::sets::Set;
use crate::Colour;

const TRANSFER: u16 = 0x3210;
const PRIMARIES: u16 = 0x3219;
const CODING_EQUATIONS: u16 = 0x321A;
pub(super) const COMPONENT_DEPTH: u16 = 0x3301;
const BLACK_LEVEL: u16 = 0x3304;
const WHITE_LEVEL: u16 = 0x3305;

/// The descriptor's colour, with what it leaves out taken from the frame's.
pub(super) fn colour(descriptor: &Set, coded: Colour) -> Colour {
    // Each list has the H.273 codes of the labels in its group, which count from 1.
    let code = |tag, group, codes: &[u32], coded: Option<u8>| {
        let stated = descriptor.label(tag).and_then(|label| {
            let number = *after(&label, &[0x04, 0x01, 0x01, 0x01, group])?.first()?;
            codes.get(usize::from(number).checked_sub(1)?).copied()
        });
        stated.or(coded.map(u32::from)).unwrap_or(0)
    };
    let codes = [
        code(PRIMARIES, 3, &[6, 5, 1, 9, 10, 12], coded.primaries),
        code(TRANSFER, 1, &[4, 1, 7, 1, 12, 8, 17, 11, 14, 16, 18], coded.transfer),
        code(CODING_EQUATIONS, 2, &[5, 1, 7, 8, 0, 9], coded.matrix),
    ];
    Colour::from_codes(codes, coded.full_range || is_full_range(descriptor))
}

fn is_full_range(descriptor: &Set) -> bool {
    let levels = descriptor.u32(COMPONENT_DEPTH).and_then(|bits| 1u32.checked_shl(bits));
    descriptor.u32(BLACK_LEVEL).unwrap_or(0) == 0
        && levels.is_some_and(|levels| descriptor.u32(WHITE_LEVEL) == Some(levels - 1))
}
