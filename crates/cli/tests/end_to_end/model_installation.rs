//! Installing the models, against a server of the test's own on loopback. The published files are
//! gigabytes, so `real_models.rs` has the installation that succeeds.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use rushes_analysis::models::ModelKind;
use serde_json::json;

use crate::support::app::App;
use crate::support::processes::wait_until;
use crate::support::*;

struct Hub(TcpListener);

impl Hub {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn command(&self, bench: &Bench, line: &str) -> Command {
        let mut command = bench.command(line);
        command.env("HF_ENDPOINT", format!("http://{}/", self.0.local_addr().unwrap()));
        command
    }

    /// Takes a request for the weights for pictures from an offset on, and starts its answer.
    fn answer(
        &self,
        offset: u64,
        status: &str,
        promised_bytes: u64,
        sent_bytes: usize,
    ) -> TcpStream {
        let mut caller = None;
        wait_until("a file is asked for", || {
            caller = self.0.accept().ok();
            caller.is_some()
        });
        let mut stream = caller.unwrap().0;
        let lines = BufReader::new(&stream).lines().map(|it| it.unwrap().to_lowercase());
        let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
        let (repository, file) = ModelKind::Pictures.files().next().unwrap();
        assert_eq!(head[0], format!("get {} http/1.1", repository.url("", file)));
        assert!(head.contains(&format!("range: bytes={offset}-")), "{head:?}");
        write!(
            stream,
            "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {promised_bytes}\r\n\r\n"
        )
        .unwrap();
        stream.write_all(&vec![7; sent_bytes]).unwrap();
        stream
    }
}

#[test]
fn a_download_goes_on_where_it_stopped_and_must_have_the_pinned_content() {
    let (bench, hub) = (Bench::new(), Hub::new());
    // All but the last bytes of the first file are there, and take no room.
    let (size_bytes, mut paths) =
        (ModelKind::Pictures.files().next().unwrap().1.size_bytes, Vec::new());
    for ((_, file), lacking_bytes) in ModelKind::Pictures.files().zip([3000, 0]) {
        paths.push(bench.path(format!("models/{}.download", file.sha256)));
        File::create(&paths[paths.len() - 1])
            .unwrap()
            .set_len(file.size_bytes - lacking_bytes)
            .unwrap();
    }
    let install = |serve: &(dyn Fn() + Sync)| {
        std::thread::scope(|scope| {
            scope.spawn(serve);
            Run::of(&mut hub.command(&bench, "models install --only pictures")).exits(1)
        })
    };
    install(&|| {
        hub.answer(size_bytes - 3000, "206 Partial Content", 3000, 1000);
        hub.answer(size_bytes - 2000, "503 Busy", 0, 0);
        hub.answer(size_bytes - 2000, "404 Not Found", 0, 0);
    })
    .says("cannot be had from 127.0.0.1: it answered 404");
    install(&|| drop(hub.answer(size_bytes - 2000, "200 OK\r\ncontent-type: text/html", 9, 9)))
        .says("it answered with a web page");
    install(&|| drop(hub.answer(size_bytes - 2000, "206 Partial Content", 2000, 2000)))
        .says("model.safetensors of SigLIP 2 that was downloaded is not the published one");
    assert!(!paths[0].exists());
    assert_has(&bench.ok("models --json").json()[0], json!({"speech": false, "pictures": false}));
}

#[test]
fn the_app_fetches_nothing_unasked_and_can_stop_and_resume() {
    let (bench, hub) = (Bench::new(), Hub::new());
    let app = App::start(&mut hub.command(&bench, "serve"));
    let size_bytes = app.get("models")["download_bytes"].as_u64().unwrap();
    assert!(size_bytes > 4_000_000_000 && hub.0.accept().is_err());

    let is_at = |done_bytes| json!({"installing": {"stage": "downloading", "done_bytes": done_bytes, "total_bytes": size_bytes}});
    app.ask("POST", "models/install", &json!({}));
    let connection = hub.answer(0, "200 OK", 1 << 30, 500);
    app.wait_for("models", is_at(500));
    app.ask("DELETE", "models/install", &json!(null));
    assert_has(&app.get("models"), json!({"installing": null, "error": null}));
    drop(connection);

    // This server knows nothing of ranges, and sends the start again.
    app.ask("POST", "models/install", &json!({}));
    let _connection = hub.answer(500, "200 OK", 1 << 30, 800);
    app.wait_for("models", is_at(800));
    app.stop();
}

#[test]
fn a_folder_without_the_files_and_a_damaged_model_are_named() {
    let bench = Bench::new();
    bench.write("given/model.safetensors", b"a page that says the file has moved");
    let run = bench.run("models install --from given").exits(1);
    run.says(
        "given: it has no whole model.safetensors of SigLIP 2. Put https://huggingface.co/google/",
    );

    rushes_synth::tiny_models(&bench.path("models")).unwrap();
    let whole = fs::read(bench.path("models/speech.safetensors")).unwrap();
    bench.write("models/speech.safetensors", &whole[..whole.len() - 1]);
    assert_has(&bench.ok("models --json").json()[0], json!({"speech": false, "pictures": true}));
    let checks = bench.ok("doctor --json").json();
    let check = checks.iter().find(|it| it["name"] == "speech model").unwrap();
    assert!(
        check["detail"].as_str().unwrap().ends_with("cannot be used: it is cut short"),
        "{check}"
    );

    let mut weights = fs::read(bench.path("models/pictures.safetensors")).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    bench.write("models/pictures.safetensors", &weights);
    bench.small_clip("a.mp4", 1);
    bench.run("analyse a.mp4 --only pictures").exits(1).says("cannot be used: it is damaged");
    assert!(String::from_utf8(bench.ok("doctor").stdout).unwrap().contains("it is damaged"));
}
