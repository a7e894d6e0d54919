//! Parses the arguments, and answers wrong usage with a way forward.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, ValueEnum};
use serde_json::json;

use super::args::{Args, Global};
use super::invocation::Invocation;
use super::next::quoted;
use super::{Exit, console::Console, line::Line, style};
use crate::service::{Code, Error, Result};

pub fn parse(words: Vec<OsString>) -> std::result::Result<Args, Exit> {
    let mut command = Args::command();
    // A Markdown list begins with a hyphen, and is no option.
    if words.iter().any(|word| ["- ", "-\t", "---\n"].iter().any(|mark| word.to_string_lossy().starts_with(mark))) {
        command = command.mut_subcommand("plan", |plan| plan.mut_arg("text", |text| text.allow_hyphen_values(true)));
    }
    let parsed = command.try_get_matches_from(&words).and_then(|matches| Args::from_arg_matches(&matches));
    parsed.map_err(|error| refuse(&error, &words))
}

fn refuse(error: &clap::Error, words: &[OsString]) -> Exit {
    if !error.use_stderr() {
        // Help and the version, which nobody need be reading.
        _ = error.print();
        return Exit::Done;
    }
    let json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let rendered = error.render().to_string();
    let rendered = rendered.strip_prefix("error: ").unwrap_or(&rendered);
    let (message, advice) = rendered.split_once("\n\n").unwrap_or((rendered, ""));
    let hint = intention_in(error, words).map(|text| format!("To plan it: `pde plan {}`", quoted(&text)));
    if json || hint.is_some() {
        let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let error = Error::new(Code::WrongUsage, flat(message), hint.unwrap_or_else(|| flat(advice)));
        Invocation::new(Global { json, ..Global::default() }).fail(error);
    } else {
        // It quotes what was typed, so it is printed as any other text of the user's.
        let mut err = Console::stderr();
        for (number, line) in rendered.lines().enumerate() {
            err.line(Line::of(style::BAD.bold(), if number == 0 { "error: " } else { "" }).plain(line));
        }
    }
    Exit::Usage
}

/// What was typed in place of a command, unless it looks like a mistyped one.
fn intention_in(error: &clap::Error, words: &[OsString]) -> Option<String> {
    let Some(ContextValue::String(first)) = error.get(ContextKind::InvalidSubcommand) else { return None };
    let words = words.iter().skip(1).map(|word| word.to_string_lossy()).skip_while(|word| word != first);
    let text = words.take_while(|word| !word.starts_with("--")).collect::<Vec<_>>().join(" ");
    let is_typo = |command: &clap::Command| strsim::damerau_levenshtein(first, command.get_name()) <= 2;
    let was_suggested = error.get(ContextKind::SuggestedSubcommand).is_some();
    let is_mistyped = was_suggested && Args::command().get_subcommands().any(is_typo);
    (error.kind() == ErrorKind::InvalidSubcommand && text.contains(char::is_whitespace) && !is_mistyped).then_some(text)
}

pub fn completions(cx: &mut Invocation, shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "pde", &mut script);
    if cx.json {
        let name = shell.to_possible_value().map(|value| value.get_name().to_owned());
        cx.out.json(&json!({"shell": name, "script": String::from_utf8_lossy(&script)}));
    } else {
        cx.out.exactly(&script);
    }
    Ok(Exit::Done)
}
