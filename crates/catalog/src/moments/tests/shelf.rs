//! A catalog of made-up takes, with short ways to analyse and search them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rushes_media::{Content, Metadata, TakePart};
use serde_json::json;
use tempfile::TempDir;

use crate::*;

pub(super) const FRAME_US: i64 = 40_000;

pub(super) struct Dice(TestRng);

impl Dice {
    pub(super) fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub(super) fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())].clone()
    }

    /// Of length 1, in any direction.
    pub(super) fn vector(&mut self, dimensions: usize) -> Vec<f32> {
        let mut value =
            || self.0.next_u32().to_le_bytes().map(|it| f32::from(it) - 127.5).iter().sum();
        mixed(&[(1.0, &Vec::from_iter((0..dimensions).map(|_| value())))])
    }
}

pub(super) fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A weighted sum, of length 1.
pub(super) fn mixed(parts: &[(f32, &[f32])]) -> Vec<f32> {
    let value = |at: usize| parts.iter().map(|(weight, it)| weight * it[at]).sum::<f32>();
    let sum = Vec::from_iter((0..parts[0].1.len()).map(value));
    let length = cosine(&sum, &sum).sqrt();
    sum.iter().map(|it| it / length).collect()
}

pub(super) fn at(frame: u64) -> TakeTime {
    TakeTime { frame, time_us: frame as i64 * FRAME_US }
}

pub(super) fn stretch(frames: Range<u64>) -> Stretch {
    Stretch { start: at(frames.start), end: Some(at(frames.end)) }
}

/// It lasts one frame.
pub(super) fn word(frame: u64, text: &str) -> Word {
    let [start_us, end_us] = [frame, frame + 1].map(|it| at(it).time_us);
    Word { text: text.into(), start_us, end_us, frame, last_frame: frame }
}

/// One a frame.
pub(super) fn words(first_frame: u64, text: &str) -> Vec<Word> {
    (first_frame..).zip(text.split(' ')).map(|(frame, text)| word(frame, text)).collect()
}

pub(super) fn seen(frame: u64, vector: &[f32]) -> SeenMoment {
    let (time_s, vector) = (frame as f64 / 25.0, vector.into());
    SeenMoment { first_frame: frame, frame, last_frame: frame, time_s, vector, jpeg: None }
}

/// A camera's, at 25 frames a second, with sound.
pub(super) fn metadata(frames: u64) -> Metadata {
    let mut video = json!({
        "stream": {"track": 1}, "codec": "h264", "width": 64, "height": 36, "rotation": 0,
        "mirrored": false, "pixel_aspect": "1/1", "rate": "25/1", "variable_rate": false,
        "colour": {"full_range": false},
    });
    video["frames"] = frames.into();
    let audio =
        json!([{"stream": {"track": 2}, "codec": "aac", "channels": 2, "sample_rate_hz": 48000}]);
    serde_json::from_value(
        json!({"container": "mov", "camera": "X", "video": video, "audio": audio}),
    )
    .unwrap()
}

pub(super) struct Shelf {
    pub(super) catalog: Catalog,
    pub(super) path: PathBuf,
    pub(super) source: SourceId,
    /// As another process has them.
    pub(super) reader: Catalog,
    pub(super) index: MomentIndex,
    _folder: TempDir,
}

