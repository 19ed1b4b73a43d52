//! What a proxy will be: its size, its codec's settings and its cost.

use rushes_media::{AudioTrack, FieldOrder, Rate, StreamId, Video};
use rushes_raw::PixelFormat;

use super::options::Preset;
use super::spec::ProxySpec;
use crate::decode::{is_raw, picture_of};
use crate::error::{Error, Result};
use crate::jobs::encoding::{Conversion, pcm_format};
use crate::picture::Size;

/// The smallest picture that FFmpeg's DNxHR encoder takes.
const DNXHR_LEAST: Size = Size { width: 256, height: 120 };

/// About how large a proxy will be. It fails if the clip can have no such proxy.
pub fn estimated_bytes(spec: &ProxySpec) -> Result<u64> {
    Ok(Plan::new(spec)?.estimated_bytes())
}

pub(super) struct Plan<'a> {
    pub(super) spec: &'a ProxySpec,
    pub(super) video: &'a Video,
    pub(super) rate: Rate,
    reduced: Conversion<'a>,
    pub(super) size: Size,
}

impl<'a> Plan<'a> {
    pub(super) fn new(spec: &'a ProxySpec) -> Result<Self> {
        let video = picture_of(&spec.input.metadata)?;
        let rate = video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
        let reduced = Conversion::reduced(video, spec.size.divisor(video.width, video.height));
        let plan = Self { spec, video, rate, size: reduced.size, reduced };

        let is_small = plan.size.width < DNXHR_LEAST.width || plan.size.height < DNXHR_LEAST.height;
        if spec.preset == Preset::Dnxhr && (is_small || plan.is_interlaced()) {
            let what = if is_small { "under 256x120" } else { "interlaced" };
            return Err(Error::request(
                format!("DNxHR cannot hold a picture that is {what}"),
                "Use the prores preset",
            ));
        }
        Ok(plan)
    }

    pub(super) fn conversion(&self) -> Conversion<'a> {
        Conversion {
            pixel_format: self.pixel_format(),
            is_graded: self.is_graded(),
            ..self.reduced
        }
    }

    pub(super) fn is_interlaced(&self) -> bool {
        self.reduced.is_interlaced
    }

    /// Whether timestamps come from an index that we have read, and so are known to be exact.
    pub(super) fn is_indexed(&self) -> bool {
        matches!(self.video.stream, StreamId::Track(_))
    }

    /// The source's own clock, or one that counts frames exactly and is finer than milliseconds.
    pub(super) fn timescale(&self) -> u32 {
        let frames = self.rate.0.numerator();
        let keeps_own = self.is_indexed() && (self.video.variable_rate || !is_raw(self.video));
        if keeps_own { self.video.timescale } else { frames * 10_000u32.div_ceil(frames) }
    }

    /// Whether its colours are ours to say, and not the source's.
    pub(super) fn is_graded(&self) -> bool {
        is_raw(self.video) || self.spec.lut.is_some()
    }

    pub(super) fn is_hdr(&self) -> bool {
        self.video.colour.hdr().is_some() && !self.is_graded()
    }

    /// HDR keeps its tags, so it keeps 10 bits.
    pub(super) fn pixel_format(&self) -> &'static str {
        // Each field of a 4:2:0 picture must itself have an even height.
        let needs_422 = self.is_interlaced() && !self.size.height.is_multiple_of(4);
        match (self.spec.preset, self.is_hdr(), needs_422) {
            (Preset::H264, false, false) => "yuv420p",
            (Preset::H264, true, false) => "yuv420p10le",
            (Preset::Prores, ..) | (_, true, _) => "yuv422p10le",
            _ => "yuv422p",
        }
    }

    /// The same for a RAW clip, as our decoder names it.
    pub(super) fn raw_format(&self) -> PixelFormat {
        match self.spec.preset {
            Preset::H264 => PixelFormat::Yuv420p,
            Preset::Prores => PixelFormat::Yuv422p10,
            Preset::Dnxhr => PixelFormat::Yuv422p,
        }
    }

    pub(super) fn encoder_options(&self) -> String {
        let settings = match self.spec.preset {
            Preset::H264 => "-preset veryfast -crf 23 -g 12 -bf 0 -sc_threshold 0",
            Preset::Prores => return format!("{} -profile:v 0", self.reduced.prores_encoder()),
            Preset::Dnxhr if self.pixel_format() == "yuv422p" => "-profile:v dnxhr_lb",
            Preset::Dnxhr => "-profile:v dnxhr_hqx",
        };
        let fields = match self.video.field_order {
            _ if !self.is_interlaced() => "",
            // x264 otherwise announces the top field first, whatever the frames say.
            FieldOrder::BottomFirst => "-flags:v +ildct+ilme -x264-params bff=1",
            _ => "-flags:v +ildct+ilme",
        };
        format!("-c:v {} {settings} {fields}", self.spec.preset.encoder())
    }

    /// DNxHR's is fixed. The others depend on the picture, and are fitted to real proxies.
    pub(super) fn picture_bits_a_second(&self) -> f64 {
        let (pixels, fps) = (self.size.pixels() as f64, self.rate.fps());
        let share_of_hd = pixels / (1920.0 * 1080.0);
        match self.spec.preset {
            // At one quality, more pixels and more frames each cost less than their share.
            Preset::H264 => 7.5e6 * share_of_hd.powf(0.75) * (fps / 25.0).powf(0.4),
            Preset::Prores => 0.88 * pixels * fps,
            Preset::Dnxhr if self.is_hdr() => 3.54 * pixels * fps,
            Preset::Dnxhr => 0.73 * pixels * fps,
        }
    }

    fn estimated_bytes(&self) -> u64 {
        const HEADER_BYTES: f64 = 4096.0;
        let counted_s = self.video.frames.map(|frames| frames as f64 / self.rate.fps());
        let duration_s =
            self.video.duration_s.or(self.spec.input.metadata.duration_s).or(counted_s);
        let sound = |it: &AudioTrack| {
            f64::from(it.sample_rate_hz) * f64::from(it.channels) * f64::from(pcm_format(it).1)
        };
        // Where the rate varies, the others' size follows the frames and not the clock.
        let picture_s = counted_s.filter(|_| self.spec.preset != Preset::H264).or(duration_s);
        let sound_bits_a_second: f64 = match &self.spec.sound {
            Some(synced) => synced.tracks().iter().map(|it| sound(&it.format)).sum(),
            None => self.spec.input.metadata.audio.iter().map(sound).sum(),
        };
        let bits = picture_s.unwrap_or(0.0) * self.picture_bits_a_second()
            + duration_s.unwrap_or(0.0) * sound_bits_a_second;
        (HEADER_BYTES + bits / 8.0) as u64
    }
}
