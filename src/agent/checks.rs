//! Judges a task's `requires` and `ensures`, whether an agent, a command or a person does the work.

use std::fmt;
use std::path::Path;

use memchr::memmem;
use nix::sys::signal::Signal;

use crate::plan::Check;
use crate::run::Stream;
use crate::text;

/// The most output that is read as JSON, which is also all that a run keeps of it.
const ANSWER_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Killed(Option<Signal>),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(126) => write!(f, "exited with 126: not executable"),
            Self::Code(127) => write!(f, "exited with 127: command not found"),
            Self::Code(code) => write!(f, "exited with {code}"),
            Self::Killed(signal) => write!(f, "was killed by {}", signal.map_or("a signal", Signal::as_str)),
        }
    }
}

/// What checks need to know of some work. It sees all the output as it streams by, even what is later truncated.
pub struct Evidence {
    /// `None` for work that is not a command.
    pub exit: Option<Exit>,
    /// The texts that the output has yet to contain.
    sought: Vec<String>,
    /// The end of each stream so far, where a text may have begun.
    ends: [Vec<u8>; 2],
    /// Standard output, where a check reads it as JSON.
    answer: Option<Vec<u8>>,
}

impl Evidence {
    pub fn for_checks(checks: &[Check]) -> Self {
        let sought = checks.iter().filter_map(|check| match check {
            Check::OutputContains(text) if !text.is_empty() => Some(text.clone()),
            _ => None,
        });
        let answer = checks.iter().any(|check| matches!(check, Check::JsonFields(_))).then(Vec::new);
        Self { exit: None, sought: sought.collect(), ends: Default::default(), answer }
    }

    /// Of work whose whole output is at hand: a person's report, or an agent's answer.
    pub fn of_answer(checks: &[Check], answer: &[u8]) -> Self {
        let mut evidence = Self::for_checks(checks);
        evidence.see(Stream::Stdout, answer);
        evidence
    }

    pub fn see(&mut self, stream: Stream, bytes: &[u8]) {
        let has_room = |answer: &&mut Vec<u8>| stream == Stream::Stdout && answer.len() <= ANSWER_BYTES;
        if let Some(answer) = self.answer.as_mut().filter(has_room) {
            answer.extend(bytes);
        }
        let Some(longest) = self.sought.iter().map(String::len).max() else { return };
        let end = &mut self.ends[usize::from(stream == Stream::Stderr)];
        end.extend(bytes);
        self.sought.retain(|text| memmem::find(end, text.as_bytes()).is_none());
        end.drain(..end.len().saturating_sub(longest));
    }

    fn lacks_fields(&self, fields: &[String]) -> Option<String> {
        type Object = std::collections::HashMap<String, serde::de::IgnoredAny>;
        let Ok(object) = serde_json::from_slice::<Object>(self.answer.as_deref().unwrap_or_default()) else {
            return Some("the output is not a JSON object".into());
        };
        let missing = text::listed(fields.iter().filter(|field| !object.contains_key(*field)), 8);
        (!missing.is_empty()).then(|| format!("the output's JSON lacks {missing}"))
    }
}

/// Says what is wrong with the first check that does not hold. `run` runs a `state_check`'s command.
pub async fn verify(
    checks: &[Check],
    evidence: &Evidence,
    folder: Option<&Path>,
    run: impl AsyncFn(&str) -> Result<Exit, String>,
) -> Result<(), String> {
    for check in checks {
        let fault = match check {
            Check::FileExists(path) => {
                (!folder.is_some_and(|folder| folder.join(path).exists())).then(|| format!("{path} does not exist"))
            }
            Check::OutputContains(text) => {
                evidence.sought.contains(text).then(|| format!("the output does not contain \"{text}\""))
            }
            Check::ExitCode(code) => {
                let other = evidence.exit.filter(|exit| *exit != Exit::Code(*code));
                other.map(|exit| format!("the command {exit}, and should exit with {code}"))
            }
            Check::StateCheck(command) => match run(command).await? {
                Exit::Code(0) => None,
                exit => Some(format!("`{}` {exit}", text::clip(command, 200))),
            },
            Check::JsonFields(fields) => evidence.lacks_fields(fields),
        };
        fault.map_or(Ok(()), Err)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_across_reads_but_not_across_streams() {
        let mut evidence = Evidence::for_checks(&["all ok", "ok!"].map(|text| Check::OutputContains(text.into())));
        for byte in b"... all ok" {
            evidence.see(Stream::Stdout, &[*byte]);
            evidence.see(Stream::Stderr, b"!");
        }
        assert_eq!(evidence.sought, ["ok!"]);
    }
}
