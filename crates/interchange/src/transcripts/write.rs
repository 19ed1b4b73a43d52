//! The formats of transcripts.

use std::str::FromStr;

use serde::Deserialize;

use super::captions::{TimedWord, captions};

/// A silence this long starts a paragraph, as does a speaker who overlaps the last.
const PARAGRAPH_PAUSE_US: i64 = 2_000_000;
/// So does a sentence, after this many words.
const PARAGRAPH_WORDS: usize = 100;

/// A format for a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TranscriptFormat {
    /// SubRip.
    Srt,
    /// WebVTT.
    Vtt,
    /// Paragraphs, with no times.
    Text,
}

impl TranscriptFormat {
    /// Its files' extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Srt => "srt",
            Self::Vtt => "vtt",
            Self::Text => "txt",
        }
    }

    /// Its `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Srt => "application/x-subrip; charset=utf-8",
            Self::Vtt => "text/vtt; charset=utf-8",
            Self::Text => "text/plain; charset=utf-8",
        }
    }

    /// Writes the words of a clip, with times from its first frame. No caption is held past `duration_us`.
    pub fn write(self, words: &[TimedWord<'_>], duration_us: Option<i64>) -> String {
        if self == Self::Text {
            return self.paragraphs(words);
        }
        let mut file = String::from(if self == Self::Vtt { "WEBVTT\n\n" } else { "" });
        for (number, caption) in (1..).zip(captions(words, duration_us)) {
            file.extend((self == Self::Srt).then(|| format!("{number}\n")));
            file += &format!("{} --> {}\n", self.time(caption.start_ms), self.time(caption.end_ms));
            file.extend(caption.lines.iter().map(|line| self.line(line)));
            file.push('\n');
        }
        file
    }

    fn time(self, ms: i64) -> String {
        let (mark, s) = (if self == Self::Srt { ',' } else { '.' }, ms / 1000);
        format!("{:02}:{:02}:{:02}{mark}{:03}", s / 3600, s / 60 % 60, s % 60, ms % 1000)
    }

    fn line(self, words: &[TimedWord<'_>]) -> String {
        let line = Vec::from_iter(words.iter().map(|word| word.text)).join(" ");
        let line = line.replace(char::is_control, " ") + "\n";
        match self {
            Self::Vtt => line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
            // It has no escapes, so what a player would take for times or for markup is made unlike those.
            Self::Srt => line.replace("-->", "→").replace('<', "‹").replace("{\\", "{ \\"),
            Self::Text => line,
        }
    }

    fn paragraphs(self, mut words: &[TimedWord<'_>]) -> String {
        let mut paragraphs = Vec::new();
        while !words.is_empty() {
            let starts_another = |&at: &usize| {
                let last = &words[at - 1];
                !words[at].follows(last, PARAGRAPH_PAUSE_US)
                    || (at >= PARAGRAPH_WORDS && last.ends_sentence())
            };
            let (own, rest) =
                words.split_at((1..words.len()).find(starts_another).unwrap_or(words.len()));
            paragraphs.push(self.line(own));
            words = rest;
        }
        paragraphs.join("\n")
    }
}

impl FromStr for TranscriptFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_ascii_lowercase() {
            "srt" => Ok(Self::Srt),
            "vtt" => Ok(Self::Vtt),
            "text" | "txt" => Ok(Self::Text),
            _ => Err("the formats are srt, vtt and text"),
        }
    }
}
