//! A take's picture and sound as the inputs of an FFmpeg call, for a job or a preview to encode.

use std::fs::File;
use std::io::{self, Read, Seek as _, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rushes_media::{AudioTrack, Rate, Video, mov};
use rushes_runtime::{Priority, spawn_decode_at};
use tokio::process::ChildStdin;

use super::run::Run;
use super::{Footage, picture_of};
use crate::decode::index::{Cue, FrameIndex, Part};
use crate::decode::raw::{Feed, Playback, RawDecoder, Supply, is_raw};
use crate::error::{Error, Result};
use crate::ffmpeg::{
    Call, Seek, Shape, Tool, cleaning_filters, has_fixed_format, matrix_of, plain_sound,
    readable_part, seconds, specifier,
};
use crate::inspect::{describe_file, walk_r3d};
use crate::picture::ToneMap;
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
    /// Filters that make it upright and opaque, each with a comma after it.
    pub(crate) preparation: String,
    /// What it then is, if FFmpeg decodes it.
    pub(crate) shape: Option<Shape>,
    /// Each track, with its stream or, if there is a graph, its label there.
    pub(crate) sound: Vec<(AudioTrack, String)>,
    pub(crate) sound_graph: Vec<String>,
    /// The timestamp of the sound that goes with the first picture, if there was a cue.
    pub(crate) sound_start_us: i64,
    count: usize,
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

impl Inputs<'_> {
    /// With a cue, timestamps are the files' own.
    fn new(cue: Option<&Cue>) -> Self {
        let call = cue.map_or_else(|| Call::new(Tool::Ffmpeg), |_| Call::keeping_timestamps());
        let (picture, preparation, shape, sound, sound_graph, count, feed, files) =
            Default::default();
        let (matrix, sound_start_us) = ((1, "bt709"), cue.map_or(0, |cue| cue.sound_us));
        Self {
            call,
            picture,
            matrix,
            preparation,
            shape,
            sound,
            sound_graph,
            sound_start_us,
            count,
            feed,
            files,
        }
    }

    /// For sound that is still to be added.
    pub(crate) fn none() -> Self {
        Self::new(None)
    }

    /// All of a movie that we made.
    pub(crate) fn of_movie(path: &Path) -> Self {
        let mut inputs = Self::new(None);
        inputs.call.input(path);
        inputs
    }

    /// Adds an ordinary file, for its sound and perhaps its picture.
    fn add_file(&mut self, part: &Part, audio: &[AudioTrack], seek: &Seek) -> Result<()> {
        seek.add_jump(&mut self.call);
        let bytes = seek.bytes.clone().or(readable_part(&part.video));
        self.call.part_of_sound_input(&part.path, bytes, audio)?;
        self.take_sound(audio);
        Ok(())
    }

    /// Takes the picture from the input that is added next.
    async fn expect_picture(
        &mut self,
        worker: &Worker,
        video: &Video,
        threads: usize,
    ) -> Result<()> {
        worker
            .ffmpeg
            .add_decoder_options(self.call.options(format!("-threads {threads}")), video)
            .await?;
        (self.picture, self.matrix) =
            (format!("{}:{}", self.count, specifier(video.stream)), matrix_of(video));
        // FFmpeg turns what it decodes itself.
        (self.preparation, self.shape) =
            (cleaning_filters(video, true), Some(Shape::upright(video)));
        Ok(())
    }

    /// Takes tracks from the input that was added last.
    pub(super) fn take_sound(&mut self, audio: &[AudioTrack]) {
        let stream =
            |it: &AudioTrack| (it.clone(), format!("{}:{}", self.count, specifier(it.stream)));
        self.sound.extend(audio.iter().map(stream));
        self.count += 1;
    }

    /// Starts the next input, which has sound alone, where the picture starts.
    fn seek_sound(&mut self) -> &mut Call {
        let start_us = Some(self.sound_start_us).filter(|&us| us > 0);
        self.call.options(
            start_us.map(|us| format!("-seek_timestamp 1 -ss {}", seconds(us))).unwrap_or_default(),
        )
    }

    /// What goes between a `scale` filter's input options and its output ones, in place of a colon,
    /// to take the picture through a table.
    pub(crate) async fn look_up(&mut self, worker: &Worker, cube: Arc<str>) -> Result<String> {
        let file = self.files.push_mut(
            worker.storage.scratch().await?.file("cube", cube.as_bytes().to_vec()).await?,
        );
        Ok(format!(",format=gbrp16le,lut3d=file={},scale=", self.call.name_for_filter(file.path())))
    }

    /// The same for a Rec.709 screen: through a LUT if there is one, or else tone-mapped if need be.
    pub(crate) async fn look_up_for_display(
        &mut self,
        worker: &Worker,
        video: &Video,
        lut: Option<Arc<str>>,
        priority: Priority,
    ) -> Result<String> {
        let cube = match (lut, ToneMap::of(video.colour).filter(|_| !is_raw(video))) {
            (Some(cube), _) => cube,
            (_, Some(map)) => spawn_decode_at(priority, move || map.cube().into()).await?,
            _ => return Ok(":".into()),
        };
        self.look_up(worker, cube).await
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
    /// From a cue on or, without one, all of it.
    pub(crate) async fn inputs<'a>(
        &'a self,
        worker: &Worker,
        wanted: Playback<'a>,
        cue: Option<&Cue>,
    ) -> Result<Inputs<'a>> {
        let (mut inputs, whole) = (Inputs::new(cue), Cue::default());
        let Cue { part, seek, .. } = cue.unwrap_or(&whole);
        match (&self.raw, &self.parts[*part..]) {
            (Some(decoder), _) => self.add_raw(worker, &mut inputs, &**decoder, wanted).await?,
            (None, [only]) if self.sound_atoms > 0 => {
                inputs.expect_picture(worker, &only.video, wanted.threads).await?;
                inputs.add_file(only, &[], seek)?;
                self.add_sound_atoms(&mut inputs, wanted.audio)?;
            }
            (None, [only]) => {
                inputs.expect_picture(worker, &only.video, wanted.threads).await?;
                inputs.add_file(only, wanted.audio, seek)?;
            }
            (None, chapters) => {
                inputs.expect_picture(worker, &chapters[0].video, wanted.threads).await?;
                add_chapters(worker, &mut inputs, chapters, seek).await?;
                add_sound_of_chapters(worker, &mut inputs, chapters, wanted.audio).await?;
            }
        }
        Ok(inputs)
    }

    /// One run's sound and, with a cue, its picture.
    pub(crate) async fn run_inputs<'a>(
        &'a self,
        worker: &Worker,
        wanted: Playback<'a>,
        run: &Run,
        cue: Option<&Cue>,
    ) -> Result<Inputs<'a>> {
        let (mut inputs, Cue { part, seek: lead_in, .. }) =
            (Inputs::new(Some(&run.sound)), &run.sound);
        let (part, mut audio) = (&self.parts[*part], wanted.audio);
        match (&self.raw, cue) {
            (Some(decoder), Some(_)) => {
                return self
                    .add_raw(worker, &mut inputs, &**decoder, wanted)
                    .await
                    .map(|()| inputs);
            }
            (Some(_), None) => {
                return self.add_raw_sound(worker, &mut inputs, audio).await.map(|()| inputs);
            }
            (None, Some(Cue { seek, .. })) => {
                let is_exact =
                    matches!(&*part.container, "mov" | "mxf") && audio.iter().all(has_fixed_format);
                let is_shared =
                    self.sound_atoms == 0 && (is_exact || seek.jump_us == lead_in.jump_us);
                inputs.expect_picture(worker, &part.video, wanted.threads).await?;
                inputs.add_file(
                    part,
                    if is_shared { std::mem::take(&mut audio) } else { &[] },
                    seek,
                )?;
            }
            (None, None) => {}
        }
        if self.sound_atoms > 0 {
            self.add_sound_atoms(&mut inputs, audio)?;
        } else if !audio.is_empty() {
            inputs.call.options(if part.container == "mov" { SOUND_ONLY } else { "" });
            inputs.add_file(part, audio, lead_in)?;
        }
        Ok(inputs)
    }

    /// The sound of the one file that a cue is in.
    pub(crate) async fn sound_inputs(
        &self,
        worker: &Worker,
        audio: &[AudioTrack],
        cue: &Cue,
    ) -> Result<Inputs<'_>> {
        let mut inputs = Inputs::new(Some(cue));
        match is_raw(&self.video) {
            true => self.add_raw_sound(worker, &mut inputs, audio).await?,
            false if self.sound_atoms > 0 => self.add_sound_atoms(&mut inputs, audio)?,
            false => {
                inputs.call.options(if self.container() == "mov" { SOUND_ONLY } else { "" });
                inputs.add_file(&self.parts[cue.part], audio, &cue.seek)?;
            }
        }
        Ok(inputs)
    }

    /// The way to the sound from some time after a frame starts. Sound needs no frames, so it is
    /// counted from zero in a clip that has none.
    pub(crate) fn sound_cue(&self, index: &Arc<FrameIndex>, frame: u64, later_us: i64) -> Cue {
        let run = (frame < index.frames()).then(|| Run::new(index, &self.parts, frame..frame + 1));
        let cue = run.map(|run| run.sound).unwrap_or_default();
        Cue { sound_us: cue.sound_us + later_us, ..cue }
    }

    fn add_sound_atoms(&self, inputs: &mut Inputs<'_>, audio: &[AudioTrack]) -> Result<()> {
        if !audio.is_empty() {
            self.check_sound_is_there()?;
        }
        for (atom, track) in self.take.sound_atoms().zip(audio.chunks(1)) {
            inputs.seek_sound().input(&atom);
            inputs.take_sound(track);
        }
        Ok(())
    }

    async fn add_raw<'a>(
        &self,
        worker: &Worker,
        inputs: &mut Inputs<'a>,
        decoder: &'a dyn RawDecoder,
        wanted: Playback<'a>,
    ) -> Result<()> {
        match decoder.supply(wanted.size.turned_if(self.video.is_turned()), wanted).await? {
            Supply::Movie(movie) => {
                let metadata = describe_file(worker, movie.path()).await?;
                inputs.expect_picture(worker, picture_of(&metadata)?, wanted.threads).await?;
                inputs.call.sound_input(movie.path(), &metadata.audio)?;
                inputs.take_sound(&metadata.audio);
                inputs.files.push(movie);
                inputs.sound_start_us = 0;
                Ok(())
            }
            Supply::Pictures(mut feed) => {
                let rate = self.video.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
                let timescale = self.video.variable_rate.then_some(self.video.timescale);
                feed.add_input(&mut inputs.call, rate, timescale);
                (inputs.picture, inputs.preparation) = ("0:0".into(), upright_filters(&self.video));
                (inputs.feed, inputs.count) = (Some(feed), 1);
                self.add_raw_sound(worker, inputs, wanted.audio).await
            }
        }
    }

    async fn add_raw_sound(
        &self,
        worker: &Worker,
        inputs: &mut Inputs<'_>,
        audio: &[AudioTrack],
    ) -> Result<()> {
        let Some(track) = audio.first() else { return Ok(()) };
        if self.video.codec == "redcode" {
            let pcm = gather_red_sound(worker, &self.take).await?;
            let format = format!("-f s32be -ar {} -ac {} -i", track.sample_rate_hz, track.channels);
            inputs.seek_sound().options(format).file(pcm.path());
            inputs.files.push(pcm);
        } else if self.take.is_sequence() {
            let wav = self
                .take
                .sidecar("wav")
                .ok_or_else(|| Error::damaged("its WAV file is missing"))?;
            inputs.seek_sound().options("-f wav -i").file(&wav);
        } else {
            inputs.seek_sound().options(SOUND_ONLY).sound_input(&self.take.lead(), audio)?;
        }
        inputs.take_sound(audio);
        Ok(())
    }

    /// The file in which a track can be tried by itself.
    pub(crate) fn sound_file(&self) -> Option<PathBuf> {
        let is_apart =
            self.sound_atoms > 0 || ["redcode", "cinemadng"].contains(&&*self.video.codec);
        (!is_apart).then(|| self.take.lead())
    }
}

