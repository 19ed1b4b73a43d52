//! Tiny models of the real ones' architectures, with weights that are set so that tests can predict them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use rushes_analysis::models::{ModelKind, prepare};
use rushes_analysis::tensors::TensorWriter;
use serde_json::{Value, json};

/// What the tiny model for speech says, round and round, a word each 0.32 s wherever there is a voice.
pub const TINY_WORDS: [&str; 8] = ["one", "two", "three", "four", "five", "six", "seven", "eight"];
/// What the tiny model for pictures can be asked for. It sees a picture's mean colour.
const COLOURS: [(&str, [f32; 3]); 6] = [
    ("red", [1.0, -1.0, -1.0]),
    ("green", [-1.0, 1.0, -1.0]),
    ("blue", [-1.0, -1.0, 1.0]),
    ("yellow", [1.0, 1.0, -1.0]),
    ("cyan", [-1.0, 1.0, 1.0]),
    ("magenta", [1.0, -1.0, 1.0]),
];
const PICTURE_WIDTH: usize = 64;
const SPEECH_WIDTH: usize = TINY_WORDS.len();

/// Installs both in a folder.
pub fn tiny_models(folder: &Path) -> io::Result<()> {
    tiny_models_named(folder, "tiny")
}

/// The same under another id, as a later release's would have.
pub fn tiny_models_named(folder: &Path, id: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for kind in ModelKind::ALL {
        let published = tempfile::tempdir()?;
        let files =
            ["model.safetensors", "tokenizer.json"].map(|name| (name, published.path().join(name)));
        let mut weights = Weights(TensorWriter::new(File::create(&files[0].1)?, id)?);
        let tokenizer = match kind {
            ModelKind::Pictures => weights.vision().and_then(|()| weights.text())?,
            ModelKind::Speech => weights
                .conformer()
                .and_then(|()| weights.whisper())
                .and_then(|()| weights.transducer())?,
        };
        weights.0.finish()?;
        fs::write(&files[1].1, json!({ "model": tokenizer }).to_string())?;
        prepare(kind, id, &files, &folder.join(kind.file_name()), &mut |_| Ok(()))?;
    }
    Ok(())
}

/// A row of the picture model holds red, green, blue and a constant, then their negatives so that its
/// mean is 0, and so on. Gives which of the four a column has, and its sign.
fn meaning(column: usize) -> (usize, f32) {
    (column % 4, if column % 8 < 4 { 1.0 } else { -1.0 })
}

fn when(condition: bool, value: f32) -> f32 {
    if condition { value } else { 0.0 }
}

struct Weights(TensorWriter<File>);

impl Weights {
    fn matrix(
        &mut self,
        name: &str,
        [rows, width]: [usize; 2],
        value: impl Fn(usize, usize) -> f32,
    ) -> io::Result<()> {
        self.0.append(
            name,
            &[width],
            &Vec::from_iter((0..rows * width).map(|at| value(at / width, at % width))),
        )
    }

    fn vector(
        &mut self,
        name: &str,
        length: usize,
        value: impl Fn(usize) -> f32,
    ) -> io::Result<()> {
        self.0.append(name, &[], &Vec::from_iter((0..length).map(value)))
    }

    /// Layers that multiply by a factor.
    fn linears(
        &mut self,
        scope: &str,
        names: &[&str],
        shape: [usize; 2],
        factor: f32,
    ) -> io::Result<()> {
        names.iter().try_for_each(|name| {
            self.matrix(&format!("{scope}.{name}.weight"), shape, |row, column| {
                when(row == column, factor)
            })
        })
    }

    fn norms(&mut self, scope: &str, names: &[&str], width: usize) -> io::Result<()> {
        names.iter().try_for_each(|name| {
            self.vector(&format!("{scope}.{name}.weight"), width, |_| 1.0)?;
            self.vector(&format!("{scope}.{name}.bias"), width, |_| 0.0)
        })
    }

