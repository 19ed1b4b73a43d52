//! A sound track's sample description, in its three QuickTime versions.

use std::io::{Read, Seek};

use super::atom::box_in;
use super::channels::ChannelLayout;
use super::movie::Movie;
use super::samples::Samples;
use super::track::Track;
use crate::bytes::{text, u16_at, u32_at, u64_at};
use crate::codec::audio::{
    aac_channels, aac_rate_hz, ac3_channels, ac3_rate_hz, alac_format, flac_format, mpeg_channels,
    read_descriptor,
};
use crate::window::Window;
use crate::{AudioTrack, MisstatedSize, Result, StreamId};

/// What each sound track that has samples says its channels are for, in order.
pub fn channel_layouts(mut input: impl Read + Seek) -> Result<Vec<(StreamId, ChannelLayout)>> {
    let file = &mut Window::new(&mut input)?;
    let (movie, mut layouts) = (Movie::read(file)?, Vec::new());
    for track in movie.tracks.iter().filter(|track| &track.handler == b"soun") {
        if movie.sample_count(file, track)? > 0
            && let Some(AudioTrack { stream, channels, .. }) = read(file, track)?
        {
            let find = |kind| find_box(&track.description, kind);
            let layout = (find(b"chan").and_then(|it| ChannelLayout::from_chan(it, channels)))
                .or_else(|| ChannelLayout::from_chnl(find(b"chnl")?, channels));
            layouts.push((stream, layout.unwrap_or_default()));
        }
    }
    Ok(layouts)
}

/// The bytes of a description that come before its boxes.
pub(super) fn fixed_bytes(entry: &[u8]) -> usize {
    // ISO's version 1 lacks the 16 bytes that QuickTime's adds, so a box starts there instead.
    let is_iso = entry.get(32..36).is_some_and(|kind| kind.iter().all(u8::is_ascii_graphic));
    match u16_at(entry, 8) {
        Some(2) => 64,
        Some(1) if !is_iso => 44,
        _ => 28,
    }
}

fn find_box<'a>(entry: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    let boxes = entry.get(fixed_bytes(entry)..)?;
    box_in(boxes, kind).or_else(|| box_in(box_in(boxes, b"wave")?, kind))
}

pub(super) fn read(file: &mut Window<'_>, track: &Track) -> Result<Option<AudioTrack>> {
    let Some(mut audio) = describe(track) else { return Ok(None) };
    // MPEG audio has no configuration record, so only a frame tells mono from stereo.
    if audio.codec == "mp3"
        && let Some(frame) = Samples::of(file, track)?.first(file)?
    {
        audio.channels = mpeg_channels(file.up_to(frame.start, 4)?).unwrap_or(audio.channels);
    }
    Ok(Some(audio))
}

fn describe(track: &Track) -> Option<AudioTrack> {
    let entry = &track.description[..];
    let (mut channels, bits, stated_hz) = if u16_at(entry, 8)? == 2 {
        (u32_at(entry, 40)?, u32_at(entry, 48)?, f64::from_bits(u64_at(entry, 32)?) as u32)
    } else {
        let word = |at| u16_at(entry, at).map(u32::from);
        (word(16)?, word(18)?, word(24)?)
    };
    // The 16.16 field cannot hold a rate above 65,535, where the track's clock gives it.
    let timescale = track.clock.timescale;
    let mut rate_hz =
        if stated_hz == 0 || stated_hz == timescale % 65_536 { timescale } else { stated_hz };
    let find = |kind| find_box(entry, kind);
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
            Some((0xA9, _)) => "dts".into(),
            Some((0xDD, _)) => "vorbis".into(),
            descriptor => {
                let aac = descriptor.map(|(_, aac)| aac).unwrap_or_default();
                channels = aac_channels(aac).unwrap_or(channels);
                rate_hz = aac_rate_hz(aac, rate_hz).unwrap_or(rate_hz);
                "aac".into()
            }
        },
        format @ (b"ac-3" | b"ec-3") => {
            let enhanced = format == b"ec-3";
            let record = find(if enhanced { b"dec3" } else { b"dac3" });
            channels = record.and_then(|record| ac3_channels(record, enhanced)).unwrap_or(channels);
            rate_hz = record.and_then(|record| ac3_rate_hz(record, enhanced)).unwrap_or(rate_hz);
            if enhanced { "eac3" } else { "ac3" }.into()
        }
        b"Opus" => {
            channels = find(b"dOps").and_then(|dops| dops.get(1)).map_or(channels, |&n| n.into());
            rate_hz = 48_000;
            "opus".into()
        }
        format @ (b"samr" | b"sawb") => {
            // Each has one rate, and some phones write their frames a second in its place.
            (channels, rate_hz) = (1, if format == b"samr" { 8000 } else { 16_000 });
            if format == b"samr" { "amr_nb" } else { "amr_wb" }.into()
        }
        b"alac" => {
            (channels, rate_hz) =
                find(b"alac").and_then(alac_format).unwrap_or((channels, rate_hz));
            "alac".into()
        }
        b"fLaC" => {
            (channels, rate_hz) =
                find(b"dfLa").and_then(flac_format).unwrap_or((channels, rate_hz));
            "flac".into()
        }
        b"raw " => "pcm_u8".into(),
        b"ulaw" => "pcm_mulaw".into(),
        b"alaw" => "pcm_alaw".into(),
        b"ima4" => "adpcm_ima_qt".into(),
        b".mp3" => "mp3".into(),
        b"apac" => "apple_apac".into(),
        format => text(format).unwrap_or_else(|| "unknown".into()),
    };
    let stream = StreamId::Track(track.id);
    Some(AudioTrack { stream, codec, channels, sample_rate_hz: rate_hz, misstated_size })
}

fn pcm(kind: char, bits: u32, little_endian: bool) -> String {
    let order = if little_endian { "le" } else { "be" };
    format!("pcm_{kind}{bits}{}", if bits == 8 { "" } else { order })
}
