//! What a scan asks of the catalog, and what it tells it.

mod adoption;
mod arrivals;
mod known;
mod links;
mod merge;
mod missing;
mod reading;
mod record;
mod rescue;
mod store;
mod succession;
mod twins;

pub use self::arrivals::{Arrival, MovedCopy};
pub use self::known::{EarlierFile, KnownFile, Sighting};
pub use self::merge::Leftovers;
pub use self::reading::{Finding, Reading};
pub use self::store::Doubt;
