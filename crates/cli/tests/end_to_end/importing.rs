//! An import does what its dry run says, and loses nothing that a sheet's rows say.

use rushes_synth::Scene;
use serde_json::{Value, json};

use crate::support::*;

/// Clips of a frame a second from midnight, so that a timecode's seconds are a frame's number.
fn with_clips(names: &[&str]) -> Bench {
    let bench = Bench::new();
    for (number, name) in names.iter().enumerate() {
        let film = format!("-f lavfi -i color=s=16x16:r=1:d={} -timecode 00:00:00:00", 30 + number);
        bench.film(&format!("root/{name}.mov"), &film);
    }
    bench.ok("scan root --no-thumbnails");
    bench
}

fn stdout(run: Run) -> String {
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn a_dry_run_prints_each_rows_effects() {
    let bench = with_clips(&["a", "b"]);
    bench.ok("tag root --rating 3 --field Scene=1");
    let sheet = "Name,Start,End,Rating,Circled,Scene,Notes\n\
                 a,00:00:02:00,00:00:05:00,0,Print,4A,\"good\nlight\"\nb,,,3,,1,\nc,,,,,,\n";
    bench.write("log.csv", sheet.as_bytes());
    let run = bench.run("import log.csv --dry-run").exits(1).says("line 5: c: no clip has this");
    let printed = stdout(run.says("1 clip would change"));
    let printed = printed.replace(bench.path("root").to_str().unwrap(), "");
    assert_eq!(
        Vec::from_iter(printed.lines().map(str::trim)),
        [
            "2  a  ->  /a.mov",
            "no rating (was 3)",
            "keywords: circled",
            "Scene = 4A (was 1)",
            "new select, frames 2 to 4: good ↵ light",
            "4  b  ->  /b.mov",
            "changes nothing",
        ]
    );
    bench.run("import log.csv --no-selects").says("Changed 1 clip. `rushes undo`");
    assert_has(&bench.list("")[0], json!({"rating": null, "note": "good\nlight", "marks": []}));
    bench.run("import log.csv --no-selects").says("matched. Nothing was changed");
}

#[test]
fn rows_for_one_clip_add_up() {
    let bench = with_clips(&["a", "b"]);
    bench.ok("mark root/b.mov --at 2 --to 4 --text typed");
    let sheet = "Name,Start,End,Scene,Take,Rating,Circled,Notes\n\
                 a,,,4,1,5,y,good\na,00:00:09:00,00:00:12:00,4,2,2,,\na,,,4,3,,,soft\n\
                 b,00:00:02:00,00:00:05:00,,,,,keeper\nb,00:00:02:00,00:00:05:00,,,,,\n";
    bench.write("log.csv", sheet.as_bytes());
    bench.ok("import log.csv");
    let clips = bench.list("");
    assert_has(
        &clips[0],
        json!({
            "rating": 5,
            "fields": {"Scene": "4", "Take": "1, 2, 3"},
            "note": "Take 1, circled: good\nTake 3: soft",
            "marks": [{"frame": 9, "last_frame": 11, "text": "Take 2"}],
        }),
    );
    assert_eq!(clips[1]["marks"], json!([{"frame": 2, "last_frame": 4, "text": "typed\nkeeper"}]));
}

#[test]
fn a_row_that_would_overfill_a_log_is_refused_alone_and_whole() {
    let bench = with_clips(&["a"]);
    let long_rows = ["a", "b", "c", "d"].map(|letter| format!("a,,{}\n", letter.repeat(16_000)));
    let sheet =
        format!("Name,Rating,Notes\n{}a,5,{}\na,2,\n", long_rows.concat(), "e".repeat(2000));
    bench.write("log.csv", sheet.as_bytes());
    for line in ["import log.csv --dry-run", "import log.csv"] {
        bench.run(line).exits(1).says("line 6: a: its clip would have over 65536").says("5 of 6");
    }
    assert_eq!(bench.list("")[0]["rating"], 2);
}

#[test]
fn an_encoding_is_shown_and_can_be_named() {
    let bench = with_clips(&["a"]);
    bench.write("log.csv", b"Name,Notes\ra,Zo\x91\xD5s caf\x8E\r");
    bench.ok("import log.csv --dry-run").says("windows-1252, which gives \"Zo‘Õs cafŽ\"");
    bench.run("import log.csv --encoding klingon").exits(2).says("such as");
    assert!(!bench.ok("import log.csv --encoding macintosh").stderr.contains("warning"));
    assert_eq!(bench.list("")[0]["note"], "Zoë’s café");
}

#[test]
fn the_logs_change_by_the_effects_of_the_dry_run_and_by_nothing_else() {
    let bench = with_clips(&["A001C001_x", "A001C002_x", "b"]);
    let (mut stored, mut kinds) = (logs(&bench), std::collections::BTreeSet::new());
    for seed in 0..30 {
        let sheet = random_sheet(seed);
        bench.write("log.csv", sheet.as_bytes());
        let preview = bench.run("import log.csv --json --dry-run").json();
        let import = bench.run("import log.csv --json");
        assert_eq!(import.json(), preview, "{sheet}");

        let mut expected = stored.clone();
        for row in &preview {
            for effect in row["effects"].as_array().unwrap() {
                let at = stored.iter().position(|log| log["id"] == row["clip"]).unwrap();
                apply(effect, &stored[at], &mut expected[at]);
                kinds.insert(format!("{} {}", effect["kind"], effect["is_new"]));
            }
        }
        assert_eq!(import.stderr.contains("rushes undo"), expected != stored, "{sheet}");
        stored = logs(&bench);
        assert_eq!(stored, expected, "{sheet}");
        if seed % 5 == 0 {
            let again = bench.run("import log.csv --json --dry-run").json();
            assert!(again.iter().all(|row| row["effects"] == json!([])), "{sheet}");
        }
    }
    assert_eq!(kinds.len(), 6, "not every kind of effect was tried: {kinds:?}");
}

/// Few values, so that rows often meet each other and what is stored.
fn random_sheet(seed: u32) -> String {
    const COLUMNS: [&[&str]; 8] = [
        &["A001,1", ",A001C001", "A1,C2", ",b", ",b.mov", ",lost"],
        &[
            ",",
            ",",
            "00:00:02:00,00:00:05:00",
            "00:00:02:00,00:00:09:00",
            "00:00:20:00,00:00:21:00",
        ],
        &["", "", "", "0", "2", "5", "great"],
        &["", "", "sea", "SEA;sky", "Café;cafe", "k#"],
        &["", "", "good", "soft", "\"good\nsoft\"", "note #"],
        &["", "", "Print", "NG", "Hold"],
        &["", "1", "1", "2"],
        &[",", "35mm,", ",35mm", "35mm,50mm"],
    ];
    let pick = |row, column, sides| (Scene(seed).chance(row, column) * sides as f32) as usize;
    let rows = (0..=pick(99, 99, 8) as u32).map(|row| {
        let cells = (0..).zip(COLUMNS).map(|(at, cells)| cells[pick(row, at, cells.len())]);
        Vec::from_iter(cells).join(",").replace('#', &seed.to_string()) + "\n"
    });
    "Roll,Clip,Start,End,Rating,Tags,Notes,Circled,Take,Lens,LENS\n".to_owned()
        + &String::from_iter(rows)
}

fn logs(bench: &Bench) -> Vec<Value> {
    let keys = ["id", "rating", "keywords", "note", "fields", "marks"];
    let log = |clip: &Value| Value::from_iter(keys.map(|key| (key, clip[key].clone())));
    bench.list("").iter().map(log).collect()
}

/// Does what an effect says, having checked that it is news to the log as it was `before`.
fn apply(effect: &Value, before: &Value, log: &mut Value) {
    let append = |text: &mut Value| {
        let [old, more] = [&*text, &effect["text"]].map(|it| it.as_str().unwrap_or_default());
        *text = format!("{old}\n{more}").trim().into();
    };
    match effect["kind"].as_str().unwrap() {
        "rating" => {
            assert!(effect["was"] == before["rating"] && effect["was"] != effect["stars"]);
            log["rating"] = effect["stars"].clone();
        }
        "keywords" => {
            let added = effect["keywords"].as_array().unwrap();
            log["keywords"].as_array_mut().unwrap().extend_from_slice(added);
        }
        "field" => {
            let name = effect["name"].as_str().unwrap();
            let mut old = before["fields"].as_object().unwrap().iter();
            let was = old.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
            assert!(effect["was"] == json!(was) && effect["was"] != effect["value"]);
            log["fields"].as_object_mut().unwrap().retain(|key, _| !key.eq_ignore_ascii_case(name));
            log["fields"][name] = effect["value"].clone();
        }
        "note" => append(&mut log["note"]),
        "select" => {
            let place = |mark: &Value| (mark["frame"].as_u64(), mark["last_frame"].as_u64());
            let marks = log["marks"].as_array_mut().unwrap();
            if effect["is_new"] == true {
                marks.push(json!({"frame": effect["frame"], "last_frame": effect["last_frame"]}));
                marks.sort_by_key(place);
            }
            append(&mut marks.iter_mut().find(|it| place(it) == place(effect)).unwrap()["text"]);
        }
        other => panic!("{other}"),
    }
}
