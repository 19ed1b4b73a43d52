//! A catalog that seeded, random writes of every kind are made to.

use std::path::{Path, PathBuf};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rushes_media::{Created, Metadata, ProxyFile, ProxyMark, ProxyVariant, Rate, Video};

use crate::*;

/// Some differ only in case or accents, and one is the start of another.
const WORDS: [&str; 12] = [
    "Beach",
    "beach",
    "Café",
    "cafe",
    "Day 9",
    "Day 10",
    "京都",
    "Tromsø",
    "tromso",
    "The “A” roll",
    "5\", 7\"",
    "=>",
];
/// In thousandths. Some lie within the margin that `fps:` allows.
const RATES: [u64; 10] =
    [23_970, 23_976, 23_990, 24_000, 25_000, 29_959, 29_970, 29_981, 50_000, 480_000];
const PLACES: [&str; 3] =
    ["+69.6496+018.9560/", "+69.6833+018.9189+009.000/", "-33.8568+151.2153/"];
const CODECS: [&str; 4] = ["h264", "hevc", "prores", "prores_raw"];
/// Two drives have had one path, and one folder holds another.
const ROOTS: [&str; 4] = ["/a", "/card", "/card", "/a/inner"];

pub(super) struct Archive {
    pub(super) catalog: Catalog,
    pub(super) path: PathBuf,
    dice: TestRng,
    contents: u32,
    _folder: tempfile::TempDir,
}

