//! What a recorder notes of a take, which iXML and the `bext` chunk each say in their own way.

use crate::{Created, Rate, Ratio};

#[derive(Debug, Default)]
pub(super) struct Slate {
    pub(super) project: Option<String>,
    pub(super) scene: Option<String>,
    pub(super) take: Option<String>,
    pub(super) roll: Option<String>,
    pub(super) note: Option<String>,
    pub(super) is_circled: Option<bool>,
    pub(super) recorder: Option<String>,
    pub(super) created: Option<Created>,
    /// Of its timecode.
    pub(super) rate: Option<Rate>,
    pub(super) is_drop_frame: Option<bool>,
    /// Since midnight.
    pub(super) start_samples: Option<u64>,
    /// The rate at which those count, if it is not the file's.
    pub(super) stamp_rate_hz: Option<u32>,
    /// One for each channel, which may be empty, or none at all.
    pub(super) track_names: Vec<String>,
    /// The recorder's number for the first channel.
    pub(super) first_track: Option<u32>,
    /// What the files of one take share.
    pub(super) family: Option<String>,
    /// How many files that family has.
    pub(super) family_files: Option<u32>,
}

impl Slate {
    /// What iXML says, and `bext` where that is silent. The start is the other way round, as editors
    /// read it from `bext`, and programs that move it may leave iXML as it was.
    pub(super) fn or(self, bext: Self) -> Self {
        let stamps = [bext.start_samples, self.start_samples].into_iter().flatten();
        let has_names = !self.track_names.is_empty();
        Self {
            project: self.project.or(bext.project),
            scene: self.scene.or(bext.scene),
            take: self.take.or(bext.take),
            roll: self.roll.or(bext.roll),
            note: self.note.or(bext.note),
            is_circled: self.is_circled.or(bext.is_circled),
            recorder: bext.recorder,
            created: bext.created,
            rate: self.rate.or(bext.rate),
            is_drop_frame: self.is_drop_frame.or(bext.is_drop_frame),
            start_samples: stamps.min_by_key(|&samples| samples == 0),
            track_names: if has_names { self.track_names } else { bext.track_names },
            first_track: self.first_track.or(bext.first_track),
            ..self
        }
    }

    /// Gives a channel, counted from 1, its name.
    pub(super) fn name_channel(&mut self, channel: usize, channels: usize, name: String) {
        if (1..=channels).contains(&channel) {
            self.track_names.resize(channels, String::new());
            self.track_names[channel - 1] = name;
        }
    }
}

/// `24000/1001`, `25` or `023.976-ND`.
pub(super) fn rate_in(text: &str) -> Option<Rate> {
    let digits = text.trim_end_matches(|it: char| !it.is_ascii_digit());
    let decimal = || Rate::new((digits.parse::<f64>().ok()? * 1e3).round() as u64, 1000);
    let rate = Ratio::parse(digits).map(Rate).or_else(decimal)?.tidied();
    (1.0..=1000.0).contains(&rate.fps()).then_some(rate)
}

/// `DF` or `NDF`, alone or at the end of a rate, where they may be `D` and `ND`.
pub(super) fn is_drop_frame(text: &str) -> bool {
    let flag = text.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
    flag.starts_with(['D', 'd'])
}

pub(super) fn is_true(text: &str) -> bool {
    ["true", "yes", "y", "1"].iter().any(|it| text.eq_ignore_ascii_case(it))
}
