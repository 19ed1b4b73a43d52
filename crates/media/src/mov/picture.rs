//! A picture track's sample description.

use super::atom::{Kind, box_in};
use super::track::Track;
use crate::bytes::{text, u16_at, u32_at};
use crate::codec::{self, Sequence, audio::read_descriptor};
use crate::{Colour, FieldOrder, Ratio, StreamId, Video};

/// The fixed part of a visual sample entry, after which its boxes follow.
const FIXED_BYTES: usize = 78;
const DEPTH_AT: usize = 74;

/// Those in its sample entry.
pub(super) fn boxes_of(track: &Track) -> &[u8] {
    track.description.get(FIXED_BYTES..).unwrap_or_default()
}

/// Describes the picture, and says whether the description is complete. It is not when the codec
/// is one we do not know, or when only the frames themselves tell the field order.
pub(super) fn describe(track: &Track) -> (Video, bool) {
    let entry = &track.description[..];
    let boxes = boxes_of(track);
    let known = identify(track.format, boxes);
    let is_known = known.is_some();
    let (codec, sequence) = known.map(|(codec, s)| (codec.to_owned(), s)).unwrap_or_else(|| {
        (text(&track.format).unwrap_or_else(|| "unknown".into()), Sequence::default())
    });

    let side = |at| u16_at(entry, at).map_or(0, u32::from);
    let declared = (side(24), side(26));
    let is_padded = sequence.size.is_some_and(|coded| is_padding(declared, coded));
    let (width, height) = sequence.size.filter(|_| !is_padded).unwrap_or(declared);
    let fields = box_in(boxes, b"fiel").and_then(field_order);
    let colour = box_in(boxes, b"colr").and_then(colour_box).unwrap_or_default();
    let coded_aspect = sequence.pixel_aspect.filter(|&aspect| aspect != Ratio::ONE);
    let video = Video {
        stream: StreamId::Track(track.id),
        codec,
        profile: sequence.profile.map(str::to_owned),
        width,
        height,
        crop_origin: is_padded.then_some((0, 0)),
        pixel_aspect: (box_in(boxes, b"pasp").and_then(aspect_box).or(coded_aspect))
            .or_else(|| aspect_from_shown_size(track, declared))
            .unwrap_or(Ratio::ONE),
        timescale: track.clock.timescale,
        field_order: fields.unwrap_or_default(),
        bit_depth: sequence.bit_depth,
        colour: sequence.colour.or(colour),
        has_alpha: matches!(&track.format, b"ap4h" | b"ap4x") && side(DEPTH_AT) == 32,
        has_clean_aperture: box_in(boxes, b"clap").is_some_and(|it| is_aperture(it, declared)),
        ..Video::default()
    };
    (video, is_known && (fields.is_some() || !sequence.interlaced))
}

/// Some encoders fill a picture out to whole blocks, and leave it to the container to say so. A
/// greater difference is no crop: old files give the size at which to show the picture there.
fn is_padding(declared: (u32, u32), coded: (u32, u32)) -> bool {
    const BLOCK_PX: u32 = 16;
    let fits = |declared: u32, coded: u32| {
        declared <= coded && declared.div_ceil(BLOCK_PX) == coded.div_ceil(BLOCK_PX)
    };
    declared != coded && fits(declared.0, coded.0) && fits(declared.1, coded.1)
}

/// Many writers give the whole picture as its clean aperture.
fn is_aperture(clap: &[u8], whole: (u32, u32)) -> bool {
    let side = |at| u32_at(clap, at)?.checked_div(u32_at(clap, at + 4)?);
    side(0).zip(side(8)) != Some(whole)
}

