//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Endpoint;
use crate::agent::{Message, ProviderError, Reply, Request, ToolCall, ToolSpec};

pub const VERSION: &str = "2023-06-01";
/// The API has no default of its own.
const USUAL_MAX_TOKENS: u32 = 8192;

pub fn request(endpoint: &Endpoint, model: &str, request: &Request) -> Value {
    let mut system = Vec::new();
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in &request.messages {
        let (role, blocks) = match message {
            Message::System(text) => {
                system.push(text.as_str());
                continue;
            }
            Message::User(text) => ("user", vec![json!({"type": "text", "text": text})]),
            Message::Assistant(reply) => ("assistant", blocks(reply, model)),
            Message::Tool(call, result) => {
                let (content, is_error) = (result.to_json().to_string(), !result.success);
                let block =
                    json!({"type": "tool_result", "tool_use_id": id(call), "content": content, "is_error": is_error});
                ("user", vec![block])
            }
        };
        // The results of one turn's calls must all be in the one message that follows it.
        match turns.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }
    let messages: Value = turns.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect();
    let max_tokens = endpoint.max_tokens.map_or(USUAL_MAX_TOKENS, u32::from);
    let mut body = json!({"model": model, "max_tokens": max_tokens, "messages": messages});
    if !system.is_empty() {
        body["system"] = system.join("\n\n").into();
    }
    if !request.tools.is_empty() {
        let tool = |tool: &ToolSpec| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters});
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    body
}

fn blocks(reply: &Reply, model: &str) -> Vec<Value> {
    let reasoning = reply.reasoning.iter().filter(|_| reply.model == model).cloned();
    let text = (!reply.text.trim().is_empty()).then(|| json!({"type": "text", "text": reply.text}));
    let calls = reply.tool_calls.iter().map(|call| {
        let input = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
        json!({"type": "tool_use", "id": id(call), "name": call.name, "input": input})
    });
    reasoning.chain(text).chain(calls).collect()
}

/// An id may come from another provider, earlier in the conversation, with signs that this one refuses.
fn id(call: &ToolCall) -> String {
    call.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

#[derive(Deserialize)]
struct MessageBody {
    content: Vec<Value>,
    stop_reason: Option<String>,
    usage: Option<MessageUsage>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentBlock {
    Text {
        text: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    #[serde(alias = "redacted_thinking")]
    Thinking {},
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct MessageUsage {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

pub fn reply(body: Value) -> serde_json::Result<Result<Reply, ProviderError>> {
    let MessageBody { content, stop_reason, usage } = serde_json::from_value(body)?;
    let usage = usage.unwrap_or_default();
    let read = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    let read = read.into_iter().flatten().fold(0, u64::saturating_add);
    let mut reply = Reply::default().tokens(read, usage.output_tokens.unwrap_or(0));
    for block in content {
        match ContentBlock::deserialize(&block)? {
            ContentBlock::Text { text } => reply.text += &text,
            ContentBlock::ToolUse { id, name, input } => {
                reply.tool_calls.push(ToolCall { id, ..ToolCall::new(name, input) })
            }
            ContentBlock::Thinking {} => reply.reasoning.push(block),
            ContentBlock::Other => {}
        }
    }
    Ok(match stop_reason.as_deref() {
        Some("refusal") => Err(ProviderError::Refused(reply.text)),
        // Only tools that run at the provider pause a turn, and none is offered. Either way it is not finished.
        Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Err(ProviderError::Truncated),
        _ => Ok(reply),
    })
}
