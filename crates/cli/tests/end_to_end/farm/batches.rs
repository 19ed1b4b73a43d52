//! What goes to the farm, to which worker, and what stays here.

use std::fs;

use serde_json::json;

use super::{PROXIES, makers};
use crate::support::processes::*;
use crate::support::*;

/// Over the 1 MB that a message holds.
fn large_cube() -> String {
    let level = |at: u32| f64::from(at % 41) / 40.0;
    let row = |at| format!("{:.6} {:.6} {:.6}\n", level(at / 1681), level(at / 41), level(at));
    format!("LUT_3D_SIZE 41\n{}", String::from_iter((0..41 * 41 * 41).map(row)))
}

#[test]
fn a_mixed_batch_comes_out_as_a_local_one_does() {
    let bench = Bench::with_shared_clips(1);
    // Two that want one name, a take's chapters, one whose pictures are noise, and one on no share.
    bench.small_clip("nas/day/0.mov", 1);
    bench.small_clip("nas/day/Día 2/GX010001.MP4", 2);
    bench.small_clip("nas/day/Día 2/GX020001.MP4", 3);
    bench.small_clip("nas/day/ruined.mp4", 4);
    bench.patch("nas/day/ruined.mp4", b"mdat", 4, &[0xff; 2000]);
    bench.small_clip("desk/own.mp4", 5);
    bench.write("look.cube", large_cube().as_bytes());
    let line = "proxy nas/day desk --out nas/out --for resolve --lut look.cube --json";
    let (nats, footage) = (bench.nats(), trees::contents(&bench.path("nas/day")));
    let workers = ["a", "b"].map(|name| nats.worker(name, "ffmpeg"));

    let run = Run::of(&mut nats.command(line)).exits(1).says("4 proxies made, 3 by the farm,");
    let (lines, local) =
        (run.says("is on no share").json(), bench.run_locally(line).exits(1).json());
    let by_farm = makers(&lines).into_iter().filter(|it| it.1 != "here").map(|it| it.0);
    assert_eq!(Vec::from_iter(by_farm), ["0.mov", "0.mp4", "GX010001.MP4"]);
    let error = |all: &[serde_json::Value]| all.iter().find_map(|it| it.get("error").cloned());
    assert_eq!(error(&lines).unwrap(), error(&local).unwrap());
    // Either of the two may take the plain name.
    let contents =
        |folder| std::collections::BTreeSet::from_iter(bench.bytes_in(folder).into_values());
    assert!(contents("nas/out") == contents("local") && contents("local").len() == 5);
    assert!(workers.iter().all(|it| it.said().contains("left the proxy of nas/day/ruined.mp4")));
    nats.assert_has_no_work();
    assert_eq!(nats.count("store.holders"), 0);

    Run::of(&mut nats.command(line)).says("0 proxies made").says("4 there already");
    assert_eq!(trees::contents(&bench.path("nas/day")), footage);
    assert!(!bench.path("never-made").exists());
}

#[test]
fn a_proxy_is_replaced_only_as_it_would_be_here() {
    let bench = Bench::with_shared_clips(1);
    let nats = bench.nats();
    let _worker = nats.worker("a", "ffmpeg");
    for line in [PROXIES, &format!("{PROXIES} --size half")] {
        let made = Run::of(&mut nats.command(line)).exits(0).json();
        let local = bench.run_locally(line).exits(0).json();
        let warnings = local[0]["warnings"].to_string().replace("/local/", "/nas/out/");
        assert_eq!((&made[0]["worker"], made[0]["warnings"].to_string()), (&json!("a"), warnings));
        bench.assert_same_files();
    }
}

