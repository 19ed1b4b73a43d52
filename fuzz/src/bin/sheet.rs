//! CSV and ALE sheets, and matching their rows.

#![cfg_attr(feature = "libfuzzer", no_main)]

use rushes_interchange::{Candidate, Matcher, read_sheet};
use rushes_media::{Rate, Timecode};

rushes_fuzz::target!(check);

const FRAMES: u64 = 600;

fn check(bytes: &[u8]) {
    let clip = |(id, (frames, seconds))| {
        let rate = Rate::new(frames, seconds);
        Candidate {
            id,
            path: format!("/A001/C000{id}.mov").into(),
            reel: Some("A001".into()),
            timecode: rate.and_then(|rate| Timecode::parse("23:59:55;00", rate)),
            rate,
            frames: Some(FRAMES),
        }
    };
    let matcher = Matcher::new((1..).zip([(25, 1), (30_000, 1001)]).map(clip).collect());
    for row in read_sheet(bytes).unwrap_or_default() {
        let span = matcher.find(&row).ok().and_then(|found| found.span);
        assert!(span.is_none_or(|(first, last)| first <= last && last < FRAMES));
    }
}
