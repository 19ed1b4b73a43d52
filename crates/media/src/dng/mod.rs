//! DNG frames, after Adobe's DNG 1.6 and CinemaDNG 1.1 specifications.

mod layout;
mod tiff;

use std::io::{Read, Seek};

pub use layout::{Calibration, Layout};

use self::tiff::Directory;
use crate::bytes::smpte_timecode;
use crate::window::Window;
use crate::{Created, Metadata, Rate, Result, TimecodeOrigin, Video, camera_name};

const MAKE: u16 = 271;
const MODEL: u16 = 272;
const ORIENTATION: u16 = 274;
const DATE_TIME: u16 = 306;
const EXIF: u16 = 34_665;
const ISO: u16 = 34_855;
const DATE_TIME_ORIGINAL: u16 = 36_867;
const LENS_MODEL: u16 = 42_036;
const UNIQUE_CAMERA_MODEL: u16 = 50_708;
const TIME_CODES: u16 = 51_043;
const FRAME_RATE: u16 = 51_044;
const REEL_NAME: u16 = 51_081;

/// The rate of a sequence that has a timecode but gives no rate.
const USUAL_FPS: u64 = 24;

/// Describes one frame, or returns `None` if the file is not TIFF.
///
/// A still has no rate.
pub fn read(mut input: impl Read + Seek) -> Result<Option<Metadata>> {
    let file = &mut Window::new(&mut input)?;
    let Some(tags) = Directory::first(file)? else { return Ok(None) };
    let mut metadata = Metadata { container: "dng".into(), ..Metadata::default() };

    let label = tags.bytes(file, TIME_CODES)?;
    let mut rate = tags
        .array(file, FRAME_RATE)?
        .and_then(|[fps]| Rate::new((fps * 1e6).round() as u64, 1_000_000));
    if rate.is_none() && label.is_some() {
        rate = Rate::new(USUAL_FPS, 1);
        metadata
            .warnings
            .push(format!("its frames give no rate, so {USUAL_FPS} a second is assumed"));
    }
    let mut video = Video {
        codec: "cinemadng".into(),
        rate: rate.map(Rate::tidied),
        frames: Some(1),
        ..Video::default()
    };
    let timecode = label.and_then(|label| smpte_timecode(label, video.rate?));
    metadata.set_timecode(timecode, TimecodeOrigin::RawHeader);
    (video.rotation, video.mirrored) = match tags.count(file, ORIENTATION)? {
        Some(code @ 1..=8) => {
            ([0, 180, 180, 0, 90, 90, 270, 270][code - 1], [2, 4, 5, 7].contains(&code))
        }
        _ => (0, false),
    };
    let layout = Layout::within(file, &tags)?;
    [video.width, video.height] = layout.picture.map(|side| side.len() as u32);
    video.bit_depth = layout.bits.try_into().ok();
    metadata.cut_short = layout.tiles.iter().any(|tile| tile.end as u64 > file.file_bytes);
    metadata.video = Some(video);
    if layout.calibration.neutral.is_none() {
        metadata
            .warnings
            .push("it records no usable white balance, so its colour is estimated".into());
    }

    let [make, model, unique] =
        [MAKE, MODEL, UNIQUE_CAMERA_MODEL].map(|tag| tags.text(file, tag).ok().flatten());
    metadata.camera = camera_name(make.as_deref(), model.or(unique).as_deref());
    metadata.reel = tags.text(file, REEL_NAME)?;
    let exif = tags.count(file, EXIF)?.and_then(|offset| tags.other(file, offset as u64).ok());
    let exif = exif.as_ref().unwrap_or(&tags);
    let clock = exif.text(file, DATE_TIME_ORIGINAL)?.or(tags.text(file, DATE_TIME)?);
    metadata.created =
        clock.and_then(|clock| Created::parse(&clock.replacen(':', "-", 2), "DateTime"));
    let iso = exif.count(file, ISO)?.filter(|&iso| iso > 0).map(|iso| iso.to_string());
    metadata.add_details([("ISO", iso), ("Lens", exif.text(file, LENS_MODEL)?)]);
    Ok(Some(metadata))
}
