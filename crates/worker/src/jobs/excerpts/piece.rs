//! One run of frames as a piece of a movie: its pictures in some file, and its sound as bare samples.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rushes_media::Rate;
use rushes_media::mov::{self, StoredFrames};
use rushes_raw::PixelFormat;
use rushes_runtime::Priority;

use super::lanes::Opened;
use super::own_sound::Sound;
use crate::control::JobControl;
use crate::decode::{Cue, Inputs, Playback, Run};
use crate::error::{Error, Result};
use crate::ffmpeg::seconds;
use crate::jobs::encoding::{BurnInText, Canvas, Conversion, Finished, run_ffmpeg};
use crate::picture::Size;
use crate::storage::Part;
use crate::worker::Worker;

/// The clock of the movies that FFmpeg makes for us. Every usual rate divides it.
const TIMESCALE: u32 = 120_000;

pub(crate) struct Piece {
    pub(crate) picture: PathBuf,
    /// Whether that is a working file, and not the original.
    pub(crate) is_spare: bool,
    pub(crate) stored: StoredFrames,
    /// When each frame starts, and then when the last ends.
    pub(crate) times_s: Vec<f64>,
    /// A file for each track. Where one is short, or there is none, the rest is silence.
    pub(crate) sound: Vec<PathBuf>,
    /// Whether a decoder met damage in it, and carried on.
    pub(crate) is_damaged: bool,
}

/// How pictures are encoded.
pub(crate) struct Encoding<'a> {
    pub(crate) conversion: Conversion<'a>,
    pub(crate) raw_format: PixelFormat,
    /// FFmpeg's options for the codec.
    pub(crate) encoder: &'a str,
    /// Set if it is for a screen of this size: progressive, in Rec.709 and between bars.
    pub(crate) screen: Option<Size>,
    pub(crate) lut: Option<Arc<str>>,
    pub(crate) burn_in: Option<&'a BurnInText>,
    /// The rate that frames are repeated or dropped to.
    pub(crate) rate: Option<Rate>,
}

/// Where pieces are made: a hidden folder beside the output, which goes when this is dropped.
pub(crate) struct Workshop<'a> {
    pub(super) worker: &'a Worker,
    control: &'a JobControl,
    folder: Part,
    files: AtomicUsize,
}

impl<'a> Workshop<'a> {
    pub(crate) async fn beside(
        worker: &'a Worker,
        control: &'a JobControl,
        output: &Path,
    ) -> Result<Self> {
        let folder = Part::folder(&worker.storage, output).await?;
        Ok(Self { worker, control, folder, files: AtomicUsize::new(0) })
    }

    pub(crate) fn new_path(&self) -> PathBuf {
        self.folder.path().join(self.files.fetch_add(1, Relaxed).to_string())
    }

    /// A run's frames as they lie in its own movie, if they need no others.
    pub(crate) async fn in_place(&self, run: &Run) -> Result<Option<StoredFrames>> {
        let Some(shown) = run.places_in_tables() else { return Ok(None) };
        let path = run.path.clone();
        let read = move || mov::stored_frames(File::open(path)?, shown);
        Ok(self.worker.storage.drive_of(&run.path).run(read).await??)
    }

    /// The piece that has those frames.
    pub(crate) async fn add_sound(
        &self,
        excerpt: &Opened<'_>,
        run: &Run,
        stored: StoredFrames,
        sound: &Sound,
    ) -> Result<Piece> {
        let mut inputs = self.inputs(excerpt, run, None, None, sound).await?;
        let sound = sound.add_outputs(&mut inputs, run.duration_s(), || self.new_path());
        if !sound.is_empty() {
            self.run(&mut inputs, drop).await?;
        }
        let (picture, times_s) = (run.path.clone(), run.times_s.clone());
        Ok(Piece { picture, is_spare: false, stored, times_s, sound, is_damaged: false })
    }

