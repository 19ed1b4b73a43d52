//! Random work on takes whose chapters come and go, against a plain record of each frame.

use std::collections::BTreeMap;

use super::shelf::*;
use crate::*;

const LENGTHS: [u64; 4] = [9, 6, 1, 8];
const TAKES: usize = 2;
const MODELS: [&str; 2] = ["old", "new"];
/// Their letters are in each other, and run together into each other.
const WORDS: [&str; 8] = ["a", "A,", "an", "ant", "Tan.", "at", "t", "nata"];
const DIMENSIONS: usize = 21;

/// What is known of one frame of one chapter.
#[derive(Clone, Default)]
struct Frame {
    heard_by: Option<&'static str>,
    word: Option<&'static str>,
    /// What the word was, if it has been corrected.
    original: Option<&'static str>,
    seen_by: Option<&'static str>,
    vector: Option<Vec<f32>>,
}

/// A chapter's content, and a frame of it.
type Key = (u8, u64);

struct Run {
    shelf: Shelf,
    dice: Dice,
    frames: BTreeMap<Key, Frame>,
    subjects: [Vec<f32>; 2],
}

fn keys_of(clip: &Clip) -> Vec<Key> {
    let alone = [(clip.fingerprint.0[0], clip.metadata.video.as_ref().unwrap().frames.unwrap())];
    let parts = Vec::from_iter(
        clip.metadata.part_list.iter().map(|it| (it.fingerprint.unwrap().0[0], it.frames)),
    );
    let parts = if parts.is_empty() { &alone[..] } else { &parts };
    parts.iter().flat_map(|&(content, frames)| (0..frames).map(move |at| (content, at))).collect()
}

fn bare(word: &str) -> String {
    word.to_lowercase().replace([',', '.'], "")
}

impl Run {
    fn clips(&self) -> Vec<Clip> {
        self.shelf.catalog.clips(&self.shelf.list("")).unwrap()
    }

    fn frames_of(&self, clip: &Clip) -> Vec<Frame> {
        keys_of(clip).iter().map(|key| self.frames.get(key).cloned().unwrap_or_default()).collect()
    }

    /// One of two folders comes to have some of a take's chapters, or none.
    fn rescan(&mut self) {
        let (folder, take, bits) =
            (self.dice.pick(&["x", "y"]), self.dice.below(TAKES), self.dice.below(16));
        let chapters = (0..4).filter(|at| bits >> at & 1 == 1);
        let chapters = Vec::from_iter(
            chapters.map(|at| (at as u64 + 1, (1 + 4 * take + at) as u8, LENGTHS[at])),
        );
        let finding = (bits > 0).then(|| self.shelf.take(folder, take, &chapters));
        let lead = finding.clone().map(|it| (self.shelf.scan(it.clone()), it.path).1);
        let has_gone = |copy: &Location| {
            let path = copy.relative_path.to_str().unwrap();
            path.starts_with(folder)
                && path.ends_with(&format!("{take}.MP4"))
                && Some(&copy.relative_path) != lead.as_ref()
        };
        let gone = self.clips().into_iter().flat_map(|clip| clip.locations).filter(has_gone);
        self.shelf.catalog.mark_missing(&Vec::from_iter(gone.map(|it| it.id))).unwrap();
    }

    /// What no clip has any longer may go.
    fn purge(&mut self) {
        self.shelf.catalog.forget(Unwanted::Missing).unwrap();
        let kept = Vec::from_iter(self.clips().iter().flat_map(keys_of));
        let is_stored = |content: u8| {
            self.shelf.rows(&format!(
                "analysed_parts WHERE content = x'{}'",
                format!("{content:02x}").repeat(16)
            )) > 0
        };
        self.frames.retain(|key, _| kept.contains(key) || is_stored(key.0));
    }

