//! A clip as a stream that any browser plays: fragmented MP4, made while it is watched.
//!
//! Nothing is stored. To seek is to start another stream. Each picture keeps its time in the clip,
//! less that of the first, so a player can tell from the index which frame it is showing.

use std::ops::Range;
use std::time::Duration;

use rushes_media::AudioTrack;
use rushes_media::limits::MAX_FRAMES;
use rushes_raw::PixelFormat;
use rushes_runtime::{CancellationToken, Claim, Demand, Priority, lock};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::chunks::{ChunkSender, Chunks};
use super::footage::{Footage, Inputs};
use super::index::Cue;
use super::mix::{Sounding, Tracks};
use super::raw::Playback;
use super::sound_files::SyncedSound;
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::{DROP_REPEATED_SOUND, FFMPEG_BASE_BYTES, Tool, fit, seconds};
use crate::picture::{Lut, Size};
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Interactive;
const LONG_SIDE_PX: u32 = 1280;
/// A quarter of 4K, which decodes several times faster than a half.
const RAW_LONG_SIDE_PX: u32 = 960;
/// A clip with sound alone is counted as if it had 25 frames a second.
const SOUND_FRAME_US: i64 = 40_000;
const CHUNK_BYTES: usize = 128 << 10;
/// Frames that last longer leave a player dry, and a screen cannot show ones that are shorter.
const PLAYABLE_FRAME_US: Range<u64> = 16_000..250_000;
/// A player takes a frame to be showing from this long before its time, to allow for rounding.
const EARLY_S: f64 = 0.002;
/// AAC starts with so many samples of its own. They take the place of ours, or the picture would
/// be put back by as much.
const AAC_DELAY_SAMPLES: u32 = 1024;
/// A window that starts to play again lets go of its last preview within this time.
const PLACE_PATIENCE: Duration = Duration::from_secs(1);

/// What to play.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PreviewRequest {
    /// Counted from 0.
    pub first_frame: u64,
    /// The last to be shown, if that is not the clip's.
    pub last_frame: Option<u64>,
    /// The only channels to be heard, counted from 0 across the tracks. Without any, all are.
    pub solo: Vec<usize>,
    /// Plays the clip's own sound, though it has been synced to a recorder's.
    pub camera_sound: bool,
}

/// A running preview. Dropping it ends its FFmpeg.
pub struct Preview {
    /// Its media type, with codecs, as Media Source Extensions want it.
    pub media_type: &'static str,
    /// The frame before which it stops, if the clip goes on there with a clock that starts again.
    pub stops_before: Option<u64>,
    /// The stream.
    pub chunks: Chunks,
}

struct Stream {
    worker: Worker,
    played: Sounding,
    lut: Option<Lut>,
    request: PreviewRequest,
    tracks: Tracks,
    cues: Vec<Cue>,
    /// When the first frame starts, in its clip.
    start_s: f64,
    /// How long the picture lasts from then on, as far as is known.
    length_s: f64,
    /// How long it lasts, if it is to end with a frame that was asked for.
    limit_s: Option<f64>,
    /// How many frames it has, if it stops before the clip's end.
    frames: Option<u64>,
    /// Whether every picture is shown at the time that the clip's rate gives it.
    is_steady: bool,
    /// The rate to play at, if the clip's own frames will not do.
    refill_fps: Option<u32>,
}

impl Preview {
    /// Plays a clip until it ends. When too many play at once, the oldest ends with an error.
    pub async fn start(
        worker: &Worker,
        played: Sounding,
        lut: Option<Lut>,
        request: PreviewRequest,
    ) -> Result<Self> {
        let (first, tracks) = (request.first_frame, played.tracks(worker).await?);
        let media_type = match (&played, tracks.tracks.is_empty()) {
            (Sounding::Files(_), _) => r#"audio/mp4; codecs="mp4a.40.2""#,
            (_, true) => r#"video/mp4; codecs="avc1.42C028""#,
            (_, false) => r#"video/mp4; codecs="avc1.42C028, mp4a.40.2""#,
        };
        let (cues, start_s, length_s, limit_s, frames, is_steady, refill_fps) = Default::default();
        let worker = worker.clone();
        let mut stream = Stream {
            worker,
            played,
            lut,
            request,
            tracks,
            cues,
            start_s,
            length_s,
            limit_s,
            frames,
            is_steady,
            refill_fps,
        };
        let stops_before = stream.consult_index(first).await?;
        let chunks = Chunks::start(|sender| async move { stream.run(&sender).await }).await?;
        Ok(Self { media_type, stops_before, chunks })
    }
}

