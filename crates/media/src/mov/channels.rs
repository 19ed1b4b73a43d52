//! What each channel of a sound track is for: QuickTime's `chan` box, and ISO's `chnl`.
//!
//! Tags and labels are those of `AudioChannelLayout` in Apple's Core Audio Format Specification.

use std::fmt;

use crate::bytes::{Bits, u32_at};

/// The tags that leave the layout to a label for each channel, and to a WAVE channel mask.
const BY_LABELS: u32 = 0;
const BY_MASK: u32 = 1 << 16;
/// Any other tag has a number in its upper half, and its count of channels in the lower.
const fn tag(number: u32, channels: u32) -> u32 {
    number << 16 | channels
}
const MONO: u32 = tag(100, 1);
const STEREO: u32 = tag(101, 2);
const MPEG_5_0: u32 = tag(117, 5);
const MPEG_5_1: u32 = tag(121, 6);
const MPEG_5_1_CENTRE_FIRST: u32 = tag(124, 6);
const DISCRETE_IN_ORDER: u32 = 147;
const UNKNOWN_LAYOUT: u32 = 0xFFFF;

const UNKNOWN_LABEL: u32 = u32::MAX;
/// A channel that is placed by coordinates, which are not kept.
const BY_COORDINATES: u32 = 100;
/// A label, flags and three coordinates.
const DESCRIPTION_BYTES: usize = 20;

/// The labels of the speaker positions of ISO 23091-3, from 0 up.
const ISO_SPEAKERS: [u32; 27] = [
    1, 2, 3, 4, 5, 6, 7, 8, 33, 34, 9, 10, 11, 55, 56, 35, 36, 13, 15, 14, 16, 18, 17, 49, 51, 12,
    37,
];
/// The positions that the bits of a WAVE channel mask stand for, from the lowest up.
const ISO_SPEAKERS_IN_MASK: [u32; 18] =
    [0, 1, 2, 3, 8, 9, 6, 7, 10, 4, 5, 25, 17, 19, 18, 20, 22, 21];
/// Its numbered layouts, as speaker positions in stored order.
const ISO_LAYOUTS: [(u32, &[u32]); 12] = [
    (1, &[2]),
    (2, &[0, 1]),
    (3, &[2, 0, 1]),
    (4, &[2, 0, 1, 10]),
    (5, &[2, 0, 1, 4, 5]),
    (6, &[2, 0, 1, 4, 5, 3]),
    (7, &[2, 6, 7, 0, 1, 4, 5, 3]),
    (9, &[0, 1, 10]),
    (10, &[0, 1, 4, 5]),
    (11, &[2, 0, 1, 4, 5, 10, 3]),
    (12, &[2, 0, 1, 4, 5, 8, 9, 3]),
    (14, &[2, 0, 1, 4, 5, 3, 17, 18]),
];

/// What a sound track says its channels are for. The default is that it says nothing.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ChannelLayout(Form);

#[derive(Clone, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Unlabelled,
    Tag(u32),
    Mask(u32),
    Labels(Vec<u32>),
}

impl ChannelLayout {
    /// The speakers of a WAVE channel mask, in its order.
    pub fn of_wave_mask(mask: u32) -> Self {
        Self(match mask {
            0 => Form::Unlabelled,
            0x4 => Form::Tag(MONO),
            0x3 => Form::Tag(STEREO),
            // Surrounds at the side are what QuickTime's plain 5.0 and 5.1 have.
            0x607 => Form::Tag(MPEG_5_0),
            0x60F => Form::Tag(MPEG_5_1),
            _ => Form::Mask(mask),
        })
    }

    /// Whether any channel has a role, and is not just discrete, unused or unknown.
    pub fn has_speakers(&self) -> bool {
        const DISCRETE: u32 = 400;
        match &self.0 {
            Form::Unlabelled => false,
            Form::Tag(tag) => ![DISCRETE_IN_ORDER, UNKNOWN_LAYOUT].contains(&(tag >> 16)),
            Form::Mask(_) => true,
            Form::Labels(labels) => labels.iter().any(|label| (1..DISCRETE).contains(label)),
        }
    }

    /// Reads a `chan` box. `None` if it is damaged, or is for another number of channels.
    pub(super) fn from_chan(chan: &[u8], channels: u32) -> Option<Self> {
        let (form, count) = match u32_at(chan, 4)? {
            BY_LABELS => {
                let count = u32_at(chan, 12).filter(|&count| count == channels)?;
                let label = |at: usize| match u32_at(chan, 16 + at * DESCRIPTION_BYTES)? {
                    BY_COORDINATES => Some(UNKNOWN_LABEL),
                    label => Some(label),
                };
                (Form::Labels((0..count as usize).map(label).collect::<Option<_>>()?), count)
            }
            BY_MASK => u32_at(chan, 8).map(|mask| (Form::Mask(mask), mask.count_ones()))?,
            tag => (Form::Tag(tag), tag & 0xFFFF),
        };
        (count == channels).then_some(Self(form))
    }

