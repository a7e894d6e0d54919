//! Asks a model for a plan, or for one task's steps, and trusts the reply no more than any other plan file.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Agent, Answer, Context, Error, Hooks, Router};
use crate::decompose::Reader;
use crate::format::{self, FormatError, PlanFile};
use crate::plan::{Basis, Draft, Edge, Estimate, Origin, Plan, Severity, Span, Task, TaskId, TaskIx};
use crate::text;

/// All that a model may say of a task. `run` is the only one that holds a command, so none can hide from a review.
const KEYS: [&str; 11] =
    ["id", "title", "direction", "estimate", "quote", "run", "notes", "after", "if_succeeded", "if_failed", "not_with"];
const LISTS: [&str; 5] = ["notes", "after", "if_succeeded", "if_failed", "not_with"];
const MOST_PROBLEMS: usize = 8;
/// A shorter quote could match the text by chance.
const SHORTEST_QUOTE: usize = 4;

const SHAPE: &str = r#"You plan work. Reply with one JSON object and nothing else, in this shape:

{"tasks": [
  {"id": "survey", "title": "Survey the options", "direction": "east", "estimate": "1h", "after": []},
  {"id": "build", "title": "Build the prototype", "direction": "south", "estimate": "2d", "after": ["survey"]}
]}

- title: one action, starting with a verb, in the language of the request.
- direction: "east" finds out, "south" makes or changes, "west" checks, "north" delivers or tells.
- estimate: a number and a unit (m, h, d or w).
- after: the ids of the tasks that must be complete first. Every id must exist, and there must be no cycle.
- run (optional): a shell command, only where you are sure that it does the whole task.
- notes (optional): a list of details that the title leaves out."#;

const WHOLE: &str = "\
- quote (optional): the request's exact words that ask for this task. Leave it out for a task that you add.
- if_succeeded, if_failed (optional): ids, for a task that is done only on that outcome of another.
- not_with (optional): ids of tasks that it must not overlap.

Keep everything that the request asks for, and add what a careful person would. Leave tasks that do not need each \
other unlinked, so that they can be done side by side. Most plans need 4 to 15 tasks.";

const STEPS: &str = "\nBreak the one task that you are given into 2 to 7 steps, in the order of doing them. \
Leave out what the tasks before and after it do.";

pub(crate) struct Planner<'a> {
    pub router: &'a dyn Router,
    pub reader: &'a Reader,
    pub hint: Option<&'a str>,
}

/// What one request is for. As an agent's hooks, it sends a plan that is not valid back with its issues.
struct PlanRequest<'a> {
    reader: &'a Reader,
    rules: &'static str,
    intention: &'a str,
    fewest_tasks: usize,
}

impl Planner<'_> {
    pub fn plan(&self, intention: &str, cx: &Context) -> Result<Draft, Error> {
        self.ask(PlanRequest { reader: self.reader, rules: WHOLE, intention, fewest_tasks: 1 }, intention, cx)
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
        let review = PlanRequest { reader: self.reader, rules: STEPS, intention: "", fewest_tasks: 2 };
        let parts = Plan::from(self.ask(review, &brief, cx)?);
        let step =
            |&part: &TaskIx| Task { owner: whole.owner.clone(), optional: whole.optional, ..parts[part].clone() };
        let mut steps: Vec<Task> = parts.order().iter().map(step).collect();
        if let [first, .., last] = &mut steps[..] {
            (first.approve, first.requires) = (whole.approve, whole.requires.clone());
            first.notes.splice(0..0, whole.notes.iter().cloned());
            (last.ensures, last.undo) = (whole.ensures.clone(), whole.undo.clone());
            last.hard_to_undo |= whole.hard_to_undo;
        }
        Ok(steps)
    }

    fn ask(&self, review: PlanRequest, request: &str, cx: &Context) -> Result<Draft, Error> {
        let agent = Agent::new("planner").router(self.router).hooks(&review).expect_json().max_turns(2);
        let agent = if let Some(hint) = self.hint { agent.model(hint) } else { agent };
        review.draft(agent.run(request, cx)?.json.unwrap_or_default()).map_err(Error::Unparseable)
    }
}

impl Hooks for PlanRequest<'_> {
    fn system_prompt(&self, _: String) -> String {
        format!("{SHAPE}\n{}", self.rules)
    }

    fn handle_result(&self, answer: Answer) -> Result<Answer, String> {
        self.draft(answer.json.clone().unwrap_or_default()).map(|_| answer)
    }
}

impl PlanRequest<'_> {
    fn draft(&self, mut reply: Value) -> Result<Draft, String> {
        let listed = if reply.is_array() { Some(&mut reply) } else { reply.get_mut("tasks") };
        let entries = listed.and_then(Value::as_array_mut).ok_or("it has no list of \"tasks\"")?;
        if entries.len() < self.fewest_tasks {
            return Err(format!("it needs at least {}", text::count(self.fewest_tasks, "task")));
        }
        let quotes = entries.iter_mut().map(normalise).collect::<Result<Vec<_>, _>>()?;
        let file = PlanFile::from_json(json!({"tasks": entries})).and_then(|file| file.into_draft(self.reader));
        let plan = Plan::from(file.map_err(|error| match &error {
            FormatError::Invalid { suggestion, .. } => format!("{error}. {suggestion}"),
            _ => error.to_string(),
        })?);
        let errors = plan.issues().iter().filter(|issue| issue.severity == Severity::Error);
        let problems: Vec<&str> = errors.take(MOST_PROBLEMS).map(|issue| issue.message.as_str()).collect();
        if problems.is_empty() { Ok(self.to_marked_draft(&plan, &quotes)) } else { Err(problems.join("; ")) }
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
                estimate: Estimate::Guessed(task.estimate.length()),
                direction_reason: "a model placed it here".into(),
                ..task.clone()
            }
        };
        let edge = |edge: &Edge| Edge {
            from: ids[&edge.from].clone(),
            to: ids[&edge.to].clone(),
            kind: edge.kind,
            basis: Basis::Inferred,
            reason: "a model linked them".into(),
            always: edge.always,
        };
        Draft {
            intention: self.intention.into(),
            tasks: plan.tasks().iter().zip(&quoted).map(task).collect(),
            edges: plan.edges().iter().map(edge).collect(),
            edited: true,
            ..Draft::default()
        }
    }
}

/// Makes a model's task a plan file's, forgiving slips that have only one meaning, and takes its quote out.
fn normalise(entry: &mut Value) -> Result<Option<String>, String> {
    let fields = entry.as_object_mut().ok_or("each task must be an object")?;
    fields.retain(|_, value| !value.is_null() && *value != "");
    if let Some(key) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("a task has the key \"{}\", which is not one of {}", text::clip(key, 40), KEYS.join(", ")));
    }
    for (key, value) in fields.iter_mut() {
        if LISTS.contains(&key.as_str()) && !value.is_array() {
            *value = json!([value.take()]);
        }
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            only => std::slice::from_mut(only),
        };
        items.iter_mut().filter(|item| item.is_number()).for_each(|number| *number = number.to_string().into());
    }
    if !fields.contains_key("title") {
        return Err("every task needs a title".into());
    }
    Ok(fields.remove("quote").and_then(|quote| quote.as_str().map(String::from)))
}
