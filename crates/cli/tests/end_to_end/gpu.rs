//! Vulkan on a machine with no desktop, and under a driver that is reset.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::*;

#[test]
fn looking_for_a_gpu_without_a_desktop_prints_nothing() {
    let bench = Bench::new();
    raw_movie(1).write(&bench.path("a.mov")).unwrap();
    for line in ["doctor", "proxy a.mov --backend vulkan"] {
        let mut command = bench.command(line);
        for name in ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"] {
            command.env_remove(name);
        }
        let run = Run::of(&mut command).exits(0);
        assert!(!run.stderr.contains("XDG_RUNTIME_DIR"), "{line}: {}", run.stderr);
    }
}

#[test]
fn a_driver_that_is_reset_at_any_call_fails_the_work_as_the_gpus_fault() {
    let bench = Bench::new();
    raw_movie(1).write(&bench.path("a.mov")).unwrap();
    bench.write("driver.c", include_bytes!("support/resetting_driver.c"));
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o"]).arg(bench.path("driver/libvulkan.so.1"));
    Run::of(compiler.arg(bench.path("driver.c"))).exits(0);
    let loader = Run::of(Command::new("cc").arg("-print-file-name=libvulkan.so.1")).stdout;

    let decode = |calls_before_reset: u32| {
        let mut command = bench.command("decode a.mov --mosaic --backend vulkan -o -");
        command.env("LD_LIBRARY_PATH", bench.path("driver"));
        command.env("REAL_LOADER", String::from_utf8_lossy(&loader).trim());
        Run::of(command.env("CALLS_BEFORE_RESET", calls_before_reset.to_string()))
    };
    let mut failures = 0;
    let whole = loop {
        match decode(failures) {
            run if run.code == Some(0) => break run.stdout,
            run => run.exits(1).says("it was lost").says("--backend cpu"),
        };
        failures += 1;
    };
    assert!(failures >= 3, "a frame is submitted, asked after and waited for");
    assert!(whole == bench.ok("decode a.mov --mosaic --backend cpu -o -").stdout);
}
