//! Finished pictures: 8-bit Rec.709, scaled, turned upright and saved.

mod lut;
mod tone_map;

use std::io::Cursor;
use std::path::Path;

use fast_image_resize::images::TypedImage;
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{ImageFormat, RgbImage, imageops};
use rushes_media::{Colour, Video};
use rushes_raw::Picture;

pub use self::lut::{Lut, MAX_LUT_BYTES};
pub(crate) use self::tone_map::ToneMap;
use crate::error::{Error, Result};

/// The longest side of a picture that we make.
pub const MAX_STILL_SIDE_PX: u32 = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Size {
    /// A clip's upright shape at a width, or at its own.
    pub(crate) fn shown(video: &Video, width: Option<u32>) -> Result<Self> {
        let size = Self::scaled(video, |own, _| width.map_or(1.0, |width| f64::from(width) / own));
        if size.width.max(size.height) > MAX_STILL_SIDE_PX {
            let limit = MAX_STILL_SIDE_PX;
            return Err(Error::request(
                format!("a side would be over {limit} pixels"),
                "Ask for a smaller width",
            ));
        }
        Ok(size)
    }

    /// A clip's upright shape inside a square, and never enlarged.
    pub(crate) fn within(video: &Video, side_px: u32) -> Self {
        Self::scaled(video, |width, height| (f64::from(side_px) / width.max(height)).min(1.0))
    }

    fn scaled(video: &Video, factor: impl Fn(f64, f64) -> f64) -> Self {
        let (width, height) = video.display_size();
        let scale = |side: f64| ((side * factor(width, height)).round() as u32).max(1);
        Self { width: scale(width), height: scale(height) }
    }

    pub(crate) fn turned_if(self, is_turned: bool) -> Self {
        if is_turned { Self { width: self.height, height: self.width } } else { self }
    }

    pub(crate) fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// A file format for a still.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StillFormat {
    Jpeg,
    Png,
    Tiff,
}

impl StillFormat {
    /// The format that a file name's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "png" => Some(Self::Png),
            "tif" | "tiff" => Some(Self::Tiff),
            _ => None,
        }
    }
}

fn look_up(lut: &Lut, signal: [f32; 3]) -> [u8; 3] {
    lut.table.look_up(signal).map(|level| (level * 255.0 + 0.5) as u8)
}

#[derive(Clone)]
pub(crate) struct Still(RgbImage);

impl Still {
    pub(crate) fn new(size: Size, rgb: Vec<u8>) -> Self {
        Self(RgbImage::from_raw(size.width, size.height, rgb).expect("three bytes for each pixel"))
    }

    /// From a RAW decoder's RGB.
    pub(crate) fn of(picture: &Picture) -> Self {
        let (width, height) = picture.size();
        Self::new(Size { width: width as u32, height: height as u32 }, picture.pieces().concat())
    }

    pub(crate) fn decode(tiff: &[u8]) -> Result<Self, image::ImageError> {
        Ok(Self(image::load_from_memory_with_format(tiff, ImageFormat::Tiff)?.into_rgb8()))
    }

    /// From FFmpeg's RGB, which has 16 bits a sample if the clip is HDR or there is a LUT. A LUT
    /// takes the place of tone mapping.
    pub(crate) fn from_decoder(
        size: Size,
        pixels: Vec<u8>,
        colour: Colour,
        lut: Option<&Lut>,
    ) -> Self {
        let signal =
            |pixel: &[[u8; 2]; 3]| pixel.map(|it| f32::from(u16::from_le_bytes(it)) / 65_535.0);
        let deep = pixels.as_chunks().0.as_chunks().0.iter();
        let rgb = match (lut, ToneMap::of(colour)) {
            (Some(lut), _) => {
                Vec::from_iter(deep.map(|pixel| look_up(lut, signal(pixel)))).into_flattened()
            }
            (_, Some(tone_map)) => tone_map.picture(&pixels),
            _ => pixels,
        };
        Self::new(size, rgb)
    }

    pub(crate) fn rgb(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn through(mut self, lut: Option<&Lut>) -> Self {
        if let Some(lut) = lut {
            self.0
                .pixels_mut()
                .for_each(|pixel| pixel.0 = look_up(lut, pixel.0.map(|it| f32::from(it) / 255.0)));
        }
        self
    }

    pub(crate) fn resized(self, size: Size) -> Self {
        let (width, height) = self.0.dimensions();
        if (Size { width, height }) == size {
            return self;
        }
        let padded =
            self.0.as_chunks().0.iter().map(|&[red, green, blue]| U8x4::new([red, green, blue, 0]));
        let from = TypedImage::from_pixels(width, height, padded.collect())
            .expect("as many pixels as before");
        let mut to = TypedImage::<U8x4>::new(size.width, size.height);
        let options =
            ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
        Resizer::new()
            .resize_typed(&from, &mut to, &options.use_alpha(false))
            .expect("nothing is cropped");
        let rgb: Vec<_> =
            to.pixels().iter().map(|pixel| [pixel.0[0], pixel.0[1], pixel.0[2]]).collect();
        Self::new(size, rgb.into_flattened())
    }

    pub(crate) fn upright(mut self, video: &Video) -> Self {
        if video.mirrored {
            imageops::flip_vertical_in_place(&mut self.0);
        }
        Self(match video.rotation {
            90 => imageops::rotate90(&self.0),
            180 => imageops::rotate180(&self.0),
            270 => imageops::rotate270(&self.0),
            _ => self.0,
        })
    }

    pub(crate) fn jpeg(&self, quality: u8) -> Vec<u8> {
        self.jpeg_with(quality, false)
    }

    /// With tables of its own, as the usual ones would be a fifth of it.
    pub(crate) fn small_jpeg(&self, quality: u8) -> Vec<u8> {
        self.jpeg_with(quality, true)
    }

    fn jpeg_with(&self, quality: u8, has_own_tables: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        let (width, height) = (self.0.width() as u16, self.0.height() as u16);
        let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, quality);
        encoder.set_optimized_huffman_tables(has_own_tables);
        encoder
            .encode(&self.0, width, height, jpeg_encoder::ColorType::Rgb)
            .expect("no side is 0 or over 65,535, and memory takes every write");
        bytes
    }

    pub(crate) fn encode(&self, format: StillFormat) -> Vec<u8> {
        let format = match format {
            StillFormat::Jpeg => return self.jpeg(90),
            StillFormat::Png => ImageFormat::Png,
            StillFormat::Tiff => ImageFormat::Tiff,
        };
        let mut bytes = Cursor::new(Vec::new());
        self.0.write_to(&mut bytes, format).expect("both formats take RGB, and memory every write");
        bytes.into_inner()
    }
}
