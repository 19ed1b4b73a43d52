//! Checksums, manifests, chains and ignore patterns, without any drive.

#![allow(clippy::unwrap_used)]

mod chains;
mod checksums;
mod damage;
mod histories;
mod ignoring;
mod legacy;
mod limits;
mod support;
