//! One proxy, from a named input to a named output: encode, read back, compare, rename.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use rushes_catalog::{Clip, FileStamp, Location};
use rushes_media::{AudioTrack, Metadata, mov};
use rushes_runtime::{Demand, Priority};
use serde::{Deserialize, Serialize};

use super::encode::Encode;
use super::plan::Plan;
use super::{Hardware, Monitor, Preset, ProxyRequest, ProxySize, place, verify};
use crate::error::Result;
use crate::ffmpeg::{Call, Tool, specifier};
use crate::footage::Footage;
use crate::output::Part;
use crate::raw::{Extent, is_raw};
use crate::take::Take;
use crate::{Engine, Error, ErrorKind};

/// Ends the kind of a proxy that has text drawn on it.
pub(crate) const BURNT_IN: &str = " burnt-in";

/// All that is needed to make a proxy, so that another machine could take it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ProxyJob {
    pub(super) input: PathBuf,
    /// The input as it was when it was described.
    pub(super) stamp: FileStamp,
    pub(super) metadata: Metadata,
    pub(super) preset: Preset,
    pub(super) size: ProxySize,
    /// The name to draw on the picture, with the timecode.
    pub(super) burnt_in_name: Option<String>,
    pub(super) hardware: bool,
    /// A LUT's digest, and its table as a `.cube` file.
    pub(super) lut: Option<(String, Arc<str>)>,
    pub(super) fingerprint: String,
    pub(super) output: PathBuf,
}

impl ProxyJob {
    /// It has no LUT and no output yet.
    pub(super) fn new(clip: &Clip, location: &Location, request: &ProxyRequest) -> Self {
        Self {
            input: location.path(),
            stamp: location.stamp,
            metadata: clip.metadata.clone(),
            preset: request.preset,
            size: request.size,
            burnt_in_name: request.burn_in.then(|| place::name_of(location).display().to_string()),
            hardware: request.hardware,
            lut: None,
            fingerprint: clip.fingerprint.to_string(),
            output: PathBuf::new(),
        }
    }

    /// The preset, and how the picture differs from the default: `h264 1/4 burnt-in`.
    pub(super) fn kind(&self) -> String {
        let divisor = |size: ProxySize| {
            self.metadata.video.as_ref().map(|it| size.divisor(it.width, it.height))
        };
        let size = divisor(self.size).filter(|&own| Some(own) != divisor(ProxySize::Auto));
        let size = size.map(|divisor| format!(" 1/{divisor}")).unwrap_or_default();
        let text = if self.burnt_in_name.is_some() { BURNT_IN } else { "" };
        format!("{}{size}{text}", self.preset.name())
    }

    /// The proxy's comment, by which any library knows whose it is.
    pub(super) fn marker(&self) -> String {
        let lut = self
            .lut
            .as_ref()
            .map(|(digest, _)| format!(" through LUT {digest}"))
            .unwrap_or_default();
        format!("Rushes {} proxy of {}{lut}", self.kind(), self.fingerprint)
    }
}

