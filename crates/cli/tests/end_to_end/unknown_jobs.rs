//! Jobs of a kind that only a later Rushes knows.

#![cfg(target_os = "linux")]

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

const NO_JOBS: &str = "0 running, 0 waiting (0 for a drive), 0 failed, 0 cancelled, 0 done";

/// A library with such a job for its one clip in each state, each in a batch that has news.
struct Later {
    bench: Bench,
    webhook: TcpListener,
    rows: Vec<Vec<rusqlite::types::Value>>,
}

impl Later {
    fn new() -> Self {
        let (bench, webhook) = (Bench::with_clips(1), TcpListener::bind("127.0.0.1:0").unwrap());
        webhook.set_nonblocking(true).unwrap();
        let address = webhook.local_addr().unwrap();
        for state in 0..=5 {
            let id = 100 + state;
            let insert = format!(
                r#"INSERT INTO batches (id, request, paths, webhook, has_news)
                   VALUES ({id}, '{{"model":"large"}}', x'', 'http://{address}/', 1);
                   INSERT INTO jobs (id, batch_id, kind, clip_id, state, owner, messages)
                   VALUES ({id}, {id}, 77, 1, {state}, '00000000deadbeef-0', '["kept"]')"#
            );
            bench.catalog().execute_batch(&insert).unwrap();
        }
        let rows = rows_of(&bench);
        assert_eq!(rows.len(), 6);
        Self { bench, webhook, rows }
    }

    #[track_caller]
    fn assert_untouched(&self, by: &str) {
        assert_eq!(rows_of(&self.bench), self.rows, "after {by}");
        assert!(self.webhook.accept().is_err(), "{by} called the webhook");
    }
}

/// Every column of those jobs and of their batches.
fn rows_of(bench: &Bench) -> Vec<Vec<rusqlite::types::Value>> {
    let catalog = bench.catalog();
    let query =
        "SELECT * FROM jobs JOIN batches ON batches.id = batch_id WHERE kind = 77 ORDER BY 1";
    let mut select = catalog.prepare(query).unwrap();
    let columns = select.column_count();
    let rows = select.query_map((), |row| (0..columns).map(|at| row.get(at)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

#[test]
fn commands_neither_show_nor_touch_them() {
    let later = Later::new();
    let bench = &later.bench;
    assert_eq!(bench.ok("queue --json").says(NO_JOBS).json(), [Value::Null; 0]);
    for line in ["queue run", "queue cancel", "queue retry", "queue clear", "scan"] {
        bench.ok(line);
        later.assert_untouched(line);
    }
    for line in (100..=105).flat_map(|id| ["cancel", "retry"].map(|it| format!("queue {it} {id}")))
    {
        bench.run(&line);
        later.assert_untouched(&line);
    }
    bench.ok("proxy").says("1 proxy made");
    later.assert_untouched("a proxy of their clip");
    bench.ok("remove root --yes");
    later.assert_untouched("removing their source");
    bench.ok("queue").says(NO_JOBS);
}

#[test]
fn the_app_works_around_them() {
    let later = Later::new();
    let app = App::start(&mut later.bench.command("--threads 1 serve"));
    app.scan(&later.bench.path("root"));
    app.queue_all(json!({}));
    let counts =
        json!({"running": 0, "waiting": 0, "held": 0, "failed": 0, "cancelled": 0, "done": 1});
    app.wait_for("queue", counts);
    assert!(app.jobs().iter().all(|job| !(100..=105).any(|id| job["id"] == id)));
    later.assert_untouched("a scan and a proxy");
    for route in ["queue/cancel", "queue/retry", "queue/clear", "sources/1/remove?yes=true"] {
        app.ask("POST", route, &Value::Null);
        later.assert_untouched(route);
    }
    app.wait_until_idle();
    app.stop();
    later.assert_untouched("quitting");
}
