//! Small files that claim huge sizes, counts or nesting.

use std::io;

use rushes_raw::{Pattern, braw};

use crate::dng::{Dng, Entry, bytes, longs, short, with_directory};
use crate::movie::{boxed, trak, words};
use crate::{encoding, red_one, red_picture, shoot};

/// A file, or a frame for one, that must be refused.
#[derive(Debug)]
pub struct Hostile {
    /// A file name that says what it claims.
    pub name: &'static str,
    /// Its content.
    pub bytes: Vec<u8>,
    /// Part of the reason that must be given.
    pub reason: &'static str,
}

fn hostile(name: &'static str, bytes: Vec<u8>, reason: &'static str) -> Hostile {
    Hostile { name, bytes, reason }
}

/// Files whose headers are refused.
pub fn headers() -> Vec<Hostile> {
    const MANY: u32 = 100_000;
    let table = |kind, fields: &[u32]| boxed(kind, &[&words(fields)]);
    let nested = (1..=MANY).rev().flat_map(|left| [(8 * left).to_be_bytes(), *b"moov"]);
    let repeated = |kind, count| boxed(kind, &[]).repeat(count);
    let size = u32::MAX.to_be_bytes();
    let mut long_index = red_one((64, 64), &[], 0);
    let count_at = long_index.len() - 32;
    long_index[count_at..][..4].copy_from_slice(&size);
    let tiles = [324, 325].map(|tag| bytes(tag, &vec![1; 1 << 20]));
    let own_child = [longs(254, &[1]), longs(330, &[8 + 4 * MANY / 2; MANY as usize / 2])];
    vec![
        hostile("frames.mov", movie(16, &table(b"stsz", &[0, 1, u32::MAX]), &[]), "frames"),
        hostile("rows.mov", movie(16, &table(b"stco", &[0, 1 << 24]), &[]), "rows in a table"),
        hostile("pixels.mov", movie(65_535, &[], &[]), "pixels on a side"),
        hostile("nesting.mov", nested.flatten().collect(), "levels of boxes"),
        hostile(
            "boxes.mov",
            boxed(b"moov", &[&repeated(b"free", MANY as usize)]),
            "inside one box",
        ),
        hostile("tracks.mov", moov(&repeated(b"trak", 4000)), "tracks"),
        hostile("edits.mov", movie(16, &[], &edits(MANY)), "edits"),
        hostile("cuts.mov", movie(16, &overlapping_runs(50_000), &edits(50_000)), "cuts in runs"),
        hostile("header.r3d", [&size[..], b"RED2", &[0; 100]].concat(), "bytes in a RED header"),
        hostile("frames.r3d", long_index, "frames"),
        hostile("pixels.dng", dng((1 << 30, 1 << 30), &[], Vec::new()), "pixels on a side"),
        hostile(
            "tiles.dng",
            dng((1024, 1024), &[], [&tile_size(1)[..], &tiles].concat()),
            "numbers in a tag",
        ),
        hostile("loop.dng", with_directory(b"II*\0\0\0\0\0".into(), own_child.into()), "no size"),
    ]
}

/// A movie of one frame. Any `tables` come first, and so replace its own.
fn movie(side_px: u32, tables: &[u8], edits: &[u8]) -> Vec<u8> {
    let description = boxed(b"apcn", &[&[0; 24], &words(&[side_px << 16 | side_px]), &[0; 50]]);
    let tables = [
        tables,
        &boxed(b"stsd", &[&words(&[0, 1]), &description]),
        &boxed(b"stts", &[&words(&[0, 1, 1, 1])]),
        &boxed(b"stsc", &[&words(&[0, 1, 1, 1, 1])]),
        &boxed(b"stsz", &[&words(&[0, 1, 1])]),
        &boxed(b"stco", &[&words(&[0, 1, 0])]),
    ];
    let track = trak([1, 1], &[0; 44], b"vide", [25, 1], &tables.concat());
    moov(&boxed(b"trak", &[&track[8..], edits]))
}

fn moov(tracks: &[u8]) -> Vec<u8> {
    boxed(b"moov", &[&boxed(b"mvhd", &[&words(&[0, 0, 0, 25, 1]), &[0; 80]]), tracks])
}