/// Pictures are joined by a list, so that one decoder serves.
async fn add_chapters(
    worker: &Worker,
    inputs: &mut Inputs<'_>,
    chapters: &[Part],
    seek: &Seek,
) -> Result<()> {
    let mut list = b"ffconcat version 1.0\n".to_vec();
    for Part { path, video, .. } in chapters {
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
    // With no time given, FFmpeg would count from the lead-in of the sound.
    Seek { jump_us: seek.jump_us.or(Some(0)), ..Seek::default() }.add_jump(&mut inputs.call);
    inputs
        .call
        .options("-protocol_whitelist file -format_whitelist concat,mov -f concat -safe 0 -i")
        .file(list.path());
    (inputs.picture, inputs.count) = ("0:V:0".into(), 1);
    Ok(())
}

/// Sound is joined sample to sample, each chapter's cut where its own header ends it: by timestamps
/// there would be gaps.
async fn add_sound_of_chapters(
    worker: &Worker,
    inputs: &mut Inputs<'_>,
    chapters: &[Part],
    audio: &[AudioTrack],
) -> Result<()> {
    let mut joins = vec![String::new(); audio.len()];
    for (input, chapter) in (1..).zip(chapters).take_while(|_| !audio.is_empty()) {
        let path = chapter.path.clone();
        let lengths = worker
            .storage
            .drive_of(&path)
            .run(move || mov::track_durations_s(File::open(path)?))
            .await??;
        inputs.seek_sound().options(SOUND_ONLY).sound_input(&chapter.path, audio)?;
        let start_s = std::mem::take(&mut inputs.sound_start_us) as f64 / 1e6;
        for (at, (track, join)) in audio.iter().zip(&mut joins).enumerate() {
            let length_s =
                lengths.iter().find(|(stream, _)| *stream == track.stream).map_or(0.0, |it| it.1);
            let samples = ((length_s - start_s) * f64::from(track.sample_rate_hz)).round().max(1.0);
            let (stream, part) = (specifier(track.stream), format!("part{input}_{at}"));
            // `concat` takes only channels that have a layout, and the default one moves none.
            let plain = format!(
                "{},aformat=channel_layouts={}c",
                plain_sound(track, &part),
                track.channels
            );
            inputs.sound_graph.push(format!(
                "[{input}:{stream}]asetpts=PTS-{start_s}/TB,{plain},atrim=end_sample={samples}[{part}]"
            ));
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
