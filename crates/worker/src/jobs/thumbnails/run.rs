//! Decoding the thumbnails of a few clips, with as few FFmpegs as will do.

use std::fs;
use std::path::PathBuf;

use rushes_runtime::{Claim, Demand, Priority, spawn_decode_at, spawn_local_io};

use super::spec::{ThumbnailOutput, ThumbnailSpec};
use super::subject::{LONG_SIDE_PX, Subject};
use crate::decode::{Extent, Footage, is_raw};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::ffmpeg::{Call, FFMPEG_BASE_BYTES, Seek, StillRequest};
use crate::picture::{Size, Still};
use crate::storage::fingerprint;
use crate::worker::Worker;

const JPEG_QUALITY: u8 = 82;
/// What the decoders of one FFmpeg may hold together.
const GROUP_BYTES: u64 = 320 << 20;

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
    let mut subjects = Vec::new();
    for subject in specs.iter().enumerate().filter_map(Subject::of) {
        match worker.ffmpeg.check_codec(subject.video).await {
            Ok(()) => subjects.push(subject),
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

impl Run<'_> {
    /// Splits off the subjects for one FFmpeg, or one that goes alone.
    fn take_group<'a>(self, rest: &mut &'a [Subject<'a>]) -> &'a [Subject<'a>] {
        let share = self.worker.config.memory_bytes / self.worker.threads() as u64;
        let mut bytes = FFMPEG_BASE_BYTES + rest[0].memory_bytes();
        let fits = |subject: &&Subject<'_>| {
            bytes += subject.memory_bytes();
            !subject.needs_own_ffmpeg() && bytes <= share.min(GROUP_BYTES)
        };
        let count = 1 + rest[1..].iter().take_while(fits).count();
        rest.split_off(..count).unwrap_or_default()
    }

    async fn admit(self, subjects: &[&Subject<'_>]) -> Claim {
        let bytes = FFMPEG_BASE_BYTES + subjects.iter().map(|it| it.memory_bytes()).sum::<u64>();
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
        if subjects.len() == 1 {
            return Vec::new();
        }
        let Ok(scratch) = self.worker.storage.scratch().await else { return Vec::new() };
        let (_claim, mut call) = (self.admit(subjects).await, Call::for_stills());
        let outputs: Vec<PathBuf> = subjects.iter().map(|_| scratch.new_path()).collect();
        subjects.iter().for_each(|subject| subject.request().add_input(&mut call, 1));
        for (input, (subject, output)) in subjects.iter().zip(&outputs).enumerate() {
            subject.request().add_output(&mut call, input);
            call.file(output);
        }
        let _ = self.worker.ffmpeg.capture(&call, 1, self.priority).await;

        let take = |output| (fs::read(&output).unwrap_or_default(), fs::remove_file(&output)).0;
        let pictures: Vec<_> =
            spawn_local_io(move || outputs.into_iter().map(take).collect()).await;
        let mut jpegs = Vec::new();
        for (request, pixels) in subjects.iter().map(|it| it.request()).zip(pictures) {
            let (is_whole, finish) = (pixels.len() == request.output_bytes(), request.finisher());
            let encode = move || is_whole.then(|| finish(pixels).jpeg(JPEG_QUALITY));
            jpegs.push(spawn_decode_at(self.priority, encode).await.ok().flatten());
        }
        jpegs
    }

    /// Falls back to the first frame, which needs no seeking.
    async fn alone(self, subject: &Subject<'_>) -> Result<Jpeg> {
        let is_damaged =
            |still: &Result<Still>| still.as_ref().is_err_and(|it| it.kind == ErrorKind::Damaged);
        let mut still = self.still(subject, subject.seek).await;
        if is_damaged(&still) && subject.seek != Seek::Frames(0) {
            still = self.still(subject, Seek::Frames(0)).await;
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
            let _claim = self.admit(&[subject]).await;
            return worker.ffmpeg.still(StillRequest { seek, ..subject.request() }, priority).await;
        }
        // Opening may need ffprobe, which takes a claim of its own, so ours comes after.
        let still_of = async |footage: Footage| {
            let _claim = self.admit(&[subject]).await;
            let index = footage.video.frames.filter(|_| seek != Seek::Frames(0)).unwrap_or(0) / 3;
            let size = Size::within(&footage.video, LONG_SIDE_PX);
            footage.still(worker, index, true, size, subject.spec.lut.as_ref(), priority).await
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
