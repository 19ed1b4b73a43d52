//! What this FFmpeg can do, learnt by having it try.

use std::ops::Range;
use std::path::Path;

use rushes_media::AudioTrack;
use rushes_runtime::Priority;

use super::call::{Call, Tool, specifier};
use super::hardware::{CANDIDATES, Hardware};
use super::process::Ffmpeg;
use crate::error::{Error, ErrorKind, Result};

pub(crate) const DRAWTEXT: &str = "drawtext=font=monospace";
const INSTALL_DRAWTEXT: &str = "Leave out the burn-in, or set RUSHES_FFMPEG to an FFmpeg with the \
    drawtext filter. Homebrew's ffmpeg has none: run `brew install ffmpeg-full`, and name \
    $(brew --prefix ffmpeg-full)/bin/ffmpeg";
const TRIAL_FRAMES: usize = 15;
const TRIAL_BITS_A_SECOND: u64 = 1_000_000;

impl Ffmpeg {
    /// What a tool prints for an option such as `-version`.
    pub(crate) async fn ask(&self, tool: Tool, option: &str) -> Result<String> {
        let (output, _) =
            self.capture(Call::new(tool).options(option), 1 << 20, Priority::Background).await?;
        Ok(String::from_utf8_lossy(&output).into())
    }

    /// Has a tool do a trivial job, with an option that FFmpeg gained in 5.1.
    pub(crate) async fn check_tool(&self, tool: Tool) -> Result<()> {
        let check = async {
            let mut call = Call::new(tool);
            call.options("-f lavfi -i color=s=16x16:d=0.04").options(match tool {
                Tool::Ffmpeg => "-fps_mode passthrough -f framecrc pipe:1",
                Tool::Ffprobe => "-show_entries stream=width,height -of csv=p=0:s=x",
            });
            let (output, exit) = self.capture(&call, 4096, Priority::Background).await?;
            let works = exit.status.success() && String::from_utf8_lossy(&output).contains("16x16");
            works.then_some(()).ok_or_else(|| self.unusable(tool, exit.summary()))
        };
        self.capabilities.tools_work[tool as usize].get_or_try_init(|| check).await.copied()
    }

    /// Many builds of FFmpeg lack the filter, and many servers lack fonts.
    pub(crate) async fn check_burn_in(&self) -> Result<()> {
        let check = async {
            self.check_tool(Tool::Ffmpeg).await?;
            let mut call = Call::new(Tool::Ffmpeg);
            call.options("-f lavfi -i color=s=32x32:d=0.04 -f rawvideo -pix_fmt gray");
            call.options(format!("-vf {DRAWTEXT}:text=8:fontsize=24:fontcolor=white pipe:1"));
            let (picture, exit) = self.capture(&call, 4096, Priority::Background).await?;
            if exit.status.success() && picture.iter().any(|&level| level > 128) {
                return Ok(());
            }
            let (program, summary) = (self.program(Tool::Ffmpeg).display(), exit.summary());
            let remedy = match summary.contains("No such filter") {
                true => INSTALL_DRAWTEXT,
                false => "Install a font, and an FFmpeg that was built with fontconfig",
            };
            let cause = format!("FFmpeg ({program}) cannot draw text ({summary})");
            Err(Error::new(ErrorKind::Setup, cause, remedy))
        };
        self.capabilities.draws_text.get_or_try_init(|| check).await.copied()
    }

    /// Whether it applies a container's crop, and so has the option that says not to.
    pub(super) async fn crops_by_container(&self) -> Result<bool> {
        let options = "-apply_cropping codec -f lavfi -i color=s=16x16:d=0.04 -f framecrc pipe:1";
        let ask = || self.prints(options, "16x16");
        self.capabilities.crops_by_container.get_or_try_init(ask).await.copied()
    }

    pub(super) async fn has_libvpx(&self) -> Result<bool> {
        let ask = || self.prints("-h decoder=libvpx-vp9", "Decoder libvpx-vp9");
        self.capabilities.has_libvpx.get_or_try_init(ask).await.copied()
    }

    async fn prints(&self, options: &str, words: &str) -> Result<bool> {
        let mut call = Call::new(Tool::Ffmpeg);
        let (output, _) = self.capture(call.options(options), 4096, Priority::Interactive).await?;
        Ok(String::from_utf8_lossy(&output).contains(words))
    }

    /// The first that passes a trial, which is held once.
    pub(crate) async fn hardware_encoder(&self) -> Option<Hardware> {
        let find = || async {
            for hardware in CANDIDATES {
                if self.passes_trial(hardware).await {
                    return Some(hardware);
                }
            }
            None
        };
        *self.capabilities.hardware_encoder.get_or_init(find).await
    }

    async fn passes_trial(&self, hardware: Hardware) -> bool {
        let mut call = Call::new(Tool::Ffmpeg);
        call.options(format!("-f lavfi -i testsrc2=s=640x360:r=25 -frames:v {TRIAL_FRAMES}"));
        call.options(format!("-vf format=yuv420p{}", hardware.upload));
        call.options(hardware.options(TRIAL_BITS_A_SECOND)).options("-f framecrc pipe:1");
        self.capture(&call, 1 << 16, Priority::Background).await.is_ok_and(|(report, exit)| {
            let packets = report.split(|&byte| byte == b'\n').filter(|it| it.starts_with(b"0,"));
            exit.status.success() && packets.count() == TRIAL_FRAMES
        })
    }

    pub(crate) async fn can_decode(
        &self,
        input: &Path,
        bytes: Option<Range<u64>>,
        track: &AudioTrack,
        priority: Priority,
    ) -> Result<bool> {
        let mut call = Call::new(Tool::Ffmpeg);
        call.options("-threads 1").part_of_sound_input(
            input,
            bytes,
            std::slice::from_ref(track),
        )?;
        call.options(format!("-map 0:{} -frames:a 1 -f s16le pipe:1", specifier(track.stream)));
        Ok(!self.capture(&call, 1, priority).await?.0.is_empty())
    }
}
