//! From a file or track of subtitles to words, each with its frames.

use std::path::Path;
use std::sync::Arc;

use rushes_catalog::{Clip, Location, Word};
use rushes_interchange::{
    MAX_SUBTITLE_BYTES, SubtitleClock, SubtitleWord, is_telemetry, read_subtitles,
};
use rushes_media::Timeline;
use rushes_runtime::{Priority, spawn_decode_at};
use rushes_worker::ErrorKind;
use rushes_worker::decode::{Footage, FrameIndex};
use tokio::sync::OnceCell;

use super::origins::Files;
use crate::error::{Error, Result};
use crate::library::Library;

const PRIORITY: Priority = Priority::Background;
/// A drone's readings take megabytes, and show what they are in this much.
const START_BYTES: usize = 16 << 10;

/// Reads the subtitles of one copy of a clip.
pub(super) struct Reader<'a> {
    library: &'a Library,
    clip: &'a Clip,
    copy: &'a Location,
    /// It is read only once there are words. A clip with no picture has an empty one.
    index: OnceCell<Arc<FrameIndex>>,
}

fn micros(seconds: f64) -> i64 {
    (seconds * 1e6).round() as i64
}

impl<'a> Reader<'a> {
    pub(super) fn new(library: &'a Library, clip: &'a Clip, copy: &'a Location) -> Self {
        Self { library, clip, copy, index: OnceCell::new() }
    }

    async fn index(&self) -> Result<&FrameIndex> {
        let Self { library, clip, copy, .. } = *self;
        let read = async {
            if clip.metadata.video.is_none() {
                return Result::<_>::Ok(Arc::default());
            }
            let (worker, take) = (library.worker(), library.storage().take_at(&copy.path()).await?);
            let footage = Footage::without_pictures(worker, &take, &clip.metadata).await?;
            let footage = footage.keeping_index(library.index_file(clip));
            Ok(footage.index(worker, u64::MAX, PRIORITY).await?)
        };
        let index = self.index.get_or_try_init(|| Box::pin(read)).await;
        index.map(|it| &**it).map_err(|error| error.at(&copy.path()))
    }

    pub(super) async fn files(&self, files: &Files) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        for (&first_frame, path) in files {
            let Some(bytes) = self.unless_telemetry(path).await? else { continue };
            let timeline = self.index().await?.timeline();
            let start_us = -micros(timeline.time_s(first_frame));
            words.extend(self.words(bytes, start_us, timeline).await.map_err(|it| it.at(path))?);
        }
        Ok(words)
    }

    pub(super) async fn track(&self, srt: Vec<u8>) -> Result<Vec<Word>> {
        if is_telemetry(&srt[..srt.len().min(START_BYTES)]) {
            return Ok(Vec::new());
        }
        let (index, video) = (self.index().await?, self.clip.metadata.video.as_ref());
        let start_s = index.start_s().or(video.map(|it| it.start_s)).unwrap_or(0.0);
        let words = self.words(srt, micros(start_s), index.timeline()).await;
        words.map_err(|error| error.at(&self.copy.path()))
    }

    async fn unless_telemetry(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let storage = self.library.storage();
        Ok(match storage.read(path, START_BYTES).await? {
            start if is_telemetry(&start) => None,
            whole if whole.len() <= START_BYTES => Some(whole),
            _ => Some(storage.read(path, MAX_SUBTITLE_BYTES).await?),
        })
    }

    /// `start_us` is the time that the subtitles give the take's first frame.
    async fn words(&self, bytes: Vec<u8>, start_us: i64, timeline: Timeline) -> Result<Vec<Word>> {
        let (header, mut clock) = (self.clip.header(), SubtitleClock::default());
        let picture_s = timeline.time_s(u64::MAX);
        let duration_s = header.duration_s.unwrap_or(0.0).max(picture_s);
        clock.duration_us = Some(micros(duration_s)).filter(|&us| us > 0);
        (clock.start_us, clock.timecode) = (start_us, header.timecode);
        let placed = move |SubtitleWord { text, start_us, end_us, .. }| {
            let (frame, last_frame) = timeline.frames_during(start_us..end_us).into_inner();
            Word { text, start_us, end_us, frame, last_frame }
        };
        let read = move || Ok(read_subtitles(&bytes, clock)?.into_iter().map(placed).collect());
        spawn_decode_at(PRIORITY, read).await?.map_err(|refusal: rushes_interchange::Refusal| {
            let cause = format_args!("its subtitles were passed over, as {refusal}");
            Error::without_remedy(ErrorKind::Unsupported, cause)
        })
    }
}
