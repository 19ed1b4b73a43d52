//! The real binary, with real FFmpeg and real SQLite, on footage that each test makes.

#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::print_stderr)]

mod bad_input;
mod bounds;
mod camera_files;
mod camera_raw;
mod cards;
mod drives;
mod frames;
mod gpu;
mod job_lists;
mod kills;
mod libraries;
mod logging;
mod long_sheets;
mod luts;
mod metadata;
mod migration;
mod mixed_work;
mod model;
mod odd_drives;
mod other_decoders;
mod panics;
mod pausing;
mod proxies;
mod proxy_options;
mod proxy_places;
mod queue;
mod released_api;
mod removing;
mod scanning;
mod searching;
mod settings;
mod stalls;
mod stopping;
mod support;
mod thumbnails;
mod unknown_jobs;
mod unwritable_library;
mod vendors;
mod watching;
mod webhook;
