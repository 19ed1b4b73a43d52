//! Finding moments by what is said or seen.
//!
//! Both searches are one pass over memory: the letters of every transcript, or a sketch of every
//! vector. Only what that finds is read from the tables. Each is loaded when it is first searched.

mod echoes;
mod following;
mod found;
mod index;
mod passages;
mod phrase;
mod rescoring;
mod sketches;
mod spoken;
#[cfg(test)]
mod tests;

pub use self::found::{Moment, MomentPage, MomentSearch, Probe};
pub use self::index::{MomentIndex, PictureCounts};
