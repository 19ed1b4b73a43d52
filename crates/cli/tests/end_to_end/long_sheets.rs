//! Sheets with many rows for one clip, as a transcript or a match log has.

#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::*;

#[test]
fn each_clip_s_log_is_written_once_however_its_rows_lie() {
    let bench = Bench::new();
    for (name, colour) in [("a", "red"), ("b", "blue")] {
        let film = format!("-f lavfi -i color={colour}:16x16:r=1:d=60 -timecode 00:00:00:00");
        bench.film(&format!("root/{name}.mov"), &film);
    }
    bench.ok("scan root --no-thumbnails");
    let count_writes = "CREATE TABLE log_writes (clip_id INTEGER);
        CREATE TRIGGER log_written AFTER UPDATE OF log ON clips
        BEGIN INSERT INTO log_writes VALUES (new.id); END";
    bench.catalog().execute_batch(count_writes).unwrap();
    let mut sheet = String::from("Filename,Start,End,Notes,Keywords,Rating\n");
    for (number, name) in (0..50).flat_map(|number| [(number, "b"), (number, "a")]) {
        let (start, end) = (format!("00:00:{number:02}:00"), format!("00:00:{:02}:00", number + 2));
        sheet += &format!("{name}.mov,{start},{end},select {number},,\n");
        sheet += &format!("{name}.mov,,,{name} {0},word{0},{1}\n", number % 25, number % 5 + 1);
    }
    bench.write("sheet.csv", sheet.as_bytes());

    // The second changes nothing, though the rating goes down and up on the way.
    for _ in 0..2 {
        bench.ok("import sheet.csv").says("200 of 200 rows");
        assert_eq!(bench.rows("clip_id", "log_writes"), json!([[1], [2]]));
    }
    for (clip, name) in bench.list("").iter().zip(["a", "b"]) {
        let note = Vec::from_iter((0..25).map(|number| format!("{name} {number}"))).join("\n");
        let keywords = Vec::from_iter((0..25).map(|number| format!("word{number}")));
        assert_has(clip, json!({"note": note, "keywords": keywords, "rating": 5}));
        assert_eq!(clip["marks"][49], json!({"frame": 49, "last_frame": 50, "text": "select 49"}));
    }
    bench.ok("undo").says("2 clips");
    assert_has(&bench.list("")[0], json!({"note": null, "keywords": [], "marks": []}));
}

#[test]
fn a_value_that_a_joined_field_has_no_room_for_is_refused_and_not_dropped() {
    let bench = Bench::new();
    bench.small_clip("root/a.mov", 1);
    bench.ok("scan root --no-thumbnails");
    let rows = ["x", "y", "z"].map(|letter| format!("a,{}\n", letter.repeat(400)));
    bench.write("sheet.csv", format!("Name,Description\n{}", rows.concat()).as_bytes());
    bench.run("import sheet.csv").exits(1).says("2 of 3 rows").says("over 1 KiB");
}
