//! A clip as a stream that any browser plays: fragmented MP4, made while it is watched.
//!
//! Nothing is stored. To seek is to start another stream.

use std::sync::Arc;
use std::time::Duration;

use rushes_catalog::ClipId;
use rushes_media::{AudioTrack, Rate, Video};
use rushes_raw::PixelFormat;
use rushes_runtime::{CancellationToken, Demand, Priority, lock, spawn_decode_at};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::error::Result;
use crate::feed::{RawFeed, upright_filters};
use crate::ffmpeg::{Call, Tool, matrix_of, specifier};
use crate::footage::{FFMPEG_BASE_BYTES, Footage};
use crate::picture::{HALD_SIDE_PX, Size, ToneMap};
use crate::proxy::reachable;
use crate::{Engine, Error, Library};

const PRIORITY: Priority = Priority::Interactive;
const LONG_SIDE_PX: u32 = 1280;
/// A quarter of 4K, which decodes several times faster than a half.
const RAW_LONG_SIDE_PX: u32 = 960;
const MOST_MIXED_TRACKS: usize = 8;
const CHUNK_BYTES: usize = 128 << 10;
const CHUNKS_WAITING: usize = 4;
/// A viewer that takes nothing for this long has gone, and its FFmpeg is ended.
const VIEWER_PATIENCE: Duration = Duration::from_secs(60);

/// A running preview. Dropping it ends its FFmpeg.
pub struct Preview {
    /// Its media type, with codecs, as Media Source Extensions want it.
    pub media_type: &'static str,
    first: Option<Vec<u8>>,
    chunks: mpsc::Receiver<Result<Vec<u8>>>,
}

impl Preview {
    /// The next piece of the stream, or `None` at its end.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>>> {
        match self.first.take() {
            Some(first) => Some(Ok(first)),
            None => self.chunks.recv().await,
        }
    }
}

struct Stream {
    engine: Engine,
    footage: Arc<Footage>,
    audio: Vec<AudioTrack>,
    first_frame: u64,
}

impl Library {
    /// Starts a preview at a frame, from the clip's proxy if it has one, and ends the one before.
    pub async fn preview(&self, id: ClipId, first_frame: u64) -> Result<Preview> {
        let superseded = CancellationToken::new();
        std::mem::replace(&mut *lock(&self.last_preview), superseded.clone()).cancel();
        let clip = self.clip(id).await?;
        let start = async {
            let from_proxy = match clip.proxies.first() {
                Some(proxy) => self.footage(&clip, proxy.path.clone()).await.ok(),
                None => None,
            };
            let footage = match from_proxy {
                Some(footage) => footage,
                None => {
                    reachable(clip.location())
                        .map(|()| self.footage(&clip, clip.location().path()))?
                        .await?
                }
            };
            footage.check_index(first_frame)?;
            let audio = playable_audio(&self.engine, &footage).await?;
            let media_type = match audio.is_empty() {
                true => r#"video/mp4; codecs="avc1.42C028""#,
                false => r#"video/mp4; codecs="avc1.42C028, mp4a.40.2""#,
            };

            let stream = Stream { engine: self.engine.clone(), footage, audio, first_frame };
            let (sender, mut chunks) = mpsc::channel(CHUNKS_WAITING);
            tokio::spawn(async move {
                tokio::select! {
                    outcome = stream.run(&sender) => {
                        let _ = outcome.map_err(|error| sender.try_send(Err(error)));
                    }
                    () = sender.closed() => {}
                    () = superseded.cancelled() => {}
                }
            });
            // So that a clip that cannot be played is an error, and not an empty stream.
            let first = chunks
                .recv()
                .await
                .ok_or_else(|| Error::request("another preview took its place"))??;
            Result::<_>::Ok(Preview { media_type, first: Some(first), chunks })
        };
        start.await.map_err(|error| error.at(&clip.location().path()))
    }
}

async fn playable_audio(engine: &Engine, footage: &Footage) -> Result<Vec<AudioTrack>> {
    let mut playable = Vec::new();
    for track in footage.audio.iter().take(MOST_MIXED_TRACKS) {
        let is_common = track.codec.starts_with("pcm_")
            || ["aac", "ac3", "opus", "mp3"].contains(&&*track.codec);
        let _claim =
            engine.budget.admit(Demand { cores: 1, bytes: FFMPEG_BASE_BYTES }, PRIORITY).await;
        if is_common || engine.can_decode(&footage.path, track, PRIORITY).await? {
            playable.push(track.clone());
        }
    }
    Ok(playable)
}

impl Stream {
    fn video(&self) -> &Video {
        &self.footage.video
    }

