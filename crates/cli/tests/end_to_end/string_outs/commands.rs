//! Making and changing string-outs at the command line, and choosing cuts.

use std::fs;

use serde_json::json;

use super::shown;
use crate::support::app::App;
use crate::support::*;

#[test]
fn one_is_built_put_in_order_trimmed_and_exported() {
    let bench = Bench::with_clips(2);
    let options = "-f lavfi -i color=s=64x36:r=30000/1001 -frames:v 90 -timecode 01:00:59;00";
    bench.film("root/drop.mov", options);
    bench.ok("mark root/0.mp4 --at 1 --to 3 --text wide");
    bench.ok("mark root/0.mp4 --at 5 --to 6");
    bench.ok("string-out create Café");
    bench.run("string-out create CAFE").exits(1).says("a string-out is called Café");
    bench.run("export --format csv --string-out cafe -o a.csv").exits(1).says("Café is empty");
    bench.run("string-out add cafe").exits(2);
    bench.run("string-out add cafe root --at 1").exits(1).says("3 clips are chosen");
    bench.run("string-out add cafe root/0.mp4 --to 10").exits(1).says("there is no frame 10");

    let added = bench.ok("string-out add cafe root/0.mp4 root/1.mp4 --json").json();
    assert_eq!(added[0]["added"], json!([1, 2, 3]));
    bench.ok("string-out add cafe root/drop.mov --at 01:00:59:28 --to 01:01:00:03 --before 2");
    bench.ok("string-out move cafe 3 --before 1");
    bench.ok("string-out trim cafe 1 --at 0");
    bench.run("string-out trim cafe 1 --at 4").exits(1).says("would end before it starts");
    bench.ok("string-out remove cafe 2");
    bench.run("string-out remove cafe 1 2").exits(1).says("Café has no entry 2");
    bench.ok("mark root/0.mp4 --remove");
    let cuts = json!([["root/1.mp4", 0, null], ["root/0.mp4", 0, 3], ["root/drop.mov", 28, 31]]);
    assert_eq!(shown(&bench, "cafe"), cuts);
    let entries = bench.ok("string-out show cafe --json").json();
    assert_has(&entries[1], json!({"id": 1, "text": "wide", "start_s": 0.4, "duration_s": 0.16}));
    let times = json!({"source_in": "01:00:59;28", "source_out": "01:01:00;03", "frames": 4});
    assert_has(&entries[2], times);

    bench.ok("export --format csv --string-out cafe -o a.csv");
    let csv = fs::read_to_string(bench.path("a.csv")).unwrap();
    assert!(["1.mp4", "0.mp4", "drop.mov"].map(|name| csv.find(name).unwrap()).is_sorted());
    bench.run("export --format csv --string-out cafe root -o a.csv").exits(2);

    bench.ok("string-out create Copy --string-out cafe");
    bench.ok("string-out rename cafe Old");
    bench.ok("string-out delete old");
    assert_eq!(
        bench.ok("string-out --json").json(),
        [json!({"id": 2, "name": "Copy", "entries": 3})]
    );
    bench.ok("undo").says("Undid deleting the string-out Old.");
    assert_eq!([shown(&bench, "old"), shown(&bench, "copy")], [cuts.clone(), cuts]);
}

#[test]
fn a_search_can_take_only_the_marks_that_it_matches() {
    let bench = Bench::new();
    bench.film("a.mp4", "-f lavfi -i color=s=64x36:r=25 -frames:v 200");
    for mark in ["10 --text lighthouse", "20 --to 30 --text gulls", "100 --text Lighthouse"] {
        bench.ok(&format!("mark a.mp4 --at {mark}"));
    }
    bench.ok("mark a.mp4 --at 120 --to 130 --text lighthouse");
    bench.ok("mark a.mp4 --at 190 --text lighthouse");
    bench.ok("string-out create all --query marker:lighthouse");
    assert_eq!(shown(&bench, "all"), json!([["a.mp4", 20, 30], ["a.mp4", 120, 130]]));
    bench.ok("collections save lights marker:lighthouse");
    bench.ok("string-out create some --collection lights --matching-marks");
    let frames = [[0, 60], [50, 150], [120, 130], [140, 199]];
    assert_eq!(shown(&bench, "some"), json!(frames.map(|[a, b]| json!(["a.mp4", a, b]))));
    let export = "export --format csv -o a.csv --matching-marks";
    bench.run(export).exits(2);
    bench.run(&format!("{export} --query a.mp4")).exits(1).says("the search matches no marks");

    let app = App::start(&mut bench.command("serve"));
    let gulls = json!({"clips": [1], "q": "gulls", "matching_marks": true});
    let made = app.ask("POST", "string-outs", &json!({"name": "gulls", "add": gulls}));
    let entries = format!("string-outs/{}/entries", made["id"]);
    for (route, body, status) in [
        ("string-outs", json!({"name": "GULLS"}), 409),
        ("string-outs", json!({"name": "two\nlines"}), 400),
        ("string-outs/9/entries", json!({"clips": [1]}), 404),
        (&entries, json!({"clips": [1], "string_out": "all"}), 400),
        (&entries, json!({"clips": [1], "select": {"frame": 200}}), 400),
        (&entries, json!({"clips": [1], "before": 1}), 404),
        (&entries, json!({"clips": [1], "hole": true}), 422),
        ("exports", json!({"format": "csv", "title": "", "string_out": "none"}), 404),
        ("exports", json!({"format": "csv", "title": "", "string_out": "gulls"}), 200),
    ] {
        assert_eq!(app.status_of("POST", route, &body), status, "{body}");
    }
    app.stop();
    assert_eq!(shown(&bench, "gulls"), json!([["a.mp4", 20, 30]]));
}

#[test]
fn an_export_says_where_an_editor_will_not_find_an_entry() {
    let bench = Bench::new();
    for (name, number) in [("card/a.mp4", 1), ("raid/a.mp4", 1), ("raid/b.mp4", 2)] {
        bench.small_clip(name, number);
    }
    bench.ok("scan card raid --no-thumbnails");
    bench.ok("string-out create Cut card/a.mp4 raid/b.mp4");
    bench.rename("card", "shelf");
    bench.small_clip("raid/b.mp4", 3);
    bench.ok("scan raid --no-thumbnails");
    let export = bench.ok("export --string-out Cut --format otio -o cut.otio");
    export.says("card/a.mp4 is offline. Relink it to its copy at").says("raid/b.mp4 is missing");
    let refusal = bench.run("string-out create CUT").exits(1).stderr;
    assert!(refusal.starts_with("error: a string-out is called Cut"), "{refusal}");
}
