//! Everything that a header says about a clip.
//!
//! Libraries store these types as JSON, so a field may be added, with a default, but never renamed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Colour, Created, Fingerprint, Position, Rate, Ratio, Recording, Timecode, TimecodeOrigin,
    Timeline,
};

/// A clip's technical description.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metadata {
    /// The container, by FFmpeg's name: `mov` (MP4 too), `mxf`, `mpegts` and so on.
    pub container: String,
    /// The container's duration.
    pub duration_s: Option<f64>,
    /// The main picture track. Cover art and empty tracks are never chosen.
    pub video: Option<Video>,
    /// Every sound track, in order.
    pub audio: Vec<AudioTrack>,
    /// Every track of subtitles that are text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subtitle_tracks: Vec<StreamId>,
    /// The timecode of the first frame shown.
    pub timecode: Option<Timecode>,
    /// Where that was found. Earlier releases did not record it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timecode_origin: Option<TimecodeOrigin>,
    /// The reel or tape name.
    pub reel: Option<String>,
    /// When it was shot, or failing that when the file was made.
    pub created: Option<Created>,
    /// Make and model.
    pub camera: Option<String>,
    /// Other things a camera notes, by plain name: `Lens`, `ISO`, `Scene`, `Comment`.
    pub details: BTreeMap<String, String>,
    /// Whether the header promises more than the file holds.
    pub cut_short: bool,
    /// Whether it is a recording that was never closed, and can still be used.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unfinished: bool,
    /// Whether it has sound that its header does not describe.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_unread_audio: bool,
    /// The files that it is made of, if there are several; otherwise 0.
    #[serde(skip_serializing_if = "is_zero")]
    pub parts: usize,
    /// For a take of several movies, the frames in the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_part_frames: Option<u64>,
    /// For a take that can gain or lose parts, where its frames come from, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub part_list: Vec<TakePart>,
    /// For a take of several movies, the timecode in each one's header, unless an earlier release read it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub part_timecodes: Vec<Option<Timecode>>,
    /// How many files beside its first have its sound. OP-Atom files are one for each of `audio`,
    /// and a recorder's one for each but the first.
    #[serde(skip_serializing_if = "is_zero")]
    pub sound_atoms: usize,
    /// What a WAV file adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<Recording>,
    /// What is amiss with it, short of making it unreadable.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One chapter or segment of a take, or all the frames of a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TakePart {
    /// The number in its name, or 0 for a sequence.
    pub number: u64,
    /// That of its file, if it is one whole file.
    pub fingerprint: Option<Fingerprint>,
    /// The number of a sequence's first frame; otherwise 0.
    pub first_frame: u64,
    /// Its length, or 0 if it is too damaged to tell.
    pub frames: u64,
}

impl TakePart {
    /// A chapter or a segment.
    pub fn file(number: u64, fingerprint: Option<Fingerprint>, frames: u64) -> Self {
        Self { number, fingerprint, first_frame: 0, frames }
    }

    /// Numbered frames.
    pub fn sequence(first_frame: u64, frames: u64) -> Self {
        Self { number: 0, fingerprint: None, first_frame, frames }
    }

    /// Whether two states of a take both have this part. Content decides, where both have it whole.
    pub fn is_same(&self, other: &Self) -> bool {
        match self.fingerprint.zip(other.fingerprint) {
            Some((own, other)) => own == other,
            None => self.number == other.number,
        }
    }
}

