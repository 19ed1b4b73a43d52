//! Passwords, certificates, and what is wrong usage.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{PROXIES, makers};
use crate::support::processes::command_line;
use crate::support::*;

impl Bench {
    #[track_caller]
    fn assert_nowhere(&self, secret: &str, folders: &[&str]) {
        for (file, bytes) in folders.iter().flat_map(|it| self.bytes_in(it)) {
            assert!(!bytes.windows(secret.len()).any(|it| it == secret.as_bytes()), "{file}");
        }
    }
}

#[test]
fn the_written_configuration_lets_in_only_those_with_its_key() {
    let bench = Bench::with_shared_clips(1);
    let steps =
        bench.ok("farm init café --host 10.0.0.5").prints("--farm tls://10.0.0.5:4242 --farm-key");
    bench.ok("farm init other");
    bench.run("farm init other").exits(1).says("never replaced");
    let key = fs::read_to_string(bench.path("café/farm.key")).unwrap();
    let password = key.lines().find_map(|it| it.strip_prefix("password: ")).unwrap();
    assert!(password.len() == 32 && !steps.text().contains(password));
    for file in bench.files_in("café") {
        assert_eq!(bench.path(file).metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    // As a Windows editor would save it.
    bench.write("mailed.key", format!("\u{FEFF}{}", key.replace('\n', "\r\n")).as_bytes());
    bench.write("wrong.key", key.replace(password, "guessed").as_bytes());

    let nats = bench.nats_with("--config café/nats.conf");
    let worker = nats.started("a", &mut nats.worker_command("a", "--farm-key mailed.key"));
    for (options, refusal) in [
        ("--farm-key wrong.key", "refused the password"),
        ("--farm-key other/farm.key", "could not prove who it is"),
        ("--farm-key café/nats.conf", "is not a farm's key"),
        ("", "could not prove who it is"),
    ] {
        Run::of(&mut nats.command(&format!("{PROXIES} {options}"))).exits(1).says(refusal);
        Run::of(&mut nats.worker_command("b", options)).exits(1).says(refusal);
    }
    assert!(!bench.path("library").exists());
    let made = Run::of(nats.command(PROXIES).env("RUSHES_FARM_KEY", "café/farm.key")).exits(0);
    assert_eq!(makers(&made.json())["0.mp4"], "a");
    Run::of(&mut nats.command("doctor --farm-key wrong.key"))
        .exits(1)
        .prints("refused the password");
    Run::of(&mut nats.command("doctor --farm-key mailed.key")).exits(0).prints("NATS 2.");
    bench.ok("backup backup");
    bench.assert_nowhere(password, &["library", "backup", "logs", "caches"]);
    assert!(!command_line(worker.process.0.id()).contains(password));
}

#[test]
fn a_password_in_the_address_works_and_is_never_shown() {
    let bench = Bench::with_shared_clips(1);
    let nats = bench.nats_with("--jetstream --store_dir nats --user ed --pass s3cret/@");
    let address = |password: &str| format!("nats://ed:{password}@{}", nats.address());
    let with = |line: &str, password| {
        let mut command = bench.command(&format!("{line} --share nas=nas"));
        command.env("RUSHES_FARM", address(password));
        command
    };
    let _worker = nats.started("a", &mut with("worker", "s3cret%2F%40"));
    let typed =
        |password| bench.run(&format!("{PROXIES} --share nas=nas --farm {}", address(password)));
    for run in [
        typed("s3cret").exits(1).says("refused the password").says("can see a password"),
        typed("s3cret/@").exits(2).says("%2F"),
        Run::of(&mut with("doctor", "s3cret")).exits(1),
        Run::of(&mut with("doctor", "s3cret/@")).exits(2),
        Run::of(&mut with("proxy --help", "s3cret")).exits(0),
        Run::of(&mut with(PROXIES, "s3cret%2F%40")).exits(0).says("1 by the farm"),
    ] {
        assert!(!run.stderr.contains("s3cret") && !run.text().contains("s3cret"), "{run:?}");
    }
    bench.assert_nowhere("s3cret", &["library", "logs"]);
}

#[test]
fn a_farm_that_cannot_work_is_refused_with_the_remedy() {
    let bench = Bench::with_shared_clips(1);
    let mut nats = bench.nats_with("");
    Run::of(&mut nats.command(PROXIES)).exits(1).says("with JetStream");
    nats.kill();
    Run::of(&mut nats.command(PROXIES)).exits(1).says("cannot be reached").says("--no-farm");
    let farm = format!("--farm {}", nats.address());
    for (line, words) in [
        (format!("worker {farm}"), "needs --farm URL and --share"),
        (format!("proxy nas {farm}"), "needs --share"),
        ("proxy nas --share nas=nas".into(), "with --farm"),
        (format!("worker {farm} --share nas"), "NAME=PATH"),
        (format!("worker {farm} --share a/b=nas"), "a share's name"),
        (format!("worker {farm} --share nas=a NAS=b"), "have one name"),
        (format!("worker {farm} --share nas=nas --lease 0"), "--lease"),
    ] {
        bench.run(&line).exits(2).says(words);
    }
    let settings = bench.write("settings.toml", format!("farm = '{}'", nats.address()).as_bytes());
    Run::of(bench.command("proxy nas --no-farm").env("RUSHES_SETTINGS", settings)).exits(0);
}

#[test]
fn a_setting_that_has_slipped_under_the_shares_is_refused_and_not_shown() {
    let bench = Bench::new();
    let with = |text: &str| {
        Run::of(
            bench
                .command("list")
                .env("RUSHES_SETTINGS", bench.write("settings.toml", text.as_bytes())),
        )
    };
    let slipped = with("[shares]\nnas = 'nas'\nFarm = 'nats://me:s3cret@localhost'");
    assert!(!slipped.exits(2).says("Move it above").stderr.contains("s3cret"));
    with("shares.nas = 'a'\nshares.NAS = 'b'").exits(2).says("another share has that name");
    with("shares.library = 'a'\nthreads = 2").exits(0);
}
