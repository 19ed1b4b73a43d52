//! Footage for tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rushes_raw::Pattern;
use rushes_synth::{RawMovie, distinct_copy, encoding, shoot};

use super::{Bench, Run};

/// Inputs for [`Bench::film`]: two seconds of picture at 29.97, and of tone.
pub(crate) const PICTURE: &str = "-f lavfi -i testsrc2=s=320x180:r=30000/1001:d=2";
pub(crate) const TONE: &str = "-f lavfi -i sine=d=2:r=48000";
/// Red, green, blue and white, as [`super::quadrants`] reads them.
pub(crate) const QUADRANTS: &str = "-f lavfi -i color=red:320x180:d=1,drawbox=160:0:160:90:lime:fill,\
                                    drawbox=0:90:160:90:blue:fill,drawbox=160:90:160:90:white:fill";

static SMALL_CLIP: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let bench = Bench::new();
    fs::read(bench.film("small.mp4", "-f lavfi -i testsrc2=s=64x36:r=25:d=0.4 -movflags faststart"))
        .unwrap()
});

impl Bench {
    /// With a library of small clips, `root/0.mp4` and on.
    #[cfg(target_os = "linux")]
    pub(crate) fn with_clips(count: u32) -> Self {
        let bench = Self::new();
        (0..count).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
        bench.ok("scan root");
        bench
    }

    pub(crate) fn film(&self, relative: &str, options: &str) -> PathBuf {
        let mut command = Command::new("ffmpeg");
        command
            .current_dir(&self.root)
            .args(["-v", "error", "-y"])
            .args(options.split_whitespace());
        Run::of(command.args(["-preset", "ultrafast"]).arg(self.path(relative))).exits(0);
        self.path(relative)
    }

    /// Ten frames of H.264, which are a different clip for each number.
    pub(crate) fn small_clip(&self, relative: impl AsRef<Path>, number: u32) -> PathBuf {
        self.write(relative, &distinct_copy(&SMALL_CLIP, number))
    }

    /// Four seconds of DNxHR with a title that no fingerprint samples.
    #[cfg(target_os = "linux")]
    pub(crate) fn master(&self, relative: &str, title_colour: &str) -> PathBuf {
        let title = format!("drawbox=c={title_colour}:t=fill:enable=between(n\\,10\\,14)");
        let codec = "-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p";
        self.film(relative, &format!("-f lavfi -i color=s=256x144:d=4 -vf {title} {codec}"))
    }

    /// As `cp`, or as `cp -p` if it `keeps_time`.
    #[cfg(target_os = "linux")]
    pub(crate) fn copy(&self, from: &str, to: &str, keeps_time: bool) {
        let (from, to) = (self.path(from), self.path(to));
        fs::copy(&from, &to).unwrap();
        let written = from.metadata().unwrap().modified().unwrap();
        let written = written + std::time::Duration::from_secs(if keeps_time { 0 } else { 60 });
        fs::File::options().write(true).open(to).unwrap().set_modified(written).unwrap();
    }

    pub(crate) fn write(&self, relative: impl AsRef<Path>, bytes: &[u8]) -> PathBuf {
        let path = self.path(relative);
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Replaces the first place in a file where some bytes are found, from there on.
    pub(crate) fn patch(&self, relative: &str, find: &[u8], skip: usize, with: &[u8]) {
        let mut bytes = fs::read(self.path(relative)).unwrap();
        let at = bytes.windows(find.len()).position(|window| window == find).unwrap();
        bytes[at + skip..][..with.len()].copy_from_slice(with);
        self.write(relative, &bytes);
    }

    /// Sets a movie's display matrix, as FFmpeg's own options for it differ between versions.
    pub(crate) fn orient(&self, relative: &str, [a, b, c, d]: [i32; 4]) {
        let matrix = [a, b, 0, c, d].map(|cell| (cell << 16).to_be_bytes());
        self.patch(relative, b"tkhd", 44, matrix.as_flattened());
    }
}

/// Red, green, blue and white quadrants, in linear light.
pub(crate) fn quadrant_light((width, height): (usize, usize)) -> impl Fn(usize, usize) -> [f32; 3] {
    let colours = [[0.6, 0.0, 0.0], [0.0, 0.6, 0.0], [0.0, 0.0, 0.6], [0.9; 3]];
    move |x, y| colours[2 * x / width + 2 * (2 * y / height)]
}

/// A ProRes RAW frame of those quadrants.
pub(crate) fn raw_frame(width: usize, height: usize, pattern: Pattern) -> Vec<u8> {
    shoot(&encoding(width, height, pattern), quadrant_light((width, height))).unwrap()
}

/// The quadrants in Blackmagic RAW, dark and green as a sensor sees them.
pub(crate) fn braw_frame(size: (usize, usize)) -> Vec<u8> {
    let light = quadrant_light(size);
    rushes_raw::braw::encode(size, 4, |x, y| {
        [0, 1, 2].map(|at| light(x, y)[at] * [0.15, 0.3, 0.2][at])
    })
}

pub(crate) fn raw_movie(frames: u32) -> RawMovie {
    RawMovie::new(vec![raw_frame(320, 180, Pattern::Rggb)], frames)
}
