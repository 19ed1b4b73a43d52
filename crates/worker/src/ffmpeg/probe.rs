//! ffprobe's account of a file, for containers that we do not read ourselves.

use std::collections::HashMap;
use std::path::Path;

use rushes_media::limits::{MAX_CHANNELS, MAX_FRAMES, MAX_SIDE_PX, MAX_TEXT_CHARS, MAX_TRACKS};
use rushes_media::{
    AudioTrack, Colour, Created, FieldOrder, Metadata, Rate, Ratio, StreamId, Timecode,
    TimecodeOrigin, Video, camera_name, has_sound_extension,
};
use rushes_runtime::{Demand, Priority};
use serde::Deserialize;

use super::call::{Call, Tool};
use super::process::Ffmpeg;
use crate::error::{Error, Result};

const MAX_REPORT_BYTES: usize = 8 << 20;
const DEMAND: Demand = Demand { cores: 1, bytes: 128 << 20 };

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    streams: Vec<Stream>,
    format: Format,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Format {
    format_name: String,
    duration: Option<String>,
    tags: Tags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    index: u32,
    id: Option<String>,
    codec_type: String,
    codec_name: Option<String>,
    codec_tag_string: String,
    profile: Option<String>,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    pix_fmt: String,
    bits_per_raw_sample: Option<String>,
    color_range: String,
    color_primaries: Option<String>,
    color_transfer: Option<String>,
    color_space: Option<String>,
    field_order: String,
    r_frame_rate: String,
    avg_frame_rate: String,
    start_time: Option<String>,
    duration: Option<String>,
    nb_frames: Option<String>,
    channels: u32,
    sample_rate: Option<String>,
    disposition: HashMap<String, u8>,
    side_data_list: Vec<SideData>,
    tags: Tags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    displaymatrix: Option<String>,
    /// Given from 7.1 on, which is also when FFmpeg began to apply it.
    crop_top: Option<u32>,
}

#[derive(Default, Deserialize)]
struct Tags(HashMap<String, String>);

impl Tags {
    /// Matroska writes its names in capitals.
    fn get(&self, name: &str) -> Option<String> {
        let text = self.0.get(name).or_else(|| self.0.get(&name.to_uppercase()))?.trim();
        (!text.is_empty()).then(|| text.chars().take(MAX_TEXT_CHARS).collect())
    }
}

fn number<T: std::str::FromStr>(text: &Option<String>) -> Option<T> {
    text.as_ref()?.parse().ok()
}

fn seconds(text: &Option<String>) -> Option<f64> {
    number(text).filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0)
}

impl Ffmpeg {
    pub(crate) async fn probe(&self, path: &Path, priority: Priority) -> Result<Report> {
        let mut call = Call::new(Tool::Ffprobe);
        call.options("-threads 1 -show_format -show_streams -of json=compact=1").input(path);
        let _claim = self.budget.admit(DEMAND, priority).await;
        let (json, exit) = self.capture(&call, MAX_REPORT_BYTES, priority).await?;
        match serde_json::from_slice::<Report>(&json) {
            Ok(report) if !report.format.format_name.is_empty() => Ok(report),
            _ if has_sound_extension(path) => {
                Err(self.diagnose(&exit, "it is damaged, or not a sound file").await)
            }
            _ => Err(self.diagnose(&exit, "it is damaged, or not a video file").await),
        }
    }
}

impl Report {
    pub(crate) fn metadata(&self) -> Result<Metadata> {
        let mut metadata = Metadata::default();
        metadata.container = self.container().into();
        metadata.duration_s = seconds(&self.format.duration);
        metadata.video = self.picture().map(|stream| stream.video(&metadata.container));
        metadata.audio = self.streams.iter().filter_map(Stream::audio).collect();
        metadata.subtitle_tracks = self.streams.iter().filter_map(Stream::subtitles).collect();

        let is_excessive = |stream: &Stream| {
            stream.width.max(stream.height) > MAX_SIDE_PX || stream.channels > MAX_CHANNELS
        };
        let frames = metadata.video.as_ref().and_then(|video| video.frames);
        if self.streams.len() > MAX_TRACKS
            || self.streams.iter().any(is_excessive)
            || frames > Some(MAX_FRAMES)
        {
            return Err(Error::damaged(
                "the header claims more tracks, pixels, channels or frames than any clip has",
            ));
        }

        let tag = |name| {
            let mut places =
                [&self.format.tags].into_iter().chain(self.streams.iter().map(|s| &s.tags));
            places.find_map(|tags| tags.get(name))
        };
        let rate = metadata.video.as_ref().and_then(|video| video.rate);
        let timecode =
            tag("timecode").zip(rate).and_then(|(text, rate)| Timecode::parse(&text, rate));
        metadata.set_timecode(timecode, self.timecode_origin());
        metadata.reel = tag("reel_name");
        metadata.camera = camera_name(tag("make").as_deref(), tag("model").as_deref());
        metadata.created = (["creation_time", "modification_date", "date"].into_iter())
            .find_map(|name| Created::parse(&tag(name)?, name));
        for (label, name) in [("Title", "title"), ("Comment", "comment"), ("Location", "location")]
        {
            metadata.details.extend(self.format.tags.get(name).map(|text| (label.into(), text)));
        }
        Ok(metadata)
    }

