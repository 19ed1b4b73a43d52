//! The chunks of a WAV file that describe it, wherever they lie.

use std::io::{Read, Seek};

use crate::bytes::array_at;
use crate::error::within;
use crate::limits::{MAX_CHANNELS, MAX_CHILD_BOXES, MAX_IXML_BYTES, MAX_SAMPLE_RATE_HZ};
use crate::window::Window;
use crate::{AudioTrack, Error, Result, StreamId};

/// Its fixed fields. The coding history after them is not used.
const BEXT_BYTES: u64 = 602;
const FORMAT_BYTES: u64 = 40;
const OTHER_CODEC: &str = "unknown";

pub(super) struct Chunks {
    pub(super) track: AudioTrack,
    /// Of each channel, as the header promises them.
    pub(super) samples: u64,
    /// Where the first lies in the file.
    pub(super) sound_offset: u64,
    pub(super) is_cut_short: bool,
    /// Its length was never written, so its sound is taken to run to the end of the file.
    pub(super) is_unfinished: bool,
    /// Each is empty if there is none.
    pub(super) bext: Vec<u8>,
    pub(super) ixml: Vec<u8>,
}

struct Chunk {
    name: [u8; 4],
    /// Of its content.
    offset: u64,
    size_bytes: u64,
}

impl Chunk {
    /// `None` at the end of the file, or where rubbish follows the last chunk.
    fn at(file: &mut Window<'_>, offset: u64) -> Result<Option<Self>> {
        let heading = file.up_to(offset, 8)?;
        let name = array_at(heading, 0).filter(|it| it.iter().all(|it| matches!(it, b' '..=b'~')));
        let size_bytes = array_at(heading, 4).map(|it| u32::from_le_bytes(it).into());
        Ok(name.zip(size_bytes).map(|(name, size_bytes)| Self {
            name,
            offset: offset + 8,
            size_bytes,
        }))
    }

    fn end(&self) -> u64 {
        self.offset.saturating_add(self.size_bytes)
    }

    /// RF64 keeps the size of its sound elsewhere.
    fn is_size_unstated(&self) -> bool {
        self.size_bytes == u64::from(u32::MAX)
    }

    fn fits_in(&self, file_bytes: u64) -> bool {
        self.end() <= file_bytes || (self.name == *b"data" && self.is_size_unstated())
    }

    /// A chunk of odd length should be followed by one more byte, which some writers leave out.
    fn next(&self, file: &mut Window<'_>) -> Result<Option<Self>> {
        let (end, file_bytes) = (self.end(), file.file_bytes);
        let padded = Self::at(file, end.saturating_add(self.size_bytes % 2))?;
        if self.size_bytes.is_multiple_of(2)
            || padded.as_ref().is_some_and(|it| it.fits_in(file_bytes))
        {
            return Ok(padded);
        }
        Ok(Self::at(file, end)?.filter(|it| it.fits_in(file_bytes)).or(padded))
    }

    fn content(&self, file: &mut Window<'_>, most_bytes: u64) -> Result<Vec<u8>> {
        Ok(file.up_to(self.offset, self.size_bytes.min(most_bytes) as usize)?.into())
    }

    /// Gives the chunk of sound its true size. Returns false if nothing states one.
    fn measure_sound(&mut self, file: &mut Window<'_>, ds64_bytes: Option<u64>) -> Result<bool> {
        if self.is_size_unstated() {
            self.size_bytes = ds64_bytes.unwrap_or(0);
        }
        let rest_bytes = file.file_bytes - self.offset;
        if self.size_bytes > 0 || self.next(file)?.is_some_and(|it| it.fits_in(file.file_bytes)) {
            return Ok(true);
        }
        self.size_bytes = rest_bytes;
        Ok(rest_bytes == 0)
    }
}

impl Chunks {
    /// If not, only a decoder can tell its length.
    pub(super) fn is_pcm(&self) -> bool {
        self.track.codec != OTHER_CODEC
    }

