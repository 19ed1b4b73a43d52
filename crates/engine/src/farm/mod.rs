//! The farm: proxies and analyses on other machines. `docs/developers/farm.md` says how it works.

mod amending;
mod asking;
mod checks;
mod following;
mod machine;
mod pieces;
mod roster;
mod session;
mod set_up;
mod status;

pub(crate) use self::asking::{Done, Errand, Round, done_by_farm};
pub use self::machine::{WorkerNews, WorkerOptions};
pub(crate) use self::pieces::stored_stretch;
pub(crate) use self::session::Farm;
pub use self::set_up::ServerFolder;
pub use self::status::{FarmStatus, FarmWorker};
pub(crate) use self::status::{Snapshot, TakenJob};