    /// The same for a `chnl` box (ISO 14496-12, 12.2.4).
    pub(super) fn from_chnl(chnl: &[u8], channels: u32) -> Option<Self> {
        let positions = iso_positions(chnl, channels).filter(|it| it.len() == channels as usize)?;
        let label = |&at: &u32| ISO_SPEAKERS.get(at as usize).copied().unwrap_or(UNKNOWN_LABEL);
        // More programs know a layout by its tag or its mask than by its labels.
        let mask = positions.iter().try_fold(0, |mask, position| {
            let bit = 1 << ISO_SPEAKERS_IN_MASK.iter().position(|own| own == position)?;
            (bit > mask).then_some(mask | bit)
        });
        Some(match (mask, &positions[..]) {
            (Some(mask), _) => Self::of_wave_mask(mask),
            (_, [2, 0, 1, 4, 5, 3]) => Self(Form::Tag(MPEG_5_1_CENTRE_FIRST)),
            _ => Self(Form::Labels(positions.iter().map(label).collect())),
        })
    }

    /// The content of its `chan` box, if it needs one.
    pub(super) fn to_chan(&self) -> Option<Vec<u32>> {
        Some(match &self.0 {
            Form::Unlabelled => return None,
            Form::Tag(tag) => vec![0, *tag, 0, 0],
            Form::Mask(mask) => vec![0, BY_MASK, *mask, 0],
            Form::Labels(labels) => {
                let descriptions = labels.iter().flat_map(|&label| [label, 0, 0, 0, 0]);
                [0, BY_LABELS, 0, labels.len() as u32].into_iter().chain(descriptions).collect()
            }
        })
    }
}

/// The speaker position of each channel, if the track has channels and not only objects.
fn iso_positions(chnl: &[u8], channels: u32) -> Option<Vec<u32>> {
    const BY_ANGLES: u32 = 126;
    let bits = &mut Bits::new(chnl);
    let is_first_version = bits.read(32)? >> 24 == 0;
    let structure = if is_first_version { bits.read(8)? } else { bits.read(16)? >> 12 };
    let number = bits.read(8).filter(|_| structure & 1 == 1)?;
    if number == 0 {
        let count = if is_first_version { channels } else { bits.read(8)? };
        let position = |_| {
            let position = bits.read(8)?;
            bits.skip(if position == BY_ANGLES { 24 } else { 0 });
            Some(position)
        };
        return (0..count).map(position).collect();
    }
    // The later version can name a codec's own order of channels, which is not known here.
    let has_omissions = is_first_version || bits.read(8).filter(|it| it & 0xE == 0)? & 1 == 1;
    bits.skip(32);
    let omitted = if has_omissions { bits.read(32)? } else { 0 };
    let (_, positions) = ISO_LAYOUTS.iter().find(|(own, _)| *own == number)?;
    let kept = positions.iter().enumerate().filter(|(at, _)| omitted >> at & 1 == 0);
    Some(kept.map(|(_, &position)| position).collect())
}

/// As a person would say it, since errors show it.
impl fmt::Debug for ChannelLayout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Unlabelled => out.write_str("unlabelled"),
            Form::Tag(MONO) => out.write_str("mono"),
            Form::Tag(STEREO) => out.write_str("stereo"),
            Form::Tag(MPEG_5_1) => out.write_str("5.1"),
            Form::Tag(tag) => write!(out, "layout {} of {} channels", tag >> 16, tag & 0xFFFF),
            Form::Mask(mask) => write!(out, "speakers {mask:#x}"),
            Form::Labels(labels) => write!(out, "labels {labels:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_of_the_iso_box_give_labels_in_stored_order() {
        let labels = |labels: &[u32]| Some(ChannelLayout(Form::Labels(labels.into())));
        let first = |rest: &[u8]| [&[0, 0, 0, 0, 1], rest].concat();
        let later = |rest: &[u8]| [&[1, 0, 0, 0, 0x11, 3], rest].concat();
        for (chnl, channels, expected) in [
            (first(&[2, 0, 0, 0, 0, 0, 0, 0, 0]), 2, Some(ChannelLayout(Form::Tag(STEREO)))),
            (first(&[6, 0, 0, 0, 0, 0, 0, 0, 0]), 6, Some(ChannelLayout(Form::Tag(tag(124, 6))))),
            (first(&[5, 0, 0, 0, 0, 0, 0, 0, 0]), 5, labels(&[3, 1, 2, 5, 6])),
            (first(&[6, 0, 0, 0, 0, 0, 0, 0, 0b110]), 4, labels(&[3, 5, 6, 4])),
            (first(&[0, 1, 126, 0, 30, 0, 127]), 3, labels(&[2, u32::MAX, u32::MAX])),
            (later(&[0, 3, 0, 1, 3]), 3, Some(ChannelLayout(Form::Mask(0xB)))),
            (later(&[3, 0]), 3, labels(&[3, 1, 2])),
            (later(&[3, 2]), 3, None),
            (first(&[2, 0, 0, 0, 0, 0, 0, 0, 0]), 4, None),
            (first(&[0, 0]), 2, None),
        ] {
            assert_eq!(ChannelLayout::from_chnl(&chnl, channels), expected, "{chnl:?}");
        }
    }
}