    /// Has FFmpeg put a run's frames, and some around them, into a movie as they are. `None` if
    /// they cannot be found there by their timestamps, or need others.
    pub(crate) async fn rewrap(
        &self,
        excerpt: &Opened<'_>,
        run: &Run,
        sound: &Sound,
    ) -> Result<Option<Piece>> {
        let (cue, picture) = (&run.cues[0], self.new_path());
        let mut inputs = self.inputs(excerpt, run, Some(cue), None, sound).await?;
        let stamps_s = Vec::from_iter(run.times_s.iter().map(|s| cue.sound_us as f64 / 1e6 + s));
        // Apple's programs read HEVC only under this name.
        let tag = if excerpt.footage.video.codec == "hevc" { "-tag:v hvc1" } else { "" };
        let (stream, end_s) = (&inputs.picture, stamps_s[run.count()]);
        inputs.call.options(format!(
            "-map {stream} -c:v copy {tag} -to {end_s:.6} -map_metadata -1 -write_tmcd 0 \
             -movie_timescale {TIMESCALE} -video_track_timescale {TIMESCALE} -f mov"
        ));
        inputs.call.file(&picture);
        let sound = sound.add_outputs(&mut inputs, run.duration_s(), || self.new_path());
        let report = |frames: u64| excerpt.reach(run.frames.end.min(run.frames.start + frames));
        self.write_picture(&picture, &mut inputs, report).await?;

        let (path, count) = (picture.clone(), run.count());
        let find = move || {
            let file = File::open(path)?;
            let shown_at = mov::frame_times(&file)?.shown_at;
            let slack_s = (stamps_s[count] - stamps_s[0]) / count as f64 / 4.0;
            let is_at =
                |ticks: &i64, s: &f64| (*ticks as f64 / f64::from(TIMESCALE) - s).abs() < slack_s;
            let first = shown_at.iter().position(|ticks| is_at(ticks, &stamps_s[0]));
            let are_there = |&first: &usize| {
                let found = shown_at.get(first..first + count);
                found.is_some_and(|found| found.iter().zip(&stamps_s).all(|(a, b)| is_at(a, b)))
            };
            first.filter(are_there).map_or(Ok(None), |at| mov::stored_frames(&file, at..at + count))
        };
        let stored = self.worker.storage.drive_of(&picture).run(find).await??;
        let (times_s, is_damaged) = (run.times_s.clone(), false);
        Ok(stored.map(|stored| Piece {
            picture,
            is_spare: true,
            stored,
            times_s,
            sound,
            is_damaged,
        }))
    }

    /// Encodes exactly a run's frames, or fails.
    pub(crate) async fn encode(
        &self,
        excerpt: &Opened<'_>,
        run: &Run,
        encoding: &Encoding<'_>,
        sound: &Sound,
    ) -> Result<Piece> {
        let times_s = match encoding.rate {
            None => run.times_s.clone(),
            Some(rate) => {
                let count = (run.duration_s() * rate.fps()).round().max(1.0) as usize;
                (0..=count).map(|at| at as f64 / rate.fps()).collect()
            }
        };
        let (count, picture, mut lost) = (times_s.len() - 1, self.new_path(), run.frames.start);
        for cue in &run.cues {
            let mut inputs = self.inputs(excerpt, run, Some(cue), Some(encoding), sound).await?;
            let (filters, threads) =
                (self.filters(&mut inputs, excerpt, run, cue, encoding).await?, excerpt.threads);
            let (stream, colours) = (&inputs.picture, encoding.conversion.colour_options(&inputs));
            inputs.call.options(format!(
                "-filter_threads {threads} -map {stream} -vf {filters} -frames:v {count} {} \
                 -threads {threads} {colours} -fps_mode passthrough -enc_time_base:v 1/{TIMESCALE} \
                 -map_metadata -1 -map_chapters -1 -write_tmcd 0 -use_editlist 0 -f mov",
                encoding.encoder
            ));
            inputs.call.file(&picture);
            let sound = sound.add_outputs(&mut inputs, run.duration_s(), || self.new_path());
            let report = |done: u64| {
                excerpt.reach(run.frames.start + done * run.count() as u64 / count as u64)
            };
            let finished = self.write_picture(&picture, &mut inputs, report).await?;

            let stamps_us = &finished.stamps_us;
            let is_raw = excerpt.footage.is_raw();
            if !is_raw && !stamps_us.first().is_some_and(|&stamp_us| cue.is_met_by(stamp_us)) {
                continue;
            }
            let stops_short =
                (finished.frames < count as u64).then(|| run.frames.start + finished.frames);
            if let Some(frame) = run.first_lost(stamps_us).or(stops_short) {
                lost = frame;
                break;
            }
            let path = picture.clone();
            let read = move || mov::stored_frames(File::open(path)?, 0..count);
            let stored = self.worker.storage.drive_of(&picture).run(read).await?;
            let stored = stored.map_err(|error| Error::writing(&picture, error))?;
            let stored = stored.ok_or_else(|| Error::writing(&picture, "it lacks frames"))?;
            let is_damaged = finished.exit.met_damaged_picture();
            return Ok(Piece { picture, is_spare: true, stored, times_s, sound, is_damaged });
        }
        Err(Error::damaged(format_args!("frame {lost} could not be decoded")))
    }

