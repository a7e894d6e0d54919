//! Tool calls for models that have no native ones: they write `{"tool_calls": […]}` and read the results as text.

use serde_json::{Value, json};

use super::{Message, Reply, Request, ToolCall, ToolResult};

const KEY: &str = "tool_calls";
const HEADING: &str = "Tool Execution Results";

/// The calls in a reply's JSON. One that makes no sense is kept, so that its result can say so.
pub(super) fn read(json: &Value) -> Vec<ToolCall> {
    let call = |entry: &Value| {
        let entry = entry.get("function").filter(|inner| inner.is_object()).unwrap_or(entry);
        let first_of = |keys: &[&str]| keys.iter().find_map(|key| entry.get(key));
        let name = first_of(&["name", "tool"]).unwrap_or(entry).as_str().unwrap_or_default();
        ToolCall::new(name, first_of(&["arguments", "parameters", "args", "input"]).cloned().unwrap_or_default())
    };
    match json.get(KEY) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(entries)) => entries.iter().map(call).collect(),
        Some(only) => vec![call(only)],
    }
}

/// Whether a reply set out to call tools, even if it is not JSON.
pub(super) fn are_mentioned(text: &str) -> bool {
    text.contains(&format!("\"{KEY}\""))
}

pub(super) fn results<'a>(results: impl IntoIterator<Item = (&'a ToolCall, &'a ToolResult)>) -> Message {
    let lines = results.into_iter().map(|(call, result)| format!("\n\n{}: {}", call.name, result.to_json()));
    Message::User(format!("{HEADING}{}", lines.collect::<String>()))
}

/// The same conversation with nothing native in it, as a provider may take over in the middle of one.
pub(super) fn in_words(request: &Request) -> Request {
    let both_results = |a: &Message, b: &Message| matches!((a, b), (Message::Tool(..), Message::Tool(..)));
    let rewritten = request.messages.chunk_by(both_results).map(|chunk| match &chunk[0] {
        Message::Tool(..) => results(chunk.iter().filter_map(|message| match message {
            Message::Tool(call, result) => Some((call, result)),
            _ => None,
        })),
        Message::Assistant(reply) if !reply.tool_calls.is_empty() => {
            let calls = reply.tool_calls.iter().map(|call| json!({"name": call.name, "arguments": call.arguments}));
            Message::Assistant(Reply::text(json!({ KEY: calls.collect::<Value>() }).to_string()))
        }
        other => other.clone(),
    });
    let mut messages: Vec<Message> = rewritten.collect();
    if !request.tools.is_empty() {
        let tools: String = request.tools.iter().map(|tool| format!("\n{}", json!(tool))).collect();
        let guide = format!(
            "Your tools:{tools}\n\nTo use them, reply with nothing but \
             {{\"{KEY}\": [{{\"name\": \"the tool\", \"arguments\": {{}}}}]}}. \
             The next message, headed \"{HEADING}\", then holds what they gave."
        );
        match messages.first_mut() {
            Some(Message::System(prompt)) => *prompt = format!("{prompt}\n\n{guide}"),
            _ => messages.insert(0, Message::System(guide)),
        }
    }
    Request { hint: request.hint.clone(), messages, tools: Vec::new(), schema: request.schema.clone() }
}
