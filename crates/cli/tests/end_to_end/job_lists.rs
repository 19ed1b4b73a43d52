//! Reaching every job of a long queue.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

/// Paused, with a scan that is done, and proxies: 1 to 5 failed, and 6 to 45 waiting.
fn long_queue() -> (Bench, App) {
    let bench = Bench::new();
    (0..45).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    bench.ok("scan root --no-thumbnails");
    bench.ok("watch root --off");
    bench.ok("queue pause");
    let app = App::start(&mut bench.command("serve"));
    app.queue_all(json!({}));
    std::fs::create_dir(bench.path("empty")).unwrap();
    app.scan(&bench.path("empty"));
    app.stop();
    bench.ok("watch empty --off");
    let arrange = "DELETE FROM jobs WHERE id > 46; UPDATE jobs SET state = 3 WHERE id <= 5";
    bench.catalog().execute_batch(arrange).unwrap();
    let app = App::start(&mut bench.command("serve"));
    (bench, app)
}

fn ids(jobs: &[Value]) -> Vec<u64> {
    jobs.iter().map(|job| job["id"].as_u64().unwrap()).collect()
}

#[test]
fn the_api_pages_through_a_state_and_retries_the_cancelled() {
    let (_bench, app) = long_queue();
    let page = |query: &str| {
        let page = app.get(&format!("jobs?{query}"));
        (page["total"].as_u64().unwrap(), ids(page["jobs"].as_array().unwrap()))
    };
    assert_eq!(page("state=waiting&offset=28&limit=4"), (40, vec![34, 35, 36, 37]));
    assert_eq!(page("state=waiting&limit=30").1, ids(&app.jobs()[..30]));
    assert_eq!(page("state=failed"), (5, vec![5, 4, 3, 2, 1]));
    assert_eq!(page("offset=44"), (46, vec![1, 46]));
    assert_eq!(page("state=done&offset=18446744073709551615"), (1, vec![]));
    for route in ["jobs?state=held", "jobs?limit=1001", "jobs?offset=-1"] {
        assert_eq!(app.status_of("GET", route, &Value::Null), 400, "{route}");
    }
    for route in ["queue/retry?state=done", "queue/cancel?state=waiting"] {
        assert_eq!(app.status_of("POST", route, &Value::Null), 400, "{route}");
    }

    let post = |route| {
        app.ask("POST", route, &Value::Null);
        ["waiting", "failed", "cancelled"].map(|state| page(&format!("state={state}")).0)
    };
    assert_eq!(post("queue/cancel"), [0, 5, 40]);
    assert_eq!(post("queue/retry?state=cancelled"), [40, 5, 0]);
    assert_eq!(post("queue/cancel"), [0, 5, 40]);
    assert_eq!(post("queue/retry"), [5, 0, 40]);
}

#[test]
fn the_command_lists_every_job_or_says_that_it_has_not() {
    let (bench, app) = long_queue();
    app.stop();
    assert_eq!(bench.ok("queue --json").says("10 more jobs are not shown").json().len(), 36);
    bench.catalog().execute_batch("UPDATE jobs SET state = 2 WHERE id IN (6, 7)").unwrap();
    let all = bench.ok("queue --all --json");
    assert!(!all.stderr.contains("not shown"));
    assert_eq!(ids(&all.json()), Vec::from_iter((8..=45).chain([6, 7, 5, 4, 3, 2, 1, 46])));
    assert!(all.json()[..40].iter().all(|job| job["state"] == "waiting"));

    bench.ok("queue cancel").says("5 failed, 40 cancelled");
    bench.run("queue retry 7 --cancelled").exits(2);
    bench.ok("queue retry --cancelled").says("40 waiting (0 for a drive), 5 failed, 0 cancelled");
}
