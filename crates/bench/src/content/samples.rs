//! Labelled pictures and speech. `docs/developers/performance.md` describes their folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub(super) struct Subject {
    pub(super) file: PathBuf,
    pub(super) sentence: String,
    pub(super) keyword: String,
}

pub(super) struct Recording {
    pub(super) file: PathBuf,
    pub(super) text: String,
}

pub(super) struct Samples {
    pub(super) subjects: Vec<Subject>,
    pub(super) absent: Vec<String>,
    pub(super) english: Vec<Recording>,
}

/// The first cells of each row under the headings.
fn table<const COLUMNS: usize>(path: &Path) -> Result<Vec<[String; COLUMNS]>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let row = |line: &str| {
        Vec::from_iter(line.split('\t').take(COLUMNS).map(String::from)).try_into().ok()
    };
    Ok(text.lines().skip(1).filter_map(row).collect())
}

impl Samples {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize()?;
        let subject = |[sentence, file, keyword]: [String; 3]| Subject {
            file: folder.join(file),
            sentence,
            keyword,
        };
        let english = |[file, language, text]: [String; 3]| {
            (language == "en").then(|| Recording { file: folder.join(file), text })
        };
        Ok(Self {
            subjects: table(&folder.join("queries.tsv"))?.into_iter().map(subject).collect(),
            absent: table::<1>(&folder.join("absent.tsv"))?.concat(),
            english: table(&folder.join("transcripts.tsv"))?
                .into_iter()
                .filter_map(english)
                .collect(),
        })
    }
}

impl Recording {
    /// Each word and its start, from the first tier of a Praat TextGrid beside it in the short form.
    pub(super) fn timed_words(&self) -> Option<Vec<(String, f64)>> {
        let text = fs::read_to_string(self.file.with_extension("TextGrid")).ok()?;
        let lines = Vec::from_iter(text.lines().skip_while(|it| *it != "\"IntervalTier\"").skip(4));
        let intervals = lines[1..].chunks_exact(3).take(lines[0].parse().ok()?);
        let word = |interval: &[&str]| {
            Some((interval[2].trim_matches('"').to_owned(), interval[0].parse().ok()?))
        };
        Some(intervals.filter_map(word).filter(|(text, _)| !text.is_empty()).collect())
    }
}
