//! One render: encode each excerpt, join them, compress the sound, read back, rename.

use std::fs::File;
use std::path::Path;

use rushes_media::mov;
use rushes_media::{FileStamp, Metadata};
use rushes_raw::PixelFormat;

use super::plan::Plan;
use super::sound;
use super::spec::{RenderOutput, RenderSpec};
use crate::control::JobControl;
use crate::decode::{Inputs, Sounding, gpu_memory_bytes};
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::encoding::{read_header, run_ffmpeg};
use crate::jobs::excerpts::{
    Assembly, Cutter, Encoding, Lanes, Occupant, Opened, Piece, Seal, Sound, Workshop,
};
use crate::storage::Part;
use crate::worker::Worker;

/// AAC comes in packets, and a movie's header rounds to milliseconds.
const LENGTH_SLACK_S: f64 = 0.05;

struct Render<'a> {
    worker: &'a Worker,
    control: &'a JobControl,
    spec: &'a RenderSpec,
    plan: &'a Plan,
    workshop: Workshop<'a>,
}

/// Any render may replace any other.
fn seal() -> Seal {
    Seal::new("render", "")
}

fn name_is_taken(output: &Path) -> Error {
    let cause = "a file that is not a render has that name";
    Error::new(ErrorKind::Taken, cause, "Choose another name").at(output)
}

/// Fails unless a render may be written at a path. Gives the earlier one that it would replace.
pub async fn check_output(worker: &Worker, output: &Path) -> Result<Option<FileStamp>> {
    let path = output.to_owned();
    match worker.storage.drive_of(output).run(move || seal().occupant_at(&path)).await? {
        Occupant::Other => Err(name_is_taken(output)),
        occupant => Ok(occupant.stamp()),
    }
}

pub(crate) async fn run(
    worker: &Worker,
    spec: &RenderSpec,
    control: &JobControl,
) -> Result<RenderOutput> {
    let (plan, sources) = (&Plan::new(spec), &spec.excerpts.sources);
    let replaces = check_output(worker, &spec.output).await?;
    if sources.iter().any(|source| source.burn_in.is_some()) {
        worker.ffmpeg.check_burn_in().await?;
    }
    let (mut conversions, mut gpu_bytes) = (Vec::new(), 0);
    for source in sources {
        let conversion = conversions.push_mut(plan.conversion(source.video()?));
        let bytes = gpu_memory_bytes(worker, conversion.video, conversion.detail_divisor()).await?;
        gpu_bytes = gpu_bytes.max(bytes);
    }
    let bytes = |threads| conversions.iter().map(|it| it.memory_bytes(threads, true)).max();
    let lanes =
        Lanes::new(worker, control, &spec.excerpts, |it| bytes(it).unwrap_or(0) + gpu_bytes);
    let make = async {
        let workshop = Workshop::beside(worker, control, &spec.output).await?;
        let render = Render { worker, control, spec, plan, workshop };
        // Damage will be there next time too. Anything else may pass, and the movie then be whole.
        let ends_job = |kind| {
            !matches!(kind, ErrorKind::Damaged | ErrorKind::Unsupported | ErrorKind::Request)
        };
        let (mut pieces, mut output) = (Vec::new(), RenderOutput::default());
        for outcome in lanes.run(&render, ends_job).await? {
            match outcome {
                Ok((more, warnings)) => {
                    pieces.extend(more);
                    output.warnings.extend(warnings);
                }
                Err(error) => output.left_out.push(error),
            }
        }
        if pieces.is_empty() {
            return Err(output.left_out.swap_remove(0));
        }
        output.frames = pieces.iter().map(|it| it.stored.frames.len() as u64).sum();
        output.duration_s = pieces.iter().filter_map(|it| it.times_s.last()).sum();
        let part = Part::file(&worker.storage, &spec.output).await?;
        let sound_tracks = render.join(&pieces, part.path()).await?;
        render.seal_and_verify(part.path(), &output, sound_tracks).await?;
        let is_in_place = part.publish(&worker.storage, replaces).await?;
        is_in_place.then_some(output).ok_or_else(|| name_is_taken(&spec.output))
    };
    control.run_long(&worker.budget, lanes.demand, Box::pin(make)).await
}

