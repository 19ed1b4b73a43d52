//! However an index has come by its entries, it answers as one that is read from the tables does.

mod archive;
mod clicks;
mod finding;
mod lists;

use std::fmt::Write;
use std::path::PathBuf;

use rusqlite::Connection;

use self::archive::Archive;
use super::block::checksum_of;
use super::stored::{STALE_BLOCKS_LEFT, pack};
use super::{Index, Query, Sort};
use crate::connection::Durability::Redoable;
use crate::formats::MIGRATIONS;
use crate::{Catalog, ClipId, Edit};

const QUERIES: [&str; 13] = [
    "",
    "beach 1",
    "cafe -keyword:京都",
    "codec:prores",
    "-codec:pro fps:25",
    "has:proxy",
    "status:missing,offline",
    "copies:>1",
    "in:/card source:2",
    "in:beach rating:>2",
    "scene:beach note:caf",
    "has:select collection:day",
    "near:69.6,18.9,50km",
];
const SORTS: [&str; 8] =
    ["path", "-path", "name", "-date", "camera", "-reel", "duration", "-rating"];
/// More than are ever left out of blocks.
const MANY_CLIPS: usize = 64 * (STALE_BLOCKS_LEFT + 16);

fn from_tables(catalog: &Catalog) -> Index {
    let (mut index, all) = (Index::default(), 0..=ClipId::MAX);
    let read = |sql: &_| index.extend(sql, |index, sources| index.read_range(sql, sources, all));
    catalog.read(read).unwrap();
    index
}

fn loaded(catalog: &Catalog) -> Index {
    let mut index = Index::default();
    index.refresh(catalog).unwrap();
    index
}

/// All that it holds, down to how its labels and folders are numbered.
fn contents(index: &Index) -> Vec<String> {
    let entries = index.entries.iter().map(|entry| format!("{entry:?}"));
    entries.chain([format!("{:?} {:?}", index.labels.texts, index.folders)]).collect()
}

#[track_caller]
fn assert_loads_as_the_tables_are(catalog: &Catalog, case: &str) {
    let [found, expected] = [loaded(catalog), from_tables(catalog)].map(|index| contents(&index));
    found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected, "{case}"));
    assert_eq!(found.len(), expected.len(), "{case}");
}

fn pack_all(catalog: &Catalog) {
    let pack_all = |sql: &Connection| {
        let mut stale = sql.prepare("SELECT number FROM stale_blocks")?;
        let stale = Vec::from_iter(stale.query_map((), |row| row.get(0))?);
        stale.into_iter().try_for_each(|number| pack(sql, number?))
    };
    catalog.transact(Redoable, pack_all).unwrap();
}

fn count(archive: &Archive, from: &str) -> usize {
    let (sql, select) = (behind_its_back(archive), format!("SELECT count(*) FROM {from}"));
    sql.query_row(&select, (), |row| row.get::<_, u32>(0)).unwrap() as usize
}

fn behind_its_back(archive: &Archive) -> Connection {
    Connection::open(&archive.path).unwrap()
}

/// A catalog of an earlier format with the same clips, and a connection that has it open.
fn copy_in_format(new: &Archive, format: usize) -> (PathBuf, Connection) {
    let path = new.path.with_extension(format.to_string());
    let old = Connection::open(&path).unwrap();
    let mut script = MIGRATIONS[..format].concat();
    old.execute_batch(&std::mem::take(&mut script)).unwrap();
    old.execute("ATTACH ? AS new", [new.path.to_str()]).unwrap();
    for table in ["volumes", "sources", "clips", "locations"] {
        let names = "SELECT group_concat(name) FROM pragma_table_info(?1, 'main')
                     WHERE name IN (SELECT name FROM pragma_table_info(?1, 'new'))";
        let names: String = old.query_row(names, [table], |row| row.get(0)).unwrap();
        write!(script, "INSERT INTO {table} ({names}) SELECT {names} FROM new.{table};").unwrap();
    }
    old.execute_batch(&format!(
        "{script} DETACH new; UPDATE state SET revision = 99; PRAGMA journal_mode = WAL;
         PRAGMA user_version = {format}; PRAGMA application_id = 0x52555348"
    ))
    .unwrap();
    (path, old)
}

