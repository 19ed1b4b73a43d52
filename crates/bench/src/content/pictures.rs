//! Finding described subjects, and the time that one picture takes.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use rushes_analysis::helper::{self, Reply, Role};

use super::samples::Samples;
use super::{json_lines, peer, rushes_again, share};
use crate::measure::{percentile, run};
use crate::row;
use crate::stock::Stock;

const ROUNDS: usize = 21;

pub(super) fn finding(stock: &Stock, samples: &Samples) -> Result<()> {
    let folder = stock.fresh("subjects");
    fs::create_dir(&folder)?;
    for (number, subject) in samples.subjects.iter().enumerate() {
        let film = format!(
            "-t 4 -an -vf scale=1280:-2,fps=25 -pix_fmt yuv420p -preset veryfast subjects/{number}.mp4"
        );
        let mut ffmpeg = stock.command("ffmpeg", "-stream_loop -1 -i");
        run(ffmpeg.arg(&subject.file).args(film.split(' ')))?;
    }
    run(&mut stock.rushes("analyse subjects"))?;

    let first = |text: &str| {
        let found =
            json_lines(rushes_again(stock, "find --in pictures --limit 1 --json").arg(text))?;
        anyhow::Ok(
            found
                .first()
                .and_then(|it| Path::new(it["path"].as_str()?).file_stem()?.to_str()?.parse().ok()),
        )
    };
    let count = samples.subjects.len();
    let texts = samples.subjects.iter().map(|it| (&it.sentence, &it.keyword));
    let (sentences, keywords): (Vec<_>, Vec<_>) = texts.unzip();
    for (form, texts) in [("sentence", sentences), ("keyword", keywords)] {
        let firsts = texts.into_iter().map(|text| first(text)).collect::<Result<Vec<_>>>()?;
        let right = (0..count).filter(|&number| firsts[number] == Some(number)).count();
        row(
            &format!("Subjects that a {form} finds first"),
            &share(right, count),
            "",
            "",
            "at least 95%",
        );
    }
    let found = samples.absent.iter().map(|text| first(text)).collect::<Result<Vec<_>>>()?;
    let wrong = share(found.iter().flatten().count(), found.len());
    row("Absent subjects that find anything", &wrong, "", "", "at most 5%");
    Ok(())
}

/// A process that answers each request with a line.
struct Encoder(Child, BufReader<ChildStdout>);

impl Encoder {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("no pipe")?);
        Ok(Self(child, answers))
    }

    fn ask(&mut self, request: &[u8]) -> Result<String> {
        self.0.stdin.as_mut().context("no pipe")?.write_all(request)?;
        Ok((&mut self.1).lines().next().context("an encoder has ended")??)
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

pub(super) fn speed(stock: &Stock, samples: &Samples) -> Result<()> {
    let squash = "-frames:v 1 -s 224x224 -pix_fmt rgb24 -f rawvideo picture.rgb";
    run(stock.command("ffmpeg", "-y -i").arg(&samples.subjects[0].file).args(squash.split(' ')))?;
    let rgb = fs::read(stock.folder().join("picture.rgb"))?;
    let request = [&(rgb.len() as u32).to_le_bytes()[..], &rgb].concat();

    let models = json_lines(&mut rushes_again(stock, "models --json"))?;
    let model = Path::new(models[0]["folder"].as_str().context("no folder")?)
        .join(Role::Pictures.kind().file_name());
    let line = format!("{} {} 1", helper::ARGUMENT, Role::Pictures.name());
    let mut ours = Encoder::start(stock.command(stock.program(), &line).arg(model))?;
    let mut theirs = Encoder::start(&mut peer(stock, "picture picture.rgb"))?;
    let (_loaded, in_floats): (_, Vec<f32>) =
        (ours.ask(&[])?, serde_json::from_str(&theirs.ask(&[])?)?);

    let Reply::Vector(vector) = serde_json::from_str(&ours.ask(&request)?)? else {
        bail!("no vector")
    };
    let cosine: f32 = vector.iter().zip(in_floats).map(|(a, b)| a * b).sum();
    row(
        "A picture's vector, against ONNX Runtime's in floats",
        &format!("cosine {cosine:.4}"),
        "",
        "",
        "",
    );

    let round = |_| {
        let started = Instant::now();
        ours.ask(&request)?;
        Ok((started.elapsed().as_secs_f64(), theirs.ask(b"\n")?.parse::<f64>()?))
    };
    let times: (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).collect::<Result<_>>()?;
    let [ours_ms, peer_ms] = <[_; 2]>::from(times).map(|times| 1000.0 * percentile(times, 0.5));
    let (peer, ratio) =
        (format!("ONNX Runtime: {peer_ms:.0} ms"), format!("{:.2}x as long", ours_ms / peer_ms));
    row(
        "A picture, with 8-bit weights",
        &format!("{ours_ms:.0} ms"),
        &peer,
        &ratio,
        "at most 1.35x",
    );
    Ok(())
}