/// What in a file can change without changing its size or its index, and so its fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FixedFrames {
    /// Its pictures, or its sound if that is all that it has.
    All,
    /// Only its PCM sound, as when a master is given a new mix.
    Sound,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Metadata {
    /// Makes the frame count and the durations unknown.
    pub fn forget_frames(&mut self) {
        self.duration_s = None;
        self.video.iter_mut().for_each(|video| (video.frames, video.duration_s) = (None, None));
    }

    /// Sets the frame count, and the durations that follow from it.
    pub fn set_frames(&mut self, frames: u64) {
        if let Some(video) = &mut self.video {
            self.duration_s = video.rate.map(|rate| frames as f64 / rate.fps());
            (video.frames, video.duration_s) = (Some(frames), self.duration_s);
        }
    }

    /// Where it was shot, from the detail `Location`. A camera with no fix writes zeros there.
    pub fn position(&self) -> Option<Position> {
        let position = Position::from_iso_6709(self.details.get("Location")?)?;
        (position.latitude != 0.0 || position.longitude != 0.0).then_some(position)
    }

    pub(crate) fn add_details<const N: usize>(&mut self, details: [(&str, Option<String>); N]) {
        self.details
            .extend(details.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
    }

    /// Which of its frames have a fixed size, so that a matching fingerprint is no proof.
    pub fn fixed_frames(&self) -> Option<FixedFrames> {
        let has_pcm = self.audio.iter().any(|track| track.codec.starts_with("pcm_"));
        match &self.video {
            Some(video) if video.has_fixed_frames() => Some(FixedFrames::All),
            // Nobody lays new sound back on a camera's own file.
            Some(_) if self.camera.is_some() || !self.part_list.is_empty() => None,
            Some(_) if self.sound_atoms > 0 => None,
            Some(_) => has_pcm.then_some(FixedFrames::Sound),
            None => has_pcm.then_some(FixedFrames::All),
        }
    }

    /// Whether it has sound and no picture.
    pub fn is_sound(&self) -> bool {
        self.video.is_none() && !self.audio.is_empty()
    }

    /// The name of each channel, counted across the tracks, or none at all.
    pub fn track_names(&self) -> &[String] {
        self.recording.as_ref().map_or(&[], |it| &it.track_names)
    }

    /// Channels in all sound tracks together.
    pub fn audio_channels(&self) -> u32 {
        self.audio.iter().map(|track| track.channels).sum()
    }
}

/// How to name a stream to FFmpeg, so that every job uses the one that was catalogued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StreamId {
    /// A MOV or MP4 track id, which unlike an index does not move when there is cover art.
    Track(u32),
    /// FFmpeg's stream index.
    Index(u32),
}

/// Which field of an interlaced frame is the earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldOrder {
    /// Not interlaced.
    #[default]
    Progressive,
    /// The upper field comes first.
    TopFirst,
    /// The lower field comes first.
    BottomFirst,
}

/// A picture track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Video {
    /// Which stream it is.
    pub stream: StreamId,
    /// FFmpeg's name for the codec, or `braw`, `redcode` or `cinemadng`.
    pub codec: String,
    /// The flavour of the codec: `422 HQ`, `High 10`.
    pub profile: Option<String>,
    /// Stored width, before rotation and after any RAW crop.
    pub width: u32,
    /// Stored height, likewise.
    pub height: u32,
    /// Where the picture starts in the coded frame, if only the container says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crop_origin: Option<(u32, u32)>,
    /// Clockwise turn for display: 0, 90, 180 or 270.
    pub rotation: u16,
    /// Whether the picture is flipped top to bottom before it is turned.
    pub mirrored: bool,
    /// A pixel's width over its height.
    pub pixel_aspect: Ratio,
    /// The nominal rate or, if the rate is variable, the average.
    pub rate: Option<Rate>,
    /// Whether the average rate is more than 1% off the nominal one.
    pub variable_rate: bool,
    /// Frames shown, after the edit list.
    pub frames: Option<u64>,
    /// How long the picture lasts, after the edit list.
    pub duration_s: Option<f64>,
    /// The timestamp of the first frame, outside MOV and MP4, whose index gives each frame's.
    pub start_s: f64,
    /// Ticks a second of the track's timestamps.
    pub timescale: u32,
    /// Interlacing.
    pub field_order: FieldOrder,
    /// Bits a sample.
    pub bit_depth: Option<u8>,
    /// Colour tags.
    pub colour: Colour,
    /// Whether parts of it can be transparent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_alpha: bool,
    /// Whether the container marks a smaller picture inside the one that the size here gives.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_clean_aperture: bool,
    /// Whether its edit list joins several pieces.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_cuts: bool,
    /// Where its last whole fragment ends, if the file stops inside the header of the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readable_bytes: Option<u64>,
    /// Set by whoever has read the index, if frames are not evenly spaced. It is never stored.
    #[serde(skip)]
    pub timeline: Option<Timeline>,
}

