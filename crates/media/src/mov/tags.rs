//! Text tags: QuickTime user data (`udta`) and keyed or iTunes metadata (`meta`).

use std::collections::HashMap;

use super::atom::{Atom, boxes_in};
use crate::bytes::{text, u16_at, u32_at, u64_at};
use crate::proxy::{CONVERTED_FROM, MAKER, SEAL_KEY};
use crate::window::Window;
use crate::{Created, Metadata, Position, Result, camera_name};

/// Enough for any text. Larger items are cover art and LUTs.
const ITEM_BYTES: usize = 4096;

const CAPTURE_TIME: [&str; 3] = ["com.apple.quicktime.creationdate", "©day", "date"];
#[rustfmt::skip]
const MAKE: &[&str] = &[
    "com.apple.proapps.manufacturer", "com.apple.quicktime.make", "com.android.manufacturer",
    "©mak", "make", "manufacturer",
];
#[rustfmt::skip]
const MODEL: &[&str] = &[
    "com.apple.proapps.modelname", "com.apple.quicktime.model", "com.android.model", "©mod", "©mdl",
    "model", "camera_type", "com.arri.camera.CameraModel", "CNMN", "MINF",
];
const REEL: &[&str] = &["com.apple.proapps.reel", "reel_name"];
#[rustfmt::skip]
const DETAILS: &[(&str, &[&str])] = &[
    ("Comment", &["comment", "©cmt", "com.apple.quicktime.comment"]),
    ("Title", &["title", "©nam", "com.apple.quicktime.title"]),
    ("Scene", &["com.apple.proapps.scene", "scene"]),
    ("Take", &["com.apple.proapps.shot", "take"]),
    ("Lens", &["org.smpte.rdd18.lens.lensmodel", "lens_type"]),
    ("Iris", &["org.smpte.rdd18.lens.irisfnumber"]),
    ("ISO", &["org.smpte.rdd18.camera.isosensitivity"]),
    ("Shutter", &["org.smpte.rdd18.camera.shutterspeed_angle"]),
    ("White balance", &["org.smpte.rdd18.camera.whitebalance"]),
    ("Recorder", &["com.apple.proapps.image.{TIFF}.Model"]),
    ("Location", &["com.apple.quicktime.location.ISO6709", "©xyz", "loci", "location"]),
];

/// Text by key. The first value of a key wins.
#[derive(Default)]
pub(super) struct Tags(HashMap<String, String>);

impl Tags {
    fn insert(&mut self, key: String, value: Option<String>) {
        if let Some(value) = value {
            self.0.entry(key).or_insert(value);
        }
    }

    pub(super) fn first(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|&key| self.0.get(key)).map(String::as_str)
    }

    pub(super) fn read_user_data(&mut self, file: &mut Window<'_>, udta: Atom) -> Result<()> {
        let items = udta.children(file)?;
        for &item in &items.atoms {
            match &item.kind {
                b"GPMF" => self.insert("MINF".into(), gopro_model(item.head(file, ITEM_BYTES)?)),
                b"loci" => self.insert("loci".into(), location(item.head(file, ITEM_BYTES)?)),
                b"CNMN" | [0xA9, ..] => {
                    self.insert(latin1(&item.kind), user_text(item.head(file, ITEM_BYTES)?));
                }
                _ => {}
            }
        }
        items.find(b"meta").map_or(Ok(()), |meta| self.read_meta(file, meta))
    }

    pub(super) fn read_meta(&mut self, file: &mut Window<'_>, meta: Atom) -> Result<()> {
        let children = past_version(file, meta)?.children(file)?;
        let mut keys = Vec::new();
        if let Some(list) = children.find(b"keys") {
            let list = list.content(file)?.get(8..).unwrap_or_default();
            keys.extend(boxes_in(list).map(|(_, name)| text(name).unwrap_or_default()));
        }
        let Some(items) = children.find(b"ilst") else { return Ok(()) };
        for item in items.children(file)?.atoms {
            let number = u32::from_be_bytes(item.kind) as usize;
            let key = keys.get(number.wrapping_sub(1)).cloned();
            let value = item_text(item.head(file, ITEM_BYTES)?);
            self.insert(key.unwrap_or_else(|| latin1(&item.kind)), value);
        }
        Ok(())
    }

    /// Fills in what the tags say. A maker's time that has a zone beats the container's own.
    pub(super) fn describe(&self, metadata: &mut Metadata) {
        let time = |key: &str| Created::parse(self.0.get(key)?, key);
        let times: Vec<Created> = CAPTURE_TIME.into_iter().filter_map(time).collect();
        let zoned = times.iter().find(|time| time.offset_s.is_some());
        metadata.created = zoned.or(metadata.created.as_ref()).or(times.first()).cloned();
        metadata.camera = camera_name(self.first(MAKE), self.first(MODEL));
        metadata.reel = self.first(REEL).map(str::to_owned);
        for (name, keys) in DETAILS {
            metadata.details.extend(self.first(keys).map(|value| ((*name).into(), value.into())));
        }
        if self.first(&["artist", "©ART"]) == Some(MAKER) && self.first(&[SEAL_KEY]).is_none() {
            metadata.details.insert(CONVERTED_FROM.into(), "A proxy".into());
        }
    }
}

