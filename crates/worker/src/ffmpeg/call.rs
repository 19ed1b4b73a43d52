//! Command lines. A user's text is always an argument of its own, and never part of a filter.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::path::Path;

use rushes_media::{AudioTrack, MisstatedSize, StreamId, Video, has_sound_extension};

use crate::control::Suspension;
use crate::error::{Error, Result};

/// Containers that hold footage. Playlists and scripts, which name other files or addresses, and
/// still images are left out, whatever a file is called.
const CONTAINERS: &str = "mov,mxf,mpegts,mpeg,matroska,avi,asf,dv,flv,gxf,ivf,nut,ogg,rm,wtv,cine,\
                          yuv4mpegpipe,mpegvideo,m4v,h264,hevc";
/// For files that are named as sound. Almost any damaged movie would pass for one of these.
const SOUND_CONTAINERS: &str = "wav,w64,aiff,caf,flac,mp3,aac,ac3,eac3,ogg,mov,matroska,asf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Ffmpeg,
    Ffprobe,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub(super) tool: Tool,
    pub(super) arguments: Vec<OsString>,
    /// The folder to run in.
    pub(super) folder: Option<Box<Path>>,
    pub(super) suspension: Suspension,
}

impl Call {
    pub(crate) fn new(tool: Tool) -> Self {
        let (arguments, folder, suspension) = Default::default();
        let mut call = Self { tool, arguments, folder, suspension };
        call.options("-hide_banner -v error");
        if tool == Tool::Ffmpeg {
            call.options("-nostdin -nostats -y");
        }
        call
    }

    /// An FFmpeg that leaves timestamps as its inputs have them.
    pub(crate) fn keeping_timestamps() -> Self {
        let mut call = Self::new(Tool::Ffmpeg);
        // Two pictures may report the same one.
        call.options("-copyts -v repeat+error");
        call
    }

    /// Has it say on its standard output how far it has got.
    pub(crate) fn reporting_progress(&mut self) -> &mut Self {
        let options = ["-progress", "pipe:1", "-stats_period", "0.2"];
        self.arguments.splice(0..0, options.map(OsString::from));
        self
    }

    /// Has it stand still when its job must, while it is [waited for](super::Ffmpeg::wait_for).
    pub(crate) fn obeying(&mut self, suspension: Suspension) -> &mut Self {
        self.suspension = suspension;
        self
    }

    /// Adds options that we wrote ourselves, split at spaces.
    pub(crate) fn options(&mut self, options: impl AsRef<str>) -> &mut Self {
        self.arguments.extend(options.as_ref().split_whitespace().map(OsString::from));
        self
    }

    pub(crate) fn text(&mut self, option: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.arguments.extend([option.into(), value.as_ref().into()]);
        self
    }

    /// Names one of an output's sound tracks, in both places where programs look.
    pub(crate) fn name_sound_track(&mut self, at: usize, name: &str) {
        for key in ["title", "handler_name"].into_iter().filter(|_| !name.is_empty()) {
            self.text(&format!("-metadata:s:a:{at}"), format!("{key}={name}"));
        }
    }

    pub(crate) fn input(&mut self, path: &Path) -> &mut Self {
        let containers = if has_sound_extension(path) { SOUND_CONTAINERS } else { CONTAINERS };
        self.options(format!("-protocol_whitelist file -format_whitelist {containers} -i"))
            .file(path)
    }

    /// The same for some of a file's bytes, or for all. An end of 0 is the file's.
    pub(crate) fn part_of_input(&mut self, path: &Path, bytes: Option<Range<u64>>) -> &mut Self {
        let Some(bytes) = bytes else { return self.input(path) };
        self.options(format!("-protocol_whitelist subfile,file -format_whitelist {CONTAINERS}"))
            .text("-i", subfile(path, bytes.start, bytes.end))
    }

