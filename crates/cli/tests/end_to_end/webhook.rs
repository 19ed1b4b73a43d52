//! The webhook, against a server of the test's own on loopback.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::{Duration, UNIX_EPOCH};

use rushes_engine::{Engine, Library, Settings};
use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::*;

struct Hook(TcpListener);

impl Hook {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn url(&self) -> String {
        format!("http://{}/secret", self.0.local_addr().unwrap())
    }

    /// Takes one request and gives its body. With no answer, the connection is just closed.
    fn answer(&self, answer: &str) -> Value {
        let mut caller = None;
        wait_until("the webhook is called", || {
            caller = self.0.accept().ok();
            caller.is_some()
        });
        let mut stream = BufReader::new(caller.unwrap().0);
        let head = Vec::from_iter(
            (&mut stream)
                .lines()
                .map(|it| it.unwrap().to_lowercase())
                .take_while(|it| !it.is_empty()),
        );
        assert!(
            head[0].starts_with("post /secret")
                && head.contains(&"content-type: application/json".into())
        );
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let body = serde_json::from_reader((&mut stream).take(length.unwrap())).unwrap();
        if !answer.is_empty() {
            write!(
                stream.get_mut(),
                "HTTP/1.1 {answer}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
            )
            .unwrap();
        }
        body
    }

    fn is_quiet(&self) -> bool {
        self.0.accept().is_err()
    }
}

#[test]
fn a_batch_is_posted_once_and_its_text_stays_text() {
    let (bench, hook) = (Bench::new(), Hook::new());
    bench.small_clip("root/a.mp4", 1);
    bench.write("root/<!channel>.mov", b"");
    let body = std::thread::scope(|scope| {
        scope.spawn(|| bench.run(&format!("proxy root --notify {}", hook.url())).exits(1));
        hook.answer("200 OK")
    });
    assert_has(&body, json!({"event": "proxies", "done": 1, "failed": 1, "waiting": 0}));
    assert_eq!(body["failures"][0]["path"], "<!channel>.mov");
    assert!(body["text"].as_str().unwrap().contains("1 done, 1 failed.\n&lt;!channel&gt;.mov: "));
    bench.run("proxy root").exits(1);
    assert!(hook.is_quiet());
    bench.run("scan --notify file:///etc/passwd").exits(2).says("https://");
}

#[test]
fn a_message_waits_out_an_outage_and_a_restart_and_respects_retry_after() {
    let (bench, hook) = (Bench::new(), Hook::new());
    bench.small_clip("root/a.mp4", 1);
    let now_ms = || UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let (body, asked_at_ms) = std::thread::scope(|scope| {
        scope.spawn(|| {
            let run = bench
                .ok(&format!("proxy root --notify {}", hook.url()))
                .says("a later run will send it");
            assert!(!run.stderr.contains("secret"));
            // On a busy machine, the first try can use up the time that a command gives to them.
            if bench.rows("attempts", "outbox") == json!([[1]]) {
                bench.ok("queue run");
            }
        });
        let (body, before_ms) = (hook.answer(""), now_ms());
        assert_eq!(hook.answer("429 Too Many Requests\r\nRetry-After: 3600"), body);
        (body, before_ms)
    });
    assert!(bench.rows("due_ms", "outbox")[0][0].as_u64().unwrap() >= asked_at_ms + 3_600_000);

    // The app sends a later message, and leaves this one until its time has come.
    let other = Hook::new();
    let app = App::start(&mut bench.command(&format!("serve --notify {}", other.url())));
    app.queue_all(json!({"preset": "prores"}));
    other.answer("200 OK");
    assert!(hook.is_quiet());
    let bring_forward = "UPDATE outbox SET due_ms = 0 WHERE url = ?";
    assert_eq!(bench.catalog().execute(bring_forward, [hook.url()]), Ok(1));
    assert_eq!(hook.answer("200 OK"), body);
    app.stop();
}

#[test]
fn the_app_posts_its_batches_and_a_refusal_is_not_repeated() {
    let (bench, hook) = (Bench::new(), Hook::new());
    bench.small_clip("root/a.mp4", 1);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            bench.ok(&format!("scan root --notify {}", hook.url())).says("refused a message (404")
        });
        assert_has(&hook.answer("404 Not Found"), json!({"event": "scan", "clips": 1}));
    });
    let app = App::start(&mut bench.command(&format!("serve --notify {}", hook.url())));
    app.queue_all(json!({}));
    assert_has(&hook.answer("204 No Content"), json!({"event": "proxies", "done": 1}));
    rushes_synth::tiny_models(&bench.path("models")).unwrap();
    app.ask("POST", "analyses", &json!({"clips": [1]}));
    assert_has(&hook.answer("200 OK"), json!({"event": "analysis", "done": 1}));
}

/// A command waits too briefly for this to be certain of it on a busy machine.
#[test]
fn a_caller_that_has_time_tries_again_by_itself() {
    let (bench, hook) = (Bench::new(), Hook::new());
    bench.small_clip("root/a.mp4", 1);
    let body = std::thread::scope(|scope| {
        scope.spawn(|| bench.ok(&format!("scan root --notify {}", hook.url())));
        hook.answer("503 Service Unavailable\r\nRetry-After: 3600")
    });
    assert_eq!(bench.catalog().execute("UPDATE outbox SET due_ms = 0", ()), Ok(1));
    let deliver = async {
        let library =
            Library::open(&bench.path("library"), Engine::new(Settings::default())).await?;
        library.deliver_messages(Duration::from_secs(3600), &drop).await
    };
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!([hook.answer(""), hook.answer("200 OK")], [body.clone(), body]));
        assert!(!rushes_runtime::block_on(0, deliver).unwrap().unwrap());
    });
}

#[test]
fn an_offload_and_a_verification_post_their_verdicts() {
    let (bench, hook) = (Bench::new(), Hook::new());
    let _drive = bench.other_drive("drive");
    bench.write("card/a", b"a");
    let posted = |line: &str, code| {
        std::thread::scope(|scope| {
            scope.spawn(|| bench.run(&format!("{line} --notify {}", hook.url())).exits(code));
            hook.answer("200 OK")
        })
    };
    let body = posted("offload card drive --drives 1", 0);
    assert_has(
        &body,
        json!({"event": "offload", "safe": true, "verdict": body["report"]["verdict"]}),
    );
    assert!(body["text"].as_str().unwrap().contains("card is safe to format"), "{body}");
    assert_has(&posted("offload card near", 0), json!({"safe": false, "done": 1}));
    bench.write("near/card/a", b"b");
    let body = posted("verify near", 1);
    assert_has(
        &body["report"]["findings"][0],
        json!({"state": "changed", "path": bench.path("near/card/a")}),
    );
    assert!(hook.is_quiet());
}
