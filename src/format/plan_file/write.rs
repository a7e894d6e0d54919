//! Writes a plan file the way that a person would: one short table a task, and the reasons out of the way at the end.

use std::collections::BTreeMap;
use std::fmt::Write;

use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::{LINK_KEYS, MEASURED, PerLinkKey, SAID_SO, inferred};
use crate::decompose::Reader;
use crate::plan::{
    Basis, Check, Edge, EdgeKind, Estimate, Millis, Origin, Outcome, PerTask, Plan, PlanSettings, Task, TaskId, Work,
};
use crate::text::is_terminal_code;

pub(super) type Pair = (&'static str, Option<String>);

pub fn write(plan: &Plan) -> String {
    let reader = Reader::default();
    let mut file = String::new();
    let intention = Some(block(plan.intention()));
    lines(&mut file, [("intention", intention), ("notes", column(plan.draft().notes.iter().map(|note| string(note))))]);
    for (table, keys) in super::calendar::tables(&plan.draft().settings) {
        if !table.is_empty() {
            _ = writeln!(file, "\n[{table}]");
        }
        lines(&mut file, keys);
    }
    let links = links(plan);
    let mut directions = Vec::new();
    for index in plan.indexes() {
        let task = &plan[index];
        let implied = inferred(&reader, task.id.clone(), &task.title);
        file += "\n[[task]]\n";
        // Direction and estimate are always written: they are what people change, and a reader's words may differ.
        let direction = ("direction", Some(string(task.direction.lowercase())));
        let title = (task.title != task.id.as_str()).then(|| string(&task.title));
        lines(&mut file, [("id", Some(id(&task.id))), ("title", title), direction.clone()]);
        for ((key, ..), edges) in LINK_KEYS.into_iter().zip(&links[index]) {
            let ids = edges.iter().map(|&edge| plan.edges()[edge].ends().0.as_str());
            lines(&mut file, [(key, (!edges.is_empty()).then(|| strings(ids)))]);
        }
        let described = [
            ("estimate", Some(string(&estimate(task.estimate)))),
            ("owner", task.owner.as_deref().map(string)),
            ("notes", column(task.notes.iter().map(|note| string(note)))),
            ("outputs", (task.outputs != implied.outputs).then(|| strings(&task.outputs))),
            ("origin", (task.origin == Origin::Implied).then(|| string("implied"))),
            ("optional", flag(task.optional)),
            ("approve", flag(task.approve)),
        ];
        lines(&mut file, described.into_iter().chain(how_it_runs(task, &implied, block)));
        let unsaid = if task.direction == implied.direction { &implied.direction_reason } else { SAID_SO };
        if task.direction_reason != unsaid {
            let reason = ("reason", Some(string(&task.direction_reason)));
            directions.push(table([("task", Some(id(&task.id))), direction, reason]));
        }
    }
    let edges = to_explain(plan, &links).iter().map(explanation);
    let reasons = [("directions", column(directions)), ("edges", column(edges))];
    if reasons.iter().any(|(_, list)| list.is_some()) {
        file +=
            "\n# What follows only explains the tasks above. Leave it or delete it: what no longer fits is ignored.\n";
        file += "[reasons]\n";
        lines(&mut file, reasons);
    }
    file
}

/// For each task and each of [`LINK_KEYS`], the places of the edges that are written there.
pub fn links(plan: &Plan) -> PerTask<PerLinkKey<Vec<usize>>> {
    let mut links = PerTask::filled(plan.len(), PerLinkKey::<Vec<usize>>::default());
    for (index, edge) in plan.edges().iter().enumerate() {
        if let Some(later) = plan.find(edge.ends().1.as_str()) {
            links[later][link_key(edge)].push(index);
        }
    }
    links
}

/// The place in [`LINK_KEYS`] of the key that writes such an edge.
fn link_key(edge: &Edge) -> usize {
    let kind = if edge.always && edge.kind == EdgeKind::MustFollow { EdgeKind::MustPrecede } else { edge.kind };
    LINK_KEYS.iter().position(|&(_, written, always)| (written, always) == (kind, edge.always)).unwrap_or(0)
}

/// The edges that need an entry in `[reasons]`: all but a tail that reads back the same, in the same order, without
/// one.
fn to_explain<'a>(plan: &'a Plan, links: &PerTask<PerLinkKey<Vec<usize>>>) -> &'a [Edge] {
    let mut edges = plan.edges();
    for &place in links.values().flatten().flatten().rev() {
        let edge = &plan.edges()[place];
        let has_no_reason = edge.reason == SAID_SO || plan.find(edge.ends().0.as_str()).is_none();
        let is_plain = LINK_KEYS[link_key(edge)].1 == edge.kind && edge.basis == Basis::Stated && has_no_reason;
        if is_plain && place + 1 == edges.len() {
            edges = &edges[..place];
        }
    }
    edges
}