/// ISO's `meta` starts with a version word and QuickTime's does not.
pub(super) fn past_version(file: &mut Window<'_>, meta: Atom) -> Result<Atom> {
    let has_version = meta.head(file, 4)? == [0; 4];
    Ok(Atom { start: meta.start + if has_version { 4 } else { 0 }, ..meta })
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// The `data` box of an item as text, if it is UTF-8, a number or a pair of floats.
fn item_text(item: &[u8]) -> Option<String> {
    let value = item.get(16..item.len().min(u32_at(item, 0)? as usize))?;
    let float = |at| u32_at(value, at).map(f32::from_bits);
    match (&item[4..8], u32_at(item, 8)?) {
        (b"data", 1) => text(value),
        (b"data", 23) => Some(float(0)?.to_string()),
        (b"data", 24) => Some(f64::from_bits(u64_at(value, 0)?).to_string()),
        (b"data", 65..=67 | 74) => {
            let sign = i64::from(value.first()?.cast_signed() >> 7);
            Some(value.iter().fold(sign, |sum, &it| (sum << 8) | i64::from(it)).to_string())
        }
        (b"data", 70 | 71) => Some(format!("{} {}", float(0)?, float(4)?)),
        (b"data", 75..=78) => {
            Some(value.iter().fold(0, |sum, &it| (sum << 8) | u64::from(it)).to_string())
        }
        _ => None,
    }
}

/// Normally a length, a language and the text; DJI and Canon write the bare text.
fn user_text(item: &[u8]) -> Option<String> {
    if item.get(4..8) == Some(b"data") {
        return item_text(item);
    }
    text(item.get(4..4 + usize::from(u16_at(item, 0)?)).unwrap_or(item))
}

/// A version, a language, a name, a role, and then longitude and latitude in 16.16 fixed point
/// (3GPP TS 26.244, 8.2). FFmpeg writes it in MP4.
fn location(loci: &[u8]) -> Option<String> {
    let name = loci.get(6..)?;
    let name_bytes = match name {
        [0xFE, 0xFF, ..] => 2 * (name.chunks(2).position(|unit| unit == [0, 0])? + 1),
        _ => name.iter().position(|&byte| byte == 0)? + 1,
    };
    let degrees = |at| Some(f64::from(u32_at(name, name_bytes + at)?.cast_signed()) / 65_536.0);
    Some(Position::new(degrees(5)?, degrees(1)?)?.to_string())
}

/// GoPro's metadata is items of a key, a type, a size and a repeat count; `MINF` is the model.
fn gopro_model(gpmf: &[u8]) -> Option<String> {
    let item = &gpmf[gpmf.windows(5).position(|key| key == b"MINFc")?..];
    let model = text(item.get(8..8 + usize::from(*item.get(5)?) * usize::from(u16_at(item, 6)?))?)?;
    camera_name(Some("GoPro"), Some(&model))
}
