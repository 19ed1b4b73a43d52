//! The index of moments.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use rushes_runtime::lock;
use rusqlite::Connection;

use super::following::clips_where;
use super::found::{Moment, MomentPage, MomentSearch, Probe};
use super::rescoring::{join_neighbours, rescore};
use super::sketches::Sketches;
use super::spoken::Spoken;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;
use crate::search::{Query, Question};

/// The most vectors that one search reads, and so about the most pictures that it can find.
const MOST_RESCORED: usize = 8192;
/// A list, its facets and each page of moments ask the same.
const REMEMBERED_SEARCHES: usize = 4;

/// What search needs to know of all that is said and seen. It starts empty, and each call catches up
/// with whatever any process has written.
#[derive(Debug, Default)]
pub struct MomentIndex {
    // Apart, so that a phrase never waits for pictures.
    spoken: Mutex<Spoken>,
    seen: Mutex<Seen>,
}

/// What a library has of a picture model's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PictureCounts {
    /// Its moments.
    pub vectors: u64,
    /// The clips that have some by another model.
    pub outdated_clips: usize,
}

#[derive(Debug, PartialEq)]
struct Asked {
    probe: Probe,
    clips: Option<Vec<ClipId>>,
    most_clips: usize,
}

#[derive(Debug, Default)]
struct Seen {
    sketches: Sketches,
    /// The latest first.
    recent: VecDeque<(Asked, Arc<[Moment]>)>,
}

impl Seen {
    fn catch_up(&mut self, sql: &Connection, model: &str) -> Result<()> {
        // If it fails, some of what they came from may have gone.
        let recent = std::mem::take(&mut self.recent);
        if !self.sketches.catch_up(sql, model)? {
            self.recent = recent;
        }
        Ok(())
    }

    fn matches(&mut self, sql: &Connection, asked: Asked) -> Result<Arc<[Moment]>> {
        self.catch_up(sql, &asked.probe.model)?;
        if let Some((_, moments)) = self.recent.iter().find(|(earlier, _)| *earlier == asked) {
            return Ok(moments.clone());
        }
        let limits = [MOST_RESCORED, asked.most_clips];
        let candidates = self.sketches.candidates(&asked.probe, asked.clips.as_deref(), limits);
        let moments = Arc::<[_]>::from(join_neighbours(rescore(sql, &asked.probe, candidates)?));
        self.recent.truncate(REMEMBERED_SEARCHES - 1);
        self.recent.push_front((asked, moments.clone()));
        Ok(moments)
    }
}

impl MomentIndex {
    /// Each is locked before the catalog is read, so that it never meets an earlier state than its own.
    fn with_spoken<T>(
        &self,
        catalog: &Catalog,
        work: impl FnOnce(&Spoken, &Connection) -> Result<T>,
    ) -> Result<T> {
        let mut spoken = lock(&self.spoken);
        catalog.read(|sql| spoken.catch_up(sql).and_then(|()| work(&spoken, sql)))
    }

    fn with_seen<T>(
        &self,
        catalog: &Catalog,
        work: impl FnOnce(&mut Seen, &Connection) -> Result<T>,
    ) -> Result<T> {
        let mut seen = lock(&self.seen);
        catalog.read(|sql| work(&mut seen, sql))
    }

    /// Loads a model's pictures, and counts them.
    pub fn count_pictures(&self, catalog: &Catalog, model: &str) -> Result<PictureCounts> {
        self.with_seen(catalog, |seen, sql| {
            seen.catch_up(sql, model)?;
            let sketches = &seen.sketches;
            Ok(PictureCounts {
                vectors: sketches.moments(),
                outdated_clips: sketches.outdated_clips(),
            })
        })
    }

    /// The moments that match, from `offset` on, and at most `limit` of them.
    ///
    /// Among more than 2,048 vectors, only the likeliest are compared exactly, and at most about 10,000.
    pub fn search(
        &self,
        catalog: &Catalog,
        search: &MomentSearch,
        offset: usize,
        limit: usize,
    ) -> Result<MomentPage> {
        let mut page = match &search.phrases[..] {
            [] => MomentPage::default(),
            phrases => self.with_spoken(catalog, |spoken, sql| {
                spoken.page(sql, phrases, search.clips.as_deref(), (offset, limit))
            })?,
        };
        let mut seen = Vec::new();
        for probe in search.probes.iter().cloned() {
            let asked = Asked { probe, clips: search.clips.clone(), most_clips: MOST_RESCORED / 4 };
            seen.extend_from_slice(&self.with_seen(catalog, |it, sql| it.matches(sql, asked))?);
        }
        if search.probes.len() > 1 {
            seen = join_neighbours(seen);
        }
        if let Some((clip, frame)) = search.except {
            seen.retain(|it| it.id != clip || !(it.first_frame..=it.last_frame).contains(&frame));
        }
        let (skipped, room) = (offset.saturating_sub(page.total), limit - page.moments.len());
        page.total += seen.len();
        page.moments.extend(seen.into_iter().skip(skipped).take(room));
        Ok(page)
    }

    /// Works out which clips pass a query's `says:`, `shows:`, `has:transcript` and `is:analysed`.
    /// `probes` are for its [descriptions](Query::descriptions), and one that is lacking finds nothing.
    pub fn answer(
        &self,
        catalog: &Catalog,
        query: &mut Query,
        probes: &HashMap<String, Probe>,
    ) -> Result<()> {
        query.answer(|question| {
            Ok(Arc::from(match question {
                Question::HasTranscript => catalog.read(|sql| clips_where(sql, "has_words"))?,
                Question::IsAnalysed => catalog.read(|sql| clips_where(sql, "is_whole"))?,
                Question::Says(phrase) => {
                    self.with_spoken(catalog, |it, _| Ok(it.clips_with(phrase)))?
                }
                Question::Shows(description) => match probes.get(description) {
                    Some(probe) => self.clips_showing(catalog, probe.clone())?,
                    None => Vec::new(),
                },
            }))
        })
    }

    /// In order.
    fn clips_showing(&self, catalog: &Catalog, probe: Probe) -> Result<Vec<ClipId>> {
        let asked = Asked { probe, clips: None, most_clips: usize::MAX };
        let moments = self.with_seen(catalog, |seen, sql| seen.matches(sql, asked))?;
        let mut clips = Vec::from_iter(moments.iter().map(|it| it.id));
        clips.sort_unstable();
        clips.dedup();
        Ok(clips)
    }
}
