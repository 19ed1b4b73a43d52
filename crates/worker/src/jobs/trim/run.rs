//! Each trimmed file: choose its name, make its pieces, join them, read back, compare, rename.

use std::fs::File;
use std::path::{Path, PathBuf};

use rushes_media::mov::{self, PcmFormat};
use rushes_media::{Metadata, Rate, Timecode, Video};

use super::pieces::{self, is_raw_movie};
use super::sound::TrimSound;
use super::spec::{TrimSpec, Trimmed};
use super::timecode::timecode_at;
use crate::control::JobControl;
use crate::decode::is_raw;
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::FFMPEG_BASE_BYTES;
use crate::jobs::encoding::{Conversion, read_header};
use crate::jobs::excerpts::{Assembly, Cutter, Lanes, Occupant, Opened, Seal, Workshop};
use crate::storage::Part;
use crate::worker::Worker;

/// For frames that are unevenly spaced, outside a movie with a clock of its own.
const FINE_TIMESCALE: u32 = 120_000;

struct Trim<'a> {
    worker: &'a Worker,
    control: &'a JobControl,
    spec: &'a TrimSpec,
}

/// What one file is to be.
struct Plan<'a> {
    excerpt: &'a Opened<'a>,
    first_frame: u64,
    last_frame: u64,
    timecode: Option<Timecode>,
    seal: Seal,
}

pub(crate) async fn run(
    worker: &Worker,
    spec: &TrimSpec,
    control: &JobControl,
) -> Result<Vec<Result<Trimmed>>> {
    let bytes = |threads| {
        let videos = spec.excerpts.sources.iter().filter_map(|source| source.video().ok());
        let decoded = videos.filter(|video| !is_raw_movie(video));
        let bytes = decoded.map(|video| Conversion::reduced(video, 1).memory_bytes(threads, false));
        bytes.max().unwrap_or(FFMPEG_BASE_BYTES)
    };
    let (lanes, trim) =
        (Lanes::new(worker, control, &spec.excerpts, bytes), Trim { worker, control, spec });
    let ends_job = |kind| matches!(kind, ErrorKind::Output | ErrorKind::Setup);
    control.run_long(&worker.budget, lanes.demand, Box::pin(lanes.run(&trim, ends_job))).await
}

impl Cutter for Trim<'_> {
    type Made = Trimmed;

    fn only_copies(&self, video: &Video) -> bool {
        is_raw_movie(video)
    }

    async fn cut(&self, excerpt: &Opened<'_>) -> Result<Trimmed> {
        if excerpt.footage.is_stand_in() {
            let remedy = "Install its maker's software, which `rushes doctor` names";
            return Err(Error::new(ErrorKind::Unsupported, "nothing here decodes it", remedy));
        }
        let plan = Plan::new(excerpt);
        for path in plan.names().map(|name| self.spec.folder.join(name)) {
            let mut occupant = self.occupant_at(&plan, &path).await?;
            if matches!(occupant, Occupant::Nothing | Occupant::Earlier(_)) {
                let (part, trimmed) = self.make(&plan, &path).await?;
                excerpt.input.unchanged_take(self.worker).await?;
                if part.publish(&self.worker.storage, occupant.stamp()).await? {
                    return Ok(trimmed);
                }
                occupant = self.occupant_at(&plan, &path).await?;
            }
            if let Occupant::Same(_) = occupant {
                let owned = path.clone();
                let read = move || read_header(&File::open(owned)?);
                let metadata = self.worker.storage.drive_of(&path).run(read).await??;
                return Ok(Trimmed { existed: true, ..plan.describe(path, metadata) });
            }
        }
        let cause = format!("other files have the names {}", plan.names().join(" and "));
        Err(Error::new(ErrorKind::Taken, cause, "Choose another folder"))
    }
}

impl<'a> Plan<'a> {
    fn new(excerpt: &'a Opened<'a>) -> Self {
        let (runs, metadata) = (&excerpt.runs, excerpt.source.metadata());
        let (first_frame, last_frame) = (runs[0].frames.start, runs[runs.len() - 1].frames.end - 1);
        let (file, frame, time_s) = excerpt.source.file_at(&runs[0]);
        let timecode = timecode_at(&file, frame, time_s);
        let subject =
            format!("trim {} {first_frame} {last_frame}", excerpt.input.content.fingerprint);
        let Metadata { reel, created, sound_atoms, .. } = metadata;
        let labels =
            (timecode.map(|it| it.to_string()), reel, created.as_ref().map(|it| it.to_string()));
        let recipe = serde_json::json!((excerpt.input.content.version, labels, sound_atoms));
        let synced = excerpt.source.sound.as_ref().map(|it| it.summary()).unwrap_or_default();
        Self {
            excerpt,
            first_frame,
            last_frame,
            timecode,
            seal: Seal::new(&subject, &format!("{recipe}{synced}")),
        }
    }

