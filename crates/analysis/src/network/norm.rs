//! Layer normalisation.

use std::io;

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::rows::Rows;
use super::scope::Scope;

pub(crate) struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub(crate) fn load(scope: &Scope<'_>, epsilon: f32) -> io::Result<Self> {
        Ok(Self { scale: scope.values("weight")?, bias: scope.values("bias")?, epsilon })
    }

    pub(crate) fn apply(&self, input: &Rows) -> Rows {
        input.clone().map(|_, row| {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        })
    }
}
