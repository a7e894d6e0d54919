//! Changing when a plan's work can happen: its start and deadline, its week, and each person's time and order.

use jiff::civil::Date;

use super::editing::{EDITED, edited_task};
use crate::plan::{Actual, DateRange, Edit, Person, Plan, PlanSettings, Share, TaskId, Weekday};
use crate::service::{Code, Error, ResolvedId, Result, dates, now};
use crate::tui::overlay::{Menu, MenuItem, Prompt};
use crate::tui::workspace::{Shown, Workspace};

/// Takes the answer, and the day from which its dates are counted.
type Setter<T> = fn(&mut T, &str, Date) -> Result<()>;

fn refused(problem: String) -> Error {
    Error::new(Code::InvalidEdit, problem, "Correct it, or press esc.")
}

fn joined<T: ToString>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
}

fn date(answer: &str, today: Date) -> Result<Option<Date>> {
    (!answer.is_empty()).then(|| dates::day(answer, today)).transpose()
}

/// "mon-fri" or "mon, wed, sat".
fn weekdays(answer: &str) -> std::result::Result<Vec<Weekday>, String> {
    let mut days = Vec::new();
    for part in answer.replace(" to ", "-").replace(" - ", "-").split([',', ' ']).filter(|part| !part.is_empty()) {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        let (first, last) = (first.parse::<Weekday>()? as usize, last.parse::<Weekday>()? as usize);
        days.extend((first..=last + if last < first { 7 } else { 0 }).map(|day| Weekday::ALL[day % 7]));
    }
    let days: Vec<Weekday> = Weekday::ALL.into_iter().filter(|day| days.contains(day)).collect();
    if days.is_empty() { Err("the calendar would have no working day".into()) } else { Ok(days) }
}

fn share(answer: &str) -> std::result::Result<Option<Share>, String> {
    let number = |text: &str| {
        text.trim()
            .replace(',', ".")
            .parse::<f64>()
            .map_err(|_| format!("\"{answer}\" is not a share, such as 0.5 or 60%"))
    };
    match answer.strip_suffix('%') {
        _ if answer.is_empty() => Ok(None),
        Some(percent) => Share::of(number(percent)? / 100.0),
        None => Share::of(number(answer)?),
    }
}

/// A plan that had no start gets today's, or the setting would change nothing.
fn change(ws: &mut Workspace, change: impl FnOnce(&mut PlanSettings, Date) -> Result<()>) -> Result<()> {
    let plan = ws.stored_workflow()?.plan;
    let mut settings = plan.draft().settings.clone();
    settings.start_on(settings.start.unwrap_or(now().date()), ws.reader.calendar());
    change(&mut settings, dates::today_for(&plan, now()))?;
    settings.people.retain(|_, person| *person != Person::default());
    ws.edit(Edit::Settings(settings.into()), EDITED)
}

const DAYS_HELP: &str = "Such as 8-12 March, 2 April. Commas go between them. Empty for none.";

pub(super) fn pick_setting(ws: &mut Workspace) -> Result<()> {
    let plan = ws.stored_workflow()?.plan;
    let settings = &plan.draft().settings;
    let field = |label: &'static str, key, help: &'static str, value: String, set: Setter<PlanSettings>| {
        let prompt =
            Prompt::new(label, help, move |ws, answer| change(ws, |settings, today| set(settings, answer, today)));
        let prompt = if label == "Holidays" { prompt.with(&value) } else { prompt.replacing(&value) };
        MenuItem::new(label, |ws| ws.open_overlay(prompt)).key(key).detail(value)
    };
    let written = |date: Option<Date>| date.map(|date| date.to_string()).unwrap_or_default();
    let calendar = settings.calendar.clone().or(ws.reader.calendar());
    let mut items = vec![
        field(
            "Start",
            's',
            "Such as today, Monday or 1 March. Empty takes the plan off the calendar.",
            written(settings.start),
            |settings, answer, _| date(answer, now().date()).map(|start| settings.start = start),
        ),
        field(
            "Deadline",
            'd',
            "The last day on which the plan may end. Empty for none.",
            written(settings.due),
            |settings, answer, today| date(answer, today).map(|due| settings.due = due),
        ),
        field(
            "Working days",
            'w',
            "Such as mon-fri, or mon, tue, thu.",
            joined(calendar.working_days()),
            |settings, answer, _| weekdays(answer).map(|days| settings.calendar.days = Some(days)).map_err(refused),
        ),
        field(
            "Working hours",
            'o',
            "Such as 09:00-17:00.",
            calendar.working_hours().to_string(),
            |settings, answer, _| answer.parse().map(|hours| settings.calendar.hours = Some(hours)).map_err(refused),
        ),
        field(
            "Holidays",
            'h',
            DAYS_HELP,
            joined(calendar.holidays.as_deref().unwrap_or_default()),
            |settings, answer, today| dates::days(answer, today).map(|days| settings.calendar.holidays = Some(days)),
        ),
    ];
    if plan.tasks().iter().any(|task| task.owner.is_some()) {
        let away = |person: &Person| joined::<DateRange>(&person.away);
        items.push(of_a_person(&plan, ("Absences", 'a', DAYS_HELP), away, |person, answer, today| {
            dates::days(answer, today).map(|days| person.away = days)
        }));
        let part =
            |person: &Person| person.share.map(|share| format!("{}%", share.0.get() as f64 / 10.0)).unwrap_or_default();
        items.push(of_a_person(
            &plan,
            ("Part time", 'p', "Such as 50% or 0.8. Empty for full time."),
            part,
            |person, answer, _| share(answer).map(|share| person.share = share).map_err(refused),
        ));
    }
    if settings.people.values().any(|person| !person.pinned_order.is_empty()) {
        let unpin = |settings: &mut PlanSettings, _| {
            settings.people.values_mut().for_each(|person| person.pinned_order.clear());
            Ok(())
        };
        items.push(MenuItem::new("Unpin everybody's order", move |ws| change(ws, unpin)).key('u'));
    }
    if let Some(schedule) = ws.shown().and_then(|shown| shown.plan.schedule()) {
        let baseline = schedule.baseline_finish().map(|finish| format!("now {}", schedule.day(finish.closing_date())));
        items.extend(
            baseline.map(|baseline| MenuItem::new("Take a new baseline", new_baseline).key('b').detail(baseline)),
        );
    }
    ws.open_overlay(Menu::new("Calendar", items))
}

