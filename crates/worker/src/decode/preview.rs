//! A clip as a stream that any browser plays: fragmented MP4, made while it is watched.
//!
//! Nothing is stored. To seek is to start another stream.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rushes_media::{AudioTrack, Video};
use rushes_raw::PixelFormat;
use rushes_runtime::{CancellationToken, Demand, Priority, spawn_decode_at};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::footage::{Footage, Inputs};
use super::raw::Playback;
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::ffmpeg::{FFMPEG_BASE_BYTES, Tool};
use crate::picture::{Lut, Size, ToneMap};
use crate::worker::Worker;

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

enum Played {
    Picture(Arc<Footage>, Option<Lut>),
    SoundAlone(PathBuf),
}

struct Stream {
    worker: Worker,
    played: Played,
    audio: Vec<AudioTrack>,
    first_frame: u64,
}

impl Preview {
    /// Plays footage from a frame, until it ends or `stop` is cancelled.
    pub async fn of_footage(
        worker: &Worker,
        footage: Arc<Footage>,
        lut: Option<Lut>,
        first_frame: u64,
        stop: CancellationToken,
    ) -> Result<Self> {
        footage.check_index(first_frame)?;
        let audio = playable(worker, footage.sound_file(), &footage.audio).await?;
        let played = Played::Picture(footage, lut);
        Self::start(Stream { worker: worker.clone(), played, audio, first_frame }, stop).await
    }

    /// The same for a file that has sound alone.
    pub async fn of_sound(
        worker: &Worker,
        path: PathBuf,
        tracks: &[AudioTrack],
        first_frame: u64,
        stop: CancellationToken,
    ) -> Result<Self> {
        let audio = playable(worker, Some(path.clone()), tracks).await?;
        let played = Played::SoundAlone(path);
        Self::start(Stream { worker: worker.clone(), played, audio, first_frame }, stop).await
    }

    async fn start(stream: Stream, stop: CancellationToken) -> Result<Self> {
        let media_type = match (&stream.played, stream.audio.is_empty()) {
            (Played::SoundAlone(_), _) => r#"audio/mp4; codecs="mp4a.40.2""#,
            (_, true) => r#"video/mp4; codecs="avc1.42C028""#,
            (_, false) => r#"video/mp4; codecs="avc1.42C028, mp4a.40.2""#,
        };
        let (sender, mut chunks) = mpsc::channel(CHUNKS_WAITING);
        tokio::spawn(async move {
            tokio::select! {
                outcome = catch_panic(stream.run(&sender)) => {
                    let _ = outcome.map_err(|error| sender.try_send(Err(error)));
                }
                () = sender.closed() => {}
                () = stop.cancelled() => {}
            }
        });
        // So that a clip that cannot be played is an error, and not an empty stream.
        let stopped =
            || Error::without_remedy(ErrorKind::Request, "another preview took its place");
        let first = chunks.recv().await.ok_or_else(stopped)??;
        Ok(Self { media_type, first: Some(first), chunks })
    }

    /// The next piece of the stream, or `None` at its end.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>>> {
        match self.first.take() {
            Some(first) => Some(Ok(first)),
            None => self.chunks.recv().await,
        }
    }
}

async fn playable(
    worker: &Worker,
    file: Option<PathBuf>,
    tracks: &[AudioTrack],
) -> Result<Vec<AudioTrack>> {
    let mut playable = Vec::new();
    for track in tracks.iter().take(MOST_MIXED_TRACKS) {
        let is_common = track.codec.starts_with("pcm_")
            || ["aac", "ac3", "opus", "mp3"].contains(&&*track.codec);
        if let Some(file) = file.as_ref().filter(|_| !is_common) {
            let _claim =
                worker.budget.admit(Demand { cores: 1, bytes: FFMPEG_BASE_BYTES }, PRIORITY).await;
            if !worker.ffmpeg.can_decode(file, track, PRIORITY).await? {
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
        let worker = &self.worker;
        let pixels =
            self.video().map_or(0, |video| u64::from(video.width) * u64::from(video.height));
        let demand = Demand { cores: 1, bytes: 2 * FFMPEG_BASE_BYTES + 40 * pixels };
        let _claim = worker.budget.admit_stream(demand).await;
        let mut inputs = self.call().await?;
        let (process, stdin, mut stdout) = worker.ffmpeg.start(&inputs.call, PRIORITY).await?;
        let relay = async {
            loop {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                let read =
                    timeout(worker.ffmpeg.patience(Tool::Ffmpeg), stdout.read_buf(&mut chunk))
                        .await;
                if read.map_err(|_| worker.ffmpeg.stuck(Tool::Ffmpeg))?.map_err(Error::reading)?
                    == 0
                {
                    return Ok(());
                }
                let sent = chunks.send_timeout(Ok(chunk), VIEWER_PATIENCE).await;
                sent.map_err(|_| {
                    Error::without_remedy(ErrorKind::Request, "nobody is watching the preview")
                })?;
            }
        };
        tokio::try_join!(inputs.write_frames(stdin), relay)?;
        match process.finish().await? {
            exit if exit.status.success() => Ok(()),
            exit => Err(worker.ffmpeg.diagnose(&exit, "FFmpeg could not play it").await),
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
        let (worker, video) = (&self.worker, &footage.video);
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
            control: None,
        };
        let mut inputs = footage.inputs(worker, wanted).await?;
        let look_up = match (lut, ToneMap::of(video.colour).filter(|_| !footage.is_raw())) {
            (Some(lut), _) => inputs.look_up(worker, lut.cube.clone()).await?,
            (_, Some(map)) => {
                inputs
                    .look_up(worker, spawn_decode_at(PRIORITY, move || map.cube().into()).await?)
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
