//! Providers over HTTP: one request, and what its status and headers mean.

mod anthropic;
mod openai;
mod transport;

use std::num::NonZeroU32;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{StatusCode, Url};
use serde_json::Value;
use transport::{Response, TransportError};

use super::{Context, Provider, ProviderError, Reply, Request};
use crate::plan::Millis;

/// Values in an address that are shorter than this are settings, such as a version, and not keys.
const SHORTEST_KEY_IN_URL: usize = 20;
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    OpenAi,
    Anthropic,
}

pub(super) enum ApiKey {
    None,
    Given(String),
    /// The name of the variable that should hold it.
    Missing(String),
}

pub(super) struct Endpoint {
    pub protocol: Protocol,
    pub url: Url,
    pub key: ApiKey,
    pub timeout: Duration,
    pub max_tokens: Option<NonZeroU32>,
}

impl Provider for Endpoint {
    fn complete(&self, model: &str, request: &Request, cx: &Context) -> Result<Reply, ProviderError> {
        let body = match self.protocol {
            Protocol::OpenAi => openai::request(self, model, request),
            Protocol::Anthropic => anthropic::request(self, model, request),
        };
        let json = self.post(&body, cx)?.into_json()?;
        let reply = match self.protocol {
            Protocol::OpenAi => openai::reply(json),
            Protocol::Anthropic => anthropic::reply(json),
        };
        reply.unwrap_or_else(|_| Err(not_a_reply()))
    }
}

impl Endpoint {
    /// All of the address that is ever shown.
    pub fn host(&self) -> String {
        let port = self.url.port().map(|port| format!(":{port}"));
        format!("{}{}", self.url.host_str().unwrap_or_default(), port.unwrap_or_default())
    }

    /// Some gateways take their key in the address, and error pages quote the address.
    pub fn secrets_in_url(&self) -> Vec<String> {
        let is_key = |name: &str, value: &str| {
            let name = name.to_lowercase();
            value.len() >= SHORTEST_KEY_IN_URL
                || ["key", "token", "secret", "auth"].iter().any(|word| name.contains(word))
        };
        let written = self.url.query().into_iter().flat_map(|query| query.split('&'));
        let written = written.filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name.into(), value.into()));
        let in_query = self.url.query_pairs().chain(written).filter(|(name, value)| is_key(name, value));
        let in_path = self.url.path().split('/').filter(|segment| is_key("", segment));
        let login = self.url.password().unwrap_or(self.url.username());
        in_path.chain([login]).map(String::from).chain(in_query.map(|(_, value)| value.into())).collect()
    }

    fn address(&self) -> Url {
        let base = self.url.path().trim_end_matches('/');
        let base = if base.is_empty() { "/v1" } else { base };
        let path = match self.protocol {
            Protocol::OpenAi => format!("{}/chat/completions", base.trim_end_matches("/chat/completions")),
            Protocol::Anthropic => {
                format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1"))
            }
        };
        let mut url = self.url.clone();
        url.set_path(&path);
        url
    }

    fn headers(&self) -> Result<HeaderMap, ProviderError> {
        let mut headers = HeaderMap::new();
        if self.protocol == Protocol::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(anthropic::VERSION));
        }
        let (name, value) = match (&self.key, self.protocol) {
            (ApiKey::None, _) => return Ok(headers),
            (ApiKey::Missing(variable), _) => return Err(ProviderError::Rejected(format!("{variable} is not set"))),
            (ApiKey::Given(key), Protocol::OpenAi) => ("authorization", format!("Bearer {key}")),
            (ApiKey::Given(key), Protocol::Anthropic) => ("x-api-key", key.clone()),
        };
        let unsendable = |_| ProviderError::Rejected("its key holds a line break or a control code".into());
        let mut value = HeaderValue::from_str(&value).map_err(unsendable)?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok(headers)
    }

    fn post(&self, body: &Value, cx: &Context) -> Result<Response, ProviderError> {
        transport::post(self.address(), self.headers()?, body, self.timeout, cx).map_err(|error| match error {
            TransportError::Http(error) => self.unreachable(error),
            other => ProviderError::Rejected(other.to_string()),
        })
    }

    fn unreachable(&self, error: reqwest::Error) -> ProviderError {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        ProviderError::Unreachable(match () {
            () if error.is_connect() => format!("cannot connect to {}: {cause}", self.host()),
            () if error.is_timeout() => format!("no reply within {}", Millis(self.timeout.as_millis() as u64)),
            () => format!("the request to {} failed: {cause}", self.host()),
        })
    }
}

fn not_a_reply() -> ProviderError {
    ProviderError::Rejected("what came back is not a model's reply; check the provider's url and kind".into())
}

impl Response {
    fn into_json(self) -> Result<Value, ProviderError> {
        let json = serde_json::from_slice::<Value>(&self.body);
        if self.status.is_redirection() {
            return Err(ProviderError::Rejected(format!(
                "HTTP {}: a redirect elsewhere is not followed; give the final address as the url",
                self.status.as_u16()
            )));
        }
        if !self.status.is_success() {
            let json = json.unwrap_or_default();
            return Err(self.failure(self.status.as_u16(), json.get("error").unwrap_or(&json)));
        }
        let json = match json {
            Ok(json) => json,
            Err(_) if self.body.trim_ascii().is_empty() => return Err(ProviderError::Empty),
            Err(error) if error.is_eof() => return Err(ProviderError::Unreachable("the reply broke off".into())),
            Err(_) => return Err(not_a_reply()),
        };
        // OpenRouter has sent its 200 by the time that a model fails, and puts the real status in the body.
        let error = [&json["error"], &json["choices"][0]["error"]].into_iter().find(|error| !error.is_null());
        match error {
            Some(error) => {
                let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
                Err(self.failure(status.unwrap_or(StatusCode::BAD_GATEWAY.as_u16()), error))
            }
            None => Ok(json),
        }
    }

    fn failure(&self, status: u16, error: &Value) -> ProviderError {
        let plain = std::str::from_utf8(&self.body).ok().filter(|body| !body.trim_start().starts_with(['<', '{']));
        let standard = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        let said = [error["message"].as_str(), error["detail"].as_str(), error.as_str(), plain, standard];
        let said = said.into_iter().flatten().map(str::trim).find(|words| !words.is_empty());
        let reason = format!("HTTP {status}: {}", said.unwrap_or("no reason given"));
        let details = format!("{reason} {error}").to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| details.contains(phrase));
        let is_temporary = match self.header("x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status, 408 | 409 | 429 | 500..),
        };
        match () {
            () if says(&NO_TOOLS) => ProviderError::NoNativeTools,
            () if is_temporary && !says(&OUT_OF_CREDIT) => ProviderError::Busy(reason, self.retry_after()),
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
