//! Thumbnails. Starting FFmpeg costs more than decoding one frame, so several clips share one.

use std::fs;
use std::path::PathBuf;

use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};
use rushes_catalog::jobs::MOST_CRASHES;
use rushes_catalog::{Clip, ClipId, Status, Thumbnail};
use rushes_media::{Metadata, StreamId, Video};
use rushes_runtime::{Demand, Priority, Progress, spawn_decode_at, spawn_local_io};

use crate::error::{Notice, Notify, Result};
use crate::ffmpeg::{Call, Seek, StillRequest};
use crate::footage::{FFMPEG_BASE_BYTES, Footage, picture_of};
use crate::picture::{Size, Still};
use crate::raw::{Extent, is_raw};
use crate::{Error, ErrorKind, FoundClip, Library, Lut, fingerprint};

const LONG_SIDE_PX: u32 = 480;
const JPEG_QUALITY: u8 = 82;
const CLIPS_PER_LOOK: usize = 4096;
const CLIPS_PER_GROUP: usize = 12;
/// What the decoders of one FFmpeg may hold together.
const GROUP_BYTES: u64 = 320 << 20;

/// A clip whose thumbnail is due.
struct Subject {
    id: ClipId,
    path: PathBuf,
    video: Video,
    seek: Seek,
    lut: Option<Lut>,
    metadata: Metadata,
    /// Whether the user has been told what is wrong with it.
    is_reported: bool,
    is_damaged: bool,
}

impl Subject {
    fn of(clip: &Clip, lut: Option<Lut>) -> Option<Self> {
        let video = picture_of(&clip.metadata).ok()?.clone();
        // A third of the way in is past the fade or the slate. In a stream with no index, a seek
        // finds the next keyframe, which a short clip may not have.
        let shortest_s = if matches!(video.stream, StreamId::Track(_)) { 1.0 } else { 5.0 };
        let first_part_s = clip
            .metadata
            .first_part_frames
            .zip(video.rate)
            .map(|(frames, rate)| frames as f64 / rate.fps());
        let duration_s = first_part_s.or(video.duration_s).or(clip.metadata.duration_s);
        let seek = match duration_s.filter(|&s| s >= shortest_s && !clip.metadata.cut_short) {
            Some(duration_s) => Seek::Near { seconds: video.start_s + duration_s / 3.0 },
            None => Seek::Frames(0),
        };
        Some(Self {
            id: clip.id,
            path: clip.location().path(),
            video,
            seek,
            lut,
            metadata: clip.metadata.clone(),
            is_reported: clip.error.is_some() || clip.no_picture.is_some(),
            is_damaged: clip.error.is_some(),
        })
    }

    fn goes_alone(&self) -> bool {
        self.is_damaged || is_raw(&self.video)
    }

    fn request(&self) -> StillRequest<'_> {
        let size = Size::within(&self.video, LONG_SIDE_PX);
        StillRequest {
            path: &self.path,
            video: &self.video,
            seek: self.seek,
            size,
            lut: self.lut.as_ref(),
        }
    }

    fn memory_bytes(&self) -> u64 {
        StillRequest::memory_bytes(&self.video, self.request().size)
    }
}

impl Library {
    /// Makes the thumbnails that these clips lack.
    pub async fn make_thumbnails(
        &self,
        clips: &[FoundClip],
        progress: &Progress,
        notify: Notify<'_>,
    ) -> Result<()> {
        self.picture(
            clips.iter().map(|it| (it.id, it.thumbnail)).collect(),
            false,
            progress,
            notify,
        )
        .await
    }

    /// Clips that were in hand at a crash go last and alone, so that a second one is their own.
    pub(crate) async fn picture(
        &self,
        clips: Vec<(ClipId, Thumbnail)>,
        is_unattended: bool,
        progress: &Progress,
        notify: Notify<'_>,
    ) -> Result<()> {
        let due_among = |clips: &[(ClipId, Thumbnail)]| {
            let (library, clips) = (self.clone(), clips.to_vec());
            spawn_local_io(move || {
                Vec::from_iter(
                    clips.into_iter().filter(|it| library.is_due(it.0, it.1)).map(|it| it.0),
                )
            })
        };
        let due = stream::iter(clips.chunks(CLIPS_PER_LOOK))
            .map(due_among)
            .buffered(4)
            .concat()
            .boxed()
            .await;
        progress.add_found(due.len() as u64);
        progress.complete_discovery();

        let threads = self.engine.threads();
        let group_size = due.len().div_ceil(2 * threads).clamp(1, CLIPS_PER_GROUP);
        let make = |group| {
            self.make_group(group, 0, Priority::Background, notify)
                .inspect_ok(|_| progress.add_done(group.len() as u64))
        };
        let groups = stream::iter(due.chunks(group_size)).map(make).buffer_unordered(threads + 1);
        for suspect in groups.try_concat().boxed().await? {
            let most_crashes = if is_unattended { MOST_CRASHES - 1 } else { u32::MAX };
            if !self
                .make_group(&[suspect], most_crashes, Priority::Background, notify)
                .await?
                .is_empty()
            {
                let reason = format!(
                    "Rushes has died {MOST_CRASHES} times while making its thumbnail. Run `rushes scan` to try again"
                );
                let outcome = [(suspect, Thumbnail::AwaitingSoftware, Some(reason))];
                self.with_catalog(move |catalog| catalog.set_thumbnails(&outcome)).await?;
            }
        }
        Ok(())
    }

