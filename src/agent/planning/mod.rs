//! Asks a model for a plan, a task's steps or a change, and trusts the reply no more than any other plan file.

mod change;
mod reply;

use std::collections::HashMap;

pub(crate) use reply::titles_so_far;
use reply::{KEYS, normalise};
use serde_json::Value;

use super::{Agent, Answer, Context, Error, Hooks, Router};
use crate::decompose::Reader;
use crate::format::{self, PlanFile};
use crate::plan::{Basis, Draft, Edge, Estimate, Origin, Plan, Span, Task, TaskId, TaskIx};
use crate::text;
/// A shorter quote could match the text by chance.
const SHORTEST_QUOTE: usize = 4;

const SHAPE: &str = r#"You plan work. Reply with one JSON object and nothing else, in this shape:

{"tasks": [
  {"id": "survey", "title": "Survey the options", "direction": "east", "estimate": "1h", "after": []},
  {"id": "build", "title": "Build the prototype", "direction": "south", "estimate": "2d", "after": ["survey"]}
]}"#;

const TASK_KEYS: &str = r#"- title: one action, starting with a verb, in the language of the request.
- direction: "east" finds out, "south" makes or changes, "west" checks, "north" delivers or tells.
- estimate: a number and a unit (m, h, d or w), or a range such as "3-5d" where it is uncertain.
- after: the ids of the tasks that must be complete first. Every id must exist, and there must be no cycle.
- run (optional): a shell command, only where you are sure that it does the whole task.
- notes (optional): a list of details that the title leaves out."#;

const PLAN_KEYS: &str = "\
- if_succeeded, if_failed (optional): ids, for a task that is done only on that outcome of another.
- not_with (optional): ids of tasks that it must not overlap.
- group (optional): a short heading that it shares with related tasks.
- owner (optional): a person whom the request names. Invent nobody.
- elapsed (optional): true for a wait that takes nobody's time.
- not_before, due (optional): a date as YYYY-MM-DD, only where the request gives one.
Beside its lists, the reply may have \"start\" and \"due\": the whole plan's dates, only where the request gives them.";

const WHOLE: &str = "\
A task may also have \"quote\": the request's exact words that ask for it. Leave that out for a task that you add.

Keep everything that the request asks for, and add what a careful person would. Leave tasks that do not need each \
other unlinked, so that they can be done side by side. Most plans need 4 to 15 tasks.";

const STEPS: &str = "\nBreak the one task that you are given into 2 to 7 steps, in the order of doing them. \
Leave out what the tasks before and after it do.";

pub(crate) struct Planner<'a> {
    pub router: &'a dyn Router,
    pub reader: &'a Reader,
    pub hint: Option<&'a str>,
}

/// As an agent's hooks, it sends a reply that `read` refuses back to the model with the reason.
struct Review<'a, T> {
    system_prompt: String,
    read: &'a (dyn Fn(Value) -> Result<T, String> + Sync),
}

impl<T> Hooks for Review<'_, T> {
    fn system_prompt(&self, _: String) -> String {
        self.system_prompt.clone()
    }

    fn handle_result(&self, answer: Answer) -> Result<Answer, String> {
        (self.read)(answer.json.clone().unwrap_or_default()).map(|_| answer)
    }
}

/// What a list of tasks is asked for.
struct PlanRequest<'a> {
    reader: &'a Reader,
    rules: String,
    keys: &'static [&'static str],
    intention: &'a str,
    fewest_tasks: usize,
}

