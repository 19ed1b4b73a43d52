//! Every kind of work at once, in a seeded order, at budgets from one core and one read upward.
//!
//! `RUSHES_SEEDS` says how many seeds run, and `RUSHES_FIRST_SEED` where they start. A seed fixes
//! the actions, but not how far the app has got at each.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, thread};

use rushes_synth::Scene;
use serde_json::{Value, json};

use crate::support::app::{App, count, is_unfinished};
use crate::support::processes::*;
use crate::support::tools::*;
use crate::support::*;

const DEFAULT_SEEDS: u32 = 3;

/// The seeds take these in turn. No job fits in 1M, and few fit together in 300M.
const BUDGETS: [Budget; 7] = [
    Budget { cores: 1, reads: 1, memory: "4G" },
    Budget { cores: 2, reads: 1, memory: "1M" },
    Budget { cores: 2, reads: 4, memory: "4G" },
    Budget { cores: 3, reads: 2, memory: "300M" },
    Budget { cores: 1, reads: 1, memory: "1M" },
    Budget { cores: 1, reads: 16, memory: "300M" },
    Budget { cores: 4, reads: 16, memory: "4G" },
];

/// The first is in the library from the start, with no thumbnails.
const FOLDERS: [&str; 4] = ["root", "card", "drive/A", "drive/B"];
const CLIPS_PER_FOLDER: usize = 6;

#[derive(Clone, Copy, Debug)]
struct Budget {
    cores: usize,
    reads: usize,
    memory: &'static str,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Scan,
    /// Scans must end whatever else is going on, paused or full.
    AwaitScans,
    ProxiesInLibrary,
    ProxiesOnDrive,
    RenderOnDrive,
    TrimOnDrive,
    Analyse,
    Offload,
    Verify,
    SyncSound,
    Frames,
    ReadPreview,
    UnreadPreview,
    ClosePreview,
    HurryThumbnails,
    Pause,
    Resume,
    CancelOne,
    CancelAll,
    Retry,
    SlowDrive,
    FastDrive,
    FillDrive,
    MakeRoom,
}
use Action::*;

/// How often each seed takes each action.
#[rustfmt::skip]
const DECK: [(Action, usize); 24] = [
    (Scan, 4), (AwaitScans, 2), (ProxiesInLibrary, 2), (ProxiesOnDrive, 2), (Frames, 3),
    (RenderOnDrive, 1), (TrimOnDrive, 1), (Analyse, 2), (Offload, 1), (Verify, 1), (SyncSound, 1),
    (ReadPreview, 1), (UnreadPreview, 2), (ClosePreview, 1), (HurryThumbnails, 2),
    (Pause, 2), (Resume, 3), (CancelOne, 2), (CancelAll, 1), (Retry, 2),
    (SlowDrive, 2), (FastDrive, 1), (FillDrive, 2), (MakeRoom, 2),
];

#[test]
fn all_work_ends_within_its_budgets_and_gives_every_permit_back() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, seeds) = (setting("RUSHES_FIRST_SEED", 0), setting("RUSHES_SEEDS", DEFAULT_SEEDS));
    let originals = Bench::new();
    let plain = fs::read(originals.film("plain.mp4", &format!("{PICTURE} {TONE}"))).unwrap();
    let probed = Vec::from_iter((0..FOLDERS.len()).map(|at| {
        fs::read(originals.film("probed.mkv", &format!("{PICTURE} -t 1.{at}"))).unwrap()
    }));
    for seed in first..first + seeds {
        let (bench, budget) = (footage(&plain, &probed), BUDGETS[seed as usize % BUDGETS.len()]);
        let Some(app) = start(&bench, budget) else { return };
        play(&bench, &app, seed, budget);
        app.stop();
    }
}

/// Each folder has clips that go file to file, one that ffprobe reads, and RAW that we decode.
fn footage(plain: &[u8], probed: &[Vec<u8>]) -> Bench {
    let bench = Bench::new();
    for (at, folder) in (0..).zip(FOLDERS) {
        bench.write(format!("{folder}/probed.mkv"), &probed[at as usize]);
        for number in 0..3 {
            let copy = rushes_synth::distinct_copy(plain, 3 * at + number);
            bench.write(format!("{folder}/{number}.mp4"), &copy);
        }
        for number in 0..2 {
            let path = bench.path(format!("{folder}/raw{number}.mov"));
            raw_movie(40 + 2 * at + number).write(&path).unwrap();
        }
    }
    bench.random_tree("papers", 0, 10);
    rushes_synth::tiny_models(&bench.path("models")).unwrap();
    bench.write("sound/take.wav", &rushes_synth::BroadcastWav::silence(2.0).bytes());
    bench.ok("scan root sound --no-thumbnails");
    bench
}

