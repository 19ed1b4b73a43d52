//! A million clips: launching the server, search as you type, and commands about one file.

use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Result, ensure};
use rushes_catalog::Query;
use rushes_synth::distinct_copy;

use crate::measure::{megabytes, percentile, run};
use crate::server::Server;
use crate::stock::Stock;
use crate::{archive, row};

const CLIPS: usize = 1_000_000;
const QUERIES: [&str; 10] = [
    "a042c017",
    "beach wedding day 2",
    "zurich interview -backup",
    "img_04",
    "sony 35mm fps:>50",
    "codec:h264 fps:25 -has:proxy",
    "res:>=4k date:2024",
    "camera:fx3 duration:>1m",
    "name:c00 status:offline",
    "in:2021 is:raw reel:b1",
];
/// Those with many ties, which names must settle, are the slowest.
const SORTS: [&str; 8] = ["path", "name", "-date", "duration", "codec", "-res", "-name", "reel"];
/// What the app asks for beside its first page.
const SIDEBAR: [&str; 3] = ["facets", "sources", "collections"];
/// Each with `#` for a number that is new in each round, so that there is always work to do.
const ONE_FILE_COMMANDS: [&str; 5] = [
    "scan footage/#.mov --no-thumbnails",
    "tag footage/#.mov --rating 4",
    "undo",
    "export footage/#.mov --format csv -o #.csv",
    "proxy footage/#.mov",
];
const ONE_FILE_ROUNDS: u32 = 9;

/// Each query as it is typed, from the empty box on, less what is refused as half a value.
fn keystrokes() -> impl Iterator<Item = &'static str> {
    let typed = QUERIES.into_iter().flat_map(|query| (0..=query.len()).map(|end| &query[..end]));
    typed.filter(|text| text.parse::<Query>().is_ok())
}

pub(crate) fn million(stock: &Stock) -> Result<()> {
    let fill = |clips| archive::fill(&stock.fresh("library"), &stock.fresh("shelf"), clips);
    // The first is small enough to be checked whenever it is opened, and the second is not.
    let small_ms = fill(10_000).and_then(|()| one_file_ms(stock))?;
    let unchecked_ms = fill(30_000).and_then(|()| one_file_ms(stock))?;
    fill(CLIPS)?;
    launch(stock)?;
    typing(stock)?;
    for (at, large_ms) in one_file_ms(stock)?.into_iter().enumerate() {
        let command = ONE_FILE_COMMANDS[at].split(' ').next().unwrap_or_default();
        let (small_ms, unchecked_ms) = (small_ms[at], unchecked_ms[at]);
        row(
            &format!("`{command}` of one file, among 1,000,000 clips"),
            &format!("{large_ms:.0} ms"),
            &format!("10,000: {small_ms:.0} ms; 30,000: {unchecked_ms:.0} ms"),
            &format!("{:.1}x; {:.1}x", large_ms / small_ms, large_ms / unchecked_ms),
            "at most 2x",
        );
    }
    Ok(())
}

/// Rushes, with the library as it stands.
fn rushes(stock: &Stock, line: &str) -> Command {
    stock.command(stock.program(), &format!("--library library {line}"))
}

/// The median of each of `ONE_FILE_COMMANDS`.
fn one_file_ms(stock: &Stock) -> Result<[f64; ONE_FILE_COMMANDS.len()]> {
    let (movie, folder) = (stock.tiny_movie()?, stock.fresh("footage"));
    fs::create_dir(&folder)?;
    let mut times_ms = ONE_FILE_COMMANDS.map(|_| Vec::new());
    for round in 0..ONE_FILE_ROUNDS {
        fs::write(folder.join(format!("{round}.mov")), distinct_copy(&movie, round))?;
        for (line, times_ms) in ONE_FILE_COMMANDS.iter().zip(&mut times_ms) {
            times_ms.push(run(&mut rushes(stock, &line.replace('#', &round.to_string())))? * 1e3);
        }
    }
    Ok(times_ms.map(|times_ms| percentile(times_ms, 0.5)))
}

/// Once in each sort. The first launch follows the filling, and each other a server that was killed.
fn launch(stock: &Stock) -> Result<()> {
    let (mut page_s, mut all_s) = (Vec::new(), Vec::new());
    for sort in SORTS {
        let launched = Instant::now();
        let server = &Server::start(rushes(stock, "serve"))?;
        thread::scope(|scope| {
            let sidebar = SIDEBAR.map(|route| scope.spawn(move || server.get(route, &[])));
            let page = server.json("clips", &[("sort", sort)])?;
            page_s.push(launched.elapsed().as_secs_f64());
            ensure!(page["total"] == CLIPS, "the catalog does not have {CLIPS} clips");
            sidebar.into_iter().try_for_each(|it| it.join().expect("it does not panic").map(drop))
        })?;
        all_s.push(launched.elapsed().as_secs_f64());
    }
    for (work, seconds) in [("First page", page_s), ("First page and sidebar", all_s)] {
        let [median, most] = [0.5, 1.0].map(|share| percentile(seconds.clone(), share));
        row(
            &format!("{work} of 1,000,000 clips, from launching the server"),
            &format!("{median:.2} s"),
            "",
            &format!("slowest of {} launches: {most:.2} s", SORTS.len()),
            "under 2 s",
        );
    }
    Ok(())
}

fn typing(stock: &Stock) -> Result<()> {
    let server = Server::start(rushes(stock, "serve"))?;
    let total = |query| Ok(server.json("clips", &[("q", query)])?["total"].as_u64());
    for query in QUERIES {
        let found: Result<_> = total(query);
        ensure!(found? > Some(0), "`{query}` finds nothing, which is too easy");
    }

    let mut times_ms = Vec::new();
    for sort in SORTS {
        for text in keystrokes() {
            let started = Instant::now();
            server.get("clips", &[("q", text), ("sort", sort), ("limit", "100")])?;
            server.get("facets", &[("q", text)])?;
            times_ms.push(started.elapsed().as_secs_f64() * 1e3);
        }
    }
    let [median, high, most] = [0.5, 0.95, 1.0].map(|share| percentile(times_ms.clone(), share));
    row(
        "Search of 1,000,000 clips, a page and facets together, 95th percentile",
        &format!("{high:.0} ms"),
        "",
        &format!("{} keystrokes: median {median:.0} ms, slowest {most:.0} ms", times_ms.len()),
        "under 200 ms",
    );
    let peak = format!("{:.0} MB", megabytes(server.id(), "VmHWM:"));
    row("The server's peak memory meanwhile", &peak, "", "", "");
    Ok(())
}
