//! Taking a decoded picture to the size, colour and fields that an encoder is given.

use rushes_media::{Colour, FieldOrder, Ratio, Video};

use crate::decode::{Inputs, is_raw, raw_memory_bytes};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, fit};
use crate::picture::Size;

#[derive(Clone, Copy)]
pub(crate) struct Conversion<'a> {
    pub(crate) video: &'a Video,
    /// Upright: rotation is applied to the pixels, as not every editor reads it.
    pub(crate) size: Size,
    pub(crate) pixel_aspect: Ratio,
    pub(crate) pixel_format: &'static str,
    /// Whether it becomes Rec.709, and so loses the source's colour tags.
    pub(crate) is_graded: bool,
    pub(crate) is_interlaced: bool,
}

impl<'a> Conversion<'a> {
    /// With each side divided, in 10-bit 4:2:2, and otherwise as near to the source as can be.
    pub(crate) fn reduced(video: &'a Video, divisor: u32) -> Self {
        // The nearest even number; a tie goes down, so that nothing is enlarged.
        let reduce = |side: u32| (2 * ((side + divisor - 1) / (2 * divisor))).max(2);
        let stored = Size { width: reduce(video.width), height: reduce(video.height) };
        let (across, down) = (video.pixel_aspect.numerator(), video.pixel_aspect.denominator());
        // The display aspect is kept after rounding.
        let wide = u64::from(across) * u64::from(video.width * stored.height);
        let tall = u64::from(down) * u64::from(video.height * stored.width);
        let aspect =
            if video.is_turned() { Ratio::new(tall, wide) } else { Ratio::new(wide, tall) };
        Self {
            video,
            size: stored.turned_if(video.is_turned()),
            pixel_aspect: aspect.unwrap_or(Ratio::ONE),
            pixel_format: "yuv422p10le",
            is_graded: is_raw(video),
            // Fields that have been turned on their side are no longer fields.
            is_interlaced: video.is_interlaced() && !video.is_turned(),
        }
    }

    /// `look_up` is from [`Inputs::look_up`], and `overlay` is filters with a comma before each.
    pub(crate) fn filters(&self, inputs: &Inputs<'_>, look_up: &str, overlay: &str) -> String {
        let Inputs { preparation, shape, matrix: (_, from), .. } = inputs;
        let to = if self.is_graded { "bt709" } else { from };
        let fields = match self.video.field_order {
            FieldOrder::TopFirst if self.is_interlaced => "tff",
            FieldOrder::BottomFirst if self.is_interlaced => "bff",
            _ => "prog",
        };
        let [primaries, transfer, matrix] = self.colour_codes(inputs);
        let ((size, bars), interlaced) = (fit(*shape, self.size), u8::from(self.is_interlaced));
        format!(
            "{preparation}scale={size}:interl={interlaced}:in_color_matrix={from}{look_up}\
             interl={interlaced}:out_color_matrix={to}:out_range=tv,format={}{bars}{overlay},\
             setsar={}:max=65535,setparams=range=tv:color_primaries={primaries}\
             :color_trc={transfer}:colorspace={matrix}:field_mode={fields}",
            self.pixel_format, self.pixel_aspect,
        )
    }

    /// The output options that tag its colours.
    pub(crate) fn colour_options(&self, inputs: &Inputs<'_>) -> String {
        let [primaries, transfer, matrix] = self.colour_codes(inputs);
        format!(
            "-color_primaries {primaries} -color_trc {transfer} -colorspace {matrix} -color_range tv"
        )
    }

    /// Primaries, transfer and matrix in H.273, where 2 is "unspecified".
    fn colour_codes(&self, inputs: &Inputs<'_>) -> [u8; 3] {
        let (colour, matrix) = match self.is_graded {
            true => (Colour::REC709, 1),
            false => (self.video.colour, inputs.matrix.0),
        };
        [colour.primaries.unwrap_or(2), colour.transfer.unwrap_or(2), matrix]
    }

    /// The options that choose a ProRes encoder. The faster one crashes on fields of some heights.
    pub(crate) fn prores_encoder(&self) -> &'static str {
        match self.is_interlaced {
            true => "-c:v prores_ks -flags:v +ildct -vendor apl0",
            false => "-c:v prores -vendor apl0",
        }
    }

    /// What a RAW clip's sides are divided by as it is decoded.
    pub(crate) fn detail_divisor(&self) -> u32 {
        let stored = self.size.turned_if(self.video.is_turned());
        1 << (self.video.width / stored.width.saturating_sub(1).max(1)).clamp(1, 8).ilog2()
    }

    /// Peak memory, FFmpeg's included. The factors are bytes a pixel, with room above those measured.
    pub(crate) fn memory_bytes(&self, cores: usize, has_lut: bool) -> u64 {
        let cores = cores as u64;
        let depth = if self.pixel_format.ends_with("10le") { 2 } else { 1 };
        let encoder =
            self.size.pixels() as u64 * ((50 + 10 * cores) * depth + if has_lut { 30 } else { 0 });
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