impl Engine {
    /// Returns warnings of how the proxy differs from its source.
    pub(super) async fn run_proxy_job(
        &self,
        job: &ProxyJob,
        jobs_left: usize,
        monitor: &Monitor,
    ) -> Result<Vec<String>> {
        let plan = &Plan::new(job)?;
        if job.burnt_in_name.is_some() {
            self.check_burn_in().await?;
        }
        // A RAW job decodes and encodes at once.
        let least_cores = if is_raw(plan.video) { 2.min(self.threads()) } else { 1 };
        let gpu_bytes = self.gpu_memory_bytes(plan.video, plan.detail_divisor()).await?;
        let bytes = |cores| plan.memory_bytes(cores) + gpu_bytes;
        let share = |cores| self.budget.fair_cores(jobs_left, bytes(cores)).max(least_cores);
        // More threads take more memory, which may leave room for fewer jobs.
        let cores = share(share(least_cores));
        let demand = Demand { cores, bytes: bytes(cores) };
        let _claim = self.budget.admit(demand, Priority::Background).await;

        let take = self.unchanged_take(job).await?;
        let footage = &Footage::open(self, &take, &job.metadata, Extent::WholeClip).await?;
        let (drive, part) = (self.drive_of(&job.output), Part::file(self, &job.output).await?);
        let (output, drive) = (part.path(), &drive);
        let attempt = |audio: Vec<AudioTrack>, hardware: Option<Hardware>| async move {
            let encode = Encode { plan, footage, audio: &audio, hardware, cores, output, monitor };
            let (frames, audio) = encode.run(self).await?;
            let (path, source) = (output.to_owned(), job.metadata.clone());
            let proxy = drive.run(move || stamp_and_read(&path, &source)).await?;
            let proxy = proxy.map_err(|error| Error::writing(&job.output, error))?;
            verify::compare(plan, &audio, frames, &proxy)
        };
        let in_software = |mut warnings: Vec<String>| async move {
            warnings.extend(match attempt(footage.audio.clone(), None).await {
                Err(error) if error.kind() == ErrorKind::Damaged => {
                    let (audio, left_out) = self.decodable_audio(footage).await?;
                    if left_out.is_empty() {
                        return Err(error);
                    }
                    [left_out, attempt(audio, None).await?].concat()
                }
                outcome => outcome?,
            });
            Ok(warnings)
        };
        let because = |reason: &str| vec![format!("it was encoded in software, as {reason}")];
        let hardware = if job.hardware { Some(self.hardware_for(plan).await) } else { None };
        let mut warnings = match hardware {
            None => in_software(Vec::new()).await?,
            Some(Err(reason)) => in_software(because(reason)).await?,
            Some(Ok(hardware)) => match attempt(footage.audio.clone(), Some(hardware)).await {
                // Whatever else went wrong, software will either succeed or say so better.
                Err(error) if error.kind() != ErrorKind::Output => {
                    in_software(because(&format!("{} failed on it", hardware.encoder))).await?
                }
                outcome => outcome?,
            },
        };
        if footage.is_stand_in {
            warnings.push(
                "it was made from the camera's own proxy, as nothing here decodes the original"
                    .into(),
            );
        }
        self.unchanged_take(job).await?;
        part.commit(self).await?;
        Ok(warnings)
    }

    async fn unchanged_take(&self, job: &ProxyJob) -> Result<Take> {
        let drive = self.drive_of(&job.input);
        let take = self.take_at(&drive, &job.input).await?;
        let (stamp, take) = drive.run(move || (take.stamp(), take)).await?;
        if stamp.map_err(Error::reading)? != job.stamp {
            let reason =
                "it has changed since it was scanned. Scan it again when it has finished copying";
            return Err(Error::new(ErrorKind::Unavailable, reason));
        }
        Ok(take)
    }

    /// The tracks that give sound when tried alone, and a warning for each that does not.
    async fn decodable_audio(&self, footage: &Footage) -> Result<(Vec<AudioTrack>, Vec<String>)> {
        let (mut decodable, mut warnings) = (Vec::new(), Vec::new());
        let Some(file) = footage.sound_file() else { return Ok((footage.audio.clone(), warnings)) };
        for (number, track) in (1..).zip(&footage.audio) {
            if self.can_decode(&file, track, Priority::Background).await? {
                decodable.push(track.clone());
            } else {
                let codec = &track.codec;
                warnings.push(format!(
                    "audio track {number} ({codec}) cannot be decoded and was left out"
                ));
            }
        }
        Ok((decodable, warnings))
    }

    pub(crate) async fn can_decode(
        &self,
        input: &std::path::Path,
        track: &AudioTrack,
        priority: Priority,
    ) -> Result<bool> {
        let mut call = Call::new(Tool::Ffmpeg);
        call.options("-threads 1").sound_input(input, std::slice::from_ref(track))?;
        call.options(format!("-map 0:{} -frames:a 1 -f s16le pipe:1", specifier(track.stream)));
        Ok(!self.capture(&call, 1, priority).await?.0.is_empty())
    }
}

fn stamp_and_read(
    path: &std::path::Path,
    source: &Metadata,
) -> Result<Metadata, rushes_media::Error> {
    let file = File::options().read(true).write(true).open(path)?;
    if let Some(timecode) = source.timecode {
        mov::add_timecode_track(&file, timecode, source.reel.as_deref())?;
    }
    Ok(mov::read(&file)?.ok_or(rushes_media::Error::NoIndex)?.metadata)
}
