//! A take's picture and sound as the inputs of an FFmpeg call, for a proxy or a preview to encode.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rushes_media::{AudioTrack, Rate, Video, mov};
use tokio::process::ChildStdin;

use super::{Chapter, Footage, Frames, chapters_from, picture_of};
use crate::decode::raw::{Feed, Playback, Supply};
use crate::error::{Error, Result};
use crate::ffmpeg::{Call, Tool, matrix_of, plain_sound, specifier};
use crate::inspect::{describe_file, walk_r3d};
use crate::storage::{ScratchFile, Take};
use crate::worker::Worker;

/// An FFmpeg that knows a RAW codec would otherwise decode a frame just to describe it.
const SOUND_ONLY: &str = "-skip_frame:v all -probesize 32";
const SOUND_CHUNKS_AT_ONCE: usize = 256;

pub(crate) struct Inputs<'a> {
    /// It has every input, and no output.
    pub(crate) call: Call,
    /// The picture's stream, and its matrix as [`matrix_of`] gives it.
    pub(crate) picture: String,
    pub(crate) matrix: (u8, &'static str),
    /// Filters that turn it upright, each with a comma after it. FFmpeg turns what it decodes itself.
    pub(crate) turn: String,
    /// Each track, with its stream or, if there is a graph, its label there.
    pub(crate) sound: Vec<(AudioTrack, String)>,
    pub(crate) sound_graph: Vec<String>,
    feed: Option<Feed<'a>>,
    /// What must last until FFmpeg has ended.
    files: Vec<ScratchFile>,
}

fn upright_filters(video: &Video) -> String {
    let turn = match video.rotation {
        90 => "transpose=clock,",
        180 => "hflip,vflip,",
        270 => "transpose=cclock,",
        _ => "",
    };
    format!("{}{turn}", if video.mirrored { "vflip," } else { "" })
}

fn seek(call: &mut Call, seconds: Option<f64>) -> &mut Call {
    call.options(
        seconds.map(|seconds| format!("-seek_timestamp 1 -ss {seconds:.6}")).unwrap_or_default(),
    )
}

impl Inputs<'_> {
    pub(crate) fn new() -> Self {
        let (call, matrix) = (Call::new(Tool::Ffmpeg), (1, "bt709"));
        let (picture, turn, sound, sound_graph, files) = Default::default();
        Self { call, picture, matrix, turn, sound, sound_graph, feed: None, files }
    }

    /// Adds an ordinary file as the first input.
    pub(crate) fn add_file(
        &mut self,
        path: &Path,
        video: Option<&Video>,
        audio: &[AudioTrack],
        start_s: Option<f64>,
    ) -> Result<()> {
        seek(&mut self.call, start_s).sound_input(path, audio)?;
        if let Some(video) = video {
            (self.picture, self.matrix) =
                (format!("0:{}", specifier(video.stream)), matrix_of(video));
        }
        self.take_sound(audio, 0);
        Ok(())
    }

    fn take_sound(&mut self, audio: &[AudioTrack], input: usize) {
        self.sound = audio
            .iter()
            .map(|it| (it.clone(), format!("{input}:{}", specifier(it.stream))))
            .collect();
    }

    /// What goes between a `scale` filter's input options and its output ones, in place of a colon,
    /// to take the picture through a table.
    pub(crate) async fn look_up(
        &mut self,
        worker: &Worker,
        cube: std::sync::Arc<str>,
    ) -> Result<String> {
        let file = self.files.push_mut(
            worker.storage.scratch().await?.file("cube", cube.as_bytes().to_vec()).await?,
        );
        Ok(format!(",format=gbrp16le,lut3d=file={},scale=", self.call.name_for_filter(file.path())))
    }

    /// The name by which a filter can read some text.
    pub(crate) async fn text_file(&mut self, worker: &Worker, text: String) -> Result<String> {
        let file =
            self.files.push_mut(worker.storage.scratch().await?.file("txt", text.into()).await?);
        Ok(self.call.name_for_filter(file.path()))
    }

    /// Gives FFmpeg its frames, if they come from us.
    pub(crate) async fn write_frames(&mut self, stdin: ChildStdin) -> Result<()> {
        match self.feed.take() {
            Some(feed) => feed.write_frames(stdin).await,
            None => Ok(()),
        }
    }
}