#[test]
fn a_worker_takes_no_job_that_it_lacks_a_share_or_an_encoder_for() {
    let bench = Bench::with_shared_clips(3);
    let nats = bench.nats();
    fs::create_dir(bench.path("away")).unwrap();
    let unmounted = format!("worker --name unmounted --farm {} --share nas=away", nats.address());
    let unmounted = nats.started("unmounted", &mut bench.command(&unmounted));
    assert!(unmounted.said().contains("is empty"));
    let mut batch = nats.start_proxies(&bench);
    batch.wait_to_say("jobs wait for a worker that has the share nas");
    let lacking = bench.ffmpeg_that(&[("*-encoders*", "ffmpeg \"$@\" | grep -v libx264; exit")]);
    let without_x264 = nats.worker("without-x264", lacking);
    Run::of(&mut nats.command("doctor")).exits(0).prints("here, but not on unmounted");

    let _able = nats.worker("able", "ffmpeg");
    assert_eq!(Vec::from_iter(makers(&batch.exits(0)).into_values()), ["able"; 3]);
    assert!([unmounted, without_x264].iter().all(|it| !it.said().contains("left the")));
    bench.assert_equals_local_run();
}

#[test]
fn proxies_may_go_on_a_second_share_that_is_still_empty() {
    let bench = Bench::with_shared_clips(2);
    fs::create_dir(bench.path("edit")).unwrap();
    let nats = bench.nats();
    let start = |clip: u32| {
        let line = format!("proxy nas/day/{clip}.mp4 --out edit --share edit=edit");
        bench.logged("proxy", &mut nats.command(&line))
    };
    let cancelled = start(1);
    nats.wait_until_sent(1);
    drop(cancelled);
    let mut batch = start(0);
    nats.wait_until_sent(2);
    Run::of(&mut nats.command("queue cancel 1")).exits(0);
    let _without = nats.worker("without", "ffmpeg");
    batch.wait_to_say("a worker that has a folder for the share edit");
    let _with = nats.started("with", &mut nats.worker_command("with", "edit=edit"));
    batch.exits(0);
    assert!(batch.said().contains("1 by the farm") && bench.files_in("edit") == ["edit/0.mov"]);
}

#[test]
fn a_worker_writes_nothing_beneath_a_share_that_is_not_mounted() {
    let bench = Bench::with_shared_clips(1);
    fs::create_dir(bench.path("edit")).unwrap();
    bench.write("bare/.DS_Store", b"");
    let nats = bench.nats();
    let _worker = nats.started("a", &mut nats.worker_command("a", "edit=bare"));
    let batch = Run::of(&mut nats.command("proxy nas/day/0.mp4 --out edit --share edit=edit"));
    batch.exits(0).says("Check that the share is mounted").says("0 by the farm");
    assert!(
        bench.files_in("bare") == ["bare/.DS_Store"] && bench.files_in("edit") == ["edit/0.mov"]
    );
}

#[test]
fn a_name_that_is_not_unicode_is_done_here() {
    use std::os::unix::ffi::OsStrExt;
    let bench = Bench::with_shared_clips(2);
    let odd = bench.path("nas/day").join(std::ffi::OsStr::from_bytes(b"caf\xe9.mp4"));
    fs::rename(bench.path("nas/day/1.mp4"), odd).unwrap();
    let nats = bench.nats();
    let _worker = nats.worker("a", "ffmpeg");
    let batch = Run::of(&mut nats.command(PROXIES));
    batch.exits(0).says("not Unicode").says("2 proxies made, 1 by the farm,");
}

#[test]
fn a_damaged_proxy_is_replaced_here() {
    let bench = Bench::with_shared_clips(1);
    let nats = bench.nats();
    let _worker = nats.worker("a", "ffmpeg");
    Run::of(&mut nats.command(PROXIES)).exits(0).says("1 by the farm");
    let whole = fs::read(bench.path("nas/out/day/0.mov")).unwrap();
    bench.write("nas/out/day/0.mov", &whole[..whole.len() / 2]);
    let batch = Run::of(&mut nats.command(PROXIES));
    batch.exits(0).says("that replaces a damaged proxy").says("1 proxy made, 0 by the farm,");
    bench.assert_equals_local_run();
}

