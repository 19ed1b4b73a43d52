//! A cue's words, without its tags.

use std::borrow::Cow;

use quick_xml::escape::{resolve_predefined_entity, unescape_with};
use unicode_normalization::UnicodeNormalization;

use super::cues::time_us;

/// They mark a change of speaker, or song.
const MARKS: [char; 7] = ['-', '–', '—', '>', '♪', '♫', '\u{200B}'];

#[derive(Debug)]
pub(super) struct CueWord {
    pub(super) text: String,
    pub(super) starts_line: bool,
    /// Set if the cue says when it is spoken.
    pub(super) start_us: Option<i64>,
}

pub(super) fn words_in(cue: &str) -> Vec<CueWord> {
    let (text, times) = without_tags(&cue.replace("\\N", "\n").replace("\\h", " "));
    let (mut words, mut times) = (Vec::new(), times.into_iter().peekable());
    let (mut at, mut starts_line) = (0, true);
    for piece in text.split_inclusive(|it: char| it.is_whitespace() || it.is_control()) {
        let word = piece.trim_end_matches(|it: char| it.is_whitespace() || it.is_control());
        // A dash before a number is its sign.
        let bare = word.trim_start_matches(MARKS);
        let is_number = bare.starts_with(|it: char| it.is_ascii_digit());
        let word = if is_number { word.trim_start_matches(">>") } else { bare };
        if !word.is_empty() {
            let start_us = std::iter::from_fn(|| times.next_if(|it| it.0 <= at)).last();
            let (text, start_us) = (word.into(), start_us.map(|it| it.1));
            words.push(CueWord { text, starts_line: std::mem::take(&mut starts_line), start_us });
        }
        (at, starts_line) = (at + piece.len(), starts_line || piece.ends_with('\n'));
    }
    words
}

/// The text, and the times that stood in it, each with its place.
fn without_tags(mut rest: &str) -> (String, Vec<(usize, i64)>) {
    let (mut text, mut times, mut is_reading_aid) = (String::new(), Vec::new(), false);
    while !rest.is_empty() {
        let next = rest.match_indices(['<', '{']).find_map(|(at, _)| Some((at, tag(&rest[at..])?)));
        let (at, tag) = next.map_or((rest.len(), None), |(at, tag)| (at, Some(tag)));
        if !is_reading_aid {
            text.extend(unescaped(&rest[..at]).nfc().filter(|it| !is_direction_mark(*it)));
        }
        let Some(tag) = tag else { break };
        rest = &rest[at + tag.len() + 2..];
        match &*tag.trim_end_matches(['/', ' ']).to_ascii_lowercase() {
            "br" => text.push('\n'),
            // Ruby spells out the word that it stands over.
            "rt" => is_reading_aid = true,
            "/rt" | "/ruby" => is_reading_aid = false,
            other => times.extend(time_us(other).map(|us| (text.len(), us))),
        }
    }
    (text, times)
}

/// What is inside a tag, if the text starts with one: HTML's, a time, or an override of ASS.
fn tag(text: &str) -> Option<&str> {
    let (opening, rest) = text.split_at(1);
    let closing = if opening == "<" { '>' } else { '}' };
    let (inside, end) = rest.split_at(rest.find([closing, '<', '{', '\n'])?);
    let is_named = inside.trim_start_matches('/').starts_with(|it: char| it.is_ascii_alphabetic());
    let is_tag = match opening {
        "<" => is_named || time_us(inside).is_some(),
        _ => inside.starts_with('\\') || ["i", "/i", "b", "/b", "u", "/u"].contains(&inside),
    };
    (is_tag && end.starts_with(closing)).then_some(inside)
}

/// An ampersand that starts no entity is itself.
fn unescaped(text: &str) -> String {
    let resolve = |name: &str| match name {
        "nbsp" => Some(" "),
        "lrm" | "rlm" => Some(""),
        name => resolve_predefined_entity(name),
    };
    let starts = text.match_indices('&').map(|(at, _)| at).chain([text.len()]);
    let piece = |from: &mut usize, to| Some(&text[std::mem::replace(from, to)..to]);
    let pieces = starts.scan(0, piece);
    pieces.map(|piece| unescape_with(piece, resolve).unwrap_or(Cow::Borrowed(piece))).collect()
}

fn is_direction_mark(letter: char) -> bool {
    matches!(letter, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}')
}
