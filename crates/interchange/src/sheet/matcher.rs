//! Finds the clip that a row means.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rushes_media::{Rate, Timecode};

use super::Row;
use super::index::{Index, common};
use super::names::{fold, spellings, stem};
use super::rolls::{self, ClipNumber, Roll};
use super::sound::{by_every_name, is_sound_file};
use super::span::Place;

/// A shorter start of a name is more likely a scene or a take.
const MIN_START_CHARS: usize = 4;
/// A start that more names share is ambiguous, whatever else the row says.
const MAX_SHARING_A_START: usize = 100;
/// How many of the clips that a row might mean are named.
const MAX_CLIPS_NAMED: usize = 3;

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

/// Finds the clips that rows mean. It never chooses between clips that fit a row equally.
#[derive(Debug)]
pub struct Matcher {
    index: Index,
    /// The frame of its clip at which each entry of the index starts.
    offsets: Vec<u64>,
    /// The last frame of each take's first chapter, by the take's id.
    first_chapter_ends: HashMap<i64, u64>,
    /// Sound is kept apart, as it shares its timecodes and often its names with pictures.
    sounds: Option<Box<Self>>,
}

impl Matcher {
    /// Indexes `clips`.
    pub fn new(clips: Vec<Candidate>) -> Self {
        Self::with_chapters(clips, Vec::new())
    }

    /// The same, with all the chapters of each take among them, in order and under that take's id.
    /// A row may then name any chapter, and one that covers just a chapter is about the whole take.
    pub fn with_chapters(clips: Vec<Candidate>, takes: Vec<Vec<Candidate>>) -> Self {
        let (mut offsets, mut first_chapter_ends) = (vec![0; clips.len()], HashMap::new());
        let mut later = Vec::new();
        for mut chapters in takes.into_iter().map(Vec::into_iter) {
            let Some(first) = chapters.next() else { continue };
            let mut offset = first.frames.unwrap_or(0);
            first_chapter_ends.insert(first.id, offset.saturating_sub(1));
            for chapter in chapters {
                offsets.push(offset);
                offset = offset.saturating_add(chapter.frames.unwrap_or(0));
                later.push(chapter);
            }
        }
        Self { index: Index::new(clips, later), offsets, first_chapter_ends, sounds: None }
    }

    /// Adds sound takes, each as all its files under the take's id. A row means one only by its name:
    /// with its extension, or where no picture fits the row.
    #[must_use]
    pub fn with_sounds(self, takes: Vec<Vec<Candidate>>) -> Self {
        let sounds = (!takes.is_empty()).then(|| Box::new(Self::new(by_every_name(takes))));
        Self { sounds, ..self }
    }

    /// The one clip that `row` means, or why there is none.
    pub fn find(&self, row: &Row) -> Result<Match, String> {
        if let Some(fault) = &row.fault {
            return Err(fault.clone());
        }
        let picture = self.identify(row);
        let is_about_sound = picture.is_none() || self.names_only_sound(row);
        let sounds = self.sounds.as_ref().filter(|_| is_about_sound);
        if let Some(found) = sounds.and_then(|it| it.find_sound(row)) {
            return found;
        }
        let at = picture.ok_or_else(|| why_no_clip(row))??;
        self.match_at(at, Place::of(row, &self.index.clips[at]))
    }

    /// Whether a row has a sound file's whole name, and no other name that a picture has.
    fn names_only_sound(&self, row: &Row) -> bool {
        let (files, others): (Vec<_>, Vec<_>) = row.names.iter().partition(|it| is_sound_file(it));
        let is_pictures = |name: &&String| {
            let is_stem = files.iter().any(|file| stem(file) == fold(name));
            let alone = || Row { names: vec![(*name).clone()], start: None, ..row.clone() };
            !is_stem && self.identify(&alone()).is_some()
        };
        !files.is_empty() && !others.iter().any(is_pictures)
    }

    /// `None` if the row has the name of none of these sounds.
    fn find_sound(&self, row: &Row) -> Option<Result<Match, String>> {
        let named = row.names.iter().find_map(|name| self.index.named(name))?;
        Some(self.choose(row, &named, "have this name").and_then(|at| {
            let clip = &self.index.clips[at];
            // An ALE counts sound at its pictures' rate, whose labels are not the recorder's.
            let own_fps = clip.timecode.map(Timecode::label_fps);
            let place = Place::of(row, clip).filter(|_| row.fps.is_none() || row.fps == own_fps);
            self.match_at(at, place)
        }))
    }

