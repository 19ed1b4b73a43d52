//! Proxies lie on drives, which leave, return and move.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::app::App;
use crate::support::*;

fn proxies(bench: &Bench, library: &str) -> Vec<String> {
    let clips = bench.ok(&format!("--library {library} list --json")).json();
    let name = |proxy: &Value| if proxy.is_null() { "none".into() } else { bench.relative(proxy) };
    clips.iter().map(|clip| name(&clip["proxy"])).collect()
}

#[test]
fn they_follow_their_drive_and_are_never_listed_as_clips() {
    let bench = Bench::new();
    bench.small_clip("A/footage/a.mp4", 1);
    bench.small_clip("A/footage/b.mp4", 2);
    bench.ok("scan A/footage");
    bench.ok("proxy --query a.mp4 --beside");
    bench.ok("proxy --query b.mp4 --out A/out");
    bench.rename("A", "B");
    assert_eq!(proxies(&bench, "library"), ["none"; 2]);
    assert_eq!(bench.list("a.mp4")[0]["proxies"][0]["status"], "offline");
    bench.ok("scan B/footage").says("0 gone");
    let moved = ["B/footage/Proxy/a.mov", "B/out/footage/b.mov"];
    assert_eq!(proxies(&bench, "library"), moved);
    bench.ok("export --format csv -o all.csv");
    assert!(fs::read_to_string(bench.path("all.csv")).unwrap().contains(moved[1]));

    bench.rename("B/out", "B/delivered");
    let moved = [moved[0], "B/delivered/footage/b.mov"];
    bench.ok("scan B");
    assert_eq!(proxies(&bench, "library"), moved);
    // Another library lists a proxy only for as long as it lacks the original.
    bench.ok("--library another tag B/delivered --rating 2");
    bench.ok("--library another scan B");
    assert_eq!(proxies(&bench, "another"), moved);
    assert_eq!(bench.ok("--library another list rating:2 b.mp4 --json").json().len(), 1);
}

#[test]
fn one_that_is_deleted_or_replaced_is_not_claimed_and_footage_in_its_place_is_listed() {
    let bench = Bench::with_clips(3);
    bench.ok("proxy --out out");
    let app = App::start(&mut bench.command("serve"));
    fs::remove_file(bench.path("out/root/0.mov")).unwrap();
    app.wait_for("clips?q=has:proxy", json!({"total": 2}));
    app.stop();
    let footage = fs::read(bench.film("out/root/1.mov", PICTURE)).unwrap();
    bench.ok("export --format fcpxml -o cut.fcpxml");
    assert_eq!(fs::read_to_string(bench.path("cut.fcpxml")).unwrap().matches("/out/").count(), 1);
    bench.write("out/root/2.mov", b"notes, and no movie");
    assert_eq!(bench.found("has:proxy"), [""; 0]);
    bench.ok("scan out");
    assert_eq!(bench.found("in:out status:online"), ["out/root/1.mov"]);

    bench.ok("proxy root --out out").says("and 1 more: another file has its proxy's name");
    assert_eq!(fs::read(bench.path("out/root/1.mov")).unwrap(), footage);
    assert_eq!(fs::read(bench.path("out/root/2.mov")).unwrap(), b"notes, and no movie");
    assert_eq!(bench.files_in("out/root/MP4").len(), 2);
}

#[test]
fn a_library_that_is_moved_or_copied_has_its_own() {
    let bench = Bench::with_clips(1);
    bench.ok("proxy");
    bench.rename("library", "moved");
    assert_eq!(proxies(&bench, "moved"), ["moved/proxies/h264/root/0.mov"]);
    Run::of(
        std::process::Command::new("cp").arg("-r").args(["moved", "copy"].map(|it| bench.path(it))),
    )
    .exits(0);
    bench.ok("--library copy remove root --yes").says("with 1 proxy in the library");
    assert_eq!(
        (bench.files_in("copy/proxies").len(), bench.files_in("moved/proxies").len()),
        (0, 1)
    );
}

#[test]
fn a_batch_waits_for_an_output_drive_that_is_unmounted_and_proxies_follow_it_elsewhere() {
    let bench = Bench::with_clips(2);
    let script = "mkdir edit other; mount -t tmpfs none edit
        $0 proxy root/0.mp4 --out edit/proxies; umount edit
        ! $0 proxy root/1.mp4 --out edit/proxies; find edit -mindepth 1 > litter
        mount -t tmpfs none edit; $0 queue run; mount --bind edit other; umount edit
        $0 list 1.mp4 --json > list";
    let Some(mut mounted) = bench.with_own_mounts(script) else { return };
    let waits = format!("its proxy's drive is away. Connect {}", bench.path("edit").display());
    Run::of(&mut mounted).exits(0).says(&waits).says("1 proxy waits");
    assert_eq!(fs::read_to_string(bench.path("litter")).unwrap(), "");
    let clip: Value = serde_json::from_slice(&fs::read(bench.path("list")).unwrap()).unwrap();
    assert_eq!(bench.relative(&clip["proxy"]), "other/proxies/root/1.mov");

    // A scan shows that it has become an ordinary folder.
    bench.small_clip("edit/2.mp4", 2);
    bench.ok("scan edit");
    bench.ok("proxy root --out edit/proxies").says("2 proxies made");
}

#[test]
fn a_blank_disk_takes_proxies_where_another_was_mounted() {
    let bench = Bench::with_clips(2);
    // The script's own /dev gives two disks their UUIDs, as udev would.
    let script = "mkdir -p slot dev/disk/by-uuid; touch dev/null dev/card dev/blank
        ln -s /dev/card dev/disk/by-uuid/1111; ln -s /dev/blank dev/disk/by-uuid/2222
        mount --bind /dev/null dev/null; mount --rbind dev /dev
        mount -t tmpfs /dev/card slot; mv root/0.mp4 slot; $0 scan slot; umount slot
        mount -t tmpfs /dev/blank slot; $0 proxy root --out slot/proxies";
    let Some(mut mounted) = bench.with_own_mounts(script) else { return };
    Run::of(&mut mounted).exits(0).says("1 proxy made");
}

#[test]
fn a_conversion_of_one_is_footage_and_one_that_an_editor_has_added_to_is_still_ours() {
    let bench = Bench::with_clips(1);
    bench.ok("proxy --out out");
    let proxy = bench.path("out/root/0.mov");
    bench.film("root/review.mov", &format!("-i {} -vf hflip -c:v libx264", proxy.display()));
    let noted = [fs::read(&proxy).unwrap(), b"\0\0\0\x10free12345678".to_vec()].concat();
    fs::write(&proxy, noted).unwrap();
    for library in ["library", "another"] {
        bench.ok(&format!("--library {library} scan root out"));
        assert_eq!(proxies(&bench, library), ["out/root/0.mov", "none"]);
    }
    bench.rename("root/review.mov", "out/root/0.mov");
    bench.ok("proxy root --preset prores --out out").says("must be linked by hand");
}
