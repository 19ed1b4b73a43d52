//! What the index holds for each clip. Catalogs store entries too: see `block.rs` before changing one.

use std::collections::HashMap;
use std::path::Path;

use foldhash::fast::RandomState;
use rushes_media::Metadata;
use serde::{Deserialize, Serialize};

use super::pairs::Pairs;
use super::places::{Place, Places};
use crate::ids::{ClipId, DriveId, SourceId};
use crate::status::Status;
use crate::text::fold;

/// Facts that are true or not, as bits. Those up to `HAS_TIMECODE` are stored, so they never change.
pub(super) mod traits {
    pub(crate) const VERTICAL: u16 = 1;
    pub(crate) const HORIZONTAL: u16 = 1 << 1;
    pub(crate) const HDR: u16 = 1 << 2;
    pub(crate) const INTERLACED: u16 = 1 << 3;
    pub(crate) const VARIABLE_RATE: u16 = 1 << 4;
    pub(crate) const RAW: u16 = 1 << 5;
    pub(crate) const HAS_AUDIO: u16 = 1 << 6;
    pub(crate) const HAS_VIDEO: u16 = 1 << 7;
    pub(crate) const HAS_TIMECODE: u16 = 1 << 8;
    pub(crate) const HAS_LOCATION: u16 = 1 << 9;
    pub(crate) const CORRECTED: u16 = 1 << 10;
    pub(crate) const HAS_KEYWORD: u16 = 1 << 11;
    pub(crate) const HAS_NOTE: u16 = 1 << 12;
    pub(crate) const HAS_MARKER: u16 = 1 << 13;
    pub(crate) const HAS_SELECT: u16 = 1 << 14;
    pub(crate) const HAS_PROXY: u16 = 1 << 15;
}

pub(crate) fn traits_of(metadata: &Metadata) -> u16 {
    let bit = |is_set: bool, bit: u16| if is_set { bit } else { 0 };
    let picture = metadata.video.as_ref().map_or(0, |video| {
        let (width, height) = video.display_size();
        let is_raw = ["prores_raw", "braw", "redcode", "cinemadng"].contains(&&*video.codec);
        traits::HAS_VIDEO
            | bit(height > width, traits::VERTICAL)
            | bit(width > height, traits::HORIZONTAL)
            | bit(video.colour.hdr().is_some(), traits::HDR)
            | bit(video.is_interlaced(), traits::INTERLACED)
            | bit(video.variable_rate, traits::VARIABLE_RATE)
            | bit(is_raw, traits::RAW)
    });
    picture
        | bit(!metadata.audio.is_empty() || metadata.has_unread_audio, traits::HAS_AUDIO)
        | bit(metadata.timecode.is_some(), traits::HAS_TIMECODE)
}

/// The metadata that plain words find, folded, a line for each field.
pub(crate) fn words_of(metadata: &Metadata) -> String {
    let codec = metadata.video.as_ref().map(|video| video.codec.as_str());
    let timecode = metadata.timecode.map(|timecode| timecode.to_string());
    let details = ["Title", "Comment", "Scene", "Take", "Lens", "Project"]
        .map(|name| metadata.details.get(name).map(String::as_str));
    let fields = [codec, metadata.camera.as_deref(), metadata.reel.as_deref(), timecode.as_deref()];
    let tracks = metadata.track_names().iter().map(String::as_str);
    fold(&fields.into_iter().chain(details).flatten().chain(tracks).collect::<Vec<_>>().join("\n"))
}

/// The number of a text in [`Labels`]. 0 is no text.
pub(super) type Label = u32;

/// Texts that many clips share, such as cameras, so that each is matched and ranked only once.
#[derive(Debug)]
pub(super) struct Labels {
    /// Each as written and as folded.
    pub(super) texts: Vec<(String, String)>,
    numbers: HashMap<String, Label, RandomState>,
}

impl Default for Labels {
    fn default() -> Self {
        Self { texts: vec![Default::default()], numbers: HashMap::default() }
    }
}

impl Labels {
    pub(super) fn number(&mut self, text: Option<&str>) -> Label {
        let Some(text) = text else { return 0 };
        self.numbers.get(text).copied().unwrap_or_else(|| {
            let number = self.texts.len() as Label;
            self.texts.push((text.into(), fold(text)));
            self.numbers.insert(text.into(), number);
            number
        })
    }
}

/// A folder that holds clips.
#[derive(Debug)]
pub(super) struct Folder {
    pub(super) source: SourceId,
    pub(super) source_online: bool,
    pub(super) drive: DriveId,
    /// Its absolute path, with `/` between names and at the end.
    pub(super) path: String,
    /// Its path from the source's own name down, folded. What lies above would match every clip.
    pub(super) words: String,
    /// Of `words`.
    pub(super) pairs: Pairs,
    /// Its place among all folders in order of path.
    pub(super) rank: u32,
}

