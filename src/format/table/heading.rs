//! What a column's heading says that it holds.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::sizes::Unit;
use crate::plan::{EdgeKind, Millis, Outcome};

const LONGEST_HEADING: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Title,
    /// The title where no column is more plainly that, as in "Name" or "Description".
    Name,
    Id,
    Owner,
    Size,
    /// The two ends of a size, each in a column of its own.
    Least,
    Most,
    /// The unit of the size beside it.
    Unit,
    Due,
    Start,
    Group,
    Status,
    /// Tasks that the row's task is linked to in this way.
    Link(EdgeKind),
    /// Tasks that wait for the row's task.
    Successors,
    Command,
    Shell,
    /// Plan-file keys, which only an export has.
    Keys,
    /// Free words, which may give an order, a size or a date.
    Remarks,
    /// Kept as a note under its heading.
    Other,
}

pub const AFTER: Role = Role::Link(EdgeKind::MustFollow);

/// Of two columns with one role, the one whose heading comes first here has it.
const HEADINGS: [(Role, &str); 19] = [
    (
        Role::Title,
        "task, task name, task title, to do, todo, action, action item, activity, activity name, work item, \
         work package, what, what to do, what needs doing, next step, next action, chore, job, work, subtask, \
         sub task, step, step name, deliverable",
    ),
    (
        Role::Name,
        "title, summary, task description, activity description, item, thing, name, subject, feature, story, \
         user story, card name, card, initiative, description, issue, ticket, content, topic, operation",
    ),
    (
        Role::Id,
        "id, #, task id, task #, task no, task number, activity id, issue key, key, no, nr, num, number, n, ref, wbs, \
         code, s no, sl no, sr no, step #, step no, item #, item no, row, order, seq, sequence, issue id",
    ),
    (
        Role::Owner,
        "owner, assignee, assigned to, assigned, who, responsible, person, resource, resource name, lead, dri, pic, \
         by whom, action by, resp, person in charge, in charge, accountable, people, team member, member, volunteer, \
         staff, contractor, crew, trade, dev, developer, engineer, author, team, role",
    ),
    (
        Role::Size,
        "duration, dur, estimate, est, effort, size, how long, length, takes, time, lead time, loe, likely, most likely",
    ),
    (
        Role::Due,
        "due, due date, deadline, due by, by when, needed by, need by, complete by, finish by, done by, by, \
         target date, target, end date, end, finish date, finish, eta, delivery date, date, when, day",
    ),
    (Role::Start, "start, start date, not before, earliest start, begin, begin date, start on, kickoff"),
    (
        Role::Group,
        "group, phase, stage, section, workstream, stream, epic, milestone, sprint, category, area, track, project",
    ),
    (
        Role::Status,
        "status, state, done, complete, completed, finished, % complete, % done, progress, completed at, completed on, date completed, \
          ✓, ✔, ✅, ☑",
    ),
    (
        AFTER,
        "after, depends on, predecessor, dep, pred, blocked by, blocked on, blocker, needs, requires, follows, \
         preceded by, pre req, upstream, gated by, comes after, \
         prior task, preceding activity, preceding task",
    ),
    (Role::Link(EdgeKind::Enables(Outcome::Success)), "if succeeded"),
    (Role::Link(EdgeKind::Enables(Outcome::Failure)), "if failed"),
    (Role::Link(EdgeKind::Blocks), "not with"),
    (
        Role::Successors,
        "blocks, blocking, unblocks, successor, before, precedes, followed by, enables, dependents, required by, \
         required for, needed for, needed before, feeds, feeds into, leads to, then, downstream",
    ),
    (Role::Command, "command, cmd, shell command, run command, command to run, command line"),
    (Role::Unit, "unit, uom"),
    (Role::Shell, "shell"),
    (Role::Keys, "plan file keys"),
    (Role::Remarks, "note, comment, remark, detail, timing, info"),
];

/// For a longer heading, such as "Can't start until" or "Planned start": how one of its words begins.
const KEYWORDS: [(Role, &str); 11] = [
    (Role::Other, "actual spent logged created updated modified baseline cost price budget late latest lag slack"),
    (Role::Least, "low optimistic best minimum"),
    (Role::Most, "high pessimistic worst max"),
    (AFTER, "depend predecess prereq wait after until blocked needs requires"),
    (Role::Successors, "successor before"),
    (Role::Owner, "owne assign responsib who"),
    (Role::Size, "duration effort"),
    (Role::Start, "start"),
    (Role::Due, "due deadline finish"),
    (Role::Size, "estimat"),
    (Role::Remarks, "note comment"),
];

const OTHER_SIZES: [&str; 9] = ["actual", "spent", "logged", "lag", "slack", "float", "late", "overdue", "start"];
const POINTS: [&str; 4] = ["points", "point", "pts", "sp"];
/// Beside a unit, these add nothing: "Time needed (in working days)".
const AROUND_A_UNIT: &str = "in of no number # est estimated expected planned approx working work business calendar \
                             man person total needed required req";

static RANKED: LazyLock<HashMap<String, (Role, usize)>> = LazyLock::new(|| {
    let named = HEADINGS.iter().flat_map(|(role, names)| names.split(", ").map(|name| (name.replace(' ', ""), *role)));
    named.enumerate().map(|(rank, (name, role))| (name, (role, rank))).collect()
});