    /// ffprobe gives every timecode as a tag, wherever it found it.
    fn timecode_origin(&self) -> TimecodeOrigin {
        let has_track = |kind| self.streams.iter().any(|it| it.codec_tag_string == kind);
        match self.container() {
            "mov" if has_track("tmcd") => TimecodeOrigin::Tmcd,
            "mov" if has_track("rtmd") => TimecodeOrigin::Rtmd,
            "mxf" => TimecodeOrigin::Mxf,
            _ => TimecodeOrigin::Tag,
        }
    }

    /// Fills in what only a decoder can tell about tracks that we have read ourselves.
    pub(crate) fn complete(&self, metadata: &mut Metadata) {
        metadata.video.iter_mut().for_each(|video| self.complete_picture(video));
        for track in metadata.audio.iter_mut().filter(|it| it.codec == "unknown") {
            if let Some(name) = self.stream(track.stream).and_then(|it| it.codec_name.as_ref()) {
                track.codec.clone_from(name);
            }
        }
    }

    fn complete_picture(&self, video: &mut Video) {
        let Some(decoded) = self.track(video.stream) else { return };
        (video.codec, video.profile) = (decoded.codec, video.profile.take().or(decoded.profile));
        (video.bit_depth, video.colour) = (decoded.bit_depth, decoded.colour);
        (video.field_order, video.pixel_aspect) = (decoded.field_order, decoded.pixel_aspect);
        video.has_alpha = decoded.has_alpha;
        if decoded.width > 0 && decoded.width.max(decoded.height) <= MAX_SIDE_PX {
            (video.width, video.height) = (decoded.width, decoded.height);
        }
    }

    /// A picture track, if FFmpeg knows its codec.
    pub(crate) fn track(&self, stream: StreamId) -> Option<Video> {
        let stream = self.stream(stream).filter(|it| it.codec_name.is_some())?;
        Some(stream.video(self.container()))
    }

    fn stream(&self, id: StreamId) -> Option<&Stream> {
        self.streams.iter().find(|stream| match id {
            StreamId::Track(id) => stream.id.as_deref() == Some(&format!("{id:#x}")),
            StreamId::Index(index) => stream.index == index,
        })
    }

    fn container(&self) -> &str {
        self.format.format_name.split(',').next().unwrap_or_default()
    }

    fn picture(&self) -> Option<&Stream> {
        self.streams.iter().find(|stream| {
            let is_cover = stream.disposition.get("attached_pic") == Some(&1);
            stream.codec_type == "video" && !is_cover && stream.width > 0 && stream.height > 0
        })
    }
}

impl Stream {
    fn video(&self, container: &str) -> Video {
        let mut video = Video::default();
        video.stream = StreamId::Index(self.index);
        video.codec = self.codec_name.clone().unwrap_or_else(|| "unknown".into());
        video.profile = match number::<i32>(&self.profile) {
            None => self.profile.clone(),
            Some(code) if video.codec == "jpeg2000" => {
                code.try_into().ok().and_then(Video::jpeg2000_profile).map(Into::into)
            }
            // A profile that has no name is given as a number, but ProRes 4444 is so named.
            Some(_) => self.profile.clone().filter(|name| name == "4444"),
        };
        (video.width, video.height) = (self.width, self.height);
        video.pixel_aspect = Ratio::parse(&self.sample_aspect_ratio).unwrap_or(Ratio::ONE);
        video.field_order = match &*self.field_order {
            "tt" | "tb" => FieldOrder::TopFirst,
            "bb" | "bt" => FieldOrder::BottomFirst,
            // ffprobe does not report DV's fields, which in standard definition are always so.
            _ if video.codec == "dvvideo" && self.height <= 576 => FieldOrder::BottomFirst,
            _ => FieldOrder::Progressive,
        };
        video.rate = self.rate(video.is_interlaced());
        video.start_s = number(&self.start_time).filter(|s: &f64| s.is_finite()).unwrap_or(0.0);
        video.duration_s =
            seconds(&self.duration).or_else(|| self.tagged_end_s().map(|end| end - video.start_s));
        video.frames = match container {
            // These count time in frames. Elsewhere the duration is an estimate.
            "mxf" | "dv" => {
                video.duration_s.zip(video.rate).map(|(s, rate)| (s * rate.fps()).round() as u64)
            }
            _ => number(&self.nb_frames),
        };
        video.bit_depth = number(&self.bits_per_raw_sample).or_else(|| bit_depth_of(&self.pix_fmt));
        let names = [&self.color_primaries, &self.color_transfer, &self.color_space];
        video.colour = Colour::from_names(names.map(Option::as_deref), self.color_range == "pc");
        video.has_alpha =
            has_alpha(&self.pix_fmt) || self.tags.get("alpha_mode").is_some_and(|it| it == "1");
        video.has_clean_aperture = self.side_data_list.iter().any(|data| data.crop_top.is_some());
        if let Some(matrix) =
            self.side_data_list.iter().find_map(|data| data.displaymatrix.as_ref())
        {
            let cells: Vec<f64> = matrix.split_whitespace().flat_map(str::parse).collect();
            if let [a, b, _, c, d, ..] = cells[..] {
                video.orient([a, b, c, d]);
            }
        }
        video
    }

