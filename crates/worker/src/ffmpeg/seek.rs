//! Getting FFmpeg to a frame: it jumps to somewhere before, and a filter holds back pictures until
//! the one that is wanted. A jump alone is not exact in any container.

use std::ops::Range;

use super::call::Call;

/// Two readings of one timestamp differ by no more than this, as each is rounded.
pub(crate) const STAMP_ROUNDING_US: i64 = 10;
/// Added to a timestamp that is reported, which then always has ten digits and no sign.
const STAMP_BASE_S: i64 = 5_000_000_000;
const STAMP_CHARS: usize = "5000000000.000000".len();

/// Timestamps are the file's own, so a call that seeks is made with [`Call::keeping_timestamps`].
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Seek {
    /// The part of the file to read, as if it were all of it. An end of 0 is the file's.
    pub(crate) bytes: Option<Range<u64>>,
    pub(crate) jump_us: Option<i64>,
    pub(crate) first: First,
}

/// The first picture to let through.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum First {
    /// Whichever is decoded first.
    #[default]
    Any,
    /// The first that stands alone, for decoders that show others broken until then.
    Intra,
    /// The one with this timestamp.
    Stamped { us: i64 },
    /// The one after this many, which are counted from the first keyframe that is no earlier than
    /// a timestamp, or without one, from the first picture.
    Counted { keyframe_from_us: Option<i64>, skipped: usize },
}

pub(crate) fn seconds(us: i64) -> String {
    format!("{:.6}", us as f64 / 1e6)
}

impl Seek {
    /// Adds the options that go before the input.
    pub(crate) fn add_jump(&self, call: &mut Call) {
        if let Some(us) = self.jump_us {
            call.options(format!("-noaccurate_seek -seek_timestamp 1 -ss {}", seconds(us)));
        }
    }

    /// The filter, with a comma after it. It reports the timestamp of each picture that it lets
    /// through, for [`Process::next_stamp_us`](super::process::Process::next_stamp_us).
    pub(crate) fn filter(&self) -> String {
        let is_due = match self.first {
            First::Any => "1".into(),
            First::Intra => "st(0,ld(0)+eq(pict_type,I))".into(),
            First::Stamped { us } => format!("gte(t,{})", seconds(us - STAMP_ROUNDING_US)),
            First::Counted { keyframe_from_us: None, skipped } => format!("gte(n,{skipped})"),
            First::Counted { keyframe_from_us: Some(us), skipped } => {
                format!("gt(st(0,ld(0)+gt(ld(0)+key*gte(t,{}),0)),{skipped})", seconds(us))
            }
        };
        reporting_filter(&is_due)
    }
}

/// A [filter](Seek::filter) that lets through the pictures for which an expression holds.
pub(super) fn reporting_filter(is_due: &str) -> String {
    // 16 is the level of an error, the only one that is shown.
    format!("select='if({is_due},print(t+{STAMP_BASE_S},16);1)',")
}

/// The timestamp that a line of FFmpeg's messages reports, if that is what it ends with.
pub(super) fn reported_stamp_us(line: &[u8]) -> Option<i64> {
    let end = line.trim_ascii_end().last_chunk::<STAMP_CHARS>()?;
    let (whole, micros) = str::from_utf8(end).ok()?.split_once('.')?;
    let (whole, micros) = (whole.parse::<i64>().ok()?, micros.parse::<u32>().ok()?);
    (whole >= STAMP_BASE_S / 2).then(|| (whole - STAMP_BASE_S) * 1_000_000 + i64::from(micros))
}
