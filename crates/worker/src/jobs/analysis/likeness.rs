//! What a sample's pixels say without a model.

use crate::models::SIDE_PX;

/// What a picture model takes as one patch.
const BLOCK_PX: usize = 16;
/// Noise and rounding leave no more than this, of 255, in a picture that has been scaled down.
const MOST_BLANK_DIFFERENCE: u8 = 6;
const MOST_MEAN_DIFFERENCE: usize = 3;

/// Whether it is black, white or one flat grey.
pub(super) fn is_blank(rgb: &[u8]) -> bool {
    rgb.iter().all(|level| level.abs_diff(rgb[0]) <= MOST_BLANK_DIFFERENCE)
}

/// Whether two are nearly the same in every block, so that something small which comes into a
/// locked-off shot still counts.
pub(super) fn are_alike(a: &[u8], b: &[u8]) -> bool {
    const BAND_BYTES: usize = 3 * SIDE_PX * BLOCK_PX;
    a.chunks(BAND_BYTES).zip(b.chunks(BAND_BYTES)).all(|(a, b)| {
        let mut sums = [0; SIDE_PX / BLOCK_PX];
        for (at, (a, b)) in a.chunks(3 * BLOCK_PX).zip(b.chunks(3 * BLOCK_PX)).enumerate() {
            let differences = a.iter().zip(b).map(|(a, b)| usize::from(a.abs_diff(*b)));
            sums[at % (SIDE_PX / BLOCK_PX)] += differences.sum::<usize>();
        }
        sums.iter().all(|&sum| sum <= MOST_MEAN_DIFFERENCE * 3 * BLOCK_PX * BLOCK_PX)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(pixel: impl Fn(usize, usize) -> [u8; 3]) -> Vec<u8> {
        (0..SIDE_PX * SIDE_PX).flat_map(|at| pixel(at % SIDE_PX, at / SIDE_PX)).collect()
    }

    #[test]
    fn a_flat_colour_or_a_light_in_the_dark_is_not_blank() {
        assert!(is_blank(&picture(|x, y| [((x ^ y) % 5) as u8; 3])));
        assert!(is_blank(&picture(|_, _| [127, 128, 130])));
        assert!(!is_blank(&picture(|_, _| [0, 0, 40])));
        assert!(!is_blank(&picture(|x, y| [if (x, y) == (9, 9) { 200 } else { 0 }; 3])));
    }

    #[test]
    fn noise_is_no_change_and_a_small_figure_is() {
        let street = |x: usize, y: usize| (x / 2 + y / 2) as u8;
        let empty = picture(|x, y| [street(x, y); 3]);
        assert!(are_alike(&empty, &picture(|x, y| [street(x, y) + ((x ^ y) % 5) as u8; 3])));
        let is_figure = |x, y| (206..210).contains(&x) && (210..220).contains(&y);
        let entered = picture(|x, y| [if is_figure(x, y) { 100 } else { street(x, y) }; 3]);
        assert!(!are_alike(&empty, &entered));
    }
}
