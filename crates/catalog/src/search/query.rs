//! The query language: words, and filters such as `codec:prores fps:>50 -is:hdr`.

use std::ops::Range;
use std::str::FromStr;

use super::entry::{Measure, Part, traits};
use super::values;
use crate::ids::SourceId;
use crate::status::Status;
use crate::text::fold;

const MAX_QUERY_BYTES: usize = 8192;
const MAX_TESTS: usize = 64;

/// A parsed query. The default matches every clip.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(super) terms: Vec<Term>,
}

/// Why a query could not be understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// A filter that does not exist.
    #[error(
        "there is no filter `{0}:`. Use codec, res, fps, date, duration, size, bits, channels, \
         rating, keyword, note, marker, scene, take, collection, copies, camera, reel, name, in, \
         source, status, is or has, or put text in quotes"
    )]
    UnknownFilter(String),
    /// A value that its filter cannot take.
    #[error("`{term}` is not understood. Try {example}")]
    BadValue {
        /// The filter and value as typed.
        term: String,
        /// What would work.
        example: &'static str,
    },
    /// More than any search needs.
    #[error("the query is too long. Use at most {MAX_TESTS} words and values")]
    TooLong,
}

/// Holds for a clip that passes any of its tests, or, if negated, none.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub(super) filter: String,
    pub(super) negated: bool,
    pub(super) tests: Vec<Test>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    Word(String),
    Name(Text),
    Camera(Text),
    Reel(Text),
    Logged(Part, Text),
    Codec(String),
    Under(String),
    Source(SourceId),
    Within(Measure, Range<f64>),
    Has(u16),
    Is(Status),
}

/// Folded text to find inside a field or, after `=`, to be all of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Text {
    pub(super) wanted: String,
    exact: bool,
}

impl Text {
    pub(super) fn matches(&self, folded: &str) -> bool {
        if self.exact { folded == self.wanted } else { folded.contains(&self.wanted) }
    }
}

impl Query {
    /// Matches the clips that both match.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        self
    }
}

impl FromStr for Query {
    type Err = QueryError;

    fn from_str(text: &str) -> Result<Self, QueryError> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(QueryError::TooLong);
        }
        // Phones and word processors curl quotation marks.
        let text = text.replace(['“', '”', '„'], "\"");
        let terms = split_outside_quotes(&text, char::is_whitespace).map(parse_term);
        let mut terms = terms.collect::<Result<Vec<_>, _>>()?;
        // A filter with no value yet is being typed.
        terms.retain(|term| !term.tests.is_empty());
        if terms.iter().map(|term| term.tests.len()).sum::<usize>() > MAX_TESTS {
            return Err(QueryError::TooLong);
        }
        Ok(Self { terms })
    }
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
fn unquote(text: &str) -> String {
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

fn parse_term(typed: &str) -> Result<Term, QueryError> {
    let positive = typed.strip_prefix('-').filter(|rest| !rest.is_empty());
    let (negated, term) = (positive.is_some(), positive.unwrap_or(typed));
    let is_filter = |name: &str| name.len() > 1 && name.bytes().all(|b| b.is_ascii_alphabetic());
    let Some((filter, list)) = term.split_once(':').filter(|(name, _)| is_filter(name)) else {
        let word = Some(fold(&unquote(term))).filter(|word| !word.is_empty());
        return Ok(Term {
            filter: String::new(),
            negated,
            tests: Vec::from_iter(word.map(Test::Word)),
        });
    };
    let filter = filter.to_ascii_lowercase();
    let test = |value| {
        let test = parse_test(&filter, value).ok_or(QueryError::UnknownFilter(filter.clone()))?;
        test.map_err(|example| QueryError::BadValue { term: typed.into(), example })
    };
    // Much of the world writes 29,97.
    let is_decimal =
        filter == "fps" && [",97", ",976", ",98", ",94"].iter().any(|end| list.ends_with(end));
    let list = if is_decimal { list.replace(',', ".") } else { list.to_owned() };
    let values = split_outside_quotes(&list, |character| character == ',');
    let tests = values.filter(|v| !v.trim_matches(['<', '>', '=', '"']).is_empty()).map(test);
    Ok(Term { tests: tests.collect::<Result<_, _>>()?, filter, negated })
}

/// `None` for an unknown filter.
fn parse_test(filter: &str, typed: &str) -> Option<Result<Test, &'static str>> {
    let exact = typed.strip_prefix('=');
    let unquoted = unquote(exact.unwrap_or(typed));
    let value = fold(&unquoted);
    let text = || Text { wanted: value.clone(), exact: exact.is_some() };
    let measure = match filter {
        "name" => return Some(Ok(Test::Name(text()))),
        "camera" => return Some(Ok(Test::Camera(text()))),
        "reel" => return Some(Ok(Test::Reel(text()))),
        "keyword" | "tag" => return Some(Ok(Test::Logged(Part::Keyword, text()))),
        "collection" => return Some(Ok(Test::Logged(Part::Collection, text()))),
        "note" => return Some(Ok(Test::Logged(Part::Note, text()))),
        "marker" | "select" => return Some(Ok(Test::Logged(Part::Mark, text()))),
        // Take 1 is not take 12.
        "scene" => return Some(Ok(Test::Logged(Part::Scene, Text { exact: true, ..text() }))),
        "take" => return Some(Ok(Test::Logged(Part::Take, Text { exact: true, ..text() }))),
        "codec" => return Some(Ok(codec(&value))),
        "in" => return Some(Ok(Test::Under(unquoted.replace(std::path::MAIN_SEPARATOR, "/")))),
        "source" => return Some(value.parse().map(Test::Source).or(Err("a source's number"))),
        "is" | "has" | "status" => return Some(fact(&value)),
        "res" | "resolution" => Measure::Resolution,
        "fps" | "rate" => Measure::Fps,
        "date" => Measure::Created,
        "duration" | "dur" => Measure::Duration,
        "size" => Measure::Size,
        "bits" => Measure::BitDepth,
        "channels" => Measure::AudioChannels,
        "rating" => Measure::Rating,
        "copies" => Measure::Copies,
        _ => return None,
    };
    Some(comparison(measure, &value))
}

