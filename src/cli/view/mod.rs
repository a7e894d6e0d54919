//! What a person reads. Nothing here decides or stores anything.

mod dates;
mod demo;
mod issues;
mod library;
mod outcome;
mod plan;
mod run;

pub use dates::{agenda, forecast, outlook, remedies};
pub use demo::{demos, performance};
pub use issues::validation;
pub use library::{library, runs};
pub use outcome::{outcome, recovery};
pub use plan::{changes, graph, plan};
pub use run::{beside_expected, checkpoint, event, recent_history, step_text, tasks};

use super::console::Console;
use super::line::Line;
use super::style;
use crate::plan::{Plan, StageId, TaskIx};
use crate::text;

/// Wider titles and ids stick out of their column rather than widen it for all.
const WIDEST_TITLE: usize = 56;
const WIDEST_ID: usize = 20;
/// What a narrow terminal keeps for the details beside a title.
const DETAILS: usize = 22;

fn stage_heading(stage: StageId) -> Line {
    let colour = style::direction(stage.direction);
    Line::of(colour.bold(), format!("{:6}", stage.direction)).styled(colour, stage.title())
}

fn short_ids(plan: &Plan, tasks: impl IntoIterator<Item = TaskIx>, most: usize) -> String {
    text::listed(tasks.into_iter().map(|task| plan[task].id.short()), most)
}

/// The columns of a plan's tasks: a mark, the id, the title, a figure and details.
struct TaskTable<'a> {
    plan: &'a Plan,
    id: usize,
    title: usize,
    figure: usize,
    /// Titles wrap on a terminal, and stay whole in a pipe.
    wrap_at: usize,
}

impl<'a> TaskTable<'a> {
    fn new(out: &Console, plan: &'a Plan, figure: usize) -> Self {
        let widest = |width: &dyn Fn(&crate::plan::Task) -> Line| plan.tasks().iter().map(|t| width(t).width()).max();
        let id = widest(&|task| task.id.short().into()).unwrap_or(0).min(WIDEST_ID);
        let room = out.room(id + 6 + figure + 4 + DETAILS);
        let title = widest(&|task| own_title(task).into()).unwrap_or(0).min(WIDEST_TITLE).min(room);
        Self { plan, id, title, figure, wrap_at: if room == usize::MAX { room } else { title } }
    }

    fn indent(&self) -> Line {
        Line::spaces(self.id + 6)
    }

    fn row(&self, out: &mut Console, mark: Line, task: TaskIx, figure: &str, details: Line) {
        let task = &self.plan[task];
        let id = Line::of(style::direction(task.direction).bold(), task.id.short()).padded(self.id);
        let mut lead = Line::spaces(2).then(mark).plain(" ").then(id).plain("  ");
        let mut figure = if self.figure > 0 { format!("  {figure:>0$}", self.figure) } else { String::new() };
        let before_details = self.id + 6 + self.title + figure.len() + 2;
        let mut titles = Line::from(own_title(task)).wrapped(self.wrap_at).into_iter();
        let mut details = details.wrapped(out.room(before_details)).into_iter();
        while titles.len() + details.len() > 0 {
            let title = titles.next().unwrap_or_default().padded(self.title);
            let line = std::mem::replace(&mut lead, self.indent()).then(title).plain(std::mem::take(&mut figure));
            out.line(line.plain("  ").padded(before_details).then(details.next().unwrap_or_default()));
        }
    }
}

/// Nothing where the title only repeats the id.
fn own_title(task: &crate::plan::Task) -> &str {
    if task.title == task.id.as_str() { "" } else { &task.title }
}
