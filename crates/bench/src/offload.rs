//! Offloading and verifying, beside `cp`, `sync` and `ascmhl`, with the system's caches emptied.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::measure::{percentile, run, watch};
use crate::row;
use crate::stock::Stock;

const ROUNDS: usize = 5;
const LARGE_BYTES: u32 = 512 << 20;

/// Bytes that no drive can compress or share.
fn noise(size_bytes: usize, state: &mut u64) -> Vec<u8> {
    let next = |_| {
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*state ^ (*state >> 32)).to_le_bytes()
    };
    (0..size_bytes / 8).flat_map(next).collect()
}

/// Movies that play, with padding, so that they are scanned and get thumbnails.
fn large_card(stock: &Stock, card: &Path, state: &mut u64) -> Result<()> {
    fs::create_dir_all(card)?;
    for number in 0..4 {
        let path = card.join(format!("C000{number}.mp4"));
        let film = format!("-f lavfi -i testsrc2=s=1920x1080:d=1 -vf hue=h={}", 40 * number);
        run(stock.command("ffmpeg", &film).arg(&path))?;
        let mut file = fs::File::options().append(true).open(path)?;
        file.write_all(&[(LARGE_BYTES + 8).to_be_bytes(), *b"free"].concat())?;
        (0..LARGE_BYTES >> 20).try_for_each(|_| file.write_all(&noise(1 << 20, state)))?;
    }
    Ok(())
}

fn small_card(card: &Path, files: usize, size_bytes: usize, state: &mut u64) -> Result<()> {
    for number in 0..files {
        let folder = card.join(format!("DCIM/{}STILL", 100 + number / 1000));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("DSC{number:06}.JPG")), noise(size_bytes, state))?;
    }
    Ok(())
}

fn empty_caches() -> Result<()> {
    run(&mut Command::new("sync"))?;
    fs::write("/proc/sys/vm/drop_caches", "3").context("emptying the caches takes root")
}

/// The median seconds of each, taking turns. The programs themselves are loaded first.
fn race_cold<const N: usize>(
    stock: &Stock,
    ascmhl: &Path,
    commands: [&dyn Fn() -> Command; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (command, times) in commands.iter().zip(&mut times) {
            let mut command = command();
            empty_caches()?;
            run(&mut stock.command(stock.program(), "--library warm-up doctor"))?;
            run(&mut stock.command(ascmhl, "--help"))?;
            times.push(run(&mut command)?);
        }
    }
    Ok(times.map(|it| percentile(it, 0.5)))
}

fn measure(stock: &Stock, ascmhl: &Path, what: &str) -> Result<()> {
    let shell = |script: &str| {
        let mut command = stock.command("sh", "-ec");
        command.arg(script).arg(ascmhl);
        command
    };
    let afresh = |command: Command| (["one", "two"].map(|it| stock.fresh(it)), command).1;
    let copy = "mkdir one two; cp -a card one; cp -a card two; sync
        for it in one two; do \"$0\" create -h xxh64 $it/card; done";
    let [peer_s, ours_s] = race_cold(
        stock,
        ascmhl,
        [&|| afresh(shell(copy)), &|| afresh(stock.rushes("offload card one two"))],
    )?;
    let (peer, ratio) =
        (format!("cp, sync, ascmhl: {peer_s:.2} s"), format!("{:.2}x as fast", peer_s / ours_s));
    row(
        &format!("Offload {what} to two folders"),
        &format!("{ours_s:.2} s"),
        &peer,
        &ratio,
        "1.3x",
    );

    let read = || shell("find one/card -type f -exec cat {} +");
    let again = || stock.command(stock.program(), "--library library verify one/card");
    let [peer_s, first_s, again_s] =
        race_cold(stock, ascmhl, [&read, &|| stock.rushes("verify one/card"), &again])?;
    for (how, ours_s) in [("in a new library", first_s), ("again", again_s)] {
        let (peer, ratio) =
            (format!("cat: {peer_s:.2} s"), format!("{:.2}x its time", ours_s / peer_s));
        row(&format!("Verify them, {how}"), &format!("{ours_s:.2} s"), &peer, &ratio, "1.1x");
    }
    memory(stock, what)
}

fn memory(stock: &Stock, what: &str) -> Result<()> {
    let _ = ["one", "two"].map(|it| stock.fresh(it));
    for (work, line) in [("offloading", "offload card one two"), ("verifying", "verify one/card")] {
        let peak = format!("{:.0} MB", watch(stock.rushes(line).spawn()?)?.own_mb);
        row(&format!("Memory, {work} {what}"), &peak, "", "", "150 MB");
    }
    Ok(())
}

pub(crate) fn offload(stock: &Stock, ascmhl: &Path) -> Result<()> {
    let state = &mut 1;
    large_card(stock, &stock.fresh("card"), state)?;
    measure(stock, ascmhl, "4 clips of 537 MB")?;
    small_card(&stock.fresh("card"), 20_000, 48_000, state)?;
    measure(stock, ascmhl, "20,000 files of 48 kB")?;
    small_card(&stock.fresh("card"), 200_000, 1000, state)?;
    memory(stock, "200,000 files")
}
