//! What tells a proxy from footage, and one proxy from another.

use std::fmt;

use crate::{Content, FileStamp, Fingerprint, Metadata, is_same_time};

/// Each preset, and the codec that it gives. Our own reader knows DNxHR only by its code.
const PRESETS: [(&str, &str); 4] =
    [("h264", "h264"), ("prores", "prores"), ("dnxhr", "dnxhd"), ("dnxhr", "AVdh")];

/// A proxy has this as its artist, and as its seal. A converter such as FFmpeg keeps the comment and
/// the artist, and drops the seal, whose key it does not know.
pub(crate) const MAKER: &str = "Rushes";
pub(crate) const SEAL_KEY: &str = "rushes.seal";
/// The detail that a file has if it has lost its seal.
pub(crate) const CONVERTED_FROM: &str = "Converted from";

/// The way in which a proxy was made. It is shown as in `h264 1/4 burnt-in`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProxyVariant {
    /// The name of its preset.
    pub preset: String,
    /// What its clip's sides are divided by, if that is not the default.
    pub divisor: Option<u32>,
    /// Whether text is drawn on its picture.
    pub has_burn_in: bool,
}

impl ProxyVariant {
    /// A variant with these fields.
    pub fn new(preset: &str, divisor: Option<u32>, has_burn_in: bool) -> Self {
        Self { preset: preset.into(), divisor, has_burn_in }
    }
}

/// Proxies carry this in their comments, so it never changes.
impl fmt::Display for ProxyVariant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.preset)?;
        if let Some(divisor) = self.divisor {
            write!(out, " 1/{divisor}")?;
        }
        out.write_str(if self.has_burn_in { " burnt-in" } else { "" })
    }
}

/// A proxy's comment, by which any library knows whose it is, wherever it lies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProxyMark {
    /// The way in which it was made.
    pub variant: ProxyVariant,
    /// What it shows.
    pub content: Content,
    /// The digest of the LUT that is baked in.
    pub lut: Option<String>,
    /// How many OP-Atom files its sound came from. More may arrive with no change to the content.
    pub sound_atoms: usize,
    /// A digest of what it says that its clip's header does not, such as a corrected timecode.
    pub labels: Option<String>,
    /// A digest of what is drawn on it, unless that is its name and timecode alone.
    pub drawn: Option<String>,
    /// The number of the chapter that it shows, if it shows only that much of its clip.
    pub chapter: Option<u64>,
    /// Set if it is a daily, which is for watching and not for relinking: a digest of its synced
    /// sound, or `camera`.
    pub daily: Option<String>,
}

impl ProxyMark {
    /// A mark with these fields, and no sound atoms.
    pub fn new(variant: ProxyVariant, content: Content, lut: Option<String>) -> Self {
        let (sound_atoms, labels, drawn, chapter, daily) = Default::default();
        Self { variant, content, lut, sound_atoms, labels, drawn, chapter, daily }
    }

    /// The tags that a proxy is written with, as QuickTime metadata keys.
    pub fn tags(&self) -> [(&'static str, String); 3] {
        [("comment", self.to_string()), ("artist", MAKER.into()), (SEAL_KEY, MAKER.into())]
    }

    /// The mark of a whole proxy, and not of a conversion of one. Those of earlier releases have no
    /// seal to lose, so only their codec can show that.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let comment = metadata.details.get("Comment");
        let mark =
            Self::parse(comment.filter(|_| !metadata.details.contains_key(CONVERTED_FROM))?)?;
        let is_as_made = PRESETS.contains(&(&mark.variant.preset, &metadata.video.as_ref()?.codec));
        (is_as_made && metadata.container == "mov" && !metadata.cut_short).then_some(mark)
    }

    /// Reads what [`Display`](fmt::Display) writes.
    pub fn parse(comment: &str) -> Option<Self> {
        fn suffix<'a>(text: &'a str, lead: &str) -> (&'a str, Option<&'a str>) {
            text.split_once(lead).map_or((text, None), |(rest, value)| (rest, Some(value)))
        }
        let (variant, rest) = comment.strip_prefix("Rushes ")?.split_once(" proxy of ")?;
        let (rest, chapter) = suffix(rest, " chapter ");
        let (rest, drawn) = suffix(rest, " drawn with ");
        let (rest, labels) = suffix(rest, " labelled ");
        let (rest, sound_atoms) = suffix(rest, " with sound files: ");
        let (rest, version) = suffix(rest, " written ");
        let (rest, lut) = suffix(rest, " through LUT ");
        let (fingerprint, daily) = suffix(rest, " daily with ");
        let (variant, burn_in) = suffix(variant, " burnt-in");
        let (preset, divisor) = suffix(variant, " 1/");
        let divisor = divisor.map(str::parse).transpose().ok()?;
        let version = version.map(str::parse).transpose().ok()?;
        Some(Self {
            variant: ProxyVariant::new(preset, divisor, burn_in.is_some()),
            content: Content { fingerprint: Fingerprint::parse(fingerprint)?, version },
            lut: lut.map(Into::into),
            sound_atoms: sound_atoms.map_or(Ok(0), str::parse).ok()?,
            labels: labels.map(Into::into),
            drawn: drawn.map(Into::into),
            chapter: chapter.map(str::parse).transpose().ok()?,
            daily: daily.map(Into::into),
        })
    }
}

