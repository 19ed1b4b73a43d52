//! Frame N is the Nth picture of a full decode: by command, by API, in a filmstrip, in a preview and
//! in a proxy, under FFmpeg 5.1 and 9.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};

use rushes_synth::shared;
use serde_json::Value;

use crate::support::app::{App, count};
use crate::support::numbered::*;
use crate::support::*;

const HEVC: &str = "-c:v libx265 -x265-params keyint=26:bframes=3:scenecut=0:log-level=none";
const MPEG2: &str = "-c:v mpeg2video -g 12 -bf 2 -sc_threshold 1000000000";
const MPEG4: &str = "-an -c:v mpeg4 -g 12 -bf 2 -sc_threshold 1000000000";
/// Half the rate from frame 50 on.
const SLOWING: &str = "-vf setpts=PTS+max(N-50\\,0)/25/TB -fps_mode passthrough";

/// A bench with `source.nut`, from which `film` makes clips in `clips`.
fn studio() -> Bench {
    let (bench, picture) = (Bench::new(), numbered("25", 160, "160:96"));
    bench.film(
        "source.nut",
        &format!("{picture} -f lavfi -i sine=d=6.4:r=48000 -c:v rawvideo -c:a pcm_s16le"),
    );
    bench
}

fn film(bench: &Bench, clips: &[(&str, &str, &str)]) {
    for (name, codec, options) in clips {
        bench.film(&format!("clips/{name}"), &format!("-i source.nut {codec} {options}"));
    }
}

#[test]
fn in_movies_with_edit_lists_fragments_and_changing_rates() {
    let bench = studio();
    film(
        &bench,
        &[
            ("closed.mp4", CLOSED_GROUPS, ""),
            ("open.mp4", OPEN_GROUPS, ""),
            ("hevc.mp4", HEVC, ""),
            ("mpeg2.mov", MPEG2, ""),
            ("mpeg4.3gp", MPEG4, ""),
            ("prores.mov", "-c:v prores", ""),
            ("slowing.mp4", OPEN_GROUPS, SLOWING),
            ("no-edits.mp4", OPEN_GROUPS, "-use_editlist 0"),
            ("negative.mp4", OPEN_GROUPS, "-use_editlist 0 -movflags negative_cts_offsets"),
            ("fragments.mp4", OPEN_GROUPS, "-movflags frag_keyframe"),
            ("fragments-edited.mp4", OPEN_GROUPS, "-movflags frag_keyframe+empty_moov+delay_moov"),
            (
                "fragments-negative.mp4",
                OPEN_GROUPS,
                "-movflags frag_keyframe+empty_moov+negative_cts_offsets",
            ),
        ],
    );
    bench.film("clips/trimmed.mp4", "-ss 1.32 -i clips/open.mp4 -c copy");
    // An empty edit and then the picture.
    bench.film(
        "late.mp4",
        "-itsoffset 1 -i clips/closed.mp4 -i source.nut -map 0:v -map 1:a -c:v copy",
    );
    fs::copy(bench.path("late.mp4"), bench.path("clips/late.mp4")).unwrap();
    // The same two edits, made to show frames 30 to 69 and 90 to 149.
    let edits = [1600, 32 * 512, 1 << 16, 2400, 92 * 512, 1 << 16].map(u32::to_be_bytes);
    bench.patch("late.mp4", b"elst", 12, edits.as_flattened());
    fs::rename(bench.path("late.mp4"), bench.path("clips/cut.mp4")).unwrap();
    check_numbered_clips(&bench);
}

#[test]
fn across_the_chapters_of_a_take() {
    let bench = studio();
    for (chapter, start_s) in [(1, 0.0), (2, 2.4), (3, 5.6)] {
        let length = if chapter == 1 { "-t 2.4" } else { "-t 3.2" };
        bench.film(
            &format!("clips/GX0{chapter}0001.MP4"),
            &format!("-ss {start_s} -i source.nut {length} {OPEN_GROUPS}"),
        );
    }
    check_each(&bench, &each_ffmpeg(), |subject, ways| {
        let proxy = ways.iter().find(|it| it.way == "proxy").unwrap();
        assert_eq!(times_in(&proxy.file)[0], 0.0);
        check_numbers(subject, ways, &Vec::from_iter(0..160))
    });
}

