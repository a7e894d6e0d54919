//! Routing: which model a hint means, when to ask again, and when to go on to the next provider.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::message::{DEFAULT_HINT, map_strings};
use super::secrets::Secrets;
use super::{Context, Error, Event, Message, ProviderError, Reply, Request, written_calls};
use crate::text;

const USUAL_RETRIES: u8 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A provider that asks for a longer wait than this has failed.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const REASON_COLUMNS: usize = 300;
/// Text takes 3 to 5 bytes a token. A provider that counts far fewer tokens in a long prompt has cut it.
const MOST_BYTES_IN_A_TOKEN: u64 = 6;
const SHORTEST_CUT_PROMPT: u64 = 8000;

/// Gets a request answered by some model. An [`Agent`](super::Agent) is given one.
pub trait Router {
    fn complete(&self, request: &Request, cx: &Context) -> Result<Reply, Error>;

    /// The text without this router's keys. An agent passes prompts, tool results and answers through it.
    fn redact(&self, text: &str) -> String {
        text.into()
    }
}

/// One service that runs models. It makes one request, and leaves retries to its [`Chain`].
pub trait Provider: Send + Sync {
    fn complete(&self, model: &str, request: &Request, cx: &Context) -> Result<Reply, ProviderError>;
}

/// A provider's place in a [`Chain`]: its name, its models and its retries.
pub struct Route {
    name: String,
    provider: Box<dyn Provider>,
    model: String,
    aliases: HashMap<String, String>,
    retries: u8,
    native_tools: AtomicBool,
    /// It was unreachable or busy to the end, so later turns try it last instead of waiting for it again.
    is_down: AtomicBool,
}

impl Route {
    pub fn new(name: impl Into<String>, provider: impl Provider + 'static, default_model: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            provider: Box::new(provider),
            model: default_model.into(),
            aliases: HashMap::new(),
            retries: USUAL_RETRIES,
            native_tools: true.into(),
            is_down: false.into(),
        }
    }

    pub fn alias(mut self, alias: impl Into<String>, model: impl Into<String>) -> Self {
        self.aliases.insert(alias.into(), model.into());
        self
    }

    /// How many more times a busy provider is asked. The default is 2.
    pub fn retries(self, retries: u8) -> Self {
        Self { retries, ..self }
    }

    /// With `false`, tools are described in the prompt and called in JSON.
    pub fn native_tools(self, native: bool) -> Self {
        Self { native_tools: native.into(), ..self }
    }

    /// How long to wait before asking again, after `failures` earlier ones.
    fn retry_delay(&self, error: &ProviderError, failures: u8) -> Option<Duration> {
        let doubled = FIRST_BACKOFF.saturating_mul(1 << failures.min(8)).min(LONGEST_BACKOFF);
        // Jitter keeps tasks that failed together from asking again together.
        let backoff = doubled.mul_f64(1.0 - fastrand::f64() / 4.0);
        match error {
            _ if failures >= self.retries => None,
            ProviderError::Busy(_, Some(asked)) => (*asked <= LONGEST_WAIT).then_some(*asked),
            ProviderError::Busy(_, None) => Some(backoff),
            ProviderError::Unreachable(_) if failures == 0 => Some(backoff),
            ProviderError::Empty if failures == 0 => Some(Duration::ZERO),
            _ => None,
        }
    }
}

/// A router that tries providers in order until one answers.
///
/// Each takes the hint as its own alias if it has that one. Otherwise the first takes a hint that is nobody's alias as
/// a model's name, and the rest use their default model, as one provider's names mean nothing to another.
pub struct Chain {
    routes: Vec<Route>,
    pub(super) secrets: Secrets,
    pub(super) key_variables: Vec<String>,
}

impl Chain {
    pub fn new(routes: impl IntoIterator<Item = Route>) -> Self {
        Self { routes: routes.into_iter().collect(), secrets: Secrets::default(), key_variables: Vec::new() }
    }

    /// The environment variables that hold keys, which a model's commands must not get.
    pub(crate) fn key_variables(&self) -> &[String] {
        &self.key_variables
    }

