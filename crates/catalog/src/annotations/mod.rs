//! What people add to the catalog: clips' logs, changes to them, string-outs and saved searches.

mod changes;
mod correct;
mod corrections;
mod draft;
mod edit;
mod inheritance;
mod log;
mod merge;
mod pair;
mod pairing;
mod parts;
mod pinned;
mod searches;
pub(crate) mod string_outs;

pub use self::changes::{Change, Direction};
pub(crate) use self::changes::{log_column, read_log};
pub use self::corrections::{ClipLabels, Correction};
pub use self::edit::Edit;
pub(crate) use self::inheritance::{
    follow_parts, inherit, inherit_favouring, note_shared, stop_holding,
};
pub use self::log::{Log, Mark};
pub use self::merge::{Effect, LogEntry};
pub use self::pair::{Certainty, SoundPair, SyncMethod};
pub use self::pairing::Pairing;
pub(crate) use self::pairing::hand_over_pictures;
pub use self::searches::SavedSearch;