    async fn run(&self, chunks: &mpsc::Sender<Result<Vec<u8>>>) -> Result<()> {
        let (engine, video) = (&self.engine, self.video());
        let shown = Size::within(
            video,
            if self.footage.raw().is_some() { RAW_LONG_SIDE_PX } else { LONG_SIDE_PX },
        );
        let size = Size {
            width: shown.width.next_multiple_of(2),
            height: shown.height.next_multiple_of(2),
        };
        let feed = self.footage.raw().map(|clip| RawFeed {
            clip,
            wanted: shown.turned_if(video.is_turned()),
            format: PixelFormat::Yuv420p,
            first: self.first_frame as usize,
            timestamps: None,
            priority: PRIORITY,
        });
        let tone_map = ToneMap::of(video.colour).filter(|_| feed.is_none());
        let table = spawn_decode_at(PRIORITY, move || tone_map.map(ToneMap::hald_table)).await?;

        let bytes = 2 * FFMPEG_BASE_BYTES + 40 * u64::from(video.width) * u64::from(video.height);
        let _claim = engine.budget.admit(Demand { cores: 1, bytes }, PRIORITY).await;
        let call = self.call(size, feed.as_ref(), table.is_some())?;
        let (process, mut stdin, mut stdout) = engine.start(&call, PRIORITY).await?;
        let pour = async {
            if let Some(feed) = &feed {
                return feed.pour(stdin).await;
            }
            let _ = stdin.write_all(&table.unwrap_or_default()).await;
            drop(stdin);
            Ok(())
        };
        let relay = async {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                let read =
                    timeout(engine.patience(Tool::Ffmpeg), stdout.read_buf(&mut chunk)).await;
                if read.map_err(|_| engine.stuck(Tool::Ffmpeg))?.map_err(Error::reading)? == 0 {
                    return Ok(());
                }
                let sent = chunks.send_timeout(Ok(chunk), VIEWER_PATIENCE).await;
                sent.map_err(|_| Error::request("nobody is watching the preview"))?;
            }
        };
        tokio::try_join!(pour, relay)?;
        match process.finish().await? {
            exit if exit.status.success() => Ok(()),
            exit => Err(engine.blame(&exit, "FFmpeg could not play it").await),
        }
    }

    fn call(&self, size: Size, feed: Option<&RawFeed<'_>>, is_tone_mapped: bool) -> Result<Call> {
        let (video, start_s) = (self.video(), self.footage.time_of(self.first_frame));
        let rate = video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
        let mut call = Call::new(Tool::Ffmpeg);
        call.options("-threads 2");
        if self.first_frame > 0 {
            call.options(format!("-seek_timestamp 1 -ss {start_s:.6}"));
        }
        call.options(if feed.is_some() { "-skip_frame:v all -probesize 32" } else { "" });
        call.sound_input(&self.footage.path, &self.audio)?;
        if let Some(feed) = feed {
            feed.add_input(&mut call, "yuv420p", rate);
        } else if is_tone_mapped {
            call.options(format!("-f rawvideo -pixel_format rgb24 -video_size {HALD_SIDE_PX}x{HALD_SIDE_PX} -i pipe:0"));
        }

        let graph = [
            self.picture_graph(size, rate, feed.is_some(), is_tone_mapped),
            self.sound_graph(start_s),
        ];
        call.options(format!("-filter_complex_threads 2 -filter_complex {}", graph.concat()));
        call.options("-map [picture] -c:v libx264 -preset ultrafast -tune zerolatency -crf 21 -g 15 -threads 2");
        call.options(if self.audio.is_empty() { "" } else { "-map [sound] -c:a aac -b:a 160k" });
        call.options("-color_primaries 1 -color_trc 1 -colorspace 1 -map_metadata -1 -map_chapters -1 -write_tmcd 0");
        call.options("-movflags empty_moov+default_base_moof+frag_keyframe -frag_duration 200000 -f mp4 pipe:1");
        Ok(call)
    }

    fn picture_graph(&self, size: Size, rate: Rate, is_fed: bool, is_tone_mapped: bool) -> String {
        let (video, Size { width, height }) = (self.video(), size);
        let (source, matrix) = match is_fed {
            true => (format!("[1:0]{}", upright_filters(video)), "bt709"),
            false => (format!("[0:{}]", specifier(video.stream)), matrix_of(video).1),
        };
        let deinterlace = if video.is_interlaced() { "yadif," } else { "" };
        // A steady rate keeps a player from running dry between the frames of a screen recording.
        let steady = if video.variable_rate || !(10.0..=61.0).contains(&rate.fps()) {
            "30".into()
        } else {
            rate.to_string()
        };
        let tone_map = if is_tone_mapped {
            ",format=gbrp[hdr];[hdr][1:0]haldclut=interp=trilinear,scale=iw:ih"
        } else {
            ""
        };
        format!(
            "{source}{deinterlace}fps={steady}:start_time=0,scale={width}:{height}:in_color_matrix={matrix}{tone_map}\
             :out_color_matrix=bt709:out_range=tv,format=yuv420p,setsar=1[picture]"
        )
    }

    /// Every track, mixed to stereo. Beyond 5.1 there is no agreed layout, so the first two serve.
    fn sound_graph(&self, start_s: f64) -> String {
        let (mut graph, mut labels) = (String::new(), String::new());
        for (at, track) in self.audio.iter().enumerate() {
            let pick =
                if [1, 2, 6].contains(&track.channels) { "" } else { "pan=stereo|c0=c0|c1=c1," };
            let stereo = "aresample=48000:async=1:first_pts=0,aformat=channel_layouts=stereo";
            graph += &format!(";[0:{}]{pick}{stereo}[track{at}]", specifier(track.stream));
            labels += &format!("[track{at}]");
        }
        if !self.audio.is_empty() {
            // A player waits for sound that ends before the picture does.
            let left_s = self
                .video()
                .duration_s
                .map_or(0.0, |total_s| total_s + self.video().start_s - start_s);
            graph += &format!(
                ";{labels}amix=inputs={}:normalize=0,apad=whole_dur={:.3}[sound]",
                self.audio.len(),
                left_s.max(0.001)
            );
        }
        graph
    }
}
