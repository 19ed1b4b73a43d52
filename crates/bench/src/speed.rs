//! Wall time beside MediaInfo and FFmpeg.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rushes_media::mov;

use crate::measure::race;
use crate::row;
use crate::stock::{Stock, video_files_in};

fn report(work: &str, peer_name: &str, [ours_s, peer_s]: [f64; 2], target: &str) {
    let time = |seconds: f64| {
        if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
    };
    row(
        work,
        &time(ours_s),
        &format!("{peer_name}: {}", time(peer_s)),
        &format!("{:.2}x", peer_s / ours_s),
        target,
    );
}

/// The footage's whole MOV and MP4 files that are small enough to copy many times.
fn movies(stock: &Stock) -> Result<Vec<Vec<u8>>> {
    let is_whole_movie = |bytes: &Vec<u8>| {
        mov::read(Cursor::new(bytes))
            .is_ok_and(|header| header.is_some_and(|it| !it.metadata.cut_short))
    };
    let small = stock
        .footage()?
        .1
        .into_iter()
        .filter(|file| file.metadata().is_ok_and(|it| it.len() < 8 << 20));
    Ok(small.flat_map(fs::read).filter(is_whole_movie).collect())
}

pub(crate) fn scan(stock: &Stock) -> Result<()> {
    let movies = movies(stock)?;
    stock.many_clips("clips", &movies, 2000)?;
    let times = race(
        3,
        || stock.rushes("scan clips --no-thumbnails"),
        || stock.command("mediainfo", "--Output=JSON clips"),
    )?;
    report(
        &format!("First scan of 2,000 MOV/MP4 clips ({} kinds)", movies.len()),
        "MediaInfo",
        times,
        "50x",
    );
    stock.fresh("clips");
    Ok(())
}

pub(crate) fn decode(stock: &Stock) -> Result<()> {
    for raw in stock.raw_frames()? {
        stock.raw_clip("raw.mov", &raw, 48)?;
        let peer = || stock.ffmpeg9("-thread_type slice -i raw.mov -f null -");
        let times =
            race(3, || stock.rushes("decode raw.mov --mosaic --backend cpu -o null"), peer)?;
        report(
            &format!("Full mosaic decode, 48 frames, {}", raw.name),
            &stock.peer_version()?,
            times,
            "2.5x",
        );
    }
    Ok(())
}

pub(crate) fn frame(stock: &Stock) -> Result<()> {
    for raw in stock.raw_frames()? {
        stock.raw_clip("raw.mov", &raw, 48)?;
        let peer =
            || stock.ffmpeg9("-thread_type slice -i raw.mov -frames:v 1 -vf scale=480:-2 peer.jpg");
        let times = race(15, || stock.rushes("frame raw.mov --width 480 -o ours.jpg"), peer)?;
        report(&format!("480-wide thumbnail, {}", raw.name), &stock.peer_version()?, times, "10x");
    }
    Ok(())
}

pub(crate) fn proxy(stock: &Stock) -> Result<()> {
    for raw in stock.raw_frames()? {
        stock.raw_clip("raw.mov", &raw, 48)?;
        let peer = || {
            stock.ffmpeg9(
                "-thread_type slice -i raw.mov -vf scale=iw/2:-2 -pix_fmt yuv420p \
                 -c:v libx264 -preset veryfast -crf 23 -g 12 -bf 0 -sc_threshold 0 peer.mov",
            )
        };
        let times =
            race(3, || stock.with_ffmpeg9(stock.rushes("proxy raw.mov --backend cpu")), peer)?;
        report(
            &format!("Half-size H.264 proxy, 48 frames, {}", raw.name),
            &stock.peer_version()?,
            times,
            "2x",
        );
    }
    Ok(())
}

pub(crate) fn thumbnails(stock: &Stock) -> Result<()> {
    let (folder, files) = stock.footage()?;
    race_thumbnails(stock, (&folder, &files), "mixed files", "1.5x")?;
    let folder = stock.many_clips("clips", &movies(stock)?, 300)?;
    race_thumbnails(stock, (&folder, &video_files_in(&folder)?), "MOV/MP4 clips", "8x")?;
    stock.fresh("clips");
    Ok(())
}

/// The peer takes each file's first frame, which is the least work that it could do.
fn race_thumbnails(
    stock: &Stock,
    (folder, files): (&Path, &[PathBuf]),
    kind: &str,
    target: &str,
) -> Result<()> {
    let ours = || {
        let mut command = stock.rushes("scan");
        command.arg(folder);
        command
    };
    let peer = || {
        let script = "printf '%s\\0' \"$@\" | xargs -0 -P \"$(nproc)\" -I FILE \
                      ffmpeg -v error -y -i FILE -frames:v 1 -vf scale=480:-2 -update 1 peer.jpg; true";
        let mut command = stock.command("sh", "-c");
        command.args([script, "sh"]).args(files);
        command
    };
    let work = format!("Scan and thumbnails of {} {kind}", files.len());
    report(&work, "one FFmpeg a file under `xargs -P`", race(3, ours, peer)?, target);
    Ok(())
}
