//! The settings file.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rushes_farm::Address;
use rushes_worker::Backend;
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer};
use tracing::level_filters::LevelFilter;

use super::webhook::Webhook;
use crate::error::{Error, Result};

const MOST_FILE_BYTES: u64 = 1 << 20;
const KEYS: &str = "library, threads, io-threads, memory, stall-timeout, rescan-every, settle, notify, \
                    filmstrips, safe-drives, backend, log-level, ffmpeg, ffprobe, braw-library, redline, \
                    models, farm, farm-key and shares";

/// Its keys, in any letter case and with `-` or `_`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct SettingsFile {
    pub(super) library: Option<Text<UserPath>>,
    pub(super) threads: Option<Text<Whole>>,
    pub(super) io_threads: Option<Text<Whole>>,
    pub(super) memory: Option<Text<Memory>>,
    pub(super) stall_timeout: Option<Text<Whole<NonZero<u32>>>>,
    pub(super) rescan_every: Option<Text<Whole<NonZero<u32>>>>,
    pub(super) settle: Option<Text<Whole<NonZero<u32>>>>,
    pub(super) notify: Option<Text<Webhook>>,
    pub(super) filmstrips: Option<Text<Switch>>,
    pub(super) safe_drives: Option<Text<Whole>>,
    pub(super) backend: Option<Text<Backend>>,
    pub(super) log_level: Option<Text<LogLevel>>,
    pub(super) ffmpeg: Option<Text<UserPath>>,
    pub(super) ffprobe: Option<Text<UserPath>>,
    pub(super) braw_library: Option<Text<UserPath>>,
    pub(super) redline: Option<Text<UserPath>>,
    pub(super) models: Option<Text<UserPath>>,
    pub(super) farm: Option<Text<Address>>,
    pub(super) farm_key: Option<Text<UserPath>>,
    #[serde(default)]
    pub(super) shares: BTreeMap<String, Text<UserPath>>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

impl SettingsFile {
    pub(super) fn read(file: &Path) -> Result<Self> {
        if file.metadata().map_err(Error::reading)?.len() > MOST_FILE_BYTES {
            return Err(Error::request("it is over 1 MiB", "Name a settings file"));
        }
        let bytes = std::fs::read(file).map_err(Error::reading)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            Error::request(format!("line {line}: {}", error.message()), "Write it as key = 'value'")
        })?;
        let normal = |key: &str| key.to_lowercase().replace('_', "-");
        let as_typed =
            |key: &str| table.keys().find(|it| normal(it) == key).map_or(key, |it| it).to_owned();
        let normalised = table.iter().map(|(key, value)| (normal(key), value.clone()));
        let settings: Self = serde_path_to_error::deserialize(toml::Table::from_iter(normalised))
            .map_err(|error| {
            let key = as_typed(&error.path().to_string());
            let cause = format!("`{key}`: {}", error.inner().message());
            Error::without_remedy(rushes_worker::ErrorKind::Request, cause)
        })?;
        // Whatever is added at the end of a file lands in its last table.
        let is_setting = |name: &&String| KEYS.split([',', ' ']).any(|key| key == normal(name));
        let has_heading = text.lines().any(|line| line.trim_start().starts_with('['));
        if let Some(name) = settings.shares.keys().find(is_setting).filter(|_| has_heading) {
            let remedy =
                "Move it above [shares]. For a share of that name, write shares.NAME = 'PATH'";
            return Err(Error::request(
                format!("`{name}` is a setting, and is under [shares]"),
                remedy,
            ));
        }
        match settings.unknown.keys().next().map(|key| as_typed(key)) {
            Some(key) => Err(Error::request(
                format!("`{key}`: there is no such setting"),
                format!("The settings are {KEYS}"),
            )),
            None => Ok(settings),
        }
    }
}

/// A value that is read as its option on the command line is, so a number may be in quotes.
pub(super) struct Text<T>(pub(super) T);

impl<'de, T: FromStr<Err: std::fmt::Display>> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            toml::Value::Integer(number) => number.to_string(),
            toml::Value::Boolean(switch) => switch.to_string(),
            _ => String::new(),
        };
        text.trim().parse().map(Self).map_err(D::Error::custom)
    }
}

pub(super) struct Whole<T = NonZero<u16>>(pub(super) T);

impl<T: FromStr> FromStr for Whole<T> {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self).or(Err("give a whole number from 1"))
    }
}

pub(super) struct Memory(pub(super) u64);

impl FromStr for Memory {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = text.parse().map(|size: bytesize::ByteSize| size.as_u64());
        let bytes = bytes.ok().filter(|&bytes| bytes >= 1_000_000);
        bytes.map(Self).ok_or("give a size of at least 1M, such as 512M or 4G")
    }
}

pub(super) struct LogLevel(pub(super) LevelFilter);

impl FromStr for LogLevel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // `tracing` also takes numbers, and no text at all.
        let level = text.parse().ok().filter(|_| text.starts_with(char::is_alphabetic));
        level.map(Self).ok_or("the levels are off, error, warn, info and debug")
    }
}

pub(super) struct UserPath(PathBuf);

impl FromStr for UserPath {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.is_empty() { Err("give a path") } else { Ok(Self(text.into())) }
    }
}

impl UserPath {
    /// Relative to the file, so that it means the same wherever Rushes is run.
    pub(super) fn resolve(self, file: &Path) -> PathBuf {
        match (self.0.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => file.with_file_name("").join(self.0),
        }
    }

    /// A bare name is looked for on the `PATH`.
    pub(super) fn resolve_program(self, file: &Path) -> PathBuf {
        if self.0.iter().count() == 1 { self.0 } else { self.resolve(file) }
    }
}

/// On or off, in any of the usual words.
pub(super) struct Switch(pub(super) bool);

impl FromStr for Switch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_ascii_lowercase() {
            "true" | "yes" | "on" | "1" => Ok(Self(true)),
            "false" | "no" | "off" | "0" => Ok(Self(false)),
            _ => Err("write true or false"),
        }
    }
}
