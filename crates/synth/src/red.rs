//! R3D files at 23.976 frames a second, from reel A001 and timecode 12:34:56:07.

use std::io::{self, Write};
use std::process::Command;

use crate::movie::{boxed, words};

const SAMPLES_A_FRAME: u32 = 2002;

/// A RED ONE's picture, in JPEG 2000 made by FFmpeg. `codes` gives the red, green and blue, in 12
/// bits, at a column and a row.
pub fn red_picture(
    (width, height): (usize, usize),
    codes: impl Fn(usize, usize) -> [i32; 3],
) -> io::Result<Vec<u8>> {
    let (across, down, mut planes) = (width / 2, height / 2, tempfile::NamedTempFile::new()?);
    let sample = |at: usize| {
        let [red, green, blue] = codes(at % across * 2, at / across % down * 2);
        let cell = [green, 2048 + (blue - green) / 2, 2048 + (red - green) / 2, green];
        ((cell[at / across / down] << 4) as u16).to_le_bytes()
    };
    planes.write_all(Vec::from_iter((0..4 * across * down).map(sample)).as_flattened())?;
    // Older builds have only the first for four components, and newer ones may have only the second.
    for encoder in ["libopenjpeg", "jpeg2000 -pred 1"] {
        let input =
            format!("-f rawvideo -pixel_format yuva444p16le -video_size {across}x{down} -i");
        let output = format!("-c:v {encoder} -f image2pipe -");
        let mut ffmpeg = Command::new("ffmpeg");
        let made =
            ffmpeg.args(input.split(' ')).arg(planes.path()).args(output.split(' ')).output()?;
        if made.status.success() {
            return Ok(made.stdout);
        }
    }
    Err(io::Error::other("FFmpeg cannot encode JPEG 2000"))
}

fn directory() -> Vec<u8> {
    let entries = [(0x1001, "12:34:56:07"), (0x1019, "A"), (0x101A, "001")];
    let entry = |(tag, text): (u32, &str)| {
        [&words(&[(4 + text.len() as u32) << 16 | tag]), text.as_bytes()].concat()
    };
    entries.map(entry).concat()
}

/// One `RED1` segment. Each sample of its mono sound is its own number in the take, which began
/// `first_frame` frames earlier.
pub fn red_one((width, height): (usize, usize), pictures: &[&[u8]], first_frame: u32) -> Vec<u8> {
    let size = words(&[width as u32, height as u32]);
    let rate = [0, 24_000, 1001].map(u16::to_be_bytes).concat();
    let mut file =
        boxed(b"RED1", &[b"\x04\0R1", &words(&[240_000]), &[0; 36], &size, &rate, &[1], &[0; 257]]);
    let (mut offsets, directory) = (Vec::new(), directory());
    for (frame, picture) in (first_frame..).zip(pictures) {
        offsets.push(file.len() as u32);
        let (time, directory_bytes) = (frame * 10_010, words(&[directory.len() as u32]));
        file.extend(boxed(
            b"REDV",
            &[&words(&[time, frame, 5, 0]), &size, &directory_bytes, &directory, picture],
        ));
        let samples =
            Vec::from_iter((0..SAMPLES_A_FRAME).map(|at| (frame * SAMPLES_A_FRAME + at) << 8));
        let heading = words(&[time, 48_000, SAMPLES_A_FRAME, frame, 0, 0]);
        file.extend(boxed(b"REDA", &[&heading, &words(&samples), &[0xAA; 24]]));
    }
    let (index_at, count) = (file.len() as u32, offsets.len() as u32);
    file.extend(boxed(b"RDVO", &[&words(&offsets)]));
    file.extend(boxed(b"REOB", &[&words(&[index_at, 0, 0, 0, count, count]), &[0; 24]]));
    file
}

/// A silent `RED2` segment whose frames hold no picture.
pub fn red_two((width, height): (usize, usize), frames: usize) -> Vec<u8> {
    let record = words(&[0, width as u32, height as u32, 1001, 24_000]);
    let (directory, counts) = (directory(), [1, 0, 0, 1]);
    let length = (directory.len() as u16).to_be_bytes();
    let mut file = boxed(b"RED2", &[&[0; 56], &counts, b"rdi\x01", &record, &length, &directory]);
    for _ in 0..frames {
        file.resize(file.len().next_multiple_of(4096), 0);
        file.extend(boxed(b"RDI\x01", &[&[0x55; 5000]]));
    }
    file
}