impl Folder {
    /// `relative` is empty, or ends in `/`.
    pub(super) fn new(source: SourceId, root: &Path, relative: &[u8]) -> Self {
        let root = root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let root = root.trim_end_matches('/');
        let path = format!("{root}/{}", String::from_utf8_lossy(relative));
        let words = fold(&path[root.rfind('/').unwrap_or(0)..]);
        Self {
            source,
            source_online: false,
            drive: 0,
            path,
            pairs: Pairs::of(&words),
            words,
            rank: 0,
        }
    }
}

/// A part of a log that has a filter of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Part {
    Keyword,
    Collection,
    Scene,
    Take,
    Note,
    Mark,
    /// How it was synced, and how surely.
    Sync,
}

/// Most clips have none, and pay only for the pointer.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Logged {
    pub(super) labels: Vec<(Part, Label)>,
    /// Folded.
    pub(super) texts: Vec<(Part, String)>,
}

/// A number that is not known is NaN, which no comparison matches.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) id: ClipId,
    /// The name of each copy, then the clip's words, a line each.
    pub(super) text: String,
    /// Of `text`.
    pub(super) pairs: Pairs,
    pub(super) places: Places,
    pub(super) logged: Option<Box<Logged>>,
    pub(super) is_unreadable: bool,
    pub(super) has_lost_copy: bool,
    pub(super) traits: u16,
    /// The digits of the last day on which a copy was found sound, in UTC, or 0.
    pub(super) verified_on: u32,
    pub(super) codec: Label,
    pub(super) camera: Label,
    pub(super) reel: Label,
    pub(super) long_side_px: f32,
    pub(super) short_side_px: f32,
    pub(super) fps: f32,
    pub(super) duration_s: f32,
    pub(super) bit_depth: f32,
    pub(super) audio_channels: f32,
    pub(super) rating: f32,
    /// In degrees, and so to within a metre.
    pub(super) latitude: f32,
    pub(super) longitude: f32,
    pub(super) size_bytes: f64,
    /// The digits of the date and time, as in `20240309140211`.
    pub(super) created: f64,
    /// Likewise for the timecode.
    pub(super) timecode: f64,
}

impl Entry {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.text.split('\n').take(self.places.len())
    }

    /// Its text from the name of one copy on.
    pub(super) fn text_from(&self, copy: usize) -> &str {
        &self.text[self.names().take(copy).map(|name| name.len() + 1).sum()..]
    }

    pub(super) fn status(&self, folders: &[Folder]) -> Status {
        let status_at = |place: &Place| {
            let online = folders[place.folder as usize].source_online;
            let status =
                Status::of(place.is_present, online, self.is_unreadable || place.is_damaged());
            (!place.is_present, place.is_damaged(), status)
        };
        self.places.iter().map(status_at).min().map_or(Status::Missing, |(.., status)| status)
    }
}

/// A quantity that can be compared and sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    /// The width of the 16:9 picture that holds the clip, so that 1440x1080 counts as 1080.
    Resolution,
    /// Both sides in one number, whichever way up the clip is.
    ExactSize,
    Fps,
    Duration,
    BitDepth,
    AudioChannels,
    Rating,
    Size,
    Created,
    Timecode,
    Copies,
    /// As `Created` is.
    VerifiedOn,
}

impl Measure {
    pub(super) fn exact_size(long_side_px: f64, short_side_px: f64) -> f64 {
        long_side_px * 65_536.0 + short_side_px
    }

    pub(super) fn of(self, entry: &Entry) -> f64 {
        match self {
            Self::Resolution => entry.long_side_px.max(entry.short_side_px * 16.0 / 9.0).into(),
            Self::ExactSize => {
                Self::exact_size(entry.long_side_px.into(), entry.short_side_px.into())
            }
            Self::Fps => entry.fps.into(),
            Self::Duration => entry.duration_s.into(),
            Self::BitDepth => entry.bit_depth.into(),
            Self::AudioChannels => entry.audio_channels.into(),
            Self::Rating => entry.rating.into(),
            Self::Size => entry.size_bytes,
            Self::Created => entry.created,
            Self::Timecode => entry.timecode,
            Self::Copies => entry.places.iter().filter(|place| place.is_sound()).count() as f64,
            Self::VerifiedOn if entry.verified_on == 0 => f64::NAN,
            Self::VerifiedOn => f64::from(entry.verified_on) * 1e6,
        }
    }
}
