//! The catalog of many hours of analysed footage, with no files.

use std::path::Path;

use anyhow::Result;
use rushes_catalog::{Catalog, Clip, ClipId, SeenMoment, Sort, Stretch, TakeTime};
use rushes_media::Rate;

use super::scenes::{common, picture, random, showing};
use super::talk::Language;
use crate::archive::{self, Dice};

const CLIP_S: u64 = 600;
/// About what an analysis commits at once.
const STRETCH_S: u64 = 100;
const SAMPLE_S: u64 = 2;
const MOMENTS_IN_SCENE: u64 = 10;
const FPS: u64 = 25;
/// With one for every third moment, they take the 1 MB an hour that an analysis allows them.
const JPEG_BYTES: usize = 1600;
/// How many moments are made to fit each description.
const PLANTED: usize = 10;

/// What a library is known to have.
#[derive(Default)]
pub(super) struct Contents {
    /// The commonest words, alone and in pairs, and then phrases of one to five words from all over it.
    pub(super) phrases: Vec<String>,
    /// For each description, the clips and frames that fit it.
    pub(super) planted: Vec<Vec<(ClipId, u64)>>,
}

/// The pictures that a library is to have.
pub(super) struct Pictures<'a> {
    pub(super) model: &'a str,
    pub(super) descriptions: &'a [Vec<f32>],
    /// The moments that fit one have cosines from the first of these to the second.
    pub(super) scores: [f32; 2],
}

fn at(time_s: u64) -> TakeTime {
    TakeTime { frame: time_s * FPS, time_us: time_s as i64 * 1_000_000 }
}

fn add_clips(catalog: &Catalog, shelf: &Path, count: u64, dice: &mut Dice) -> Result<Vec<Clip>> {
    let (source, mut readings) = (archive::add_drive(catalog, shelf, 0)?, Vec::new());
    while readings.len() < count as usize {
        for mut finding in archive::production(source, dice) {
            finding.metadata.video.iter_mut().for_each(|video| video.rate = Rate::new(FPS, 1));
            finding.metadata.set_frames(CLIP_S * FPS);
            readings.extend(
                (finding.error.is_none() && !finding.metadata.audio.is_empty())
                    .then(|| finding.into()),
            );
        }
    }
    catalog.record_readings(&readings[..count as usize])?;
    let mut index = rushes_catalog::Index::default();
    index.refresh(catalog)?;
    Ok(catalog.clips(&index.search(&Default::default(), Sort::default(), 0, usize::MAX).ids)?)
}

fn moments(start_s: u64, common: &[f32], dice: &mut Dice) -> Vec<SeenMoment> {
    let mut scene = Vec::new();
    Vec::from_iter((0..STRETCH_S / SAMPLE_S).map(|number| {
        if number % MOMENTS_IN_SCENE == 0 {
            scene = random(dice);
        }
        let time_s = start_s + number * SAMPLE_S;
        SeenMoment {
            first_frame: time_s * FPS,
            frame: time_s * FPS,
            last_frame: (time_s + SAMPLE_S) * FPS - 1,
            time_s: time_s as f64,
            vector: picture(common, &scene, dice),
            jpeg: (number % 3 == 0).then(|| vec![0; JPEG_BYTES]),
        }
    }))
}

/// Every second of it has talk, and every sample is a moment of its own.
pub(super) fn fill(
    library: &Path,
    shelf: &Path,
    hours: u64,
    pictures: &Pictures<'_>,
) -> Result<Contents> {
    std::fs::create_dir_all(library)?;
    let (catalog, dice) = (Catalog::open(&library.join("catalog.sqlite"))?, &mut Dice(1));
    let (language, common, subjects) =
        (Language::new(dice), common(pictures.descriptions, dice), pictures.descriptions.len());
    let mut contents = Contents { planted: vec![Vec::new(); subjects], ..Contents::default() };
    contents.phrases.extend_from_slice(language.commonest(20));
    contents.phrases.extend(language.commonest(21).windows(2).map(|pair| pair.join(" ")));
    let clips = add_clips(&catalog, shelf, hours * 3600 / CLIP_S, dice)?;
    let stretches =
        clips.iter().flat_map(|clip| (0..CLIP_S / STRETCH_S).map(move |it| (clip, it * STRETCH_S)));
    let count = stretches.clone().count();
    for (number, (clip, start_s)) in stretches.enumerate() {
        // Which of so many things, spread evenly over the library, fall to this stretch.
        let share_of = |things: usize| number * things / count..(number + 1) * things / count;
        let (start, end) = (at(start_s), at(start_s + STRETCH_S));
        let covered = Stretch { start, end: (start_s + STRETCH_S < CLIP_S).then_some(end) };
        let words = language.speak(start.time_us..end.time_us, dice);
        for phrase in share_of(160) {
            let texts = words[..=phrase % 5].iter().map(|word| &*word.text);
            contents.phrases.push(Vec::from_iter(texts).join(" "));
        }
        let mut moments = moments(start_s, &common, dice);
        for (planted, moment) in share_of(subjects * PLANTED).zip(moments.iter_mut().step_by(2)) {
            let ([least, most], subject) = (pictures.scores, planted % subjects);
            let score = least + (most - least) * (planted / subjects) as f32 / (PLANTED - 1) as f32;
            moment.vector = showing(&moment.vector, &pictures.descriptions[subject], score);
            contents.planted[subject].push((clip.id, moment.frame));
        }
        catalog.store_speech(clip.id, clip.content(), "made up", covered, &words, None)?;
        catalog.store_pictures(clip.id, clip.content(), pictures.model, covered, &moments)?;
    }
    Ok(contents)
}