impl Planner<'_> {
    pub fn plan(&self, intention: &str, cx: &Context) -> Result<Draft, Error> {
        let rules = format!("{}\n{WHOLE}", self.plan_rules());
        self.ask(PlanRequest { reader: self.reader, rules, keys: &KEYS, intention, fewest_tasks: 1 }, intention, cx)
    }

    fn plan_rules(&self) -> String {
        format!("{PLAN_KEYS}\nToday is {}.", self.reader.options().today.strftime("%A %F"))
    }

    fn reviewed<T>(&self, review: Review<T>, schema: Value, request: &str, cx: &Context) -> Result<T, Error> {
        let agent = Agent::new("planner").router(self.router).hooks(&review).schema(schema).max_turns(2);
        let agent = if let Some(hint) = self.hint { agent.model(hint) } else { agent };
        (review.read)(agent.run(request, cx)?.json.unwrap_or_default()).map_err(Error::Unparseable)
    }

    /// The steps that take a task's place, in order. Its owner, its approval and its checks carry over.
    pub fn steps(&self, plan: &Plan, index: TaskIx, cx: &Context) -> Result<Vec<Task>, Error> {
        let whole = &plan[index];
        let mut brief = format::prompt(plan, index);
        if let Some(command) = whole.work.command() {
            brief += &format!("\n\nIts command: {command}");
        }
        let later = plan.holds_up(index).iter().map(|link| text::clip(&plan[link.task].title, 80));
        if later.len() > 0 {
            brief += &format!("\n\nWhat comes after it: {}", text::listed(later, 8));
        }
        let keys = &["id", "title", "direction", "estimate", "after", "run", "notes"];
        let wanted = PlanRequest { reader: self.reader, rules: STEPS.into(), keys, intention: "", fewest_tasks: 2 };
        let parts = Plan::from(self.ask(wanted, &brief, cx)?);
        let step = |&part: &TaskIx| Task {
            owner: whole.owner.clone(),
            optional: whole.optional,
            group: whole.group.clone(),
            ..parts[part].clone()
        };
        let mut steps: Vec<Task> = parts.order().iter().map(step).collect();
        if let [first, .., last] = &mut steps[..] {
            (first.approve, first.requires) = (whole.approve, whole.requires.clone());
            first.notes.splice(0..0, whole.notes.iter().cloned());
            (first.dates.not_before, last.dates.due) = (whole.dates.not_before, whole.dates.due);
            (last.ensures, last.undo) = (whole.ensures.clone(), whole.undo.clone());
            last.hard_to_undo |= whole.hard_to_undo;
        }
        Ok(steps)
    }

    fn ask(&self, wanted: PlanRequest, request: &str, cx: &Context) -> Result<Draft, Error> {
        let review = Review {
            system_prompt: format!("{SHAPE}\n{TASK_KEYS}\n{}", wanted.rules),
            read: &|reply| wanted.draft(reply),
        };
        self.reviewed(review, reply::schema(&[("tasks", reply::tasks_schema(wanted.keys, 5))]), request, cx)
    }
}

impl PlanRequest<'_> {
    fn draft(&self, mut reply: Value) -> Result<Draft, String> {
        let mut file = reply::settings(&reply);
        let listed = if reply.is_array() { Some(&mut reply) } else { reply.get_mut("tasks") };
        let entries = listed.and_then(Value::as_array_mut).ok_or("it has no list of \"tasks\"")?;
        if entries.len() < self.fewest_tasks {
            return Err(format!("it needs at least {}", text::count(self.fewest_tasks, "task")));
        }
        let quotes = entries.iter_mut().map(normalise).collect::<Result<Vec<_>, _>>()?;
        reply::require_titles(entries)?;
        file.insert("tasks".into(), std::mem::take(entries).into());
        let draft = PlanFile::from_json(file.into()).and_then(|file| file.into_draft(self.reader));
        Ok(self.to_marked_draft(&reply::valid(draft.map(Plan::from))?, &quotes))
    }

    /// Numbers the tasks, and marks everything that is the model's own as such.
    fn to_marked_draft(&self, plan: &Plan, quotes: &[Option<String>]) -> Draft {
        let numbers = plan.tasks().iter().zip(1..);
        let ids: HashMap<&TaskId, TaskId> =
            numbers.map(|(task, number)| (&task.id, TaskId::numbered(number))).collect();
        let lowercase = self.intention.to_ascii_lowercase();
        let find = |words: &str| {
            let words = words.trim().to_ascii_lowercase();
            lowercase
                .find(&words)
                .filter(|_| words.len() >= SHORTEST_QUOTE)
                .map(|start| Span(start, start + words.len()))
        };
        let quoted: Vec<Option<Span>> = quotes.iter().map(|quote| quote.as_deref().and_then(find)).collect();
        let mut uses: HashMap<(usize, usize), usize> = HashMap::new();
        quoted.iter().flatten().for_each(|span| *uses.entry((span.0, span.1)).or_default() += 1);
        let task = |(task, quoted): (&Task, &Option<Span>)| {
            // Words that several tasks quote are a goal, so those tasks count as implied.
            let span = quoted.filter(|span| uses[&(span.0, span.1)] == 1).or_else(|| find(&task.title));
            Task {
                id: ids[&task.id].clone(),
                span,
                origin: if span.is_some() { Origin::Stated } else { Origin::Implied },
                ..as_guess(task)
            }
        };
        let edge =
            |edge: &Edge| Edge { from: ids[&edge.from].clone(), to: ids[&edge.to].clone(), ..as_guessed_link(edge) };
        Draft {
            intention: self.intention.into(),
            tasks: plan.tasks().iter().zip(&quoted).map(task).collect(),
            edges: plan.edges().iter().map(edge).collect(),
            settings: plan.draft().settings.clone(),
            edited: true,
            ..Draft::default()
        }
    }
}

/// A range says by itself that it is uncertain, and a guess could not hold its two ends.
fn as_guess(task: &Task) -> Task {
    let estimate = match task.estimate {
        Estimate::Stated(size) if size.ends().0.is_some() => task.estimate,
        single => Estimate::Guessed(single.length()),
    };
    Task { estimate, direction_reason: "a model placed it here".into(), ..task.clone() }
}

fn as_guessed_link(edge: &Edge) -> Edge {
    Edge { basis: Basis::Inferred, reason: "a model linked them".into(), ..edge.clone() }
}
