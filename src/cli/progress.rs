//! Follows a real run while it is driven: its events as lines, and on a terminal a block of what is running.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::console::Console;
use super::follow::Tail;
use super::invocation::Invocation;
use super::line::Line;
use super::{style, view};
use crate::plan::{Millis, RunId, TaskIx};
use crate::run::{self, AttemptId, Event, Need, Status, TaskEvent};
use crate::service::{HistoryFormatter, OpenRun, Result, Service};
use crate::text;

const POLL: Duration = Duration::from_millis(10);
const REDRAW: Duration = Duration::from_millis(100);
const MOST_TASKS: usize = 8;
/// Where the words of an event begin.
const INDENT: usize = 11;
const BAR_CELLS: usize = 20;
/// How much of the end of a task's output is searched for its last line.
const END_BYTES: usize = 1024;

pub struct Progress {
    service: Service,
    open: OpenRun,
    formatter: HistoryFormatter,
    ends: HashMap<AttemptId, OutputEnd>,
    forecast: Option<Forecast>,
    /// With `--show-output`: the attempts whose output is being printed.
    tails: Option<Vec<Tail>>,
}

struct Forecast {
    /// When the run should end, on its own clock.
    end: Millis,
    events: usize,
    made: Instant,
}

#[derive(Default)]
struct OutputEnd {
    read_up_to: u64,
    bytes: Vec<u8>,
}

impl Progress {
    /// Begins with the event after the first `known`.
    pub fn new(cx: &Invocation, run: RunId, known: usize, shows_output: bool) -> Result<Self> {
        let service = cx.service()?;
        let open = service.run(run)?;
        let formatter = HistoryFormatter::after(&open, known);
        Ok(Self { service, open, formatter, ends: HashMap::new(), forecast: None, tails: shows_output.then(Vec::new) })
    }

    pub fn follow(mut self, cx: &mut Invocation, is_first: bool, is_over: impl Fn() -> bool) {
        let id = self.service.short_name(&self.open).unwrap_or_else(|_| self.open.id().short());
        if is_first {
            cx.out.command("Watch it from any terminal", &cx.commands.spell(&["watch", &id]));
        }
        let mut rang = false;
        loop {
            let was_over = is_over();
            // Whatever is wrong with the database, the driver meets it too and says so.
            let status = self.service.observe(&mut self.open).map_or(Status::Running, |()| self.open.status());
            let needs_person = self.print_new_events(cx, &id, status) && status != Status::Paused;
            let is_held = was_over && matches!(status, Status::Waiting | Status::Failed);
            let out = &mut cx.out;
            self.tails.iter_mut().flatten().for_each(|tail| tail.print(out, &self.service, &self.open, was_over));
            if (needs_person || is_held && !rang) && !self.open.run().is_stepping() {
                out.bell();
                rang = true;
            }
            if was_over {
                out.erase_block();
                return out.blank();
            }
            if out.can_redraw() {
                let block = self.block(out);
                out.draw_block(block);
            }
            out.flush();
            let until = Instant::now() + REDRAW;
            while !is_over() && Instant::now() < until {
                std::thread::sleep(POLL);
            }
        }
    }

    /// Prints the events that are new, and says whether one of them calls for a person.
    fn print_new_events(&mut self, cx: &mut Invocation, id: &str, status: Status) -> bool {
        let mut needs_person = false;
        while let Some(line) = self.formatter.next_line(&self.open) {
            cx.out.erase_block();
            let event = self.open.entries()[line.number - 1].event.clone();
            self.print_output_before(&mut cx.out, &event);
            if !(self.open.run().is_stepping() && matches!(event, Event::Task(_, TaskEvent::Asked(_)))) {
                view::event(&mut cx.out, &line);
            }
            self.print_output_after(&mut cx.out, &event);
            needs_person |= line.tone == run::Tone::Bad;
            if let Event::Task(task, TaskEvent::Asked(need)) = &event {
                needs_person = true;
                let command = match need {
                    Need::Approval => cx.commands.for_task("approve", id, task, &[]),
                    Need::Step => cx.commands.for_task("report", id, task, &["done"]),
                };
                // A run that stops for it ends by saying so.
                if status == Status::Running && !self.open.run().is_stepping() {
                    cx.out.line(Line::spaces(INDENT).styled(style::ACCENT, command));
                }
            }
        }
        needs_person
    }

    /// The rest of an attempt's output comes before the line that says how it ended.
    fn print_output_before(&mut self, out: &mut Console, event: &Event) {
        let Some((tails, task)) = self.tails.as_mut().zip(event.task()) else { return };
        if !matches!(event, Event::Task(_, TaskEvent::Agent(_) | TaskEvent::StopAsked(_))) {
            let ended = tails.extract_if(.., |tail| tail.attempt.task == *task);
            ended.for_each(|mut tail| tail.print(out, &self.service, &self.open, true));
        }
    }

