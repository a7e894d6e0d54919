//! Checks the values of one task or table of a plan file.

use std::collections::BTreeMap;
use std::str::FromStr;

use jiff::civil::Date;

use super::problem::{Problem, quoted};
use super::{
    AlternativeEntry, CheckEntry, DateEntry, GroupEntry, MEASURED, PathSegment, SAID_SO, Scalar, TaskEntry, inferred,
};
use crate::decompose::Reader;
use crate::plan::{
    ATTEMPTS, AgentSpec, Alternative, Check, CommandSettings, Direction, Estimate, Millis, OnFailure, Origin,
    Parameter, RecoveryChoice, Size, Task, TaskDates, TaskId, Work, iso_date,
};
use crate::text;

const AGENT_TOOLS: [&str; 4] = ["read_file", "list_dir", "write_file", "run_command"];

/// Knows where its task or table stands, for the errors.
pub(super) struct Checker {
    place: Vec<PathSegment>,
    /// Empty for a table.
    pub id: TaskId,
}

impl Checker {
    pub fn of_task(index: usize, id: &str) -> Self {
        Self { place: vec![PathSegment::Key("task".into()), PathSegment::Item(index)], id: id.trim().into() }
    }

    pub fn of_table(keys: &[&str]) -> Self {
        Self { place: keys.iter().map(|&key| PathSegment::Key(key.into())).collect(), id: "".into() }
    }

    pub fn task(&self, entry: TaskEntry, reader: &Reader) -> Result<Task, Problem> {
        let title = entry.title.map(|title| self.words("title", title)).transpose()?;
        let implied = inferred(reader, self.id.clone(), title.as_deref().unwrap_or(self.id.as_str()));
        let direction = self.choice("direction", entry.direction, &Direction::ALL.map(|one| (one.lowercase(), one)))?;
        let direction = direction.unwrap_or(implied.direction);
        let origins = [("stated", Origin::Stated), ("implied", Origin::Implied)];
        let work = match (self.command("run", entry.run)?, entry.agent) {
            (Some(_), Some(_)) => {
                let suggestion = "Keep one of the two, or make two tasks.";
                return Err(self.refuse("agent", "a task cannot have both run and agent", suggestion));
            }
            (Some(command), None) => Work::Command(command),
            (None, Some(agent)) => Work::Agent(self.agent(agent)?),
            (None, None) => Work::Person,
        };
        let (timeout, poll) = (self.period("timeout", entry.timeout)?, self.period("poll", entry.poll)?);
        let ensures = self.checks("ensures", entry.ensures)?;
        if poll.is_some() && !ensures.iter().any(Check::can_change) {
            let suggestion = r#"Say what to wait for, as in ensures = [{ state_check = "./healthy" }]."#;
            return Err(self.refuse(
                "poll",
                "there is no state_check or file_exists in ensures to try again",
                suggestion,
            ));
        }
        Ok(Task {
            direction_reason: if direction == implied.direction { implied.direction_reason } else { SAID_SO.into() },
            direction,
            estimate: entry.estimate.map_or(Ok(implied.estimate), |text| self.estimate(&text))?,
            origin: self.choice("origin", entry.origin, &origins)?.unwrap_or_default(),
            notes: entry.notes,
            outputs: entry.outputs.unwrap_or(implied.outputs),
            owner: entry.owner.map(|owner| owner.trim().to_owned()).filter(|owner| !owner.is_empty()),
            group: match entry.group {
                None => Vec::new(),
                Some(GroupEntry::One(name)) => vec![self.words("group", name)?],
                Some(GroupEntry::Nested(names)) => {
                    names.into_iter().map(|name| self.words("group", name)).collect::<Result<_, _>>()?
                }
            },
            dates: TaskDates {
                not_before: entry.not_before.map(|date| self.date("not_before", date)).transpose()?,
                due: entry.due.map(|date| self.date("due", date)).transpose()?,
                elapsed: entry.elapsed,
            },
            commands: self.commands(entry.shell, entry.dir, entry.env, entry.queue)?,
            poll,
            checkpoint: entry.checkpoint.map(|name| self.checkpoint(name)).transpose()?,
            expected_output: entry.expected_output,
            work,
            undo: self.command("undo", entry.undo)?,
            timeout,
            repeatable: entry.repeatable,
            approve: entry.approve,
            optional: entry.optional,
            hard_to_undo: entry.hard_to_undo.unwrap_or(implied.hard_to_undo),
            recovery: RecoveryChoice {
                on_failure: self.choice(
                    "on_failure",
                    entry.on_failure,
                    &OnFailure::ALL.map(|one| (one.name(), one)),
                )?,
                attempts: entry.attempts.map(|attempts| self.attempts(attempts)).transpose()?,
                backoff: entry.backoff.map(|text| self.duration("backoff", &text)).transpose()?,
            },
            alternative: entry.alternative.map(|entry| self.alternative(entry)).transpose()?,
            requires: self.checks("requires", entry.requires)?,
            ensures,
            ..implied
        })
    }

