//! Threads and children stay within their limits.

#![cfg(target_os = "linux")]

use std::fs;

use crate::support::processes::*;
use crate::support::tools::PROXY;
use crate::support::*;

/// The most threads and children seen at once. Every child must be at low priority.
fn peaks(bench: &Bench, line: &str) -> (usize, usize) {
    peaks_of(Running::start(&mut bench.command(line)), |_| ())
}

/// `on_count` is told the most children so far.
fn peaks_of(mut rushes: Running, mut on_count: impl FnMut(usize)) -> (usize, usize) {
    let (mut threads, mut children) = (0, 0);
    wait_until("Rushes ends", || {
        let running = rushes.children();
        let nice_values = running.iter().filter_map(|&id| stat(id, 19)?.parse::<i32>().ok());
        assert!(nice_values.min().is_none_or(|nice| nice >= 10));
        // Looked at again, as one child may have made way for the next while they were listed.
        children = children.max(running.into_iter().filter(|&id| is_alive(id)).count());
        on_count(children);
        threads = threads
            .max(fs::read_dir(format!("/proc/{}/task", rushes.0.id())).map_or(0, Iterator::count));
        rushes.has_ended()
    });
    assert_eq!(rushes.exit_code(), Some(0));
    (threads, children)
}

#[test]
fn a_large_scan_keeps_to_its_threads_and_children() {
    let bench = Bench::new();
    (0..3000).for_each(|number| {
        drop(bench.small_clip(format!("many/{}/{number}.mp4", number % 7), number))
    });
    let cores = std::thread::available_parallelism().unwrap().get();
    assert!(peaks(&bench, "scan many --no-thumbnails").0 <= cores + 32);
    assert_eq!(bench.list("").len(), 3000);

    (0..6).for_each(|number| {
        drop(bench.film(&format!("few/{number}.mkv"), &format!("{PICTURE} -t 1.{number}")))
    });
    assert_eq!(peaks(&bench, "--threads 1 --io-threads 1 scan few").1, 1);

    // Short proxies need not overlap, so they are held until two have been seen.
    let gate = bench.closed_gate("gate");
    let mut proxy = bench.command("--threads 2 --stall-timeout 3600 proxy few");
    proxy.env("RUSHES_FFMPEG", bench.ffmpeg_that(&[(PROXY, &gate.wait)]));
    let mut gate = Some(gate);
    assert_eq!(peaks_of(Running::start(&mut proxy), |seen| drop(gate.take_if(|_| seen >= 2))).1, 2);
}

#[test]
fn jobs_larger_than_the_memory_budget_run_one_at_a_time() {
    let bench = Bench::new();
    for number in 0..3 {
        bench.film(
            &format!("root/{number}.mp4"),
            &format!("-f lavfi -i testsrc2=s=3840x2160:d=0.{}", number + 1),
        );
    }
    assert_eq!(peaks(&bench, "--threads 4 --memory 100M scan root").1, 1);
    assert_eq!(peaks(&bench, "--threads 4 --memory 100M proxy root").1, 1);
}