fn explanation(edge: &Edge) -> String {
    table([
        ("from", Some(id(&edge.from))),
        ("to", Some(id(&edge.to))),
        ("type", Some(string(edge.kind.name()))),
        ("when", (edge.kind.condition() == Some(Outcome::Failure)).then(|| string("failure"))),
        ("basis", Some(string(edge.basis.name()))),
        ("reason", Some(string(&edge.reason))),
    ])
}

/// The keys that say where a task belongs, and when and how it runs and recovers.
pub const SETTINGS: [&str; 26] = [
    "group",
    "not_before",
    "due",
    "elapsed",
    "run",
    "shell",
    "dir",
    "env",
    "queue",
    "instance_of",
    "for_each",
    "at_once",
    "poll",
    "checkpoint",
    "expected_output",
    "agent",
    "undo",
    "timeout",
    "repeatable",
    "hard_to_undo",
    "on_failure",
    "attempts",
    "backoff",
    "alternative",
    "requires",
    "ensures",
];

/// What holds for the whole plan, as `key = value` on one line each.
pub fn plan_settings(settings: &PlanSettings) -> Vec<String> {
    let lines = |(table, keys): (String, Vec<Pair>)| {
        let dot = if table.is_empty() { "" } else { "." };
        keys.into_iter().filter_map(move |(key, value)| Some(format!("{table}{dot}{key} = {}", value?)))
    };
    super::calendar::tables(settings).into_iter().flat_map(lines).collect()
}

/// How the task runs and recovers, as `key = value` on one line each.
pub fn settings(task: &Task, reader: &Reader) -> Vec<String> {
    how_it_runs(task, &inferred(reader, task.id.clone(), &task.title), string)
        .into_iter()
        .filter_map(assignment)
        .collect()
}

fn how_it_runs(task: &Task, implied: &Task, command: fn(&str) -> String) -> Vec<Pair> {
    let duration = |length: Millis| string(&exact(length));
    let checks = |checks: &[Check]| (!checks.is_empty()).then(|| row(checks.iter().map(check)));
    let agent = match &task.work {
        Work::Agent(agent) => Some(table([
            ("role", Some(string(&agent.role))),
            ("model", agent.model.as_deref().map(string)),
            ("tools", (!agent.tools.is_empty()).then(|| strings(&agent.tools))),
        ])),
        Work::Person | Work::Command(_) => None,
    };
    let alternative = task
        .alternative
        .as_ref()
        .map(|other| table([("title", Some(string(&other.title))), ("run", other.run.as_deref().map(string))]));
    let [shell, dir, env, queue] = super::running::command_keys(&task.commands).map(|(_, value)| value);
    let instance = task.instance.as_deref();
    let own_values = instance
        .filter(|instance| !instance.values.is_empty())
        .map(|instance| braced(instance.values.iter().map(|(name, value)| format!("{name} = {}", strings([value])))));
    let values = [
        match &task.group[..] {
            [] => None,
            [name] => Some(string(name)),
            names => Some(strings(names)),
        },
        task.dates.not_before.map(|date| date.to_string()),
        task.dates.due.map(|date| date.to_string()),
        flag(task.dates.elapsed),
        task.work.command().map(command),
        shell,
        dir,
        env,
        queue,
        instance.map(|instance| id(&instance.of)),
        own_values,
        instance.and_then(|instance| Some(instance.at_once?.to_string())),
        task.poll.map(duration),
        task.checkpoint.as_deref().map(string),
        task.expected_output.as_deref().map(command),
        agent,
        task.undo.as_deref().map(command),
        task.timeout.map(duration),
        flag(task.repeatable),
        (task.hard_to_undo != implied.hard_to_undo).then(|| task.hard_to_undo.to_string()),
        task.recovery.on_failure.map(|choice| string(choice.name())),
        task.recovery.attempts.map(|_| task.strategy().attempts.to_string()),
        task.recovery.backoff.map(duration),
        alternative,
        checks(&task.requires),
        checks(&task.ensures),
    ];
    SETTINGS.into_iter().zip(values).collect()
}

