//! What people write under Circled.

/// With `TRUE` and `FALSE` as Excel writes them in several languages.
#[rustfmt::skip]
const YES: &[&str] = &[
    "y", "yes", "true", "1", "x", "o", "circled", "circle", "circledtake", "circletake",
    "p", "print", "printed", "printit", "ok", "okay", "good", "goodtake", "best", "buy",
    "keep", "keeper", "select", "selected", "oui", "ja", "si", "sí", "sì", "sim",
    "vrai", "wahr", "waar", "vero", "verdadero", "verdadeiro",
];
#[rustfmt::skip]
const NO: &[&str] = &[
    "n", "no", "false", "0", "ng", "nogood", "np", "noprint", "dontprint", "donotprint",
    "notcircled", "non", "nein", "nee", "não", "faux", "falsch", "onwaar", "falso",
];
const YES_SIGNS: &str = "*+✓✔☑✅√★⭐○◯〇⭕●◉◎•";
const NO_SIGNS: &str = "☐☆❌";

/// `None` for words that say something else, such as `Hold` or `Print?`.
pub(super) fn is_circled(cell: &str) -> Option<bool> {
    // The last asks for a sign to be drawn as an emoji.
    let is_noise = |sign: char| sign.is_whitespace() || ".!-/'’()\u{fe0f}".contains(sign);
    let word = cell.strip_suffix(".0").unwrap_or(cell).to_lowercase().replace(is_noise, "");
    let is_among = |words: &[&str], signs: &str| {
        words.contains(&&*word) || !word.is_empty() && word.chars().all(|sign| signs.contains(sign))
    };
    is_among(YES, YES_SIGNS).then_some(true).or(is_among(NO, NO_SIGNS).then_some(false))
}
