//! A clip as an editor needs it: one rate, a length, and a timecode that counts its pictures.

use rushes_media::{Rate, Timecode, Video};

use super::text::one_line;
use crate::{Clip, Format, Mark, Refusal, clock};

const MAX_DURATION_S: f64 = 23.0 * 3600.0;
const MAX_LOG_FPS: u32 = 60;

pub(super) struct Source<'a> {
    pub clip: &'a Clip,
    pub video: &'a Video,
    pub rate: Rate,
    pub frames: u64,
    /// At `rate`; midnight if the clip has no timecode.
    pub start: Timecode,
    /// In order, and all inside the clip.
    pub marks: Vec<Mark>,
}

/// The clips that `format` can hold; never none.
pub(super) fn gather<'a>(
    format: Format,
    clips: &'a [Clip],
    warnings: &mut Vec<String>,
) -> Result<Vec<Source<'a>>, Refusal> {
    let mut sources = Vec::new();
    for clip in clips {
        match Source::new(clip).and_then(|source| source.fit(format)) {
            Ok(source) => {
                warnings.extend(source.changes(format).iter().map(|change| warning(clip, change)));
                sources.push(source);
            }
            Err(reason) => warnings.push(warning(clip, &format!("is left out: {reason}"))),
        }
    }
    match (sources.is_empty(), warnings.first()) {
        (false, _) => Ok(sources),
        (true, None) => Err(Refusal("there are no clips to export. Choose some".into())),
        (true, Some(first)) => Err(Refusal(format!(
            "this format can hold none of these clips ({first}). Export them as CSV or HTML"
        ))),
    }
}

pub(super) fn warning(clip: &Clip, what: &str) -> String {
    one_line(&format!("{} {what}", clip.path.display()))
}

/// The picture's frames, counted or else estimated.
pub(super) fn picture_frames(clip: &Clip) -> Option<u64> {
    let video = clip.metadata.video.as_ref()?;
    let estimate = || Some(video.duration_s.or(clip.metadata.duration_s)? * video.rate?.fps());
    video.frames.or_else(|| Some(estimate()?.round() as u64)).filter(|&frames| frames > 0)
}

impl<'a> Source<'a> {
    fn new(clip: &'a Clip) -> Result<Self, String> {
        let video = clip.metadata.video.as_ref().ok_or_else(|| match &clip.error {
            Some(error) => format!("it could not be read ({error})"),
            None => "it has no picture".into(),
        })?;
        let own_rate = video.rate.ok_or("its frame rate is unknown")?;
        let own_frames = picture_frames(clip).ok_or("its length is unknown")?;
        let duration_s = own_frames as f64 / own_rate.fps();
        if duration_s > MAX_DURATION_S {
            return Err("it lasts over 23 hours".into());
        }
        let rate = video.steady_rate().unwrap_or(own_rate);
        let frames = video.clock_frame(own_frames, rate).max(1);
        let start = match clip.metadata.timecode {
            Some(timecode) => clock::at_rate(timecode, rate),
            None => Timecode::new(0, rate, false),
        };
        let start = start.ok_or_else(|| format!("no timecode counts {} fps", rate.label()))?;
        let place = |frame: u64| video.clock_frame(frame, rate).min(frames - 1);
        let end_of = |last: u64| video.clock_frame(last.saturating_add(1), rate).min(frames);
        let is_inside = |mark: &&Mark| {
            mark.frame < own_frames && mark.last_frame.is_none_or(|last| last >= mark.frame)
        };
        let mut marks: Vec<_> = (clip.marks.iter().filter(is_inside))
            .map(|mark| Mark {
                frame: place(mark.frame),
                last_frame: mark.last_frame.map(|last| end_of(last).max(place(mark.frame) + 1) - 1),
                text: mark.text.clone(),
            })
            .collect();
        marks.sort_by_key(|mark| (mark.frame, mark.last_frame));
        Ok(Self { clip, video, rate, frames, start, marks })
    }

    fn fit(self, format: Format) -> Result<Self, String> {
        let has_timebase = self.rate.0.denominator() == 1 || self.is_ntsc();
        let fits = match format {
            Format::Ale | Format::Edl => has_timebase && self.start.label_fps() <= MAX_LOG_FPS,
            Format::Xmeml => has_timebase,
            _ => true,
        };
        if fits {
            Ok(self)
        } else {
            Err(format!("this format cannot count {} fps", self.rate.label()))
        }
    }

    /// How it differs from the clip.
    fn changes(&self, format: Format) -> Vec<String> {
        let (mut changes, fps) = (Vec::new(), self.rate.label());
        if self.video.variable_rate {
            let how = if self.video.timeline.is_some() { "rounded" } else { "approximate" };
            changes.push(format!("has a variable rate, so its times at {fps} fps are {how}"));
        }
        match self.clip.metadata.timecode {
            // The other formats find a frame by its file, so that zero does no harm.
            None if matches!(format, Format::Ale | Format::Edl) => {
                changes.push("has no timecode, so it starts at 00:00:00:00".into());
            }
            Some(own) if !self.start.label_fps().is_multiple_of(own.label_fps()) => {
                let own_fps = own.rate().label();
                changes.push(format!("has {own_fps} fps timecode, which is recounted at {fps}"));
            }
            _ => {}
        }
        if self.marks.len() < self.clip.marks.len() {
            changes.push("has marks outside its picture, which are left out".into());
        }
        changes
    }

    pub(super) fn is_ntsc(&self) -> bool {
        Rate::new(u64::from(self.start.label_fps()) * 1000, 1001) == Some(self.rate)
    }

    /// A picture frame's number since midnight. It does not wrap.
    pub(super) fn of_day(&self, frame: u64) -> u64 {
        u64::from(self.start.frame()) + frame
    }

    pub(super) fn timecode(&self, frame: u64) -> Timecode {
        self.start.plus(frame as i64)
    }

    /// `DF` or `NDF`.
    pub(super) fn counting(&self) -> &'static str {
        if self.start.is_drop_frame() { "DF" } else { "NDF" }
    }
}

/// Refuses mixed rates, naming the searches that would part them.
pub(super) fn require_one_rate(sources: &[Source], format: &str) -> Result<(), Refusal> {
    if sources.iter().all(|source| source.rate == sources[0].rate) {
        return Ok(());
    }
    // A search goes by a variable-rate clip's average, not by the rate that it is exported at.
    let mut rates: Vec<_> = (sources.iter())
        .map(|source| (source.rate, source.video.rate.unwrap_or(source.rate).label()))
        .collect();
    rates.sort_by(|a, b| a.0.fps().total_cmp(&b.0.fps()).then(a.1.cmp(&b.1)));
    rates.dedup();
    let searches: Vec<_> = (rates.chunk_by(|a, b| a.0 == b.0))
        .map(|group| group.iter().map(|(_, label)| label.as_str()).collect::<Vec<_>>().join(","))
        .map(|labels| format!("`fps:{labels}`"))
        .collect();
    Err(Refusal(format!(
        "{format} has one frame rate, and these clips have {}. Export each of {} by itself, or use \
         FCPXML, xmeml or OTIO",
        searches.len(),
        searches.join(", ")
    )))
}
