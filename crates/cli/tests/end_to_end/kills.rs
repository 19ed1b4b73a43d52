//! SIGKILL at seeded moments of each kind of work. `RUSHES_KILLS` says how many land in all.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use md5::{Digest, Md5};
use rushes_synth::Scene;
use serde_json::{Value, json};

use crate::support::processes::*;
use crate::support::*;

const DEFAULT_KILLS: u32 = 8;
/// The queue rightly gives up on a job that was running at three crashes.
const KILLS_PER_LIBRARY: u32 = 2;
const TOOLS: [(&str, &str); 2] = [("RUSHES_FFMPEG", "ffmpeg"), ("RUSHES_FFPROBE", "ffprobe")];
const DICE: Scene = Scene(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Scan,
    Thumbnails,
    Proxies,
    QueuedProxies,
}
use Phase::*;

#[test]
fn killed_commands_lose_nothing_and_end_as_undisturbed_ones_do() {
    kill_during(&[Scan, Thumbnails, Proxies], &[Scan, Thumbnails, Proxies]);
}

#[test]
fn a_killed_server_finishes_the_proxies_that_it_accepted() {
    kill_during(&[Scan, Thumbnails, QueuedProxies], &[QueuedProxies]);
}

/// Takes new libraries through `phases`, until each of the `victims` has had its share of kills.
fn kill_during(phases: &[Phase], victims: &[Phase]) {
    let kills = std::env::var("RUSHES_KILLS").map_or(DEFAULT_KILLS, |it| it.parse().unwrap());
    let (bench, share) = (&footage(), kills.div_ceil(4));
    let undisturbed = Undisturbed::measure(bench, phases);
    eprintln!("Undisturbed: {:.0?}", undisturbed.lengths);
    for &victim in victims {
        let (mut landed, mut libraries, mut length) = (0, 0, undisturbed.lengths[&victim]);
        while landed < share {
            libraries += 1;
            assert!(libraries <= 20 * share, "{victim:?} keeps ending before its kill");
            fs::remove_dir_all(bench.path("library")).unwrap();
            for &phase in phases {
                let (mut work, mut left) = (Work::start(bench, phase), length);
                let due = if phase == victim { KILLS_PER_LIBRARY.min(share - landed) } else { 0 };
                for kill in 0..due {
                    let delay = left.mul_f32(DICE.chance(libraries, 2 * victim as u32 + kill));
                    let _case = Case(format!("{victim:?}, library {libraries}, after {delay:?}"));
                    let has_landed = kill_and_check(bench, work, delay, &undisturbed);
                    landed += u32::from(has_landed);
                    // A machine's load changes. This keeps about one first kill in eight too late,
                    // so that the rest reach to the very end of the work.
                    if kill == 0 {
                        length = length.mul_f32(if has_landed { 1.03 } else { 0.8 });
                    }
                    (work, left) = (Work::resume(bench, phase), left.saturating_sub(delay));
                }
                work.finish();
            }
            let _case = Case(format!("{victim:?}, at the end of library {libraries}"));
            Outcome::of(bench).assert_same_as(&undisturbed.outcome);
        }
        eprintln!("{victim:?}: {landed} kills landed, in {libraries} libraries");
    }
}

/// Names the kill that a failure follows.
struct Case(String);

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("That was in {}", self.0);
        }
    }
}

fn footage() -> Bench {
    let bench = Bench::new();
    bench.film("root/chosen/h264.mp4", &format!("{PICTURE} {TONE} -t 1 -timecode 01:00:00;00"));
    bench.film("root/chosen/probed.mkv", &format!("{QUADRANTS} {TONE} -t 1"));
    raw_movie(24).write(&bench.path("root/chosen/raw.mov")).unwrap();
    bench.small_clip("root/chosen/small.mp4", 0);
    (1..=16).for_each(|at| drop(bench.small_clip(format!("root/card{}/{at}.mp4", at % 3), at)));
    // A server that has finished goes on to filmstrips, as many as it has time for.
    bench.write("settings.toml", b"filmstrips = false");
    // On such small clips an orphan would soon end by itself, so after a kill the tools linger.
    for (variable, tool) in TOOLS {
        let real = std::env::var(variable).unwrap_or(tool.into());
        let linger = format!("[ ! -e '{}' ] || exec sleep 200", bench.path("linger").display());
        bench.script(tool, &format!("'{real}' \"$@\"; code=$?; {linger}; exit $code"));
    }
    bench
}

struct Undisturbed {
    lengths: BTreeMap<Phase, Duration>,
    listing: Duration,
    outcome: Outcome,
}

