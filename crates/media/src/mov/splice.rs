//! The index of a new movie, made of frames from other movies and of PCM sound.
//!
//! The caller leaves room for [`Splice::head`], writes each chunk that it adds and then
//! [`Splice::index`], and writes the head last. Boxes are as in Apple's QuickTime File Format.

use super::atom::Kind;
use super::boxes::{UNIT_MATRIX, WIDE_FIELDS, boxed, halves, media, named_media, table, words};
use super::channels::ChannelLayout;
use super::stored::{PictureFormat, StoredFrame};
use crate::{Created, Metadata};

const HEAD_BYTES: u64 = 36;
const ENABLED_IN_MOVIE: u32 = 3;
const FULL_VOLUME: u32 = 0x100 << 16;
const NORMAL_SPEED: u32 = 0x1_0000;
/// `und`, which also says that text is UTF-8.
const NO_LANGUAGE: u32 = 0x55C4;

/// A track of little-endian samples.
#[derive(Clone, Debug)]
pub struct PcmFormat {
    /// Channels.
    pub channels: u32,
    /// Samples a second.
    pub sample_rate_hz: u32,
    /// Bits a sample.
    pub bits: u32,
    /// Whether they are floating point, and not signed integers.
    pub is_float: bool,
    /// The channels' labels.
    pub layout: ChannelLayout,
    /// The track's name, or nothing.
    pub name: String,
}

impl PcmFormat {
    /// What one sample of every channel takes.
    pub fn sample_bytes(&self) -> u64 {
        u64::from(self.channels) * u64::from(self.bits / 8)
    }

    /// A "sound sample description, version 2".
    fn description(&self) -> Vec<u8> {
        const FLOAT: u32 = 1;
        const SIGNED: u32 = 4;
        const PACKED: u32 = 8;
        let fixed = [0, 1, 2 << 16, 0, 3 << 16 | 16, 0xFFFE << 16, 1 << 16, 72];
        let flags = PACKED | if self.is_float { FLOAT } else { SIGNED };
        let format = [self.channels, 0x7F00_0000, self.bits, flags, self.sample_bytes() as u32, 1];
        let labels = self.layout.to_chan().map(|fields| table(b"chan", &fields));
        let rate = f64::from(self.sample_rate_hz).to_be_bytes();
        boxed(b"lpcm", &[&words(&fixed), &rate, &words(&format), &labels.unwrap_or_default()])
    }
}

/// Where each chunk of a track starts, and how many samples it has.
#[derive(Default)]
struct Chunks(Vec<(u64, u32)>);

impl Chunks {
    fn tables(&self) -> Vec<u8> {
        let mut runs = Vec::from_iter((1..).zip(&self.0).map(|(chunk, it)| [chunk, it.1, 1]));
        runs.dedup_by_key(|run| run[1]);
        let offsets = Vec::from_iter(self.0.iter().map(|it| halves(it.0)));
        [rows(b"stsc", &runs), rows(b"co64", &offsets)].concat()
    }
}

struct Frame {
    size_bytes: u32,
    shown_at: u64,
    is_keyframe: bool,
}

/// A movie so far.
pub struct Splice {
    format: PictureFormat,
    timescale: u32,
    frames: Vec<Frame>,
    picture: Chunks,
    sound: Vec<(PcmFormat, Chunks)>,
    file_bytes: u64,
}

impl Splice {
    /// An empty one, whose picture's clock has `timescale` ticks a second.
    pub fn new(format: PictureFormat, timescale: u32, sound: &[PcmFormat]) -> Self {
        let sound = sound.iter().map(|format| (format.clone(), Chunks::default())).collect();
        let (frames, picture) = Default::default();
        Self { format, timescale, frames, picture, sound, file_bytes: HEAD_BYTES }
    }

