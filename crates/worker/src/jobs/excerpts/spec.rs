//! Which frames of which clips a job takes.

use std::sync::Arc;

use rushes_media::{Metadata, Video};
use serde::{Deserialize, Serialize};

use crate::decode::{IndexFile, Run, picture_of};
use crate::error::{Error, Result};
use crate::jobs::encoding::{BurnInText, CarriedSound};
use crate::jobs::input::Input;

/// Excerpts in order, and their clips.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Excerpts {
    /// Each clip, once.
    pub sources: Vec<Source>,
    /// What is taken from them.
    pub list: Vec<Excerpt>,
}

/// Consecutive frames of one clip.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    /// Its place among the sources.
    pub source: usize,
    /// Counted from 0.
    pub first_frame: u64,
    /// It is taken too, if the clip goes that far.
    pub last_frame: u64,
}

/// A clip that has a picture and a rate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// Its copies, each of which is read if those before it fail. Never empty.
    pub(in crate::jobs) copies: Vec<Input>,
    /// What its trimmed files are named after.
    pub name: String,
    /// The LUT that a render takes it through, as a `.cube` file.
    pub lut: Option<Arc<str>>,
    /// What a render draws on it.
    pub burn_in: Option<BurnInText>,
    /// The sound that takes the place of its own.
    #[serde(default)]
    pub sound: Option<CarriedSound>,
    /// Where this machine keeps its index.
    #[serde(skip)]
    pub index_file: Option<IndexFile>,
}

impl Source {
    /// It fails if nothing could be taken from the clip.
    pub fn new(
        first: Input,
        others: impl IntoIterator<Item = Input>,
        name: String,
    ) -> Result<Self> {
        picture_of(&first.metadata)?.rate.ok_or_else(|| Error::damaged("it has no frame rate"))?;
        let copies = [first].into_iter().chain(others).collect();
        Ok(Self { copies, name, lut: None, burn_in: None, sound: None, index_file: None })
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        &self.copies[0].metadata
    }

    /// The file that a run is in, with the run's first frame and its time there. A chapter's timecode
    /// need not run on from the one before.
    pub(crate) fn file_at(&self, run: &Run) -> (Metadata, u64, f64) {
        let (whole, first) = (self.metadata(), run.frames.start);
        let chapters = whole.chapters(&self.copies[0].path());
        match chapters.into_iter().rfind(|it| it.first_frame <= first) {
            Some(it) => (it.metadata, first - it.first_frame, run.start_in_file_s),
            None => (whole.clone(), first, run.start_s),
        }
    }

    pub(crate) fn video(&self) -> Result<&Video> {
        picture_of(self.metadata())
    }
}

impl Excerpts {
    /// How many frames one has, as far as its clip's header can tell.
    pub(crate) fn frames_of(&self, excerpt: &Excerpt) -> u64 {
        let metadata = self.sources[excerpt.source].metadata();
        let frames = metadata.video.as_ref().and_then(|video| {
            let estimate = || Some(video.duration_s.or(metadata.duration_s)? * video.rate?.fps());
            video.frames.or_else(|| Some(estimate()? as u64))
        });
        let end = excerpt.last_frame.saturating_add(1).min(frames.unwrap_or(0));
        end.saturating_sub(excerpt.first_frame).max(1)
    }
}