    fn is_due(&self, clip: ClipId, thumbnail: Thumbnail) -> bool {
        let is_there = || self.thumbnail_path(clip).metadata().is_ok_and(|file| file.len() > 0);
        matches!(thumbnail, Thumbnail::Pending | Thumbnail::AwaitingSoftware)
            || (thumbnail == Thumbnail::Made && !is_there())
    }

    /// Makes those that are still due, and returns those left out for having seen more crashes
    /// than `most_crashes`. An error is the library's; a clip's is a notice.
    pub(crate) async fn make_group(
        &self,
        ids: &[ClipId],
        most_crashes: u32,
        priority: Priority,
        notify: Notify<'_>,
    ) -> Result<Vec<ClipId>> {
        let (library, mut clips) = (self.clone(), self.clips(ids).await?);
        let mut clips = spawn_local_io(move || {
            clips.retain(|clip| {
                clip.location().status <= Status::Unreadable
                    && library.is_due(clip.id, clip.thumbnail)
            });
            clips
        })
        .await;
        let suspects =
            clips.extract_if(.., |clip| clip.crashes > most_crashes).map(|clip| clip.id).collect();
        if clips.is_empty() {
            return Ok(suspects);
        }
        let in_hand = Vec::from_iter(clips.iter().map(|clip| clip.id));
        let _in_hand = self.engine.scratch().await?.note_in_hand(&in_hand).await?;
        let (mut subjects, mut outcomes) = (Vec::new(), Vec::new());
        for clip in &clips {
            match Subject::of(clip, self.lut(clip.lut.as_ref()).await?) {
                Some(subject) => subjects.push(subject),
                None => outcomes.push((clip.id, Thumbnail::Impossible, None)),
            }
        }
        subjects.sort_by_key(Subject::goes_alone);

        let mut rest = &subjects[..];
        while !rest.is_empty() {
            let (together, bytes) = self.take_together(&mut rest);
            let _claim = self.engine.budget.admit(Demand { cores: 1, bytes }, priority).await;
            for (subject, still) in self.stills(together, priority).await? {
                match still.map_err(|error| error.at(&subject.path)) {
                    Ok(still) => {
                        self.save_thumbnail(subject.id, still, priority).await?;
                        outcomes.push((subject.id, Thumbnail::Made, None));
                    }
                    Err(error)
                        if matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Unsupported) =>
                    {
                        let state = if error.kind() == ErrorKind::Damaged {
                            Thumbnail::Impossible
                        } else {
                            Thumbnail::AwaitingSoftware
                        };
                        outcomes.push((subject.id, state, Some(error.reason().into())));
                        if !subject.is_reported {
                            notify(Notice::Warning(error));
                        }
                    }
                    Err(error) => notify(Notice::Failure(error)),
                }
            }
        }
        self.with_catalog(move |catalog| catalog.set_thumbnails(&outcomes)).await.map(|()| suspects)
    }

    /// Splits off the subjects for one FFmpeg, or one that goes alone, and says what memory they need.
    fn take_together<'a>(&self, rest: &mut &'a [Subject]) -> (&'a [Subject], u64) {
        let share = self.engine.settings.memory_bytes / self.engine.threads() as u64;
        let (mut count, mut bytes) = (1, FFMPEG_BASE_BYTES + rest[0].memory_bytes());
        for subject in rest[1..].iter().take_while(|subject| !subject.goes_alone()) {
            let with_it = bytes + subject.memory_bytes();
            if with_it > share.min(GROUP_BYTES) {
                break;
            }
            (count, bytes) = (count + 1, with_it);
        }
        (rest.split_off(..count).unwrap_or_default(), bytes)
    }

    /// FFmpeg gives up at the first bad clip, so the first without a picture gets a try of its own
    /// and the rest go together again. If that one was not to blame, they go in halves.
    async fn stills<'a>(
        &self,
        subjects: &'a [Subject],
        priority: Priority,
    ) -> Result<Vec<(&'a Subject, Result<Still>)>> {
        let (mut groups, mut done) = (vec![Vec::from_iter(subjects)], Vec::new());
        while let Some(group) = groups.pop() {
            let mut left = Vec::new();
            for (&subject, still) in group.iter().zip(self.shared_stills(&group, priority).await?) {
                match still {
                    Some(still) => done.push((subject, Ok(still))),
                    None => left.push(subject),
                }
            }
            let Some((&suspect, others)) = left.split_first() else { continue };
            let still = self.lone_still(suspect, priority).await;
            let parts = if still.is_ok() && left.len() == group.len() { 2 } else { 1 };
            groups.extend(others.chunks(others.len().div_ceil(parts).max(1)).map(Vec::from));
            done.push((suspect, still));
        }
        Ok(done)
    }

    /// Whatever one FFmpeg gives for several clips.
    async fn shared_stills(
        &self,
        subjects: &[&Subject],
        priority: Priority,
    ) -> Result<Vec<Option<Still>>> {
        if subjects.len() == 1 {
            return Ok(vec![None]);
        }
        let (scratch, mut call) = (self.engine.scratch().await?, Call::for_stills());
        let outputs: Vec<PathBuf> = subjects.iter().map(|_| scratch.new_path()).collect();
        subjects.iter().for_each(|subject| subject.request().add_input(&mut call, 1));
        for (input, (subject, output)) in subjects.iter().zip(&outputs).enumerate() {
            subject.request().add_output(&mut call, input);
            call.file(output);
        }
        let _ = self.engine.capture(&call, 1, priority).await;

        let take = |output| (fs::read(&output).unwrap_or_default(), fs::remove_file(&output)).0;
        let pictures: Vec<_> =
            spawn_local_io(move || outputs.into_iter().map(take).collect()).await;
        let mut stills = Vec::new();
        for (request, pixels) in subjects.iter().map(|it| it.request()).zip(pictures) {
            let (is_whole, finish) = (pixels.len() == request.output_bytes(), request.finisher());
            stills.push(spawn_decode_at(priority, move || is_whole.then(|| finish(pixels))).await?);
        }
        Ok(stills)
    }

    /// Falls back to the first frame, which needs no seeking.
    async fn lone_still(&self, subject: &Subject, priority: Priority) -> Result<Still> {
        let (engine, request) = (&self.engine, subject.request());
        let take = |seek| async move {
            match is_raw(&subject.video) {
                true => self.raw_still(subject, seek != Seek::Frames(0), priority).await,
                false => engine.ffmpeg_still(StillRequest { seek, ..request }, priority).await,
            }
        };
        let is_damaged =
            |still: &Result<Still>| still.as_ref().is_err_and(|e| e.kind() == ErrorKind::Damaged);
        let mut still = take(subject.seek).await;
        if is_damaged(&still) && subject.seek != Seek::Frames(0) {
            still = take(Seek::Frames(0)).await;
        }
        if is_damaged(&still) {
            // FFmpeg says much the same of a failing drive as of a damaged file.
            let path = subject.path.clone();
            let read = move || fingerprint::of_file(&path);
            engine.drive_of(&subject.path).run(read).await?.map_err(Error::reading)?;
        }
        still
    }

    /// A RED camera's own proxy is by far the cheapest source of its picture.
    async fn raw_still(
        &self,
        subject: &Subject,
        is_sought: bool,
        priority: Priority,
    ) -> Result<Still> {
        let (engine, video) = (&self.engine, &subject.video);
        let take = engine.take_at(&engine.drive_of(&subject.path), &subject.path).await?;
        let still_of = async |footage: Footage| {
            let index = footage.video.frames.filter(|_| is_sought).unwrap_or(0) / 3;
            let size = Size::within(&footage.video, LONG_SIDE_PX);
            footage.still(engine, index, true, size, subject.lut.as_ref(), priority).await
        };
        if video.codec == "redcode"
            && let Some(proxy) = Footage::stand_in(engine, &take, video, Extent::SomeFrames).await
            && let Ok(still) = still_of(proxy).await
        {
            return Ok(still);
        }
        still_of(Footage::open(engine, &take, &subject.metadata, Extent::SomeFrames).await?).await
    }

    /// It is not flushed: a scan makes again any thumbnail that a power cut left empty.
    async fn save_thumbnail(&self, clip: ClipId, still: Still, priority: Priority) -> Result<()> {
        let jpeg = spawn_decode_at(priority, move || still.jpeg(JPEG_QUALITY)).await?;
        let (part, path) = (self.engine.scratch().await?.new_path(), self.thumbnail_path(clip));
        let save = move || {
            let written = path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&part, jpeg));
            written
                .and_then(|()| fs::rename(&part, &path))
                .map_err(|error| Error::writing(&path, error))
        };
        spawn_local_io(save).await
    }
}
