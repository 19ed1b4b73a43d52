//! The FFmpeg call that makes a proxy, and running it.

use std::path::Path;

use rushes_media::AudioTrack;
use rushes_runtime::Priority;

use super::daily::DailySound;
use super::plan::Plan;
use super::sound;
use crate::control::JobControl;
use crate::decode::{Footage, Inputs, Playback};
use crate::error::Result;
use crate::ffmpeg::Hardware;
use crate::jobs::encoding::{Canvas, run_ffmpeg};
use crate::worker::Worker;

/// One try at a proxy.
pub(super) struct Encode<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) footage: &'a Footage,
    pub(super) audio: &'a [AudioTrack],
    /// What it has in place of those.
    pub(super) daily: Option<&'a DailySound<'a>>,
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
            frames: None,
            size: self.plan.size,
            format: self.plan.raw_format(),
            audio: self.audio,
            threads: self.cores,
            priority: Priority::Background,
            control: Some(self.control),
        };
        let mut inputs = self.footage.inputs(worker, wanted, None).await?;
        let labels =
            self.daily.map(|it| it.add_inputs(&mut inputs)).transpose()?.unwrap_or_default();
        let look_up = match &self.plan.spec.lut {
            Some((_, cube)) => inputs.look_up(worker, cube.clone()).await?,
            None => ":".into(),
        };
        let (plan, metadata) = (self.plan, &self.plan.spec.input.metadata);
        let canvas = Canvas {
            size: plan.size,
            is_hdr: plan.is_hdr(),
            metadata,
            first_frame: 0,
            first_s: 0.0,
        };
        let text = canvas.filters(worker, &mut inputs, plan.spec.burn_in.as_ref()).await?;
        let filters = plan.conversion().filters(&inputs, &look_up, &text)
            + self.hardware.map_or("", |hardware| hardware.upload);
        self.add_output(&mut inputs, &filters, &labels, self.is_counted(worker).await?);

        let duration_s = plan.video.duration_s.or(metadata.duration_s);
        let total =
            plan.video.frames.map(|it| it as f64).or(duration_s.map(|s| s * plan.rate.fps()));
        let report =
            |frames| self.control.report_frames(frames, total.map_or(0.0, |it| frames as f64 / it));
        let finished = run_ffmpeg(worker, self.control, &mut inputs, report).await?;
        // Silence would stand for whatever could not be read of a daily's sound.
        if finished.frames == 0 || (self.daily.is_some() && finished.exit.lost_its_input()) {
            return Err(worker
                .ffmpeg
                .diagnose(&finished.exit, "FFmpeg could not convert it")
                .await);
        }
        let audio = match self.daily {
            Some(daily) => daily.sound.tracks.iter().map(|it| it.format.clone()).collect(),
            None => inputs.sound.into_iter().map(|(track, _)| track).collect(),
        };
        Ok(Encoded { frames: finished.frames, audio, has_met_errors: finished.exit.has_messages() })
    }

    fn add_output(
        &self,
        inputs: &mut Inputs<'_>,
        filters: &str,
        labels: &[String],
        is_counted: bool,
    ) {
        let (spec, cores) = (self.plan.spec, self.cores);
        let colours = self.plan.conversion().colour_options(inputs);
        let Inputs { call, picture, .. } = inputs;
        call.options(format!("-filter_threads {cores}"));
        // The encoder wants timestamps that rise, though `timing` has the last word.
        let in_order = if is_counted { "setpts='if(N,max(PTS,PREV_OUTPTS+1),PTS)'," } else { "" };
        call.options(format!("-map {picture} -vf {in_order}{filters}"));
        let encoder = match self.hardware {
            Some(hardware) => hardware.options(self.plan.picture_bits_a_second() as u64),
            None => self.plan.encoder_options(),
        };
        call.options(encoder).options(format!("-threads {cores} {colours}"));

        let timescale = self.plan.timescale();
        call.options(format!("-fps_mode passthrough -enc_time_base:v 1/{timescale}"));
        call.options(format!(
            "-video_track_timescale {timescale} -bsf:v {}",
            self.timing(is_counted)
        ));
        match self.daily {
            Some(daily) => daily.add_output(inputs, labels),
            None => sound::add_output(inputs),
        }

        let call = &mut inputs.call;
        call.options("-map_metadata -1 -map_chapters -1 -write_tmcd 0 -max_muxing_queue_size 4096");
        call.options("-movflags use_metadata_tags");
        for (key, value) in spec.mark().tags() {
            call.text("-metadata", format!("{key}={value}"));
        }
        if let Some(created) = &spec.input.metadata.created {
            // The movie's own time is UTC. Only this tag keeps the clock, and its zone or lack of one.
            call.text("-metadata", format!("date={created}"));
            if created.offset_s.is_some() {
                call.text("-metadata", format!("creation_time={created}"));
            }
        }
        // A reel normally lives in the timecode track, which we add ourselves.
        if let (Some(reel), None) = (&spec.input.metadata.reel, spec.input.metadata.timecode) {
            call.text("-metadata", format!("reel_name={reel}"));
        }
        call.options("-f mov").file(self.output);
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
            // Synced sound is timed from the first frame, which may come after the file's start.
            _ if self.daily.is_some() => "STARTPTS",
            _ => "0",
        };
        let time = match plan.is_indexed() {
            _ if is_counted => format!("round(STARTPTS+N*{step})"),
            true => "TS".into(),
            false => format!("if(lt(abs(TS-{on_grid}),{}),round{on_grid},TS)", timescale * 0.0011),
        };
        format!("setts=ts={time}-{lag}:duration={duration}").replace(',', "\\,")
    }
}
