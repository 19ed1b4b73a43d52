//! Reads one row's values.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::Layout;
use super::circled::is_circled;
use super::columns::{Clue, Column};
use super::names::fold;
use super::rolls::{ClipNumber, Roll};
use super::span::Label;
use crate::cells::{split_keywords, unfold_lines, unguard};

const MAX_CELL_BYTES: usize = 16 << 10;
const MAX_KEYWORDS: usize = 200;
/// How much of a cell a message repeats.
const MAX_QUOTED_CHARS: usize = 80;

/// What a row of a sheet says about a clip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// How to name it to a person.
    pub label: String,
    /// Stars, from 1 to 5.
    pub rating: Option<u8>,
    /// Whether it gives a rating of 0, where an empty cell says nothing.
    pub clears_rating: bool,
    /// Its keywords, with `circled` for a circled take.
    pub keywords: Vec<String>,
    /// Its notes and comments, a line each.
    pub note: Option<String>,
    /// Scene, Take and the like.
    pub fields: BTreeMap<String, String>,
    /// Paths first, then file names, then clip names.
    pub(super) names: Vec<String>,
    pub(super) reels: Vec<String>,
    pub(super) rolls: Vec<Roll>,
    pub(super) number: Option<ClipNumber>,
    pub(super) start: Option<Label>,
    pub(super) end: Option<Label>,
    /// Labels in a second, if the sheet says.
    pub(super) fps: Option<u32>,
    /// Why it cannot be used.
    pub(super) fault: Option<String>,
}

impl Row {
    pub(super) fn read(line: usize, record: &StringRecord, layout: &Layout) -> Self {
        let mut row = Self { line, ..Self::default() };
        let mut names = Vec::new();
        for (column, cell) in layout.columns.iter().zip(record) {
            let is_unused = *column == Column::Technical || layout.is_ale && !column.is_known();
            if is_unused || cell.trim().is_empty() {
                continue;
            }
            let cell = cell.trim();
            let text = if layout.is_ale { unfold_lines(cell) } else { unguard(cell).to_owned() };
            if text.len() > MAX_CELL_BYTES {
                row.fault = Some(format!("a cell is over {} KiB", MAX_CELL_BYTES >> 10));
            } else if let Column::Name { rank } = column {
                names.push((rank, text));
            } else if let Err(fault) = row.take(column, text) {
                row.fault = Some(fault);
            }
        }
        if record.iter().skip(layout.columns.len()).any(|cell| !cell.trim().is_empty()) {
            row.fault = Some("it has more cells than there are headings".into());
        }
        names.sort();
        row.names = names.into_iter().map(|(_, name)| name).collect();
        row.fps = row.fps.or(layout.fps);
        let numbered = row.take_clues(record, layout);
        row.label = shorten(&match (row.names.last(), numbered, row.reels.first(), row.start) {
            (Some(name), ..) if ClipNumber::parse(&fold(name)).is_none() => name.clone(),
            (_, Some(roll_and_number), ..) => roll_and_number,
            (Some(name), ..) => name.clone(),
            (_, _, Some(reel), Some(start)) => format!("{reel} {start}"),
            _ => record.iter().find(|cell| !cell.trim().is_empty()).unwrap_or_default().into(),
        });
        row
    }

    pub(super) fn has_reel(&self) -> bool {
        !self.reels.is_empty() || !self.rolls.is_empty()
    }

