//! The connection to a server, and the streams that a farm keeps there.

use std::fmt::Display;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::{
    Config, RawMessageError, RawMessageErrorKind, RetentionPolicy, Stream,
};
use async_nats::jetstream::{self, Context};
use async_nats::subject::ToSubject;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions};
use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::address::{Address, CERTIFICATE_NAME, Key, Login, USER};
use crate::error::{Error, Result};

/// What subjects start with. Each of the first three is kept in a stream.
pub(crate) const JOBS: &str = "rushes.jobs";
pub(crate) const REPORTS: &str = "rushes.reports";
pub(crate) const STORE: &str = "rushes.store";
/// Wakes idle workers.
pub(crate) const BELL: &str = "rushes.bell";
/// Wakes a sender that waits for reports.
pub(crate) const REPORTED: &str = "rushes.reported";
pub(crate) const WORKERS: &str = "rushes.workers";

/// How long the server has for an answer.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// What nobody has collected by then is done again.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// A connection, which comes back by itself after the server has been away. Clones share it.
#[derive(Clone)]
pub struct Connection {
    pub(crate) client: Client,
    pub(crate) context: Context,
    pub(crate) jobs: Stream<()>,
    pub(crate) reports: Stream<()>,
    pub(crate) store: Stream<()>,
}

impl Connection {
    /// Connects, and makes the streams if they are not there.
    pub async fn open(address: &Address, key: Option<Key>) -> Result<Self> {
        let options = ConnectOptions::new()
            .connection_timeout(PATIENCE)
            .ping_interval(PATIENCE)
            .reconnect_delay_callback(|tries| {
                Duration::from_millis(100) * (tries.min(11) as u32).saturating_sub(1)
            });
        let options = match (key, address.login.clone()) {
            (Some(Key { file, password }), _) => options
                .user_and_password(USER.into(), password)
                .require_tls(true)
                .tls_server_name(CERTIFICATE_NAME)
                .add_root_certificates(file),
            (None, Some(Login::Password { user, password })) => {
                options.user_and_password(user, password)
            }
            (None, Some(Login::Token(token))) => options.token(token),
            (None, None) => options,
        };
        let client = options.connect(address.to_string()).await;
        let client = client.map_err(|error| refusal(address, &error))?;
        let mut context = jetstream::new(client.clone());
        context.set_timeout(PATIENCE);
        let stream = async |subject| {
            context.get_stream_no_info(stream_name(subject)).await.map_err(Error::of_server)
        };
        let (jobs, reports, store) =
            (stream(JOBS).await?, stream(REPORTS).await?, stream(STORE).await?);
        let connection = Self { client, context, jobs, reports, store };
        connection.make_streams().await.map(|()| connection)
    }

    /// Makes those that are not there, as after a server has lost its store.
    pub async fn make_streams(&self) -> Result<()> {
        let stream = |subject: &str, retention, max_age| Config {
            name: stream_name(subject),
            subjects: vec![format!("{subject}.>")],
            retention,
            max_age,
            ..Config::default()
        };
        let store = stream(STORE, RetentionPolicy::Limits, KEPT_FOR);
        let configs = [
            stream(JOBS, RetentionPolicy::WorkQueue, Duration::ZERO),
            stream(REPORTS, RetentionPolicy::WorkQueue, KEPT_FOR),
            Config { max_messages_per_subject: 1, ..store },
        ];
        let make = |config| self.ask(self.context.get_or_create_stream(config));
        try_join_all(configs.map(make)).await.map(drop)
    }

    /// An error if the server can store nothing more.
    pub async fn check_room(&self) -> Result<()> {
        self.put(format!("{STORE}.room"), Bytes::new()).await.map(drop)
    }

    /// The server's version.
    pub fn version(&self) -> String {
        self.client.server_info().version
    }

    pub(crate) fn server_id(&self) -> String {
        self.client.server_info().server_id
    }

    /// Whether the server is there now.
    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// The size of the largest job or record, with room left for headers.
    pub fn most_bytes(&self) -> usize {
        self.client.max_payload().saturating_sub(1024)
    }

    /// Makes a request, which fails at once if the server is known to be away.
    pub(crate) async fn ask<T, E: Display>(
        &self,
        request: impl IntoFuture<Output = Result<T, E>>,
    ) -> Result<T> {
        if !self.is_up() {
            return Err(Error::away());
        }
        // Boxed, as the client's futures are large.
        let answer =
            timeout(PATIENCE, Box::pin(request.into_future())).await.map_err(|_| Error::away())?;
        answer.map_err(Error::of_server)
    }