fn check(check: &Check) -> String {
    let (key, value) = match check {
        Check::FileExists(path) => ("file_exists", string(path)),
        Check::OutputContains(text) => ("output_contains", string(text)),
        Check::ExitCode(code) => ("exit_code", code.to_string()),
        Check::StateCheck(command) => ("state_check", string(command)),
        Check::JsonFields(fields) => ("json_fields", strings(fields)),
    };
    table([(key, Some(value))])
}

pub fn estimate(estimate: Estimate) -> String {
    match estimate {
        Estimate::Guessed(length) => format!("~{}", exact(length)),
        Estimate::Stated(size) => size.to_string(),
        Estimate::Measured(length) => format!("{} {MEASURED}", exact(length)),
    }
}

fn exact(length: Millis) -> String {
    length.min(Millis::LONGEST - Millis(1)).exact()
}

fn assignment((key, value): Pair) -> Option<String> {
    Some(format!("{key} = {}", value?))
}

fn lines(file: &mut String, pairs: impl IntoIterator<Item = Pair>) {
    pairs.into_iter().filter_map(assignment).for_each(|line| _ = writeln!(file, "{line}"));
}

fn table(pairs: impl IntoIterator<Item = Pair>) -> String {
    braced(pairs.into_iter().filter_map(assignment))
}

fn braced(assignments: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", assignments.collect::<Vec<_>>().join(", "))
}

pub(super) fn variables(variables: &BTreeMap<String, String>) -> String {
    braced(variables.iter().map(|(name, value)| format!("{name} = {}", string(value))))
}

pub(super) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_bare { name.into() } else { string(name) }
}

pub(super) fn row(values: impl Iterator<Item = String>) -> String {
    format!("[{}]", values.collect::<Vec<_>>().join(", "))
}

fn column(values: impl IntoIterator<Item = String>) -> Option<String> {
    let items: String = values.into_iter().map(|value| format!("  {value},\n")).collect();
    (!items.is_empty()).then(|| format!("[\n{items}]"))
}

pub(super) fn flag(set: bool) -> Option<String> {
    set.then(|| "true".into())
}

fn id(id: &TaskId) -> String {
    string(id.as_str())
}

pub fn strings<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    row(texts.into_iter().map(|text| string(text.as_ref())))
}

/// A string on one line.
pub(super) fn string(text: &str) -> String {
    let forms = TomlStringBuilder::new(text);
    let literal = forms.as_literal().filter(|_| text.contains(['"', '\\']) && !text.contains(is_terminal_code));
    escape_remaining_codes(&literal.unwrap_or(forms.as_basic()).to_toml_value())
}

/// A string that keeps its lines.
fn block(text: &str) -> String {
    if !text.contains('\n') {
        return string(text);
    }
    let forms = TomlStringBuilder::new(text);
    let literal = forms.as_ml_literal().filter(|_| !text.contains(|c| c != '\n' && is_terminal_code(c)));
    escape_remaining_codes(&literal.unwrap_or(forms.as_ml_basic()).to_toml_value())
}

/// TOML allows C1 codes and bidi controls raw, so the writer leaves them. They are not safe to print.
fn escape_remaining_codes(toml: &str) -> String {
    let mut safe = String::with_capacity(toml.len());
    for c in toml.chars() {
        if c != '\n' && is_terminal_code(c) { _ = write!(safe, "\\u{:04X}", u32::from(c)) } else { safe.push(c) }
    }
    safe
}