    /// `r_frame_rate` counts fields in some streams, and the average is at times a clock rate.
    fn rate(&self, is_interlaced: bool) -> Option<Rate> {
        let plausible = |text| Ratio::parse(text).map(Rate).filter(|rate| rate.fps() < 1000.0);
        let (base, average) = (plausible(&self.r_frame_rate), plausible(&self.avg_frame_rate));
        let is_twice =
            |(base, average): (Rate, Rate)| (base.fps() / average.fps() - 2.0).abs() < 0.01;
        Some(
            match base {
                Some(base) if base.fps() > 49.0 && is_interlaced && average.is_none() => {
                    Rate::new(base.0.numerator().into(), 2 * u64::from(base.0.denominator()))?
                }
                _ if base.zip(average).is_some_and(is_twice)
                    && matches!(self.codec_name.as_deref(), Some("h264" | "mpeg1video")) =>
                {
                    average?
                }
                // A program stream stamps only some frames, and the base rate may be theirs.
                Some(base)
                    if average.is_some_and(|it| (1.5 * base.fps()..=30.0).contains(&it.fps())) =>
                {
                    average?
                }
                _ => base.or(average)?,
            }
            .tidied(),
        )
    }

    /// Matroska gives a track's end as a tag: `00:01:02.500000000`.
    fn tagged_end_s(&self) -> Option<f64> {
        let text = self.tags.get("duration")?;
        let end =
            text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?));
        end.filter(|end| end.is_finite())
    }

    /// Subtitles that are pictures, as on a disc, have no words to read.
    fn subtitles(&self) -> Option<StreamId> {
        const TEXT: [&str; 6] = ["ass", "mov_text", "ssa", "subrip", "text", "webvtt"];
        let is_text = self.codec_type == "subtitle" && TEXT.contains(&self.codec_name.as_deref()?);
        is_text.then_some(StreamId::Index(self.index))
    }

    fn audio(&self) -> Option<AudioTrack> {
        (self.codec_type == "audio" && self.channels > 0).then(|| AudioTrack {
            stream: StreamId::Index(self.index),
            codec: self.codec_name.clone().unwrap_or_else(|| "unknown".into()),
            channels: self.channels,
            sample_rate_hz: number(&self.sample_rate).unwrap_or(0),
            misstated_size: None,
        })
    }
}

fn has_alpha(pixel_format: &str) -> bool {
    ["yuva", "gbrap", "argb", "abgr", "rgba", "bgra", "ya"]
        .iter()
        .any(|it| pixel_format.starts_with(it))
}

/// Formats deeper than 8 bits end in their depth and byte order, as `yuv422p10le` does.
fn bit_depth_of(pixel_format: &str) -> Option<u8> {
    let Some(name) = pixel_format.strip_suffix("le").or(pixel_format.strip_suffix("be")) else {
        return (!pixel_format.is_empty()).then_some(8);
    };
    let bits: u8 = name.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    Some(bits.min(16))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn field_rates_and_clock_rates_are_not_taken_for_the_frame_rate() {
        for (base, average, fields, expected) in [
            ("50/1", "25/1", "tt", "25/1"),
            ("60000/1001", "0/0", "tt", "30000/1001"),
            ("50/1", "0/0", "progressive", "50/1"),
            ("25/2", "25/1", "progressive", "25/1"),
            ("25/1", "60000/1", "unknown", "25/1"),
            ("60/1", "1000/1", "progressive", "60/1"),
            ("1000/1", "2997/100", "progressive", "30000/1001"),
        ] {
            let stream = json!({
                "codec_name": "h264", "r_frame_rate": base, "avg_frame_rate": average, "field_order": fields,
            });
            let video = serde_json::from_value::<Stream>(stream).unwrap().video("mpegts");
            assert_eq!(video.rate.unwrap().to_string(), expected, "{base} and {average}");
        }
    }
}
