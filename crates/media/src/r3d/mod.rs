//! RED's R3D files: `RED1` from the RED ONE, and `RED2` from every later camera.

mod directory;
mod walk;

use std::io::{Read, Seek};

pub use walk::Walk;

use crate::bytes::{u16_at, u32_at};
use crate::error::within;
use crate::limits::{MAX_BOX_BYTES, MAX_FRAMES, MAX_SIDE_PX};
use crate::window::Window;
use crate::{AudioTrack, Error, Metadata, Rate, Result, StreamId, Video};

const TRAILER_BYTES: u64 = 56;
/// A RED ONE's first sound comes within its first few chunks.
const CHUNKS_SEARCHED: usize = 16;
const CUT_SHORT: Error = Error::Malformed { what: "it ends inside the RED header", offset: 0 };

/// Reads one segment's header, or returns `None` if the file is not R3D.
///
/// The frame count is known only from a `RED1` trailer. Otherwise it takes a [`Walk`].
pub fn read(mut input: impl Read + Seek) -> Result<Option<Metadata>> {
    let file = &mut Window::new(&mut input)?;
    let mut metadata = match file.up_to(4, 4)? {
        b"RED1" => read_red1(file)?,
        b"RED2" => read_red2(file)?,
        _ => return Ok(None),
    };
    metadata.container = "r3d".into();
    Ok(Some(metadata))
}

fn header<'w>(file: &'w mut Window<'_>) -> Result<&'w [u8]> {
    let size = u32_at(file.up_to(0, 4)?, 0).ok_or(CUT_SHORT)?;
    within(size.into(), MAX_BOX_BYTES, "bytes in a RED header")?;
    file.up_to(0, size as usize)
}

fn with_picture(generation: &str, size: &[u8], rate: Option<Rate>) -> Result<Metadata> {
    let (width, height) = u32_at(size, 0).zip(u32_at(size, 4)).ok_or(CUT_SHORT)?;
    within(width.max(height).into(), MAX_SIDE_PX.into(), "pixels on a side")?;
    let (codec, profile) = ("redcode".into(), Some(generation.into()));
    let video =
        Video { codec, profile, width, height, rate: rate.map(Rate::tidied), ..Video::default() };
    Ok(Metadata { video: Some(video), ..Metadata::default() })
}

fn read_red2(file: &mut Window<'_>) -> Result<Metadata> {
    const RECORDS: usize = 0x44;
    let header = header(file)?;
    let Some(&[pictures @ (1..), sounds, extras]) = header.get(0x40..0x43) else {
        return Err(CUT_SHORT);
    };
    let record = header.get(RECORDS..RECORDS + 24).ok_or(CUT_SHORT)?;
    let rate = u32_at(record, 20).zip(u16_at(record, 18));
    let rate = rate.and_then(|(frames, seconds)| Rate::new(frames.into(), seconds.into()));
    let mut metadata = with_picture("RED2", &record[8..], rate)?;
    metadata.has_unread_audio = sounds > 0;

    let at =
        RECORDS + 24 * usize::from(pictures) + 20 * usize::from(sounds) + 16 * usize::from(extras);
    directory::describe(header.get(at + 2..).unwrap_or_default(), &mut metadata);
    Ok(metadata)
}

fn read_red1(file: &mut Window<'_>) -> Result<Metadata> {
    let header = header(file)?;
    let (channels, mut at) = (*header.get(66).ok_or(CUT_SHORT)?, header.len() as u64);
    let rate = u16_at(header, 62).zip(u16_at(header, 64));
    let rate = rate.and_then(|(frames, seconds)| Rate::new(frames.into(), seconds.into()));
    let mut metadata = with_picture("RED1", &header[52..], rate)?;
    metadata.camera = Some("RED ONE".into());

    let mut has_read_a_frame = false;
    for _ in 0..CHUNKS_SEARCHED {
        let chunk = file.up_to(at, 16 << 10)?;
        match chunk.get(4..8) {
            Some(b"REDV") if !std::mem::replace(&mut has_read_a_frame, true) => {
                directory::describe(split_frame(chunk).unwrap_or_default().0, &mut metadata);
            }
            Some(b"REDA") if channels > 0 && metadata.audio.is_empty() => {
                metadata.audio.extend(u32_at(chunk, 12).map(|sample_rate_hz| AudioTrack {
                    stream: StreamId::Index(0),
                    codec: "pcm_s32be".into(),
                    channels: channels.into(),
                    sample_rate_hz,
                    misstated_size: None,
                }));
            }
            _ => {}
        }
        at += u64::from(u32_at(chunk, 0).unwrap_or(0));
        if has_read_a_frame && (channels == 0 || !metadata.audio.is_empty()) {
            break;
        }
    }
    if let Some((_, frames)) = trailer(file)? {
        metadata.set_frames(frames);
    }
    Ok(metadata)
}

/// Where a `RED1` file's index is, and its frame count.
fn trailer(file: &mut Window<'_>) -> Result<Option<(u64, u64)>> {
    let most_frames = MAX_FRAMES.min(file.file_bytes / 20);
    let trailer =
        file.up_to(file.file_bytes.saturating_sub(TRAILER_BYTES), TRAILER_BYTES as usize)?;
    let is_trailer = matches!(trailer.get(4..8), Some(b"REOB" | b"REOF" | b"REOS"));
    let found = u32_at(trailer, 8).zip(u32_at(trailer, 24)).filter(|_| is_trailer);
    let Some((index_at, frames)) = found else { return Ok(None) };
    within(frames.into(), most_frames, "frames")?;
    Ok(Some((index_at.into(), frames.into())))
}

/// Where each frame's chunk starts, if a `RED1` file has a sound index.
pub fn indexed_frames(mut input: impl Read + Seek) -> Result<Option<Vec<u64>>> {
    let file = &mut Window::new(&mut input)?;
    let Some((index_at, frames)) = trailer(file)? else { return Ok(None) };
    let index = file.up_to(index_at + 4, 4 + 4 * frames as usize)?;
    let offsets = index.strip_prefix(b"RDVO").unwrap_or_default().as_chunks().0;
    let offsets = Vec::from_iter(offsets.iter().map(|&offset| u32::from_be_bytes(offset).into()));
    Ok((offsets.len() as u64 == frames && offsets.is_sorted_by(|a, b| a < b)).then_some(offsets))
}

/// The directory and the picture in a `REDV` chunk, as far as `bytes` holds them.
pub fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let chunk = &bytes[..bytes.len().min(u32_at(bytes, 0)? as usize)];
    match (chunk.get(4..8)?, u16_at(chunk, 18)?) {
        (b"REDV", ..=4) => Some((&[], &chunk[20..])),
        (b"REDV", _) => {
            let rest = chunk.get(36..)?;
            Some(rest.split_at(rest.len().min(u32_at(chunk, 32)? as usize)))
        }
        _ => None,
    }
}
