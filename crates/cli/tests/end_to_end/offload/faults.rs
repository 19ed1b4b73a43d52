//! Every fault is caught, costs no other destination, and is mended by offloading again.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::trees::*;
use crate::support::*;

/// Only the file `b` has this size.
const VICTIM_BYTES: usize = 70_001;
/// Only the first destination is another drive, so the verdict rests on it.
const OFFLOAD: &str = "offload card drive/day near --drives 1";

struct Rig {
    bench: Bench,
    drive: tempfile::TempDir,
}

impl Rig {
    fn new() -> Self {
        let bench = Bench::new();
        for (seed, (name, size)) in (0..).zip([("a", 100), ("b", VICTIM_BYTES), ("c/d", 5000)]) {
            bench.write(format!("card/{name}"), &noise(seed, size));
        }
        Self { drive: bench.other_drive("drive"), bench }
    }

    fn command(&self, fault: &str, is_at_source: bool, flags: &str) -> Command {
        let mut command = self.bench.command(&format!("{OFFLOAD} {flags}"));
        command
            .env("LD_PRELOAD", self.bench.faulty_copy())
            .env(
                "FAULT_UNDER",
                if is_at_source { self.bench.path("card") } else { self.drive.path().into() },
            )
            .envs([("FAULT", fault), ("FAULT_BYTES", &VICTIM_BYTES.to_string())]);
        command
    }

    /// No file has a name unless it is right, and without the fault all is made whole.
    #[track_caller]
    fn mend(&self) {
        let source = contents(&self.bench.path("card"));
        for copy in ["drive/day/card", "near/card"] {
            for (path, (_, bytes)) in
                contents(&self.bench.path(copy)).iter().filter(|it| !it.0.starts_with("ascmhl"))
            {
                assert!(
                    source.get(path).is_some_and(|it| it.1 == *bytes),
                    "{copy}/{} is wrong",
                    path.display()
                );
            }
        }
        self.bench.ok(OFFLOAD).prints("card is safe to format");
        for copy in ["drive/day/card", "near/card"] {
            assert_is_copy(&self.bench.path("card"), &self.bench.path(copy));
            fs::remove_dir_all(self.bench.path(copy)).unwrap();
        }
    }
}

#[test]
fn a_faulty_destination_is_never_safe_and_stops_no_other() {
    let rig = Rig::new();
    let pull = format!("mv {0}/day {0}/pulled", rig.drive.path().display());
    for (fault, cause) in [
        ("flip-write", "card/b: the drive gave back other bytes"),
        ("flip-read", "card/b: the drive gave back other bytes"),
        ("lose-write", "card/b: the drive gave back other bytes"),
        ("fail-write", "Input/output error"),
        ("fail-read", "card/b: its copy could not be checked"),
        ("fill", "No space left"),
        ("run", "its drive has gone"),
    ] {
        Run::of(rig.command(fault, false, "").env("FAULT_COMMAND", &pull))
            .exits(1)
            .says(cause)
            .never_says_safe();
        assert_is_copy(&rig.bench.path("card"), &rig.bench.path("near/card"));
        assert!(!rig.drive.path().join("day/card/ascmhl").exists(), "{fault}");
        rig.mend();
    }
    // The system may take less than it is given, which is no fault.
    Run::of(&mut rig.command("split-write", false, "")).exits(0).prints("safe to format");
    rig.mend();
}

#[test]
fn a_faulty_source_is_never_safe() {
    let rig = Rig::new();
    Run::of(&mut rig.command("fail-read", true, ""))
        .exits(1)
        .says("card/b: it cannot be read")
        .never_says_safe();
    rig.mend();
    Run::of(&mut rig.command("flip-first-read", true, "--reread-source"))
        .exits(1)
        .says("card/b: it gave different bytes")
        .never_says_safe();
    rig.mend();
    Run::of(rig.command("run", true, "").env("FAULT_COMMAND", "mv card pulled"))
        .exits(1)
        .says("card: its drive has gone")
        .never_says_safe();
    rig.bench.rename("pulled", "card");
    rig.mend();
}

#[test]
fn a_source_that_changes_is_never_safe() {
    let rig = Rig::new();
    let rewrite = |file| {
        format!(
            "cp -p {file} kept; sleep 0.02; printf x | dd of={file} conv=notrunc status=none; touch -r kept {file}"
        )
    };
    for (change, cause) in [
        ("printf x >> card/b".into(), "card/b: it changed while it was being read"),
        ("echo late > card/c/e".into(), "card/c/e: it appeared during the offload"),
        ("rm card/c/e".into(), "card/c/e: it went during the offload"),
        (rewrite("card/a"), "card/a: it changed during the offload"),
    ] {
        rig.bench.write("card/b", &noise(1, VICTIM_BYTES));
        Run::of(rig.command("run", true, "").env("FAULT_COMMAND", &change as &String))
            .exits(1)
            .says(cause)
            .never_says_safe();
        ["drive/day", "near"]
            .into_iter()
            .for_each(|it| fs::remove_dir_all(rig.bench.path(it)).unwrap());
    }
}

