use std::fmt::Write;

use super::escape::{code, escape};
use super::*;
use crate::decompose::Reader;
use crate::format::plan_file::{PerLinkKey, estimate, links, plan_settings, settings};
use crate::format::prompt::opening;
use crate::plan::{Actual, Issue, Origin, PerTask, Plan, Severity, Task, TaskId, TaskIx};
use crate::text;

const HEADING_CHARS: usize = 100;
/// What would end a detail early.
const SEPARATORS: &str = "—·,";

pub fn write(plan: &Plan) -> String {
    let checklist = Checklist::new(plan);
    let intention = plan.intention().trim();
    let heading = opening(intention.lines().next().unwrap_or_default(), HEADING_CHARS);
    let mut page = format!("# {}\n\n_{}_\n", escape(&heading, ""), summary(plan));
    for stage in plan.stages() {
        _ = writeln!(page, "\n## {} ({})\n", stage.id.title(), stage.id.direction);
        stage.tasks.iter().for_each(|&task| checklist.item(&mut page, task));
    }
    if let lines @ [_, ..] = &plan_settings(&plan.draft().settings)[..] {
        _ = writeln!(page, "\n## {}\n", if plan.is_dated() { CALENDAR } else { SETTINGS });
        lines.iter().for_each(|line| _ = writeln!(page, "- {}", code(line)));
    }
    let (asked, found): (Vec<&Issue>, Vec<&Issue>) = {
        let from_reading: std::collections::HashSet<&str> =
            plan.draft().issues.iter().map(|issue| &*issue.message).collect();
        plan.issues().iter().partition(|issue| from_reading.contains(&*issue.message))
    };
    section(&mut page, NOTES, "- ", plan.draft().notes.iter().cloned());
    section(&mut page, QUESTIONS, "- ", asked.into_iter().map(in_words));
    section(
        &mut page,
        PROBLEMS,
        "- ",
        found.into_iter().filter(|issue| issue.severity != Severity::Info).map(in_words),
    );
    if heading != intention {
        section(&mut page, INTENTION, "> ", intention.split('\n').map(str::to_owned));
    }
    if !plan.stages().iter().flat_map(|stage| &stage.tasks).is_sorted() {
        let names: Vec<String> = plan.tasks().iter().map(|task| checklist.name(&task.id)).collect();
        _ = writeln!(page, "\n{}{}{}", ORDER.0, names.join(", "), ORDER.1);
    }
    page
}

fn summary(plan: &Plan) -> String {
    let (tasks, duration) = (text::count(plan.len(), "task"), plan.duration());
    if let Some(schedule) = plan.schedule() {
        return format!("{tasks}. {}", schedule.outlook(plan));
    }
    if plan.critical_path().is_empty() {
        return tasks;
    }
    let about = if duration.is_guess() { "about " } else { "" };
    let legend = if plan.has_guesses() { " A ~ marks a guess." } else { "" };
    format!("{tasks}, {about}{} along the critical path.{legend}", duration.length().in_words())
}

fn in_words(issue: &Issue) -> String {
    match &issue.suggestion {
        Some(suggestion) => format!("{}. {suggestion}", issue.message.trim_end_matches('.')),
        None => issue.message.clone(),
    }
}

fn section(page: &mut String, heading: &str, marker: &str, lines: impl Iterator<Item = String>) {
    let body: String =
        lines.map(|line| format!("{marker}{}", escape(&line, "")).trim_end().to_owned() + "\n").collect();
    if !body.is_empty() {
        _ = write!(page, "\n## {heading}\n\n{body}");
    }
}

struct Checklist<'a> {
    plan: &'a Plan,
    reader: Reader,
    links: PerTask<PerLinkKey<Vec<&'a TaskId>>>,
    /// Whether "3" can stand for `task-3`: not where it could be an id itself.
    by_number: bool,
}

impl<'a> Checklist<'a> {
    fn new(plan: &'a Plan) -> Self {
        let earlier = |edges: &Vec<usize>| edges.iter().map(|&edge| plan.edges()[edge].ends().0).collect::<Vec<_>>();
        let mut links = links(plan).map(|keys| keys.each_ref().map(earlier));
        links.values_mut().flatten().for_each(|ids| ids.sort_by_key(|id| plan.find(id.as_str())));
        let by_number = plan.tasks().iter().all(|task| task.id.as_str().parse::<usize>().is_err());
        Self { plan, reader: Reader::default(), links, by_number }
    }

    fn number(&self, id: &TaskId) -> Option<usize> {
        id.number().filter(|&number| self.by_number && TaskId::numbered(number) == *id)
    }

    fn name(&self, id: &TaskId) -> String {
        self.number(id).map_or_else(|| escape(id.as_str(), &format!("{SEPARATORS}>")), |number| number.to_string())
    }

    fn item(&self, page: &mut String, index: TaskIx) {
        let task = &self.plan[index];
        let mut details: Vec<String> =
            task.owner.iter().map(|owner| format!("@{}", escape(owner, SEPARATORS))).collect();
        details.push(estimate(task.estimate));
        for ((before, after), ids) in LINK_WORDS.into_iter().zip(&self.links[index]).filter(|(_, ids)| !ids.is_empty())
        {
            let names: Vec<String> = ids.iter().map(|id| self.name(id)).collect();
            details.push(format!("{before}{}{after}", names.join(", ")));
        }
        let flags = [(task.optional, OPTIONAL), (task.approve, APPROVE), (task.origin == Origin::Implied, IMPLIED)];
        details.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, word)| word.to_owned()));
        let (tick, state) = match self.plan.actual(index) {
            Actual::Done { .. } => ('x', DONE),
            Actual::Started { .. } => (' ', UNDER_WAY),
            Actual::NotStarted | Actual::Dropped => (' ', PLANNED),
        };
        details.extend(
            self.plan
                .schedule()
                .and_then(|schedule| Some(format!("{state}{}", schedule.dates_of(schedule.slot(index)?)))),
        );
        let stop = if self.number(&task.id).is_some() { '.' } else { ':' };
        let (name, details) = (self.name(&task.id), details.join(BETWEEN_DETAILS));
        let title = if task.title == task.id.as_str() && stop == ':' {
            String::new()
        } else {
            format!(" {}", escape(&task.title, ""))
        };
        _ = writeln!(page, "- [{tick}] **{name}{stop}**{title}{BEFORE_DETAILS}{details}");

        for note in &task.notes {
            _ = writeln!(page, "  - {}", escape(note, if note.starts_with(FALLBACK) { ":" } else { "" }));
        }
        let (in_words, alternative) = match task.alternative.clone() {
            Some(alternative) if alternative.run.is_none() => (Some(alternative.title), None),
            other => (None, other),
        };
        in_words.iter().for_each(|title| _ = writeln!(page, "  - {FALLBACK}{}", escape(title, "")));
        // Every setting is written, so that a command read back still has its checks and its undo.
        for setting in settings(&Task { alternative, ..task.clone() }, &self.reader) {
            _ = writeln!(page, "  - {}", code(&setting));
        }
    }
}
