//! What is decoded from footage: frames, previews, filmstrips, waveforms and RAW mosaics.

mod channels;
mod chunks;
mod filmstrip;
mod footage;
mod index;
mod mix;
mod mosaic;
mod preview;
mod raw;
mod recent;
mod recorder_mix;
mod samples;
mod sound_files;
mod subtitle_tracks;
mod warm;
mod waveform;

pub use self::chunks::Chunks;
pub use self::filmstrip::{Tile, filmstrip};
pub(crate) use self::footage::{Decoding, Inputs, Run, picture_of};
pub use self::footage::{Footage, FrameRequest, save_frame};
pub(crate) use self::index::Cue;
pub use self::index::{FrameIndex, IndexFile};
pub use self::mix::{MOST_CHANNELS, Sounding};
pub(crate) use self::mix::{SAMPLE_RATE_HZ, Tracks, stereo_gains};
pub use self::mosaic::{MosaicSink, decode_mosaic};
pub use self::preview::{Preview, PreviewRequest};
pub(crate) use self::raw::{
    Extent, INSTALL_REDLINE, Playback, find_redline, gpu_memory_bytes, is_raw, open_gpu,
    raw_memory_bytes,
};
pub use self::recent::RecentFootage;
pub(crate) use self::samples::{Sampler, Samples};
pub use self::sound_files::{SoundFiles, SyncedSound};
pub use self::subtitle_tracks::subtitle_tracks;
pub(crate) use self::waveform::amplitude_of;
pub use self::waveform::waveform;
