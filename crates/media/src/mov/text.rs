//! Tracks of timed text.

use super::Movie;
use super::atom::box_in;
use super::track::Track;
use crate::window::Window;
use crate::{Metadata, Result, StreamId};

/// Notes the tracks that are subtitles. The names of chapters are text too, and so are a drone's
/// readings, which would cost a seek a frame to find that out.
pub(super) fn read_subtitle_tracks(
    file: &mut Window<'_>,
    movie: &Movie,
    metadata: &mut Metadata,
) -> Result<()> {
    for track in movie.tracks.iter().filter(|it| matches!(&it.format, b"tx3g" | b"text")) {
        if matches!(&track.handler, b"sbtl" | b"subt" | b"text")
            && movie.sample_count(file, track)? > 0
            && !track.handler_box.head(file, 64)?.windows(4).any(|name| name == b"DJI.")
            && !names_chapters(file, movie, track)?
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