/// Proxies on users' disks carry it, so its wording never changes.
impl fmt::Display for ProxyMark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Rushes {} proxy of {}", self.variant, self.content.fingerprint)?;
        // Here it spoils the fingerprint for an earlier release, which would take a daily for a proxy.
        self.daily.iter().try_for_each(|sound| write!(out, " daily with {sound}"))?;
        self.lut.iter().try_for_each(|digest| write!(out, " through LUT {digest}"))?;
        self.content.version.iter().try_for_each(|version| write!(out, " written {version}"))?;
        if self.sound_atoms > 0 {
            write!(out, " with sound files: {}", self.sound_atoms)?;
        }
        self.labels.iter().try_for_each(|digest| write!(out, " labelled {digest}"))?;
        self.drawn.iter().try_for_each(|digest| write!(out, " drawn with {digest}"))?;
        // Last, where the catalog's queries look for it.
        self.chapter.iter().try_for_each(|number| write!(out, " chapter {number}"))
    }
}

/// A whole proxy, as its drive has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProxyFile {
    /// Its mark.
    pub mark: ProxyMark,
    /// Its size and time.
    pub stamp: FileStamp,
    /// Its length.
    pub frames: Option<u64>,
    /// Its first bytes, or none if they were not read. They still tell it once it is cut short.
    pub head: Vec<u8>,
}

impl ProxyFile {
    /// A file with these fields.
    pub fn new(mark: ProxyMark, stamp: FileStamp, frames: Option<u64>, head: Vec<u8>) -> Self {
        Self { mark, stamp, frames, head }
    }

    /// Whether it shows a clip whose copies were written at these times.
    pub fn shows(&self, content: Content, metadata: &Metadata, written_ns: &[i64]) -> bool {
        let Content { fingerprint, version } = self.mark.content;
        let is_of_copy = |&written_ns: &i64| match version {
            // Another library may have come across another copy first.
            Some(version) => is_same_time(version, written_ns),
            // Earlier releases gave no version, but a proxy is newer than what it was made from.
            None => self.stamp.modified_ns >= written_ns,
        };
        // A trimmed copy may keep the mark. AVI counts frames that were dropped in recording.
        let exact = metadata.video.as_ref().filter(|it| !it.variable_rate);
        let exact = exact.filter(|_| metadata.container != "avi");
        let frames = exact.and_then(|video| match self.mark.chapter {
            Some(number) => Some(metadata.part_list.iter().find(|it| it.number == number)?.frames),
            None => video.frames,
        });
        fingerprint == content.fingerprint
            && (version == content.version || written_ns.iter().any(is_of_copy))
            && frames.zip(self.frames).is_none_or(|(original, own)| original == own)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_released_mark_is_read() {
        let text =
            "Rushes prores 1/4 burnt-in proxy of 000102030405060708090a0b0c0d0e0f through LUT ab";
        let fingerprint = Fingerprint(std::array::from_fn(|at| at as u8));
        let (variant, content) =
            (ProxyVariant::new("prores", Some(4), true), Content { fingerprint, version: None });
        assert_eq!(
            ProxyMark::parse(text),
            Some(ProxyMark::new(variant, content, Some("ab".into())))
        );
        assert_eq!(ProxyMark::parse("Rushes h264 proxy of the wedding"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_mark_reads_back(
            (divisor, has_burn_in, fingerprint, version) in any::<(Option<u32>, bool, [u8; 16], Option<i64>)>(),
            lut in prop::option::of("[0-9a-f]{16}"),
            labels in prop::option::of("[0-9a-f]{16}"),
            drawn in prop::option::of("[0-9a-f]{16}"),
            daily in prop::option::of("camera|[0-9a-f]{16}"),
            sound_atoms in 0..3_usize,
            chapter: Option<u64>,
        ) {
            let content = Content { fingerprint: Fingerprint(fingerprint), version };
            let mark = ProxyMark::new(ProxyVariant::new("h264", divisor, has_burn_in), content, lut);
            let mark = ProxyMark { sound_atoms, labels, drawn, chapter, daily, ..mark };
            prop_assert_eq!(ProxyMark::parse(&mark.to_string()), Some(mark));
        }
    }
}