    /// `keys` leads on from the task: "ensures.0.state_check".
    pub fn path(&self, keys: &str) -> Vec<PathSegment> {
        let step = |key: &str| key.parse().map_or_else(|_| PathSegment::Key(key.into()), PathSegment::Item);
        self.place.iter().cloned().chain(keys.split_terminator('.').map(step)).collect()
    }

    pub fn refuse(&self, keys: &str, what: &str, suggestion: &str) -> Problem {
        Problem::new(self.path(keys), Some(self.id.as_str()), what, suggestion)
    }

    pub fn commands(
        &self,
        shell: Option<String>,
        dir: Option<String>,
        env: BTreeMap<String, Scalar>,
        queue: Option<String>,
    ) -> Result<CommandSettings, Problem> {
        let variable = |(name, value): (String, Scalar)| {
            let key = format!("env.{name}");
            self.variable_name(&key, &name)?;
            Ok((name, self.value(&key, value)?))
        };
        Ok(CommandSettings {
            shell: self.shell(shell)?,
            dir: self.command("dir", dir)?.map(Into::into),
            env: env.into_iter().map(variable).collect::<Result<_, _>>()?,
            queue: queue.map(|queue| self.words("queue", queue)).transpose()?,
        })
    }

    pub fn variable_name(&self, key: &str, name: &str) -> Result<(), Problem> {
        Parameter::check_name(name).map_err(|what| self.refuse(key, what, "Give the variable a name such as REGION."))
    }

    /// What a variable is to hold.
    pub fn value(&self, key: &str, value: Scalar) -> Result<String, Problem> {
        match value {
            Scalar::Text(text) if text.contains('\0') => {
                Err(self.refuse(key, "a variable cannot hold a NUL character", "Remove that character."))
            }
            Scalar::Text(text) => Ok(text),
            Scalar::Whole(number) => Ok(number.to_string()),
            Scalar::Flag(flag) => Ok(flag.to_string()),
        }
    }

    /// A length that cannot be zero.
    pub fn period(&self, key: &str, text: Option<String>) -> Result<Option<Millis>, Problem> {
        match text.map(|text| self.duration(key, &text)).transpose()? {
            Some(Millis::ZERO) if key == "timeout" => {
                Err(self.refuse(key, "no task can finish in 0s", "Leave timeout out to set no limit."))
            }
            Some(Millis::ZERO) => Err(self.refuse(key, "it cannot be 0s", "Give a pause such as \"2s\".")),
            length => Ok(length),
        }
    }

    fn checkpoint(&self, name: String) -> Result<String, Problem> {
        let name = self.words("checkpoint", name)?.trim().to_owned();
        if ["start", "last", "latest"].contains(&name.to_lowercase().as_str()) {
            let what = format!("{} already has a meaning in a rollback", quoted(&name));
            return Err(self.refuse("checkpoint", &what, "Say what is done by then, such as \"servers updated\"."));
        }
        Ok(name)
    }

    pub fn words(&self, key: &str, words: String) -> Result<String, Problem> {
        if words.trim().is_empty() {
            Err(self.refuse(key, "it is empty", "Fill it in, or leave the key out."))
        } else {
            Ok(words)
        }
    }

    fn command(&self, key: &str, command: Option<String>) -> Result<Option<String>, Problem> {
        if command.as_ref().is_some_and(|command| command.contains('\0')) {
            return Err(self.refuse(key, "a command or a path cannot hold a NUL character", "Remove that character."));
        }
        command.map(|command| self.words(key, command)).transpose()
    }

