//! Frames that lie seconds apart, by the cheapest way to each.
//!
//! | Footage | Way |
//! |---|---|
//! | RAW | One by one, reduced as it is decoded |
//! | MOV or MP4 | One FFmpeg, with an index of only the frames that they need |
//! | Any other | A jump to each, several to an FFmpeg, or one run through those that share a keyframe |
//!
//! Whatever one way does not give is tried by the next.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;

use rushes_media::mov::{self, Abridged};
use rushes_runtime::spawn_decode_at;

use super::footage::{Decoding, Footage};
use super::index::{Cue, FrameIndex};
use super::raw::raw_memory_bytes;
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, StillRequest, can_be_joined};
use crate::picture::{Size, Still};
use crate::worker::Worker;

/// Opening a file and jumping in it costs about as much as decoding so many pixels.
const JUMP_PIXELS: u64 = 8 << 20;
const MOST_INPUTS: u64 = 24;

/// Some frames of one [span](FrameIndex::span_of), and the way to them.
pub(crate) struct Sampler<'a> {
    worker: &'a Worker,
    footage: &'a Footage,
    index: Arc<FrameIndex>,
    /// They rise, and there is one at least.
    frames: &'a [u64],
    size: Size,
    abridged: Option<Abridged>,
    /// How many decoders one FFmpeg may have.
    inputs: u64,
}

/// The frames that were decoded, upright, and why the first of the others was not.
pub(crate) struct Samples {
    pub(crate) stills: Vec<(u64, Still)>,
    pub(crate) damage: Option<Error>,
}

/// FFmpeg's pixels, by frame.
type Decoded = BTreeMap<u64, Vec<u8>>;

impl<'a> Sampler<'a> {
    pub(crate) async fn plan(
        worker: &'a Worker,
        footage: &'a Footage,
        index: Arc<FrameIndex>,
        frames: &'a [u64],
        size: Size,
    ) -> Result<Self> {
        let mut sampler = Self { worker, footage, index, frames, size, abridged: None, inputs: 1 };
        sampler.abridged = sampler.abridge().await?;
        if sampler.abridged.is_none() {
            let room_bytes = worker.group_bytes().saturating_sub(FFMPEG_BASE_BYTES);
            let most = MOST_INPUTS.min(frames.len() as u64);
            sampler.inputs = (room_bytes / sampler.decoder_bytes(1)).clamp(1, most);
        }
        Ok(sampler)
    }

    fn decoder_bytes(&self, threads: usize) -> u64 {
        StillRequest::memory_bytes(&self.footage.video, self.size, threads)
    }

    /// At its peak, with the pictures that it gives.
    pub(crate) fn memory_bytes(&self, threads: usize) -> u64 {
        let decoding = match self.footage.is_raw() {
            true => raw_memory_bytes(&self.footage.video, 2),
            false => self.decoder_bytes(threads).max(self.inputs * self.decoder_bytes(1)),
        };
        FFMPEG_BASE_BYTES + decoding + (9 * self.size.pixels() * self.frames.len()) as u64
    }

    /// What a jump costs, in frames.
    fn jump_frames(&self) -> u64 {
        let video = &self.footage.video;
        (JUMP_PIXELS / (u64::from(video.width) * u64::from(video.height))).clamp(3, 32)
    }

    /// Those that are decoded on the way to a frame from its keyframe.
    fn frames_before(&self, frame: u64) -> u64 {
        frame - self.index.keyframe_before(frame)
    }

