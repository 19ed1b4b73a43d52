//! Edit proxies: what is asked for, where each goes, how much room they need, and their jobs.

mod automatic;
mod estimate;
mod failure;
mod job;
mod place;
mod request;

pub(crate) use self::automatic::{AutomaticProxies, queue_automatic_proxies};
pub use self::estimate::{DiskEstimate, ProxyEstimate};
pub(crate) use self::job::ProxyHandler;
pub use self::job::{MadeProxy, ProxyOutcome};
pub use self::request::{Editor, LutChoice, ProxyRequest};