    fn match_at(&self, at: usize, place: Option<Place>) -> Result<Match, String> {
        let clip = &self.index.clips[at];
        if place.is_some_and(Place::is_backwards) {
            return Err("its End is before its Start".into());
        }
        // Cameras reuse names, so this is likely a clip from a card that is not in the library.
        if let Some(start) = clip.timecode.filter(|_| place.is_some_and(Place::misses)) {
            return Err(format!(
                "its times are outside the clip of that name, which starts at {start}"
            ));
        }
        let (offset, first_chapter) = (self.offsets[at], self.first_chapter_ends.get(&clip.id));
        let span = (place.and_then(Place::span))
            .map(|(first, last)| (offset.saturating_add(first), offset.saturating_add(last)))
            .filter(|&(first, last)| (first, Some(&last)) != (0, first_chapter));
        Ok(Match { clip: clip.id, span })
    }

    /// `None` if no clip fits the row at all.
    fn identify(&self, row: &Row) -> Option<Result<usize, String>> {
        let numbered = self.numbered(row);
        let by_name = |name: &String| {
            // Beside a roll that has such a clip, `1` is its number and not the file `1.mov`.
            let is_number = !numbered.is_empty() && name.parse::<u32>().is_ok();
            let named = self.index.named(name).filter(|_| !is_number)?;
            (!self.is_on_another_roll(row, name, &named)).then_some(named)
        };
        if let Some(named) = row.names.iter().find_map(by_name) {
            return Some(self.choose(row, &named, "have this name"));
        }
        let by_part_of_name = match numbered[..] {
            [] => self.by_start_of_name(row),
            _ => Some(self.choose(row, &numbered, "have this roll and number")),
        };
        Some(match (by_part_of_name, self.by_reel_and_timecode(row)) {
            (Some(Ok(named)), Some(Ok(timed))) if named != timed => Err(format!(
                "it names one clip and has the timecode of another: {}",
                self.list([named, timed].into_iter())
            )),
            (Some(Ok(at)), _) | (_, Some(Ok(at))) => Ok(at),
            (Some(Err(reason)), _) | (_, Some(Err(reason))) => Err(reason),
            (None, None) => return None,
        })
    }

    /// Every card has a `C0001`, so the only one in the library need not be the row's.
    fn is_on_another_roll(&self, row: &Row, name: &str, named: &[usize]) -> bool {
        matches!(named, &[only] if self.index.has_roll[only])
            && row.rolls.iter().any(Roll::has_camera)
            && ClipNumber::parse(&stem(name)).is_some()
            && self.on_rolls(row).all(|on_roll| common(named, on_roll).next().is_none())
    }

    /// The clips with the row's roll and number, be they in one cell or two.
    fn numbered(&self, row: &Row) -> Vec<usize> {
        let stems = Vec::from_iter(row.names.iter().map(|name| stem(name)));
        // Every production has an A001, and a name with a date in it says which is meant.
        let says_more =
            |it: &String| rolls::in_file_name(it).0.is_some() && rolls::parse_both(it).is_none();
        if stems.iter().any(says_more) {
            return Vec::new();
        }
        let fits_row = |roll| row.rolls.contains(roll) || !row.rolls.iter().any(Roll::has_camera);
        let in_one = Vec::from_iter(stems.iter().filter_map(|stem| rolls::parse_both(stem)));
        let in_one = in_one.iter().filter(|(roll, _)| fits_row(roll));
        let in_one = in_one.map(|(roll, number)| (self.index.by_roll.get(roll), *number));
        let reels = self.on_reels(row).chain(self.on_rolls(row));
        let in_two = reels.filter_map(|on_reel| Some((on_reel, row.number?)));
        let mut found = (in_one.chain(in_two)).map(|(on_roll, number)| {
            Vec::from_iter(common(on_roll, self.index.by_number.get(&number)))
        });
        found.find(|clips| !clips.is_empty()).unwrap_or_default()
    }

