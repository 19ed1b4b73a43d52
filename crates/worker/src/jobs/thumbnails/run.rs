//! Decoding the thumbnails of a few clips, with as few FFmpegs as will do.

use futures_util::{StreamExt, stream};
use rushes_media::has_sound_extension;
use rushes_runtime::{Claim, Demand, Priority, spawn_decode_at};

use super::spec::{ThumbnailOutput, ThumbnailSpec};
use super::subject::{LONG_SIDE_PX, Subject};
use super::{keyframe, waveform};
use crate::decode::{Decoding, Extent, Footage, is_raw};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, Seek, StillRequest};
use crate::picture::{Size, Still};
use crate::storage::{ScratchFile, fingerprint};
use crate::worker::Worker;

const JPEG_QUALITY: u8 = 82;
const READS_AT_ONCE: usize = 4;

type Jpeg = Vec<u8>;

#[derive(Clone, Copy)]
struct Run<'a> {
    worker: &'a Worker,
    priority: Priority,
}

pub(crate) async fn run(
    worker: &Worker,
    specs: &[ThumbnailSpec],
    priority: Priority,
) -> Vec<ThumbnailOutput> {
    let (run, mut outputs) = (Run { worker, priority }, vec![Ok(None); specs.len()]);
    for (spec, output) in specs.iter().zip(&mut outputs) {
        let path = spec.input.path();
        if spec.input.metadata.is_sound() && has_sound_extension(&path) {
            *output =
                catch_panic(run.of_sound(spec)).await.map(Some).map_err(|error| error.at(&path));
        }
    }
    let mut subjects = Vec::new();
    let wanted = Vec::from_iter(
        specs.iter().enumerate().filter_map(Subject::of).map(|it| prepare(worker, it)),
    );
    for (mut subject, keyframe) in
        stream::iter(wanted).buffered(READS_AT_ONCE).collect::<Vec<_>>().await
    {
        match keyframe {
            Ok(keyframe) => {
                subject.keyframe = keyframe;
                subjects.push(subject);
            }
            Err(error) => outputs[subject.index] = Err(error.at(&subject.path)),
        }
    }
    subjects.sort_by_key(Subject::needs_own_ffmpeg);
    let mut rest = &subjects[..];
    while !rest.is_empty() {
        for (subject, jpeg) in run.group(run.take_group(&mut rest)).await {
            outputs[subject.index] = jpeg.map(Some).map_err(|error| error.at(&subject.path));
        }
    }
    outputs
}

async fn prepare<'a>(
    worker: &Worker,
    subject: Subject<'a>,
) -> (Subject<'a>, Result<Option<ScratchFile>>) {
    let extract = async {
        worker.ffmpeg.check_codec(subject.video).await?;
        keyframe::extract(worker, &subject).await
    };
    let keyframe = catch_panic(extract).await;
    (subject, keyframe)
}

