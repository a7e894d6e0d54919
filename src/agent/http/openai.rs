//! OpenAI's chat completions, which Ollama, llama.cpp and OpenRouter also speak.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Endpoint;
use super::response::cut_off;
use crate::agent::{Message, ProviderError, Reply, Request, ToolCall};

/// As OpenAI and the servers that copy it write them.
const GOOD_ENDINGS: [&str; 9] =
    ["stop", "tool_calls", "function_call", "tool_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token"];

pub fn request(endpoint: &Endpoint, model: &str, request: &Request, streams: bool) -> Value {
    let mut body = json!({"model": model, "messages": messages(&request.messages, &endpoint.source(model))});
    let is_openai = endpoint.url.host_str() == Some("api.openai.com");
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    if let Some(limit) = endpoint.max_tokens {
        // OpenAI's reasoning models refuse the older name, and not every other server knows the newer.
        body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = json!(limit);
    }
    if let Some(mut schema) = request.schema.clone() {
        if is_openai {
            make_strict(&mut schema);
        }
        let named = json!({"name": "reply", "schema": schema, "strict": is_openai});
        body["response_format"] = json!({"type": "json_schema", "json_schema": named});
    }
    if streams {
        (body["stream"], body["stream_options"]) = (true.into(), json!({"include_usage": true}));
    }
    body
}

/// OpenAI enforces a schema only if it requires every key, so a key that may be left out may be null instead.
fn make_strict(schema: &mut Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    schema.get_mut("items").into_iter().for_each(make_strict);
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    for (key, property) in properties.iter_mut() {
        make_strict(property);
        if !required.iter().any(|name| name == key) {
            *property = json!({"anyOf": [property.take(), {"type": "null"}]});
        }
    }
    schema["required"] = properties.keys().cloned().collect();
}

/// Mistral refuses a user's message that follows a user's or a tool's.
fn messages(conversation: &[Message], source: &str) -> Vec<Value> {
    let mut messages: Vec<Value> = Vec::new();
    for message in conversation {
        let next = match (message, messages.last_mut()) {
            (Message::System(text), _) => json!({"role": "system", "content": text}),
            (Message::User(text), Some(last)) if last["role"] == "user" => {
                last["content"] = format!("{}\n\n{text}", last["content"].as_str().unwrap_or_default()).into();
                continue;
            }
            (Message::User(text), last) => {
                if last.is_some_and(|last| last["role"] == "tool") {
                    messages.push(json!({"role": "assistant", "content": "I have the results."}));
                }
                json!({"role": "user", "content": text})
            }
            (Message::Assistant(reply), _) => assistant(reply, source),
            (Message::Tool(call, result), _) => {
                json!({"role": "tool", "tool_call_id": call.id, "content": result.to_json().to_string()})
            }
        };
        messages.push(next);
    }
    messages
}

/// The model's own message where there is one, with only what a server would refuse mended.
fn assistant(reply: &Reply, source: &str) -> Value {
    let mut message = reply.original_from(source, read_message).filter(Value::is_object).unwrap_or_else(|| {
        let calls = reply.tool_calls.iter().map(|call| json!({"function": {"name": call.name}}));
        let has_content = !reply.text.is_empty() || reply.tool_calls.is_empty();
        json!({"content": has_content.then_some(&reply.text), "tool_calls": calls.collect::<Value>()})
    });
    message["role"] = "assistant".into();
    for (sent, call) in message["tool_calls"].as_array_mut().into_iter().flatten().zip(&reply.tool_calls) {
        let (Some(sent), is_object) = (sent.as_object_mut(), call.arguments.is_object()) else { continue };
        sent.insert("id".into(), call.id.as_str().into());
        sent.entry("type").or_insert("function".into());
        let Some(Value::Object(function)) = sent.get_mut("function") else { continue };
        let written = function.get("arguments").and_then(Value::as_str);
        if written.is_none_or(|written| !serde_json::from_str(written).is_ok_and(|read: Value| read.is_object())) {
            // Servers refuse a history whose arguments are not an object. The result says what was wrong with them.
            function
                .insert("arguments".into(), if is_object { call.arguments.to_string() } else { "{}".into() }.into());
        }
    }
    if let Some(fields) = message.as_object_mut().filter(|_| reply.tool_calls.is_empty()) {
        fields.shift_remove("tool_calls");
    }
    message
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<CompletionChoice>,
    usage: Option<CompletionUsage>,
}

#[derive(Deserialize)]
struct CompletionChoice {
    #[serde(default)]
    message: Value,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct ChoiceMessage {
    content: Option<Content>,
    tool_calls: Option<Vec<FunctionCall>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<ContentPart>),
}

#[derive(Deserialize)]
struct ContentPart {
    text: Option<String>,
}

#[derive(Deserialize)]
struct FunctionCall {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

#[derive(Default, Deserialize)]
struct CompletionUsage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

fn read_message(message: &Value) -> serde_json::Result<Reply> {
    let ChoiceMessage { content, tool_calls } = Option::deserialize(message)?.unwrap_or_default();
    let text = match content {
        None => String::new(),
        Some(Content::Text(text)) => text,
        Some(Content::Parts(parts)) => parts.into_iter().filter_map(|part| part.text).collect(),
    };
    let call = |FunctionCall { id, function }| ToolCall {
        id: id.unwrap_or_default(),
        ..ToolCall::new(function.name, function.arguments)
    };
    Ok(Reply { text, ..Reply::calling(tool_calls.into_iter().flatten().map(call)) })
}

pub fn reply(body: &Value) -> serde_json::Result<Result<Reply, ProviderError>> {
    let Completion { choices, usage } = Completion::deserialize(body)?;
    let Some(CompletionChoice { message, finish_reason }) = choices.into_iter().next() else {
        return Ok(Err(ProviderError::Empty));
    };
    if let Some(words) = message["refusal"].as_str().filter(|words| !words.is_empty()) {
        return Ok(Err(ProviderError::Refused(words.into())));
    }
    let (usage, ending) = (usage.unwrap_or_default(), finish_reason.unwrap_or_default());
    Ok(match ending.to_lowercase().as_str() {
        // Some servers name no ending for a reply that is whole.
        known if known.is_empty() || GOOD_ENDINGS.contains(&known) => {
            Ok(read_message(&message)?.tokens(usage.prompt_tokens.unwrap_or(0), usage.completion_tokens.unwrap_or(0)))
        }
        known if known.starts_with("content_filter") => Err(ProviderError::Refused(format!(
            "a content filter held the reply back{}",
            &known["content_filter".len()..]
        ))),
        "length" | "model_length" | "max_tokens" => Err(ProviderError::Truncated),
        "error" => Err(ProviderError::Busy("the model failed in the middle of its reply".into(), None)),
        "insufficient_system_resource" | "abort" | "aborted" => Err(ProviderError::Busy(cut_off(&ending), None)),
        _ => Err(ProviderError::Rejected(cut_off(&ending))),
    })
}
