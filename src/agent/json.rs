//! Finds the JSON in a model's reply.

use serde_json::{Deserializer, Value};

const MOST_REPARSES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    #[error("it holds no JSON object or array")]
    NotFound,
    #[error("its JSON is cut off")]
    Truncated,
    #[error("its JSON is not valid: {0}")]
    Malformed(String),
    #[error("its JSON is encoded as a string more than {MOST_REPARSES} times")]
    TooDeep,
}

/// The object or array in a reply, which may be bare, fenced, wrapped in prose, or encoded as a string up to three
/// times over. Of several, a fenced one is taken before a longer one, and a longer before a shorter.
///
/// A part of broken JSON is never returned, however valid it is by itself.
pub fn extract_json(reply: &str) -> Result<Value, JsonError> {
    let mut value = find(without_thinking(reply))?;
    for _ in 0..MOST_REPARSES {
        let Value::String(inner) = &value else { break };
        value = find(inner)?;
    }
    match value {
        Value::String(inner) => find(&inner).and(Err(JsonError::TooDeep)),
        value => Ok(value),
    }
}

/// Reasoning models may put their drafts before the reply. Where the chat template writes the opening tag, only the
/// closing one arrives.
pub(super) fn without_thinking(reply: &str) -> &str {
    match reply.trim_start().strip_prefix("<think>") {
        Some(thoughts) => thoughts.split_once("</think>").map_or("", |(_, rest)| rest),
        None => {
            let is_quoted = |before: &str| {
                before.ends_with(['`', '"', '\''])
                    || before.contains("<think>")
                    || serde_json::from_str::<Value>(reply).is_ok()
            };
            reply.split_once("</think>").filter(|(before, _)| !is_quoted(before)).map_or(reply, |(_, rest)| rest)
        }
    }
}

fn find(text: &str) -> Result<Value, JsonError> {
    if let Ok(whole @ (Value::Object(_) | Value::Array(_) | Value::String(_))) = serde_json::from_str(text) {
        return Ok(whole);
    }
    let mut best = ((false, 0), Err(JsonError::NotFound));
    let mut at = 0;
    while let Some(start) = text[at..].find(['{', '[', '"']).map(|offset| at + offset) {
        let Some((length, found)) = candidate(&text[start..]) else {
            at = start + 1;
            continue;
        };
        if found == Err(JsonError::Truncated) {
            return found;
        }
        let before = text[..start].trim_end();
        let fenced = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("```")
            && text[start + length..].trim_start().starts_with("```");
        let is_footnote = !fenced && text[start + 1..start + length].trim_end_matches(']').parse::<u16>().is_ok();
        if !is_footnote && (fenced, length) > best.0 {
            best = ((fenced, length), found);
        }
        at = start + length;
    }
    best.1
}

/// What begins here and how long it is, unless it is only the punctuation of prose.
fn candidate(text: &str) -> Option<(usize, Result<Value, JsonError>)> {
    let (opening, next) = (text.as_bytes()[0], text[1..].trim_start());
    let meant_as_json = match opening {
        b'{' => {
            let after_word = next.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            next.starts_with(['"', '\'', '\\']) || next.starts_with("```") || after_word.starts_with(':')
        }
        b'[' => {
            let after_numbers = next.trim_start_matches(|c: char| c.is_ascii_digit() || ",.- \n".contains(c));
            after_numbers.starts_with(['{', '[', '"', '\\']) || after_numbers.starts_with("```")
        }
        _ if next.starts_with(['{', '[']) || next.starts_with("\\\"") => false,
        _ => return None,
    };
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    match values.next()? {
        Ok(Value::String(inner)) if !(inner.contains('"') && inner.trim_end().ends_with(['}', ']', '"'])) => None,
        Ok(value) => Some((values.byte_offset(), Ok(value))),
        Err(error) if error.is_eof() && opening != b'"' => Some((text.len(), Err(JsonError::Truncated))),
        Err(_) if !meant_as_json => None,
        Err(error) => Some(match balanced_length(text) {
            Some(length) => (length, Err(JsonError::Malformed(error.to_string()))),
            None => (text.len(), Err(JsonError::Truncated)),
        }),
    }
}

/// How far it is to the bracket that closes the first.
fn balanced_length(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string ^= true,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(index + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}
