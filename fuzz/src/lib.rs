//! What the fuzz targets share. `scripts/fuzz` builds and runs them.
//!
//! A target is a file in `src/bin`. Its seeds are written by `examples/seeds`, under its name.

#![forbid(unsafe_code)]

use rushes_media::{Metadata, limits};
use rushes_raw::{Decoder, Detail, Kernel, PixelFormat, parser_for};

/// A larger frame is only parsed: flat ones are valid at any size, and would take all the time.
const MOST_PHOTOSITES: usize = 1 << 20;

/// Makes a program of a function that takes bytes. Without libFuzzer it replays the files named.
#[macro_export]
macro_rules! target {
    ($check:path) => {
        #[cfg(feature = "libfuzzer")]
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $check(bytes));

        #[cfg(not(feature = "libfuzzer"))]
        fn main() -> std::io::Result<()> {
            std::env::args_os()
                .skip(1)
                .try_for_each(|path| std::fs::read(path).map(|it| $check(&it)))
        }
    };
}

/// Panics if a reader has described the impossible.
pub fn check_metadata(metadata: &Metadata) {
    assert!(metadata.duration_s.is_none_or(f64::is_finite));
    assert!(metadata.timecode.is_none_or(|timecode| timecode.to_string().as_str() < "24"));
    assert!(metadata.created.as_ref().is_none_or(|created| !created.to_string().is_empty()));
    assert!(metadata.audio.iter().all(|track| track.channels <= limits::MAX_CHANNELS));
    if let Some(video) = &metadata.video {
        assert!(video.width.max(video.height) <= limits::MAX_SIDE_PX);
        assert!(video.frames <= Some(limits::MAX_FRAMES));
        assert!(video.duration_s.is_none_or(f64::is_finite));
    }
}

/// Decodes and develops a frame. One more byte after it chooses the detail and the pixel format.
///
/// With `has_kernels`, the plain kernel must give the same samples as the fastest, or fail too.
pub fn check_frame(codec: &str, bytes: &[u8], has_kernels: bool) {
    use PixelFormat::{Rgb24, Yuv420p, Yuv422p, Yuv422p10};
    let Some((&choice, bytes)) = bytes.split_last() else { return };
    let detail = Detail::ALL[usize::from(choice) % 5];
    let format = [Rgb24, Yuv420p, Yuv422p, Yuv422p10][usize::from(choice) % 4];
    let parse = parser_for(codec).expect("the codec is one of ours");
    let Ok(frame) = parse(bytes.to_vec().into()) else { return };

    if frame.geometry().width * frame.geometry().height > MOST_PHOTOSITES {
        return;
    }

    let [plain, fastest] = [Kernel::PLAIN, Kernel::fastest()].map(Decoder::new);
    if has_kernels {
        let [expected, found] = [&plain, &fastest].map(|it| it.decode(&frame, Detail::Full).ok());
        assert_eq!(expected.is_some(), found.is_some());
        assert!(expected.zip(found).is_none_or(|(a, b)| a.mosaic_rows().eq(b.mosaic_rows())));
    }
    let picture = fastest.render(&frame, detail, format);
    if has_kernels {
        assert_eq!(plain.render(&frame, detail, format).is_ok(), picture.is_ok());
    }
    let (Ok(picture), Ok(colour)) = (picture, frame.colour()) else { return };
    assert_eq!(picture.size(), format.fit(frame.geometry().picture_size(detail)));
    if !frame.is_calibrated()
        && let Ok(sensor) = fastest.decode(&frame, Detail::Sixteenth)
    {
        assert!(colour.estimated(&sensor).gain >= 1.0);
    }
}
