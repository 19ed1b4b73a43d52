//! The layers that the models are made of, on rten's kernels.
//!
//! They use the threads of the current Rayon pool.

mod attention;
mod linear;
mod norm;
mod rows;
mod scope;
mod transformer;

pub(crate) use attention::{Attention, attend, scores};
pub(crate) use linear::Linear;
pub(crate) use norm::LayerNorm;
pub(crate) use rows::Rows;
pub(crate) use scope::{SCALES, Scope};
pub(crate) use transformer::{FeedForward, Layer, LayerNames};
