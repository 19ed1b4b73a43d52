//! A sound track's sample description, in its three QuickTime versions.

use super::atom::box_in;
use super::track::Track;
use crate::bytes::{text, u16_at, u32_at, u64_at};
use crate::codec::audio::{aac_channels, ac3_channels, read_descriptor};
use crate::{AudioTrack, MisstatedSize, StreamId};

pub(super) fn describe(track: &Track) -> Option<AudioTrack> {
    let entry = &track.description[..];
    let version = u16_at(entry, 8)?;
    let (mut channels, bits, rate_hz, fixed_bytes) = if version == 2 {
        (u32_at(entry, 40)?, u32_at(entry, 48)?, f64::from_bits(u64_at(entry, 32)?) as u32, 64)
    } else {
        // ISO's version 1 lacks the 16 bytes that QuickTime's adds, so a box starts there instead.
        let is_iso = entry.get(32..36).is_some_and(|kind| kind.iter().all(u8::is_ascii_graphic));
        let fixed_bytes = if version == 1 && !is_iso { 44 } else { 28 };
        let word = |at| u16_at(entry, at).map(u32::from);
        (word(16)?, word(18)?, word(24)?, fixed_bytes)
    };
    let boxes = entry.get(fixed_bytes..).unwrap_or_default();
    let find = |kind| box_in(boxes, kind).or_else(|| box_in(box_in(boxes, b"wave")?, kind));
    let little_endian = find(b"enda").is_some_and(|enda| u16_at(enda, 0) == Some(1));

    let mut misstated_size = None;
    let codec = match &track.format {
        b"sowt" => pcm('s', bits, true),
        b"twos" => pcm('s', bits, false),
        b"in24" => pcm('s', 24, little_endian),
        b"in32" => pcm('s', 32, little_endian),
        b"fl32" => pcm('f', 32, little_endian),
        b"fl64" => pcm('f', 64, little_endian),
        b"lpcm" => {
            let flags = u32_at(entry, 52).unwrap_or_default();
            pcm(if flags & 1 == 1 { 'f' } else { 's' }, bits, flags & 2 == 0)
        }
        format @ (b"ipcm" | b"fpcm") => {
            let (kind, pcmc) = (if format == b"fpcm" { 'f' } else { 's' }, find(b"pcmC"));
            let stated = pcmc.and_then(|pcmc| Some((pcmc.get(4)? & 1 == 1, *pcmc.get(5)?)));
            misstated_size = (entry.windows(4).position(|kind| kind == b"pcmC"))
                .filter(|_| stated.is_some_and(|(_, stated)| u32::from(stated) != bits))
                .map(|at| MisstatedSize {
                    wrong_at: track.description_offset + 19,
                    right_at: track.description_offset + at as u64 + 9,
                });
            let (little_endian, bits) =
                stated.map_or((false, bits), |(le, bits)| (le, bits.into()));
            pcm(kind, bits, little_endian)
        }
        b"mp4a" => match find(b"esds").and_then(read_descriptor) {
            Some((0x69 | 0x6B, _)) => "mp3".into(),
            descriptor => {
                channels = descriptor.and_then(|(_, aac)| aac_channels(aac)).unwrap_or(channels);
                "aac".into()
            }
        },
        format @ (b"ac-3" | b"ec-3") => {
            let enhanced = format == b"ec-3";
            let record = find(if enhanced { b"dec3" } else { b"dac3" });
            channels = record.and_then(|record| ac3_channels(record, enhanced)).unwrap_or(channels);
            if enhanced { "eac3" } else { "ac3" }.into()
        }
        b"Opus" => {
            channels = find(b"dOps").and_then(|dops| dops.get(1)).map_or(channels, |&n| n.into());
            "opus".into()
        }
        format @ (b"samr" | b"sawb") => {
            channels = 1;
            if format == b"samr" { "amr_nb" } else { "amr_wb" }.into()
        }
        b"raw " => "pcm_u8".into(),
        b"ulaw" => "pcm_mulaw".into(),
        b"alaw" => "pcm_alaw".into(),
        b"ima4" => "adpcm_ima_qt".into(),
        b".mp3" => "mp3".into(),
        b"fLaC" => "flac".into(),
        b"apac" => "apple_apac".into(),
        format => text(format).unwrap_or_else(|| "unknown".into()),
    };
    // The 16.16 field cannot hold a rate above 65,535, where the track's clock gives it.
    let timescale = track.clock.timescale;
    let sample_rate_hz =
        if rate_hz == 0 || rate_hz == timescale % 65_536 { timescale } else { rate_hz };
    let stream = StreamId::Track(track.id);
    Some(AudioTrack { stream, codec, channels, sample_rate_hz, misstated_size })
}

fn pcm(kind: char, bits: u32, little_endian: bool) -> String {
    let order = if little_endian { "le" } else { "be" };
    format!("pcm_{kind}{bits}{}", if bits == 8 { "" } else { order })
}