    /// What the file starts with. Its length never changes.
    pub fn head(&self) -> Vec<u8> {
        let kind = boxed(b"ftyp", &[b"qt  ", &words(&[0x200]), b"qt  "]);
        let data_bytes = self.file_bytes - kind.len() as u64;
        [&kind[..], &words(&[1]), b"mdat", &data_bytes.to_be_bytes()].concat()
    }

    /// Where the next chunk starts.
    pub fn file_bytes(&self) -> u64 {
        self.file_bytes
    }

    /// Leaves some bytes unused.
    pub fn skip(&mut self, bytes: u64) {
        self.file_bytes += bytes;
    }

    /// Adds a chunk of frames. `shown_at` gives each one's tick, from its `shown_as`.
    pub fn add_frames(&mut self, frames: &[StoredFrame], shown_at: impl Fn(usize) -> u64) {
        self.picture.0.push((self.file_bytes, frames.len() as u32));
        for &StoredFrame { ref bytes, shown_as, is_keyframe } in frames {
            let size_bytes = (bytes.end - bytes.start) as u32;
            self.frames.push(Frame { size_bytes, shown_at: shown_at(shown_as), is_keyframe });
            self.file_bytes += u64::from(size_bytes);
        }
    }

    /// Adds a chunk to a sound track.
    pub fn add_samples(&mut self, track: usize, count: u32) {
        let (format, chunks) = &mut self.sound[track];
        chunks.0.extend((count > 0).then_some((self.file_bytes, count)));
        self.file_bytes += u64::from(count) * format.sample_bytes();
    }

    /// What the file ends with, if its last frame ends at the tick `end`. The date and the camera
    /// are those of `source`.
    pub fn index(&self, end: u64, source: &Metadata) -> Vec<u8> {
        let created = source.created.as_ref().and_then(Created::to_quicktime).unwrap_or(0);
        let rest = [
            &[NORMAL_SPEED, FULL_VOLUME, 0, 0][..],
            &UNIT_MATRIX,
            &[0, 0, 0, 0, 0, 0, self.sound.len() as u32 + 2],
        ];
        let header = timed(b"mvhd", 0, created, &[self.timescale], end, &words(&rest.concat()));
        let sound = (2..).zip(&self.sound).flat_map(|(id, it)| sound_track(id, it, end));
        let date = source.created.as_ref().map(Created::to_string);
        let tags = [(b"\xA9day", &date), (b"\xA9mod", &source.camera)].map(|(kind, text)| {
            let length = |text: &str| words(&[(text.len() as u32) << 16 | NO_LANGUAGE]);
            let text = text.as_ref().filter(|it| it.len() <= u16::MAX.into());
            text.map(|it| boxed(kind, &[&length(it), it.as_bytes()])).unwrap_or_default()
        });
        let (picture, sound) = (self.picture_track(end), Vec::from_iter(sound));
        let tags = boxed(b"udta", &[&tags.concat()]);
        boxed(b"moov", &[&header, &picture, &sound, &self.format.camera_tags, &tags])
    }

