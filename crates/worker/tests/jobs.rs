//! A job can be written down, carried elsewhere and run there, with no catalog.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use rushes_runtime::Priority;
use rushes_worker::inspect::inspect_at;
use rushes_worker::jobs::proxy::{Occupant, Preset, ProxySpec, occupant_at};
use rushes_worker::jobs::thumbnails::ThumbnailSpec;
use rushes_worker::jobs::{Input, JobOutput, JobSpec, Work};
use rushes_worker::{Error, ErrorKind, JobControl, Worker, WorkerConfig};
use serde_json::{Value, json};

fn with_worker<T>(folder: &Path, work: impl AsyncFnOnce(Worker) -> T) -> T {
    let worker = Worker::new(WorkerConfig::default()).working_in(folder.join("work"));
    rushes_runtime::block_on(2, work(worker)).unwrap()
}

/// A clip whose name is not UTF-8.
fn film(folder: &Path) -> Input {
    let name = OsStr::from_bytes(b"caf\xe9.mp4");
    let options = "-v error -f lavfi -i testsrc2=s=320x180:r=25:d=0.4 -timecode 01:02:03:04";
    let mut ffmpeg = Command::new("ffmpeg");
    assert!(
        ffmpeg.args(options.split(' ')).arg(folder.join(name)).output().unwrap().status.success()
    );
    let (take, found) = with_worker(folder, async |it| inspect_at(&it, &folder.join(name)).await);
    let content = rushes_media::Content { fingerprint: found.fingerprint, version: None };
    Input::new(folder.into(), name.into(), content, take.stamp().unwrap(), found.metadata)
}

/// Runs a spec on a worker of its own, with only text going each way.
fn run_elsewhere(folder: &Path, spec: &Value) -> Result<JobOutput, Error> {
    let spec: JobSpec = serde_json::from_str(&spec.to_string()).unwrap();
    let control = JobControl::new(Priority::Background);
    let result = with_worker(folder, async |worker| spec.run(&worker, &control).await);
    serde_json::from_str(&serde_json::to_string(&result).unwrap()).unwrap()
}

#[test]
fn a_proxy_is_made_from_its_spec_alone_and_twice_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    let mut proxy = ProxySpec::new(film(folder.path()), Preset::H264);
    proxy.output = folder.path().join(OsStr::from_bytes(b"out/caf\xe9.mov"));
    let spec = json!(JobSpec::from(Work::Proxy(Box::new(proxy.clone()))));
    for _ in 0..2 {
        assert!(matches!(run_elsewhere(folder.path(), &spec), Ok(JobOutput::Proxy(_))));
        let occupant = occupant_at(&proxy.output, &[]);
        assert!(matches!(occupant, Occupant::Proxy(file) if file.mark == proxy.mark()));
        assert_eq!(folder.path().join("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn each_thumbnail_has_its_own_result_and_an_error_keeps_its_parts() {
    let folder = tempfile::tempdir().unwrap();
    let [here, gone] = ["here", "gone"].map(|name| {
        std::fs::create_dir(folder.path().join(name)).unwrap();
        film(&folder.path().join(name))
    });
    std::fs::remove_file(gone.path()).unwrap();
    let specs = [gone, here].map(|input| ThumbnailSpec::new(input, None, false));
    let spec = json!(JobSpec::from(Work::Thumbnails(specs.into())));
    let Ok(JobOutput::Thumbnails(outputs)) = run_elsewhere(folder.path(), &spec) else { panic!() };
    let [Err(error), Ok(Some(jpeg))] = &outputs[..] else { panic!("{outputs:?}") };
    assert!(jpeg.starts_with(b"\xff\xd8"));
    assert!(error.kind == ErrorKind::Unavailable && error.remedy.is_some(), "{error:?}");
    assert!(error.to_string().contains("gone/caf"), "{error}");
}

#[test]
fn a_spec_of_a_later_version_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut spec = json!(JobSpec::from(Work::Thumbnails(Vec::new())));
    assert!(run_elsewhere(folder.path(), &spec).is_ok());
    spec["version"] = json!(spec["version"].as_u64().unwrap() + 1);
    assert!(run_elsewhere(folder.path(), &spec).unwrap_err().cause.contains("a newer Rushes"));
}
