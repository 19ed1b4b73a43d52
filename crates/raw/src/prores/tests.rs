//! ProRes RAW against reference checksums, against its own encoder, and kernel against kernel.

use std::sync::Arc;

use md5::{Digest, Md5};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_synth::shared;

use super::{Encoding, encode, parse};
use crate::*;

const REC709_TO_XYZ: [[f32; 3]; 3] =
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]];

fn kernels() -> [Decoder; 2] {
    [Kernel::PLAIN, Kernel::fastest()].map(Decoder::new)
}

pub(crate) fn encoding(width: usize, height: usize, pattern: Pattern) -> Encoding {
    Encoding {
        geometry: Geometry { width, height, crop: [0; 4], pattern },
        colour: Colour {
            black: 256.0,
            range: 60_000.0,
            white_balance: [2.0, 1.0, 1.5],
            to_xyz: REC709_TO_XYZ,
            gain: 8.0,
        },
        quantiser: 2,
        widest_tile_log2: 3,
        weights: None,
        curve: None,
        ends_early: false,
    }
}

/// What a sensor records of scene light given in linear Rec.709.
fn expose(encoding: &Encoding, light: impl Fn(usize, usize) -> [f32; 3]) -> Vec<u16> {
    let Encoding { geometry, colour, .. } = encoding;
    let sample = |at: usize| {
        let (y, x) = (at / geometry.width, at % geometry.width);
        let channel = geometry.pattern.channel_at(y, x);
        let level = light(y, x)[channel] / colour.gain / colour.white_balance[channel];
        (colour.black + level.min(1.0) * colour.range).round() as u16
    };
    (0..geometry.width * geometry.height).map(sample).collect()
}

pub(crate) fn shoot(
    encoding: &Encoding,
    light: impl Fn(usize, usize) -> [f32; 3],
) -> Arc<dyn Frame> {
    parse(encode(&expose(encoding, light), encoding).unwrap().into()).unwrap()
}

fn mosaic(decoder: &Decoder, frame: &Arc<dyn Frame>) -> Result<Vec<u16>, Error> {
    Ok(decoder.decode(frame, Detail::Full)?.mosaic_rows().flatten().copied().collect())
}

fn pixels(decoder: &Decoder, frame: &Arc<dyn Frame>, detail: Detail, to: PixelFormat) -> Vec<u8> {
    decoder.render(frame, detail, to).unwrap().pieces().concat()
}

