//! What people add to the catalog: clips' logs, changes to them, and saved searches.

mod changes;
mod draft;
mod edit;
mod log;
mod searches;

pub use self::changes::{Change, Direction};
pub(crate) use self::changes::{inherit, log_column};
pub use self::edit::Edit;
pub use self::log::{Log, Mark};
pub use self::searches::SavedSearch;
