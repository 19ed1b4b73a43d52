//! Offloading. A copy is the source, byte for byte, and "safe" is said of nothing less.

#![cfg(target_os = "linux")]

mod copying;
mod faults;
mod in_app;
mod kills;
mod verdicts;
