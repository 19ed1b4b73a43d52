//! Attention with several heads.

use std::io;
use std::ops::Range;

use rayon::prelude::*;
use rten_gemm::GemmInputB;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::linear::{Linear, multiply};
use super::rows::Rows;
use super::scope::Scope;

/// The width of a head in SigLIP and in Whisper.
const HEAD_WIDTH: usize = 64;

/// The columns that one head works on.
pub(crate) type Head = Range<usize>;

pub(crate) struct Attention {
    pub(crate) query: Linear,
    pub(crate) key: Linear,
    pub(crate) value: Linear,
    pub(crate) output: Linear,
}

impl Attention {
    pub(crate) fn load(scope: &Scope<'_>, output: &str) -> io::Result<Self> {
        let load = |name| Linear::load(&scope.at(name));
        let (query, key, value) = (load("q_proj")?, load("k_proj")?, load("v_proj")?);
        Ok(Self { query, key, value, output: load(output)? })
    }

    /// The keys and the values of some rows.
    pub(crate) fn source(&self, rows: &Rows) -> [Rows; 2] {
        [self.key.apply(rows), self.value.apply(rows)]
    }

    /// What each row that is `asking` takes from a [source](Self::source).
    pub(crate) fn apply(&self, asking: &Rows, [keys, values]: &[Rows; 2]) -> Rows {
        let queries = self.query.apply(asking);
        let score = |head| scores(&queries, keys, 0..keys.count(), head);
        self.output.apply(&attend(values, HEAD_WIDTH, score))
    }
}

/// How well each query agrees with each of some keys.
pub(crate) fn scores(queries: &Rows, keys: &Rows, key_rows: Range<usize>, head: Head) -> Rows {
    let (factor, keys) = ((head.len() as f32).sqrt().recip(), keys.block(key_rows, head.clone()));
    multiply(
        queries.block(0..queries.count(), head),
        GemmInputB::Unpacked(keys.transposed()),
        factor,
    )
}

/// Averages the values for each head, weighted by the softmax of its scores.
pub(crate) fn attend(
    values: &Rows,
    head_width: usize,
    score: impl Fn(Head) -> Rows + Sync,
) -> Rows {
    let average = |start| {
        let head = start..start + head_width;
        let weights = score(head.clone()).map(|_, row| _ = Softmax::new_mut(row).dispatch());
        multiply(weights.matrix(), GemmInputB::Unpacked(values.block(0..values.count(), head)), 1.0)
    };
    let heads: Vec<Rows> =
        (0..values.width).into_par_iter().step_by(head_width).map(average).collect();
    Rows::zeros(heads[0].count(), values.width).map(|index, row| {
        for (columns, head) in row.chunks_mut(head_width).zip(&heads) {
            columns.copy_from_slice(head.row(index));
        }
    })
}
