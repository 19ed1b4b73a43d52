//! Clips by everything that a row may call them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;

use super::Candidate;
use super::names::{MAX_DEPTH, fold, spellings, without_part, words};
use super::rolls::{self, ClipNumber, Roll};
use super::span::{self, MINUTES_A_DAY};

/// The clips that have each key, as positions in rising order.
#[derive(Debug)]
pub(super) struct Lists<K>(HashMap<K, Vec<usize>>);

impl<K: Hash + Eq> Lists<K> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn add(&mut self, keys: impl IntoIterator<Item = K>, at: usize) {
        for key in keys {
            let list = self.0.entry(key).or_default();
            if list.last() != Some(&at) {
                list.push(at);
            }
        }
    }

    pub(super) fn get(&self, key: &K) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug)]
pub(super) struct Index {
    pub(super) clips: Vec<Candidate>,
    pub(super) by_name: Lists<String>,
    pub(super) by_reel: Lists<String>,
    pub(super) by_roll: Lists<Roll>,
    pub(super) by_number: Lists<ClipNumber>,
    pub(super) by_minute: Vec<Vec<usize>>,
    /// Whether each clip is known to be on a camera's roll.
    pub(super) has_roll: Vec<bool>,
    /// The [`words`] of each name, sorted, so that those with one start lie together.
    by_words: Vec<(String, usize)>,
}

impl Index {
    /// `by_name_alone` follow the clips. They share their reels and timecodes with those.
    pub(super) fn new(mut clips: Vec<Candidate>, by_name_alone: Vec<Candidate>) -> Self {
        let mut index = Self {
            clips: Vec::new(),
            by_name: Lists::new(),
            by_reel: Lists::new(),
            by_roll: Lists::new(),
            by_number: Lists::new(),
            by_minute: vec![Vec::new(); MINUTES_A_DAY],
            has_roll: Vec::new(),
            by_words: Vec::new(),
        };
        clips.iter().enumerate().for_each(|(at, clip)| index.add(at, clip));
        index.by_words.sort_unstable();
        for file in by_name_alone {
            index.by_name.add(spellings(&file.path.to_string_lossy(), 1), clips.len());
            index.has_roll.push(false);
            clips.push(file);
        }
        // Folders matter only where a name is shared, and would be most of the index.
        for (at, clip) in clips.iter().enumerate() {
            let path = clip.path.to_string_lossy();
            if spellings(&path, 1).iter().any(|name| index.by_name.get(name).len() > 1) {
                let endings = spellings(&path, MAX_DEPTH).into_iter();
                index.by_name.add(endings.filter(|name| name.contains('/')), at);
            }
        }
        Self { clips, ..index }
    }

    fn add(&mut self, at: usize, clip: &Candidate) {
        let path = clip.path.to_string_lossy();
        let names = spellings(&path, 1);
        let stem = names.last().map_or("", String::as_str);
        let reel = clip.reel.as_deref().map(fold);
        let (own_roll, number) = rolls::in_file_name(stem);
        let reel_roll =
            reel.as_deref().and_then(|it| Roll::parse(it).or_else(|| Roll::starting(it)));
        let folder_roll = if own_roll.is_none() { roll_of_folder(&path) } else { None };

        let is_on_card = folder_roll.as_ref().is_some_and(Roll::is_unmistakable);
        self.has_roll.push(is_on_card || own_roll.iter().chain(&reel_roll).any(Roll::has_camera));
        let rolls = [own_roll, folder_roll, reel_roll].into_iter().flatten();
        self.by_words.push((words(stem), at));
        self.by_name.add(names, at);
        self.by_reel.add(reel, at);
        self.by_roll.add(rolls.flat_map(Roll::spellings), at);
        self.by_number.add(number.into_iter().flat_map(ClipNumber::spellings), at);
        span::minutes(clip).for_each(|minute| self.by_minute[minute].push(at));
    }

    /// The clips that share the longest ending with `name`.
    pub(super) fn named(&self, name: &str) -> Option<Cow<'_, [usize]>> {
        let spellings = spellings(name, MAX_DEPTH);
        if let Some(clips) = spellings.iter().find_map(|name| self.by_name.0.get(name)) {
            return Some(clips.into());
        }
        // Only RED's `_002` is a part of the same clip.
        let mut clips = self.by_name.0.get(without_part(spellings.last()?)?)?.clone();
        clips.retain(|&at| {
            let extension = self.clips[at].path.extension().unwrap_or_default();
            extension.eq_ignore_ascii_case("r3d") || extension.eq_ignore_ascii_case("rdc")
        });
        (!clips.is_empty()).then_some(clips.into())
    }

    /// The clips whose names start with the whole words of `start`, in order of name.
    pub(super) fn starting_with(
        &self,
        start: &str,
    ) -> impl ExactSizeIterator<Item = usize> + use<'_> {
        let start = words(start);
        let from = &self.by_words[self.by_words.partition_point(|(name, _)| *name < start)..];
        from[..from.partition_point(|(name, _)| name.starts_with(&start))].iter().map(|&(_, at)| at)
    }
}

/// A card is copied to a folder named for its roll, which is all that a `C0001` has. One further up
/// is more likely a day's.
fn roll_of_folder(path: &str) -> Option<Roll> {
    let folders = path.rsplit(['/', '\\']).take(MAX_DEPTH).skip(1);
    let rolls = folders.filter_map(|folder| Roll::starting(&fold(folder)));
    rolls.min_by_key(|roll| !roll.is_unmistakable())
}

/// What two rising lists share, at the cost of the shorter.
pub(super) fn common<'a>(a: &'a [usize], b: &'a [usize]) -> impl Iterator<Item = usize> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short.iter().copied().filter(move |at| long.binary_search(at).is_ok())
}
