//! Searching more pictures than can all be read, and those that are kept to be shown.

use super::super::rescoring::rescore;
use super::super::sketches::Sketches;
use super::shelf::*;
use crate::*;

const DIMENSIONS: usize = 264;

/// Like a real model's, they have much in common, so most of their signs say nothing.
#[test]
fn a_pass_over_sketches_leaves_what_an_exact_scan_finds() {
    let (shelf, mut dice) = (Shelf::new(), Dice::new(1));
    let [common, rare, usual] = [(); 3].map(|()| dice.vector(DIMENSIONS));
    let mut all = Vec::new();
    for content in 0..40 {
        let clip = shelf.add(content);
        let moments = Vec::from_iter((0..50).map(|frame| {
            let (subject, weight) = if dice.below(100) == 0 {
                (&rare, 0.4)
            } else {
                (&usual, [0.0, 0.6][usize::from(content % 2)])
            };
            seen(
                frame,
                &mixed(&[(3.0, &common), (weight, subject), (1.0, &dice.vector(DIMENSIONS))]),
            )
        }));
        shelf.see(clip, Stretch::default(), &moments);
        all.extend(moments.into_iter().map(|it| (clip.0, it)));
    }
    assert!(shelf.rows("centres") > 2);
    let search = |subject: &[f32], above_common: f32| {
        let least_score = 0.93 * cosine(subject, &common) + above_common;
        let (probe, mut sketches) =
            (Probe { model: "m".into(), vector: subject.into(), least_score }, Sketches::default());
        let found = shelf.reader.read(|sql| {
            sketches.catch_up(sql, "m")?;
            rescore(sql, &probe, sketches.candidates(&probe, None, [100, usize::MAX]))
        });
        // Those within the rounding of a stored vector may go either way.
        let exact = all.iter().filter(|(_, it)| cosine(&it.vector, subject) > least_score + 0.003);
        (found.unwrap(), Vec::from_iter(exact.map(|(clip, it)| (*clip, it.frame))))
    };
    let (found, exact) = search(&rare, 0.09);
    assert!(exact.len() > 10 && found.len() < exact.len() + 5);
    assert!(exact.iter().all(|&wanted| found.iter().any(|it| (it.id, it.frame) == wanted)));
    // Too many moments have this one, but every clip that has it is found.
    let (found, exact) = search(&usual, 0.13);
    assert!(exact.len() > 900 && found.len() <= 120);
    assert!(exact.iter().all(|wanted| found.iter().any(|it| it.id == wanted.0)));
}

#[test]
fn the_nearest_stored_picture_and_a_frame_s_vector_are_found_across_chapters() {
    let shelf = Shelf::new();
    let clip @ (id, _) = shelf.scan(shelf.take("x", 1, &[(1, 1, 100), (2, 2, 100)]));
    let moment = |frame: u64, has_jpeg: bool| SeenMoment {
        first_frame: frame - 10,
        last_frame: frame + 9,
        jpeg: has_jpeg.then(|| vec![frame as u8]),
        ..seen(frame, &[frame as f32, 0.0])
    };
    assert_eq!(shelf.reader.picture_near(id, 0).unwrap(), None);
    shelf.see(
        clip,
        Stretch::default(),
        &[moment(10, true), moment(70, true), moment(110, true), moment(190, false)],
    );
    shelf.see(clip, stretch(60..80), &[moment(70, false)]);
    for (frame, nearest) in [(0, 10), (59, 10), (70, 110), (199, 110)] {
        assert_eq!(
            shelf.reader.picture_near(id, frame).unwrap(),
            Some((nearest, vec![nearest as u8]))
        );
    }
    let sample_for = |frame, model| {
        shelf.reader.vector_at(id, frame, model).unwrap().map(|it| (it.0, it.1[0].round()))
    };
    assert_eq!(
        [sample_for(100, "m"), sample_for(99, "m"), sample_for(100, "other")],
        [Some((110, 110.0)), None, None]
    );
    assert_eq!(shelf.index.count_pictures(&shelf.reader, "other").unwrap().outdated_clips, 1);
}
