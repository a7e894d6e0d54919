//! Makes a chain of providers from `models.toml` and the environment. No error here quotes a value: it may be a key.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;
use toml::Spanned;

use super::command::CommandProvider;
use super::http::{ApiKey, Endpoint, Protocol};
use super::message::DEFAULT_HINT;
use super::{Chain, Error, Route};
use crate::plan::Millis;
use crate::text;

pub(crate) const CONFIG_FILE: &str = "models.toml";
const URL_VARIABLE: &str = "PDE_MODEL_URL";
const MODEL_VARIABLE: &str = "PDE_MODEL";
const KEY_VARIABLE: &str = "PDE_MODEL_KEY";
pub(super) const ANTHROPIC_URL: &str = "https://api.anthropic.com/v1";
pub(super) const USUAL_TIMEOUT: Duration = Duration::from_secs(180);
const MOST_RETRIES: u8 = 10;
const URL_HINT: &str = "Give the address up to /v1, such as http://127.0.0.1:11434/v1.";
const SHAPE_HINT: &str = "Each provider starts with a line [[provider]], and has a url and a model in quotes.";

type VariableLookup<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    provider: Vec<Spanned<ProviderEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a provider")]
struct ProviderEntry {
    name: Option<String>,
    kind: Option<Spanned<String>>,
    url: Option<Spanned<String>>,
    model: Option<Spanned<String>>,
    command: Option<Spanned<Vec<String>>>,
    key_env: Option<Spanned<String>>,
    #[serde(default)]
    aliases: BTreeMap<String, String>,
    timeout: Option<Spanned<String>>,
    retries: Option<Spanned<u8>>,
    max_tokens: Option<NonZeroU32>,
    native_tools: Option<bool>,
    extra: Option<Spanned<serde_json::Map<String, serde_json::Value>>>,
}

impl Chain {
    /// The providers in the text of a `models.toml`, with their keys from `variable`, which looks up the environment.
    /// Where `PDE_MODEL_URL` is set, the provider that it names takes their place.
    ///
    /// With no provider at all, the error is [`Error::NoRouter`]. Nothing is contacted.
    pub fn from_config(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let variable = |name: &str| variable(name).map(|value| value.trim().to_owned()).filter(|set| !set.is_empty());
        let text = &*text::straightened_toml(text);
        let source = ConfigText(text);
        let file: ConfigFile = toml::from_str(text).map_err(|error| source.refusal(&error))?;
        let mut key_variables = vec![KEY_VARIABLE.to_owned()];
        key_variables
            .extend(file.provider.iter().filter_map(|entry| Some(entry.get_ref().key_env.clone()?.into_inner())));
        let mut secrets = super::secrets::Secrets::default();
        key_variables.iter().filter_map(|name| variable(name)).for_each(|key| secrets.add(&key));
        key_variables.push(URL_VARIABLE.into());

        let mut routes = Vec::new();
        for entry in file.provider {
            let route = match &entry.get_ref().command {
                Some(command) => source.command_route(entry.get_ref(), command)?,
                None => {
                    let (model, endpoint) = (source.model(&entry)?, source.endpoint(&entry, &variable)?);
                    endpoint.secrets_in_url().iter().for_each(|secret| secrets.add(secret));
                    let ProviderEntry { name, native_tools, .. } = entry.get_ref();
                    Route::new(name.clone().unwrap_or_else(|| endpoint.host()), endpoint, model)
                        .native_tools(native_tools.unwrap_or(true))
                }
            };
            routes.push(source.with_settings(entry.into_inner(), route)?);
        }
        match (variable(URL_VARIABLE), variable(MODEL_VARIABLE)) {
            (Some(url), Some(model)) => {
                let url =
                    web_address(&url).ok_or_else(|| in_variable(URL_VARIABLE, "is not a web address", URL_HINT))?;
                let key = variable(KEY_VARIABLE).map_or(ApiKey::None, ApiKey::Given);
                let endpoint = Endpoint::new(Protocol::OpenAi, url, key, USUAL_TIMEOUT);
                endpoint.secrets_in_url().iter().for_each(|secret| secrets.add(secret));
                routes = vec![Route::new(endpoint.host(), endpoint, model)];
            }
            (Some(_), None) => {
                return Err(in_variable(MODEL_VARIABLE, "is not set", "Set it to a model that PDE_MODEL_URL serves."));
            }
            (None, Some(_)) if routes.is_empty() => return Err(in_variable(URL_VARIABLE, "is not set", URL_HINT)),
            (None, None) if routes.is_empty() => return Err(Error::NoRouter),
            (None, _) => {}
        }
        let mut chain = Self::new(routes);
        (chain.secrets, chain.key_variables) = (secrets, key_variables);
        Ok(chain)
    }
}

fn in_variable(name: &str, problem: &str, suggestion: &str) -> Error {
    Error::Config { line: None, problem: format!("{name} {problem}"), suggestion: suggestion.into() }
}

pub(super) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
}

/// The file's text, to find lines in.
struct ConfigText<'a>(&'a str);

