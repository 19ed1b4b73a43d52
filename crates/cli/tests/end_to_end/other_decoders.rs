//! Our RAW samples beside those of decoders that share no code with ours.

use std::path::Path;
use std::process::Command;

use rushes_raw::Pattern;
use rushes_synth::{Dng, RawMovie, encoding, shoot};

use crate::support::*;
use rushes_synth::shared;

fn noise(x: usize, y: usize) -> [f32; 3] {
    [((x * 31 + y * 17) * (x + y * 5) % 97) as f32 / 97.0; 3]
}

/// The greatest and the mean difference between our mosaics and FFmpeg 9's, in 16-bit samples.
fn difference_from_ffmpeg9(clip: &Path) -> (u16, f64) {
    let ours = Run::of(Bench::new().command("decode --mosaic -o -").arg(clip)).exits(0).stdout;
    let mut ffmpeg = Command::new(ffmpeg9());
    ffmpeg.args("-v error -apply_cropping 0 -i".split(' ')).arg(clip);
    let theirs = Run::of(ffmpeg.args("-map 0:v -f rawvideo -".split(' '))).exits(0).stdout;
    assert_eq!(ours.len(), theirs.len());
    let pairs = ours.as_chunks().0.iter().zip(theirs.as_chunks().0);
    let errors = pairs.map(|(&a, &b)| u16::from_le_bytes(a).abs_diff(u16::from_le_bytes(b)));
    let (greatest, sum) = errors.fold((0, 0), |(max, sum), it| (it.max(max), sum + u64::from(it)));
    (greatest, sum as f64 / (ours.len() / 2) as f64)
}

/// They are not equal, as FFmpeg 9.0's transform has 12 bits.
/// `docs/developers/prores-raw-decoder.md` has these bounds.
#[test]
fn the_colour_charts_are_close_to_ffmpeg_9s() {
    let Some(raw) = shared("raw") else { return };
    assert!(is_installed(&ffmpeg9()), "There is no FFmpeg 9. Run scripts/test, or set FFMPEG9.");
    for (name, greatest, mean) in
        [("chart-216x136.mov", 74, 1.6), ("chart-4096x2160.mov", 152, 5.8)]
    {
        let found = difference_from_ffmpeg9(&raw.join(name));
        assert!(found.0 <= greatest && found.1 <= mean, "{name}: {found:?}");
    }
}

#[test]
fn a_generated_clip_is_close_to_ffmpeg_9s() {
    if !is_installed(&ffmpeg9()) {
        return eprintln!("SKIPPED a comparison with FFmpeg 9: set FFMPEG9 to it");
    }
    let bench = Bench::new();
    let frame = shoot(&encoding(328, 180, Pattern::Rggb), noise).unwrap();
    RawMovie::new(vec![frame], 1).write(&bench.path("a.mov")).unwrap();
    let found = difference_from_ffmpeg9(&bench.path("a.mov"));
    assert!(found.0 <= 11 && found.1 <= 1.7, "{found:?}");
}

#[test]
fn dcraw_reads_the_same_samples_from_every_way_of_storing_a_dng() {
    if !is_installed("dcraw".as_ref()) {
        return eprintln!("SKIPPED a comparison with dcraw: it is not installed");
    }
    let (bench, size) = (Bench::new(), (320, 176));
    let tiles = [None, Some((size, 1)), Some(((96, 48), 6)), Some(((160, 22), 1))];
    for (bits, pattern) in [8, 10, 12, 14, 16].into_iter().zip(Pattern::ALL.into_iter().cycle()) {
        for dng in tiles.map(|lossless| Dng { size, pattern, bits, lossless, is_cinema: true }) {
            bench.write("a_0000.dng", &dng.encode(noise));
            let ours = bench.ok("decode a_0000.dng --mosaic -o -").stdout;
            // Unscaled samples, as a PGM, which is big-endian.
            let mut dcraw = Command::new("dcraw");
            let pgm = Run::of(dcraw.args(["-D", "-4", "-c"]).arg(bench.path("a_0000.dng")));
            let pgm = pgm.exits(0).stdout;
            let theirs = pgm.strip_prefix(b"P5\n320 176\n65535\n").unwrap().as_chunks().0;
            assert!(theirs.iter().flat_map(|&[high, low]| [low, high]).eq(ours), "{dng:?}");
        }
    }
}
