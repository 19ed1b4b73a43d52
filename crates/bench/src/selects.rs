//! Renders and trims, beside the FFmpeg commands that make the same files.

use std::process::Command;

use anyhow::Result;

use crate::measure::{race, run};
use crate::row;
use crate::stock::Stock;

const FPS: u32 = 25;
const SELECT_FRAMES: u32 = 100;
const ROUNDS: usize = 3;
const H264: &str = "-c:v libx264 -preset veryfast -crf 20 -g 50 -c:a aac -aac_coder fast -b:a 192k \
                    -movflags faststart";
const PRORES: &str = "-c:v prores -profile:v 3 -pix_fmt yuv422p10le -c:a pcm_s16le";
const COPY: &str = "-c:v copy -c:a pcm_s16le";

/// Each is ten seconds of 1080p with grain and stereo sound, so many times over.
const CLIPS: [(&str, &str, u32); 3] = [
    ("hour.mp4", "-c:v libx264 -preset superfast -b:v 6M -g 25 -sc_threshold 0", 360),
    ("prores.mov", "-c:v prores -profile:v 2 -c:a pcm_s16le", 3),
    ("dnxhr.mxf", "-c:v dnxhd -profile:v dnxhr_sq -pix_fmt yuv422p -c:a pcm_s16le", 3),
];

pub(crate) fn selects(stock: &Stock) -> Result<()> {
    for (name, codec, times) in CLIPS {
        let film = format!(
            "-y -f lavfi -i testsrc2=s=1920x1080:r={FPS},noise=alls=12:allf=t \
             -f lavfi -i anoisesrc=r=48000:a=0.1 -ac 2 -t 10 {codec} short-{name}"
        );
        run(&mut stock.command("ffmpeg", &film))?;
        let repeat = format!("-y -stream_loop {} -i short-{name} -c copy {name}", times - 1);
        run(&mut stock.command("ffmpeg", &repeat))?;
    }
    let (inside_groups, at_keyframes) =
        ([45_010, 710, 20_010, 70_010, 89_010], [45_000, 700, 20_000, 70_000, 89_000]);
    let anywhere = [310, 10, 160, 460, 610];
    for count in [1, 5] {
        let cases = [
            ("Render", "an hour of H.264", "hour.mp4", &inside_groups, H264),
            ("Trim, encoded,", "an hour of H.264", "hour.mp4", &inside_groups, PRORES),
            ("Trim, copied,", "an hour of H.264", "hour.mp4", &at_keyframes, COPY),
            ("Trim, copied,", "ProRes", "prores.mov", &anywhere, COPY),
            ("Trim, copied,", "DNxHR in MXF", "dnxhr.mxf", &anywhere, COPY),
        ];
        for (work, what, clip, firsts, codec) in cases {
            let [ours_s, peer_s] = measure(stock, clip, &firsts[..count], codec)?;
            row(
                &format!("{work} {count} x 4 s of {what}"),
                &format!("{ours_s:.2} s"),
                &format!("FFmpeg: {peer_s:.2} s"),
                &format!("{:.2}x its time", ours_s / peer_s),
                "1.1x",
            );
        }
    }
    Ok(())
}

/// Rushes flushes what it writes to the disk, so the peer does too.
fn measure(stock: &Stock, clip: &str, firsts: &[u32], codec: &str) -> Result<[f64; 2]> {
    let library = stock.fresh("selects");
    let rushes = |line: &str| {
        let mut command = stock.command(stock.program(), line);
        command.env("RUSHES_LIBRARY", &library);
        command
    };
    for first in firsts {
        run(&mut rushes(&format!("mark {clip} --at {first} --to {}", first + SELECT_FRAMES - 1)))?;
    }
    let input = |first: &u32| {
        format!("-ss {} -t {} -i {clip}", f64::from(*first) / f64::from(FPS), SELECT_FRAMES / FPS)
    };
    let (line, script) = if codec == H264 {
        let inputs = Vec::from_iter(firsts.iter().map(input)).join(" ");
        let join = format!("-filter_complex concat=n={}:v=1:a=1", firsts.len());
        (
            format!("render {clip} -o out/cut.mp4"),
            format!("ffmpeg {inputs} {join} {codec} out/cut.mp4"),
        )
    } else {
        let trim = |first| {
            format!("ffmpeg {} {codec} -timecode 01:00:00:00 out/{first}.mov", input(first))
        };
        (format!("trim {clip} --out out"), Vec::from_iter(firsts.iter().map(trim)).join(" && "))
    };
    let afresh = |command: Command| (stock.fresh("out"), command).1;
    let peer = || {
        let mut command = stock.command("sh", "-c");
        command.arg(format!("mkdir out && {script} && sync out/*"));
        afresh(command)
    };
    race(ROUNDS, || afresh(rushes(&line)), peer)
}
