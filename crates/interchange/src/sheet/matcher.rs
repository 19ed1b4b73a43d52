//! Finds the clip that a row means.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;

use rushes_media::{Rate, Timecode};

use super::Row;
use super::names::{MAX_DEPTH, fold, spellings, without_part};
use super::span::{self, MINUTES_A_DAY, Place};

/// A clip that a row might mean.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidate {
    /// The caller's number for it.
    pub id: i64,
    /// Where it is.
    pub path: PathBuf,
    /// Its reel or tape name.
    pub reel: Option<String>,
    /// The timecode of its first frame.
    pub timecode: Option<Timecode>,
    /// The picture's rate.
    pub rate: Option<Rate>,
    /// The picture's length.
    pub frames: Option<u64>,
}

/// The clip that a row means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Match {
    /// The candidate's id.
    pub clip: i64,
    /// The first and last picture frame, when Start and End name only a part of the clip.
    pub span: Option<(u64, u64)>,
}

/// Clips indexed by name, reel and time of day. Each list of positions is in rising order.
#[derive(Debug)]
pub struct Matcher {
    clips: Vec<Candidate>,
    by_name: HashMap<String, Vec<usize>>,
    by_reel: HashMap<String, Vec<usize>>,
    by_minute: Vec<Vec<usize>>,
}

impl Matcher {
    /// Indexes `clips`.
    pub fn new(clips: Vec<Candidate>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut by_reel = HashMap::<_, Vec<_>>::new();
        let mut by_minute = vec![Vec::new(); MINUTES_A_DAY];
        for (at, clip) in clips.iter().enumerate() {
            for name in spellings(&clip.path.to_string_lossy(), 1) {
                by_name.entry(name).or_default().push(at);
            }
            if let Some(reel) = &clip.reel {
                by_reel.entry(fold(reel)).or_default().push(at);
            }
            span::minutes(clip).for_each(|minute| by_minute[minute].push(at));
        }
        // Folders matter only where a name is shared, and would be most of the index.
        for (at, clip) in clips.iter().enumerate() {
            let path = clip.path.to_string_lossy();
            if spellings(&path, 1).iter().any(|name| by_name[name].len() > 1) {
                for ending in
                    spellings(&path, MAX_DEPTH).into_iter().filter(|name| name.contains('/'))
                {
                    by_name.entry(ending).or_default().push(at);
                }
            }
        }
        Self { clips, by_name, by_reel, by_minute }
    }

    /// The one clip that `row` means, or why there is none.
    pub fn find(&self, row: &Row) -> Result<Match, String> {
        if let Some(fault) = &row.fault {
            return Err(fault.clone());
        }
        let at = match row.names.iter().find_map(|name| self.named(name)) {
            Some(named) => self.choose(row, &named)?,
            None => self.by_reel_and_timecode(row)?,
        };
        let clip = &self.clips[at];
        let place = Place::of(row, clip);
        if place.is_some_and(Place::is_backwards) {
            return Err("its End is before its Start".into());
        }
        // Cameras reuse names, so this is likely a clip from a card that is not in the library.
        if let Some(start) = clip.timecode.filter(|_| place.is_some_and(Place::misses)) {
            return Err(format!(
                "its times are outside the clip of that name, which starts at {start}"
            ));
        }
        Ok(Match { clip: clip.id, span: place.and_then(Place::span) })
    }

    /// The clips that share the longest ending with `name`.
    fn named(&self, name: &str) -> Option<Cow<'_, [usize]>> {
        let spellings = spellings(name, MAX_DEPTH);
        if let Some(clips) = spellings.iter().find_map(|name| self.by_name.get(name)) {
            return Some(clips.into());
        }
        // Only RED's `_002` is a part of the same clip.
        let mut clips = self.by_name.get(without_part(spellings.last()?)?)?.clone();
        clips.retain(|&at| {
            let extension = self.clips[at].path.extension().unwrap_or_default();
            extension.eq_ignore_ascii_case("r3d") || extension.eq_ignore_ascii_case("rdc")
        });
        (!clips.is_empty()).then_some(clips.into())
    }

    /// Decides among clips of one name.
    fn choose(&self, row: &Row, named: &[usize]) -> Result<usize, String> {
        let on_reel = (row.reels.iter().filter_map(|reel| self.by_reel.get(&fold(reel))))
            .find(|on_reel| common(named, on_reel).next().is_some())
            .map_or(named, Vec::as_slice);
        // Both lists can be long, so they are compared no further than a second clip.
        if let [only] = common(named, on_reel).take(2).collect::<Vec<_>>()[..] {
            return Ok(only);
        }
        match common(&self.running_at_start(row, named), on_reel).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            _ => Err(format!(
                "{} clips have this name, and no path, reel or timecode in the row tells them apart",
                named.len()
            )),
        }
    }

    fn by_reel_and_timecode(&self, row: &Row) -> Result<usize, String> {
        let Some(start) = row.start.filter(|_| !row.reels.is_empty()) else {
            let has_name = !row.names.is_empty();
            return Err(if has_name {
                "no clip has this name"
            } else {
                "it has neither a name nor a reel and timecode"
            }
            .into());
        };
        let reels = row.reels.iter().filter_map(|reel| self.by_reel.get(&fold(reel)));
        // Dailies often give the file's name as the tape.
        let files = row.reels.iter().filter_map(|reel| self.by_name.get(&fold(reel)));
        for clips in reels.chain(files) {
            match self.running_at_start(row, clips)[..] {
                [] => {}
                [only] => return Ok(only),
                ref all => return Err(format!("{} clips on this reel hold {start}", all.len())),
            }
        }
        let by_name =
            if row.names.is_empty() { "no clip" } else { "no clip has this name, and none" };
        Err(format!("{by_name} on this reel holds {start}"))
    }

    fn running_at_start(&self, row: &Row, clips: &[usize]) -> Vec<usize> {
        let Some(start) = row.start else { return Vec::new() };
        common(clips, &self.by_minute[start.minute_of_day()])
            .filter(|&at| Place::of(row, &self.clips[at]).is_some_and(Place::starts_inside))
            .collect()
    }
}

/// What two rising lists share, at the cost of the shorter.
fn common<'a>(a: &'a [usize], b: &'a [usize]) -> impl Iterator<Item = usize> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short.iter().copied().filter(move |at| long.binary_search(at).is_ok())
}