impl Stream {
    /// Returns the frame before which it must stop, if there is one.
    async fn consult_index(&mut self, first: u64) -> Result<Option<u64>> {
        let cue_at = |frame_us: i64| Cue {
            sound_us: frame_us.saturating_mul(first as i64),
            ..Cue::default()
        };
        let end =
            self.request.last_frame.map(|last| last.min(MAX_FRAMES).max(first).saturating_add(1));
        let limit_at = |frame_s: f64| end.map(|end| (end - first) as f64 * frame_s);
        let Some(footage) = self.played.footage() else {
            self.cues = vec![cue_at(SOUND_FRAME_US)];
            self.limit_s = limit_at(SOUND_FRAME_US as f64 / 1e6);
            return Ok(None);
        };
        let rate = footage.video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
        if footage.is_raw() && footage.video.frames.is_none() {
            self.cues = vec![cue_at((1e6 / rate.fps()) as i64)];
            (self.start_s, self.limit_s) = (first as f64 / rate.fps(), limit_at(1.0 / rate.fps()));
            return Ok(None);
        }
        let index = footage.index_with(&self.worker, first, PRIORITY).await?;
        let index = match end {
            Some(end) => footage.index(&self.worker, end, PRIORITY).await?,
            None => index,
        };
        let timeline = index.timeline();
        let stops_before = index.restart_after(first).filter(|&at| end.is_none_or(|end| at < end));
        self.limit_s = end.map(|end| timeline.time_s(end) - timeline.time_s(first));
        let end_s = match (stops_before, footage.video.duration_s) {
            (None, Some(duration_s)) if !index.is_whole() => duration_s,
            _ => timeline.time_s(stops_before.unwrap_or(u64::MAX)),
        };
        let durations_us = || timeline.times_us().windows(2).map(|pair| pair[1] - pair[0]);
        let is_quick = durations_us().any(|us| us < PLAYABLE_FRAME_US.start) && rate.fps() > 31.0;
        let has_gaps = durations_us().any(|us| us >= PLAYABLE_FRAME_US.end);
        self.refill_fps = (is_quick || has_gaps).then_some(if is_quick { 60 } else { 30 });
        (self.cues, self.start_s) = (index.cues(first), timeline.time_s(first));
        self.length_s = end_s - self.start_s;
        self.frames = stops_before.map(|end| end - first).filter(|_| self.refill_fps.is_none());
        self.is_steady = timeline.is_steady_at(rate);
        Ok(stops_before)
    }

    /// Waits for a place, and ends the oldest preview if none comes free.
    async fn admit(&self, stop: &CancellationToken) -> Claim {
        let Worker { budget, previews, .. } = &self.worker;
        let pixels = self
            .played
            .footage()
            .map_or(0, |it| u64::from(it.video.width) * u64::from(it.video.height));
        let demand = Demand { cores: 1, bytes: 2 * FFMPEG_BASE_BYTES + 40 * pixels };
        let mut place = std::pin::pin!(budget.admit_stream(demand));
        loop {
            let claim = timeout(PLACE_PATIENCE, &mut place).await;
            let mut previews = lock(previews);
            previews.retain(|it| !it.is_cancelled());
            match claim {
                Ok(claim) => return (claim, previews.push(stop.clone())).0,
                Err(_) => previews.iter().take(1).for_each(CancellationToken::cancel),
            }
        }
    }

    async fn run(&self, sender: &ChunkSender) -> Result<()> {
        let stop = CancellationToken::new();
        let (_claim, _ended) = (self.admit(&stop).await, stop.drop_guard_ref());
        let play = async {
            for cue in &self.cues {
                if self.play(cue, sender).await? {
                    return Ok(());
                }
            }
            Err(Error::damaged(format_args!(
                "frame {} could not be decoded",
                self.request.first_frame
            )))
        };
        let ousted =
            || Error::new(ErrorKind::Unavailable, "too many clips are playing at once", "Stop one");
        stop.run_until_cancelled(play).await.ok_or_else(ousted)?
    }