fn start(bench: &Bench, Budget { cores, reads, memory }: Budget) -> Option<App> {
    // Proxies last long enough to overlap without taking the machine, and previews never end, so
    // that one that is left unread fills its connection.
    let ffmpeg = bench.ffmpeg_that(&[
        (PROXY, "exec ffmpeg -readrate 3 \"$@\""),
        (PREVIEW, "ffmpeg \"$@\" && exec cat /dev/zero; exit 1"),
    ]);
    // No timeout may end a stall for us.
    let mut serve = bench.with_small_drive(&format!(
        "--threads {cores} --io-threads {reads} --memory {memory} --stall-timeout 3600 serve"
    ))?;
    serve.env("RUSHES_FFMPEG", ffmpeg).env("LD_PRELOAD", bench.faulty_disk());
    serve.env("SLOW_UNDER", bench.path("drive")).env("SLOW_WHILE", bench.path("is-slow"));
    Some(App::start(&mut serve))
}

fn play(bench: &Bench, app: &App, seed: u32, budget: Budget) {
    let is_over = &AtomicBool::new(false);
    let keep = |check: fn(&App, Budget)| {
        move || {
            while !is_over.load(Relaxed) {
                check(app, budget);
            }
        }
    };
    thread::scope(|scope| {
        let mut player = Player {
            bench,
            app,
            seed,
            budget,
            is_over,
            throws: 0,
            story: Vec::new(),
            unscanned: FOLDERS.into(),
            preview: None,
        };
        let observers = [scope.spawn(keep(check_children)), scope.spawn(keep(check_pulse))];
        let mut deck = DECK.map(|(action, times)| vec![action; times]).concat();
        while !deck.is_empty() {
            let action = deck.swap_remove(player.throw(deck.len()));
            player.story.push(format!("{action:?}"));
            player.act(action);
            // Some actions come hard upon the last, and others find its work under way.
            if player.throw(3) == 0 {
                app.pulse();
            }
            assert!(!observers.iter().any(|it| it.is_finished()), "a check has failed: see above");
        }
        player.finish();
        is_over.store(true, Relaxed);
        observers.into_iter().for_each(|observer| observer.join().unwrap());
    });
}

/// The person at the app.
struct Player<'a> {
    bench: &'a Bench,
    app: &'a App,
    seed: u32,
    budget: Budget,
    is_over: &'a AtomicBool,
    throws: u32,
    story: Vec<String>,
    /// The folders that have no scan, or whose scan may have been cancelled.
    unscanned: BTreeSet<&'static str>,
    preview: Option<Box<dyn Read>>,
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        self.is_over.store(true, Relaxed);
        if thread::panicking() {
            let Self { seed, budget, story, .. } = self;
            eprintln!(
                "That was RUSHES_FIRST_SEED={seed}, {budget:?}, after:\n{}",
                story.join("\n")
            );
        }
    }
}

