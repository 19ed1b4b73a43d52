//! ffprobe's list of a picture's packets, or of its decoded frames, a line at a time.

use std::path::Path;

use rushes_media::Video;
use rushes_runtime::Priority;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::ChildStdout;
use tokio::time::timeout;

use super::call::{Call, Tool, specifier};
use super::process::{Ffmpeg, Process};
use crate::error::{Error, Result};

/// Far beyond any clock, and far enough from overflow to add and subtract.
const MOST_SECONDS: f64 = 2e9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Listed {
    /// In stored order. It costs a read of the file.
    Packets,
    /// In the order shown. It costs a decode as well.
    Frames,
}

/// A packet or a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    /// When it is shown or, for a packet that does not say, when it is decoded.
    pub(crate) stamp_us: Option<i64>,
    pub(crate) decoded_us: Option<i64>,
    pub(crate) duration_us: Option<i64>,
    pub(crate) offset: Option<u64>,
    /// A frame's width and height.
    pub(crate) size_px: [u32; 2],
    pub(crate) is_keyframe: bool,
    /// It is decoded and not shown, as an edit list asks.
    pub(crate) is_hidden: bool,
}

/// Dropping it ends its ffprobe.
pub(crate) struct Listing<'a> {
    ffmpeg: &'a Ffmpeg,
    process: Option<Process>,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split('|');
        fields.next().filter(|section| ["packet", "frame"].contains(section))?;
        let micros = |text: &str| {
            let seconds = text.parse().ok().filter(|it: &f64| it.abs() < MOST_SECONDS)?;
            Some((seconds * 1e6).round() as i64)
        };
        let mut entry = Self::default();
        for (name, value) in fields.filter_map(|field| field.split_once('=')) {
            match name {
                "pts_time" | "best_effort_timestamp_time" => entry.stamp_us = micros(value),
                "dts_time" => entry.decoded_us = micros(value),
                "duration_time" => entry.duration_us = micros(value),
                "pos" | "pkt_pos" => entry.offset = value.parse().ok(),
                "width" => entry.size_px[0] = value.parse().unwrap_or(0),
                "height" => entry.size_px[1] = value.parse().unwrap_or(0),
                "key_frame" => entry.is_keyframe = value == "1",
                "flags" => {
                    (entry.is_keyframe, entry.is_hidden) =
                        (value.contains('K'), value.contains('D'));
                }
                _ => {}
            }
        }
        Some(Self { stamp_us: entry.stamp_us.or(entry.decoded_us), ..entry })
    }
}

impl Ffmpeg {
    /// Lists a picture to its end, or as far as its first so many packets go. The caller holds a
    /// claim on the budget.
    pub(crate) async fn list(
        &self,
        (path, video): (&Path, &Video),
        listed: Listed,
        packets: Option<usize>,
        priority: Priority,
    ) -> Result<Listing<'_>> {
        let mut call = Call::new(Tool::Ffprobe);
        call.options(format!("-select_streams {} -of compact", specifier(video.stream)));
        call.options(match listed {
            Listed::Packets => "-show_entries packet=pts_time,dts_time,duration_time,pos,flags",
            // Nobody looks at the pictures.
            Listed::Frames => {
                "-threads 2 -skip_loop_filter all \
                 -show_entries frame=key_frame,best_effort_timestamp_time,pkt_pos,width,height"
            }
        });
        call.options(packets.map(|it| format!("-read_intervals %+#{it}")).unwrap_or_default());
        let (process, _, stdout) = self.start(call.input(path), priority).await?;
        Ok(Listing { ffmpeg: self, process: Some(process), lines: BufReader::new(stdout).lines() })
    }
}

impl Listing<'_> {
    /// `None` only at the end of the list: one that is broken off is an error.
    pub(crate) async fn next(&mut self) -> Result<Option<Entry>> {
        // ffprobe writes a few dozen lines at once, so it may be at work and silent for a while.
        let (ffmpeg, patience) = (self.ffmpeg, self.ffmpeg.patience(Tool::Ffmpeg));
        let read = async {
            while let Some(line) = self.lines.next_line().await.map_err(Error::reading)? {
                if let Some(entry) = Entry::parse(&line) {
                    return Ok(Some(entry));
                }
            }
            let Some(process) = self.process.take() else { return Ok(None) };
            match process.finish().await? {
                exit if exit.status.success() && !exit.lost_its_input() => Ok(None),
                exit => Err(ffmpeg.diagnose(&exit, "its frames cannot be listed").await),
            }
        };
        timeout(patience, read).await.map_err(|_| ffmpeg.stuck(Tool::Ffmpeg))?
    }

    pub(crate) async fn collect(mut self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        while let Some(entry) = self.next().await? {
            entries.push(entry);
        }
        Ok(entries)
    }
}
