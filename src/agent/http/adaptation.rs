//! Changes to a request that some models need, learnt from the error that they give without one.

use serde_json::{Map, Value};

/// What every Anthropic model can write.
const LOW_MAX_TOKENS: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adaptation {
    /// OpenAI's newer models take tools only so.
    NoReasoning,
    MaxCompletionTokens,
    LowerMaxTokens,
    NoSchema,
    NoStreaming,
}

impl Adaptation {
    /// The one that the provider's reason for refusing this body asks for.
    pub fn asked_for(reason: &str, body: &Value, chose_max_tokens: bool) -> Option<Self> {
        let reason = reason.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| reason.contains(word));
        let has = |key: &str| body.get(key).is_some();
        Some(match () {
            () if says(&["reasoning_effort"]) && has("tools") => Self::NoReasoning,
            () if says(&["max_completion_tokens"]) && has("max_tokens") => Self::MaxCompletionTokens,
            () if says(&["max_tokens"]) && has("max_tokens") && !chose_max_tokens => Self::LowerMaxTokens,
            () if says(&["schema", "response_format", "output_config", "grammar", "structured output"])
                && (has("response_format") || has("output_config")) =>
            {
                Self::NoSchema
            }
            () if says(&[" stream", "'stream", "\"stream", "`stream"]) && has("stream") => Self::NoStreaming,
            () => return None,
        })
    }

    pub fn apply(self, body: &mut Map<String, Value>) {
        match self {
            Self::NoReasoning if body.contains_key("tools") => {
                _ = body.insert("reasoning_effort".into(), "none".into())
            }
            Self::NoReasoning => {}
            Self::MaxCompletionTokens => {
                let limit = body.shift_remove("max_tokens");
                body.extend(limit.map(|limit| ("max_completion_tokens".into(), limit)));
            }
            Self::LowerMaxTokens => _ = body.insert("max_tokens".into(), LOW_MAX_TOKENS.into()),
            Self::NoSchema => body.retain(|key, _| key != "response_format" && key != "output_config"),
            Self::NoStreaming => body.retain(|key, _| key != "stream" && key != "stream_options"),
        }
    }
}
