//! The FFmpeg call that makes a proxy, and running it.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use rushes_media::{AudioTrack, Colour, FieldOrder};
use rushes_runtime::{Child, Priority};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio::time::{Instant, sleep_until};

use super::Monitor;
use super::plan::Plan;
use crate::Engine;
use crate::error::Result;
use crate::feed::{RawFeed, upright_filters};
use crate::ffmpeg::{Call, Tool, matrix_of, specifier};
use crate::gpu::Extent;
use crate::raw::{RawClip, is_raw};

/// One try at a proxy.
pub(super) struct Encode<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) audio: &'a [AudioTrack],
    pub(super) cores: usize,
    pub(super) output: &'a Path,
    pub(super) monitor: &'a Monitor<'a>,
}

impl Encode<'_> {
    /// Returns how many frames FFmpeg says that it wrote.
    pub(super) async fn run(&self, engine: &Engine) -> Result<u64> {
        let Plan { job, video, .. } = *self.plan;
        let clip = match is_raw(video) {
            true => Some(RawClip::open(engine, &job.input, video, Extent::WholeClip).await?),
            false => None,
        };
        let (format, code) = self.plan.raw_format();
        let feed = clip.as_ref().map(|clip| RawFeed {
            clip,
            wanted: self.plan.size.turned_if(video.is_turned()),
            format,
            first: 0,
            timestamps: video.variable_rate.then_some((video.timescale, code)),
            priority: Priority::Background,
        });

        let (process, stdin, stdout) =
            engine.start(&self.call(feed.as_ref())?, Priority::Background).await?;
        let pour = async {
            match &feed {
                Some(feed) => feed.pour(stdin).await,
                None => Ok(()),
            }
        };
        tokio::try_join!(pour, self.watch(engine, &process.child, stdout))?;
        let finished = tokio::time::timeout(engine.patience(Tool::Ffmpeg), process.finish()).await;
        let exit = finished.map_err(|_| engine.stuck(Tool::Ffmpeg))??;
        // FFmpeg 5.1 can exit with success after failing to write the end of the file.
        match self.monitor.frames.load(Relaxed) {
            frames @ 1.. if exit.status.success() && !exit.ran_out_of_room() => Ok(frames),
            _ => Err(engine.blame(&exit, "FFmpeg could not convert it").await),
        }
    }

    fn call(&self, feed: Option<&RawFeed<'_>>) -> Result<Call> {
        let (Plan { job, video, rate, .. }, cores) = (self.plan, self.cores);
        let mut call = Call::new(Tool::Ffmpeg);
        call.options(format!("-progress pipe:1 -stats_period 0.2 -filter_threads {cores}"));
        if let Some(feed) = feed {
            feed.add_input(&mut call, self.plan.pixel_format(), *rate);
        }
        if feed.is_none() || !self.audio.is_empty() {
            // An FFmpeg that knows the RAW codec would decode a frame just to describe it.
            let probing = if feed.is_some() { "-skip_frame:v all -probesize 32" } else { "" };
            call.options(format!("-threads {cores} {probing}"))
                .sound_input(&job.input, self.audio)?;
        }
        let picture = feed.map_or_else(|| specifier(video.stream), |_| "0".into());
        call.options(format!("-map 0:{picture} -vf {}", self.filters(feed.is_some())));
        call.options(self.plan.encoder_options()).options(format!("-threads {cores}"));
        for (option, code) in
            ["color_primaries", "color_trc", "colorspace"].iter().zip(self.colour_codes())
        {
            call.options(format!("-{option} {code}"));
        }

        let timescale = self.plan.timescale();
        call.options(format!(
            "-color_range tv -fps_mode passthrough -enc_time_base:v 1/{timescale}"
        ));
        call.options(format!("-video_track_timescale {timescale} -bsf:v {}", self.timing()));
        for (at, track) in self.audio.iter().enumerate() {
            let is_deep = track.codec.starts_with("pcm_")
                && !track.codec.contains("16")
                && !track.codec.ends_with('8');
            let (input, bits) = (usize::from(feed.is_some()), if is_deep { 24 } else { 16 });
            call.options(format!(
                "-map {input}:{} -c:a:{at} pcm_s{bits}le",
                specifier(track.stream)
            ));
            if !self.plan.is_indexed() {
                // PCM in MOV has no timestamps, so a gap in a stream must become silence.
                call.options(format!("-filter:a:{at} aresample=async=1"));
            }
        }

        call.options("-map_metadata -1 -map_chapters -1 -write_tmcd 0 -max_muxing_queue_size 4096");
        call.text("-metadata", format!("comment={}", job.marker()));
        if let Some(created) = job.metadata.created.as_ref().filter(|it| it.offset_s.is_some()) {
            call.text("-metadata", format!("creation_time={created}"));
        }
        // A reel normally lives in the timecode track, which we add ourselves.
        if let (Some(reel), None) = (&job.metadata.reel, job.metadata.timecode) {
            call.options("-movflags use_metadata_tags")
                .text("-metadata", format!("reel_name={reel}"));
        }
        call.options("-f mov").file(self.output);
        Ok(call)
    }

    /// Primaries, transfer and matrix in H.273, where 2 is "unspecified".
    fn colour_codes(&self) -> [u8; 3] {
        let video = self.plan.video;
        let (colour, matrix) =
            if is_raw(video) { (Colour::REC709, 1) } else { (video.colour, matrix_of(video).0) };
        [colour.primaries.unwrap_or(2), colour.transfer.unwrap_or(2), matrix]
    }

    fn filters(&self, is_fed: bool) -> String {
        let (plan, video) = (self.plan, self.plan.video);
        // FFmpeg turns what it decodes itself.
        let turn = if is_fed { upright_filters(video) } else { String::new() };
        let matrix = if is_fed { "bt709" } else { matrix_of(video).1 };
        let fields = match video.field_order {
            FieldOrder::TopFirst if plan.is_interlaced() => ":field_mode=tff",
            FieldOrder::BottomFirst if plan.is_interlaced() => ":field_mode=bff",
            _ => ":field_mode=prog",
        };
        let [primaries, transfer, matrix_code] = self.colour_codes();
        let (size, is_interlaced) = (plan.size, u8::from(plan.is_interlaced()));
        format!(
            "{turn}scale={}:{}:interl={is_interlaced}:in_color_matrix={matrix}:out_color_matrix={matrix}\
             :out_range=tv,format={},setsar={}:max=65535,setparams=range=tv\
             :color_primaries={primaries}:color_trc={transfer}:colorspace={matrix_code}{fields}",
            size.width,
            size.height,
            plan.pixel_format(),
            plan.pixel_aspect(),
        )
    }

    /// Timestamps pass through, but for two repairs. FFmpeg guesses how long the last frame lasts,
    /// and Matroska rounds each frame's time to a millisecond.
    fn timing(&self) -> String {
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
        let time = match plan.is_indexed() {
            true => "TS".into(),
            false => format!("if(lt(abs(TS-{on_grid}),{}),round{on_grid},TS)", timescale * 0.0011),
        };
        format!("setts=ts={time}:duration={duration}").replace(',', "\\,")
    }

    /// Follows FFmpeg's reports until it closes them, pausing it on request.
    async fn watch(&self, engine: &Engine, child: &Child, stdout: ChildStdout) -> Result<()> {
        let (monitor, plan) = (self.monitor, self.plan);
        let duration_s = plan.video.duration_s.or(plan.job.metadata.duration_s);
        let total = plan
            .video
            .frames
            .map(|frames| frames as f64)
            .or(duration_s.map(|s| s * plan.rate.fps()));
        let (mut lines, mut paused) = (BufReader::new(stdout).lines(), monitor.paused.clone());
        let (mut advanced_at, mut written) = (Instant::now(), String::new());
        monitor.frames.store(0, Relaxed);
        paused.mark_changed();
        loop {
            let is_running = !*paused.borrow();
            tokio::select! {
                line = lines.next_line() => {
                    let Ok(Some(line)) = line else { return Ok(()) };
                    if let Some(Ok(frames)) = line.strip_prefix("frame=").map(|count| count.trim().parse())
                        && monitor.frames.swap(frames, Relaxed) != frames
                    {
                        advanced_at = Instant::now();
                        monitor.reach(total.map_or(0.0, |total| frames as f64 / total).min(0.999));
                    } else if line.starts_with("total_size=") && line != written {
                        (advanced_at, written) = (Instant::now(), line);
                    }
                }
                Ok(()) = paused.changed() => {
                    child.set_paused(*paused.borrow_and_update());
                    advanced_at = Instant::now();
                }
                () = sleep_until(advanced_at + engine.patience(Tool::Ffmpeg)), if is_running => {
                    return Err(engine.stuck(Tool::Ffmpeg));
                }
            }
        }
    }
}
