//! The process that holds a model. It is the calling program, started again.
//!
//! ```text
//! PROGRAM --model-helper ROLE THREADS MODEL_FILE
//! ```
//!
//! A request is a length of 4 bytes, lowest first, and that many more: a picture's pixels, a
//! description's UTF-8, or [sound](sound_request). A reply is a line of JSON, and the first says that
//! the model has loaded. A failure is the last.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use crate::models::ModelKind;
use crate::pictures::{PictureEncoder, TextEncoder};
use crate::speech::{Heard, MOST_CHANNELS, Transcriber};
use crate::tensors::{Tensors, invalid};

/// The first argument of a helper.
pub const ARGUMENT: &str = "--model-helper";

/// What one helper does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Sound to words.
    Speech,
    /// Pictures to vectors.
    Pictures,
    /// Descriptions to vectors.
    Text,
}

impl Role {
    /// As an argument.
    pub fn name(self) -> &'static str {
        match self {
            Self::Speech => "speech",
            Self::Pictures => "pictures",
            Self::Text => "text",
        }
    }

    /// The model that it needs.
    pub fn kind(self) -> ModelKind {
        match self {
            Self::Speech => ModelKind::Speech,
            Self::Pictures | Self::Text => ModelKind::Pictures,
        }
    }

    /// The most memory that it takes.
    pub fn memory_bytes(self) -> u64 {
        match self {
            Self::Speech => 1100 << 20,
            Self::Pictures | Self::Text => 200 << 20,
        }
    }
}

/// A helper's answer.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Reply {
    Ready,
    Vector(Vec<f32>),
    Heard(Heard),
    Failed(String),
}

impl Reply {
    fn send(&self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        writeln!(out, "{}", serde_json::to_string(self)?).and_then(|()| out.flush())
    }
}

/// The request for [`Transcriber::transcribe`].
pub fn sound_request(pcm: &[i16], channels: usize, is_end: bool) -> Vec<u8> {
    [&[channels.try_into().unwrap_or(0), is_end.into()], bytemuck::cast_slice(pcm)].concat()
}

/// If this process was started as a helper, does that work and returns its exit status.
pub fn run_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == ARGUMENT)?;
    let Err(error) = run(&Vec::from_iter(arguments)) else { return Some(ExitCode::SUCCESS) };
    let _ = Reply::Failed(error.to_string()).send();
    Some(ExitCode::FAILURE)
}

fn unknown_request() -> io::Error {
    invalid("it was asked for something that it does not know")
}

fn run(arguments: &[OsString]) -> io::Result<()> {
    let [role, threads, file] = arguments else { return Err(unknown_request()) };
    let role = [Role::Speech, Role::Pictures, Role::Text].into_iter().find(|it| role == it.name());
    let threads = threads.to_str().and_then(|it| it.parse().ok());
    let (role, threads) = role.zip(threads).ok_or_else(unknown_request)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
    pool.thread_name(|number| format!("rushes-model-{number}"))
        .build_global()
        .map_err(io::Error::other)?;

    let tensors = Tensors::open(Path::new(file))?;
    // A description is not stored, and someone is waiting for it.
    if role != Role::Text {
        tensors.verify()?;
    }
    match role {
        Role::Speech => {
            let mut transcriber = Transcriber::load(tensors)?;
            serve(|request| match request {
                &[channels, is_end, ref pcm @ ..]
                    if (1..=MOST_CHANNELS).contains(&channels.into()) =>
                {
                    let pcm = bytemuck::pod_collect_to_vec(pcm);
                    transcriber.transcribe(&pcm, channels.into(), is_end != 0).map(Reply::Heard)
                }
                _ => Err(unknown_request()),
            })
        }
        Role::Pictures => {
            let encoder = PictureEncoder::load(&tensors)?;
            serve(|rgb| {
                Ok(Reply::Vector(encoder.encode(rgb.as_array().ok_or_else(unknown_request)?)))
            })
        }
        Role::Text => {
            let encoder = TextEncoder::load(tensors)?;
            serve(|text| encoder.encode(&String::from_utf8_lossy(text)).map(Reply::Vector))
        }
    }
}

/// Answers until the requests end.
fn serve(mut answer: impl FnMut(&[u8]) -> io::Result<Reply>) -> io::Result<()> {
    let (mut requests, mut length, mut request) = (io::stdin().lock(), [0; 4], Vec::new());
    Reply::Ready.send()?;
    while requests.read_exact(&mut length).is_ok() {
        request.resize(u32::from_le_bytes(length) as usize, 0);
        requests.read_exact(&mut request)?;
        answer(&request)?.send()?;
    }
    Ok(())
}
