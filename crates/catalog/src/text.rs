//! Comparing and ordering text as people expect.

use std::cmp::Ordering;

use any_ascii::any_ascii_char;
use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Text as search compares it: without case or accents, however it was composed, and with Latin
/// letters, dashes and quotation marks in ASCII. The stored index is made with it.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Normalising is slow, and neither changes ASCII nor moves anything past it.
    let (mut folded, mut start) = (String::with_capacity(text.len()), 0);
    for bytes in text.as_bytes().chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
        let run = &text[start..start + bytes.len()];
        if run.is_ascii() {
            folded.push_str(run)
        } else {
            fold_onto(&mut folded, run)
        }
        start += bytes.len();
    }
    folded.make_ascii_lowercase();
    folded
}

fn fold_onto(folded: &mut String, text: &str) {
    // Composed again, so that no Korean or Japanese syllable is the start of another.
    for character in lower_unaccented(text).default_case_fold().nfc() {
        match any_ascii_char(character) {
            ascii if is_typed_as_ascii(character) && !ascii.is_empty() => folded.push_str(ascii),
            _ => folded.push(character),
        }
    }
}

/// Other scripts are left alone, as many of their words would come to be spelt alike.
fn is_typed_as_ascii(character: char) -> bool {
    match character {
        // Unicode's Latin blocks, and its modifier letters, some of which serve as apostrophes.
        '\u{C0}'..='\u{2BF}' | '\u{1E00}'..='\u{1EFF}' => character.is_alphabetic(),
        // Dashes and quotation marks, primes, and the minus sign.
        '\u{2010}'..='\u{201F}' | '\u{2032}' | '\u{2212}' => true,
        _ => false,
    }
}

/// The first step of folding. Catalogs store keys of paths that are made with it, so it never changes.
pub(crate) fn lower_unaccented(text: &str) -> impl Iterator<Item = char> {
    let is_accent = |character: &char| ('\u{300}'..='\u{36F}').contains(character);
    text.nfkd().filter(move |character| !is_accent(character)).flat_map(char::to_lowercase)
}

/// The first item whose name is this one, as search compares text. One that differs only in letter
/// case comes before any other.
pub fn find_named<T>(
    items: impl IntoIterator<Item = T>,
    name: &str,
    name_of: impl Fn(&T) -> &str,
) -> Option<T> {
    let (folded, lower) = (fold(name), name.to_lowercase());
    let alike = items.into_iter().filter(|item| fold(name_of(item)) == folded);
    alike.min_by_key(|item| name_of(item).to_lowercase() != lower)
}

/// Paths share long beginnings, so it goes eight bytes at a time for as long as it can.
fn common_start(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same = 8 * words.take_while(|(a, b)| a == b).count();
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

/// Alphabetical, except that where two texts first differ inside a number, the shorter number
/// comes first: take 9 before take 10.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    order_after(common_start(a, b), a, b)
}

/// The same, of texts that each have a line's end. It is sooner than finding those first.
pub(crate) fn natural_order_of_first_lines(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let same = common_start(a, b);
    if a[..same].contains(&b'\n') { Ordering::Equal } else { order_after(same, a, b) }
}

fn order_after(same: usize, a: &[u8], b: &[u8]) -> Ordering {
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

    #[test]
    fn what_is_typed_for_a_name_folds_as_the_name_does() {
        for (name, typed) in [
            ("Tromsø Łódź Đakovo Diyarbakır İzmir", "tromso lodz dakovo diyarbakir izmir"),
            ("Straße GROẞ Ærø Œuvre Þórsmörk", "strasse gross aero oeuvre thorsmork"),
            ("Zoë’s „Hawaiʼi“ 1–2—3−4", "zoe's \"hawai'i\" 1-2-3-4"),
            ("ΚΟΣΜΟΣ Κόσμος", "κοσμος κοσμοσ"),
            ("ЁЛКА ｶﾞ Ａ１ \u{1112}\u{1161}\u{11AB}", "елка ガ a1 한"),
        ] {
            assert_eq!(fold(name), fold(typed));
        }
    }

    #[test]
    fn other_scripts_and_symbols_are_not_spelt_out() {
        for word in ["北京", "かぎ", "カギ", "사관", "москва", "ข้าว", "κοσμο", "£°×÷©🎬"]
        {
            assert_eq!(fold(word), word);
        }
    }

    /// Catalogs store words that are folded, in part or in full, and they are folded again.
    #[test]
    fn folding_again_changes_nothing() {
        for text in ('\0'..'\u{3400}').chain('\u{A000}'..'\u{10000}').map(String::from) {
            let (in_part, folded) = (String::from_iter(lower_unaccented(&text)), fold(&text));
            assert_eq!([fold(&in_part), fold(&folded)], [&*folded; 2], "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn folding_in_runs_is_folding_it_all(text in "([aZ /\u{301}\u{316}\u{5B0}\u{93C}İÉﬁ™ｶﾞ한ßø]|.){0,16}") {
            let mut whole = String::new();
            fold_onto(&mut whole, &text);
            prop_assert_eq!(fold(&text), whole.to_ascii_lowercase());
        }

        #[test]
        fn a_common_start_is_counted_to_the_byte(start in "[ab]{0,30}", a in "(a.{0,9})?", b in "(b.{0,9})?") {
            let [a, b] = [a, b].map(|end| format!("{start}{end}"));
            prop_assert_eq!(common_start(a.as_bytes(), b.as_bytes()), start.len());
        }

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