impl Footage {
    pub(crate) async fn inputs<'a>(
        &'a self,
        worker: &Worker,
        wanted: Playback<'a>,
    ) -> Result<Inputs<'a>> {
        let mut inputs = Inputs::new();
        let threads = format!("-threads {}", wanted.threads);
        match &self.frames {
            Frames::Ordinary(chapters) => {
                let (chapters, index) = chapters_from(chapters, wanted.first);
                let start_s = (index > 0).then(|| chapters[0].time_of(index));
                inputs.call.options(threads);
                match chapters {
                    [only] => {
                        inputs.add_file(&only.path, Some(&only.video), wanted.audio, start_s)?
                    }
                    _ => add_chapters(worker, &mut inputs, chapters, wanted.audio, start_s).await?,
                }
            }
            Frames::Raw(decoder) => match decoder
                .supply(wanted.size.turned_if(self.video.is_turned()), wanted)
                .await?
            {
                Supply::Movie(movie) => {
                    let metadata = describe_file(worker, movie.path()).await?;
                    inputs.call.options(threads);
                    inputs.add_file(
                        movie.path(),
                        Some(picture_of(&metadata)?),
                        &metadata.audio,
                        None,
                    )?;
                    inputs.files.push(movie);
                }
                Supply::Pictures(mut feed) => {
                    let rate =
                        self.video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
                    let timescale = (wanted.keeps_times && self.video.variable_rate)
                        .then_some(self.video.timescale);
                    feed.add_input(&mut inputs.call, rate, timescale);
                    (inputs.picture, inputs.turn, inputs.feed) =
                        ("0:0".into(), upright_filters(&self.video), Some(feed));
                    self.add_raw_sound(worker, &mut inputs, wanted, rate).await?;
                }
            },
        }
        Ok(inputs)
    }

    async fn add_raw_sound(
        &self,
        worker: &Worker,
        inputs: &mut Inputs<'_>,
        wanted: Playback<'_>,
        rate: Rate,
    ) -> Result<()> {
        let Some(track) = wanted.audio.first() else { return Ok(()) };
        let call =
            seek(&mut inputs.call, (wanted.first > 0).then(|| wanted.first as f64 / rate.fps()));
        if self.video.codec == "redcode" {
            let pcm = inputs.files.push_mut(gather_red_sound(worker, &self.take).await?);
            call.options(format!(
                "-f s32be -ar {} -ac {} -i",
                track.sample_rate_hz, track.channels
            ))
            .file(pcm.path());
        } else if self.take.is_sequence() {
            let wav = self
                .take
                .sidecar("wav")
                .ok_or_else(|| Error::damaged("its WAV file is missing"))?;
            call.options("-f wav -i").file(&wav);
        } else {
            call.options(SOUND_ONLY).sound_input(&self.take.lead(), wanted.audio)?;
        }
        inputs.take_sound(wanted.audio, 1);
        Ok(())
    }

    /// The file in which a track can be tried by itself.
    pub(crate) fn sound_file(&self) -> Option<PathBuf> {
        (!["redcode", "cinemadng"].contains(&&*self.video.codec)).then(|| self.take.lead())
    }
}

