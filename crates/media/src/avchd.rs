//! The date and maker that AVCHD cameras write inside the H.264 stream, where ffprobe does not look.
//!
//! They are in a user-data message that starts with a UUID and `MDPM`: a count, then items of a
//! tag and four bytes. The tags are as ExifTool documents them.

use std::io::{Read, Seek};

use crate::bytes::{from_bcd, u16_at};
use crate::codec::unescape;
use crate::window::Window;
use crate::{Created, Metadata, Result};

/// The message is in the first frame.
const SEARCHED_BYTES: usize = 256 << 10;
const MARKER: &[u8] = b"\x17\xEE\x8C\x60\xF8\x4D\x11\xD9\x8C\xD6\x08\x00\x20\x0C\x9A\x66MDPM";
const PACKET_BYTES: usize = 188;
const SYNC: u8 = 0x47;

/// Adds what an MPEG transport stream's first frame says of its recording.
pub fn read_recording_data(mut input: impl Read + Seek, metadata: &mut Metadata) -> Result<()> {
    let file = &mut Window::new(&mut input)?;
    for payload in payloads(file.up_to(0, SEARCHED_BYTES)?).values() {
        let Some(at) = payload.windows(MARKER.len()).position(|it| it == MARKER) else { continue };
        let message = &payload[at + MARKER.len()..];
        let message = unescape(&message[..message.len().min(2048)]);
        let Some((&count, items)) = message.split_first() else { continue };
        let item = |tag| {
            let mut items = items.as_chunks::<5>().0.iter().take(count.into());
            items.find(|item| item[0] == tag).map(|&[_, value @ ..]| value)
        };
        let created = item(0x18).zip(item(0x19)).and_then(|(first, second)| date(first, second));
        metadata.created = created.or(metadata.created.take());
        let maker = match item(0xE0).and_then(|codes| u16_at(&codes, 0)) {
            Some(0x0103) => "Panasonic",
            Some(0x0108) => "Sony",
            Some(0x1011) => "Canon",
            Some(0x1104) => "JVC",
            _ => continue,
        };
        metadata.camera.get_or_insert_with(|| maker.into());
    }
    Ok(())
}

/// Each stream's bytes without the packet headers, which may fall in the middle of the message.
fn payloads(bytes: &[u8]) -> std::collections::BTreeMap<u16, Vec<u8>> {
    // On a card, each packet follows four bytes of arrival time.
    let is_timed = [4, 196].iter().all(|&at| bytes.get(at) == Some(&SYNC));
    let mut streams = std::collections::BTreeMap::<u16, Vec<u8>>::new();
    for packet in bytes.chunks_exact(PACKET_BYTES + 4 * usize::from(is_timed)) {
        let packet = &packet[packet.len() - PACKET_BYTES..];
        let start = if packet[3] & 0x20 == 0 { 4 } else { 5 + usize::from(packet[4]) };
        let stream = u16::from_be_bytes([packet[1] & 0x1F, packet[2]]);
        streams.entry(stream).or_default().extend(packet.get(start..).unwrap_or_default());
    }
    streams
}

fn date([zone, century, year, month]: [u8; 4], rest: [u8; 4]) -> Option<Created> {
    let [century, year, month] = from_bcd([century, year, month])?;
    let [day, hour, minute, second] = from_bcd(rest)?;
    // From the top: not set, summer time, west, four bits of hours, and half an hour.
    let offset = match (zone & 0x80, if zone & 0x20 == 0 { '+' } else { '-' }) {
        (0, sign) => format!("{sign}{:02}:{:02}", (zone >> 1) & 15, (zone & 1) * 30),
        _ => String::new(),
    };
    let clock =
        format!("{century:02}{year:02}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
    Created::parse(&(clock + &offset), "MDPM")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_date_is_found_wherever_a_packet_ends() {
        let items = b"\x03\x14\0\0\x03\0\0\x18\x27\x20\x24\x03\x19\x09\x14\x02\x11";
        for lead in 140..190 {
            let mut stream = [&vec![0xFF; lead], MARKER, items].concat();
            stream.resize(2 * 184, 0xFF);
            let packets =
                stream.chunks(184).map(|payload| [b"\0\0\0\0\x47\x10\x11\x10", payload].concat());
            let mut metadata = Metadata::default();
            read_recording_data(
                std::io::Cursor::new(packets.flatten().collect::<Vec<_>>()),
                &mut metadata,
            )
            .unwrap();
            assert_eq!(metadata.created.unwrap().to_string(), "2024-03-09T14:02:11-03:30");
        }
    }
}
