//! QuickTime files around RAW frames, which FFmpeg 5.1 cannot write.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use rushes_media::{Rate, Timecode, mov};

const SAMPLE_RATE_HZ: u32 = 48_000;
const UPRIGHT: [i32; 4] = [1, 0, 0, 1];

/// A ProRes RAW or Blackmagic RAW clip to be written.
#[derive(Clone, Debug)]
pub struct RawMovie {
    /// Compressed frames. They are shown in a loop and stored once, so a long clip stays small.
    pub frames: Vec<Vec<u8>>,
    /// Ticks a second.
    pub timescale: u32,
    /// Runs of frames: how many, and the ticks that each lasts.
    pub timing: Vec<(u32, u32)>,
    /// The start timecode and the reel.
    pub timecode: Option<(&'static str, &'static str)>,
    /// The channels of each sound track, which holds a tone.
    pub audio_channels: Vec<u32>,
    /// Whether it is shown turned a quarter clockwise.
    pub is_turned: bool,
    /// Keys and their text.
    pub tags: Vec<(&'static str, &'static str)>,
}

impl RawMovie {
    /// A silent clip of `count` frames at 23.976 a second.
    pub fn new(frames: Vec<Vec<u8>>, count: u32) -> Self {
        let timing = vec![(count, 1001)];
        Self {
            frames,
            timescale: 24_000,
            timing,
            timecode: None,
            audio_channels: Vec::new(),
            is_turned: false,
            tags: Vec::new(),
        }
    }

    /// Writes the file.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let mut bytes = [&boxed(b"ftyp", &[b"qt  \0\0\0\0qt  "])[..], b"\0\0\0\0mdat"].concat();
        let data_box_at = bytes.len() - 8;
        let ticks: u32 = self.timing.iter().map(|(count, ticks)| count * ticks).sum();
        let mut tracks = self.picture_track(ticks, &mut bytes)?;
        for (id, &channels) in (2..).zip(&self.audio_channels) {
            tracks.extend(self.sound_track(id, channels, ticks, &mut bytes));
        }
        let data_bytes = (bytes.len() - data_box_at) as u32;
        bytes[data_box_at..][..4].copy_from_slice(&data_bytes.to_be_bytes());
        let clock = words(&[0, 0, 0, self.timescale, ticks, 1 << 16, 1 << 24, 0, 0]);
        let next_id = words(&[2 + self.audio_channels.len() as u32]);
        bytes.extend(boxed(
            b"moov",
            &[
                &boxed(b"mvhd", &[&clock, &matrix(UPRIGHT), &[0; 24], &next_id]),
                &tracks,
                &self.meta(),
            ],
        ));