/// Pictures are joined by a list, so that one decoder serves. Sound is joined sample to sample,
/// each chapter's cut where its own header ends it: by timestamps there would be gaps.
async fn add_chapters(
    worker: &Worker,
    inputs: &mut Inputs<'_>,
    chapters: &[Chapter],
    audio: &[AudioTrack],
    start_s: Option<f64>,
) -> Result<()> {
    let mut list = b"ffconcat version 1.0\n".to_vec();
    for Chapter { path, video, .. } in chapters {
        let name = path.as_os_str().as_encoded_bytes();
        if name.iter().any(u8::is_ascii_control) {
            return Err(Error::request(
                "its chapters cannot be joined from a path with a line break in it",
                "Rename it",
            ));
        }
        let quoted = Vec::from_iter(name.split(|&byte| byte == b'\'')).join(&b"'\\''"[..]);
        let seconds = video.frames.unwrap_or(0) as f64 / video.rate.map_or(25.0, Rate::fps);
        list.extend(
            [b"file 'file:", &quoted[..], format!("'\nduration {seconds:.6}\n").as_bytes()]
                .concat(),
        );
    }
    let list = inputs.files.push_mut(worker.storage.scratch().await?.file("txt", list).await?);
    seek(&mut inputs.call, start_s)
        .options("-protocol_whitelist file -format_whitelist concat,mov -f concat -safe 0 -i")
        .file(list.path());
    (inputs.picture, inputs.matrix) = ("0:V:0".into(), matrix_of(&chapters[0].video));

    let mut joins = vec![String::new(); audio.len()];
    for (input, chapter) in (1..).zip(chapters).take_while(|_| !audio.is_empty()) {
        let (path, start_s) = (chapter.path.clone(), start_s.filter(|_| input == 1));
        let lengths = worker
            .storage
            .drive_of(&path)
            .run(move || mov::track_durations_s(File::open(path)?))
            .await??;
        seek(&mut inputs.call, start_s).options(SOUND_ONLY).sound_input(&chapter.path, audio)?;
        for (at, (track, join)) in audio.iter().zip(&mut joins).enumerate() {
            let length_s =
                lengths.iter().find(|(stream, _)| *stream == track.stream).map_or(0.0, |it| it.1);
            let samples = ((length_s - start_s.unwrap_or(0.0)) * f64::from(track.sample_rate_hz))
                .round()
                .max(1.0);
            let (stream, part) = (specifier(track.stream), format!("part{input}_{at}"));
            // `concat` takes only channels that have a layout, and the default one moves none.
            let plain = format!(
                "{},aformat=channel_layouts={}c",
                plain_sound(track, &part),
                track.channels
            );
            inputs
                .sound_graph
                .push(format!("[{input}:{stream}]{plain},atrim=end_sample={samples}[{part}]"));
            *join += &format!("[{part}]");
        }
    }
    for (at, (track, join)) in audio.iter().zip(joins).enumerate() {
        inputs
            .sound_graph
            .push(format!("{join}concat=n={}:v=0:a=1,asetpts=N/SR/TB[joined{at}]", chapters.len()));
        inputs.sound.push((track.clone(), format!("joined{at}")));
    }
    Ok(())
}

/// A RED ONE's samples lie between its frames, in every segment.
async fn gather_red_sound(worker: &Worker, take: &Take) -> Result<ScratchFile> {
    let (drive, pcm) = (
        worker.storage.drive_of(&take.folder),
        worker.storage.scratch().await?.file("pcm", Vec::new()).await?,
    );
    for part in take.parts() {
        for ranges in walk_r3d(&drive, &part).await?.sound.chunks(SOUND_CHUNKS_AT_ONCE) {
            let (from, to, ranges) = (part.clone(), pcm.path().to_owned(), ranges.to_vec());
            let copy = move || {
                let (mut from, mut to) =
                    (File::open(from)?, File::options().append(true).open(to)?);
                ranges.into_iter().try_for_each(|range| {
                    from.seek(SeekFrom::Start(range.start))?;
                    io::copy(&mut (&from).take(range.end - range.start), &mut to).map(drop)
                })
            };
            drive.run(copy).await?.map_err(|error| Error::writing(pcm.path(), error))?;
        }
    }
    Ok(pcm)
}
