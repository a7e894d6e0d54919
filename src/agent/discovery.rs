//! The models that this machine seems to have, judged by its variables and its `PATH`. Looking contacts nothing.

use reqwest::Url;
use toml_writer::ToTomlValue;

use super::config::{ANTHROPIC_URL, USUAL_TIMEOUT, web_address};
use super::http::{ApiKey, Endpoint, Protocol};
use super::{Context, Error};

const OLLAMA_PORT: u16 = 11434;
/// Without `--strict-mcp-config` it would keep the tools of the user's MCP servers.
const CLAUDE: [&str; 6] = ["claude", "--print", "--tools", "", "--strict-mcp-config", "--no-session-persistence"];

/// A name, the variable with its key, the one that its own tools take another address from, its address and a model.
#[rustfmt::skip]
const SERVICES: [(&str, &str, Option<&str>, &str, &str); 6] = [
    ("Anthropic", "ANTHROPIC_API_KEY", Some("ANTHROPIC_BASE_URL"), ANTHROPIC_URL, "claude-sonnet-5-6"),
    ("OpenAI", "OPENAI_API_KEY", Some("OPENAI_BASE_URL"), "https://api.openai.com/v1", "gpt-6.1-terra"),
    ("Gemini", "GEMINI_API_KEY", None, "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest"),
    ("OpenRouter", "OPENROUTER_API_KEY", None, "https://openrouter.ai/api/v1", "openrouter/auto"),
    ("DeepSeek", "DEEPSEEK_API_KEY", None, "https://api.deepseek.com/v1", "deepseek-flash"),
    ("Mistral", "MISTRAL_API_KEY", None, "https://api.mistral.ai/v1", "mistral-medium-latest"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelOffer {
    pub name: &'static str,
    way: Way,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Way {
    Service { url: Url, key_variable: &'static str, model: &'static str },
    Ollama(Url),
    Command(&'static [&'static str]),
}

/// `OLLAMA_HOST` may leave out the scheme and the port, and may be the address that the server listens on.
fn ollama_address(host: &str) -> Option<Url> {
    let mut url = web_address(&if host.contains("://") { host.into() } else { format!("http://{host}") })?;
    if url.port().is_none() && !host.contains("://") {
        url.set_port(Some(OLLAMA_PORT)).ok()?;
    }
    if url.host_str() == Some("0.0.0.0") {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    url.join("/v1").ok()
}

fn endpoint(url: &Url) -> Endpoint {
    Endpoint::new(Protocol::OpenAi, url.clone(), ApiKey::None, USUAL_TIMEOUT)
}

impl ModelOffer {
    pub fn all(variable: &dyn Fn(&str) -> Option<String>, is_on_path: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let variable = |name: &str| variable(name).map(|value| value.trim().to_owned()).filter(|set| !set.is_empty());
        let services = SERVICES.into_iter().filter_map(|(name, key_variable, url_variable, usual, model)| {
            variable(key_variable)?;
            let url = web_address(url_variable.and_then(variable).as_deref().unwrap_or(usual))?;
            Some(Self { name, way: Way::Service { url, key_variable, model } })
        });
        let ollama = variable("OLLAMA_HOST").or_else(|| is_on_path("ollama").then(|| "127.0.0.1".into()));
        let ollama = ollama.and_then(|host| Some(Self { name: "Ollama", way: Way::Ollama(ollama_address(&host)?) }));
        let agent = is_on_path(CLAUDE[0]).then_some(Self { name: "Claude Code", way: Way::Command(&CLAUDE) });
        services.chain(ollama).chain(agent).collect()
    }

    /// Where the text would go, and how.
    pub fn destination(&self) -> String {
        match &self.way {
            Way::Service { url, key_variable, model } => {
                format!("to {}, for {model}, with the key in {key_variable}", endpoint(url).host())
            }
            Way::Ollama(url) => format!("to {}, for the newest model that it has", endpoint(url).host()),
            Way::Command(words) => {
                let words: Vec<&str> = words.iter().map(|word| if word.is_empty() { "\"\"" } else { word }).collect();
                format!("to its service, with its tools off, by running `{}`", words.join(" "))
            }
        }
    }

    /// Its table for `models.toml`. Only Ollama is contacted, for the name of a model.
    pub fn to_config(&self, cx: &Context) -> Result<String, Error> {
        let name = self.name.to_lowercase();
        let keys = match &self.way {
            Way::Service { url, key_variable, model } => {
                let kind = if name == "anthropic" { "anthropic" } else { "openai" };
                let url = url.as_str().to_toml_value();
                format!("kind = \"{kind}\"\nurl = {url}\nkey_env = \"{key_variable}\"\nmodel = \"{model}\"")
            }
            Way::Ollama(url) => {
                let failure = |reason: String| Error::Providers(vec![(name.clone(), reason)]);
                let models = endpoint(url).models(cx).map_err(|error| failure(error.to_string()))?;
                // An embedding model cannot reply, and a cloud model would send the text on.
                let model = models.iter().find(|model| !model.contains("embed") && !model.ends_with("cloud"));
                let model = model.ok_or_else(|| failure("it has no model yet; `ollama pull NAME` gets one".into()))?;
                format!("url = {}\nmodel = {}\ntimeout = \"10m\"", url.as_str().to_toml_value(), model.to_toml_value())
            }
            Way::Command(words) => format!("command = {}", words.to_toml_value()),
        };
        Ok(format!("[[provider]]\nname = \"{name}\"\n{keys}\n"))
    }
}
