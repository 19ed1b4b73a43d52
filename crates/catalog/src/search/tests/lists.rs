//! Logging moves no clip in the list that it is done in, and a selection is described as its logs are.

use super::archive::Archive;
use super::{QUERIES, SORTS, loaded};
use crate::{ClipId, ClipList, Edit, Log};

fn random_edit(archive: &mut Archive) -> Edit {
    let mut edit = Edit::default();
    let word = archive.pick(&["beach", "京都", "Café", "day"]).to_owned();
    match archive.below(6) {
        0 | 1 => edit.rating = Some(archive.below(6) as u8),
        2 => edit.add_keywords.push(word),
        3 => edit.remove_keywords.push(word),
        4 => edit.note = Some(word),
        _ => drop(edit.fields.insert("Scene".into(), word)),
    }
    edit
}

#[test]
fn logging_leaves_a_list_as_it_was() {
    let mut archive = Archive::new(1, 100);
    (0..40).for_each(|_| archive.change());
    let (mut index, mut lapsed) = (loaded(&archive.catalog), 0);
    for (query, sort) in QUERIES.into_iter().flat_map(|query| SORTS.map(|sort| (query, sort))) {
        let (case, sort) = (format!("{query}, {sort}"), sort.parse().unwrap());
        let list = ClipList { query: query.parse().unwrap(), sort, ..ClipList::default() };
        let before = index.page(&list, 0, usize::MAX);
        for _ in before.ids.iter().take(3) {
            let places = [(); 2].map(|()| archive.below(before.total));
            let clips = index.range(&list, places.map(|at| before.ids[at]));
            assert_eq!(clips, before.ids[places[0].min(places[1])..=places[0].max(places[1])]);

            let edit = random_edit(&mut archive);
            index.hold(&list, &clips);
            archive.catalog.edit("", clips.iter().map(|&clip| (clip, &edit))).unwrap();
            index.refresh(&archive.catalog).unwrap();
            let after = index.page(&list, 0, usize::MAX);
            assert_eq!((&after.ids, after.totals), (&before.ids, before.totals), "{case}");

            let matching = index.search(&list.query, sort, 0, usize::MAX).ids;
            assert_eq!(matching.len() + after.lapsed.len(), after.total, "{case}");
            assert!(!after.lapsed.iter().any(|clip| matching.contains(clip)), "{case}");
            lapsed += after.lapsed.len();
        }
    }
    assert!(lapsed > 0);
}

#[test]
fn a_selection_has_what_all_its_logs_have() {
    let mut archive = Archive::new(2, 30);
    let list = ClipList { query: "-rating:1".parse().unwrap(), ..ClipList::default() };
    for step in 0..200 {
        let mut clips = Vec::from_iter((0..=step % 3).map(|_| 1 + archive.below(6) as ClipId));
        clips.sort_unstable();
        clips.dedup();
        let edit = random_edit(&mut archive);
        archive.catalog.edit("", clips.iter().skip(step % 2).map(|&clip| (clip, &edit))).unwrap();

        let index = loaded(&archive.catalog);
        let found = index.selection(&archive.catalog, &list, &clips).unwrap();
        let (gone, left): (Vec<_>, Vec<_>) = (archive.catalog.clips(&clips).unwrap().into_iter())
            .partition(|clip| clip.log.rating == Some(1));
        assert_eq!(found.gone, Vec::from_iter(gone.iter().map(|clip| clip.id)));
        let Some(first) = left.first() else { continue };
        assert_eq!(index.page(&list, found.first_place, 1).ids, [first.id]);

        let in_all = |has_it: &dyn Fn(&Log) -> bool| left.iter().all(|clip| has_it(&clip.log));
        let Log { rating, mut keywords, note, mut fields, .. } = first.log.clone();
        keywords.retain(|word| in_all(&|log| log.keywords.contains(word)));
        fields.retain(|name, value| in_all(&|log| log.fields.get(name) == Some(value)));
        assert_eq!((found.keywords, found.fields), (keywords, fields));
        assert_eq!(found.note, note.filter(|_| in_all(&|log| log.note == first.log.note)));
        assert_eq!(found.same.contains(&"rating"), in_all(&|log| log.rating == rating));
    }
}
