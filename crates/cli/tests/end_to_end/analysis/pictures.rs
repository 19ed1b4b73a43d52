//! Which frames are sampled, and that each is the frame that it is said to be.

use std::collections::BTreeMap;

use image::RgbImage;
use rushes_raw::Pattern;
use rushes_synth::{RawMovie, encoding, shoot};
use serde_json::json;

use super::colours;
use crate::support::numbered::numbers_in_each;
use crate::support::*;

const GROUPS: &str = "-c:v libx264 -x264-params bframes=3:b-adapt=0:scenecut=0:keyint";
const HEVC: &str = "-c:v libx265 -x265-params log-level=none:scenecut=0:pools=none:keyint";

/// Frames at `fps` that show their numbers from `first` on, in shots of exactly 2 s that each have a
/// colour of their own. They are so small that every moment has room for its picture.
fn shots(fps: u32, first: u32, frames: u32) -> String {
    let hue = format!("floor((N+{first}+3)/{})*2.1", 2 * fps);
    format!(
        "-f lavfi -i color=s=20x2:r={fps},trim=end_frame={frames},format=yuv444p,\
         geq=lum='80+96*mod(floor((N+{first})/pow(2,floor(X/2))),2)':cb='128+40*cos({hue})':cr='128+40*sin({hue})',\
         scale=80:16:flags=neighbor,setsar=1,format=yuv420p"
    )
}

impl Bench {
    /// The pictures that are kept of a clip's moments, by their frames.
    fn kept_pictures(&self, library: &str, name: &str, frames: u64) -> BTreeMap<u64, Vec<u8>> {
        let catalog = self.open_catalog(library);
        let clip = self.id_in(library, name);
        (0..frames).filter_map(|it| catalog.picture_near(clip, it).unwrap()).collect()
    }

    fn first_picture(&self, name: &str) -> RgbImage {
        picture(&self.write("kept.jpg", &self.kept_pictures("library", name, 1)[&0]))
    }
}

#[test]
fn every_shot_has_a_sample_and_each_is_the_frame_that_a_full_decode_gives() {
    let bench = Bench::analysing();
    let film = |name: &str, input: &str, options: &str| {
        bench.film(&format!("root/{name}"), &format!("{input} {options}"))
    };
    let (source, uneven) = (
        bench.film("source.nut", &(shots(25, 0, 310) + " -c:v rawvideo")),
        "-vf setpts=PTS+3*floor(N/40) -fps_mode vfr",
    );
    let source = format!("-i {}", source.display());
    let mut clips = Vec::from_iter(
        [
            ("closed.mp4", format!("{GROUPS}=120")),
            ("uneven.mp4", format!("{uneven} {GROUPS}=20")),
            ("open.mp4", format!("{GROUPS}=26:open-gop=1")),
            ("hevc.mov", format!("{HEVC}=70")),
            ("intra.mov", "-c:v prores".into()),
            ("intra.avi", "-c:v mjpeg -q:v 2".into()),
            ("stream.ts", format!("{GROUPS}=180")),
            ("groups.mkv", format!("{GROUPS}=60")),
            ("counted.mxf", "-c:v mpeg2video -bf 2 -g 15 -q:v 2".into()),
            ("single.mp4", "-frames:v 1".into()),
        ]
        .map(|(name, options)| (name, 25, vec![film(name, &source, &options)])),
    );
    clips.push((
        "edited.mp4",
        25,
        vec![film("edited.mp4", "-ss 1.3 -i root/closed.mp4", "-c copy")],
    ));
    // More than one stretch.
    clips.push(("long.mp4", 5, vec![film("long.mp4", &shots(5, 0, 560), &format!("{GROUPS}=23"))]));
    let chapters = [("GX010007.MP4", 0), ("GX020007.MP4", 97)];
    let chapters =
        chapters.map(|(name, first)| film(name, &shots(25, first, 97), &format!("{GROUPS}=25")));
    clips.push(("GX010007.MP4", 25, chapters.into()));

    for (library, (ffmpeg, clips)) in ["a", "b"].into_iter().zip(ffmpegs_in_turn(&clips)) {
        let paths = String::from_iter(clips.iter().map(|it| format!(" root/{}", it.0)));
        bench.run_with(&ffmpeg, &format!("--library {library} analyse{paths}")).exits(0);
        let kept = Vec::from_iter(
            clips
                .iter()
                .map(|it| bench.kept_pictures(library, it.0, if it.1 == 5 { 560 } else { 310 })),
        );
        let files = clips.iter().zip(&kept).flat_map(|((name, _, files), kept)| {
            let jpegs = Vec::from_iter(kept.values().flatten().copied());
            [bench.write(format!("{name}.mjpeg"), &jpegs)].into_iter().chain(files.clone())
        });
        let files = Vec::from_iter(files);
        let mut decoded =
            numbers_in_each(&ffmpeg, &Vec::from_iter(files.iter().map(|it| &**it))).into_iter();
        for ((name, fps, files), kept) in clips.iter().zip(kept) {
            let shown = decoded.next().unwrap();
            let numbers = Vec::from_iter(decoded.by_ref().take(files.len()).flatten());
            let expected = Vec::from_iter(kept.keys().map(|&frame| numbers[frame as usize]));
            assert_eq!(shown, expected, "{name}, {ffmpeg:?}");
            let shot = |number: usize| (number + 3) / (2 * fps);
            let seen = Vec::from_iter(shown.into_iter().map(shot));
            let whole = numbers.chunk_by(|&a, &b| shot(a) == shot(b));
            for frames in whole.filter(|it| it.len() == 2 * fps || it.len() == numbers.len()) {
                assert!(
                    seen.contains(&shot(frames[0])),
                    "{name} lacks {frames:?}: {:?}",
                    kept.keys()
                );
            }
        }
    }
}

