//! Sync by waveform on a generated day, and on one ten times as large.

use std::fs::{self, File};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rushes_synth::day::{DAY_FPS, Day, Speech, read_speech};
use serde_json::Value;

use crate::measure::watch;
use crate::row;
use crate::stock::Stock;

const TAKES: usize = 60;
const CLIPS: usize = 100;

pub(crate) fn sync(stock: &Stock, samples: Option<&Path>) -> Result<()> {
    let (speech, name) = match samples {
        Some(samples) => (real_speech(&samples.join("speech"))?, "real speech"),
        None => (Speech::Synthetic, "made-up speech"),
    };
    let mut times_s = Vec::new();
    for scale in [1, 10] {
        let day = Day::new(1, scale * TAKES, scale * CLIPS, speech.clone());
        let (folder, lines) = (stock.fresh("day"), stock.folder().join("pairs.jsonl"));
        rushes_runtime::block_on(2, day.write(&folder, "ffmpeg".as_ref()))??;

        let started = Instant::now();
        let peaks = watch(stock.rushes("sync day --json").stdout(File::create(&lines)?).spawn()?)?;
        let time_s = *times_s.push_mut(started.elapsed().as_secs_f64());
        let Score { wrong, found, worst_frames } = score(&day, &fs::read_to_string(lines)?)?;
        let related = (0..day.clips).filter_map(|clip| day.truth(clip)).count();
        row(
            &format!("Sync {} clips with {} takes of {name}", day.clips, day.takes),
            &format!("{time_s:.1} s, {:.0} MB, or {:.0} with FFmpeg", peaks.own_mb, peaks.total_mb),
            "",
            &format!(
                "{wrong} wrong; {found} of {related} found, {:.1}%; at most {worst_frames:.3} frames out",
                100.0 * found as f64 / related as f64
            ),
            "none wrong; 95%; half a frame",
        );
    }
    row(
        "Sync ten times the day",
        "",
        "",
        &format!("{:.1}× the time", times_s[1] / times_s[0]),
        "15×",
    );
    Ok(())
}

fn real_speech(folder: &Path) -> Result<Speech> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = Vec::from_iter(entries.flatten().map(|it| it.path()));
    files.retain(|it| it.extension().is_some_and(|it| it != "TextGrid"));
    files.sort();
    Ok(Speech::Varied(rushes_runtime::block_on(2, read_speech(&files, "ffmpeg".as_ref()))??))
}

#[derive(Default)]
struct Score {
    /// Paired with another take, or with its own but half a frame out.
    wrong: usize,
    found: usize,
    worst_frames: f64,
}

fn score(day: &Day, lines: &str) -> Result<Score> {
    let lines = lines.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    ensure!(lines.len() == day.clips, "{} lines for {} clips", lines.len(), day.clips);
    let names =
        |path: &Value, file: &Path| path.as_str().is_some_and(|it| Path::new(it).ends_with(file));
    let mut score = Score::default();
    for clip in 0..day.clips {
        let path = Day::clip_path(clip);
        let line =
            lines.iter().find(|it| names(&it["path"], &path)).context("a clip has no line")?;
        let truth = day.truth(clip).filter(|it| names(&line["sound"], &Day::take_path(it.take)));
        let error_s = truth.zip(line["offset_s"].as_f64()).map(|(truth, it)| it - truth.offset_s);
        let error_frames = error_s.map(|it| it.abs() * f64::from(DAY_FPS));
        score.worst_frames = score.worst_frames.max(error_frames.unwrap_or(0.0));
        match error_frames {
            Some(..=0.5) => score.found += 1,
            _ => score.wrong += usize::from(!line["sound"].is_null()),
        }
    }
    Ok(score)
}
