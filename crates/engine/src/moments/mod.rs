//! Finding moments by what is said or seen, and showing them.

mod finding;
mod found;
mod like;
mod picture;

pub use self::found::{FoundMoment, FoundMoments};
pub use self::picture::MomentPicture;
