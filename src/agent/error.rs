//! Why a provider, a router or an agent gave no answer.

use std::time::Duration;

use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("no model is configured: set PDE_MODEL_URL and PDE_MODEL, or list providers in models.toml")]
    NoRouter,
    /// `line` is absent where the fault is in an environment variable.
    #[error("{}{problem}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
    #[non_exhaustive]
    Config { line: Option<usize>, problem: String, suggestion: String },
    /// Each provider's name and reason, in the order in which they were tried.
    #[error("no provider answered: {}", reasons(.0))]
    Providers(Vec<(String, String)>),
    #[error("there is no tool \"{0}\"")]
    UnknownTool(String),
    /// A `requires` check failed, so no model was called.
    #[error("a requirement is not met: {0}")]
    Precondition(String),
    /// The answer does not meet an `ensures` check.
    #[error("{0}")]
    Postcondition(String),
    /// The model's last reply cannot be used, for this reason.
    #[error("the model's answer cannot be used: {0}")]
    Unparseable(String),
    /// The model still asked for tools in the last of this many turns.
    #[error("the model still asked for tools after {}, so the work is not done", text::count(*.0 as usize, "turn"))]
    OutOfTurns(u32),
    #[error("stopped")]
    Stopped,
}

fn reasons(failures: &[(String, String)]) -> String {
    failures.iter().map(|(provider, reason)| format!("{provider}: {reason}")).collect::<Vec<_>>().join("; ")
}

/// Why one request to one provider failed. The kind decides whether it is asked again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProviderError {
    /// It is rate-limited or overloaded. It is asked again, after this long if it says how long.
    #[error("{0}")]
    Busy(String, Option<Duration>),
    /// It could not be reached, or took too long. It is asked once more.
    #[error("{0}")]
    Unreachable(String),
    /// It turned the request down, and would again.
    #[error("{0}")]
    Rejected(String),
    /// The model has no native tool calls. It is asked again with the tools described in words.
    #[error("the model does not take tools")]
    NoNativeTools,
    #[error("the model refused{}", if .0.is_empty() { String::new() } else { format!(": {}", .0) })]
    Refused(String),
    #[error("the reply was cut off at the limit on tokens (max_tokens, or the model's context)")]
    Truncated,
    #[error("the reply was empty")]
    Empty,
}
