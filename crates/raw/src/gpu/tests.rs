//! The shaders against the plain kernel. They need a Vulkan driver: Mesa's software one will do.

use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::prores::tests::{damaged_frame, noisy_clip};
use crate::prores::{encode, parse};
use crate::{Decoder, Kernel};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_any().unwrap());

const FORMATS: [PixelFormat; 4] =
    [PixelFormat::Rgb24, PixelFormat::Yuv420p, PixelFormat::Yuv422p, PixelFormat::Yuv422p10];

/// Small slabs cut even these frames into several.
fn on_gpu(frame: &Arc<dyn Frame>, output: GpuOutput, is_cut: bool) -> Result<Finished> {
    let plan = Plan::new(frame.geometry(), output, if is_cut { 1 } else { SLAB_PHOTOSITES });
    GpuDecoder::of_plan(&GPU, plan).submit(frame)?.wait()
}

fn mosaic(sensor: Result<Sensor>) -> Option<Vec<u16>> {
    assert!(!matches!(sensor, Err(Error::Gpu(_))), "{sensor:?}");
    Some(sensor.ok()?.mosaic_rows().flatten().copied().collect())
}

fn values(picture: &Picture, format: PixelFormat) -> Vec<u16> {
    let bytes = picture.pieces().concat();
    let size = if format == PixelFormat::Yuv422p10 { 2 } else { 1 };
    bytes
        .chunks(size)
        .map(|it| it.iter().rfold(0, |sum, &byte| sum << 8 | u16::from(byte)))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn mosaics_are_the_same_bit_for_bit((encoding, original) in noisy_clip(), is_cut: bool) {
        let frame = parse(encode(&original, &encoding).unwrap().into()).unwrap();
        let expected = mosaic(Decoder::new(Kernel::PLAIN).decode(&frame, Detail::Full)).unwrap();
        let found = on_gpu(&frame, GpuOutput::Mosaic, is_cut).unwrap().into_sensor();
        prop_assert_eq!(mosaic(found), Some(expected));
    }

    #[test]
    fn damaged_frames_give_the_same_samples_or_the_same_refusal(bytes in damaged_frame()) {
        if let Ok(frame) = parse(bytes.into()) {
            let expected = mosaic(Decoder::new(Kernel::PLAIN).decode(&frame, Detail::Full));
            let found = on_gpu(&frame, GpuOutput::Mosaic, false).and_then(Finished::into_sensor);
            prop_assert_eq!(mosaic(found), expected);
        }
    }

    #[test]
    fn pictures_agree_at_every_size_and_in_every_format(
        (encoding, original) in noisy_clip(),
        (detail, format) in (0..5usize, 0..4usize),
        shares in prop::option::of(vec(0.3..1.1f32, 2)),
        is_cut: bool,
    ) {
        let frame = parse(encode(&original, &encoding).unwrap().into()).unwrap();
        let (detail, format, cpu) = (Detail::ALL[detail], FORMATS[format], Decoder::new(Kernel::PLAIN));
        let own = frame.geometry().picture_size(detail);
        let share = |side: usize, share: f32| (side as f32 * share).ceil() as usize;
        let size = shares.map_or(own, |it| (share(own.0, it[0]), share(own.1, it[1])));

        let sensor = cpu.decode(&frame, detail).unwrap();
        let units = cpu.develop_units(sensor, &frame.colour().unwrap(), format, size);
        let expected: Picture = units.into_iter().map(|unit| unit()).collect();
        let found = on_gpu(&frame, GpuOutput::Picture(detail, format, size), is_cut);
        let found = found.unwrap().into_picture().unwrap();
        prop_assert_eq!(found.size(), expected.size());
        let pairs = values(&found, format).into_iter().zip(values(&expected, format));
        let worst = pairs.map(|(found, expected)| found.abs_diff(expected)).max();
        prop_assert!(worst <= Some(1), "off by {worst:?}");
    }
}

#[test]
fn no_frame_needs_a_buffer_that_a_driver_could_refuse() {
    for (width, height) in [(4096, 2160), (17_520, 8040), (65_534, 4096), (4096, 65_534)] {
        let geometry = Geometry { width, height, crop: [0; 4], pattern: crate::Pattern::Rggb };
        let picture =
            |detail| GpuOutput::Picture(detail, PixelFormat::Rgb24, (width / 3, height / 3));
        for output in [GpuOutput::Mosaic, picture(Detail::Full), picture(Detail::Half)] {
            let plan = Plan::new(geometry, output, SLAB_PHOTOSITES);
            assert!(plan.buffer_bytes().iter().all(|&bytes| bytes <= 128 << 20));
            assert_eq!(plan.slabs.len() == 1, height == 2160);
        }
    }
}
