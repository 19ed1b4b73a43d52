//! Signals in mid-job.

#![cfg(target_os = "linux")]

use std::fs;

use rushes_raw::Pattern;
use rushes_synth::RawMovie;

use crate::support::processes::*;
use crate::support::*;

/// Starts proxies that would take minutes, and waits until one has begun to be written.
fn start_long_proxies(bench: &Bench) -> (Running, Vec<u32>) {
    RawMovie::new(vec![raw_frame(1280, 720, Pattern::Rggb); 20], 20_000)
        .write(&bench.path("root/raw.mov"))
        .unwrap();
    let mut rushes = Running::start(&mut bench.command("proxy root --out out"));
    let has_grown = |file: &String| fs::metadata(bench.path(file)).is_ok_and(|file| file.len() > 0);
    wait_until("a proxy is being written", || {
        rushes.has_ended() || bench.files_in("out").iter().any(has_grown)
    });
    let children = rushes.children();
    assert!(!children.is_empty());
    (rushes, children)
}

#[test]
fn an_interrupt_leaves_no_file_and_no_child() {
    for signal in ["INT", "TERM"] {
        let bench = Bench::new();
        let (mut rushes, children) = start_long_proxies(&bench);
        rushes.signal(signal);
        assert_eq!(rushes.exit_code(), Some(130));
        assert!(!children.into_iter().any(is_alive));
        assert_eq!(bench.files_in("out"), [""; 0]);
        assert_eq!(bench.found("-has:proxy"), ["root/raw.mov"]);
    }
}

#[test]
fn after_a_kill_no_child_is_left_and_the_next_run_clears_up() {
    let bench = Bench::new();
    let (mut rushes, children) = start_long_proxies(&bench);
    bench.ok("list");
    assert_eq!(bench.files_in("out").len(), 1, "a live run's file is left alone");
    rushes.signal("KILL");
    assert_eq!(rushes.exit_code(), None);
    wait_until("the children are gone", || !children.iter().copied().any(is_alive));
    assert!(bench.files_in("out")[0].ends_with(".part"));
    bench.ok("list");
    assert_eq!(bench.files_in("out"), [""; 0]);
}

#[test]
fn metadata_is_searchable_while_thumbnails_follow_and_survives_an_interrupt() {
    let bench = Bench::new();
    (0..5).for_each(|number| drop(bench.small_clip(format!("root/{number}.mp4"), number)));
    let mut rushes = Running::start(
        bench.command("scan root").env("RUSHES_FFMPEG", bench.script("tool", "exec sleep 600")),
    );
    wait_until("thumbnails have begun", || !rushes.children().is_empty());
    assert_eq!(bench.found("codec:h264").len(), 5);
    rushes.signal("INT");
    assert_eq!(rushes.exit_code(), Some(130));
    bench.ok("scan").says("0 files new or changed");
    assert_eq!(bench.files_in("library/thumbnails").len(), 5);
}
