//! Finding the cues in SRT or WebVTT. Both are a line with two times, and then lines of text.

/// Characters kept of one cue. A screen holds a hundred.
const MAX_CUE_CHARS: usize = 4096;
/// No time is later than this hour.
const MAX_HOURS: i64 = 9999;

#[derive(Debug)]
pub(super) struct Cue {
    pub(super) start_us: i64,
    pub(super) end_us: i64,
    /// With its markup, and with `\n` between lines.
    pub(super) text: String,
}

/// In the file's order.
pub(super) fn cues_in(text: &str) -> Vec<Cue> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    // Files that were joined have a byte-order mark where each began.
    let lines = Vec::from_iter(text.split(ending).map(|it| it.trim_matches(['\r', '\u{FEFF}'])));
    let timed = lines.iter().enumerate().filter_map(|(at, line)| Some((at, times_in(line)?)));
    let (mut timed, mut cues, is_vtt) = (timed.peekable(), Vec::new(), is_vtt(text));
    while let Some((at, (start_us, end_us))) = timed.next() {
        let body = match timed.peek() {
            _ if is_vtt => vtt_body(&lines[at + 1..timed.peek().map_or(lines.len(), |it| it.0)]),
            Some(&(next, _)) => without_next_number(&lines[at + 1..next]),
            None => &lines[at + 1..],
        };
        let text = body.iter().flat_map(|line| line.chars().chain(['\n'])).take(MAX_CUE_CHARS);
        cues.push(Cue { start_us, end_us, text: text.collect() });
    }
    cues
}

pub(super) fn is_vtt(text: &str) -> bool {
    text.trim_start().starts_with("WEBVTT")
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// A blank line ends a cue, and notes or the next one's name may follow. Rolling captions start
/// with a line that has only a space.
fn vtt_body<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let ends = |(at, line): (usize, &&str)| line.is_empty() || (at > 0 && is_blank(line));
    &lines[..lines.iter().enumerate().position(ends).unwrap_or(lines.len())]
}

/// SRT has blank lines where it should not and lacks them where it should, so all that lies between
/// two times is text, but for the number of the second.
fn without_next_number<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let Some(last) = lines.iter().rposition(|line| !is_blank(line)) else { return lines };
    let stands_apart =
        last + 1 == lines.len() || lines[..last].last().is_some_and(|it| is_blank(it));
    let is_number = lines[last].trim().bytes().all(|byte| byte.is_ascii_digit());
    if is_number && stands_apart { &lines[..last] } else { lines }
}

/// Settings or a position may follow them.
fn times_in(line: &str) -> Option<(i64, i64)> {
    let (start, rest) = line.split_once("-->")?;
    Some((time_us(start.trim())?, time_us(rest.split_whitespace().next()?)?))
}

/// `HH:MM:SS,mmm`. The hours and the fraction may be lacking, and a point or a colon may stand for
/// the comma.
pub(super) fn time_us(text: &str) -> Option<i64> {
    let by_colon = || text.rsplit_once(':').filter(|_| text.matches(':').count() == 3);
    let (clock, fraction) = text.split_once([',', '.']).or_else(by_colon).unwrap_or((text, "0"));
    let number = |digits: &str| {
        digits.parse::<i64>().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let fields = clock.splitn(3, ':').map(|it| number(it).filter(|&it| it <= MAX_HOURS));
    let fields = fields.collect::<Option<Vec<_>>>().filter(|it| it.len() > 1)?;
    let micros = number(&format!("{fraction:0<6.6}"))?;
    Some(fields.iter().fold(0, |sum, field| 60 * sum + field) * 1_000_000 + micros)
}
