//! What depends on the machine's size: scaling with cores, and the GPU.

use std::time::{Duration, Instant};

use anyhow::Result;
use rushes_raw::gpu::{Gpu, GpuDecoder, GpuOutput};
use rushes_raw::{Detail, PixelFormat, prores};

use crate::measure::{race, run};
use crate::row;
use crate::stock::Stock;

const FRAMES_IN_FLIGHT: usize = 4;
const GPU_RUN: Duration = Duration::from_secs(5);

pub(crate) fn cores(stock: &Stock) -> Result<()> {
    let available = std::thread::available_parallelism()?.get();
    stock.raw_clip("raw.mov", &stock.raw_frames()?[0], 24 * available.min(16) as u32)?;
    let on = |cores: usize| {
        let mut command = stock.command("taskset", &format!("-c 0-{}", cores - 1));
        command
            .arg(stock.program())
            .args("decode raw.mov --mosaic --backend cpu -o null".split(' '));
        command
    };
    for cores in [2, 4, 8, 16].into_iter().filter(|&cores| cores <= available) {
        let [many_s, one_s] = race(3, || on(cores), || on(1))?;
        let (work, speed_up) =
            (format!("Full mosaic decode on {cores} cores"), format!("{:.2}x", one_s / many_s));
        let target = if cores == 16 { "13x" } else { "" };
        row(&work, &format!("{many_s:.2} s"), &format!("1 core: {one_s:.2} s"), &speed_up, target);
    }
    Ok(())
}

pub(crate) fn gpu(stock: &Stock) -> Result<()> {
    let (gpu, raw) = (Gpu::open_any()?, stock.raw_frames()?.remove(0));
    let frame = prores::parse(raw.frames[0].clone().into())?;
    let size = frame.geometry().picture_size(Detail::Half);
    let output = GpuOutput::Picture(Detail::Half, PixelFormat::Yuv420p, size);
    let decoder = GpuDecoder::new(&gpu, frame.geometry(), output);
    let decode = || decoder.submit(&frame)?.wait()?.into_picture();
    decode()?;

    let started = Instant::now();
    let keep_decoding = || {
        let turns = (0..).take_while(|_| started.elapsed() < GPU_RUN);
        turns.map(|_| decode().map(|_| 1.0)).sum::<Result<f64, _>>()
    };
    let frames: f64 = std::thread::scope(|scope| {
        let threads = [(); FRAMES_IN_FLIGHT].map(|()| scope.spawn(keep_decoding));
        threads
            .into_iter()
            .map(|it| it.join().expect("decoding does not panic"))
            .sum::<Result<_, _>>()
    })?;
    let fps = frames / started.elapsed().as_secs_f64();
    let work = format!("4K to half-size YUV in host memory, on {}", gpu.name());
    row(&work, &format!("{fps:.1} frames/s"), "", "", "1,000 on an H100");

    let frames = (2.0 * fps).ceil();
    stock.raw_clip("raw.mov", &raw, frames as u32)?;
    let speed = |seconds: f64| format!("{:.1} frames/s", frames / seconds);
    let ours = run(&mut stock.rushes("decode raw.mov --mosaic --backend vulkan -o null"))?;
    // With a download filter, FFmpeg fails rather than decoding in software.
    let line = "-init_hw_device vulkan -hwaccel vulkan -hwaccel_output_format vulkan -i raw.mov \
                -vf hwdownload,format=bayer_rggb16le -f null -";
    let peer = run(&mut stock.ffmpeg9(line)).map_or("it did not run".into(), speed);
    row(
        "Full mosaic decode there, whole process",
        &speed(ours),
        &format!("FFmpeg's Vulkan decoder: {peer}"),
        "",
        "",
    );
    Ok(())
}
