//! A mark is on a picture, and its timecode is when that picture is shown.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::json;

use crate::support::numbered::*;
use crate::support::*;

/// 30 frames a second for 3 s, and then 15, so that picture 107 is shown at 4 s and 4 frames.
fn film(bench: &Bench, name: &str) {
    let slowing = "-vf setpts=PTS+max(N-90\\,0)/30/TB -fps_mode passthrough";
    bench.film(name, &format!("{} {slowing} -timecode 01:00:00:00", numbered("30", 135, "160:96")));
}

#[test]
fn marks_are_typed_exported_and_imported_by_the_times_of_their_pictures() {
    for name in ["drive/a.mov", "drive/a.mkv"] {
        let bench = Bench::new();
        film(&bench, name);
        bench.ok("scan drive");
        bench.ok(&format!("mark {name} --at 01:00:04:04 --to 01:00:05:01 --text best"));
        let marks = json!([{"frame": 107, "last_frame": 120, "text": "best"}]);
        assert_eq!(bench.list("")[0]["marks"], marks, "{name}");
        bench.run(&format!("mark {name} --at 01:00:06:10")).exits(1).says("is not in it");

        bench.write("log.csv", b"Name,Start,End,Note\na,01:00:03:10,01:00:04:00,sheet\n");
        bench.ok("import log.csv");
        assert_has(&bench.list("")[0]["marks"][0], json!({"frame": 95, "last_frame": 104}));

        // The index has been kept, so the drive is not needed.
        fs::rename(bench.path("drive"), bench.path("shelf")).unwrap();
        bench.ok("export --format csv -o a.csv");
        let table = fs::read_to_string(bench.path("a.csv")).unwrap();
        assert!(table.contains("01:00:04:04 - 01:00:05:02 best"), "{table}");
        bench.ok("export --format otio -o a.otio");
        let timeline: serde_json::Value =
            serde_json::from_slice(&fs::read(bench.path("a.otio")).unwrap()).unwrap();
        let range = &timeline["tracks"]["children"][0]["children"][1]["source_range"];
        let seconds = |time: &serde_json::Value| {
            time["value"].as_f64().unwrap() / time["rate"].as_f64().unwrap()
        };
        let rate = range["start_time"]["rate"].as_f64().unwrap();
        let start_s = seconds(&range["start_time"]) - 3600.0 * rate.round() / rate;
        assert!((start_s - 124.0 / 30.0).abs() <= 0.5 / rate, "{name}: {start_s}");
        assert!((seconds(&range["duration"]) - 28.0 / 30.0).abs() <= 1.0 / rate, "{name}: {range}");
    }
}
