//! Writing pieces end to end as one movie, with the sound beside its pictures.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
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
    /// `None` if its frames are in place already.
    picture: Option<File>,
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
        let tick = |time_s: f64| (time_s * f64::from(timescale)).round() as u64;
        let adopted = adopt(pieces, &mut splice, tick);
        let (path, start, is_adopted) = (path.to_owned(), splice.file_bytes(), adopted.is_some());
        let open = move || {
            adopted.map_or(Ok(()), |picture| fs::rename(picture, &path))?;
            let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
            file.set_len(start).and_then(|()| file.seek(SeekFrom::End(0))).map(|_| Arc::new(file))
        };
        let output = drive.run(open).await?.map_err(|error| Error::writing(name, error))?;
        let (mut start_s, mut frames_written, mut samples_written) = (0.0, 0, vec![0; sound.len()]);

        for Piece { picture, stored, times_s, sound: sound_files, .. } in pieces {
            let paths = (Some(picture.clone()).filter(|_| !is_adopted), sound_files.clone());
            let open = move || {
                let sound = paths.1.iter().map(File::open).collect::<io::Result<_>>()?;
                Ok(Arc::new(Files { picture: paths.0.map(File::open).transpose()?, sound }))
            };
            let files =
                worker.storage.drive_of(picture).run(open).await?.map_err(Error::reading)?;
            let mut done = 0;
            for frames in chunks(&stored.frames, times_s) {
                let _ = control.suspended().wait_for(|is_suspended| !is_suspended).await;
                if !is_adopted {
                    splice.add_frames(frames, |shown_as| tick(start_s + times_s[shown_as]));
                }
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

/// If there is one piece, in a working file, adds its frames where they lie and gives that file.
/// Copying them again would take as long as all the rest. The sound then comes after them.
fn adopt(pieces: &[Piece], splice: &mut Splice, tick: impl Fn(f64) -> u64) -> Option<PathBuf> {
    let [Piece { picture, is_spare: true, stored, times_s, .. }] = pieces else { return None };
    let [bytes] = &joined(&stored.frames)[..] else { return None };
    splice.skip(bytes.start.checked_sub(splice.file_bytes())?);
    for frames in chunks(&stored.frames, times_s) {
        splice.add_frames(frames, |shown_as| tick(times_s[shown_as]));
    }
    Some(picture.clone())
}

fn chunks<'a>(
    mut frames: &'a [StoredFrame],
    mut times_s: &'a [f64],
) -> impl Iterator<Item = &'a [StoredFrame]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let is_last = |(frame, end_s): (&StoredFrame, &f64)| {
            bytes += frame.bytes.end - frame.bytes.start;
            bytes >= MOST_CHUNK_BYTES || end_s - times_s[0] >= CHUNK_S
        };
        let count =
            frames.iter().zip(&times_s[1..]).position(is_last).map_or(frames.len(), |at| at + 1);
        times_s = &times_s[count..];
        frames.split_off(..count).filter(|chunk| !chunk.is_empty())
    })
}

/// Their bytes, with neighbours as one range.
fn joined(frames: &[StoredFrame]) -> Vec<Range<u64>> {
    let runs = frames.chunk_by(|a, b| a.bytes.end == b.bytes.start);
    runs.map(|run| run[0].bytes.start..run[run.len() - 1].bytes.end).collect()
}

impl Files {
    /// Blocks.
    fn copy(&self, ranges: &[Range<u64>], sound_bytes: &[u64], mut to: &File) -> io::Result<()> {
        for (mut from, range) in self.picture.iter().cycle().zip(ranges) {
            let bytes = range.end - range.start;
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
