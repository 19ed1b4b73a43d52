//! Other programs' messages, made fit for a person to read.

use std::fmt::Display;

/// A message without the `(os error 2)` that Rust puts after the system's own words.
///
/// It works on text, as most of these reach us inside the message of some other error.
pub fn without_os_codes(message: impl Display) -> String {
    const OPENING: &str = " (os error ";
    let message = message.to_string();
    let mut pieces = message.split(OPENING);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(')').filter(|(code, _)| code.parse::<i32>().is_ok()) {
            Some((_, rest)) => {
                // Windows ends its words with a full stop, and ours go on.
                plain.truncate(plain.trim_end_matches('.').len());
                plain.push_str(rest);
            }
            None => plain.extend([OPENING, piece]),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_codes_go() {
        for (message, plain) in [
            ("No such file or directory (os error 2)", "No such file or directory"),
            ("Access is denied. (os error 5). Try again", "Access is denied. Try again"),
            ("a (Full (os error 28)), b (Gone (os error -2))", "a (Full), b (Gone)"),
            ("take (os error in shot).mov", "take (os error in shot).mov"),
        ] {
            assert_eq!(without_os_codes(message), plain);
        }
    }
}