impl Undisturbed {
    /// The second run is the one timed, as its caches are as warm as those of the killed ones.
    fn measure(bench: &Bench, phases: &[Phase]) -> Self {
        let time = |&phase| {
            let (work, started) = (Work::start(bench, phase), Instant::now());
            (phase, work.finish() - started)
        };
        let run = || (phases.iter().map(time).collect(), Outcome::of(bench));
        let (_, first) = run();
        fs::remove_dir_all(bench.path("library")).unwrap();
        let (lengths, outcome) = run();
        first.assert_same_as(&outcome);
        let started = Instant::now();
        let clips = bench.list("");
        let listing = started.elapsed();
        let having = |field| clips.iter().filter(|clip| clip[field].is_string()).count();
        assert_eq!([having("thumbnail"), having("proxy")], [20, 4]);
        Self { lengths, listing, outcome }
    }
}

/// All that a library holds, apart from the numbers that its clips happened to get.
struct Outcome {
    clips: Vec<Value>,
    /// Every file's name, with its digest if it is a proxy. Thumbnails are with their clips.
    files: BTreeMap<String, Option<String>>,
}

impl Outcome {
    fn of(bench: &Bench) -> Self {
        // Before `list`, which would clear up what the work itself should have.
        let names = bench.files_in("library").into_iter().filter(|it| !it.contains("catalog."));
        let mut files = BTreeMap::from_iter(names.map(|name| {
            let digest = name.starts_with("library/proxies").then(|| digest(bench, &name));
            (name, digest)
        }));
        let mut clips = bench.list("");
        for clip in &mut clips {
            let thumbnail = bench.relative(&clip["thumbnail"]);
            files.remove(&thumbnail);
            (clip["id"], clip["thumbnail"]) = (Value::Null, digest(bench, &thumbnail).into());
        }
        assert_eq!(files.keys().find(|name| name.ends_with(".part")), None);
        Self { clips, files }
    }

    #[track_caller]
    fn assert_same_as(&self, other: &Self) {
        assert_eq!((&self.files, self.clips.len()), (&other.files, other.clips.len()));
        self.clips.iter().zip(&other.clips).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    }
}

fn digest(bench: &Bench, file: &str) -> String {
    let digest = Md5::digest(fs::read(bench.path(file)).unwrap());
    format!("{:032x}", u128::from_be_bytes(digest.into()))
}

/// Returns whether the kill landed, rather than coming after the work had ended.
fn kill_and_check(bench: &Bench, work: Work, delay: Duration, undisturbed: &Undisturbed) -> bool {
    let (moment, mut shown) = (Instant::now() + delay, Vec::new());
    if let Some(lead) = delay.checked_sub(undisturbed.listing) {
        sleep(lead);
        shown = bench.list("");
    }
    sleep(moment.saturating_duration_since(Instant::now()));
    let (landed, printed) = work.kill(bench);

    // The same input gives the same bytes, so whatever differs from them is not whole.
    let Outcome { clips: whole_clips, files: whole_files } = &undisturbed.outcome;
    for file in bench.files_in("library").iter().filter(|file| !file.ends_with(".part")) {
        if file.starts_with("library/thumbnails") {
            let digest = digest(bench, file);
            assert!(whole_clips.iter().any(|it| it["thumbnail"] == digest), "{file} is not whole");
        } else if file.starts_with("library/proxies") {
            assert_eq!(whole_files.get(file), Some(&Some(digest(bench, file))), "{file}");
        }
    }
    check_integrity(bench);

    let clips = bench.list("");
    for line in printed {
        assert!(path_of(&line["proxy"]).is_file(), "{line} was lost");
        let is_kept = |it: &Value| it["path"] == line["path"] && it["proxy"] == line["proxy"];
        assert!(clips.iter().any(is_kept), "{line} was forgotten");
    }
    for mut before in shown {
        let after = clips.iter().find(|clip| clip["id"] == before["id"]);
        before.as_object_mut().unwrap().retain(|_, value| !value.is_null() && *value != json!([]));
        assert_has(after.unwrap_or_else(|| panic!("{before} was forgotten")), before);
    }
    for file in clips.iter().flat_map(|clip| [&clip["thumbnail"], &clip["proxy"]]) {
        assert!(file.is_null() || path_of(file).is_file(), "{file} is recorded and not there");
    }
    landed
}