/// Edits of one tick each.
fn edits(count: u32) -> Vec<u8> {
    let rows = Vec::from_iter((0..count).flat_map(|start| [1, start, 1 << 16]));
    boxed(b"edts", &[&boxed(b"elst", &[&words(&[0, count]), &words(&rows)])])
}

/// Pairs of frames that are each moved back to span the same time.
fn overlapping_runs(count: u32) -> Vec<u8> {
    const TICKS: u32 = 20_000;
    let delays = Vec::from_iter((0..count).flat_map(|run| [2, (2 * run * TICKS).wrapping_neg()]));
    [
        boxed(b"stsz", &[&words(&[0, 1, 2 * count])]),
        boxed(b"stts", &[&words(&[0, 1, 2 * count, TICKS])]),
        boxed(b"ctts", &[&words(&[0, count]), &words(&delays)]),
    ]
    .concat()
}

fn tile_size(side_px: u32) -> [Entry; 3] {
    [short(259, 7), longs(322, &[side_px]), longs(323, &[side_px])]
}

fn dng(size: (usize, usize), samples: &[u8], mut entries: Vec<Entry>) -> Vec<u8> {
    let dng = Dng { size, pattern: Pattern::Rggb, bits: 12, lossless: None, is_cinema: true };
    entries.extend(dng.description());
    with_directory([b"II*\0\0\0\0\0", samples].concat(), entries)
}

/// Frames that are refused by their codec's parser, whose name ends theirs.
pub fn frames() -> io::Result<Vec<Hostile>> {
    let patched = |mut bytes: Vec<u8>, at: usize, fields: &[u8]| {
        bytes[at..][..fields.len()].copy_from_slice(fields);
        bytes
    };
    let largest = words(&[16_384 << 16 | 16_384]);
    let mut prores =
        shoot(&encoding(16, 16, Pattern::Rggb), |_, _| [0.2; 3]).map_err(io::Error::other)?;
    prores.truncate(8 + usize::from(prores[9]));
    prores.resize(300_000, 0);
    let prores = patched(patched(prores, 0, &words(&[300_000])), 16, &largest);
    let braw = patched(braw::encode((16, 8), 4, |_, _| [0.2; 3]), 256 + 12, &largest);

    let picture = red_picture((64, 64), |_, _| [2000; 3])?;
    let after = |marker: &[u8]| picture.windows(2).position(|it| it == marker).unwrap_or(0) + 4;
    let (grid_at, style_at) = (after(b"\xFF\x51") + 2, after(b"\xFF\x52"));
    let red = |cells: u32, tile: u32, padding_bytes: usize| {
        let grid = words(&[cells, cells, 0, 0, tile, tile]);
        patched([&picture[..], &vec![0; padding_bytes]].concat(), grid_at, &grid)
    };
    let chunk = |picture: Vec<u8>| boxed(b"REDV", &[&[0; 12], &picture]);
    let fine_blocks =
        patched(patched(red(2800, 2800, 40_000), style_at + 3, &[32]), style_at + 6, &[0, 0]);

    let shared = [longs(324, &[8; 16_384]), longs(325, &[500_000; 16_384])];
    let one_tile = [longs(324, &[8]), longs(325, &[16])];
    Ok(vec![
        hostile("pixels.prores_raw", prores, "too short for its size"),
        hostile("pixels.braw", braw, "do not fill"),
        hostile("pixels.redcode", chunk(red(2800, 2800, 0)), "too short for its size"),
        hostile("tiles.redcode", chunk(red(2800, 1, 40_000)), "more pieces"),
        hostile("blocks.redcode", chunk(fine_blocks), "more pieces"),
        hostile(
            "pixels.cinemadng",
            dng((16_384, 16_384), &[0; 16], [&tile_size(16_384)[..], &one_tile].concat()),
            "cut short",
        ),
        hostile(
            "overlap.cinemadng",
            dng((256, 256), &vec![0; 500_000], [&tile_size(2)[..], &shared].concat()),
            "tiles overlap",
        ),
    ])
}

/// `.cube` files that are refused.
pub fn luts() -> Vec<Hostile> {
    vec![
        hostile("size.cube", b"LUT_3D_SIZE 2000000\n0 0 0\n".into(), "the size must be"),
        hostile(
            "rows.cube",
            b"LUT_1D_SIZE 65536\nLUT_3D_SIZE 129\n0 0 0\n".into(),
            "it ends after",
        ),
    ]
}
