//! Small files in each container, mostly made by FFmpeg.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use rushes_raw::{Pattern, braw};
use rushes_synth::{RawMovie, encoding, red_one, red_two, shoot};

use crate::Seeds;
use crate::frames::light;
use crate::texts::CLIP_XML;

const INPUTS: &str = "-v error -f lavfi -i color=s=32x32:d=0.2 -f lavfi -i anullsrc=r=8000:d=0.01";
/// Without the encoder's long note of its settings, where changes would be wasted.
const H264: &str = "-bsf:v filter_units=remove_types=6";
/// One cue of SRT, as the third track.
const SUBTITLES: &str =
    "-i data:text/plain;base64,MQowMDowMDowMCwwNTAgLS0+IDAwOjAwOjAwLDE1MApoaQo= -c:s mov_text";

fn film(name: &str, options: &str) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let (path, mut ffmpeg) = (folder.path().join(name), Command::new("ffmpeg"));
    let made = ffmpeg.args(INPUTS.split(' ')).args(options.split(' ')).arg(&path).output()?;
    ensure!(made.status.success(), "{options}: {}", String::from_utf8_lossy(&made.stderr));
    Ok(fs::read(path)?)
}

fn boxed(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&(8 + content.len() as u32).to_be_bytes(), kind, &content[..]].concat()
}

fn replaced(mut bytes: Vec<u8>, from: &[u8; 4], to: &[u8; 4]) -> Vec<u8> {
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(from) {
            bytes[at..at + 4].copy_from_slice(to);
        }
    }
    bytes
}

pub(crate) fn mov() -> Result<Seeds> {
    let tags = "-timecode 01:00:00:00 -metadata:s:v reel_name=A -metadata make=M";
    let colour = "-vf setsar=4/3 -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc";
    let x265 = "-c:v libx265 -x265-params info=0:log-level=none:scaling-list=default";
    let keys = "-movflags use_metadata_tags -metadata date=2024-03-09T14:02:11+0100";
    let tagged = film("a.mov", &format!("{H264} {tags} -ac 4"))?;
    let xml = boxed(b"meta", &[&[0; 4], &boxed(b"xml ", &[&[0; 4], CLIP_XML.as_bytes()])]);
    let mut seeds = vec![
        [replaced(tagged.clone(), b"tmcd", b"rtmd"), xml].concat(),
        tagged,
        film("a.mp4", &format!("{H264} -movflags frag_keyframe+empty_moov -g 3"))?,
        film("a.mp4", &format!("{H264} {colour} -flags +ildct -c:a ac3 -ar 48000 -b:a 32k"))?,
        film(
            "a.mp4",
            &format!("{x265} {colour} -movflags faststart -c:a eac3 -ar 48000 -b:a 32k"),
        )?,
        film("a.mov", &format!("-c:v prores -frames:v 2 -c:a pcm_s24le {keys}"))?,
        film("a.mp4", &format!("{SUBTITLES} {H264}"))?,
        film("a.mov", "-c:v mpeg4 -c:a pcm_f32le -ar 96000 -ac 1")?,
        film("a.mp4", "-c:v libvpx-vp9 -c:a libopus -metadata title=T")?,
    ];
    let file = tempfile::NamedTempFile::new()?;
    for frame in [shoot(&encoding(16, 16, Pattern::Rggb), light)?, braw::encode((16, 8), 9, light)]
    {
        let movie = RawMovie {
            timing: vec![(2, 100), (1, 130)],
            timecode: Some(("01:02:03:04", "A001")),
            audio_channels: vec![1],
            tags: vec![
                ("crop_size", "8 4"),
                ("anamorphic", "1.5x"),
                ("anamorphic_enable", "1"),
                ("date_recorded", "2024:03:09"),
            ],
            ..RawMovie::new(vec![frame], 3)
        };
        movie.write(file.path())?;
        seeds.push(fs::read(file.path())?);
    }
    Ok(seeds)
}

pub(crate) fn headers() -> Result<Seeds> {
    let mut recording = [
        &b"\0\0\0\0\x47\x10\x11\x10"[..],
        b"\x17\xEE\x8C\x60\xF8\x4D\x11\xD9\x8C\xD6\x08\x00\x20\x0C\x9A\x66MDPM",
        b"\x03\x18\x27\x20\x24\x03\x19\x09\x14\x02\x11\xE0\x01\x08\x01\x01",
    ]
    .concat();
    recording.resize(192, 0xFF);
    let red = red_one((64, 64), &[b"picture"], 0);
    let start = |bytes: Vec<u8>| bytes[..bytes.len().min(1024)].to_vec();
    Ok(vec![
        [&red[..500], &red[red.len() - 68..]].concat(),
        red,
        red_two((64, 64), 0),
        red_two((64, 64), 1),
        recording.repeat(2),
        film("a.wav", "-c:a pcm_s16le")?,
        film("a.wav", "-c:a pcm_f32le -write_bext 1")?,
        start(film("a.avi", "-an")?),
        start(film("a.mkv", "-an -c:v mpeg4")?),
        start(film("a.mxf", "-an")?),
        b"RUSH\0\0\0\0\x09\0\0\0\0\0\0\0".into(),
        b"RUSH\x02\0\0\0\x40\0\0\0\x24\0\0\0".into(),
    ])
}

/// Each is under the fuzzer's 16 KiB, but for those whose frames cannot be small, which are cut.
pub(crate) fn mxf() -> Result<Seeds> {
    let films = [
        "-ar 48000 -ac 1 -t 0.12 -bf 1 -flags +ildct -timecode 10:00:00:00".into(),
        format!("-an -c:v libx264 {H264} -metadata company_name=Sony -metadata product_name=F55"),
        "-an -c:v prores -frames:v 2 -f mxf_opatom".into(),
        "-an -c:v jpeg2000 -frames:v 2 -metadata reel_name=A001".into(),
        "-an -s 256x128 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p -frames:v 1".into(),
        "-an -s 720x576 -c:v dvvideo -frames:v 1".into(),
        "-vn -ar 48000 -ac 1 -f mxf_opatom".to_owned(),
    ];
    let start = |bytes: Vec<u8>| bytes[..bytes.len().min(16 << 10)].to_vec();
    films.iter().map(|options| film("a.mxf", options).map(start)).collect()
}