    /// Frames are decoded at the times at which frames are shown. Where those are reordered, all
    /// are shown later by the most that any would be early, and an edit takes that off again.
    fn picture_track(&self, end: u64) -> Vec<u8> {
        let mut decoded_at = Vec::from_iter(self.frames.iter().map(|it| it.shown_at).chain([end]));
        decoded_at.sort_unstable();
        let times = || self.frames.iter().map(|it| it.shown_at).zip(&decoded_at);
        let delay = times().map(|(shown, decoded)| decoded.saturating_sub(shown)).max();
        let delay = delay.unwrap_or(0);
        let sizes = Vec::from_iter(self.frames.iter().map(|it| it.size_bytes));
        let keyframes = (1..).zip(&self.frames).filter(|(_, it)| it.is_keyframe);
        let keyframes = Vec::from_iter(keyframes.map(|(number, _)| [number]));

        let mut tables = boxed(b"stsd", &[&words(&[0, 1]), &self.format.description]);
        tables.extend(runs(b"stts", decoded_at.windows(2).map(|pair| pair[1] - pair[0])));
        if delay > 0 {
            tables.extend(runs(b"ctts", times().map(|(shown, decoded)| shown + delay - decoded)));
        }
        if keyframes.len() < self.frames.len() {
            tables.extend(rows(b"stss", &keyframes));
        }
        tables.extend(boxed(b"stsz", &[&words(&[0, 0, sizes.len() as u32]), &words(&sizes)]));
        tables.extend(self.picture.tables());

        let edit = match u32::try_from(end) {
            Ok(end) => vec![0, 1, end, delay as u32, NORMAL_SPEED],
            Err(_) => {
                [&[WIDE_FIELDS, 1][..], &halves(end), &halves(delay), &[NORMAL_SPEED]].concat()
            }
        };
        let header = track_header(1, end, 0, &self.format.placement);
        let clock = media_header(self.timescale, end);
        let media = media(b"vide", &clock, &table(b"vmhd", &[1, 0, 0]), &tables);
        boxed(b"trak", &[&header, &boxed(b"edts", &[&table(b"elst", &edit)]), &media])
    }
}

fn sound_track(id: u32, (format, chunks): &(PcmFormat, Chunks), movie_ticks: u64) -> Vec<u8> {
    let samples: u64 = chunks.0.iter().map(|it| u64::from(it.1)).sum();
    let tables = [
        boxed(b"stsd", &[&words(&[0, 1]), &format.description()]),
        rows(b"stts", &[[samples as u32, 1]]),
        table(b"stsz", &[0, format.sample_bytes() as u32, samples as u32]),
        chunks.tables(),
    ];
    let placement = [words(&UNIT_MATRIX), vec![0; 8]].concat();
    let clock = media_header(format.sample_rate_hz, samples);
    let name = &format.name;
    let media = named_media(b"soun", name, &clock, &table(b"smhd", &[0, 0]), &tables.concat());
    let tags = (!name.is_empty()).then(|| boxed(b"udta", &[&boxed(b"name", &[name.as_bytes()])]));
    let header = track_header(id, movie_ticks, FULL_VOLUME, &placement);
    boxed(b"trak", &[&header, &media, &tags.unwrap_or_default()])
}

fn track_header(id: u32, movie_ticks: u64, volume: u32, placement: &[u8]) -> Vec<u8> {
    let rest = [&words(&[0, 0, 0, volume]), placement].concat();
    timed(b"tkhd", ENABLED_IN_MOVIE, 0, &[id, 0], movie_ticks, &rest)
}

fn media_header(timescale: u32, ticks: u64) -> Vec<u8> {
    timed(b"mdhd", 0, 0, &[timescale], ticks, &words(&[NO_LANGUAGE << 16]))
}

/// A header with two dates, some fields and a duration. Older programs read only the narrow form.
fn timed(
    kind: &Kind,
    flags: u32,
    created: u64,
    fields: &[u32],
    ticks: u64,
    rest: &[u8],
) -> Vec<u8> {
    let is_wide = created.max(ticks) >= u32::MAX.into();
    let time = |value: u64| halves(value)[usize::from(!is_wide)..].to_vec();
    let version = if is_wide { WIDE_FIELDS } else { 0 };
    let start = [vec![version | flags], time(created), time(created), fields.into(), time(ticks)];
    boxed(kind, &[&words(&start.concat()), rest])
}

fn rows<const N: usize>(kind: &Kind, rows: &[[u32; N]]) -> Vec<u8> {
    boxed(kind, &[&words(&[0, rows.len() as u32]), &words(rows.as_flattened())])
}

/// A table of counts of equal values.
fn runs(kind: &Kind, values: impl Iterator<Item = u64>) -> Vec<u8> {
    let values = Vec::from_iter(values);
    let runs = values.chunk_by(|a, b| a == b).map(|run| [run.len() as u32, run[0] as u32]);
    rows(kind, &Vec::from_iter(runs))
}