    /// One layer, which adds the mean of all rows to each.
    fn tower(&mut self, scope: &str, rows: usize, last_norm: &str) -> io::Result<()> {
        let (layer, square) = (format!("{scope}.encoder.layers.0"), [PICTURE_WIDTH; 2]);
        self.linears(scope, &["embeddings.position_embedding"], [rows, PICTURE_WIDTH], 0.0)?;
        self.linears(
            &layer,
            &["self_attn.q_proj", "self_attn.k_proj", "mlp.fc1", "mlp.fc2"],
            square,
            0.0,
        )?;
        self.linears(&layer, &["self_attn.v_proj", "self_attn.out_proj"], square, 1.0)?;
        self.norms(&layer, &["layer_norm1", "layer_norm2"], PICTURE_WIDTH)?;
        self.norms(scope, &[last_norm], PICTURE_WIDTH)
    }

    fn vision(&mut self) -> io::Result<()> {
        const WIDTH: usize = PICTURE_WIDTH;
        let (patches, head) = ("vision_model.embeddings.patch_embedding", "vision_model.head");
        self.matrix(&format!("{patches}.weight"), [WIDTH, 3 * 256], |row, at| {
            when(meaning(row).0 == at / 256, meaning(row).1 / 256.0)
        })?;
        self.vector(&format!("{patches}.bias"), WIDTH, |row| {
            when(meaning(row).0 == 3, meaning(row).1)
        })?;
        self.tower("vision_model", 14 * 14, "post_layernorm")?;
        self.matrix(&format!("{head}.probe"), [1, WIDTH], |_, _| 0.0)?;
        self.matrix(&format!("{head}.attention.in_proj_weight"), [3 * WIDTH, WIDTH], |row, at| {
            when(row == 2 * WIDTH + at, 1.0)
        })?;
        self.vector(&format!("{head}.attention.in_proj_bias"), 3 * WIDTH, |_| 0.0)?;
        self.linears(head, &["attention.out_proj"], [WIDTH; 2], 1.0)?;
        self.linears(head, &["mlp.fc1", "mlp.fc2"], [WIDTH; 2], 0.0)?;
        self.norms(head, &["layernorm"], WIDTH)
    }

    /// Gives its tokenizer, which builds each colour's name a letter at a time.
    fn text(&mut self) -> io::Result<Value> {
        let (mut pieces, mut merges) =
            (Vec::from(["<pad>", "<eos>", "▁"].map(String::from)), Vec::new());
        pieces.extend(('a'..='z').map(String::from));
        // "green" goes first, or "re" would be merged inside it.
        for (name, _) in COLOURS.iter().rev() {
            for length in 2..=name.len() {
                merges.push([&name[..length - 1], &name[length - 1..length]]);
                pieces.push(name[..length].into());
            }
        }
        let embedding = |token: usize, column| {
            let colour =
                COLOURS.iter().find(|(name, _)| *name == pieces[token]).map(|(_, rgb)| rgb);
            colour
                .and_then(|rgb| rgb.get(meaning(column).0))
                .map_or(0.0, |it| it * meaning(column).1)
        };
        self.matrix(
            "text_model.embeddings.token_embedding.weight",
            [pieces.len(), PICTURE_WIDTH],
            embedding,
        )?;
        self.tower("text_model", 64, "final_layer_norm")?;
        self.linears("text_model", &["head"], [PICTURE_WIDTH; 2], 1.0)?;
        // It takes enough off every score that a colour does not find its neighbours.
        self.vector("text_model.head.bias", PICTURE_WIDTH, |at| {
            when(meaning(at).0 == 3, -2.4 * meaning(at).1)
        })?;
        Ok(json!({ "vocab": BTreeMap::from_iter(pieces.iter().zip(0..)), "merges": merges }))
    }

