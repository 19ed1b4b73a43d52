//! The arguments of `render` and `trim`.

use std::path::PathBuf;

use clap::Args;
use rushes_engine::{Editor, ExportFormat, SoundChoice};

use super::{BurnInOptions, CutChoice, Decoding, Json};

#[derive(Args)]
pub(crate) struct Render {
    #[command(flatten)]
    pub(crate) choice: CutChoice,
    /// The MP4 file to write. It replaces only an earlier render
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
    /// Its width and height, as in 1280x720 [default: the shape that runs longest, up to HD]
    #[arg(long, value_parser = size, value_name = "WxH")]
    pub(crate) size: Option<[u32; 2]>,
    /// One rate for all of it, which repeats or drops frames [default: each clip's own]
    #[arg(long, value_name = "RATE")]
    pub(crate) fps: Option<String>,
    /// A .cube file to bake in, or none [default: each clip's own]
    #[arg(long, value_name = "CUBE")]
    pub(crate) lut: Option<PathBuf>,
    /// camera, or the synced sound's mix or tracks
    #[arg(long, default_value = "mix", value_name = "WHICH")]
    pub(crate) sound: SoundChoice,
    #[command(flatten)]
    pub(crate) burn_in: BurnInOptions,
    #[command(flatten)]
    pub(super) decoding: Decoding,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
pub(crate) struct Trim {
    #[command(flatten)]
    pub(crate) choice: CutChoice,
    /// The folder to write them in
    #[arg(long, value_name = "DIR")]
    pub(crate) out: PathBuf,
    /// Frames to add at each end, as far as a clip has them
    #[arg(long, default_value = "0", value_name = "FRAMES")]
    pub(crate) handles: u32,
    /// camera, or the synced sound's mix or tracks
    #[arg(long, default_value = "camera", value_name = "WHICH")]
    pub(crate) sound: SoundChoice,
    /// Also write a timeline that points at them: fcpxml, xmeml (for Premiere), otio, edl or ale
    #[arg(long, value_name = "FORMAT")]
    pub(crate) timeline: Option<ExportFormat>,
    /// That timeline's name [default: the string-out's, the collection's, or Selects]
    #[arg(long, requires = "timeline")]
    pub(crate) title: Option<String>,
    /// The editor that will read it: resolve, premiere or fcp
    #[arg(long = "for", value_name = "EDITOR", requires = "timeline")]
    pub(crate) editor: Option<Editor>,
    #[command(flatten)]
    pub(crate) format: Json,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    size.ok_or("write it as WIDTHxHEIGHT, such as 1280x720")
}
