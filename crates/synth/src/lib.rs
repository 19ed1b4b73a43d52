//! Synthetic footage for the demo, the tests and the benchmarks. Its API is not for other programs.

#![forbid(unsafe_code)]

mod demo;
mod movie;
mod raw;
mod scene;

pub use demo::write_demo;
pub use movie::{RawMovie, distinct_copy};
pub use raw::{encoding, shoot};
pub use scene::Scene;
