//! 1,000 hours of analysed footage: finding a phrase, and finding a described shot.

mod library;
mod scenes;
mod talk;

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rushes_analysis::models::ModelKind;
use rushes_analysis::pictures::{TextEncoder, least_score};
use rushes_analysis::tensors::Tensors;
use serde_json::Value;

use self::library::{Contents, Pictures};
use crate::measure::{megabytes, percentile, run};
use crate::row;
use crate::server::Server;
use crate::stock::Stock;

const HOURS: u64 = 1000;
const VECTORS: u64 = HOURS * 1800;
const SUBJECTS: &str = "a red bicycle,two dogs,a woman laughing,an old tractor,a crowd,a violinist,\
                        a fishing boat,children running,a lighthouse,a man with an umbrella";
const SETTINGS: &str = "on a beach,at night,in the snow,seen from above,in close-up,in a city street,\
                        at sunset,in the rain,indoors,in a field";

/// At one thread, with the library as it stands.
fn rushes(stock: &Stock, line: &str) -> Command {
    stock.command(stock.program(), &format!("--library library --threads 1 {line}"))
}

/// The installed model's id, and its vector for each description.
fn encode(stock: &Stock, descriptions: &[String]) -> Result<(String, Vec<Vec<f32>>)> {
    stock.install_models()?;
    let models = Server::start(stock.rushes("serve"))?.json("models", &[])?;
    let path = Path::new(models["folder"].as_str().unwrap_or_default())
        .join(ModelKind::Pictures.file_name());
    let tensors = Tensors::open(&path)?;
    let id = tensors.id().context("the picture model has no id")?.to_owned();
    let encoder = TextEncoder::load(tensors)?;
    Ok((id, descriptions.iter().map(|it| encoder.encode(it)).collect::<Result<_, _>>()?))
}

pub(crate) fn moments(stock: &Stock) -> Result<()> {
    let of_subject =
        |subject| SETTINGS.split(',').map(move |setting| format!("{subject} {setting}"));
    let descriptions = Vec::from_iter(SUBJECTS.split(',').flat_map(of_subject));
    let (model, vectors) = encode(stock, &descriptions)?;
    let scores = [0.005, 0.05].map(|above| least_score(VECTORS) + above);
    let (folder, pictures) =
        (stock.fresh("library"), Pictures { model: &model, descriptions: &vectors, scores });
    let contents = library::fill(&folder, &stock.fresh("shelf"), HOURS, &pictures)?;
    let hour_mb = folder.join("catalog.sqlite").metadata()?.len() as f64 / 1e6 / HOURS as f64;
    let most = "9,000 words, 1,800 moments and 1 MB of small pictures";
    row(
        "The catalog, for an hour of made-up footage",
        &format!("{hour_mb:.2} MB"),
        "",
        most,
        "under 3 MB",
    );

    // The figures are for a catalog that the system has in its cache.
    let warm = || io::copy(&mut File::open(folder.join("catalog.sqlite"))?, &mut io::sink());
    let server = Server::start(rushes(stock, "serve"))?;
    warm()?;
    phrases(&server, &contents)?;
    warm()?;
    described(&server, &descriptions, &contents)?;
    let peak = format!("{:.0} MB", megabytes(server.id(), "VmHWM:"));
    row("The server's peak memory meanwhile, without the model", &peak, "", "", "");
    drop(server);
    for (kind, texts) in [("speech", &contents.phrases), ("pictures", &descriptions)] {
        warm()?;
        let find = |text| run(rushes(stock, &format!("find --limit 100 --in {kind}")).arg(text));
        let median_s = percentile(texts.iter().step_by(20).map(find).collect::<Result<_>>()?, 0.5);
        row(
            &format!("`find --in {kind}` in 1,000 hours, from launch to exit"),
            &format!("{median_s:.2} s"),
            "",
            "",
            "",
        );
    }
    Ok(())
}

/// The first page, and the milliseconds that it took.
fn search(server: &Server, kind: &str, text: &str, more: (&str, &str)) -> Result<(Value, f64)> {
    let started = Instant::now();
    let bytes = server.get("moments", &[("text", text), ("in", kind), more])?;
    let ms = started.elapsed().as_secs_f64() * 1e3;
    Ok((serde_json::from_slice(&bytes)?, ms))
}

fn report(work: &str, first_ms: f64, times_ms: &[f64], target: &str) {
    let [median, high, most] = [0.5, 0.95, 1.0].map(|share| percentile(times_ms.into(), share));
    let result = format!(
        "{} searches: median {median:.0} ms, slowest {most:.0} ms; the first after a launch {first_ms:.0} ms",
        times_ms.len()
    );
    row(&format!("{work}, 95th percentile"), &format!("{high:.0} ms"), "", &result, target);
}

/// Each in full, and then as it is while its last letter is still to be typed.
fn phrases(server: &Server, contents: &Contents) -> Result<()> {
    let (_, first_ms) = search(server, "speech", "first", ("typing", "false"))?;
    let mut times_ms = Vec::new();
    for phrase in &contents.phrases {
        let (page, ms) = search(server, "speech", phrase, ("typing", "false"))?;
        ensure!(page["total"].as_u64() > Some(0), "`{phrase}` finds nothing, though it is said");
        times_ms.extend([
            ms,
            search(server, "speech", &phrase[..phrase.len().max(2) - 1], ("typing", "true"))?.1,
        ]);
    }
    report("A phrase in 1,000 hours", first_ms, &times_ms, "under 50 ms");
    Ok(())
}

/// None is asked for twice, so each is encoded.
fn described(server: &Server, descriptions: &[String], contents: &Contents) -> Result<()> {
    let (_, first_ms) = search(server, "pictures", "first", ("limit", "100"))?;
    let (mut times_ms, mut found) = (Vec::new(), 0);
    for (description, planted) in descriptions.iter().zip(&contents.planted) {
        times_ms.push(search(server, "pictures", description, ("limit", "100"))?.1);
        let (page, _) = search(server, "pictures", description, ("limit", "1000"))?;
        let hits = page["moments"].as_array().context("there are no moments")?;
        let has = |hit: &Value, (clip, frame): (i64, u64)| {
            hit["id"] == clip
                && (hit["first_frame"].as_u64()..=hit["last_frame"].as_u64()).contains(&Some(frame))
        };
        found += planted.iter().filter(|&&it| hits.iter().any(|hit| has(hit, it))).count();
    }
    report(
        "A description among 1,800,000 vectors, with its encoding",
        first_ms,
        &times_ms,
        "under 300 ms",
    );
    let planted = contents.planted.iter().map(Vec::len).sum::<usize>();
    let share = format!("{:.1}%", 100.0 * found as f64 / planted as f64);
    row(
        "Moments that were made to fit, 0.005 to 0.05 above the cut-off",
        &share,
        "",
        &format!("{found} of {planted} found"),
        "",
    );
    Ok(())
}
