//! What goes to a model and what comes back, in no provider's format.

use serde::Serialize;
use serde_json::Value;

/// The hint of a request that names no model.
pub(super) const DEFAULT_HINT: &str = "default";

/// One turn's question to a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// An alias or a model's name, as the task gave it; `"default"` if it gave none.
    pub hint: String,
    /// The conversation so far, oldest first.
    pub messages: Vec<Message>,
    /// The tools that the model may ask for.
    pub tools: Vec<ToolSpec>,
    /// A JSON Schema to hold the reply to, where the provider can.
    pub(super) schema: Option<Value>,
}

impl Request {
    /// A request for the default model, with no tools.
    pub fn new(messages: impl IntoIterator<Item = Message>) -> Self {
        Self { hint: DEFAULT_HINT.into(), messages: messages.into_iter().collect(), tools: Vec::new(), schema: None }
    }

    /// The words of every message, one after the other.
    pub(crate) fn transcript(&self) -> String {
        let words = |message: &Message| match message {
            Message::System(text) | Message::User(text) | Message::Assistant(Reply { text, .. }) => text.clone(),
            Message::Tool(_, result) => result.to_json().to_string(),
        };
        self.messages.iter().map(words).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Message {
    System(String),
    User(String),
    Assistant(Reply),
    /// What came of a native tool call.
    Tool(ToolCall, ToolResult),
}

/// What a model said, and what saying it cost.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    pub text: String,
    /// Native tool calls. Calls that are written as JSON stay in `text`.
    pub tool_calls: Vec<ToolCall>,
    pub provider: String,
    pub model: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub(super) original: Option<Original>,
}

/// A reply in its provider's own form. Models want it back unchanged: it may hold signed reasoning.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Original {
    /// The protocol, the host and the model. No other gets it.
    pub source: String,
    pub message: Value,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn calling(calls: impl IntoIterator<Item = ToolCall>) -> Self {
        Self { tool_calls: calls.into_iter().collect(), ..Self::default() }
    }

    pub fn tokens(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..self }
    }

    /// Its original message, if that is from `source` and no router has changed the reply since. `read` parses one.
    pub(super) fn original_from(&self, source: &str, read: fn(&Value) -> serde_json::Result<Self>) -> Option<Value> {
        let original = self.original.as_ref().filter(|original| original.source == source)?;
        let first = read(&original.message).ok().filter(|first| first.text == self.text)?;
        let calls = |reply: &Self| {
            Vec::from_iter(reply.tool_calls.iter().map(|call| (call.name.clone(), call.arguments.clone())))
        };
        (calls(&first) == calls(self)).then(|| original.message.clone())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.tool_calls.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The provider's name for this call. An agent names one that has none.
    pub id: String,
    pub name: String,
    /// An object, unless the model wrote something else.
    pub arguments: Value,
}

impl ToolCall {
    /// Arguments that are JSON in a string are decoded.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        let nothing = || Value::Object(serde_json::Map::new());
        let arguments = match arguments {
            Value::Null => nothing(),
            Value::String(text) if text.trim().is_empty() => nothing(),
            Value::String(text) => super::extract_json(&text).unwrap_or(Value::String(text)),
            other => other,
        };
        Self { id: String::new(), name: name.into(), arguments }
    }
}

/// What the model reads after a tool call, whether or not it worked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolResult {
    pub success: bool,
    pub data: Value,
    pub error: Option<String>,
}

impl ToolResult {
    pub fn ok(data: impl Into<Value>) -> Self {
        Self { success: true, data: data.into(), error: None }
    }

    pub fn failed(error: impl Into<String>) -> Self {
        Self { success: false, data: Value::Null, error: Some(error.into()) }
    }

    pub(super) fn to_json(&self) -> Value {
        serde_json::json!(self)
    }
}

/// How a tool is described to a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema for its arguments.
    pub parameters: Value,
}

impl ToolSpec {
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { name: name.into(), description: description.into(), parameters }
    }
}

/// Changes every string in a value, keys included.
pub(super) fn map_strings(value: Value, change: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(fields) => {
            Value::Object(fields.into_iter().map(|(key, value)| (change(&key), map_strings(value, change))).collect())
        }
        other => other,
    }
}
