//! No damage to a DNG or an R3D file makes a reader or a decoder panic.

#![allow(clippy::unwrap_used)]

use std::io::Cursor;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rushes_media::{dng, r3d};
use rushes_raw::{Decoder, Detail, Kernel, Pattern, PixelFormat, parser_for};
use rushes_synth::{Dng, red_one, red_picture, red_two};

const SIZE: (usize, usize) = (64, 64);

static DNGS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    [(12, None), (12, Some(((6, 4), 1))), (16, Some(((12, 10), 6)))].map(|(bits, lossless)| {
        let dng = Dng { size: (12, 10), pattern: Pattern::Grbg, bits, lossless, is_cinema: true };
        dng.encode(|x, y| [x as f32 / 12.0, y as f32 / 10.0, 0.5])
    })
});

/// Without most of the sound, where damage would be wasted.
static R3D: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let picture = red_picture(SIZE, |x, _| [40 * x as i32, 2000, 900]).unwrap();
    let whole = red_one(SIZE, &[&picture], 0);
    [&whole[..500 + picture.len()], &whole[whole.len() - 68..]].concat()
});

type Damage = Vec<(Index, u8)>;

fn damage() -> impl Strategy<Value = Damage> {
    vec((any::<Index>(), prop_oneof![any::<u8>(), 0..4u8, Just(0xFF)]), 0..4)
}

fn damaged(bytes: &[u8], damage: &Damage) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
    bytes
}

fn develop(codec: &str, bytes: &[u8], detail: Detail) -> Result<(), rushes_raw::Error> {
    let (frame, decoder) =
        (parser_for(codec).unwrap()(bytes.to_vec().into())?, Decoder::new(Kernel::fastest()));
    let (sensor, size) = (decoder.decode(&frame, detail)?, frame.geometry().picture_size(detail));
    let units = decoder.develop_units(sensor, &frame.colour()?, PixelFormat::Rgb24, size);
    units.into_iter().for_each(|unit| drop(unit()));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn dng_frames(file: Index, damage in damage(), detail in select(&Detail::ALL[..])) {
        let bytes = damaged(&DNGS[file.index(DNGS.len())], &damage);
        let is_whole = dng::read(Cursor::new(&bytes)).is_ok() & develop("cinemadng", &bytes, detail).is_ok();
        prop_assert!(is_whole || !damage.is_empty());
    }

    #[test]
    fn red_one_frames(damage in damage(), detail in select(&Detail::ALL[..])) {
        let outcome = develop("redcode", &damaged(&R3D[324..], &damage), detail);
        prop_assert!(outcome.is_ok() || !damage.is_empty());
    }

    #[test]
    fn red_headers(is_later: bool, damage in damage(), end: Index) {
        let bytes = damaged(&if is_later { red_two(SIZE, 0) } else { R3D.clone() }, &damage);
        prop_assert!(r3d::read(Cursor::new(&bytes)).is_ok() || !damage.is_empty());
        for bytes in [&bytes, &bytes[..end.index(bytes.len())]] {
            let _ = (r3d::read(Cursor::new(bytes)), r3d::indexed_frames(Cursor::new(bytes)));
            let mut walk = r3d::Walk::default();
            while walk.advance(Cursor::new(bytes)).unwrap_or(false) {}
            prop_assert!(walk.sound.iter().all(|range| range.end <= bytes.len() as u64));
        }
    }
}
