//! What a person asks to be corrected.

use std::fmt;

use rushes_media::Metadata;

use super::date::DateChange;
use super::labels::ClipLabels;
use super::stored::Corrections;
use super::timecode::TimecodeChange;
use crate::annotations::pinned::Pinned;

const MOST_CHARS: usize = 128;

/// A change to a clip's reel, timecode or date. What it does not name stays as it is.
#[derive(Clone, Debug, Default)]
pub struct Correction {
    reel: Order<String>,
    timecode: Order<TimecodeChange>,
    date: Order<DateChange>,
}

#[derive(Clone, Debug, Default)]
enum Order<T> {
    #[default]
    Keep,
    Reset,
    /// With the text that asked for it.
    Change(T, String),
}

impl<T> Order<T> {
    fn parse(
        what: &str,
        text: Option<&str>,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Self, String> {
        match text.map(str::trim) {
            None => Ok(Self::Keep),
            Some("") => Ok(Self::Reset),
            Some(text) if text.chars().count() > MOST_CHARS || text.contains(char::is_control) => {
                Err(format!("a {what} is one line of at most {MOST_CHARS} characters. Shorten it"))
            }
            Some(text) => Ok(Self::Change(parse(text)?, text.into())),
        }
    }

    fn describe(&self, what: &str) -> Option<String> {
        match self {
            Self::Keep => None,
            Self::Reset => Some(format!("original {what}")),
            Self::Change(_, text) => Some(format!("{what} {text}")),
        }
    }

    /// The correction that is to take the place of `stored`. `label` gives the text that the clip
    /// has with one, or with none.
    fn carry_out<S: Clone>(
        &self,
        stored: Option<&S>,
        change: impl FnOnce(&T) -> Result<S, String>,
        label: impl Fn(Option<&S>) -> Option<String>,
    ) -> Result<Option<S>, String> {
        let new = match self {
            Self::Keep => return Ok(stored.cloned()),
            Self::Reset => return Ok(None),
            Self::Change(how, _) => change(how)?,
        };
        // What the header says is no correction, and what the clip says already is no change.
        Ok(match label(Some(&new)) {
            text if text == label(None) => None,
            text if text == label(stored) => stored.cloned(),
            _ => Some(new),
        })
    }
}

impl Correction {
    /// Reads each as a person types it: a value or, after `+` or `-`, a shift of the timecode or
    /// the date. Empty text goes back to the header's. An error gives the cause and the remedy.
    pub fn parse(
        reel: Option<&str>,
        timecode: Option<&str>,
        date: Option<&str>,
    ) -> Result<Self, String> {
        Ok(Self {
            reel: Order::parse("reel", reel, |text| Ok(text.into()))?,
            timecode: Order::parse("timecode", timecode, TimecodeChange::parse)?,
            date: Order::parse("date", date, DateChange::parse)?,
        })
    }

    /// What a clip's corrections become, or why it cannot take all of this.
    pub(crate) fn applied_to(
        &self,
        stored: &Corrections,
        header: &Metadata,
    ) -> Result<Corrections, String> {
        let (own, now) = (ClipLabels::from(header), stored.over(header));
        Ok(Corrections {
            reel: self.reel.carry_out(
                stored.reel.as_ref(),
                |reel| Ok(reel.clone()),
                |reel| reel.or(own.reel.as_ref()).cloned(),
            )?,
            timecode: self.timecode.carry_out(
                stored.timecode.as_ref(),
                |change| change.apply(header, now.timecode).map(Pinned::new),
                |it| it.map(|it| it.at_start_of(header).to_string()).or(own.timecode.clone()),
            )?,
            created: self.date.carry_out(
                stored.created.as_ref(),
                |change| change.apply(now.created.as_ref()).map(Pinned::new),
                |it| it.map(|it| it.at_start_of(header).to_string()).or(own.created.clone()),
            )?,
        })
    }
}

/// As in `reel A001, timecode +1h, original date`.
impl fmt::Display for Correction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.reel.describe("reel"),
            self.timecode.describe("timecode"),
            self.date.describe("date"),
        ];
        out.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}
