//! Parakeet's encoder, a FastConformer (arXiv 2305.05084): sound to a row for each 80 ms.

use std::io;

use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Silu};

use super::convolution::{Depthwise, Kernel};
use super::spectrum::{HOP_SAMPLES, MelSpectrum, WINDOW_SAMPLES};
use crate::network::{Attention, FeedForward, LayerNorm, Linear, Rows, Scope, attend, scores};
use crate::tensors::Tensors;

/// The sound that one row of the output stands for.
pub(super) const ROW_SAMPLES: usize = 8 * HOP_SAMPLES;
const BANDS: usize = 128;
const HALVING: Kernel = Kernel { size: [3, 3], step: 2 };
const EPSILON: f32 = 1e-5;

pub(super) fn relu(row: &mut [f32]) {
    row.iter_mut().for_each(|value| *value = value.max(0.0));
}

fn silu(row: &mut [f32]) {
    Silu {}.map_mut(row);
}

pub(super) struct Conformer {
    spectrum: MelSpectrum,
    subsampling: Subsampling,
    blocks: Vec<Block>,
}

impl Conformer {
    pub(super) fn load(tensors: &Tensors, most_samples: usize) -> io::Result<Self> {
        let (scope, width) = (
            Scope::of(tensors, "encoder"),
            tensors.rows_and_width("encoder.subsampling.linear.weight")?.0,
        );
        let distances = distances(most_samples.div_ceil(ROW_SAMPLES), width);
        Ok(Self {
            spectrum: MelSpectrum::new(WINDOW_SAMPLES - 1, 512, BANDS),
            subsampling: Subsampling::load(&scope.at("subsampling"))?,
            blocks: scope.layers(|block| Block::load(block, &distances))?,
        })
    }

    pub(super) fn apply(&self, samples: &[f32]) -> Rows {
        let rows = self.subsampling.apply(&self.features(samples));
        self.blocks.iter().fold(rows, |rows, block| block.apply(rows))
    }

    /// The logarithm of each band's power, with a mean of 0 and a deviation of 1 over the whole.
    fn features(&self, samples: &[f32]) -> Rows {
        const PRE_EMPHASIS: f32 = 0.97;
        const LEAST_POWER: f32 = 1.0 / (1 << 24) as f32;
        let before = [0.0].iter().chain(samples);
        let bright =
            Vec::from_iter(samples.iter().zip(before).map(|(now, then)| now - PRE_EMPHASIS * then));
        let bands = self.spectrum.powers(&bright).transposed().map(|_, band| {
            band.iter_mut().for_each(|it| *it = (*it + LEAST_POWER).ln());
            let mean = band.iter().sum::<f32>() / band.len() as f32;
            let variance =
                band.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / (band.len() - 1) as f32;
            band.iter_mut().for_each(|it| *it = (*it - mean) / (variance.sqrt() + EPSILON));
        });
        bands.transposed()
    }
}

/// Halves time and frequency three times.
struct Subsampling {
    first: Linear,
    later: [(Depthwise, Linear); 2],
    output: Linear,
}

impl Subsampling {
    fn load(scope: &Scope<'_>) -> io::Result<Self> {
        let layer = |number: usize| scope.at(&format!("layers.{number}"));
        let pair = |at| {
            io::Result::Ok((Depthwise::load(&layer(at), HALVING)?, Linear::load(&layer(at + 1))?))
        };
        Ok(Self {
            first: Linear::load(&layer(0))?,
            later: [pair(2)?, pair(5)?],
            output: Linear::load(&scope.at("linear"))?,
        })
    }

    fn apply(&self, features: &Rows) -> Rows {
        let cells = Rows { width: 1, values: features.values.clone() };
        let (mut cells, mut bands) =
            (self.first.apply_then(&HALVING.patches(&cells, BANDS), relu), BANDS / 2);
        for (depthwise, pointwise) in &self.later {
            (cells, bands) =
                (pointwise.apply_then(&depthwise.apply(&cells, bands), relu), bands / 2);
        }
        let instants =
            Rows::zeros(cells.count() / bands, bands * cells.width).map(|instant, row| {
                for (at, value) in row.iter_mut().enumerate() {
                    *value = cells.row(instant * bands + at % bands)[at / bands];
                }
            });
        self.output.apply(&instants)
    }
}

/// Sines and cosines of each distance between two of `count` rows, from `count - 1` down to its negative.
fn distances(count: usize, width: usize) -> Rows {
    Rows::zeros(2 * count - 1, width).map(|index, row| {
        let distance = (count - 1) as f32 - index as f32;
        for (at, [sine, cosine]) in row.as_chunks_mut().0.iter_mut().enumerate() {
            (*sine, *cosine) =
                (distance / 10_000f32.powf((2 * at) as f32 / width as f32)).sin_cos();
        }
    })
}