    /// Makes a request again for as long as the server is away, or has only just come back.
    pub(crate) async fn patiently<T, F>(&self, request: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut tries_left = 0;
        loop {
            match request().await {
                Err(error) if error == Error::away() || !self.is_up() => tries_left = 5,
                Err(_) if tries_left > 0 => tries_left -= 1,
                outcome => return outcome,
            }
            sleep(RETRY_AFTER).await;
        }
    }

    /// Puts a message in a stream, and gives its sequence number once it is there.
    pub(crate) async fn put(&self, subject: String, payload: Bytes) -> Result<u64> {
        self.put_message(subject, PublishMessage::build().payload(payload)).await
    }

    pub(crate) async fn put_message(
        &self,
        subject: String,
        message: PublishMessage,
    ) -> Result<u64> {
        let put = async { self.context.send_publish(subject, message).await?.await };
        Ok(self.ask(put).await?.sequence)
    }

    /// Tells whoever is listening now, if anyone is.
    pub(crate) async fn announce(&self, subject: impl ToSubject, payload: Bytes) {
        let _ = self.ask(self.client.publish(subject, payload)).await;
    }

    /// The last message that a stream has for a subject.
    pub(crate) async fn last(
        &self,
        stream: &Stream<()>,
        subject: &str,
    ) -> Result<Option<StreamMessage>> {
        self.ask(stream.get_last_raw_message_by_subject(subject).map(if_found)).await
    }

    /// The message with a sequence number.
    pub(crate) async fn at(
        &self,
        stream: &Stream<()>,
        sequence: u64,
    ) -> Result<Option<StreamMessage>> {
        self.ask(stream.get_raw_message(sequence).map(if_found)).await
    }

    /// The first message of a subject, from a sequence number on.
    pub(crate) async fn next(
        &self,
        stream: &Stream<()>,
        subject: &str,
        sequence: u64,
    ) -> Result<Option<StreamMessage>> {
        self.ask(stream.get_first_raw_message_by_subject(subject, sequence).map(if_found)).await
    }

    /// The last number that a stream has given out.
    pub(crate) async fn last_sequence(&self, stream: &Stream<()>) -> Result<u64> {
        Ok(self.ask(stream.get_info()).await?.state.last_sequence)
    }

    pub(crate) async fn delete_job_at(&self, sequence: u64) -> Result<()> {
        self.delete_at(&self.jobs, JOBS, sequence).await
    }

    pub(crate) async fn delete_report_at(&self, sequence: u64) -> Result<()> {
        self.delete_at(&self.reports, REPORTS, sequence).await
    }

    /// The client's own way overwrites it on the disk, which takes NATS 2.15 twenty times as long.
    async fn delete_at(&self, stream: &Stream<()>, subject: &str, sequence: u64) -> Result<()> {
        let delete = format!("STREAM.MSG.DELETE.{}", stream_name(subject));
        let request = json!({"seq": sequence, "no_erase": true});
        match self.ask(self.context.request(delete, &request)).await? {
            // It also refuses one that has just gone, which will do.
            Response::<Value>::Err { error } if self.at(stream, sequence).await?.is_some() => {
                Err(Error::of_server(error))
            }
            _ => Ok(()),
        }
    }
}

fn if_found(
    message: Result<StreamMessage, RawMessageError>,
) -> Result<Option<StreamMessage>, RawMessageError> {
    match message {
        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
        found => found.map(Some),
    }
}

fn stream_name(subject: &str) -> String {
    subject.to_uppercase().replace('.', "_")
}

fn refusal(address: &Address, error: &ConnectError) -> Error {
    let (cause, remedy) = match error.kind() {
        ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => (
            "refused the password, or needs one".into(),
            "Give this machine the farm's key, or the right user and password",
        ),
        // A certificate that is refused in mid-handshake comes as an error of the socket.
        kind if kind == ConnectErrorKind::Tls || error.to_string().contains("certificate") => (
            format!("could not prove who it is ({error})"),
            "Give this machine the key that was made with that server's configuration",
        ),
        _ => (
            format!("cannot be reached ({error})"),
            "Check the address, and that nats-server is running there",
        ),
    };
    Error::new(format_args!("the farm at {address} {cause}"), remedy)
}