    /// Begins to follow what starts, and shows a completed task's output beside the expected one.
    fn print_output_after(&mut self, out: &mut Console, event: &Event) {
        let run = self.formatter.run();
        let Some(task) = event.task().and_then(|id| run.plan().find(id.as_str())) else { return };
        let attempt = run.attempt(task);
        let output =
            || self.service.read_output(self.open.id(), &attempt, 0).map(|piece| piece.bytes).unwrap_or_default();
        match (event, &run.plan()[task].expected_output) {
            (Event::Task(_, TaskEvent::Started), _) => {
                self.tails.iter_mut().for_each(|tails| tails.push(Tail::of(attempt.clone())))
            }
            (Event::Task(_, TaskEvent::UndoStarted), _) => {
                self.tails.iter_mut().for_each(|tails| tails.push(Tail::of_undo(attempt.clone())));
            }
            (Event::Task(_, TaskEvent::Completed), Some(expected)) => {
                view::beside_expected(out, INDENT, expected, &output())
            }
            _ => {}
        }
    }

    fn block(&mut self, out: &Console) -> Vec<Line> {
        let run = self.open.run();
        let shown = |progress| matches!(progress, run::Progress::Running | run::Progress::Waiting(_));
        let mut tasks: Vec<TaskIx> = run.tasks_where(shown).collect();
        if let run::Phase::RollingBack { undoing: run::Undoing::Running(task), .. } = run.phase() {
            tasks = vec![*task];
        }
        let hidden = tasks.split_off(tasks.len().min(MOST_TASKS)).len();
        self.ends.retain(|attempt, _| tasks.iter().any(|&task| run.attempt(task) == *attempt));
        let mut lines = vec![Line::default()];
        lines.extend(tasks.into_iter().map(|task| self.task_line(out, task)));
        lines.extend((hidden > 0).then(|| Line::of(style::MUTED, format!("  … and {hidden} more"))));
        lines.push(self.summary());
        lines
    }

    fn task_line(&mut self, out: &Console, task: TaskIx) -> Line {
        let last_line = self.last_line(task);
        let (run, now) = (self.open.run(), self.open.now());
        let (state, label) = (run.task(task), text::clip(&run.plan()[task].label(), out.room(0).min(120) / 3));
        let (glyph, colour, standing) = match state.progress {
            run::Progress::Waiting(_) => ("?", style::ATTENTION, run.standing(task, now)),
            run::Progress::Running => (
                "▶",
                style::ACCENT,
                whole_seconds(now - state.attempts.last().map_or(now, |last| last.start)).to_string(),
            ),
            _ => ("↺", style::ACCENT, "being undone".into()),
        };
        let line = Line::of(colour, format!("  {glyph} "))
            .styled(style::STRONG, label)
            .styled(colour, format!("  {standing}  "));
        let room = out.room(line.width() + 1);
        line.muted(text::clip(&last_line, room))
    }

    fn last_line(&mut self, task: TaskIx) -> String {
        let attempt = self.open.run().attempt(task);
        let end = self.ends.entry(attempt.clone()).or_default();
        if let Ok(piece) = self.service.read_output(self.open.id(), &attempt, end.read_up_to) {
            end.read_up_to = piece.end;
            end.bytes.extend(piece.bytes);
            end.bytes.drain(..end.bytes.len().saturating_sub(END_BYTES));
        }
        let words = text::text_and_colours(&String::from_utf8_lossy(&end.bytes), false);
        words.trim_end().lines().next_back().unwrap_or_default().trim().into()
    }

    fn summary(&mut self) -> Line {
        let (run, now) = (self.open.run(), self.open.now());
        // A forecast plays the whole rest of the run, which is too much for every frame of a large one.
        self.forecast.take_if(|old| {
            old.made.elapsed() > Duration::from_secs(1) || old.events != run.events() && run.plan().len() < 500
        });
        let fresh = || Forecast { end: run.forecast(now).clock(), events: run.events(), made: Instant::now() };
        let end = self.forecast.get_or_insert_with(fresh).end;
        let filled = ((run.share_done(now) * BAR_CELLS as f64) as usize).min(BAR_CELLS);
        let done = run.tasks_where(run::Progress::is_done).count();
        let outlook = match run.phase() {
            run::Phase::Going if end - now < Millis::SECOND || !run.has_forecast() => String::new(),
            run::Phase::Going => format!("{} to go", whole_seconds(end - now).marked(run.plan().has_guesses())),
            run::Phase::Paused => "pausing".into(),
            run::Phase::RollingBack { .. } => "rolling back".into(),
            _ => "stopping".into(),
        };
        let bar = Line::of(style::GOOD, format!("  {}", "━".repeat(filled))).muted("─".repeat(BAR_CELLS - filled));
        let figures = [format!("{done}/{}", run.plan().len()), whole_seconds(now).to_string(), outlook];
        bar.plain("  ").then(Line::dotted(figures.map(Line::from)))
    }
}

fn whole_seconds(length: Millis) -> Millis {
    Millis::SECOND.times(length.0 / 1000)
}
