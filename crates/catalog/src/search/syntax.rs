//! The text of a query: where its terms and their values end, and how a value is quoted.

use super::near::Circle;

/// A place in degrees, minutes and seconds, with a radius, and a space wherever one can go.
const MOST_PIECES_IN_PLACE: usize = 16;

/// Much of the world writes 29,97. After a comma, these end a rate and are not another.
const DECIMALS: [&str; 4] = ["97", "976", "98", "94"];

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
    let count = filter.eq_ignore_ascii_case("near").then(|| counts.rfind(is_place))??;
    // What follows a comma was meant as a radius, and must be refused and not searched for.
    Some(count + usize::from(pieces[count - 1].ends_with(',') && count < pieces.len()))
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
    let mut values = if filter == "near" { vec![list.into()] } else { split_list(list) };
    if ["fps", "rate"].contains(&filter) {
        values.dedup_by(|decimals, rate| {
            let is_one_rate = DECIMALS.contains(&&**decimals) && !rate.contains('.');
            rate.extend(is_one_rate.then_some([".", decimals]).into_iter().flatten());
            is_one_rate
        });
    }
    values.retain(|value| !unquote(value.trim_start_matches(['<', '>', '='])).is_empty());
    values
}

/// Writes values so that [`values_of`] gives each back.
pub(super) fn list_of(filter: &str, values: &[String]) -> String {
    let is_like_decimals = |value: &str| filter == "fps" && DECIMALS.contains(&value);
    let rest = values.iter().skip(1);
    let rest = rest.flat_map(|value| [",", value, if is_like_decimals(value) { "p" } else { "" }]);
    values.first().map(String::as_str).into_iter().chain(rest).collect()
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
        assert_eq!(terms_of("near:48.8, 2.3, 500 sea"), ["near:48.8, 2.3, 500", "sea"]);
    }

    #[test]
    fn a_comma_in_a_rate_is_a_decimal_one_before_the_usual_decimals() {
        assert_eq!(values_of("fps", "14,98,25,>29,97,98"), ["14.98", "25", ">29.97", "98"]);
        assert_eq!(list_of("fps", &["25".into(), "98".into()]), "25,98p");
    }
}
