//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Endpoint;
use super::response::cut_off;
use crate::agent::{Message, ProviderError, Reply, Request, ToolCall, ToolSpec};

pub const VERSION: &str = "2023-06-01";
/// The API has no default of its own. Thinking counts against it, and much more is allowed only when streaming.
const USUAL_MAX_TOKENS: u32 = 20_000;

pub fn request(endpoint: &Endpoint, model: &str, request: &Request, streams: bool) -> Value {
    let mut system = Vec::new();
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in &request.messages {
        let (role, blocks) = match message {
            Message::System(text) => {
                system.push(text.as_str());
                continue;
            }
            Message::User(text) => ("user", vec![json!({"type": "text", "text": text})]),
            Message::Assistant(reply) => ("assistant", blocks(reply, &endpoint.source(model))),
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
    if let Some(schema) = &request.schema {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    if streams {
        body["stream"] = true.into();
    }
    body
}

fn blocks(reply: &Reply, source: &str) -> Vec<Value> {
    if let Some(Value::Array(mut blocks)) = reply.original_from(source, read_blocks) {
        // The API refuses an empty text block, even its own.
        blocks.retain(|block| block["type"] != "text" || block["text"] != "");
        return blocks;
    }
    let text = (!reply.text.trim().is_empty()).then(|| json!({"type": "text", "text": reply.text}));
    let calls = reply.tool_calls.iter().map(|call| {
        let input = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
        json!({"type": "tool_use", "id": id(call), "name": call.name, "input": input})
    });
    text.into_iter().chain(calls).collect()
}

/// An id may come from another provider, earlier in the conversation, with signs that this one refuses.
fn id(call: &ToolCall) -> String {
    call.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

#[derive(Deserialize)]
struct MessageBody {
    content: Value,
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

fn read_blocks(content: &Value) -> serde_json::Result<Reply> {
    let mut reply = Reply::default();
    for block in Vec::<ContentBlock>::deserialize(content)? {
        match block {
            ContentBlock::Text { text } => reply.text += &text,
            ContentBlock::ToolUse { id, name, input } => {
                reply.tool_calls.push(ToolCall { id, ..ToolCall::new(name, input) })
            }
            ContentBlock::Other => {}
        }
    }
    Ok(reply)
}

pub fn reply(body: &Value) -> serde_json::Result<Result<Reply, ProviderError>> {
    let MessageBody { content, stop_reason, usage } = MessageBody::deserialize(body)?;
    let usage = usage.unwrap_or_default();
    let read = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    let read = read.into_iter().flatten().fold(0, u64::saturating_add);
    let reply = read_blocks(&content)?.tokens(read, usage.output_tokens.unwrap_or(0));
    Ok(match stop_reason.as_deref() {
        Some("end_turn" | "tool_use" | "stop_sequence") | None => Ok(reply),
        Some("refusal") => Err(ProviderError::Refused(reply.text)),
        // Only tools that run at the provider pause a turn, and none is offered. Either way it is not finished.
        Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Err(ProviderError::Truncated),
        Some(other) => Err(ProviderError::Rejected(cut_off(other))),
    })
}
