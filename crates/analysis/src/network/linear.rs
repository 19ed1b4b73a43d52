//! Multiplying rows by a matrix of weights, in floats or in bytes.

use std::io;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, MatrixLayout};
use rten_vecmath::MinMax;

use super::rows::Rows;
use super::scope::{SCALES, Scope};

const SHAPES_AGREE: &str = "a layer's input has the width of its weights";

pub(crate) struct Linear {
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    Floats(PackedBMatrix<f32>),
    /// With a scale for each output.
    Bytes(PackedBMatrix<i8>, Vec<f32>),
}

impl Linear {
    /// `weights` has a row for each output.
    pub(crate) fn new(weights: &Rows, bias: Option<Vec<f32>>) -> Self {
        let packed = GemmExecutor::<f32>::new().prepack_b(weights.matrix().transposed());
        let bias = bias.unwrap_or_else(|| vec![0.0; weights.count()]);
        Self { weights: Weights::Floats(packed), bias }
    }

    pub(crate) fn load(scope: &Scope<'_>) -> io::Result<Self> {
        Self::load_named(scope, "weight", "bias")
    }

    pub(crate) fn load_named(scope: &Scope<'_>, weights: &str, bias: &str) -> io::Result<Self> {
        let bias = scope.has(bias).then(|| scope.values(bias)).transpose()?;
        let scales = format!("{weights}{SCALES}");
        if !scope.has(&scales) {
            return Ok(Self::new(&scope.rows(weights)?, bias));
        }
        let steps = scope.tensors.read(&scope.name(weights))?;
        Ok(Self::quantised(&steps, scope.values(&scales)?, bias))
    }

    fn quantised(steps: &[i8], scales: Vec<f32>, bias: Option<Vec<f32>>) -> Self {
        let matrix = Matrix::from_data([scales.len(), steps.len() / scales.len()], steps);
        let packed = GemmExecutor::<u8, i8, i32>::new().prepack_b(matrix.transposed());
        let bias = bias.unwrap_or_else(|| vec![0.0; scales.len()]);
        Self { weights: Weights::Bytes(packed, scales), bias }
    }

    pub(crate) fn apply(&self, input: &Rows) -> Rows {
        self.apply_then(input, |_| ())
    }

    /// `finish` changes each row of the output while it is still in the cache.
    pub(crate) fn apply_then(&self, input: &Rows, finish: impl Fn(&mut [f32]) + Sync) -> Rows {
        match &self.weights {
            Weights::Floats(weights) => multiply(input.matrix(), GemmInputB::Packed(weights), 1.0)
                .map(|_, row| {
                    row.iter_mut().zip(&self.bias).for_each(|(value, bias)| *value += bias);
                    finish(row);
                }),
            Weights::Bytes(weights, scales) => {
                let (sums, row_scales) = multiply_bytes(input, weights);
                // The floats take the place of the sums, which have the same size.
                Rows { width: scales.len(), values: bytemuck::cast_vec(sums) }.map(|index, row| {
                    let row_scale = row_scales[index];
                    for ((value, scale), bias) in row.iter_mut().zip(scales).zip(&self.bias) {
                        *value = value.to_bits().cast_signed() as f32 * row_scale * scale + bias;
                    }
                    finish(row);
                })
            }
        }
    }
}

pub(super) fn multiply(left: Matrix<'_>, right: GemmInputB<'_, f32>, factor: f32) -> Rows {
    let mut product = Rows::zeros(left.rows(), right.cols());
    let options = GemmOptions { alpha: factor, ..GemmOptions::default() };
    GemmExecutor::<f32>::new()
        .gemm(&mut product.values, GemmInputA::Unpacked(left), right, options)
        .expect(SHAPES_AGREE);
    product
}

/// The sums, and what each row of them is to be multiplied by. Every row of the input has its own
/// scale, as a few have values hundreds of times the size of the others'.
fn multiply_bytes(input: &Rows, weights: &PackedBMatrix<i8>) -> (Vec<i32>, Vec<f32>) {
    let mut bytes = vec![0; input.values.len()];
    let rows = input.values.par_chunks(input.width).zip(bytes.par_chunks_mut(input.width));
    let (scales, zero_points): (Vec<_>, Vec<_>) =
        rows.with_min_len(16).map(|(row, bytes)| quantise(row, bytes)).unzip();

    let mut sums = vec![0; input.count() * weights.cols()];
    let left = GemmInputA::Unpacked(Matrix::from_data([input.count(), input.width], &bytes[..]));
    let a_quant = Some(QuantParams { zero_point: &zero_points });
    let options = GemmOptions { a_quant, ..GemmOptions::default() };
    GemmExecutor::<u8, i8, i32>::new()
        .gemm(&mut sums, left, GemmInputB::Packed(weights), options)
        .expect(SHAPES_AGREE);
    (sums, scales)
}

/// Spreads a row's range over a byte. Gives the size of a step, and the byte that stands for zero.
fn quantise(row: &[f32], bytes: &mut [u8]) -> (f32, u8) {
    /// Added to a small float, this leaves it rounded in the lowest bits. Unlike a cast, it vectorises.
    const ROUNDER: f32 = (1 << 23) as f32;
    let (least, most) = MinMax::new(row).dispatch();
    let (least, most) = (least.min(0.0), most.max(0.0));
    // A step is left over, so that rounding the zero point pushes neither end out of the byte.
    let step = ((most - least) / 254.0).max(f32::MIN_POSITIVE);
    let (zero_point, inverse) = ((-least / step).ceil(), step.recip());
    for (byte, value) in bytes.iter_mut().zip(row) {
        *byte = (value * inverse + (zero_point + ROUNDER)).to_bits() as u8;
    }
    (step, zero_point as u8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn case() -> impl Strategy<Value = (usize, Vec<f32>, Vec<i8>)> {
        (1..20usize, 1..70usize, 1..40usize, -3..4i32).prop_flat_map(
            |(rows, width, outputs, size)| {
                let value = (-0.3..1.0f32).prop_map(move |it| it * 10f32.powi(size));
                let steps = prop::collection::vec(-63..=63i8, outputs * width);
                (Just(width), prop::collection::vec(value, rows * width), steps)
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn both_kinds_of_weight_give_the_plain_product((width, values, steps) in case()) {
            let (input, outputs) = (Rows { width, values }, steps.len() / width);
            let weights = Rows { width, values: steps.iter().map(|&it| f32::from(it) / 2.0).collect() };
            let bias = Vec::from_iter((0..outputs).map(|it| it as f32 / 1000.0));
            let floats = Linear::new(&weights, Some(bias.clone())).apply(&input);
            let bytes = Linear::quantised(&steps, vec![0.5; outputs], Some(bias.clone())).apply(&input);
            for (index, row) in input.iter().enumerate() {
                let half_step = row.iter().fold(0.0, |most, it| it.abs().max(most)) / 254.0;
                for (output, weights) in weights.iter().enumerate() {
                    let plain = row.iter().zip(weights).map(|(a, b)| a * b).sum::<f32>() + bias[output];
                    let slack = half_step * weights.iter().map(|it| it.abs()).sum::<f32>();
                    prop_assert!((floats.row(index)[output] - plain).abs() <= slack / 100.0 + 1e-7);
                    prop_assert!((bytes.row(index)[output] - plain).abs() <= slack + 1e-7);
                }
            }
        }
    }
}
