//! What a response's status, headers and error mean.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use super::transport::Response;
use crate::agent::ProviderError;

/// A 429 with one of these in it is about money, and waiting does not help.
const OUT_OF_CREDIT: [&str; 3] = ["insufficient_quota", "spend_limit", "credit_balance"];
/// How Ollama, llama.cpp, vLLM and OpenRouter say that a model has no native tool calls.
const NO_TOOLS: [&str; 5] = [
    "does not support tools",
    "tools param requires",
    "unsupported param: tools",
    "tool choice requires",
    "support tool use",
];

pub fn not_a_reply() -> ProviderError {
    ProviderError::Rejected("what came back is not a model's reply; check the provider's url and kind".into())
}

pub fn broke_off() -> ProviderError {
    ProviderError::Unreachable("the reply broke off".into())
}

/// For an ending that is not known to be a good one.
pub fn cut_off(ending: &str) -> String {
    format!("the reply was cut off ({ending})")
}

/// Gemini sends a list of errors.
fn error_in(body: &Value) -> &Value {
    let first = body.get(0).unwrap_or(body);
    first.get("error").unwrap_or(first)
}

/// OpenRouter's own message says only that the provider failed, and the provider's is in `metadata.raw`.
fn upstream_reason(error: &Value) -> Option<String> {
    let raw = error["metadata"].get("raw").filter(|raw| !raw.is_null())?;
    let parsed = raw.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| raw.clone());
    let said = error_in(&parsed)["message"].as_str().or(raw.as_str());
    Some(said.map_or_else(|| raw.to_string(), String::from))
}

/// Gemini's, such as `"13s"`.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

impl Response {
    pub fn json(&self) -> Result<Value, ProviderError> {
        let json = serde_json::from_slice::<Value>(&self.body);
        if self.status.is_redirection() {
            return Err(ProviderError::Rejected(format!(
                "HTTP {}: a redirect elsewhere is not followed; give the final address as the url",
                self.status.as_u16()
            )));
        }
        if !self.status.is_success() {
            return Err(self.failure(self.status.as_u16(), error_in(&json.unwrap_or_default())));
        }
        match json {
            Ok(json) => self.unless_error(json),
            Err(_) if self.body.trim_ascii().is_empty() => Err(ProviderError::Empty),
            Err(error) if error.is_eof() => Err(broke_off()),
            Err(_) => Err(not_a_reply()),
        }
    }

    /// A provider may have sent its 200 by the time that a model fails, and then puts the real status in the body.
    pub fn unless_error(&self, json: Value) -> Result<Value, ProviderError> {
        let error = [&json["error"], &json["choices"][0]["error"], &json[0]["error"]]
            .into_iter()
            .find(|error| !error.is_null());
        match error {
            Some(error) => {
                let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
                Err(self.failure(status.unwrap_or(StatusCode::BAD_GATEWAY.as_u16()), error))
            }
            None => Ok(json),
        }
    }

    fn failure(&self, status: u16, error: &Value) -> ProviderError {
        let plain = std::str::from_utf8(&self.body).ok().filter(|_| error.is_null());
        let plain = plain.filter(|body| !body.trim_start().starts_with(['<', '{']));
        let standard = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        // Mistral and FastAPI servers list the fields that they refuse.
        let listed = [&error["message"], &error["detail"]].into_iter().find(|said| said.is_array() || said.is_object());
        let listed = listed.map(Value::to_string);
        let said =
            [error["message"].as_str(), error["detail"].as_str(), error.as_str(), listed.as_deref(), plain, standard];
        let said = said.into_iter().flatten().map(str::trim).find(|words| !words.is_empty());
        let upstream = upstream_reason(error).map(|reason| format!(": {reason}")).unwrap_or_default();
        let reason = format!("HTTP {status}: {}{upstream}", said.unwrap_or("no reason given"));
        let details = format!("{reason} {error}").to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| details.contains(phrase));
        let is_temporary = match self.header("x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status, 408 | 409 | 429 | 500..),
        };
        match () {
            () if says(&NO_TOOLS) => ProviderError::NoNativeTools,
            () if is_temporary && !says(&OUT_OF_CREDIT) => {
                ProviderError::Busy(reason, self.retry_after().or_else(|| retry_delay(error)))
            }
            () => ProviderError::Rejected(reason),
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// In milliseconds, in seconds, or as a date.
    fn retry_after(&self) -> Option<Duration> {
        let number = |name, per_second: f64| {
            Duration::try_from_secs_f64(self.header(name)?.parse::<f64>().ok()? / per_second).ok()
        };
        number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(|| {
            let date = jiff::fmt::rfc2822::parse(self.header("retry-after")?).ok()?;
            Some(date.timestamp().duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
        })
    }
}
