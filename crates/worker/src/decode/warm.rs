//! A decoder that stays open while a clip is stepped through, and the frames around the playhead.
//!
//! Going forward, one FFmpeg keeps a few frames ahead. Going back, each decodes a batch of frames
//! that end at the playhead, and the batches grow, so that a long group of pictures is decoded only
//! a few times over.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use rushes_runtime::{Claim, Priority, TaskSet, spawn_decode_at};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use super::footage::{Decoding, Footage};
use super::index::{Cue, FrameIndex};
use crate::error::{Error, Result, catch_panic};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, StillRequest};
use crate::picture::{Lut, Size, StillFormat};
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Interactive;
/// An open file would keep its drive from being ejected, so none stays open for long.
pub(super) const OPEN_FOR: Duration = Duration::from_secs(5);
const MOST_THREADS: usize = 8;
const MOST_CACHE_BYTES: u64 = 128 << 20;
/// What stays after closing, so that the next few steps are as quick as the last.
const RESTING_CACHE_BYTES: usize = 2 << 20;
/// A move of more frames than this is a jump, and says nothing of where the next will go.
const LONGEST_STEP: u64 = 16;
const FRAMES_AHEAD: u64 = 12;
const FIRST_BATCH: u64 = 12;
const FRAMES_ENCODING: usize = 3;
/// Starting FFmpeg, and finishing a frame, in the time that it takes to decode one.
const START_COST: u64 = 15;
const FINISH_COST: u64 = 2;

type Jpeg = Vec<u8>;
type Request = (u64, oneshot::Sender<Result<Jpeg>>);

/// Gives one footage's frames, in one look. Dropping it ends its FFmpeg.
pub(super) struct WarmDecoder {
    footage: Arc<Footage>,
    size: Size,
    lut: Option<Lut>,
    requests: mpsc::Sender<Request>,
    _task: TaskSet<()>,
}

impl WarmDecoder {
    pub(super) fn new(
        worker: &Worker,
        footage: Arc<Footage>,
        size: Size,
        lut: Option<Lut>,
    ) -> Self {
        let share_bytes = worker.config.memory_bytes / 4;
        let bytes_for = |threads| StillRequest::memory_bytes(&footage.video, size, threads);
        let most_threads = rushes_runtime::pool_threads().min(MOST_THREADS);
        let threads = (1..=most_threads).rfind(|&it| bytes_for(it) <= share_bytes).unwrap_or(1);
        let cache_bytes = (share_bytes / 4).min(MOST_CACHE_BYTES);
        let state = State {
            worker: worker.clone(),
            footage: footage.clone(),
            how: Decoding { threads, ..Decoding::new(size, lut.clone(), PRIORITY) },
            memory_bytes: FFMPEG_BASE_BYTES + bytes_for(threads) + cache_bytes,
            memory: None,
            cache: Cache { most_bytes: cache_bytes as usize, ..Cache::default() },
            waiting: VecDeque::new(),
            travel: Travel::Stopped,
            run: None,
        };
        let ((requests, incoming), mut task) = (mpsc::channel(1), TaskSet::default());
        task.spawn(state.serve(incoming));
        Self { footage, size, lut, requests, _task: task }
    }

    pub(super) fn gives(&self, footage: &Arc<Footage>, size: Size, lut: Option<&Lut>) -> bool {
        let table = |lut: &Lut| Arc::as_ptr(&lut.cube).addr();
        self.is_of(footage) && self.size == size && self.lut.as_ref().map(table) == lut.map(table)
    }

    pub(super) fn is_of(&self, footage: &Arc<Footage>) -> bool {
        Arc::ptr_eq(&self.footage, footage)
    }

    /// The frame is one that the footage's index has.
    pub(super) async fn jpeg(&self, frame: u64) -> Result<Jpeg> {
        let (reply, jpeg) = oneshot::channel();
        self.requests.send((frame, reply)).await.map_err(Error::internal)?;
        jpeg.await.map_err(Error::internal)?
    }
}

