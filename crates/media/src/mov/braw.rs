//! What Blackmagic RAW adds to QuickTime: clip tags, and a `bmdf` box in front of each frame.

use super::atom::box_in;
use super::tags::Tags;
use crate::bytes::{text, u32_at};
use crate::{Created, Metadata, Rate, Ratio, Video};

/// The most that a `bmdf` box is known to take.
pub(super) const FRAME_TAG_BYTES: usize = 4096;

pub(super) fn describe(tags: &Tags, first_frame: &[u8], metadata: &mut Metadata) {
    let Some(video) = &mut metadata.video else { return };
    video.profile = tags.first(&["braw_compression_ratio"]).map(Into::into);
    crop(tags, video);
    // A display matrix that turns it too says the same thing again.
    if video.rotation == 0
        && let Some(degrees) = tags.first(&["rotation"]).and_then(|it| it.parse::<f64>().ok())
    {
        video.rotation = ((degrees / 90.0).round() as i32).rem_euclid(4) as u16 * 90;
    }
    let squeeze =
        tags.first(&["anamorphic"]).and_then(|text| text.trim_end_matches('x').parse::<f64>().ok());
    if let Some(squeeze @ 1.0..=4.0) =
        squeeze.filter(|_| tags.first(&["anamorphic_enable"]) == Some("1"))
    {
        video.pixel_aspect =
            Ratio::new((squeeze * 100.0).round() as u64, 100).unwrap_or(Ratio::ONE);
    }

    let frame = box_in(first_frame, b"bmdf").unwrap_or_default();
    let number = |kind| u32_at(box_in(frame, kind)?, 0).filter(|&number| number > 0);
    let words = |kind| text(box_in(frame, kind)?);
    let sensor_rate = box_in(frame, b"srte")
        .and_then(|it| Rate::new(u32_at(it, 0)?.into(), u32_at(it, 4)?.into()));
    let details = [
        ("ISO", number(b"isoe").map(|iso| iso.to_string())),
        ("White balance", number(b"wkel").map(|kelvin| format!("{kelvin}K"))),
        ("Shutter", words(b"shtv")),
        ("Iris", words(b"aptr")),
        ("Focal length", words(b"fcln")),
        ("Sensor rate", sensor_rate.filter(|&rate| Some(rate) != video.rate).map(Rate::label)),
        ("Gamma", tags.first(&["viewing_gamma"]).map(Into::into)),
    ];
    metadata.add_details(details);

    if metadata.created.is_none() {
        let midnight = |date: &str| {
            Created::parse(&format!("{}T00:00", date.replace(':', "-")), "date_recorded")
        };
        metadata.created = tags.first(&["date_recorded"]).and_then(midnight);
    }
    if tags.first(&["multicard_volume_count"]).is_some_and(|count| !["0", "1"].contains(&count)) {
        metadata.warnings.push(
            "it was recorded to two cards at once, and this file may hold only some of its frames"
                .into(),
        );
    }
}

fn crop(tags: &Tags, video: &mut Video) -> Option<()> {
    let pair = |key| {
        let (across, down) = tags.first(&[key])?.split_once(' ')?;
        Some((across.parse::<u16>().ok()?.into(), down.parse::<u16>().ok()?.into()))
    };
    let fits = |&(width, height): &(u32, u32)| {
        (1..=video.width).contains(&width) && (1..=video.height).contains(&height)
    };
    (video.width, video.height) = pair("crop_size").filter(fits)?;
    video.crop_origin = pair("crop_origin");
    Some(())
}
