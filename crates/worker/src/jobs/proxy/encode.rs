//! The FFmpeg call that makes a proxy, and running it.

use std::path::Path;
use std::time::Duration;

use rushes_media::{AudioTrack, Colour, FieldOrder};
use rushes_runtime::{Child, Priority};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio::time::{Instant, sleep_until};

use super::plan::Plan;
use super::{burn_in, sound};
use crate::control::JobControl;
use crate::decode::{Footage, Inputs, Playback};
use crate::error::Result;
use crate::ffmpeg::{Hardware, Tool, fit};
use crate::worker::Worker;

/// One try at a proxy.
pub(super) struct Encode<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) footage: &'a Footage,
    pub(super) audio: &'a [AudioTrack],
    pub(super) hardware: Option<Hardware>,
    pub(super) cores: usize,
    pub(super) output: &'a Path,
    pub(super) control: &'a JobControl,
}

/// What FFmpeg says of a try that it has finished.
pub(super) struct Encoded {
    pub(super) frames: u64,
    /// The tracks that it was given.
    pub(super) audio: Vec<AudioTrack>,
    pub(super) has_met_errors: bool,
}

impl Encode<'_> {
    pub(super) async fn run(&self, worker: &Worker) -> Result<Encoded> {
        let wanted = Playback {
            first: 0,
            size: self.plan.size,
            format: self.plan.raw_format(),
            audio: self.audio,
            threads: self.cores,
            priority: Priority::Background,
            control: Some(self.control),
        };
        let mut inputs = self.footage.inputs(worker, wanted, None).await?;
        let look_up = match &self.plan.spec.lut {
            Some((_, cube)) => inputs.look_up(worker, cube.clone()).await?,
            None => ":".into(),
        };
        let text = burn_in::filters(worker, self.plan, &mut inputs).await?;
        let filters = self.filters(&inputs, &look_up, &text);
        self.add_output(&mut inputs, &filters, self.is_counted(worker).await?);

        let (process, stdin, stdout) =
            worker.ffmpeg.start(&inputs.call, Priority::Background).await?;
        let watch = self.watch(worker, &process.child, stdout);
        let ((), frames) = tokio::try_join!(inputs.write_frames(stdin), watch)?;
        let finished =
            tokio::time::timeout(worker.ffmpeg.patience(Tool::Ffmpeg), process.finish()).await;
        let exit = finished.map_err(|_| worker.ffmpeg.stuck(Tool::Ffmpeg))??;
        // FFmpeg 5.1 can exit with success after failing to write the end of the file.
        match frames {
            1.. if exit.status.success() && !exit.ran_out_of_room() => {
                let audio = inputs.sound.into_iter().map(|(track, _)| track).collect();
                Ok(Encoded { frames, audio, has_met_errors: exit.has_messages() })
            }
            _ => Err(worker.ffmpeg.diagnose(&exit, "FFmpeg could not convert it").await),
        }
    }

    fn add_output(&self, inputs: &mut Inputs<'_>, filters: &str, is_counted: bool) {
        let (spec, cores) = (self.plan.spec, self.cores);
        let colour_codes = self.colour_codes(inputs);
        let Inputs { call, picture, .. } = inputs;
        call.options(format!("-progress pipe:1 -stats_period 0.2 -filter_threads {cores}"));
        // The encoder wants timestamps that rise, though `timing` has the last word.
        let in_order = if is_counted { "setpts='if(N,max(PTS,PREV_OUTPTS+1),PTS)'," } else { "" };
        call.options(format!("-map {picture} -vf {in_order}{filters}"));
        let encoder = match self.hardware {
            Some(hardware) => hardware.options(self.plan.picture_bits_a_second() as u64),
            None => self.plan.encoder_options(),
        };
        call.options(encoder).options(format!("-threads {cores}"));
        for (option, code) in
            ["color_primaries", "color_trc", "colorspace"].iter().zip(colour_codes)
        {
            call.options(format!("-{option} {code}"));
        }

        let timescale = self.plan.timescale();
        call.options(format!(
            "-color_range tv -fps_mode passthrough -enc_time_base:v 1/{timescale}"
        ));
        call.options(format!(
            "-video_track_timescale {timescale} -bsf:v {}",
            self.timing(is_counted)
        ));
        sound::add_output(inputs);

        let call = &mut inputs.call;
        call.options("-map_metadata -1 -map_chapters -1 -write_tmcd 0 -max_muxing_queue_size 4096");
        call.options("-movflags use_metadata_tags");
        for (key, value) in spec.mark().tags() {
            call.text("-metadata", format!("{key}={value}"));
        }
        if let Some(created) =
            spec.input.metadata.created.as_ref().filter(|it| it.offset_s.is_some())
        {
            call.text("-metadata", format!("creation_time={created}"));
        }
        // A reel normally lives in the timecode track, which we add ourselves.
        if let (Some(reel), None) = (&spec.input.metadata.reel, spec.input.metadata.timecode) {
            call.text("-metadata", format!("reel_name={reel}"));
        }
        call.options("-f mov").file(self.output);
    }

    /// Primaries, transfer and matrix in H.273, where 2 is "unspecified".
    fn colour_codes(&self, inputs: &Inputs<'_>) -> [u8; 3] {
        let (colour, matrix) = if self.plan.is_graded() {
            (Colour::REC709, 1)
        } else {
            (self.plan.video.colour, inputs.matrix.0)
        };
        [colour.primaries.unwrap_or(2), colour.transfer.unwrap_or(2), matrix]
    }

    fn filters(&self, inputs: &Inputs<'_>, look_up: &str, text: &str) -> String {
        let (plan, video, Inputs { preparation, shape, matrix: (_, from), .. }) =
            (self.plan, self.plan.video, inputs);
        let to = if plan.is_graded() { "bt709" } else { from };
        let fields = match video.field_order {
            FieldOrder::TopFirst if plan.is_interlaced() => ":field_mode=tff",
            FieldOrder::BottomFirst if plan.is_interlaced() => ":field_mode=bff",
            _ => ":field_mode=prog",
        };
        let [primaries, transfer, matrix_code] = self.colour_codes(inputs);
        let ((size, bars), is_interlaced) =
            (fit(*shape, plan.size), u8::from(plan.is_interlaced()));
        format!(
            "{preparation}scale={size}:interl={is_interlaced}:in_color_matrix={from}{look_up}interl={is_interlaced}:out_color_matrix={to}\
             :out_range=tv,format={}{bars}{text},setsar={}:max=65535,setparams=range=tv\
             :color_primaries={primaries}:color_trc={transfer}:colorspace={matrix_code}{fields}{}",
            plan.pixel_format(),
            plan.pixel_aspect(),
            self.hardware.map_or("", |hardware| hardware.upload),
        )
    }

    /// Whether its frames are evenly spaced, and FFmpeg's timestamps for them may not be.
    async fn is_counted(&self, worker: &Worker) -> Result<bool> {
        let (footage, video) = (self.footage, self.plan.video);
        Ok(match footage.container() {
            "mxf" | "gxf" => true,
            "mpeg" => {
                let index = footage.index(worker, u64::MAX, Priority::Background).await?;
                index.timeline().is_steady_at(self.plan.rate)
            }
            _ => video.has_cuts && !video.variable_rate,
        })
    }

    /// Otherwise timestamps pass through, but for three repairs. FFmpeg guesses how long the last
    /// frame lasts, Matroska rounds each time to a millisecond, and where a container stores no
    /// times of showing, FFmpeg's are late by the decoder's delay.
    fn timing(&self, is_counted: bool) -> String {
        let (plan, timescale) = (self.plan, f64::from(self.plan.timescale()));
        let step = timescale / plan.rate.fps();
        let duration = match plan.video.frames.zip(plan.video.duration_s) {
            Some((frames, duration_s)) if plan.video.variable_rate => {
                let total = (duration_s * timescale).round();
                format!("if(eq(N+1,{frames}),max(1,{total}-(PTS-STARTPTS)),DURATION)")
            }
            _ => step.round().max(1.0).to_string(),
        };
        let on_grid = format!("(STARTPTS+round((TS-STARTPTS)/{step})*{step})");
        let lag = match self.footage.container() {
            "avi" | "gxf" | "mxf" => "STARTPTS",
            _ => "0",
        };
        let time = match plan.is_indexed() {
            _ if is_counted => format!("round(STARTPTS+N*{step})"),
            true => "TS".into(),
            false => format!("if(lt(abs(TS-{on_grid}),{}),round{on_grid},TS)", timescale * 0.0011),
        };
        format!("setts=ts={time}-{lag}:duration={duration}").replace(',', "\\,")
    }

    /// Follows FFmpeg's reports until it closes them, stopping it while the job is suspended.
    /// Returns its count of frames.
    async fn watch(&self, worker: &Worker, child: &Child, stdout: ChildStdout) -> Result<u64> {
        let (control, plan) = (self.control, self.plan);
        let duration_s = plan.video.duration_s.or(plan.spec.input.metadata.duration_s);
        let total =
            plan.video.frames.map(|it| it as f64).or(duration_s.map(|s| s * plan.rate.fps()));
        let (mut lines, mut suspended) = (BufReader::new(stdout).lines(), control.suspended());
        let (mut advanced_at, mut suspended_at) = (Instant::now(), None);
        let (mut frames, mut written, patience) =
            (0, String::new(), worker.ffmpeg.patience(Tool::Ffmpeg));
        suspended.mark_changed();
        loop {
            tokio::select! {
                line = lines.next_line() => {
                    let Ok(Some(line)) = line else { break };
                    if let Some(Ok(count)) = line.strip_prefix("frame=").map(|it| it.trim().parse())
                        && count != frames
                    {
                        (advanced_at, frames) = (Instant::now(), count);
                        control.report_frames(frames, total.map_or(0.0, |it| frames as f64 / it));
                    } else if line.starts_with("total_size=") && line != written {
                        (advanced_at, written) = (Instant::now(), line);
                    }
                }
                Ok(()) = suspended.changed() => {
                    let is_suspended = *suspended.borrow_and_update();
                    child.set_paused(is_suspended);
                    // Time spent stopped is no stall, and does not excuse one.
                    advanced_at += suspended_at.map_or(Duration::ZERO, |at: Instant| at.elapsed());
                    suspended_at = is_suspended.then(Instant::now);
                }
                () = sleep_until(advanced_at + patience), if suspended_at.is_none() => {
                    return Err(worker.ffmpeg.stuck(Tool::Ffmpeg));
                }
            }
        }
        // It may have been stopped between closing its reports and exiting.
        child.set_paused(false);
        Ok(frames)
    }
}