impl Player<'_> {
    fn throw(&mut self, sides: usize) -> usize {
        self.throws += 1;
        (Scene(self.seed).chance(self.throws, 0) * sides as f32) as usize
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.throw(among.len())].clone()
    }

    /// Adds to the story what the last action was done to.
    fn note<T: std::fmt::Display>(&mut self, subject: T) -> T {
        *self.story.last_mut().unwrap() += &format!(" {subject}");
        subject
    }

    /// From one clip to `most`, perhaps with repeats.
    fn clips(&mut self, most: usize) -> Vec<Value> {
        let (all, count) = (self.app.get("clip-ids?q=has:video"), 1 + self.throw(most));
        let one = |_| {
            let clip = self.pick(all.as_array().unwrap());
            self.note(clip)
        };
        (0..count).map(one).collect()
    }

    /// Cancels or retries one such job, if there is any.
    fn steer(&mut self, verb: &str, is_fit: impl Fn(&Value) -> bool) {
        let jobs = Vec::from_iter(self.app.jobs().into_iter().filter(is_fit));
        // Thrown even if there is none, so that the later actions stay the same.
        if let Some(job) = jobs.get(self.throw(jobs.len())) {
            let route = format!("jobs/{}/{verb}", self.note(&job["id"]));
            let status = self.app.status_of("POST", &route, &Value::Null);
            // A scan may end meanwhile and be forgotten.
            assert!(status < 300 || (status == 404 && job["kind"] == "scan"), "{status} for {job}");
        }
    }

    fn act(&mut self, action: Action) {
        let (app, bench) = (self.app, self.bench);
        match action {
            Scan => {
                let folder = self.pick(&FOLDERS);
                self.unscanned.remove(folder);
                app.start_scan(&bench.path(self.note(folder)));
            }
            AwaitScans => self.await_jobs(|job| job["kind"] == "scan" && job["automatic"] == false),
            ProxiesInLibrary => drop(app.ask("POST", "proxies", &json!({"clips": self.clips(2)}))),
            ProxiesOnDrive => {
                let out = bench.path("drive").join(format!("proxies/{}", self.throws));
                app.ask(
                    "POST",
                    "proxies",
                    &json!({"clips": self.clips(3), "out": out, "force": true}),
                );
            }
            RenderOnDrive => {
                let output = bench.path("drive").join("proxies/cut.mp4");
                app.ask(
                    "POST",
                    "media",
                    &json!({"clips": self.clips(2), "render": {"output": output}}),
                );
            }
            TrimOnDrive => {
                let out = bench.path("drive").join("proxies/trims");
                app.ask("POST", "media", &json!({"clips": self.clips(2), "trim": {"out": out}}));
            }
            Analyse => drop(app.ask("POST", "analyses", &json!({"clips": self.clips(2)}))),
            SyncSound => drop(app.ask("POST", "syncs", &json!({"clips": self.clips(2)}))),
            Offload => {
                let destinations = ["one", "two"].map(|it| bench.path(it));
                app.ask(
                    "POST",
                    "offloads",
                    &json!({"source": bench.path("papers"), "destinations": destinations}),
                );
            }
            Verify => {
                drop(app.ask("POST", "verifications", &json!({"paths": [bench.path("root")]})))
            }
            Frames => {
                let (clips, index) = (self.clips(3), self.throw(25));
                thread::scope(|scope| {
                    for route in
                        clips.iter().map(|clip| format!("clips/{clip}/frame?index={index}"))
                    {
                        scope.spawn(move || {
                            assert_eq!(app.status_of("GET", &route, &Value::Null), 200)
                        });
                    }
                });
            }
            ReadPreview | UnreadPreview => {
                let mut preview = app.stream(&format!("clips/{}/preview", self.clips(1)[0]));
                if matches!(action, ReadPreview) {
                    preview.read_exact(&mut vec![0; 1 << 20]).unwrap();
                }
                self.preview = Some(Box::new(preview));
            }
            ClosePreview => self.preview = None,
            HurryThumbnails => drop(app.ask("PUT", "wanted-thumbnails", &json!(self.clips(6)))),
            Pause => app.set_paused(true),
            Resume => app.set_paused(false),
            CancelOne => {
                self.unscanned = FOLDERS.into();
                self.steer("cancel", is_unfinished);
            }
            CancelAll => {
                self.unscanned = FOLDERS.into();
                app.ask("POST", "queue/cancel", &Value::Null);
            }
            Retry => self.steer("retry", |job| job["state"] == "cancelled"),
            SlowDrive => drop(bench.write("is-slow", b"")),
            FastDrive => drop(fs::remove_file(bench.path("is-slow"))),
            FillDrive => app.fill_drive(),
            MakeRoom => app.make_room(),
        }
    }

    #[track_caller]
    fn await_jobs(&self, matters: impl Fn(&Value) -> bool) {
        wait_until("those jobs have ended", || {
            !self.app.jobs().iter().any(|job| is_unfinished(job) && matters(job))
        });
    }

    fn finish(&mut self) {
        let (app, bench) = (self.app, self.bench);
        self.story.push("Making room and resuming".into());
        app.make_room();
        wait_until("every job has ended", || {
            let queue = app.get("queue");
            // More than once, as a job may have met the full disk just before the room was made.
            if queue["paused"] == true {
                app.set_paused(false);
            }
            let jobs = queue["jobs"].as_array().unwrap();
            !jobs.iter().any(|job| is_unfinished(job) && job["automatic"] == false)
        });

        self.story.push(format!("Scanning {:?}", self.unscanned));
        self.unscanned.iter().for_each(|folder| drop(app.start_scan(&bench.path(folder))));
        self.await_jobs(|_| true);
        self.preview = None;
        app.wait_until_idle();

        let (queue, clips) = (app.get("queue"), app.get("clips?q=has:video")["clips"].take());
        assert_nothing_failed(&queue);
        let (clips, analysed) =
            (clips.as_array().unwrap(), bench.rows("clip_id", "analysed_clips WHERE is_whole"));
        assert_eq!(clips.len(), FOLDERS.len() * CLIPS_PER_FOLDER);
        for clip in clips {
            assert!(clip["status"] == "online" && clip["thumbnail"].is_string(), "{clip}");
            let has_done = |kind: &str| {
                let is_it = |job: &Value| job["clip"] == clip["id"] && job["kind"] == kind;
                queue["jobs"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|it| is_it(it) && it["state"] == "done")
            };
            assert!(!has_done("proxy") || clip["proxy"].is_string(), "{clip}");
            let is_analysed = analysed.as_array().unwrap().contains(&json!([clip["id"]]));
            assert!(!has_done("analysis") || is_analysed, "{clip}");
        }
        let files = [bench.files_in("library"), bench.files_in(app.on_drive("").to_str().unwrap())];
        assert_eq!(files.concat().iter().find(|file| file.ends_with(".part")), None);
    }
}