#[derive(Clone, Debug)]
pub struct Heading {
    pub written: String,
    pub role: Role,
    /// Lower is plainer. `None` where only a part of the heading is known.
    pub rank: Option<usize>,
    pub unit: Option<Unit>,
    /// Its role was told by its cells, though its heading may mean something else.
    pub is_guess: bool,
}

impl Heading {
    pub fn unnamed(role: Role) -> Self {
        Self { written: String::new(), role, rank: None, unit: None, is_guess: false }
    }

    pub fn of(written: &str) -> Self {
        let heading = Self { written: written.replace('\n', " "), ..Self::unnamed(Role::Other) };
        if written.len() > LONGEST_HEADING {
            return heading;
        }
        let lowercase = parted(written).to_lowercase().replace("(s)", "");
        let all = words(&lowercase);
        // Alone, "Day" or "Week" says when, not how long.
        let says_when = matches!(all[..], ["day" | "week" | "wk" | "month" | "year" | "hour" | "s" | "m" | "w" | "y"]);
        let length = all.iter().rev().find_map(|word| unit_of(word)).filter(|_| !says_when);
        let unit = length.map(|length| Unit { length, count: if all.contains(&"half") { 0.5 } else { 1.0 } });
        let (role, rank) = role_of(&lowercase, unit.is_some()).unwrap_or((Role::Other, None));
        // "Command (do not run)" and "Expected command" do not plainly say to run it.
        let is_hedged = role == Role::Command && ranked(&all).is_none();
        Self { role: if is_hedged { Role::Other } else { role }, rank, unit, ..heading }
    }

    pub fn is_any(&self, names: &[&str]) -> bool {
        words(&self.written.to_lowercase()).first().is_some_and(|first| names.contains(&first.trim_end_matches('s')))
    }
}

fn role_of(lowercase: &str, has_unit: bool) -> Option<(Role, Option<usize>)> {
    let (all, outside) = (words(lowercase), words(lowercase.split(['(', '[']).next().unwrap_or_default()));
    let has = |any: &[&str]| all.iter().any(|word| any.contains(word));
    let is_rate = has_unit && (has(&["per"]) || lowercase.contains("/w") || lowercase.contains("/d"));
    if is_rate || has(&POINTS) && !has(&["action"]) {
        return None;
    }
    let is_plain =
        |word: &&str| !(AROUND_A_UNIT.split(' ').any(|known| known == *word) || has_unit && unit_of(word).is_some());
    let rest: Vec<&str> = outside.iter().copied().filter(is_plain).collect();
    match all[..] {
        ["min", _, ..] if all[1..].iter().any(|word| unit_of(word).is_some()) => return Some((Role::Least, None)),
        [_, .., "first"] if all.len() <= 5 => return Some((AFTER, None)),
        _ if has_unit && rest.is_empty() => return ranked(&["length"]),
        _ => {}
    }
    let by_keyword = || {
        let holds = |starts: &str| all.iter().any(|word| starts.split(' ').any(|start| word.starts_with(start)));
        KEYWORDS.iter().find(|(_, starts)| all.len() <= 5 && holds(starts)).map(|(role, _)| (*role, None))
    };
    let found = ranked(&outside).or_else(|| ranked(&rest)).or_else(|| either(lowercase)).or_else(by_keyword);
    // "Dev days" and "Budget (hrs)" are sizes, whatever their other word is alone. "Due week" is none.
    let is_counted = all.iter().any(|word| word.len() > 2 && word.ends_with('s') && unit_of(word).is_some());
    match found {
        Some((Role::Size | Role::Least | Role::Most, _)) => found,
        _ if has_unit && (is_counted || found.is_none()) && all.len() <= 4 && !has(&OTHER_SIZES) => {
            Some((Role::Size, None))
        }
        _ => found,
    }
}

/// "hrs", "workdays", or "PD" for person-days.
fn unit_of(word: &str) -> Option<Millis> {
    let bare = ["work", "man"].iter().find_map(|kind| word.strip_prefix(kind)).unwrap_or(word);
    Millis::unit(if ["pd", "md"].contains(&word) { "d" } else { bare })
}

/// "dueDate" as "due Date".
fn parted(written: &str) -> String {
    let mut words = String::new();
    for c in written.chars() {
        words.extend((c.is_uppercase() && words.ends_with(char::is_lowercase)).then_some(' '));
        words.push(c);
    }
    words
}

fn words(lowercase: &str) -> Vec<&str> {
    lowercase.split(|c: char| !c.is_alphanumeric() && !"#%✓✔✅☑".contains(c)).filter(|word| !word.is_empty()).collect()
}

fn ranked(words: &[&str]) -> Option<(Role, Option<usize>)> {
    let name = words.concat();
    let (role, rank) = RANKED.get(&name).or_else(|| {
        let singular = name.strip_suffix("ies").map(|stem| format!("{stem}y"));
        RANKED.get(singular.as_deref().or(name.strip_suffix('s'))?)
    })?;
    Some((*role, Some(*rank)))
}

/// "Task / Deliverable" is read by its first name.
fn either(lowercase: &str) -> Option<(Role, Option<usize>)> {
    ranked(&words(lowercase.split_once('/')?.0))
}

impl Role {
    /// Whether a column of this role makes a table a plan, not a reference.
    pub fn is_planning(self) -> bool {
        matches!(
            self,
            Self::Owner | Self::Size | Self::Most | Self::Due | Self::Start | Self::Link(_) | Self::Successors
        )
    }

    /// Whether several columns can have it.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Link(_) | Self::Successors | Self::Group | Self::Status | Self::Remarks | Self::Other)
    }
}
