//! Due dates that a schedule misses, and the plan's other issues with its calendar.

use jiff::civil::Date;

use super::{Delay, Moment, Schedule};
use crate::plan::{Issue, IssueCode, Millis, Plan, Severity, Task, TaskIx};
use crate::text;

/// Each names its chain, so the others are only counted.
const MOST_LISTED: usize = 20;
const LONGEST_SPELLED_CHAIN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missed {
    /// `None` for the plan's own due date.
    pub task: Option<TaskIx>,
    pub due: Date,
    pub end: Moment,
}

impl Schedule {
    /// The plan's first, then the tasks' in written order. Tasks that were done late are among them.
    pub fn missed(&self, plan: &Plan) -> Vec<Missed> {
        let own = plan.draft().settings.due.map(|due| Missed { task: None, due, end: self.finish() });
        let of_task = |task| Some(Missed { task: Some(task), due: plan[task].dates.due?, end: self.slot(task)?.end });
        let all = own.into_iter().chain(plan.indexes().filter_map(of_task));
        all.filter(|missed| missed.end > Moment::midnight_after(missed.due)).collect()
    }

    /// In the working days that it reaches into, or in days where it reaches none.
    pub fn overrun_in_words(&self, Missed { due, end, .. }: Missed) -> String {
        let (calendar, due) = (self.calendar(), Moment::midnight_after(due));
        match calendar.between(due, end).0.div_ceil(calendar.day().0) {
            0 => text::count(end.since(due).0.div_ceil(Millis::DAY.0) as usize, "day"),
            days => text::count(days as usize, "working day"),
        }
    }

    /// The chain that makes it late.
    pub fn cause_of(&self, missed: Missed) -> Vec<TaskIx> {
        missed.task.map_or_else(|| self.chain.clone(), |task| self.chain_to(task))
    }

    /// "2 → 6 → 7 (waits for Sam) → 10", with each task as `name` gives it.
    pub fn spell_chain(&self, plan: &Plan, chain: &[TaskIx], name: &dyn Fn(&Task) -> String) -> String {
        let step = |&task: &TaskIx| {
            let why = match (self.slot(task).and_then(|slot| slot.delay), &plan[task].owner) {
                (Some((_, Delay::NotBefore(date))), _) => format!(" (not before {})", self.short_date(date)),
                (Some((_, Delay::OwnerAway)), Some(owner)) => format!(" ({} is away)", text::clip(owner, 20)),
                (Some((_, Delay::Behind(other))), Some(owner)) if plan[other].is_owned_by(owner) => {
                    format!(" (waits for {})", text::clip(owner, 20))
                }
                _ => String::new(),
            };
            name(&plan[task]) + &why
        };
        let mut steps: Vec<String> = chain.iter().map(step).collect();
        if steps.len() > LONGEST_SPELLED_CHAIN + 1 {
            let middle = LONGEST_SPELLED_CHAIN / 2..steps.len() - LONGEST_SPELLED_CHAIN / 2;
            steps.splice(middle.clone(), [format!("({} more)", middle.len())]);
        }
        steps.join(" → ")
    }
}

pub fn issues(plan: &Plan) -> Vec<Issue> {
    let Some(schedule) = plan.schedule() else { return Vec::from_iter(unused_dates(plan)) };
    let is_open = |missed: &Missed| missed.task.map_or(!schedule.is_finished(), |task| plan.actual(task).is_open());
    let missed: Vec<Missed> = schedule.missed(plan).into_iter().filter(is_open).collect();
    let warning = |&missed: &Missed| {
        let name = missed.task.map_or("The plan".into(), |task| text::clip(&plan[task].label(), 60));
        let (end, due) = (schedule.day(missed.end.closing_date()), schedule.day(missed.due));
        let message = format!("{name} ends on {end}, {} after it is due on {due}", schedule.overrun_in_words(missed));
        let chain = schedule.spell_chain(plan, &schedule.cause_of(missed), &|task| text::clip(&task.label(), 32));
        Issue::new(Severity::Warning, IssueCode::DeadlineMissed, message)
            .about(missed.task.map(|task| plan[task].id.clone()))
            .suggest(format!("Move the date, or shorten the chain that causes it: {chain}."))
    };
    let mut issues: Vec<Issue> = missed.iter().take(MOST_LISTED).map(warning).collect();
    if let Some(more @ 1..) = missed.len().checked_sub(MOST_LISTED) {
        let message = format!("{} will also miss a due date", text::count(more, "more task"));
        issues.push(
            Issue::new(Severity::Warning, IssueCode::DeadlineMissed, message).suggest("The timeline marks each."),
        );
    }
    issues.extend(schedule.problem.broken_pins.iter().take(MOST_LISTED).map(|&(earlier, later)| {
        let [earlier, later] = [earlier, later].map(|job| &plan[TaskIx::new(job)]);
        let message = format!("{} is pinned before {}, which the links do not allow", earlier.label(), later.label());
        let issue = Issue::new(Severity::Warning, IssueCode::CalendarNotUsed, message);
        issue.about([earlier.id.clone(), later.id.clone()]).suggest("Change the pinned order, or remove a link.")
    }));
    issues.extend(strangers(plan));
    issues
}

/// A slip in a name would silently put somebody back at work.
fn strangers(plan: &Plan) -> impl Iterator<Item = Issue> {
    let owners: std::collections::HashSet<String> =
        plan.tasks().iter().filter_map(|task| Some(task.owner.as_ref()?.to_lowercase())).collect();
    let names = plan.draft().settings.people.keys().filter(|name| !owners.contains(*name)).take(MOST_LISTED);
    let issue = |name: &String| {
        let near = text::nearest(name, plan.tasks().iter().filter_map(|task| task.owner.as_deref()));
        let suggestion = near.map_or("Give them a task.".into(), |near| format!("Did you mean \"{near}\"?"));
        let message = format!("\"{}\" owns no task, so their absences and hours change nothing", text::clip(name, 40));
        Issue::new(Severity::Info, IssueCode::CalendarNotUsed, message).suggest(suggestion)
    };
    names.map(issue).collect::<Vec<_>>().into_iter()
}

fn unused_dates(plan: &Plan) -> Option<Issue> {
    let settings = &plan.draft().settings;
    let has_dates = settings.due.is_some()
        || !settings.people.is_empty()
        || plan.tasks().iter().any(|task| task.dates.due.or(task.dates.not_before).is_some());
    let issue =
        || Issue::new(Severity::Info, IssueCode::CalendarNotUsed, "The plan has no start, so its dates change nothing");
    (has_dates && !plan.is_dated()).then(|| issue().suggest("Give it a start date."))
}
