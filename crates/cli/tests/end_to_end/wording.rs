//! Errors as the app is given them, without the flags that the command line adds.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

#[test]
fn a_stall_names_the_flag_at_the_command_line_and_the_setting_in_the_app() {
    let bench = Bench::new();
    bench.small_clip("a.mp4", 1);
    let stuck = bench.script("tool", "exec sleep 600");
    let with_stuck_tool = |line: &str| {
        let mut command = bench.command(&format!("--stall-timeout 1 {line}"));
        command.env("RUSHES_FFMPEG", &stuck);
        command
    };
    bench.ok("scan a.mp4");
    let app = App::start(&mut with_stuck_tool("serve"));
    app.queue_all(json!({}));
    Run::of(&mut with_stuck_tool("frame a.mp4 -o a.png")).exits(1).says("is --stall-timeout");
    let message = app.wait_for("queue", json!({"failed": 1}))["jobs"][0]["messages"][0].to_string();
    assert!(message.ends_with("or raise stall-timeout in the settings file\""), "{message}");
    app.stop();
}

#[test]
fn what_an_earlier_release_stored_loses_its_codes_and_flags() {
    let bench = Bench::new();
    bench.small_clip("a.mp4", 1);
    bench.ok("scan a.mp4");
    let store = r#"
        UPDATE clips SET error = 'it is gone (os error 2). Check the drive, or raise --stall-timeout',
            no_picture = 'the GPU is lost. Update its driver, or use --backend cpu';
        INSERT INTO batches (id, request, paths, has_news) VALUES (9, '{}', x'', 0);
        INSERT INTO jobs (batch_id, kind, clip_id, state, messages) VALUES (9, 1, 1, 3,
            '["it is a card. Choose another, or allow that with --into-cards"]')"#;
    bench.catalog().execute_batch(store).unwrap();

    let app = App::start(&mut bench.command("serve"));
    let error = format!("{}: it is gone. Check the drive", bench.path("a.mp4").display());
    let no_picture = "the GPU is lost. Update its driver";
    assert_has(&app.get("clips/1"), json!({"error": error, "no_picture": no_picture}));
    let messages: Vec<Value> = app.jobs().iter().map(|job| job["messages"].clone()).collect();
    assert!(messages.contains(&json!(["it is a card. Choose another"])), "{messages:?}");
    app.stop();
}