    fn analyse(&mut self, clip: &Clip) {
        let (keys, model, is_speech) =
            (keys_of(clip), self.dice.pick(&MODELS), self.dice.below(2) == 0);
        let start = if self.dice.below(3) == 0 { 0 } else { self.dice.below(keys.len()) };
        let end = keys.len().min(start + 1 + self.dice.below(2 * keys.len()));
        let covered =
            Stretch { start: at(start as u64), end: (end < keys.len()).then(|| at(end as u64)) };
        let (mut words, mut moments) = (Vec::new(), Vec::new());
        for (number, key) in (0..).zip(keys).take(end).skip(start) {
            let (frame, is_empty) = (self.frames.entry(key).or_default(), self.dice.below(5) == 0);
            if is_speech {
                let heard = Some(self.dice.pick(&WORDS)).filter(|_| !is_empty);
                words.extend(heard.map(|text| word(number, text)));
                (frame.heard_by, frame.word) =
                    (Some(model), frame.original.map_or(heard, |_| frame.word));
            } else {
                let (subject, noise) =
                    (self.dice.pick(&self.subjects), self.dice.vector(DIMENSIONS));
                let vector = Some(mixed(&[(1.0, &subject), (0.2, &noise)])).filter(|_| !is_empty);
                moments.extend(vector.as_ref().map(|it| seen(number, it)));
                (frame.seen_by, frame.vector) = (Some(model), vector);
            }
        }
        let (catalog, id, content) = (&self.shelf.catalog, clip.id, clip.content());
        for _ in 0..=self.dice.below(2) {
            assert!(match is_speech {
                true => catalog.store_speech(id, content, model, covered, &words, None).unwrap(),
                false => catalog.store_pictures(id, content, model, covered, &moments).unwrap(),
            });
        }
    }

    fn correct(&mut self, clip: &Clip) {
        let (keys, text) = (keys_of(clip), self.dice.pick(&["", "ant", "a"]));
        let number = self.dice.below(keys.len());
        let frame = self.frames.entry(keys[number]).or_default();
        let (start_us, was) = (at(number as u64).time_us, frame.word.unwrap_or("a"));
        assert_eq!(
            self.shelf.catalog.correct_word(clip.id, start_us, was, text).unwrap(),
            frame.word.is_some()
        );
        if frame.word.is_some() {
            frame.original = frame.original.or(frame.word).filter(|&it| it != text);
            frame.word = Some(text).filter(|it| !it.is_empty());
        }
    }

    fn check_clip(&self, clip: &Clip, case: &str) {
        let (frames, keys, catalog) = (self.frames_of(clip), keys_of(clip), &self.shelf.reader);
        let said = (0..)
            .zip(&frames)
            .filter_map(|(at, it)| Some((word(at, it.word?), it.original.is_some())));
        assert_eq!(catalog.transcript(clip.id).unwrap().words, Vec::from_iter(said), "{case}");
        for kind in [AnalysisKind::Speech, AnalysisKind::Pictures] {
            let by =
                |it: &Frame| if kind == AnalysisKind::Speech { it.heard_by } else { it.seen_by };
            let mut left = Vec::new();
            for Stretch { start, end } in catalog.unanalysed(clip.id, kind, "new").unwrap() {
                let end = end.unwrap_or(at(keys.len() as u64));
                assert_eq!([start, end], [at(start.frame), at(end.frame)], "{case}");
                assert_eq!(keys[start.frame as usize].0, keys[end.frame as usize - 1].0, "{case}");
                left.extend(start.frame..end.frame);
            }
            let expected =
                (0..).zip(&frames).filter(|(_, it)| by(it) != Some("new")).map(|it| it.0);
            assert_eq!(left, Vec::from_iter(expected), "{case}");
        }
    }

    /// Each as its clip, its first frame and its last.
    fn plain_phrase_search(&self, phrase: &[String]) -> Vec<(ClipId, u64, u64)> {
        let mut hits = Vec::new();
        for clip in self.clips() {
            // What has not been heard parts a phrase.
            let said = |it: &Frame| {
                if it.heard_by.is_none() { Some("?".into()) } else { it.word.map(bare) }
            };
            let frames = self.frames_of(&clip);
            let all =
                Vec::from_iter((0..).zip(&frames).filter_map(|(at, it)| Some((at, said(it)?))));
            let mut rest = &all[..];
            while let Some(start) = rest.get(..phrase.len()) {
                let is_hit = start.iter().map(|it| &it.1).eq(phrase);
                hits.extend(is_hit.then(|| (clip.id, start[0].0, start[phrase.len() - 1].0)));
                rest = &rest[if is_hit { phrase.len() } else { 1 }..];
            }
        }
        hits
    }

