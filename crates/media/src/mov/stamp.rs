//! Adds a timecode track, and the labels of its sound channels, to a movie that we made.
//!
//! FFmpeg writes timecode only at the picture's average rate, which is wrong for a variable-rate
//! clip and for a timecode that has a rate of its own. The layout is that of "Timecode media" in
//! Apple's QuickTime File Format.

use std::io::{Read, Seek, SeekFrom, Write};

use super::Movie;
use super::atom::{Atom, Kind, box_in, boxes_in};
use super::boxes::{UNIT_MATRIX, WIDE_FIELDS, boxed, halves, media, table, words};
use super::channels::ChannelLayout;
use super::sound::fixed_bytes;
use super::tmcd::DROP_FRAME;
use crate::window::Window;
use crate::{Error, Result, Timecode};

const WRAPS_AT_24_HOURS: u32 = 2;
const ENABLED: u32 = 1;

/// Adds the track to a movie whose `moov` box comes last, so that no sample has to move.
pub fn add_timecode_track(
    mut movie: impl Read + Write + Seek,
    timecode: Timecode,
    reel: Option<&str>,
) -> Result<()> {
    let file = &mut Window::new(&mut movie)?;
    let parsed = Movie::read(file)?;
    let moov = last_moov(file, &parsed)?;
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
        children.extend(match (&kind, content.split_last_chunk::<4>()) {
            (b"mvhd", Some((before_next_id, _))) => {
                boxed(&kind, &[before_next_id, &words(&[next_id])])
            }
            (b"trak", _) if handler_of(content) == Some(b"vide") => {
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

/// Gives the sound tracks of such a movie these layouts, in order. Any further tracks stay as they are.
pub fn set_channel_layouts(
    mut movie: impl Read + Write + Seek,
    layouts: &[ChannelLayout],
) -> Result<()> {
    const TO_DESCRIPTIONS: [&Kind; 4] = [b"mdia", b"minf", b"stbl", b"stsd"];
    let file = &mut Window::new(&mut movie)?;
    let parsed = Movie::read(file)?;
    let moov = last_moov(file, &parsed)?;
    let (mut layouts, mut children) = (layouts.iter(), Vec::new());
    for (kind, content) in boxes_in(file.exactly(moov.start, moov.len() as usize)?) {
        let is_sound = &kind == b"trak" && handler_of(content) == Some(b"soun");
        children.extend(match is_sound.then(|| layouts.next()).flatten() {
            Some(layout) => boxed(&kind, &[&with_layout(content, &TO_DESCRIPTIONS, layout)]),
            None => boxed(&kind, &[content]),
        });
    }
    // The file cannot be shortened from here.
    if let Some(spare @ 1..) = (moov.len() as usize).checked_sub(children.len()) {
        children.extend(boxed(b"free", &[&vec![0; spare.saturating_sub(8)]]));
    }
    movie.seek(SeekFrom::Start(moov.start - 8))?;
    Ok(movie.write_all(&boxed(b"moov", &[&children]))?)
}

/// The content of a box, with a layout in each sound description that `path` leads to.
fn with_layout(content: &[u8], path: &[&Kind], layout: &ChannelLayout) -> Vec<u8> {
    let Some((&next, rest)) = path.split_first() else {
        let (count, entries) = content.split_at(content.len().min(8));
        let entries = boxes_in(entries).flat_map(|(format, entry)| {
            let (fixed, boxes) = entry.split_at(entry.len().min(fixed_bytes(entry)));
            let others = boxes_in(boxes).filter(|(kind, _)| ![b"chan", b"chnl"].contains(&kind));
            let others = Vec::from_iter(others.flat_map(|(kind, it)| boxed(&kind, &[it])));
            let chan = layout.to_chan().map(|fields| table(b"chan", &fields));
            boxed(&format, &[fixed, &others, &chan.unwrap_or_default()])
        });
        return count.iter().copied().chain(entries).collect();
    };
    let children = boxes_in(content).flat_map(|(kind, child)| match &kind == next {
        true => boxed(&kind, &[&with_layout(child, rest, layout)]),
        false => boxed(&kind, &[child]),
    });
    children.collect()
}

fn last_moov(file: &Window<'_>, movie: &Movie) -> Result<Atom> {
    match movie.boxes.parent {
        moov if moov.end == file.file_bytes => Ok(moov),
        moov => Err(Error::Malformed { what: "the index is not last", offset: moov.start }),
    }
}

fn handler_of(trak: &[u8]) -> Option<&[u8]> {
    box_in(box_in(trak, b"mdia")?, b"hdlr")?.get(8..12)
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
        let kind_header = boxed(
            b"gmhd",
            &[&table(b"gmin", &[0, 0x40_8000, 0x8000_8000, 0]), &boxed(b"tmcd", &[&style])],
        );
        let clock = table(b"mdhd", &[0, 0, 0, timescale, ticks, 0]);
        let header = boxed(b"tkhd", &[&words(&header), &words(&UNIT_MATRIX), &[0; 8]]);
        boxed(b"trak", &[&header, &media(b"tmcd", &clock, &kind_header, &samples.concat())])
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
