//! The length that a container other than MOV declares for itself.
//!
//! ffprobe describes half a file as if it were whole, so this is checked apart from it.

use std::io::{Read, Seek};

use crate::Result;
use crate::bytes::{array_at, u64_at};
use crate::window::Window;

/// Whether an AVI, Matroska or MXF file is shorter than its own header says.
///
/// Streams such as MPEG-TS declare no length, and are never found cut short.
pub fn is_cut_short(mut input: impl Read + Seek) -> Result<bool> {
    let mut file = Window::new(&mut input)?;
    let file_bytes = file.file_bytes;
    let head = file.up_to(0, 256)?;
    let declared = match head {
        [b'R', b'I', b'F', b'F', ..] => Some(riff_bytes(&mut file)?),
        [0x1A, 0x45, 0xDF, 0xA3, ..] => matroska_bytes(head),
        [0x06, 0x0E, 0x2B, 0x34, 0x02, 0x05, ..] => mxf_bytes(head),
        _ => None,
    };
    Ok(declared.is_some_and(|declared| declared > file_bytes))
}

/// An AVI over 1 GB is a run of RIFF chunks.
fn riff_bytes(file: &mut Window<'_>) -> Result<u64> {
    const MOST_CHUNKS: usize = 16_384;
    let mut end = 0u64;
    for _ in 0..MOST_CHUNKS {
        let start = end.next_multiple_of(2);
        let header = file.up_to(start, 8)?;
        match array_at(header, 4).map(u32::from_le_bytes) {
            // A writer that cannot seek leaves the size at its maximum.
            Some(size) if header.starts_with(b"RIFF") && size != u32::MAX => {
                end = start + 8 + u64::from(size);
            }
            _ => break,
        }
    }
    Ok(end)
}

/// The EBML header, then the segment, whose size live recordings leave unknown (RFC 8794).
fn matroska_bytes(head: &[u8]) -> Option<u64> {
    let element_end = |start: usize| {
        let width = head.get(start + 4)?.leading_zeros().min(7) + 1;
        let unknown = (1u64 << (7 * width)) - 1;
        let size = (u64_at(head, start + 4)? >> (64 - 8 * width)) & unknown;
        (size != unknown).then_some(start as u64 + 4 + u64::from(width) + size)
    };
    let segment = usize::try_from(element_end(0)?).ok()?;
    head.get(segment..)?.starts_with(&[0x18, 0x53, 0x80, 0x67]).then(|| element_end(segment))?
}

/// The header partition pack points at the footer partition (SMPTE ST 377-1, section 7.1).
fn mxf_bytes(head: &[u8]) -> Option<u64> {
    let length_form = *head.get(16)?;
    let value = 17 + if length_form < 0x80 { 0 } else { usize::from(length_form & 0x7F) };
    u64_at(head, value + 24)?.checked_add(1)
}
