//! When a card is safe to format.

use serde_json::json;

use crate::support::trees::*;
use crate::support::*;

#[test]
fn only_separate_drives_other_than_the_source_count() {
    let bench = Bench::new();
    bench.write("staged/DCIM/a", b"a");
    bench.write("staged/MISC/b", b"b");
    bench.write("three.toml", b"Safe_Drives = 3");
    let script =
        "mkdir card one two bound; for it in card one two; do mount -t tmpfs none $it; done
        mount --bind one bound; ln -s one linked; cp -r staged/. card
        try() { $0 offload \"$@\" --json || echo '{}'; }
        try card one two
        try card one/a bound/b linked/c
        try card one two --drives 3
        try card/DCIM one two
        try card/DCIM card/backup
        try staged beside one
        mkdir cine; mount -t tmpfs none cine; mkdir cine/Proxy; echo > cine/a.braw; echo > cine/Proxy/a
        try cine/Proxy one two
        try cine/Proxy cine/backup
        RUSHES_SETTINGS=three.toml $0 offload card one two --json";
    let Some(mut command) = bench.with_own_mounts(script) else { return };
    let run =
        Run::of(&mut command).exits(0).says("card/backup/DCIM: that would write on the source");
    let expected = [
        Some((true, 2, "card is safe to format: 2 files, 2 B, verified on 2 drives.")),
        Some((false, 1, "are on the same drive")),
        Some((false, 2, "must be verified on 3 separate drives, and is on 2")),
        None,
        Some((false, 2, "is only a part of")),
        None,
        Some((false, 1, "beside/staged is on the source's own drive")),
        Some((false, 2, "is only a part of")),
        None,
        Some((false, 2, "must be verified on 3 separate drives")),
    ];
    assert_eq!(run.json().len(), expected.len());
    for (report, expected) in run.json().iter().zip(expected) {
        let Some((safe, drives, words)) = expected else {
            assert_eq!(*report, json!({}), "it should have failed");
            continue;
        };
        assert_has(report, json!({"safe": safe, "drives": drives, "complete": true}));
        let verdict = report["verdict"].as_str().unwrap();
        assert!(verdict.contains(words) && verdict.contains("safe") == safe, "{verdict}");
    }
}

#[test]
fn a_copy_that_rots_before_the_next_try_is_not_believed() {
    let bench = Bench::new();
    let _drive = bench.other_drive("drive");
    bench.write("card/a", &noise(0, 1000));
    bench.write("blocked", b"");
    // The failed destination keeps the journals.
    bench
        .run("offload card drive blocked --drives 1")
        .exits(1)
        .prints("safe to format")
        .prints("blocked/card is not whole");
    rot(&bench.path("drive/card/a"), 5);
    bench
        .run("offload card drive --drives 1")
        .exits(1)
        .says("something else has this name")
        .never_says_safe();
}
