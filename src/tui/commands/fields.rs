//! Changing one task's own fields.

use jiff::civil::Date;

use super::EditAction;
use super::editing::{EDITED, edited_task};
use crate::plan::{ATTEMPTS, Alternative, Direction, Edit, Estimate, Millis, OnFailure, Task, TaskDates, Work};
use crate::service::{Code, Error, Result, dates, now};

use crate::tui::overlay::{Menu, MenuItem, Prompt};
use crate::tui::workspace::Workspace;

#[derive(Clone, Copy)]
enum Setter {
    /// Any text will do, and none clears the field. It is corrected in place.
    Text(fn(&mut Task, Option<String>)),
    /// A short value that is typed over, and may be refused.
    Value(fn(&mut Task, &str) -> std::result::Result<(), String>),
}

/// A field that is typed.
#[derive(Clone, Copy)]
struct Field {
    key: char,
    name: &'static str,
    help: &'static str,
    get: fn(&Task) -> String,
    set: Setter,
}

fn given(answer: &str) -> Option<String> {
    (!answer.is_empty()).then(|| answer.to_owned())
}

fn duration(answer: &str) -> std::result::Result<Option<Millis>, String> {
    given(answer).map(|answer| answer.parse()).transpose()
}

fn attempts(answer: &str) -> std::result::Result<u8, String> {
    answer
        .parse()
        .ok()
        .filter(|count| ATTEMPTS.contains(count))
        .ok_or(format!("\"{answer}\" is not a number from 1 to 5"))
}

const FIELDS: [Field; 9] = [
    Field {
        key: 'e',
        name: "Estimate",
        help: "Such as 45m, 1h 30m, 2d or 3-5d; 0s is a milestone.",
        get: |task| match task.estimate {
            Estimate::Stated(size) => size.to_string(),
            other => other.length().exact(),
        },
        set: Setter::Value(|task, answer| answer.parse().map(|length| task.estimate = Estimate::Stated(length))),
    },
    Field {
        key: 'o',
        name: "Owner",
        help: "One owner does one task at a time. Empty for nobody.",
        get: |task| task.owner.clone().unwrap_or_default(),
        set: Setter::Text(|task, owner| task.owner = owner),
    },
    Field {
        key: 'c',
        name: "Command",
        help: "What a real run executes. Empty makes it a step for a person.",
        get: |task| task.work.command().unwrap_or_default().into(),
        set: Setter::Text(|task, command| task.work = command.map_or(Work::Person, Work::Command)),
    },
    Field {
        key: 'u',
        name: "Undo command",
        help: "What a rollback executes to take the task back.",
        get: |task| task.undo.clone().unwrap_or_default(),
        set: Setter::Text(|task, undo| task.undo = undo),
    },
    Field {
        key: 't',
        name: "Timeout",
        help: "An attempt that takes longer fails. Empty for none.",
        get: |task| task.timeout.map(Millis::exact).unwrap_or_default(),
        set: Setter::Value(|task, answer| duration(answer).map(|timeout| task.timeout = timeout)),
    },
    Field {
        key: 'n',
        name: "Attempts",
        help: "From 1 to 5, before its recovery takes over.",
        get: |task| task.strategy().attempts.to_string(),
        set: Setter::Value(|task, answer| attempts(answer).map(|count| task.recovery.attempts = Some(count))),
    },
    Field {
        key: 'b',
        name: "Backoff",
        help: "The pause before the second attempt; it doubles each time.",
        get: |task| task.strategy().backoff.exact(),
        set: Setter::Value(|task, answer| duration(answer).map(|backoff| task.recovery.backoff = backoff)),
    },
    Field {
        key: 'a',
        name: "Alternative",
        help: "What to try in its place if it fails, in words. Empty for none.",
        get: |task| task.alternative.as_ref().map(|alternative| alternative.title.clone()).unwrap_or_default(),
        set: Setter::Text(|task, title| {
            let run = task.alternative.take().and_then(|alternative| alternative.run);
            task.alternative = title.map(|title| Alternative { title, run });
        }),
    },
    Field {
        key: 'A',
        name: "Alternative's command",
        help: "What a real run executes as the alternative.",
        get: |task| task.alternative.as_ref().and_then(|alternative| alternative.run.clone()).unwrap_or_default(),
        set: Setter::Text(|task, run| {
            let title = task.alternative.take().map(|alternative| alternative.title).or(run.clone());
            task.alternative = title.map(|title| Alternative { title, run });
        }),
    },
];

fn yes_or_no(flag: bool) -> &'static str {
    if flag { "yes" } else { "no" }
}

fn change_task(ws: &mut Workspace, task: &Task, change: impl FnOnce(&mut Task)) -> Result<()> {
    let mut task = task.clone();
    change(&mut task);
    ws.edit(Edit::Replace(task), EDITED)
}

