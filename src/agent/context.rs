//! What a call runs with: its folder, its shell, its stop signal and its event listener.

use std::path::Path;
use std::time::{Duration, Instant};

use super::{Error, ToolCall, ToolResult};
use crate::run::AgentNote;
use crate::text;

/// How soon a wait notices that it should stop.
pub(super) const STOP_POLL: Duration = Duration::from_millis(25);
const NOTE_COLUMNS: usize = 200;

/// Runs commands for `run_command` and for `state_check`.
pub trait Shell {
    /// Runs a command to its end, in the context's folder. An error says why it could not.
    fn run(&self, command: &str) -> Result<ShellOutput, String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShellOutput {
    pub exit_code: i32,
    /// Standard output and standard error together.
    pub output: String,
}

impl ShellOutput {
    pub fn new(exit_code: i32, output: impl Into<String>) -> Self {
        Self { exit_code, output: output.into() }
    }
}

/// Something that happened on the way to an answer. It holds no key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A model replied.
    #[non_exhaustive]
    Turn { number: u32, provider: String, model: String, input_tokens: u64, output_tokens: u64 },
    /// A tool was called.
    Tool(ToolCall, ToolResult),
    /// A provider failed, and is asked again after `wait`.
    #[non_exhaustive]
    Retry { provider: String, reason: String, wait: Duration },
    /// A provider failed for good, so the next one is asked, if there is one.
    #[non_exhaustive]
    Fallback { provider: String, reason: String },
    /// A provider replied, but perhaps without reading all that it was sent.
    #[non_exhaustive]
    Warning { provider: String, message: String },
}

impl Event {
    /// As a run's journal keeps it.
    pub(crate) fn into_note(self) -> AgentNote {
        let short = |words: &str| text::clip(words, NOTE_COLUMNS);
        match self {
            Self::Turn { number, provider, model, input_tokens, output_tokens } => {
                AgentNote::Turn { number, provider, model, input_tokens, output_tokens }
            }
            Self::Tool(call, result) => AgentNote::ToolCall {
                name: short(&call.name),
                arguments: short(&call.arguments.to_string()),
                error: result.error.as_deref().map(short),
            },
            Self::Retry { provider, reason, wait } => {
                let wait = crate::plan::Millis(wait.as_millis() as u64);
                AgentNote::Fallback { provider, reason: format!("{reason}; asking again in {wait}") }
            }
            Self::Fallback { provider, reason } => AgentNote::Fallback { provider, reason },
            Self::Warning { provider, message } => AgentNote::Warning { provider, message },
        }
    }
}

/// By default it has no folder and no shell, so nothing outside the process is touched, and it never stops.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    folder: Option<&'a Path>,
    shell: Option<&'a dyn Shell>,
    stop: Option<&'a dyn Fn() -> bool>,
    listener: Option<&'a dyn Fn(Event)>,
    pub(super) text_listener: Option<&'a dyn Fn(&str)>,
}

impl<'a> Context<'a> {
    pub fn new() -> Self {
        Self::default()
    }

    /// The folder that file tools stay inside, and that `file_exists` starts from.
    pub fn in_folder(self, folder: &'a Path) -> Self {
        Self { folder: Some(folder), ..self }
    }

    pub fn with_shell(self, shell: &'a dyn Shell) -> Self {
        Self { shell: Some(shell), ..self }
    }

    /// `stop` is asked between steps and during every wait.
    pub fn stop_when(self, stop: &'a dyn Fn() -> bool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    pub fn on_event(self, listener: &'a dyn Fn(Event)) -> Self {
        Self { listener: Some(listener), ..self }
    }

    /// Asks providers to stream. `listener` gets a reply's text so far, each time that it has grown.
    pub(crate) fn on_text(self, listener: &'a dyn Fn(&str)) -> Self {
        Self { text_listener: Some(listener), ..self }
    }

    /// A router, a provider or a tool that takes long should ask this as it goes.
    pub fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop())
    }

    pub(super) fn folder(&self) -> Result<&'a Path, String> {
        self.folder.ok_or_else(|| "there is no folder to work in".into())
    }

    pub(super) fn shell(&self, command: &str) -> Result<ShellOutput, String> {
        self.shell.ok_or("no command can be run here")?.run(command)
    }

    pub(super) fn emit(&self, event: Event) {
        if let Some(listener) = self.listener {
            listener(event);
        }
    }

    pub(super) fn check_stop(&self) -> Result<(), Error> {
        if self.is_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }

    pub(super) fn sleep(&self, length: Duration) -> Result<(), Error> {
        let began = Instant::now();
        while let Some(left) = length.checked_sub(began.elapsed()) {
            self.check_stop()?;
            std::thread::sleep(left.min(STOP_POLL));
        }
        Ok(())
    }
}
