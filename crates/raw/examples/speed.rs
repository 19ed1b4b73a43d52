//! Times each stage of the ProRes RAW decoder on one thread, for tuning.
//!
//! `cargo run --release -p rushes-raw --example speed -- CLIP.mov`

#![allow(clippy::print_stdout)]

use std::error::Error;
use std::time::Instant;

use rushes_raw::{Decoder, Detail, Kernel, PixelFormat, prores};

fn best_ms<T>(mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..15).map(time).fold(f64::MAX, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let movie = std::fs::read(std::env::args_os().nth(1).ok_or("name a ProRes RAW clip")?)?;
    let places = rushes_media::mov::frame_places(std::io::Cursor::new(&movie))?;
    let bytes = &places.first().ok_or("the clip has no frames")?.bytes;
    let frame = prores::parse(movie[bytes.start as usize..bytes.end as usize].to_vec().into())?;
    let decoder = Decoder::new(Kernel::fastest());
    for detail in Detail::ALL {
        let decode_ms = best_ms(|| decoder.decode(&frame, detail));
        let render_ms = best_ms(|| decoder.render(&frame, detail, PixelFormat::Yuv420p));
        println!("{detail:?}: decode {decode_ms:.2} ms, develop {:.2} ms", render_ms - decode_ms);
    }
    Ok(())
}