fn identify(format: Kind, boxes: &[u8]) -> Option<(&'static str, Sequence)> {
    let plain = |codec, profile, bit_depth| {
        Some((codec, Sequence { profile, bit_depth: Some(bit_depth), ..Sequence::default() }))
    };
    match &format {
        b"avc1" | b"avc3" => Some(("h264", codec::h264::read_record(box_in(boxes, b"avcC")?)?)),
        b"hvc1" | b"hev1" | b"dvh1" | b"dvhe" => {
            Some(("hevc", codec::hevc::read_record(box_in(boxes, b"hvcC")?)?))
        }
        // AV1 repeats its colour tags only in the frames when `colr` is absent.
        b"av01" => box_in(boxes, b"colr").and(Some(("av1", codec::av1(box_in(boxes, b"av1C")?)?))),
        b"vp09" => Some(("vp9", codec::vp9(box_in(boxes, b"vpcC")?)?)),
        b"apco" => plain("prores", Some("422 Proxy"), 10),
        b"apcs" => plain("prores", Some("422 LT"), 10),
        b"apcn" => plain("prores", Some("422"), 10),
        b"apch" => plain("prores", Some("422 HQ"), 10),
        b"ap4h" => plain("prores", Some("4444"), 12),
        b"ap4x" => plain("prores", Some("4444 XQ"), 12),
        b"aprn" => plain("prores_raw", None, 12),
        b"aprh" => plain("prores_raw", Some("HQ"), 12),
        [b'b', b'r', ..] => plain("braw", None, 12),
        b"s263" | b"h263" => plain("h263", None, 8),
        b"jpeg" | b"mjpa" => plain("mjpeg", None, 8).map(|(codec, sequence)| {
            (codec, Sequence { colour: Colour::from_codes([0, 0, 5], true), ..sequence })
        }),
        // XDCAM HD422 and IMX.
        [b'x', b'd', b'5', _] | [b'm', b'x', ..] => {
            box_in(boxes, b"fiel").and(plain("mpeg2video", Some("4:2:2"), 8))
        }
        [b'x', b'd', ..] | [b'h', b'd', b'v', _] => {
            box_in(boxes, b"fiel").and(plain("mpeg2video", None, 8))
        }
        b"mp4v" => {
            const MPEG4_VISUAL: u8 = 0x20;
            let (object_type, _) = read_descriptor(box_in(boxes, b"esds")?)?;
            plain("mpeg4", None, 8).filter(|_| object_type == MPEG4_VISUAL)
        }
        _ => None,
    }
}

/// Apple's Technical Note 2162: 1 and 9 put the top field first in time, 6 and 14 the bottom.
fn field_order(fiel: &[u8]) -> Option<FieldOrder> {
    match fiel {
        [1, ..] => Some(FieldOrder::Progressive),
        [2, 1 | 9, ..] => Some(FieldOrder::TopFirst),
        [2, 6 | 14, ..] => Some(FieldOrder::BottomFirst),
        _ => None,
    }
}

fn colour_box(colr: &[u8]) -> Option<Colour> {
    let full_range = match colr.get(..4)? {
        b"nclx" => colr.get(10)? & 0x80 != 0,
        b"nclc" => false,
        _ => return None,
    };
    let codes = [u16_at(colr, 4)?, u16_at(colr, 6)?, u16_at(colr, 8)?];
    Some(Colour::from_codes(codes.map(u32::from), full_range))
}

fn aspect_box(pasp: &[u8]) -> Option<Ratio> {
    Ratio::new(u32_at(pasp, 0)?.into(), u32_at(pasp, 4)?.into())
}

/// Old QuickTime files say that they are anamorphic only by being shown at another size.
fn aspect_from_shown_size(track: &Track, stored: (u32, u32)) -> Option<Ratio> {
    let [shown_width, shown_height] = [track.shown_size.0, track.shown_size.1].map(u64::from);
    let is_just_turned =
        (shown_height >> 16, shown_width >> 16) == (stored.0.into(), stored.1.into());
    Ratio::new(shown_width * u64::from(stored.1), shown_height * u64::from(stored.0))
        .filter(|_| !is_just_turned)
}
