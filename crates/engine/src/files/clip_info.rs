//! A clip as scripts and the interface see it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rushes_catalog::{
    Clip, ClipId, ClipLabels, Location, LocationId, LostCopy, LutId, Mark, Proxy, SourceId, Status,
};
use rushes_media::{FieldOrder, Hdr, Metadata, Position};
use rushes_worker::storage::beside;
use rushes_worker::{Error, Worker};
use serde::Serialize;

use super::sound_info::SoundInfo;
use crate::error::reworded;

/// One clip, flat. `docs/command-line.md` describes each field; `None` is "not known".
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ClipInfo {
    pub id: Option<ClipId>,
    pub path: String,
    pub status: &'static str,
    pub codec: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub rotation: Option<u16>,
    pub frame_rate: Option<String>,
    pub frames: Option<u64>,
    pub duration_s: Option<f64>,
    pub audio_channels: Option<u32>,
    pub timecode: Option<String>,
    pub created: Option<String>,
    pub reel: Option<String>,
    pub camera: Option<String>,
    pub rating: Option<u8>,
    pub keywords: Vec<String>,
    pub thumbnail: Option<String>,
    pub proxy: Option<String>,
    pub error: Option<String>,
    pub size_bytes: Option<u64>,
    pub container: Option<String>,
    pub profile: Option<String>,
    pub pixel_aspect: Option<String>,
    pub mirrored: Option<bool>,
    pub variable_rate: Option<bool>,
    pub field_order: Option<&'static str>,
    pub bit_depth: Option<u8>,
    pub hdr: Option<&'static str>,
    pub colour_primaries: Option<&'static str>,
    pub colour_transfer: Option<&'static str>,
    pub colour_matrix: Option<&'static str>,
    pub full_range: Option<bool>,
    pub audio_tracks: Vec<AudioInfo>,
    pub timecode_rate: Option<String>,
    pub created_tag: Option<String>,
    pub details: BTreeMap<String, String>,
    pub locations: Vec<LocationInfo>,
    pub parts: usize,
    pub companions: Vec<String>,
    pub warnings: Vec<String>,
    pub no_picture: Option<String>,
    pub approximate_colour: bool,
    pub lut: Option<String>,
    pub lut_id: Option<LutId>,
    pub note: Option<String>,
    pub fields: BTreeMap<String, String>,
    pub marks: Vec<Mark>,
    pub collections: Vec<String>,
    pub found_at: Option<u64>,
    pub copy: Option<CopyInfo>,
    pub proxies: Vec<ProxyInfo>,
    pub lut_is_its_own: bool,
    pub thumbnail_is_old: bool,
    pub look: Option<String>,
    pub clock_rate: Option<String>,
    pub has_alpha: Option<bool>,
    #[cfg_attr(
        feature = "typescript",
        ts(type = "{ latitude: number, longitude: number } | null")
    )]
    pub position: Option<Position>,
    pub original: Option<ClipLabels>,
    pub suggested_reel: Option<String>,
    pub lost_copies: Vec<LostCopyInfo>,
    pub scene: Option<String>,
    pub take: Option<String>,
    pub circled: bool,
    pub track_names: Vec<String>,
    pub start_samples: Option<u64>,
    pub synced_sound: Option<SoundInfo>,
    pub unsynced_reason: Option<String>,
    pub synced_pictures: Vec<ClipId>,
}

/// One sound track.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct AudioInfo {
    pub codec: String,
    pub channels: u32,
    pub sample_rate_hz: u32,
}

/// One place where a clip lies.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct LocationInfo {
    pub path: String,
    pub status: &'static str,
    pub volume: String,
    #[cfg_attr(
        feature = "typescript",
        ts(type = "'verified' | 'recorded' | 'accepted' | 'disputed' | 'damaged' | null")
    )]
    pub verdict: Option<&'static str>,
    pub checked: Option<String>,
    pub xxh64: Option<String>,
}

/// A copy of a clip that has vanished.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct LostCopyInfo {
    pub path: String,
    pub volume: String,
    pub lost: Option<String>,
}

impl From<&LostCopy> for LostCopyInfo {
    fn from(copy: &LostCopy) -> Self {
        let path = text(&copy.source.root.join(&copy.relative_path));
        Self { path, volume: copy.source.drive(), lost: time_text(copy.lost_at_s) }
    }
}

fn time_text(since_1970_s: i64) -> Option<String> {
    jiff::Timestamp::from_second(since_1970_s).ok().map(|it| it.to_string())
}