    /// Adds a movie that is one file followed by another. Both paths [can be joined](can_be_joined).
    pub(super) fn joined_movie(&mut self, head: &Path, rest: &Path) -> &mut Self {
        let address =
            ["concat:file:".as_ref(), head.as_os_str(), "|file:".as_ref(), rest.as_os_str()];
        self.options("-protocol_whitelist concat,file -f mov")
            .text("-i", OsString::from_iter(address))
    }

    /// Adds an input whose sound tracks will be decoded.
    ///
    /// Forcing the decoder does not cure a misstated sample size, as the packets are cut by it too.
    /// FFmpeg is instead given the file in pieces, with the right byte in place of the wrong one.
    pub(crate) fn sound_input(&mut self, path: &Path, tracks: &[AudioTrack]) -> Result<&mut Self> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for track in tracks {
            let Some(MisstatedSize { wrong_at, right_at }) = track.misstated_size else { continue };
            self.text(&format!("-c:{}", specifier(track.stream)), &track.codec);
            pieces.extend([(start, wrong_at), (right_at, right_at + 1)]);
            start = wrong_at + 1;
        }
        if pieces.is_empty() {
            return Ok(self.input(path));
        }
        if !can_be_joined(path) {
            return Err(Error::request(
                "its sound cannot be read from a path with | in it",
                "Rename it",
            ));
        }
        let mut address = OsString::from("concat:");
        for (start, end) in pieces.into_iter().chain([(start, 0)]) {
            address.push(subfile(path, start, end));
            address.push(if end == 0 { "" } else { "|" });
        }
        Ok(self.options("-protocol_whitelist concat,subfile,file -f mov").text("-i", address))
    }

    /// The same for some of a file's bytes, or for all.
    pub(crate) fn part_of_sound_input(
        &mut self,
        path: &Path,
        bytes: Option<Range<u64>>,
        tracks: &[AudioTrack],
    ) -> Result<&mut Self> {
        match bytes {
            Some(_) => Ok(self.part_of_input(path, bytes)),
            None => self.sound_input(path, tracks),
        }
    }

    /// The name by which a filter can read a working file. The call then runs in that file's folder,
    /// whose own path may hold anything.
    pub(crate) fn name_for_filter(&mut self, file: &Path) -> String {
        self.folder = file.parent().map(Into::into);
        file.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// With its protocol named, no colon or dash in a path can be misread.
    pub(crate) fn file(&mut self, path: &Path) -> &mut Self {
        self.arguments.push([OsStr::new("file:"), path.as_os_str()].into_iter().collect());
        self
    }
}

/// Whether a path can be in a list for the `concat` protocol, which has no way to quote.
pub(crate) fn can_be_joined(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().contains(&b'|')
}

fn subfile(path: &Path, start: u64, end: u64) -> OsString {
    let mut address = OsString::from(format!("subfile,,start,{start},end,{end},,:file:"));
    address.push(path);
    address
}

/// The bytes of a picture's file that FFmpeg may be given, if it would refuse the whole.
pub(crate) fn readable_part(video: &Video) -> Option<Range<u64>> {
    video.readable_bytes.map(|end| 0..end)
}

pub(crate) fn specifier(stream: StreamId) -> String {
    match stream {
        StreamId::Track(id) => format!("i:{id}"),
        StreamId::Index(index) => index.to_string(),
    }
}

/// The YUV matrix, as its H.273 code and its name in the `scale` filter. An untagged picture is
/// read as players read it: Rec.709 if it is HD and not JPEG.
pub(crate) fn matrix_of(video: &Video) -> (u8, &'static str) {
    let is_hd = video.width.max(video.height) >= 1280 && video.codec != "mjpeg";
    let guess = if video.colour.hdr().is_some() {
        9
    } else if is_hd {
        1
    } else {
        6
    };
    let code = video.colour.matrix.unwrap_or(guess);
    let name = match code {
        1 => "bt709",
        4 => "fcc",
        7 => "smpte240m",
        9 => "bt2020",
        _ => "bt601",
    };
    (code, name)
}
