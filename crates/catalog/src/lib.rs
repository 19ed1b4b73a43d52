//! The Rushes catalog: SQLite storage and search.
//!
//! A *clip* is content, known by its fingerprint. A *location* is where one copy of it lies: a
//! path inside a *source*, which is a folder that the user added, on a *volume*.
//!
//! Every call blocks. Several processes may use one catalog at once.

#![forbid(unsafe_code)]

mod analyses;
mod annotations;
pub mod checks;
mod clips;
mod columns;
mod connection;
mod deprecated;
mod error;
mod file;
mod formats;
mod ids;
mod in_place;
pub mod jobs;
mod luts;
mod moments;
mod moves;
mod named_copy;
mod opening;
mod paths;
mod presence;
mod proxies;
mod queue;
mod refusal;
mod removal;
mod scans;
mod search;
mod sources;
mod states;
mod status;
mod text;
mod thumbnails;
mod unwritable;
mod verdict;

pub use analyses::{AnalysisKind, SeenMoment, Stretch, TakeTime, Word};
pub use analyses::{MAX_CORRECTION_BYTES, Transcript, TranscriptSource};
pub use annotations::string_outs::{
    Entry, Gap, MOST_ENTRIES, NewEntry, StringOut, StringOutChange, StringOutEdit,
};
pub use annotations::{Certainty, ClipLabels, Correction, Pairing, SoundPair, SyncMethod};
pub use annotations::{Change, Direction, Edit, Effect, Log, LogEntry, Mark, SavedSearch};
pub use clips::{Clip, Location, LostCopy, SyncedSound, Thumbnail};
pub use connection::Catalog;
pub use error::Error;
pub use formats::FORMAT_VERSION;
pub use ids::{ClipId, DriveId, EntryId, LocationId, LutId, SourceId, StringOutId};
pub use luts::LutLabel;
pub use moments::{Moment, MomentIndex, MomentPage, MomentSearch, PictureCounts, Probe};
pub use moves::Move;
pub use named_copy::NamedCopy;
pub use proxies::Proxy;
pub use refusal::StringOutRefusal;
pub use removal::{Losses, Unwanted};
pub use rushes_media::{FileStamp, Fingerprint, Volume};
pub use scans::{
    Arrival, Doubt, EarlierFile, Finding, KnownFile, Leftovers, MovedCopy, Reading, Sighting,
};
pub use search::{
    ClipList, DriveSafety, FacetValue, Facets, FolderCount, Hold, Index, Page, Phrase, Query,
    QueryError, Selection, Sort, SortKey, Sought, Totals,
};
pub use sources::{Drive, Landmark, Source};
pub use status::Status;
pub use text::find_named;
pub use verdict::{CopyCheck, Verdict};