#[test]
fn a_job_too_large_for_the_server_is_done_here() {
    let bench = Bench::with_shared_clips(1);
    bench.write("small.conf", b"max_payload: 1200");
    let nats = bench.nats_with("--jetstream --store_dir nats --config small.conf");
    Run::of(&mut nats.command(PROXIES)).exits(0).says("too large for the farm's server");
    bench.assert_equals_local_run();
    nats.assert_has_no_work();
}

#[test]
fn a_worker_whose_share_is_another_folder_does_no_harm() {
    let bench = Bench::with_shared_clips(2);
    // The first is other footage of the same size. The second is right, but has nowhere to go.
    bench.small_clip("other/day/0.mp4", 7);
    bench.copy("nas/day/1.mp4", "other/day/1.mp4", true);
    let (nats, before) = (bench.nats(), trees::contents(&bench.path("other")));
    let line = format!("worker --name astray --farm {} --share nas=other", nats.address());
    let astray = nats.started("astray", &mut bench.command(&line));

    let lines = Run::of(&mut nats.command(PROXIES)).exits(0).says("astray left a job").json();
    assert_eq!(Vec::from_iter(makers(&lines).into_values()), ["here"; 2]);
    assert!(astray.said().contains("0.mp4 is not the file") && astray.said().contains("no folder"));
    assert_eq!(trees::contents(&bench.path("other")), before);
    bench.assert_equals_local_run();
}

#[test]
fn a_job_that_leads_out_of_the_shares_or_onto_footage_is_refused() {
    let bench = Bench::with_shared_clips(1);
    bench.copy("nas/day/0.mp4", "private/0.mp4", true);
    let original = bench.small_clip("nas/kept/original.mov", 1);
    std::os::unix::fs::symlink(bench.path("private"), bench.path("nas/link")).unwrap();
    let nats = bench.nats();
    let mut batch = nats.start_proxies(&bench);
    nats.wait_until_sent(1);
    let (subject, job) = nats.first("RUSHES_JOBS");

    let private = bench.path("private").display().to_string();
    let (input, output) = ("\"nas/day/0.mp4\"", "\"nas/out/day/0.mov\"");
    assert!(job.contains(input) && job.contains(output), "{job}");
    let ways_out = ["nas/../../private", &private, &format!("nas/{private}"), "nas/link", "other"];
    let mut forged = Vec::from_iter(ways_out.iter().flat_map(|way| {
        [(input, "0.mp4"), (output, "new.mov")]
            .map(|(own, name)| job.replace(own, &format!("\"{way}/{name}\"")))
    }));
    let stamp = original.metadata().unwrap();
    let modified = stamp.modified().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap();
    let stamp = json!({"size_bytes": stamp.len(), "modified_ns": modified.as_nanos() as u64});
    let replacing = job.replace("\"replaces\":null", &format!("\"replaces\":{stamp}"));
    assert_ne!(replacing, job);
    forged.extend([job.replace(output, "\"nas/.profile\""), "rm -r nas".into()]);
    let refusals = forged.len();
    forged.push(replacing.replace(output, "\"nas/kept/original.mov\""));
    let before = ["private", "nas/kept"].map(|it| bench.bytes_in(it));

    let worker = nats.worker("a", "ffmpeg");
    batch.exits(0);
    // With a library that takes its reports, the worker does not rest after each.
    let _app = app::App::start(&mut nats.command("serve"));
    forged.iter().for_each(|job| drop(nats.request(&subject, job)));
    wait_until("each is refused", || worker.said().matches("warning: left").count() == refusals);
    wait_until("the last has ended", || nats.count("jobs") == 0);
    assert_eq!((refusals, ["private", "nas/kept"].map(|it| bench.bytes_in(it))), (12, before));
    assert_eq!(
        bench.files_in("nas"),
        ["nas/day/0.mp4", "nas/kept/original.mov", "nas/out/day/0.mov"]
    );
    assert!(fs::read_link(bench.path("nas/link")).is_ok());
}
