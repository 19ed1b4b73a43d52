//! A few small pictures from along a clip, each with the number of its frame.

use rushes_runtime::{Demand, Priority, spawn_decode_at};

use super::footage::{Decoding, Footage};
use super::index::{Cue, FrameIndex};
use crate::error::{ErrorKind, Result, catch_panic};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, StillRequest};
use crate::picture::{Lut, Size, Still};
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Background;
const LONG_SIDE_PX: u32 = 400;
const JPEG_QUALITY: u8 = 70;
const SECONDS_A_TILE: f64 = 2.0;
const LEAST_TILES: u64 = 12;
const MOST_TILES: u64 = 48;

/// One picture of a filmstrip.
pub struct Tile {
    /// Exactly which frame it shows.
    pub frame: u64,
    /// When that frame starts.
    pub time_s: f64,
    /// The picture.
    pub jpeg: Vec<u8>,
}

/// Tiles in order. A frame that cannot be decoded has none.
pub async fn filmstrip(worker: &Worker, footage: &Footage, lut: Option<Lut>) -> Result<Vec<Tile>> {
    let index = footage.index(worker, u64::MAX, PRIORITY).await?;
    let (frames, timeline) = (index.frames(), index.timeline());
    let count = (timeline.time_s(frames) / SECONDS_A_TILE) as u64;
    let count = count.clamp(LEAST_TILES, MOST_TILES).min(frames);
    let even = Vec::from_iter((0..count).map(|tile| tile * frames / count));
    let mut keyframes = Vec::from_iter(even.iter().map(|&frame| index.keyframe_near(frame)));
    keyframes.dedup();

    let size = Size::within(&footage.video, LONG_SIDE_PX);
    let maker = Maker { worker, footage, how: Decoding::new(size, lut, PRIORITY) };
    let make = async {
        if footage.is_raw() {
            maker.one_by_one(&even).await
        } else if 2 * keyframes.len() >= even.len() {
            maker.in_groups(&index, &keyframes).await
        } else {
            maker.in_one_run(&even).await
        }
    };
    let mut tiles = Vec::new();
    for (frame, still) in catch_panic(make).await? {
        let jpeg = spawn_decode_at(PRIORITY, move || still.jpeg(JPEG_QUALITY)).await?;
        tiles.push(Tile { frame, time_s: timeline.time_s(frame), jpeg });
    }
    tiles.sort_by_key(|tile| tile.frame);
    Ok(tiles)
}

struct Maker<'a> {
    worker: &'a Worker,
    footage: &'a Footage,
    how: Decoding,
}

fn unless_damaged<T>(outcome: Result<T>) -> Result<Option<T>> {
    outcome.map(Some).or_else(|it| if it.kind == ErrorKind::Damaged { Ok(None) } else { Err(it) })
}

impl Maker<'_> {
    fn decoder_bytes(&self) -> u64 {
        StillRequest::memory_bytes(&self.footage.video, self.how.size, self.how.threads)
    }

    async fn admit(&self, decoders: usize) -> rushes_runtime::Claim {
        let bytes = FFMPEG_BASE_BYTES + decoders as u64 * self.decoder_bytes();
        self.worker.budget.admit(Demand { cores: 1, bytes }, PRIORITY).await
    }

    async fn finish(&self, pixels: Vec<u8>) -> Result<Still> {
        let finish = self.footage.request(&Cue::default(), &self.how).finisher();
        Ok(spawn_decode_at(PRIORITY, move || finish(pixels)).await?)
    }

    async fn one_by_one(&self, frames: &[u64]) -> Result<Vec<(u64, Still)>> {
        let mut stills = Vec::new();
        for &frame in frames {
            let _claim = self.admit(1).await;
            let still = unless_damaged(self.footage.still(self.worker, frame, &self.how).await)?;
            stills.extend(still.map(|still| (frame, still)));
        }
        Ok(stills)
    }

    async fn in_groups(&self, index: &FrameIndex, keyframes: &[u64]) -> Result<Vec<(u64, Still)>> {
        let Self { worker, footage, how } = self;
        let at_once =
            (worker.group_bytes().saturating_sub(FFMPEG_BASE_BYTES) / self.decoder_bytes()).max(1);
        let (scratch, mut stills, mut left) =
            (worker.storage.scratch().await?, Vec::new(), Vec::new());
        for group in keyframes.chunks(at_once as usize) {
            let cues = group.iter().map(|&frame| index.cues(frame).swap_remove(0));
            let requests =
                Vec::from_iter(cues.map(|cue| (footage.request(&cue, how), cue.next_stamp_us)));
            let _claim = self.admit(group.len()).await;
            for (&frame, pixels) in
                group.iter().zip(worker.ffmpeg.stills(&requests, &scratch, PRIORITY).await?)
            {
                match pixels {
                    Some(pixels) => stills.push((frame, self.finish(pixels).await?)),
                    None => left.push(frame),
                }
            }
        }
        stills.append(&mut self.one_by_one(&left).await?);
        Ok(stills)
    }

    /// For a clip with so few keyframes that most of it has to be decoded anyway.
    async fn in_one_run(&self, frames: &[u64]) -> Result<Vec<(u64, Still)>> {
        let Self { worker, footage, how } = self;
        let (_claim, mut stills, mut frames) =
            (self.admit(1).await, Vec::new(), frames.iter().peekable());
        while let Some(&first) = frames.next() {
            let started = unless_damaged(footage.decode_from(worker, first, how).await)?;
            let Some((pixels, pictures)) = started else { continue };
            stills.push((first, self.finish(pixels).await?));
            let mut run = footage.run_after(worker, first, pictures, PRIORITY).await?;
            while frames.peek().is_some()
                && let Some((frame, pixels)) = run.next(worker).await?
            {
                if frames.next_if(|&&wanted| wanted <= frame).is_some() {
                    stills.push((frame, self.finish(pixels).await?));
                }
            }
        }
        Ok(stills)
    }
}
