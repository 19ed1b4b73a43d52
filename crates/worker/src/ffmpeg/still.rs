//! Frames of ordinary codecs, decoded and scaled by FFmpeg.

use std::fs;
use std::path::{Path, PathBuf};

use rushes_media::{FieldOrder, StreamId, Video};
use rushes_runtime::{Priority, spawn_local_io};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;
use tokio::time::timeout;

use super::call::{Call, Tool, matrix_of, readable_part, specifier};
use super::framing::{Shape, cleaning_filters, fit};
use super::process::{Ffmpeg, Process};
use super::seek::{Seek, reporting_filter, seconds};
use crate::control::Suspension;
use crate::error::{Error, Result};
use crate::picture::{Lut, Size, Still};
use crate::storage::Scratch;

#[derive(Clone)]
pub(crate) struct StillRequest<'a> {
    pub(crate) path: &'a Path,
    pub(crate) video: &'a Video,
    pub(crate) seek: Seek,
    /// Upright.
    pub(crate) size: Size,
    pub(crate) lut: Option<&'a Lut>,
    /// Whether the file is one frame of that picture, with no container.
    pub(crate) is_lone_keyframe: bool,
    pub(crate) suspension: Suspension,
}

/// A running FFmpeg that gives one picture after another. Dropping it ends it.
pub(crate) struct Pictures {
    process: Process,
    stdout: ChildStdout,
    picture_bytes: usize,
}

impl StillRequest<'_> {
    fn stored_size(&self) -> Size {
        self.size.turned_if(self.video.is_turned())
    }

    fn is_halved(&self) -> bool {
        2 * self.stored_size().width <= self.video.width
    }

    /// What is to be tone-mapped or looked up comes out at 16 bits.
    fn is_deep(&self) -> bool {
        self.video.colour.hdr().is_some() || self.lut.is_some()
    }

    fn output_bytes(&self) -> usize {
        self.size.pixels() * if self.is_deep() { 6 } else { 3 }
    }

    /// What decoding needs, beyond what FFmpeg needs to start.
    pub(crate) fn memory_bytes(video: &Video, size: Size, threads: usize) -> u64 {
        let pixels = u64::from(video.width) * u64::from(video.height);
        pixels * (14 + 6 * threads as u64) + 16 * size.pixels() as u64
    }

    /// The same for this one, on one thread. A decoder that is given one frame holds a third as much.
    pub(crate) fn own_memory_bytes(&self) -> u64 {
        Self::memory_bytes(self.video, self.size, 1) / if self.is_lone_keyframe { 3 } else { 1 }
    }

    /// Adds the options that go before any input of it.
    fn add_opening(&self, call: &mut Call, threads: usize) {
        call.obeying(self.suspension.clone()).options(format!("-threads {threads} -noautorotate"));
        // The header says all that is needed, and looking further would decode a frame twice.
        if matches!(self.video.stream, StreamId::Track(_))
            && matches!(&*self.video.codec, "h264" | "hevc" | "prores")
        {
            call.options("-nofind_stream_info");
        }
    }

    async fn add_input(&self, ffmpeg: &Ffmpeg, call: &mut Call, threads: usize) -> Result<()> {
        self.add_opening(call, threads);
        if self.is_lone_keyframe {
            // No frame depends on it, and the edges of blocks do not outlast halving it.
            call.options(if self.is_halved() { "-skip_loop_filter all" } else { "" });
            call.options(format!("-f {}", self.video.codec)).input(self.path);
            return Ok(());
        }
        ffmpeg.add_decoder_options(call, self.video).await?;
        self.seek.add_jump(call);
        call.part_of_input(self.path, self.seek.bytes.clone().or(readable_part(self.video)));
        Ok(())
    }

    /// Adds all of the output but its name. `choice` is the filters that choose the pictures.
    fn add_output(&self, call: &mut Call, input: usize, choice: &str) {
        let (video, size) = (self.video, self.stored_size());
        let mut shape = Shape::stored(video);
        // One field has enough lines for a small picture, and needs no second frame.
        let is_small = 2 * size.height <= video.height || size.width.max(size.height) <= 480;
        let (deinterlace, field) = match video.field_order {
            FieldOrder::Progressive => ("", ""),
            _ if is_small => {
                shape = shape.of_one_field();
                ("", "field=top,")
            }
            FieldOrder::TopFirst => ("yadif=parity=tff,", ""),
            FieldOrder::BottomFirst => ("yadif=parity=bff,", ""),
        };
        // A lone keyframe becomes a thumbnail, whose JPEG has no use for full chroma.
        let is_coarse = self.is_halved() || self.is_lone_keyframe;
        let method = if is_coarse { "area" } else { "bicubic+full_chroma_int" };
        let (clean, (scale, bars)) = (cleaning_filters(video, false), fit(Some(shape), size));
        let (matrix, format) =
            (matrix_of(video).1, if self.is_deep() { "rgb48le" } else { "rgb24" });
        // It may be only the container that says so.
        let range =
            if self.is_lone_keyframe && video.colour.full_range { ":in_range=pc" } else { "" };
        call.options(format!(
            "-map {input}:{} -vf {deinterlace}{choice}{clean}{field}\
             scale={scale}:flags={method}+accurate_rnd:in_color_matrix={matrix}{range},format={format}{bars}",
            specifier(if self.is_lone_keyframe { StreamId::Index(0) } else { video.stream })
        ));
        // FFmpeg 5.1 adds bars to deep pixels in planes, and would leave them so.
        call.options(format!("-pix_fmt {format} -fps_mode passthrough -threads 1 -f rawvideo"));
    }

    /// Turns FFmpeg's output into an upright Rec.709 picture.
    pub(crate) fn finisher(&self) -> impl Fn(Vec<u8>) -> Still + Clone + Send + use<> {
        let (video, size, lut) = (self.video.clone(), self.stored_size(), self.lut.cloned());
        move |pixels| Still::from_decoder(size, pixels, video.colour, lut.as_ref()).upright(&video)
    }
}

