//! Single frames of ordinary codecs, decoded and scaled by FFmpeg.

use std::path::Path;

use rushes_media::{FieldOrder, StreamId, Video};
use rushes_runtime::{Priority, spawn_decode_at};

use super::call::{Call, Tool, matrix_of, specifier};
use super::process::Ffmpeg;
use crate::error::Result;
use crate::picture::{Lut, Size, Still};

/// Streams without an index are sought inexactly, so decoding starts this long before the frame.
const PREROLL_S: f64 = 2.0;

/// An index is in decoding order, so a seek can land on a keyframe that is shown this much later.
const REORDERING_S: f64 = 0.2;

fn is_intra_only(video: &Video) -> bool {
    matches!(&*video.codec, "prores" | "dnxhd" | "mjpeg" | "dvvideo" | "cfhd")
}

/// Which frame to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Seek {
    /// The one after this many, found by decoding them all.
    Frames(u64),
    /// The first whose timestamp is at least this.
    Exactly { seconds: f64 },
    /// A keyframe near this timestamp, which is the cheapest frame there is.
    Near { seconds: f64 },
}

#[derive(Clone, Copy)]
pub(crate) struct StillRequest<'a> {
    pub(crate) path: &'a Path,
    pub(crate) video: &'a Video,
    pub(crate) seek: Seek,
    /// Upright.
    pub(crate) size: Size,
    pub(crate) lut: Option<&'a Lut>,
}

impl StillRequest<'_> {
    fn stored_size(&self) -> Size {
        self.size.turned_if(self.video.is_turned())
    }

    /// What is to be tone-mapped or looked up comes out at 16 bits.
    fn is_deep(&self) -> bool {
        self.video.colour.hdr().is_some() || self.lut.is_some()
    }

    pub(crate) fn output_bytes(&self) -> usize {
        self.size.pixels() * if self.is_deep() { 6 } else { 3 }
    }

    /// What one still needs, beyond what FFmpeg needs to start.
    pub(crate) fn memory_bytes(video: &Video, size: Size) -> u64 {
        u64::from(video.width) * u64::from(video.height) * 20 + 16 * size.pixels() as u64
    }

    pub(crate) fn add_input(&self, call: &mut Call, threads: usize) {
        call.options(format!("-threads {threads} -noautorotate"));
        let has_index = matches!(self.video.stream, StreamId::Track(_));
        // The index says all that is needed, and looking further would decode a frame twice.
        if has_index && matches!(&*self.video.codec, "h264" | "hevc" | "prores") {
            call.options("-nofind_stream_info");
        }
        let seek_s = match self.seek {
            Seek::Frames(_) => 0.0,
            Seek::Exactly { seconds } if !has_index => seconds - PREROLL_S,
            Seek::Exactly { seconds } if !is_intra_only(self.video) => seconds - REORDERING_S,
            Seek::Exactly { seconds } | Seek::Near { seconds } => seconds,
        };
        if seek_s > self.video.start_s.max(0.0) {
            call.options(format!("-noaccurate_seek -seek_timestamp 1 -ss {seek_s:.6}"));
        }
        call.input(self.path);
    }

    /// Adds all of the output but its name.
    pub(crate) fn add_output(&self, call: &mut Call, input: usize) {
        let (video, Size { width, height }) = (self.video, self.stored_size());
        let mut filters = Vec::new();
        if video.is_interlaced() {
            // One field has enough lines for a small picture, and needs no second frame.
            let parity = if video.field_order == FieldOrder::TopFirst { "tff" } else { "bff" };
            let is_small = 2 * height <= video.height || width.max(height) <= 480;
            filters.push(if is_small {
                "field=top".into()
            } else {
                format!("yadif=parity={parity}")
            });
        }
        // Newer codecs hold back frames until a keyframe; older ones show them broken.
        let waits_for_keyframe = matches!(video.stream, StreamId::Track(_))
            && matches!(&*video.codec, "h264" | "hevc" | "av1" | "vp9");
        match self.seek {
            Seek::Frames(frames) => filters.push(format!("trim=start_frame={frames}")),
            Seek::Exactly { seconds } => filters.push(format!("select='gte(t,{seconds:.6})'")),
            Seek::Near { .. } if waits_for_keyframe => {}
            Seek::Near { .. } => filters.insert(0, "select='eq(pict_type,I)'".into()),
        }
        let method = if 2 * width <= video.width { "area" } else { "bicubic+full_chroma_int" };
        let matrix = matrix_of(video).1;
        filters.push(format!(
            "scale={width}:{height}:flags={method}+accurate_rnd:in_color_matrix={matrix}"
        ));
        let format = if self.is_deep() { "rgb48le" } else { "rgb24" };
        call.options(format!("-map {input}:{} -vf {}", specifier(video.stream), filters.join(",")));
        call.options(format!(
            "-frames:v 1 -fps_mode passthrough -threads 1 -pix_fmt {format} -f rawvideo"
        ));
    }

    /// Turns FFmpeg's output into an upright Rec.709 picture.
    pub(crate) fn finisher(&self) -> impl FnOnce(Vec<u8>) -> Still + Send + use<> {
        let (video, size, lut) = (self.video.clone(), self.stored_size(), self.lut.cloned());
        move |pixels| Still::from_decoder(size, pixels, video.colour, lut.as_ref()).upright(&video)
    }
}

impl Call {
    /// A call that takes stills, with timestamps left as the file has them.
    pub(crate) fn for_stills() -> Self {
        let mut call = Self::new(Tool::Ffmpeg);
        call.options("-copyts -filter_threads 1");
        call
    }
}

impl Ffmpeg {
    /// The caller holds a claim on the budget.
    pub(crate) async fn still(
        &self,
        request: StillRequest<'_>,
        priority: Priority,
    ) -> Result<Still> {
        let mut call = Call::for_stills();
        request.add_input(&mut call, 1);
        request.add_output(&mut call, 0);
        let (pixels, exit) =
            self.capture(call.options("pipe:1"), request.output_bytes(), priority).await?;
        if pixels.len() < request.output_bytes() {
            return Err(self.diagnose(&exit, "no picture could be decoded").await);
        }
        let finish = request.finisher();
        Ok(spawn_decode_at(priority, move || finish(pixels)).await?)
    }
}
