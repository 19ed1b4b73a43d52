//! After any corrections, undos, redos and scans, each clip is listed, found and sorted by the values
//! that a plain model gives it, and `original` has its header's wherever those differ.
//!
//! `RUSHES_SEEDS` says how many seeds run, and `RUSHES_FIRST_SEED` where they start.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const STEPS: usize = 30;
const DAY_S: i64 = 86_400;

/// Each clip's rate, whether it is drop-frame, and what its header says.
const CLIPS: [(&str, i64, bool, Labels); 3] = [
    ("25", 25, false, Labels { reel: Some("R0"), frame: Some(2_159_990), hour: Some(240) }),
    ("30000/1001", 30, true, Labels { reel: None, frame: Some(1790), hour: Some(263) }),
    ("24000/1001", 24, false, Labels { reel: None, frame: None, hour: None }),
];

#[derive(Clone, Copy, PartialEq)]
struct Labels {
    reel: Option<&'static str>,
    /// Since midnight.
    frame: Option<i64>,
    /// Since the start of March 2024, in UTC.
    hour: Option<i64>,
}

/// Every label of a day, by counting and skipping.
fn day_of_labels(fps: i64, is_drop_frame: bool) -> Vec<[u8; 4]> {
    let all = (0..DAY_S).flat_map(|s| (0..fps).map(move |f| [s / 3600, s / 60 % 60, s % 60, f]));
    let is_kept = |[_, m, s, f]: &[i64; 4]| !(is_drop_frame && m % 10 > 0 && *s == 0 && *f < 2);
    all.filter(is_kept).map(|[h, m, s, f]| [h as u8, m as u8, s as u8, f as u8]).collect()
}

struct Model {
    days: [Vec<[u8; 4]>; 3],
    history: Vec<[Labels; 3]>,
    /// Which of those is in force.
    at: usize,
}

impl Model {
    fn describe(&self, clip: usize, labels: Labels) -> Value {
        let timecode = labels.frame.map(|frame| {
            let [h, m, s, f] = self.days[clip][frame as usize];
            format!("{h:02}:{m:02}:{s:02}{}{f:02}", if CLIPS[clip].2 { ';' } else { ':' })
        });
        let created =
            labels.hour.map(|it| format!("2024-03-{:02}T{:02}:00:00Z", it / 24 + 1, it % 24));
        json!({"reel": labels.reel, "timecode": timecode, "created": created})
    }

    /// Makes one random correction to some clips. Gives its flags, and whether a clip refuses it.
    fn correct(&mut self, clips: &[usize], below: &mut impl FnMut(i64) -> i64) -> (String, bool) {
        let (reel, frames, hours) =
            (["R0", "R1", "R2"][below(3) as usize], below(41) - 20, below(9) - 4);
        let label =
            [23 * below(2), below(2), 0, [0, 1, 2, 24, 29][below(5) as usize]].map(|it| it as u8);
        let (kind, mut next, mut is_refused) = (below(7), self.history[self.at], false);
        for &clip in clips {
            let (now, day) = (next[clip], &self.days[clip]);
            let shifted = |frame: i64| (frame + frames).rem_euclid(day.len() as i64);
            let new = match kind {
                0 => Some(Labels { reel: Some(reel), ..now }),
                1 => day
                    .binary_search(&label)
                    .ok()
                    .map(|at| Labels { frame: Some(at as i64), ..now }),
                2 => {
                    now.frame.map(|it| Labels { frame: Some(shifted(it)), reel: Some(reel), ..now })
                }
                3 => Some(Labels { hour: Some(240), ..now }),
                4 => now.hour.map(|hour| Labels { hour: Some(hour + hours), ..now }),
                5 => Some(Labels { frame: CLIPS[clip].3.frame, ..now }),
                _ => Some(CLIPS[clip].3),
            };
            is_refused |= new.is_none();
            next[clip] = new.unwrap_or(now);
        }
        if next != self.history[self.at] {
            self.at += 1;
            self.history.splice(self.at.., [next]);
        }
        let flags = match kind {
            0 => format!("--reel {reel}"),
            1 => format!("--timecode {}", label.map(|it| it.to_string()).join(":")),
            2 => format!("--timecode {frames:+} --reel {reel}"),
            3 => "--date 2024-03-11T00:00Z".into(),
            4 => format!("--date {hours:+}h"),
            5 => "--reset timecode".into(),
            _ => "--reset".into(),
        };
        (flags, is_refused)
    }

