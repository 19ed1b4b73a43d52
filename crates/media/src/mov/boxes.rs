//! Writing boxes.

use super::atom::Kind;

/// The version of a box whose times have 64 bits.
pub(super) const WIDE_FIELDS: u32 = 1 << 24;
pub(super) const UNIT_MATRIX: [u32; 9] = [0x1_0000, 0, 0, 0, 0x1_0000, 0, 0, 0, 0x4000_0000];

pub(super) fn halves(value: u64) -> [u32; 2] {
    [(value >> 32) as u32, value as u32]
}

pub(super) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub(super) fn table(kind: &Kind, fields: &[u32]) -> Vec<u8> {
    boxed(kind, &[&words(fields)])
}

pub(super) fn boxed(kind: &Kind, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&(8 + content.len() as u32).to_be_bytes(), kind, &content[..]].concat()
}

/// The `mdia` box of a track whose samples are in its own file. `clock` is its `mdhd`, and `header`
/// the one that its kind of media has.
pub(super) fn media(handler: &Kind, clock: &[u8], header: &[u8], tables: &[u8]) -> Vec<u8> {
    named_media(handler, "", clock, header, tables)
}

/// The same with a name for its handler, which some programs show as the track's.
pub(super) fn named_media(
    handler: &Kind,
    name: &str,
    clock: &[u8],
    header: &[u8],
    tables: &[u8],
) -> Vec<u8> {
    let name = &name.as_bytes()[..name.floor_char_boundary(u8::MAX.into())];
    let information = [
        header,
        &boxed(b"hdlr", &[&[0; 4], b"dhlrurl ", &[0; 13]]),
        &boxed(b"dinf", &[&boxed(b"dref", &[&words(&[0, 1]), &table(b"url ", &[1])])]),
        &boxed(b"stbl", &[tables]),
    ];
    let handler = boxed(b"hdlr", &[&[0; 4], b"mhlr", handler, &[0; 12], &[name.len() as u8], name]);
    boxed(b"mdia", &[clock, &handler, &boxed(b"minf", &information)])
}