fn of_a_person(
    plan: &Plan,
    (label, key, help): (&'static str, char, &'static str),
    get: fn(&Person) -> String,
    set: Setter<Person>,
) -> MenuItem {
    let value = |name: &str| plan.draft().settings.people.get(&name.to_lowercase()).map(get).unwrap_or_default();
    let person = |name: String| {
        let (value, key) = (value(&name), name.to_lowercase());
        let prompt = Prompt::new(format!("{label}: {name}"), help, move |ws, answer| {
            change(ws, |settings, today| set(settings.people.entry(key.clone()).or_default(), answer, today))
        });
        let prompt = prompt.with(&value);
        MenuItem::new(name, |ws| ws.open_overlay(prompt)).detail(value)
    };
    let named = crate::text::listed(plan.owners().into_iter().filter(|name| !value(name).is_empty()), 3);
    let menu = Menu::new(label, plan.owners().into_iter().map(person));
    MenuItem::new(label, |ws| ws.open_overlay(menu)).key(key).detail(named)
}

fn new_baseline(ws: &mut Workspace) -> Result<()> {
    let id = ResolvedId::Workflow(ws.stored_workflow()?.id);
    ws.worker.ask(
        move |service| service.set_baseline(id),
        |ws, run| {
            ws.take_run(run);
            ws.notify("Lateness is now measured from the schedule as it stands");
            Ok(())
        },
    );
    Ok(())
}

/// The tasks that the selected task's owner has yet to start, with that one moved by one place.
pub(super) fn swapped(shown: &Shown, is_later: bool) -> Option<Vec<TaskId>> {
    let (plan, schedule, owner) = (shown.plan, shown.plan.schedule()?, shown.task().owner.as_deref()?);
    let is_waiting =
        |task| plan.actual(task) == Actual::NotStarted && !plan[task].dates.elapsed && schedule.slot(task).is_some();
    let mut theirs: Vec<_> = plan.indexes().filter(|&task| plan[task].is_owned_by(owner) && is_waiting(task)).collect();
    theirs.sort_unstable_by_key(|&task| schedule.rank(task));
    let place = theirs.iter().position(|&task| task == shown.selected)?;
    let other = if is_later { Some(place + 1).filter(|&other| other < theirs.len()) } else { place.checked_sub(1) }?;
    theirs.swap(place, other);
    Some(theirs.into_iter().map(|task| plan[task].id.clone()).collect())
}

pub(super) fn pin(ws: &mut Workspace, is_later: bool) -> Result<()> {
    let Some(order) = ws.shown().and_then(|shown| swapped(&shown, is_later)) else { return Ok(()) };
    let (plan, task) = edited_task(ws)?;
    let mut settings = plan.draft().settings.clone();
    settings.people.entry(task.owner.unwrap_or_default().to_lowercase()).or_default().pinned_order = order;
    let pinned = plan.edited(Edit::Settings(settings.into()))?;
    if pinned.schedule().is_some_and(|new| new.broken_pins() > plan.schedule().map_or(0, |old| old.broken_pins())) {
        return Err(Error::new(
            Code::InvalidEdit,
            "one of the two tasks waits for the other",
            format!("Remove that link first, with {}.", crate::tui::keys::Command::Unlink),
        ));
    }
    ws.open.selected = Some(task.id);
    ws.change_plan(&plan, pinned.into(), EDITED)
}