impl Run<'_> {
    async fn of_sound(self, spec: &ThumbnailSpec) -> Result<Jpeg> {
        let still = waveform::draw(self.worker, &spec.input).await?;
        Ok(spawn_decode_at(self.priority, move || still.jpeg(JPEG_QUALITY)).await?)
    }

    /// Splits off the subjects for one FFmpeg, or one that goes alone.
    fn take_group<'a>(self, rest: &mut &'a [Subject<'a>]) -> &'a [Subject<'a>] {
        let mut bytes = FFMPEG_BASE_BYTES + rest[0].quick_request().own_memory_bytes();
        let fits = |subject: &&Subject<'_>| {
            bytes += subject.quick_request().own_memory_bytes();
            !subject.needs_own_ffmpeg() && bytes <= self.worker.group_bytes()
        };
        let count = 1 + rest[1..].iter().take_while(fits).count();
        rest.split_off(..count).unwrap_or_default()
    }

    async fn admit(self, requests: impl IntoIterator<Item = StillRequest<'_>>) -> Claim {
        let bytes =
            FFMPEG_BASE_BYTES + requests.into_iter().map(|it| it.own_memory_bytes()).sum::<u64>();
        self.worker.budget.admit(Demand { cores: 1, bytes }, self.priority).await
    }

    /// FFmpeg gives up at the first bad clip, so the first without a picture gets a try of its own
    /// and the rest go together again. If that one was not to blame, they go in halves.
    async fn group<'a>(self, subjects: &'a [Subject<'a>]) -> Vec<(&'a Subject<'a>, Result<Jpeg>)> {
        let (mut groups, mut done) = (vec![Vec::from_iter(subjects)], Vec::new());
        while let Some(group) = groups.pop() {
            let (mut jpegs, mut left) = (self.together(&group).await.into_iter(), Vec::new());
            for &subject in &group {
                match jpegs.next().flatten() {
                    Some(jpeg) => done.push((subject, Ok(jpeg))),
                    None => left.push(subject),
                }
            }
            let Some((&suspect, others)) = left.split_first() else { continue };
            let jpeg = catch_panic(self.alone(suspect)).await;
            let parts = if jpeg.is_ok() && left.len() == group.len() { 2 } else { 1 };
            groups.extend(others.chunks(others.len().div_ceil(parts).max(1)).map(Vec::from));
            done.push((suspect, jpeg));
        }
        done
    }

    /// Whatever one FFmpeg gives for several clips. A try alone will say why any is lacking.
    async fn together(self, subjects: &[&Subject<'_>]) -> Vec<Option<Jpeg>> {
        if matches!(subjects, [only] if only.keyframe.is_none()) {
            return Vec::new();
        }
        let Ok(scratch) = self.worker.storage.scratch().await else { return Vec::new() };
        let _claim = self.admit(Vec::from_iter(subjects.iter().map(|it| it.quick_request()))).await;
        let requests = Vec::from_iter(subjects.iter().map(|it| (it.quick_request(), None)));
        let pictures = self.worker.ffmpeg.stills(&requests, &scratch, self.priority).await;
        let mut jpegs = Vec::new();
        for (subject, pixels) in subjects.iter().zip(pictures.unwrap_or_default()) {
            let finish = subject.request().finisher();
            let encode = move || Some(finish(pixels?).jpeg(JPEG_QUALITY));
            jpegs.push(spawn_decode_at(self.priority, encode).await.ok().flatten());
        }
        jpegs
    }

    /// Falls back to the first frame, which needs no seeking.
    async fn alone(self, subject: &Subject<'_>) -> Result<Jpeg> {
        let is_damaged =
            |still: &Result<Still>| still.as_ref().is_err_and(|it| it.kind == ErrorKind::Damaged);
        let mut still = self.still(subject, subject.seek.clone()).await;
        if is_damaged(&still) && subject.seek.jump_us.is_some() {
            still = self.still(subject, Seek::default()).await;
        }
        if is_damaged(&still) {
            // FFmpeg says much the same of a failing drive as of a damaged file.
            let (drive, path) = (self.worker.storage.drive_of(&subject.path), subject.path.clone());
            drive.run(move || fingerprint::of_file(&path)).await?.map_err(Error::reading)?;
        }
        let still = still?;
        Ok(spawn_decode_at(self.priority, move || still.jpeg(JPEG_QUALITY)).await?)
    }

    async fn still(self, subject: &Subject<'_>, seek: Seek) -> Result<Still> {
        let Self { worker, priority } = self;
        if !is_raw(subject.video) {
            let _claim = self.admit([subject.request()]).await;
            let request = StillRequest { seek, ..subject.request() };
            let mut pictures = worker.ffmpeg.pictures(&request, 1, priority).await?;
            let Some((_, pixels)) = pictures.next(&worker.ffmpeg).await? else {
                return Err(pictures.failure(&worker.ffmpeg, "no picture could be decoded").await);
            };
            let finish = request.finisher();
            drop(pictures);
            return Ok(spawn_decode_at(priority, move || finish(pixels)).await?);
        }
        // Opening may need ffprobe, which takes a claim of its own, so ours comes after.
        let still_of = async |footage: Footage| {
            let frame = footage.video.frames.filter(|_| seek.jump_us.is_some()).unwrap_or(0) / 3;
            let frame = footage.find(worker, frame, true, priority).await?;
            let (size, lut) =
                (Size::within(&footage.video, LONG_SIDE_PX), subject.spec.lut.clone());
            let _claim = self.admit([subject.request()]).await;
            footage.still(worker, frame, &Decoding::new(size, lut, priority)).await
        };
        let (take, extent) = (worker.storage.take_at(&subject.path).await?, Extent::SomeFrames);
        // A RED camera's own proxy is by far the cheapest source of its picture.
        if subject.video.codec == "redcode"
            && let Some(proxy) = Footage::stand_in(worker, &take, subject.video, extent).await
            && let Ok(still) = still_of(proxy).await
        {
            return Ok(still);
        }
        still_of(Footage::open(worker, &take, &subject.spec.input.metadata, extent).await?).await
    }
}