    /// Returns false, having sent nothing, if the cue did not lead to the first frame.
    async fn play(&self, cue: &Cue, sender: &ChunkSender) -> Result<bool> {
        let (ffmpeg, mut inputs) = (&self.worker.ffmpeg, self.call(cue).await?);
        let (mut process, stdin, mut stdout) = ffmpeg.start(&inputs.call, PRIORITY).await?;
        let (patience, stuck) = (ffmpeg.patience(Tool::Ffmpeg), |_| ffmpeg.stuck(Tool::Ffmpeg));
        let mut has_started = self.played.footage().is_none_or(Footage::is_raw);
        if !has_started
            && let Some(stamp_us) =
                timeout(patience, process.next_stamp_us()).await.map_err(stuck)?
        {
            if !cue.is_met_by(stamp_us) {
                return Ok(false);
            }
            has_started = true;
        }
        process.ignore_stamps();
        let relay = async {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                let read = timeout(patience, stdout.read_buf(&mut chunk)).await.map_err(stuck)?;
                if read.map_err(Error::reading)? == 0 || !has_started {
                    return Ok(());
                }
                sender.send(chunk).await?;
            }
        };
        tokio::try_join!(inputs.write_frames(stdin), relay)?;
        match process.finish().await? {
            exit if exit.status.success() && !exit.lost_its_input() => Ok(has_started),
            exit => Err(ffmpeg.diagnose(&exit, "FFmpeg could not play it").await),
        }
    }

    async fn call<'a>(&'a self, cue: &'a Cue) -> Result<Inputs<'a>> {
        let audio = &self.tracks.tracks;
        let mut inputs = match &self.played {
            Sounding::Footage(footage) | Sounding::Synced(footage, _) => {
                self.picture(footage, cue).await?
            }
            Sounding::Files(files) => Inputs::of_sound(files, audio, cue.sound_us)?,
        };
        if !audio.is_empty() {
            let mix = self
                .tracks
                .graph(&inputs, "stereo", |track, at, number| self.gains(track, at, number));
            // A player waits for sound that ends before the picture does.
            let graph = format!(
                "{mix},apad=whole_dur={:.3},atrim=start_pts={AAC_DELAY_SAMPLES}",
                self.length_s.max(0.001)
            );
            inputs
                .call
                .text("-filter_complex", graph + "[sound]")
                .options("-filter_complex_threads 1");
            inputs
                .call
                .options(format!("-map [sound] -c:a aac -b:a 160k -bsf:a {DROP_REPEATED_SOUND}"));
        }
        if let Some(limit_s) = self.limit_s {
            // Just short of the next picture, however its time is rounded.
            inputs.call.options(format!("-t {:.6}", (limit_s - EARLY_S).max(0.001)));
        }
        inputs.call.options("-map_metadata -1 -map_chapters -1 -write_tmcd 0");
        inputs.call.options("-movflags empty_moov+default_base_moof+frag_keyframe -frag_duration 200000 -f mp4 pipe:1");
        Ok(inputs)
    }

    /// What is played of the clip. One of unknown length has all the rest of its sound.
    fn span_us(&self, sound: &SyncedSound) -> Range<i64> {
        let [start_us, length_us] =
            [self.start_s, self.length_s].map(|it| (it * 1e6).round() as i64);
        start_us..if length_us > 0 {
            start_us + length_us
        } else {
            sound.span_us().end.max(start_us)
        }
    }

    /// A channel that is soloed goes to both sides.
    fn gains(&self, track: &AudioTrack, at: usize, number: usize) -> Vec<f32> {
        match &self.request.solo[..] {
            [] => self.played.stereo_gains(track, at, number),
            solo => vec![f32::from(solo.contains(&number)); 2],
        }
    }

    async fn picture<'a>(&'a self, footage: &'a Footage, cue: &'a Cue) -> Result<Inputs<'a>> {
        let (worker, video) = (&self.worker, &footage.video);
        let size =
            Size::within(video, if footage.is_raw() { RAW_LONG_SIDE_PX } else { LONG_SIDE_PX });
        let wanted = Playback {
            first: self.request.first_frame,
            frames: None,
            size,
            format: PixelFormat::Yuv420p,
            audio: if let Sounding::Synced(..) = self.played { &[] } else { &self.tracks.tracks },
            threads: 2,
            priority: PRIORITY,
            control: None,
        };
        let mut inputs = footage.inputs(worker, wanted, Some(cue)).await?;
        if let Sounding::Synced(_, sound) = &self.played {
            inputs.add_synced_sound(sound, &self.tracks.tracks, self.span_us(sound))?;
        }
        let lut = self.lut.as_ref().map(|lut| lut.cube.clone());
        let look_up = inputs.look_up_for_display(worker, video, lut, PRIORITY).await?;

        let deinterlace = if video.is_interlaced() { "yadif," } else { "" };
        let choice = if footage.is_raw() { String::new() } else { cue.seek.filter() };
        let time = match video.rate {
            _ if footage.is_raw() => "PTS-STARTPTS".into(),
            // Unlike the others, this outlasts a change of size, at which filters start afresh.
            _ if cue.is_shown_as_stamped => format!("PTS-({})/TB", seconds(cue.sound_us)),
            Some(rate) if self.is_steady => format!("N/({rate})/TB"),
            _ => "PTS-STARTPTS".into(),
        };
        let refill = self
            .refill_fps
            .map_or(String::new(), |fps| format!(",setpts=PTS-{EARLY_S}/TB,fps={fps}:round=up"));
        let [width, height] = [size.width, size.height].map(|side| side.next_multiple_of(2));
        let (scale, bars) = fit(inputs.shape, Size { width, height });
        let Inputs { call, picture, preparation, matrix: (_, matrix), .. } = &mut inputs;
        call.options(format!(
            "-map {picture} -filter_threads 2 -vf {deinterlace}{choice}settb=AVTB,setpts=round({time}){refill},\
             {preparation}scale={scale}:in_color_matrix={matrix}{look_up}out_color_matrix=bt709:out_range=tv,\
             format=yuv420p{bars},setsar=1"
        ));
        call.options(self.frames.map(|count| format!("-frames:v {count}")).unwrap_or_default());
        call.options("-fps_mode passthrough -enc_time_base:v 1/90000 -video_track_timescale 90000");
        call.options("-c:v libx264 -preset ultrafast -tune zerolatency -crf 21 -g 15 -threads 2");
        call.options("-color_primaries 1 -color_trc 1 -colorspace 1");
        Ok(inputs)
    }
}
