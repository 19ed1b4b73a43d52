//! Making one file of bytes from a model's published files of floats.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::published::{ModelKind, TOKENIZER};
use crate::network::SCALES;
use crate::pictures::TextEncoder;
use crate::pictures::tokenizer::{Published, Tokenizer};
use crate::speech::words::Vocabulary;
use crate::tensors::{TensorWriter, Tensors};

const VALUES_AT_ONCE: usize = 1 << 20;

/// The largest step of a tensor that is stored as bytes, or `None` for one that stays as floats.
///
/// The layers that first see a picture or a sound, and those that make the last vector, lose too much.
fn most_step(name: &str, shape: &[usize]) -> Option<f32> {
    let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if has_any(&["token_embedding"]) {
        return Some(127.0);
    }
    let is_matrix = shape.len() > 1 && name.contains("weight");
    let is_inner =
        has_any(&["encoder.layers.", "decoder.layers.", "lstm", "joint", "embed_tokens"]);
    // Without VNNI, x86 adds pairs of products in 16 bits. Seven-bit weights cannot overflow those.
    (is_matrix && is_inner && !has_any(&["depthwise"])).then_some(63.0)
}

/// Writes a model, which will have this `id`, from the published files of these names. It reports the bytes of
/// those as it reads them, and stops if `report` fails. It gives the file, for the caller to flush.
pub fn prepare(
    kind: ModelKind,
    id: &str,
    files: &[(&str, PathBuf)],
    output: &Path,
    report: &mut dyn FnMut(u64) -> io::Result<()>,
) -> io::Result<fs::File> {
    let written = fs::File::create(output)?;
    let mut out = TensorWriter::new(&written, id)?;
    for (name, file) in files {
        if *name == TOKENIZER {
            let json = fs::read(file)?;
            let published = Published::parse(&json)?;
            match kind {
                ModelKind::Pictures => Tokenizer::of(&published)?.write(&mut out)?,
                ModelKind::Speech => Vocabulary::write(&published, &mut out)?,
            }
            report(json.len() as u64)?;
        } else {
            let tensors = Tensors::open(file)?;
            tensors.names::<f32>().try_for_each(|name| copy(&tensors, name, &mut out, report))?;
        }
    }
    out.finish()?;
    if kind == ModelKind::Pictures {
        TextEncoder::load(Tensors::open(output)?)?.write_average(&mut out)?;
        out.finish()?;
    }
    Ok(written)
}

fn copy(
    tensors: &Tensors,
    name: &str,
    out: &mut TensorWriter<impl Write + Seek>,
    report: &mut dyn FnMut(u64) -> io::Result<()>,
) -> io::Result<()> {
    let ((rows, width), shape) = (tensors.rows_and_width(name)?, tensors.shape(name)?);
    let (rows_at_once, row_shape) =
        (VALUES_AT_ONCE.div_ceil(width), shape.get(1..).unwrap_or_default());
    let mut scales = Vec::new();
    for start in (0..rows).step_by(rows_at_once) {
        let values: Vec<f32> = tensors.read_rows(name, start..rows.min(start + rows_at_once))?;
        if let Some(most_step) = most_step(name, shape) {
            let mut steps = Vec::with_capacity(values.len());
            scales.extend(values.chunks(width).map(|row| quantise(row, most_step, &mut steps)));
            out.append(name, row_shape, &steps)?;
        } else {
            out.append(name, row_shape, &values)?;
        }
        report(size_of_val(&values[..]) as u64)?;
    }
    if scales.is_empty() { Ok(()) } else { out.append(&format!("{name}{SCALES}"), &[], &scales) }
}

/// Adds a row's steps, and gives the size of one.
fn quantise(row: &[f32], most_step: f32, steps: &mut Vec<i8>) -> f32 {
    let scale = row.iter().fold(f32::MIN_POSITIVE, |most, it| it.abs().max(most)) / most_step;
    steps.extend(row.iter().map(|it| (it / scale + 0.5f32.copysign(*it)) as i8));
    scale
}