#[test]
fn a_manifest_on_the_source_exposes_a_bad_read_and_a_rotten_file() {
    let Rig { bench, drive: _drive } = Rig::new();
    bench.ok("--library first verify card --manifest");
    rot(&bench.path("card/b"), 7);
    bench
        .run(OFFLOAD)
        .exits(1)
        .says("card/b: it is not as the source's manifest says")
        .never_says_safe();
    bench.run("verify near/card").exits(1).prints("changed: ");
}

#[test]
fn names_that_clash_where_case_is_ignored_are_never_safe() {
    for names in [["Clip", "clip"], ["Day/a", "day/a"], ["Day/a", "day/b"]] {
        for bytes in [[b"1", b"2"], [b"1", b"1"]] {
            let bench = Bench::new();
            let drive = bench.other_drive("drive");
            names
                .iter()
                .zip(bytes)
                .for_each(|(name, bytes)| drop(bench.write(format!("card/{name}"), bytes)));
            let preload =
                format!("{} {}", bench.faulty_copy().display(), bench.faulty_disk().display());
            // The second try meets what the first has left.
            for _ in 0..2 {
                let mut command = bench.command(OFFLOAD);
                command
                    .env("LD_PRELOAD", &preload)
                    .env("FOLD_UNDER", drive.path())
                    .env("NO_LINKS", "1");
                Run::of(&mut command).exits(1).says("the drive").never_says_safe();
            }
            assert_is_copy(&bench.path("card"), &bench.path("near/card"));
        }
    }
}

#[test]
fn a_drive_without_room_is_refused_before_anything_is_written() {
    let bench = Bench::new();
    bench.write("card/large", &noise(0, 3 << 20));
    let script = "mkdir small; mount -t tmpfs -o size=4m none small
        $0 offload card small/one small/two large --json || find small -type f >&2";
    let Some(mut command) = bench.with_own_mounts(script) else { return };
    let run = Run::of(&mut command).says("small/two/card: there is no room");
    let copies = &run.report()["copies"];
    assert_eq!(
        [0, 1, 2].map(|at| copies[at]["verified"].clone()),
        [json!(true), json!(false), json!(true)]
    );
    assert!(!run.stderr.contains("small/two/card/"), "{}", run.stderr);
}

#[test]
fn an_unplugged_drive_is_waited_for_and_nothing_lands_beneath_it() {
    let Rig { bench, drive: _drive } = Rig::new();
    let script = format!(
        "mkdir disk shelf; mount -t tmpfs none disk; mount --bind disk shelf
         FAULT=run FAULT_BYTES={VICTIM_BYTES} FAULT_UNDER=$PWD/disk FAULT_COMMAND='umount -l disk' LD_PRELOAD={} \\
             $0 offload card disk drive && exit 9
         $0 queue run && exit 9
         test $($0 reports | wc -l) = 1
         $0 offload card disk drive && exit 9
         test -z \"$(ls -A disk)\"
         mount --bind shelf disk; $0 queue run --json > last; diff -r -x ascmhl card disk/card",
        bench.faulty_copy().display()
    );
    let Some(mut command) = bench.with_own_mounts(&script) else { return };
    Run::of(&mut command)
        .exits(0)
        .says("its drive is away")
        .says("1 job waits in the queue")
        .never_says_safe();
    let report = serde_json::from_slice(&fs::read(bench.path("last")).unwrap()).unwrap();
    assert_has(&report, json!({"safe": true, "drives": 2}));
    assert_eq!(report["copies"][1]["written_files"], 0);
}

#[test]
fn a_source_that_the_library_knows_otherwise_is_not_certified() {
    let Rig { bench, drive: _drive } = Rig::new();
    bench.ok("verify card");
    bench.write("card/a", b"saved again");
    rot(&bench.path("card/b"), 7);
    let run = bench.run(OFFLOAD).exits(1).says("card/b: it is not as the library has verified it");
    assert!(
        !run.never_says_safe().stderr.contains("card/a:") && !bench.path("near/card/b").exists()
    );
    bench.ok("verify card --accept");
    bench.ok(OFFLOAD).prints("safe to format");
}

#[test]
fn a_bad_read_that_a_manifest_exposed_is_not_believed_the_next_time() {
    let rig = Rig::new();
    rig.bench.ok("--library first verify card --manifest");
    Run::of(&mut rig.command("flip-read", true, ""))
        .exits(1)
        .says("another reader")
        .never_says_safe();
    let again = rig.bench.run(OFFLOAD).exits(1).says("near/card/b: something else has this name");
    assert!(!again.stderr.contains("another reader"), "{}", again.stderr);
}

#[test]
fn a_job_that_waits_is_not_finished_with_another_card() {
    let rig = Rig::new();
    Run::of(rig.command("run", true, "").env("FAULT_COMMAND", "mv card pulled")).exits(1);
    rig.bench.write("card/b", b"another card");
    rig.bench.run("queue run").exits(1).says("another card may be there").never_says_safe();
    rig.bench.rename("card", "second");
    rig.bench.rename("pulled", "card");
    rig.bench.ok("queue run").prints("safe to format");
    assert_is_copy(&rig.bench.path("card"), &rig.bench.path("drive/day/card"));
}
