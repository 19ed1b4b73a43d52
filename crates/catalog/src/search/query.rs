//! The query language: words, and filters such as `codec:prores fps:>50 -is:hdr`.

use std::ops::Range;
use std::str::FromStr;

use super::entry::{Measure, Part, traits};
use super::near::Circle;
use super::question::{Answer, Question};
use super::safety::Safety;
use super::slate::SYNC_VALUES;
use super::syntax::{terms_of, unquote, values_of};
use super::values;
use crate::ids::SourceId;
use crate::status::Status;
use crate::text::fold;

const MAX_QUERY_BYTES: usize = 8192;
const MAX_TESTS: usize = 64;
const PLACE_EXAMPLE: &str = "near:48.858,2.294 or near:48.858,2.294,5km, the latitude first";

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
         rating, keyword, note, marker, says, shows, scene, take, collection, copies, drives, only, \
         verified, synced, camera, reel, name, in, near, source, status, is or has, or put text in quotes"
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
    /// What was typed for each of its tests.
    pub(super) values: Vec<String>,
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
    Near(Circle),
    Within(Measure, Range<f64>),
    Has(u16),
    SoundAlone,
    Is(Status),
    Safety(Safety),
    Content(Question, Answer),
}

impl Test {
    fn asking(question: Question) -> Self {
        Self::Content(question, Answer::default())
    }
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
        let terms = terms_of(text).into_iter().map(|term| Term::parse(&term));
        let mut terms = terms.collect::<Result<Vec<_>, _>>()?;
        // A filter with no value yet is being typed.
        terms.retain(|term| !term.tests.is_empty());
        if terms.iter().map(|term| term.tests.len()).sum::<usize>() > MAX_TESTS {
            return Err(QueryError::TooLong);
        }
        Ok(Self { terms })
    }
}

impl Term {
    pub(super) fn parse(typed: &str) -> Result<Self, QueryError> {
        let positive = typed.strip_prefix('-').filter(|rest| !rest.is_empty());
        let (negated, term) = (positive.is_some(), positive.unwrap_or(typed));
        let is_filter =
            |name: &str| name.len() > 1 && name.bytes().all(|b| b.is_ascii_alphabetic());
        let Some((filter, list)) = term.split_once(':').filter(|(name, _)| is_filter(name)) else {
            let word = Some(fold(&unquote(term))).filter(|word| !word.is_empty());
            let tests = Vec::from_iter(word.map(Test::Word));
            return Ok(Self { filter: String::new(), negated, tests, values: vec![unquote(term)] });
        };
        let filter = filter.to_ascii_lowercase();
        let values = values_of(&filter, list);
        let test = |value: &String| {
            let test =
                parse_test(&filter, value).ok_or(QueryError::UnknownFilter(filter.clone()))?;
            test.map_err(|example| QueryError::BadValue { term: typed.into(), example })
        };
        let tests = values.iter().map(test).collect::<Result<_, _>>()?;
        Ok(Self { filter, negated, tests, values })
    }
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
        "synced" => return Some(synced(&value)),
        "says" => return Some(Ok(Test::asking(Question::Says(unquoted.into())))),
        "shows" => return Some(Ok(Test::asking(Question::Shows(unquoted)))),
        "codec" => return Some(Ok(codec(&value))),
        "in" => return Some(Ok(Test::Under(unquoted.replace(std::path::MAIN_SEPARATOR, "/")))),
        "source" => return Some(value.parse().map(Test::Source).or(Err("a source's number"))),
        "near" => return Some(Circle::parse(typed).map(Test::Near).ok_or(PLACE_EXAMPLE)),
        "drives" => return Some(count(&value).map(|range| Test::Safety(Safety::Drives(range)))),
        "only" => {
            return Some(
                value
                    .parse()
                    .map(|it| Test::Safety(Safety::OnlyOn(it)))
                    .or(Err("a drive's number")),
            );
        }
        "verified" => return Some(verified(&value)),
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
    range(measure, text).map(|(measure, range)| Test::Within(measure, range))
}

fn count(text: &str) -> Result<Range<f64>, &'static str> {
    range(Measure::Copies, text).map(|(_, range)| range)
}

/// Yes or no, a number of drives, or a date, which is told from that by its four digits.
fn verified(text: &str) -> Result<Test, &'static str> {
    let drives = match text {
        "yes" | "true" => count(">0"),
        "no" | "false" | "never" => count("0"),
        _ => {
            return comparison(Measure::VerifiedOn, text).or_else(|example| {
                count(text)
                    .map(|range| Test::Safety(Safety::VerifiedDrives(range)))
                    .or(Err(example))
            });
        }
    };
    drives.map(|range| Test::Safety(Safety::VerifiedDrives(range)))
}

