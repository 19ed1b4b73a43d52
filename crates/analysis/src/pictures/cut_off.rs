//! How close two vectors must be, as cosines.

/// For a picture to be like another.
pub const LEAST_LIKENESS: f32 = 0.7;
/// For a sample to belong to the moment before it.
pub const SAME_MOMENT: f32 = 0.96;

/// For a picture to fit a description. It rises with their number, as the best chance match does.
pub fn least_score(vectors_in_library: u64) -> f32 {
    0.105 + 0.004 * (vectors_in_library as f32 / 100.0).max(1.0).log10()
}
