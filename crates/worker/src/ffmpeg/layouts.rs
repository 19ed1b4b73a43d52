//! The channels that FFmpeg's decoders give, for sound whose header we do not read or cannot trust.

use std::ops::Range;
use std::path::Path;

use rushes_media::StreamId;
use rushes_media::mov::ChannelLayout;
use rushes_runtime::Priority;
use serde::Deserialize;

use super::call::{Call, Tool};
use super::process::Ffmpeg;
use crate::error::Result;

const MAX_REPORT_BYTES: usize = 1 << 20;

/// FFmpeg's names for the speakers of a WAVE channel mask, from its lowest bit up.
const SPEAKERS: [&str; 18] = [
    "FL", "FR", "FC", "LFE", "BL", "BR", "FLC", "FRC", "BC", "SL", "SR", "TC", "TFL", "TFC", "TFR",
    "TBL", "TBC", "TBR",
];
/// The masks of the layouts that `ffmpeg -layouts` names, as far as they use only those speakers.
#[rustfmt::skip]
const NAMED_MASKS: [(&str, u32); 32] = [
    ("mono", 0x4), ("stereo", 0x3), ("downmix", 0x3), ("2.1", 0xB), ("3.0", 0x7),
    ("3.0(back)", 0x103), ("3.1", 0xF), ("4.0", 0x107), ("quad", 0x33), ("quad(side)", 0x603),
    ("4.1", 0x10F), ("5.0", 0x37), ("5.0(side)", 0x607), ("5.1", 0x3F), ("5.1(side)", 0x60F),
    ("6.0", 0x707), ("6.0(front)", 0x6C3), ("hexagonal", 0x137), ("3.1.2", 0x500F), ("6.1", 0x70F),
    ("6.1(back)", 0x13F), ("6.1(front)", 0x6CB), ("7.0", 0x637), ("7.0(front)", 0x6C7),
    ("7.1", 0x63F), ("7.1(wide)", 0xFF), ("7.1(wide-side)", 0x6CF), ("octagonal", 0x737),
    ("5.1.2", 0x560F), ("5.1.4", 0x2_D60F), ("7.1.2", 0x563F), ("7.1.4", 0x2_D63F),
];

#[derive(Default, Deserialize)]
struct Report {
    streams: Vec<DecodedSound>,
}

/// One sound stream, as ffprobe finds it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct DecodedSound {
    index: u32,
    id: String,
    pub(crate) channels: u32,
    channel_layout: String,
}

impl DecodedSound {
    pub(crate) fn is(&self, stream: StreamId) -> bool {
        match stream {
            StreamId::Track(id) => self.id == format!("{id:#x}"),
            StreamId::Index(index) => self.index == index,
        }
    }

    pub(crate) fn layout(&self) -> ChannelLayout {
        mask_of(&self.channel_layout).map(ChannelLayout::of_wave_mask).unwrap_or_default()
    }
}

/// Reads a name such as `5.1(side)`, or a list such as `3 channels (FL+FR+TC)`.
fn mask_of(layout: &str) -> Option<u32> {
    if let Some(&(_, mask)) = NAMED_MASKS.iter().find(|(name, _)| *name == layout) {
        return Some(mask);
    }
    let speakers = layout.split_once(" channels (")?.1.strip_suffix(')')?;
    speakers.split('+').try_fold(0, |mask, speaker| {
        let bit = 1 << SPEAKERS.iter().position(|&known| known == speaker)?;
        // A mask cannot say any other order.
        (bit > mask).then_some(mask | bit)
    })
}

impl Ffmpeg {
    /// The sound streams of a movie or a WAV file; none if it cannot be read. The caller holds a
    /// claim on the budget.
    pub(crate) async fn decoded_sound(
        &self,
        path: &Path,
        bytes: Option<Range<u64>>,
    ) -> Result<Vec<DecodedSound>> {
        let mut call = Call::new(Tool::Ffprobe);
        call.options("-threads 1 -skip_frame:v all -select_streams a -of json");
        call.options("-show_entries stream=index,id,channels,channel_layout");
        match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wav")) {
            true => call.options("-f wav -i").file(path),
            false => call.part_of_input(path, bytes),
        };
        let (json, _) = self.capture(&call, MAX_REPORT_BYTES, Priority::Background).await?;
        Ok(serde_json::from_slice::<Report>(&json).unwrap_or_default().streams)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_list_of_known_speakers_in_the_usual_order_has_a_mask() {
        assert_eq!(mask_of("3 channels (FL+FR+TC)"), Some(0x803));
        for layout in ["2 channels (FR+FL)", "2 channels (FL+UNSD)", "4 channels", "unknown", ""] {
            assert_eq!(mask_of(layout), None, "{layout}");
        }
    }
}
