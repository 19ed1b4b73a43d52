//! What a render will be: its size, its clock and its codec's settings.

use rushes_media::{Rate, Ratio, Video};

use super::spec::RenderSpec;
use crate::jobs::encoding::Conversion;
use crate::picture::Size;

const LONGEST_SIDE_PX: f64 = 1920.0;
/// Every usual rate divides it, and any other is kept to a few microseconds.
const MIXED_TIMESCALE: u32 = 120_000;

pub(super) struct Plan {
    pub(super) size: Size,
    pub(super) timescale: u32,
    pub(super) encoder: String,
}

fn even(side: f64) -> u32 {
    2 * ((side / 2.0).round() as u32).max(1)
}

impl Plan {
    pub(super) fn new(spec: &RenderSpec) -> Self {
        let excerpts = &spec.excerpts;
        let shown = Vec::from_iter(excerpts.list.iter().filter_map(|excerpt| {
            let video = excerpts.sources[excerpt.source].video().ok()?;
            Some((video, video.rate?, excerpts.frames_of(excerpt)))
        }));
        let size = match spec.size_px {
            Some([width, height]) => Size { width, height },
            None => usual_size(&shown),
        };
        let mut rates =
            shown.iter().map(|&(video, rate, _)| (!video.variable_rate).then_some(rate));
        let only_rate = rates.next().flatten().filter(|&first| rates.all(|it| it == Some(first)));
        let timescale = spec.rate.or(only_rate).map_or(MIXED_TIMESCALE, |Rate(rate)| {
            rate.numerator() * 10_000u32.div_ceil(rate.numerator())
        });
        let fastest = shown.iter().map(|it| it.1).max_by(|a, b| a.fps().total_cmp(&b.fps()));
        let fps = spec.rate.or(fastest).map_or(25.0, Rate::fps).ceil();
        // Pieces share one set of parameters, so nothing in those may depend on the piece.
        let encoder = format!(
            "-c:v libx264 -preset veryfast -crf 20 -g {} -x264-params stitchable=1:fps={fps}",
            2.0 * fps
        );
        Self { size, timescale, encoder }
    }

    /// The largest that a clip can be shown whole.
    pub(super) fn conversion<'a>(&self, video: &'a Video) -> Conversion<'a> {
        let ((width, height), screen) = (video.display_size(), self.size);
        let scale = (f64::from(screen.width) / width).min(f64::from(screen.height) / height);
        // A bar that thin comes only of rounding.
        let fitted = |side: f64, most: u32| match even(side * scale) {
            side if side + 2 >= most => most,
            side => side,
        };
        Conversion {
            video,
            size: Size {
                width: fitted(width, screen.width),
                height: fitted(height, screen.height),
            },
            pixel_aspect: Ratio::ONE,
            pixel_format: "yuv420p",
            is_graded: true,
            is_interlaced: false,
        }
    }
}

/// The shape that runs longest, as large as the largest clip, up to HD.
fn usual_size(shown: &[(&Video, Rate, u64)]) -> Size {
    let (mut shapes, mut longest_px) = (Vec::<(f64, f64)>::new(), 2.0f64);
    for &(video, rate, frames) in shown {
        let ((width, height), duration_s) = (video.display_size(), frames as f64 / rate.fps());
        longest_px = longest_px.max(width.max(height));
        match shapes.iter_mut().find(|(shape, _)| (shape / (width / height) - 1.0).abs() < 0.01) {
            Some((_, total_s)) => *total_s += duration_s,
            None => shapes.push((width / height, duration_s)),
        }
    }
    let shape = shapes.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |it| it.0);
    let side = longest_px.min(LONGEST_SIDE_PX);
    Size { width: even(side * shape.min(1.0)), height: even(side / shape.max(1.0)) }
}
