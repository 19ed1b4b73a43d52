//! How close two vectors must be, as cosines. `docs/developers/models.md` says how these were chosen.

/// For a picture to be like another.
pub const LEAST_LIKENESS: f32 = 0.72;
/// For a sample to belong to the moment before it.
pub const SAME_MOMENT: f32 = 0.96;

/// For a picture to fit a description. It rises with their number, as the best chance match does, but
/// stays below what a good match scores.
pub fn least_score(vectors_in_library: u64) -> f32 {
    (0.17 - 0.135 * (vectors_in_library as f32).powf(-0.25)).max(0.12)
}