impl Archive {
    pub(super) fn new(seed: u8, clips: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.sqlite");
        let (catalog, dice) =
            (Catalog::open(&path).unwrap(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        let mut archive = Self { catalog, path, dice, contents: 0, _folder: folder };
        (0..ROOTS.len()).rev().for_each(|number| drop(archive.source(number)));
        archive.add(clips);
        archive
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.dice.next_u32() as usize % limit
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Some are repeated, and some are no clip's.
    pub(super) fn some_ids(&mut self, count: usize) -> Vec<ClipId> {
        Vec::from_iter((0..count).map(|_| 1 + self.below(self.contents as usize) as ClipId))
    }

    fn word(&mut self) -> String {
        self.pick(&WORDS).into()
    }

    fn maybe_word(&mut self) -> Option<String> {
        Some(self.word()).filter(|_| self.below(3) > 0)
    }

    fn source(&self, number: usize) -> Source {
        let volume = Volume { identity: number.to_string(), label: "Drive".into() };
        self.catalog.add_source(Path::new(ROOTS[number]), true, &volume).unwrap()
    }

    fn any_source(&mut self) -> Source {
        let all = self.catalog.sources().unwrap();
        if all.is_empty() { self.source(0) } else { self.pick(&all) }
    }

    pub(super) fn finding(&mut self, source: SourceId) -> Finding {
        self.contents += 1;
        let (mut metadata, mut video) = (Metadata::default(), Video::default());
        (video.codec, video.width) = (self.pick(&CODECS).into(), self.pick(&[1080, 1920, 3840]));
        (video.height, video.rate) = (1920, Rate::new(self.pick(&RATES), 1000));
        let time = format!("202{}-0{}-09T14:02:11", self.below(6), 1 + self.below(9));
        metadata.created = Created::parse(&time, "test").filter(|_| self.below(5) > 0);
        (metadata.camera, metadata.reel) = (self.maybe_word(), self.maybe_word());
        metadata.details.extend(self.maybe_word().map(|scene| ("Scene".into(), scene)));
        metadata
            .details
            .extend(PLACES.get(self.below(6)).map(|&it| ("Location".into(), it.into())));
        metadata.has_unread_audio = self.below(2) == 0;
        video.variable_rate = self.below(3) == 0;
        metadata.video = Some(video).filter(|_| self.below(20) > 0);
        metadata.duration_s = Some(self.below(100) as f64);
        let fingerprint = Fingerprint(u128::from(self.contents).to_le_bytes());
        Finding {
            source,
            path: format!("{}/{} {}.mov", self.word(), self.word(), self.below(100_000)).into(),
            stamp: FileStamp { size_bytes: self.below(1000) as u64, modified_ns: 0 },
            reader: 1,
            fingerprint,
            lead: fingerprint,
            companions: Vec::new(),
            members: Vec::new(),
            metadata,
            error: (self.below(10) == 0).then(|| "it is cut short".into()),
        }
    }

    pub(super) fn record(&self, findings: impl IntoIterator<Item = Finding>) {
        let readings = Vec::from_iter(findings.into_iter().map(Reading::from));
        self.catalog.record_readings(&readings).unwrap();
    }

    pub(super) fn add(&mut self, clips: usize) {
        let sources = Vec::from_iter((0..4).map(|_| self.any_source().id));
        let findings = Vec::from_iter((0..clips).map(|at| self.finding(sources[at * 4 / clips])));
        self.record(findings);
    }

    fn edit(&mut self, clips: &[ClipId]) {
        let last_frame = self.pick(&[None, Some(9)]);
        let edit = Edit {
            rating: Some(self.below(6) as u8),
            add_keywords: Vec::from_iter(self.maybe_word()),
            add_to: Vec::from_iter(self.maybe_word()),
            note: self.maybe_word(),
            add_marks: Vec::from_iter(self.maybe_word().map(|text| Mark {
                frame: 1,
                last_frame,
                text,
            })),
            ..Edit::default()
        };
        self.catalog.edit("test", clips.iter().map(|&clip| (clip, &edit))).unwrap();
    }

    /// A copy of a clip in some source, or other content at its path.
    fn find_again(&mut self, clip: &Clip, is_copy: bool) {
        let source = if is_copy { self.any_source().id } else { clip.location().source.id };
        let mut finding = self.finding(source);
        if is_copy {
            (finding.fingerprint, finding.lead) = (clip.fingerprint, clip.fingerprint);
            (finding.metadata, finding.error) = (clip.metadata.clone(), clip.error.clone());
        } else {
            finding.path = clip.location().relative_path.clone();
        }
        self.record([finding]);
    }

    fn make_proxy(&mut self, clip: &Clip) {
        let mark = ProxyMark::new(ProxyVariant::new("h264", None, false), clip.content(), None);
        let file = ProxyFile::new(mark, clip.location().stamp, None, Vec::new());
        // Some take the place of another clip's.
        let path = PathBuf::from(format!("/proxies/{}.mov", self.below(20)));
        self.catalog.record_proxy((clip.id, clip.content()), &path, &file, Path::new("/")).unwrap();
    }

    /// One write, or a few of one kind.
    pub(super) fn change(&mut self) {
        let (ids, source) = (self.some_ids(6), self.any_source());
        let (clips, catalog) = (self.catalog.clips(&ids).unwrap(), &self.catalog);
        let volume = Volume { identity: source.volume_identity.clone(), label: "Drive".into() };
        match self.dice.next_u32() % 30 {
            0..2 => self.add(40),
            2..6 => self.edit(&ids),
            6 => drop(catalog.step(Direction::Undo).unwrap()),
            7..11 => clips.iter().for_each(|clip| self.find_again(clip, true)),
            11..13 => clips.iter().for_each(|clip| self.find_again(clip, false)),
            13..15 => clips.iter().for_each(|clip| self.make_proxy(clip)),
            15 => {
                let mut proxies = catalog.proxies_after(0, 5).unwrap();
                proxies.iter_mut().for_each(|proxy| proxy.status = Status::Missing);
                catalog.update_proxies(&proxies).unwrap();
            }
            16..19 => {
                let gone = Vec::from_iter(clips.iter().map(|clip| clip.location().id));
                catalog.mark_missing(&gone).unwrap();
            }
            19 => {
                let failed = |clip| (clip, Thumbnail::Impossible, Some("no picture".into()));
                let outcomes = Vec::from_iter(clips.iter().map(failed));
                catalog.record_thumbnails(&outcomes, |_| Ok(())).unwrap();
            }
            20 | 21 => match &clips[..] {
                [older, newer, ..] if older.id != newer.id => {
                    catalog.join_twins(older, newer).unwrap()
                }
                _ => {}
            },
            22 | 23 => clips.iter().for_each(|clip| {
                let checksum = rushes_media::Checksum(Default::default());
                catalog.split_off(clip, clip.location(), checksum, None).unwrap();
            }),
            24 => catalog.set_offline(source.id).unwrap(),
            25 => catalog.set_online(&source, &source.root.join("moved"), &volume, None).unwrap(),
            // It takes over the sources of its drive.
            26 => drop(catalog.add_source(Path::new("/"), true, &volume).unwrap()),
            27 | 28 => drop(catalog.forget(Unwanted::Missing).unwrap()),
            _ if catalog.sources().unwrap().len() > 2 => {
                catalog.forget(Unwanted::Source(source.id)).unwrap();
            }
            _ => {}
        }
    }
}
