//! Search as you type, through the API, among a million clips.

use std::time::Instant;

use anyhow::{Result, ensure};
use rushes_catalog::Query;

use crate::measure::{megabytes, percentile};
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

/// Each query as it is typed, from the empty box on, less what is refused as half a value.
fn keystrokes() -> impl Iterator<Item = &'static str> {
    let typed = QUERIES.into_iter().flat_map(|query| (0..=query.len()).map(|end| &query[..end]));
    typed.filter(|text| text.parse::<Query>().is_ok())
}

pub(crate) fn million(stock: &Stock) -> Result<()> {
    let serve = stock.rushes("serve");
    archive::fill(&stock.fresh("library"), &stock.fresh("shelf"), CLIPS)?;

    let launched = Instant::now();
    let server = Server::start(serve)?;
    let total = |query| Ok(server.json("clips", &[("q", query)])?["total"].as_u64());
    ensure!(total("")? == Some(CLIPS as u64), "the catalog does not have {CLIPS} clips");
    let first_page_s = launched.elapsed().as_secs_f64();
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
    row(
        "First page of 1,000,000 clips, from launching the server",
        &format!("{first_page_s:.1} s"),
        "",
        &format!("at most {:.0} MB", megabytes(server.id(), "VmHWM:")),
        "",
    );
    Ok(())
}
