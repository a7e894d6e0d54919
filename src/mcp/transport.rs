//! Lines on stdin and stdout.

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdin};

use crate::plan::Limit;

/// Well above the largest plan, so that a plan which is too large gets an answer that names its limit.
const LINE_BYTES: usize = 2 * Limit::PlanFileBytes.most();
const BUFFER_BYTES: usize = 64 << 10;

pub fn stdio() -> impl Transport<RoleServer, Error = std::io::Error> {
    let (input, output) = rmcp::transport::stdio();
    let (to_server, mended) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(pass_on_mended(input, to_server));
    WithoutResponses(AsyncRwTransport::new(mended, output).with_max_line_length(LINE_BYTES))
}

async fn pass_on_mended(input: Stdin, mut to_server: DuplexStream) -> std::io::Result<()> {
    let (mut input, mut line) = (BufReader::with_capacity(BUFFER_BYTES, input), Vec::new());
    while (&mut input).take(LINE_BYTES as u64).read_until(b'\n', &mut line).await? > 0 {
        replace_lone_surrogates(&mut line);
        to_server.write_all(&line).await?;
        line.clear();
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

/// The server asks nothing, so any response is a stray one. Before the handshake, rmcp would end the session for it.
struct WithoutResponses<T>(T);

impl<T: Transport<RoleServer>> Transport<RoleServer> for WithoutResponses<T> {
    type Error = T::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.0.receive().await? {
                JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
                message => return Some(message),
            }
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.0.close().await
    }
}
