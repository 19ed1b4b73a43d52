//! The timecode that a trimmed file starts at.

use rushes_media::{Metadata, Timecode};

/// That of a frame which is shown at `time_s`. A clip that has none counts from zero.
pub(super) fn timecode_at(metadata: &Metadata, frame: u64, time_s: f64) -> Option<Timecode> {
    let (video, clock) = (metadata.video.as_ref()?, metadata.clock_rate()?);
    let start = metadata.timecode.or_else(|| Timecode::new(0, clock, false))?;
    if video.variable_rate {
        return Some(start.plus((time_s * start.rate().fps()).round() as i64));
    }
    // 30 counts 29.97 frame for frame, and 25 counts 50 in pairs.
    let own = Timecode::new(0, clock, start.is_drop_frame())?;
    let (labels, frames) = (u64::from(start.label_fps()), u64::from(own.label_fps()));
    Some(match (frame * labels).is_multiple_of(frames) {
        true => start.plus((frame * labels / frames) as i64),
        // It falls between two labels, so only the picture's rate can name it.
        false => own.plus((u64::from(start.frame()) * frames / labels + frame) as i64),
    })
}

#[cfg(test)]
mod tests {
    use rushes_media::{Rate, Video};

    use super::*;

    #[test]
    fn a_frame_between_two_labels_is_counted_at_the_pictures_rate() {
        let rate = |frames| Rate::new(frames, 1001);
        let (mut metadata, mut video) = (Metadata::default(), Video::default());
        video.rate = rate(60_000);
        metadata.video = Some(video);
        metadata.timecode = Timecode::parse("01:00:59;29", rate(30_000).unwrap());
        let at =
            |frame| timecode_at(&metadata, frame, 0.0).map(|it| (it.to_string(), it.label_fps()));
        assert_eq!(at(2), Some(("01:01:00;02".into(), 30)));
        assert_eq!(at(1), Some(("01:00:59;59".into(), 60)));
        assert_eq!(at(3), Some(("01:01:00;05".into(), 60)));
    }
}
