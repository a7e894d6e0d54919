//! Changing the fields of the selected task, or of several at once.

use std::rc::Rc;

use jiff::civil::Date;

use super::editing::{EDITED, edited_task, edited_tasks};
use crate::plan::{ATTEMPTS, Alternative, Direction, Edit, Estimate, Millis, OnFailure, Plan, Task, TaskDates, Work};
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

const FIELDS: [Field; 10] = [
    Field {
        key: 'h',
        name: "Heading",
        help: "The group that it is listed under. Empty for none.",
        get: |task| task.group.join(" ▸ "),
        set: Setter::Text(|task, group| {
            task.group = group.iter().flat_map(|group| group.split('▸')).map(|name| name.trim().into()).collect()
        }),
    },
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
        set: Setter::Text(|task, owner| task.owner = owner.map(|owner| owner.trim_start_matches('@').into())),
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

/// The tasks that a menu is about, as they were when it opened.
#[derive(Clone)]
struct Chosen {
    tasks: Rc<[Task]>,
    words: Rc<str>,
}

impl Chosen {
    /// `None` where they differ.
    fn shared<T: PartialEq>(&self, get: impl Fn(&Task) -> T) -> Option<T> {
        self.tasks.first().map(&get).filter(|first| self.tasks.iter().all(|task| get(task) == *first))
    }

    fn changed(&self, change: impl Fn(&mut Task) -> Result<()>) -> Result<Edit> {
        let mut tasks = self.tasks.to_vec();
        tasks.iter_mut().try_for_each(change).map(|()| Edit::ReplaceEach(tasks))
    }

    fn change(&self, ws: &mut Workspace, change: impl Fn(&mut Task)) -> Result<()> {
        let change = |task: &mut Task| {
            change(task);
            Ok(())
        };
        ws.edit(self.changed(change)?, EDITED)
    }

    fn item(
        &self,
        label: &str,
        key: char,
        value: Option<String>,
        then: impl FnOnce(&mut Workspace, Self) -> Result<()> + 'static,
    ) -> MenuItem {
        let chosen = self.clone();
        MenuItem::new(label, move |ws| then(ws, chosen)).key(key).detail(value.unwrap_or("they differ".into()))
    }

    fn flag(&self, label: &str, key: char, field: fn(&mut Task) -> &mut bool) -> MenuItem {
        let is_set = self.shared(|task| *field(&mut task.clone()));
        let value = is_set.map(|is_set| if is_set { "yes" } else { "no" }.into());
        self.item(label, key, value, move |ws, chosen| chosen.change(ws, |task| *field(task) = is_set != Some(true)))
    }

    fn date(&self, label: &'static str, key: char, field: fn(&mut TaskDates) -> &mut Option<Date>) -> MenuItem {
        let value = self.shared(|task| field(&mut task.dates.clone()).map(|date| date.to_string()).unwrap_or_default());
        self.item(label, key, value.clone(), move |ws, chosen| ask_date(ws, chosen, label, value, field))
    }
}

pub(super) fn pick_field(ws: &mut Workspace) -> Result<()> {
    let (words, (plan, tasks)) = (ws.chosen_in_words(), edited_tasks(ws)?);
    let chosen = Chosen { tasks: tasks.into(), words: words.into() };
    let typed = FIELDS.map(|field| {
        chosen.item(field.name, field.key, chosen.shared(field.get), move |ws, chosen| ask_field(ws, chosen, field))
    });
    let [heading, estimate, owner, command, undo, timeout, attempts, backoff, alternative, its_command] = typed;
    let title = (!ws.has_several_chosen())
        .then(|| chosen.item("Title", 'r', chosen.shared(|task| task.title.clone()), |ws, _| rename(ws)));
    let planning = [
        chosen.item("Direction", 'd', chosen.shared(|task| task.direction.to_string()), pick_direction),
        estimate,
        owner,
        heading,
        chosen.date("Due", 'D', |dates| &mut dates.due),
        chosen.date("Not before", 'S', |dates| &mut dates.not_before),
        chosen.flag("Passes by the clock", 'w', |task| &mut task.dates.elapsed),
        chosen.flag("Optional", 'O', |task| &mut task.optional),
        command,
    ];
    let running = [
        chosen.item("On failure", 'f', chosen.shared(|task| task.strategy().on_failure.name().into()), pick_recovery),
        attempts,
        backoff,
        alternative,
        its_command,
        undo,
        timeout,
        chosen.flag("Waits for approval", 'p', |task| &mut task.approve),
        chosen.flag("Repeatable after a crash", 'R', |task| &mut task.repeatable),
    ];
    let is_peoples_work = plan.is_dated() && chosen.tasks.iter().all(|task| task.work == Work::Person);
    let items = title.into_iter().chain(planning).chain(running.into_iter().filter(|_| !is_peoples_work));
    ws.open_overlay(Menu::new(format!("Edit {}", chosen.words), items))
}

fn ask_field(ws: &mut Workspace, chosen: Chosen, field: Field) -> Result<()> {
    let value = chosen.shared(field.get).unwrap_or_default();
    let owners = if field.name == "Owner" { ws.stored_workflow()?.plan.owners() } else { Vec::new() };
    let prompt = Prompt::new(format!("{} of {}", field.name, chosen.words), field.help, move |ws, answer| {
        let set = |task: &mut Task| match field.set {
            Setter::Text(set) => {
                set(task, given(answer));
                Ok(())
            }
            Setter::Value(set) => {
                set(task, answer).map_err(|problem| Error::new(Code::InvalidEdit, problem, "Correct it, or press esc."))
            }
        };
        ws.edit(chosen.changed(set)?, EDITED)
    });
    let is_typed_over = matches!(field.set, Setter::Value(_)) || field.name == "Owner";
    ws.open_overlay(
        if is_typed_over { prompt.replacing(&value) } else { prompt.with(&value) }.completing(owners, false),
    )
}

/// A plan that had no start gets today's, or a task's date would change nothing.
pub(super) fn dated(ws: &Workspace, plan: Plan) -> Result<Plan> {
    if plan.is_dated() {
        return Ok(plan);
    }
    let mut settings = plan.draft().settings.clone();
    settings.start_on(now().date(), ws.reader.calendar());
    Ok(plan.edited(Edit::Settings(settings.into()))?)
}

fn ask_date(
    ws: &mut Workspace,
    chosen: Chosen,
    name: &str,
    value: Option<String>,
    field: fn(&mut TaskDates) -> &mut Option<Date>,
) -> Result<()> {
    let prompt = Prompt::new(
        format!("{name}: {}", chosen.words),
        "Such as 5 March or Friday. Empty for none.",
        move |ws, answer| {
            let plan = ws.stored_workflow()?.plan;
            let date = given(answer).map(|words| dates::day(&words, dates::today_for(&plan, now()))).transpose()?;
            let changed = plan.edited(chosen.changed(|task| {
                *field(&mut task.dates) = date;
                Ok(())
            })?)?;
            let changed = if date.is_some() { dated(ws, changed)? } else { changed };
            ws.change_plan(&plan, changed.into(), EDITED)
        },
    );
    ws.open_overlay(prompt.replacing(&value.unwrap_or_default()))
}

pub(super) fn rename(ws: &mut Workspace) -> Result<()> {
    let (_, task) = edited_task(ws)?;
    let (title, heading) = (task.title.clone(), format!("Rename task {}", task.id.short()));
    let prompt = Prompt::new(heading, "Its id, direction and links stay.", move |ws, title| {
        let outputs = ws.reader.task(task.id.clone(), title).outputs;
        ws.edit(Edit::Replace(Task { title: title.into(), outputs, ..task.clone() }), EDITED)
    });
    ws.open_overlay(prompt.with(&title))
}

fn pick_direction(ws: &mut Workspace, chosen: Chosen) -> Result<()> {
    let items = Direction::ALL.into_iter().zip("eswn".chars()).map(|(direction, key)| {
        let chosen = chosen.clone();
        let set = move |task: &mut Task| (task.direction, task.direction_reason) = (direction, "set by hand".into());
        MenuItem::new(direction.name(), move |ws| chosen.change(ws, set)).key(key).detail(direction.work())
    });
    ws.open_overlay(Menu::new(format!("Direction of {}", chosen.words), items))
}

fn pick_recovery(ws: &mut Workspace, chosen: Chosen) -> Result<()> {
    let meanings = [
        ('r', "tries again, with backoff"),
        ('s', "its dependants go on without it"),
        ('a', "its alternative is tried"),
        ('x', "nothing new starts"),
    ];
    let items = OnFailure::ALL.into_iter().zip(meanings).map(|(strategy, (key, meaning))| {
        let chosen = chosen.clone();
        let set = move |task: &mut Task| task.recovery.on_failure = Some(strategy);
        MenuItem::new(strategy.name(), move |ws| chosen.change(ws, set)).key(key).detail(meaning)
    });
    ws.open_overlay(Menu::new(format!("On failure: {}", chosen.words), items))
}
