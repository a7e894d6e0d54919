//! Sends requests from one background thread, so that a caller may be inside any runtime or none.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode, Url, redirect};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::agent::Context;
use crate::agent::context::STOP_POLL;

const LARGEST_BODY: usize = 8 << 20;
const MOST_REDIRECTS: usize = 3;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Each part is made when it is first needed, and kept for the process. A failure to make one is not kept.
static RUNTIME: Mutex<Option<Handle>> = Mutex::new(None);
static CLIENTS: Mutex<BTreeMap<ClientKind, Client>> = Mutex::new(BTreeMap::new());

pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum TransportError {
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error("the reply is larger than 8 MiB")]
    TooLarge,
    #[error("cannot send a request: {0}")]
    NoRuntime(#[from] std::io::Error),
    #[error("cannot send a request: stopped")]
    Stopped,
}

enum Arrival {
    Chunk(Vec<u8>),
    End(Result<Response, TransportError>),
}

/// Posts the body, or gets the address if there is none. Blocks until the whole response has come, or until `cx` says
/// to stop, which closes the connection.
pub fn send(
    url: Url,
    headers: HeaderMap,
    body: Option<&Value>,
    timeout: Duration,
    cx: &Context,
    on_chunk: &mut dyn FnMut(&[u8]),
) -> Result<Response, TransportError> {
    let client = client(ClientKind::of(&url))?;
    let request = if let Some(body) = body { client.post(url).json(body) } else { client.get(url) };
    let (_cancel_on_return, cancelled) = oneshot::channel::<()>();
    let (sender, arrivals) = mpsc::channel();
    runtime()?.spawn(async move {
        tokio::select! {
            response = exchange(request.headers(headers).timeout(timeout), &sender) => drop(sender.send(Arrival::End(response))),
            _ = cancelled => {}
        }
    });
    loop {
        match arrivals.recv_timeout(STOP_POLL) {
            Ok(Arrival::End(response)) => return response,
            _ if cx.is_stopped() => return Err(TransportError::Stopped),
            Ok(Arrival::Chunk(bytes)) => on_chunk(&bytes),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(TransportError::Stopped),
        }
    }
}

async fn exchange(request: RequestBuilder, chunks: &mpsc::Sender<Arrival>) -> Result<Response, TransportError> {
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_BODY {
            return Err(TransportError::TooLarge);
        }
        _ = chunks.send(Arrival::Chunk(chunk.into()));
    }
    Ok(Response { status: response.status(), headers: response.headers().clone(), body })
}

fn runtime() -> std::io::Result<Handle> {
    let mut shared = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(handle) = &*shared {
        return Ok(handle.clone());
    }
    // Built on its own thread: a runtime that is dropped inside the caller's would panic.
    let (sender, started) = mpsc::channel();
    std::thread::Builder::new().name("pde-http".into()).spawn(move || {
        match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                _ = sender.send(Ok(runtime.handle().clone()));
                runtime.block_on(std::future::pending())
            }
            Err(error) => _ = sender.send(Err(error)),
        }
    })?;
    Ok(shared.insert(started.recv().map_err(std::io::Error::other)??).clone())
}

/// The settings that reqwest takes for a client and not for a request. Addresses that agree in them share a client.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ClientKind {
    /// A proxy could not reach this machine's own servers.
    skips_proxy: bool,
    /// Plain HTTP loads none, so that a machine with no certificates can still reach a local server.
    needs_certificates: bool,
}

impl ClientKind {
    fn of(url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
        Self { skips_proxy: is_loopback, needs_certificates: url.scheme() != "http" }
    }
}

fn client(kind: ClientKind) -> reqwest::Result<Client> {
    let mut clients = CLIENTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(client) = clients.get(&kind) {
        return Ok(client.clone());
    }
    // An error means that one is installed already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it is the provider that pde builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("pde/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::custom(follow_within_origin))
        .connect_timeout(CONNECT_TIMEOUT);
    if kind.skips_proxy {
        builder = builder.no_proxy();
    }
    if !kind.needs_certificates {
        builder = builder.tls_certs_only([]);
    }
    let client = builder.build()?;
    clients.insert(kind, client.clone());
    Ok(client)
}

/// A redirect to another origin would take the key with it.
fn follow_within_origin(hop: redirect::Attempt) -> redirect::Action {
    let keeps_body = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT].contains(&hop.status());
    let keeps_origin = hop.previous().first().is_some_and(|first| first.origin() == hop.url().origin());
    if keeps_body && keeps_origin && hop.previous().len() <= MOST_REDIRECTS { hop.follow() } else { hop.stop() }
}
