//! Adds a timecode track to a movie that we made.
//!
//! FFmpeg writes timecode only at the picture's average rate, which is wrong for a variable-rate
//! clip and for a timecode that has a rate of its own. The layout is that of "Timecode media" in
//! Apple's QuickTime File Format.

use std::io::{Read, Seek, SeekFrom, Write};

use super::Movie;
use super::atom::{Kind, box_in, boxes_in};
use super::tmcd::DROP_FRAME;
use crate::window::Window;
use crate::{Error, Result, Timecode};

const WRAPS_AT_24_HOURS: u32 = 2;
const ENABLED: u32 = 1;
const WIDE_FIELDS: u32 = 1 << 24;
const UNIT_MATRIX: [u32; 9] = [0x1_0000, 0, 0, 0, 0x1_0000, 0, 0, 0, 0x4000_0000];

/// Adds the track to a movie whose `moov` box comes last, so that no sample has to move.
pub fn add_timecode_track(
    mut movie: impl Read + Write + Seek,
    timecode: Timecode,
    reel: Option<&str>,
) -> Result<()> {
    let file = &mut Window::new(&mut movie)?;
    let parsed = Movie::read(file)?;
    let moov = parsed.boxes.parent;
    if moov.end != file.file_bytes {
        return Err(Error::Malformed { what: "the index is not last", offset: moov.start });
    }
    let last_id = parsed.tracks.iter().map(|track| track.id).max().unwrap_or(0);
    let next_id = last_id.checked_add(2).ok_or(moov.malformed("no track number is left"))?;
    let sample_box_at = moov.start - 8;
    let track = NewTrack {
        id: last_id + 1,
        movie_ticks: parsed.clock.duration,
        duration_s: parsed.clock.seconds(parsed.clock.duration),
        sample_at: sample_box_at + 8,
        timecode,
    };

    let mut children = Vec::new();
    for (kind, content) in boxes_in(file.exactly(moov.start, moov.len() as usize)?) {
        let handler = box_in(content, b"mdia").and_then(|media| box_in(media, b"hdlr")?.get(8..12));
        children.extend(match (&kind, content.split_last_chunk::<4>()) {
            (b"mvhd", Some((before_next_id, _))) => {
                boxed(&kind, &[before_next_id, &words(&[next_id])])
            }
            (b"trak", _) if handler == Some(b"vide") => {
                boxed(&kind, &[content, &boxed(b"tref", &[&table(b"tmcd", &[track.id])])])
            }
            _ => boxed(&kind, &[content]),
        });
    }
    let tail =
        [table(b"mdat", &[timecode.frame()]), boxed(b"moov", &[&children, &track.trak(reel)])];
    movie.seek(SeekFrom::Start(sample_box_at))?;
    Ok(movie.write_all(&tail.concat())?)
}

struct NewTrack {
    id: u32,
    movie_ticks: u64,
    duration_s: f64,
    sample_at: u64,
    timecode: Timecode,
}

impl NewTrack {
    fn trak(&self, reel: Option<&str>) -> Vec<u8> {
        let timescale = self.timecode.rate().0.numerator();
        // The one sample lasts for the whole movie, as far as its field can say.
        let ticks = (self.duration_s * f64::from(timescale)).round() as u32;
        let [high, low] = halves(self.movie_ticks);
        let header = [WIDE_FIELDS | ENABLED, 0, 0, 0, 0, self.id, 0, high, low, 0, 0, 0, 0];
        let [high, low] = halves(self.sample_at);
        let samples = [
            boxed(b"stsd", &[&words(&[0, 1]), &self.description(reel)]),
            table(b"stts", &[0, 1, 1, ticks]),
            table(b"stsc", &[0, 1, 1, 1, 1]),
            table(b"stsz", &[0, 4, 1]),
            table(b"co64", &[0, 1, high, low]),
        ];
        // How a player would draw it: 12 points, black on white, in the default font.
        let style = boxed(b"tcmi", &[&words(&[0, 0, 12 << 16, 0, 0xFFFF, 0xFFFF_FFFF]), &[0]]);
        let information = [
            boxed(
                b"gmhd",
                &[&table(b"gmin", &[0, 0x40_8000, 0x8000_8000, 0]), &boxed(b"tmcd", &[&style])],
            ),
            boxed(b"hdlr", &[&[0; 4], b"dhlrurl ", &[0; 13]]),
            boxed(b"dinf", &[&boxed(b"dref", &[&words(&[0, 1]), &table(b"url ", &[1])])]),
            boxed(b"stbl", &[&samples.concat()]),
        ];
        let media = [
            table(b"mdhd", &[0, 0, 0, timescale, ticks, 0]),
            boxed(b"hdlr", &[&[0; 4], b"mhlrtmcd", &[0; 13]]),
            boxed(b"minf", &[&information.concat()]),
        ];
        let header = boxed(b"tkhd", &[&words(&header), &words(&UNIT_MATRIX), &[0; 8]]);
        boxed(b"trak", &[&header, &boxed(b"mdia", &[&media.concat()])])
    }

    fn description(&self, reel: Option<&str>) -> Vec<u8> {
        let (timecode, rate) = (self.timecode, self.timecode.rate().0);
        let flags = WRAPS_AT_24_HOURS | if timecode.is_drop_frame() { DROP_FRAME } else { 0 };
        let fields = words(&[0, 1, 0, flags, rate.numerator(), rate.denominator()]);
        let label_fps = u8::try_from(timecode.label_fps()).unwrap_or(0);
        let name = reel
            .map(|reel| boxed(b"name", &[&words(&[(reel.len() as u32) << 16]), reel.as_bytes()]));
        boxed(b"tmcd", &[&fields, &[label_fps, 0], &name.unwrap_or_default()])
    }
}

fn halves(value: u64) -> [u32; 2] {
    [(value >> 32) as u32, value as u32]
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

fn table(kind: &Kind, fields: &[u32]) -> Vec<u8> {
    boxed(kind, &[&words(fields)])
}

fn boxed(kind: &Kind, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&(8 + content.len() as u32).to_be_bytes(), kind, &content[..]].concat()
}
