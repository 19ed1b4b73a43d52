//! Stepping through long-GOP clips by the API, and what filmstrips cost.

use std::fs;
use std::time::Instant;

use anyhow::Result;

use crate::measure::{percentile, run};
use crate::row;
use crate::server::Server;
use crate::stock::Stock;

const FRAMES: usize = 250;
const ROUNDS: usize = 3;
/// Each with its bit rate in Mbit/s, and the frames from one keyframe to the next: a camera's, and
/// x264's own.
const CLIPS: [(&str, &str, u32, u32); 4] = [
    ("1080p", "1920x1080", 16, 25),
    ("1080p", "1920x1080", 16, 250),
    ("4K", "3840x2160", 60, 25),
    ("4K", "3840x2160", 60, 250),
];

/// H.264 High with B-frames, of a moving picture with grain.
fn film(
    stock: &Stock,
    name: &str,
    (_, size, megabits, group): (&str, &str, u32, u32),
) -> Result<f64> {
    run(&mut stock.command(
        "ffmpeg",
        &format!(
            "-y -f lavfi -i testsrc2=s={size}:r=25,noise=alls=12:allf=t -frames:v {FRAMES} -c:v libx264 \
             -preset superfast -b:v {megabits}M -g {group} -sc_threshold 0 {name}"
        ),
    ))
}

/// Each side starts cold and goes through the whole clip. Ours asks for a frame at a time.
pub(crate) fn steps(stock: &Stock) -> Result<()> {
    fs::write(stock.fresh("quiet.toml"), "filmstrips = false")?;
    for clip @ (name, _, _, group) in CLIPS {
        film(stock, "long-gop.mp4", clip)?;
        let step = |frames: &mut dyn Iterator<Item = usize>| {
            let mut serve = stock.rushes("serve");
            run(&mut stock.rushes("scan long-gop.mp4"))?;
            serve.env("RUSHES_SETTINGS", "quiet.toml");
            let (server, started) = (Server::start(serve)?, Instant::now());
            for frame in frames {
                server.get("clips/1/frame", &[("index", &frame.to_string()), ("width", "960")])?;
            }
            anyhow::Ok(started.elapsed().as_secs_f64())
        };
        let peer = "-i long-gop.mp4 -vf scale=960:-2 -c:v mjpeg -q:v 3 -f image2pipe -";
        let mut times_s = [Vec::new(), Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            times_s[0].push(step(&mut (0..FRAMES))?);
            times_s[1].push(step(&mut (0..FRAMES).rev())?);
            times_s[2].push(run(&mut stock.command("ffmpeg", peer))?);
        }
        let [forward_ms, back_ms, peer_ms] =
            times_s.map(|it| percentile(it, 0.5) * 1e3 / FRAMES as f64);
        for (way, ours_ms, target) in [("forward", forward_ms, 2), ("back", back_ms, 4)] {
            row(
                &format!("A step {way}, {name} H.264, a keyframe in {group}"),
                &format!("{ours_ms:.1} ms"),
                &format!("one running FFmpeg: {peer_ms:.1} ms"),
                &format!("{:.2}x as long", ours_ms / peer_ms),
                &format!("at most {target}x"),
            );
        }
    }
    Ok(())
}

/// Ten minutes of clips are measured, and stand for a sixth of the hour.
pub(crate) fn filmstrips(stock: &Stock) -> Result<()> {
    const CLIP_S: u32 = 30;
    const COUNT: u32 = 20;
    for clip @ (name, ..) in [CLIPS[0], CLIPS[2]] {
        film(stock, "long-gop.mp4", clip)?;
        run(&mut stock.command("ffmpeg", "-y -stream_loop 2 -i long-gop.mp4 -c copy take.mp4"))?;
        stock.many_clips("clips", &[fs::read(stock.folder().join("take.mp4"))?], COUNT)?;
        let mut make = stock.rushes("scan clips --filmstrips");
        run(&mut stock.rushes("scan clips"))?;
        let seconds = run(&mut make)?;
        let files = fs::read_dir(stock.folder().join("library/thumbnails/0"))?.flatten();
        let strips = files.filter(|it| it.path().extension().is_some_and(|it| it == "filmstrip"));
        let bytes: u64 = strips.flat_map(|it| it.metadata()).map(|it| it.len()).sum();
        let to_an_hour = 3600.0 / f64::from(CLIP_S * COUNT);
        row(
            &format!("Filmstrips for an hour of {name} H.264, in clips of {CLIP_S} s"),
            &format!("{:.0} s", seconds * to_an_hour),
            "",
            &format!("{:.0} MB", bytes as f64 * to_an_hour / 1e6),
            "",
        );
    }
    stock.fresh("clips");
    Ok(())
}