impl Shelf {
    pub(super) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.sqlite");
        let [catalog, reader] = [(); 2].map(|()| Catalog::open(&path).unwrap());
        let volume = Volume { identity: "1".into(), label: "Drive".into() };
        let source = catalog.add_source(Path::new("/a"), true, &volume).unwrap().id;
        Self { catalog, path, source, reader, index: MomentIndex::default(), _folder: folder }
    }

    pub(super) fn finding(&self, path: &str, content: u8, metadata: Metadata) -> Finding {
        let (fingerprint, stamp) =
            (Fingerprint([content; 16]), FileStamp { size_bytes: 1, modified_ns: 1 });
        let (source, path, lead, companions, members) =
            (self.source, path.into(), fingerprint, vec![], vec![]);
        Finding {
            source,
            path,
            stamp,
            reader: 1,
            fingerprint,
            lead,
            companions,
            members,
            metadata,
            error: None,
        }
    }

    /// The chapters of a take, each with its number, its content and its frames.
    pub(super) fn take(&self, folder: &str, take: usize, chapters: &[(u64, u8, u64)]) -> Finding {
        let path = |number: u64| format!("{folder}/GH0{number}000{take}.MP4");
        let frames = chapters.iter().map(|it| it.2).sum();
        let mut finding = self.finding(&path(chapters[0].0), chapters[0].1, metadata(frames));
        let part = |&(number, content, frames): &_| {
            TakePart::file(number, Some(Fingerprint([content; 16])), frames)
        };
        if chapters.len() > 1 {
            finding.metadata.part_list = chapters.iter().map(part).collect();
            finding.metadata.parts = chapters.len();
            finding.fingerprint =
                Fingerprint(std::array::from_fn(|at| chapters.get(at).map_or(0, |it| it.1)));
            finding.members = chapters[1..].iter().map(|it| path(it.0).into()).collect();
        }
        finding
    }

    /// Records a file, and returns the clip that it is.
    pub(super) fn scan(&self, finding: Finding) -> (ClipId, Content) {
        let (path, mut found) = (finding.path.clone(), None);
        self.catalog.record_readings(&[finding.into()]).unwrap();
        self.catalog.for_each_clip_under(self.source, &path, |id, _| found = Some(id)).unwrap();
        let clip = self.clip(found.unwrap());
        (clip.id, clip.content())
    }

    pub(super) fn add(&self, content: u8) -> (ClipId, Content) {
        self.scan(self.finding(&format!("{content}.mov"), content, metadata(100_000)))
    }

    pub(super) fn clip(&self, id: ClipId) -> Clip {
        self.catalog.clips(&[id]).unwrap().remove(0)
    }

    pub(super) fn hear(
        &self,
        (clip, content): (ClipId, Content),
        covered: Stretch,
        words: &[Word],
    ) {
        assert!(self.catalog.store_speech(clip, content, "m", covered, words, None).unwrap());
    }

    pub(super) fn see(
        &self,
        (clip, content): (ClipId, Content),
        covered: Stretch,
        moments: &[SeenMoment],
    ) {
        assert!(self.catalog.store_pictures(clip, content, "m", covered, moments).unwrap());
    }

    pub(super) fn all(&self, search: &MomentSearch) -> Vec<Moment> {
        let page = self.index.search(&self.reader, search, 0, usize::MAX).unwrap();
        assert_eq!(page.total, page.moments.len());
        page.moments
    }

    /// A phrase that ends in `…` is unfinished.
    pub(super) fn said(&self, text: &str) -> Vec<Moment> {
        let phrase = Phrase {
            text: text.trim_end_matches('…').into(),
            is_unfinished: text.ends_with('…'),
        };
        self.all(&MomentSearch { phrases: vec![phrase], ..MomentSearch::default() })
    }

    pub(super) fn frames_of(&self, text: &str) -> Vec<u64> {
        self.said(text).iter().map(|it| it.frame).collect()
    }

    pub(super) fn shown(&self, model: &str, vector: &[f32], least_score: f32) -> Vec<Moment> {
        let probes = vec![Probe { model: model.into(), vector: vector.into(), least_score }];
        self.all(&MomentSearch { probes, ..MomentSearch::default() })
    }

    pub(super) fn text(&self, clip: ClipId) -> String {
        let words = self.reader.transcript(clip).unwrap().words;
        Vec::from_iter(words.into_iter().map(|it| it.0.text)).join(" ")
    }

    pub(super) fn list(&self, query: &str) -> Vec<ClipId> {
        let (mut query, mut index) = (query.parse().unwrap(), Index::default());
        self.index.answer(&self.reader, &mut query, &Default::default()).unwrap();
        index.refresh(&self.reader).unwrap();
        let mut ids = index.search(&query, Sort::default(), 0, usize::MAX).ids;
        ids.sort_unstable();
        ids
    }

    pub(super) fn rows(&self, from: &str) -> i64 {
        let select = format!("SELECT count(*) FROM {from}");
        self.reader.read(|sql| Ok(sql.query_row(&select, (), |row| row.get(0))?)).unwrap()
    }
}
