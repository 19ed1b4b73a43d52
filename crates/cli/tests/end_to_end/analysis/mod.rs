//! Analysing clips with the tiny models, and reading subtitles with none.

#![cfg(target_os = "linux")]

mod farm;
mod finding;
mod jobs;
mod pictures;
mod speech;
mod subtitles;

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use rushes_catalog::{Catalog, Word};
use serde_json::Value;

use crate::support::*;

const SAMPLE_RATE_HZ: f64 = 16_000.0;

/// Patterns for the arguments of the FFmpegs that give sound, the sound of a later stretch, and pictures.
const SOUND: &str = "*s16le*";
const LATER_SOUND: &str = "*-ss*s16le*";
const PICTURES: &str = "*rawvideo*";

/// An input for [`Bench::film`], whose colour changes every 2 s.
fn colours(fps: u32, seconds: u32) -> String {
    format!("-f lavfi -i color=red:s=32x18:r={fps}:d={seconds},hue=h=120*floor(t/2)")
}

impl Bench {
    fn analysing() -> Self {
        let bench = Self::new();
        rushes_synth::tiny_models(&bench.path("models")).unwrap();
        bench
    }

    fn open_catalog(&self, library: &str) -> Catalog {
        Catalog::open(&self.path(library).join("catalog.sqlite")).unwrap()
    }

    #[track_caller]
    fn id_in(&self, library: &str, name: &str) -> i64 {
        const SELECT: &str =
            "SELECT clip_id FROM locations WHERE CAST(path AS TEXT) LIKE '%' || ? AND state = 0";
        let catalog = rusqlite::Connection::open(self.path(library).join("catalog.sqlite"));
        catalog.unwrap().query_row(SELECT, [name], |row| row.get(0)).unwrap()
    }

    #[track_caller]
    fn id_of(&self, name: &str) -> i64 {
        self.id_in("library", name)
    }

    #[track_caller]
    fn words_of(&self, name: &str) -> Vec<Word> {
        let transcript = self.open_catalog("library").transcript(self.id_of(name)).unwrap();
        transcript.words.into_iter().map(|(word, _)| word).collect()
    }

    /// An input for [`Bench::film`]: one channel, with a voice at these times and silence between.
    fn voice_at(&self, times_s: &[Range<f64>], seconds: f64) -> String {
        let mut samples = vec![0; (seconds * SAMPLE_RATE_HZ) as usize];
        for time_s in times_s {
            let voice = rushes_synth::voice((time_s.end - time_s.start) as f32);
            samples[(time_s.start * SAMPLE_RATE_HZ) as usize..][..voice.len()]
                .copy_from_slice(&voice);
        }
        let name = format!("voice-{seconds}-{}.pcm", times_s[0].start);
        self.write(&name, &Vec::from_iter(samples.into_iter().flat_map(i16::to_le_bytes)));
        format!("-f s16le -ar {SAMPLE_RATE_HZ} -ac 1 -i {name}")
    }

    /// It has two stretches of each kind.
    fn long_clip(&self, relative: &str) {
        let voice = self.voice_at(&[1.0..2.5, 125.0..127.0], 128.0);
        self.film(relative, &format!("{} {voice} -g 2 -c:a pcm_mulaw", colours(1, 128)));
    }

    fn short_clip(&self, relative: &str, seconds: u32) {
        let voice = self.voice_at(&[0.5..1.5], 2.0);
        self.film(relative, &format!("{} {voice}", colours(5, seconds)));
    }

    fn results(&self) -> [Value; 2] {
        let words = "(SELECT hex(words) AS words FROM stretch_words ORDER BY stretch_id)";
        let moments = "first_frame, frame, last_frame, time_us, hex(vector)";
        [self.rows("words", words), self.rows(moments, "seen_moments")]
    }

    /// An FFmpeg that notes each of its calls, and then does as [`Bench::ffmpeg_that`] would.
    fn noting_ffmpeg(&self, cases: &[(&str, &str)]) -> PathBuf {
        let (calls, tool) = (self.write("calls", b""), self.ffmpeg_that(cases));
        let body =
            format!("echo \"$*\" >> '{}'; exec '{}' \"$@\"", calls.display(), tool.display());
        self.script("noting", &body)
    }

    fn calls_with(&self, part: &str) -> usize {
        fs::read_to_string(self.path("calls"))
            .unwrap()
            .lines()
            .filter(|it| it.contains(part))
            .count()
    }
}