impl Cutter for Render<'_> {
    /// With warnings.
    type Made = (Vec<Piece>, Vec<String>);

    async fn cut(&self, excerpt: &Opened<'_>) -> Result<Self::Made> {
        let Opened { source, footage, .. } = *excerpt;
        let (sound, synced) = match &source.sound {
            Some(sound) => (Sound::LeftOut, Some(sound.open(self.worker).await?.for_render())),
            None => {
                let tracks = Sounding::Footage(footage.clone()).tracks(self.worker).await?;
                let way =
                    if self.spec.keeps_channels_apart { Sound::Channels } else { Sound::Mixed };
                (way(tracks), None)
            }
        };
        let lacks_tracks = synced.is_none() && sound.tracks().len() < footage.audio.len();
        let mut pieces = Vec::new();
        for run in &excerpt.runs {
            let encoding = Encoding {
                conversion: self.plan.conversion(&footage.video),
                raw_format: PixelFormat::Yuv420p,
                encoder: &self.plan.encoder,
                screen: Some(self.plan.size),
                lut: source.lut.clone(),
                burn_in: source.burn_in.as_ref(),
                rate: self.spec.rate.filter(|&rate| run.rate != Some(rate)),
            };
            pieces.push(self.workshop.encode(excerpt, run, &encoding, &sound).await?);
        }
        let silence = match &synced {
            Some(sound) => self.workshop.add_synced_sound(excerpt, sound, &mut pieces).await?,
            None => None,
        };
        excerpt.input.unchanged_take(self.worker).await?;
        let warnings = [
            (lacks_tracks, "some of its sound cannot be decoded, and is left out"),
            (footage.is_stand_in(), "the camera's own proxy is shown, as nothing here decodes it"),
            (pieces.iter().any(|it| it.is_damaged), "it may be damaged: look at it in the movie"),
        ];
        let warnings = warnings.iter().filter(|it| it.0).map(|it| it.1).chain(silence);
        let name = |what| format!("{}: {what}", excerpt.input.path().display());
        Ok((pieces, warnings.map(name).collect()))
    }
}

impl Render<'_> {
    /// The sound is compressed as a whole, as AAC cannot be cut between any two samples. Returns
    /// how many tracks it has.
    async fn join(&self, pieces: &[Piece], output: &Path) -> Result<usize> {
        let Self { worker, control, spec, plan, .. } = *self;
        let tracks = sound::tracks_of(spec, pieces);
        let (joined, format) = (self.workshop.new_path(), pieces[0].stored.format.clone());
        let (timescale, sound, source) = (plan.timescale, &tracks[..], &Metadata::default());
        let assembly = Assembly { worker, control, format, timescale, sound, source };
        assembly.write(pieces, (&joined, &spec.output), drop).await?;

        // FFmpeg 5.1 guesses how long each frame lasts, which only the last one shows.
        let times_s = &pieces[pieces.len() - 1].times_s;
        let last_s = times_s[times_s.len() - 1] - times_s[times_s.len() - 2];
        let last_ticks = (last_s * f64::from(timescale)).round().max(1.0);
        let mut inputs = Inputs::of_movie(&joined);
        inputs.call.options(format!(
            "-map 0:v -c:v copy -bsf:v setts=pts=PTS:dts=DTS:duration={last_ticks} \
             -threads 1 -map_metadata -1 \
             -movie_timescale {timescale} -video_track_timescale {timescale} \
             -movflags faststart -f mp4"
        ));
        sound::add_output(&mut inputs.call, &tracks);
        inputs.call.file(output);
        run_ffmpeg(worker, control, &mut inputs, drop).await.map(|_| tracks.len())
    }

    async fn seal_and_verify(
        &self,
        path: &Path,
        wanted: &RenderOutput,
        sound_tracks: usize,
    ) -> Result<()> {
        let owned = path.to_owned();
        let read = move || {
            let file = File::options().read(true).write(true).open(owned)?;
            seal().append_to(&file)?;
            Result::<_, rushes_media::Error>::Ok((
                read_header(&file)?,
                mov::track_durations_s(&file)?,
            ))
        };
        let (output, size) = (&self.spec.output, self.plan.size);
        let found = self.worker.storage.drive_of(path).run(read).await?;
        let (metadata, durations_s) = found.map_err(|error| Error::writing(output, error))?;
        let picture = metadata.video.map(|it| (it.width, it.height, it.frames));
        let is_right = picture == Some((size.width, size.height, Some(wanted.frames)))
            && !metadata.cut_short
            && metadata.audio.len() == sound_tracks
            && durations_s.iter().all(|(_, s)| (s - wanted.duration_s).abs() < LENGTH_SLACK_S);
        let cause = "what was read back is not what was rendered";
        is_right.then_some(()).ok_or_else(|| Error::writing(output, cause))
    }
}