#[test]
fn in_streams_that_are_cut_joined_or_wrap_round() {
    let bench = studio();
    film(
        &bench,
        &[
            ("closed.ts", CLOSED_GROUPS, ""),
            ("open.m2ts", OPEN_GROUPS, "-flags +ildct+ilme -top 1 -c:a ac3"),
            ("hevc.ts", HEVC, ""),
            ("mpeg2.ts", MPEG2, ""),
            ("slowing.ts", OPEN_GROUPS, SLOWING),
            ("wrapping.ts", OPEN_GROUPS, "-output_ts_offset 95439"),
            ("mpeg1.mpg", "-c:v mpeg1video -bf 2", ""),
            ("mpeg2.vob", MPEG2, ""),
            ("h264.mpg", OPEN_GROUPS, ""),
            ("bare-mpeg2.m2v", MPEG2, "-an"),
            ("bare-mpeg4.m4v", MPEG4, "-f m4v"),
            ("bare-h264.m4v", OPEN_GROUPS, "-an -f h264"),
        ],
    );
    let read = |name: &str| fs::read(bench.path(format!("clips/{name}"))).unwrap();
    for name in ["wrapping.ts", "hevc.ts", "mpeg2.ts"] {
        bench.write(format!("clips/cut-{name}"), &read(name)[100 * 188..]);
    }
    bench.write("clips/joined.ts", &read("closed.ts").repeat(2));
    check_numbered_clips(&bench);
}

#[test]
fn in_every_other_container() {
    let (bench, pcm) = (studio(), "-c:a pcm_s16le");
    film(
        &bench,
        &[
            ("closed.mxf", CLOSED_GROUPS, pcm),
            ("open.mxf", OPEN_GROUPS, pcm),
            ("mpeg2.mxf", MPEG2, pcm),
            ("intra.mxf", "-c:v mpeg2video -g 1", pcm),
            ("dnxhr.mxf", "-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p -s 320x128", pcm),
            ("open.mkv", OPEN_GROUPS, ""),
            ("slowing.mkv", HEVC, SLOWING),
            ("vp8.webm", "-c:v libvpx -g 25 -deadline realtime", ""),
            ("vp9.ivf", "-c:v libvpx-vp9 -g 25 -deadline realtime", "-an"),
            ("open.avi", OPEN_GROUPS, pcm),
            ("mpeg4.avi", MPEG4, ""),
            ("mjpeg.avi", "-c:v mjpeg", pcm),
            ("open.asf", OPEN_GROUPS, ""),
            ("wmv.wmv", "-c:v wmv2", ""),
            ("open.flv", OPEN_GROUPS, "-c:a aac"),
            ("open.nut", OPEN_GROUPS, pcm),
            ("mpeg2.wtv", MPEG2, ""),
            ("mpeg2.gxf", MPEG2, "-s 720x576"),
            ("dv.dv", "-s 720x576", "-ac 2"),
            ("theora.ogv", "-c:v libtheora -g 25", ""),
            ("real.rm", "-c:v rv20 -g 25", "-an"),
            ("plain.y4m", "", "-an"),
        ],
    );
    check_numbered_clips(&bench);
}

/// Frames as some way gave them.
struct Pictures {
    way: &'static str,
    /// Which they should be.
    frames: Vec<usize>,
    file: PathBuf,
}

/// One clip in a running app, under one FFmpeg.
struct Subject<'a> {
    bench: &'a Bench,
    ffmpeg: &'a Path,
    app: &'a App,
    clip: Value,
    /// When the API says that each frame starts.
    times_s: Vec<f64>,
}

impl<'a> Subject<'a> {
    fn new(bench: &'a Bench, ffmpeg: &'a Path, app: &'a App, clip: Value) -> Self {
        let timeline = app.get(&format!("clips/{}/timeline?index=1000000", clip["id"]));
        let time_s = |frame: u64| match timeline["times_us"][frame as usize].as_f64() {
            Some(time_us) => time_us / 1e6,
            None => frame as f64 / number(&clip["frame_rate"]),
        };
        let times_s = (0..count(&timeline, "frames")).map(time_s).collect();
        Self { bench, ffmpeg, app, clip, times_s }
    }

    fn path(&self) -> &Path {
        path_of(&self.clip["path"])
    }

    fn get(&self, route: &str) -> Vec<u8> {
        self.app.bytes_with(&format!("clips/{}/{route}", self.clip["id"]), "content-type").0
    }

    fn jpegs(&self, way: &'static str, jpegs: Vec<(usize, Vec<u8>)>) -> Pictures {
        let (frames, jpegs): (_, Vec<_>) = jpegs.into_iter().unzip();
        let file = self.bench.write(format!("{} {way}.mjpeg", self.clip["id"]), &jpegs.concat());
        Pictures { way, frames, file }
    }

