//! Learning what one file is.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rushes_catalog::Fingerprint;
use rushes_media::{Metadata, Video, mov};
use rushes_raw::{Detail, prores};
use rushes_runtime::{Drive, Priority};

use crate::error::Result;
use crate::{ClipInfo, Engine, Error, ErrorKind, fingerprint};

/// Rises when the readers learn something new, so that the next scan reads every file again.
pub(crate) const READERS_VERSION: u32 = 1;

/// All that a file's header gave, even if there is also an error.
pub(crate) struct Inspection {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) metadata: Metadata,
    pub(crate) error: Option<Error>,
}

/// What is left to do after our own readers.
enum NextStep {
    Nothing,
    AskAboutCodec,
    AskAboutEverything { our_verdict: Option<Error> },
}

impl Engine {
    /// Describes a file without touching a library.
    pub async fn probe(&self, path: &Path) -> ClipInfo {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let Inspection { metadata, error, .. } = self.inspect(&self.drive_of(&path), &path).await;
        ClipInfo::of_file(&path, &metadata, error.as_ref())
    }

    pub(crate) async fn inspect(&self, drive: &Drive, path: &Path) -> Inspection {
        let blank = |path: &Path| Inspection {
            fingerprint: fingerprint::of_path(path),
            metadata: Metadata::default(),
            error: None,
        };
        let (mut found, owned) = (blank(path), path.to_owned());
        let read = drive.run(move || (read_header(&owned, &mut found), found)).await;
        let (step, mut found) = read.unwrap_or_else(|stalled| (Err(stalled.into()), blank(path)));
        let outcome = async { self.finish_reading(path, step?, &mut found.metadata).await };
        found.error = outcome.await.err();
        found
    }

    async fn finish_reading(
        &self,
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
        // FFmpeg opens the oldest RED files, and shows their sensor planes in false colours.
        Ok(None) if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("r3d")) => {
            Err(Error::new(
                ErrorKind::Damaged,
                "Rushes does not read RED footage yet. Use REDCINE-X for it",
            ))
        }
        Ok(None) => {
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
