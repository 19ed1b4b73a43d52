//! SigLIP's towers, and the one for pictures (arXiv 2303.15343 and 2502.14786).

use std::io;

use rten_simd::SimdUnaryOp;
use rten_vecmath::ApproxGelu;

use crate::network::{Attention, FeedForward, Layer, LayerNames, LayerNorm, Linear, Rows, Scope};
use crate::tensors::Tensors;

/// The width and the height of the pictures that it takes.
pub const SIDE_PX: usize = 224;
const PATCH_PX: usize = 16;
const EPSILON: f32 = 1e-6;
const NAMES: LayerNames = LayerNames {
    attention_norm: "layer_norm1",
    feed_forward: ["layer_norm2", "mlp.fc1", "mlp.fc2"],
    epsilon: EPSILON,
    activation: |row| ApproxGelu {}.map_mut(row),
};

pub(super) struct Tower {
    pub(super) positions: Rows,
    layers: Vec<Layer>,
    norm: LayerNorm,
}

impl Tower {
    pub(super) fn load(scope: &Scope<'_>, norm: &str) -> io::Result<Self> {
        Ok(Self {
            positions: scope.rows("embeddings.position_embedding.weight")?,
            layers: scope.at("encoder").layers(|layer| Layer::load(layer, &NAMES))?,
            norm: LayerNorm::load(&scope.at(norm), EPSILON)?,
        })
    }

    pub(super) fn apply(&self, embedded: Rows) -> Rows {
        let placed = embedded.plus(1.0, &self.positions);
        self.norm.apply(&self.layers.iter().fold(placed, |rows, layer| layer.apply(rows)))
    }
}

/// The same direction, at length 1.
pub(super) fn unit(Rows { values, .. }: Rows) -> Rows {
    let length = values.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    Rows::one(values.into_iter().map(|it| it / length).collect())
}

/// Makes vectors of pictures.
pub struct PictureEncoder {
    patches: Linear,
    tower: Tower,
    /// The one query, which gathers the patches into one row.
    probe: Rows,
    gather: Attention,
    feed_forward: FeedForward,
}

impl PictureEncoder {
    /// From a prepared model.
    pub fn load(tensors: &Tensors) -> io::Result<Self> {
        let scope = Scope::of(tensors, "vision_model");
        let (head, probe) = (scope.at("head"), scope.rows("head.probe")?);
        let projection = |third: usize| {
            let rows = third * probe.width..(third + 1) * probe.width;
            let bias = head.some_rows("attention.in_proj_bias", rows.clone())?.values;
            io::Result::Ok(Linear::new(
                &head.some_rows("attention.in_proj_weight", rows)?,
                Some(bias),
            ))
        };
        let (query, key, value) = (projection(0)?, projection(1)?, projection(2)?);
        let names = ["layernorm", "mlp.fc1", "mlp.fc2"];
        Ok(Self {
            patches: Linear::load(&scope.at("embeddings.patch_embedding"))?,
            tower: Tower::load(&scope, "post_layernorm")?,
            gather: Attention {
                query,
                key,
                value,
                output: Linear::load(&head.at("attention.out_proj"))?,
            },
            feed_forward: FeedForward::load(&head, names, EPSILON, NAMES.activation)?,
            probe,
        })
    }

    /// Takes rows of red, green and blue bytes.
    pub fn encode(&self, rgb: &[u8; 3 * SIDE_PX * SIDE_PX]) -> Vec<f32> {
        const ACROSS: usize = SIDE_PX / PATCH_PX;
        let patches = Rows::zeros(ACROSS * ACROSS, 3 * PATCH_PX * PATCH_PX).map(|patch, values| {
            let (left, top) = (patch % ACROSS * PATCH_PX, patch / ACROSS * PATCH_PX);
            for (at, value) in values.iter_mut().enumerate() {
                let (colour, y, x) =
                    (at / PATCH_PX / PATCH_PX, at / PATCH_PX % PATCH_PX, at % PATCH_PX);
                *value =
                    f32::from(rgb[3 * ((top + y) * SIDE_PX + left + x) + colour]) / 127.5 - 1.0;
            }
        });
        let seen = self.tower.apply(self.patches.apply(&patches));
        unit(
            self.feed_forward
                .add_to(self.gather.apply(&self.probe, &self.gather.source(&seen)), 1.0),
        )
        .values
    }
}