    fn check(&self, bench: &Bench, story: &str) {
        let now = self.history[self.at];
        let listed = bench.ok("list --json --sort timecode").json();
        let timecodes =
            listed.iter().filter_map(|clip| Some(clip["timecode"].as_str()?.replace(';', ":")));
        assert!(listed.len() == CLIPS.len() && timecodes.is_sorted(), "{story}");
        for clip in listed {
            let at =
                (0..3).find(|at| bench.relative(&clip["path"]) == format!("{at}.mov")).unwrap();
            let (own, mut expected) = (CLIPS[at].3, self.describe(at, now[at]));
            expected["original"] = json!((own != now[at]).then(|| self.describe(at, own)));
            for (key, value) in expected.as_object().unwrap() {
                assert_eq!(&clip[key], value, "{key} of clip {at} after{story}");
            }
        }
        let finds = |query: &str, test: &dyn Fn(usize) -> bool| {
            let expected = (0..3).filter(|&at| test(at)).map(|at| format!("{at}.mov"));
            assert_eq!(bench.found(query), Vec::from_iter(expected), "{query} after{story}");
        };
        finds("is:corrected has:timecode", &|at| now[at] != CLIPS[at].3 && now[at].frame.is_some());
        finds("-reel:r0 date:2024-03-11", &|at| {
            now[at].reel != Some("R0") && now[at].hour.is_some_and(|hour| hour / 24 == 10)
        });
    }
}

#[test]
fn corrections_agree_with_a_plain_model() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, seeds): (u32, u32) = (setting("RUSHES_FIRST_SEED", 0), setting("RUSHES_SEEDS", 1));
    let days = CLIPS.map(|(_, fps, is_drop_frame, _)| day_of_labels(fps, is_drop_frame));
    let (mut model, bench) = (Model { days, history: Vec::new(), at: 0 }, Bench::new());
    for (at, (rate, .., labels)) in CLIPS.into_iter().enumerate() {
        let (own, mut options) =
            (model.describe(at, labels), format!("-f lavfi -i color=r={rate}:d=0.1"));
        for (key, option) in [
            ("reel", "-metadata:s:v reel_name="),
            ("timecode", "-timecode "),
            ("created", "-metadata creation_time="),
        ] {
            options.extend(own[key].as_str().map(|value| format!(" {option}{value}")));
        }
        bench.film(&format!("{at}.mov"), &options);
    }
    for seed in first..first + seeds {
        let _ = fs::remove_dir_all(bench.path("library"));
        bench.ok("scan . --no-thumbnails");
        // Writes leave the last 64 stale blocks unpacked, so with these the clips' own is stored.
        for number in 1..=64 {
            bench.catalog().execute("INSERT INTO stale_blocks VALUES (?)", [number]).unwrap();
        }
        (model.history, model.at) = (vec![CLIPS.map(|it| it.3)], 0);
        let (mut random, mut story) = (seed, format!(" seed {seed}"));
        let mut below = |limit: i64| {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            i64::from(random >> 16) % limit
        };
        for _ in 0..STEPS {
            let (line, fails) = match below(10) {
                0 | 1 => ("undo".into(), model.at.checked_sub(1).map(|at| model.at = at).is_none()),
                2 => {
                    let is_last = model.at + 1 == model.history.len();
                    model.at += usize::from(!is_last);
                    ("redo".into(), is_last)
                }
                3 => ("scan --reread --no-thumbnails".into(), false),
                _ => {
                    let bits = below(7) + 1;
                    let clips = Vec::from_iter((0..3).filter(|at| bits >> at & 1 == 1));
                    let (flags, is_refused) = model.correct(&clips, &mut below);
                    let paths = String::from_iter(clips.iter().map(|at| format!("{at}.mov ")));
                    (format!("correct {paths}{flags}"), is_refused)
                }
            };
            story.extend(["\n", &line]);
            let run = bench.run(&line);
            assert_eq!(run.code, Some(fails.into()), "{}{story}", run.stderr);
            model.check(&bench, &story);
        }
        assert_eq!(bench.rows("number", "index_blocks"), json!([[0]]));
    }
}