fn md5(samples: &[u16]) -> String {
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    Md5::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn assert_near(found: &[u8], expected: &[u8], tolerance: u8, what: impl std::fmt::Debug) {
    let worst = found.iter().zip(expected.iter().cycle()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst.unwrap() <= tolerance, "{what:?}: off by {worst:?}");
}

#[test]
fn the_reference_clips_decode_to_the_checksums_of_the_16_bit_transform() {
    let Some(folder) = shared("raw") else { return };
    let list = std::fs::read_to_string(folder.join("prores-raw-md5.txt")).unwrap();
    let lines: Vec<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
    assert!(!lines.is_empty());
    for line in lines {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [name, _, index, _sum_12_bit, sum_16_bit] = fields[..] else { panic!("{line}") };
        let movie = std::fs::read(folder.join(name)).unwrap();
        let places = rushes_media::mov::frame_places(std::io::Cursor::new(&movie)).unwrap();
        let bytes = &places[index.parse::<usize>().unwrap()].bytes;
        let frame = parse(movie[bytes.start as usize..bytes.end as usize].to_vec().into()).unwrap();
        for decoder in kernels() {
            assert_eq!(md5(&mosaic(&decoder, &frame).unwrap()), sum_16_bit, "{line}, {decoder:?}");
        }
    }
}

#[test]
fn every_pattern_and_size_gives_the_scenes_colour() {
    // Rec.709 codes 0.40, 0.18 and 0.05 as 160, 104 and 48.
    for pattern in Pattern::ALL {
        let mut encoding = encoding(112, 64, pattern);
        encoding.geometry.crop = [3, 2, 5, 1];
        let frame = shoot(&encoding, |_, _| [0.4, 0.18, 0.05]);
        for (decoder, detail) in kernels().iter().flat_map(|k| Detail::ALL.map(|d| (k, d))) {
            let picture = decoder.render(&frame, detail, PixelFormat::Rgb24).unwrap();
            assert_eq!(picture.size(), (107 / detail.divisor(), 58 / detail.divisor()));
            assert_near(&picture.pieces().concat(), &[160, 104, 48], 1, (pattern, detail));
        }
    }
}

#[test]
fn reduced_sizes_keep_things_in_their_places() {
    let ramp = |y: usize, x: usize| [0.05 + x as f32 / 700.0, 0.05 + y as f32 / 200.0, 0.2];
    let frame = shoot(&encoding(240, 64, Pattern::Rggb), ramp);
    for decoder in kernels() {
        let full = pixels(&decoder, &frame, Detail::Full, PixelFormat::Rgb24);
        for detail in &Detail::ALL[1..] {
            let (step, width) = (detail.divisor(), 240 / detail.divisor());
            let centre =
                |at: usize| (at / width * step + step / 2) * 240 + at % width * step + step / 2;
            let expected = (0..width * 64 / step).flat_map(|at| &full[3 * centre(at)..][..3]);
            let small = pixels(&decoder, &frame, *detail, PixelFormat::Rgb24);
            assert_near(&small, &expected.copied().collect::<Vec<_>>(), 4, detail);
        }
    }
}

#[test]
fn highlights_roll_off_to_a_neutral_white() {
    let grey = |light: f32| {
        let frame = shoot(&encoding(32, 32, Pattern::Rggb), |_, _| [light; 3]);
        let rgb = pixels(&kernels()[1], &frame, Detail::Half, PixelFormat::Rgb24);
        assert_near(&rgb, &rgb[..1], 1, light);
        rgb[0]
    };
    let steps = [0.0, 0.18, 1.0, 2.0, 4.0, 12.0, 100.0].map(grey);
    assert_eq!((steps[0], steps[1], steps[5], steps[6]), (0, 104, 255, 255));
    assert!(steps[..6].is_sorted_by(|a, b| a < b), "{steps:?}");
}

#[test]
fn grey_edges_get_no_colour_fringes() {
    let level = |is_light| [if is_light { 0.4 } else { 0.04 }; 3];
    let edges: [fn(usize, usize) -> bool; 2] = [|_, x| x % 14 < 7, |y, _| y % 10 < 5];
    for (pattern, edge) in Pattern::ALL.into_iter().flat_map(|p| edges.map(|edge| (p, edge))) {
        let frame = shoot(&encoding(64, 48, pattern), |y, x| level(edge(y, x)));
        let rgb = pixels(&kernels()[1], &frame, Detail::Full, PixelFormat::Rgb24);
        let expected =
            (0..64 * 48).flat_map(|at| [if edge(at / 64, at % 64) { 160 } else { 40 }; 3]);
        assert_near(&rgb, &expected.collect::<Vec<u8>>(), 2, pattern);
    }
}

#[test]
fn yuv_has_rec709_video_levels() {
    // Rec.709's 75% red bar is 51, 109, 212.
    let mut encoding = encoding(32, 16, Pattern::Bggr);
    encoding.colour.gain = 1.0;
    let frame = shoot(&encoding, |_, _| [0.5635, 0.0, 0.0]);
    let render = |format| pixels(&kernels()[1], &frame, Detail::Half, format);
    let planes = |chroma| [vec![51; 128], vec![109; chroma], vec![212; chroma]].concat();
    assert_eq!(render(PixelFormat::Yuv420p), planes(32));
    assert_eq!(render(PixelFormat::Yuv422p), planes(64));
    let words = render(PixelFormat::Yuv422p10);
    let narrowed = words.as_chunks().0.iter().map(|&w| ((u16::from_le_bytes(w) + 2) / 4) as u8);
    assert_eq!(narrowed.collect::<Vec<_>>(), planes(64));
}

#[test]
fn a_frame_that_claims_to_be_huge_is_refused() {
    let mut bytes = encode(&[300; 256], &encoding(16, 16, Pattern::Rggb)).unwrap();
    bytes[16..20].copy_from_slice(&[0xFF, 0xFE, 0xFF, 0xFE]);
    assert_eq!(parse(bytes.clone().into()).err(), Some(Error::OverLimit));
    bytes[16..20].copy_from_slice(&[0x20, 0, 0x20, 0]);
    assert!(matches!(parse(bytes.into()).err(), Some(Error::Malformed(_))));
}

prop_compose! {
    pub(crate) fn noisy_clip()(
        (width, height) in (1..150usize, 1..20usize),
        (pattern, widest_tile_log2, quantiser) in (0..4usize, 0..5u32, 2..60u8),
        (has_weights, has_curve) in any::<(bool, bool)>(),
        margins in any::<[u8; 4]>(),
        noise_bits in 0..17u32,
        noise in vec(any::<u16>(), 509),
    ) -> (Encoding, Vec<u16>) {
        let mut encoding = Encoding {
            quantiser,
            widest_tile_log2,
            weights: has_weights.then(|| std::array::from_fn(|at| 1 + at as u8 / 20)),
            curve: has_curve.then_some([0, 700, 1500, 3000, 7000, 14_000, 25_000, 41_000]),
            ..encoding(2 * width, 2 * height, Pattern::ALL[pattern])
        };
        encoding.geometry.crop = std::array::from_fn(|at| usize::from(margins[at] % 12) % [width, height][at / 2]);
        let sample = |at: usize| (u32::from(noise[at % 509]) >> (16 - noise_bits)) as u16 ^ 0x0C00;
        (encoding, (0..4 * width * height).map(sample).collect())
    }
}

prop_compose! {
    pub(crate) fn damaged_frame()(
        (encoding, original) in noisy_clip(),
        damage in vec((any::<prop::sample::Index>(), any::<u8>(), 1..6usize), 1..6),
    ) -> Vec<u8> {
        let mut bytes = encode(&original, &encoding).unwrap();
        for (at, byte, len) in damage {
            let at = at.index(bytes.len());
            bytes[at..].iter_mut().take(len).for_each(|b| *b = if len > 2 { 0 } else { byte });
        }
        bytes
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_was_encoded_comes_back_however_strings_end((encoding, original) in noisy_clip()) {
        let early = Encoding { ends_early: true, ..encoding };
        let frames = [encoding, early].map(|e| parse(encode(&original, &e).unwrap().into()).unwrap());
        let decoded = mosaic(&kernels()[0], &frames[0]).unwrap();
        let error: u64 = decoded.iter().zip(&original).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        prop_assert!(error / original.len() as u64 <= 25 * u64::from(encoding.quantiser));
        for decoder in kernels() {
            prop_assert_eq!(&mosaic(&decoder, &frames[0]).unwrap(), &decoded);
            prop_assert_eq!(&mosaic(&decoder, &frames[1]).unwrap(), &decoded);
        }
    }

    #[test]
    fn kernels_agree_at_every_size((encoding, original) in noisy_clip(), detail in 0..5usize) {
        let frame = parse(encode(&original, &encoding).unwrap().into()).unwrap();
        for format in [PixelFormat::Rgb24, PixelFormat::Yuv420p] {
            let [plain, fast] = kernels().map(|k| pixels(&k, &frame, Detail::ALL[detail], format));
            assert_near(&fast, &plain, 1, format);
        }
    }

    #[test]
    fn damaged_frames_never_panic_and_kernels_agree_on_them(bytes in damaged_frame(), detail in 0..5usize) {
        if let Ok(frame) = parse(bytes.into()) {
            let [plain, fast] = kernels().map(|decoder| mosaic(&decoder, &frame).ok());
            prop_assert_eq!(plain, fast);
            let render = |k: Decoder| k.render(&frame, Detail::ALL[detail], PixelFormat::Yuv420p);
            let [plain, fast] = kernels().map(|decoder| render(decoder).is_ok());
            prop_assert_eq!(plain, fast);
        }
    }
}