    fn model<'a>(&'a self, place: usize, hint: &'a str) -> &'a str {
        let route = &self.routes[place];
        let is_a_name = hint != DEFAULT_HINT && !self.routes.iter().any(|route| route.aliases.contains_key(hint));
        route.aliases.get(hint).map_or(if place == 0 && is_a_name { hint } else { &route.model }, String::as_str)
    }

    /// The reply, or the reason why this provider gave none.
    fn ask(&self, route: &Route, model: &str, asked: &Request, cx: &Context) -> Result<Result<Reply, String>, Error> {
        let (mut request, mut failures) = (Cow::Borrowed(asked), 0);
        loop {
            cx.check_stop()?;
            let is_native = route.native_tools.load(Ordering::Relaxed);
            let sent = if is_native { request.clone() } else { Cow::Owned(written_calls::in_words(&request)) };
            let error = match route.provider.complete(model, &sent, cx) {
                Ok(reply) if reply.is_empty() => ProviderError::Empty,
                Ok(reply) => {
                    route.is_down.store(false, Ordering::Relaxed);
                    return Ok(Ok(reply));
                }
                Err(ProviderError::NoNativeTools) if is_native => {
                    route.native_tools.store(false, Ordering::Relaxed);
                    continue;
                }
                Err(error) => error,
            };
            cx.check_stop()?;
            let reason = text::clip(&self.redact(&error.to_string()), REASON_COLUMNS);
            let Some(wait) = route.retry_delay(&error, failures) else {
                let is_down = matches!(error, ProviderError::Busy(..) | ProviderError::Unreachable(_));
                route.is_down.store(is_down, Ordering::Relaxed);
                return Ok(Err(match error {
                    ProviderError::Busy(_, Some(wait)) if wait > LONGEST_WAIT => {
                        format!("{reason} (it asks for a wait of {}s)", wait.as_secs())
                    }
                    _ => reason,
                }));
            };
            // A model that gave an empty reply would give another, so it is asked to continue.
            if error == ProviderError::Empty {
                request.to_mut().messages.push(Message::User("Please continue, and give your answer.".into()));
            }
            cx.emit(Event::Retry { provider: route.name.clone(), reason, wait });
            cx.sleep(wait)?;
            failures += 1;
        }
    }
}

/// Ollama drops what does not fit in its context, and says nothing.
fn cut_prompt(request: &Request, reply: &Reply) -> Option<String> {
    let (bytes, tokens) = (request.transcript().len() as u64, reply.input_tokens);
    (bytes > SHORTEST_CUT_PROMPT && (1..bytes / MOST_BYTES_IN_A_TOKEN).contains(&tokens)).then(|| {
        format!(
            "read only {tokens} tokens of about {}, so it may have cut the prompt; \
             give the model a longer context (in Ollama, with OLLAMA_CONTEXT_LENGTH)",
            bytes / 4
        )
    })
}

impl Router for Chain {
    fn complete(&self, request: &Request, cx: &Context) -> Result<Reply, Error> {
        let mut places: Vec<usize> = (0..self.routes.len()).collect();
        places.sort_by_cached_key(|&place| self.routes[place].is_down.load(Ordering::Relaxed));
        let mut failures = Vec::new();
        for place in places {
            let (route, model) = (&self.routes[place], self.model(place, &request.hint));
            match self.ask(route, model, request, cx)? {
                Ok(mut reply) => {
                    for call in &mut reply.tool_calls {
                        call.name = self.redact(&call.name);
                        call.arguments = map_strings(call.arguments.take(), &|text| self.redact(text));
                    }
                    if let Some(original) = &mut reply.original {
                        original.message = map_strings(original.message.take(), &|text| self.redact(text));
                    }
                    if let Some(message) = cut_prompt(request, &reply) {
                        cx.emit(Event::Warning { provider: route.name.clone(), message });
                    }
                    let text = self.redact(&reply.text);
                    return Ok(Reply { text, provider: route.name.clone(), model: self.redact(model), ..reply });
                }
                Err(reason) => {
                    cx.emit(Event::Fallback { provider: route.name.clone(), reason: reason.clone() });
                    failures.push((route.name.clone(), reason));
                }
            }
        }
        Err(if failures.is_empty() { Error::NoRouter } else { Error::Providers(failures) })
    }

    fn redact(&self, text: &str) -> String {
        self.secrets.redact(text)
    }
}