/// The copy of a clip that a search names.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct CopyInfo {
    pub id: LocationId,
    pub source: SourceId,
    pub path: String,
    pub status: &'static str,
    pub volume: String,
}

impl From<&Location> for LocationInfo {
    fn from(location: &Location) -> Self {
        let (path, volume) = (text(&location.path()), location.source.drive());
        Self {
            path,
            status: location.status.name(),
            volume,
            verdict: location.check.map(|it| it.verdict.name()),
            checked: location.check.and_then(|it| time_text(it.checked_at_s)),
            xxh64: location.check.and_then(|it| Some(format!("{:016x}", it.xxh64?))),
        }
    }
}

impl From<&Location> for CopyInfo {
    fn from(location: &Location) -> Self {
        let LocationInfo { path, status, volume, .. } = location.into();
        Self { id: location.id, source: location.source.id, path, status, volume }
    }
}

/// One of a clip's proxies.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ProxyInfo {
    pub path: String,
    pub status: &'static str,
    pub preset: String,
    pub is_outdated: bool,
}

/// Text that changes whenever a clip's content or its LUT does.
pub(crate) fn look_of(clip: &Clip) -> String {
    let (version, lut) = (clip.version.unwrap_or(0), clip.lut.as_ref().map_or(0, |lut| lut.id));
    format!("{:.8}{:x}-{lut}", clip.fingerprint.to_string(), version as u32)
}

/// The reel in the name of a clip that has none.
pub(crate) fn suggested_reel(clip: &Clip) -> Option<String> {
    let path = clip.metadata.reel.is_none().then_some(&clip.location().relative_path)?;
    rushes_interchange::reel_in_file_name(path)
}

fn is_circled(metadata: &Metadata) -> bool {
    metadata.recording.as_ref().is_some_and(|it| it.is_circled)
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}

impl ClipInfo {
    pub(crate) fn of_take(
        path: &Path,
        companions: &[PathBuf],
        metadata: &Metadata,
        error: Option<Error>,
    ) -> Self {
        let video = metadata.video.as_ref();
        let [colour_primaries, colour_transfer, colour_matrix] =
            video.map(|video| video.colour.names()).unwrap_or_default();
        let container = Some(metadata.container.clone()).filter(|name| !name.is_empty());
        let audio_tracks = metadata.audio.iter().map(|track| AudioInfo {
            codec: track.codec.clone(),
            channels: track.channels,
            sample_rate_hz: track.sample_rate_hz,
        });
        Self {
            id: None,
            path: text(path),
            status: if error.is_some() { Status::Unreadable } else { Status::Online }.name(),
            codec: video.map(|video| video.codec.clone()),
            width: video.map(|video| video.width),
            height: video.map(|video| video.height),
            rotation: video.map(|video| video.rotation),
            frame_rate: video.and_then(|video| video.rate).map(|rate| rate.to_string()),
            frames: video.and_then(|video| video.frames),
            duration_s: metadata.duration_s,
            audio_channels: container
                .as_ref()
                .filter(|_| !metadata.has_unread_audio)
                .map(|_| metadata.audio_channels()),
            timecode: metadata.timecode.map(|timecode| timecode.to_string()),
            created: metadata.created.as_ref().map(ToString::to_string),
            reel: metadata.reel.clone(),
            camera: metadata.camera.clone(),
            rating: None,
            keywords: Vec::new(),
            thumbnail: None,
            proxy: None,
            error: error.map(|error| error.at(path).to_string()),
            size_bytes: None,
            container,
            profile: video.and_then(|video| video.profile.clone()),
            pixel_aspect: video.map(|video| video.pixel_aspect.to_string()),
            mirrored: video.map(|video| video.mirrored),
            variable_rate: video.map(|video| video.variable_rate),
            field_order: video.map(|video| match video.field_order {
                FieldOrder::Progressive => "progressive",
                FieldOrder::TopFirst => "top_first",
                FieldOrder::BottomFirst => "bottom_first",
            }),
            bit_depth: video.and_then(|video| video.bit_depth),
            hdr: video.and_then(|video| video.colour.hdr()).map(|hdr| match hdr {
                Hdr::Hlg => "hlg",
                Hdr::Pq => "pq",
            }),
            colour_primaries,
            colour_transfer,
            colour_matrix,
            full_range: video.map(|video| video.colour.full_range),
            audio_tracks: audio_tracks.collect(),
            timecode_rate: metadata.timecode.map(|timecode| timecode.rate().to_string()),
            created_tag: metadata.created.as_ref().map(|created| created.tag.clone()),
            details: metadata.details.clone(),
            locations: Vec::new(),
            parts: metadata.parts.max(1),
            companions: companions
                .iter()
                .map(|it| text(&beside(path.parent().unwrap_or(path), it)))
                .collect(),
            warnings: metadata.warnings.clone(),
            no_picture: None,
            approximate_colour: false,
            lut: None,
            lut_id: None,
            note: None,
            fields: BTreeMap::new(),
            marks: Vec::new(),
            collections: Vec::new(),
            found_at: None,
            copy: None,
            proxies: Vec::new(),
            lut_is_its_own: false,
            thumbnail_is_old: false,
            look: None,
            clock_rate: metadata.clock_rate().map(|rate| rate.to_string()),
            has_alpha: video.map(|video| video.has_alpha),
            position: metadata.position(),
            original: None,
            suggested_reel: None,
            lost_copies: Vec::new(),
            scene: metadata.details.get("Scene").cloned(),
            take: metadata.details.get("Take").cloned(),
            circled: is_circled(metadata),
            track_names: metadata.track_names().into(),
            start_samples: metadata.recording.as_ref().and_then(|it| Some(it.start?.samples)),
            synced_sound: None,
            unsynced_reason: None,
            synced_pictures: Vec::new(),
        }
    }

