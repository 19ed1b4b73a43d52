//! Writing pieces end to end as one movie, with the sound beside its pictures.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rushes_media::Metadata;
use rushes_media::mov::{PcmFormat, PictureFormat, Splice, StoredFrame};

use super::piece::Piece;
use crate::control::JobControl;
use crate::error::{Error, ErrorKind, Result};
use crate::worker::Worker;

/// Pictures and sound take turns of this length.
const CHUNK_S: f64 = 0.5;
/// So much is copied in well under the time that a drive is given to answer.
const MOST_CHUNK_BYTES: u64 = 16 << 20;

pub(crate) struct Assembly<'a> {
    pub(crate) worker: &'a Worker,
    pub(crate) control: &'a JobControl,
    pub(crate) format: PictureFormat,
    pub(crate) timescale: u32,
    pub(crate) sound: &'a [PcmFormat],
    /// Whose date and camera it is given.
    pub(crate) source: &'a Metadata,
}

/// The files of one piece.
struct Files {
    picture: File,
    sound: Vec<File>,
}

impl Assembly<'_> {
    /// `report` is told how many frames have been written. Errors name the file as `name`.
    pub(crate) async fn write(
        self,
        pieces: &[Piece],
        (path, name): (&Path, &Path),
        report: impl Fn(u64),
    ) -> Result<()> {
        let Self { worker, control, format, timescale, sound, source } = self;
        let duration_s: f64 = pieces.iter().filter_map(|it| it.times_s.last()).sum();
        if sound.iter().any(|it| duration_s * f64::from(it.sample_rate_hz) > u32::MAX.into()) {
            return Err(Error::request("it is too long for one movie", "Make it in parts"));
        }
        let (drive, mut splice) =
            (worker.storage.drive_of(path), Splice::new(format, timescale, sound));
        let (path, head) = (path.to_owned(), splice.head());
        let create = move || File::create(path).and_then(|mut it| it.write_all(&head).map(|()| it));
        let output =
            Arc::new(drive.run(create).await?.map_err(|error| Error::writing(name, error))?);
        let tick = |time_s: f64| (time_s * f64::from(timescale)).round() as u64;
        let (mut start_s, mut frames_written, mut samples_written) = (0.0, 0, vec![0; sound.len()]);

        for Piece { picture, stored, times_s, sound: sound_files, .. } in pieces {
            let paths = (picture.clone(), sound_files.clone());
            let open = move || {
                let sound = paths.1.iter().map(File::open).collect::<io::Result<_>>()?;
                Ok(Arc::new(Files { picture: File::open(paths.0)?, sound }))
            };
            let files =
                worker.storage.drive_of(picture).run(open).await?.map_err(Error::reading)?;
            let mut done = 0;
            while done < stored.frames.len() {
                let _ = control.suspended().wait_for(|is_suspended| !is_suspended).await;
                let frames = next_chunk(&stored.frames[done..], &times_s[done..]);
                splice.add_frames(frames, |shown_as| tick(start_s + times_s[shown_as]));
                done += frames.len();
                let mut sound_bytes = Vec::new();
                for (track, (format, written)) in sound.iter().zip(&mut samples_written).enumerate()
                {
                    let due =
                        ((start_s + times_s[done]) * f64::from(format.sample_rate_hz)).round();
                    let count = due as u32 - std::mem::replace(written, due as u32);
                    splice.add_samples(track, count);
                    sound_bytes.push(u64::from(count) * format.sample_bytes());
                }
                let (files, output, ranges) = (files.clone(), output.clone(), joined(frames));
                let copied = drive.run(move || files.copy(&ranges, &sound_bytes, &output)).await?;
                copied.map_err(|error| failed_copy(name, error))?;
                frames_written += frames.len() as u64;
                report(frames_written);
            }
            start_s += times_s[done];
        }

        let (head, index) = (splice.head(), splice.index(tick(start_s), source));
        let finish = move || {
            let mut output = &*output;
            output.write_all(&index).and_then(|()| output.rewind())?;
            output.write_all(&head)
        };
        drive.run(finish).await?.map_err(|error| Error::writing(name, error))
    }
}

/// At least one frame.
fn next_chunk<'a>(frames: &'a [StoredFrame], times_s: &[f64]) -> &'a [StoredFrame] {
    let mut bytes = 0;
    let is_last = |(frame, end_s): (&StoredFrame, &f64)| {
        bytes += frame.bytes.end - frame.bytes.start;
        bytes >= MOST_CHUNK_BYTES || end_s - times_s[0] >= CHUNK_S
    };
    frames.iter().zip(&times_s[1..]).position(is_last).map_or(frames, |last| &frames[..=last])
}

/// Their bytes, with neighbours as one range.
fn joined(frames: &[StoredFrame]) -> Vec<Range<u64>> {
    let runs = frames.chunk_by(|a, b| a.bytes.end == b.bytes.start);
    runs.map(|run| run[0].bytes.start..run[run.len() - 1].bytes.end).collect()
}

impl Files {
    /// Blocks.
    fn copy(&self, ranges: &[Range<u64>], sound_bytes: &[u64], mut to: &File) -> io::Result<()> {
        for range in ranges {
            let (mut from, bytes) = (&self.picture, range.end - range.start);
            from.seek(SeekFrom::Start(range.start))?;
            if io::copy(&mut from.take(bytes), &mut to)? < bytes {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        for (track, &bytes) in sound_bytes.iter().enumerate() {
            let file = self.sound.get(track);
            let copied = file.map_or(Ok(0), |file| io::copy(&mut file.take(bytes), &mut to))?;
            io::copy(&mut io::repeat(0).take(bytes - copied), &mut to)?;
        }
        Ok(())
    }
}

/// The system does not say which of the two files was at fault.
fn failed_copy(output: &Path, error: io::Error) -> Error {
    use io::ErrorKind::{
        FileTooLarge, QuotaExceeded, ReadOnlyFilesystem, StorageFull, UnexpectedEof,
    };
    match error.kind() {
        UnexpectedEof => Error::reading(error),
        FileTooLarge | QuotaExceeded | ReadOnlyFilesystem | StorageFull => {
            Error::writing(output, error)
        }
        _ => Error::new(
            ErrorKind::Unavailable,
            format_args!("it cannot be copied to {}: {error}", output.display()),
            "Check both drives, then try again",
        ),
    }
}