    fn stills(&self) -> [Pictures; 3] {
        let (middle, last) = (self.times_s.len() * 2 / 3, self.times_s.len() - 1);
        let by_command = |frame: usize| {
            let line = format!("frame --index {frame} --width 160 -o still.jpg");
            Run::of(self.bench.command_with(self.ffmpeg, &line).arg(self.path())).exits(0);
            (frame, fs::read(self.bench.path("still.jpg")).unwrap())
        };
        let by_api = |frame: usize| (frame, self.get(&format!("frame?index={frame}&width=160")));
        let walk = [0, last, middle, middle + 1, middle.saturating_sub(1)];
        let jumps = [middle, 1.min(last), last].into_iter().take(if is_thorough() { 3 } else { 1 });
        [
            self.jpegs("command", jumps.map(by_command).collect()),
            self.jpegs("API", walk.map(|frame| by_api(frame.min(last))).into()),
            self.jpegs("filmstrip", self.app.filmstrip(&self.clip["id"]).unwrap()),
        ]
    }

    /// The end of the clip, with the frame that a player takes each picture for.
    fn preview(&self, way: &'static str) -> Pictures {
        let first = self.times_s.len().saturating_sub(29);
        let movie = self.get(&format!("preview?index={first}"));
        let file = self.bench.write(format!("{} {way}.mp4", self.clip["id"]), &movie);
        let showing = |time_s: f64| {
            self.times_s.partition_point(|&it| it <= self.times_s[first] + time_s + 0.002) - 1
        };
        let frames = Vec::from_iter(times_in(&file).into_iter().map(showing));
        // What is too quick for a screen loses frames.
        let is_whole = frames[0] == first && frames[frames.len() - 1] + 4 > self.times_s.len();
        assert!(is_whole, "the {way} of {:?} has {frames:?}", self.path());
        Pictures { way, frames, file }
    }

    /// It must also keep each frame's time. At a join, FFmpeg goes by whichever stream is first.
    fn proxy(&self) -> Result<Pictures, String> {
        let clip = self.app.get(&format!("clips/{}", self.clip["id"]));
        let file = PathBuf::from(clip["proxy"].as_str().ok_or("it has no proxy")?);
        let own_s = times_in(&file);
        let is_off = |(own, time): &(&f64, &f64)| (*own - own_s[0] - *time).abs() > 0.002;
        match own_s.iter().zip(&self.times_s).find(is_off) {
            Some((own_s, time_s)) if !self.path().ends_with("joined.ts") => {
                Err(format!("its proxy has {own_s} s for {time_s} s"))
            }
            _ => Ok(Pictures { way: "proxy", frames: (0..self.times_s.len()).collect(), file }),
        }
    }
}

