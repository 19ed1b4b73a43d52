//! Edit proxies: what is asked for, where each goes, how much room they need, and their jobs.

mod automatic;
mod drive;
mod estimate;
mod failure;
mod job;
mod labels;
mod layout;
mod outdated;
mod place;
mod plan;
mod queued;
mod request;

pub(crate) use self::automatic::{AutomaticProxies, queue_automatic_proxies};
pub(crate) use self::drive::{absence_of, mount_point_for};
pub use self::estimate::{ClipGroup, DiskEstimate, ProxyEstimate};
pub(crate) use self::failure::obstacle_at;
pub(crate) use self::job::ProxyHandler;
pub use self::job::{MadeProxy, ProxyOutcome};
pub(crate) use self::layout::name_of;
pub(crate) use self::layout::relinking_proxy;
pub(crate) use self::outdated::is_outdated;
pub use self::plan::ProxyPlan;
pub(crate) use self::plan::plan_proxies;
pub(crate) use self::queued::QueuedClips;
pub use self::request::{Editor, LutChoice, ProxyRequest};
