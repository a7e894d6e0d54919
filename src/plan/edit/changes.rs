//! What differs between two revisions of a plan.

use std::collections::HashSet;
use std::fmt;

use crate::plan::{Edge, EdgeKind, Estimate, Outcome, Plan, PlanSettings, Task, TaskId, Work};
use crate::text;

const LABEL_COLUMNS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Added(Box<Task>),
    Removed(Box<Task>),
    Changed {
        old: Box<Task>,
        new: Box<Task>,
    },
    Linked(Edge),
    Unlinked(Edge),
    /// Something that holds for the whole plan, in words.
    Setting(String),
}

impl Change {
    /// The command that it takes away, and the one that it brings.
    pub fn commands(&self) -> (Option<&str>, Option<&str>) {
        match self {
            Self::Added(task) => (None, task.work.command()),
            Self::Removed(task) => (task.work.command(), None),
            Self::Changed { old, new } if old.work != new.work => (old.work.command(), new.work.command()),
            _ => (None, None),
        }
    }
}

impl Plan {
    /// Tasks are matched by id. Reasons and spans only explain a plan, so a difference in them is no change.
    pub fn changes_to(&self, other: &Plan) -> Vec<Change> {
        let boxed = |task: &Task| Box::new(task.clone());
        let removed = self.tasks().iter().filter(|task| other.find(task.id.as_str()).is_none());
        let mut changes: Vec<Change> = removed.map(|task| Change::Removed(boxed(task))).collect();
        changes.extend(other.tasks().iter().filter_map(|new| match self.find(new.id.as_str()).map(|old| &self[old]) {
            None => Some(Change::Added(boxed(new))),
            Some(old) => {
                (!differences(old, new).is_empty()).then(|| Change::Changed { old: boxed(old), new: boxed(new) })
            }
        }));
        changes.extend(edges_beyond(self, other).map(Change::Unlinked));
        changes.extend(edges_beyond(other, self).map(Change::Linked));
        changes.extend(setting_differences(&self.draft().settings, &other.draft().settings).map(Change::Setting));
        changes
    }
}

fn edges_beyond<'a>(plan: &'a Plan, other: &'a Plan) -> impl Iterator<Item = Edge> + 'a {
    let mut known: HashSet<_> = other.edges().iter().map(|edge| (edge.meaning(), edge.always)).collect();
    plan.edges().iter().filter(move |edge| known.insert((edge.meaning(), edge.always))).cloned()
}

impl Edge {
    /// The same for any two edges that ask the same of a run, however each is worded.
    pub fn meaning(&self) -> (&TaskId, &TaskId, EdgeKind) {
        let (earlier, later) = self.ends();
        match self.kind {
            EdgeKind::Blocks => (earlier.min(later), earlier.max(later), EdgeKind::Blocks),
            EdgeKind::MustFollow => (earlier, later, EdgeKind::MustPrecede),
            kind => (earlier, later, kind),
        }
    }
}

fn setting_differences(old: &PlanSettings, new: &PlanSettings) -> impl Iterator<Item = String> {
    let date = |date: Option<jiff::civil::Date>| date.map_or("none".into(), |date| date.to_string());
    let dates = [("start", old.start, new.start), ("due date", old.due, new.due)];
    let dates = dates.into_iter().filter(|(_, old, new)| old != new);
    let mut found: Vec<String> =
        dates.map(|(name, old, new)| format!("{name} {} → {}", date(old), date(new))).collect();
    let (was, is) = (&old.calendar, &new.calendar);
    let parts = [
        (was.days != is.days, "working days"),
        (was.hours != is.hours, "working hours"),
        (was.holidays != is.holidays, "holidays"),
        (old.name != new.name, "the name"),
        (old.parameters != new.parameters, "parameters"),
        (old.commands != new.commands || old.timeout != new.timeout, "defaults"),
        (old.shared_shell != new.shared_shell, "the shared shell"),
    ];
    found.extend(parts.into_iter().filter(|(differs, _)| *differs).map(|(_, part)| part.to_owned()));
    for name in new.people.keys().chain(old.people.keys().filter(|name| !new.people.contains_key(*name))) {
        let [was, is] = [old, new].map(|settings| settings.people.get(name).cloned().unwrap_or_default());
        let parts = [
            (was.away != is.away, "absences"),
            (was.share != is.share, "share of time"),
            (was.pinned_order != is.pinned_order, "pinned order"),
        ];
        let parts = parts.into_iter().filter(|(differs, _)| *differs);
        found
            .extend(parts.map(|(_, part)| format!("{}'s {part}", text::capitalised(&text::clip(name, LABEL_COLUMNS)))));
    }
    found.into_iter()
}