struct Block {
    feed_forwards: [FeedForward; 2],
    attention: RelativeAttention,
    convolution: Convolution,
    norm: LayerNorm,
}

impl Block {
    fn load(scope: &Scope<'_>, distances: &Rows) -> io::Result<Self> {
        let feed_forward = |name: &str| {
            let names =
                [format!("norm_{name}"), format!("{name}.linear1"), format!("{name}.linear2")];
            FeedForward::load(scope, names.each_ref().map(String::as_str), EPSILON, silu)
        };
        Ok(Self {
            feed_forwards: [feed_forward("feed_forward1")?, feed_forward("feed_forward2")?],
            attention: RelativeAttention::load(scope, distances)?,
            convolution: Convolution::load(scope)?,
            norm: LayerNorm::load(&scope.at("norm_out"), EPSILON)?,
        })
    }

    fn apply(&self, rows: Rows) -> Rows {
        let [first, second] = &self.feed_forwards;
        let rows = self.convolution.add_to(self.attention.add_to(first.add_to(rows, 0.5)));
        self.norm.apply(&second.add_to(rows, 0.5))
    }
}

/// Attention that scores the distance between two rows as well as their content (arXiv 1901.02860).
struct RelativeAttention {
    norm: LayerNorm,
    projections: Attention,
    /// Added to the queries, with a row for each head.
    content_bias: Rows,
    distance_bias: Rows,
    /// They do not depend on the sound, so they are made once.
    distance_keys: Rows,
}

impl RelativeAttention {
    fn load(block: &Scope<'_>, distances: &Rows) -> io::Result<Self> {
        let scope = block.at("self_attn");
        Ok(Self {
            norm: LayerNorm::load(&block.at("norm_self_att"), EPSILON)?,
            projections: Attention::load(&scope, "o_proj")?,
            content_bias: scope.rows("bias_u")?,
            distance_bias: scope.rows("bias_v")?,
            distance_keys: Linear::load(&scope.at("relative_k_proj"))?.apply(distances),
        })
    }

    fn add_to(&self, rows: Rows) -> Rows {
        let (Attention { query, key, value, output }, normal) =
            (&self.projections, self.norm.apply(&rows));
        let (queries, keys, count) = (query.apply(&normal), key.apply(&normal), rows.count());
        let [of_content, of_distance] = [&self.content_bias, &self.distance_bias].map(|bias| {
            queries
                .clone()
                .map(|_, row| row.iter_mut().zip(&bias.values).for_each(|(it, bias)| *it += bias))
        });
        let no_distance = self.distance_keys.count() / 2;
        let distances = no_distance + 1 - count..no_distance + count;
        let heard = attend(&value.apply(&normal), self.content_bias.width, |head| {
            let by_distance =
                scores(&of_distance, &self.distance_keys, distances.clone(), head.clone());
            scores(&of_content, &keys, 0..count, head).map(|index, row| {
                let from_here = &by_distance.row(index)[count - 1 - index..];
                row.iter_mut().zip(from_here).for_each(|(score, more)| *score += more);
            })
        });
        rows.plus(1.0, &output.apply(&heard))
    }
}

struct Convolution {
    norm: LayerNorm,
    widen: Linear,
    depthwise: Depthwise,
    output: Linear,
}

impl Convolution {
    fn load(block: &Scope<'_>) -> io::Result<Self> {
        let scope = block.at("conv");
        Ok(Self {
            norm: LayerNorm::load(&block.at("norm_conv"), EPSILON)?,
            widen: Linear::load(&scope.at("pointwise_conv1"))?,
            depthwise: Depthwise::load_normalised(&scope.at("depthwise_conv"), &scope.at("norm"))?,
            output: Linear::load(&scope.at("pointwise_conv2"))?,
        })
    }

    fn add_to(&self, rows: Rows) -> Rows {
        // The second half of each row is a gate on the first.
        let width = rows.width;
        let wide = self
            .widen
            .apply_then(&self.norm.apply(&rows), |row| Sigmoid {}.map_mut(&mut row[width..]));
        let gated = Rows::zeros(rows.count(), width).map(|index, row| {
            let (values, gates) = wide.row(index).split_at(width);
            row.iter_mut()
                .zip(values)
                .zip(gates)
                .for_each(|((it, value), gate)| *it = value * gate);
        });
        let mixed = self.depthwise.apply(&gated, 1).map(|_, row| silu(row));
        rows.plus(1.0, &self.output.apply(&mixed))
    }
}
