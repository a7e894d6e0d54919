//! Checks a plan file's values and makes a draft of them.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use jiff::civil::Date;

use super::problem::{Problem, quoted};
use super::{
    AlternativeEntry, CheckEntry, DateEntry, EdgeReason, GroupEntry, LINK_KEYS, MEASURED, PathSegment, PlanFile,
    SAID_SO, Syntax, TaskEntry, inferred,
};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::format::prompt::opening;
use crate::plan::{
    ATTEMPTS, AgentSpec, Alternative, Basis, Check, CommandSettings, Direction, Draft, Edge, EdgeKind, Estimate, Limit,
    Millis, OnFailure, Origin, Outcome, RecoveryChoice, Size, Task, TaskDates, TaskId, Work, iso_date,
};
use crate::text;

const AGENT_TOOLS: [&str; 4] = ["read_file", "list_dir", "write_file", "run_command"];

type LineOf<'a> = &'a dyn Fn(&[PathSegment]) -> Option<usize>;

impl PlanFile {
    pub(in crate::format) fn into_draft_with_lines(
        mut self,
        reader: &Reader,
        line_of: LineOf,
    ) -> Result<Draft, FormatError> {
        Limit::Tasks.check(self.task.len())?;
        Limit::Edges.check(self.task.iter_mut().flat_map(TaskEntry::links).map(|ids| ids.len()).sum())?;
        if self.task.is_empty() {
            return Err(FormatError::invalid(None, "the plan has no tasks", self.syntax.add_a_task()));
        }
        let located = |problem: Problem| {
            let line = line_of(&problem.path);
            problem.at_line(line)
        };
        let index_by_id = index_by_id(&self.task, self.syntax, line_of).map_err(located)?;
        let reasons = std::mem::take(&mut self.reasons);
        let edges = explained(edges(&mut self.task, &index_by_id, line_of), reasons.edges);
        let task =
            |(index, entry): (usize, TaskEntry)| TaskChecker { index, id: entry.id.trim().into() }.task(entry, reader);
        let mut tasks = self.task.drain(..).enumerate().map(task).collect::<Result<Vec<_>, _>>().map_err(located)?;
        let settings = self.settings(&tasks, reader.calendar()).map_err(located)?;
        for entry in reasons.directions {
            let task = index_by_id.get(entry.task.as_str()).map(|&index| &mut tasks[index]);
            if let Some(task) = task.filter(|task| entry.direction.parse() == Ok(task.direction)) {
                task.direction_reason = entry.reason;
            }
        }
        let from_titles = || text::listed(tasks.iter().map(|task| opening(&task.title, 40)), 3);
        let intention = self.intention.filter(|words| !words.trim().is_empty()).unwrap_or_else(from_titles);
        let draft = Draft { intention, tasks, edges, settings, notes: self.notes, edited: true, ..Draft::default() };
        draft.check_limits()?;
        Ok(draft)
    }
}

fn index_by_id(entries: &[TaskEntry], syntax: Syntax, line_of: LineOf) -> Result<HashMap<TaskId, usize>, Problem> {
    let mut index_by_id = HashMap::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        let checker = TaskChecker { index, id: entry.id.trim().into() };
        if checker.id.as_str().is_empty() {
            let suggestion = format!("Give it a short name, such as {}.", syntax.pair("id", r#""build""#));
            return Err(checker.refuse("id", "every task needs an id", &suggestion));
        }
        if checker.id.as_str().contains(text::is_terminal_code) {
            return Err(checker.refuse(
                "id",
                "an id cannot hold a line break or control code",
                "Remove that character.",
            ));
        }
        if let Some(first) = index_by_id.insert(checker.id.clone(), index) {
            let line = line_of(&TaskChecker { index: first, id: checker.id.clone() }.path("id"));
            let first = line.map_or(format!("task number {}", first + 1), |line| format!("the task on line {line}"));
            return Err(checker.refuse(
                "id",
                &format!("duplicate id: {first} has it too"),
                "Give one of them another id.",
            ));
        }
    }
    Ok(index_by_id)
}

fn edges(entries: &mut [TaskEntry], index_by_id: &HashMap<TaskId, usize>, line_of: LineOf) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        let checker = TaskChecker { index, id: entry.id.trim().into() };
        for ((key, kind), ids) in LINK_KEYS.into_iter().zip(entry.links()) {
            for (item, id) in ids.iter().map(|id| id.trim()).enumerate() {
                // The plan reports a link to a missing task, and quotes its reason.
                let line =
                    (!index_by_id.contains_key(id)).then(|| line_of(&checker.path(&format!("{key}.{item}")))).flatten();
                let reason = line.map_or(SAID_SO.into(), |line| format!("line {line} says so"));
                edges.push(Edge::between(id.into(), checker.id.clone(), kind, Basis::Stated, reason));
            }
        }
    }
    edges
}

/// Each edge once: first those with a reason, in its order and its words, then the rest as written.
fn explained(written: Vec<Edge>, reasons: Vec<EdgeReason>) -> Vec<Edge> {
    let edge = |EdgeReason { from, to, r#type, when, basis, reason }| {
        let enables = EdgeKind::Enables(when.unwrap_or(Outcome::Success));
        let kinds = [EdgeKind::MustPrecede, EdgeKind::MustFollow, EdgeKind::Blocks, enables];
        Some(Edge {
            from,
            to,
            kind: kinds.into_iter().find(|kind| kind.name() == r#type)?,
            basis,
            reason,
            always: false,
        })
    };
    let explained: Vec<Edge> = reasons.into_iter().filter_map(edge).collect();
    let mut open: HashSet<_> = written.iter().map(Edge::meaning).collect();
    explained.iter().chain(&written).filter(|edge| open.remove(&edge.meaning())).cloned().collect()
}

/// Checks one task, and knows where it stands for the errors.
struct TaskChecker {
    index: usize,
    id: TaskId,
}

impl TaskChecker {
    fn task(&self, entry: TaskEntry, reader: &Reader) -> Result<Task, Problem> {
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
        let timeout = entry.timeout.map(|text| self.duration("timeout", &text)).transpose()?;
        if timeout == Some(Millis::ZERO) {
            return Err(self.refuse("timeout", "no task can finish in 0s", "Leave timeout out to set no limit."));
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
            commands: CommandSettings { shell: self.shell(entry.shell)?, ..CommandSettings::default() },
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
            ensures: self.checks("ensures", entry.ensures)?,
            ..implied
        })
    }

    /// `keys` leads on from the task: "ensures.0.state_check".
    fn path(&self, keys: &str) -> Vec<PathSegment> {
        let step = |key: &str| key.parse().map_or_else(|_| PathSegment::Key(key.into()), PathSegment::Item);
        [step("task"), PathSegment::Item(self.index)].into_iter().chain(keys.split('.').map(step)).collect()
    }

    fn refuse(&self, keys: &str, what: &str, suggestion: &str) -> Problem {
        Problem::new(self.path(keys), Some(self.id.as_str()), what, suggestion)
    }

    fn words(&self, key: &str, words: String) -> Result<String, Problem> {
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
