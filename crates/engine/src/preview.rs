//! A clip as a stream that any browser plays: fragmented MP4, made while it is watched.
//!
//! Nothing is stored. To seek is to start another stream.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rushes_catalog::{Clip, ClipId};
use rushes_media::{AudioTrack, Video};
use rushes_raw::PixelFormat;
use rushes_runtime::{CancellationToken, Demand, Priority, lock, spawn_decode_at};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::error::Result;
use crate::ffmpeg::Tool;
use crate::footage::{FFMPEG_BASE_BYTES, Footage, Inputs, Playback};
use crate::picture::{Size, ToneMap};
use crate::proxy::reachable;
use crate::{Engine, Error, Library, Lut};

const PRIORITY: Priority = Priority::Interactive;
const LONG_SIDE_PX: u32 = 1280;
/// A quarter of 4K, which decodes several times faster than a half.
const RAW_LONG_SIDE_PX: u32 = 960;
/// A clip with sound alone is counted as if it had this rate.
const SOUND_FPS: f64 = 25.0;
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

enum Played {
    Picture(Arc<Footage>, Option<Lut>),
    SoundAlone(PathBuf),
}

struct Stream {
    engine: Engine,
    played: Played,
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
            let stream = self.stream_of(&clip, first_frame).await?;
            let media_type = match (&stream.played, stream.audio.is_empty()) {
                (Played::SoundAlone(_), _) => r#"audio/mp4; codecs="mp4a.40.2""#,
                (_, true) => r#"video/mp4; codecs="avc1.42C028""#,
                (_, false) => r#"video/mp4; codecs="avc1.42C028, mp4a.40.2""#,
            };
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

    async fn stream_of(&self, clip: &Clip, first_frame: u64) -> Result<Stream> {
        let (engine, path) = (self.engine.clone(), clip.location().path());
        if clip.metadata.video.is_none() && !clip.metadata.audio.is_empty() {
            reachable(clip.location())?;
            let audio = playable(&engine, Some(path.clone()), &clip.metadata.audio).await?;
            return Ok(Stream { engine, played: Played::SoundAlone(path), audio, first_frame });
        }
        let (footage, lut) = match self.proxy_footage(clip).await {
            Some(proxy) => proxy,
            None => (
                reachable(clip.location()).map(|()| self.footage(clip, path))?.await?,
                clip.lut.as_ref(),
            ),
        };
        footage.check_index(first_frame)?;
        let audio = playable(&engine, footage.sound_file(), &footage.audio).await?;
        Ok(Stream {
            engine,
            played: Played::Picture(footage, self.lut(lut).await?),
            audio,
            first_frame,
        })
    }
}

async fn playable(
    engine: &Engine,
    file: Option<PathBuf>,
    tracks: &[AudioTrack],
) -> Result<Vec<AudioTrack>> {
    let mut playable = Vec::new();
    for track in tracks.iter().take(MOST_MIXED_TRACKS) {
        let is_common = track.codec.starts_with("pcm_")
            || ["aac", "ac3", "opus", "mp3"].contains(&&*track.codec);
        if let Some(file) = file.as_ref().filter(|_| !is_common) {
            let _claim =
                engine.budget.admit(Demand { cores: 1, bytes: FFMPEG_BASE_BYTES }, PRIORITY).await;
            if !engine.can_decode(file, track, PRIORITY).await? {
                continue;
            }
        }
        playable.push(track.clone());
    }
    Ok(playable)
}

impl Stream {
    fn video(&self) -> Option<&Video> {
        match &self.played {
            Played::Picture(footage, _) => Some(&footage.video),
            Played::SoundAlone(_) => None,
        }
    }

    fn start_s(&self) -> f64 {
        self.first_frame as f64
            / self.video().and_then(|video| video.rate).map_or(SOUND_FPS, |rate| rate.fps())
    }

    async fn run(&self, chunks: &mpsc::Sender<Result<Vec<u8>>>) -> Result<()> {
        let engine = &self.engine;
        let pixels =
            self.video().map_or(0, |video| u64::from(video.width) * u64::from(video.height));
        let _claim = engine
            .budget
            .admit(Demand { cores: 1, bytes: 2 * FFMPEG_BASE_BYTES + 40 * pixels }, PRIORITY)
            .await;
        let mut inputs = self.call().await?;
        let (process, stdin, mut stdout) = engine.start(&inputs.call, PRIORITY).await?;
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
        tokio::try_join!(inputs.pour(stdin), relay)?;
        match process.finish().await? {
            exit if exit.status.success() => Ok(()),
            exit => Err(engine.blame(&exit, "FFmpeg could not play it").await),
        }
    }

