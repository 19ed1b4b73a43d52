//! Rust items that have been superseded still do what they did.

#![cfg(target_os = "linux")]
#![allow(deprecated)]

use rushes_catalog::Catalog;
use rushes_catalog::jobs::{Kind, Order, Stage, Taker};
use rushes_engine::{Engine, Library, Queue, Settings};
use serde_json::json;

use crate::support::*;

#[test]
fn a_job_that_is_queued_the_old_way_is_read_back_and_run() {
    let bench = Bench::with_clips(2);
    let catalog = Catalog::open(&bench.path("library/catalog.sqlite")).unwrap();
    let order = Order {
        request: json!({"preset": "prores"}).to_string(),
        paths: vec!["/".into(), bench.path("out")],
    };
    let clip = bench.list("0.mp4")[0]["id"].as_i64().unwrap();
    assert_eq!(catalog.add_proxy_jobs(&order, None, None, [(clip, None)]).unwrap().jobs, 1);
    let scan = Order { request: "null".into(), paths: vec![bench.path("root"), bench.path("new")] };
    let id = catalog.add_scan_job(&scan, true).unwrap();
    assert_eq!(catalog.job(id).unwrap().unwrap().order, scan);

    let taker = Taker { owner: "test".into(), kind: Kind::Proxy, batch: None };
    assert_eq!(catalog.jobs_waiting(&taker, 10).unwrap(), 1);
    let job = catalog.claim_job(&taker).unwrap().unwrap();
    assert_eq!((job.kind, job.order, job.clip), (Kind::Proxy, order, Some(clip)));
    assert_eq!(catalog.queue_overview(10).unwrap().proxies[&Stage::Running], 1);
    catalog.cancel_jobs(Some(job.id)).unwrap();
    assert_eq!(catalog.jobs_to_stop().unwrap(), [job.id]);
    catalog.release_jobs(&taker).unwrap();
    catalog.retry_jobs(Some(job.id)).unwrap();

    bench.small_clip("new/2.mp4", 2);
    bench.ok("queue run");
    assert_eq!(bench.list("").len(), 3);
    assert_eq!(ffprobe(&bench.path("out/root/0.mov")).video()["codec_name"], "prores");
}

#[test]
fn a_proxy_s_preset_comes_back_as_it_was_given() {
    let bench = Bench::with_clips(1);
    let catalog = Catalog::open(&bench.path("library/catalog.sqlite")).unwrap();
    let clip = bench.list("")[0]["id"].as_i64().unwrap();
    for preset in ["h264", "prores 1/4", "dnxhr burnt-in", "h264 1/2 burnt-in"] {
        let path = bench.path(preset.replace('/', "-"));
        assert!(catalog.reserve_proxy(clip, preset, &path).unwrap());
        catalog.finish_proxy(clip, preset, None, &path).unwrap();
        let proxies = catalog.clips(&[clip]).unwrap().remove(0).proxies;
        assert_eq!(proxies.iter().find(|it| it.path == path).unwrap().preset, preset);
    }
}

#[test]
fn set_paused_pauses() {
    let bench = Bench::new();
    let pause = async {
        let engine = Engine::new(Settings::default());
        let queue = Queue::new(Library::open(&bench.path("library"), engine).await?);
        queue.set_paused(true);
        queue.status().await
    };
    assert!(rushes_runtime::block_on(0, pause).unwrap().unwrap().paused);
}