    fn by_start_of_name(&self, row: &Row) -> Option<Result<usize, String>> {
        const LIKENESS: &str = "have names that start so";
        // A name with a folder or an extension is a whole one, and has several spellings.
        let starts = row.names.iter().filter_map(|name| spellings(name, 2).try_into().ok());
        let clips = starts
            .filter(|[start]: &[String; 1]| start.chars().count() >= MIN_START_CHARS)
            .filter(|[start]| start.contains(char::is_alphanumeric))
            // Clip `C002` is not the start of camera C's second roll.
            .filter(|[start]| ClipNumber::parse(start).is_none())
            .map(|[start]| self.index.starting_with(&start))
            .find(|clips| clips.len() > 0)?;
        if clips.len() > MAX_SHARING_A_START {
            return Some(Err(format!("{} clips {LIKENESS}: {}", clips.len(), self.list(clips))));
        }
        let mut clips = Vec::from_iter(clips);
        clips.sort_unstable();
        Some(self.choose(row, &clips, LIKENESS))
    }

    /// Decides among clips that are alike.
    fn choose(&self, row: &Row, alike: &[usize], likeness: &str) -> Result<usize, String> {
        let mut reels = self.on_reels(row).chain(self.on_rolls(row));
        let on_reel =
            reels.find(|on_reel| common(alike, on_reel).next().is_some()).unwrap_or(alike);
        // Both lists can be long, so they are compared no further than a second clip.
        if let [only] = common(alike, on_reel).take(2).collect::<Vec<_>>()[..] {
            return Ok(only);
        }
        match common(&self.running_at_start(row, alike), on_reel).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            _ => Err(format!(
                "{} clips {likeness}, and no path, reel or timecode in the row tells them apart: {}",
                alike.len(),
                self.list(alike.iter().copied())
            )),
        }
    }

    fn by_reel_and_timecode(&self, row: &Row) -> Option<Result<usize, String>> {
        let start = row.start?;
        // Dailies often give the file's name as the tape.
        let files = row.reels.iter().map(|reel| self.index.by_name.get(&fold(reel)));
        let reels = self.on_reels(row).chain(files).chain(self.on_rolls(row));
        let running =
            reels.map(|clips| self.running_at_start(row, clips)).find(|it| !it.is_empty())?;
        Some(match running[..] {
            [only] => Ok(only),
            _ => Err(format!(
                "{} clips on this reel hold {start}: {}",
                running.len(),
                self.list(running.iter().copied())
            )),
        })
    }

    fn on_reels(&self, row: &Row) -> impl Iterator<Item = &[usize]> {
        row.reels.iter().map(|reel| self.index.by_reel.get(&fold(reel)))
    }

    fn on_rolls(&self, row: &Row) -> impl Iterator<Item = &[usize]> {
        row.rolls.iter().map(|roll| self.index.by_roll.get(roll))
    }

    fn running_at_start(&self, row: &Row, clips: &[usize]) -> Vec<usize> {
        let Some(start) = row.start else { return Vec::new() };
        common(clips, &self.index.by_minute[start.minute_of_day()])
            .filter(|&at| Place::of(row, &self.index.clips[at]).is_some_and(Place::starts_inside))
            .collect()
    }

    /// Names the first few clips, by their paths if their names would not tell them apart.
    fn list(&self, clips: impl ExactSizeIterator<Item = usize>) -> String {
        let more = clips.len().saturating_sub(MAX_CLIPS_NAMED);
        let paths =
            Vec::from_iter(clips.take(MAX_CLIPS_NAMED).map(|at| &self.index.clips[at].path));
        let names: HashSet<_> = paths.iter().map(|path| path.file_name()).collect();
        let shown = paths.iter().map(|path| {
            let name = path.file_name().filter(|_| names.len() == paths.len());
            name.unwrap_or(path.as_os_str()).to_string_lossy()
        });
        let list = Vec::from_iter(shown).join(", ");
        if more > 0 { format!("{list} and {more} more") } else { list }
    }
}

fn why_no_clip(row: &Row) -> String {
    let unnamed = match row.number {
        Some(_) if row.has_reel() => Some("no clip has this roll and number"),
        Some(_) => Some("no clip has this name, and the row gives no roll"),
        None if row.rolls.iter().any(Roll::has_camera) && !row.names.is_empty() => {
            Some("no clip on this roll has this name")
        }
        None => row.names.first().map(|_| "no clip has this name"),
    };
    match (unnamed, row.start.filter(|_| row.has_reel())) {
        (Some(unnamed), Some(start)) => format!("{unnamed}, and none on this reel holds {start}"),
        (Some(unnamed), None) => unnamed.into(),
        (None, Some(start)) => format!("no clip on this reel holds {start}"),
        (None, None) => "it has neither a name nor a reel with a clip number or timecode".into(),
    }
}
