//! Synthetic footage for the demo, the tests and the benchmarks. Its API is not for other programs.

#![forbid(unsafe_code)]

mod broadcast_wav;
pub mod day;
mod demo;
mod dng;
pub mod hostile;
mod models;
mod movie;
mod raw;
mod red;
mod scene;
mod shared;
mod voice;

pub use broadcast_wav::{BroadcastWav, riff_chunk};
pub use demo::write_demo;
pub use dng::Dng;
pub use models::{TINY_WORDS, tiny_models, tiny_models_named};
pub use movie::{RawMovie, distinct_copy};
pub use raw::{encoding, shoot};
pub use red::{red_one, red_picture, red_two};
pub use scene::Scene;
pub use shared::shared;
pub use voice::voice;
