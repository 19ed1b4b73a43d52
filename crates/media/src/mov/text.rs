//! Tracks of timed text.

use super::Movie;
use super::atom::box_in;
use super::samples::Samples;
use super::track::Track;
use crate::window::Window;
use crate::{Metadata, Result, StreamId};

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

/// The commonest kinds are told here, which spares a scan an FFmpeg for each clip of a drone, an
/// action camera or a dashboard camera.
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