impl Pictures {
    /// The next one's timestamp and pixels, or `None` when FFmpeg gives no more.
    pub(crate) async fn next(&mut self, ffmpeg: &Ffmpeg) -> Result<Option<(i64, Vec<u8>)>> {
        let mut pixels = Vec::with_capacity(self.picture_bytes);
        let mut picture = (&mut self.stdout).take(self.picture_bytes as u64);
        let read = ffmpeg.wait_for(&self.process, picture.read_to_end(&mut pixels)).await?;
        if read.map_err(Error::reading)? < self.picture_bytes {
            return Ok(None);
        }
        let stamp_us = timeout(ffmpeg.patience(Tool::Ffmpeg), self.process.next_stamp_us()).await;
        Ok(stamp_us.map_err(|_| ffmpeg.stuck(Tool::Ffmpeg))?.map(|stamp_us| (stamp_us, pixels)))
    }

    /// Why there was no next one.
    pub(crate) async fn failure(self, ffmpeg: &Ffmpeg, symptom: &str) -> Error {
        match ffmpeg.finish(self.process).await {
            Ok(exit) => ffmpeg.diagnose(&exit, symptom).await,
            Err(error) => error,
        }
    }
}

impl Ffmpeg {
    /// The pictures from a request's on. The caller holds a claim on the budget.
    pub(crate) async fn pictures(
        &self,
        request: &StillRequest<'_>,
        threads: usize,
        priority: Priority,
    ) -> Result<Pictures> {
        let mut call = Call::keeping_timestamps();
        request.add_input(self, call.options("-filter_threads 1"), threads).await?;
        self.start_pictures(call, request, &request.seek.filter(), priority).await
    }

    /// Those that are shown at these seconds of an [abridged](rushes_media::mov::abridged) movie,
    /// which is the file `head` followed by the request's.
    pub(crate) async fn abridged_pictures(
        &self,
        request: &StillRequest<'_>,
        head: &Path,
        times_s: &[u64],
        threads: usize,
        priority: Priority,
    ) -> Result<Pictures> {
        let (mut call, mut video) = (Call::keeping_timestamps(), request.video.clone());
        video.stream = StreamId::Track(1);
        let request = StillRequest { video: &video, ..request.clone() };
        request.add_opening(call.options("-filter_threads 1"), threads);
        self.add_decoder_options(&mut call, &video).await?;
        call.joined_movie(head, request.path);
        let is_due = Vec::from_iter(times_s.iter().map(|time_s| format!("eq(t,{time_s})")));
        self.start_pictures(call, &request, &reporting_filter(&is_due.join("+")), priority).await
    }

    async fn start_pictures(
        &self,
        mut call: Call,
        request: &StillRequest<'_>,
        choice: &str,
        priority: Priority,
    ) -> Result<Pictures> {
        request.add_output(&mut call, 0, choice);
        let (process, _, stdout) = self.start(call.options("pipe:1"), priority).await?;
        rushes_runtime::widen_output_pipe(&stdout);
        Ok(Pictures { process, stdout, picture_bytes: request.output_bytes() })
    }

    /// One picture for each request, from one FFmpeg, as starting it costs more than a keyframe.
    /// Each gives up at the timestamp that goes with it. FFmpeg stops at the first bad input, and a
    /// try alone will say why any is lacking.
    pub(crate) async fn stills(
        &self,
        requests: &[(StillRequest<'_>, Option<i64>)],
        scratch: &Scratch,
        priority: Priority,
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let mut call = Call::keeping_timestamps();
        call.options("-filter_threads 1");
        for (request, _) in requests {
            request.add_input(self, &mut call, 1).await?;
        }
        let mut outputs = Vec::<(PathBuf, usize)>::new();
        for (input, (request, until_us)) in requests.iter().enumerate() {
            let end = until_us.map(|us| format!("trim=end={},", seconds(us))).unwrap_or_default();
            request.add_output(&mut call, input, &(end + &request.seek.filter()));
            let (output, _) = outputs.push_mut((scratch.new_path(), request.output_bytes()));
            call.options("-frames:v 1").file(output);
        }
        let _ = self.capture(&call, 1, priority).await;
        let take = |(output, bytes): (PathBuf, usize)| {
            (fs::read(&output), fs::remove_file(&output)).0.ok().filter(|it| it.len() == bytes)
        };
        Ok(spawn_local_io(move || outputs.into_iter().map(take).collect()).await)
    }
}
