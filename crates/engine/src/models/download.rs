//! Fetching a published file, from where an earlier try left off.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use rushes_worker::ErrorKind;
use ureq::http::{StatusCode, header};
use ureq::tls::RootCerts;

use super::progress::Meter;
use crate::error::{Error, Result};
use crate::settings::host_of;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// The client cannot time out one read, so a connection lasts at most this long and another goes on.
const LONGEST_CONNECTION: Duration = Duration::from_secs(120);
const MOST_TRIES_IN_VAIN: u32 = 3;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const BUFFER_BYTES: usize = 256 << 10;

enum Failure {
    Network(String),
    /// Trying again would not help.
    Refused(String),
    Disk(io::Error),
}

/// Blocks until a file has its size. It does not check the content.
pub(super) fn download(url: &str, path: &Path, size_bytes: u64, meter: &Meter) -> Result<()> {
    let writing = |error| Error::writing(path, error);
    let mut file = File::options().append(true).create(true).open(path).map_err(writing)?;
    let length = |file: &File| file.metadata().map(|it| it.len()).map_err(writing);
    meter.add(length(&file)?).map_err(writing)?;
    let mut tries_in_vain = 0;
    while let start = length(&file)?
        && start < size_bytes
    {
        meter.add(0).map_err(writing)?;
        let cause = match fetch(url, start..size_bytes, &mut file, meter) {
            Err(Failure::Disk(error)) => return Err(writing(error)),
            Err(Failure::Refused(cause)) => return Err(failed(url, cause)),
            _ if length(&file)? > start => {
                tries_in_vain = 0;
                continue;
            }
            Err(Failure::Network(cause)) => cause,
            Ok(()) => "its file is too short".into(),
        };
        tries_in_vain += 1;
        if tries_in_vain == MOST_TRIES_IN_VAIN {
            return Err(failed(url, cause));
        }
        std::thread::sleep(FIRST_BACK_OFF * tries_in_vain);
    }
    Ok(())
}

fn failed(url: &str, cause: String) -> Error {
    let remedy =
        "Check the network and try again, which goes on from here, or install from a folder";
    Error::new(
        ErrorKind::Unavailable,
        format!("the models cannot be had from {}: {cause}", host_of(url)),
        remedy,
    )
    .with_flag("--from")
}

fn fetch(
    url: &str,
    bytes: std::ops::Range<u64>,
    file: &mut File,
    meter: &Meter,
) -> Result<(), Failure> {
    let network = |error: &dyn std::error::Error| Failure::Network(error.to_string());
    // The system's certificates, as a company's proxy or mirror has its own.
    let config = crate::http::client(RootCerts::PlatformVerifier)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(LONGEST_CONNECTION));
    let request = ureq::Agent::from(config.build())
        .get(url)
        .header(header::RANGE, format!("bytes={}-", bytes.start));
    let response = request.call().map_err(|it| network(&it))?;
    let unwanted_bytes = match response.status() {
        StatusCode::PARTIAL_CONTENT => 0,
        StatusCode::OK => bytes.start,
        status if crate::http::may_pass(status) => {
            return Err(Failure::Network(format!("it answered {status}")));
        }
        status => return Err(Failure::Refused(format!("it answered {status}"))),
    };
    // Kept as the start of the file, a network's sign-in page would spoil all that follows.
    if response.body().mime_type() == Some("text/html") {
        return Err(Failure::Refused("it answered with a web page".into()));
    }
    let mut body = response.into_body().into_reader();
    io::copy(&mut (&mut body).take(unwanted_bytes), &mut io::sink()).map_err(|it| network(&it))?;
    let (mut body, mut buffer) = (body.take(bytes.end - bytes.start), vec![0; BUFFER_BYTES]);
    while let count @ 1.. = body.read(&mut buffer).map_err(|it| network(&it))? {
        file.write_all(&buffer[..count])
            .and_then(|()| meter.add(count as u64))
            .map_err(Failure::Disk)?;
    }
    Ok(())
}
