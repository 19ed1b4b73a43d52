//! The format of a WAV file that goes with a clip.

use std::io::{Read, Seek};

use crate::bytes::array_at;
use crate::limits::{MAX_CHANNELS, MAX_CHILD_BOXES};
use crate::window::Window;
use crate::{AudioTrack, Result, StreamId};

/// Its one track, or `None` if the file is not WAV.
pub fn read(mut input: impl Read + Seek) -> Result<Option<AudioTrack>> {
    let file = &mut Window::new(&mut input)?;
    if file.up_to(8, 4)? != b"WAVE" {
        return Ok(None);
    }
    let mut offset = 12;
    for _ in 0..MAX_CHILD_BOXES {
        let chunk = file.up_to(offset, 48)?;
        let Some(size) = array_at(chunk, 4).map(u32::from_le_bytes) else { break };
        if chunk.starts_with(b"fmt ") {
            return Ok(describe(&chunk[8..]));
        }
        offset += 8 + u64::from(size).next_multiple_of(2);
    }
    Ok(None)
}

fn describe(format: &[u8]) -> Option<AudioTrack> {
    const FLOAT: u16 = 3;
    const EXTENSIBLE: u16 = 0xFFFE;
    let word = |at| array_at(format, at).map(u16::from_le_bytes);
    let coding = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
    Some(AudioTrack {
        stream: StreamId::Index(0),
        codec: format!("pcm_{}{}le", if coding == FLOAT { 'f' } else { 's' }, word(14)?),
        channels: word(2).map(u32::from).filter(|count| (1..=MAX_CHANNELS).contains(count))?,
        sample_rate_hz: array_at(format, 4).map(u32::from_le_bytes)?,
        misstated_size: None,
    })
}
