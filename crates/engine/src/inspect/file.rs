//! Learning what one file is.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rushes_media::cards::has_extension;
use rushes_media::{Metadata, Video, dng, mov, r3d};
use rushes_raw::{Detail, prores};
use rushes_runtime::{Drive, Priority};

use super::Inspection;
use crate::error::Result;
use crate::{Engine, Error, ErrorKind, fingerprint};

/// What is left to do after our own readers.
enum NextStep {
    Nothing,
    AskAboutCodec,
    AskAboutEverything { our_verdict: Option<Error> },
}

impl Engine {
    pub(super) async fn inspect_file(&self, drive: &Drive, path: &Path) -> Inspection {
        let (mut found, owned) = (Inspection::blank(path), path.to_owned());
        let read = drive.run(move || (read_header(&owned, &mut found), found)).await;
        let (step, mut found) =
            read.unwrap_or_else(|stalled| (Err(stalled.into()), Inspection::blank(path)));
        let outcome = async { self.finish_reading(drive, path, step?, &mut found.metadata).await };
        Inspection { error: outcome.await.err(), lead: found.fingerprint, ..found }
    }

    async fn finish_reading(
        &self,
        drive: &Drive,
        path: &Path,
        step: NextStep,
        metadata: &mut Metadata,
    ) -> Result<()> {
        match (step, &mut metadata.video) {
            (NextStep::AskAboutCodec, Some(video)) => {
                match self.ffprobe(path, Priority::Background).await {
                    Ok(report) => report.complete(video),
                    Err(error) if error.kind() == ErrorKind::Damaged => {}
                    Err(error) => return Err(error),
                }
            }
            (NextStep::AskAboutEverything { our_verdict }, _) => {
                let cut_short = metadata.cut_short;
                let report = self
                    .ffprobe(path, Priority::Background)
                    .await
                    .and_then(|report| report.metadata());
                *metadata = match (report, our_verdict) {
                    (Ok(Metadata { video: None, .. }) | Err(_), Some(verdict)) => {
                        return Err(verdict);
                    }
                    (report, _) => report?,
                };
                metadata.cut_short = cut_short;
                if metadata.container == "mpegts" {
                    let (path, mut known) = (path.to_owned(), metadata.clone());
                    let read = move || {
                        rushes_media::read_recording_data(File::open(path)?, &mut known)
                            .map(|()| known)
                    };
                    *metadata = drive.run(read).await??;
                }
            }
            _ => {}
        }
        match &metadata.video {
            _ if metadata.cut_short => Err(Error::damaged("the file is cut short")),
            None if metadata.audio.is_empty() => {
                Err(Error::damaged("it has no picture and no sound"))
            }
            Some(video) if video.width == 0 || video.height == 0 => {
                Err(Error::damaged("its picture has no size"))
            }
            _ => Ok(()),
        }
    }
}

fn read_header(path: &Path, found: &mut Inspection) -> Result<NextStep> {
    let size_bytes = fingerprint::stamp_of(path).map_err(Error::reading)?.size_bytes;
    if size_bytes == 0 {
        return Err(Error::damaged("the file is empty"));
    }
    let file = File::open(path).map_err(Error::reading)?;
    found.fingerprint = fingerprint::of_content(&file, size_bytes).map_err(Error::reading)?;
    match mov::read(&file) {
        Ok(Some(header)) => {
            found.metadata = header.metadata;
            let video = found.metadata.video.as_mut();
            if let Some(video) = video.filter(|video| video.codec == "prores_raw") {
                crop_raw(&file, video)?;
            }
            Ok(if header.needs_decoder { NextStep::AskAboutCodec } else { NextStep::Nothing })
        }
        Ok(None) => {
            let own = match has_extension(path, &["dng"]) {
                true => {
                    Some(dng::read(&file)?.ok_or_else(|| Error::damaged("it is not a DNG file"))?)
                }
                false => r3d::read(&file)?,
            };
            if let Some(metadata) = own {
                found.metadata = metadata;
                return Ok(NextStep::Nothing);
            }
            found.metadata.cut_short = rushes_media::is_cut_short(&file)?;
            Ok(NextStep::AskAboutEverything { our_verdict: None })
        }
        // FFmpeg knows the ways in which many writers bend the rules.
        Err(error @ rushes_media::Error::Malformed { .. }) => {
            Ok(NextStep::AskAboutEverything { our_verdict: Some(error.into()) })
        }
        Err(error) => Err(error.into()),
    }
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
