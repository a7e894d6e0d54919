//! Lines on stdin and stdout.

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;

use crate::plan::Limit;

/// Well above the largest plan, so that a plan which is too large gets an answer that names its limit.
const LINE_BYTES: usize = 2 * Limit::PlanFileBytes.most();

pub fn stdio() -> impl Transport<RoleServer, Error = std::io::Error> {
    let (input, output) = rmcp::transport::stdio();
    WithoutResponses(AsyncRwTransport::new(input, output).with_max_line_length(LINE_BYTES))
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