fn range(measure: Measure, text: &str) -> Result<(Measure, Range<f64>), &'static str> {
    const ENDLESS: f64 = f64::INFINITY;
    if let Some((from, to)) = text.split_once("..") {
        let ((measure, from), (_, to)) = (values::span(measure, from)?, values::span(measure, to)?);
        return Ok((measure, from.start..to.end));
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
    Ok((measure, range))
}

/// Codec names are compared without their punctuation, so that `H.264` is `h264`.
pub(super) fn bare(codec: &str) -> String {
    codec.chars().filter(|character| character.is_alphanumeric()).collect()
}

/// The bare name that the catalog has for a codec which people call this.
pub(super) fn codec_name(typed: &str) -> String {
    match &*bare(typed) {
        "avc" | "x264" => "h264",
        "h265" | "x265" => "hevc",
        "mpeg1" => "mpeg1video",
        "mpeg2" => "mpeg2video",
        "dnxhr" => "dnxhd",
        "r3d" => "redcode",
        name => name,
    }
    .into()
}

fn codec(value: &str) -> Test {
    match codec_name(value) {
        name if name == "raw" => Test::Has(traits::RAW),
        name => Test::Codec(name),
    }
}

fn synced(value: &str) -> Result<Test, &'static str> {
    let test = Test::Logged(Part::Sync, Text { wanted: value.into(), exact: true });
    let example =
        "synced:timecode, waveform, hand, confirmed, unchecked or doubtful, or -is:synced";
    SYNC_VALUES.contains(&value).then_some(test).ok_or(example)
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
        "corrected" | "correction" | "corrections" => Test::Has(traits::CORRECTED),
        "audio" | "sound" => Test::Has(traits::HAS_AUDIO),
        "sound-only" | "audio-only" => Test::SoundAlone,
        "synced" => return synced("yes"),
        "circled" => Test::Logged(Part::Keyword, Text { wanted: value.into(), exact: true }),
        "video" | "picture" => Test::Has(traits::HAS_VIDEO),
        "timecode" => Test::Has(traits::HAS_TIMECODE),
        "keyword" | "keywords" => Test::Has(traits::HAS_KEYWORD),
        "note" | "notes" => Test::Has(traits::HAS_NOTE),
        "marker" | "markers" => Test::Has(traits::HAS_MARKER),
        "select" | "selects" => Test::Has(traits::HAS_SELECT),
        "location" | "position" | "gps" => Test::Has(traits::HAS_LOCATION),
        "proxy" => Test::Has(traits::HAS_PROXY),
        "verified" => return verified("yes"),
        "damaged" | "damage" => Test::Safety(Safety::Damaged),
        "lost" => Test::Safety(Safety::Lost),
        "duplicate" | "duplicates" => Test::Safety(Safety::Duplicates),
        "transcript" => Test::asking(Question::HasTranscript),
        "analysed" | "analyzed" => Test::asking(Question::IsAnalysed),
        _ => {
            return Err("status:online, offline, missing or unreadable; is:vertical, horizontal, \
                        hdr, interlaced, variable, raw, sound-only, synced, circled, corrected, \
                        analysed, verified or damaged; \
                        has:proxy, audio, video, timecode, location, keyword, note, marker, select, \
                        transcript, duplicates or lost");
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::search::syntax::quote;

    fn tests_of(text: &str) -> Vec<Test> {
        text.parse::<Query>().unwrap().terms.into_iter().flat_map(|term| term.tests).collect()
    }

    #[test]
    fn the_ways_people_type_a_value_mean_the_same() {
        for spellings in [
            &["date:2024-03-09", "DATE:2024/3/9", "date:2024.03.09", "date:20240309"][..],
            &["fps:29.97", "fps:29,97", "rate:29,97", "rate:29.97p", "fps:=29.97fps"],
            &["res:4k", "res:UHD", "res:2160p", "res:3840"],
            &["codec:hevc", "codec:H.265", "Codec:“h265”"],
            &["duration:90", "dur:1:30", "duration:1.5m"],
            &["near:48.5,-2", "near: 48.5, -2, 1km", "Near:“48°30′N 2°W”"],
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
        assert!(error("near:paris").contains("the latitude first"));
        assert!(error(&"a ".repeat(65)).contains("too long"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_query_panics(text in r#"(-?(date|res|fps|dur|size|in|is|near):)?[-+0-9a-cé<>="“.,:/x°nem ]{0,12}"#) {
            let _ = text.parse::<Query>();
        }

        #[test]
        fn a_quoted_value_reads_back(value in r#"[ab ,:"“”„<>=-]{1,6}"#) {
            let expected = Test::Camera(Text { wanted: fold(&value), exact: true });
            prop_assert_eq!(tests_of(&format!("camera:={}", quote(&value))), [expected]);
        }
    }
}