    /// Marks a Blackmagic RAW clip, unless its maker's library is here to decode it.
    pub(crate) async fn note_approximate_colour(&mut self, worker: &Worker) {
        self.approximate_colour =
            self.codec.as_deref() == Some("braw") && !worker.has_braw_library().await;
    }

    pub(crate) fn of_clip(clip: &Clip, thumbnail: Option<&Path>) -> Self {
        // The first copy is the one that is meant, and stands for the clip unless a better one is there.
        let best = clip.locations.iter().min_by_key(|it| it.rank()).unwrap_or(clip.location());
        let path = best.path();
        let describe = |it: &Proxy| ProxyInfo {
            path: text(&it.path),
            status: it.status.name(),
            preset: it.preset.clone() + if it.is_daily() { " daily" } else { "" },
            is_outdated: false,
        };
        let damage = best.is_damaged().then(|| crate::error::Error::damaged_copy().reason().into());
        let all_proxies =
            [&clip.proxies, &clip.chapter_proxies, &clip.absent_proxies, &clip.dailies];
        let first_chapters = || clip.proxy_of_each_chapter(|_| true).map(|all| all[0]);
        let mut info = Self::of_take(&path, &best.companions, &clip.metadata, None);
        if let waiting @ 1.. = clip.log.marks_waiting() {
            info.warnings.push(format!(
                "{waiting} of its marks are on parts that are missing, and will return with those"
            ));
        }
        Self {
            proxies: all_proxies.into_iter().flatten().map(describe).collect(),
            lut_is_its_own: clip.is_lut_its_own,
            thumbnail_is_old: clip.has_old_thumbnail,
            look: Some(look_of(clip)),
            id: Some(clip.id),
            status: best.status.name(),
            rating: clip.log.rating,
            keywords: clip.log.keywords.clone(),
            note: clip.log.note.clone(),
            fields: clip.log.fields.clone(),
            marks: clip.log.marks.clone(),
            collections: clip.log.collections.clone(),
            thumbnail: thumbnail.map(text),
            proxy: clip.proxies.first().or_else(first_chapters).map(|proxy| text(&proxy.path)),
            error: clip
                .error
                .as_deref()
                .map(reworded)
                .or(damage)
                .map(|it| format!("{}: {it}", path.display())),
            size_bytes: Some(best.stamp.size_bytes),
            locations: clip.locations.iter().map(Into::into).collect(),
            no_picture: clip.no_picture.as_deref().map(reworded),
            lut: clip.lut.as_ref().map(|lut| lut.name.clone()),
            lut_id: clip.lut.as_ref().map(|lut| lut.id),
            original: clip.is_corrected().then(|| clip.header().into()),
            suggested_reel: suggested_reel(clip),
            lost_copies: clip.lost_copies.iter().map(Into::into).collect(),
            scene: clip.field_or_detail("Scene").map(Into::into),
            take: clip.field_or_detail("Take").map(Into::into),
            circled: info.circled
                || clip.log.keywords.iter().any(|it| it.eq_ignore_ascii_case("circled"))
                || clip.sound.as_ref().is_some_and(|it| is_circled(&it.clip.metadata)),
            synced_sound: clip.sound.as_deref().map(Into::into),
            unsynced_reason: clip.unsynced_reason.clone().filter(|_| clip.sound.is_none()),
            synced_pictures: clip.pictures.clone(),
            ..info
        }
    }
}