impl Default for Video {
    fn default() -> Self {
        Self {
            stream: StreamId::Index(0),
            codec: String::new(),
            profile: None,
            width: 0,
            height: 0,
            crop_origin: None,
            rotation: 0,
            mirrored: false,
            pixel_aspect: Ratio::ONE,
            rate: None,
            variable_rate: false,
            frames: None,
            duration_s: None,
            start_s: 0.0,
            timescale: 0,
            field_order: FieldOrder::Progressive,
            bit_depth: None,
            colour: Colour::default(),
            has_alpha: false,
            has_clean_aperture: false,
            has_cuts: false,
            readable_bytes: None,
            timeline: None,
        }
    }
}

impl Video {
    fn has_fixed_frames(&self) -> bool {
        const CODECS: [&str; 13] = [
            "dnxhd", "dvvideo", "rawvideo", "v210", "v308", "v408", "v410", "r210", "r10k", "avrp",
            "avui", "yuv4", "y41p",
        ];
        let profile = self.profile.as_deref().unwrap_or_default();
        CODECS.contains(&&*self.codec)
            || (self.codec == "h264" && profile.ends_with("Intra"))
            // IMX and XDCAM HD422 are padded to their bit rates.
            || (self.codec == "mpeg2video" && profile == "4:2:2")
    }

    /// The profile of JPEG 2000 whose blocks are coded as HTJ2K, which FFmpeg has no name for.
    pub const HIGH_THROUGHPUT: &str = "High Throughput";

    /// [`Self::HIGH_THROUGHPUT`], if a JPEG 2000 codestream's capabilities say so (T.814, A.2).
    pub fn jpeg2000_profile(capabilities: u16) -> Option<&'static str> {
        (capabilities & 0x4000 != 0).then_some(Self::HIGH_THROUGHPUT)
    }

    /// Whether it has fields.
    pub fn is_interlaced(&self) -> bool {
        self.field_order != FieldOrder::Progressive
    }

    /// Whether rotation swaps width and height.
    pub fn is_turned(&self) -> bool {
        self.rotation % 180 == 90
    }

    /// Width and height as seen: upright, in square pixels.
    pub fn display_size(&self) -> (f64, f64) {
        let width = f64::from(self.width) * self.pixel_aspect.to_f64();
        let height = f64::from(self.height);
        if self.is_turned() { (height, width) } else { (width, height) }
    }

    /// Sets rotation and mirroring from the upper left of a display matrix, row by row.
    pub fn orient(&mut self, [a, b, c, d]: [f64; 4]) {
        let quarter_turns = (b.atan2(a).to_degrees() / 90.0).round() as i32;
        self.rotation = quarter_turns.rem_euclid(4) as u16 * 90;
        self.mirrored = a * d - b * c < 0.0;
    }
}

/// A sound track.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AudioTrack {
    /// Which stream it is.
    pub stream: StreamId,
    /// FFmpeg's name for the codec, or the file's own code for one that we do not know.
    pub codec: String,
    /// Channels.
    pub channels: u32,
    /// Samples a second.
    pub sample_rate_hz: u32,
    /// Set for ISO PCM whose description gives two sample sizes, of which FFmpeg 5.1 reads the
    /// wrong one and makes noise.
    pub misstated_size: Option<MisstatedSize>,
}

/// Two bytes of a file that should be the same, by their offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MisstatedSize {
    /// The old QuickTime field, which ISO fixes at 16.
    pub wrong_at: u64,
    /// The field in the `pcmC` box, which comes later.
    pub right_at: u64,
}

/// Joins make and model without saying the make twice.
pub fn camera_name(make: Option<&str>, model: Option<&str>) -> Option<String> {
    let [make, model] = [make, model].map(|part| part.map(str::trim).filter(|p| !p.is_empty()));
    let (Some(make), Some(model)) = (make, model) else {
        return model.or(make).map(str::to_owned);
    };
    let brand = make.split_whitespace().next().unwrap_or(make).to_lowercase();
    Some(if model.to_lowercase().starts_with(&brand) {
        model.to_owned()
    } else {
        format!("{make} {model}")
    })
}
