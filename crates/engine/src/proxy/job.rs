//! One proxy, from a named input to a named output: encode, read back, compare, rename.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use rushes_catalog::FileStamp;
use rushes_media::{AudioTrack, Metadata, mov};
use rushes_runtime::{Demand, Priority};
use serde::{Deserialize, Serialize};

use super::encode::Encode;
use super::plan::Plan;
use super::{Monitor, Preset, verify};
use crate::error::Result;
use crate::ffmpeg::{Call, Tool, specifier};
use crate::footage::Footage;
use crate::output::Part;
use crate::raw::{Extent, is_raw};
use crate::take::Take;
use crate::{Engine, Error, ErrorKind};

/// All that is needed to make a proxy, so that another machine could take it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ProxyJob {
    pub(super) input: PathBuf,
    /// The input as it was when it was described.
    pub(super) stamp: FileStamp,
    pub(super) metadata: Metadata,
    pub(super) preset: Preset,
    /// A LUT's digest, and its table as a `.cube` file.
    pub(super) lut: Option<(String, Arc<str>)>,
    pub(super) fingerprint: String,
    pub(super) output: PathBuf,
}

impl ProxyJob {
    /// The proxy's comment, by which any library knows whose it is.
    pub(super) fn marker(&self) -> String {
        let lut = self
            .lut
            .as_ref()
            .map(|(digest, _)| format!(" through LUT {digest}"))
            .unwrap_or_default();
        format!("Rushes {} proxy of {}{lut}", self.preset.name(), self.fingerprint)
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
        let attempt = |audio: Vec<AudioTrack>| async move {
            let (frames, audio) =
                Encode { plan, footage, audio: &audio, cores, output, monitor }.run(self).await?;
            let (path, source) = (output.to_owned(), job.metadata.clone());
            let proxy = drive.run(move || stamp_and_read(&path, &source)).await?;
            let proxy = proxy.map_err(|error| Error::writing(&job.output, error))?;
            verify::compare(plan, &audio, frames, &proxy)
        };
        let mut warnings = match attempt(footage.audio.clone()).await {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                let (audio, mut warnings) = self.decodable_audio(footage).await?;
                if warnings.is_empty() {
                    return Err(error);
                }
                warnings.extend(attempt(audio).await?);
                warnings
            }
            outcome => outcome?,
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
