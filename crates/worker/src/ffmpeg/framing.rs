//! What stills, previews and proxies all do to a decoded picture, so that they frame it alike.

use rushes_media::Video;

use super::call::Call;
use super::process::Ffmpeg;
use crate::error::Result;
use crate::picture::Size;

/// A frame that is this near to the clip's shape is taken to have it.
const SHAPE_SLACK: f64 = 0.02;

/// A clip's frames as they should reach a filter.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    size: Size,
    pixel_aspect: f64,
}

impl Shape {
    pub(crate) fn stored(video: &Video) -> Self {
        let size = Size { width: video.width, height: video.height };
        Self { size, pixel_aspect: video.pixel_aspect.to_f64() }
    }

    pub(crate) fn upright(video: &Video) -> Self {
        let Self { size, pixel_aspect } = Self::stored(video);
        let pixel_aspect = if video.is_turned() { 1.0 / pixel_aspect } else { pixel_aspect };
        Self { size: size.turned_if(video.is_turned()), pixel_aspect }
    }

    pub(crate) fn of_one_field(self) -> Self {
        Self { size: Size { height: self.size.height.div_ceil(2), ..self.size }, ..self }
    }
}

/// The size for a `scale` filter, and a filter for after it, with a comma before. A stream may
/// change its shape, and those frames keep theirs, between bars. Without a `shape`, none does.
pub(crate) fn fit(shape: Option<Shape>, Size { width, height }: Size) -> (String, String) {
    let Some(Shape { size, pixel_aspect }) = shape else {
        return (format!("{width}:{height}"), String::new());
    };
    let aspect = f64::from(size.width) * pixel_aspect / f64::from(size.height);
    let wider = format!("if(eq(iw,{})*eq(ih,{}),1,dar/{aspect})", size.width, size.height);
    let side = |whole: u32, share: String| {
        let fitted = format!("clip(2*round({whole}*{share}/2),1,{whole})");
        format!("'if(lt({share},{}),{fitted},{whole})'", 1.0 - SHAPE_SLACK)
    };
    let scale = format!("{}:{}", side(width, wider.clone()), side(height, format!("1/{wider}")));
    // Four lines at a time keeps the order of fields.
    (scale, format!(",pad={width}:{height}:(ow-iw)/2:4*trunc((oh-ih)/8)"))
}

/// Filters that cut off an encoder's padding and lay what is transparent over black, each with a
/// comma after it. `is_upright` says whether FFmpeg has turned the picture by then.
///
/// They also take off the tags that we read ourselves, as FFmpeg 9 refuses to scale a picture whose
/// transfer or primaries are "reserved", which is how ProRes says "unknown".
pub(crate) fn cleaning_filters(video: &Video, is_upright: bool) -> String {
    let mut filters = String::from("setparams=color_primaries=2:color_trc=2,");
    if video.crop_origin.is_some() {
        // The padding is at the right and the bottom, until it is turned.
        let (mut is_left, mut is_top) = (false, is_upright && video.mirrored);
        for _ in 0..if is_upright { video.rotation / 90 } else { 0 } {
            (is_left, is_top) = (!is_top, is_left);
        }
        let Size { width, height } =
            Shape::stored(video).size.turned_if(is_upright && video.is_turned());
        let (x, y) = (if is_left { "iw-ow" } else { "0" }, if is_top { "ih-oh" } else { "0" });
        filters += &format!("crop='min(iw,{width})':'min(ih,{height})':{x}:{y}:exact=1,");
    }
    filters + if video.has_alpha { "premultiply=inplace=1," } else { "" }
}

impl Ffmpeg {
    /// Adds the options that go before an input whose picture will be decoded.
    pub(crate) async fn add_decoder_options(&self, call: &mut Call, video: &Video) -> Result<()> {
        // From 7.1 on FFmpeg cuts to the clean aperture. Editors relink by the whole picture.
        if video.has_clean_aperture && self.crops_by_container().await? {
            call.options("-apply_cropping codec");
        }
        // FFmpeg's own decoders pass over the alpha in WebM.
        if video.has_alpha && video.codec.starts_with("vp") && self.has_libvpx().await? {
            call.options(if video.codec == "vp9" { "-c:v libvpx-vp9" } else { "-c:v libvpx" });
        }
        // A recorder that crashed may have left half a frame.
        if matches!(video.stream, rushes_media::StreamId::Track(_)) {
            call.options("-fflags +discardcorrupt");
        }
        Ok(())
    }
}
