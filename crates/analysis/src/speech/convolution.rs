//! Convolutions over a grid of instants by bands, with a row of channels for each cell.

use std::io;

use crate::network::{Rows, Scope};

/// A kernel's size and its step, as instants and bands. The grid is padded with half a kernel of zeros.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub(super) size: [usize; 2],
    pub(super) step: usize,
}

impl Kernel {
    fn output_cells(self, input: &Rows, bands: usize) -> usize {
        (input.count() / bands).div_ceil(self.step) * bands.div_ceil(self.step)
    }

    /// Each tap of one output that is inside the grid, with the channels under it.
    fn taps(
        self,
        input: &Rows,
        bands: usize,
        cell: usize,
    ) -> impl Iterator<Item = (usize, &[f32])> {
        let (Self { size: [length, height], step }, output_bands) =
            (self, bands.div_ceil(self.step));
        (0..length * height).filter_map(move |tap| {
            let instant = (cell / output_bands * step + tap / height).checked_sub(length / 2)?;
            let band = (cell % output_bands * step + tap % height).checked_sub(height / 2)?;
            let under = instant * bands + band;
            (band < bands && under < input.count()).then(|| (tap, input.row(under)))
        })
    }

    /// For each output, all that it is made from, by channel and then by tap. A linear layer then does
    /// the convolution.
    pub(super) fn patches(self, input: &Rows, bands: usize) -> Rows {
        let taps = self.size[0] * self.size[1];
        Rows::zeros(self.output_cells(input, bands), input.width * taps).map(|cell, patch| {
            for (tap, channels) in self.taps(input, bands, cell) {
                patch[tap..]
                    .iter_mut()
                    .step_by(taps)
                    .zip(channels)
                    .for_each(|(to, from)| *to = *from);
            }
        })
    }
}

/// A convolution of each channel by itself.
pub(super) struct Depthwise {
    kernel: Kernel,
    /// A row for each tap.
    weights: Rows,
    bias: Vec<f32>,
}

impl Depthwise {
    pub(super) fn load(scope: &Scope<'_>, kernel: Kernel) -> io::Result<Self> {
        Ok(Self {
            kernel,
            weights: scope.rows("weight")?.transposed(),
            bias: scope.values("bias")?,
        })
    }

    /// One along time alone, with the batch normalisation that follows it folded in.
    pub(super) fn load_normalised(scope: &Scope<'_>, norm: &Scope<'_>) -> io::Result<Self> {
        const EPSILON: f32 = 1e-5;
        let (mut weights, mut bias) = (scope.rows("weight")?, norm.values("bias")?);
        let [gain, mean, variance] =
            ["weight", "running_mean", "running_var"].map(|it| norm.values(it));
        let (gain, mean, variance) = (gain?, mean?, variance?);
        for (channel, taps) in weights.iter_mut().enumerate() {
            let factor = gain[channel] / (variance[channel] + EPSILON).sqrt();
            taps.iter_mut().for_each(|tap| *tap *= factor);
            bias[channel] -= mean[channel] * factor;
        }
        Ok(Self {
            kernel: Kernel { size: [weights.width, 1], step: 1 },
            weights: weights.transposed(),
            bias,
        })
    }

    pub(super) fn apply(&self, input: &Rows, bands: usize) -> Rows {
        Rows::zeros(self.kernel.output_cells(input, bands), input.width).map(|cell, sums| {
            sums.copy_from_slice(&self.bias);
            for (tap, channels) in self.kernel.taps(input, bands, cell) {
                for ((sum, value), weight) in
                    sums.iter_mut().zip(channels).zip(self.weights.row(tap))
                {
                    *sum += value * weight;
                }
            }
        })
    }
}