    async fn call(&self) -> Result<Inputs<'_>> {
        let (mut inputs, mut graph) = match &self.played {
            Played::Picture(footage, lut) => self.picture_graph(footage, lut.as_ref()).await?,
            Played::SoundAlone(path) => {
                let mut inputs = Inputs::new();
                inputs.add_file(path, None, &self.audio, Some(self.start_s()))?;
                (inputs, Vec::new())
            }
        };
        graph.append(&mut inputs.sound_graph);
        graph.extend(self.mix(&inputs.sound));
        let call = inputs
            .call
            .options(format!("-filter_complex_threads 2 -filter_complex {}", graph.join(";")));
        if self.video().is_some() {
            call.options("-map [picture] -c:v libx264 -preset ultrafast -tune zerolatency -crf 21 -g 15 -threads 2");
            call.options("-color_primaries 1 -color_trc 1 -colorspace 1");
        }
        call.options(if self.audio.is_empty() { "" } else { "-map [sound] -c:a aac -b:a 160k" });
        call.options("-map_metadata -1 -map_chapters -1 -write_tmcd 0");
        call.options("-movflags empty_moov+default_base_moof+frag_keyframe -frag_duration 200000 -f mp4 pipe:1");
        Ok(inputs)
    }

    async fn picture_graph<'a>(
        &'a self,
        footage: &'a Footage,
        lut: Option<&Lut>,
    ) -> Result<(Inputs<'a>, Vec<String>)> {
        let (engine, video) = (&self.engine, &footage.video);
        let rate = video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
        let size =
            Size::within(video, if footage.is_raw() { RAW_LONG_SIDE_PX } else { LONG_SIDE_PX });
        let (first, format, audio) = (self.first_frame, PixelFormat::Yuv420p, &self.audio);
        let wanted = Playback {
            first,
            size,
            format,
            keeps_times: false,
            audio,
            threads: 2,
            priority: PRIORITY,
            monitor: None,
        };
        let mut inputs = footage.inputs(engine, wanted).await?;
        let look_up = match (lut, ToneMap::of(video.colour).filter(|_| !footage.is_raw())) {
            (Some(lut), _) => inputs.look_up(engine, lut.cube.clone()).await?,
            (_, Some(map)) => {
                inputs
                    .look_up(engine, spawn_decode_at(PRIORITY, move || map.cube().into()).await?)
                    .await?
            }
            _ => ":".into(),
        };

        let deinterlace = if video.is_interlaced() { "yadif," } else { "" };
        // A steady rate keeps a player from running dry between the frames of a screen recording.
        let is_odd = video.variable_rate || !(10.0..=61.0).contains(&rate.fps());
        let steady = if is_odd { "30".into() } else { rate.to_string() };
        let [width, height] = [size.width, size.height].map(|side| side.next_multiple_of(2));
        let Inputs { picture, turn, matrix: (_, matrix), .. } = &inputs;
        let graph = format!(
            "[{picture}]{turn}{deinterlace}fps={steady}:start_time=0,scale={width}:{height}:in_color_matrix={matrix}\
             {look_up}out_color_matrix=bt709:out_range=tv,format=yuv420p,setsar=1[picture]"
        );
        Ok((inputs, vec![graph]))
    }

    /// Every track, mixed to stereo. Beyond 5.1 there is no agreed layout, so the first two serve.
    fn mix(&self, tracks: &[(AudioTrack, String)]) -> Vec<String> {
        let (mut graph, mut labels) = (Vec::new(), String::new());
        for (at, (track, source)) in tracks.iter().enumerate() {
            let pick =
                if [1, 2, 6].contains(&track.channels) { "" } else { "pan=stereo|c0=c0|c1=c1," };
            let stereo = "aresample=48000:async=1:first_pts=0,aformat=channel_layouts=stereo";
            graph.push(format!("[{source}]{pick}{stereo}[track{at}]"));
            labels += &format!("[track{at}]");
        }
        if !tracks.is_empty() {
            // A player waits for sound that ends before the picture does.
            let left_s = self
                .video()
                .and_then(|video| video.duration_s)
                .map_or(0.0, |total_s| total_s - self.start_s());
            graph.push(format!(
                "{labels}amix=inputs={}:normalize=0,apad=whole_dur={:.3}[sound]",
                tracks.len(),
                left_s.max(0.001)
            ));
        }
        graph
    }
}
