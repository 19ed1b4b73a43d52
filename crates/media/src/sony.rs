//! Sony's real-time metadata track and clip XML.

use crate::bytes::{array_at, smpte_timecode, text, u16_at};
use crate::{Created, Metadata, Rate, Timecode, TimecodeOrigin, camera_name, xml};

/// Takes timecode and camera from the first sample of an `rtmd` track.
pub(crate) fn read_rtmd(sample: &[u8], metadata: &mut Metadata) {
    let rate = metadata.video.as_ref().and_then(|video| video.rate);
    if metadata.timecode.is_none() {
        metadata.set_timecode(rate.and_then(|it| rtmd_timecode(sample, it)), TimecodeOrigin::Rtmd);
    }
    if metadata.camera.is_none() {
        // The attribute holds the model and then the serial number.
        let attributes = camera_attributes(sample);
        let model = attributes.as_deref().and_then(|text| text.split_whitespace().next());
        metadata.camera = model.and_then(|model| camera_name(Some("Sony"), Some(model)));
    }
}

fn rtmd_timecode(sample: &[u8], rate: Rate) -> Option<Timecode> {
    let [hours, minutes, seconds, drop_frame, frames] = array_at(sample, 13)?.map(u32::from);
    Timecode::from_label([hours, minutes, seconds, frames], rate, drop_frame != 0)
}

/// After its header a sample is a run of SMPTE RDD 18 sets: a 16-byte key, a 4-byte length, then
/// items of a 2-byte tag and a 2-byte length.
fn camera_attributes(sample: &[u8]) -> Option<String> {
    const SET_KEY_START: u16 = 0x060E;
    const CAMERA_ATTRIBUTES: u16 = 0x8114;
    let mut at = usize::from(u16_at(sample, 0)?);
    loop {
        let (tag, length) = (u16_at(sample, at)?, usize::from(u16_at(sample, at + 2)?));
        match tag {
            SET_KEY_START => at += 20,
            CAMERA_ATTRIBUTES => return text(sample.get(at + 4..at + 4 + length)?),
            _ => at += 4 + length,
        }
    }
}

/// Takes capture time, camera, lens, gamma and timecode from Sony's `NonRealTimeMeta` XML.
pub fn read_clip_xml(xml: &str, metadata: &mut Metadata) {
    let Some(elements) = xml::elements(xml) else { return };
    let attribute = |element: &str, name: &str| {
        let found = elements.iter().find(|it| it.name == element)?;
        text(found.attribute(name)?.as_bytes())
    };
    let item = |name: &str| {
        let found = elements.iter().find(|it| it.attribute("name") == Some(name))?;
        text(found.attribute("value")?.as_bytes())
    };
    let created = attribute("CreationDate", "value");
    let created = created.and_then(|text| Created::parse(&text, "NonRealTimeMeta/CreationDate"));
    metadata.created = created.or(metadata.created.take());
    // Where there are both, the device is the recorder.
    let camera = ["Camera", "Device"].into_iter().find_map(|element| {
        camera_name(
            attribute(element, "manufacturer").as_deref(),
            attribute(element, "modelName").as_deref(),
        )
    });
    metadata.camera = camera.or(metadata.camera.take());
    let ltc = attribute("LtcChange", "value").and_then(|it| u32::from_str_radix(&it, 16).ok());
    let frames = attribute("Duration", "value").and_then(|it| it.parse().ok());
    let timecode = ltc.and_then(|ltc| decide_timecode(ltc.to_be_bytes(), frames, metadata));
    if timecode != metadata.timecode {
        let overruled = metadata.standard_timecode();
        metadata.set_timecode(timecode, TimecodeOrigin::SonyXml { overruled });
    }
    metadata.add_details([
        ("Lens", attribute("Lens", "modelName")),
        ("Gamma", item("CaptureGammaEquation")),
        ("Gamut", item("CaptureColorPrimaries")),
        ("ISO", item("ISOSensitivity")),
        ("White balance", item("WhiteBalance").map(|kelvin| kelvin + "K")),
    ]);
}

/// The timecode of an `LtcChange`, in XML that describes a clip of `xml_frames`.
///
/// It beats the clip's own, as cameras leave the `rtmd` flag at 0 on drop-frame clips. Above 30 frames
/// a second it counts pairs, so where the clip's own counts every frame, it is put at that rate.
fn decide_timecode(ltc: [u8; 4], xml_frames: Option<u64>, metadata: &Metadata) -> Option<Timecode> {
    const DROP_FRAME: u8 = 0x40;
    let video = metadata.video.as_ref()?;
    let Some(own) = metadata.timecode else { return smpte_timecode(ltc, video.rate?) };
    let stated = smpte_timecode(ltc, own.rate())?;
    let step = i64::from(own.label_fps() / stated.label_fps());
    let frame_of = |timecode: Timecode| i64::from(timecode.frame()) * step;

    // With the clip's own flag, the two counts show whether the labels are the same.
    let mut alike = ltc;
    alike[0] = ltc[0] & !DROP_FRAME | if own.is_drop_frame() { DROP_FRAME } else { 0 };
    let in_pair = i64::from(own.frame()) - frame_of(smpte_timecode(alike, own.rate())?);
    let in_pair = match (0..step).contains(&in_pair) {
        true => in_pair,
        // A trimmed copy starts later than the recording that the XML describes.
        false if xml_frames.is_some_and(|frames| Some(frames) != video.frames) => return None,
        false => 0,
    };
    Timecode::new(frame_of(stated) + in_pair, own.rate(), stated.is_drop_frame())
}
