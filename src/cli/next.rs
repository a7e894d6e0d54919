//! The exact commands that pde prints for a person to run next.

use std::borrow::Cow;
use std::path::Path;

use crate::plan::{StageId, TaskId, TaskIx};
use crate::run::{Mode, Need, Phase, Progress, ResumeOption, Run, Status};
use crate::service::{Recovery, ready_for_work};
use crate::text;

/// Spells commands so that they reach the same database.
pub struct Commands {
    db_option: String,
}

/// A command, and what it is for.
pub struct NextCommand {
    pub purpose: String,
    pub command: String,
}

impl Commands {
    pub fn new(db: Option<&Path>) -> Self {
        let option = |path: &Path| {
            let bytes = path.as_os_str().as_encoded_bytes();
            let word = path.to_str().map_or_else(|| escaped(bytes), |path| quoted(path).into_owned());
            format!(" --db{}{word}", if bytes.starts_with(b"-") { "=" } else { " " })
        };
        Self { db_option: db.map(option).unwrap_or_default() }
    }

    pub fn spell(&self, words: &[&str]) -> String {
        let words: Vec<Cow<str>> = words.iter().map(|word| quoted(word)).collect();
        format!("pde {}{}", words.join(" "), self.db_option)
    }

    /// An id that could be taken for an option comes after `--`.
    pub fn for_task(&self, command: &str, id: &str, task: &TaskId, rest: &[&str]) -> String {
        let words: Vec<Cow<str>> = [id, task.as_str()].into_iter().chain(rest.iter().copied()).map(quoted).collect();
        match task.as_str().starts_with("--") || task.as_str() == "-h" {
            true => format!("{} -- {}", self.spell(&[command]), words.join(" ")),
            false => format!("pde {command} {}{}", words.join(" "), self.db_option),
        }
    }

    pub fn rolling_back(&self, id: &str, run: &Run, to: Option<StageId>) -> String {
        let name = |stage| {
            run.plan()
                .given_checkpoint_name(stage)
                .filter(|name| !name.starts_with('-'))
                .map_or(stage.to_string(), String::from)
        };
        self.spell(&["resume", id, "--rollback", &to.map_or("start".into(), name)])
    }

    pub fn choosing(&self, id: &str, run: &Run, task: TaskIx, option: &ResumeOption) -> String {
        let flag = format!("--{}", option.name());
        let several = run.tasks_where(Progress::needs_choice).nth(1).is_some();
        match option {
            ResumeOption::Rollback(to) => self.rolling_back(id, run, *to),
            _ if several => self.spell(&["resume", id, &flag, "--task", run.plan()[task].id.as_str()]),
            _ => self.spell(&["resume", id, &flag]),
        }
    }

    /// What a person can do for the run now, resume options aside.
    pub fn steps(&self, id: &str, run: &Run, seen: Status) -> Vec<NextCommand> {
        let resume = || vec![NextCommand { purpose: "Continue".into(), command: self.spell(&["resume", id]) }];
        let step = |task: TaskIx, purpose: String, command: &str, rest: &[&str]| NextCommand {
            purpose,
            command: self.for_task(command, id, &run.plan()[task].id, rest),
        };
        let for_person = |task: TaskIx| {
            let title = text::clip(&run.plan()[task].title, 60);
            match run.task(task).progress {
                Progress::Waiting(Need::Approval) => Some(step(task, format!("Approve \"{title}\""), "approve", &[])),
                Progress::Running | Progress::Pending if run.mode() != Mode::Reported => None,
                Progress::Waiting(Need::Step) | Progress::Running | Progress::Pending => {
                    Some(step(task, format!("When \"{title}\" is done"), "report", &["done"]))
                }
                _ => None,
            }
        };
        match seen {
            Status::Planned | Status::Completed | Status::Cancelled => Vec::new(),
            // Nothing goes on after Ctrl-C until the interrupted task has its choice, which ends the pause too.
            Status::Paused if run.tasks_where(|progress| progress == Progress::Interrupted).next().is_some() => {
                Vec::new()
            }
            Status::Paused => resume(),
            Status::Interrupted if run.tasks_where(Progress::needs_choice).next().is_none() => resume(),
            _ if *run.phase() == Phase::Paused => resume(),
            _ => {
                let begun = run.tasks_where(|progress| matches!(progress, Progress::Waiting(_) | Progress::Running));
                begun.chain(ready_for_work(run)).filter_map(for_person).collect()
            }
        }
    }

    /// The one command that continues a run which stopped short.
    pub fn continuing(&self, id: &str, run: &Run, seen: Status, recovery: Option<&Recovery>) -> Option<String> {
        let retry = recovery.map(|recovery| self.choosing(id, run, recovery.task, &ResumeOption::Retry));
        let step = self.steps(id, run, seen).into_iter().next().map(|step| step.command);
        if matches!(seen, Status::Failed | Status::Interrupted) { retry.or(step) } else { step.or(retry) }
    }
}

/// One word for a POSIX shell.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:,+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if word.contains(text::is_terminal_code) {
        escaped(word.as_bytes()).into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

fn escaped(bytes: &[u8]) -> String {
    format!("$'{}'", bytes.escape_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_each_word_back() {
        for word in ["plain", "", "two words", "it's $HOME; `x` *", "~", "naïve\n\x1b[2J'\\"] {
            let echo = std::process::Command::new("bash").arg("-c").arg(format!("printf %s {}", quoted(word))).output();
            assert_eq!(String::from_utf8(echo.unwrap().stdout).unwrap(), word);
            assert!(!quoted(word).contains(text::is_terminal_code));
        }
    }
}
