//! A real run's story in Markdown, for a post-mortem: who did what and when, what failed, and what was mended.

use std::fmt::Write;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{HistoryFormatter, OpenRun, ResolvedId, Result, Service, find_owner, now};
use crate::format::{self, code, escape};
use crate::plan::{Plan, Work};
use crate::run::{Event, Mode, Progress, Run, TaskEvent};
use crate::text;

const OUTPUT_LINES: usize = 10;

fn local(stamp: Timestamp, pattern: &str) -> String {
    stamp.to_zoned_datetime(TimeZone::system()).strftime(pattern).to_string()
}

/// A code block inside a list item, whose fence no line of it can close.
fn block(language: &str, lines: &[String]) -> String {
    let longest = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    let body: String = lines.iter().map(|line| format!("  {}\n", text::one_line(line))).collect();
    format!("\n  {fence}{language}\n{body}  {fence}\n\n")
}

/// Each command that differs, whole, with `-` before the lines that went and `+` before those that came.
fn command_diff(old: &Plan, new: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for (was, is) in new.tasks().iter().filter_map(|task| Some((&old[old.find(task.id.as_str())?], task))) {
        let scripts = [[was.work.command(), is.work.command()], [was.undo.as_deref(), is.undo.as_deref()]];
        for [was, is] in
            scripts.map(|pair| pair.map(Option::unwrap_or_default)).into_iter().filter(|[was, is]| was != is)
        {
            let (was, is): (Vec<&str>, Vec<&str>) = (was.lines().collect(), is.lines().collect());
            let first = was.iter().zip(&is).take_while(|(a, b)| a == b).count();
            let last = was[first..].iter().rev().zip(is[first..].iter().rev()).take_while(|(a, b)| a == b).count();
            let (gone, come) = (&was[first..was.len() - last], &is[first..is.len() - last]);
            for (sign, part) in [(' ', &is[..first]), ('-', gone), ('+', come), (' ', &is[is.len() - last..])] {
                lines.extend(part.iter().map(|line| format!("{sign} {line}")));
            }
        }
    }
    lines
}

fn outcome(open: &OpenRun) -> String {
    let run = open.run();
    let completed = run.tasks_where(|progress| progress == Progress::Completed).count();
    let taken = run.tasks_where(|progress| !matches!(progress, Progress::NotTaken { .. }));
    let mut words = format!(
        "{} after {}, with {completed} of {} done",
        open.status().name(),
        open.elapsed(),
        text::count(taken.count(), "task")
    );
    type Test = fn(Progress) -> bool;
    let lists: [(&str, Test); 3] = [
        ("Skipped", |progress| progress == Progress::Skipped),
        ("Failed or interrupted", Progress::needs_choice),
        ("Waiting for a person", |progress| matches!(progress, Progress::Waiting(_))),
    ];
    for (heading, test) in lists {
        let tasks = text::listed(run.tasks_where(test).map(|task| run.plan()[task].label()), 8);
        if !tasks.is_empty() {
            _ = write!(words, ". {heading}: {tasks}");
        }
    }
    escape(&text::capitalised(&words), "")
}

impl Service {
    /// The status update of a plan, the story of its real run, or both where a dated plan has one.
    pub fn summary(&self, id: ResolvedId, owner: Option<&str>) -> Result<String> {
        let plan = self.tracked_plan(id)?;
        let owner = owner.map(|name| find_owner(&plan, name)).transpose()?;
        let mut work = self.runs_of(id.workflow())?.into_iter().filter(|run| match id {
            ResolvedId::Run(_, chosen) => run.id == chosen,
            _ => run.mode != Mode::Simulated,
        });
        let real = work.next().filter(|run| run.mode == Mode::Real && owner.is_none());
        let now = plan.actuals().filter(|_| plan.is_dated()).map_or_else(now, |actuals| actuals.now);
        let update = (real.is_none() || plan.is_dated()).then(|| format::summary(&plan, now, owner.as_deref()));
        let story = real.map(|run| self.story(&self.run(run.id)?)).transpose()?;
        Ok(update.into_iter().chain(story).collect::<Vec<_>>().join("\n"))
    }

    fn story(&self, open: &OpenRun) -> Result<String> {
        let (record, plan) = (open.record(), open.run().plan());
        let title = plan.draft().settings.name.as_ref().map_or_else(|| plan.headline(), |name| name.0.clone());
        let by = record.attribution.author.as_ref().map(|author| format!(" by {}", escape(author, "")));
        let mut page = format!("# {}: run {}\n\n{}.\n\n", escape(&title, ""), open.id().short(), outcome(open));
        _ = writeln!(
            page,
            "- Started: {}{}",
            local(record.started_at, "%a %-d %b %Y %H:%M:%S %Z"),
            by.unwrap_or_default()
        );
        _ = writeln!(page, "- Folder: {}", code(&text::one_line(&record.setup.folder.to_string_lossy())));
        let secrets = plan.parameters().iter().filter(|parameter| parameter.secret);
        let values = record.setup.variables.iter().map(|(name, value)| format!("{name}={value}"));
        for value in values.chain(secrets.map(|secret| format!("{}=***", secret.name))) {
            _ = writeln!(page, "- With: {}", code(&text::one_line(&value)));
        }
        page += "\n## What happened\n\n";
        let (mut formatter, mut day) = (HistoryFormatter::after(open, 0), local(record.started_at, "%F"));
        for entry in open.entries() {
            let details = self.details(open, formatter.run(), &entry.event)?;
            let Some(line) = formatter.next_line(open) else { break };
            if matches!(
                entry.event,
                Event::Checkpoint(_) | Event::JobsSet(_) | Event::Task(_, TaskEvent::NotTaken { .. })
            ) {
                continue;
            }
            let today = local(line.timestamp, "%F");
            let pattern =
                if std::mem::replace(&mut day, today.clone()) == today { "%H:%M:%S" } else { "%-d %b %H:%M:%S" };
            _ = write!(page, "- **{}** {}\n{details}", local(line.timestamp, pattern), escape(&line.words(), ""));
        }
        Ok(page.trim_end().to_owned() + "\n")
    }

    /// What stands under an event's line. `run` is as it was just before the event.
    fn details(&self, open: &OpenRun, run: &Run, event: &Event) -> Result<String> {
        let task = event.task().and_then(|id| run.plan().find(id.as_str()));
        let (language, lines) = match (event, task) {
            (Event::Revised(_, plan), _) => ("diff", command_diff(run.plan(), plan)),
            (Event::Task(_, TaskEvent::Failed(..)), Some(task)) => {
                let output = self.output(open, task, run.attempt(task).number)?.merged();
                let output = text::text_and_colours(&String::from_utf8_lossy(&output), false);
                let mut lines: Vec<String> =
                    output.trim_end().lines().rev().take(OUTPUT_LINES).map(|line| text::clip(line, 200)).collect();
                lines.reverse();
                ("text", lines)
            }
            (Event::Task(_, TaskEvent::Started), Some(task)) if run.task(task).alternative.is_some() => {
                match run.work(task) {
                    Work::Command(command) => ("sh", command.lines().map(String::from).collect()),
                    Work::Person | Work::Agent(_) => Default::default(),
                }
            }
            _ => Default::default(),
        };
        Ok(if lines.is_empty() { String::new() } else { block(language, &lines) })
    }
}