    /// `None` if the file is not WAV.
    pub(super) fn read(mut input: impl Read + Seek) -> Result<Option<Self>> {
        let file = &mut Window::new(&mut input)?;
        let head = file.up_to(0, 12)?;
        if !matches!(
            head.split_at_checked(4),
            Some((b"RIFF" | b"RF64" | b"BW64", [_, _, _, _, b'W', b'A', b'V', b'E']))
        ) {
            return Ok(None);
        }
        let (mut format, mut sound, mut ds64_bytes) = (None, None, None);
        let (mut bext, mut ixml, mut is_cut_short) = (Vec::new(), Vec::new(), false);
        let (mut next, mut count) = (Chunk::at(file, 12)?, 0);
        while let Some(mut chunk) = next {
            count += 1;
            within(count, MAX_CHILD_BOXES as u64, "chunks")?;
            match &chunk.name {
                b"ds64" => {
                    ds64_bytes = array_at(&chunk.content(file, 16)?, 8).map(u64::from_le_bytes)
                }
                b"fmt " if format.is_none() => {
                    format = Some(Format::read(&chunk.content(file, FORMAT_BYTES)?, chunk.offset)?);
                }
                b"data" if sound.is_none() => {
                    let is_stated = chunk.measure_sound(file, ds64_bytes)?;
                    sound = Some((chunk.offset, chunk.size_bytes, is_stated));
                    is_cut_short = chunk.end() > file.file_bytes;
                }
                b"bext" if bext.is_empty() => bext = chunk.content(file, BEXT_BYTES)?,
                b"iXML" if ixml.is_empty() => ixml = chunk.content(file, MAX_IXML_BYTES)?,
                _ => {}
            }
            next = chunk.next(file)?;
        }
        let (Some(format), Some((sound_offset, sound_bytes, is_stated))) = (format, sound) else {
            return Err(Error::Malformed {
                what: "it ends before its sound",
                offset: file.file_bytes,
            });
        };
        let (samples, is_unfinished) = (sound_bytes / format.instant_bytes, !is_stated);
        Ok(Some(Self {
            track: format.track,
            samples,
            sound_offset,
            is_cut_short,
            is_unfinished,
            bext,
            ixml,
        }))
    }
}

struct Format {
    track: AudioTrack,
    /// One sample of each channel, if it is PCM.
    instant_bytes: u64,
}

impl Format {
    fn read(bytes: &[u8], offset: u64) -> Result<Self> {
        let format = Self::parse(bytes);
        let format = format.ok_or(Error::Malformed { what: "no sound has this format", offset })?;
        within(format.track.channels.into(), MAX_CHANNELS.into(), "channels")?;
        within(format.track.sample_rate_hz.into(), MAX_SAMPLE_RATE_HZ.into(), "samples a second")?;
        Ok(format)
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        const INTEGER: u16 = 1;
        const FLOAT: u16 = 3;
        const EXTENSIBLE: u16 = 0xFFFE;
        let word = |at| array_at(bytes, at).map(u16::from_le_bytes).filter(|&it| it > 0);
        let long = |at| array_at(bytes, at).map(u32::from_le_bytes).filter(|&it| it > 0);
        let coding = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
        let (channels, sample_rate_hz) = (u32::from(word(2)?), long(4)?);
        // Twenty bits are stored as twenty-four.
        let sample_bytes = word(14).unwrap_or(0).div_ceil(8);
        let codec = match (coding, sample_bytes) {
            (INTEGER, 1) => Some("pcm_u8".into()),
            (INTEGER, 2..=4) => Some(format!("pcm_s{}le", 8 * sample_bytes)),
            (FLOAT, 4 | 8) => Some(format!("pcm_f{}le", 8 * sample_bytes)),
            _ => None,
        };
        let instant_bytes = u64::from(channels) * u64::from(sample_bytes.max(1));
        let (stream, codec) = (StreamId::Index(0), codec.unwrap_or_else(|| OTHER_CODEC.into()));
        let track = AudioTrack { stream, codec, channels, sample_rate_hz, misstated_size: None };
        Some(Self { track, instant_bytes })
    }
}
