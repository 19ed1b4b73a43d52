//! Sketches: vectors in a bit a value, for a first pass over all of them.
//!
//! A model's vectors have much in common, so most would have the same signs. A sketch has the signs
//! of what is left when their mean is taken away. The mean is taken from the library itself, and
//! again each time that grows fourfold, and a sketch keeps the *centre* that it was made with.

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::packing::{pack, unpack};
use super::vectors::Quantised;
use crate::error::Result;

/// How many vectors a model's first centre serves.
const FIRST_USES: i64 = 64;
/// The most vectors that a centre is taken from.
const SAMPLES: i64 = 2048;
/// The spread of a value counts for nothing against the usual one until it has been seen this often.
const TRUSTED_SAMPLES: f32 = 32.0;

/// Catalogs store it, so its fields never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Centre {
    pub(crate) mean: Vec<f32>,
    /// How far each value usually is from its mean. None is 0.
    pub(crate) spread: Vec<f32>,
}

impl Centre {
    fn of(vectors: &[Vec<f32>]) -> Self {
        let (count, places) = (vectors.len() as f32, 0..vectors[0].len());
        let mean = Vec::from_iter(
            places.clone().map(|at| vectors.iter().map(|it| it[at]).sum::<f32>() / count),
        );
        let squares = |at: usize| vectors.iter().map(|it| (it[at] - mean[at]).powi(2)).sum::<f32>();
        let squares = Vec::from_iter(places.map(squares));
        let usual = (squares.iter().sum::<f32>() / count / mean.len() as f32).max(1e-8);
        let spread =
            |sum: &f32| ((sum + TRUSTED_SAMPLES * usual) / (count + TRUSTED_SAMPLES)).sqrt();
        Self { spread: squares.iter().map(spread).collect(), mean }
    }

    pub(crate) fn load(sql: &Connection, id: i64) -> Result<Self> {
        let mut select = sql.prepare_cached("SELECT centre FROM centres WHERE id = ?")?;
        Ok(select.query_row([id], |row| unpack(row, 0))?)
    }

    /// The length of each of its sketches.
    pub(crate) fn sketch_bytes(&self) -> usize {
        size_of::<f32>() + self.mean.len().div_ceil(8)
    }

    /// A size as four bytes, little-endian, and then a bit for each value that is above its mean.
    /// Each value is taken to be that many spreads from its mean.
    pub(crate) fn sketch(&self, vector: &[f32]) -> Vec<u8> {
        let offsets = vector.iter().zip(&self.mean).zip(&self.spread);
        let offsets =
            Vec::from_iter(offsets.map(|((value, mean), spread)| (value - mean) / spread));
        // With this size, a vector's sketch gives its own product with it exactly.
        let size = offsets.iter().map(|it| it * it).sum::<f32>()
            / offsets.iter().map(|it| it.abs()).sum::<f32>().max(f32::MIN_POSITIVE);
        let bits =
            |eight: &[f32]| eight.iter().rfold(0, |bits, &it| bits << 1 | u8::from(it > 0.0));
        size.to_le_bytes().into_iter().chain(offsets.chunks(8).map(bits)).collect()
    }
}

/// The centre for some vectors that are being stored, of which there is at least one.
pub(super) fn take_for(
    sql: &Connection,
    model: &str,
    vectors: &[Vec<f32>],
) -> Result<(i64, Centre)> {
    let key = (model, vectors[0].len() as i64);
    let mut select = sql.prepare_cached(
        "SELECT id, uses, sum(uses) OVER () FROM centres WHERE model = ? AND dimensions = ?
         ORDER BY id DESC LIMIT 1",
    )?;
    let latest: Option<(i64, i64, i64)> = select.query_row(key, |row| row.try_into()).optional()?;
    let id = match latest {
        Some((id, uses, all)) if uses < FIRST_USES.max(3 * (all - uses)) => id,
        _ => {
            let mut samples = sample(sql, key)?;
            samples.extend_from_slice(vectors);
            sql.prepare_cached("INSERT INTO centres (model, dimensions, centre) VALUES (?, ?, ?)")?
                .insert((key.0, key.1, pack(&Centre::of(&samples))?))?
        }
    };
    sql.prepare_cached("UPDATE centres SET uses = uses + ? WHERE id = ?")?
        .execute((vectors.len() as i64, id))?;
    Ok((id, Centre::load(sql, id)?))
}

/// The first vector of each of some stretches, from all over the library.
fn sample(sql: &Connection, (model, dimensions): (&str, i64)) -> Result<Vec<Vec<f32>>> {
    let mut select = sql.prepare_cached(
        "SELECT vector FROM seen_moments WHERE length(vector) = 4 + ?2 AND id IN (
             SELECT id << 16 FROM stretches WHERE kind = 1 AND made_by = ?1 AND items > 0
             ORDER BY id * 40503 % 65536 LIMIT ?3)",
    )?;
    let rows = select.query_map((model, dimensions, SAMPLES), |row| row.get(0).map(Quantised))?;
    Ok(rows.map(|row| row.map(|it| it.values())).collect::<Result<_, _>>()?)
}
