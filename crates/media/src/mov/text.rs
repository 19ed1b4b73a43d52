//! Tracks of timed text.

use std::io::{Read, Seek};
use std::ops::Range;

use super::Movie;
use super::atom::box_in;
use super::edits::{leading_pause, shown_spans};
use super::frames::times_of;
use super::samples::Samples;
use super::timing::for_each_run;
use super::track::Track;
use crate::error::within;
use crate::limits::MAX_TEXT_SAMPLES;
use crate::window::Window;
use crate::{Metadata, Result, StreamId};

/// A sample starts with the length of its text.
const LENGTH_BYTES: usize = 2;

/// One subtitle, as it is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct TextSample {
    /// Its bytes in the file, for [`TextSample::text_in`]. In a file that is cut short they may lie past the end.
    pub bytes: Range<u64>,
    /// When it is on screen, from the start of the movie.
    pub shown_s: Range<f64>,
}

impl TextSample {
    /// A sample's text, without the styles that follow it. It is UTF-16 if it has a byte-order mark.
    pub fn text_in(sample: &[u8]) -> &[u8] {
        let (length, rest) = sample.split_first_chunk().unwrap_or((&[0; LENGTH_BYTES], &[]));
        rest.get(..u16::from_be_bytes(*length).into()).unwrap_or(rest)
    }
}

/// The samples of a track of timed text that are not blank, as its edit list shows them. It is `None` if
/// there is no such track, or some are in fragments.
pub fn text_samples(mut input: impl Read + Seek, id: StreamId) -> Result<Option<Vec<TextSample>>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let track = movie.tracks.iter().find(|it| StreamId::Track(it.id) == id);
    let Some(track) = track.filter(|it| movie.fragments.cadence_of(it.id).samples == 0) else {
        return Ok(None);
    };
    let (mut tables, most) = (Samples::of(file, track)?, MAX_TEXT_SAMPLES.min(file.file_bytes));
    within(tables.count, most, "subtitles")?;
    let places = tables.all(file)?;
    let mut times = Vec::new();
    for_each_run(file, track, places.len() as u64, |run| {
        times.extend(times_of(run).map(|start| start..start + i64::from(run.ticks.max(1))));
    })?;
    // A blank one only clears the screen.
    let has_text = |(_, bytes): &(_, Range<u64>)| bytes.end - bytes.start > LENGTH_BYTES as u64;
    let stored = Vec::from_iter(times.into_iter().zip(places).filter(has_text));

    let (mut shown, mut span_shown_at) =
        (Vec::new(), leading_pause(file, track, movie.clock)?.unwrap_or(0));
    for span in shown_spans(file, track, movie.clock)? {
        let (start, end) = (span.start.max(0), span.end);
        let ticks_at =
            |time: i64| span_shown_at.saturating_add(time.clamp(start, end).abs_diff(start));
        let first = stored.partition_point(|(time, _)| time.end <= start);
        for (time, bytes) in stored[first..].iter().take_while(|(time, _)| time.start < end) {
            let [from_s, to_s] = [time.start, time.end].map(|it| track.clock.seconds(ticks_at(it)));
            shown.push(TextSample { bytes: bytes.clone(), shown_s: from_s..to_s });
        }
        within(shown.len() as u64, most, "subtitles")?;
        span_shown_at = ticks_at(end);
    }
    Ok(Some(shown))
}

/// Notes the tracks that may be subtitles. The names of chapters are text too, and so are a camera's
/// readings.
pub(super) fn read_subtitle_tracks(
    file: &mut Window<'_>,
    movie: &Movie,
    metadata: &mut Metadata,
) -> Result<()> {
    for track in movie.tracks.iter().filter(|it| matches!(&it.format, b"tx3g" | b"text")) {
        if matches!(&track.handler, b"sbtl" | b"subt" | b"text")
            && movie.sample_count(file, track)? > 0
            && !names_chapters(file, movie, track)?
            && !has_known_readings(file, track)?
        {
            metadata.subtitle_tracks.push(StreamId::Track(track.id));
        }
    }
    Ok(())
}

fn names_chapters(file: &mut Window<'_>, movie: &Movie, text: &Track) -> Result<bool> {
    for references in movie.tracks.iter().filter_map(|track| track.references) {
        let ids = box_in(references.content(file)?, b"chap").unwrap_or_default();
        if ids.as_chunks().0.contains(&text.id.to_be_bytes()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The commonest kinds are told here, which spares a scan a seek for each frame or second of a drone,
/// an action camera or a dashboard camera.
fn has_known_readings(file: &mut Window<'_>, track: &Track) -> Result<bool> {
    const HEAD_BYTES: usize = 128;
    let has = |bytes: &[u8], text: &str| bytes.windows(text.len()).any(|it| it == text.as_bytes());
    let name = track.handler_box.head(file, HEAD_BYTES)?;
    if has(name, "DJI.") || has(name, "Ambarella") {
        return Ok(true);
    }
    let first = Samples::of(file, track)?.first(file)?.unwrap_or_default();
    let text = file.up_to(first.start, HEAD_BYTES.min((first.end - first.start) as usize))?;
    Ok([", SS ", ", ISO ", ", EV "].iter().all(|label| has(text, label)))
}
