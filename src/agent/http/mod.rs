//! Providers over HTTP: their addresses, their keys, and one exchange.

mod adaptation;
mod anthropic;
mod openai;
mod response;
mod stream;
mod transport;

use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use adaptation::Adaptation;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};
use response::{broke_off, not_a_reply};
use serde_json::{Map, Value};
use stream::Stream;
use transport::{Response, TransportError};

use super::message::Original;
use super::{Context, Provider, ProviderError, Reply, Request};
use crate::plan::Millis;

/// Values in an address that are shorter than this are settings, such as a version, and not keys.
const SHORTEST_KEY_IN_URL: usize = 20;

#[derive(Clone, Debug, Copy, PartialEq, Eq)]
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
    /// Added to each request.
    pub extra: Map<String, Value>,
    /// Each with the model that needs it.
    adaptations: Mutex<Vec<(String, Adaptation)>>,
}

impl Provider for Endpoint {
    fn complete(&self, model: &str, request: &Request, cx: &Context) -> Result<Reply, ProviderError> {
        let streams = cx.text_listener.is_some() && request.tools.is_empty();
        let mut body = match self.protocol {
            Protocol::OpenAi => openai::request(self, model, request, streams),
            Protocol::Anthropic => anthropic::request(self, model, request, streams),
        };
        let adaptations = || self.adaptations.lock().unwrap_or_else(PoisonError::into_inner);
        if let Value::Object(fields) = &mut body {
            fields.extend(self.extra.clone());
            adaptations().iter().filter(|(known, _)| known == model).for_each(|(_, change)| change.apply(fields));
        }
        let outcome = self.exchange(model, &body, cx);
        let (Err(ProviderError::Rejected(reason)) | Err(ProviderError::Busy(reason, None))) = &outcome else {
            return outcome;
        };
        let asked =
            Adaptation::asked_for(reason, &body, self.max_tokens.is_some()).map(|change| (model.into(), change));
        let Some(asked) = asked.filter(|asked| !adaptations().contains(asked)) else { return outcome };
        adaptations().push(asked);
        self.complete(model, request, cx)
    }
}

impl Endpoint {
    pub fn new(protocol: Protocol, url: Url, key: ApiKey, timeout: Duration) -> Self {
        Self { protocol, url, key, timeout, max_tokens: None, extra: Map::new(), adaptations: Mutex::default() }
    }

    fn exchange(&self, model: &str, body: &Value, cx: &Context) -> Result<Reply, ProviderError> {
        let mut stream = Stream::default();
        let response = self.send(self.address(), Some(body), cx, &mut |bytes| {
            if let Some(listener) = cx.text_listener.filter(|_| stream.read(bytes)) {
                listener(&stream.text);
            }
        })?;
        // A server that cannot stream may answer as usual.
        let json = match stream.has_events && response.status.is_success() {
            true => response.unless_error(stream.into_body(self.protocol).ok_or_else(broke_off)?)?,
            false => response.json()?,
        };
        let (reply, message) = match self.protocol {
            Protocol::OpenAi => (openai::reply(&json), &json["choices"][0]["message"]),
            Protocol::Anthropic => (anthropic::reply(&json), &json["content"]),
        };
        let original = Some(Original { source: self.source(model), message: message.clone() });
        reply.unwrap_or_else(|_| Err(not_a_reply())).map(|reply| Reply { original, ..reply })
    }

    fn source(&self, model: &str) -> String {
        format!("{:?} {} {model}", self.protocol, self.host())
    }

    /// The names of the models that an OpenAI-compatible server has.
    pub fn models(&self, cx: &Context) -> Result<Vec<String>, ProviderError> {
        let listed =
            self.send(self.address().join("../models").map_err(|_| not_a_reply())?, None, cx, &mut |_| {})?.json()?;
        Ok(listed["data"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|model| model["id"].as_str())
            .map(String::from)
            .collect())
    }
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

    fn send(
        &self,
        url: Url,
        body: Option<&Value>,
        cx: &Context,
        on_chunk: &mut dyn FnMut(&[u8]),
    ) -> Result<Response, ProviderError> {
        transport::send(url, self.headers()?, body, self.timeout, cx, on_chunk).map_err(|error| match error {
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
