//! OpenAI's chat completions, which Ollama, llama.cpp and OpenRouter also speak.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Endpoint;
use crate::agent::{Message, ProviderError, Reply, Request, ToolCall};

pub fn request(endpoint: &Endpoint, model: &str, request: &Request) -> Value {
    let mut body = json!({"model": model, "messages": request.messages.iter().map(message).collect::<Value>()});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    if let Some(limit) = endpoint.max_tokens {
        // OpenAI's reasoning models refuse the older name, and not every other server knows the newer.
        let is_openai = endpoint.url.host_str() == Some("api.openai.com");
        body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = json!(limit);
    }
    body
}

fn message(message: &Message) -> Value {
    let call = |call: &ToolCall| {
        // Servers refuse a history whose arguments are not an object. The result says what was wrong with them.
        let arguments = if call.arguments.is_object() { call.arguments.to_string() } else { "{}".into() };
        json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}})
    };
    match message {
        Message::System(text) => json!({"role": "system", "content": text}),
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(reply) if reply.tool_calls.is_empty() => json!({"role": "assistant", "content": reply.text}),
        Message::Assistant(reply) => json!({
            "role": "assistant",
            "content": (!reply.text.is_empty()).then_some(&reply.text),
            "tool_calls": reply.tool_calls.iter().map(call).collect::<Value>(),
        }),
        Message::Tool(call, result) => {
            json!({"role": "tool", "tool_call_id": call.id, "content": result.to_json().to_string()})
        }
    }
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<CompletionChoice>,
    usage: Option<CompletionUsage>,
}

#[derive(Deserialize)]
struct CompletionChoice {
    message: ChoiceMessage,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct ChoiceMessage {
    content: Option<Content>,
    refusal: Option<String>,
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

pub fn reply(body: Value) -> serde_json::Result<Result<Reply, ProviderError>> {
    let Completion { choices, usage } = serde_json::from_value(body)?;
    let Some(CompletionChoice { message, finish_reason }) = choices.into_iter().next() else {
        return Ok(Err(ProviderError::Empty));
    };
    let text = match message.content {
        None => String::new(),
        Some(Content::Text(text)) => text,
        Some(Content::Parts(parts)) => parts.into_iter().filter_map(|part| part.text).collect(),
    };
    let call = |FunctionCall { id, function }| ToolCall {
        id: id.unwrap_or_default(),
        ..ToolCall::new(function.name, function.arguments)
    };
    let usage = usage.unwrap_or_default();
    Ok(match (message.refusal.filter(|words| !words.is_empty()), finish_reason.as_deref()) {
        (Some(words), _) => Err(ProviderError::Refused(words)),
        (_, Some("content_filter")) => Err(ProviderError::Refused("a content filter held the reply back".into())),
        (_, Some("length")) => Err(ProviderError::Truncated),
        (_, Some("error")) => Err(ProviderError::Busy("the model failed in the middle of its reply".into(), None)),
        _ => Ok(Reply { text, ..Reply::calling(message.tool_calls.into_iter().flatten().map(call)) }
            .tokens(usage.prompt_tokens.unwrap_or(0), usage.completion_tokens.unwrap_or(0))),
    })
}
