//! Where a camera's own sound lies in a recorder's takes.
//!
//! ```text
//! channels -> Listener -> samples, which the caller stores, and a Recording
//! Recordings of the takes -> Index
//! Recording of a clip -> Search: votes -> candidates -> comparisons -> Hearing
//! ```
//!
//! Long work is done in steps of a few milliseconds, and a search says which samples each needs.

mod choice;
mod comparison;
mod correlation;
mod fit;
mod index;
mod line;
mod mixdown;
mod peaks;
mod recording;
mod search;
mod transform;
mod votes;
mod windows;

pub use self::choice::{Hearing, Match};
pub use self::index::{Index, IndexBuilder};
pub use self::recording::{Listener, Recording, Role, Sample};
pub use self::search::{GUESS_REACH_S, Search, Source};

/// The rate of all the sound here.
pub const SAMPLE_RATE_HZ: usize = 8000;
/// Levels are measured over so many samples.
pub const BLOCK_SAMPLES: usize = 1024;
/// So many samples of each channel are heard at a time.
pub const CHUNK_SAMPLES: usize = 32 * BLOCK_SAMPLES;
/// The most by which two clocks may differ, as a share, with a tenth to spare for measuring it.
pub const MOST_DRIFT: f64 = 1100e-6;

fn seconds(samples: f64) -> f64 {
    samples / SAMPLE_RATE_HZ as f64
}

/// The value that so large a share of them are below, or 0 if there are none.
fn percentile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share) as usize, f32::total_cmp).1
}
