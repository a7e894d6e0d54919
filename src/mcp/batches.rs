//! JSON-RPC batches, which revision 2025-03-26 of the protocol requires and rmcp does not read.

use serde_json::Value;

#[derive(Default)]
pub struct Batches(Vec<Batch>);

struct Batch {
    unanswered: Vec<Value>,
    responses: Vec<Value>,
}

pub enum Held {
    /// The message answers no batch.
    No,
    UntilTheRest,
    Complete(Vec<Value>),
}

impl Batches {
    /// The lines to pass on for a line from the client: one for each member of a batch.
    pub fn split(&mut self, line: Vec<u8>) -> Vec<u8> {
        let batch = line.trim_ascii_start().starts_with(b"[").then(|| serde_json::from_slice::<Vec<Value>>(&line));
        let members = match batch {
            Some(Ok(members)) if !members.is_empty() => members,
            _ if self.0.is_empty() => return line,
            _ => match serde_json::from_slice(&line) {
                Ok(message) if self.cancels_member(&message) => return Vec::new(),
                _ => return line,
            },
        };
        let is_request = |member: &&Value| {
            member["jsonrpc"] == "2.0"
                && member["method"].is_string()
                && (member["id"].is_string() || member["id"].is_i64())
        };
        let unanswered: Vec<Value> = members.iter().filter(is_request).map(|member| member["id"].clone()).collect();
        self.0.extend((!unanswered.is_empty()).then_some(Batch { unanswered, responses: Vec::new() }));
        let passed = members.iter().filter(|member| !self.cancels_member(member));
        passed.flat_map(|member| format!("{member}\n").into_bytes()).collect()
    }

    /// A cancelled request gets no response, so its batch would never be complete. A server may ignore a cancel.
    fn cancels_member(&self, message: &Value) -> bool {
        message["method"] == "notifications/cancelled"
            && self.0.iter().any(|batch| batch.unanswered.contains(&message["params"]["requestId"]))
    }

    pub fn hold(&mut self, message: impl FnOnce() -> Value) -> Held {
        let Some(message) = (!self.0.is_empty()).then(message) else { return Held::No };
        let Some(place) = self.0.iter().position(|batch| batch.unanswered.contains(&message["id"])) else {
            return Held::No;
        };
        let batch = &mut self.0[place];
        batch.unanswered.retain(|id| *id != message["id"]);
        batch.responses.push(message);
        if batch.unanswered.is_empty() { Held::Complete(self.0.remove(place).responses) } else { Held::UntilTheRest }
    }
}
