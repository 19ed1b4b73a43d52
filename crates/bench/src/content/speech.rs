//! Word errors, word times, and the time that transcribing takes.

use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result};

use super::samples::Samples;
use super::{json_lines, peer, rushes_again, share};
use crate::measure::{percentile, run};
use crate::row;
use crate::stock::Stock;

/// FFmpeg's input of what [`join`] writes.
pub(super) const JOINED: &str = "-f s16le -ar 16000 -ac 1 -i joined.pcm";
/// Its options for giving a sound input a picture, as a camera would record it.
const AS_A_CLIP: &str = "-f lavfi -i color=s=64x36 -shortest -ar 48000 -c:a pcm_s16le";

/// Without capitals or punctuation.
fn words_of(text: &str) -> Vec<String> {
    let words =
        text.split(|it: char| !it.is_alphanumeric() && it != '\'').filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The fewest changes that make one list of the other, and the pairs of places that they leave alone.
fn align(right: &[String], heard: &[String]) -> (usize, Vec<(usize, usize)>) {
    let mut costs = vec![Vec::from_iter(0..=heard.len())];
    for (at, word) in right.iter().enumerate() {
        let mut row = vec![at + 1];
        for (place, other) in heard.iter().enumerate() {
            let changed = costs[at][place] + usize::from(word != other);
            row.push(changed.min(costs[at][place + 1] + 1).min(row[place] + 1));
        }
        costs.push(row);
    }
    let (mut at, mut place, mut pairs) = (right.len(), heard.len(), Vec::new());
    while at > 0 && place > 0 {
        let is_same = right[at - 1] == heard[place - 1];
        if costs[at][place] == costs[at - 1][place - 1] + usize::from(!is_same) {
            (at, place) = (at - 1, place - 1);
            pairs.extend(is_same.then_some((at, place)));
        } else if costs[at][place] == costs[at - 1][place] + 1 {
            at -= 1;
        } else {
            place -= 1;
        }
    }
    (costs[right.len()][heard.len()], pairs)
}

/// Each word of a clip that has been analysed, and its start.
fn transcript(stock: &Stock, clip: &str) -> Result<(Vec<String>, Vec<f64>)> {
    let lines = json_lines(&mut rushes_again(stock, &format!("transcript --json {clip}")))?;
    let timed = lines.iter().flat_map(|line| {
        let start_s = line["start_s"].as_f64().unwrap_or(f64::NAN);
        words_of(line["word"].as_str().unwrap_or_default())
            .into_iter()
            .map(move |word| (word, start_s))
    });
    Ok(timed.unzip())
}

pub(super) fn accuracy(stock: &Stock, samples: &Samples) -> Result<()> {
    fs::create_dir(stock.fresh("speech"))?;
    for (number, recording) in samples.english.iter().enumerate() {
        let output = format!("{AS_A_CLIP} speech/{number}.mov");
        run(stock.command("ffmpeg", "-i").arg(&recording.file).args(output.split(' ')))?;
    }
    run(&mut stock.rushes("analyse --only speech speech"))?;
    let (mut errors, mut words, mut offsets_s) = (0, 0, Vec::new());
    for (number, recording) in samples.english.iter().enumerate() {
        let ((heard, starts_s), right) =
            (transcript(stock, &format!("speech/{number}.mov"))?, words_of(&recording.text));
        (errors, words) = (errors + align(&right, &heard).0, words + right.len());
        let (timed, right_starts_s): (Vec<_>, Vec<_>) =
            recording.timed_words().into_iter().flatten().unzip();
        offsets_s.extend(
            align(&timed, &heard)
                .1
                .into_iter()
                .map(|(a, b)| (right_starts_s[a] - starts_s[b]).abs()),
        );
    }
    row("Word errors in English", &share(errors, words), "", "", "under 8%");
    let work = format!("Error of a word's start, median of {}", offsets_s.len());
    let [median_s, worst_s] = [0.5, 0.95].map(|share| percentile(offsets_s.clone(), share));
    row(
        &work,
        &format!("{median_s:.2} s; {worst_s:.2} s at the 95th percentile"),
        "",
        "",
        "under 0.15 s",
    );
    Ok(())
}

/// Writes all the English end to end, and gives its length in seconds.
pub(super) fn join(stock: &Stock, samples: &Samples) -> Result<f64> {
    let mut pcm = Vec::new();
    for recording in &samples.english {
        let mut ffmpeg = stock.command("ffmpeg", "-i");
        ffmpeg.arg(&recording.file).args("-ar 16000 -ac 1 -f s16le -".split(' '));
        pcm.append(&mut ffmpeg.stdout(Stdio::piped()).output()?.stdout);
    }
    fs::write(stock.folder().join("joined.pcm"), &pcm)?;
    Ok(pcm.len() as f64 / 32_000.0)
}

pub(super) fn speed(stock: &Stock, samples: &Samples) -> Result<()> {
    let length_s = join(stock, samples)?;
    run(&mut stock.command("ffmpeg", &format!("-y {JOINED} {AS_A_CLIP} joined.mov")))?;
    let (mut ours_s, mut peer_s, mut peer_text) = (Vec::new(), Vec::new(), String::new());
    for _ in 0..3 {
        stock.fresh("library");
        let mut on_one_core = stock.command("taskset", "-c 0");
        on_one_core
            .arg(stock.program())
            .args("--library library analyse --only speech joined.mov".split(' '));
        ours_s.push(run(&mut on_one_core)?);
        let answer =
            json_lines(&mut peer(stock, "speech joined.pcm"))?.pop().context("no answer")?;
        peer_s.extend(answer["seconds"].as_f64());
        peer_text = answer["text"].as_str().unwrap_or_default().into();
    }
    let [ours_s, peer_s] = [ours_s, peer_s].map(|times| percentile(times, 0.5));
    let (peer, ratio) =
        (format!("faster-whisper base: {peer_s:.1} s"), format!("{:.2}x as long", ours_s / peer_s));
    row(
        &format!("Transcribing {length_s:.0} s of speech"),
        &format!("{ours_s:.1} s"),
        &peer,
        &ratio,
        "no slower",
    );

    let right = Vec::from_iter(samples.english.iter().flat_map(|it| words_of(&it.text)));
    let [ours, theirs] = [transcript(stock, "joined.mov")?.0, words_of(&peer_text)]
        .map(|heard| share(align(&right, &heard).0, right.len()));
    row("Word errors in that", &ours, &theirs, "", "");
    Ok(())
}
