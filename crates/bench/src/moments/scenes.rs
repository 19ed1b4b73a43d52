//! Made-up vectors of pictures, with as much in common as real ones have.

use crate::archive::Dice;

pub(super) const DIMENSIONS: usize = 768;
/// The weights of what all pictures have in common, of what a scene's have, and of each one's own.
/// They make the cosines about 0.55 between scenes and 0.85 within one.
const WEIGHTS: [f32; 3] = [0.74, 0.55, 0.39];

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn normalised(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

/// Of about length 1, in any direction.
pub(super) fn random(dice: &mut Dice) -> Vec<f32> {
    let scale = 1.0 / 104.5 / (DIMENSIONS as f32).sqrt();
    let mut vector = vec![0.0; DIMENSIONS];
    for three in vector.chunks_mut(3) {
        let bytes = dice.below(1 << 48).to_le_bytes();
        for (value, pair) in three.iter_mut().zip(bytes.chunks(2)) {
            *value = (f32::from(pair[0]) - f32::from(pair[1])) * scale;
        }
    }
    vector
}

pub(super) fn picture(common: &[f32], scene: &[f32], dice: &mut Dice) -> Vec<f32> {
    let parts = common.iter().zip(scene).zip(random(dice));
    normalised(parts.map(|((a, b), c)| WEIGHTS[0] * a + WEIGHTS[1] * b + WEIGHTS[2] * c).collect())
}

/// What all pictures have in common. With it, a chance match is as far from the cut-off as it is among
/// real pictures: five standard deviations.
pub(super) fn common(descriptions: &[Vec<f32>], dice: &mut Dice) -> Vec<f32> {
    let sum = (0..DIMENSIONS).map(|at| descriptions.iter().map(|it| it[at]).sum());
    showing(&random(dice), &normalised(sum.collect()), 0.0)
}

/// The nearest vector to a picture's that has a given cosine with a description's.
pub(super) fn showing(picture: &[f32], description: &[f32], cosine: f32) -> Vec<f32> {
    let along = dot(picture, description);
    let across = normalised(picture.iter().zip(description).map(|(a, b)| a - along * b).collect());
    let sine = (1.0 - cosine * cosine).sqrt();
    across.iter().zip(description).map(|(a, b)| sine * a + cosine * b).collect()
}