pub(super) fn pick_field(ws: &mut Workspace) -> Result<()> {
    let (_, task) = edited_task(ws)?;
    let of_task = |label: &str, key, then: fn(&mut Workspace, &Task) -> Result<()>| {
        let task = task.clone();
        MenuItem::new(label, move |ws| then(ws, &task)).key(key)
    };
    let typed = FIELDS.map(|field| {
        let (task, value) = (task.clone(), (field.get)(&task));
        MenuItem::new(field.name, move |ws| ask_field(ws, &task, field)).key(field.key).detail(value)
    });
    let [estimate, owner, command, undo, timeout, attempts, backoff, alternative, its_command] = typed;
    let date = |date: Option<Date>| date.map(|date| date.to_string()).unwrap_or_default();
    let items = [
        of_task("Title", 'r', |ws, _| rename(ws)).detail(&task.title),
        of_task("Direction", 'd', pick_direction).detail(task.direction),
        estimate,
        owner,
        of_task("Due", 'D', |ws, task| ask_date(ws, task, "Due date", |dates| &mut dates.due))
            .detail(date(task.dates.due)),
        of_task("Not before", 'S', |ws, task| ask_date(ws, task, "Earliest start", |dates| &mut dates.not_before))
            .detail(date(task.dates.not_before)),
        of_task("Passes by the clock", 'w', |ws, task| change_task(ws, task, |task| task.dates.elapsed ^= true))
            .detail(yes_or_no(task.dates.elapsed)),
        of_task("Optional", 'O', |ws, task| change_task(ws, task, |task| task.optional ^= true))
            .detail(yes_or_no(task.optional)),
        command,
        of_task("On failure", 'f', pick_recovery).detail(task.strategy().on_failure.name()),
        attempts,
        backoff,
        alternative,
        its_command,
        undo,
        timeout,
        of_task("Waits for approval", 'p', |ws, task| change_task(ws, task, |task| task.approve ^= true))
            .detail(yes_or_no(task.approve)),
        of_task("Repeatable after a crash", 'R', |ws, task| change_task(ws, task, |task| task.repeatable ^= true))
            .detail(yes_or_no(task.repeatable)),
    ];
    let links =
        [("Link with another task", 'L', EditAction::Link), ("Remove a link", 'U', EditAction::Unlink)].into_iter();
    let links = links.filter(|(_, _, action)| action.is_offered(ws));
    let links = links.map(|(label, key, action)| MenuItem::new(label, move |ws| action.perform(ws)).key(key));
    let menu = Menu::new(format!("Edit {}", task.label()), items.into_iter().chain(links));
    ws.open_overlay(menu)
}

fn ask_field(ws: &mut Workspace, task: &Task, field: Field) -> Result<()> {
    let (edited, value) = (task.clone(), (field.get)(task));
    let prompt = Prompt::new(format!("{} of {}", field.name, task.label()), field.help, move |ws, answer| {
        let mut task = edited.clone();
        match field.set {
            Setter::Text(set) => set(&mut task, given(answer)),
            Setter::Value(set) => set(&mut task, answer)
                .map_err(|problem| Error::new(Code::InvalidEdit, problem, "Correct it, or press esc."))?,
        }
        ws.edit(Edit::Replace(task), EDITED)
    });
    ws.open_overlay(if let Setter::Text(_) = field.set { prompt.with(&value) } else { prompt.replacing(&value) })
}

/// A plan that had no start gets today's, or the date would change nothing.
fn ask_date(ws: &mut Workspace, task: &Task, name: &str, field: fn(&mut TaskDates) -> &mut Option<Date>) -> Result<()> {
    let (mut dates, edited) = (task.dates, task.clone());
    let prompt = Prompt::new(
        format!("{name} of {}", task.label()),
        "Such as 5 March or Friday. Empty for none.",
        move |ws, answer| {
            let (plan, mut task) = (ws.stored_workflow()?.plan, edited.clone());
            *field(&mut task.dates) =
                given(answer).map(|words| dates::day(&words, dates::today_for(&plan, now()))).transpose()?;
            let mut settings = plan.draft().settings.clone();
            if !plan.is_dated() && !answer.is_empty() {
                settings.start_on(now().date(), ws.reader.calendar());
            }
            ws.change_plan(
                &plan,
                plan.edited(Edit::Replace(task))?.edited(Edit::Settings(settings.into()))?.into(),
                EDITED,
            )
        },
    );
    ws.open_overlay(prompt.replacing(&field(&mut dates).map(|date| date.to_string()).unwrap_or_default()))
}

pub(super) fn rename(ws: &mut Workspace) -> Result<()> {
    let (_, task) = edited_task(ws)?;
    let (title, heading) = (task.title.clone(), format!("Rename task {}", task.id.short()));
    let prompt = Prompt::new(heading, "Its id, direction and links stay.", move |ws, title| {
        let outputs = ws.reader.task(task.id.clone(), title).outputs;
        change_task(ws, &task, |task| (task.title, task.outputs) = (title.into(), outputs))
    });
    ws.open_overlay(prompt.with(&title))
}

fn pick_direction(ws: &mut Workspace, task: &Task) -> Result<()> {
    let items = Direction::ALL.into_iter().zip("eswn".chars()).map(|(direction, key)| {
        let task = task.clone();
        let set = move |task: &mut Task| (task.direction, task.direction_reason) = (direction, "set by hand".into());
        MenuItem::new(direction.name(), move |ws| change_task(ws, &task, set)).key(key).detail(direction.work())
    });
    ws.open_overlay(Menu::new(format!("Direction of {}", task.label()), items))
}

fn pick_recovery(ws: &mut Workspace, task: &Task) -> Result<()> {
    let meanings = [
        ('r', "tries again, with backoff"),
        ('s', "its dependants go on without it"),
        ('a', "its alternative is tried"),
        ('x', "nothing new starts"),
    ];
    let items = OnFailure::ALL.into_iter().zip(meanings).map(|(strategy, (key, meaning))| {
        let task = task.clone();
        let set = move |task: &mut Task| task.recovery.on_failure = Some(strategy);
        MenuItem::new(strategy.name(), move |ws| change_task(ws, &task, set)).key(key).detail(meaning)
    });
    ws.open_overlay(Menu::new(format!("If {} fails", task.label()), items))
}