    fn choice<T: Copy>(&self, key: &str, word: Option<String>, known: &[(&str, T)]) -> Result<Option<T>, Problem> {
        let Some(word) = word.map(|word| word.trim().to_lowercase()) else { return Ok(None) };
        if let Some((_, value)) = known.iter().find(|(name, _)| *name == word) {
            return Ok(Some(*value));
        }
        let names = known.iter().map(|(name, _)| *name);
        let what = format!("{} is not one of {}", quoted(&word), text::listed(names.clone(), usize::MAX));
        Err(self.refuse(key, &what, &format!("Did you mean \"{}\"?", text::nearest(&word, names).unwrap_or_default())))
    }

    fn duration<T: FromStr<Err = String>>(&self, key: &str, text: &str) -> Result<T, Problem> {
        let suggestion = "Give a number and a unit: ms, s, m, h, d or w.";
        text.parse().map_err(|refusal: String| self.refuse(key, &refusal, suggestion))
    }

    fn date(&self, key: &str, entry: DateEntry) -> Result<Date, Problem> {
        iso_date(&entry.text()).map_err(|what| self.refuse(key, &what, "Write it as 2027-03-31."))
    }

    /// Other tools put the command under this key, so more than one word is refused.
    fn shell(&self, shell: Option<String>) -> Result<Option<String>, Problem> {
        match self.command("shell", shell)? {
            Some(shell) if shell.trim().contains(|c: char| c.is_whitespace() || text::is_terminal_code(c)) => {
                let what = format!("{} is not the name of one program", quoted(&shell));
                Err(self.refuse(
                    "shell",
                    &what,
                    "Name an interpreter such as \"bash\" here, and put the command in run.",
                ))
            }
            shell => Ok(shell.map(|shell| shell.trim().to_owned())),
        }
    }

    fn estimate(&self, text: &str) -> Result<Estimate, Problem> {
        let size = |text: &str| self.duration::<Size>("estimate", text);
        match (text.trim().strip_prefix('~'), text.trim().strip_suffix(MEASURED)) {
            (Some(guess), _) => size(guess).map(Size::length).map(Estimate::Guessed),
            (_, Some(measured)) => size(measured).map(Size::length).map(Estimate::Measured),
            _ => size(text).map(Estimate::Stated),
        }
    }

    fn attempts(&self, attempts: i64) -> Result<u8, Problem> {
        u8::try_from(attempts).ok().filter(|attempts| ATTEMPTS.contains(attempts)).ok_or_else(|| {
            let what = format!("{attempts} is outside {} to {}", ATTEMPTS.start(), ATTEMPTS.end());
            self.refuse("attempts", &what, "Count every attempt, the first too: 1 means no retry.")
        })
    }

    fn agent(&self, agent: AgentSpec) -> Result<AgentSpec, Problem> {
        let known = AGENT_TOOLS.map(|name| (name, name));
        let mut tools = Vec::new();
        for (item, tool) in agent.tools.into_iter().enumerate() {
            tools.extend(self.choice(&format!("agent.tools.{item}"), Some(tool), &known)?.map(str::to_owned));
        }
        Ok(AgentSpec { role: self.words("agent.role", agent.role)?, model: agent.model, tools })
    }

    fn alternative(&self, entry: AlternativeEntry) -> Result<Alternative, Problem> {
        let run = self.command("alternative.run", entry.run)?;
        let title = entry.title.or(run.clone()).unwrap_or_default();
        Ok(Alternative { title: self.words("alternative.title", title)?, run })
    }

    fn checks(&self, key: &str, entries: Vec<CheckEntry>) -> Result<Vec<Check>, Problem> {
        let mut checks = Vec::new();
        for (item, entry) in entries.into_iter().enumerate() {
            let found = [
                self.command(&format!("{key}.{item}.file_exists"), entry.file_exists)?.map(Check::FileExists),
                entry.output_contains.map(Check::OutputContains),
                entry.exit_code.map(Check::ExitCode),
                self.command(&format!("{key}.{item}.state_check"), entry.state_check)?.map(Check::StateCheck),
                entry.json_fields.map(Check::JsonFields),
            ];
            if found.iter().all(Option::is_none) {
                let suggestion = "Give it file_exists, output_contains, exit_code, state_check or json_fields.";
                return Err(self.refuse(&format!("{key}.{item}"), "this check is empty", suggestion));
            }
            checks.extend(found.into_iter().flatten());
        }
        Ok(checks)
    }
}
