//! `find`, `transcript`, the filters on what is said or seen, and their routes.

use serde_json::{Value, json};

use super::*;
use crate::support::app::App;

const SUBTITLES: &str = "1\n00:00:01,000 --> 00:00:02,000\nThe party’s over.\n\n\
                         2\n00:00:04,200 --> 00:00:05,000\nRed art & craft\n";

/// Red, green and blue for 2 s each, with subtitles, and a clip that is red all through.
fn two_clips(bench: &Bench) {
    bench.film("root/a.mp4", &colours(25, 6));
    bench.write("root/a.srt", SUBTITLES.as_bytes());
    bench.film("root/b.mp4", &colours(10, 2));
}

impl Bench {
    /// Each moment as its file's name, its kind and its first frame.
    #[track_caller]
    fn moments(&self, line: &str) -> Vec<String> {
        self.ok(&format!("find --json {line}")).json().iter().map(outline).collect()
    }
}

fn outline(moment: &Value) -> String {
    let name = path_of(&moment["path"]).file_name().unwrap().display();
    format!("{name} {} {}", moment["kind"].as_str().unwrap(), moment["first_frame"])
}

#[test]
fn subtitles_are_found_and_exported_without_a_model_or_a_drive() {
    let bench = Bench::new();
    two_clips(&bench);
    let words = bench.ok("transcript root/a.mp4 --json").json();
    assert_has(&words[3], json!({"word": "Red", "start_s": 4.2}));
    bench.run("transcript root").exits(1).says("holds 2 clips");
    bench.rename("root", "shelf");

    let found = bench.ok("find RED art --json").json();
    let expected = json!({"id": bench.list("name:a.mp4")[0]["id"], "kind": "speech", "frame": 105, "score": 1.0, "text": "Red art"});
    assert_has(&found[0], expected);
    assert_eq!((found.len(), bench.relative(&found[0]["path"])), (1, "root/a.mp4".into()));
    assert_eq!(bench.moments("art"), ["a.mp4 speech 110"]);
    for absent in
        ["find part", "find part --json", "find art --query name:b.mp4", "find art --limit 0"]
    {
        assert_eq!(bench.ok(absent).stdout, b"", "{absent}");
    }
    assert_eq!(bench.found("says:partys has:transcript"), ["root/a.mp4"]);
    assert_eq!(bench.found("-says:absent,\"red art\""), ["root/b.mp4"]);
    bench.run("find red --in pictures").exits(1).says("rushes models install");
    bench.run("list shows:red").exits(1).says("rushes models install");
    bench.ok("collections save Reds shows:red");

    bench.ok("transcript root/a.mp4 -o out/a.vtt");
    let cues = "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nThe party’s over.\n\n\
                00:00:04.200 --> 00:00:05.200\nRed art &amp; craft\n\n";
    assert_eq!(fs::read_to_string(bench.path("out/a.vtt")).unwrap(), cues);
    bench.run("transcript root/a.mp4 -o shelf/b.mp4").exits(1);
    bench
        .run("transcript root/a.mp4 -o out/a.vtt")
        .exits(1)
        .says("there are subtitles of that name");
    bench.ok("transcript root/a.mp4 -o out/a.vtt --force");
    bench.ok("find over --add-to Ends");
    bench.ok("backup safe");
    let text = bench.ok("--library safe transcript root/a.mp4").stdout;
    assert_eq!(String::from_utf8(text).unwrap(), "The party’s over.\n\nRed art & craft\n");
    let entries = bench.ok("--library safe string-out show Ends --json").json();
    assert_eq!((entries.len(), &entries[0]["text"]), (1, &json!("over.")));
}

#[test]
fn what_is_seen_is_found_beside_what_is_said_wherever_a_query_is_taken() {
    let bench = Bench::analysing();
    two_clips(&bench);
    bench.ok("analyse root/a.mp4");
    assert_eq!(bench.moments("red"), ["a.mp4 speech 105", "a.mp4 pictures 0"]);
    let app = App::start(&mut bench.command("serve"));
    let moments = |query: &str| {
        Vec::from_iter(
            app.get(&format!("moments?{query}"))["moments"].as_array().unwrap().iter().map(outline),
        )
    };
    assert_eq!(moments("q=red&offset=1"), ["a.mp4 pictures 0"]);
    bench.ok("scan root");
    let [a, b] =
        ["a.mp4", "b.mp4"].map(|name| bench.list(&format!("name:{name}"))[0]["id"].clone());
    // It has not been analysed, so its frame has to be.
    assert_eq!(moments(&format!("like={b}&frame=3")), ["a.mp4 pictures 0"]);
    assert_eq!(app.get("clip-ids?q=-is:analysed"), json!([b]));

    // Another process's work shows at once.
    bench.ok("analyse --query -is:analysed");
    assert_eq!(moments(&format!("like={a}&frame=0")), ["b.mp4 pictures 0"]);
    assert_eq!(moments("q=shows:red+fps:10&limit=1"), ["b.mp4 pictures 0"]);
    assert_eq!(moments("q=shows:green+the+par&typing=true&in=speech"), ["a.mp4 speech 25"]);
    assert_eq!(app.get("moments?q=fps:25")["total"], 0);
    assert_eq!(app.get("clip-ids?q=shows:red+-shows:blue,cyan"), json!([b]));
    let facets = app.get("facets?q=shows:green");
    let rates = facets.as_array().unwrap().iter().find(|it| it["filter"] == "fps").unwrap();
    assert_eq!(rates["choices"].as_array().unwrap().len(), 1);
    bench.ok("tag root --query shows:green --rating 5");
    assert_eq!(bench.found("rating:5"), ["root/a.mp4"]);
    assert_eq!(bench.moments("bicycle"), [""; 0]);

    let green = app.get("moments?text=green")["moments"][0].clone();
    assert!((50..100).contains(&green["frame"].as_u64().unwrap()), "{green}");
    let add = json!({"moments": [{"clip": a, "frame": 60, "last_frame": 70, "text": null}]});
    let made = app.ask("POST", "string-outs", &json!({"name": "Greens", "add": add}));
    assert_has(
        &app.get(&format!("string-outs/{}", made["id"]))["entries"][0],
        json!({"first_frame": 60, "last_frame": 70}),
    );

    let route = format!("clips/{a}/transcript");
    let correction = json!({"start_s": 4.2, "was": "Red", "word": "Anna’s"});
    assert_has(
        &app.ask("PATCH", &route, &correction)["words"][3],
        json!({"word": "Anna’s", "is_corrected": true}),
    );
    assert_eq!(app.status_of("PATCH", &route, &correction), 409);
    assert_eq!(bench.moments("anna"), ["a.mp4 speech 105"]);
    assert!(
        String::from_utf8(app.bytes(&format!("{route}?format=srt")))
            .unwrap()
            .contains("\n2\n00:00:04,200 --> ")
    );

    let picture = || {
        let (jpeg, frame) =
            app.bytes_with(&format!("clips/{a}/moment?index=7&width=16"), "rushes-frame");
        (jpeg.starts_with(b"\xFF\xD8"), frame.unwrap() == "7")
    };
    assert_eq!(picture(), (true, true));
    bench.rename("root", "shelf");
    assert_eq!(bench.found("status:offline shows:red").len(), 2);
    assert_eq!(bench.ok("find red --in pictures --json").json()[0]["status"], "offline");
    assert_eq!(picture(), (true, false));
    assert_eq!(moments(&format!("like={a}&frame=7")), ["b.mp4 pictures 0"]);
}