    async fn write_picture(
        &self,
        picture: &Path,
        inputs: &mut Inputs<'_>,
        report: impl Fn(u64),
    ) -> Result<Finished> {
        let names = (picture, self.folder.target());
        self.worker.storage.flush_during(names, self.run(inputs, report)).await
    }

    /// A failed read must not pass for the end of the sound, which silence would then fill.
    pub(super) async fn run(
        &self,
        inputs: &mut Inputs<'_>,
        report: impl Fn(u64),
    ) -> Result<Finished> {
        let finished = run_ffmpeg(self.worker, self.control, inputs, report).await?;
        match finished.exit.lost_its_input() {
            true => Err(self.worker.ffmpeg.diagnose(&finished.exit, "it could not be read").await),
            false => Ok(finished),
        }
    }

    async fn inputs<'b>(
        &'b self,
        excerpt: &'b Opened<'_>,
        run: &Run,
        cue: Option<&Cue>,
        encoding: Option<&Encoding<'_>>,
        sound: &'b Sound,
    ) -> Result<Inputs<'b>> {
        let wanted = Playback {
            first: run.frames.start,
            frames: Some(run.count() as u64),
            size: encoding.map_or(Size { width: 1, height: 1 }, |it| it.conversion.size),
            format: encoding.map_or(PixelFormat::Yuv420p, |it| it.raw_format),
            audio: sound.tracks(),
            threads: excerpt.threads,
            priority: Priority::Background,
            control: Some(self.control),
        };
        excerpt.footage.run_inputs(self.worker, wanted, run, cue).await
    }

    async fn filters(
        &self,
        inputs: &mut Inputs<'_>,
        excerpt: &Opened<'_>,
        run: &Run,
        cue: &Cue,
        encoding: &Encoding<'_>,
    ) -> Result<String> {
        let (worker, video, is_raw) =
            (self.worker, &excerpt.footage.video, excerpt.footage.is_raw());
        let (mut deinterlace, mut look_up, mut overlay) = ("", ":".into(), String::new());
        if let Some(size @ Size { width, height }) = encoding.screen {
            deinterlace = if video.is_interlaced() { "yadif," } else { "" };
            let lut = encoding.lut.clone();
            look_up = inputs.look_up_for_display(worker, video, lut, Priority::Background).await?;
            let (metadata, first_frame, first_s) = excerpt.source.file_at(run);
            let canvas = Canvas { size, is_hdr: false, metadata: &metadata, first_frame, first_s };
            // HDR's side data would otherwise follow the picture into Rec.709.
            overlay = format!(",sidedata=delete,pad={width}:{height}:(ow-iw)/2:(oh-ih)/2")
                + &canvas.filters(worker, inputs, encoding.burn_in).await?;
        }
        let choice = if is_raw { String::new() } else { cue.seek.filter() };
        let time = match run.rate {
            // Unlike the others, this outlasts a change of size, at which filters start afresh.
            _ if cue.is_shown_as_stamped && !is_raw => {
                format!("PTS-({})/TB", seconds(cue.sound_us))
            }
            Some(rate) => format!("N/({rate})/TB"),
            None => "PTS-STARTPTS".into(),
        };
        let conform = encoding.rate.map_or(String::new(), |rate| {
            let end_s = run.times_s[run.count() - 1].midpoint(run.duration_s());
            format!(",trim=end={end_s:.6},fps={rate}:eof_action=pass,tpad=stop=-1:stop_mode=clone")
        });
        let conversion = encoding.conversion.filters(inputs, &look_up, &overlay);
        Ok(format!("{deinterlace}{choice}settb=AVTB,setpts=round({time}),{conversion}{conform}"))
    }
}
