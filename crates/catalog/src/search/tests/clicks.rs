//! A facet's count is what a click on it finds, whatever has been typed.

use super::archive::Archive;
use super::{behind_its_back, loaded};
use crate::{Facets, Index, Query, Sort};

#[rustfmt::skip]
const TERMS: &[&str] = &[
    "is:variable", "is:vertical", "-is:vertical", "is:portrait,variable", "has:audio", "has:proxy",
    "has:audio,proxy", "-has:keyword", "is:missing", "status:online", "-status:offline",
    "rating:>=3", "rating:0", "rating:2,4", "-rating:5", "res:>=4k", "resolution:1080x1920", "res:8k",
    "rate:29,97", "fps:23.98", "fps:24..30", "fps:120", "tag:bea", "TAG:=CAFE", "keyword:=tromso",
    "keyword:=“day 9”", "camera:day", "camera:=BEACH", "codec:pro", "codec:raw", "codec:H.265",
    "codec:", "date:2024", "date:2023-03", "date:1999-01", "beach", "h.264", "-cafe", "\"day 1",
    "keyword:\"", "“the ", "source:2", "in:beach", "near:69.6, 18.9, 50km",
];

fn total(index: &Index, typed: &str) -> usize {
    index.search(&typed.parse().unwrap(), Sort::default(), 0, 0).total
}

fn facets(index: &Index, typed: &str) -> Facets {
    index.facets(&typed.parse().unwrap())
}

/// Each value as a click names it, with its count and whether it is chosen.
fn choices(facets: Facets) -> Vec<(String, usize, bool)> {
    let all = facets.into_iter().flat_map(|(filter, values)| {
        values.into_iter().map(move |it| (format!("{filter}:{}", it.value), it.count, it.is_chosen))
    });
    all.collect()
}

fn varied(seed: u8) -> (Archive, Index) {
    let mut archive = Archive::new(seed, 150);
    (0..60).for_each(|_| archive.change());
    // As a log of an earlier format can be.
    let log = r#"{"keywords": ["Tromsø", "tromso"], "collections": ["“Æ”", "“ae”"]}"#;
    behind_its_back(&archive).execute("UPDATE clips SET log = ? WHERE id % 20 = 0", [log]).unwrap();
    let index = loaded(&archive.catalog);
    (archive, index)
}

#[test]
fn every_count_is_what_a_click_finds_and_no_value_that_finds_a_clip_is_left_out() {
    for seed in 0..3 {
        let (mut archive, index) = varied(seed);
        let all = choices(facets(&index, ""));
        for _ in 0..40 {
            let terms = Vec::from_iter((0..archive.below(4)).map(|_| archive.pick(TERMS)));
            let mut typed = terms.join(" ");
            for _ in 0..archive.below(3) {
                let (choice, adds) = (archive.pick(&all).0, archive.below(2) == 0);
                typed = Query::after_click(&typed, &choice, adds).unwrap();
            }
            let offered = choices(facets(&index, &typed));
            for (choice, count, is_chosen) in &offered {
                let case = format!("seed {seed}: `{typed}`, then `{choice}`");
                let after = Query::after_click(&typed, choice, false).unwrap();
                if *is_chosen {
                    let again = Query::after_click(&after, choice, false).unwrap();
                    assert_eq!(total(&index, &again), *count, "{case} twice");
                } else {
                    assert_eq!(total(&index, &after), *count, "{case}");
                }
            }
            // A rate may be within the margin of one that is offered, and a name spelt another way.
            let test_of = |choice: &str| choice.parse::<Query>().unwrap().terms.remove(0).tests;
            let offered = Vec::from_iter(offered.iter().map(|(choice, ..)| test_of(choice)));
            for (choice, ..) in all.iter().filter(|(choice, ..)| !choice.starts_with("fps:")) {
                if !offered.contains(&test_of(choice)) {
                    let after = Query::after_click(&typed, choice, false).unwrap();
                    assert_eq!(total(&index, &after), 0, "seed {seed}: `{typed}` lacks `{choice}`");
                }
            }
        }
    }
}

#[test]
fn every_dated_clip_is_in_a_month_that_is_offered() {
    let index = loaded(&Archive::new(0, 300).catalog);
    let (_, months) = facets(&index, "").into_iter().find(|(filter, _)| *filter == "date").unwrap();
    assert!(months.len() > 40);
    assert_eq!(months.iter().map(|it| it.count).sum::<usize>(), total(&index, "date:>=1900"));
}

#[test]
fn a_choice_that_finds_nothing_is_there_to_be_taken_away() {
    let (_archive, index) = varied(0);
    let chosen = "keyword:=京都 rating:3 codec:hevc res:8K is:vertical fps:23.976 camera:=京都 \
                  date:1999-01 has:proxy status:offline";
    let expected = Vec::from_iter(chosen.split(' ').map(|choice| (choice.to_owned(), 0, true)));
    assert_eq!(choices(facets(&index, &format!("{chosen} nothing rating:>3 date:2024"))), expected);
}

#[test]
fn a_collection_has_the_clips_that_it_counts() {
    let (_archive, index) = varied(1);
    let collections = index.collections();
    assert!(collections.iter().any(|it| it.label.contains('“')));
    for it in collections {
        assert_eq!(total(&index, &format!("collection:{}", it.value)), it.count, "{}", it.label);
    }
}
