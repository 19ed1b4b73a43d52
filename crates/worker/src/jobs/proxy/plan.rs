//! What a proxy will be: its size, its codec's settings and its cost.

use rushes_media::{AudioTrack, FieldOrder, Rate, Ratio, StreamId, Video};
use rushes_raw::PixelFormat;

use super::options::Preset;
use super::sound::pcm_format;
use super::spec::ProxySpec;
use crate::decode::{is_raw, picture_of, raw_memory_bytes};
use crate::error::{Error, Result};
use crate::ffmpeg::FFMPEG_BASE_BYTES;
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
    divisor: u32,
    /// Upright: rotation is applied to the pixels, as not every editor reads it from a proxy.
    pub(super) size: Size,
}

impl<'a> Plan<'a> {
    pub(super) fn new(spec: &'a ProxySpec) -> Result<Self> {
        let video = picture_of(&spec.input.metadata)?;
        let rate = video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
        let divisor = spec.size.divisor(video.width, video.height);
        // The nearest even number; a tie goes down, so that nothing is enlarged.
        let reduce = |side: u32| (2 * ((side + divisor - 1) / (2 * divisor))).max(2);
        let size = Size { width: reduce(video.width), height: reduce(video.height) };
        let plan = Self { spec, video, rate, divisor, size: size.turned_if(video.is_turned()) };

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

    /// Fields that have been turned on their side are no longer fields.
    pub(super) fn is_interlaced(&self) -> bool {
        self.video.is_interlaced() && !self.video.is_turned()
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

    /// What keeps the display aspect after rounding.
    pub(super) fn pixel_aspect(&self) -> Ratio {
        let (video, stored) = (self.video, self.size.turned_if(self.video.is_turned()));
        let wide =
            u64::from(video.pixel_aspect.numerator()) * u64::from(video.width * stored.height);
        let tall =
            u64::from(video.pixel_aspect.denominator()) * u64::from(video.height * stored.width);
        if video.is_turned() { Ratio::new(tall, wide) } else { Ratio::new(wide, tall) }
            .unwrap_or(Ratio::ONE)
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
            Preset::Prores => "-profile:v 0 -vendor apl0",
            Preset::Dnxhr if self.pixel_format() == "yuv422p" => "-profile:v dnxhr_lb",
            Preset::Dnxhr => "-profile:v dnxhr_hqx",
        };
        let (encoder, fields) = match (self.spec.preset, self.video.field_order) {
            (preset, _) if !self.is_interlaced() => (preset.encoder(), ""),
            // x264 otherwise announces the top field first, whatever the frames say.
            (Preset::H264, FieldOrder::BottomFirst) => {
                ("libx264", "-flags:v +ildct+ilme -x264-params bff=1")
            }
            (Preset::H264, _) => ("libx264", "-flags:v +ildct+ilme"),
            // The faster ProRes encoder crashes on fields of some heights.
            _ => ("prores_ks", "-flags:v +ildct"),
        };
        format!("-c:v {encoder} {settings} {fields}")
    }

    /// What a RAW clip's sides are divided by as it is decoded.
    pub(super) fn detail_divisor(&self) -> u32 {
        1 << self.divisor.ilog2().min(3)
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
        let bits = picture_s.unwrap_or(0.0) * self.picture_bits_a_second()
            + duration_s.unwrap_or(0.0)
                * self.spec.input.metadata.audio.iter().map(sound).sum::<f64>();
        (HEADER_BYTES + bits / 8.0) as u64
    }

    /// Peak memory, FFmpeg's included. The factors are bytes a pixel, with room above those measured.
    pub(super) fn memory_bytes(&self, cores: usize) -> u64 {
        let cores = cores as u64;
        let depth = if self.pixel_format().ends_with("10le") { 2 } else { 1 };
        let encoder = self.size.pixels() as u64
            * ((50 + 10 * cores) * depth + if self.spec.lut.is_some() { 30 } else { 0 });
        let source_pixels = u64::from(self.video.width) * u64::from(self.video.height);
        let decoder = if is_raw(self.video) {
            let detail = self.detail_divisor();
            raw_memory_bytes(self.video, detail) + 12 * source_pixels / u64::from(detail * detail)
        } else {
            source_pixels * (24 + 6 * cores) * if self.video.bit_depth > Some(8) { 2 } else { 1 }
        };
        FFMPEG_BASE_BYTES + encoder + decoder
    }
}