#[track_caller]
fn assert_nothing_failed(queue: &Value) {
    assert_eq!(queue["jobs"].as_array().unwrap().iter().find(|job| job["state"] == "failed"), None);
}

/// The budgets, by the app's own account.
fn check_pulse(app: &App, budget: Budget) {
    let pulse = app.pulse();
    assert_nothing_failed(&pulse["queue"]);
    let activity = &pulse["activity"];
    assert_has(activity, json!({"threads": budget.cores, "io_permits": budget.reads}));
    assert!(count(activity, "cores_claimed") <= budget.cores as u64, "{activity}");
    assert!(count(activity, "io_in_use") <= budget.reads as u64, "{activity}");
}

/// The budget of cores, by the system's account.
fn check_children(app: &App, Budget { cores, .. }: Budget) {
    const BACKGROUND: &str = "19";
    // If the tests themselves run that low, a frame's child looks like any other.
    let shows_priority = stat(app.process.0.id(), 19).is_some_and(|nice| nice != BACKGROUND);
    let is_background = |id| shows_priority && stat(id, 19).is_some_and(|nice| nice == BACKGROUND);
    let children = app.process.children();
    let assert_at_most = |most: usize, what: &str, counts: &dyn Fn(u32) -> bool| {
        // One may make way for another while they are looked at, so only those seen each time count.
        let mut seen = children.clone();
        for _ in 0..5 {
            seen.retain(|&id| counts(id) && !is_ending(id));
            if seen.len() <= most {
                return;
            }
            thread::sleep(POLL);
        }
        let lines = seen.iter().map(|&id| format!("\n{id}: {}", command_line(id)));
        panic!("more than {most} {what}:{}", String::from_iter(lines));
    };
    assert_at_most(cores, "proxies", &is_encoder);
    // A pass for an index takes no core, whoever has asked for it.
    let is_at_work = |id| !is_stopping(id) && !has_argument(id, "-of compact");
    // A job with several children, such as a render, goes on beside a probe that may be stuck.
    let is_at_work = |id| is_at_work(id) && !is_overdue_probe(id);
    assert_at_most(cores, "background children run", &|id| is_background(id) && is_at_work(id));
    let is_preview = |id| has_argument(id, "empty_moov");
    // The app also inherits the child that fills its drive.
    let is_tool = |id| has_argument(id, "-hide_banner") || has_argument(id, "--model-helper");
    // Nor do the viewer's two decoders.
    let takes_core = |id| is_tool(id) && is_at_work(id) && !is_preview(id);
    assert_at_most(4, "previews", &is_preview);
    assert_at_most(cores + 3, "children run", &takes_core);
    assert_at_most(cores + 1, "children run that give no frames", &|id| {
        takes_core(id) && !has_argument(id, "-f rawvideo pipe:1")
    });
    // Listing every process is dear.
    thread::sleep(4 * POLL);
}

/// The budget waits 2 s for it, some of which pass before it starts.
fn is_overdue_probe(id: u32) -> bool {
    const TICKS_A_SECOND: f64 = 100.0;
    let uptime = fs::read_to_string("/proc/uptime").unwrap();
    let now_s: f64 = uptime.split(' ').next().unwrap().parse().unwrap();
    let started_s = stat(id, 22).map(|ticks| ticks.parse::<f64>().unwrap() / TICKS_A_SECOND);
    has_argument(id, "-show_streams") && started_s.is_some_and(|it| now_s - it > 1.0)
}

/// Whether it has stopped or been told to. At low priority, obeying can take a while.
fn is_stopping(id: u32) -> bool {
    const SIGSTOP: u32 = 19;
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let mut threads = threads.filter_map(|it| it.file_name().to_str()?.parse().ok());
    has_pending(id, SIGSTOP) || threads.any(is_stopped)
}

fn is_ending(id: u32) -> bool {
    const SIGKILL: u32 = 9;
    const PF_EXITING: u64 = 4;
    has_pending(id, SIGKILL)
        || stat(id, 9).is_none_or(|flags| flags.parse::<u64>().unwrap() & PF_EXITING != 0)
}

fn has_pending(id: u32, signal: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    let mut masks = status
        .lines()
        .filter_map(|line| line.strip_prefix("SigPnd:").or(line.strip_prefix("ShdPnd:")));
    masks.any(|mask| u64::from_str_radix(mask.trim(), 16).unwrap() >> (signal - 1) & 1 == 1)
}
