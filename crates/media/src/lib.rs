//! What Rushes knows about a clip, and the readers that learn it from a file's header.
//!
//! Nothing here is async or opens a file: readers take any `Read + Seek`. They read only the parts
//! they need, and every length that a file dictates is checked against [`limits`].
//! [`read_header`] picks the reader for a file.

#![forbid(unsafe_code)]

mod avchd;
mod bytes;
pub mod cards;
mod chapters;
mod clock;
mod codec;
mod colour;
mod created;
pub mod dng;
mod editor;
mod envelope;
mod error;
mod header;
mod identity;
pub mod limits;
mod metadata;
pub mod mov;
pub mod mxf;
mod names;
mod position;
mod proxy;
pub mod r3d;
mod ratio;
mod recording;
mod sony;
mod time_of_day;
mod timecode;
mod timeline;
pub mod wav;
mod window;
mod xml;

pub use avchd::read_recording_data;
pub use chapters::Chapter;
pub use colour::{Colour, Hdr};
pub use created::Created;
pub use editor::Editor;
pub use envelope::is_cut_short;
pub use error::Error;
pub use header::{Coverage, Header, read_header};
pub use identity::{Checksum, Content, FileStamp, Fingerprint, Volume, is_same_time};
pub use metadata::{
    AudioTrack, FieldOrder, FixedFrames, Metadata, MisstatedSize, StreamId, TakePart, Video,
    camera_name,
};
pub use names::{has_sound_extension, has_video_extension, is_housekeeping};
pub use position::Position;
pub use proxy::{ProxyFile, ProxyMark, ProxyVariant};
pub use ratio::{Rate, Ratio};
pub use recording::{Recording, SampleStamp};
pub use sony::read_clip_xml;
pub use time_of_day::TimeOfDay;
pub use timecode::{Timecode, TimecodeOrigin};
pub use timeline::Timeline;

type Result<T, E = Error> = std::result::Result<T, E>;
