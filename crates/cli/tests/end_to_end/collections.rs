//! A collection and a saved search that have one name; replacing and renaming.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

/// The searches `Best` and `Rest`, and then the collections `best` and `Łódź`.
fn with_both() -> Bench {
    let bench = Bench::new();
    (0..2).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.ok("collections save Best rating:5");
    bench.ok("collections save Rest rating:0");
    bench.ok("tag root --collection best --collection Łódź");
    bench
}

fn all(bench: &Bench) -> Vec<String> {
    let describe = |it: Value| format!("{} {}", it["kind"], it["name"]).replace('"', "");
    bench.ok("collections --json").json().into_iter().map(describe).collect()
}

#[test]
fn commands_change_only_the_one_that_is_meant() {
    let bench = with_both();
    bench.run("collections delete best").exits(1).says("both called best");
    bench.run("collections rename best x").exits(1).says("both called best");
    bench.run("collections delete rest --kind collection").exits(1).says("no collection rest");
    bench.run("collections delete best --kind both").exits(2);
    bench.ok("collections delete best --kind search");
    bench
        .ok("collections save REST rating:1")
        .says("Replaced the saved search Rest, which was `rating:0`");
    assert_eq!(bench.ok("collections save New x").stderr, "");
    bench.run("collections rename best lodz").exits(1).says("a collection is called Łódź");
    bench.ok("collections rename lodz “Poland”");
    bench.ok("collections rename best BEST");
    assert_eq!(
        all(&bench),
        ["collection “Poland”", "collection BEST", "search New", "search REST"]
    );
    assert_eq!(bench.ok("list --collection “poland” --json").json().len(), 2);
    bench.ok("undo").says("Undid renaming best to BEST on 2 clips");
    assert_eq!(all(&bench)[..2], ["collection “Poland”", "collection best"]);
}

#[test]
fn routes_change_only_the_one_that_is_meant() {
    let bench = with_both();
    let app = App::start(&mut bench.command("serve"));
    for (method, parameters, status) in [
        ("DELETE", "name=best", 400),
        ("DELETE", "name=best&kind=both", 400),
        ("DELETE", "name=lodz&kind=search", 404),
        ("PUT", "name=rest&q=a&replace=false", 409),
        ("PUT", "name=lodz&q=a", 400),
        ("PUT", "name=New&q=a&replace=false", 204),
        ("PUT", "name=new&q=b", 204),
        ("PATCH", "name=new&to=REST", 409),
        ("PATCH", "name=new&to=lodz", 409),
        ("PATCH", "name=lodz&to=rest", 409),
        ("PATCH", "name=lodz&to=%20", 400),
        ("PATCH", "name=lodz&to=a%0Ab", 400),
        ("PATCH", "name=nothing&to=a", 404),
        ("PATCH", "name=best&kind=search&to=BEST", 200),
        ("DELETE", "name=best&kind=collection", 204),
    ] {
        let route = format!("collections?{parameters}");
        assert_eq!(app.status_of(method, &route, &Value::Null), status, "{method} {parameters}");
    }
    let renamed = app.ask("PATCH", "collections?name=lodz&to=Day%201", &Value::Null);
    assert_has(&renamed, json!({"query": "collection:=\"Day 1\"", "clips": 2}));
    assert_eq!(all(&bench), ["collection Day 1", "search BEST", "search new", "search Rest"]);
}
