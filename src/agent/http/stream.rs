//! Joins a streamed reply, in either protocol, into the body that would have come whole. No request with tools streams.

use serde_json::{Value, json};

use super::Protocol;

#[derive(Default)]
pub struct Stream {
    /// The bytes after the last whole line.
    pending: Vec<u8>,
    pub has_events: bool,
    pub text: String,
    refusal: String,
    ending: Option<Value>,
    usage: serde_json::Map<String, Value>,
    error: Option<Value>,
}

impl Stream {
    /// Says whether the text has grown.
    pub fn read(&mut self, bytes: &[u8]) -> bool {
        let known = self.text.len();
        let whole = memchr::memrchr(b'\n', bytes).map(|end| self.pending.len() + end + 1);
        self.pending.extend(bytes);
        let lines: Vec<u8> = self.pending.drain(..whole.unwrap_or(0)).collect();
        for data in lines.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(b"data:")) {
            self.has_events = true;
            serde_json::from_slice(data).into_iter().for_each(|event| self.take(&event));
        }
        self.text.len() > known
    }

    fn take(&mut self, event: &Value) {
        let choice = &event["choices"][0];
        let first = |places: [&Value; 2]| places.into_iter().find(|found| !found.is_null() && *found != "").cloned();
        self.text.extend([&choice["delta"]["content"], &event["delta"]["text"]].into_iter().filter_map(Value::as_str));
        self.refusal.extend(choice["delta"]["refusal"].as_str());
        self.ending = first([&choice["finish_reason"], &event["delta"]["stop_reason"]]).or(self.ending.take());
        self.error = self.error.take().or(first([&event["error"], &choice["error"]]));
        if let Some(Value::Object(usage)) = first([&event["usage"], &event["message"]["usage"]]) {
            self.usage.extend(usage.into_iter().filter(|(_, count)| !count.is_null()));
        }
    }

    /// `None` if the stream broke off before its ending.
    pub fn into_body(mut self, protocol: Protocol) -> Option<Value> {
        self.read(b"\n");
        let Self { text, refusal, ending, usage, error, .. } = self;
        Some(match (error, protocol) {
            (Some(error), _) => json!({ "error": error }),
            (None, Protocol::OpenAi) => {
                let message = json!({"content": text, "refusal": Some(refusal).filter(|words| !words.is_empty())});
                json!({"choices": [{"message": message, "finish_reason": ending?}], "usage": usage})
            }
            (None, Protocol::Anthropic) => {
                json!({"content": [{"type": "text", "text": text}], "stop_reason": ending?, "usage": usage})
            }
        })
    }
}
