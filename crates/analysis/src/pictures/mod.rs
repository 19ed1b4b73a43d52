//! Pictures and their descriptions as vectors of length 1, by SigLIP 2.

mod cut_off;
mod siglip;
mod text;
pub(crate) mod tokenizer;

pub use cut_off::{LEAST_LIKENESS, SAME_MOMENT, least_score};
pub use siglip::{PictureEncoder, SIDE_PX};
pub use text::TextEncoder;
