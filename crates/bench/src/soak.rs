//! One server under steady work for a long time, which must end as large as it began.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rushes_synth::distinct_copy;
use serde_json::{Value, json};

use crate::measure::{megabytes, percentile, run, status};
use crate::row;
use crate::server::{PATIENCE, Server};
use crate::stock::Stock;

const SAMPLE_EVERY: Duration = Duration::from_millis(100);
const CLIPS_PER_CARD: u32 = 8;
const CARDS_KEPT: u32 = 3;
const SCRUBBED_FRAMES: u32 = 24;

/// What is watched, and by how much its late median may exceed its early one. Threads and
/// descriptors come and go with the work, and the index rightly keeps each deleted clip.
const GAUGES: [(&str, f64); 3] =
    [("Threads", 2.0), ("File descriptors", 4.0), ("Memory, MB", 16.0)];

pub(crate) fn soak(stock: &Stock, length: Duration) -> Result<()> {
    let movies = movies(stock)?;
    let server = Server::start(stock.rushes("serve"))?;
    let (id, started) = (server.id(), Instant::now());
    let (rounds, samples) = thread::scope(|scope| {
        let work = scope.spawn(|| {
            let mut rounds = 0;
            while started.elapsed() < length {
                round(stock, &server, &movies, rounds).context(format!("in round {rounds}"))?;
                rounds += 1;
            }
            anyhow::Ok(rounds)
        });
        let mut samples = Vec::new();
        while !work.is_finished() {
            samples.push(sample(id));
            sleep(SAMPLE_EVERY);
        }
        (work.join(), samples)
    });
    let rounds = rounds.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    ensure!(rounds >= 8, "{rounds} rounds are too few to compare. Give more --soak-minutes");
    report(&samples, &format!("{:.0} minutes, {rounds} rounds", length.as_secs_f64() / 60.0))
}

fn sample(id: u32) -> [f64; 3] {
    let descriptors = fs::read_dir(format!("/proc/{id}/fd")).map_or(0, Iterator::count);
    [status(id, "Threads:").unwrap_or(0) as f64, descriptors as f64, megabytes(id, "VmRSS:")]
}

/// The first quarter warms up. The second is early, and the last late.
fn report(samples: &[[f64; 3]], extent: &str) -> Result<()> {
    let (quarter, mut grown) = (samples.len() / 4, Vec::new());
    for (at, (name, allowance)) in GAUGES.into_iter().enumerate() {
        let [early, late] = [1, 3].map(|number| {
            let values =
                Vec::from_iter(samples[number * quarter..][..quarter].iter().map(|it| it[at]));
            [0.5, 1.0].map(|share| percentile(values.clone(), share))
        });
        row(
            &format!("{name}, in a soak of {extent}"),
            &format!("late: {:.0}, at most {:.0}", late[0], late[1]),
            &format!("early: {:.0}, at most {:.0}", early[0], early[1]),
            &format!("{:+.0}", late[0] - early[0]),
            &format!("at most +{allowance}"),
        );
        grown.extend((late[0] > early[0] + allowance).then_some(name));
    }
    ensure!(grown.is_empty(), "not flat: {}", grown.join("; "));
    Ok(())
}

/// What cards are filled from, with the names' endings: RAW, H.264, and one that needs ffprobe.
fn movies(stock: &Stock) -> Result<[(&'static str, Vec<u8>); 3]> {
    stock.raw_clip("raw.mov", &stock.raw_frames()?.remove(0), SCRUBBED_FRAMES)?;
    let film = "-y -f lavfi -i testsrc2=s=1280x720:d=1 -f lavfi -i sine=d=1 -g 12 h264.mp4";
    run(&mut stock.command("ffmpeg", film))?;
    run(&mut stock.command("ffmpeg", "-y -i h264.mp4 -c copy other.mkv"))?;
    let read = |name| fs::read(stock.folder().join(name)).map(|bytes| (name, bytes));
    Ok([read("raw.mov")?, read("h264.mp4")?, read("other.mkv")?])
}

/// A card arrives and an old one goes. Its clips are scrubbed and played while proxies are made.
fn round(stock: &Stock, server: &Server, movies: &[(&str, Vec<u8>); 3], number: u32) -> Result<()> {
    let card = |number: u32| format!("card{number:06}");
    let (cards, out) = (stock.folder().join("cards"), stock.fresh("out"));
    write_card(&cards.join(card(number)), movies, number)?;
    if let Some(old) = number.checked_sub(CARDS_KEPT) {
        fs::remove_dir_all(cards.join(card(old)))?;
    }
    // A listener comes and goes with each round, as a tab does.
    let mut events = BufReader::new(server.open("events", &[])?);
    server.post("scans", &json!({ "paths": [cards] }))?;
    finish_jobs(server, 1)?;

    let found =
        |words: &str| server.json("clip-ids", &[("q", &format!("{} {words}", card(number)))]);
    let clips = found("status:online")?;
    let count = clips.as_array().map_or(0, Vec::len);
    ensure!(count == CLIPS_PER_CARD as usize, "the scan found {count} clips");
    let chosen: Vec<Value> =
        movies.iter().map(|(name, _)| Ok(found(name)?[0].take())).collect::<Result<_>>()?;
    server.post("proxies", &json!({ "clips": chosen, "out": out }))?;
    chosen[..2].iter().try_for_each(|clip| view(server, clip))?;
    server.get("clips", &[("sort", "-date")])?;
    server.get("facets", &[])?;
    finish_jobs(server, chosen.len())?;
    ensure!(events.read_line(&mut String::new())? > 0, "no event came");
    Ok(())
}

fn write_card(card: &Path, movies: &[(&str, Vec<u8>); 3], number: u32) -> Result<()> {
    fs::create_dir_all(card)?;
    for at in 0..CLIPS_PER_CARD {
        let (name, movie) = &movies[if at < 3 { at as usize } else { 1 }];
        let copy = distinct_copy(movie, number * CLIPS_PER_CARD + at);
        fs::write(card.join(format!("{at}_{name}")), copy)?;
    }
    Ok(())
}

fn view(server: &Server, clip: &Value) -> Result<()> {
    server.get(&format!("clips/{clip}/thumbnail"), &[])?;
    for index in (0..6).map(|step| (step * 7 % SCRUBBED_FRAMES).to_string()) {
        server.get(&format!("clips/{clip}/frame"), &[("index", &index), ("width", "960")])?;
    }
    // One preview is left as soon as it starts, and one is played to its end.
    let preview = |index| server.open(&format!("clips/{clip}/preview"), &[("index", index)]);
    preview("0")?.read_exact(&mut [0; 8])?;
    ensure!(io::copy(&mut preview("12")?, &mut io::sink())? > 0, "a preview was empty");
    Ok(())
}

/// Waits until the queue has done `count` jobs, and clears it.
fn finish_jobs(server: &Server, count: usize) -> Result<()> {
    let started = Instant::now();
    loop {
        let queue = server.json("queue", &[])?;
        let jobs = queue["jobs"].as_array().context("no jobs")?;
        if !jobs.iter().any(|job| job["state"] == "waiting" || job["state"] == "running") {
            let are_done = jobs.len() >= count && jobs.iter().all(|job| job["state"] == "done");
            ensure!(are_done, "jobs were not done: {queue}");
            return server.post("queue/clear", &json!({}));
        }
        ensure!(started.elapsed() < PATIENCE, "the queue is stuck: {queue}");
        sleep(Duration::from_millis(50));
    }
}