    /// Reads the roll and the clip number. If it has both, gives them as they are written.
    fn take_clues(&mut self, record: &StringRecord, layout: &Layout) -> Option<String> {
        let cells = |wanted| {
            let cells = layout.clues.iter().zip(record.iter().map(str::trim));
            let filled = cells.filter(|(_, cell)| !cell.is_empty());
            filled.filter(move |(clue, _)| **clue == Some(wanted)).map(|(_, cell)| cell)
        };
        let camera = cells(Clue::Camera).next().map(fold).unwrap_or_default();
        let reels = self.reels.iter().map(String::as_str);
        let written_rolls = Vec::from_iter(cells(Clue::Roll).chain(reels));
        let rolls = written_rolls.iter().filter_map(|cell| Roll::parse(&fold(cell)));
        self.rolls = rolls.map(|roll| roll.on_camera(&camera)).collect();
        let (written_number, number) = cells(Clue::ClipNumber)
            .find_map(|cell| Some((cell, ClipNumber::parse(&fold(cell))?)))
            .unzip();
        self.number = number;
        Some(format!("{} clip {}", written_rolls.first()?, written_number?))
    }

    fn take(&mut self, column: &Column, text: String) -> Result<(), String> {
        let bad = |wanted: &str| format!("\"{}\" is not {wanted}", shorten(&text));
        let label = || Label::parse(&text).ok_or_else(|| bad("a timecode like 01:02:03:04"));
        let is_blank = ["-", "–", "—", "n/a"].iter().any(|sign| text.eq_ignore_ascii_case(sign));
        match column {
            Column::Reel | Column::Start | Column::End | Column::Rating | Column::Circled
                if is_blank => {}
            Column::Reel => self.reels.push(text),
            Column::Start if self.start.is_none() => self.start = Some(label()?),
            Column::End if self.end.is_none() => self.end = Some(label()?),
            Column::Fps => self.fps = self.fps.or(whole_fps(&text)),
            Column::TimecodeFps => self.fps = whole_fps(&text).or(self.fps),
            Column::Rating => {
                let stars = stars(&text).ok_or_else(|| bad("a rating from 0 to 5"))?;
                self.rating = Some(stars).filter(|&stars| stars > 0);
                self.clears_rating = stars == 0;
            }
            Column::Keywords => {
                split_keywords(&text).into_iter().try_for_each(|word| self.add_keyword(word))?;
            }
            Column::Circled => match is_circled(&text) {
                Some(true) => self.add_keyword("circled".into())?,
                Some(false) => {}
                None => _ = self.fields.entry("Circled".into()).or_insert(text),
            },
            Column::Note => match &mut self.note {
                Some(note) if *note != text => *note += &format!("\n{text}"),
                _ => self.note = Some(text),
            },
            Column::Logging(name) => _ = self.fields.entry((*name).into()).or_insert(text),
            Column::Other(name) => _ = self.fields.entry(name.clone()).or_insert(text),
            Column::Name { .. } | Column::Start | Column::End | Column::Technical => {}
        }
        Ok(())
    }

    fn add_keyword(&mut self, keyword: String) -> Result<(), String> {
        if !self.keywords.contains(&keyword) {
            if self.keywords.len() == MAX_KEYWORDS {
                return Err(format!("it has over {MAX_KEYWORDS} keywords"));
            }
            self.keywords.push(keyword);
        }
        Ok(())
    }
}

/// Makes a cell fit to print in a message.
pub(super) fn shorten(text: &str) -> String {
    let letters = text.trim().chars().take(MAX_QUOTED_CHARS);
    letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok()
}

pub(super) fn whole_fps(text: &str) -> Option<u32> {
    number(text).filter(|fps| (1.0..=1000.0).contains(fps)).map(|fps| fps.round() as u32)
}

/// Reads `4`, `4.0`, `4/5`, `4 stars`, `****` or `★★★★☆`.
fn stars(text: &str) -> Option<u8> {
    let count = if text.chars().all(|sign| "*★☆ ".contains(sign)) {
        text.matches(['*', '★']).count() as f64
    } else {
        let text = text.to_lowercase();
        let bare = ["/5", "stars", "star"].iter().find_map(|unit| text.strip_suffix(unit));
        number(bare.unwrap_or(&text))?
    };
    ((0.0..=5.0).contains(&count) && count.fract() == 0.0).then_some(count as u8)
}