impl ConfigText<'_> {
    fn error(&self, offset: usize, problem: &str, suggestion: &str) -> Error {
        let line = text::LineIndex::of(self.0).at(offset);
        Error::Config { line: Some(line), problem: problem.into(), suggestion: suggestion.into() }
    }

    fn at<T>(&self, value: &Spanned<T>, problem: &str, suggestion: &str) -> Error {
        self.error(value.span().start, problem, suggestion)
    }

    fn refusal(&self, error: &toml::de::Error) -> Error {
        let (offset, message) = (error.span().map_or(0, |span| span.start), error.message());
        let unknown = message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected"));
        match (unknown, message.rsplit_once(", expected ")) {
            (Some(("key" | "api_key" | "token", _)), _) => {
                let suggestion = "Put it in an environment variable, and name that: key_env = \"MY_MODEL_KEY\".";
                self.error(offset, "a key does not belong in this file", suggestion)
            }
            (Some((key, known)), _) => {
                let known = text::backticked(known);
                let nearest = text::nearest(key, known.clone()).unwrap_or_default();
                let problem = format!("unknown setting \"{}\" (did you mean \"{nearest}\"?)", text::clip(key, 16));
                self.error(offset, &problem, &format!("The settings here are {}.", text::listed(known, usize::MAX)))
            }
            (None, Some((found, expected))) if found.starts_with("invalid ") => {
                let expected = match expected {
                    "u8" | "a nonzero u32" => "a whole number in range",
                    "a sequence" => "a list of [[provider]] tables",
                    other => other,
                };
                self.error(offset, &format!("expected {expected}"), SHAPE_HINT)
            }
            (None, _) => self.error(offset, &text::clip(&message.replace("field", "setting"), 200), SHAPE_HINT),
        }
    }

    fn endpoint(&self, whole: &Spanned<ProviderEntry>, variable: VariableLookup) -> Result<Endpoint, Error> {
        let entry = whole.get_ref();
        let protocol = match entry.kind.as_ref().map(|kind| (kind, kind.get_ref().to_lowercase())) {
            None => Protocol::OpenAi,
            Some((_, name)) if name == "openai" => Protocol::OpenAi,
            Some((_, name)) if name == "anthropic" => Protocol::Anthropic,
            Some((kind, _)) => {
                let suggestion = "Ollama, llama.cpp and OpenRouter are all \"openai\".";
                return Err(self.at(kind, "kind is neither \"openai\" nor \"anthropic\"", suggestion));
            }
        };
        let url = match &entry.url {
            Some(url) => {
                web_address(url.get_ref()).ok_or_else(|| self.at(url, "url is not a web address", URL_HINT))?
            }
            None => web_address(ANTHROPIC_URL)
                .filter(|_| protocol == Protocol::Anthropic)
                .ok_or_else(|| self.at(whole, "this provider has no url", URL_HINT))?,
        };
        // Only capitals, so that a key pasted here is never shown as the name of a missing variable.
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
        let key = match &entry.key_env {
            None => ApiKey::None,
            Some(name) if is_name(name.get_ref()) => {
                variable(name.get_ref()).map_or_else(|| ApiKey::Missing(name.get_ref().clone()), ApiKey::Given)
            }
            Some(name) => {
                let suggestion = "Give the variable's name in capitals, not the key: key_env = \"MY_MODEL_KEY\".";
                return Err(self.at(name, "key_env is not the name of an environment variable", suggestion));
            }
        };
        let mut endpoint = Endpoint::new(protocol, url, key, self.timeout(entry)?);
        if let Some(extra) = &entry.extra {
            if ["model", "messages", "tools", "stream"].iter().any(|key| extra.get_ref().contains_key(*key)) {
                return Err(self.at(
                    extra,
                    "extra sets model, messages, tools or stream",
                    "pde sets those: take them out.",
                ));
            }
            endpoint.extra = extra.get_ref().clone();
        }
        endpoint.max_tokens = entry.max_tokens;
        Ok(endpoint)
    }

    fn timeout(&self, entry: &ProviderEntry) -> Result<Duration, Error> {
        match entry.timeout.as_ref().map(|written| (written, written.get_ref().parse())) {
            None => Ok(USUAL_TIMEOUT),
            Some((_, Ok(Millis(length @ 1..)))) => Ok(Duration::from_millis(length)),
            Some((written, _)) => {
                Err(self.at(written, "timeout is not a length of time", "Write it like timeout = \"90s\"."))
            }
        }
    }

    fn model(&self, whole: &Spanned<ProviderEntry>) -> Result<String, Error> {
        let model =
            whole.get_ref().model.as_ref().ok_or_else(|| self.at(whole, "missing setting `model`", SHAPE_HINT))?;
        if model.get_ref().trim().is_empty() {
            return Err(self.at(model, "model is empty", "Name the model to use when a task names none."));
        }
        Ok(model.get_ref().clone())
    }

    fn command_route(&self, entry: &ProviderEntry, command: &Spanned<Vec<String>>) -> Result<Route, Error> {
        let for_http = [&entry.url, &entry.kind, &entry.key_env, &entry.model].into_iter().flatten().next();
        let (Some((program, arguments)), None) = (command.get_ref().split_first(), for_http) else {
            let suggestion = "List the program and its arguments, and leave out url, kind, key_env and model.";
            return Err(self.at(command, "command is empty, or stands beside a setting for a server", suggestion));
        };
        let provider =
            CommandProvider { program: program.clone(), arguments: arguments.into(), timeout: self.timeout(entry)? };
        Ok(Route::new(entry.name.as_ref().unwrap_or(program), provider, DEFAULT_HINT).native_tools(false))
    }

    fn with_settings(&self, entry: ProviderEntry, mut route: Route) -> Result<Route, Error> {
        if let Some(retries) = entry.retries {
            if *retries.get_ref() > MOST_RETRIES {
                return Err(self.at(&retries, "that is too many retries", &format!("Give 0 to {MOST_RETRIES}.")));
            }
            route = route.retries(retries.into_inner());
        }
        Ok(entry.aliases.into_iter().fold(route, |route, (alias, model)| route.alias(alias, model)))
    }
}