    fn check_speech(&mut self, case: &str) {
        let phrase = Vec::from_iter((0..=self.dice.below(3)).map(|_| bare(self.dice.pick(&WORDS))));
        let (text, expected) = (phrase.join(" "), self.plain_phrase_search(&phrase));
        let found = self.shelf.said(&text);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.id, it.frame, it.last_frame))),
            expected,
            "{case}: {text}"
        );
        assert!(
            found.iter().all(|it| it.text.as_deref().map(bare) == Some(text.clone())),
            "{case}"
        );
        let mut clips = Vec::from_iter(expected.iter().map(|it| it.0));
        clips.dedup();
        assert_eq!(self.shelf.list(&format!("says:\"{text}\"")), clips, "{case}");

        let those = |test: fn(&[Frame]) -> bool| {
            Vec::from_iter(
                self.clips().iter().filter(|it| test(&self.frames_of(it))).map(|it| it.id),
            )
        };
        assert_eq!(
            self.shelf.list("has:transcript"),
            those(|all| all.iter().any(|it| it.word.is_some())),
            "{case}"
        );
        let is_lacking = |all: &[Frame]| all.iter().any(|it| it.heard_by.and(it.seen_by).is_none());
        assert_eq!(self.shelf.list("-is:analysed"), those(is_lacking), "{case}");
    }

    fn check_pictures(&mut self, case: &str) {
        // Mostly one model, so that the index has to follow changes.
        let (model, subject) =
            (MODELS[usize::from(self.dice.below(8) > 0)], self.dice.pick(&self.subjects));
        let mut found = self.shelf.shown(model, &subject, 0.9);
        assert!(found.is_sorted_by(|a, b| a.score >= b.score), "{case}");
        found.sort_by_key(|it| (it.id, it.frame));
        let mut found = found.into_iter();
        for clip in self.clips() {
            let score = |it: &Frame| {
                it.vector
                    .as_ref()
                    .filter(|_| it.seen_by == Some(model))
                    .map(|it| cosine(it, &subject))
            };
            let scores = Vec::from_iter(
                (0..).zip(self.frames_of(&clip).iter().map(|it| score(it).unwrap_or(0.0))),
            );
            for run in scores.chunk_by(|a, b| a.1.min(b.1) > 0.9).filter(|run| run[0].1 > 0.9) {
                let (hit, best) =
                    (found.next().expect(case), run.iter().map(|it| it.1).fold(0.0, f32::max));
                assert_eq!(
                    (hit.id, hit.first_frame, hit.last_frame),
                    (clip.id, run[0].0, run[run.len() - 1].0),
                    "{case}"
                );
                assert!(
                    [hit.score, scores[hit.frame as usize].1]
                        .iter()
                        .all(|it| (it - best).abs() < 0.008),
                    "{case}"
                );
                assert_eq!(hit.time_s, hit.frame as f64 / 25.0, "{case}");
            }
        }
        assert_eq!(found.next(), None, "{case}");
    }

    /// Pages among some clips add up to their part of everything.
    fn check_pages(&mut self, case: &str) {
        let probe =
            Probe { model: "new".into(), vector: self.subjects[0].clone(), least_score: 0.9 };
        let mut search = MomentSearch {
            phrases: vec![String::from("a").into()],
            probes: vec![probe],
            ..Default::default()
        };
        let (mut expected, mut clips) = (self.shelf.all(&search), self.shelf.list(""));
        clips.retain(|_| self.dice.below(4) > 0);
        expected.retain(|it| clips.contains(&it.id));
        search.clips = Some(clips);
        let (offset, limit) = (self.dice.below(expected.len() + 2), self.dice.below(6));
        let page =
            MomentIndex::default().search(&self.shelf.reader, &search, offset, limit).unwrap();
        assert_eq!(page.total, expected.len(), "{case}");
        assert_eq!(
            page.moments,
            Vec::from_iter(expected.into_iter().skip(offset).take(limit)),
            "{case}"
        );
    }
}

#[test]
fn after_any_work_every_clip_has_the_results_of_its_own_frames() {
    for seed in 0..std::env::var("RUSHES_SEEDS").map_or(5, |it| it.parse().unwrap()) {
        let mut dice = Dice::new(seed);
        let subjects = [(); 2].map(|()| dice.vector(DIMENSIONS));
        let mut run = Run { shelf: Shelf::new(), dice, frames: BTreeMap::new(), subjects };
        for step in 0..80 {
            let (case, clips) = (format!("seed {seed}, step {step}"), run.clips());
            match (run.dice.below(20), clips.get(run.dice.below(clips.len().max(1)))) {
                (0, _) => run.purge(),
                (1..5, _) | (_, None) => run.rescan(),
                (5..9, Some(clip)) => run.correct(clip),
                (_, Some(clip)) => run.analyse(clip),
            }
            run.clips().iter().for_each(|clip| run.check_clip(clip, &case));
            run.check_speech(&case);
            run.check_pictures(&case);
            run.check_pages(&case);
        }
        run.shelf.catalog.forget(Unwanted::Source(run.shelf.source)).unwrap();
        assert_eq!(run.shelf.said("a"), []);
        for table in [
            "analysed_parts",
            "analysed_clips",
            "stretches",
            "stretch_words",
            "seen_moments",
            "stretch_sketches",
        ] {
            assert_eq!(run.shelf.rows(table), 0, "{table}");
        }
    }
}
