//! A transformer's layer, with normalisation before each of its two parts.

use std::io;

use super::attention::Attention;
use super::linear::Linear;
use super::norm::LayerNorm;
use super::rows::Rows;
use super::scope::Scope;

pub(crate) type Activation = fn(&mut [f32]);

pub(crate) struct FeedForward {
    norm: LayerNorm,
    widen: Linear,
    activation: Activation,
    narrow: Linear,
}

impl FeedForward {
    pub(crate) fn load(
        scope: &Scope<'_>,
        [norm, widen, narrow]: [&str; 3],
        epsilon: f32,
        activation: Activation,
    ) -> io::Result<Self> {
        Ok(Self {
            norm: LayerNorm::load(&scope.at(norm), epsilon)?,
            widen: Linear::load(&scope.at(widen))?,
            activation,
            narrow: Linear::load(&scope.at(narrow))?,
        })
    }

    /// Adds its output, times a factor, to its input.
    pub(crate) fn add_to(&self, rows: Rows, factor: f32) -> Rows {
        let wide = self.widen.apply_then(&self.norm.apply(&rows), self.activation);
        rows.plus(factor, &self.narrow.apply(&wide))
    }
}

/// How one model's layers differ from another's.
pub(crate) struct LayerNames {
    pub(crate) attention_norm: &'static str,
    pub(crate) feed_forward: [&'static str; 3],
    pub(crate) epsilon: f32,
    pub(crate) activation: Activation,
}

pub(crate) struct Layer {
    norm: LayerNorm,
    attention: Attention,
    pub(crate) feed_forward: FeedForward,
}

impl Layer {
    pub(crate) fn load(scope: &Scope<'_>, names: &LayerNames) -> io::Result<Self> {
        let &LayerNames { attention_norm, feed_forward, epsilon, activation } = names;
        Ok(Self {
            norm: LayerNorm::load(&scope.at(attention_norm), epsilon)?,
            attention: Attention::load(&scope.at("self_attn"), "out_proj")?,
            feed_forward: FeedForward::load(scope, feed_forward, epsilon, activation)?,
        })
    }

    pub(crate) fn apply(&self, rows: Rows) -> Rows {
        let mut earlier = Rows::zeros(0, rows.width);
        self.feed_forward.add_to(self.attend(rows, &mut earlier), 1.0)
    }

    /// Its first part alone. The rows attend to each other and to those of `earlier` calls.
    pub(crate) fn attend(&self, rows: Rows, earlier: &mut Rows) -> Rows {
        let normal = self.norm.apply(&rows);
        earlier.values.extend(&normal.values);
        rows.plus(1.0, &self.attention.apply(&normal, &self.attention.source(earlier)))
    }
}
