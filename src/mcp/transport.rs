//! Lines on stdin and stdout.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdin};

use super::batches::{Batches, Held};
use crate::plan::Limit;

/// Well above the largest plan, so that a plan which is too large gets an answer that names its limit.
const LINE_BYTES: usize = 2 * Limit::PlanFileBytes.most();
const BUFFER_BYTES: usize = 64 << 10;

pub fn stdio() -> impl Transport<RoleServer, Error = std::io::Error> {
    let (input, output) = rmcp::transport::stdio();
    let (to_server, mended) = tokio::io::duplex(BUFFER_BYTES);
    let batches = Arc::<Mutex<Batches>>::default();
    tokio::spawn(pass_on_mended(input, to_server, batches.clone()));
    Stdio { lines: AsyncRwTransport::new(mended, output).with_max_line_length(LINE_BYTES), batches }
}

async fn pass_on_mended(
    input: Stdin,
    mut to_server: DuplexStream,
    batches: Arc<Mutex<Batches>>,
) -> std::io::Result<()> {
    let (mut input, mut line) = (BufReader::with_capacity(BUFFER_BYTES, input), Vec::new());
    while (&mut input).take(LINE_BYTES as u64).read_until(b'\n', &mut line).await? > 0 {
        replace_lone_surrogates(&mut line);
        let lines = batches.lock().unwrap_or_else(PoisonError::into_inner).split(std::mem::take(&mut line));
        to_server.write_all(&lines).await?;
    }
    Ok(())
}

/// JavaScript sends half of a pair when it cuts text inside an emoji. serde would refuse the whole line, id and all,
/// and the client would wait for ever.
fn replace_lone_surrogates(json: &mut [u8]) {
    const ESCAPE: usize = r"\ufffd".len();
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut from = 0;
    while let Some(at) = json.get(from..).and_then(|rest| memchr::memchr(b'\\', rest)).map(|offset| from + offset) {
        from = match (unit_at(json, at), unit_at(json, at + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + ESCAPE].copy_from_slice(br"\ufffd");
                at + ESCAPE
            }
            _ => at + 2,
        };
    }
}

struct Stdio<T> {
    lines: T,
    batches: Arc<Mutex<Batches>>,
}

impl<T: Transport<RoleServer, Error = std::io::Error>> Transport<RoleServer> for Stdio<T> {
    type Error = T::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        let held = self.batches.lock().unwrap_or_else(PoisonError::into_inner).hold(|| serde_json::json!(message));
        let alone = matches!(held, Held::No).then(|| self.lines.send(message));
        async move {
            match (alone, held) {
                (Some(sending), _) => sending.await,
                (None, Held::Complete(responses)) => {
                    let line = crate::format::json::to_string(&serde_json::Value::from(responses), false) + "\n";
                    tokio::task::spawn_blocking(move || std::io::stdout().write_all(line.as_bytes())).await?
                }
                (None, _) => Ok(()),
            }
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.lines.receive().await? {
                // The server asks nothing, so any response is stray. Before the handshake, rmcp would end the session.
                JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
                message => return Some(message),
            }
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.lines.close().await
    }
}
