//! Pictures from footage: single frames, previews and RAW mosaics.

mod footage;
mod mosaic;
mod preview;
mod raw;
mod recent;

pub use self::footage::{Footage, FrameRequest, save_frame};
pub(crate) use self::footage::{Inputs, picture_of};
pub use self::mosaic::{MosaicSink, decode_mosaic};
pub use self::preview::Preview;
pub(crate) use self::raw::{
    Extent, INSTALL_REDLINE, Playback, find_redline, gpu_memory_bytes, is_raw, open_gpu,
    raw_memory_bytes,
};
pub use self::recent::RecentFootage;