#[derive(Default)]
struct Cache {
    jpegs: BTreeMap<u64, Jpeg>,
    bytes: usize,
    most_bytes: usize,
    playhead: u64,
}

impl Cache {
    fn insert(&mut self, frame: u64, jpeg: Jpeg) {
        self.bytes += jpeg.len();
        self.bytes -= self.jpegs.insert(frame, jpeg).map_or(0, |it| it.len());
        self.shrink_to(self.most_bytes);
    }

    /// Drops those that are furthest from the playhead.
    fn shrink_to(&mut self, most_bytes: usize) {
        while self.bytes > most_bytes
            && let Some((&first, &last)) =
                self.jpegs.keys().next().zip(self.jpegs.keys().next_back())
        {
            let is_first = first.abs_diff(self.playhead) > last.abs_diff(self.playhead);
            self.bytes -=
                self.jpegs.remove(&if is_first { first } else { last }).map_or(0, |it| it.len());
        }
    }

    /// How many frames can be fetched at once without crowding each other out.
    fn room_frames(&self) -> u64 {
        let largest = self.jpegs.values().map(Vec::len).max().unwrap_or(usize::MAX);
        (self.most_bytes / 4 / largest) as u64
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Travel {
    /// Nothing is decoded unasked.
    Stopped,
    Forward,
    Back {
        batch: u64,
    },
}

/// One FFmpeg's frames.
struct Run {
    jpegs: BoxStream<'static, Result<(u64, Jpeg)>>,
    first: u64,
    /// The frames that it was started for and has yet to give. It can go on past them.
    due: Range<u64>,
}

struct State {
    worker: Worker,
    footage: Arc<Footage>,
    how: Decoding,
    memory_bytes: u64,
    memory: Option<Claim>,
    cache: Cache,
    waiting: VecDeque<Request>,
    travel: Travel,
    run: Option<Run>,
}

impl State {
    async fn serve(mut self, mut requests: mpsc::Receiver<Request>) {
        let mut asked_at = Instant::now();
        loop {
            self.waiting.retain(|(_, reply)| !reply.is_closed());
            let goal = self.aim();
            let is_resting = self.waiting.is_empty() && self.memory.is_some();
            tokio::select! {
                biased;
                request = requests.recv() => match request {
                    Some(request) => self.take(request),
                    None => return,
                },
                outcome = async { self.run.as_mut()?.jpegs.next().await }, if goal.is_some() => {
                    self.receive(outcome, goal.unwrap_or_default());
                }
                () = sleep_until(asked_at + OPEN_FOR), if is_resting => {
                    (self.run, self.memory, self.travel) = (None, None, Travel::Stopped);
                    self.cache.shrink_to(RESTING_CACHE_BYTES);
                }
            }
            asked_at = Instant::now();
        }
    }

    fn take(&mut self, (frame, reply): Request) {
        self.memory.get_or_insert_with(|| self.worker.budget.reserve(self.memory_bytes));
        let before = std::mem::replace(&mut self.cache.playhead, frame);
        self.travel = match self.travel {
            _ if !(1..=LONGEST_STEP).contains(&before.saturating_sub(frame)) => Travel::Forward,
            Travel::Back { batch } => Travel::Back { batch },
            _ => Travel::Back { batch: FIRST_BATCH },
        };
        match self.cache.jpegs.get(&frame) {
            Some(jpeg) => _ = reply.send(Ok(jpeg.clone())),
            None => self.waiting.push_back((frame, reply)),
        }
    }

    /// The frame that is needed next, if any is. There is then a run that leads to it.
    fn aim(&mut self) -> Option<u64> {
        let (index, playhead) = (self.footage.index_so_far(), self.cache.playhead);
        let (room, lacks) =
            (self.cache.room_frames(), |it: &u64| !self.cache.jpegs.contains_key(it));
        let goal = self.waiting.front().map(|&(frame, _)| frame).or(match self.travel {
            Travel::Stopped => None,
            Travel::Forward => {
                (playhead + 1..index.frames()).take(FRAMES_AHEAD.min(room) as usize).find(lacks)
            }
            Travel::Back { batch } => {
                (0..playhead).rev().take(batch.min(room) as usize).find(lacks)
            }
        })?;
        let restart_cost = START_COST + goal - index.keyframe_before(goal);
        let leads_there = |run: &Run| {
            let unwanted = goal.checked_sub(run.due.start);
            run.due.contains(&goal)
                || unwanted.is_some_and(|frames| frames * (1 + FINISH_COST) < restart_cost)
        };
        if !self.run.as_ref().is_some_and(leads_there) {
            let first = self.first_of_batch(&index, goal);
            self.run = Some(Run { jpegs: self.jpegs_from(first), first, due: first..goal + 1 });
        }
        Some(goal)
    }

    fn first_of_batch(&mut self, index: &FrameIndex, last: u64) -> u64 {
        let Travel::Back { batch } = &mut self.travel else { return last };
        let room = self.cache.room_frames().max(1);
        let frames = std::mem::replace(batch, (4 * *batch).min(room)).min(room);
        let first = (last + 1).saturating_sub(frames).max(index.span_of(last).start);
        // Frames that have to be decoded anyway may as well be kept.
        let keyframe = index.keyframe_before(first);
        if last - keyframe < room.min(2 * frames) { keyframe } else { first }
    }

    fn jpegs_from(&self, first: u64) -> BoxStream<'static, Result<(u64, Jpeg)>> {
        let (worker, footage, how) = (self.worker.clone(), self.footage.clone(), self.how.clone());
        let finish = footage.request(&Cue::default(), &how).finisher();
        let start = async move {
            let (pixels, pictures) = footage.decode_from(&worker, first, &how).await?;
            let rest = async move {
                let run = footage.run_after(&worker, first, pictures, PRIORITY).await?;
                Result::<_>::Ok(stream::try_unfold((run, worker), |(mut run, worker)| async move {
                    Ok(run.next(&worker).await?.map(|frame| (frame, (run, worker))))
                }))
            };
            Result::<_>::Ok(
                stream::iter([Ok((first, pixels))]).chain(stream::once(rest).try_flatten()),
            )
        };
        // An error waits its turn behind the frames before it.
        let encode = move |decoded: Result<(u64, Vec<u8>)>| {
            let finish = finish.clone();
            async move {
                let (frame, pixels) = decoded?;
                let encode = move || finish(pixels).encode(StillFormat::Jpeg);
                Ok((frame, spawn_decode_at(PRIORITY, encode).await?))
            }
        };
        stream::once(catch_panic(start)).try_flatten().map(encode).buffered(FRAMES_ENCODING).boxed()
    }

    fn receive(&mut self, outcome: Option<Result<(u64, Jpeg)>>, goal: u64) {
        let Some(run) = &mut self.run else { return };
        let (frame, answer) = match outcome {
            Some(Ok((frame, jpeg))) => {
                run.due.start = frame + 1;
                // A batch that has passed over its goal would do so again.
                self.travel = if frame > goal { Travel::Stopped } else { self.travel };
                (frame, Ok(jpeg))
            }
            None if run.due.is_empty() => return self.run = None,
            // Only a run that starts at a frame can say what is wrong with that one.
            ending => {
                let is_at_fault = run.first == goal;
                (self.run, self.travel) = (None, Travel::Stopped);
                match ending {
                    Some(Err(error)) if is_at_fault => (goal, Err(error)),
                    _ => return,
                }
            }
        };
        while let Some(at) = self.waiting.iter().position(|(wanted, _)| *wanted == frame) {
            self.waiting
                .remove(at)
                .into_iter()
                .for_each(|(_, reply)| _ = reply.send(answer.clone()));
        }
        answer.into_iter().for_each(|jpeg| self.cache.insert(frame, jpeg));
    }
}
