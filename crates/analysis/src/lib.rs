//! Samples to words and to offsets, and pictures and text to vectors.
//!
//! **This crate is internal.** It may change in any release.
//!
//! It touches no footage. A call to a model can last seconds, so models run in a [`helper`] process.

#![forbid(unsafe_code)]

pub mod helper;
pub mod models;
mod network;
pub mod pictures;
pub mod speech;
pub mod sync;
pub mod tensors;