        let mut file =
            File::options().read(true).write(true).create(true).truncate(true).open(path)?;
        file.write_all(&bytes)?;
        let Some((label, reel)) = self.timecode else { return Ok(()) };
        let rate = Rate::new(self.timescale.into(), self.timing[0].1.into());
        let timecode = rate
            .and_then(|rate| Timecode::parse(label, rate))
            .ok_or(io::ErrorKind::InvalidInput)?;
        mov::add_timecode_track(file, timecode, Some(reel)).map_err(io::Error::other)
    }

    fn meta(&self) -> Vec<u8> {
        let (mut keys, mut items) = (words(&[0, self.tags.len() as u32]), Vec::new());
        for (number, (key, text)) in (1u32..).zip(&self.tags) {
            keys.extend(boxed(b"mdta", &[key.as_bytes()]));
            let data = boxed(b"data", &[&words(&[1, 0]), text.as_bytes()]);
            items.extend(boxed(&number.to_be_bytes(), &[&data]));
        }
        let handler = boxed(b"hdlr", &[&[0; 8], b"mdta", &[0; 13]]);
        boxed(b"meta", &[&handler, &boxed(b"keys", &[&keys]), &boxed(b"ilst", &[&items])])
    }

    fn picture_track(&self, ticks: u32, bytes: &mut Vec<u8>) -> io::Result<Vec<u8>> {
        let first = &self.frames[0];
        let (codec, width, height) = if &first[4..8] == b"bmdf" {
            let side =
                |at: usize| u32::from(u16::from_be_bytes([first[256 + at], first[257 + at]]));
            (b"brhq", side(0x0C), side(0x0E))
        } else {
            let geometry = rushes_raw::prores::geometry(first).map_err(io::Error::other)?;
            (b"aprh", geometry.width as u32, geometry.height as u32)
        };
        let mut places = Vec::new();
        for frame in &self.frames {
            places.push((bytes.len() as u32, frame.len() as u32));
            bytes.extend(frame);
        }
        let count: u32 = self.timing.iter().map(|(count, _)| count).sum();
        let (offsets, sizes): (Vec<_>, Vec<_>) =
            places.into_iter().cycle().take(count as usize).unzip();
        let timing: Vec<u32> = self.timing.iter().flat_map(|&run| <[u32; 2]>::from(run)).collect();
        let fields = words(&[0, 1, 0, 0, 0, 0, width << 16 | height, 72 << 16, 72 << 16, 0]);
        let description = boxed(codec, &[&fields, &[0, 1], &[0; 32], &[0, 24, 0xFF, 0xFF]]);
        let tables = [
            boxed(b"stsd", &[&words(&[0, 1]), &description]),
            boxed(b"stts", &[&words(&[0, self.timing.len() as u32]), &words(&timing)]),
            boxed(b"stsc", &[&words(&[0, 1, 1, 1, 1])]),
            boxed(b"stsz", &[&words(&[0, 0, count]), &words(&sizes)]),
            boxed(b"stco", &[&words(&[0, count]), &words(&offsets)]),
        ];
        let shape = [
            matrix(if self.is_turned { [0, 1, -1, 0] } else { UPRIGHT }),
            words(&[width << 16, height << 16]),
        ];
        Ok(trak([1, ticks], &shape.concat(), b"vide", [self.timescale, ticks], &tables.concat()))
    }

    fn sound_track(&self, id: u32, channels: u32, ticks: u32, bytes: &mut Vec<u8>) -> Vec<u8> {
        let samples =
            (u64::from(ticks) * u64::from(SAMPLE_RATE_HZ) / u64::from(self.timescale)) as u32;
        let description =
            boxed(b"sowt", &[&words(&[0, 1, 0, 0, channels << 16 | 16, 0, SAMPLE_RATE_HZ << 16])]);
        let tables = [
            boxed(b"stsd", &[&words(&[0, 1]), &description]),
            boxed(b"stts", &[&words(&[0, 1, samples, 1])]),
            boxed(b"stsc", &[&words(&[0, 1, 1, samples, 1])]),
            boxed(b"stsz", &[&words(&[0, 2 * channels, samples])]),
            boxed(b"stco", &[&words(&[0, 1, bytes.len() as u32])]),
        ];
        let tone = |at: u32| {
            (((at / channels % 240) as f32 / 240.0 * std::f32::consts::TAU).sin() * 1500.0) as i16
        };
        bytes.extend((0..samples * channels).flat_map(|at| tone(at).to_le_bytes()));
        let shape = [matrix(UPRIGHT), vec![0; 8]].concat();
        trak([id, ticks], &shape, b"soun", [SAMPLE_RATE_HZ, samples], &tables.concat())
    }
}

/// A MOV or MP4 that plays the same but is a different clip for each `number`.
pub fn distinct_copy(movie: &[u8], number: u32) -> Vec<u8> {
    [movie, &boxed(b"free", &[&number.to_be_bytes()])].concat()
}

pub(crate) fn trak(
    [id, movie_ticks]: [u32; 2],
    shape: &[u8],
    handler: &[u8; 4],
    clock: [u32; 2],
    tables: &[u8],
) -> Vec<u8> {
    let media = [
        boxed(b"mdhd", &[&[0; 12], &words(&clock), &[0; 4]]),
        boxed(b"hdlr", &[&[0; 4], b"mhlr", handler, &[0; 13]]),
        boxed(b"minf", &[&boxed(b"stbl", &[tables])]),
    ];
    let header = boxed(b"tkhd", &[&words(&[3, 0, 0, id, 0, movie_ticks, 0, 0, 0, 1 << 24]), shape]);
    boxed(b"trak", &[&header, &boxed(b"mdia", &[&media.concat()])])
}

fn matrix(cells: [i32; 4]) -> Vec<u8> {
    let [a, b, c, d] = cells.map(|cell| (cell << 16).cast_unsigned());
    words(&[a, b, 0, c, d, 0, 0, 0, 1 << 30])
}

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub(crate) fn boxed(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&(8 + content.len() as u32).to_be_bytes(), kind, &content[..]].concat()
}
