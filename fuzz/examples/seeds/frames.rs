//! Small RAW frames.

use anyhow::Result;
use rushes_raw::prores::Encoding;
use rushes_raw::{Detail, Pattern};
use rushes_synth::{Dng, Scene, encoding, red_one, red_picture, shoot};

use crate::Seeds;

/// Flat on the left and ever noisier to the right, so that both short and long codes occur.
pub(crate) fn light(x: usize, y: usize) -> [f32; 3] {
    let noise = |seed| Scene(seed).chance(x as u32, y as u32) * (x % 64 / 16) as f32 / 4.0;
    [1, 2, 3].map(|seed| 0.1 + noise(seed))
}

/// Each frame with each last byte that chooses a detail.
fn at_every_detail(frames: impl IntoIterator<Item = Vec<u8>>) -> Seeds {
    let choices = 0..Detail::ALL.len() as u8;
    let copies = |frame: Vec<u8>| choices.clone().map(move |it| [&frame[..], &[it]].concat());
    frames.into_iter().flat_map(copies).collect()
}

pub(crate) fn prores_raw() -> Result<Seeds> {
    let mut tuned = Encoding {
        weights: Some(std::array::from_fn(|at| 1 + at as u8 / 20)),
        curve: Some([0, 700, 1500, 3000, 7000, 14_000, 25_000, 41_000]),
        ends_early: true,
        ..encoding(50, 34, Pattern::Gbrg)
    };
    tuned.geometry.crop = [3, 2, 5, 1];
    let wide = Encoding { widest_tile_log2: 4, quantiser: 60, ..encoding(304, 16, Pattern::Bggr) };
    let frames = [encoding(32, 16, Pattern::Rggb), tuned, wide].map(|it| shoot(&it, light));
    Ok(at_every_detail(frames.into_iter().collect::<Result<Seeds, _>>()?))
}

pub(crate) fn braw() -> Seeds {
    let kinds = [((16, 8), 0), ((64, 8), 2), ((32, 80), 20), ((784, 8), 24)];
    at_every_detail(kinds.map(|(size, quantiser)| rushes_raw::braw::encode(size, quantiser, light)))
}

pub(crate) fn redcode() -> Result<Seeds> {
    const SIZE: (usize, usize) = (64, 64);
    const HEADER_BYTES: usize = 324;
    let picture = red_picture(SIZE, |x, y| [40 * x as i32, 2000, 900 + 500 * (y as i32 / 32)])?;
    let chunks = &red_one(SIZE, &[&picture], 0)[HEADER_BYTES..];
    let frame_bytes = u32::from_be_bytes(chunks[..4].try_into()?) as usize;
    Ok(at_every_detail([chunks[..frame_bytes].to_vec()]))
}

pub(crate) fn cinemadng() -> Seeds {
    let kinds = [(12, None), (16, None), (12, Some(((6, 4), 1))), (16, Some(((20, 18), 6)))];
    at_every_detail(kinds.map(|(bits, lossless)| {
        Dng { size: (20, 18), pattern: Pattern::Grbg, bits, lossless, is_cinema: true }
            .encode(light)
    }))
}