    /// The frames of each group of pictures.
    fn groups<'f>(&self, frames: &'f [u64]) -> impl Iterator<Item = &'f [u64]> {
        frames.chunk_by(|&a, &b| self.index.keyframe_before(a) == self.index.keyframe_before(b))
    }

    /// `None` if that cannot be done, or if jumping is cheaper, as it is among open groups of pictures.
    async fn abridge(&self) -> Result<Option<Abridged>> {
        let (footage, path) = (self.footage, self.footage.path_of(&self.index, self.frames[0]));
        let places = self.frames.iter().map(|&frame| self.index.place_in_tables(frame));
        let is_movie = !footage.is_raw() && footage.container() == "mov" && can_be_joined(path);
        let Some(places) = places.collect::<Option<Vec<_>>>().filter(|_| is_movie) else {
            return Ok(None);
        };
        let owned = path.to_owned();
        let read = move || mov::abridged(File::open(owned)?, &places);
        let abridged = self.worker.storage.drive_of(path).run(read).await?.ok().flatten();
        let cost = |group: &[u64]| self.jump_frames() + self.frames_before(group[group.len() - 1]);
        let by_jumps: u64 = self.groups(self.frames).map(cost).sum();
        Ok(abridged.filter(|it| it.frames as u64 <= by_jumps + by_jumps / 4))
    }

    /// The caller holds a claim on the budget.
    pub(crate) async fn decode(&self, how: &Decoding) -> Result<Samples> {
        let (mut decoded, mut stills, mut damage) = (Decoded::new(), Vec::new(), None);
        if let Some(abridged) = &self.abridged {
            self.read_abridged(abridged, how, &mut decoded).await?;
        }
        if !self.footage.is_raw() {
            self.read_by_jumps(how, &mut decoded).await?;
        }
        let finish = self.footage.request(&Cue::default(), how).finisher();
        for &frame in self.frames {
            how.suspension.until_lifted().await;
            let (pixels, finish) = (decoded.remove(&frame), finish.clone());
            let still = match pixels {
                Some(pixels) => Ok(spawn_decode_at(how.priority, move || finish(pixels)).await?),
                None => self.footage.still(self.worker, frame, how).await,
            };
            match still {
                Ok(still) => stills.push((frame, still)),
                Err(error) if error.kind == ErrorKind::Damaged => damage = damage.or(Some(error)),
                Err(error) => return Err(error),
            }
        }
        Ok(Samples { stills, damage })
    }

    async fn read_abridged(
        &self,
        abridged: &Abridged,
        how: &Decoding,
        decoded: &mut Decoded,
    ) -> Result<()> {
        let (Worker { ffmpeg, storage, .. }, times_s) = (self.worker, &abridged.shown_at_s);
        let head = storage.scratch().await?.file("mov", abridged.head.clone()).await?;
        let request = self.footage.request(&self.index.cues(self.frames[0]).swap_remove(0), how);
        let mut pictures = ffmpeg
            .abridged_pictures(&request, head.path(), times_s, how.threads, how.priority)
            .await?;
        while decoded.len() < self.frames.len()
            && let Some((stamp_us, pixels)) = pictures.next(ffmpeg).await?
        {
            let at = times_s.iter().position(|&time_s| time_s as i64 * 1_000_000 == stamp_us);
            decoded.extend(at.map(|at| (self.frames[at], pixels)));
        }
        Ok(())
    }

    async fn read_by_jumps(&self, how: &Decoding, decoded: &mut Decoded) -> Result<()> {
        let Self { worker, footage, index, .. } = self;
        let wanted = self.frames.iter().copied().filter(|frame| !decoded.contains_key(frame));
        let (wanted, mut lone) = (Vec::from_iter(wanted), Vec::new());
        for group in Vec::from_iter(self.groups(&wanted)) {
            let earlier = group[..group.len() - 1].iter().map(|&frame| self.frames_before(frame));
            match earlier.sum::<u64>() <= self.jump_frames() {
                true => lone.extend_from_slice(group),
                false => self.read_in_one_run(group, how, decoded).await?,
            }
        }
        let scratch = worker.storage.scratch().await?;
        let mut tried = Vec::new();
        for some in lone.chunks(self.inputs as usize).filter(|some| some.len() > 1) {
            tried.extend_from_slice(some);
            let cues = some.iter().map(|&frame| index.cues(frame).swap_remove(0));
            let requests =
                Vec::from_iter(cues.map(|cue| (footage.request(&cue, how), cue.next_stamp_us)));
            let pictures = worker.ffmpeg.stills(&requests, &scratch, how.priority).await?;
            decoded.extend(some.iter().zip(pictures).filter_map(|(&frame, it)| Some((frame, it?))));
        }
        // Where most jumps go astray, each frame by itself would be decoded from the file's start.
        let lost = Vec::from_iter(tried.iter().copied().filter(|it| !decoded.contains_key(it)));
        match lost.len() > 1 && 2 * lost.len() > tried.len() {
            true => self.read_in_one_run(&lost, how, decoded).await,
            false => Ok(()),
        }
    }

    async fn read_in_one_run(
        &self,
        frames: &[u64],
        how: &Decoding,
        decoded: &mut Decoded,
    ) -> Result<()> {
        let (Self { worker, footage, .. }, first) = (self, frames[0]);
        let (pixels, pictures) = match footage.decode_from(worker, first, how).await {
            Err(error) if error.kind == ErrorKind::Damaged => return Ok(()),
            started => started?,
        };
        decoded.insert(first, pixels);
        let mut run = footage.run_after(worker, first, pictures, how.priority).await?;
        while let Some((frame, pixels)) = run.next(worker).await? {
            decoded.extend(frames.contains(&frame).then_some((frame, pixels)));
            if frames.last() <= Some(&frame) {
                break;
            }
        }
        Ok(())
    }
}
