//! How many drives a clip is on, and what became of the copies that it had.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;

use rushes_synth::Scene;
use serde_json::json;

use crate::support::*;

#[test]
fn drives_are_counted_as_a_plain_model_counts_them() {
    const FOLDERS: [&str; 5] = ["near/a", "near/b", "far/c", "far/d", "near/links"];
    let bench = Bench::new();
    let drive = bench.other_drive("far");
    // For each clip, its real copies on each drive.
    let mut model = [[0_u64; 2]; 24];
    let size = bench.small_clip("near/a/0.mp4", 0).metadata().unwrap().len();
    fs::remove_file(bench.path("near/a/0.mp4")).unwrap();
    for (clip, copies) in (0..).zip(&mut model) {
        let original = bench.small_clip(format!("originals/{clip}.mp4"), clip);
        for (at, folder) in (0..).zip(FOLDERS).filter(|it| Scene(1).chance(clip, it.0) < 0.45) {
            let (path, target) =
                (format!("{folder}/{clip}.mp4"), bench.path(format!("far/c/{clip}.mp4")));
            if at < 4 {
                bench.copy(original.to_str().unwrap(), &path, true);
                copies[at as usize / 2] += 1;
            } else if target.exists() {
                symlink(target, bench.path(path)).unwrap();
            }
        }
    }
    bench.ok("scan near far --no-thumbnails");
    let count = |test: &dyn Fn(&[u64; 2]) -> bool| model.iter().filter(|it| test(it)).count();
    assert_eq!(bench.list("drives:2").len(), count(&|it| it[0] > 0 && it[1] > 0));
    assert_eq!(bench.list("drives:1").len(), count(&|it| (it[0] > 0) != (it[1] > 0)));
    assert_eq!(bench.list("has:duplicates").len(), count(&|it| it.contains(&2)));
    for found in bench.ok("safety --json").json() {
        let here = usize::from(found["sources"][0][1] == json!(drive.path()));
        let (only, twice) =
            (count(&|it| it[here] > 0 && it[1 - here] == 0), count(&|it| it[here] == 2));
        let clips = count(&|it| it[here] > 0);
        assert!(only > 0 && twice > 0);
        assert_has(
            &found,
            json!({
                "clips": clips, "unverified": clips, "only_here": only, "only_here_bytes": only as u64 * size,
                "duplicates": twice, "duplicate_bytes": twice as u64 * size,
            }),
        );
        assert_eq!(bench.list(&format!("only:{}", found["id"])).len(), only);
    }
    bench.ok("verify far");
    assert_eq!(bench.list("verified:yes").len(), count(&|it| it[1] > 0));
    assert_eq!(bench.list("verified:2").len(), 0);
}

#[test]
fn a_backup_that_vanishes_is_reported_and_a_move_is_not() {
    let bench = Bench::with_clips(3);
    (0..3).for_each(|it| bench.copy(&format!("root/{it}.mp4"), &format!("backup/{it}.mp4"), true));
    bench.write("backup/notes", b"");
    bench.ok("scan backup");
    // Its new place is met before its old one is missed, and then the other way round.
    bench.rename("backup/0.mp4", "elsewhere/0.mp4");
    bench.ok("scan elsewhere");
    bench.ok("scan backup");
    bench.rename("backup/1.mp4", "elsewhere/1.mp4");
    bench.ok("scan backup").says("1 copy has vanished");
    bench.ok("scan elsewhere");
    assert_eq!(bench.found("has:lost"), [""; 0]);

    fs::remove_file(bench.path("backup/2.mp4")).unwrap();
    bench.ok("scan");
    bench.ok("scan").says("1 copy has vanished");
    bench.ok("purge --yes");
    assert_eq!(
        bench.relative(&bench.list("has:lost copies:1")[0]["lost_copies"][0]["path"]),
        "backup/2.mp4"
    );
    assert_eq!(bench.ok("safety --json").report()["lost"], 1);
    bench
        .run("verify backup")
        .exits(1)
        .prints("missing: ")
        .prints("Another copy, not yet verified, is at");
    bench.ok("safety --dismiss backup").says("1 lost copy");
    bench.ok("verify backup");
    assert_eq!(bench.found("has:lost"), [""; 0]);
}
