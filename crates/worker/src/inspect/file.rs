//! Learning what one file is: from our own readers, and from ffprobe where they fall short.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rushes_media::{Coverage, FileStamp, Metadata, Video, mov};
use rushes_raw::{Detail, prores};
use rushes_runtime::{Drive, Priority};

use super::inspection::Inspection;
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::storage::fingerprint;
use crate::worker::Worker;

pub(super) async fn inspect_file(worker: &Worker, drive: &Drive, path: &Path) -> Inspection {
    let (mut found, owned) = (Inspection::blank(path), path.to_owned());
    let read = async { Ok(drive.run(move || (read_header(&owned, &mut found), found)).await?) };
    let (coverage, mut found) =
        catch_panic(read).await.unwrap_or_else(|error| (Err(error), Inspection::blank(path)));
    let finish = async {
        complete(worker, drive, path, coverage?, &mut found.metadata).await?;
        check(&found.metadata)
    };
    Inspection { error: catch_panic(finish).await.err(), lead: found.fingerprint, ..found }
}

fn read_header(path: &Path, found: &mut Inspection) -> Result<Coverage> {
    let FileStamp { size_bytes, modified_ns } =
        fingerprint::stamp_of(path).map_err(Error::reading)?;
    found.written_ns = modified_ns;
    if size_bytes == 0 {
        return Err(Error::damaged("the file is empty"));
    }
    let file = File::open(path).map_err(Error::reading)?;
    let sampled = fingerprint::Sampled::new(&file, size_bytes).map_err(Error::reading)?;
    (found.fingerprint, found.filled_bytes) = (sampled.fingerprint(), sampled.filled_bytes());
    let header = rushes_media::read_header(sampled, path)?;
    found.metadata = header.metadata;
    if let Some(video) = found.metadata.video.as_mut().filter(|it| it.codec == "prores_raw") {
        crop_raw(&file, video)?;
    }
    Ok(header.coverage)
}

/// Only a frame's own header says how much of the sensor is picture.
fn crop_raw(mut file: &File, video: &mut Video) -> Result<()> {
    let Some(first) = mov::frame_places(file)?.into_iter().next() else { return Ok(()) };
    let mut head = [0; prores::HEADER_BYTES];
    let read =
        file.seek(SeekFrom::Start(first.bytes.start)).and_then(|_| file.read_exact(&mut head));
    read.map_err(Error::reading)?;
    let (width, height) = prores::geometry(&head)?.picture_size(Detail::Full);
    (video.width, video.height) = (width as u32, height as u32);
    Ok(())
}

/// Asks ffprobe for what our readers could not give.
async fn complete(
    worker: &Worker,
    drive: &Drive,
    path: &Path,
    coverage: Coverage,
    metadata: &mut Metadata,
) -> Result<()> {
    // Boxed, as this future is large, and would be copied about for every file that needs none.
    let probe = || Box::pin(worker.ffmpeg.probe(path, Priority::Background));
    let our_verdict = match coverage {
        Coverage::Complete => return Ok(()),
        Coverage::NeedsDecoder => {
            return match probe().await {
                Err(error) if error.kind == ErrorKind::Damaged => Ok(()),
                report => report.map(|report| report.complete(metadata)),
            };
        }
        Coverage::Malformed(_) if metadata.cut_short => Some(cut_short()),
        Coverage::Malformed(error) => Some(error.into()),
        _ => None,
    };
    let is_cut_short = metadata.cut_short;
    *metadata = match (probe().await.and_then(|report| report.metadata()), our_verdict) {
        (Ok(Metadata { video: None, .. }) | Err(_), Some(verdict)) => return Err(verdict),
        (report, _) => report?,
    };
    metadata.cut_short = is_cut_short;
    if metadata.container == "mpegts" {
        let (path, mut known) = (path.to_owned(), metadata.clone());
        let read = move || {
            rushes_media::read_recording_data(File::open(path)?, &mut known).map(|()| known)
        };
        *metadata = drive.run(read).await??;
    }
    Ok(())
}

fn cut_short() -> Error {
    Error::damaged("the file is cut short")
}

fn check(metadata: &Metadata) -> Result<()> {
    match &metadata.video {
        _ if metadata.cut_short => Err(cut_short()),
        None if metadata.audio.is_empty() => Err(Error::damaged("it has no picture and no sound")),
        Some(video) if video.width == 0 || video.height == 0 => {
            Err(Error::damaged("its picture has no size"))
        }
        _ => Ok(()),
    }
}