#[test]
fn after_any_writes_blocks_load_as_the_tables_are_and_an_open_index_follows() {
    for seed in 0..6 {
        let mut archive = Archive::new(seed, 400);
        let (other_process, mut open) = (Catalog::open(&archive.path).unwrap(), Index::default());
        for step in 0..80 {
            if archive.below(4) > 0 {
                pack_all(&archive.catalog);
            }
            archive.change();
            let case = format!("seed {seed}, step {step}");
            assert_loads_as_the_tables_are(&other_process, &case);
            open.refresh(&other_process).unwrap();
            let (query, sort) = (archive.pick(&QUERIES), archive.pick(&SORTS));
            let all = |index: &Index| {
                index.search(&query.parse().unwrap(), sort.parse().unwrap(), 0, usize::MAX)
            };
            assert_eq!(all(&open), all(&from_tables(&other_process)), "{case}: {query}, {sort}");
        }
    }
}

#[test]
fn a_search_among_some_clips_gives_their_part_of_a_search_of_all() {
    for seed in 0..3 {
        let mut archive = Archive::new(seed, 100);
        (0..40).for_each(|_| archive.change());
        let all = from_tables(&archive.catalog);
        for text in QUERIES {
            for count in [1, 1, 1, 2, 2, 3, 5, 20, 100, 5000] {
                let (ids, sort) = (archive.some_ids(count), archive.pick(&SORTS).parse().unwrap());
                let query = text.parse().unwrap();
                let mut expected = all.search(&query, sort, 0, usize::MAX).ids;
                expected.retain(|id| ids.contains(id));
                let found = Index::default().search_among(&archive.catalog, &ids, &query, sort);
                assert_eq!(found.unwrap(), expected, "seed {seed}: {text}, {sort:?}, {ids:?}");
            }
        }
    }
}

#[test]
fn only_a_search_among_many_clips_loads_the_index() {
    let (archive, mut index) = (Archive::new(1, MANY_CLIPS), Index::default());
    for (count, is_loaded) in [(100, false), (MANY_CLIPS - 100, true)] {
        let ids = Vec::from_iter(1..=count as ClipId);
        let found = index.search_among(&archive.catalog, &ids, &Query::default(), Sort::default());
        assert_eq!((found.unwrap().len(), !index.entries.is_empty()), (count, is_loaded));
    }
}

#[test]
fn writers_leave_few_blocks_stale_and_the_others_are_what_loads() {
    let archive = Archive::new(1, MANY_CLIPS);
    let (mut open, edit) = (loaded(&archive.catalog), Edit { rating: Some(3), ..Edit::default() });
    assert_eq!(count(&archive, "stale_blocks"), STALE_BLOCKS_LEFT);
    archive.catalog.edit("all", (1..=MANY_CLIPS as ClipId).map(|id| (id, &edit))).unwrap();
    assert_eq!(count(&archive, "stale_blocks"), STALE_BLOCKS_LEFT);
    assert_loads_as_the_tables_are(&archive.catalog, "edited");

    // What a block has is not read from the tables, at a launch or by an index that is far behind.
    let expected = contents(&from_tables(&archive.catalog));
    let spoil = "DROP TRIGGER clip_changed; UPDATE clips SET log = 'not JSON' WHERE id = 1";
    behind_its_back(&archive).execute_batch(spoil).unwrap();
    open.refresh(&archive.catalog).unwrap();
    assert!(contents(&open) == expected && contents(&loaded(&archive.catalog)) == expected);
}