/// Gets the frames of each clip in `clips` in every way. `check` compares them with a full decode, and
/// gives the faults.
fn check_each(
    bench: &Bench,
    ffmpegs: &[PathBuf],
    check: impl Fn(&Subject<'_>, &[Pictures]) -> Vec<String>,
) {
    let mut faults = Vec::new();
    for ffmpeg in ffmpegs {
        let _ = fs::remove_dir_all(bench.path("library"));
        bench.run_with(ffmpeg, "scan --filmstrips clips").exits(0);
        let app = &App::start(&mut bench.command_with(ffmpeg, "serve"));
        let clips =
            bench.list("status:online").into_iter().filter(|it| it["thumbnail"].is_string());
        let take = |clip| {
            let subject = Subject::new(bench, ffmpeg, app, clip);
            let ways =
                Vec::from_iter(subject.stills().into_iter().chain([subject.preview("preview")]));
            (subject, ways)
        };
        // A preview comes from the proxy once there is one.
        let subjects = Vec::from_iter(clips.map(take));
        let refusals = bench.run_with(ffmpeg, "proxy --size 320 --preset prores").stderr;
        for (subject, mut ways) in subjects {
            let found = match subject.proxy() {
                Ok(proxy) => {
                    // Proxies are all of one kind, so a few of their previews stand for the rest.
                    let previews = is_thorough() || count(&subject.clip, "id") % 4 == 1;
                    ways.push(proxy);
                    ways.extend(previews.then(|| subject.preview("preview of the proxy")));
                    check(&subject, &ways)
                }
                Err(fault) => {
                    let reasons =
                        refusals.lines().filter(|it| it.contains(subject.path().to_str().unwrap()));
                    vec![format!("{fault} {}", String::from_iter(reasons))]
                }
            };
            faults.extend(found.iter().map(|it| format!("{ffmpeg:?}, {:?}: {it}", subject.path())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// `numbers` are those of a full decode.
fn check_numbers(subject: &Subject<'_>, ways: &[Pictures], numbers: &[usize]) -> Vec<String> {
    if numbers.len() < 80 || subject.times_s.len() != numbers.len() {
        return vec![format!("{} frames, and not {}", subject.times_s.len(), numbers.len())];
    }
    let fault = |(Pictures { way, frames, .. }, found): (&Pictures, Vec<usize>)| {
        let expected = Vec::from_iter(frames.iter().map(|&frame| numbers[frame]));
        (found != expected || found.len() < if *way == "command" { 1 } else { 3 })
            .then(|| format!("by {way}, {found:?} for {expected:?}"))
    };
    ways.iter().zip(numbers_in_each("ffmpeg".as_ref(), &files_of(ways))).filter_map(fault).collect()
}

fn files_of(ways: &[Pictures]) -> Vec<&Path> {
    ways.iter().map(|it| &*it.file).collect()
}

/// Each FFmpeg, with a bench that has in `clips` its share of one in `step` of the folder's files.
fn benches_in_turn(folder: &Path, step: usize) -> Vec<(PathBuf, Bench)> {
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    files.sort();
    let files = Vec::from_iter(files.into_iter().step_by(step));
    let fill = |(ffmpeg, files): (PathBuf, Vec<&PathBuf>)| {
        let bench = Bench::new();
        for file in files {
            fs::copy(file, bench.path(Path::new("clips").join(file.file_name().unwrap()))).unwrap();
        }
        (ffmpeg, bench)
    };
    ffmpegs_in_turn(&files).into_iter().map(fill).collect()
}

fn check_numbered_clips(studio: &Bench) {
    for (ffmpeg, bench) in benches_in_turn(&studio.path("clips"), 1) {
        check_each(&bench, &[ffmpeg], |subject, ways| {
            check_numbers(subject, ways, &numbers_in(subject.ffmpeg, subject.path()))
        });
        let clips = bench.list("status:online");
        assert_eq!(
            clips.iter().filter(|it| it["thumbnail"].is_string()).count(),
            bench.files_in("clips").len()
        );
    }
}

#[test]
fn in_files_from_cameras_phones_and_editors() {
    let Some(footage) = shared("footage") else { return };
    for (ffmpeg, bench) in benches_in_turn(&footage, if is_thorough() { 1 } else { 5 }) {
        check_real_clips(&bench, ffmpeg);
    }
}

/// Real frames have no numbers, so each must be as like its own frame of the full decode as any other.
fn check_real_clips(bench: &Bench, ffmpeg: PathBuf) {
    const PIXELS: usize = 48 * 48;
    check_each(bench, &[ffmpeg], |subject, ways| {
        let decode = |files: &[&Path], stream: &str| {
            let each = grey_frames(subject.ffmpeg, files, stream, "48:48").into_iter();
            Vec::from_iter(each.map(|frames| Vec::from_iter(frames.chunks(PIXELS).map(edges))))
        };
        let streams = ffprobe(subject.path());
        let is_listed =
            |it: &&Value| it["width"] == subject.clip["width"] && it["nb_read_packets"].is_string();
        let stream = streams.streams("video").into_iter().find(is_listed).unwrap();
        let decoded = decode(&[subject.path()], &stream["index"].to_string()).remove(0);
        if subject.times_s.len() != decoded.len() {
            return vec![format!("{} frames, and not {}", subject.times_s.len(), decoded.len())];
        }
        let is_shifted = |pictures: &[Vec<f32>], frames: &[usize]| {
            let total = |shift: isize| -> f32 {
                let other = |frame: usize| {
                    &decoded[frame.saturating_add_signed(shift).min(decoded.len() - 1)]
                };
                pictures.iter().zip(frames).map(|(it, &frame)| unlikeness(it, other(frame))).sum()
            };
            (-8..=8).any(|shift| total(0) > 1.1 * total(shift) + 0.002 * frames.len() as f32)
        };
        let fault = |(Pictures { way, frames, .. }, found): (&Pictures, Vec<Vec<f32>>)| {
            // Hard compression can make one frame more like its neighbour, but not a run of them.
            let run = if ["command", "API"].contains(way) { 1 } else { 24 };
            let mut runs = found
                .chunks(run)
                .zip(frames.chunks(run))
                .filter(|it| it.1.len() == run.min(frames.len()));
            match runs.find(|(pictures, frames)| is_shifted(pictures, frames)) {
                _ if found.len() != frames.len() => {
                    Some(format!("by {way}, {} pictures for {}", found.len(), frames.len()))
                }
                wrong => wrong.map(|(_, frames)| format!("by {way}, frames {frames:?} are others")),
            }
        };
        ways.iter().zip(decode(&files_of(ways), "V:0")).filter_map(fault).collect()
    });
}

/// The steps between neighbouring pixels, at unit length, which tone mapping and levels hardly change.
fn edges(grey: &[u8]) -> Vec<f32> {
    let steps = Vec::from_iter(grey.windows(2).map(|pair| f32::from(pair[1]) - f32::from(pair[0])));
    // The constant keeps the noise of a flat picture small.
    let length = (steps.iter().map(|step| step * step).sum::<f32>() + 10_000.0).sqrt();
    steps.iter().map(|step| step / length).collect()
}

fn unlikeness(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
