//! Drives that refuse calls which most answer, as shares do on macOS and RAM disks on Windows.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::*;

const EIO: &str = "5";
const EINVAL: &str = "22";
const ENOTTY: &str = "25";
const ENOTSUP: &str = "95";

const WRITERS: [&str; 3] = ["proxy --out nas", "export --format csv -o nas/a.csv", "backup nas/b"];

#[test]
fn a_drive_that_refuses_a_full_flush_gets_a_plain_one() {
    for refusal in [ENOTSUP, ENOTTY, EINVAL] {
        let bench = Bench::new();
        bench.small_clip("root/a.mp4", 1);
        for line in ["scan root"].into_iter().chain(WRITERS) {
            let (log, mut command) = (bench.write("flushes", b""), bench.faulty(line));
            Run::of(command.env("FDATASYNC_ERRNO", refusal).env("FLUSH_LOG", &log)).exits(0);
            let log = fs::read_to_string(log).unwrap();
            let refused = Vec::from_iter(log.lines().filter_map(|it| it.strip_prefix("refused ")));
            assert!(!refused.is_empty(), "{line} flushed nothing");
            for path in refused {
                let after = log.rsplit(&format!("refused {path}\n")).next().unwrap();
                assert!(after.contains(&format!("flushed {path}\n")), "{line}: {log}");
            }
        }
        assert_eq!(bench.files_in("nas").len(), 4);
    }
}

#[test]
fn a_flush_that_fails_is_not_passed_over() {
    let bench = Bench::with_clips(1);
    for line in WRITERS {
        Run::of(bench.faulty(line).env("FDATASYNC_ERRNO", EIO)).exits(1).says("Input/output");
    }
    assert_eq!(bench.files_in("nas"), [""; 0]);
}

#[test]
fn a_drive_whose_paths_the_system_cannot_resolve_holds_footage_and_a_library() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.small_clip("other/b.mp4", 2);
    symlink("../other", bench.path("root/link")).unwrap();
    symlink(".", bench.path("root/loop")).unwrap();
    for line in ["scan root", "scan other/../root/loop", "proxy root --out out", "backup copy"] {
        Run::of(bench.faulty(line).env("NO_REALPATH", "1")).exits(0);
    }
    assert_eq!(bench.found("has:proxy copies:1"), ["root/a.mp4", "root/link/b.mp4"]);
    assert_eq!(bench.ok("sources --json").json().len(), 1);
    let mut export = bench.faulty("export --format csv -o root/a.mp4");
    Run::of(export.env("NO_REALPATH", "1")).exits(1).says("would overwrite footage");
}