    /// The second is for when another clip has the same name, as `C0001` has on every card.
    fn names(&self) -> [String; 2] {
        let Self { excerpt, first_frame, last_frame, .. } = self;
        let extension = if excerpt.footage.video.codec == "braw" { "braw" } else { "mov" };
        let stem = format!("{}_{first_frame:05}-{last_frame:05}", excerpt.source.name);
        let fingerprint = excerpt.input.content.fingerprint.to_string();
        [format!("{stem}.{extension}"), format!("{stem}_{}.{extension}", &fingerprint[..8])]
    }

    /// One that counts frames exactly, or else the source's own.
    fn timescale(&self) -> u32 {
        let (runs, video) = (&self.excerpt.runs, &self.excerpt.footage.video);
        match video.rate.filter(|_| runs.iter().all(|run| run.rate.is_some())) {
            Some(Rate(rate)) => rate.numerator() * 10_000u32.div_ceil(rate.numerator()),
            None if runs[0].places_in_tables().is_some() => video.timescale,
            None => FINE_TIMESCALE,
        }
    }

    fn describe(&self, path: PathBuf, metadata: Metadata) -> Trimmed {
        let Self { first_frame, last_frame, excerpt, .. } = *self;
        let is_copy =
            metadata.video.as_ref().is_some_and(|it| it.codec == excerpt.footage.video.codec);
        let is_uneven = excerpt.runs.iter().any(|run| run.rate.is_none());
        let pairs = excerpt.runs.iter().flat_map(|run| run.times_s.windows(2));
        let durations_us =
            || pairs.map(|pair| ((pair[1] - pair[0]) * 1e6).round() as u64).collect();
        Trimmed {
            path,
            first_frame,
            last_frame,
            is_copy,
            existed: false,
            metadata,
            durations_us: is_uneven.then(durations_us),
            warnings: Vec::new(),
        }
    }

    /// Compares a file, as read back from its disk, with what it was to be.
    fn check(&self, found: &Metadata, sound: &[PcmFormat]) -> Result<(), &'static str> {
        let frames = found.video.as_ref().and_then(|it| it.frames).filter(|_| !found.cut_short);
        let tracks = found.audio.iter().map(|it| (it.channels, it.sample_rate_hz));
        let label = |timecode: Option<Timecode>| timecode.map(|it| it.to_string());
        if frames != Some(self.last_frame - self.first_frame + 1) {
            Err("it was read back with another count of frames")
        } else if !tracks.eq(sound.iter().map(|it| (it.channels, it.sample_rate_hz))) {
            Err("it was read back with other sound tracks")
        } else if label(found.timecode) != label(self.timecode) {
            Err("it was read back with another timecode")
        } else {
            Ok(())
        }
    }
}

impl Trim<'_> {
    async fn occupant_at(&self, plan: &Plan<'_>, path: &Path) -> Result<Occupant> {
        let (seal, owned) = (plan.seal, path.to_owned());
        Ok(self.worker.storage.drive_of(path).run(move || seal.occupant_at(&owned)).await?)
    }

    /// The file under a hidden name, verified.
    async fn make(&self, plan: &Plan<'_>, path: &Path) -> Result<(Part, Trimmed)> {
        let (&Self { worker, control, .. }, excerpt) = (self, plan.excerpt);
        let (source, video, mut warnings) =
            (excerpt.source.metadata(), &excerpt.footage.video, vec![]);
        let TrimSound { own, synced, formats } =
            TrimSound::of(worker, excerpt, &mut warnings).await?;
        let workshop = Workshop::beside(worker, control, path).await?;
        let (mut pieces, is_copy) = pieces::make(&workshop, excerpt, &own).await?;
        if let Some(sound) = &synced {
            let silence = workshop.add_synced_sound(excerpt, sound, &mut pieces).await?;
            warnings.extend(silence.map(Into::into));
        }
        let notes = [
            (!is_copy && is_raw(video), "its RAW cannot be copied, so it is developed to Rec.709"),
            (!is_copy && video.has_alpha, "it loses its alpha, so what is transparent is black"),
            (pieces.iter().any(|it| it.is_damaged), "it may be damaged: play the trimmed file"),
        ];
        warnings.extend(notes.iter().filter(|it| it.0).map(|it| it.1.into()));

        let format = pieces[0].stored.format.clone();
        let format = if is_raw_movie(video) { format } else { format.without_camera_tags() };
        let (part, timescale) = (Part::file(&worker.storage, path).await?, plan.timescale());
        let assembly = Assembly { worker, control, format, timescale, sound: &formats, source };
        let report = |frames| excerpt.reach(plan.first_frame + frames);
        assembly.write(&pieces, (part.path(), path), report).await?;

        let (hidden, reel, &Plan { timecode, seal, .. }) =
            (part.path().to_owned(), source.reel.clone(), plan);
        let finish = move || {
            let file = File::options().read(true).write(true).open(hidden)?;
            timecode.map_or(Ok(()), |it| mov::add_timecode_track(&file, it, reel.as_deref()))?;
            seal.append_to(&file)?;
            read_header(&file)
        };
        let found = worker.storage.drive_of(path).run(finish).await?;
        let found = found.map_err(|error| Error::writing(path, error))?;
        plan.check(&found, &formats).map_err(Error::internal)?;
        Ok((part, Trimmed { is_copy, warnings, ..plan.describe(path.into(), found) }))
    }
}