/// On a copy, so that it is Rushes that recovers the real one.
fn check_integrity(bench: &Bench) {
    let copy = Bench::new();
    for file in bench.files_in("library").iter().filter(|file| file.contains("catalog.")) {
        fs::copy(bench.path(file), copy.path(file)).unwrap();
    }
    let catalog = rusqlite::Connection::open(copy.path("library/catalog.sqlite")).unwrap();
    let verdict = catalog.query_row("PRAGMA integrity_check", (), |row| row.get::<_, String>(0));
    assert_eq!(verdict.unwrap(), "ok");
    assert!(!catalog.prepare("PRAGMA foreign_key_check").unwrap().exists(()).unwrap());
}

/// A phase under way.
struct Work {
    rushes: Running,
    /// The address and token, if it is a server.
    api: Option<(String, String)>,
}

impl Work {
    fn start(bench: &Bench, phase: Phase) -> Self {
        let work = Self::resume(bench, phase);
        if phase == QueuedProxies {
            let clips = work.ask("GET /api/clip-ids?q=in:chosen", "");
            work.ask("POST /api/proxies", &json!({"clips": clips, "preset": "prores"}).to_string());
        }
        work
    }

    /// A command is given again, but a server is told nothing.
    fn resume(bench: &Bench, phase: Phase) -> Self {
        let mut command = bench.command(match phase {
            Scan => "scan root --no-thumbnails",
            Thumbnails => "scan root",
            // Unlike x264's, its bytes do not depend on how many threads a job was given.
            Proxies => "proxy --query in:chosen --preset prores --json",
            QueuedProxies => "serve",
        });
        command.envs(TOOLS.map(|(variable, tool)| (variable, bench.path(tool))));
        let mut rushes = Running::start(command.env("RUSHES_SETTINGS", "settings.toml"));
        let api = (phase == QueuedProxies).then(|| {
            let mut url = String::new();
            BufReader::new(rushes.0.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
            let (address, token) = url.trim().split_once("/?token=").unwrap();
            (address.trim_start_matches("http://").into(), token.into())
        });
        Self { rushes, api }
    }

    /// In HTTP/1.0, whose answers come in one piece.
    fn ask(&self, request: &str, body: &str) -> Value {
        let (address, token) = self.api.as_ref().unwrap();
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        let message = format!(
            "{request} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(message.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert_eq!(answer.split(' ').nth(1), Some("200"), "{answer}");
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    fn has_jobs(&self) -> bool {
        let queue = self.ask("GET /api/queue", "");
        assert_eq!(queue["failed"], 0, "{queue}");
        queue["waiting"] != 0 || queue["running"] != 0
    }

    /// Returns when the work was seen to have ended.
    fn finish(mut self) -> Instant {
        let is_server = self.api.is_some();
        wait_until("it is done", || {
            if is_server { !self.has_jobs() } else { self.rushes.has_ended() }
        });
        let ended = Instant::now();
        if is_server {
            self.rushes.signal("TERM");
        }
        assert_eq!(self.rushes.exit_code(), Some(if is_server { 130 } else { 0 }));
        ended
    }

    /// Returns whether it was still at work, and the whole lines that it had printed.
    fn kill(mut self, bench: &Bench) -> (bool, Vec<Value>) {
        let had_work = self.api.is_none() || self.has_jobs();
        let (family, linger) = (family_of(self.rushes.0.id()), bench.write("linger", b""));
        self.rushes.0.kill().unwrap();
        let code = self.rushes.exit_code();
        assert!(matches!(code, None | Some(0)), "Rushes failed with {code:?}");
        wait_until("every descendant has died", || !has_survivor(&family, bench));
        fs::remove_file(linger).unwrap();

        let mut printed = String::new();
        self.rushes.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        let lines = printed.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let lines = lines.map(|line| serde_json::from_str(line).unwrap());
        (had_work && code.is_none(), lines.collect())
    }
}

/// A process and its descendants.
fn family_of(id: u32) -> Vec<u32> {
    let parents = Vec::from_iter(process_ids().map(|id| (id, stat(id, 4))));
    let (mut family, mut at) = (vec![id], 0);
    while let Some(parent) = family.get(at).map(u32::to_string) {
        family.extend(parents.iter().filter(|it| it.1.as_ref() == Some(&parent)).map(|it| it.0));
        at += 1;
    }
    family
}

/// One that was started at the last moment is known by its working folder.
fn has_survivor(family: &[u32], bench: &Bench) -> bool {
    let home = bench.path("");
    let is_here = |id| fs::read_link(format!("/proc/{id}/cwd")).is_ok_and(|it| it == home);
    process_ids().any(|id| (family.contains(&id) || is_here(id)) && is_alive(id))
}

fn process_ids() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().flatten().filter_map(|it| it.file_name().to_str()?.parse().ok())
}
