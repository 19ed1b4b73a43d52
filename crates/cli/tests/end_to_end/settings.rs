//! The settings file, and the log files.

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

#[test]
fn flags_win_over_the_file_and_a_wrong_key_is_named() {
    let bench = Bench::new();
    let run = |text: &str, line: &str| {
        let file = bench.write("config/settings.toml", text.as_bytes());
        Run::of(bench.command(line).env("RUSHES_SETTINGS", file).env_remove("RUSHES_LIBRARY"))
    };
    let text = "\u{FEFF}# Mine\r\nlibrary = 'shelf'\r\nThreads = 3\r\nio_threads = '5'\r\n";
    let checks = run(text, "doctor --json --threads 7").exits(0).json();
    let detail =
        |name| checks.iter().find(|check| check["name"] == name).unwrap()["detail"].clone();
    assert_eq!([detail("threads"), detail("io-threads")], ["7", "5"]);
    run(text, "list").exits(0);
    assert!(bench.path("config/shelf/catalog.sqlite").exists());

    run("thread = 3", "list").exits(2).says("settings.toml: `thread`: there is no such setting");
    run("IO_Threads = 0", "list").exits(2).says("`IO_Threads`: give a whole number");
    run("log-level = true", "list").exits(2).says("`log-level`: the levels are");
    run("memory = 'lots'", "list").exits(2).says("`memory`: give a size");
    run("\nmemory = 4G", "list").exits(2).says("line 2");
}

#[test]
fn logs_record_failures_and_rotate() {
    let bench = Bench::new();
    bench.write("root/empty.mov", b"");
    for _ in 0..6 {
        bench.write("library/logs/rushes.log", &vec![b'x'; 2 << 20]);
        bench.ok("scan root --reread");
    }
    let log = fs::read_to_string(bench.path("library/logs/rushes.log")).unwrap();
    assert!(log.len() < 1000 && log.contains("empty.mov: the file is empty"), "{log}");
    assert_eq!(bench.files_in("library/logs").iter().filter(|it| it.ends_with(".log")).count(), 5);
}

#[test]
fn the_log_keeps_to_its_level() {
    for (setting, levels) in [
        ("log-level = 'off'", &[][..]),
        ("log-level = 'WARN'", &["WARN"]),
        ("", &["INFO", "WARN"]),
        ("log-level = 'debug'", &["DEBUG", "INFO", "WARN"]),
    ] {
        let bench = Bench::new();
        bench.write("root/empty.mov", b"");
        bench.small_clip("root/a.mp4", 1);
        let file = bench.write("settings.toml", setting.as_bytes());
        for line in ["scan root", "proxy root/a.mp4"] {
            Run::of(bench.command(line).env("RUSHES_SETTINGS", &file)).exits(0);
        }
        let log = fs::read_to_string(bench.path("library/logs/rushes.log")).unwrap_or_default();
        let found = BTreeSet::from_iter(log.lines().filter_map(|it| it.split_whitespace().nth(2)));
        assert!(found.iter().eq(levels), "{setting}: {log}");
    }
}
