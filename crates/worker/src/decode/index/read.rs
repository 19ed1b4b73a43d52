//! Making one file's index: from its container's tables, or else from a pass over its packets, or
//! where their timestamps do not tell the order, over its decoded frames.

use rushes_media::limits::MAX_FRAMES;
use rushes_media::{mov, mxf};
use rushes_runtime::Priority;

use super::part::Part;
use super::stretch::{Naming, Stretch, are_distinct};
use crate::decode::raw::is_raw;
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::{Entry, FFMPEG_BASE_BYTES, Listed};
use crate::inspect::with_file;
use crate::worker::Worker;

/// So many after the first keyframe are decoded, to see what becomes of a stream's start.
const TRIAL_PACKETS: usize = 24;
/// A pass first shows what it has found at this many, and then each time that it has half as many more.
const FIRST_REPORT: usize = 128;
/// The last that a pass has found may yet have others come before them.
const UNSETTLED_FRAMES: usize = 32;

pub(super) struct Reader<'a> {
    pub(super) worker: &'a Worker,
    pub(super) part: &'a Part,
    pub(super) priority: Priority,
}

/// What a container's tables say.
enum Tables {
    Settle(Stretch),
    /// When each frame is shown, though FFmpeg may stamp it otherwise.
    GiveTimes(Vec<i64>),
    Lacking,
}

impl Reader<'_> {
    /// The file's stretches, and whether they took a pass. While that runs, what is known so far is
    /// reported from time to time.
    pub(super) async fn read(
        &self,
        report: &(dyn Fn(Vec<Stretch>) + Sync),
    ) -> Result<(Vec<Stretch>, bool)> {
        let (part, video) = (self.part, &self.part.video);
        let tables = match &*part.container {
            "mov" => self.sample_tables().await,
            "mxf" => self.index_segments().await,
            _ => Ok(Tables::Lacking),
        };
        let times_us = match tables {
            Ok(Tables::Settle(stretch)) if stretch.is_sound() => return Ok((vec![stretch], false)),
            Ok(Tables::GiveTimes(times_us)) => Some(times_us),
            // FFmpeg is more lenient with damage.
            Err(error) if error.kind != ErrorKind::Damaged => return Err(error),
            _ => None,
        };
        if is_raw(video) {
            let frames = 0..video.frames.unwrap_or(0) as usize;
            let stretch = part.evenly_spaced(frames.clone(), frames.collect());
            return Ok((Vec::from_iter(Some(stretch).filter(Stretch::is_sound)), false));
        }
        let by_packets =
            if part.is_bare() { None } else { self.pass(Listed::Packets, report).await? };
        let mut stretches = match by_packets {
            Some(stretches) => stretches,
            None => self.pass(Listed::Frames, report).await?.unwrap_or_default(),
        };
        if let ([only], Some(times_us)) = (&mut stretches[..], times_us) {
            only.times_us = Some(times_us).filter(|it| it.len() == only.frames());
        }
        Ok((stretches, true))
    }

    async fn sample_tables(&self) -> Result<Tables> {
        let Self { worker, part, .. } = self;
        let times =
            with_file(&worker.storage.drive_of(&part.path), &part.path, mov::frame_times).await?;
        let micros = |&ticks: &i64| {
            (ticks as f64 * 1e6 / f64::from(part.video.timescale.max(1))).round() as i64
        };
        let stamps_us = Vec::from_iter(times.shown_at.iter().map(micros));
        let counts_fields = part.may_have_fields() && part.frame_us() < 1e6 / 40.0;
        Ok(if !times.starts_cleanly || counts_fields || !are_distinct(&stamps_us) {
            Tables::Lacking
        } else if times.has_cuts {
            Tables::GiveTimes(stamps_us)
        } else {
            Tables::Settle(part.stretch(stamps_us, times.keyframes, Naming::Stored))
        })
    }

    async fn index_segments(&self) -> Result<Tables> {
        let Self { worker, part, .. } = self;
        let stored =
            with_file(&worker.storage.drive_of(&part.path), &part.path, mxf::stored_frames).await?;
        let stored = stored.unwrap_or_default();
        let Some(first_key) = stored.iter().position(|it| it.is_keyframe) else {
            return Ok(Tables::Lacking);
        };
        // Frames that are shown before the first keyframe may need one that was cut off.
        let mut lost = 0;
        if stored[first_key].shown_as > 0 {
            let packets = stored.len().min(first_key + TRIAL_PACKETS);
            lost = packets.saturating_sub(self.trial(packets).await?.len());
        }
        let keyframes = stored.iter().filter(|it| it.is_keyframe);
        let mut keyframes =
            Vec::from_iter(keyframes.filter_map(|it| (it.shown_as as usize).checked_sub(lost)));
        keyframes.sort_unstable();
        Ok(Tables::Settle(part.evenly_spaced(lost..stored.len(), keyframes)))
    }

    /// The frames that the first so many packets give.
    async fn trial(&self, packets: usize) -> Result<Vec<Entry>> {
        let Self { worker, part, priority, .. } = self;
        let _memory = worker.budget.reserve(self.pass_bytes(Listed::Frames));
        let picture = (&*part.path, &part.video);
        worker.ffmpeg.list(picture, Listed::Frames, Some(packets), *priority).await?.collect().await
    }

    fn pass_bytes(&self, listed: Listed) -> u64 {
        let pixels = u64::from(self.part.video.width) * u64::from(self.part.video.height);
        FFMPEG_BASE_BYTES + if listed == Listed::Frames { 24 * pixels } else { 0 }
    }

    /// `None` if the packets' timestamps are not those of the frames.
    async fn pass(
        &self,
        listed: Listed,
        report: &(dyn Fn(Vec<Stretch>) + Sync),
    ) -> Result<Option<Vec<Stretch>>> {
        let Self { worker, part, priority, .. } = self;
        let _memory = worker.budget.reserve(self.pass_bytes(listed));
        let mut listing =
            worker.ffmpeg.list((&part.path, &part.video), listed, None, *priority).await?;
        let (mut entries, mut next_report, mut lost_us) = (Vec::new(), FIRST_REPORT, None);
        loop {
            let is_at_end = listing.next().await?.map(|entry| entries.push(entry)).is_none();
            if entries.len() as u64 > MAX_FRAMES {
                return Err(Error::damaged(format_args!("it has more than {MAX_FRAMES} frames")));
            }
            if !is_at_end && entries.len() < next_report {
                continue;
            }
            next_report += next_report / 2;
            let mut stretches = if listed == Listed::Frames {
                part.of_frames(&entries)
            } else {
                let first_key = entries.iter().position(|it| it.is_keyframe);
                let head = entries.get(..first_key.unwrap_or(entries.len()) + TRIAL_PACKETS);
                let Some(head) = head.or(is_at_end.then_some(&entries)) else { continue };
                if lost_us.is_none() {
                    lost_us = part.lost_at_start(head, &self.trial(head.len()).await?);
                }
                match lost_us.as_ref().and_then(|lost_us| part.of_packets(&entries, lost_us)) {
                    Some(stretches) => stretches,
                    None => return Ok(None),
                }
            };
            if is_at_end {
                return Ok(Some(stretches));
            }
            if let Some(mut last) = stretches.pop().filter(|it| it.frames() > UNSETTLED_FRAMES) {
                last.truncate(last.frames() - UNSETTLED_FRAMES);
                stretches.push(last);
            }
            report(stretches);
        }
    }
}
