//! SIGKILL at seeded steps of an offload. `RUSHES_KILLS` says how many land.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rushes_synth::Scene;
use serde_json::json;

use crate::support::trees::*;
use crate::support::*;

const DEFAULT_KILLS: u32 = 12;
const COPIES: [&str; 2] = ["drive/card", "near/card"];
const OFFLOAD: &str = "offload card drive near --drives 1 --no-thumbnails --json";

/// What tells that each file with a name has not been written again. Each must be right.
fn named_files(bench: &Bench, source: &Contents) -> BTreeMap<PathBuf, (u64, i64, i64)> {
    let mut found = BTreeMap::new();
    for (path, expected) in source.iter().filter(|it| it.1.1.is_some()) {
        for path in COPIES.map(|copy| bench.path("").join(copy).join(path)) {
            let Ok(metadata) = path.metadata() else { continue };
            assert!(
                (metadata.modified().unwrap(), fs::read(&path).ok()) == *expected,
                "{} is wrong",
                path.display()
            );
            found.insert(path, (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()));
        }
    }
    found
}

/// Its one generation, without what depends on the time.
fn history(bench: &Bench, copy: &str) -> Vec<String> {
    let [generation, chain] = &bench.files_in(&format!("{copy}/ascmhl"))[..] else {
        panic!("{:?}", bench.files_in(&format!("{copy}/ascmhl")))
    };
    assert!(chain.ends_with("ascmhl_chain.xml"));
    let text = fs::read_to_string(bench.path(generation)).unwrap();
    let is_time = |part: &&str| part.starts_with("20") && part.contains('T');
    text.split(['"', '<', '>']).filter(|it| !is_time(it)).map(Into::into).collect()
}

#[test]
fn a_killed_offload_resumes_to_the_same_result_and_copies_nothing_twice() {
    let kills = std::env::var("RUSHES_KILLS").map_or(DEFAULT_KILLS, |it| it.parse().unwrap());
    let bench = Bench::new();
    let _drive = bench.other_drive("drive");
    bench.random_tree("card", 7, 20);
    bench.small_clip("card/a.mp4", 1);
    let source = contents(&bench.path("card"));
    let run = |name: &str, value: &str| {
        Run::of(bench.command(OFFLOAD).env("LD_PRELOAD", bench.faulty_copy()).env(name, value))
    };
    run("STEPS_LOG", "steps").exits(0);
    let steps: f32 = fs::read_to_string(bench.path("steps")).unwrap().parse().unwrap();
    let undisturbed = history(&bench, COPIES[0]);

    let (mut landed, mut round) = (0, 0);
    while landed < kills {
        round += 1;
        assert!(round < 10 * kills, "it keeps ending before its kill");
        COPIES
            .into_iter()
            .chain(["library"])
            .for_each(|it| fs::remove_dir_all(bench.path(it)).unwrap());
        let mut kept = BTreeMap::new();
        for (kill, share) in [(0, 1.0), (1, 0.5)] {
            let step = 1 + (Scene(1).chance(round, kill) * share * steps) as u32;
            eprintln!("Round {round}: a kill at step {step} of {steps}");
            let outcome = run("KILL_AT", &step.to_string());
            let now = named_files(&bench, &source);
            assert!(
                kept.iter().all(|(path, it)| now.get(path) == Some(it)),
                "a verified file was written again"
            );
            assert!(outcome.stdout.is_empty() || now.len() == 2 * 21, "a verdict came too soon");
            kept = now;
            landed += u32::from(outcome.code.is_none());
        }
        // A command, or the queue that the kill has left.
        if round % 2 == 0 {
            bench.ok("queue run");
        }
        assert_has(&bench.ok(OFFLOAD).report(), json!({"safe": true, "complete": true}));
        let now = named_files(&bench, &source);
        assert!(
            kept.iter().all(|(path, it)| now.get(path) == Some(it)),
            "a verified file was written again"
        );
        for copy in COPIES {
            assert_is_copy(&bench.path("card"), &bench.path(copy));
            assert_eq!(history(&bench, copy), undisturbed);
        }
        assert_has(&bench.ok("verify --json").report(), json!({"matched": 2 * 21, "counts": []}));
        assert_eq!(bench.list("drives:2 verified:2").len(), 1);
    }
    assert!(contents(&bench.path("card")) == source);
}
