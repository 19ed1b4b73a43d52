//! Text that cameras write: Sony's and P2's clip XML, and timecodes, dates and fractions.

#![cfg_attr(feature = "libfuzzer", no_main)]

use rushes_media::mxf::read_p2_xml;
use rushes_media::{Created, Metadata, Rate, Ratio, Timecode, Video, read_clip_xml};

rushes_fuzz::target!(check);

/// A first line that is a fraction gives the rate at which the rest is read.
fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let ratio = Ratio::parse(first);
    assert_eq!(ratio.and_then(|ratio| Ratio::parse(&ratio.to_string())), ratio);
    let rate = ratio.map(|ratio| Rate(ratio).tidied());
    if let Some(timecode) = rate.and_then(|rate| Timecode::parse(rest, rate)) {
        assert_eq!(Timecode::parse(&timecode.to_string(), timecode.rate()), Some(timecode));
    }
    if let Some(created) = Created::parse(rest, "tag") {
        let again = Created::parse(&created.to_string(), "tag");
        assert_eq!(again.map(|again| again.clock), Some(created.clock));
    }
    let mut metadata = Metadata::default();
    metadata.video.insert(Video::default()).rate = rate;
    read_clip_xml(rest, &mut metadata);
    read_p2_xml(rest, &mut metadata);
    rushes_fuzz::check_metadata(&metadata);
}
