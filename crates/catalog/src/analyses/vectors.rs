//! A vector in a byte a value.

/// More than any model gives.
pub(crate) const MAX_DIMENSIONS: usize = 4096;
/// Sums that are kept apart can be worked out side by side.
const LANES: usize = 16;

/// A scale as four bytes, little-endian, and then each value as a signed multiple of it.
#[derive(Clone, Debug)]
pub(crate) struct Quantised(pub(crate) Vec<u8>);

impl Quantised {
    pub(super) fn of(vector: &[f32]) -> Self {
        let finite = || vector.iter().map(|&value| if value.is_finite() { value } else { 0.0 });
        let scale = finite().map(f32::abs).fold(f32::MIN_POSITIVE, f32::max) / 127.0;
        let values = finite().map(|value| ((value / scale).round() as i8).cast_unsigned());
        Self(scale.to_le_bytes().into_iter().chain(values).collect())
    }

    pub(crate) fn values(&self) -> Vec<f32> {
        let (scale, values) = split(&self.0);
        values.iter().map(|value| f32::from(value.cast_signed()) * scale).collect()
    }
}

fn split(bytes: &[u8]) -> (f32, &[u8]) {
    bytes.split_first_chunk().map_or((0.0, &[]), |(scale, rest)| (f32::from_le_bytes(*scale), rest))
}

/// The dot product of a [`Quantised`]'s bytes and a vector.
pub(crate) fn dot(quantised: &[u8], vector: &[f32]) -> f32 {
    let (scale, values) = split(quantised);
    let product = |(a, b): (&u8, &f32)| f32::from(a.cast_signed()) * b;
    let (a, b) = (values.as_chunks::<LANES>(), vector.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.0.iter().zip(b.0) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, pair)| *sum += product(pair));
    }
    scale * sums.into_iter().chain(a.1.iter().zip(b.1).map(product)).sum::<f32>()
}