fn work(task: &Task) -> String {
    match &task.work {
        Work::Person => "by a person".into(),
        Work::Command(command) => format!("`{}`", text::clip(command, LABEL_COLUMNS)),
        Work::Agent(agent) => text::clip(&agent.to_string(), LABEL_COLUMNS),
    }
}

fn differences(old: &Task, new: &Task) -> Vec<String> {
    let owner = |task: &Task| text::clip(task.owner.as_deref().unwrap_or("nobody"), LABEL_COLUMNS);
    let mut found = Vec::new();
    if old.title != new.title {
        found.push(format!("renamed from \"{}\"", text::clip(&old.title, LABEL_COLUMNS)));
    }
    if old.direction != new.direction {
        found.push(format!("{} → {}", old.direction, new.direction));
    }
    if old.estimate != new.estimate {
        found.push(match (old.estimate, new.estimate) {
            // The lengths alone would read as no change, or hide a range.
            (Estimate::Stated(old), Estimate::Stated(new))
                if old.length() == new.length() || old.ends().0.or(new.ends().0).is_some() =>
            {
                format!("estimate {old} → {new}")
            }
            (old, new) => format!("estimate {old} → {new}"),
        });
    }
    if old.owner != new.owner {
        found.push(format!("owner {} → {}", owner(old), owner(new)));
    }
    if old.work != new.work {
        found.push(format!("work {} → {}", work(old), work(new)));
    }
    let switches = [
        (old.approve, new.approve, "approval"),
        (old.repeatable, new.repeatable, "repeatable"),
        (old.optional, new.optional, "optional"),
        (old.hard_to_undo, new.hard_to_undo, "hard to undo"),
    ];
    let switched = switches.into_iter().filter(|(was, is, _)| was != is);
    found.extend(switched.map(|(_, is, name)| format!("{name} {}", if is { "on" } else { "off" })));
    let others = [
        (old.undo != new.undo, "undo command"),
        (old.timeout != new.timeout, "timeout"),
        (old.recovery != new.recovery, "recovery"),
        (old.alternative != new.alternative, "alternative"),
        (old.requires != new.requires || old.ensures != new.ensures, "checks"),
        (old.notes != new.notes, "notes"),
        (old.outputs != new.outputs, "outputs"),
        (old.origin != new.origin, "origin"),
        (old.group != new.group, "group"),
        (old.dates != new.dates, "dates"),
        (old.commands != new.commands || old.instance != new.instance, "command settings"),
        (old.poll != new.poll, "poll"),
        (old.checkpoint != new.checkpoint, "checkpoint"),
        (old.expected_output != new.expected_output, "expected output"),
    ];
    found.extend(others.into_iter().filter(|(differs, _)| *differs).map(|(_, field)| field.to_owned()));
    found
}

impl fmt::Display for Change {
    /// One line that is safe to print.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = |task: &Task| text::clip(&task.label(), LABEL_COLUMNS);
        match self {
            Self::Added(task) => write!(f, "add {}", label(task)),
            Self::Removed(task) => write!(f, "remove {}", label(task)),
            Self::Changed { old, new } => write!(f, "change {}: {}", label(new), differences(old, new).join(", ")),
            Self::Linked(edge) => write!(f, "link {}", in_words(edge)),
            Self::Unlinked(edge) => write!(f, "unlink {}", in_words(edge)),
            Self::Setting(words) => write!(f, "change {words}"),
        }
    }
}

fn in_words(edge: &Edge) -> String {
    let [earlier, later] = <[_; 2]>::from(edge.ends()).map(|id| text::clip(id.short(), LABEL_COLUMNS));
    match edge.kind {
        EdgeKind::Enables(Outcome::Failure) if edge.always => format!("{later} if a task up to {earlier} fails"),
        _ if edge.always => format!("{later} always after {earlier}"),
        EdgeKind::MustPrecede | EdgeKind::MustFollow => format!("{later} after {earlier}"),
        EdgeKind::Blocks => format!("{later} not at the same time as {earlier}"),
        EdgeKind::Enables(Outcome::Success) => format!("{later} if {earlier} succeeds"),
        EdgeKind::Enables(Outcome::Failure) => format!("{later} if {earlier} fails"),
    }
}
