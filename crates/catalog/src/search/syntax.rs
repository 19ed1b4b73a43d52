//! The text of a query: where its terms and their values end, and how a value is quoted.

use super::near::Circle;

/// A place in degrees, minutes and seconds, with a radius, and a space wherever one can go.
const MOST_PIECES_IN_PLACE: usize = 16;

/// A query's terms, with their quotation marks straight and closed, so that more can follow them.
pub(super) fn terms_of(query: &str) -> Vec<String> {
    let query = with_plain_quotes(query);
    let pieces = Vec::from_iter(split_outside_quotes(&query, char::is_whitespace));
    let (mut terms, mut rest) = (Vec::new(), &pieces[..]);
    while !rest.is_empty() {
        let (term, after) = rest.split_at(pieces_in_place(rest).unwrap_or(1));
        terms.push(term.join(" "));
        rest = after;
    }
    terms
}

/// Coordinates are pasted with spaces in them, so `near:` takes as many pieces as make a place.
fn pieces_in_place(pieces: &[&str]) -> Option<usize> {
    let (filter, start) = pieces[0].trim_start_matches('-').split_once(':')?;
    let is_place = |&count: &usize| {
        Circle::parse(&format!("{start} {}", pieces[1..count].join(" "))).is_some()
    };
    let mut counts = 1..=pieces.len().min(MOST_PIECES_IN_PLACE);
    filter.eq_ignore_ascii_case("near").then(|| counts.rfind(is_place))?
}

/// Phones and word processors curl quotation marks, but between straight ones they are part of a name.
fn with_plain_quotes(query: &str) -> String {
    let (mut plain, mut is_open, mut is_verbatim) = (String::new(), false, false);
    for (at, character) in query.char_indices() {
        if character == '"' || (!is_verbatim && ['“', '”', '„'].contains(&character)) {
            is_open = !is_open;
            is_verbatim = is_open && character == '"' && query[at + 1..].contains('"');
            plain.push('"');
        } else {
            plain.push(character);
        }
    }
    plain.extend(is_open.then_some('"'));
    plain
}

/// The values in a filter's list, but for one that is yet to be typed.
pub(super) fn values_of(filter: &str, list: &str) -> Vec<String> {
    // Much of the world writes 29,97.
    let with_point = |list: String, rate: &str| list.replace(rate, &rate.replace(',', "."));
    let mut values = match filter {
        "near" => vec![list.into()],
        "fps" | "rate" => split_list(
            &["23,97", "23,98", "29,97", "59,94"].into_iter().fold(list.into(), with_point),
        ),
        _ => split_list(list),
    };
    values.retain(|value| !unquote(value.trim_start_matches(['<', '>', '='])).is_empty());
    values
}

fn split_list(list: &str) -> Vec<String> {
    split_outside_quotes(list, |character| character == ',').map(String::from).collect()
}

fn split_outside_quotes(text: &str, is_gap: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let pieces = text.split(move |character| {
        quoted ^= character == '"';
        !quoted && is_gap(character)
    });
    pieces.filter(|piece| !piece.is_empty())
}

/// Removes quotation marks; two together inside quotes stand for one.
pub(super) fn unquote(text: &str) -> String {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.map_or_else(|| text.replace('"', ""), |inner| inner.replace("\"\"", "\""))
}

/// Writes a value so that it is read back as one piece.
pub(super) fn quote(value: &str) -> String {
    if value.chars().all(|character| character.is_alphanumeric() || "_.-/".contains(character)) {
        value.to_owned()
    } else {
        format!("\"{}\"", value.replace('"', "\"\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curly_quotes_enclose_words_unless_straight_ones_enclose_them() {
        for typed in ["“a b” c", "„a b“ c", "\"a b” c", "“a b\" c"] {
            assert_eq!(terms_of(typed), ["\"a b\"", "c"], "{typed}");
        }
        assert_eq!(terms_of("in:\"/The “A” roll\" “a b"), ["in:\"/The “A” roll\"", "\"a b\""]);
    }

    #[test]
    fn a_place_takes_its_own_pieces_and_no_others() {
        for place in [
            "near:48.858,2.294",
            "near: 48.858, 2.294",
            "-NEAR:48.858° N, 2.294° E, 5 km",
            "near:48°51'28.8\"N 2°17'38.4\"E",
        ] {
            for word in ["5", "e", "m", "tower", "is:hdr"] {
                assert_eq!(terms_of(&format!("a {place} {word}")), ["a", place, word]);
            }
        }
    }
}
