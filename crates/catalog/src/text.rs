//! Comparing and ordering text as people expect.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// Text as search compares it: lower case, without accents, however it was composed.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_accent = |character: &char| ('\u{300}'..='\u{36F}').contains(character);
    text.nfkd().filter(|character| !is_accent(character)).flat_map(char::to_lowercase).collect()
}

/// Alphabetical, except that where two texts first differ inside a number, the shorter number
/// comes first: take 9 before take 10.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let digits = |text: &[u8]| text[same..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let follows_digit = same > 0 && a[same - 1].is_ascii_digit();
    let (in_a, in_b) = (digits(a), digits(b));
    let by_length =
        if follows_digit || in_a.min(in_b) > 0 { in_a.cmp(&in_b) } else { Ordering::Equal };
    by_length.then(a.get(same).cmp(&b.get(same)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn numbers_sort_by_value() {
        let sorted = ["a.mov", "take 9.mov", "take 10.mov", "take 10b.mov", "take 100.mov"];
        assert!(sorted.is_sorted_by(|a, b| natural_order(a, b).is_lt()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        /// The standard sorts may panic if it is not.
        #[test]
        fn the_order_is_total(mut names in prop::collection::vec("[019a.]{0,4}", 0..40)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (at, name) in names.iter().enumerate() {
                prop_assert!(names[at..].iter().all(|later| natural_order(name, later).is_le()));
            }
        }
    }
}
