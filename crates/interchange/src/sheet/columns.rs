//! What a column's heading means.

/// The most columns of unknown meaning that a CSV may have values in.
pub(super) const MAX_OTHER_COLUMNS: usize = 32;
/// The longest heading that names a field.
pub(super) const MAX_HEADING_CHARS: usize = 64;

/// The logging columns, as they are spelled once imported.
#[rustfmt::skip]
pub(crate) const LOGGING_FIELDS: [&str; 9] = [
    "Scene", "Slate", "Shot", "Take", "Description", "Episode", "Shoot Day", "Sound Roll", "Location",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Column {
    /// Names the clip. A lower rank says more about the file, and is tried first.
    Name {
        rank: u8,
    },
    Reel,
    Start,
    End,
    Fps,
    TimecodeFps,
    Rating,
    Keywords,
    Note,
    Circled,
    Logging(&'static str),
    /// Something that the clip's own header says better.
    Technical,
    Other(String),
}

/// What a column also tells of which clip is meant. It is kept as a field all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clue {
    Camera,
    Roll,
    ClipNumber,
}

impl Clue {
    pub(super) fn of(heading: &str) -> Option<Self> {
        let key = heading_key(heading);
        let endings = ["number", "num", "no", "nr", "id", "letter", "index"];
        match endings.iter().find_map(|ending| key.strip_suffix(ending)).unwrap_or(&key) {
            "camera" | "cam" => Some(Self::Camera),
            "roll" | "reel" | "camroll" | "cameraroll" | "card" | "cameracard" | "mag"
            | "magazine" => Some(Self::Roll),
            "clip" | "file" => Some(Self::ClipNumber),
            _ => None,
        }
    }
}

/// A heading without its case, spacing and punctuation.
pub(crate) fn heading_key(heading: &str) -> String {
    heading.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a field of this name would be read back as something else.
pub(crate) fn is_reserved(heading: &str) -> bool {
    !matches!(Column::of(heading), Column::Logging(_) | Column::Other(_))
}

impl Column {
    pub(super) fn of(heading: &str) -> Self {
        let key = heading_key(heading);
        match key.as_str() {
            "filepath" | "path" | "sourcefilepath" | "unc" => Self::Name { rank: 0 },
            "file" | "filename" | "sourcefile" | "sourcefilename" => Self::Name { rank: 1 },
            "clip" | "clipname" => Self::Name { rank: 2 },
            "name" => Self::Name { rank: 3 },
            "tape" | "tapename" | "reel" | "reelname" | "roll" | "camroll" | "cameraroll" => {
                Self::Reel
            }
            "start" | "tcin" | "timecode" | "tc" | "starttc" | "tcstart" | "starttimecode"
            | "timecodein" | "in" => Self::Start,
            "end" | "tcout" | "endtc" | "tcend" | "endtimecode" | "timecodeout" | "out" => {
                Self::End
            }
            "fps" | "framerate" => Self::Fps,
            "timecodefps" => Self::TimecodeFps,
            "rating" | "stars" => Self::Rating,
            "keywords" | "keyword" | "tags" | "tag" => Self::Keywords,
            "notes" | "note" | "comments" | "comment" | "remarks" => Self::Note,
            "circled" | "circle" | "circletake" | "circledtake" => Self::Circled,
            "" | "filestatus" | "duration" | "frames" | "width" | "height" | "codec" | "tracks"
            | "audiochannels" | "cameramodel" | "cameradetails" | "created" | "sizebytes"
            | "selects" | "markers" | "proxy" | "error" | "syncedsoundfile" | "syncedsoundroll"
            | "syncedsoundtc" | "syncedsoundoffset" | "audiotracknames" => Self::Technical,
            _ => match LOGGING_FIELDS.iter().find(|name| is_spelling(&key, name)) {
                Some(name) => Self::Logging(name),
                None => {
                    let words = heading.split_whitespace().collect::<Vec<_>>().join(" ");
                    Self::Other(words.chars().take(MAX_HEADING_CHARS).collect())
                }
            },
        }
    }

    pub(super) fn is_known(&self) -> bool {
        !matches!(self, Self::Other(_) | Self::Technical)
    }
}

fn is_spelling(key: &str, name: &str) -> bool {
    key.bytes().eq(name.bytes().filter(|&byte| byte != b' ').map(|byte| byte.to_ascii_lowercase()))
}