fn comparison(measure: Measure, text: &str) -> Result<Test, &'static str> {
    const ENDLESS: f64 = f64::INFINITY;
    if let Some((from, to)) = text.split_once("..") {
        let ((measure, from), (_, to)) = (values::span(measure, from)?, values::span(measure, to)?);
        return Ok(Test::Within(measure, from.start..to.end));
    }
    let value = text.trim_start_matches(['<', '>', '=']);
    let (measure, span) = values::span(measure, value)?;
    let range = match &text[..text.len() - value.len()] {
        "" => span,
        ">" => span.end..ENDLESS,
        ">=" => span.start..ENDLESS,
        "<" => -ENDLESS..span.start,
        "<=" => -ENDLESS..span.end,
        _ => return Err("one of >, >=, < and <="),
    };
    Ok(Test::Within(measure, range))
}

/// Codec names are compared without their punctuation, so that `H.264` is `h264`.
pub(super) fn bare(codec: &str) -> String {
    codec.chars().filter(|character| character.is_alphanumeric()).collect()
}

fn codec(value: &str) -> Test {
    Test::Codec(match &*bare(value) {
        "raw" => return Test::Has(traits::RAW),
        "avc" | "x264" => "h264".into(),
        "h265" | "x265" => "hevc".into(),
        "dnxhr" => "dnxhd".into(),
        "r3d" => "redcode".into(),
        name => name.into(),
    })
}

fn fact(value: &str) -> Result<Test, &'static str> {
    Ok(match value {
        "online" => Test::Is(Status::Online),
        "offline" => Test::Is(Status::Offline),
        "missing" => Test::Is(Status::Missing),
        "unreadable" => Test::Is(Status::Unreadable),
        "vertical" | "portrait" => Test::Has(traits::VERTICAL),
        "horizontal" | "landscape" => Test::Has(traits::HORIZONTAL),
        "hdr" => Test::Has(traits::HDR),
        "interlaced" => Test::Has(traits::INTERLACED),
        "variable" | "vfr" => Test::Has(traits::VARIABLE_RATE),
        "raw" => Test::Has(traits::RAW),
        "audio" | "sound" => Test::Has(traits::HAS_AUDIO),
        "video" | "picture" => Test::Has(traits::HAS_VIDEO),
        "timecode" => Test::Has(traits::HAS_TIMECODE),
        "keyword" | "keywords" => Test::Has(traits::HAS_KEYWORD),
        "note" | "notes" => Test::Has(traits::HAS_NOTE),
        "marker" | "markers" => Test::Has(traits::HAS_MARKER),
        "select" | "selects" => Test::Has(traits::HAS_SELECT),
        "proxy" => Test::Has(traits::HAS_PROXY),
        _ => {
            return Err("status:online, offline, missing or unreadable; is:vertical, horizontal, \
                        hdr, interlaced, variable or raw; has:proxy, audio, video, timecode, \
                        keyword, note, marker or select");
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn tests_of(text: &str) -> Vec<Test> {
        text.parse::<Query>().unwrap().terms.into_iter().flat_map(|term| term.tests).collect()
    }

    #[test]
    fn the_ways_people_type_a_value_mean_the_same() {
        for spellings in [
            &["date:2024-03-09", "DATE:2024/3/9", "date:2024.03.09", "date:20240309"][..],
            &["fps:29.97", "fps:29,97", "rate:29.97p", "fps:=29.97fps"],
            &["res:4k", "res:UHD", "res:2160p", "res:3840"],
            &["codec:hevc", "codec:H.265", "Codec:“h265”"],
            &["duration:90", "dur:1:30", "duration:1.5m"],
            &["café", "CAFE\u{301}", "\"cafe\""],
        ] {
            for spelling in spellings {
                assert_eq!(tests_of(spelling), tests_of(spellings[0]), "{spelling}");
            }
        }
    }

    #[test]
    fn what_is_ambiguous_or_unknown_is_named() {
        let error = |text: &str| text.parse::<Query>().unwrap_err().to_string();
        assert!(error("date:01/02/2024").contains("the year first"));
        assert!(error("codc:prores").contains("no filter `codc:`"));
        assert!(error("fps:>fast").contains("`fps:>fast`"));
        assert!(error(&"a ".repeat(65)).contains("too long"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_query_panics(text in r#"(-?(date|res|fps|dur|size|in|is):)?[-0-9a-cé<>=".,:/x ]{0,12}"#) {
            let _ = text.parse::<Query>();
        }

        #[test]
        fn a_quoted_value_reads_back(value in r#"[a-z][a-z ,:"<>=-]{0,12}"#) {
            let expected = Test::Camera(Text { wanted: value.clone(), exact: true });
            prop_assert_eq!(tests_of(&format!("camera:={}", quote(&value))), [expected]);
        }
    }
}