#[test]
fn a_damaged_block_is_read_from_the_tables_and_packed_again() {
    let mut archive = Archive::new(2, 300);
    (0..20).for_each(|_| archive.change());
    pack_all(&archive.catalog);
    let sql = behind_its_back(&archive);
    let block = |number: i64| -> Vec<u8> {
        let select = "SELECT entries FROM index_blocks WHERE number = ?";
        sql.query_row(select, [number], |row| row.get(0)).unwrap()
    };
    let set =
        |bytes: &[u8]| sql.execute("REPLACE INTO index_blocks VALUES (1, ?)", [bytes]).unwrap();
    let with_checksum = |packed: &[u8]| [&checksum_of(packed).to_le_bytes(), packed].concat();
    let whole = block(1);
    let mut cases =
        vec![Vec::new(), block(2), with_checksum(&whole[4..999]), with_checksum(&[0xFE; 99])];
    // As format 6 summed it.
    cases.push([&crc32fast::hash(&whole[4..]).to_le_bytes(), &whole[4..]].concat());
    cases.extend((0..20).map(|_| {
        let mut bytes = whole.clone();
        bytes[archive.below(whole.len())] ^= 1 << archive.below(8);
        bytes
    }));
    for (case, bytes) in cases.iter().enumerate() {
        set(bytes);
        assert_loads_as_the_tables_are(&archive.catalog, &format!("case {case}"));
        assert!(block(1) == whole, "case {case}");
    }
    sql.execute("DELETE FROM index_blocks WHERE number IN (0, 2)", ()).unwrap();
    assert_loads_as_the_tables_are(&archive.catalog, "absent");

    // Bytes that pass for a block may give any answer, but no panic.
    for _ in 0..300 {
        let mut packed = whole[4..].to_vec();
        packed[archive.below(whole.len() - 4)] = archive.below(256) as u8;
        set(&with_checksum(&packed));
        let (index, query) = (loaded(&archive.catalog), archive.pick(&QUERIES).parse().unwrap());
        index.search(&query, archive.pick(&SORTS).parse().unwrap(), 0, usize::MAX);
        index.facets(&query);
    }
}

#[test]
fn a_row_that_makes_no_sense_fails_searches_that_need_it_and_no_write() {
    let archive = Archive::new(1, 100);
    pack_all(&archive.catalog);
    behind_its_back(&archive).execute("UPDATE clips SET log = '{' WHERE id = 1", ()).unwrap();
    pack_all(&archive.catalog);
    assert!(Index::default().refresh(&archive.catalog).is_err());
}

#[test]
fn a_catalog_of_each_earlier_format_is_packed_when_it_is_first_opened() {
    let new = Archive::new(3, MANY_CLIPS);
    for format in 1..MIGRATIONS.len() {
        let (path, old) = copy_in_format(&new, format);
        let upgraded = Catalog::open(&path).unwrap();
        let stale = old.query_row("SELECT count(*) FROM stale_blocks", (), |row| row.get(0));
        assert_eq!(stale, Ok(STALE_BLOCKS_LEFT as u32));
        assert!(contents(&loaded(&upgraded)) == contents(&from_tables(&new.catalog)), "{format}");

        // The earlier release still has it open, and knows nothing of blocks.
        old.execute("UPDATE locations SET state = 1 WHERE clip_id = 1", ()).unwrap();
        assert_loads_as_the_tables_are(&upgraded, "written by an earlier release");
    }
}

#[test]
fn blocks_are_packed_as_this_format_has_always_packed_them() {
    let archive = Archive::new(0, 0);
    let rows = r#"
        INSERT INTO clips (id, fingerprint, revision, size_bytes, codec, width, height, fps, duration_s,
            bit_depth, audio_channels, created, timecode, camera, reel, scene, traits, words, metadata, log)
        VALUES (7, x'01', 1, 5000, 'h264', 1920, 1080, 25, 1.5, 8, 2, '2024-03-09T14:02:11',
            '01:00:00:00', 'Sony', 'A001', '12', 450, 'h264',
            '{"details": {"Location": "+69.6+018.9/"}}', '{"rating": 4, "keywords": ["Sea"],
            "note": "Café Tromsø", "collections": ["Best"], "fields": {"Take": "3"}, "marks": [{"frame": 1}]}');
        INSERT INTO locations (clip_id, source_id, path, size_bytes, modified_ns, companions, reader, state)
        SELECT 7, id, CAST('Day 1/É.mov' AS BLOB), 5000, 0, x'', 1, id - 1 FROM sources WHERE id < 3"#;
    let sql = behind_its_back(&archive);
    sql.execute_batch(rows).unwrap();
    pack_all(&archive.catalog);
    let checksum = "SELECT hex(substr(entries, 1, 4)) FROM index_blocks";
    let checksum: String = sql.query_row(checksum, (), |row| row.get(0)).unwrap();
    assert_eq!(
        checksum, "BBEBC429",
        "other bytes need a new format, which marks every block stale"
    );
}