    /// It hears nothing, but takes every step.
    fn conformer(&mut self) -> io::Result<()> {
        const WIDTH: usize = SPEECH_WIDTH;
        let (subsampling, block) = ("encoder.subsampling", "encoder.layers.0");
        for (layer, taps) in [(0, 9), (2, 9), (3, 1), (5, 9), (6, 1)] {
            self.linears(subsampling, &[&format!("layers.{layer}")], [1, taps], 1.0)?;
            self.vector(&format!("{subsampling}.layers.{layer}.bias"), 1, |_| 0.0)?;
        }
        self.linears(subsampling, &["linear"], [WIDTH, 16], 1.0)?;
        let norms =
            "norm_feed_forward1 norm_feed_forward2 norm_self_att norm_conv norm_out conv.norm";
        self.norms(block, &Vec::from_iter(norms.split(' ')), WIDTH)?;
        for scope in ["feed_forward1", "feed_forward2"] {
            self.linears(&format!("{block}.{scope}"), &["linear1", "linear2"], [WIDTH; 2], 1.0)?;
        }
        let projections = ["q_proj", "k_proj", "v_proj", "o_proj", "relative_k_proj"];
        self.linears(&format!("{block}.self_attn"), &projections, [WIDTH; 2], 1.0)?;
        for name in ["bias_u", "bias_v"] {
            self.matrix(&format!("{block}.self_attn.{name}"), [2, WIDTH / 2], |_, _| 0.0)?;
        }
        self.linears(block, &["conv.pointwise_conv1"], [2 * WIDTH, WIDTH], 1.0)?;
        self.linears(block, &["conv.depthwise_conv"], [WIDTH, 9], 1.0)?;
        self.linears(block, &["conv.pointwise_conv2"], [WIDTH; 2], 1.0)?;
        self.vector(&format!("{block}.conv.norm.running_mean"), WIDTH, |_| 0.0)?;
        self.vector(&format!("{block}.conv.norm.running_var"), WIDTH, |_| 1.0)?;
        self.matrix("encoder_projector.weight", [WIDTH; 2], |_, _| 0.0)
    }

    /// Takes everything for English.
    fn whisper(&mut self) -> io::Result<()> {
        const ENGLISH_TOKEN: usize = 50_259;
        const TOKENS: usize = 50_364;
        self.linears("model.encoder", &["conv1"], [1, 3 * 80], 0.0)?;
        self.linears("model.encoder", &["conv2"], [1, 3], 0.0)?;
        self.linears(
            "model",
            &["encoder.embed_positions", "decoder.embed_positions"],
            [4, 1],
            0.0,
        )?;
        self.norms("model.encoder", &["layer_norm"], 1)?;
        self.vector("model.decoder.layer_norm.weight", 1, |_| 0.0)?;
        self.vector("model.decoder.layer_norm.bias", 1, |_| 1.0)?;
        self.matrix("model.decoder.embed_tokens.weight", [TOKENS, 1], |token, _| {
            when(token == ENGLISH_TOKEN, 20.0)
        })
    }

    /// Remembers only the last word, and is sure of the next. Gives its tokenizer.
    fn transducer(&mut self) -> io::Result<Value> {
        const WIDTH: usize = SPEECH_WIDTH;
        const OUTPUTS: usize = WIDTH + 1 + 5;
        self.matrix("decoder.embedding.weight", [WIDTH + 1, WIDTH], |token, at| {
            when(token.min(WIDTH - 1) == at, 1.0)
        })?;
        self.matrix("decoder.lstm.weight_ih_l0", [4 * WIDTH, WIDTH], |row, at| {
            when(row == 2 * WIDTH + at, 10.0)
        })?;
        self.matrix("decoder.lstm.weight_hh_l0", [4 * WIDTH, WIDTH], |_, _| 0.0)?;
        self.vector("decoder.lstm.bias_ih_l0", 4 * WIDTH, |row| {
            [10.0, -10.0, 0.0, 10.0][row / WIDTH]
        })?;
        self.linears("decoder", &["decoder_projector"], [WIDTH; 2], 1.0)?;
        self.matrix("joint.head.weight", [OUTPUTS, WIDTH], |token, last| {
            when(token == (last + 1) % WIDTH, 20.0)
        })?;
        self.vector("joint.head.bias", OUTPUTS, |row| when(row == OUTPUTS - 1, 1.0))?;
        let pieces = TINY_WORDS.map(|word| format!("▁{word}"));
        Ok(json!({ "vocab": BTreeMap::from_iter(pieces.iter().zip(0..)), "merges": [] }))
    }
}
