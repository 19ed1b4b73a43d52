use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::codes::{CHROMA_SCAN, LUMA_SCAN};
use super::*;
use crate::bits::Bits;
use crate::{Decoder, Error};

const SIZE: (usize, usize) = (800, 88);

fn ramps(x: usize, y: usize) -> [f32; 3] {
    [0.1 + x as f32 / 1000.0, 0.1 + y as f32 / 200.0, 0.3]
}

fn noise(x: usize, y: usize) -> [f32; 3] {
    [1, 3, 7].map(|seed| {
        ((x * 31 + y * 17 + seed) * (x + y * 5) % 97) as f32 / 97.0 * (x % 64) as f32 / 63.0
    })
}

/// Every row of every channel.
fn samples(bytes: &[u8], detail: Detail, kernel: Kernel) -> Result<Vec<Vec<u16>>> {
    let frame = parse(bytes.to_vec().into())?;
    let (sensor, rows) =
        (Decoder::new(kernel).decode(&frame, detail)?, frame.geometry().picture_size(detail).1);
    let channels = detail.channels();
    Ok((0..rows * channels).map(|at| sensor.row(at / channels, at % channels).to_vec()).collect())
}

#[test]
fn bits_reported_from_a_real_slice_give_their_levels() {
    let text = "111111110101 0001010101 1010 11101 0011100 1010 11100 010011 1010 0000000";
    let digits = text.replace(' ', "");
    let bytes =
        Vec::from_iter((0..8).map(|at| u8::from_str_radix(&digits[8 * at..][..8], 2).unwrap()));
    let (book, bits) = (&entropy::CODEBOOK, &mut Bits::new(&bytes));
    assert_eq!(book.read_block::<true, 64>(bits, &mut 0, &LUMA_SCAN).unwrap()[0], -938);
    assert_eq!(book.read_block::<true, 32>(bits, &mut 0, &CHROMA_SCAN).unwrap()[0], -99);
    assert_eq!(book.read_block::<true, 32>(bits, &mut 0, &CHROMA_SCAN).unwrap()[0], -44);
}

#[test]
fn every_size_gives_back_the_light_that_was_encoded() {
    let bytes = encode(SIZE, 0, ramps);
    for detail in Detail::ALL {
        let (divisor, channels) = (detail.divisor(), detail.channels());
        for (at, row) in samples(&bytes, detail, Kernel::fastest()).unwrap().iter().enumerate() {
            for (x, &sample) in row.iter().enumerate() {
                let y = at / channels;
                let channel = if channels == 1 { Pattern::Rggb.channel_at(y, x) } else { at % 3 };
                let expected = ramps(x * divisor + divisor / 2, y * divisor + divisor / 2)[channel];
                let light = (f32::from(sample) - BLACK_SAMPLE) / (CLIP * SAMPLES_PER_LIGHT);
                assert!((light - expected).abs() < 0.008, "{detail:?} at {x}, {y}: {light}");
            }
        }
    }
}

#[test]
fn a_version_whose_layout_is_unknown_is_declined() {
    let mut bytes = encode((16, 8), 4, ramps);
    bytes[256 + 8] = 5;
    assert!(
        matches!(parse(bytes.into()), Err(Error::Unsupported(what)) if what.ends_with("version 5"))
    );
}

#[test]
fn a_slice_with_bits_to_spare_or_too_few_is_refused() {
    for (rows, fault) in [(80, "does not end"), (96, "slice")] {
        let mut bytes = encode(SIZE, 4, noise);
        bytes[256 + 0x0F] = rows;
        let error = samples(&bytes, Detail::Half, Kernel::fastest()).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..Default::default() })]

    #[test]
    fn both_kernels_agree_on_whole_and_damaged_frames(
        quantiser in 0..25u8,
        detail in prop::sample::select(&Detail::ALL[..]),
        damage in prop::collection::vec((prop_oneof![256..400usize, 4800..9000usize], any::<u8>()), 0..3),
    ) {
        let mut bytes = encode((64, 80), quantiser, noise);
        for &(at, byte) in &damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        let plain = samples(&bytes, detail, Kernel::PLAIN);
        prop_assert!(plain.is_ok() || !damage.is_empty());
        prop_assert!(plain == samples(&bytes, detail, Kernel::fastest()));
    }
}
