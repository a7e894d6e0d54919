//! The plan as CSV, with a row for each task.

use super::escape::{encode, guard};
use crate::decompose::Reader;
use crate::format::plan_file::{estimate, links, settings, strings};
use crate::plan::{Plan, Task, TaskId, Work};

/// The first columns are always written, so that there is a place to fill in.
const ALWAYS: usize = 7;
const HEADINGS: [&str; 15] = [
    "ID",
    "Task",
    "Owner",
    "Estimate",
    "After",
    "Start",
    "Due",
    "Group",
    "If succeeded",
    "If failed",
    "Not with",
    "Notes",
    "Command",
    "Shell",
    "Plan-file keys",
];
pub const BETWEEN_GROUPS: &str = " > ";

pub fn write(plan: &Plan) -> String {
    let (reader, links) = (Reader::default(), links(plan));
    let name = |id: &TaskId| encode(id.as_str(), "");
    let between_ids = if plan.tasks().iter().any(|task| task.id.as_str().contains([',', ' '])) { "\n" } else { ", " };
    let row = |index| {
        let task = &plan[index];
        let ids = |edges: &Vec<usize>| edges.iter().map(|&edge| plan.edges()[edge].ends().0).collect::<Vec<_>>();
        let [after, if_succeeded, if_failed, not_with, always, if_failed_up_to] = links[index].each_ref().map(ids);
        let [after, if_succeeded, if_failed, not_with] = [after, if_succeeded, if_failed, not_with]
            .map(|ids| ids.into_iter().map(name).collect::<Vec<_>>().join(between_ids));
        let rare_links =
            [("always", always), ("if_failed_up_to", if_failed_up_to)].into_iter().filter(|(_, ids)| !ids.is_empty());
        let mut keys = other_keys(task, &reader);
        keys.extend(rare_links.map(|(key, ids)| format!("{key} = {}", strings(ids.into_iter().map(TaskId::as_str)))));
        let words = |text: Option<&str>| encode(text.unwrap_or_default(), "");
        let list = |items: &[String], also, between| {
            items.iter().map(|item| encode(item, also)).collect::<Vec<_>>().join(between)
        };
        let [start, due] = [task.dates.not_before, task.dates.due].map(|day| day.map(|day| day.to_string()));
        [
            name(&task.id),
            encode(&task.title, ""),
            words(task.owner.as_deref()),
            estimate(task.estimate),
            after,
            start.unwrap_or_default(),
            due.unwrap_or_default(),
            list(&task.group, ">", BETWEEN_GROUPS),
            if_succeeded,
            if_failed,
            not_with,
            list(&task.notes, "\n", "\n"),
            words(task.work.command()),
            words(task.commands.shell.as_deref()),
            list(&keys, "", "\n"),
        ]
    };
    let rows: Vec<[String; HEADINGS.len()]> = plan.indexes().map(row).collect();
    // The last column also marks the table as an export.
    let is_used = |&column: &usize| {
        column < ALWAYS || column + 1 == HEADINGS.len() || rows.iter().any(|row| !row[column].is_empty())
    };
    let used: Vec<usize> = (0..HEADINGS.len()).filter(is_used).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [HEADINGS.map(String::from)].iter().chain(&rows) {
        writer.write_record(used.iter().map(|&column| guard(&row[column]))).expect("memory takes rows of one width");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any bytes")).into_owned()
}

/// What has no column, so that a command read back still has its approval, its checks and its undo.
fn other_keys(task: &Task, reader: &Reader) -> Vec<String> {
    let mut rest = task.clone();
    (rest.commands.shell, rest.dates.not_before, rest.dates.due) = (None, None, None);
    rest.group.clear();
    if task.work.command().is_some() {
        rest.work = Work::Person;
    }
    let mut keys = settings(&rest, reader);
    let flags = [("approve", task.approve), ("optional", task.optional)];
    keys.extend(flags.iter().filter(|(_, is_set)| *is_set).map(|(key, _)| format!("{key} = true")));
    if !keys.is_empty() || reader.task(task.id.clone(), &task.title).direction != task.direction {
        keys.push(format!("direction = '{}'", task.direction.lowercase()));
    }
    keys
}
