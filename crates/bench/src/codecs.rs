//! Our own decoders beside each other, on one thread.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use rushes_raw::{Decoder, Detail, Frame, Kernel, PixelFormat, braw, prores};

use crate::measure::percentile;
use crate::row;
use crate::stock::{FRAME_SIZE, Stock, landscape};

const BRAW_FRAME_BYTES: usize = 2_500_000;
const ROUNDS: usize = 31;

/// Sensor pixels, decoded and developed to half-size YUV.
fn megapixels_a_second(frame: &Arc<dyn Frame>) -> Result<f64> {
    let (decoder, geometry) = (Decoder::new(Kernel::fastest()), frame.geometry());
    let time = |_| {
        let started = Instant::now();
        decoder.render(frame, Detail::Half, PixelFormat::Yuv420p)?;
        Ok(started.elapsed().as_secs_f64())
    };
    let seconds = percentile((0..ROUNDS).map(time).collect::<Result<_>>()?, 0.5);
    Ok((geometry.width * geometry.height) as f64 / seconds / 1e6)
}

pub(crate) fn braw(stock: &Stock) -> Result<()> {
    let light = landscape();
    let encode =
        |quantiser| braw::encode(FRAME_SIZE, quantiser, |x, y| light(x, y).map(|it| it / 4.0));
    let too_coarse =
        Vec::from_iter(0..=24).partition_point(|&it| encode(it).len() >= BRAW_FRAME_BYTES);
    let bytes = encode(too_coarse.saturating_sub(1) as u8);
    let work = format!(
        "Blackmagic RAW to half-size YUV on one core, landscape ({:.1} MB a frame)",
        bytes.len() as f64 / 1e6
    );
    let ours = megapixels_a_second(&braw::parse(bytes.into())?)?;
    let mut raw = stock.raw_frames()?.remove(0);
    let peer = megapixels_a_second(&prores::parse(raw.frames.remove(0).into())?)?;
    let peer_text = format!("our ProRes RAW, {}: {peer:.0} Mpixel/s", raw.name);
    row(
        &work,
        &format!("{ours:.0} Mpixel/s"),
        &peer_text,
        &format!("{:.2}x", ours / peer),
        "150 Mpixel/s",
    );
    Ok(())
}
