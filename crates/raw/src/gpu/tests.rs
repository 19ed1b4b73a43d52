//! The shaders against the plain kernel. They need a Vulkan driver: Mesa's software one will do.

use std::sync::LazyLock;
use std::sync::mpsc::SyncSender;
use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::prores::tests::{damaged_frame, encoding, noisy_clip, shoot};
use crate::prores::{encode, parse};
use crate::{Decoder, Kernel, Pattern};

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

/// A device to lose, a frame of several slabs, and its decoder.
fn own_device() -> (Gpu, Arc<dyn Frame>, GpuDecoder) {
    let gpu = Gpu::open_any().unwrap();
    let frame = shoot(&encoding(96, 64, Pattern::Rggb), |y, x| [(x + y) as f32 / 200.0; 3]);
    let decoder = GpuDecoder::of_plan(&gpu, Plan::new(frame.geometry(), GpuOutput::Mosaic, 1));
    (gpu, frame, decoder)
}

#[track_caller]
fn assert_lost<T>(outcome: Result<T>) {
    let error = outcome.err();
    assert!(matches!(error, Some(Error::Gpu(_))), "{error:?}");
}

#[test]
fn a_lost_device_is_an_error_at_every_step() {
    let (gpu, frame, decoder) = own_device();
    let finished = decoder.submit(&frame).unwrap().wait().unwrap();
    let pending = decoder.submit(&frame).unwrap();
    gpu.destroy();
    // Nothing has noticed yet, as when a loss comes just after a check.
    assert_eq!(gpu.check(), Ok(()));
    // Outside `catch_loss`, so that a panic fails the test.
    gpu.upload(&[0; 4]);
    let late = GpuDecoder::new(&gpu, frame.geometry(), GpuOutput::Mosaic);
    assert_lost(late.submit(&frame));
    assert_lost(decoder.submit(&frame));
    assert_lost(pending.wait());
    // Once the queue is empty, wgpu releases every buffer.
    gpu.device.poll(PollType::wait_indefinitely()).unwrap();
    assert_lost(finished.into_sensor());
}

#[test]
fn destroying_waits_for_a_frame_that_is_being_copied_out() {
    let (gpu, frame, decoder) = own_device();
    let finished = decoder.submit(&frame).unwrap().wait().unwrap();
    thread::scope(|scope| {
        let destroy_meanwhile = |_: &[u8]| {
            let destroying = scope.spawn(|| gpu.destroy());
            // A writer that is waiting keeps new readers out.
            while !destroying.is_finished() && gpu.views.try_read().is_ok() {
                thread::yield_now();
            }
        };
        gpu.view(&finished.downloads[0], destroy_meanwhile).unwrap();
    });
    assert_lost(finished.into_sensor());
}

#[test]
fn a_loss_among_frames_in_flight_leaves_each_right_or_failed() {
    let (gpu, frame, decoder) = own_device();
    let expected = mosaic(Decoder::new(Kernel::PLAIN).decode(&frame, Detail::Full));
    let decode_until_lost = |decoded: SyncSender<()>| loop {
        match decoder.submit(&frame).and_then(Pending::wait).and_then(Finished::into_sensor) {
            Ok(sensor) => assert_eq!(mosaic(Ok(sensor)), expected),
            lost => return assert_lost(lost),
        }
        let _ = decoded.try_send(());
    };
    thread::scope(|scope| {
        let (decoded, frames) = sync_channel(8);
        for decoded in vec![decoded; 4] {
            scope.spawn(|| decode_until_lost(decoded));
        }
        assert_eq!(frames.iter().take(8).count(), 8);
        gpu.destroy();
    });
}