#[test]
fn a_movie_is_sampled_by_one_ffmpeg_that_is_given_only_what_it_needs() {
    let bench = Bench::analysing();
    bench.film("root/intra.mov", &format!("{} -c:v prores", colours(25, 20)));
    bench.film("root/groups.mp4", &format!("{} {GROUPS}=130", colours(25, 20)));
    bench.film("root/other.mkv", &format!("{} {GROUPS}=25", colours(25, 20)));
    // Whatever decoded the frame after the first would say that it is damaged.
    let second = &packets(&bench.path("root/intra.mov"), "pos")[1];
    let mut bytes = std::fs::read(bench.path("root/intra.mov")).unwrap();
    bytes[number(second) as usize..][..16].fill(0xFF);
    bench.write("root/intra.mov", &bytes);
    for (library, ffmpeg) in ["a", "b"].into_iter().zip(each_ffmpeg()) {
        let strict = format!("exec '{}' -xerror \"$@\"", ffmpeg.display());
        let mut analyse = bench.command(&format!("--library {library} analyse root"));
        analyse.env("RUSHES_FFMPEG", bench.noting_ffmpeg(&[("*", &strict)]));
        Run::of(&mut analyse).exits(0).says("30 moments");
        let calls = ["intra.mov", "groups.mp4", "other.mkv"].map(|it| bench.calls_with(it));
        assert_eq!(calls, [1; 3], "{ffmpeg:?}");
    }
}

#[test]
fn pictures_are_upright_and_in_their_own_shape_and_raw_and_hdr_are_developed() {
    let bench = Bench::analysing();
    bench.film("root/turned.mp4", QUADRANTS);
    bench.orient("root/turned.mp4", [0, 1, -1, 0]);
    RawMovie { is_turned: true, ..raw_movie(3) }.write(&bench.path("root/raw.mov")).unwrap();
    let tags =
        "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc -pix_fmt yuv420p10le";
    bench.film("root/hdr.mp4", &format!("-f lavfi -i color=0x806050:s=64x36:d=0.1 {tags}"));
    bench.ok("analyse root");
    for name in ["turned.mp4", "raw.mov"] {
        let kept = bench.first_picture(name);
        assert_eq!(kept.dimensions(), (72, 128));
        assert_eq!(quadrants(&kept), bench.look_at(&format!("root/{name}")));
    }
    bench.ok("frame root/hdr.mp4 -o hdr.png");
    let shown = image::open(bench.path("hdr.png")).unwrap().into_rgb8()[(9, 9)].0;
    let kept = bench.first_picture("hdr.mp4")[(9, 9)].0;
    assert!(shown.iter().zip(kept).all(|(a, b)| a.abs_diff(b) < 8), "{shown:?} {kept:?}");
}

#[test]
fn like_samples_are_one_moment_and_blank_ones_are_none() {
    let bench = Bench::analysing();
    let frame = |light: [f32; 3]| shoot(&encoding(32, 16, Pattern::Rggb), |_, _| light).unwrap();
    let (red, blue, black) = ([0.6, 0.0, 0.0], [0.0, 0.0, 0.6], [0.0; 3]);
    // A frame a second, and so a sample of every other.
    let frames = [red, red, red, red, black, black, red, red, blue, blue, blue].map(frame).into();
    let movie = RawMovie { timing: vec![(11, 24_000)], ..RawMovie::new(frames, 11) };
    movie.write(&bench.path("raw.mov")).unwrap();
    bench.ok("analyse raw.mov");
    let moments = bench.rows("first_frame, frame, last_frame", "seen_moments");
    assert_eq!(moments, json!([[0, 0, 3], [6, 6, 7], [8, 8, 10]]));
}

#[test]
fn the_pictures_that_are_kept_take_under_a_megabyte_an_hour() {
    let bench = Bench::analysing();
    let busy = "noise=alls=40:allf=t,scale=128:72";
    bench.film("busy.mp4", &format!("{} -vf {busy} -g 2", colours(1, 120)));
    bench.ok("analyse busy.mp4");
    let kept = Vec::from_iter(bench.kept_pictures("library", "busy.mp4", 120).into_keys());
    let bytes = bench.rows("sum", "(SELECT sum(length(jpegs)) AS sum FROM stretch_jpegs)");
    let hour_bytes = 30 * bytes[0][0].as_u64().unwrap();
    assert!((800_000..1_010_000).contains(&hour_bytes), "{hour_bytes} in {kept:?}");
    assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= 16), "{kept:?}");
}

#[test]
fn a_damaged_frame_costs_only_its_own_sample() {
    let bench = Bench::analysing();
    let clip = bench.film("intra.mov", &format!("{} -c:v prores", colours(1, 6)));
    let mut bytes = std::fs::read(&clip).unwrap();
    bytes[number(&packets(&clip, "pos")[2]) as usize..][..16].fill(0xFF);
    bench.write("intra.mov", &bytes);
    bench.ok("analyse intra.mov").says("passed over, as frame 2 could not be decoded");
    assert_eq!(bench.rows("frame", "seen_moments"), json!([[0], [4]]));
}
