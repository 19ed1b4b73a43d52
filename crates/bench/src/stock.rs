//! The programs and footage that are measured.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use rushes_media::{has_video_extension, mov};
use rushes_raw::Pattern;
use rushes_synth::{RawMovie, Scene, distinct_copy, encoding, shoot};

use crate::measure::run;

pub(crate) const FRAME_SIZE: (usize, usize) = (4096, 2160);

/// The light of a scene with grain, by column and row.
pub(crate) fn landscape() -> impl Fn(usize, usize) -> [f32; 3] {
    let scene = Scene(3);
    let columns = scene.render(FRAME_SIZE.0, FRAME_SIZE.1);
    move |x, y| {
        let grain = (scene.chance(x as u32, y as u32) - 0.5) * 0.06;
        columns[x][y].map(|light| light + grain * light.sqrt())
    }
}

pub(crate) fn video_files_in(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![root.canonicalize()?], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() { &mut folders } else { &mut files }.push(path);
        }
    }
    files.retain(|file| has_video_extension(file));
    files.sort();
    Ok(files)
}

pub(crate) struct Stock {
    folder: tempfile::TempDir,
    rushes: PathBuf,
    ffmpeg9: PathBuf,
    clip: Option<PathBuf>,
    footage: Option<PathBuf>,
}

/// Compressed 4K frames, and what to call them.
pub(crate) struct RawFrames {
    pub(crate) name: String,
    pub(crate) frames: Vec<Vec<u8>>,
}

impl Stock {
    pub(crate) fn new(
        ffmpeg9: PathBuf,
        clip: Option<PathBuf>,
        footage: Option<PathBuf>,
    ) -> Result<Self> {
        let rushes = std::env::current_exe()?.with_file_name("rushes");
        Ok(Self { folder: tempfile::tempdir()?, rushes, ffmpeg9, clip, footage })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn program(&self) -> &Path {
        &self.rushes
    }

    /// A path in the working folder, with nothing at it.
    pub(crate) fn fresh(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        let _ = fs::remove_dir_all(&path);
        path
    }

    /// Rushes, with a new library.
    pub(crate) fn rushes(&self, line: &str) -> Command {
        let mut command = self.command(&self.rushes, line);
        command.env("RUSHES_LIBRARY", self.fresh("library"));
        command
    }

    /// Downloads them if they are not there.
    pub(crate) fn install_models(&self) -> Result<()> {
        run(self.command(&self.rushes, "models install").stderr(Stdio::inherit())).map(drop)
    }

    pub(crate) fn ffmpeg9(&self, line: &str) -> Command {
        self.command(&self.ffmpeg9, &format!("-v error -y {line}"))
    }

    pub(crate) fn peer_version(&self) -> Result<String> {
        let output = Command::new(&self.ffmpeg9).arg("-version").output()?.stdout;
        Ok(format!("FFmpeg {}", String::from_utf8_lossy(&output).split(' ').nth(2).unwrap_or("?")))
    }

    /// Rushes encodes with the same FFmpeg as the peer.
    pub(crate) fn with_ffmpeg9(&self, mut rushes: Command) -> Command {
        rushes.env("RUSHES_FFMPEG", &self.ffmpeg9);
        rushes
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(line.split_whitespace()).current_dir(self.folder.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// The footage's folder and its video files.
    pub(crate) fn footage(&self) -> Result<(PathBuf, Vec<PathBuf>)> {
        let root = self.footage.clone().unwrap_or_else(|| self.folder.path().join("demo"));
        if self.footage.is_none() {
            run(self.rushes("demo").arg(&root))?;
        }
        Ok((root.canonicalize()?, video_files_in(&root)?))
    }

    /// Fills a folder with `count` distinct clips, copied in turn from these movies.
    pub(crate) fn many_clips(&self, name: &str, movies: &[Vec<u8>], count: u32) -> Result<PathBuf> {
        ensure!(!movies.is_empty(), "there is no whole MOV or MP4 clip to copy");
        let root = self.fresh(name);
        for (number, movie) in (0..count).zip(movies.iter().cycle()) {
            let card = root.join(format!("Day {:02}/A{:03}", number / 2000, number / 200));
            fs::create_dir_all(&card)?;
            fs::write(
                card.join(format!("A001C{number:06}_260613.mov")),
                distinct_copy(movie, number),
            )?;
        }
        Ok(root)
    }

    /// A one-frame H.264 movie of under 4 KB.
    pub(crate) fn tiny_movie(&self) -> Result<Vec<u8>> {
        run(&mut self.command(
            "ffmpeg",
            "-y -f lavfi -i color=s=64x36:d=0.04 -timecode 01:00:00:00 tiny.mov",
        ))?;
        Ok(fs::read(self.folder.path().join("tiny.mov"))?)
    }

    /// The user's clip, if there is one, and a landscape with grain at another bit rate.
    pub(crate) fn raw_frames(&self) -> Result<Vec<RawFrames>> {
        let mut all = Vec::new();
        if let Some(path) = &self.clip {
            let movie = fs::read(path)?;
            let places = mov::frame_places(std::io::Cursor::new(&movie))?;
            let frames = places
                .iter()
                .take(24)
                .filter_map(|it| movie.get(it.bytes.start as usize..it.bytes.end as usize));
            all.push((
                path.file_stem().unwrap_or_default().to_string_lossy().into(),
                frames.map(Vec::from).collect(),
            ));
        }
        let mut encoding = encoding(FRAME_SIZE.0, FRAME_SIZE.1, Pattern::Rggb);
        encoding.quantiser = 20;
        all.push(("landscape".into(), vec![shoot(&encoding, landscape())?]));
        let label = |(name, frames): (String, Vec<Vec<u8>>)| RawFrames {
            name: format!("{name} ({:.1} MB a frame)", frames[0].len() as f64 / 1e6),
            frames,
        };
        Ok(all.into_iter().map(label).collect())
    }

    pub(crate) fn raw_clip(&self, name: &str, raw: &RawFrames, frames: u32) -> Result<()> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(RawMovie::new(raw.frames.clone(), frames).write(&path)?)
    }
}
