//! A RED metadata directory: entries of a length, a tag and a value.

use crate::bytes::{text, u16_at, u32_at};
use crate::limits::MAX_CHILD_BOXES;
use crate::{Created, Metadata, Rate, Timecode, TimecodeOrigin, camera_name};

fn entries(mut directory: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (entry, rest) = directory.split_at_checked(u16_at(directory, 0)?.into())?;
        directory = rest;
        Some((u16_at(entry, 2)?, &entry[4..]))
    })
    .take(MAX_CHILD_BOXES)
}

pub(super) fn describe(directory: &[u8], metadata: &mut Metadata) {
    let value = |wanted| entries(directory).find(|&(tag, _)| tag == wanted).map(|(_, value)| value);
    let words = |tag| text(value(tag)?);
    let whole = |tag| u16_at(value(tag)?, 0).filter(|&number| number > 0);
    let float =
        |tag| u32_at(value(tag)?, 0).map(f32::from_bits).filter(|it| it.is_normal() && *it > 0.0);
    let rate = metadata.video.as_ref().and_then(|video| video.rate);

    let timecode = words(0x1001).and_then(|label| Timecode::parse(&label, rate?));
    metadata.set_timecode(timecode, TimecodeOrigin::RawHeader);
    metadata.reel = words(0x101A).map(|reel| words(0x1019).unwrap_or_default() + &reel);
    // Older cameras give only their network name, which is the model unless someone changed it.
    let model = words(0x10A0).or_else(|| words(0x1071));
    metadata.camera =
        model.and_then(|it| camera_name(Some("RED"), Some(&it))).or(metadata.camera.take());
    let clock = words(0x1023).zip(words(0x1024)).or_else(|| {
        words(0x1005)?.split_at_checked(8).map(|(date, time)| (date.into(), time.into()))
    });
    metadata.created =
        clock.and_then(|(date, time)| Created::parse(&format!("{date}T{time}"), "R3D"));

    let sensor_rate = float(0x2066).and_then(|fps| Rate::new((fps * 1000.0).round() as u64, 1000));
    metadata.add_details([
        ("Edge code", words(0x1000)),
        ("Format", words(0x1086)),
        ("Compression", words(0x10BE)),
        ("Scene", words(0x107D)),
        ("Take", words(0x107E)),
        ("Lens", words(0x1070)),
        ("ISO", whole(0x403B).map(|iso| iso.to_string())),
        ("Iris", whole(0x406A).map(|tenths| format!("f{}", f32::from(tenths) / 10.0))),
        ("Focal length", whole(0x406B).map(|mm| format!("{mm}mm"))),
        ("White balance", float(0x200D).map(|kelvin| format!("{kelvin:.0}K"))),
        ("Shutter", float(0x2008).map(|microseconds| format!("1/{:.0}", 1e6 / microseconds))),
        (
            "Sensor rate",
            sensor_rate.map(Rate::tidied).filter(|&it| Some(it) != rate).map(Rate::label),
        ),
    ]);
}
