//! The most that a header may claim. Each is far above real footage.

/// Pixels on one side of a picture.
pub const MAX_SIDE_PX: u32 = 32_768;
/// Frames in a clip: four days at 60 frames a second.
pub const MAX_FRAMES: u64 = 20_000_000;
/// Tracks in a file.
pub const MAX_TRACKS: usize = 256;
/// Channels in a sound track.
pub const MAX_CHANNELS: u32 = 1024;
/// Samples a second in a WAV file.
pub const MAX_SAMPLE_RATE_HZ: u32 = 6_144_000;
/// Bytes read of a WAV file's iXML. A longer document is ignored.
pub const MAX_IXML_BYTES: u64 = 1 << 20;
/// Tags in it, likewise.
pub const MAX_IXML_TAGS: usize = 20_000;
/// Samples in a track of subtitles: one a second for eleven days.
pub const MAX_TEXT_SAMPLES: u64 = 1_000_000;
/// Segments in a track's edit list.
pub const MAX_EDITS: u64 = 65_536;
/// Times that an edit starts or ends inside a run of frames. Runs hardly overlap in real footage.
pub const MAX_CUTS: u64 = 16 * MAX_EDITS;
/// Boxes at the top level of a file, which a fragmented recording has two of for each fragment.
pub const MAX_TOP_LEVEL_BOXES: usize = 2_000_000;
/// Boxes directly inside any other box, and chunks in a WAV file.
pub const MAX_CHILD_BOXES: usize = 4096;
/// Levels of boxes inside a box that lacks what it must have.
pub const MAX_BOX_DEPTH: u64 = 16;
/// Numbers in a TIFF tag that is read whole, and so tiles in a DNG frame.
pub const MAX_TAG_NUMBERS: u64 = 65_536;
/// Bytes in a box that is read whole, such as a sample description.
pub const MAX_BOX_BYTES: u64 = 4 << 20;
/// Characters kept of a text tag. Longer text is cut, not refused.
pub const MAX_TEXT_CHARS: usize = 1024;
/// Bytes before an MXF file's first partition, as SMPTE ST 377-1 has it.
pub const MAX_MXF_RUN_IN_BYTES: usize = 65_535;
/// Partitions in an MXF file: one a second for four days.
pub const MAX_MXF_PARTITIONS: u64 = 350_000;
/// Items in an MXF file's metadata.
pub const MAX_MXF_ITEMS: u64 = 100_000;
/// Items passed over in search of an MXF file's first frame, which is then left to a decoder.
pub const MAX_MXF_ITEMS_BEFORE_PICTURE: usize = 1024;
/// Bytes of structural metadata in an MXF file, and bytes in one segment of its index.
pub const MAX_MXF_METADATA_BYTES: u64 = 16 << 20;
/// Properties read of one MXF set. Any more are ignored.
pub const MAX_MXF_PROPERTIES: usize = 256;
/// Packages, tracks and clips in an MXF file, all told.
pub const MAX_MXF_COMPONENTS: u64 = 16_384;
